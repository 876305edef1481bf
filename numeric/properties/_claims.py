"""The claims. Each takes the function under test and a problem, and raises AssertionError when it is false.

Tolerances grow with the square of the condition number, so that a plain solve of the normal equations passes.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric._arrays import EPS, Floats
from numeric.autodiff import check_gradient
from numeric.classification import lda
from numeric.costs import cost, gradient
from numeric.properties._subjects import Subject, coefficients
from numeric.properties.exact import exact_ridge
from numeric.properties.strategies import Problem

_ROUNDINGS = 64
_STABLE_MARGIN = 1.25  # stable solvers that keep the weakest directions add this much rounding to the residual


def residuals_orthogonal(fit: Subject, problem: Problem) -> None:
    residuals = problem.y - problem.design @ _alpha(fit(problem.X, problem.y), problem)
    _require_close(
        "X^T (y - X alpha), with the column of ones", problem.design.T @ residuals, 0, _moment_error(problem)
    )


def gradient_matches_autodiff(claimed: Subject, problem: Problem) -> None:
    data = problem.X, problem.y, problem.lam
    at = problem.design[0] + 0.5
    check = check_gradient(lambda alpha: cost(alpha, *data), lambda alpha: claimed(alpha, *data), at)
    if not check.ok:
        raise AssertionError(f"at alpha = {at.tolist()}, {check.reason}")


def gradient_vanishes(ridge: Subject, problem: Problem) -> None:
    slope = gradient(_ridge_alpha(ridge, problem), problem.X, problem.y, problem.lam)
    _require_close("the gradient at the solution", slope, 0, _moment_error(problem))


def ridge_is_exact(ridge: Subject, problem: Problem) -> None:
    _require_close("alpha", _ridge_alpha(ridge, problem), _exact(problem), _alpha_error(problem))


def least_squares_is_exact(fit: Subject, problem: Problem) -> None:
    ridge_is_exact(lambda X, y, _: fit(X, y), problem)


def exact_in_any_units(fit: Subject, problem: Problem) -> None:
    """Each coefficient is held to the tolerance of the standardised problem, carried back to its own units."""
    centred = problem.X - problem.X[0]
    spread = np.abs(centred).max(axis=0)
    error = _alpha_error(replace(problem, X=centred / spread))
    tolerance = np.append(error / spread, error * (1 + np.abs(problem.X[0] / spread).sum()))
    _require_close("alpha", _alpha(fit(problem.X, problem.y), problem), _exact(problem), tolerance)


def least_squares_is_stable(fit: Subject, problem: Problem) -> None:
    ridge_is_stable(lambda X, y, _: fit(X, y), problem)


def ridge_is_stable(ridge: Subject, problem: Problem) -> None:
    """The residual is held to that of every truncated SVD, plus what a backward error may add to that one."""
    stacked = _penalised_design(problem)
    target = np.append(problem.y, np.zeros(problem.X.shape[1]))
    left, singular, right = np.linalg.svd(stacked, full_matrices=False)
    kept = singular > EPS * singular[0]
    rivals = np.cumsum(right[kept].T * (target @ left[:, kept] / singular[kept]), axis=1)
    errors = 4 * len(stacked) * EPS * (singular[0] * np.linalg.norm(rivals, axis=0) + np.linalg.norm(target))
    bound = _STABLE_MARGIN * np.min(np.linalg.norm(target[:, None] - stacked @ rivals, axis=0) + errors)
    found = np.linalg.norm(target - stacked @ _ridge_alpha(ridge, problem))
    if not found <= bound:
        raise AssertionError(f"the cost is {found**2 / 2:.3g}, but a stable solver's is at most {bound**2 / 2:.3g}")


def norm_falls(ridge: Subject, problem: Problem) -> None:
    light, heavy = (
        np.linalg.norm(_ridge_alpha(ridge, replace(problem, lam=lam))[:-1]) for lam in (problem.lam, 4 * problem.lam)
    )
    if light > _alpha_error(problem) and not heavy < light:
        raise AssertionError(f"the norm of w is {light:.9g}, and {heavy:.9g} with lambda four times larger")


def shift_moves_bias(ridge: Subject, problem: Problem) -> None:
    moved = replace(problem, y=problem.y + 10)
    change = _ridge_alpha(ridge, moved) - _ridge_alpha(ridge, problem)
    expected = np.append(np.zeros(problem.X.shape[1]), 10)
    _require_close("the change in alpha when y gains 10", change, expected, _alpha_error(moved) + _alpha_error(problem))


def loo_is_refitting(ridge_loo: Subject, problem: Problem) -> None:
    lams = [0.0, problem.lam, 16 * problem.lam]
    result: Any = ridge_loo(problem.X, problem.y, lams)
    expected, tolerance = np.zeros(len(lams)), np.zeros(len(lams))
    for index, lam in enumerate(lams):
        for row, inputs in enumerate(problem.design):
            rest = Problem(np.delete(problem.X, row, axis=0), np.delete(problem.y, row), lam)
            residual = abs(problem.y[row] - inputs @ _exact(rest))
            error = np.abs(inputs).sum() * (_alpha_error(rest) + _alpha_error(problem))
            expected[index] += residual**2 / len(problem.y)
            tolerance[index] += error * (2 * residual + error)
    found = result.errors if hasattr(result, "errors") else result
    _require_close(f"the leave-one-out MSE at lambdas {lams}", found, expected, tolerance)


def hat_idempotent(hat_matrix: Subject, problem: Problem) -> None:
    hat = np.asarray(hat_matrix(problem.X))
    _require_close("H H", hat @ hat, hat, _relative_error(problem))


def hat_symmetric(hat_matrix: Subject, problem: Problem) -> None:
    hat = np.asarray(hat_matrix(problem.X))
    _require_close("H^T", hat.T, hat, _relative_error(problem))


def hat_trace(hat_matrix: Subject, problem: Problem) -> None:
    rank = np.linalg.matrix_rank(problem.design)
    _require_close("the trace of H", np.trace(hat_matrix(problem.X)), rank, _relative_error(problem))


def hat_gives_fit(hat_matrix: Subject, problem: Problem) -> None:
    tolerance = _relative_error(problem) * np.linalg.norm(problem.y)
    _require_close("H y", hat_matrix(problem.X) @ problem.y, problem.design @ _exact(problem), tolerance)


def lda_direction(classifier: Subject, problem: Problem) -> None:
    bayes = lda(problem.X, problem.y)
    w = _alpha(classifier(problem.X, problem.y), problem)[:-1]
    _require_close("w", w, _link_constant(problem, bayes.w) * bayes.w, _alpha_error(problem))


def lda_threshold(classifier: Subject, problem: Problem) -> None:
    """b / c exceeds LDA's bias by sinh t - t, which is zero exactly when t = log(n+ / n-) is."""
    bayes = lda(problem.X, problem.y)
    c, t = _link_constant(problem, bayes.w), np.log(np.sum(problem.y > 0) / np.sum(problem.y < 0))
    b = _alpha(classifier(problem.X, problem.y), problem)[-1]
    _require_close("b", b, c * (bayes.b + np.sinh(t) - t), _alpha_error(problem))


