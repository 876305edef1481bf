"""Lexemes to a tree, by recursive descent. Ambiguity is kept for `meaning` to settle."""

import re
from collections.abc import Callable, Sequence

from derive import messages
from derive.read.document import Span
from derive.read.tokens import tokenize
from derive.syntax import constructs, events, integrals, operators, spelling
from derive.syntax.cursor import SCRIPT_SIGNS, Cursor, unread
from derive.syntax.lexemes import (
    BEFORE_OPERAND,
    LEFT_TRANSPOSE,
    MAX_NESTING,
    UNDEFINED_FONT,
    UNREAD_FONT,
    Lexeme,
    NestingError,
    ParseError,
    is_words,
    words_in,
)
from derive.syntax.lexer import lex
from derive.syntax.marks import TRANSPOSES, suffixed
from derive.syntax.tree import EMPTY, Kind, Node, core, joined, parts_of, walk

_BRACKETS = {"(": (")", "]"), "[": ("]", ")"), r"\{": (r"\}",)}
_FENCES: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "|": ("bars", ("|", r"\rvert")),
    r"\lvert": ("bars", ("|", r"\rvert")),
    r"\mid": ("bars", (r"\mid",)),
    r"\langle": ("inner", (r"\rangle",)),
    r"\|": ("norm", (r"\|", r"\rVert")),
    r"\lVert": ("norm", (r"\|", r"\rVert")),
}
_BARS = {"|": "|", r"\mid": "|", r"\|": r"\|"}
_CONNECTIVES = frozenset({r"\cap", r"\cup", r"\wedge", r"\vee"})
_SUFFIXES = SCRIPT_SIGNS | {"!", r"\%"}
_STOPS = spelling.RELATIONS | spelling.CLOSERS | spelling.BINARY | {"", "+", "-", ",", ";", "&", "\\\\", r"\mid", ":"}
_NAME = re.compile(r"[A-Za-z]|\\math(?:rm|bb|cal)\{.*\}|\\partial|\\(?:hat|bar|tilde)\{.*\}")


def parse(lexemes: Sequence[Lexeme]) -> Node:
    """The tree, in which a bracket, argument or script that cannot be parsed is unread. Otherwise raises ParseError."""
    if len(lexemes) == 1 and (leaf := _leaf(lexemes[0])):
        return leaf
    parser = Parser(lexemes, 0)
    if r"\pm" in parser.texts or r"\mp" in parser.texts:  # two values, so no part of it stands for one
        return unread(lexemes)
    return parser.whole()


def parse_latex(source: str) -> Node:
    return parse(lex(tokenize(source)))


