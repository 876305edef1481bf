r"""Carries a repair from the tree over to the source, as the least edit in the author's own notation.

In `\inv{(AB)} = \inv{A} \inv{B}`, the two calls change places and nothing is expanded. Edits are proposed from the
innermost outwards. One is taken only if the edited formula, read again with the document's macros, gives the tree that
was verified, and still has all its comments, labels and rows.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

from derive.errors import InputError
from derive.read.document import Document, Formula, Span, Token
from derive.read.macros import Macros
from derive.read.pending import MacroError
from derive.read.tokens import WORDS_GROUP, tokenize, trimmed
from derive.resolve.shaping import shaped
from derive.results import Repair
from derive.steps.repairs import Fix
from derive.syntax.layout import Chain, Member, split
from derive.syntax.lexer import ParseError, lex
from derive.syntax.parser import parse
from derive.syntax.printer import latex
from derive.syntax.tree import POSTFIX, Node, joined, rewrite, walk

_MUST_STAY = re.compile(rf"{WORDS_GROUP}|\\label\s*\{{[^{{}}]*\}}|\\(?:nonumber|notag|\w+brace)|\\\\|(?<!\\)(?:%.*|&)")
_PLUS_BEFORE = re.compile(r"\+\s*\Z")
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")
_FARTHEST_SIGN = 40  # characters between a plus sign and its term
_DEEPEST = 12
_LONGEST_RUN = 6


class _Patch(NamedTuple):
    span: Span
    text: str


def repair_of(document: Document, fix: Fix) -> Repair:
    """The edit of the source that makes `fix`. If there is none, the repair does not `fit`, and only names the side."""
    side, at = latex(fix.edit.side), fix.of.span.start
    formulas = (each for each in document.blocks if isinstance(each, Formula) and each.span.start <= at < each.span.end)
    formula = next(formulas, None)
    source = _Source(document, formula) if formula else None
    patch = source.least_patch(fix.of, fix.edit.side) if source else None
    if source is None or patch is None:
        return Repair(fix.of.span, side, fits=False)
    (start, end), whole = patch.span, source.extent(fix.of)
    span = Span(min(whole.start, start), max(whole.end, end))
    text = document.text[span.start : start] + patch.text + document.text[end : span.end]
    is_certain = (fix.edit.firm or fix.edit.mistake != "other") and not fix.is_trivial
    return Repair(span, text, patch.span, side, is_certain=is_certain)


class _Source:
    """One formula, as it was typed."""

    def __init__(self, document: Document, formula: Formula) -> None:
        self.document = document
        self.formula = formula
        self.members = _members(formula.tokens)
        self.nodes = [part for member in self.members if member.node for part in walk(shaped(member.node))]
        self.macros = Macros()
        self.macros.adopt(document.macros)
        self._places: dict[tuple[Node, Span], Span | None] = {}

    def least_patch(self, old: Node, new: Node) -> _Patch | None:
        def repaired(node: Node) -> Node:
            return rewrite(node, lambda part: new if part.span == old.span and part == old else None)

        if old not in self.nodes:
            return None
        wanted = _outline(self.members, [each.node and repaired(shaped(each.node)) for each in self.members])
        proposals = (
            self._merged(list(self._patches(old, new, depth, imitating)))
            for depth, imitating in product(range(_DEEPEST, -1, -1), (True, False))
        )
        return next((patch for patch in dict.fromkeys(proposals) if patch and self._gives(patch, wanted)), None)

    def extent(self, node: Node) -> Span:
        """The node's own text, or else the least that holds it and cuts no group."""
        whole = (span for span in self._around(node.span) if _is_balanced(self.document.excerpt(span)))
        return self._place(node) or next(whole, node.span)

    # Proposals

    def _patches(self, old: Node, new: Node, depth: int, imitating: bool) -> Iterator[_Patch]:
        """Edits that turn the text of `old` into that of `new`, reaching at most `depth` levels into it."""
        if old == new:
            return
        is_alike = (old.kind, old.text, old.font) == (new.kind, new.text, new.font)
        if depth and is_alike and old.kind in ("add", "product"):
            yield from self._list_patches(old, new, depth - 1, imitating)
        elif depth and is_alike and len(old.args) == len(new.args) and not _is_doubly_raised(new):
            pairs = zip(old.args, new.args, strict=True)
            inner = [patch for before, after in pairs for patch in self._patches(before, after, depth - 1, imitating)]
            whole = self.extent(old)  # one patch from a numerator to its denominator would have unbalanced braces
            yield from inner if len(inner) < 2 else [_Patch(whole, self._applied(sorted(inner), whole))]
        elif depth and old.kind == "add" and new in old.args:
            yield from self._list_patches(old, old.with_args(new), depth - 1, imitating)
        else:
            yield _Patch(self.extent(old), self._spelt(new, imitating))

    def _list_patches(self, old: Node, new: Node, depth: int, imitating: bool) -> Iterator[_Patch]:
        """For the terms of a sum or the factors of a product, so that what stands between them is left alone."""

        def item(node: Node, at: int) -> str:
            text = self._spelt(node.args[0] if old.kind == "add" and node.kind == "neg" else node, imitating)
            sign = "" if old.kind != "add" else "-" if node.kind == "neg" else "+" if at else ""
            return f"{sign} {text}" if at and sign else sign + text

        def extent(at: int) -> Span:
            span = self.extent(old.args[at])
            sign = _PLUS_BEFORE.search(self.document.text, span.start - _FARTHEST_SIGN, span.start)
            return Span(sign.start(), span.end) if sign and old.kind == "add" and at else span

        if len(old.args) == len(new.args):
            for at, (before, after) in enumerate(zip(old.args, new.args, strict=True)):
                if before != after and (after in old.args or (before.kind == "neg") != (after.kind == "neg")):
                    yield _Patch(extent(at), item(after, at))
                else:
                    yield from self._patches(before, after, depth, imitating)
            return
        for action, start, end, first, last in SequenceMatcher(None, old.args, new.args, autojunk=False).get_opcodes():
            if action == "equal":
                continue
            if start == end == 0 or first == last == 0:  # another item now comes first, and may gain or lose its sign
                end, last = end + 1, last + 1
            elif start == end:
                start, first = start - 1, first - 1
            text = " ".join(item(new.args[at], at) for at in range(first, last))
            yield _Patch(Span(extent(start).start, extent(end - 1).end), text)

    def _spelt(self, node: Node, imitating: bool) -> str:
        """In the author's words wherever they have written the same, or, if `imitating`, the like."""
        for same in (node, *(each for each in self.nodes if each == node)):
            if span := self._place(same):
                return self.document.excerpt(span)
        if node.kind == "product":
            node = node.with_args(*self._runs(node.args))
        parts = [self._spelt(arg, imitating) for arg in node.args]
        if _is_doubly_raised(node):
            parts[0] = f"{{{parts[0]}}}"
        for model in self.nodes if imitating and node.kind in POSTFIX else ():
            if model.kind == node.kind and model.with_args(node.args[0], *model.args[1:]) == node:
                outer, inner = self._place(model), self._place(model.args[0])
                if outer and inner and outer.holds(inner):
                    return self._applied([_Patch(inner, parts[0])], outer)
        return latex(node.with_args(*map(_verbatim, node.args, parts)))

    def _runs(self, factors: tuple[Node, ...]) -> Iterator[Node]:
        """The factors, with those that stand together in the source as one, since one macro may give several."""
        while factors:
            lengths = range(min(len(factors), _LONGEST_RUN), 1, -1)
            length = next((each for each in lengths if self._place(joined("product", factors[:each]))), 1)
            yield joined("product", factors[:length])
            factors = factors[length:]

    def _place(self, node: Node) -> Span | None:
        """Where the source has just this node, if it has: one from within a macro's body is nowhere."""
        if (node, node.span) not in self._places:
            spans = self._around(node.span) if 0 <= node.span.start < node.span.end else []
            self._places[node, node.span] = next((span for span in spans if self._node_at(span) == node), None)
        return self._places[node, node.span]

    def _around(self, span: Span) -> list[Span]:
        """The span, then wider ones that take in the macro calls in which it starts or ends, the narrowest first."""
        starts = {span.start, *(each.start for each in self._calls if each.start < span.start < each.end)}
        ends = {span.end, *(each.end for each in self._calls if each.start < span.end < each.end)}
        return sorted((Span(*pair) for pair in product(starts, ends)), key=lambda each: (each.end - each.start, each))

    @cached_property
    def _calls(self) -> set[Span]:
        """Where macros with arguments are called: their own tokens have the span of the whole call."""
        spans = {Span(each.start, each.end) for each in self.formula.tokens if each.end - each.start > len(each.text)}
        return {span for span in spans if self.document.text[span.start] == "\\"}

    def _merged(self, patches: Sequence[_Patch]) -> _Patch | None:
        """One patch that does the work of all. A removal takes the space before it too."""
        ordered = sorted(patches)
        if not ordered or any(a.span.end > b.span.start for a, b in pairwise(ordered)):
            return None
        start, end = ordered[0].span.start, ordered[-1].span.end
        text, before = self._applied(ordered, Span(start, end)), self.document.text[self.formula.span.start : start]
        if not text and before.rstrip(" ")[-1:] not in "\n":
            start -= len(before) - len(before.rstrip(" "))
        after = self.document.text[end : end + 1]
        return _Patch(Span(start, end), _gap(before, text) + text + _gap(text or before, after))

    def _applied(self, patches: Sequence[_Patch], within: Span) -> str:
        text, position = "", within.start
        for span, new in (*patches, _Patch(Span(within.end, within.end), "")):
            for piece in (self.document.text[position : span.start], new):
                text += _gap(text, piece) + piece
            position = span.end
        return text

    # Reading again

    def _gives(self, patch: _Patch, wanted: list[tuple[str, str]]) -> bool:
        whole, (start, end) = self.formula.span, patch.span
        if not whole.start <= start <= end <= whole.end:
            return False
        old = self.document.excerpt(whole)
        new = old[: start - whole.start] + patch.text + old[end - whole.start :]
        if Counter(_MUST_STAY.findall(old)) - Counter(_MUST_STAY.findall(new)) or not _is_balanced(new):
            return False
        markup = {at if at < start else at + len(new) - len(old) for at in self._markup if not start <= at < end}
        members = _members(trimmed(each for each in self._tokens(new, whole.start) if each.start not in markup))
        return _outline(members, [each.node and shaped(each.node) for each in members]) == wanted

    @cached_property
    def _markup(self) -> set[int]:
        """Where the tokens start that the reader left out, such as dollars, or the marks of a quotation."""
        typed = self._tokens(self.document.excerpt(self.formula.span), self.formula.span.start)
        return {each.start for each in typed if each.text != " "} - {each.start for each in self.formula.tokens}

    def _tokens(self, text: str, offset: int) -> Sequence[Token]:
        try:
            return self.macros.expand(tokenize(text, offset))
        except (MacroError, InputError):
            return ()

    def _node_at(self, span: Span) -> Node | None:
        text = self.document.excerpt(span)
        tokens = trimmed(self._tokens(text, span.start))
        try:
            return shaped(parse(lex(tokens))) if tokens and _is_balanced(text) else None
        except ParseError:
            return None


