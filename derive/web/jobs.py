"""What the live page asks for. These functions run in a worker, and return what JSON can hold."""

from dataclasses import dataclass, replace
from html import escape
from pathlib import PurePath
from typing import Any

from derive.errors import InputError
from derive.grade import builtin_exercises
from derive.optional import has_jax
from derive.read import Syntax, read_bytes, read_text
from derive.read.document import Document, Span
from derive.read.transcript import Transcript
from derive.render import html
from derive.render.diagnostics.plain import focus
from derive.render.evidence import Outcome
from derive.render.html.body import Locate
from derive.render.language import SIGNS, words_for
from derive.render.outline import tone_of
from derive.render.report import render_report
from derive.render.structure import Assignment
from derive.results import Step
from derive.steps import check_document
from derive.web import unfinished
from derive.web.exercises import attempt
from derive.web.hints import line_without_dollars
from derive.web.offsets import EditorOffsets
from derive.web.recheck import Drafts
from derive.web.texts import examples, page_words

DRAFT_NAME = "draft"
TEXT_SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".txt", ".tex", ".latex", ".ltx")
_DRAFTS = Drafts()


@dataclass(frozen=True)
class EditorDraft:
    """`caret`, in UTF-16 units, is set only while the user types. `shown` has the `key` of each step now on view."""

    text: str
    syntax: Syntax | None = None
    lang: str = "en"
    exercise: str | None = None
    caret: int | None = None
    shown: frozenset[str] = frozenset()


def warm_up() -> None:
    """Pay for the lazy imports, and for loading the exercises, before the first keystroke."""
    for example in examples():
        preview(EditorDraft(example["text"]))
    builtin_exercises()


def preview(draft: EditorDraft) -> dict[str, Any]:
    """The typeset draft and its summary, with each step's place and repair in the offsets of the text that was sent.

    `unfinished` is the span of the formula that is being typed, and `provisional` says that verdicts are held back.
    """
    words, typed = page_words(draft.lang), unfinished.complete(draft.text, draft.caret)
    document = _read(replace(draft, text=typed.text))
    offsets = EditorOffsets(typed.text, document.text)
    caret = None if draft.caret is None else offsets.in_document(draft.caret)
    assignment, is_partial = None, False
    if draft.exercise is None:
        result, is_partial = _DRAFTS.check(document, caret)
    else:
        result, assignment = attempt(draft.exercise, document, draft.lang)

    def locate(span: Span) -> tuple[int, int]:
        return typed.as_sent(offsets.of(span))

    outcome, formula, steps = assignment.outcome if assignment else None, None, result.steps
    if caret is not None:
        formula = unfinished.formula_at(result.document, caret)
        steps = unfinished.settled_steps(steps, caret, formula, draft.shown)
    is_provisional = is_partial or formula is not None or len(steps) < len(result.steps)
    if is_provisional:
        result, outcome = replace(result, steps=steps), Outcome("given", words["typing"])
    elif outcome is None and all(step.verdict == "given" for step in steps):  # as every draft is at first
        outcome = Outcome("given", words_for(draft.lang).nothing_found)
    line = None if is_provisional else line_without_dollars(result.document)
    return {
        "html": _statement(assignment) + html.typeset(result, lang=draft.lang, locate=locate),
        "summary": html.summary(result, lang=draft.lang, outcome=outcome) if draft.text.strip() else "",
        "hint": words["no-dollars"].format(line) if line else "",
        "steps": [_for_editor(step, locate) for step in steps],
        "unfinished": locate(formula) if formula else None,
        "provisional": is_provisional,
    }


def report(draft: EditorDraft, extension: str) -> bytes:
    document = _read(draft)
    if draft.exercise is None:
        result, assignment = check_document(document, autodiff=has_jax(), sympy=True), None
    else:
        result, assignment = attempt(draft.exercise, document, draft.lang)
    return render_report(result, extension, lang=draft.lang, assignment=assignment)[0]


def open_file(name: str, content: bytes, lang: str) -> dict[str, str]:
    """A file's text, with its name. One that the editor cannot save back, as a notebook, is renamed."""
    document = read_bytes(content, name)
    if isinstance(document, Transcript):  # as bare text, it would lose the marks on what could not be read
        raise InputError(page_words(lang)["not-text"])
    if PurePath(name).suffix.lower() in TEXT_SUFFIXES:
        return {"name": name, "text": document.text}
    return {"name": name + (".tex" if document.syntax == "latex" else ".md"), "text": document.text}


def _for_editor(step: Step, locate: Locate) -> dict[str, Any]:
    return {
        "key": unfinished.key(step),
        "tone": tone_of(step),
        "sign": SIGNS[tone_of(step)],
        "span": locate(focus(step)),
        "repair": {"span": locate(step.repair.span), "latex": step.repair.latex}
        if step.repair and step.repair.fits
        else None,
    }


def _statement(assignment: Assignment | None) -> str:
    if assignment is None:
        return ""
    statement = html.typeset_document(assignment.statement, prefix="exercise-")
    return f"<section class=statement><h2>{escape(assignment.title)}</h2>{statement}</section>"


def _read(draft: EditorDraft) -> Document:
    document = read_text(draft.text, path=DRAFT_NAME, syntax=draft.syntax)
    if document.syntax == "notebook":
        raise InputError(page_words(draft.lang)["notebook"])
    return document
