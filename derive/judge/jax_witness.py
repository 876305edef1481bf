"""Recomputes a claim with JAX in float64. Its derivatives come from JAX's own rules, and not from ours."""

from collections.abc import Mapping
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
from derive.judge.numbers import Undefined
from derive.judge.sizing import NoSizes
from derive.judge.trials import Trials
from derive.judge.values import Point

_POINTS = 3


class _AtPoint(Arrays):
    """Symbols have their values at an exact point, but for the `bound` variables of the derivatives around."""

    def __init__(self, point: Point, solved: Mapping[str, Term], library: Any, bound: Mapping[str, Array]) -> None:
        super().__init__(library, point.sizes, self._symbol, np.float64)
        self.point = point
        self.solved = solved
        self.bound = bound

    def _symbol(self, term: Term) -> Array:
        if term.data.name in self.bound:
            return self.library.broadcast_to(self.bound[term.data.name], self.extents(term))
        if any(not arg.symbols.isdisjoint(self.bound) for arg in term.args):
            raise Undefined  # an unknown function has no code for JAX to differentiate
        return rounded(self.solved.get(term.data.name, term), self.point)

    def differentiated(self, term: Term) -> Array:
        """One derivative for each value of the indices, since the point and the direction may depend on them."""
        body, variable, *others = term.args
        indices, parts = sorted(term.indices), []
        for positions in product(*map(range, self.extents(term)[:-2])):
            at = dict(zip(indices, positions, strict=True))

            def function(value: Array, at: Mapping[t.Index, int] = at) -> Array:
                inner = _AtPoint(self.point, self.solved, jnp, {**self.bound, variable.data.name: value})
                return inner.entry(body, at)

            point, *direction = (self.entry(each, at) for each in others)
            parts.append(jax.jvp(function, (point,), (*direction,))[1] if direction else jax.jacfwd(function)(point))
        return jnp.stack(parts)

    def entry(self, term: Term, at: Mapping[t.Index, int]) -> Array:
        return self.value(term)[tuple(at[index] for index in sorted(term.indices))]


def array_at(term: Term, point: Point, solved: Mapping[str, Term] | None = None) -> Any:
    """The term in floating point, at an exact point."""
    library = jnp if t.has_derivative(term) else np
    with jax.enable_x64(True), np.errstate(all="ignore"):
        return np.asarray(_AtPoint(point, solved or {}, library, {}).entry(term, dict(point.positions)))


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