def _members(tokens: Sequence[Token]) -> list[Member]:
    return [member for item in split(tokens) if isinstance(item, Chain) for member in item.members] if tokens else []


def _outline(members: Sequence[Member], nodes: Sequence[Node | None]) -> list[tuple[str, str]]:
    """Printed, since an edit does not pair each name with its bracket as reading does."""
    return [(each.sign, latex(node) if node else each.problem) for each, node in zip(members, nodes, strict=True)]


def _verbatim(node: Node, text: str) -> Node:
    """A node that prints as `text`. The printer needs to see a missing limit, and the sign of a term."""
    if node.kind == "neg" and text.startswith("-"):
        return node.with_args(Node("words", text=text[1:].lstrip()))
    return node if node.kind == "empty" else Node("words", text=text)


def _is_doubly_raised(node: Node) -> bool:
    """Whether TeX needs braces around its base."""
    return node.kind in POSTFIX and latex(node).startswith(f"{{{latex(node.args[0])}}}")


def _is_balanced(text: str) -> bool:
    depth = 0
    for token in tokenize(text):
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0:
            return False
    return not depth


def _gap(before: str, after: str) -> str:
    """The space that keeps a command's name apart from a letter."""
    return " " if after[:1].isalpha() and _COMMAND_AT_END.search(before) else ""
