import re
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
from hypothesis import settings
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

import numeric
from numeric import estimators, properties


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


@pytest.mark.parametrize(
    ("group", "subject"),
    [
        (properties.LEAST_SQUARES, lambda X, y: LinearRegression().fit(X, y)),
        (properties.LEAST_SQUARES, LinearRegression()),
        (properties.RIDGE, lambda X, y, lam: Ridge(alpha=lam).fit(X, y)),
        (properties.RIDGE, Ridge(alpha=7).fit([[0], [1]], [0, 1])),
        (properties.RIDGE, estimators.Ridge()),
        (properties.CLASSIFIER, RidgeClassifier(alpha=0)),
        (properties.LDA, LinearDiscriminantAnalysis(solver="lsqr")),
    ],
)
def test_scikit_learn_estimators_pass(group, subject):
    assert [str(outcome) for prop in group if not (outcome := prop.run(subject, examples=10))] == []


def test_a_wrong_estimator_fails_and_is_left_as_it_was():
    estimator = Ridge(alpha=7, fit_intercept=False)
    assert "alpha is" in properties.run("ridge-exact", estimator).reason
    assert (estimator.alpha, hasattr(estimator, "coef_")) == (7, False)


@pytest.mark.parametrize(
    ("name", "subject", "cause"),
    [
        ("ridge-exact", LinearRegression(), "no parameter alpha"),
        ("hat-trace", LinearRegression(), "a function like numeric.hat_matrix"),
        ("ridge-exact", Ridge, "not its class"),
        ("ridge-exact", [1, 2], "not list"),
    ],
)
def test_a_subject_of_the_wrong_kind_is_refused(name, subject, cause):
    with pytest.raises(TypeError, match=cause):
        properties.run(name, subject)


@pytest.mark.parametrize("result", [None, LinearRegression(), {"w": 1}])
def test_a_result_of_the_wrong_kind_is_explained(result):
    assert "it must return alpha" in properties.run("least-squares-exact", lambda X, y: result, examples=2).reason


def bias_first(X, y, lam=0.0):
    return np.roll(normal_equations(X, y, lam), 1)


@pytest.mark.parametrize(
    ("name", "subject", "hints"),
    [
        ("residuals-orthogonal", bias_first, ["bias first"]),
        ("ridge-shift", lambda X, y, lam: tuple(np.split(bias_first(X, y, lam), [1])), ["bias first"]),
        ("ridge-exact", lambda X, y, lam: normal_equations(X, y, len(y) * lam), ["scaled by n"]),
        ("ridge-exact", lambda X, y, lam: normal_equations(X, y, lam / len(y)), ["scaled by 1/n"]),
        ("ridge-exact", lambda X, y, lam: normal_equations(X, y, 2 * lam), ["scaled by 2"]),
        ("gradient-vanishes", lambda X, y, lam: bias_first(X, y, len(y) * lam), ["bias first", "scaled by n"]),
        ("gradient-autodiff", lambda a, *data: np.roll(numeric.gradient(np.roll(a, -1), *data), 1), ["bias first"]),
        ("ridge-exact", penalised_bias, []),
        ("least-squares-exact", flipped_sign, []),
    ],
)
def test_a_failure_names_the_convention_under_which_it_would_pass(name, subject, hints):
    outcome = properties.run(name, subject, examples=15)
    assert not outcome.ok
    assert re.findall(r"bias first|scaled by [\w/]+", outcome.reason) == hints


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="hat-trace"):
        properties.run("hat")


def test_a_run_leaves_no_file_behind(tmp_path):
    script = "import numeric; assert numeric.properties.run('hat-symmetric', examples=3).ok"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
