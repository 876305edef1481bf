"""Several unknowns, constraints, likelihoods and iterations. Solutions are compared with a numerical optimiser's."""

import json

import numpy as np
import pytest
import sympy
from click.testing import CliRunner
from scipy.optimize import minimize

import derive
from derive.cli import main
from derive.solve import solve

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(7, 3)), RANDOM.normal(size=7)
SPD = X.T @ X
LOGISTIC = r"-\sum_{i=1}^n [y_i \log \sigma(w^T x_i) + (1 - y_i) \log(1 - \sigma(w^T x_i))]"
MEAN = r"\frac{1}{n} \sum_{i=1}^{n} x_i"


def solved(objective, wrt, given="", subject_to=()):
    found = solve(objective, wrt, given, subject_to=subject_to, cross_check=False)
    assert derive.check(found.markdown).status == 0
    return found


def value(found, unknown, **data):
    formula = derive.function(found.solutions[unknown], given=found.preamble)
    return np.ravel(formula(**data))


def test_a_weight_vector_and_a_bias_agree_with_an_optimiser():
    found = solved(r"\|y - Xw - b \mathbf{1}\|^2 + \lambda \|w\|^2", ["w", "b"])
    best = minimize(lambda z: np.sum((Y - X @ z[:3] - z[3]) ** 2) + 2 * z[:3] @ z[:3], np.zeros(4), tol=1e-12).x
    ours = [*value(found, "w", X=X, y=Y, lambda_=2), *value(found, "b", X=X, y=Y, lambda_=2)]
    assert ours == pytest.approx(best, abs=1e-6)
    assert (found.nature, found.results[1]) == ("minimum", r"\hat{b} = \bar{y} - \bar{x}^\top \hat{w}")


def test_two_blocks_of_features_agree_with_one_regression():
    found = solved(r"\|y - X a - Z c\|^2", ["a", "c"])
    ours = [each for name in "ac" for each in value(found, name, X=X[:, :2], Z=X[:, 1:] ** 2, y=Y)]
    assert ours == pytest.approx(np.linalg.lstsq(np.hstack([X[:, :2], X[:, 1:] ** 2]), Y)[0])


def test_two_constraints_agree_with_an_optimiser():
    found = solved(r"w^T \Sigma w", "w", subject_to=[r"\mathbf{1}^T w = 1", r"\mu^T w = r"])
    constraint = {"type": "eq", "fun": lambda w: [w.sum() - 1, Y[:3] @ w - 2]}
    best = minimize(lambda w: w @ SPD @ w, np.zeros(3), constraints=constraint, tol=1e-12).x
    assert value(found, "w", Sigma=SPD, mu=Y[:3], r=2) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("objective", "wrt", "subject_to", "solution", "nature"),
    [
        (r"\frac12 \|x\|^2", "x", "A x = b", r"A^\top (A A^\top)^{-1} b", "minimum"),
        (r"\|x - z\|^2", "x", "w^T x + b = 0", r"z - \frac{w^\top z + b}{w^\top w} w", "minimum"),
        ("c^T x", "x", r"\|x\| = 1", r"-\frac{1}{\sqrt{c^\top c}} c", "minimum"),
        (r"\max_x c^T x", "x", r"\|x\| = 1", r"\frac{1}{\sqrt{c^\top c}} c", "maximum"),
        (r"\sum_k n_k \log p_k", "p", r"\sum_k p_k = 1", r"\frac{1}{\mathbf{1}^\top n} n", "maximum"),
        (r"-\sum_{k=1}^K p_k \log p_k", "p", r"\sum_{k=1}^K p_k = 1", r"\frac{1}{K} \mathbf{1}", "maximum"),
        ("x^2 + y^2", ["x", "y"], "x + 2y = 1", r"\frac{1}{5}", "minimum"),
        ("x y", ["x", "y"], "x + y = 10", "5", "undetermined"),
        ("x^2 + 3 x y + y^2", ["x", "y"], "x + y = 1", r"\frac{1}{2}", "undetermined"),  # convex in each, yet a maximum
    ],
)
def test_constraints(objective, wrt, subject_to, solution, nature):
    found = solved(objective, wrt, subject_to=subject_to)
    assert (found.solution, found.nature) == (solution, nature)


@pytest.mark.parametrize(
    ("objective", "given", "subject_to", "equation"),
    [
        ("w^T S w", "S is symmetric", ["w^T w = 1"], r"S \hat{w} = \lambda \hat{w}"),
        (r"w^T S w - \lambda (w^T w - 1)", "S is symmetric", [], r"S \hat{w} = \lambda \hat{w}"),
        (r"\frac{w^T A w}{w^T B w}", "A is symmetric, B is positive definite", [], r"A \hat{w} = \lambda B \hat{w}"),
    ],
)
def test_eigenproblems_have_no_solution_of_zero(objective, given, subject_to, equation):
    found = solved(objective, "w", given, subject_to)
    assert (found.eigenproblem, found.solution) == (equation, None)


def test_fishers_direction():
    found = solved(r"\frac{(w^T (\mu_1 - \mu_2))^2}{w^T S w}", "w", "S is positive definite")
    assert (found.solution, found.nature) == (r"S^{-1} (\mu_1 - \mu_2)", "maximum")


@pytest.mark.parametrize(
    ("objective", "wrt", "solution"),
    [
        (r"\prod_{i=1}^n p^{x_i} (1 - p)^{1 - x_i}", "p", MEAN),
        (r"\sum_{i=1}^n (x_i \log \lambda - \lambda - \log x_i!)", r"\lambda", MEAN),
        (r"n \log \lambda - \lambda \sum_{i=1}^n x_i", r"\lambda", r"\frac{n}{\sum_{i=1}^{n} x_i}"),
        (
            r"-\frac{n}{2} \log \det \Sigma - \frac12 \operatorname{tr}(\Sigma^{-1} \Omega)",
            r"\Sigma",
            r"\frac{1}{n} \Omega",
        ),
    ],
)
def test_likelihoods(objective, wrt, solution):
    found = solved(objective, wrt)
    assert (found.solution, found.nature) == (solution, "maximum")


