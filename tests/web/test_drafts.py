"""What the page is told about a draft."""

import json
import re
import shutil
import subprocess

import pytest

import derive
from derive.grade import builtin_exercises
from derive.read import read_text
from derive.web import jobs
from derive.web.hints import line_without_dollars
from derive.web.jobs import EditorDraft
from derive.web.texts import examples, page_words, translated_exercises
from derive.web.unfinished import complete

SIZES = "Let $X \\in \\mathbb{R}^{n \\times d}$, $y \\in \\mathbb{R}^n$ and $w \\in \\mathbb{R}^d$.\n\n"
WORK = r"""$$ J(w) = \|y - Xw\|^2 $$

\begin{align}
J(w) &= y^\top y - 2 w^\top X^\top y \\
&\quad + w^\top X^\top X w
\end{align}

So \( \nabla_w J(w) = 2 X^\top (Xw - y) \) and $\frac{1}{2} w + \frac{1}{2} w = w$."""


def tones(answer):
    return [step["tone"] for step in answer["steps"]]


@pytest.mark.parametrize("below", ["", "\n\n$$ J(w) = (y - Xw)^T (y - Xw) $$"])
def test_no_prefix_of_correct_work_shows_a_finding(below):
    for length in range(len(WORK) + 1):
        typed = SIZES + WORK[:length]
        answer = jobs.preview(EditorDraft(typed + below, caret=len(typed)))
        assert set(tones(answer)) <= {"given", "proved"}, typed
        assert "<pre>" not in answer["html"], typed
    assert tones(answer).count("proved") == 3 + bool(below)


def test_a_finding_above_the_caret_or_already_on_view_stays_while_typing():
    text = SIZES + "$$ w + w = 3w $$\n\n$$ y = y $$\n\n$$ y + y = 5y $$"
    caret = text.index("y = y") + 5
    shown = frozenset(step["key"] for step in jobs.preview(EditorDraft(text))["steps"] if step["tone"] == "wrong")
    assert tones(jobs.preview(EditorDraft(text, caret=caret))).count("wrong") == 1
    assert tones(jobs.preview(EditorDraft(text, caret=caret, shown=shown))).count("wrong") == 2


def test_a_held_back_verdict_is_never_announced_as_holding():
    text = SIZES + "$$ w + w = 2w $$\n\n$$ y + y = 3y $$"
    summary = jobs.preview(EditorDraft(text, caret=len(text) - 3))["summary"]
    assert "when you pause" in summary
    assert "Every step holds" not in summary


def test_places_below_an_unclosed_formula_are_those_of_the_text_as_sent():
    text = SIZES + "🙂 $y\n\n$$ w + w = 2w $$"
    start, end = jobs.preview(EditorDraft(text, caret=text.index("$y\n") + 3))["steps"][-1]["span"]
    assert text[start - 1 : end - 1].endswith("= 2w")


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("$a|", "$a {}$"),
        ("$$ a $|", "$$ a   {}$$"),
        (r"\[ \frac{a|", r"\[ \frac{a {}}\]"),
        (r"$$\begin{aligned} a \en|", r"$$\begin{aligned} a     {}\end{aligned}$$"),
        ("$a| = b$", "$a = b$"),
        (r"It costs \$5|", r"It costs \$5"),
        ("$a$ and|\n\n$b", "$a$ and\n\n$b"),
    ],
)
def test_only_a_formula_left_open_at_the_caret_is_closed(typed, completed):
    assert complete(typed.replace("|", ""), typed.index("|")).text == completed


@pytest.mark.parametrize(
    ("lang", "message"), [("en", "This $ is never closed by $."), ("fr", "Ce $ n’est jamais refermé par $.")]
)
def test_the_dollars_of_a_message_are_not_set_as_mathematics(lang, message):
    assert message in jobs.preview(EditorDraft("So $a = b^2", lang=lang))["summary"]
    assert message.replace("$", "$$") in jobs.preview(EditorDraft("$$ a = b^2", lang=lang))["summary"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Words.\n\n(AB)^T = B^T A^T", 3),
        ("We get \\nabla J = 2 X^T X w, as wanted", 1),
        ("$x = 1$\n\nf(x) = 2x + 1", 3),
        ("The sum $a^2 = b$ holds when speed = distance over time.", None),
        ("Title\n=====\n\n```\nx = y^2\n```\n\nwhere cost = price", None),
        ("See https://example.org/?a_b=c", None),
    ],
)
def test_an_equation_without_dollars_is_pointed_out(text, line):
    assert line_without_dollars(read_text(text)) == line


@pytest.mark.parametrize("extension", ["html", "md", "tex"])
def test_the_report_on_an_exercise_has_its_statement_and_outcome(extension):
    draft = EditorDraft(r"$$ \nabla_\alpha J(\alpha) = X^T (X \alpha - y) $$", exercise="ols")
    report = jobs.report(draft, extension).decode()
    assert all(words in report for words in ("Ordinary least squares", "The targets are", "Not finished"))
    assert "Every step holds" not in report


def test_a_student_is_not_sent_to_a_teacher():
    summary = jobs.preview(EditorDraft("I do not know.", exercise="ols"))["summary"]
    assert "No formula was found" in summary
    assert "person" not in summary


def test_a_notebook_opens_as_markdown_under_another_name():
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "$a = a$"}]}).encode()
    assert jobs.open_file("work.ipynb", notebook, "en") == {"name": "work.ipynb.md", "text": "$a = a$"}


@pytest.mark.skipif(not shutil.which("pandoc"), reason="no pandoc")
def test_a_word_file_is_not_opened_as_bare_text():
    content = subprocess.check_output(["pandoc", "-t", "docx", "-o", "-"], input=b"$a = a$")
    with pytest.raises(derive.InputError, match="cannot be edited here"):
        jobs.open_file("work.docx", content, "en")


def test_french_has_every_word_example_and_exercise():
    assert page_words("fr").keys() == page_words("en").keys()
    for english, french in zip(examples("en"), examples("fr"), strict=True):
        verdicts = ([step.verdict for step in derive.check(each["text"]).steps] for each in (english, french))
        assert next(verdicts) == next(verdicts), english["name"]
    for name, exercise in builtin_exercises().items():
        formulas = (
            re.findall(r"\$+[^$]+\$+", each) for each in (exercise.given, translated_exercises("fr")[name]["given"])
        )
        assert next(formulas) == next(formulas)
