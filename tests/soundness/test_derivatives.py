"""Our derivative rules, against JAX's."""

from random import Random

import numpy as np
import pytest
from flint import ctx
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import SCALAR
from derive.budget import EVALUATION_WORK, Budget
from derive.judge import drawing, numbers
from derive.judge.jax_witness import array_at
from derive.judge.values import Point
from tests.soundness.expressions import BY_NAME, Expressions, N, entry
from tests.soundness.laws import OMEGA, THETA, gradient, over

A, X, a, x = (BY_NAME[name] for name in "AXax")
OPERATORS = {
    "add": lambda Z: t.add(Z, A, Z),
    "mul": lambda Z: t.mul(Z, A, Z),
    "transpose": t.transpose,
    "inverse": t.inverse,
    "pinv": lambda Z: t.pinv(t.block([[Z, X]])),
    "power": lambda Z: t.power(t.trace(Z), t.inner(x, t.mul(Z, x))),
    "det": t.det,
    "hadamard": lambda Z: t.hadamard(Z, t.mul(A, Z)),
    "kron": lambda Z: t.kron(Z, t.mul(Z, x)),
    "vec": t.vec,
    "sum": lambda Z: over(N, lambda p: t.mul(entry(x, p), entry(Z, p, p), Z)),
    **{name: lambda Z, name=name: t.apply(name, Z) for name in FUNCTIONS if name != "digamma"},
}


def ours_and_jax(term, palette, seed=0):
    point = Point({"n": 2, "d": 3}, drawing.Drawer(Random(seed), palette), Budget(EVALUATION_WORK))
    with ctx.workprec(numbers.PRECISION):
        exact = point.value(without_derivatives(term))
        return np.array([[float(cell) for cell in row] for row in numbers.table(exact)]), array_at(term, point)


@pytest.mark.parametrize("name", OPERATORS)
def test_each_rule_agrees_with_jax(name):
    bound = t.symbol("Z#1", OMEGA.shape)
    ours, theirs = ours_and_jax(t.derivative(OPERATORS[name](bound), bound, OMEGA, A), drawing.SMALL_POSITIVE)
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-10)


def test_a_hessian_does_not_confuse_the_indices_of_its_two_gradients():
    bound = t.symbol("z#1", THETA.shape)
    cost = t.apply("exp", t.inner(bound, t.mul(BY_NAME["C"], bound)))
    ours, theirs = ours_and_jax(t.gradient(t.gradient(cost, bound, bound), bound, THETA), drawing.SMALL_POSITIVE)
    np.testing.assert_allclose(ours, theirs, rtol=1e-7)


@settings(max_examples=settings().max_examples // 4, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True), st.sampled_from((THETA, OMEGA, t.symbol("s", SCALAR))))
def test_the_gradient_of_a_random_cost_agrees_with_jax(random, variable):
    term = gradient(lambda bound: Expressions(random, written=True, extra=[bound] * 6).term(SCALAR, 3), variable)
    assume(term.args[1].symbols <= term.args[0].symbols)
    close = []
    for seed in range(4):  # floating point may fail at an ill-conditioned point or a kink, but not at all of them
        try:
            ours, theirs = ours_and_jax(term, drawing.GENERIC, seed)
        except numbers.Undefined:
            continue
        if np.isfinite(theirs).all():
            close.append(np.allclose(ours, theirs, rtol=1e-6, atol=1e-8))
        if any(close):
            return
    assume(close)
    pytest.fail(f"JAX differs on {term}")
