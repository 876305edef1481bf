"""Exercises in several parts: both credit and its refusal need evidence."""

import json
from functools import cache
from pathlib import Path

import pytest

from derive.errors import InputError
from derive.grade import check_work, load_exercise
from derive.grade.exercise.file import parse_exercise
from derive.read import read_file, read_text

HERE = Path(__file__).parent
LABELS = {
    f"{folder}/{name}": label
    for folder in ("parts", "further-parts", "traps")
    for name, label in json.loads((HERE / folder / "labels.json").read_text(encoding="utf-8")).items()
}
# These may go to a person. Any mark that they do get must still be fair.
MAY_BE_REVIEWED = {
    "parts/bayes-05.md",
    "parts/poisson-02.tex",
    "further-parts/coin-5.md",
    "further-parts/decoder-7.md",
    "further-parts/gauss-1.md",
    "parts/bayes-06.md",
    "further-parts/gauss-2.md",
    "further-parts/portfolio-6.md",
    "further-parts/precision-2.md",
    "further-parts/shrink-1.md",
    "further-parts/shrink-2.md",
    "traps/plain-text.md",
    "traps/quotes-the-slides.md",
}
PROXIMAL = (HERE / "further-parts" / "proximal.toml").read_text(encoding="utf-8")
GLS = (HERE / "further-parts" / "gls.toml").read_text(encoding="utf-8")
TWO_PARTS = (HERE / "further-parts" / "proximal-6.md").read_text(encoding="utf-8").partition("(c)")[0]
loaded = cache(load_exercise)


def marked(key, **options):
    path, name = HERE / key, LABELS[key]["exercise"]
    return check_work(loaded(str(path.parent / name) if name.endswith(".toml") else name), read_file(path), **options)


def assess(exercise, text, **options):
    chosen = parse_exercise(exercise) if "\n" in exercise else loaded(exercise)
    return check_work(chosen, read_text(text, syntax="markdown"), **options)


def wrong_steps(found):
    return [step for step in found.result.steps if step.verdict == "wrong"]


@pytest.mark.parametrize("key", LABELS)
def test_the_mark_is_fair(key):
    found = marked(key)
    if found.score is None:
        assert key in MAY_BE_REVIEWED, found.summary
    else:
        assert LABELS[key]["least"] <= found.score <= LABELS[key]["most"], found.summary


def edited(key, change):
    path = HERE / key
    return assess(str(path.parent / LABELS[key]["exercise"]), change(path.read_text(encoding="utf-8")))


def without(start, end):
    return lambda text: text.partition(start)[0] + end + text.partition(end)[2]


def test_a_remark_on_a_matrix_costs_nothing_in_unfinished_work():
    found = edited("parts/ridge-01.md", lambda text: text.partition("**(c)")[0])
    assert [goal.earned for goal in found.goals] == [2, 3, 0, 0]


def test_a_later_part_may_use_an_optimum_that_was_not_derived():
    found = edited("further-parts/descent-1.md", without("(b)", "(c)"))
    assert [goal.earned for goal in found.goals] == [2, 0, 3, 3]


def test_a_part_that_was_left_out_gets_no_credit_from_the_others():
    found = edited("further-parts/residuals-3.md", without("### Part b", "### Part c"))
    assert [goal.earned for goal in found.goals] == [2, 0, 2, 3]


@pytest.mark.parametrize(("factor", "score"), [("", 10), ("3", 7.5)])
def test_the_unknown_itself_must_be_given_the_right_value(factor, score):
    square = r"Let $m = (X^TX)^{-1}X^Ty$. $$J(\alpha) = \frac12 \|X(\alpha - m)\|^2 + \frac12 \|y - Xm\|^2$$"
    assert assess("ols", rf"{square} So $\hat\alpha = {factor} m$.").score == score


