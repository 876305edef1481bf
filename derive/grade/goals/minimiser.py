"""A minimiser is reached by a gradient set to zero, by completing the square, or by a change of variables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.grade.checking.rejudging import supposes
from derive.grade.checking.symbol_roles import Roles, is_own
from derive.grade.exercise.problem import Minimiser, Quantities, Target
from derive.grade.formulas.comparisons import slope, summands
from derive.grade.formulas.members import WorkMember, is_optimiser
from derive.grade.goals.progress import Progress, Survey, false_ending, first
from derive.steps import terms

_NAMES_THE_METHOD = re.compile(
    r"gradient|d[ée]riv(?:ative|ée|ant|e |ons)|diff[ée]renti|orthogon|\\nabla|\\partial", re.IGNORECASE
)
_DISCLAIMS = re.compile(r"\b(?:not|never|cannot|without|pas|sans)\b|n['’]t\b", re.IGNORECASE)
_LEAD_IN = 600  # characters


def is_objective(goal: Minimiser, roles: Roles, term: Term) -> bool:
    """Whether the term is a multiple of the objective, up to a constant, and so has the same minimiser."""
    if not term.is_scalar or term.indices or goal.variable.name not in term.symbols:
        return False
    return is_slope(goal, roles, slope(term, goal.variable))


def is_slope(goal: Minimiser, roles: Roles, term: Term) -> bool:
    """Whether the term is a multiple of the objective's gradient. For a scalar, whether it is 0 at the answer."""
    if (
        term.shape != goal.variable.shape
        or term.indices
        or goal.variable.name not in term.symbols
        or roles.is_zero(term)
    ):
        return False
    if goal.variable.is_scalar:  # any two numbers are parallel
        return roles.is_zero(_at_answer(goal, term))
    return roles.holds(Claim(term, slope(goal.objective, goal.variable), "parallel"))


def _at_answer(goal: Minimiser, term: Term) -> Term:
    return t.substituted(term, {goal.variable.name: goal.answer})


def progress(goal: Minimiser, survey: Survey, earlier: Sequence[tuple[Target, Progress]]) -> Progress:
    """`earlier` has the goals before this one, with their progress: a square completed for one of them counts."""
    return _Search(goal, survey, earlier).progress()


