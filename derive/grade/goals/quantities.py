"""Quantities are identified once the expression is worked into the form that was set, and each is given its value.

The checker takes `w = ...` as a definition, so it is here that the value is judged.
"""

from collections.abc import Iterator

from derive.algebra.calculus import degree
from derive.algebra.terms import Term
from derive.grade.checking.rejudging import supposes
from derive.grade.exercise.problem import Quantities
from derive.grade.formulas.comparisons import shaped_like, slope
from derive.grade.formulas.members import EQUALS, WorkMember
from derive.grade.goals.progress import Progress, Stage, Survey, first
from derive.syntax.tree import bare, parts_of


def progress(goal: Quantities, survey: Survey) -> Progress:
    written = survey.written_out()
    sound = [member for member in written if survey.is_sound(member)]
    equal = [member for member in sound if not member.has_conditional and survey.passes(member.term, goal.expression)]
    raw = [member for member in written if goal.has_cancelling_terms and _is_unsimplified(goal, survey, member)]
    raw = [member for member in raw if equal or not _is_density(member.head)]  # restated, and not used
    named = [member for member in survey.work.members if member.before and member.head.name and member.sign in EQUALS]
    named = [member for member in named if not supposes(survey.work, survey.roles, member) or member in sound]
    forms = [member for member in survey.work.members if _is_the_form(goal, survey, member)]
    is_posed = equal or not raw or any(survey.passes(chain[0].term, goal.expression) for chain in survey.work.chains)
    refuted = dict(_false_values(goal, survey, named, forms)) if is_posed and not survey.assuming else {}
    given = {name: _value_of(name, value, survey, named) for name, value in goal.answers.items()}
    found = [member for member in given.values() if member and member.head not in {each.head for each in refuted}]
    own = [member for name, member in given.items() if member and (survey.is_one_goal or member.head.name == name)]
    answering = (*named, *(link for link in survey.work.links if link not in raw))
    confirmed = (*forms, *found, *(each for each in equal if each.before and _is_opaque(each.before)))
    working = [member for member in raw if member in sound]
    stage: Stage = "begun" if (equal and working) or (own and not goal.has_cancelling_terms) else "missed"
    end, used = None, equal if goal.has_cancelling_terms else own
    mistaken = [each for each in named if each.head.name in goal.answers and survey.is_mistaken(each)]
    if len(found) == len(goal.answers):
        is_worked = equal or any(each.before in working for each in working) or _has_slope(goal, survey, sound)
        stage = "asserted" if not working else "reached" if is_worked else "thin"
        end, used = max((*found, *equal[:1]), key=lambda each: each.start), [*working, *used, *found]
    elif (refuted or mistaken) and (raw or not goal.has_cancelling_terms):
        stage, end = "carried", max((*refuted, *mistaken, *own), key=lambda each: each.start)
    elif not refuted and all(any(each.head.name == name for each in named) for name in goal.answers):
        stage = "unrecognised"  # each quantity has a value, and one could be neither verified nor refuted
    stated = (*(found if end else ()), *refuted, *forms, *(each for each in equal if each.before is each.head))
    idle = tuple(link for link in survey.work.links if goal.has_cancelling_terms and not working)
    return Progress(stage, end, tuple(used), answering, confirmed, refuted=refuted, idle=idle, stated=stated)


def _value_of(name: str, value: Term, survey: Survey, named: list[WorkMember]) -> WorkMember | None:
    """The last member that gives the quantity its right value, under the name that was set if possible."""
    latest = sorted(named, key=lambda member: (member.head.name != name, -member.start))
    return first(
        each
        for each in latest
        if survey.is_sound(each) and not each.has("derivative") and survey.passes(each.term, value)
    )


def _is_density(head: WorkMember) -> bool:
    return head.is_label and head.has_conditional


def _is_opaque(member: WorkMember) -> bool:
    """Probabilities or names that the student has not defined, in letters that the givens do not use."""
    return member.has_conditional or member.term is None or (member.is_label and member.before is None)


def _is_unsimplified(goal: Quantities, survey: Survey, member: WorkMember) -> bool:
    """Whether the member is written with a higher power of the variable than the form has."""
    if member.has_conditional and not member.has("transpose", "prime") and r"\mathcal{N}" not in member.names:
        return False
    term = survey.reading(member)
    return term is not None and degree(term, goal.variables) > degree(goal.form, goal.variables)


def _has_slope(goal: Quantities, survey: Survey, members: list[WorkMember]) -> bool:
    """Whether the expression is reached but for a term that does not depend on the variable."""
    variables = [survey.roles.problem.symbols[name] for name in sorted(goal.variables)]

    def test(term: Term) -> bool:
        return all(survey.roles.equal(slope(term, each), slope(goal.expression, each)) for each in variables)

    return any(survey.passes(each.term, goal.expression, test) for each in members if not each.has_conditional)


def _is_the_form(goal: Quantities, survey: Survey, member: WorkMember) -> bool:
    """Whether the member is like `u^T x + c`: the variables, and one new name for each quantity."""
    roles = {name: survey.roles.role_of(name) for name in member.names}
    variables = {name for name, role in roles.items() if role and role.symbols <= goal.variables}
    new = {name for name, role in roles.items() if role is None}
    is_short = member.node is not None and len(parts_of("add", bare(member.node))) == len(goal.answers)
    return is_short and bool(variables) and len(new) == len(goal.answers) == len(member.names - variables)


def _false_values(
    goal: Quantities, survey: Survey, named: list[WorkMember], forms: list[WorkMember]
) -> Iterator[tuple[WorkMember, tuple[Term, Term]]]:
    """The last value that each quantity is given, if it is not the answer."""
    names = set(goal.answers).union(*(form.names for form in forms if survey.is_one_goal))
    claimed = (member for member in named if not supposes(survey.work, survey.roles, member))
    last = {head: member for member in claimed if (head := survey.chain_of(member)[0].name) in names}
    for name, member in last.items():
        term = survey.reading(member)
        if term is None or member.term is None or not survey.roles.knows(member.term) or term.symbols & goal.variables:
            continue
        values = [goal.answers[name]] if name in goal.answers and not survey.is_one_goal else goal.answers.values()
        pairs = [(shaped, value) for value in values if (shaped := shaped_like(term, value))]
        if pairs and not any(survey.roles.equal(*pair) for pair in pairs):
            yield member, pairs[0]
