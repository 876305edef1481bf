"""Terms as LaTeX, as expanded terms and as SymPy expressions."""

import pytest
import sympy

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.printing import term_latex
from derive.algebra.sizes import ONE, SCALAR, named
from derive.judge.proof.readback import are_equal, expanded
from derive.judge.sympy_matrices import reproduces
from derive.judge.sympy_terms import expressed

n, d = named("n"), named("d")
X, y, w = t.symbol("X", (n, d)), t.symbol("y", (n, ONE)), t.symbol("w", (d, ONE))
lam, family = t.symbol(r"\lambda", SCALAR), t.symbol(r"x_{\cdot}", (d, n))
i = t.Index("i", n)
x_i, y_i = t.mul(family, t.basis(i)), t.mul(t.transpose(t.basis(i)), y)
residual = t.sub(y, t.mul(X, w))
cost, gram, moment = t.inner(residual, residual), t.mul(t.transpose(X), X), t.mul(t.transpose(X), y)


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (t.mul(t.HALF, cost), r"\frac{1}{2} \|y - X w\|^2"),
        (t.mul(t.neg(t.HALF), lam, t.inverse(t.size(n)), w), r"-\frac{\lambda}{2 n} w"),
        (t.mul(t.inverse(gram), moment), r"(X^\top X)^{-1} X^\top y"),
        (t.summed(i, t.mul(y_i, t.inner(x_i, w), x_i)), r"\sum_{i=1}^{n} y_i (x_i^\top w) x_i"),
        (t.mul(t.transpose(t.basis(i)), X, w), "(X w)_i"),
        (t.sub(y, t.add(y, y)), "y - (y + y)"),
        (t.mul(lam, t.sub(lam, t.UNIT)), r"\lambda (\lambda - 1)"),
        (t.power(t.neg(lam), t.number(2)), r"(-\lambda)^2"),
        (t.kron(t.eye(d), gram), r"I_d \otimes (X^\top X)"),
    ],
)
def test_printing(term, latex):
    assert term_latex(term) == latex


def test_expanding_collects_and_contracts():
    assert len(expanded(cost).args) == 3
    assert term_latex(expanded(t.summed(i, t.mul(y_i, y_i)))) == r"y^\top y"
    assert are_equal(cost, expanded(cost))
    assert not are_equal(cost, t.inner(y, y))
    assert expanded(t.kron(X, X)) is None


def test_sympy_reproduces_what_is_true_and_nothing_else():
    slope = t.gradient(cost, w, w)
    half = t.sub(t.mul(gram, w), moment)
    assert reproduces(Claim(slope, t.mul(t.number(2), half)))
    assert not reproduces(Claim(slope, half))
    assert reproduces(Claim(t.gradient(half, w, w), gram))
    normal = (Equation(t.mul(gram, w), moment),)
    assert reproduces(Claim(w, t.mul(t.inverse(gram), moment), premises=normal))
    assert not reproduces(Claim(w, t.mul(t.inverse(gram), t.neg(moment)), premises=normal))
    assert not reproduces(Claim(w, t.mul(gram, moment), premises=normal))


def test_sympy_keeps_the_sizes_symbolic():
    size = sympy.Symbol("d", integer=True, positive=True)
    assert expressed(gram).shape == (size, size)
    assert expressed(t.summed(i, t.mul(y_i, x_i))).shape == (size, 1)
    assert expressed(t.pinv(X)) is None
