"""Recomputes a claim with JAX in float64. Its derivatives come from JAX's own rules, and not from ours."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flint import ctx

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import numbers
from derive.judge.arrays import Array, Arrays, rounded
from derive.judge.decide import prepared
from derive.judge.jaxprs import staged
from derive.judge.numbers import Undefined
from derive.judge.sizing import NoSizes
from derive.judge.trials import Trials
from derive.judge.values import Point

_POINTS = 3


class _AtPoint(Arrays):
    """With NumPy, where symbols have their values at an exact point."""

    def __init__(self, point: Point, solved: Mapping[str, Term]) -> None:
        super().__init__(np, point.sizes, lambda term: rounded(solved.get(term.name, term), point), np.float64)

    def differentiated(self, term: Term) -> Array:
        return _Traced(self, {}).differentiated(term)


class _Traced(Arrays):
    """With JAX, for what depends on the `bound` variables of the derivatives around. The rest is left to `fixed`."""

    def __init__(self, fixed: _AtPoint, bound: Mapping[str, Array]) -> None:
        super().__init__(jnp, fixed.sizes, self._variable, np.float64)
        self.fixed = fixed
        self.bound = bound

    def value(self, term: Term) -> Array:
        return self.fixed.value(term) if term.symbols.isdisjoint(self.bound) else super().value(term)

    def _variable(self, term: Term) -> Array:
        if term.name not in self.bound:
            raise Undefined  # an unknown function has no code for JAX to differentiate
        return jnp.broadcast_to(self.bound[term.name], self.extents(term))

    def differentiated(self, term: Term) -> Array:
        """The point and the direction may depend on indices. One derivative serves all values of the other indices."""
        body, variable, *others = term.args
        indices = sorted(term.indices)
        moving = sorted({index for each in others for index in each.indices})

        def function(value: Array) -> Array:
            return _Traced(self.fixed, {**self.bound, variable.name: value}).spread(body, term)

        def slope(point: Array, *direction: Array) -> Array:
            return jax.jvp(function, (point,), direction)[1] if direction else jax.jacfwd(function)(point)

        run = slope if self.bound else staged(slope, *(np.zeros(self.extents(each)[-2:]) for each in others))

        @cache
        def slopes(*positions: int) -> Array:
            return run(*(_entry(self, each, dict(zip(moving, positions, strict=True))) for each in others))

        if not moving:
            return slopes()
        parts = [
            slopes(*(positions[indices.index(index)] for index in moving))[positions]
            for positions in product(*map(range, self.extents(term)[:-2]))
        ]
        return (jnp if self.bound else np).stack(parts)


def _entry(arrays: Arrays, term: Term, at: Mapping[t.Index, int]) -> Array:
    return arrays.value(term)[tuple(at[index] for index in sorted(term.indices))]


def array_at(term: Term, point: Point, solved: Mapping[str, Term] | None = None) -> Any:
    """The term in floating point, at an exact point."""
    with jax.enable_x64(True), np.errstate(all="ignore"):
        return np.asarray(_entry(_AtPoint(point, solved or {}), term, dict(point.positions)))


def largest_error(claim: Claim) -> float | None:
    """How far apart the sides are, relative to their size, at the best conditioned of a few points.

    None where it cannot be computed.
    """
    ready, solved = prepared(claim)
    errors = []
    with ctx.workprec(numbers.PRECISION):
        try:
            trials = Trials(ready, Budget(EVALUATION_WORK), also=claim.terms)
            for _ in range(_POINTS):
                if trial := trials.generic(3):
                    left, right = (array_at(side, trial.point, solved) for side in (claim.left, claim.right))
                    errors.append(float(np.abs(left - right).max() / max(np.abs(left).max(), np.abs(right).max(), 1)))
                if errors and errors[-1] < 1e-11:
                    break
        except (Undefined, Exhausted, NoSizes, np.linalg.LinAlgError):
            return None
    return min(filter(np.isfinite, errors), default=None)
