"""Every model on data whose singular values fall smoothly through the rounding level."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import numeric
from numeric.properties import exact_ridge, nearly_singular_problems


def bumps(n, d):
    x = np.linspace(0, 1, n)
    return np.exp(-((x[:, None] - np.linspace(0, 1, d)) ** 2) / 0.08), np.sin(6 * x)


def lapack_mse(X, y):
    design = np.column_stack([X, np.ones(len(X))])
    return numeric.mse(y, design @ np.linalg.lstsq(design, y)[0])


@pytest.mark.parametrize("shape", [(100, 25), (100, 44), (20_000, 30), (30, 200), (40, 3000)])
@pytest.mark.parametrize("lam", [0, 1e-20, 1e-8])
def test_bumps_fit_a_sine_as_well_as_by_lapack(shape, lam):
    X, y = bumps(*shape)
    left, singular, right = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    w = (y @ left * np.where(singular > 1e-14 * singular[0], singular / (singular**2 + lam), 0)) @ right
    rival = np.append(w, y.mean() - X.mean(axis=0) @ w)
    assert numeric.cost(numeric.ridge(X, y, lam).alpha, X, y, lam) <= 1.001 * numeric.cost(rival, X, y, lam)


@pytest.mark.parametrize("degree", [12, 16, 19, 25, 40])
def test_a_polynomial_of_high_degree_fits_as_well_as_by_lapack(degree):
    x = np.linspace(0, 1, 100)
    X, y = x[:, None] ** np.arange(1, degree + 1), np.sin(6 * x) + 0.05 * np.random.default_rng(0).normal(size=100)
    fit = numeric.least_squares(X, y)
    for predicted in (fit.predict(X), X @ fit.w + fit.b):
        assert numeric.mse(y, predicted) <= 1.005 * lapack_mse(X, y)


def test_a_constant_column_beside_nearly_singular_ones_gets_no_weight():
    X, y = bumps(100, 30)
    assert numeric.least_squares(np.insert(X, 3, 7.0, axis=1), y).w[3] == 0


@given(nearly_singular_problems())
def test_the_hat_matrix_is_a_projection_that_fits_as_well_as_lapack(problem):
    hat, leverage = numeric.hat_matrix(problem.X), numeric.leverage(problem.X)
    assert_allclose(hat @ hat, hat, atol=1e-10)
    assert_allclose(leverage, hat.diagonal(), atol=1e-10)
    assert leverage.sum() == pytest.approx(numeric.least_squares(problem.X, problem.y).rank, abs=1.001)
    assert numeric.mse(problem.y, hat @ problem.y) <= 1.05 * lapack_mse(problem.X, problem.y) + 1e-18


@pytest.mark.parametrize("shape", [(40, 30), (25, 60)])
def test_leave_one_out_is_that_of_refitting(shape):
    X, y = bumps(*shape)
    X[:, 0] = np.arange(len(X)) == 7  # this row must be refitted
    y += 0.05 * np.random.default_rng(0).normal(size=len(y))
    lams = [1e-12, 1e-8, 1e-3, 1]

    def left_out(row, lam):
        return numeric.ridge(np.delete(X, row, axis=0), np.delete(y, row), lam).residuals(X[[row]], y[[row]])

    expected = [np.mean(np.square([left_out(row, lam) for row in range(len(y))])) for lam in lams]
    assert_allclose(numeric.ridge_loo(X, y, lams).errors, expected, 1e-5)
    assert numeric.mse(y, numeric.ridge_loo(X, y).predict(X)) < 0.005


@pytest.mark.parametrize("d", [15, 25, 40])
def test_classifiers_find_the_boundary(d):
    X, y = bumps(200, d)
    labels = y + 0.3 * np.random.default_rng(0).normal(size=200) > 0.3
    assert np.mean(numeric.classifier(X, labels).predict(X) == labels) > 0.9
    scores = numeric.lda(X, labels, priors=[0.5, 0.5]).scores(X)
    assert np.mean((scores > 0) == labels) > 0.9
    # Log odds are centred between the classes, and their variance within a class is the distance between the two.
    lower, upper = scores[~labels].mean(), scores[labels].mean()
    assert lower == pytest.approx(-upper, rel=0.02)
    assert np.mean((scores - np.where(labels, upper, lower)) ** 2) == pytest.approx(upper - lower, rel=0.02)


@pytest.mark.parametrize("n", [50, 1000, 5000, 40_000])
def test_dummy_columns_get_the_least_norm(n):
    random = np.random.default_rng(0)
    X, y = np.eye(3)[random.integers(0, 3, n)], random.normal(size=n)
    fit = numeric.least_squares(X, y)
    assert fit.rank == 3
    assert_allclose(fit.alpha, exact_ridge(X, y), atol=1e-12)


@pytest.mark.parametrize("difference", [1e-7, 1e-10, 1e-13])
def test_a_small_difference_between_large_columns_is_not_taken_for_a_repeat(difference):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    X = np.column_stack([x, x + difference * y])
    assert numeric.mse(y, numeric.least_squares(X, y).predict(X)) < (1e-15 / difference) ** 2
