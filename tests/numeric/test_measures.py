"""The hat matrix, the metrics, the costs and the gradient check."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import numeric

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(5, 2)), RANDOM.normal(size=5)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("design", [X, np.hstack([X, X]), X.T], ids=["tall", "collinear", "wide"])
def test_the_hat_matrix_projects_and_leverage_is_its_diagonal(design, intercept):
    columns = np.column_stack([design, np.full(len(design), intercept)])
    expected = columns @ np.linalg.pinv(columns)
    assert_allclose(numeric.hat_matrix(design, intercept), expected, atol=1e-13)
    assert_allclose(numeric.leverage(design, intercept), expected.diagonal(), atol=1e-13)


def test_leverage_ignores_units_and_offsets():
    whole = np.round(100 * X)
    assert_allclose(numeric.leverage((whole + 1e14) * [2.0**-80, 2.0**80]), numeric.leverage(whole), 1e-12)


def test_metrics():
    assert numeric.residuals([1, 2], [[0], [4]]).tolist() == [1, -2]
    assert numeric.mse(np.uint8([1, 2]), np.uint8([0, 40])) == 722.5
    assert numeric.mse([[1, 0], [2, 0]], [[0, 0], [4, 2]]).tolist() == [2.5, 2]
    assert numeric.correlation(np.array([1, 2, 4]) + 1e15, [1e200, 3e200, 2e200]) == pytest.approx(np.sqrt(3 / 28))
    assert np.isnan(numeric.correlation([0.1, 0.1, 0.1], [1, 2, 3]))


def test_the_costs_follow_the_lecture():
    assert numeric.cost([2, 1], [[1], [2]], [4, 3]) == 2.5
    assert numeric.cost([2, 1], [[1], [2]], [4, 3], lam=3) == 8.5
    assert numeric.gradient([2, 1], [[1], [2]], [4, 3], lam=3).tolist() == [9, 1]


def check(claimed, at, X=X):
    return numeric.check_gradient(lambda alpha: numeric.cost(alpha, X, Y, 2), claimed, at)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_a_right_gradient_passes_even_at_the_minimum(unit):
    design = np.column_stack([unit * X, np.ones(5)])
    for at in (np.zeros(3), np.ones(3), numeric.ridge(unit * X, Y, 2).alpha):
        assert check(lambda a: design.T @ design @ a - design.T @ Y + 2 * a * [1, 1, 0], at, unit * X).ok


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda g: -g, "entry [0]"),
        (lambda g: g * [1, 1, 1 + 1e-7], "entry [2]"),
        (lambda g: g[:, None], "shape (3, 1)"),
        (lambda g: g * np.nan, "nan"),
    ],
)
def test_a_wrong_gradient_fails(spoil, cause):
    result = check(lambda alpha: spoil(numeric.gradient(alpha, X, Y, 2)), [1, 2, 3])
    assert not result.ok
    assert cause in result.reason


def test_a_small_cost_hides_no_mistake():
    assert not numeric.check_gradient(lambda a: 1e-20 * (a @ a), lambda a: 1e-20 * a, [1, 2]).ok


def test_the_check_takes_any_shape_and_leaves_jax_in_float32():
    assert numeric.check_gradient(lambda W: jnp.log(W).sum(), lambda W: 1 / W, [[1, 2], [3, 4]]).ok
    assert numeric.check_gradient(lambda x: x**3, lambda x: 3 * x**2, 2).ok
    assert not jax.config.jax_enable_x64
