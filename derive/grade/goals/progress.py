"""What the goal logic is given, and what it finds."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.grade.checking.symbol_roles import Roles, is_own
from derive.grade.formulas.comparisons import shaped_like
from derive.grade.formulas.members import Work, WorkMember

Stage = Literal[
    "reached",
    "thin",  # true and not merely asserted, but a person must say whether the working is enough
    "unrecognised",  # there is work, but we could not tell whether it gets there
    "asserted",
    "carried",  # worked to an end, through a mistake
    "begun",
    "missed",
]


_OFFERS_THE_RESULT = re.compile(r"\b(?:answer|result|réponse|résultat)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Progress:
    """How far the work gets towards one goal, and the members that show it."""

    stage: Stage
    end: WorkMember | None = None  # where the goal, or what was taken for it, is stated
    used: tuple[WorkMember, ...] = ()  # the working that it rests on
    answering: tuple[WorkMember, ...] = ()  # a repair of these would give the answer away
    confirmed: tuple[WorkMember, ...] = ()  # links that are true of the problem, whatever the checker could tell
    rival: WorkMember | None = None  # an objective that the student put in place of the one that was set
    refuted: Mapping[WorkMember, tuple[Term, Term]] = field(default_factory=dict)  # false "definitions", and the truth
    is_tied: bool = True  # the result is said to be the quantity that was asked for, and does not merely equal it
    idle: tuple[WorkMember, ...] = ()  # links that were recognised, and are no argument for the result
    stated: tuple[WorkMember, ...] = ()  # the other members that state a part of the result

    @property
    def results(self) -> tuple[WorkMember, ...]:
        return (*self.stated, *([self.end] if self.end else ()))

    @property
    def members(self) -> tuple[WorkMember, ...]:
        return (*self.used, *self.results)


@dataclass(frozen=True)
class Survey:
    """A checked submission, with the given symbol that each of the student's stands for. Goals are sought in it."""

    work: Work
    roles: Roles
    assuming: frozenset[int]  # the steps that need more than is given
    is_one_goal: bool
    _readings: dict[WorkMember, Term | None] = field(default_factory=dict)

    def is_sound(self, member: WorkMember) -> bool:
        """Whether its step, if it has one, is not wrong, carries no mistake, and assumes only what is given."""
        step = member.step
        return step is None or not (step.verdict == "wrong" or step.follows or member.index in self.assuming)

    def is_mistaken(self, member: WorkMember) -> bool:
        """Whether its step is wrong, or carries an earlier mistake."""
        return member.step is not None and (member.step.verdict == "wrong" or member.step.follows is not None)

    def passes(self, term: Term | None, model: Term, test: Callable[[Term], bool] | None = None) -> bool:
        """Whether the term equals the model, or passes a test; as it stands, transposed, or entry by entry."""

        def passing(reading: Term) -> bool:
            shaped = None if is_own(reading) else shaped_like(reading, model)
            return shaped is not None and (test(shaped) if test else self.roles.equal(shaped, model))

        could_fit = (
            term is not None
            and term.is_matrix == model.is_matrix
            and (term.is_scalar == model.is_scalar or term.indices)
        )
        return bool(could_fit) and self.roles.fits(term, passing)

    def written_out(self) -> list[WorkMember]:
        """The members that give a value, where others only name it or ask for its derivative."""
        members = self.work.members
        return [
            each
            for each in members
            if not each.is_label and each.term and not t.has_derivative(each.term) and not each.is_zero
        ]

    def reading(self, member: WorkMember) -> Term | None:
        """The member's term in the exercise's symbols, as far as the roles are settled. None if it has no term."""
        if member not in self._readings:
            terms = self.roles.plainly([member.term]) if member.term is not None else None
            self._readings[member] = terms[0] if terms else None
        return self._readings[member]

    def chain_of(self, member: WorkMember) -> list[WorkMember]:
        return next(chain for chain in self.work.chains if member in chain)


def false_ending(survey: Survey, answer: Term, end: WorkMember | None) -> dict[WorkMember, tuple[Term, Term]]:
    """The last line, with its value and the true one, if it follows `end` and offers another value as the answer."""
    last = survey.work.members[-1]
    if not (
        survey.is_one_goal and end and last.start > end.start and last.head.name and last.head.passage and last.step
    ):
        return {}
    if last.step.role != "definition" or not _OFFERS_THE_RESULT.search(last.head.passage.lead.rpartition("\n")[2]):
        return {}
    term = survey.reading(last) if last.term is not None and survey.roles.knows(last.term) else None
    is_false = term is not None and term.shape == answer.shape and not survey.roles.equal(term, answer)
    return {last: (term, answer)} if term is not None and is_false else {}


def first(members: Iterable[WorkMember]) -> WorkMember | None:
    return next(iter(members), None)
