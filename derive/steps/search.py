"""One best-first search over the readings of a statement, for one under which it holds.

It starts from the two sides alone. Each reading that fails offers choices that could be taken another way: a guessed
shape, an ambiguity, a definition to unfold, an equation to apply, a premise. The cheapest is tried next.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from typing import TYPE_CHECKING

from derive import messages
from derive.algebra.claims import Claim
from derive.algebra.terms import IllShaped
from derive.budget import EVALUATION_WORK, SCREENING_WORK, STEP_WORK, Budget
from derive.elaborate.claims import Statement
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.reading import PREMISES, Choice, Choices, Clash, Reading, Unreadable
from derive.judge.decide import Outcome, Proved, Refuted, Sampled, Undecided, decide
from derive.message import codes_of
from derive.resolve.hypotheses import Hypothesis
from derive.resolve.names import name_of, size_of, without_fonts
from derive.resolve.scope import Scope
from derive.steps.attempts import Attempt, Premises
from derive.steps.edits import doubled_terms
from derive.steps.moves import is_stranded, moves_from
from derive.syntax.tree import ZERO, Node, bare, is_zero

if TYPE_CHECKING:
    from derive.steps.repairs import Fix

_BY_EQUATIONS = ("use", "unfold", "premises", "parts", "moments", "stated probability")
_GUESSES = ("probability", "random", "kind", "refit", "call", "forget")
_OF_UNREAD_PARTS = codes_of([messages.UNKNOWN_SIGN, messages.NOT_AN_EXPRESSION])
_READINGS_IF_STRANDED = 6
_MOST_SLIPS = 4
_ELABORATION_WORK, _WORK_A_NODE = 300, 8  # what one reading counts for, in operations of the judge


@dataclass
class Found:
    """`holding` verifies the statement. `hint` would, but for a guess that the text does not support."""

    holding: Attempt | None = None
    hint: Attempt | None = None
    restated: Hypothesis | None = None  # an unverified equation of which the statement is a copy
    failures: list[Attempt] = field(default_factory=list)
    lead: "Fix | None" = None  # a repair that works, whether or not it shows the statement to be wrong


class Search:
    """All the searches for one step share a budget."""

    def __init__(self, elaborator: Elaborator) -> None:
        self.elaborator = elaborator
        self.budget = Budget(STEP_WORK)
        self._decided: dict[tuple[Claim, ...], Outcome] = {}

    @property
    def is_exhausted(self) -> bool:
        return self.budget.left <= 0

    def attempt(self, statement: Statement, taken: Choices, *, screen_only: bool = False) -> Attempt:
        """Reads and judges. With `screen_only`, agreement at one point is taken for holding."""
        reading = Reading(self.elaborator.scope, taken)
        self.budget.left -= _ELABORATION_WORK
        try:
            elaborated = self.elaborator.read(statement, reading)
        except (Clash, Unreadable) as error:
            return Attempt(statement, reading, None, error.with_traceback(None))
        except IllShaped:
            return Attempt(statement, reading, None, Unreadable(messages.SHAPES_UNKNOWN))
        self.budget.left -= _WORK_A_NODE * sum(map(size_of, elaborated.sides))
        outcome = self._decided.get(elaborated.claims)
        if outcome is None:
            outcome = self._judged(elaborated.claims, quick=True)
            needs_proof = (
                outcome == Undecided("no point")
                and bool(elaborated.claims[0].premises)
                and (PREMISES not in taken or _may_follow(elaborated.claims[0]))
                and not (screen_only and len(reading.unshared) > 0)
            )
            if needs_proof or (
                not screen_only
                and (isinstance(outcome, Sampled) or (outcome == Undecided("too much work") and not taken))
            ):
                outcome = self._judged(elaborated.claims, quick=False)
            if not (screen_only and isinstance(outcome, Sampled)):
                self._decided[elaborated.claims] = outcome
        return Attempt(statement, reading, elaborated, outcome)

    def _judged(self, claims: Sequence[Claim], *, quick: bool) -> Outcome:
        """The first failure, or else the weakest success."""
        outcomes = []
        for claim in claims:
            budget = Budget(SCREENING_WORK if quick else EVALUATION_WORK)
            outcomes.append(decide(claim, budget, quick=quick))
            self.budget.left -= min(budget.spent, budget.operations if quick else SCREENING_WORK)
            if not isinstance(outcomes[-1], Proved | Sampled):
                return outcomes[-1]
        return next((outcome for outcome in outcomes if isinstance(outcome, Sampled)), outcomes[0])

    def run(
        self, statement: Statement, premises: Sequence[Premises] = (), *, most: int = 40, start: Choices | None = None
    ) -> Found:
        """Tries at most `most` readings, each of which keeps the choices of `start`."""
        found, order = Found(), count()
        frontier: list[tuple[float, int, float, Choices]] = [(0, next(order), 0, start or {})]
        seen: set[frozenset[tuple[Choice, str]]] = {frozenset()}
        results: set[object] = set()
        tried, forgetful = 0, self.elaborator.forgetful_scope(statement)
        while (
            frontier and len(found.failures) < most and tried < 2 * most and not (self.is_exhausted and found.failures)
        ):
            _, _, cost, taken = heapq.heappop(frontier)
            attempt = self.attempt(with_premises(statement, premises, taken), taken)
            attempt.cost = cost
            if attempt.holds and not attempt.reading.doubts:
                found.restated = _restated(attempt) or found.restated
                if not _restated(attempt) and self.can_fail(attempt):
                    found.holding = self._pruned(attempt)
                    return found
            elif attempt.holds:
                found.hint = found.hint or attempt
            identity = (
                attempt.elaborated.claims if attempt.elaborated else (str(attempt.outcome), attempt.reading.unshared)
            )
            is_repeat, tried = identity in results, tried + 1
            results.add(identity)
            if not taken and is_stranded(attempt, premises):
                most = min(most, _READINGS_IF_STRANDED)
            if is_repeat and attempt.elaborated:
                continue
            found.failures.append(attempt)
            distance = 1.5 * (attempt.elaborated is None) + 0.35 * min(len(attempt.reading.unshared), 5)
            for changes, price in moves_from(attempt, premises, forgetful):
                further = {**taken, **changes}
                if (key := frozenset(further.items())) not in seen:
                    seen.add(key)
                    heapq.heappush(frontier, (cost + price + distance, next(order), cost + price, further))
        found.holding = self._as_slip(statement, found.failures) if most > _READINGS_IF_STRANDED else None
        return found

    def can_fail(self, attempt: Attempt) -> bool:
        """The control: hypotheses that also verify the statement with a term doubled have wiped that term out."""
        outcome, statement = attempt.outcome, attempt.statement
        assert attempt.elaborated is not None and isinstance(outcome, Proved | Sampled)
        has_zero_side = is_zero(statement.left) or is_zero(statement.right)
        is_guessed = bool(attempt.reading.gaps) and any(choice.topic in _GUESSES for choice in attempt.reading.taken)
        is_guessed |= isinstance(outcome, Sampled)  # the trials may have missed where it is not zero
        if outcome.both_zero and (attempt.elaborated.has_idle_derivative or is_guessed) and not has_zero_side:
            return False
        if outcome.both_zero and _differentiates_a_member(statement.left, self.elaborator.scope):
            return False
        forgetful = self.elaborator.scope.forgetfully(True)
        may_wipe_out = any(
            says.role == "condition"
            or (
                says.right.kind in ("number", "name")
                if says.role == "definition"
                else not hypothesis.is_sound or forgetful.has_forgotten(hypothesis)
            )
            for says, hypothesis in attempt.relations
        )
        may_wipe_out |= outcome.both_zero and bool(attempt.relations)
        if not may_wipe_out or attempt.elaborated.claims[0].relation != "=":
            return True
        return not any(
            self._is_wiped_out(attempt, term, side) and not self._is_zero_in_itself(attempt, side)
            for term, side in doubled_terms(statement.right)
        )

    def _is_zero_in_itself(self, attempt: Attempt, doubled: Node) -> bool:
        """Whether the term that was doubled leaves the side as it was, with no help from the document's equations."""
        statement = Statement(attempt.statement.right, "=", doubled, attempt.statement.neighbours)
        return self.attempt(statement, _without_equations(attempt)).holds  # one point may agree by chance

    def _is_wiped_out(self, attempt: Attempt, term: Node, doubled: Node) -> bool:
        statement, taken = attempt.statement, attempt.reading.taken
        screened = self.attempt(replace(statement, right=doubled), taken, screen_only=True)
        if screened.outcome == Undecided("no point"):
            return self.attempt(replace(statement, left=term, right=ZERO), taken).holds
        return screened.holds and self.attempt(screened.statement, taken).holds

    def _as_slip(self, statement: Statement, failures: Sequence[Attempt]) -> Attempt | None:
        """One of the closest readings again, with one name taken for another that looks like it."""
        refuted = [
            each
            for each in failures
            if isinstance(each.outcome, Refuted)
            and not (each.reading.doubts or each.statement.premises)
            and _OF_UNREAD_PARTS.isdisjoint(codes_of(each.reading.gaps))
        ]
        slips = [
            (choice, option)
            for each in refuted[:1]
            for choice, offer in each.reading.offers.items()
            if choice.topic == "slip"
            for option in offer.options[1:]
        ]
        for failure, (choice, option) in product(
            sorted(refuted, key=lambda each: len(each.one_sided))[:_MOST_SLIPS], slips[:_MOST_SLIPS]
        ):
            taken = {**failure.reading.taken, choice: option}
            if (
                self.attempt(statement, taken, screen_only=True).holds
                and (attempt := self.attempt(statement, taken)).holds
            ):
                return attempt if not attempt.reading.doubts and self.can_fail(attempt) else None
        return None

    def plainest(self, attempt: Attempt) -> Attempt:
        """The attempt without the document's equations, if it holds without them."""
        plainer = self.attempt(attempt.statement, _without_equations(attempt)) if attempt.relations else attempt
        is_alone = not attempt.statement.premises and plainer.holds and not plainer.reading.doubts
        return plainer if is_alone and self.can_fail(plainer) else attempt

    def _pruned(self, attempt: Attempt) -> Attempt:
        """Without the doubtful definitions that unfolding everything has drawn in needlessly."""
        for says, hypothesis in attempt.relations:
            if says.role == "definition" and (says.mistake is not None or hypothesis.origin in ("written", "suspect")):
                simpler = self.attempt(
                    attempt.statement, {**attempt.reading.taken, Choice("keep", f"{hypothesis.time}>"): "yes"}
                )
                attempt = simpler if simpler.holds and not simpler.reading.doubts else attempt
        return attempt