def test_a_variance_is_keyed_as_it_was_typed():
    objective = r"-\frac{n}{2} \log(2 \pi \sigma^2) - \frac{1}{2 \sigma^2} \sum_{i=1}^n (x_i - \mu)^2"
    found = solved(objective, [r"\mu", r"\sigma^2"])
    assert (found.solution, found.nature) == (MEAN, "maximum")
    assert value(found, r"\sigma^2", x=Y) == pytest.approx(Y.var())


def test_an_optimum_beside_a_pole_is_only_called_local():
    assert "a local maximum" in solved(r"\frac{1}{x^2} - \frac{1}{x^3}", "x").conclusion


def test_several_stationary_points_are_listed_and_none_is_chosen():
    found = solved("x^3 - 3x", "x")
    assert (found.solution, found.results) == (None, (r"\hat{x}_1 = -1", r"\hat{x}_2 = 1"))


def test_logistic_regression_ends_in_reweighted_least_squares():
    found = solved(LOGISTIC, "w")
    assert found.results[-1].endswith(r"s_i x_i x_i^\top \right)^{-1} \sum_{i=1}^{n} s_i z_i x_i")
    assert found.where["s_i"] == "p_i (1 - p_i)"
    assert "convex" in found.conclusion


def test_a_log_likelihood_is_concave_and_has_positive_weights():
    found = solved(LOGISTIC.removeprefix("-"), "w")
    assert (found.where["s_i"], "concave" in found.conclusion) == ("p_i (1 - p_i)", True)


def test_a_weight_is_assumed_positive_only_if_convexity_needs_it():
    assumes = solved(r"\sum_{i=1}^n \log(1 + e^{-y_i w^T x_i}) + \lambda \|w\|^2", "w").assumes
    assert [each for each in assumes if "> 0" in each or "positive" in each] == [r"$\lambda > 0$"]


def test_softmax_is_named():
    found = solved(r"-y^T \log \operatorname{softmax}(W x)", "W", "y is one-hot")
    assert (found.gradient, found.where) == (r"(p - y) x^\top", {"p": r"\operatorname{softmax}(W x)"})


def test_a_kernel_cancels():
    found = solved(r"\|y - K\alpha\|^2 + \lambda \alpha^T K \alpha", r"\alpha", "K is positive definite")
    assert found.solution == r"(K + \lambda I)^{-1} y"
    assert "has an inverse, since" in found.conclusion


@pytest.mark.parametrize("objective", [r"\|W^{1/2} (y - Xw)\|^2", r"\frac12 (y - Xw)^T W (y - Xw)"])
def test_the_page_reads_like_a_textbook(objective):
    page = solved(objective, "w", "W is positive definite").markdown
    assert not any(clutter in page for clutter in ("(-X", "W^{1/2} W^{1/2}", "\n\\iff"))
    assert page.startswith("# The minimum of $")
    assert r"\boxed{\hat{w} = (X^\top W X)^{-1} X^\top W y}" in page


@pytest.mark.parametrize("components", [False, True])
def test_sympy_differentiates_and_solves_ridge_by_itself(components):
    found = solve(r"\frac12 \|y - Xw\|^2 + \frac{\lambda}{2} \|w\|^2", "w", components=components)
    assert found.found_by_sympy == ("gradient", "solution")
    checks = {step.purpose: check for step in found.steps for check in step.cross_checks if check.system == "SymPy"}
    assert all(check.agrees for check in checks.values())
    assert "solves the equation" in checks["solution"].detail
    symbols = sorted(found.sympy_solution.free_symbols, key=str)
    assert [each.name for each in symbols] == ["X", "lambda", "y"]
    ours = sympy.lambdify(symbols, found.sympy_solution)(X, 2.0, Y[:, None])
    assert ours.ravel() == pytest.approx(np.linalg.solve(SPD + 2 * np.eye(3), X.T @ Y))


def run(*arguments):
    return CliRunner().invoke(main, ["solve", *arguments, "--quick"])


def test_no_repeated_option_is_dropped():
    given = ["--given", "a > 0", "--given", "c > 0"]
    found = json.loads(run("a (w - 1)^2 + c (b - 2)^2", "--wrt", "w", "--wrt", "b", *given, "--format", "json").stdout)
    assert (found["solution"], found["solutions"]) == ("1", {"w": "1", "b": "2"})
    assert {"$a$ is positive", "$c$ is positive"} <= set(found["assumes"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--wrt", "w"], "given twice"),
        (["--subject-to", "w^T w"], "one equation"),
        (["--subject-to", r"w^T w \le 1"], "cannot read the constraint"),
        (["--subject-to", "a = 1"], "must hold a variable"),
        (["-o", "page.docx"], "cannot tell the format"),
    ],
)
def test_bad_options_get_one_line(options, complaint):
    outcome = run("w^T w", "--wrt", "w", *options)
    assert (outcome.exit_code, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert complaint in outcome.stderr


@pytest.mark.parametrize(
    ("suffix", "mark"), [("html", "<math"), ("md", "The minimum of"), ("tex", r"\begin{document}")]
)
def test_the_page_is_saved(tmp_path, suffix, mark):
    assert run(r"\|y - Xw\|^2", "--wrt", "w", "-o", str(tmp_path / f"page.{suffix}")).exit_code == 0
    assert mark in (tmp_path / f"page.{suffix}").read_text(encoding="utf-8")