@pytest.mark.parametrize(
    ("key", "earned", "part"),
    [
        ("parts/bayes-04.tex", [0.5, 4, 3], 0),
        ("parts/bayes-07.md", [3, 4, 0.5], 2),
        ("parts/poisson-03.md", [4, 4, 0], 2),
        ("parts/poisson-07.md", [1.5, 4, 2], 0),
        ("further-parts/gls-4.md", [1.5, 3, 3], 0),
        ("further-parts/coin-4.md", [3, 1.5, 0], 1),
        ("further-parts/decoder-5.md", [1.5, 3, 0], 0),
        ("further-parts/descent-4.md", [0, 2, 3, 0], 0),
        ("further-parts/origin-4.md", [4, 3, 0.5], 2),
    ],
)
def test_a_slip_is_charged_once_within_its_part(key, earned, part):
    found = marked(key)
    assert [goal.earned for goal in found.goals] == earned
    assert [each.goal for each in found.deductions] == [part]
    assert found.score == sum(earned)


@pytest.mark.parametrize(
    ("third", "score"),
    [
        ("", 7),
        ("(c) Sorry, I ran out of time for this one.", 7),
        ("(c) Subtract the same vector from both sides of the normal equations, then invert.", None),
        ("(c) x* - z = inv(A + rho I) (b - A z)", None),
        (r"(c) $(A + \rho I)^{-1}(b + \rho z - A z - \rho z)$", None),
    ],
)
def test_only_a_part_with_no_work_earns_nothing(third, score):
    assert assess(PROXIMAL, TWO_PARTS + third).score == score


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("further-parts/proximal-4.md", "the inverse of a sum is not the sum of the inverses"),
        ("further-parts/proximal-7.md", "one cannot divide by a matrix"),
    ],
)
def test_a_classic_error_is_named(key, advice):
    (step,) = wrong_steps(marked(key))
    assert advice in step.hint


def test_the_right_line_is_shown_only_after_the_deadline():
    key = "further-parts/proximal-7.md"
    assert wrong_steps(marked(key, reveal=True))[0].fix == r"(A + \rho I)^{-1} (b + \rho z)"
    assert wrong_steps(marked(key))[0].fix is None
    assert wrong_steps(marked("traps/wrong-named-gradient.md"))[0].fix is None


@pytest.mark.parametrize("key", [key for key, label in LABELS.items() if label.get("outcome") == "mistake"])
def test_every_deduction_says_what_to_do(key):
    steps = wrong_steps(marked(key))
    assert steps
    assert all(step.fix is not None or step.hint for step in steps)


def test_a_miscopied_objective_is_shown_as_it_was_set():
    found = assess("wls", r"$$J(\alpha) = \frac12 \|y - X\alpha\|^2$$ $$\nabla J(\alpha) = X^T (X\alpha - y)$$")
    assert r"(y - X \alpha)^T W (y - X \alpha)$" in found.goals[0].remark


def test_a_computed_answer_is_hidden():
    task = parse_exercise(PROXIMAL.replace("ask = '(a)", "# '(a)")).goals[0].tasks["en"]
    assert task.startswith("Compute $") and r"A + \rho I$" not in task


def test_a_false_moment_is_refused_with_a_counterexample():
    with pytest.raises(InputError, match=r"goal 2: the goal is false: .*; at .*theta_\{0\} = "):
        parse_exercise(GLS.replace(r"] = \theta_0'", r"] = 2 \theta_0'"))


def test_what_cannot_be_decided_is_not_false():
    goal = "[[goal]]\nkind = 'compute'\nof = '\\mathbb{E}[\\|u\\|^4]'\nanswer = 'n'\npoints = 1\n"
    assert [each.is_confirmed for each in parse_exercise(GLS + goal).goals] == [True, True, True, False]


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("further-parts/gls-3.md", r"(z) = L^{-1}", r"(z) = 3 L^{-1}"),
        ("further-parts/gauss-3.md", r"(a), $\hat v = ", r"(a), $\hat v = 3"),
    ],
)
def test_a_false_line_beside_the_result_is_not_passed(key, old, new):
    assert edited(key, lambda text: text.replace(old, new)).outcome in ("mistake", "review")
