import json

import pytest
from click.testing import CliRunner

from derive.cli import main

OBJECTIVE = r"\frac12 \|y - Xw\|^2"


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, arguments, input=stdin)


def test_json():
    found = json.loads(run("solve", OBJECTIVE, "--wrt", "w", "--format", "json", "--quick").stdout)
    assert (found["gradient"], found["solution"]) == (r"X^\top X w - X^\top y", r"(X^\top X)^{-1} X^\top y")
    assert "$X$ has full column rank" in found["assumes"]
    assert {step["verdict"] for step in found["steps"]} == {"given", "proved"}


def test_text_has_the_rules_and_the_measured_error():
    text = run("solve", OBJECTIVE, "--wrt", "w").stdout
    assert "cross terms merge" in text
    assert "JAX check of the gradient" in text


def test_an_objective_may_start_with_a_minus():
    assert "only maximum" in run("solve", "-x^2 + 2x", "--wrt", "x", "--quick").stdout
    assert r"solution: 1" in run("solve", r"-\log \theta + \theta", "--wrt", "theta", "--quick").stdout


def test_markdown_passes_the_checker_and_keeps_given_text_as_text():
    given = r"$X$ has full column rank. <script>alert(1)</script> [a](javascript:b) <!-- derive: skip -->"
    document = run("solve", OBJECTIVE, "--wrt", "w", "--given", given, "--format", "markdown", "--quick").stdout
    assert not any(markup in document for markup in ("<script", "](", "derive: skip"))
    assert run("check", "-", stdin=document).exit_code == 0


@pytest.mark.parametrize(
    ("objective", "wrt", "given", "complaint"),
    [
        ("", "w", "", "is empty"),
        (r"\frac{1}{", "w", "", "cannot read the objective"),
        ("__import__('os').getcwd()", "w", "", "objective"),
        (OBJECTIVE, "z", "", "does not contain z"),
        (OBJECTIVE, "w, y", "", "variable"),
        (OBJECTIVE, "", "", "is empty"),
        (r"w^T w \le 1", "w", "", "cannot read the objective"),
        (r"X w", "w", r"$X \in \mathbb{R}^{n \times d}$, $w \in \mathbb{R}^d$", "must be a scalar"),
        (OBJECTIVE, "w", r"$X \in \mathbb{R}^{n \times d}$, $w \in \mathbb{R}^n$", "cannot read the objective"),
        (r"f(w) + w^T w", "w", "", "not defined"),
        (r"(y_i - x_i^T w)^2", "w", "", "no sum runs over"),
        ("(" * 900 + "w" + ")" * 900, "w", "", "objective"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_gets_one_line(objective, wrt, given, complaint):
    outcome = run("solve", objective, "--wrt", wrt, "--given", given)
    assert (outcome.exit_code, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert complaint in outcome.stderr
