"""What JAX makes of a step, and the running of its programs without XLA."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import derive
from derive import messages
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.sizes import ONE, SCALAR, named
from derive.judge.jax_witness import largest_error
from derive.judge.jaxprs import staged
from derive.steps.cross_checks import cross_checked

GIVEN = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. Then "
STEPS = [
    r"$$\nabla_w \|y - Xw\|^2 = 2 X^T (X w - y)$$",
    r"$$\nabla_w^2 \|y - Xw\|^2 = 2 X^T X$$",
    r"$$\frac{\partial}{\partial w_i} \sum_{j=1}^d w_j^3 = 3 w_i^2$$",
    r"$$\nabla_w \mathbf{1}^T \exp(X w) = X^T \exp(X w)$$",
]
UNARY = ("abs", "sign", "sqrt", "square", "exp", "log", "log1p", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
BINARY = ("add", "sub", "mul", "div", "pow", "max", "min", "eq", "ne", "lt", "le", "gt", "ge")
FUNCTIONS = {
    **{name: getattr(lax, name) for name in (*UNARY, "neg", "logistic", "stop_gradient")},
    **{name: lambda x, name=name: 1.0 * getattr(lax, name)(x, jnp.abs(x.T)) for name in BINARY},
    "logic": lambda x: jnp.where((x > 0) & (x < 1) | (x < -1), x, x**-2),
    "whole numbers": lambda x: x * lax.div(jnp.arange(-4, 5).reshape(3, 3), 2) + (3 * x).astype(int),
    "reshape in another order": lambda x: lax.reshape(x, (9,), dimensions=(1, 0)),
    "slices": lambda x: lax.slice(x, (0, 1), (3, 3), (2, 1)) * x[1, :2] + jnp.split(x, [1], axis=1)[1][:2],
    "joins": lambda x: jnp.block([[x, jnp.eye(3, 2, k=-1)]]).sum(0)[:, None] * jnp.stack([x[0], x[2]], 1).ravel(),
    "batched product": lambda x: lax.dot_general(x[:, None] * x[:2], x, (((2,), (0,)), ((0,), (1,)))),
    "softplus": lambda x: jnp.logaddexp(0, x),
    "left to XLA": lambda x: jnp.linalg.inv(x) * jnp.linalg.slogdet(x)[1] + lax.erf(x),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_and_its_jacobian_have_the_values_that_xla_gives(name):
    def both(x):
        return jnp.concatenate([FUNCTIONS[name](x).ravel(), jax.jacfwd(FUNCTIONS[name])(x).ravel()])

    x = np.random.default_rng(0).normal(size=(3, 3))
    with jax.enable_x64(True), np.errstate(all="ignore"):
        np.testing.assert_allclose(staged(both, np.zeros_like(x))(x), jax.jit(both)(x), rtol=1e-10, atol=1e-13)


@pytest.mark.parametrize("text", STEPS)
def test_jax_agrees_with_a_common_step_and_compiles_nothing(text, caplog):
    step = derive.check(GIVEN + text).steps[-1]
    jax.clear_caches()
    with jax.log_compiles():
        [check] = cross_checked(step, autodiff=True, sympy=False).cross_checks
    assert check.agrees is True
    assert "tracing" in caplog.text
    assert "XLA compilation" not in caplog.text


@pytest.mark.parametrize("text", STEPS)
def test_jax_withholds_the_pass_of_a_false_step(text):
    step = derive.check(GIVEN + text).steps[-1]
    false = replace(step, claim=replace(step.claim, right=t.add(step.claim.right, step.claim.right)))
    checked = cross_checked(false, autodiff=True, sympy=True)
    assert (checked.verdict, checked.reason) == ("unchecked", messages.JAX_DIFFERS)
    assert not any(check.agrees for check in checked.cross_checks)


@pytest.mark.parametrize("order", [1, 2])
def test_the_point_of_a_derivative_may_depend_on_an_index(order):
    size, s, z = named("n"), t.symbol("s#1", SCALAR), t.symbol("z#2", SCALAR)
    x, y = t.symbol("x", (size, ONE)), t.symbol("y", (size, ONE))
    i, j = t.Index("i", size), t.Index("j", size)
    x_j, y_i = t.inner(t.basis(j), x), t.inner(t.basis(i), y)
    inner = t.gradient(t.mul(y_i, s, s, s), s, x_j if order == 1 else t.mul(z, x_j))
    ours = inner if order == 1 else t.gradient(inner, z, y_i)
    theirs = t.mul(t.number(3), y_i, x_j, x_j) if order == 1 else t.mul(t.number(6), y_i, y_i, x_j, x_j)
    assert largest_error(Claim(t.summed(i, t.summed(j, ours)), t.summed(i, t.summed(j, theirs)))) < 1e-12
