"""Refutation: evaluates both sides of a claim at random points that meet its assumptions.

Agreement at a random rational point is strong evidence for a polynomial identity, but it says nothing of sizes that
were not tried, nor of special points. It is never called proof.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from math import prod
from random import Random

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.terms import Term
from derive.budget import Budget, TooLarge
from derive.judge import drawing, numbers, solving
from derive.judge.drawing import Drawer, Palette
from derive.judge.numbers import Undefined, Value
from derive.judge.sizing import Sizing
from derive.judge.values import Point

_PALETTES = (drawing.GENERIC, drawing.GENERIC, drawing.POSITIVE, drawing.WIDE, drawing.SMALL_POSITIVE)
_MOST_POSITIONS = 30
_SMALL = 4
_FEW_PARTS = 60  # premises with more than these do not hold by chance
_SMALL_SIZES_TRIED = 25
_COUNTEREXAMPLES_COMPARED = 3


@dataclass(frozen=True)
class Trial:
    point: Point
    left: Value
    right: Value
    agrees: bool


class Trials:
    """The claim has no derivatives left in it. `also` are further terms that are to have values at the points.

    Each of the `conditions` pairs a symbol with the value that took its place, which must still have its facts.
    """

    def __init__(
        self,
        claim: Claim,
        budget: Budget,
        also: Sequence[Term] = (),
        conditions: Sequence[Equation] = (),
        *,
        all_small: bool = False,
    ) -> None:
        self.claim = claim
        self.budget = budget
        self.conditions = conditions
        self.random = Random(0)
        self.attempts = 0
        everything = list(t.subterms(*claim.terms, *also, *(value for _, value in conditions)))
        operators = {term.op for term in everything}
        self.sizing = Sizing(everything, claim.bounds, all_small=all_small, true_sizes=claim.relation in ("<", "<="))
        self.indices = sorted(claim.left.indices.union(claim.right.indices, *(term.indices for term in also)))
        self.unknowns = solving.choices_of_unknowns(claim) if claim.premises else [()]
        self.is_inequality = claim.relation in ("<", "<=")
        self.has_pinv = "pinv" in operators
        self.is_constant = not (self.sizing.names or "symbol" in operators or self.indices)
        self._everything = everything
        self._labels: frozenset[str] = frozenset()

    @cached_property
    def is_piecewise(self) -> bool:
        return any(map(_is_piecewise, self._everything))

    def at(
        self, sizes: dict[str, int], palette: Palette, unknowns: tuple[Term, ...], *, special: bool = False
    ) -> Trial | None:
        """A `special` point is of mixed scales or of low rank, where the claim could tell those from generic ones."""
        vary_scale = special and (self.is_inequality or self.is_piecewise)
        drawer = Drawer(self.random, palette, vary_scale, special and self.has_pinv, self._labels)
        with suppress(*[TooLarge] * (special or palette is drawing.WIDE)):
            return self.tried(Point(sizes, drawer, self.budget), unknowns, palette)
        return None

    def tried(self, point: Point, unknowns: tuple[Term, ...], palette: Palette = drawing.GENERIC) -> Trial | None:
        """The claim at a point, once the premises have been solved for `unknowns`. None if it has no value there."""
        claim, sizes = self.claim, point.sizes
        try:
            if unknowns:
                solving.solve(point, claim, unknowns, self.random, palette)
            elif claim.premises and not solving.premises_hold(point, claim):
                return None
            if not all(drawing.has_facts(symbol, point.value(value)) for symbol, value in self.conditions):
                return None
            for positions in self._positions(sizes):
                point.positions.update(zip(self.indices, positions, strict=True))
                left, right = point.value(claim.left), point.value(claim.right)
                if not _holds(claim, left, right, point):
                    return Trial(point, left, right, agrees=False)
        except Undefined:
            return None
        return Trial(point, left, right, agrees=True)

    def _positions(self, sizes: dict[str, int]) -> Sequence[tuple[int, ...]]:
        """Every value of the free indices; of many, those that are all equal and a random few."""
        extents = [index.size.at(sizes) for index in self.indices]
        if prod(extents) <= _MOST_POSITIONS:
            return list(product(*map(range, extents)))
        tied = [(position,) * len(extents) for position in range(min(extents))]
        return tied + [tuple(map(self.random.randrange, extents)) for _ in range(_MOST_POSITIONS)]

    def generic(self, largest: int, patience: int = 30) -> Trial | None:
        """One trial at which both sides have a value, if one can be found.

        Each miss moves on to another palette, and in time to other unknowns and larger sizes. Two trials in three
        are special, but never the first two, which are all that a proof gets.
        """
        for miss in range(patience):
            self.attempts += 1
            palette = _PALETTES[(miss if miss else self.attempts // 2) % len(_PALETTES)]
            unknowns = self.unknowns[miss // 2 % len(self.unknowns)] if self.unknowns else ()
            special = self.attempts > 2 and self.attempts % 3 != 1 and miss < 6
            sizes = self.sizing.drawn(self.random, largest + miss // 6)
            if trial := self.at(sizes, palette, unknowns, special=special):
                if miss > 1 and unknowns:  # what worked is tried first next time
                    self.unknowns.sort(key=lambda other: other != unknowns)
                return trial
            if miss == 1:  # a count of the members that equal some label may have been divided by
                tests = (term for term in self._everything if term.function == "is_zero")
                self._labels = frozenset().union(*(test.symbols for test in tests))
        return None

    def on_other_branches(self) -> Trial | None:
        """A counterexample from solving the premises for other symbols: A x = A y has solutions besides x = y."""
        for unknowns in self.unknowns[1:]:
            trial = self.at(self.sizing.drawn(self.random, 3), drawing.GENERIC, unknowns)
            if trial and not trial.agrees:
                self.unknowns.sort(key=lambda other: other != unknowns)
                return trial
        return None

    def stumbled_on(self) -> Trial | None:
        """A counterexample among small integers, where premises that cannot be solved often hold by chance."""
        for sizes in islice(self.sizing.smallest_first(), 3 if len(self._everything) < _FEW_PARTS else 0):
            for palette in drawing.BY_HAND[2:4] * (10 if sizes else 30):
                trial = self.at(sizes, palette, ())
                if trial and not trial.agrees and not any(map(numbers.is_zero, trial.point.values.values())):
                    return trial
        return None

    def shrunk(self, found: Trial) -> Trial:
        """The simplest counterexample at the smallest sizes that have one."""
        unknowns = self.unknowns[0] if self.unknowns else ()
        for sizes in islice(self.sizing.smallest_first(), 0 if self.is_constant else _SMALL_SIZES_TRIED):
            tries = (self.at(sizes, palette, unknowns) for palette in drawing.BY_HAND * 2)
            failures = (trial for trial in tries if trial and not trial.agrees)
            if compared := list(islice(failures, _COUNTEREXAMPLES_COMPARED)):
                return min(compared, key=_complexity)
        return found


def _complexity(trial: Trial) -> int:
    values = [*trial.point.values.values(), trial.left, trial.right]
    return sum(len(numbers.written(entry)) for value in values for entry in numbers.entries(value))


def _is_piecewise(term: Term) -> bool:
    """Whether it can make an identity hold on one region and fail on another."""
    if term.op == "symbol":
        return not term.facts.isdisjoint(("0 or 1", "-1 or 1"))
    if term.op == "power":
        return term.args[1].op != "number" or term.args[1].value.denominator != 1
    return term.function in ("abs", "sign", "relu", "sqrt", "log", "is_zero", "is_positive")


def _holds(claim: Claim, left: Value, right: Value, point: Point) -> bool:
    """Raises Undefined where the point cannot tell."""
    if claim.relation == "parallel":
        return _are_parallel(left, right)
    gap = numbers.minus(right, left)
    if claim.relation == "=":
        return numbers.is_zero(gap)
    signs = set(map(numbers.sign, numbers.entries(gap)))
    if (
        claim.relation == "<"
        and 0 in signs
        and -1 not in signs
        and not (numbers.is_exact(gap) or _is_plain(claim, point))
    ):
        raise Undefined  # a ball around zero may hide a tiny gap, as between a sigmoid and 1
    return signs <= ({1} if claim.relation == "<" else {0, 1})


def _is_plain(claim: Claim, point: Point) -> bool:
    """Whether every value is 0, 1 or -1 and every number is small, so that sides which agree are equal."""
    written = (term.value for term in t.subterms(*claim.terms) if term.op == "number")
    is_small = all(max(abs(each.numerator), each.denominator) <= _SMALL for each in written)
    return is_small and bool(point.values) and all(numbers.height(value) <= 1 for value in point.values.values())


def _are_parallel(left: Value, right: Value) -> bool:
    if numbers.is_zero(left) != numbers.is_zero(right):
        raise Undefined  # the factor between them may vanish here by chance
    pairs = list(zip(numbers.entries(left), numbers.entries(right), strict=True))
    a, b = next(((a, b) for a, b in pairs if numbers.sign(a) and numbers.sign(b)), (1, 1))
    return not any(numbers.sign(x * b - y * a) for x, y in pairs)
