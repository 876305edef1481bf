"""A gradient is reached once it is written without derivatives, after some working."""

from collections.abc import Sequence
from math import inf

from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.grade.exercise.problem import Gradient
from derive.grade.formulas.comparisons import length, skeleton, slope
from derive.grade.formulas.members import WorkMember
from derive.grade.goals.progress import Progress, Stage, Survey, false_ending, first


def progress(goal: Gradient, survey: Survey) -> Progress:
    chains = survey.work.chains
    whole = [chain for chain in chains if any(_asks_for_gradient(goal, survey, member) for member in chain[:2])]
    answering = tuple(member for chain in whole for member in chain[1:])
    sound = [member for member in survey.written_out() if survey.is_sound(member)]
    answers = [member for member in sound if survey.passes(member.term, goal.answer)]
    confirmed = tuple(each for each in answers if each.before and not each.before.before and not each.before.term)
    last = max((member.start for member in (*answers, *answering)), default=inf)
    others = (chain for chain in chains if chain not in whole and set(chain).isdisjoint(answers))
    lemmas = [chain[-1] for chain in others if chain[-1].start < last and _is_lemma(goal, chain)]
    direct = [member for member in sound if _rewrites_objective(goal, survey, member)]
    direct += [member for member in answering if _shows_working(goal, member, member in answers)]
    used = tuple(filter(survey.is_sound, [*lemmas, *direct]))
    is_mistaken = any(map(survey.is_mistaken, (*answering, *lemmas)))
    stage: Stage
    rival = None
    if answers and _is_enough(goal, survey, used, lemmas):
        stage = "reached"
    elif answering and is_mistaken and (lemmas or direct or len(answering) > 1 or not survey.is_one_goal):
        stage = "carried"
    elif answers:
        stage = "thin" if used else "asserted"
    else:
        rival = _rival(goal, survey) if survey.is_one_goal else None
        stage = "begun" if used and not rival else "missed"
    end = (
        answering[-1]
        if stage == "carried"
        else first(reversed([*answers, *(each for each in answers if each in answering)]))
    )
    is_tied = end is None or end in answering or end in confirmed
    refuted = false_ending(survey, goal.answer, end) if stage == "reached" else {}
    return Progress(stage, end, used, answering, confirmed, rival, refuted, is_tied=is_tied, idle=_idle(survey, used))


def _idle(survey: Survey, used: Sequence[WorkMember]) -> tuple[WorkMember, ...]:
    """Derivatives that were looked at, and found to be no step towards this one."""
    return tuple(link for link in survey.work.links if link.head.has_derivative and link not in used)


def _is_enough(goal: Gradient, survey: Survey, used: Sequence[WorkMember], lemmas: Sequence[WorkMember]) -> bool:
    """Whether the working is more than one general fact, such as the sigmoid's derivative."""
    return len(used) > 1 or any(each not in lemmas or _has_every_symbol(goal, survey, each) for each in used)


def _is_lemma(goal: Gradient, chain: list[WorkMember]) -> bool:
    """The derivative of a part, or of the negative of the whole; but not a Hessian, nor a part that is no obstacle."""
    end = chain[-1]
    is_judged = end.step is not None and end.step.verdict not in ("given", "unchecked")
    is_hessian = end.term is not None and end.term.is_matrix and not goal.answer.is_matrix
    is_idle = _has_function(goal.objective) and not any(_has_function(each.term) for each in chain)
    return is_judged and not is_hessian and not is_idle and any(each.has_derivative for each in chain)


def _rewrites_objective(goal: Gradient, survey: Survey, member: WorkMember) -> bool:
    sides = member.equation() if member.is_verified else None
    return sides is not None and skeleton(sides[0]) != skeleton(sides[1]) and survey.passes(member.term, goal.objective)


def _asks_for_gradient(goal: Gradient, survey: Survey, member: WorkMember) -> bool:
    if not member.is_derivative:
        return False
    return member.term is None or survey.passes(member.term, slope(goal.objective, goal.variable))


def _shows_working(goal: Gradient, member: WorkMember, is_answer: bool) -> bool:
    """Whether the member has the chain rule half applied, or is the answer with terms that have yet to cancel."""
    if member.term is None or member.is_zero:
        return False
    if t.has_derivative(member.term):
        return member.term.op not in ("gradient", "derivative")
    return is_answer and length(member.term) > length(goal.answer)


def _has_every_symbol(goal: Gradient, survey: Survey, member: WorkMember) -> bool:
    """Whether its chain starts with as many symbols as the objective has, as that of one example's loss does."""
    head = survey.chain_of(member)[0].term
    return head is not None and len(head.symbols) >= len(goal.objective.symbols)


def _has_function(term: Term | None) -> bool:
    return term is not None and any(part.op in ("map", "det") for part in t.subterms(term))


def _rival(goal: Gradient, survey: Survey) -> WorkMember | None:
    """The sum that the student took for the objective, if none of their sums is the one that was set."""
    scalars = [each for each in survey.written_out() if each.term and each.term.is_scalar and not each.term.indices]
    sums = [each for each in scalars if each.term and any(part.op == "sum" for part in t.subterms(each.term))]
    return None if any(survey.passes(each.term, goal.objective) for each in sums) else first(sums)