def lda_is_bayes(fit: Subject, problem: Problem) -> None:
    positive = problem.y > 0
    upper, lower = problem.X[positive].mean(axis=0), problem.X[~positive].mean(axis=0)
    deviations = problem.X - np.where(positive[:, None], upper, lower)
    scatter = deviations.T @ deviations / len(deviations)
    w = np.linalg.solve(scatter, upper - lower)
    expected = np.append(w, np.log(positive.sum() / (~positive).sum()) - (upper + lower) @ w / 2)
    size = (np.linalg.norm(w) + 1) * np.linalg.norm(problem.design)
    tolerance = _ROUNDINGS * EPS * np.linalg.cond(scatter) * size
    _require_close("alpha", _alpha(fit(problem.X, problem.y), problem), expected, tolerance)


def _link_constant(problem: Problem, lda_w: Floats) -> float:
    """c = 2 p+ p- / (1 + p+ p- D), where D is the squared Mahalanobis distance between the class means."""
    positive = problem.y > 0
    product = positive.mean() * (1 - positive.mean())
    distance = (problem.X[positive].mean(axis=0) - problem.X[~positive].mean(axis=0)) @ lda_w
    return float(2 * product / (1 + product * distance))


def _exact(problem: Problem) -> Floats:
    return exact_ridge(problem.X, problem.y, problem.lam)


def _ridge_alpha(ridge: Subject, problem: Problem) -> Floats:
    return _alpha(ridge(problem.X, problem.y, problem.lam), problem)


def _alpha(result: Any, problem: Problem) -> Floats:
    alpha = coefficients(result)
    if len(alpha) != problem.design.shape[1]:
        raise AssertionError(f"the fit has {len(alpha)} numbers, but w and b make {problem.design.shape[1]}")
    return alpha


def _penalised_design(problem: Problem) -> Floats:
    d = problem.X.shape[1]
    return np.vstack([problem.design, np.sqrt(problem.lam) * np.eye(d, d + 1)])


def _singular_range(problem: Problem) -> tuple[float, float]:
    """The largest and the least non-zero singular value of the penalised design."""
    stacked = _penalised_design(problem)
    singular = np.linalg.svd(stacked, compute_uv=False)
    return singular[0], singular[np.linalg.matrix_rank(stacked) - 1]


def _relative_error(problem: Problem) -> float:
    largest, least = _singular_range(problem)
    return _ROUNDINGS * EPS * (largest / least) ** 2


def _alpha_error(problem: Problem) -> float:
    size = np.linalg.norm(_exact(problem)) + np.linalg.norm(problem.y) / _singular_range(problem)[0]
    return float(_relative_error(problem) * size)


def _moment_error(problem: Problem) -> float:
    return _singular_range(problem)[0] ** 2 * _alpha_error(problem)


def _require_close(what: str, found: ArrayLike, expected: ArrayLike, tolerance: ArrayLike) -> None:
    if not np.all(np.abs(np.subtract(found, expected)) <= np.asarray(tolerance)):
        found_text, expected_text = (np.array2string(np.asarray(value), precision=12) for value in (found, expected))
        raise AssertionError(f"{what} is {found_text}, but should be {expected_text}")
