import subprocess
import sys

import pytest

import derive
from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.facts import closure
from derive.algebra.sizes import ONE, SCALAR, named
from derive.algebra.terms import add, apply, inner, inverse, mul, sub
from derive.judge import decide as deciding
from derive.judge.decide import Proved, Refuted, Sampled, Undecided, decide

N = named("n")
a, b = (t.symbol(name, SCALAR) for name in "ab")
x, y = (t.symbol(name, (N, ONE)) for name in "xy")
A, B = (t.symbol(name, (N, N)) for name in "AB")
ZERO = t.zero(SCALAR)


def verdict(text):
    return derive.check(text).steps[-1].verdict


@pytest.mark.parametrize("threshold", [0, 10, 500])
def test_a_kink_is_found_far_from_the_origin(threshold):
    gap = sub(t.number(threshold), a)
    assert isinstance(decide(Claim(apply("abs", gap), gap)), Refuted)


@pytest.mark.parametrize("scale", [1, 10, 100, 1000])
def test_an_inequality_that_fails_between_two_roots_is_refuted(scale):
    low, high = t.number(scale), t.number(8 * scale)
    assert isinstance(decide(Claim(ZERO, mul(sub(a, low), sub(a, high)), "<=")), Refuted)


def test_a_sign_lost_in_a_log_is_found():
    halved = apply("exp", mul(t.HALF, apply("log", mul(b, b))))
    assert isinstance(decide(Claim(add(t.trace(A), halved), add(t.trace(A), b))), Refuted)


def test_projectors_of_middle_rank_are_tried():
    """This holds whenever the rank is 1."""
    P = t.symbol("P", (N, N), closure(["idempotent"]))
    left, right = (t.trace(inverse(t.hadamard(each, A))) for each in (P, t.transpose(P)))
    assert isinstance(decide(Claim(left, right)), Refuted)


def test_a_rare_pattern_of_labels_is_found():
    labels = [t.symbol(name, SCALAR, closure(["0 or 1"])) for name in "pqrs"]
    assert isinstance(decide(Claim(mul(*labels), ZERO)), Refuted)


def test_an_identity_of_small_matrices_is_refuted():
    """The Gram determinant of five vectors is 0 up to size 4."""
    columns = t.block([[t.symbol(name, (N, ONE)) for name in "pqrsu"]])
    assert isinstance(decide(Claim(t.det(mul(t.transpose(columns), columns)), ZERO)), Refuted)


def test_a_general_matrix_does_not_cancel():
    claim = Claim(x, y, premises=(Equation(mul(A, x), mul(A, y)),), unknowns=frozenset("x"))
    assert isinstance(decide(claim), Refuted)


def test_a_symbol_keeps_its_sign_when_a_premise_gives_its_value():
    positive = t.symbol("p", SCALAR, closure(["positive"]))
    claim = Claim(apply("abs", sub(a, b)), positive, premises=(Equation(positive, sub(a, b)),))
    assert isinstance(decide(claim), Sampled)


def test_a_gap_below_the_precision_does_not_accuse():
    tiny = apply("exp", t.number(-5000))
    assert decide(Claim(t.UNIT, add(t.UNIT, tiny), "<")) == Undecided("no point")


def test_a_factor_that_vanishes_by_chance_does_not_accuse():
    label = t.symbol("z", SCALAR, closure(["0 or 1"]))
    assert isinstance(
        decide(Claim(mul(label, apply("abs", x)), mul(apply("abs", a), apply("abs", x)), "parallel")), Proved
    )


def test_an_unknown_function_is_not_taken_to_be_positive():
    assert isinstance(decide(Claim(ZERO, t.symbol("f", SCALAR, args=[a]), "<=")), Refuted)


def test_an_abbreviation_still_varies_under_a_derivative():
    bound = t.symbol("a#1", SCALAR)
    varying = add(A, mul(bound, B))
    slope = t.gradient(inverse(varying), bound, a)
    assert isinstance(decide(Claim(slope, t.zero(A.shape), abbreviations=(varying,))), Refuted)


def test_an_abbreviation_still_varies_under_a_sum():
    index = t.Index("i", N)
    member = add(A, mul(inner(t.basis(index), x), B))
    total = t.summed(index, inverse(member))
    assert isinstance(decide(Claim(total, mul(t.size(N), inverse(member)), abbreviations=(member,))), Refuted)


def test_a_proof_that_a_trial_contradicts_is_withheld(monkeypatch):
    """Each claim holds at about half of the points, so some pass the first trial and fail the second."""
    monkeypatch.setattr(deciding, "prove", lambda claim: ("a faulty rule",))
    symbols = [t.symbol(f"a_{at}", SCALAR) for at in range(12)]
    claims = [Claim(ZERO, mul(*symbols[:count]), "<=") for count in range(1, 13)]
    assert Undecided("witnesses differ") in map(decide, claims)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$$\sum_{i=1}^{100} 1 = 100$$", "proved"),
        (r"$$\sum_{i=1}^{100} 1 = 99$$", "wrong"),
        (
            r"Let $A \in \mathbb{R}^{100 \times 100}$. Then $$\mathrm{tr}(A + I) = \mathrm{tr}(A) + 100$$",
            "proved",
        ),
        (r"Let $A, B \in \mathbb{R}^{900 \times 900}$. Then $$\det(A B) = \det(B) \det(A)$$", "proved"),
    ],
)
def test_a_large_stated_size_has_its_value(text, expected):
    assert verdict(text) == expected


def test_sympy_is_not_needed_to_factor():
    script = r"""
import sys, derive
text = r"Let $a, b \in \mathbb{R}$. Then $$\frac{a^2 - b^2}{a^2 + 2 a b + b^2} = \frac{a - b}{a + b}$$"
print(derive.check(text).steps[-1].verdict, "sympy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["proved", "False"]