class Parser(Cursor):
    def __init__(self, lexemes: Sequence[Lexeme], depth: int) -> None:
        super().__init__(lexemes)
        self.depth = depth
        self.fence: tuple[str, ...] = ()  # the signs that would close the innermost bracket or bars
        self.gaps: set[int] = set()  # where a factor starts after explicit space
        self.integrand: integrals.Integrand | None = None
        self.in_derivative = False  # an evaluation bar then belongs to the derivative, not to its operand
        self.words_are_names = False
        self.bare_bar = -1  # the place of the last evaluation bar that does not show where its body starts

    def within(self, lexemes: Sequence[Lexeme]) -> "Parser":
        return Parser(lexemes, self.depth)

    def whole(self) -> Node:
        node = joined("list", self.conditional(",", ";"))
        if self.texts[self.at]:
            raise self.refusal(self.at)
        return node

    def is_name(self, at: int) -> bool:
        leaf = _leaf(self.lexemes[at]) if at < len(self.lexemes) else None
        return leaf is not None and leaf.kind == "name"

    def items(self, separators: tuple[str, ...]) -> list[Node]:
        items = [self.item()]
        while self.take(*separators):
            items.append(self.item())
        return items

    def item(self) -> Node:
        """One item of a list. In a bracket, an item that cannot be parsed is unread."""
        if not self.fence or self.fence[0] in _BARS:
            return self.condition()
        first, state = self.at, (self.depth, self.fence, self.integrand, self.in_derivative, self.words_are_names)
        try:
            node = self.condition()
            self.expect(",", ";", ":", *_BARS, *self.fence)
        except NestingError:
            raise
        except ParseError:
            self.depth, self.fence, self.integrand, self.in_derivative, self.words_are_names = state
            end = self.level_end(first)
            if self.texts[end] not in self.fence or end == first:
                raise
            self.at = next((at for at in self.level(first) if self.texts[at] in (",", ";", *_BARS)), end)
            bars = [at for at in self.level(first) if self.texts[at] in _BARS]
            if self.at == first or len(bars) > 1:
                self.at = end
            return self.unread(first)
        self.at -= 1
        has_words = any(map(is_words, self.texts[first : self.at])) and node.kind != "name"
        return self.unread(first) if has_words and _has_prose(node) else node

    def conditional(self, *separators: str) -> list[Node]:
        first, items = self.at, self.items(separators)
        sign = self.texts[self.at]
        if (sign in _BARS and sign not in self.fence and "|" not in self.fence) or sign == ":":
            self.at += 1
            items = [self.given(first, items, self.items(separators), _BARS.get(sign, "|"))]
            if self.texts[self.at] in (sign, ":") and self.fence[:1] in ((")",), ("]",), (r"\}",)):
                self.at = self.level_end(self.at)
                return [self.unread(first)]
        return items

    def given(self, first: int, left: list[Node], right: list[Node], sign: str) -> Node:
        sides = (Node("list", tuple(side), span=Span(side[0].span.start, side[-1].span.end)) for side in (left, right))
        return self.make("given", first, *sides, text=sign)

    def parameters(self) -> list[Node]:
        """The items of a bracket. A semicolon divides them before a bar does."""
        sections = [(self.at, self.conditional(","))]
        while self.take(";"):
            sections.append((self.at, self.conditional(",")))
        if self.fence[0] == "]" and all(len(items) == 1 and items[0].kind != "given" for _, items in sections):
            return [items[0] for _, items in sections]
        if len(sections) > MAX_NESTING:
            raise NestingError(self.span_from(sections[0][0]))
        _, items = sections.pop()
        for first, left in reversed(sections):
            items = [self.given(first, left, items, ";")]
        return items

    def condition(self) -> Node:
        if events.at_outcome(self):
            return events.outcome(self)
        first, node = self.at, self.sum()
        for _ in range(4 * MAX_NESTING):
            sign = self.texts[self.at]
            if sign not in spelling.RELATIONS and (sign != ":" or self.fence == (r"\}",)):
                return node
            if node.kind == "relation" and any(part.text in _CONNECTIVES for part in walk(node.args[1])):
                raise self.refusal(self.at)  # `X = 1 \cap Y = 2` joins two relations, not 1 and Y
            self.at += 1
            node = self.make("relation", first, node, self.sum(), text=sign)
        raise NestingError(node.span)

    def sum(self) -> Node:
        terms = [self.signed(self.term)]
        while self.texts[self.at] in ("+", "-") or self.at_braced_sign():
            start = self.at
            terms.append(self.signed(self.term))
            if self.bare_bar > start and _may_cover(terms):
                raise self.refusal(self.bare_bar)
            if any(part.text in spelling.LOOSE_SIGNS for term in terms[-2:] for part in parts_of("neg", term)):
                raise self.refusal(start)  # `a + b \bmod n`
        return joined("add", terms)

    def at_braced_sign(self) -> bool:
        """Whether a brace takes in the sign of its term, as in `a \\underbrace{- b}`."""
        return self.texts[self.at] == r"\underbrace" and self.texts[self.at + 2] in ("+", "-")

    def signed(self, operand: Callable[[], Node]) -> Node:
        if self.texts[self.at] not in ("+", "-"):
            return operand()
        first, negative = self.at, False
        while self.take("+", "-"):
            negative ^= self.texts[self.at - 1] == "-"
        node = operand()
        return self.make("neg", first, node) if negative else node

    def term(self) -> Node:
        first, node, signs = self.at, self.product(), set()
        for _ in range(4 * MAX_NESTING):
            sign = self.texts[self.at]
            if sign in _BARS and self.at_evaluation():
                self.bare_bar = self.at
                node = self.product(factors=[self.evaluated(node, first)])
                continue
            if sign not in spelling.BINARY:
                return node
            signs.add(sign)
            if len(signs) > 1 and signs & spelling.LOOSE_SIGNS:
                raise self.refusal(self.at)
            self.at += 1
            if sign == r"\cdot" and self.integrand and integrals.starts_differential(self, self.at):
                return node
            node = self.make("binary", first, node, self.signed(self.product), text=sign)
        raise NestingError(node.span)

    def product(self, until: frozenset[str] = frozenset(), factors: list[Node] | None = None) -> Node:
        starts = [self.at]
        factors = factors or [self.factor()]
        while True:
            if self.texts[self.at] in _BARS and not until and self.at_evaluation():
                # The bar of `(x - a) \nabla f |_{x=a}` leaves the factors before the derivative alone.
                at = next((at for at, factor in enumerate(factors) if core(factor).kind == "derivative"), None)
                if at is not None:
                    factors[at:], starts[at + 1 :] = [self.evaluated(joined("product", factors[at:]), starts[at])], []
                    continue
            if not self.starts_factor() or self.texts[self.at] in until:
                return joined("product", factors)
            if self.lexemes[self.at].gap:
                self.gaps.add(self.lexemes[self.at].start)
            starts.append(self.at)
            factors.append(self.factor())
            if self.fence[:1] != ("]",) and constructs.is_one_numeral(self, factors):
                raise self.refusal(starts[-1])

    def differentiated(self) -> Node:
        """The operand of a derivative."""
        outer, self.in_derivative = self.in_derivative, True
        node = self.signed(self.term)
        self.in_derivative = outer
        return node

    def at_evaluation(self) -> bool:
        bar = self.texts[self.at]
        return (
            bar != r"\|" and bar not in self.fence and self.texts[self.at + 1] in ("_", "^") and not self.in_derivative
        )

    def evaluated(self, body: Node, first: int) -> Node:
        """Reads the bar and its limits."""
        self.at += 1
        lower, upper = self.limits()
        if lower is EMPTY:
            raise self.refusal(self.at - 1)
        if upper.text in TRANSPOSES and lower.kind == "relation" and lower.args[1].text != "0":
            return self.make("transpose", first, self.make("evaluated", first, body, lower, EMPTY), text=upper.text)
        return self.make("evaluated", first, body, lower, upper)

    def starts_factor(self) -> bool:
        text = self.texts[self.at]
        if text in _STOPS or text in self.fence or (self.integrand and integrals.starts_differential(self, self.at)):
            return False
        if text not in ("|", r"\|"):
            return text != r"\underbrace" or not self.at_braced_sign()
        if self.texts[self.at + 1] in ("_", "^"):
            return False
        for at in self.level(self.at + 1):  # a bar that nothing can close is the "given" of a conditional
            if self.texts[at] == text:
                return at > self.at + 1 and self.texts[at - 1] not in BEFORE_OPERAND
            if self.texts[at] in spelling.RELATIONS or self.texts[at] in (",", ";"):
                break
        return False

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise NestingError(self.span_from(0))
        first = self.at
        if self.take(LEFT_TRANSPOSE):
            node = self.make("transpose", first, self.factor(), text="T")
        else:
            node = self.primary()
            if self.texts[self.at] in _SUFFIXES:
                node = suffixed(self, node, first)
        self.depth -= 1
        return node

    def inside(self, lexemes: Sequence[Lexeme], *, words_are_names: bool = False) -> Node:
        """The tree of an argument or a script, which is unread if it cannot be parsed."""
        if not lexemes:
            raise ParseError(messages.ENDS_EARLY, self.span_from(self.at - 1))
        if len(lexemes) == 1 and (leaf := _leaf(lexemes[0])):
            return leaf
        inner = self.within(lexemes)
        inner.words_are_names = words_are_names
        try:
            return inner.whole()
        except NestingError:
            raise
        except ParseError:
            return unread(lexemes)

    def limits(self) -> tuple[Node, Node]:
        start = self.at
        below, above = self.scripts()
        if len(below) > 1 or len(above) > 1:
            raise self.refusal(start)
        lower, upper = (self.inside(scripts[0]) if scripts and scripts[0] else EMPTY for scripts in (below, above))
        return lower, upper

    def primary(self) -> Node:
        first, text = self.at, self.texts[self.at]
        if not text:
            raise self.refusal(first)
        self.at += 1
        if leaf := _leaf(self.lexemes[first]):
            return leaf
        if text in _BRACKETS:
            return self.bracket(first)
        if rule := _RULES.get(text):
            return rule(self, first)
        if is_words(text):
            is_alone = (not first or self.texts[first - 1] in (*BEFORE_OPERAND, *_BARS)) and not self.starts_factor()
            if is_alone and self.words_are_names:
                return self.make("name", first, text=rf"\text{{{' '.join(words_in(text).split())}}}")
            return self.make("words", first, text=text)
        if text in (r"\dots", ".."):
            return self.make("dots", first)
        if text == r"\cdot" and self.texts[self.at] in _STOPS | {r"\|", "|"}:
            return self.make("name", first, text=text)
        raise self.refusal(first)

    def enclosed(self, closers: tuple[str, ...], read: Callable[[], list[Node]] | None = None) -> list[Node]:
        outer = self.fence, self.integrand, self.in_derivative, self.words_are_names
        self.fence, self.integrand, self.in_derivative, self.words_are_names = closers, None, False, True
        items = read() if read else self.conditional(",", ";")
        self.expect(*closers)
        self.fence, self.integrand, self.in_derivative, self.words_are_names = outer
        return items

    def fenced(self, first: int) -> Node:
        kind, closers = _FENCES[self.texts[first]]
        items = self.enclosed(closers)
        if kind == items[0].kind == "bars" and len(items) == 1 and self.texts[first + 1] in ("|", r"\lvert"):
            return self.make("norm", first, *items[0].args)
        return self.make(kind, first, *items)

    def rounded(self, first: int) -> Node:
        name = self.texts[first][len(r"\l") :]
        return self.make("call", first, joined("list", self.enclosed((rf"\r{name}",))), text="\\" + name)

    def restricted(self, first: int) -> Node:
        body = joined("list", self.enclosed((r"\right|",)))
        self.at -= 1
        return self.evaluated(body, first)

    def bracket(self, first: int) -> Node:
        opener = self.texts[first]
        items = self.enclosed(_BRACKETS[opener], self.parameters)
        if len(items) > 1 and self.texts[self.at - 1] != _BRACKETS[opener][0]:
            return self.unread(first)  # a half-open interval
        if len(items) > 1 and any(self.texts[at] == ";" for at in self.level(first + 1)):
            opener += ";"
        elif opener == "[" and len(items) == 1 and items[0].kind == "product":
            cells: list[list[Node]] = [[]]
            for factor in items[0].args:
                if factor.span.start in self.gaps and cells[-1]:
                    cells.append([])
                cells[-1].append(factor)
            if len(cells) > 1:
                opener, items = "[ ", [joined("product", cell) for cell in cells]
        return self.make("group", first, *items, text=opener)


