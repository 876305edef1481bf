"""A value, such as an expectation or a Hessian, is reached by a chain from the quantity to a worked-out form."""

from collections.abc import Hashable

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.grade.checking.rejudging import supposes
from derive.grade.exercise.problem import Value
from derive.grade.formulas.arrays import stem
from derive.grade.formulas.comparisons import formal, holds, shaped_like, skeleton
from derive.grade.formulas.members import EQUALS, WorkMember, names_in
from derive.grade.goals.progress import Progress, Survey, first
from derive.resolve.names import is_moment
from derive.steps import terms
from derive.syntax.tree import Node, walk

_SLACK = 1.5  # how much longer than the teacher's a formula may be, and still be the same one


def progress(goal: Value, survey: Survey) -> Progress:
    chains = [chain for chain in survey.work.equations if any(_asks(goal, survey, member) for member in chain)]
    answering = tuple(member for chain in chains for member in chain[1:])
    found: list[Progress] = []
    for at, chain in enumerate(chains):
        answers = [member for member in chain if _is_answer(goal, survey, member)]
        if (
            answers
            and all(map(survey.is_sound, chain[1 : max(chain.index(answers[0]) + 1, 2)]))
            and survey.is_sound(answers[0])
        ):
            lines = {member.node for each in chains[: at + 1] for member in each if not _asks(goal, survey, member)}
            found.append(Progress("reached" if len(lines) > 1 else "asserted", answers[-1], tuple(chain), answering))
    if best := next((each for each in found if each.stage == "reached"), None):
        return best
    ends = (chain[-1] for chain in reversed(chains) if any(map(survey.is_mistaken, chain)))
    if end := first(each for each in ends if _is_worked_out(goal, each)):
        return Progress("carried", end, answering, answering)
    if refuted := _false_value(goal, survey, chains):
        return Progress("carried", next(iter(refuted)), answering, answering, refuted=refuted)
    if found:
        return found[0]
    if loose := first(
        each for each in reversed(survey.written_out()) if survey.is_sound(each) and _is_answer(goal, survey, each)
    ):
        return Progress("asserted", loose, answering=answering, is_tied=False)
    begun = tuple(member for member in answering if survey.is_sound(member))
    return Progress("begun" if begun else "missed", used=begun, answering=answering)


def _false_value(goal: Value, survey: Survey, chains: list[list[WorkMember]]) -> dict[WorkMember, tuple[Term, Term]]:
    """The one unchecked link of a chain that ends in another value than the answer."""
    for chain in chains[-1:]:
        unchecked = [link for link in chain[1:] if link.step and link.step.verdict == "unchecked"]
        last = chain[-1]
        if len(unchecked) != 1 or goal.has_moments_left or not _is_worked_out(goal, last) or last.term is None:
            continue
        term = (
            survey.reading(last)
            if survey.roles.knows(last.term) and not supposes(survey.work, survey.roles, last)
            else None
        )
        if term is not None and term.shape == goal.answer.shape and not survey.roles.equal(term, goal.answer):
            return {unchecked[0]: (term, goal.answer)}
    return {}


def _outline(node: Node) -> Hashable:
    """The node's names and moments, which are the same for every way of writing one quantity."""
    moments = sorted(terms.moment_of(part) for part in walk(node) if is_moment(part))
    return frozenset(map(stem, names_in(*terms.without_operators(node)))), tuple(moments)


def _is_like(node: Node, model: Node) -> bool:
    return _outline(node) == _outline(model) and len(walk(node)) <= _SLACK * len(walk(model)) + 2


def _asks(goal: Value, survey: Survey, member: WorkMember) -> bool:
    """Whether the member is the quantity, as yet not worked out."""
    term = member.term
    if member.node is None or term is None:
        return False
    if term.has_derivative and goal.expression.has_derivative and survey.passes(term, goal.answer):
        return True
    if not goal.has_operator and (reading := survey.reading(member)) and skeleton(reading) == skeleton(goal.expression):
        return True
    is_shaped = [size.constant == 1 for size in term.shape] == [size.constant == 1 for size in goal.answer.shape]
    is_derivative = member.has("derivative") or any(part.kind == "derivative" for part in walk(goal.written[0]))
    if not is_shaped or is_derivative or not _is_like(member.node, goal.written[0]):
        return False
    # Without a moment to go by, the same names may well make another quantity, as in f(a) and f(x) - f(a).
    if goal.has_operator or member.node == goal.written[0]:
        return True
    return any(survey.roles.equal(each, goal.expression) for each in survey.roles.at_estimates(term))


def _is_worked_out(goal: Value, member: WorkMember) -> bool:
    if member.node is None or member.sign not in ("", *EQUALS):
        return False
    if goal.has_moments_left:
        return _is_like(member.node, goal.written[1])
    is_open = member.has_moment or member.has("derivative") or (member.term is not None and member.term.has_derivative)
    return not is_open and member.names.isdisjoint(goal.named)


def _is_answer(goal: Value, survey: Survey, member: WorkMember) -> bool:
    if not _is_worked_out(goal, member):
        return False
    if goal.has_moments_left:  # a verified chain has shown that it has the right value
        return member.step is not None
    if survey.passes(member.term, goal.answer):
        return goal.has_operator or _is_simplified(goal, survey.reading(member))
    has_estimate = not survey.roles.problem.estimates.keys().isdisjoint(walk(goal.written[1]))
    if not has_estimate or goal.has_operator or member.term is None:
        return False
    return any(
        survey.roles.equal(term, goal.answer) and _is_simplified(goal, term)
        for term in survey.roles.at_estimates(member.term)
    )


def _is_simplified(goal: Value, term: Term | None) -> bool:
    """Whether the term, which equals the answer, is more than the quantity with its definitions put in."""
    term = term and shaped_like(term, goal.answer)
    if term is None:
        return False
    ours, theirs = formal([term, goal.answer])
    if holds(Claim(ours, theirs)):
        return True
    is_short = len(list(t.subterms(term))) <= _SLACK * len(list(t.subterms(goal.answer)))
    return not goal.is_shown and is_short and skeleton(term) != skeleton(goal.expression)
