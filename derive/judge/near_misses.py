"""Tells from a counterexample alone whether one coefficient could be all that is wrong. That is only a lead."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import ctx, fmpq

from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.budget import SCREENING_WORK, Budget, Exhausted
from derive.judge import numbers
from derive.judge.decide import Refuted
from derive.judge.numbers import Undefined

_MOST_PARTS = 24  # of one side
_SLIPS = tuple(fmpq(*factor) - 1 for factor in ((-1, 1), (2, 1), (1, 2), (1, 3), (1, 4)))  # a term's change, in itself


def is_one_term_off(refuted: Refuted) -> bool:
    """Whether the sides agree at that point once one of their terms is negated, doubled, or divided by 2, 3 or 4."""
    claim, trial = refuted.trials.claim, refuted.trial
    if claim.relation != "=":
        return False
    trial.point.budget = Budget(SCREENING_WORK)
    with ctx.workprec(numbers.PRECISION), suppress(Exhausted, Undefined, t.IllShaped):
        for side, own, other in ((claim.right, trial.right, trial.left), (claim.left, trial.left, trial.right)):
            gap = numbers.minus(other, own)
            for value in map(trial.point.value, islice(_terms(side), _MOST_PARTS)):
                if any(numbers.is_zero(numbers.minus(gap, numbers.times(slip, value))) for slip in _SLIPS):
                    return True
    return False


def _terms(term: Term) -> Iterator[Term]:
    """The whole, and each part that it would be a sum of if some of its brackets were multiplied out."""
    yield term
    if term.op == "add":
        for arg in term.args:
            yield from _terms(arg)
    elif term.op in ("mul", "sum", "transpose", "trace"):
        for at, arg in enumerate(term.args):
            for part in islice(_terms(arg), 1, None):
                yield term.with_args((*term.args[:at], part, *term.args[at + 1 :]))