def with_premises(statement: Statement, premises: Sequence[Premises], taken: Choices) -> Statement:
    """The statement with the premises that were chosen, if there is a choice. It may already have its own."""
    if PREMISES not in taken or not premises:
        return statement
    chosen = premises[int(taken[PREMISES])]
    return replace(statement, premises=chosen.hypotheses, unknowns=chosen.unknowns)


def _may_follow(claim: Claim) -> bool:
    """Whether its premises speak of each symbol that only one side has."""
    left, right, *others = (term.symbols for term in claim.terms)
    return not (left ^ right).difference(*others)


def _without_equations(attempt: Attempt) -> Choices:
    return {choice: option for choice, option in attempt.reading.taken.items() if choice.topic not in _BY_EQUATIONS}


def _differentiates_a_member(side: Node, scope: Scope) -> bool:
    """As dh_3/dh_1 does, in a family that is defined. It is zero only because the recurrence was not followed."""
    side = bare(side)
    names = [name_of(bare(arg)) for arg in side.args] if side.kind == "derivative" else []
    stems = {name.stem if name and name.indices else "" for name in names}
    return len(stems) == 1 and next(scope.definitions(stems.pop()), None) is not None


def _restated(attempt: Attempt) -> Hypothesis | None:
    sides = {without_fonts(bare(side)) for side in (attempt.statement.left, attempt.statement.right)}
    for says, hypothesis in attempt.relations:
        if not hypothesis.is_sound and sides == {
            without_fonts(bare(says.left)),
            without_fonts(bare(says.right)),
        }:
            return hypothesis
    return None
