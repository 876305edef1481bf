"""The rule for a Word or PDF file: our misreading of it must never cost a mark, nor hide a mistake."""

from dataclasses import replace

from derive.grade.phrases import phrase
from derive.grade.scoring.assessment import Assessment
from derive.read.document import Document, Formula, Span
from derive.read.transcript import Transcript
from derive.render.language import words_for
from derive.results import Step

_POINTS_IN_A_CM = 72 / 2.54
_MOST_PLACES = 5


def allowing_for_misreading(found: Assessment, document: Document, lang: str = "en") -> Assessment:
    """`found` as it is, or sent to review with no deduction.

    A file that may be misread keeps only a mark of `correct` with every step verified. Any other transcript keeps its
    mark unless part of it was not read.
    """
    if not isinstance(document, Transcript):
        return found
    unread = [block for block in document.blocks if isinstance(block, Formula) and block.problem]
    steps = unverified(found)
    if not unread and not (document.may_be_misread and (steps or found.outcome != "correct")):
        return found
    remarks = [f"{place_of(block.span, document, lang)}: {block.problem}." for block in unread]
    for step in steps:
        if not any(block.span.start <= step.span.start < block.span.end for block in unread):
            remarks.append(f"{place_of(step.span, document, lang)}: {suspicion(step, lang)}.")
    is_charged = found.outcome not in ("correct", "review") and not unread
    doubts = (
        phrase("may be misread" if is_charged else "not all verified", lang),
        *(remark[0].upper() + remark[1:] for remark in list(dict.fromkeys(remarks))[:_MOST_PLACES]),
        *(phrase("not found", lang, at) for at, goal in enumerate(found.goals, 1) if goal.earned != goal.points),
    )
    goals = tuple(goal if goal.earned == goal.points else replace(goal, earned=None) for goal in found.goals)
    summary = (phrase("is review", lang), *doubts)
    return replace(found, outcome="review", score=None, goals=goals, deductions=(), doubts=doubts, summary=summary)


def unverified(found: Assessment) -> list[Step]:
    """The steps that are wrong, slips or unchecked."""
    return [step for step in found.result.steps if step.verdict in ("wrong", "slip", "unchecked")]


def suspicion(step: Step, lang: str) -> str:
    return phrase("not checked" if step.verdict == "unchecked" else "seems wrong", lang)


def place_of(span: Span, document: Transcript, lang: str) -> str:
    """Where a reader finds `span` in the PDF; for a Word file, its line in our transcript."""
    if region := document.region(span):
        return phrase("page place", lang, region.page, round(region.top / _POINTS_IN_A_CM))
    return words_for(lang).line.format(document.place(span.start).line)
