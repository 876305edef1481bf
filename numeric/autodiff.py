"""Compare a claimed gradient with the one that JAX derives or, failing that, with finite differences."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple

import numpy as np

from numeric._arrays import EPS, Floats
from numeric._differences import slopes
from numeric._parameters import Parameters

Method = Literal["jax.grad", "finite differences"]

_NUDGE = 2.0**-20
_NUDGES = 3
_FLOAT32_RTOL = 1e-4
_ROUNDINGS = 256  # how many roundings two ways of computing one gradient may differ by
_LARGEST_ERROR = 1e-3  # of the gradient's size: finite differences any rougher confirm nothing


@dataclass(frozen=True, eq=False)
class GradientCheck:
    """`claimed` is what the gradient returned, and `expected` is laid out as the point is.

    `error` is the largest estimated error of an entry of `expected`: zero for `jax.grad`.
    """

    ok: bool
    reason: str
    claimed: Any
    expected: Any
    method: Method
    error: float

    def __bool__(self) -> bool:
        return self.ok


class _Reference(NamedTuple):
    method: Method
    values: Floats
    errors: Floats
    term_sizes: Callable[[], Floats]  # of the terms summed in each entry; it may be slow
    doubt: str = ""  # why agreement would show nothing


def check_gradient(
    cost: Callable[[Any], Any], gradient: Callable[[Any], Any], at: Any, rtol: float = 1e-9
) -> GradientCheck:
    """Compare `gradient(at)` with the gradient of `cost` in float64, entry by entry.

    `at` is an array, or a dict, tuple or list of arrays, nested at will. Both functions take it as one argument.
    The reference is `jax.grad` where JAX is installed and can follow `cost`, and finite differences otherwise.
    An entry may differ by `rtol` of its value, plus the error of the reference and the rounding of the terms that
    cancel in it: a right gradient passes at a minimum too. JAX's global precision is left as it was.
    """
    parameters = Parameters(at)

    def flat_cost(vector: Any) -> Any:
        value = cost(parameters.unflatten(vector))
        if value is None or np.size(value) != 1:
            found = "None" if value is None else f"shape {np.shape(value)}"
            raise ValueError(f"the cost must return one number, but it returns {found}")
        return value

    jax = _installed_jax()
    with jax.enable_x64(True) if jax else nullcontext():
        reference = _reference(jax, flat_cost, parameters)
        claimed = gradient(parameters.unflatten(parameters.point.copy()))
        try:
            flat = parameters.flatten(claimed)
        except ValueError as mismatch:
            fault = str(mismatch)
        else:
            claimed = parameters.unflatten(flat)
            fault = _fault(flat, reference, rtol, parameters)
    error = float(reference.errors.max())
    agreement = f"the gradient agrees with {reference.method}" + (f", to within {error:.1g}" if error else "")
    expected = parameters.unflatten(reference.values)
    return GradientCheck(not fault, fault or agreement, claimed, expected, reference.method, error)


def _installed_jax() -> Any:
    if find_spec("jax") is None:
        return None
    import jax  # a second to import, so only on demand

    return jax


def _reference(jax: Any, cost: Callable[[Any], Any], parameters: Parameters) -> _Reference:
    if jax is None:
        return _by_differences(cost, parameters)
    try:
        return _by_jax(jax, cost, parameters.point)
    except Exception:  # NumPy code fails on JAX's tracers in many ways; a fault of its own is raised again below
        return _by_differences(cost, parameters)


def _by_jax(jax: Any, cost: Callable[[Any], Any], point: Floats) -> _Reference:
    def scalar_cost(vector: Any) -> Any:
        return jax.numpy.asarray(cost(vector), dtype=np.float64).reshape(())

    jax.eval_shape(scalar_cost, point)  # raises on `.item()`, which `jax.grad` would silently take for a constant

    def derived(vector: Floats) -> Floats:
        return np.asarray(jax.grad(scalar_cost)(jax.numpy.asarray(vector)))

    values = derived(point)

    def term_sizes() -> Floats:
        """Seen from how each entry moves when the point is nudged."""
        random = np.random.default_rng(0)
        scale = _NUDGE * np.where(point == 0, 1.0, point)
        moves = [derived(point + scale * random.normal(size=point.shape)) - values for _ in range(_NUDGES)]
        sizes: Floats = np.nan_to_num(np.abs(moves), posinf=0.0).max(axis=0) / _NUDGE + np.abs(values).max()
        return sizes

    return _Reference("jax.grad", values, np.zeros(point.shape), term_sizes)


def _by_differences(cost: Callable[[Any], Any], parameters: Parameters) -> _Reference:
    point = parameters.point
    found = slopes(lambda vector: float(np.asarray(cost(vector)).item()), point)
    values, errors, curvatures, corners = np.array(found, dtype=np.float64).T
    # At a minimum the gradient has no size of its own, so it takes that which it has a little way off.
    sizes = np.abs(values).max() + curvatures * (np.abs(point).max() or 1.0)
    doubt = ""
    if corners.any():
        errors = np.where(corners, np.inf, errors)
        doubt = f"{parameters.name(int(np.argmax(corners)))} was not checked: the cost has a corner; try another point"
    elif errors.max() > _LARGEST_ERROR * sizes.max():
        doubt = (
            f"the gradient was not checked: finite differences are only good to {errors.max():.1g} here; "
            "is the cost flat, random, in float32, or far larger than its changes?"
        )
        errors = 10 * errors  # so rough an estimate is itself in doubt
    return _Reference("finite differences", values, errors, lambda: sizes, doubt)


def _fault(claimed: Floats, reference: _Reference, rtol: float, parameters: Parameters) -> str:
    """Why the claimed gradient does not pass, or "" if it does."""
    expected = reference.values
    if not np.isfinite(expected).all():
        return "the cost has no finite gradient at this point"
    excess = np.abs(claimed - expected) - rtol * np.abs(expected) - reference.errors
    if (excess <= 0).all():
        return reference.doubt
    differing = np.flatnonzero(~(excess <= _ROUNDINGS * EPS * reference.term_sizes()))
    if not differing.size:
        return reference.doubt
    first = int(differing[0])
    given = f"jax.grad gives {expected[first]:.12g}"
    if reference.method == "finite differences":
        given = f"finite differences give {expected[first]:.12g}, to within {reference.errors[first]:.1g}"
    reason = f"{parameters.name(first)} is {claimed[first]:.12g}, but {given}"
    if np.allclose(claimed, expected, rtol=_FLOAT32_RTOL, atol=0):
        reason += f"; if the data are float32, widen them or pass rtol={_FLOAT32_RTOL:g}"
    return reason
