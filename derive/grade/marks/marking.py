"""Marks one submission's files. This runs in a worker, and returns only what the pages and sheets need."""

from dataclasses import replace
from pathlib import PurePosixPath

from derive.grade.exercise.file import Exercise
from derive.grade.intake.documents import choose_document
from derive.grade.intake.submissions import Files
from derive.grade.marks.breakdown import breakdown, findings
from derive.grade.marks.mark import Fault, Mark
from derive.grade.misreading import allowing_for_misreading
from derive.grade.phrases import phrase
from derive.grade.scoring.assessment import check_work
from derive.read.document import Document
from derive.read.transcript import Transcript
from derive.render import html
from derive.render.diagnostics import plain
from derive.render.language import translated, words_for
from derive.results import Step


def mark(exercise: Exercise, files: Files, lang: str, *, with_evidence: bool, is_guessed: bool = False) -> Mark:
    """The mark of the one document among `files`. Raises InputError if there is none, or there are several.

    With `is_guessed`, the files may not all be one student's, so any that the document does not use sends it to review.
    """
    choice = choose_document(files, lang)
    document = choice.document
    checked = check_work(exercise, document, lang=lang, reveal=True, unread=choice.unread)
    found = allowing_for_misreading(checked, document, lang)
    marked = Mark(
        outcome=found.outcome,
        score=found.score,
        summary=found.summary,
        doubts=found.doubts,
        goals=found.goals,
        faults=tuple(_fault(found.result.steps[each.step], document, lang) for each in found.deductions),
        document=document.path,
        copies=choice.copies,
        unread=choice.unread,
    )
    if with_evidence:
        marked = replace(marked, breakdown=breakdown(found, lang), typeset=html.typeset(found.result, lang=lang))
    if with_evidence and found is not checked and isinstance(document, Transcript):
        marked = replace(marked, breakdown="", findings=findings(found, document, choice.data, lang))
    strays = [name for name in choice.unread if f"{{{PurePosixPath(name).stem}}}" not in document.text]
    strays = [name for name in strays if name not in document.text]
    return marked.sent_to_review(phrase("guessed", lang, ", ".join(strays)), lang) if is_guessed and strays else marked


def _fault(step: Step, document: Document, lang: str) -> Fault:
    colon = words_for(lang).colon
    advice = tuple(f"{label}{colon} {text}" for label, text in plain.advice(step, document, lang))
    return Fault(step.mistake or "other", translated(step.reason, lang), step.line, step.source, advice)
