"""Changes to the checker's steps that only the exercise can justify."""

from collections.abc import Sequence
from dataclasses import replace

from derive import messages
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.grade.checking.rejudging import mark_followers
from derive.grade.formulas.members import WorkMember
from derive.grade.goals.progress import Progress, Survey
from derive.grade.phrases import phrase
from derive.grade.scoring.advice import with_hint
from derive.results import Repair, Result, Step
from derive.steps import terms


def refute(survey: Survey, progress: Sequence[Progress], lang: str) -> bool:
    """Marks as wrong each "definition" that gives a quantity a false value, unless it may carry an earlier mistake.

    Returns whether later steps were found to carry such a value.
    """
    work, is_carried = survey.work, False
    refuted = sorted((item for found in progress for item in found.refuted.items()), key=lambda item: item[0].start)
    for member, sides in refuted:
        if member.step and not survey.is_mistaken(member):
            earlier = next((step.line for step in work.result.steps[: member.index] if step.verdict == "wrong"), None)
            step = member.step
            work.set_step(
                member, replace(step, follows=earlier) if earlier else _refuted(step, member, sides, survey, lang)
            )
            is_carried |= survey.is_mistaken(member) and mark_followers(work, survey.roles, member)
    return is_carried


def with_advice(survey: Survey, lang: str, *, reveal: bool) -> Result:
    """The verdicts as the student is to read them, with advice on each wrong step."""
    result = survey.work.result
    steps = [_without_line_zero(step, lang) for step in result.steps]
    for link in survey.work.links:
        if link.index is not None and steps[link.index].verdict == "wrong":
            steps[link.index] = with_hint(steps[link.index], link, survey.roles, lang, reveal=reveal)
    return replace(result, steps=tuple(steps))


def _refuted(step: Step, member: WorkMember, sides: tuple[Term, Term], survey: Survey, lang: str) -> Step:
    written, true = survey.roles.factored(sides)
    counterexample = survey.roles.counterexample(Claim(true, written))
    if counterexample is None or member.node is None:
        return replace(step, verdict="unchecked", reason=messages.NO_POINT)
    step = replace(
        step,
        verdict="wrong",
        reason=phrase("false value", lang),
        hint=None,
        mistake="other",
        counterexample=counterexample,
    )
    right = next((text for value, text in survey.roles.problem.written_answers if value == sides[1]), None)
    if right is None or survey.roles.letters():
        return step
    found = terms.mended(member.scope, terms.parsed(right)[0][1], member.node)
    if found is None:
        return replace(step, repair=Repair(member.node.span, right))
    return replace(step, reason=found.reason, mistake=found.mistake, repair=found.repair)


def _without_line_zero(step: Step, lang: str) -> Step:
    """The givens stand before line 1, where the student cannot look them up."""
    wordings = {
        template.format(0): phrase(key, lang)
        for template, key in (
            (messages.FOLLOWS_FROM, "from given"),
            (messages.DOES_NOT_FOLLOW, "not from given"),
            (messages.GRADIENT_IS_ZERO, "given gradient"),
            (messages.ON_LINE, "from given"),
        )
    }
    return replace(
        step,
        reason=wordings.get(step.reason, step.reason),
        assumes=tuple(wordings.get(each, each) for each in step.assumes),
    )


def without_answers(result: Result, progress: Sequence[Progress], lang: str) -> Result:
    """Without the repairs that would hand over an answer, nor the reasons that spell those out."""
    answering = {member.index for found in progress for member in (*found.answering, *found.refuted)}
    steps = (
        replace(step, reason=phrase("withheld", lang), repair=None, fault=None, hint=step.hint or phrase("redo", lang))
        if at in answering and step.verdict == "wrong" and step.repair
        else step
        for at, step in enumerate(result.steps)
    )
    return replace(result, steps=tuple(steps))
