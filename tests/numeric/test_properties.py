import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
from hypothesis import settings

import numeric
from numeric import properties


@pytest.mark.parametrize("prop", properties.ALL, ids=str)
def test_numeric_has_the_property(prop):
    examples = settings().max_examples
    outcome = prop.run(examples=examples)
    assert outcome.ok, str(outcome)
    assert outcome.examples >= examples / 2


def normal_equations(X, y, lam=0.0, bias_weight=0.0):
    design = np.column_stack([X, np.ones(len(X))])
    return np.linalg.solve(design.T @ design + lam * np.diag([1.0] * X.shape[1] + [bias_weight]), design.T @ y)


@pytest.mark.parametrize("prop", [*properties.LEAST_SQUARES, *properties.RIDGE, *properties.CLASSIFIER], ids=str)
def test_the_textbook_solution_is_not_accused(prop):
    prop.check(normal_equations, examples=settings().max_examples)


@pytest.mark.parametrize("name", ["stable-cost", "ridge-stable-cost"])
@pytest.mark.parametrize("lstsq", [np.linalg.lstsq, scipy.linalg.lstsq], ids=["numpy", "scipy"])
def test_lapack_counts_as_stable(name, lstsq):
    def by_lapack(X, y, lam=0.0):
        n, d = X.shape
        stacked = np.vstack([np.column_stack([X, np.ones(n)]), np.sqrt(lam) * np.eye(d, d + 1)])
        return lstsq(stacked, np.append(y, np.zeros(d)))[0]

    outcome = properties.run(name, by_lapack, examples=settings().max_examples)
    assert outcome.ok, outcome.reason


def penalised_bias(X, y, lam):
    return normal_equations(X, y, lam, bias_weight=1.0)


def dropped_intercept(X, y):
    return np.linalg.lstsq(X, y)[0], 0.0


def flipped_sign(X, y):
    return -normal_equations(X, y)


@pytest.mark.parametrize(
    ("name", "subject"),
    [
        ("ridge-shift", penalised_bias),
        ("gradient-vanishes", penalised_bias),
        ("residuals-orthogonal", dropped_intercept),
        ("least-squares-exact", flipped_sign),
        ("lda-direction", flipped_sign),
        ("lda-threshold", dropped_intercept),
        ("lda-bayes", normal_equations),
        ("ridge-shrinks", lambda X, y, lam: normal_equations(X, y, 1 / lam)),
        ("minimum-norm", normal_equations),
        ("any-units", normal_equations),
        ("stable-cost", normal_equations),
        ("ridge-stable-cost", normal_equations),
        ("hat-trace", lambda X: numeric.hat_matrix(X, intercept=False)),
        ("hat-idempotent", lambda X: X @ X.T),
        ("gradient-autodiff", lambda alpha, X, y, lam: numeric.gradient(alpha, X, y) + lam * alpha),
        ("leave-one-out", lambda X, y, lams: [numeric.mse(y, numeric.ridge(X, y, lam).predict(X)) for lam in lams]),
    ],
)
def test_a_mistake_is_caught(name, subject):
    outcome = properties.run(name, subject)
    assert not outcome.ok
    assert outcome.reason


def test_a_failure_is_shrunk_and_repeatable():
    first, second = (properties.run("residuals-orthogonal", dropped_intercept) for _ in range(2))
    assert str(first) == str(second)
    assert first.counterexample.X.shape == (2, 1)
    with pytest.raises(AssertionError, match=r"fails on Problem\(X=\[\["):
        properties.LEAST_SQUARES[0].check(dropped_intercept)


def test_a_subject_that_overwrites_its_input_is_judged_on_the_original():
    def zeroing(X, y):
        y[:] = 0
        return normal_equations(X, y)

    assert not properties.run("least-squares-exact", zeroing).ok


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="hat-trace"):
        properties.run("hat")


def test_a_run_leaves_no_file_behind(tmp_path):
    script = "import numeric; assert numeric.properties.run('hat-symmetric', examples=3).ok"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
