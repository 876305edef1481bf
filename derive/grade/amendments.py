"""Changes to the checker's steps that only the exercise can justify."""

from collections.abc import Sequence
from dataclasses import replace

from derive import messages
from derive.algebra.claims import Claim
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.grade.advice import advised
from derive.grade.goals.progress import Progress, Survey
from derive.grade.words import phrase
from derive.grade.work import Member
from derive.judge.decide import Refuted, decide
from derive.results import Repair, Result, Step
from derive.steps.terms import counterexample_of


def amended(survey: Survey, progress: Sequence[Progress], lang: str, *, reveal: bool) -> Result:
    """A "definition" that gives a quantity a false value is wrong, unless it carries an earlier mistake."""
    result = survey.work.result
    steps = [_without_line_zero(step, lang) for step in result.steps]
    for member, sides in (item for found in progress for item in found.refuted.items()):
        if (at := member.index) is not None and not survey.is_mistaken(member):
            earlier = next((step.line for step in result.steps[:at] if step.verdict == "wrong"), None)
            steps[at] = (
                replace(steps[at], follows=earlier) if earlier else _refuted(steps[at], member, sides, survey, lang)
            )
    for link in survey.work.links:
        if link.index is not None and steps[link.index].verdict == "wrong":
            steps[link.index] = advised(steps[link.index], link, survey.roles, lang, reveal=reveal)
    return replace(result, steps=tuple(steps))


def _refuted(step: Step, member: Member, sides: tuple[Term, Term], survey: Survey, lang: str) -> Step:
    written, true = survey.roles.factored(sides)
    outcome = decide(Claim(true, written, bounds=survey.roles.problem.bounds))
    if not isinstance(outcome, Refuted) or member.node is None or member.term is None:
        return replace(step, verdict="unchecked", reason=messages.NO_POINT)
    is_as_set = (
        member.term.shape == true.shape and member.term.symbols == written.symbols and not survey.roles.letters()
    )
    return replace(
        step,
        verdict="wrong",
        reason=phrase("false value", lang),
        hint=None,
        mistake="other",
        counterexample=counterexample_of(outcome),
        repair=Repair(member.node.span, term_latex(true)) if is_as_set else None,
    )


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


def withheld(result: Result, progress: Sequence[Progress], lang: str) -> Result:
    """Without the repairs that would hand over an answer, nor the reasons that spell those out."""
    answering = {member.index for found in progress for member in found.answering}
    steps = (
        replace(step, reason=phrase("withheld", lang), repair=None, fault=None, hint=step.hint or phrase("redo", lang))
        if at in answering and step.verdict == "wrong" and step.repair
        else step
        for at, step in enumerate(result.steps)
    )
    return replace(result, steps=tuple(steps))
