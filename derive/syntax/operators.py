"""Reads what applies to the expression after it: functions, sums, limits and derivatives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.syntax import integrals, spelling
from derive.syntax.derivatives import as_derivative
from derive.syntax.lexemes import Lexeme
from derive.syntax.marks import suffixed
from derive.syntax.tree import EMPTY, Node, bracketed, joined, walk

if TYPE_CHECKING:
    from derive.syntax.parser import Parser

_EXTREMES = frozenset({r"\min", r"\max", r"\sup", r"\inf"})
_LIMITS = frozenset({r"\lim", r"\plim"})
_OVER_TERM = frozenset({r"\sum", r"\prod", r"\bigcup", r"\bigcap"})
BIG = _EXTREMES | _LIMITS | _OVER_TERM | {r"\argmin", r"\argmax"}
CALLS = frozenset(spelling.OPERATORS.values()) - BIG - {r"\arg"}
_ENDS_ARGUMENT = CALLS | {r"\sum", r"\nabla", *spelling.INTEGRALS}
_INVERSES = {r"\sin": r"\arcsin", r"\cos": r"\arccos", r"\tan": r"\arctan", r"\logit": r"\sigmoid"}
_INVERSES |= {r"\sigmoid": r"\logit"}


def _spelt(script: Sequence[Lexeme]) -> str:
    return "".join(lexeme.text for lexeme in script)


def call(parser: Parser, first: int) -> Node:
    name = parser.texts[first]
    below, above = parser.scripts()
    following = parser.texts[parser.at]
    if name == r"\exp" and len(above) == 1 and not below and not parser.starts_factor():  # written for e^x
        return parser.make("call", first, bracketed(parser.inside(above[0])), text=name)
    if name == r"\log" and following in ("2", "10") and parser.texts[parser.at + 1] == "(":
        number, bracket = parser.lexemes[parser.at : parser.at + 2]
        if parser.lexemes[first].end == number.start and number.end == bracket.start:  # the base, as in code
            raise parser.refusal(parser.at)
    if following in ("(", "[", r"\{"):
        start, argument = parser.at, parser.primary()
        if name == r"\log" and parser.texts[parser.at] in ("_", "!"):
            argument = suffixed(parser, argument, start)
    elif following in ("|", r"\|", r"\lvert", r"\lVert") or following in spelling.TABLES:
        argument = parser.factor()
    else:
        until = _ENDS_ARGUMENT - {r"\exp"} if name == r"\log" else _ENDS_ARGUMENT
        argument = parser.signed(lambda: parser.product(until=until))
    power = " ".join(map(_spelt, above))
    if power == "-1" and name in _INVERSES:
        name, power = _INVERSES[name], ""
    is_power = len(above) == 1 and (power.isalnum() or name == r"\det") and power != "T"
    if (power and not is_power) or len(below) > (name == r"\log"):
        return parser.unread(first)
    base = [parser.inside(script) for script in below if _spelt(script) not in ("e", "")]
    node = parser.make("call", first, argument, *base, text=name)
    return parser.make("sup", first, node, parser.inside(above[0])) if power else node


def big(parser: Parser, first: int) -> Node:
    sign = parser.texts[first]
    lower, upper = parser.limits()
    if sign in _EXTREMES and lower is upper is EMPTY and parser.texts[parser.at] in ("(", "[", r"\{"):
        return parser.make("call", first, parser.primary(), text=sign)
    terms = [parser.signed(parser.term)]
    while sign not in _OVER_TERM and parser.texts[parser.at] in ("+", "-") and _reaches_on(parser, sign, lower):
        terms.append(parser.signed(parser.term))
    return parser.make("big", first, lower, upper, joined("add", terms), text=sign)


def _reaches_on(parser: Parser, sign: str, lower: Node) -> bool:
    """Whether the next term is in the body. A like operator ends it, and a limit ends with its variable's last use."""
    end = start = parser.at
    for at in parser.level(parser.at + 1):
        text = parser.texts[at]
        if text == sign:
            break
        if text in ("+", "-") and sign not in _LIMITS:
            return True
        if text in spelling.RELATIONS or text == ",":
            end = at
            break
        end = at if text in ("+", "-") else end
    else:
        end = parser.level_end(parser.at)
    variable = next((part.text for part in walk(lower) if part.kind == "name"), None)
    return end > start and (sign not in _LIMITS or variable is None or variable in parser.texts[start:end])


def nabla(parser: Parser, first: int) -> Node:
    below, above = parser.scripts()
    variable = parser.inside(below[0]) if below and below[0] else EMPTY
    marks = list(map(_spelt, above))
    body = parser.differentiated()
    if marks not in ([], ["2"], ["T"], [r"\top"]) or len(below) > 1:
        return parser.unread(first)
    node = parser.make("derivative", first, body, *[variable] * (2 if marks == ["2"] else 1), text=r"\nabla")
    return parser.make("transpose", first, node, text=marks[0]) if marks and marks != ["2"] else node


def fraction(parser: Parser, first: int) -> Node:
    top, bottom = parser.argument(), parser.argument()
    if parser.integrand and (numerator := integrals.numerator(parser, top, bottom)):
        return parser.make("frac", first, numerator, parser.inside(bottom, words_are_names=True))
    above, below = parser.inside(top, words_are_names=True), parser.inside(bottom, words_are_names=True)
    derivative = as_derivative(above, below, parser.span_from(first))
    if derivative is None and not _looks_like_derivative(top, bottom):
        return parser.make("frac", first, above, below)
    if derivative is None:
        if above.kind in ("name", "sup", "sample"):  # an operator, which means nothing without its operand
            parser.differentiated()
        return parser.unread(first)
    if derivative.args[0] is not EMPTY:
        return derivative
    point = parser.evaluated(EMPTY, first).args[1:] if parser.texts[parser.at : parser.at + 2] == ["|", "_"] else ()
    parser.take(r"\cdot")
    node = parser.make("derivative", first, parser.differentiated(), *derivative.args[1:], text=derivative.text)
    return parser.make("evaluated", first, node, *point) if point else node


def _looks_like_derivative(top: Sequence[Lexeme], bottom: Sequence[Lexeme]) -> bool:
    if top[0].text == bottom[0].text == "d":
        second = bottom[1].text if len(bottom) > 1 else ""
        return len(top) > 1 and top[1].text == "^" and (second.isalpha() or second in spelling.GREEK)
    return bottom[0].text == r"\partial" or (top[0].text == r"\partial" and bottom[0].text == "d")
