"""Recomputes a claim with JAX in float64. Its derivatives come from JAX's own rules, and not from ours."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any, assert_never

import jax
import jax.numpy as jnp
import numpy as np
from flint import ctx
from jax.scipy import special

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.functions import FUNCTIONS
from derive.algebra.terms import Index, Term
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import numbers
from derive.judge.decide import prepared
from derive.judge.numbers import Undefined
from derive.judge.sizing import NoSizes
from derive.judge.trials import Trials
from derive.judge.values import Point

_POINTS = 3


class _Arrays:
    """Every value is a two-dimensional array. With `library` NumPy, no derivative may occur."""

    def __init__(self, point: Point, solved: Mapping[str, Term], library: Any) -> None:
        self.point = point
        self.solved = solved
        self.np = library

    def value(self, term: Term, bound: Mapping[str, Any], at: Mapping[Index, int]) -> Any:
        xp, shape = self.np, self.point.dimensions(term)

        def arg(position: int) -> Any:
            return self.value(term.args[position], bound, at)

        match term.op:
            case "symbol":
                if term.data.name in bound:
                    return bound[term.data.name]
                if any(not arg.symbols.isdisjoint(bound) for arg in term.args):
                    raise Undefined  # an unknown function has no code for JAX to differentiate
                self.point.positions.update(at)
                exact = self.point.value(self.solved.get(term.data.name, term))
                return np.array([[float(entry) for entry in row] for row in numbers.table(exact)])
            case "number" | "pi" | "size":
                return np.full(shape, float(self.point.value(term)))
            case "zero" | "ones":
                return np.full(shape, float(term.op == "ones"))
            case "eye" | "basis" | "select":
                offset = at[term.data] if term.op == "basis" else term.data.at(self.point.sizes) if term.data else 0
                return np.eye(*shape, k=-offset)
            case "add":
                return sum(map(arg, range(1, len(term.args))), arg(0))
            case "mul":
                return arg(0) * arg(1) if any(side.is_scalar for side in term.args) else arg(0) @ arg(1)
            case "transpose":
                return arg(0).T
            case "inverse":
                return 1 / arg(0) if term.is_scalar else xp.linalg.inv(arg(0))
            case "pinv":
                return xp.linalg.pinv(arg(0))
            case "power":
                exponent = term.args[1]
                return arg(0) ** (int(exponent.data) if exponent.op == "number" and exponent.data % 1 == 0 else arg(1))
            case "trace" | "det":
                return (xp.trace if term.op == "trace" else xp.linalg.det)(arg(0)).reshape(shape)
            case "map":
                formula = FUNCTIONS[term.data].formula
                return self.value(formula(term.args[0]), bound, at) if formula else self._primitive(term.data, arg(0))
            case "hadamard":
                return arg(0) * arg(1)
            case "kron":
                return xp.kron(arg(0), arg(1))
            case "vec":
                return arg(0).T.reshape(shape)
            case "block":
                return xp.block([[self.value(cell, bound, at) for cell in row] for row in t.block_rows(term)])
            case "position":
                return np.full(shape, 1.0 + np.argmax(arg(0)))
            case "sum" | "prod":
                count = term.data.size.at(self.point.sizes)
                parts = (self.value(term.args[0], bound, {**at, term.data: position}) for position in range(count))
                return sum(parts) if term.op == "sum" else prod(parts)
            case "gradient":
                return jax.jacfwd(self._function(term, bound, at))(arg(2)).reshape(shape)
            case "derivative":
                return jax.jvp(self._function(term, bound, at), (arg(2),), (arg(3),))[1]
            case _:
                assert_never(term.op)

    def _primitive(self, name: str, value: Any) -> Any:
        if name in ("is_zero", "is_positive"):
            return 1.0 * (value == 0 if name == "is_zero" else value > 0)
        return getattr(special if name in ("erf", "gamma", "digamma") else self.np, name)(value)

    def _function(self, term: Term, bound: Mapping[str, Any], at: Mapping[Index, int]) -> Callable[[Any], Any]:
        return lambda variable: self.value(term.args[0], {**bound, term.args[1].data.name: variable}, at)


def array_at(term: Term, point: Point, solved: Mapping[str, Term] | None = None) -> Any:
    """The term in floating point, at an exact point."""
    library = jnp if t.has_derivative(term) else np
    with jax.enable_x64(True), np.errstate(all="ignore"):
        return np.asarray(_Arrays(point, solved or {}, library).value(term, {}, dict(point.positions)))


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
