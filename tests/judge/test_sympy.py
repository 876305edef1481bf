"""What SymPy makes of the steps of a document."""

import json

import pytest
from click.testing import CliRunner

import derive
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.sizes import ONE, named
from derive.cli import main
from derive.judge import sympy_terms
from derive.judge.sympy_witness import opinion

GIVEN = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^d$ "
GIVEN += r"and $M \in \mathbb{R}^{d \times d}$. "


def last_opinion(text):
    step = derive.check(GIVEN + text).steps[-1]
    return opinion(step.claim, holds=step.verdict != "wrong")


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        (r"$$\nabla_w \|y - Xw\|^2 = 2 X^T (X w - y)$$", "with symbolic sizes"),
        (
            r"$$\frac{\partial}{\partial w_i} (w^T M w) = \sum_{j=1}^d (M_{ij} + M_{ji}) w_j$$",
            "of symbols with $d = 2$",
        ),
        (r"$$\nabla_M \log \det M = (M^{-1})^T$$", "reproduces the step, "),
        (r"$$\nabla_w \mathbf{1}^T \exp(X w) = X^T \exp(X w)$$", "explicit matrices"),
        (r"$$\|X w\|^2 \ge 0$$", "explicit matrices"),
        (r"Suppose that $X^T X w = X^T y$. Then $$w = (X^T X)^{-1} X^T y$$", "solves the equation"),
        (r"Let $M$ be orthogonal. $$\sum_{i=1}^d (M w)_i^2 = w^T w$$", "given numbers for $M$"),
        (r"$$\sin^2(x) + \cos^2(x) = 1$$", "at one random point"),
        (r"Then $$\nabla_w \|y - Xw\|^2 = 2 X^T (X w + y)$$", "a point where the step fails"),
    ],
)
def test_the_evidence_says_how_sympy_knows(text, evidence):
    agrees, detail = last_opinion(text)
    assert agrees is True
    assert evidence in detail


def test_not_tried_and_disagrees_are_different_words(monkeypatch):
    w = t.symbol("w", (named("d"), ONE))
    agrees, detail = opinion(Claim(w, t.add(w, w), "parallel"))
    assert (agrees, detail.partition(":")[0]) == (None, "not tried with SymPy")
    monkeypatch.setattr(sympy_terms, "_differentiated", lambda entry, variable: entry)
    agrees, detail = last_opinion(r"$$\frac{\partial}{\partial w_i} \sum_{j=1}^d w_j^2 = 2 w_i$$")
    assert agrees is False
    assert "disagrees" in detail


def test_a_false_claim_is_never_reproduced():
    a, b = (t.symbol(name, (named("d"), named("d"))) for name in "AB")
    assert opinion(Claim(t.mul(a, b), t.mul(b, a)))[0] is None


def test_the_option_of_check():
    text = GIVEN + r"$$\|w\|^2 = \sum_{j=1}^d w_j^2$$"
    for options, systems in ([], []), (["--sympy"], [("SymPy", True)]):
        found = json.loads(CliRunner().invoke(main, ["check", "-", "--format", "json", *options], input=text).stdout)
        (step,) = found["documents"][0]["steps"]
        assert [(check["system"], check["agrees"]) for check in step["cross_checks"]] == systems
