"""A built-in exercise as a student sees it: its statement, and how far the work gets."""

from collections.abc import Iterator, Mapping

from derive.errors import InputError
from derive.grade import Assessment, Exercise, builtin_exercises, check_work
from derive.grade.marks.breakdown import TONES
from derive.read import read_text
from derive.read.document import Document
from derive.render.evidence import Outcome
from derive.render.structure import Assignment
from derive.results import Result
from derive.web.texts import page_words, translated_exercises


def titles(lang: str) -> list[dict[str, str]]:
    return [{"name": name, "title": _wording(name, each, lang)[0]} for name, each in builtin_exercises().items()]


def attempt(name: str, document: Document, lang: str) -> tuple[Result, Assignment]:
    """The work's verdicts, with no repair that gives the answer away. Raises `InputError` for an unknown name."""
    if name not in builtin_exercises():
        raise InputError(f"there is no exercise named {name!r}")
    exercise = builtin_exercises()[name]
    assessment = check_work(exercise, document, lang=lang)
    title, given = _wording(name, exercise, lang)
    statement = read_text(f"{given}\n\n{exercise.task_list(lang)}", syntax="markdown")
    words = page_words(lang)
    outcome = Outcome(TONES[assessment.outcome], words[assessment.outcome], tuple(_remarks(assessment, words)))
    return assessment.result, Assignment(title, statement, outcome)


def _wording(name: str, exercise: Exercise, lang: str) -> tuple[str, str]:
    translation = translated_exercises(lang).get(name)
    return (translation["title"], translation["given"]) if translation else (exercise.title, exercise.given)


def _remarks(assessment: Assessment, words: Mapping[str, str]) -> Iterator[str]:
    """The marker leaves thin working to a teacher. A student is told to add to it."""
    for goal in assessment.goals:
        yield f"{goal.task} {words['thin'] if goal.stage == 'thin' else goal.remark}"
    said = {goal.remark for goal in assessment.goals}
    yield from (doubt for doubt in assessment.doubts if doubt not in said)
