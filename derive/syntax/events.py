"""Reads the spellings that only events have: a complement, and the result of a test."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.syntax.tree import Node

if TYPE_CHECKING:
    from derive.syntax.parser import Parser

_OUTCOMES = {"+": r"\mathrm{positive}", "-": r"\mathrm{negative}"}
_AFTER_OUTCOME = (")", ",", r"\mid", "|")


def _is_in_probability(parser: Parser) -> bool:
    return bool(parser.fence) and not {"P", "p", r"\mathbb{P}"}.isdisjoint(parser.texts[: parser.at])


def at_outcome(parser: Parser) -> bool:
    """Whether a sign stands alone here, as in `P(+ | D)`."""
    sign, after = parser.texts[parser.at : parser.at + 2]
    if sign not in _OUTCOMES or after not in _AFTER_OUTCOME or not _is_in_probability(parser):
        return False
    return after != "|" or sum(parser.texts[at] == "|" for at in parser.level(parser.at)) == 1


def outcome(parser: Parser) -> Node:
    parser.at += 1
    return parser.make("name", parser.at - 1, text=_OUTCOMES[parser.texts[parser.at - 1]])


def complement(parser: Parser, first: int) -> Node:
    """Within a probability, `\\neg A` is the event `A^c`."""
    if not _is_in_probability(parser):
        raise parser.refusal(first)
    event = parser.factor()
    if parser.starts_factor():  # it may be of the whole product
        raise parser.refusal(first)
    return parser.make("sup", first, event, parser.make("name", first, text="c"))
