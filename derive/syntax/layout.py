"""Splits a formula into chains and words, undoing the rows and columns that only lay it out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from derive import messages
from derive.read.document import Span, Token
from derive.syntax import spelling
from derive.syntax.brackets import depths, partners
from derive.syntax.cursor import unread
from derive.syntax.lexemes import Lexeme, ParseError, is_words, source_of
from derive.syntax.lexer import lex, lex_with_notes
from derive.syntax.parser import parse
from derive.syntax.pieces import LINKS, OPERATORS, QUANTIFIERS, ROW_END, SEPARATORS, has_link, texts_of
from derive.syntax.statements import LinkedChains, Words, is_remark, remark, statements
from derive.syntax.tree import Node

__all__ = ["Chain", "Member", "Words", "cut_short", "goes_on", "split", "unreadable"]

_PAIR = re.compile(r"(?:=|\\approx)[(\[]-?[\d.]+,-?[\d.]+[)\]]\\implies")
_ARITHMETIC = frozenset([*"+-*/()^{}", r"\pm", r"\times", r"\cdot", r"\frac", r"\sqrt"])
_JOINING = ("+", "*", r"\times", r"\cdot")
_END = Lexeme(r"\implies", 0, 0)


@dataclass(frozen=True, slots=True)
class Member:
    """One side of a relation: its tree, or why it has none."""

    sign: str  # the relation before it; empty for the first of a chain
    span: Span  # without the sign
    start: int  # of the sign
    node: Node | None
    problem: str = ""


@dataclass(frozen=True, slots=True)
class Chain:
    """`a = b \\le c`. If its first member has a sign, it continues the chain before it."""

    members: tuple[Member, ...]
    arrow: str = ""
    arrow_start: int | None = None
    aside: bool = False  # a reason given beside a row, which is no step of the derivation

    @property
    def span(self) -> Span:
        return Span(self.members[0].start, self.members[-1].span.end)


def split(tokens: Sequence[Token]) -> list[Chain | Words]:
    """The chains and words of a formula, in the order in which they start. Nothing that is written makes it raise."""
    try:
        lexemes, notes = lex_with_notes(tokens)
        if any(each.gap == 2 or each.text in SEPARATORS or is_words(each.text) for each in lexemes):
            items = list(_items(statements(lexemes)))
        else:
            items = list(_chains(lexemes, is_aside=False)) if lexemes else []
        for note in reversed(notes):
            before = [
                at for at, item in enumerate(items) if isinstance(item, Chain) and item.span.start <= note[0].start
            ]
            at = before[-1] + 1 if before else len(items)
            items[at:at] = _items(remark(lex(note)))
    except ParseError as error:
        return [unreadable(Span(tokens[0].start, tokens[-1].end), str(error))]
    return items


def unreadable(span: Span, problem: str) -> Chain:
    return Chain((Member("=", span, span.start, None, problem),))


def goes_on(before: Sequence[Token], tokens: Sequence[Token], items: Sequence[Chain | Words]) -> bool:
    """Whether a display, split into `items`, goes on with the last expression of the display before it."""
    try:
        earlier, later = ([each.text for each in lex(part) if each.text not in SEPARATORS] for part in (before, tokens))
    except ParseError:
        return False
    if not (earlier and later and items):
        return False
    return (
        later[0] in _JOINING or earlier[-1] in (*_JOINING, "-") or (later[0] == "-" and not LINKS.intersection(later))
    )


def cut_short(chain: Chain, at: int) -> Chain:
    """The chain with no value for one member, which is only part of an expression."""
    members = list(chain.members)
    members[at] = replace(members[at], node=None, problem=messages.BROKEN_OVER_DISPLAYS)
    return replace(chain, members=tuple(members))


def _items(found: Iterable[LinkedChains | Words]) -> Iterator[Chain | Words]:
    for item in found:
        yield from [item] if isinstance(item, Words) else _chains(item.lexemes, is_aside=item.is_aside)


def _chains(statement: list[Lexeme], *, is_aside: bool) -> Iterator[Chain | Words]:
    if statement[0].text in QUANTIFIERS:
        yield Words("for all" if statement[0].text == r"\forall" else "for some", aside=True)
        statement = statement[1:]
    statement = [*_without_optimiser_braces(statement), _END]
    texts = texts_of(statement)
    links = [at for at, text in enumerate(texts) if text in LINKS]
    levels = depths(texts) if len(links) > 1 else [0] * len(texts)
    has_intervals = r"\pm" in texts and (texts.count(r"\pm") > 1 or bool(_PAIR.search("".join(texts))))
    members: list[Member] = []
    remarks: list[LinkedChains | Words] = []
    arrow: Lexeme | None = None
    sign: Lexeme | None = None
    start = 0
    for at in (at for at in links if not levels[at]):
        side, start = statement[start:at], at + 1
        if side and sign is None and statement[at] is not _END and (length := _label_length(side)):
            yield Words(source_of(side[:length]))
            side = side[length:]
        if side:
            side = _without_remark(side, remarks if not is_aside else [])
            side = _as_interval(side) if has_intervals else side
            members.append(_member(sign, side, is_inner=sign is not None and texts[at] in spelling.RELATIONS))
        elif sign and sign.text != texts[at]:
            members.append(Member(sign.text, Span(sign.start, sign.end), sign.start, None, messages.ENDS_EARLY))
        sign = statement[at]
        if sign.text in spelling.ARROWS:
            if members:
                yield Chain(tuple(members), arrow.text if arrow else "", arrow.start if arrow else None, is_aside)
            yield from _items(remarks)
            members, remarks, arrow, sign = [], [], sign, None


def _without_optimiser_braces(statement: list[Lexeme]) -> list[Lexeme]:
    """`\\min_a \\{ J(a) = ... \\}` names the objective, as it would without the braces."""
    if len(statement) < 6 or statement[0].text not in (r"\min", r"\max") or statement[-1].text != r"\}":
        return statement
    start = _last_opener(texts_of(statement))
    inner = statement[start + 1 : -1]
    is_set = not {":", "|", r"\mid", ","}.isdisjoint(
        text for text, depth in zip(texts_of(inner), depths(texts_of(inner)), strict=True) if not depth
    )
    return statement[:start] + inner if start > 0 and has_link(inner) and not is_set else statement


def _last_opener(texts: list[str]) -> int:
    """The place of the bracket that the last lexeme closes, or -1."""
    return next((opener for opener, closer in partners(texts).items() if closer == len(texts) - 1), -1)


def _label_length(side: list[Lexeme]) -> int:
    """The length of a label such as `H_0:` before an equation, with its colon."""
    texts = texts_of(side)
    if ":" not in texts or texts[-1] == ":":
        return 0
    colons = [at for at, depth in enumerate(depths(texts)) if texts[at] == ":" and not depth]
    return colons[-1] + 1 if colons and not texts[colons[0] + 1].startswith(r"\mathbb{R") else 0


def _without_remark(side: list[Lexeme], remarks: list[LinkedChains | Words]) -> list[Lexeme]:
    """Moves a closing remark to `remarks`. Drops a last colon, `(= 2x)`, and a bracket that the prose opened."""
    if len(side) == 1 or side[-1].text not in (":", ")", "]", r"\}"):
        return side
    texts = texts_of(side)
    start = _last_opener(texts)
    if start < 0:
        is_stray = texts[-1] == ":" or spelling.OPENERS.isdisjoint(set(texts) - {"{"})
        return side[:-1] if is_stray and texts.count(texts[-1]) == 1 else side
    inside = side[start + 1 : -1]
    if not start or not inside or texts[start] == r"\{" or texts[start - 1] in OPERATORS:
        return side
    if inside[0].text in LINKS:
        return side[:start]
    is_applied = texts[start - 1].startswith(r"\math") or texts[start - 1] in ("P", "p", "I", "E", "1")
    is_spaced = side[start].gap and not is_applied and (has_link(inside) or any(map(is_words, texts[start:])))
    if not (is_spaced or (is_remark(inside) and not is_applied)):
        return side
    remarks += remark(inside)
    return side[:start]


def _member(sign: Lexeme | None, side: list[Lexeme], *, is_inner: bool) -> Member:
    span = Span(min([lexeme.start for lexeme in side]), max([lexeme.end for lexeme in side]))
    text, start = (sign.text, min(sign.start, span.start)) if sign else ("", span.start)
    try:
        node = parse(_with_limits_opened(side))
    except ParseError as error:
        if any(each.text == ROW_END and each.start == each.end for each in side):
            return Member(text, span, start, unread(side))  # rows that may or may not belong together
        return Member(text, span, start, None, str(error))
    if is_inner and node.kind == "binary" and _joins_relations(node):
        node = unread(side)
    return Member(text, span, start, node)


def _as_interval(side: list[Lexeme]) -> list[Lexeme]:
    """`3 \\pm 2`, in numbers alone, as the pair of its two ends."""
    texts = texts_of(side)
    if texts.count(r"\pm") != 1 or not all(text in _ARITHMETIC or text[0].isdigit() for text in texts):
        return side
    at, start, end = texts.index(r"\pm"), side[0].start, side[-1].end
    if not at or depths(texts)[at]:
        return side
    lower, upper = ([*side[:at], side[at]._replace(text=sign), *side[at + 1 :]] for sign in "-+")
    return [Lexeme("(", start, start), *lower, Lexeme(",", end, end), *upper, Lexeme(")", end, end)]


def _with_limits_opened(side: list[Lexeme]) -> list[Lexeme]:
    """`x^2 - x \\Big]_0^1` has the limits of `[x^2 - x]_0^1`, if every term has the variable."""
    texts = texts_of(side)
    if texts.count("]") != 1 or "[" in texts or not spelling.INTEGRALS.keys().isdisjoint(texts):
        return side
    end = texts.index("]")
    if end in partners(texts).values() or not {"_", "^"} <= set(texts[end:]):
        return side
    terms: list[set[str]] = [set()]
    for text, depth in zip(texts[:end], depths(texts), strict=False):
        if text in ("+", "-") and not depth and terms[-1]:
            terms.append(set())
        terms[-1].add(text)
    is_shared = any(text.isalpha() or text in spelling.GREEK for text in set.intersection(*terms))
    return [Lexeme("[", side[0].start, side[0].start), *side] if is_shared else side


def _joins_relations(node: Node) -> bool:
    """Whether the middle of a chain may be two ends, as in `x > 0 \\wedge y > 0`."""
    is_set_sign = node.text in (r"\cap", r"\cup")
    return node.text in (r"\wedge", r"\vee") or (is_set_sign and node.args[0].kind == "number")
