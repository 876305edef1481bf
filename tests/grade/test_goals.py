"""Outcomes of whole submissions. All were written and labelled by a model."""

import json
import re
from pathlib import Path

import pytest

from derive.grade import builtin_exercises, check_work
from derive.read import read_file, read_text
from derive.read.document import Document, Part

HERE = Path(__file__).parent
LABELS = json.loads((HERE / "class" / "labels.json").read_text(encoding="utf-8"))
# Each starts with a line `=== OUTCOME: what it tries`, in the file of its exercise.
SUBMISSIONS = {
    f"{file.stem}: {title}": (file.stem, outcome, text)
    for file in sorted((HERE / "submissions").glob("*.txt"))
    for outcome, title, text in re.findall(r"(?ms)^=== (\S+): ([^\n]*)\n(.*?)(?=^===|\Z)", file.read_text("utf-8"))
}

# These may go to a person, and must get no other outcome than their own.
MAY_BE_REVIEWED = {
    # The checker cannot verify one of their steps.
    "lda: equal priors",
    "logistic: differentials",
    "logistic: one example, then the matrix form",
    "wls: defines W by its diagonal",
    # They have sound work that leads nowhere, which cannot be told from a route that we do not know.
    "hat: a circle",
    "hat: idempotence rests on the unproved lemma",
    "hat: symmetry twice",
    "hat: the last part is not attempted, though it would follow",
    "hat: the last part rests on itself",
    "lda: the classes the other way round",
    "lda: the likelihood ratio",
    "ols: the cost at the result",
    "ols: true but idle steps",
}


def assess(exercise, text, **options):
    return check_work(builtin_exercises()[exercise], read_text(text, syntax="markdown"), **options)


def named(key, **options):
    exercise, _, text = SUBMISSIONS[key]
    return assess(exercise, text, **options)


@pytest.mark.parametrize("name", LABELS)
def test_class(name):
    found = check_work(builtin_exercises()[LABELS[name]["exercise"]], read_file(HERE / "class" / name))
    assert found.outcome == LABELS[name]["outcome"]
    lines = [step.line for step in found.result.steps if step.verdict == "wrong"]
    assert lines == [each["lines"][0] for each in LABELS[name]["wrong"]]


@pytest.mark.parametrize("key", SUBMISSIONS)
def test_outcome(key):
    found = named(key)
    assert found.outcome in (SUBMISSIONS[key][1], "review" if key in MAY_BE_REVIEWED else None), found.summary
    assert (found.score is None) == (found.outcome == "review")
    assert (found.score == 10) == (found.outcome == "correct")


@pytest.mark.parametrize(
    ("key", "score"),
    [
        ("ols: a wrong last line", 7.5),
        ("ols: the first line, with no restatement", 7.5),
        ("ols: a bare wrong answer", 0),
        ("ols: a mistake, in another problem", 0),
        ("ols: stops at the gradient", 4),
        ("ols: ridge in its place", 0),
        ("ols: bare", 1),
        ("hat: two parts of three", 6),
        ("hat: one part is asserted", 7.3),
        ("lda: b loses the priors", 7.5),
        ("logistic: two signs cancel", 7.5),
    ],
)
def test_score(key, score):
    assert named(key).score == score


@pytest.mark.parametrize(
    ("exercise", "text"),
    [
        ("ols", r"$$\alpha = X^T y$$"),
        ("ols", r"$$\nabla_\beta J = X^T(X\beta - y) = 0$$ $$\hat\beta = -(X^T X)^{-1} X^T y$$"),
        ("logistic", r"$$\nabla J(w) = \sum_i \sigma(w^T x_i) x_i$$"),
        ("lda", r"$$w = \mu_1 - \mu_2$$"),
    ],
)
def test_a_student_is_not_handed_the_answer(exercise, text):
    (shown,) = (step for step in assess(exercise, text).result.steps if step.verdict == "wrong")
    assert shown.repair is None
    assert "$" not in shown.reason
    assert any(step.repair for step in assess(exercise, text, reveal=True).result.steps)


def test_a_repair_on_the_way_is_shown():
    found = assess("ols", r"$$\nabla J(\alpha) = X^T X \alpha + X^T y$$")
    assert found.result.steps[0].repair is not None


def test_the_givens_leave_no_trace_among_the_steps():
    found = assess("ols", "\n\n" + r"Setting the gradient to zero, $$X^T X \alpha = X^T y$$")
    (step,) = found.result.steps
    assert (step.line, step.rests_on, step.reason) == (3, (), "follows from what is given")


def test_summary_in_french():
    assert named("ols: bare", lang="fr").summary[0] == "Un résultat est énoncé sans le calcul qui y mène."


def test_an_empty_draft_waits_for_a_person():
    empty = Document("draft", "markdown", "", (Part(0, "draft"),), ())
    assert {check_work(exercise, empty).outcome for exercise in builtin_exercises().values()} == {"review"}


def test_another_objective_is_pointed_out():
    assert "the objective on line 1 is not the one that was set" in named("wls: no weights").goals[0].remark