class _Search:
    def __init__(self, goal: Minimiser, survey: Survey, earlier: Sequence[tuple[Target, Progress]]) -> None:
        self.earlier = earlier
        self.goal, self.survey, self.roles, self.work = goal, survey, survey.roles, survey.work
        self.written = survey.written_out()
        self.sound = [member for member in self.written if survey.is_sound(member)]
        # With several unknowns, the others may have been given their own optima.
        self.values = list(dict.fromkeys([goal.answer, *self.roles.at_solution([goal.answer])]))
        named = [link for link in self._solving() if link.is_label and survey.is_sound(link)]
        offered = sorted([*self.sound, *named], key=lambda member: member.start)
        self.answers = [each for each in offered if any(survey.passes(each.term, value) for value in self.values)]
        # Work that starts by naming the answer is read with that name as the unknown, so that a circle shows.
        self.guesses = frozenset(head.name for each in self.answers if (head := survey.chain_of(each)[0]).name)

    def progress(self) -> Progress:
        solving = tuple(link for link in self.work.links if self._is_unknown(link.head))
        unchecked = (link for link in self.work.links if link.step and link.step.verdict == "unchecked")
        confirmed = tuple(link for link in unchecked if self._is_stationarity(link) or self._restates(link))
        found = self._with_argument() or self._carried(solving) or self._unfinished()
        isolating = (link for link in self.work.links if link.name or (link.before and link.before.name))
        return replace(found, answering=(*solving, *isolating), confirmed=confirmed)

    def _names_unknown(self, head: WorkMember) -> bool:
        is_optimum = head.node is not None and is_optimiser(head.node)
        return is_optimum or (head.name is not None and self.roles.role_of(head.name) == self.goal.variable)

    def _solving(self) -> list[WorkMember]:
        return [link for link in self.work.links if self._names_unknown(link.head)]

    def _by_earlier_part(self) -> tuple[WorkMember, ...]:
        """The member that completes the square for an earlier goal, if one does."""
        squares = (
            found for target, found in self.earlier if isinstance(target, Quantities) and self._is_square(target.form)
        )
        return tuple(found.end for found in squares if found.end and found.stage in ("reached", "asserted"))[:1]

    def _with_argument(self) -> Progress | None:
        if not self.answers or self._is_misstated():
            return None
        for route in (self._by_gradient, self._by_squares, self._by_earlier_part, self._by_substitution):
            if used := route():
                later = [each for each in self.answers if each.start >= used[-1].start]
                end = first(each for each in later if self._names_unknown(each.head)) or first(later) or used[-1]
                if any(self.survey.is_mistaken(each) for each in self._solving()[-1:]) and not self.survey.is_one_goal:
                    return None  # its value was written for another part, and this one ends in a mistake
                return Progress("reached", end, used, refuted=false_ending(self.survey, self.goal.answer, end))
        if link := first(link for link in self.conditions if link.start < self.answers[-1].start):
            return Progress("reached" if link.is_zero or self._is_argued(link) else "thin", self.answers[-1], (link,))
        return None

    def _is_misstated(self) -> bool:
        """Whether the right value stands only under another name, while the unknown is given a false one."""
        is_stated = any(self._names_unknown(each.head) for each in self.answers)
        return not is_stated and bool(self._solving()) and bool(self._false_value(self._solving()[-1]))

    def _carried(self, solving: tuple[WorkMember, ...]) -> Progress | None:
        if refuted := self._false_answer():
            is_worked = bool(self.gradients or self.conditions or self._by_squares())
            is_worked = is_worked or any(found.stage == "carried" for _, found in self.earlier)
            return Progress("carried" if is_worked else "missed", next(iter(refuted)), refuted=refuted)
        if not self.survey.is_one_goal:
            solving = tuple(self._solving())
        mistaken = first(link for link in self.work.links if self.survey.is_mistaken(link))
        if not (mistaken and solving and solving[-1].start >= mistaken.start and not self.rival):
            return None
        chains = (chain for chain in self.work.chains if len(chain) > 1 and chain[1] not in solving)
        end = solving[-1] if self.survey.is_one_goal else next(each for each in solving if each.start >= mistaken.start)
        return Progress("carried", end) if any(map(self._is_working, chains)) else None

    @cached_property
    def rival(self) -> WorkMember | None:
        defined = (each for each in self.written if each.step and each.step.role == "definition")
        scalars = (each for each in defined if each.term and each.term.is_scalar and not each.term.indices)
        whole = (each for each in scalars if each.term and len(each.term.symbols) > 2)
        return None if self.objectives or self.gradients or not self.survey.is_one_goal else first(whole)

    def _is_working(self, chain: list[WorkMember]) -> bool:
        is_solving = chain[1].step is not None and chain[1].step.role == "consequence"
        return (
            is_solving
            or self._is_about_gradient(chain)
            or (len(chain) > 2 and not set(chain).isdisjoint(self.objectives))
        )

    def _unfinished(self) -> Progress:
        if self.answers and not self.rival:
            return Progress("asserted", self.answers[-1], idle=self._idle())
        rewritten = [each for each in self.objectives if each.step and each.step.verdict != "given"]
        begun = self.gradients or self.conditions or rewritten
        return Progress("begun", used=tuple(begun)) if begun else Progress("missed", rival=self.rival)

    def _idle(self) -> tuple[WorkMember, ...]:
        """The objective multiplied out, the answer in other forms, and what is got from the answer but for the cost."""
        stated = self.answers[0].start
        return tuple(
            link
            for link in self.work.links
            if link in self.answers
            or link in self.objectives
            or (link.start > stated and not (link.term and link.term.is_scalar))
        )

    def _false_answer(self) -> dict[WorkMember, tuple[Term, Term]]:
        """A last line that offers a minimiser, where the checker saw a definition or perhaps a condition."""
        offered = (
            self.written if self.survey.is_one_goal else [each for each in self._solving() if each in self.written]
        )
        if self.answers and self.survey.is_one_goal:
            return self._false_value(self._solving()[-1]) if self._is_misstated() else {}
        return self._false_value(offered[-1]) if offered else {}

    def _false_value(self, last: WorkMember) -> dict[WorkMember, tuple[Term, Term]]:
        if not (last.step and last.passage and (head := self.survey.chain_of(last)[0]).name):
            return {}
        is_named = self._is_unknown(head) or terms.speaks_of(last.passage.lead, "optimum")
        is_judged = last.step.verdict != "unchecked" and last.step.role != "definition"
        term = self.survey.reading(last) if is_named and not is_judged and not self.rival else None
        if (
            term is None
            or is_own(term)
            or term.shape != self.goal.answer.shape
            or supposes(self.work, self.roles, last)
        ):
            return {}
        is_no_value = term.symbols & self.goal.variable.symbols or any(
            self.roles.equal(term, each) for each in self.values
        )
        return {} if is_no_value else {last: (term, self.goal.answer)}

    def _is_unknown(self, member: WorkMember) -> bool:
        if member.node and is_optimiser(member.node):
            return member.node.text.startswith(r"\arg")
        if member.name is None:
            return False
        is_solved_for = member.step is not None and member.step.role == "consequence"
        return is_solved_for or member.name in self.guesses or self.roles.role_of(member.name) == self.goal.variable

    def _term(self, member: WorkMember) -> Term | None:
        """The member's term in the unknown, even where the unknown has been defined as the answer."""
        is_defined = any(map(member.is_defined, self.guesses))
        return member.folded(self.guesses) if is_defined else member.term

    def _is_gradient(self, term: Term | None) -> bool:
        return self.survey.passes(term, self.goal.variable, lambda shaped: is_slope(self.goal, self.roles, shaped))

    @cached_property
    def gradients(self) -> list[WorkMember]:
        """The gradient written out, in a chain that says that it is one."""
        chains = [chain for chain in self.work.chains if self._is_about_gradient(chain)]
        members = (member for chain in chains for member in chain if member in self.sound)
        return [member for member in members if self._is_gradient(self._term(member))]

    @cached_property
    def objectives(self) -> list[WorkMember]:
        return [
            member
            for member in self.sound
            if self.roles.fits(member.term, lambda term: is_objective(self.goal, self.roles, term))
        ]

    @cached_property
    def conditions(self) -> list[WorkMember]:
        """Equations such as the normal equations, unless they were got from the answer."""
        links = (
            link
            for link in self.work.links
            if self.survey.is_sound(link) and not self._is_unknown(self.survey.chain_of(link)[0])
        )
        written = (link for link in links if link.before in self.written or link in self.written)
        stationary = (link for link in written if self._is_stationarity(link) and not self._rests_on_answer(link))
        return [link for link in stationary if (sides := link.equation()) and self._is_first_order(t.sub(*sides))]

    def _is_first_order(self, difference: Term) -> bool:
        """Whether `difference = 0` comes from the objective, as not every equation that the minimiser solves does."""
        return self._is_gradient(difference) or self.roles.has_factors(difference)

    def _is_stationarity(self, link: WorkMember) -> bool:
        """Whether the link is an equation that holds at the minimiser, but not everywhere."""
        sides = link.equation()
        name = self.goal.variable.name

        def test(difference: Term) -> bool:
            return (
                name in difference.symbols
                and self.roles.is_zero(_at_answer(self.goal, difference))
                and not self.roles.is_zero(difference)
            )

        return sides is not None and self.survey.passes(t.sub(*sides), self.goal.variable, test)

    def _restates(self, link: WorkMember) -> bool:
        """The objective, its gradient or the answer, after a name that the student never defined."""
        is_named = link.before is not None and link.before.before is None and link.before.term is None
        return link in self.answers or (is_named and (link in self.gradients or link in self.objectives))

    def _rests_on_answer(self, link: WorkMember) -> bool:
        stating = {member.index for member in self.answers}
        return not stating.isdisjoint(self.work.relied_on([link]) - {link.index}) or (
            self.answers[:1] != [] and self.answers[0].start < link.start and not self.gradients
        )

    def _by_gradient(self) -> tuple[WorkMember, ...]:
        """The gradient; then the answer, or the equation that it solves, or a check that it makes the gradient zero."""
        if not self.gradients:
            return ()
        gradient = self.gradients[0]
        if self.answers[-1].start > gradient.start:
            return (gradient,)
        later = (link for link in self.work.links if link.start > gradient.start and self.survey.is_sound(link))
        closing = first(link for link in later if self._is_stationarity(link) or self._checks_answer(link))
        return (gradient, closing) if closing else ()

    def _checks_answer(self, link: WorkMember) -> bool:
        return link.is_zero and link.is_verified and self._is_about_gradient(self.survey.chain_of(link))

    def _is_about_gradient(self, chain: list[WorkMember]) -> bool:
        if any(each.is_derivative for each in chain):
            return True
        is_defined = chain[0].step is not None and chain[0].step.role == "definition"
        return is_defined and self._is_argued(chain[0])

    def _is_argued(self, member: WorkMember) -> bool:
        """Whether the words that lead to it speak of derivatives, or of orthogonality."""
        lead = self.work.result.document.text[max(member.start - _LEAD_IN, 0) : member.start]
        return any(
            _NAMES_THE_METHOD.search(each) and not _DISCLAIMS.search(each) for each in re.split(r"[.!?]\s", lead)
        )

    def _by_squares(self) -> tuple[WorkMember, ...]:
        return tuple(member for member in self.sound if any(map(self._is_square, self._about_answer(member))))[:1]

    def _about_answer(self, member: WorkMember) -> Iterator[Term]:
        """A scalar member's terms, with a symbol like the unknown read as it, the minimiser, or their difference."""
        goal = self.goal
        if member.term is not None and member.term.is_scalar and not member.term.indices:
            points = (goal.variable, goal.answer, t.sub(goal.variable, goal.answer))
            yield from (reading for (reading,), _ in self.roles.readings([member.term], points=points))

    def _is_square(self, term: Term) -> bool:
        """The objective, but for a constant, written in terms that each vanish at the minimiser."""
        varying = [part for part in summands(without_derivatives(term)) if self.goal.variable.name in part.symbols]
        if not varying or any(map(is_own, varying)):
            return False
        is_flat = all(self.roles.is_zero(_at_answer(self.goal, part)) for part in varying)
        return is_flat and is_objective(self.goal, self.roles, t.add(*varying))

    def _by_substitution(self) -> tuple[WorkMember, ...]:
        """The objective rewritten in new symbols, as a problem whose known solution the answer then quotes."""
        for answer in self.answers:
            new = {name for name in answer.names if answer.is_defined(name)} - self.guesses
            for member in (each for each in self.objectives if each.start < answer.start):
                is_factored = all(each.term and self.roles.has_factors(each.term) for each in (answer, member))
                is_verified = member.step is not None and member.step.verdict != "given"
                if is_verified and (is_factored or (len(new) > 1 and new <= member.names)):
                    return (member,)
        return ()