def _leaf(lexeme: Lexeme) -> Node | None:
    text, start, end, font, _ = lexeme
    if font == UNREAD_FONT:
        return Node("unread", (), text, "", Span(start, end))
    if text in spelling.GREEK or _NAME.fullmatch(text) or (font == UNDEFINED_FONT and text[0] == "\\"):
        return Node("name", (), text, font, Span(start, end))
    if text[0].isdigit() and text.isascii() and text.count(".") < 2:
        return Node("number", (), text, font, Span(start, end))
    return None


def _has_prose(node: Node) -> bool:
    """Whether words stand among factors, other than in the label of a brace."""
    if node.kind == "product" and any(factor.kind == "words" for factor in node.args):
        return True
    return any(map(_has_prose, node.args[:1] if node.kind == "brace" else node.args))


def _may_cover(terms: list[Node]) -> bool:
    """Whether the bar that ends the last term may be meant for the earlier ones too, as in `x^2 + x \\Big|_0^1`."""
    last = next((part for part in walk(terms[-1]) if part.kind == "evaluated"), None)
    if last is None or any(part.kind == "derivative" for part in walk(last)):
        return False
    return not any(part.kind in ("evaluated", "integral") for part in walk(terms[-2]))


_RULES: dict[str, Callable[[Parser, int], Node]] = {
    r"\frac": operators.fraction,
    r"\nabla": operators.nabla,
    r"\sqrt": constructs.root,
    r"\neg": events.complement,
    r"\lnot": events.complement,
    r"\binom": constructs.binomial,
    r"\underbrace": constructs.brace,
    r"\left.": Parser.restricted,
    r"\lfloor": Parser.rounded,
    r"\lceil": Parser.rounded,
    **dict.fromkeys(_FENCES, Parser.fenced),
    **dict.fromkeys(spelling.ACCENTS, constructs.accent),
    **dict.fromkeys(spelling.TABLES, constructs.matrix),
    **dict.fromkeys(spelling.INTEGRALS, integrals.integral),
    **dict.fromkeys(operators.CALLS, operators.call),
    **dict.fromkeys(operators.BIG, operators.big),
}
