"""The box that ends each section: its formulas against JAX, and the outcome of its numeric properties."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import numeric
from derive.course import samples
from derive.course.samples import Floats, LabelledData
from derive.course.wording import Wording
from derive.render.outline import Note
from numeric import properties

EXAMPLES = 15
TOLERANCE = 1e-9
_LAMBDA = 2.5

Pairs = dict[str, tuple[Any, Any]]  # by name: JAX's value, and the course's


class Section(NamedTuple):
    compare: Callable[[], Pairs]
    properties: tuple[str, ...]


@contextmanager
def quick_compiling() -> Iterator[None]:
    """Each formula runs once, on a few numbers, so optimising it costs far more than it saves."""
    option = "jax_disable_most_optimizations"
    before = jax.config.values[option]
    jax.config.update(option, True)  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        jax.config.update(option, before)  # type: ignore[no-untyped-call]


def _cost(alpha: Any, X: Any, y: Any, lam: Any) -> Any:
    """As the sum over the examples, so that no matrix formula of the course goes into JAX's results."""
    w, b = alpha[:-1], alpha[-1]
    return jnp.sum(jax.vmap(lambda x, target: (target - x @ w - b) ** 2)(X, y)) / 2 + lam * jnp.sum(w**2) / 2


class _Autodiff(NamedTuple):
    cost: Any
    gradient: Any
    hessian: Any
    minimum: Any  # one Newton step, which is exact on a quadratic
    hat: Any  # how the fitted values move with the targets
    correlation: Any


@jax.jit
def _autodiff(alpha: Any, X: Any, y: Any, lam: Any) -> _Autodiff:
    hessian = jax.hessian(_cost)(alpha, X, y, lam)

    def minimum(targets: Any) -> Any:
        return alpha - jnp.linalg.solve(hessian, jax.grad(_cost)(alpha, X, targets, lam))

    def fitted(targets: Any) -> Any:
        best = minimum(targets)
        return X @ best[:-1] + best[-1]

    cost, gradient = jax.value_and_grad(_cost)(alpha, X, y, lam)
    return _Autodiff(cost, gradient, hessian, minimum(y), jax.jacfwd(fitted)(y), jnp.corrcoef(y, fitted(y))[0, 1])


def _by_jax(sample: LabelledData, alpha: Floats, lam: float = 0.0) -> _Autodiff:
    with jax.enable_x64(True):
        return _Autodiff(*map(np.asarray, _autodiff(alpha, sample.X, sample.y, lam)))


# Both samples have one shape, so JAX compiles once.
_DATA = samples.regression(40, 2)
_CLASSES = samples.two_classes(28, 12)
_ALPHA = np.array([0.3, -1.2, 0.8])


def _model() -> Pairs:
    residuals = _DATA.y - _DATA.design @ _ALPHA
    return {"cost": (_by_jax(_DATA, _ALPHA).cost, residuals @ residuals / 2)}


def _normal_equations() -> Pairs:
    found = _by_jax(_DATA, _ALPHA)
    return {
        "gradient": (found.gradient, numeric.gradient(_ALPHA, *_DATA)),
        "hessian": (found.hessian, _DATA.design.T @ _DATA.design),
        "solution": (found.minimum, numeric.least_squares(*_DATA).alpha),
    }


def _geometry() -> Pairs:
    hat = _by_jax(_DATA, _ALPHA).hat
    return {"hat": (hat, numeric.hat_matrix(_DATA.X)), "trace": (np.trace(hat), len(_ALPHA))}


def _measures() -> Pairs:
    fit = numeric.least_squares(*_DATA)
    found, predicted = _by_jax(_DATA, fit.alpha), fit.predict(_DATA.X)
    return {
        "mse": (2 * found.cost / len(predicted), numeric.mse(_DATA.y, predicted)),
        "correlation": (found.correlation, numeric.correlation(_DATA.y, predicted)),
    }


def _ridge() -> Pairs:
    found = _by_jax(_DATA, _ALPHA, _LAMBDA)
    return {
        "ridge-gradient": (found.gradient, numeric.gradient(_ALPHA, *_DATA, lam=_LAMBDA)),
        "ridge-solution": (found.minimum, numeric.ridge(*_DATA, _LAMBDA).alpha),
    }


def _by_class() -> tuple[int, int, Floats, Floats]:
    first, second = (_CLASSES.X[_CLASSES.y == label] for label in (1, -1))
    return len(first), len(second), first.mean(axis=0), second.mean(axis=0)


def _classification() -> Pairs:
    n1, n2, mu1, mu2 = _by_class()
    direction, shares = numeric.lda(*_CLASSES).w, n1 * n2 / (n1 + n2) ** 2
    c = 2 * shares / (1 + shares * (mu1 - mu2) @ direction)
    best = _by_jax(_CLASSES, _ALPHA).minimum
    return {
        "direction": (best[:-1], c * direction),
        "threshold": (best[-1] / c, np.sinh(np.log(n1 / n2)) - (mu1 + mu2) @ direction / 2),
    }


def _slips() -> Pairs:
    n1, n2, mu1, mu2 = _by_class()
    return {"stacked": (-_by_jax(_CLASSES, 0 * _ALPHA).gradient, np.append(n1 * mu1 - n2 * mu2, n1 - n2))}


SECTIONS = (
    Section(_model, ("least-squares-exact",)),
    Section(_normal_equations, ("gradient-vanishes",)),
    Section(_geometry, ("residuals-orthogonal", "hat-fit", "hat-symmetric", "hat-idempotent", "hat-trace")),
    Section(_measures, ("leave-one-out",)),
    Section(_ridge, ("ridge-exact", "ridge-shrinks", "ridge-shift", "ridge-wide")),
    Section(_classification, ("lda-bayes", "lda-direction", "lda-threshold")),
    Section(_slips, ("minimum-norm",)),
)


def _error(found: Any, expected: Any) -> float:
    return float(np.max(np.abs(found - expected)) / np.max(np.abs(expected)))


@cache
def _outcome(name: str) -> properties.Outcome:
    return properties.run(name, examples=EXAMPLES)


def note(section: Section, words: Wording) -> Note:
    phrases = words["checks"]
    errors = {name: _error(*pair) for name, pair in section.compare().items()}
    outcomes = [_outcome(name) for name in section.properties]
    lines = [phrases["error"].format(words["jax"][name], rf"$\text{{{error:.1e}}}$") for name, error in errors.items()]
    lines += [
        phrases["holds" if outcome.ok else "fails"].format(words["properties"][outcome.name], outcome.examples)
        for outcome in outcomes
    ]
    return Note(phrases["title"], tuple(lines), all(outcomes) and all(error < TOLERANCE for error in errors.values()))
