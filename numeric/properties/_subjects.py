"""The function under test: the forms that it and its result may take, and other conventions that it may follow."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from numeric._arrays import Floats
from numeric.classification import classifier, lda
from numeric.costs import gradient
from numeric.loo import ridge_loo
from numeric.regression import least_squares, ridge

Subject = Callable[..., Any]


class Convention(NamedTuple):
    """`convert` makes a function that follows this convention into one that follows the lecture's."""

    description: str
    convert: Callable[[Subject], Subject]


def as_function(subject: Any, default: Subject) -> Subject:
    """`subject` itself, or for a scikit-learn estimator, a function like `default` that fits a clone of it."""
    if not hasattr(subject, "get_params"):
        if not callable(subject):
            raise TypeError(f"a property tests a function or a scikit-learn estimator, not {type(subject).__name__}")
        function: Subject = subject
        return function
    if isinstance(subject, type):
        raise TypeError(f"pass an estimator, not its class: {subject.__name__}()")
    from sklearn.base import clone

    if default in (least_squares, classifier, lda):
        return lambda X, y: clone(subject).fit(X, y)
    if default is not ridge:
        raise TypeError(f"this property tests a function like numeric.{default.__name__}, not an estimator")
    penalty = next((name for name in ("alpha", "lam") if name in subject.get_params()), None)
    if penalty is None:
        raise TypeError(f"{type(subject).__name__} has no parameter alpha or lam: pass a function fit(X, y, lam)")
    return lambda X, y, lam: clone(subject).set_params(**{penalty: lam}).fit(X, y)


def coefficients(result: Any) -> Floats:
    """w and then b, from any form of result. Raises AssertionError, naming the forms, on any other."""
    if hasattr(result, "w"):
        result = result.w, result.b
    elif hasattr(result, "coef_"):
        result = result.coef_, result.intercept_
    parts = result if isinstance(result, tuple | list) else (result,)
    try:
        return np.concatenate([np.asarray(part).astype(np.float64, casting="same_kind").ravel() for part in parts])
    except (TypeError, ValueError):
        raise AssertionError(
            f"the function returns {type(result).__name__}; it must return alpha, the pair (w, b), an object with "
            "w and b, or a fitted estimator with coef_ and intercept_"
        ) from None


def other_conventions(default: Subject) -> Iterator[tuple[Convention, ...]]:
    """The ways, alone and then in pairs, in which a right function may differ from `default`."""
    orders = _ORDERS.get(default, ())
    scales = _SCALES.get(default, ())
    yield from ((convention,) for convention in (*orders, *scales))
    yield from product(orders, scales)


def _fit_with_bias_last(fit: Subject) -> Subject:
    return lambda *arguments: np.roll(coefficients(fit(*arguments)), -1)


def _gradient_with_bias_last(claimed: Subject) -> Subject:
    return lambda alpha, *data: np.roll(claimed(np.roll(alpha, 1), *data), -1)


def _with_lambda_divided(factor: Callable[[int], float], subject: Subject) -> Subject:
    """Every function with a lambda takes it last, after y."""
    return lambda *arguments: subject(*arguments[:-1], np.divide(arguments[-1], factor(len(arguments[-2]))))


def _scale(how: str, factor: Callable[[int], float]) -> Convention:
    return Convention(f"lambda {how}", partial(_with_lambda_divided, factor))


_BIAS_FIRST = "the bias first, where the lecture puts it last"
_FIT_ORDERS = (Convention(_BIAS_FIRST, _fit_with_bias_last),)
_ORDERS: dict[Subject, tuple[Convention, ...]] = {
    least_squares: _FIT_ORDERS,
    ridge: _FIT_ORDERS,
    classifier: _FIT_ORDERS,
    lda: _FIT_ORDERS,
    gradient: (Convention(_BIAS_FIRST, _gradient_with_bias_last),),
}
_LAMBDA_SCALES = (
    _scale("scaled by n: it penalises with n times lambda, as when the cost is a mean", lambda n: n),
    _scale("scaled by 1/n: it penalises with lambda over n", lambda n: 1 / n),
    _scale("scaled by 2: it penalises with twice lambda, as when only the squared error is halved", lambda n: 2),
    _scale("scaled by 1/2: it penalises with half of lambda", lambda n: 0.5),
    _scale("scaled by 2n: it penalises with 2n times lambda", lambda n: 2 * n),
)
_SCALES: dict[Subject, tuple[Convention, ...]] = {
    ridge: _LAMBDA_SCALES,
    gradient: _LAMBDA_SCALES,
    ridge_loo: (*_LAMBDA_SCALES, _scale("scaled by n - 1, the rows of each refit", lambda n: n - 1)),
}
