"""Hands each goal to the module for its kind."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import assert_never

from derive.algebra.terms import Term
from derive.grade.checking.symbol_roles import Roles
from derive.grade.exercise.problem import Gradient, Identity, Minimiser, Quantities, Target, Value
from derive.grade.goals import gradient, identity, minimiser, quantities, value
from derive.grade.goals.progress import Progress, Survey


def starts(target: Target, roles: Roles) -> list[Callable[[Term], bool]]:
    """Tests for what the goal starts from. The student's symbols get their roles from the terms that pass."""
    match target:
        case Minimiser():
            return [partial(minimiser.is_objective, target, roles), partial(minimiser.is_slope, target, roles)]
        case Gradient():
            return [partial(roles.equal, target.objective)]
        case Identity():
            return [
                *(partial(roles.equal, each) for each in target.definitions.values()),
                partial(identity.is_left, target),
            ]
        case Quantities():
            return [partial(roles.equal, target.expression)]
        case Value():
            return []
        case _:
            assert_never(target)


def progress_towards(targets: Sequence[Target], survey: Survey) -> list[Progress]:
    """The progress towards each target, in order. A later one may build on those before it."""
    found: list[Progress] = []
    for target in targets:
        found.append(_progress(target, survey, list(zip(targets, found, strict=False))))
    return found


def _progress(target: Target, survey: Survey, earlier: Sequence[tuple[Target, Progress]]) -> Progress:
    match target:
        case Minimiser():
            return minimiser.progress(target, survey, earlier)
        case Gradient():
            return gradient.progress(target, survey)
        case Identity():
            return identity.progress(target, survey)
        case Quantities():
            return quantities.progress(target, survey)
        case Value():
            return value.progress(target, survey)
        case _:
            assert_never(target)
