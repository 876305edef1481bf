"""Reads integrals, and takes their differentials out of the body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from derive.syntax import spelling
from derive.syntax.brackets import depths
from derive.syntax.lexemes import Lexeme
from derive.syntax.tree import EMPTY, ONE, Node, core, joined, walk

if TYPE_CHECKING:
    from derive.syntax.parser import Parser

_MEASURES = frozenset([*"FGHPQpq", r"\mu", r"\nu", r"\pi", r"\Pi", r"\Phi", r"\lambda", r"\rho", r"\mathbb{P}"])
_ENDS = spelling.RELATIONS | {",", ";", "&", "\\\\"}


@dataclass
class Integrand:
    """The body of an integral that is being read, and the variables that its numerators have given so far."""

    variables: list[Node] = field(default_factory=list)


def _is_sign(lexeme: Lexeme) -> bool:
    return lexeme.text == "d" and lexeme.font not in spelling.BOLD


def starts_differential(parser: Parser, at: int) -> bool:
    """Whether `dx`, `d^n x` or a closing `d(x^2)` starts here."""
    if at >= len(parser.lexemes) or not _is_sign(parser.lexemes[at]):
        return False
    at = parser.closers.get(at + 2, at) + 1 if parser.texts[at + 1] == "^" else at + 1
    if parser.texts[at] == "(":
        after = parser.texts[parser.closers.get(at, at) + 1]
        return after in _ENDS or after in spelling.CLOSERS or after in ("", "+", "-")
    return parser.texts[at] in spelling.ACCENTS or parser.is_name(at)


def integral(parser: Parser, first: int) -> Node:
    """Reads the integral whose sign is at `first`, with any integral signs that follow at once."""
    parser.at = first
    limits: list[tuple[Node, Node]] = []
    written = 0
    while (sign := parser.texts[parser.at]) in spelling.INTEGRALS:
        parser.at += 1
        written += 1
        limits += [parser.limits(), *[(EMPTY, EMPTY)] * (spelling.INTEGRALS[sign] - 1)]
    outer, parser.integrand = parser.integrand, Integrand()
    try:
        body, variables = _body(parser, parser.integrand, len(limits) if outer else None)
    finally:
        parser.integrand = outer
    if not variables and len(limits) == 1 and (measured := _measured(body)):
        body, variables = measured[0], [measured[1]]
    if len(variables) == written == 1:
        del limits[1:]  # \iint f dA
    elif len(variables) > len(limits) == 1 and limits[0][1] is EMPTY:
        limits += [(EMPTY, EMPTY)] * (len(variables) - 1)
    has_stray = not variables and any(part.kind == "name" and part.text == "d" for part in walk(body))
    if has_stray or (variables and len(variables) != len(limits)) or _has_dots(parser, body):
        raise parser.refusal(first)
    for (lower, upper), variable in zip(limits[::-1], variables or [EMPTY] * len(limits), strict=True):
        body = parser.make("integral", first, lower, upper, body, variable)
    return body


def _measured(body: Node) -> tuple[Node, Node] | None:
    """The integrand of `f \\mu(dx)`, and its variable in the form that `f d\\mu(x)` gives."""
    *factors, measure, bracket = body.args if body.kind == "product" else (EMPTY, EMPTY)
    inside = bracket.args[0] if bracket.kind == "group" and len(bracket.args) == 1 else EMPTY
    if core(measure).kind != "name" or inside.kind != "product" or len(inside.args) != 2 or inside.args[0].text != "d":
        return None
    variable = Node("product", (measure, bracket.with_args(inside.args[1])), span=bracket.span)
    return joined("product", factors) if factors else ONE, variable


def _has_dots(parser: Parser, body: Node) -> bool:
    """`\\int \\dots \\int f dx_1 \\dots dx_n` has an unknown number of variables."""
    follows = parser.texts[parser.at + (parser.texts[parser.at] == ",")] == r"\dots"
    return follows or (body.args[0] if body.kind == "product" else body).kind == "dots"


def _body(parser: Parser, integrand: Integrand, most: int | None) -> tuple[Node, list[Node]]:
    """The body and its variables, of which at most `most` may follow it."""
    if variables := _differentials(parser, most):
        if parser.texts[parser.at] == r"\cdot" and parser.texts[parser.at + 1] not in spelling.INTEGRALS:
            parser.at += 1
        body = parser.term() if parser.starts_factor() else ONE
        if integrand.variables or (most is None and starts_differential(parser, parser.at)):
            raise parser.refusal(parser.at - 1)
        return body, variables
    body = parser.sum() if _differential_follows(parser) else parser.signed(parser.term)
    following = _differentials(parser, None if most is None else most - len(integrand.variables))
    if following and _is_used_later(parser, following[-1]):
        raise parser.refusal(parser.at)
    return body, integrand.variables + following


def _differential_follows(parser: Parser) -> bool:
    """Whether a differential lies ahead that no later integral sign will take."""
    waiting = 0
    for at in parser.level(parser.at):
        if parser.texts[at] in _ENDS:
            break
        if parser.texts[at] in spelling.INTEGRALS:
            if parser.texts[at - 1] in ("+", "-"):
                break
            waiting += spelling.INTEGRALS[parser.texts[at]]
        elif starts_differential(parser, at):
            if not waiting:
                return True
            waiting -= 1
    return False


def _rest_of_term(parser: Parser, start: int) -> list[int]:
    places = []
    for at in parser.level(start):
        if parser.texts[at] in _ENDS or parser.texts[at] in ("+", "-", *spelling.INTEGRALS):
            break
        places.append(at)
    return places


def _is_used_later(parser: Parser, variable: Node) -> bool:
    """In `\\int f(x) dx \\, g(x)`, the body may well go on after the differential."""
    if variable.kind != "name" or not (parser.starts_factor() or parser.texts[parser.at] in spelling.BINARY):
        return False
    rest = _rest_of_term(parser, parser.at)
    texts = parser.texts[parser.at : parser.closers.get(rest[-1], rest[-1]) + 1] if rest else []
    return variable.text in texts and spelling.INTEGRALS.keys().isdisjoint(texts)


def _differentials(parser: Parser, most: int | None) -> list[Node]:
    variables: list[Node] = []
    while (most is None or len(variables) < most) and starts_differential(parser, parser.at):
        parser.at += 1
        parser.scripts()  # the n of d^n x is the size of x
        first, variable = parser.at, parser.factor()
        is_measure = core(variable).text in _MEASURES and parser.texts[parser.at] == "("
        if is_measure and {"+", "-"}.isdisjoint(parser.texts[parser.at : parser.closers.get(parser.at, 0)]):
            variable = parser.make("product", first, variable, parser.primary())
        variables.append(variable)
    return variables


def numerator(parser: Parser, above: Sequence[Lexeme], below: Sequence[Lexeme]) -> Node | None:
    """The numerator without the differential that ends it, which goes to the integral; None if it has none."""
    texts = [lexeme.text for lexeme in above]
    outside = [at for at, depth in enumerate(depths(texts)) if not depth]
    if parser.integrand is None or any(map(_is_sign, below[:1])) or any(texts[at] in ("+", "-") for at in outside[1:]):
        return None
    inner = parser.within(above)
    inner.at = start = next((at for at in outside if starts_differential(inner, at)), len(above))
    variables = _differentials(inner, None)
    if not variables or inner.at < len(above) or not spelling.INTEGRALS.keys().isdisjoint(texts):
        return None
    parser.integrand.variables += variables
    if texts[:start] == ["-"]:
        return Node("neg", (ONE,))
    return parser.inside(above[:start]) if start else ONE
