"""`check_gradient` on structured parameters, and on costs that JAX cannot follow."""

import math
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import numeric

RANDOM = np.random.default_rng(0)
X, Y, W = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=30), RANDOM.normal(size=3)


class Line(NamedTuple):
    w: np.ndarray
    b: float


def cost(w, b):
    return ((Y - X @ w - b) ** 2).sum() / 2


def gradient(w, b):
    residuals = Y - X @ w - b
    return -X.T @ residuals, -residuals.sum()


LAYOUTS = {
    "dict": (lambda w, b: {"w": w, "b": b}, lambda p: (p["w"], p["b"]), "['w'][1]"),
    "tuple": (lambda w, b: (w, b), tuple, "[0][1]"),
    "named tuple": (Line, lambda p: (p.w, p.b), "[0][1]"),
    "layers": (lambda w, b: {"layers": [(w, b)]}, lambda p: p["layers"][0], "['layers'][0][0][1]"),
}


@pytest.mark.parametrize(("method", "wrap"), [("jax.grad", lambda value: value), ("finite differences", float)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_structured_parameters(layout, method, wrap):
    pack, unpack, entry = LAYOUTS[layout]

    def check(spoil):
        def claimed(parameters):
            w, b = gradient(*unpack(parameters))
            return pack(w * spoil, b)

        return numeric.check_gradient(lambda p: wrap(cost(*unpack(p))), claimed, pack(W, 1))

    right, wrong = check(1), check([1, 1 + 1e-6, 1])
    assert (right.ok, right.method, wrong.ok) == (True, method, False)
    assert method in right.reason and method in wrong.reason
    assert wrong.reason.startswith(f"entry {entry} is")
    assert_allclose(unpack(right.expected)[0], gradient(W, 1)[0], rtol=1e-14, atol=right.error)


@pytest.mark.parametrize(
    ("claimed", "cause"),
    [
        ({"w": W}, "has the keys ['w'], but the point has the keys ['w', 'b']"),
        ((W, 1), "is not a dict"),
        ({"b": 1, "w": W[:, None]}, "the gradient['w'] has shape (3, 1)"),
    ],
)
def test_a_gradient_in_another_layout_fails(claimed, cause):
    result = numeric.check_gradient(lambda p: cost(**p), lambda _: claimed, {"w": W, "b": 1})
    assert not result.ok and cause in result.reason


def test_a_tuple_of_numbers_is_a_vector():
    assert numeric.check_gradient(lambda a: a @ a, lambda a: 2 * a, (1, 2)).ok
    assert numeric.check_gradient(lambda p: p[0] * p[1], lambda p: (p[1], p[0]), (1, 2)).ok


def overwriting(a):
    a[:] = a**2
    return a.sum()


PLAIN_COSTS = {
    "log near its pole": (lambda a: np.log(a).sum(), lambda a: 1 / a, [1e-9, 1e-8]),
    "math": (
        lambda a: math.sqrt(a[0]) * math.sin(a[1]),
        lambda a: [np.sin(a[1]) / 2 / a[0] ** 0.5, a[0] ** 0.5 * np.cos(a[1])],
        [1e-3, 1e3],
    ),
    "item": (lambda a: (a @ a).item(), lambda a: 2 * a, [1, 2]),
    "in place": (overwriting, lambda a: 2 * a, [1, 2]),
    "narrow bump": (
        lambda a: np.exp(-1e8 * (a - 1) ** 2).sum(),
        lambda a: -2e8 * (a - 1) * np.exp(-1e8 * (a - 1) ** 2),
        [1 + 1e-4],
    ),
    "near a corner": (lambda a: np.abs(a).sum(), np.sign, [1e-5, -2]),
    "tiny": (lambda a: 1e-30 * np.exp(a).sum(), lambda a: 1e-30 * np.exp(a), [0, 1e-17]),
    "large constant": (lambda a: 1e6 + np.sin(a).sum(), np.cos, [1, 2]),
}


@pytest.mark.parametrize("name", PLAIN_COSTS)
def test_finite_differences_tell_right_from_wrong(name):
    plain, slope, at = PLAIN_COSTS[name]
    right = numeric.check_gradient(plain, slope, at)
    assert (right.ok, right.method) == (True, "finite differences"), right.reason
    assert not numeric.check_gradient(plain, lambda a: np.multiply(slope(a), 1.0001), at).ok


@given(st.integers(0, 999), st.integers(-6, 6), st.sampled_from(["logistic", "minimum", "exact fit"]))
def test_finite_differences_accuse_no_right_gradient(seed, exponent, kind):
    random = np.random.default_rng(seed)
    A, at = random.normal(size=(20, 3)) * 10.0**exponent, random.normal(size=3) / 10.0**exponent
    y = A @ at + (kind != "exact fit") * random.normal(size=20)
    if kind == "logistic":
        pair = lambda w: np.logaddexp(0, A @ w).sum(), lambda w: A.T @ (1 / (1 + np.exp(-A @ w)))
    else:
        pair = lambda w: float(np.sum((y - A @ w) ** 2)), lambda w: 2 * A.T @ A @ w - 2 * A.T @ y
        at = np.linalg.lstsq(A, y)[0]
    result = numeric.check_gradient(*pair, at)
    assert result.ok, result.reason
    assert not numeric.check_gradient(pair[0], lambda w: pair[1](w) + 1e-4 * 10.0**exponent, at).ok


@pytest.mark.parametrize(
    ("plain", "slope", "cause"),
    [
        (lambda a: np.maximum(a, 0).sum(), lambda a: 1.0 * (a > 0), "entry [0] was not checked: the cost has a corner"),
        (lambda a: np.sum(np.asarray(a)) + RANDOM.normal(), np.ones_like, "not checked"),
        (lambda a: 1e18 + np.sin(a).sum(), np.zeros_like, "not checked"),
        (lambda a: np.sqrt(a).sum(), np.ones_like, "no finite gradient"),
    ],
)
def test_what_finite_differences_cannot_decide_does_not_pass(plain, slope, cause):
    result = numeric.check_gradient(plain, slope, [0, 1])
    assert not result.ok and cause in result.reason


def test_a_cost_in_float32_widens_the_error():
    result = numeric.check_gradient(lambda a: np.sin(np.asarray(a, np.float32)).sum(), np.cos, [0.3, 1.1])
    assert result.ok and 1e-7 < result.error < 1e-3


@pytest.mark.parametrize(
    ("bad_cost", "at", "cause"),
    [
        (np.sin, [1, 2], r"returns shape \(2,\)"),
        (lambda a: None, [1], "returns None"),
        (np.sum, {"w": [1, np.nan]}, "NaN"),
        (np.sum, {"w": "one"}, r"at\['w'\] must hold real numbers"),
        (np.sum, {}, "at is empty"),
    ],
)
def test_bad_input_is_refused(bad_cost, at, cause):
    with pytest.raises(ValueError, match=cause):
        numeric.check_gradient(bad_cost, np.cos, at)


def test_without_jax_finite_differences_serve():
    script = (
        "import sys; sys.modules['jax'] = None; import numeric; "
        "print(numeric.check_gradient(lambda a: a @ a, lambda a: 2 * a, [1, 2]).reason)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed.startswith("the gradient agrees with finite differences")
