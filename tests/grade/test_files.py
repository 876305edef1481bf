"""The two files that a teacher writes."""

from pathlib import Path

import pytest

from derive.errors import InputError
from derive.grade import builtin_exercises, check_work, load_exercise
from derive.grade.exercise.file import parse_exercise
from derive.grade.marks.overrides import Override, read_overrides, template
from derive.read import read_text

HERE = Path(__file__).parent
FROZEN = (HERE / "version-1-exercise.toml").read_text(encoding="utf-8")
SOLUTION = r"""
$$\nabla f(x) = \frac12 (A + A^T) x - b = A x - b$$
It vanishes at $x = A^{-1} b$.

# Expansions
$$(x - b)^T A (x + b) = x^T A x + x^T A b - b^T A x - b^T A b = x^T A x - b^T A b$$
$$(x + b)^T A (x + b) - x^T A x = 2 b^T A x + b^T A b$$
so $u = 2 A b$ and $c = b^T A b$.
"""


def assess(text):
    return check_work(load_exercise(str(HERE / "version-1-exercise.toml")), read_text(text, syntax="markdown"))


def test_a_version_1_exercise_still_marks():
    found = assess(SOLUTION)
    assert (found.outcome, found.score) == ("correct", 10)
    assert found.goals[1].task == "Where is $f$ least?"


def test_the_rubric_is_the_teachers():
    assert assess(SOLUTION.replace("+ x^T A b - b^T A x", "+ x^T A b + b^T A x")).score == 9.5
    assert assess("$x = A^{-1} b$").score == 0


def test_version_1_overrides_still_open():
    assert read_overrides(HERE / "version-1-overrides.toml", 10) == {
        "student-01.md": Override(8.5, "The sign on line 12 is only a slip of the pen.", "mistake", "0123456789ab"),
        "4207": Override(10, "", None, ""),
    }


def test_the_builtin_statements_hold_no_answer():
    exercises = builtin_exercises()
    assert sorted(exercises) == ["hat", "lda", "logistic", "ols", "ridge", "wls"]
    assert not any("^{-1}" in exercises[name].statement for name in ("lda", "ols", "ridge", "wls"))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("'A x - b'", "'A x + b'", "goal 1: the goal is false: `answer` is not the gradient"),
        ("'A^{-1} b'", "'A b'", "goal 2: the goal is false: the gradient is not zero"),
        ("= x^T A x - b^T A b", "= x^T A x", "goal 3: the goal is false"),
        ("'2 A b'", "'A b'", "goal 4: the goal is false"),
        ("'A x - b'", "'x A'", "goal 1: .*cannot multiply"),
        ("'A x - b'", "'A (x - b'", "goal 1: `A \\(x - b` cannot be read"),
        ("'A x - b'", '"\\frac{A x}{1}"', "single quotes"),
        ("'A x - b'", '"\\alpha"', "not valid TOML.*single quotes"),
        ("'A^{-1} b'", "'x'", "must not contain the variable"),
        ("wrt = 'x'", "wrt = 'z'", "goal 1: "),
        ("answer.u", "answer.v", "does not contain the quantity `v`"),
        (" = x^T A x - b^T A b", "", "must be one equation"),
        ("^{n \\times n}$ is", "^{n \\times n}$ is square. So $(A + A)^T = A^T$. The matrix $A$ is", "`given`, line 1"),
        ('"minimiser"', '"integral"', "`kind` must be one of"),
        ('"minimiser"', '"maximiser"', "goal 2: the goal is false: .*not a maximum"),
        ("'A x - b'", "'A x + b'", r"is not the gradient; at .*b = -?\d.*, one side is .*, and the other "),
        ("points = 2\n", "point = 2\n", "unknown entry `point`; did you mean `points`"),
        ("points = 2\n", 'points = "2"\n', "must be a number"),
        ("points = 2\n", "points = nan\n", "must be a number"),
        ("partial = 0.5", "partial = 5", "rubric: `partial` must be a number from 0 to 1"),
        ("cost.sign", "cost.signs", "did you mean `sign`"),
        ("version = 1", "version = 2", "upgrade derive"),
        ("version = 1", "", "must start with `version = 1`"),
        ('title = "Quadratic forms"', "", "`title` is missing"),
    ],
)
def test_a_bad_exercise_is_refused(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_exercise(FROZEN.replace(old, new))


def test_a_false_goal_shows_its_matrices_as_derive_check_does():
    given = r"given = 'Let $A, B \in \mathbb{R}^{n \times n}$.'"
    goal = "[[goal]]\nkind = 'identity'\nshow = 'A B = B A'\npoints = 1"
    with pytest.raises(InputError, match=r"A = \[-?\d, -?\d; -?\d, -?\d\]"):
        parse_exercise(f"version = 1\ntitle = 'Order'\n{given}\n{goal}")


def test_a_maximum_is_no_minimiser():
    concave = FROZEN.replace(r"\frac{1}{2} x^T A x - b^T x", r"b^T x - \frac{1}{2} x^T A x")
    with pytest.raises(InputError, match="not a minimum"):
        parse_exercise(concave.replace("'A x - b'", "'b - A x'"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_exercise_saved_on_windows_is_the_same(tmp_path, encoding):
    text = FROZEN.replace("Quadratic forms", "Formes quadratiques, dérivées à écrire")
    (tmp_path / "e.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_exercise(str(tmp_path / "e.toml")).digest == parse_exercise(text).digest


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ('id = "a"\nscore = 11', "from 0 to 10"),
        ('id = "a"', "`score` is missing"),
        ('id = "a"\nscore = 1\noutcome = "review"', "`outcome` must be one of"),
        ('id = "a"\nscore = 1\n[[override]]\nid = "a"\nscore = 2', "already an override for a"),
        ('id = "a"\nscore = ', "not valid TOML"),
    ],
)
def test_a_bad_override_is_refused(tmp_path, entries, complaint):
    (tmp_path / "o.toml").write_text(f"{template('')}[[override]]\n{entries}\n")
    with pytest.raises(InputError, match=complaint):
        read_overrides(tmp_path / "o.toml", 10)
