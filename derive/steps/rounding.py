"""Worked numbers, which are right to the digits that are written."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from math import isclose
from typing import Literal

from flint import arb

from derive.judge import numbers
from derive.judge.decide import Refuted
from derive.judge.numbers import Value
from derive.steps.attempts import Attempt
from derive.steps.search import Search
from derive.syntax.tree import Node, is_percentage, rewrite, walk

_MOST_DECIMALS = 40
_THOUSAND, _ROUGH, _TWO_DIGITS = 1000, 0.2, 0.02

_INEXACT = ("frac", "sqrt", "call", "binary")  # kinds of node whose value is seldom whole
_UNITS = (60, 1024, 3600, 10**3, 10**5, 10**6, 10**9, 2**20)
_FAR = 0.1
_IRRATIONAL = ("e", r"\pi")


def has_decimals(*nodes: Node) -> bool:
    return any(part.kind == "number" and "." in part.text for node in nodes for part in walk(node))


def is_figure(node: Node) -> bool:
    """Whether it is an answer: a number, a plain fraction or an array of those, or a number times a power of ten."""
    if node.kind in ("product", "binary") and node.args[-1].kind == "sup" and node.args[-1].args[0].text == "10":
        return all(map(is_figure, node.args[:-1]))
    is_layout = node.kind in ("neg", "frac", "matrix", "row", "group", "transpose") or node.text == "/"
    return node.kind == "number" or (is_layout and all(map(is_figure, node.args)))


def may_be_rough(failure: Attempt) -> bool:
    """Whether a figure of one digit is near a value that is no whole number, or is that value in other units."""
    if not isinstance(failure.outcome, Refuted) or not is_figure(failure.statement.right):
        return False
    trial = failure.outcome.trial
    pairs = list(zip(*(map(_approximate, numbers.entries(side)) for side in (trial.left, trial.right)), strict=False))
    if len(pairs) != 1:
        return False
    [(value, figure)] = pairs
    if 0 in (value, figure):
        return bool(0 < abs(value) < 1 / _THOUSAND)
    has_one_digit = figure >= 1 and isclose(float(f"{figure:.0e}"), figure)
    is_rounded = has_one_digit and (figure >= _THOUSAND or not value.is_integer()) and abs(figure / value - 1) < _ROUGH
    is_percent = value <= 1 and isclose(figure, 100 * value, rel_tol=_TWO_DIGITS)
    is_in_units = any(isclose(figure, unit * value) or isclose(value, unit * figure) for unit in _UNITS)
    return is_rounded or is_percent or is_in_units


def is_far_off(failure: Attempt) -> bool:
    """Whether a decimal of three digits or more misses the value by so much that no approximation is meant."""
    figure = failure.statement.right
    if not isinstance(failure.outcome, Refuted) or figure.kind != "number" or "." not in figure.text:
        return False
    [gap, *others] = _gaps(failure) or [0.0]
    is_precise = len(figure.text.replace(".", "").strip("0")) > 2
    return is_precise and not others and abs(gap) > _FAR * float(figure.text) and not may_be_rough(failure)


def closeness(search: Search, failure: Attempt) -> Literal["rounded", "near", "apart"]:
    """How the sides of a claim with no symbols compare, when each decimal stands for any number that rounds to it.

    "rounded": half a unit in the last place of the decimals that look rounded explains the gap. "near": a whole unit
    in the last place of every decimal does, or of a whole number that stands alone.
    """
    gap = _gaps(failure)
    statement = failure.statement
    if gap is None:
        return "apart"
    tight, loose = [0.0] * len(gap), [0.0] * len(gap)
    for side, number in _numbers(statement.left, statement.right):
        unit = Decimal(1).scaleb(-len(number.text.partition(".")[2]))
        moved = number.with_text(format(Decimal(number.text) + unit, "f"))
        sides = [_with_number(node, number, moved) for node in (statement.left, statement.right)]
        other = search.attempt(
            replace(statement, left=sides[0], right=sides[1]), failure.reading.taken, screen_only=True
        )
        if not (other.holds or isinstance(other.outcome, Refuted)):
            continue
        after = _gaps(other) or [0.0] * len(gap)
        is_alone = number is (side.args[0] if side.kind == "neg" else side)
        looks_rounded = (
            "." in number.text
            and (len(number.text.replace(".", "").lstrip("0")) > 1 or is_alone)
            and side is statement.right
        )
        for at, (before, now) in enumerate(zip(gap, after, strict=False)):
            loose[at] += abs(now - before)
            tight[at] += (
                abs(now - before) / 2 * 1.000001 * (looks_rounded or (is_alone and statement.sign == r"\approx"))
            )
    if all(abs(each) <= most for each, most in zip(gap, tight, strict=True)):
        return "rounded"
    return "near" if all(abs(each) <= most for each, most in zip(gap, loose, strict=True)) else "apart"


def may_be_in_percent(search: Search, failure: Attempt) -> bool:
    """Whether the sides agree if a percent sign is only the unit, as in `0.1 + 0.2 = 0.3\\%`."""
    statement = failure.statement
    left, right = (
        rewrite(side, lambda part: part.args[0] if is_percentage(part) else None)
        for side in (statement.left, statement.right)
    )
    if (left, right) == (statement.left, statement.right):
        return False
    plain = search.attempt(replace(statement, left=left, right=right), failure.reading.taken)
    return plain.holds or closeness(search, plain) != "apart"


def _numbers(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    found = [
        (side, part) for side in (left, right) for part in walk(side) if part.kind == "number" and "." in part.text
    ]
    whole = right.args[0] if is_percentage(right) else right
    if (
        whole.kind == "number"
        and "." not in whole.text
        and (has_decimals(left) or any(part.kind in _INEXACT or part.text in _IRRATIONAL for part in walk(left)))
        and len(whole.text) > 1
    ):
        found.append((right, whole))
    yield from found[:_MOST_DECIMALS]


def _gaps(attempt: Attempt) -> list[float] | None:
    if not isinstance(attempt.outcome, Refuted):
        return None
    trial = attempt.outcome.trial
    return list(map(_approximate, numbers.entries(numbers.minus(trial.left, trial.right))))


def _approximate(entry: Value) -> float:
    return float(arb(entry).mid())


def _with_number(node: Node, old: Node, new: Node) -> Node:
    return rewrite(node, lambda part: new if part is old else None)
