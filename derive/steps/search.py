"""One best-first search over the readings of a statement, for one under which it holds.

It starts from the two sides alone. Each reading that fails offers choices that could be taken another way: a guessed
shape, an ambiguity, a definition to unfold, an equation to apply, a premise. The cheapest is tried next.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, product
from typing import TYPE_CHECKING

from derive import messages
from derive.algebra.claims import Claim
from derive.algebra.terms import IllShaped
from derive.budget import EVALUATION_WORK, SCREENING_WORK, STEP_WORK, Budget
from derive.elaborate.claims import Elaborated, Statement
from derive.elaborate.elaborator import FORGET, Elaborator
from derive.elaborate.reading import PREMISES, Choice, Choices, Clash, Reading, Unreadable
from derive.judge.decide import Outcome, Proved, Refuted, Sampled, Undecided, decide
from derive.message import codes_of
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import MOMENTS, Name, name_of, names_in, size_of, without_fonts
from derive.resolve.scope import Scope
from derive.steps.edits import doubled_terms
from derive.syntax.tree import ZERO, Node, bare, is_zero, walk

if TYPE_CHECKING:
    from derive.steps.repairs import Fix

_MAY_REMOVE = frozenset(
    (
        "mean",
        "evaluate",
        "moments",
        "random",
        "slip",
        "entry",
        "range",
        "constant",
        "density",
        "probability",
        "stated probability",
        "expectation as sum",
        "pi",
        "identity",
        "basis",
        "liberty",
        "fonts",
        "limit",
        "parameters",
    )
)
_BY_EQUATIONS = ("use", "unfold", "premises", "parts", "moments", "stated probability")
_GUESSES = ("probability", "random", "kind", "refit", "call", "forget")
_OF_UNREAD_PARTS = codes_of([messages.UNKNOWN_SIGN, messages.NOT_AN_EXPRESSION])
_READINGS_IF_STRANDED = 6
_MOST_SLIPS = 4
_LATELY = 6  # sentences
_ELABORATION_WORK, _WORK_A_NODE = 300, 8  # what one reading counts for, in operations of the judge


@dataclass(frozen=True)
class Premises:
    """Relations that a statement may follow from, the stems that they are solved for, and the cost of using them."""

    hypotheses: tuple[Hypothesis, ...]
    unknowns: frozenset[str]
    cost: float


@dataclass(eq=False)
class Attempt:
    """One reading of a statement, and what the judge made of it."""

    statement: Statement
    reading: Reading
    elaborated: Elaborated | None
    outcome: Outcome | Clash | Unreadable
    cost: float = 0

    @property
    def holds(self) -> bool:
        return isinstance(self.outcome, Proved | Sampled)

    @property
    def is_all_zero(self) -> bool:
        """Whether it holds with both sides at zero."""
        return isinstance(self.outcome, Proved | Sampled) and self.outcome.both_zero

    @property
    def clash(self) -> Clash | None:
        return self.outcome if isinstance(self.outcome, Clash) else None

    @property
    def claim(self) -> Claim | None:
        if isinstance(self.outcome, Refuted) and self.elaborated and len(self.elaborated.claims) > 1:
            return self.outcome.trials.claim
        return self.elaborated.claims[0] if self.elaborated else None

    @cached_property
    def one_sided(self) -> frozenset[str]:
        """The symbols that one side has, and neither the other side nor a premise."""
        if self.claim is None:
            return frozenset()
        left, right, *others = (term.symbols for term in self.claim.terms)
        if others:
            return (left | right).difference(*others)
        return left ^ right

    @property
    def relations(self) -> list[tuple[Relation, Hypothesis]]:
        return [(each.says, each) for each in self.reading.cited if isinstance(each.says, Relation)]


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
        tried = 0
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
            if not taken and _is_stranded(attempt, premises):
                most = min(most, _READINGS_IF_STRANDED)
            if is_repeat and attempt.elaborated:
                continue
            found.failures.append(attempt)
            distance = 1.5 * (attempt.elaborated is None) + 0.35 * min(len(attempt.reading.unshared), 5)
            moves = list(_moves(attempt, premises))
            if attempt.holds:  # only a doubt stands in its way, which one of these may remove
                moves = [move for move in moves if any(choice.topic == "parameters" for choice in move[0])]
            if not taken and _may_be_stale(attempt, self.elaborator.forgetful_scope(statement)):
                moves.append(({FORGET: "yes"}, 0.3))
            if not taken and attempt.clash and _may_start_afresh(attempt, attempt.clash):
                moves.append(({FORGET: "all"}, 0.35))
            for changes, price in moves:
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


def _is_stranded(attempt: Attempt, premises: Sequence[Premises]) -> bool:
    """Whether one side has a symbol that no equation speaks of, and that nothing on its side can make vanish."""
    reading, elaborated = attempt.reading, attempt.elaborated
    if (
        elaborated is None
        or not isinstance(attempt.outcome, Refuted)
        or any(choice.topic in _MAY_REMOVE for choice in reading.offers)
    ):
        return False
    names = [elaborated.variables[label] for label in attempt.one_sided if label in elaborated.variables]
    solved = {stem for each in premises[:1] if each.cost < 1 for stem in each.unknowns}
    return any(name.stem not in solved and not next(reading.scope.said(Relation, name.stem), None) for name in names)


def _may_be_stale(attempt: Attempt, forgetful: Scope) -> bool:
    """Whether the first reading was shaped by something remote: a definition that it had to unfold, or a shape."""
    scope, statement = attempt.reading.scope, attempt.statement
    names = [*names_in(statement.left), *names_in(statement.right)]
    shapes = [
        shape[1]
        for name in names
        if (shape := scope.shape(name))
        and (not attempt.elaborated or (shape[0].kind, shape[1].origin) == ("matrix", "guessed"))
    ]
    return any(map(forgetful.has_forgotten, (*shapes, *(each for _, each in attempt.relations))))


def _may_start_afresh(attempt: Attempt, clash: Clash) -> bool:
    """Whether shapes clash in a statement that shows no arrays, and whose letters were not declared just before."""
    scope, sides = attempt.reading.scope, (attempt.statement.left, attempt.statement.right)
    names = [name for side in sides for name in names_in(side) if name.stem in clash.stems]
    shapes = [shape[1] for name in (*names, *map(Name, clash.stems)) if (shape := scope.shape(name))]
    said = (*shapes, *(each for name in names for each in scope.facts(name).values()))
    is_fresh = any(each.origin == "stated" and scope.sentences_since(each) <= _LATELY for each in said)
    parts = [part for side in sides for part in walk(side)]
    has_moments = any(part.text in MOMENTS for part in parts)
    return not (is_fresh or has_moments or any(part.kind in ("transpose", "prime", "derivative") for part in parts))


def _is_stated(scope: Scope, clash: Clash) -> bool:
    return all(scope.is_declared(Name(stem)) for stem in clash.stems)


def _restated(attempt: Attempt) -> Hypothesis | None:
    sides = {without_fonts(bare(side)) for side in (attempt.statement.left, attempt.statement.right)}
    for says, hypothesis in attempt.relations:
        if not hypothesis.is_sound and sides == {
            without_fonts(bare(says.left)),
            without_fonts(bare(says.right)),
        }:
            return hypothesis
    return None


def _moves(attempt: Attempt, premises: Sequence[Premises]) -> Iterator[tuple[Choices, float]]:
    """Each choice that could be taken another way, with the option and its cost."""
    outcome, taken = attempt.outcome, attempt.reading.taken
    unshared = [
        choice
        for choice, name in attempt.reading.folded.items()
        if name.key in attempt.reading.unshared and choice not in taken
    ]
    if unshared:  # a name that only one side has must be unfolded, if it is to go
        yield dict.fromkeys(unshared, "yes"), 0.4
        yield from (({choice: "yes"}, 0.9) for choice in unshared)
    for choice, offer in attempt.reading.offers.items():
        if choice in taken or choice.topic == "slip" or (choice.topic == "parts" and taken.keys() - {FORGET}):
            continue
        options: Sequence[str] = offer.options[1:]
        cost = offer.cost
        if isinstance(outcome, Clash):
            is_named = not outcome.stems.isdisjoint(choice.subject.split()[:-1] or [choice.subject])
            if choice.topic in ("kind", "resize", "entry"):
                options, cost = (options, 0.4) if is_named else (options[:1], 2.5)
                cost -= 0.3 * (is_named and offer.options[0] == "matrix" and outcome.has_scalar)
                cost += 0.4 * (offer.options[0] == "scalar")
                options = sorted(options, key=lambda kind: kind != "scalar" or not outcome.has_scalar)
            elif choice.topic == "parts" and _is_stated(attempt.reading.scope, outcome):
                continue  # what is ill-shaped on both sides is no less so
            elif choice.topic == "all scalars":
                cost = 0.3
            elif choice.topic in ("use", "keep", "custom", "moments", "random", "probability"):
                cost += 1.5
        elif choice.topic == "kind" and not isinstance(outcome, Unreadable):
            options, cost = (
                [
                    option
                    for option in options[:2]
                    if option == "scalar" or (option == "matrix" and "|" in str(attempt.reading.gaps))
                ],
                2.5,
            )
        elif choice.topic in ("resize", "size below") or (
            choice.topic == "parts" and isinstance(outcome, Refuted) and not attempt.reading.gaps
        ):
            continue
        forced = (
            {Choice("forced", choice.subject): "yes"} if isinstance(outcome, Clash) and choice.topic == "kind" else {}
        )
        yield from (({choice: option, **forced}, cost + 0.15 * at) for at, option in enumerate(options))
    if PREMISES not in taken and attempt.elaborated:
        is_of_moments = messages.UNKNOWN_MOMENTS in attempt.reading.gaps  # a premise does not reach under an E
        yield from (({PREMISES: str(at)}, each.cost + 1.5 * is_of_moments) for at, each in enumerate(premises))
