"""Records what each link adds to the hypotheses, and offers the latest equations to the links after it."""

from dataclasses import replace
from functools import partial

from derive import messages
from derive.elaborate.claims import EQUALS
from derive.resolve.hypotheses import HasShape, Hypothesis, Origin, Relation
from derive.resolve.names import is_moment
from derive.resolve.resolver import Resolver
from derive.steps import asides, premises, roles
from derive.steps.attempts import Attempt, Premises
from derive.steps.links import Link
from derive.steps.open_chains import Judged, OpenChain
from derive.steps.premises import WorkedGradient
from derive.syntax.tree import Node, bare, bracketed, is_zero

_RECENT, _GRADIENTS, _STATIONARY = 8, 3, 4  # how many of each are looked back on
_GRADIENT_LASTS = 120  # hypotheses
_RECORDED = ("=", "<", ">", r"\le", r"\ge")


class Ledger:
    """The equations that a step may be drawn from. The hypotheses themselves are in the resolver's store."""

    def __init__(self) -> None:
        self.recent: list[Hypothesis] = []  # the last equation of each chain, the latest last
        self.gradients: list[WorkedGradient] = []
        self.unknowns: list[tuple[frozenset[str], Hypothesis]] = []  # of each derivative that was set to zero
        self.goals: list[Hypothesis] = []  # stated in a theorem, so not to be used in its proof

    def with_earlier_equations(self, chain: OpenChain, link: Link) -> Link:
        """The link with the premises that it may follow from, and the equations that it must not use."""
        scope, statement, passage = link.scope, link.statement, link.passage
        self.goals = self.goals if passage.in_proof or passage.in_statement else []
        own = (each for each in chain.own if isinstance(each.says, Relation) and each.origin != "stated")
        excluded = frozenset([*own, *self.goals])
        offered = premises.for_link(scope, statement, excluded)
        recent = [
            each
            for each in reversed(self.recent[-_RECENT:])
            if scope.is_in_force(each)
            and scope.is_near(each)
            and each not in excluded
            and scope.is_of_same_symbols(each)
        ]
        previous = recent[0] if recent and recent[0] is self.recent[-1] else None
        unknowns = frozenset().union(
            *(stems for stems, each in self.unknowns[-_STATIONARY:] if scope.is_in_force(each))
        )
        if not link.place:
            gradients = [
                each
                for each in reversed(self.gradients[-_GRADIENTS:])
                if scope.is_in_force(each.hypothesis) and scope.time - each.hypothesis.time < _GRADIENT_LASTS
            ]
            offered = [*premises.for_equation(scope, statement, passage, recent, gradients, unknowns), *offered]
        elif chain.is_condition and chain.own and is_zero(statement.left):
            offered.insert(0, Premises((chain.own[-1],), frozenset(), 0.3))
        return replace(link, premises=tuple(offered), previous=previous, excluded=excluded, unknowns=unknowns)

    def record(self, resolver: Resolver, chain: OpenChain, last: Judged, carries: int | None) -> None:
        """Adds the chain's last link: a definition, a condition, or how the chain's ends are related.

        `carries` is the entry of the mistake that the link carries, if it holds.
        """
        link, finding = last.link, last.finding
        attempt = finding.attempt if finding.holds else None
        if attempt:
            _learn(resolver, chain, link, attempt)
        sign = "=" if link.statement.sign in EQUALS else link.statement.sign
        _extend(chain, last, sign, carries)
        is_open_goal = link.passage.cue == "goal" and finding.verdict == "unchecked"
        if not finding.is_usable or is_open_goal or sign not in _RECORDED:
            return
        if link.previous and finding.reason == messages.SET_TO_ZERO and chain.mistake is None:
            sides, says = (link.statement.left, link.statement.right), link.previous.says
            is_restated = any(roles.is_last_derivative(link, side) for side in sides)
            chain.mistake = says.mistake if is_restated and isinstance(says, Relation) else None
        writer = _Writer(self, resolver, chain, last)
        if finding.defines:
            writer.definition()
        if finding.verdict == "given" and finding.role == "condition" and not finding.defines:
            writer.condition(sign)
        elif not finding.defines or (link.place and not finding.is_backwards):
            writer.ends(attempt)


def _learn(resolver: Resolver, chain: OpenChain, link: Link, attempt: Attempt) -> None:
    """A reading that holds shows which hypotheses are in use, and what kinds the undeclared symbols have."""
    assert attempt.elaborated is not None
    chain.rests_on += attempt.reading.cited
    resolver.store.used.update(dict.fromkeys(attempt.reading.cited, link.scope.time))
    guessed = attempt.elaborated.guessed.items()
    resolver.remember(
        (HasShape(name, kind) for name, kind in guessed if kind != "scalar" or name.is_capital), link.span
    )
    resolver.remember(dict.fromkeys(attempt.elaborated.lines), link.span)


def _extend(chain: OpenChain, last: Judged, sign: str, carries: int | None) -> None:
    """Brings what is known of the chain as a whole up to its last link."""
    finding = last.finding
    chain.mistake = last.at if finding.verdict == "wrong" else carries if finding.holds else chain.mistake
    if finding.verdict in ("wrong", "unchecked") and finding.is_usable:
        chain.origin = "refuted" if finding.verdict == "wrong" else "suspect" if finding.fix else "written"
    used = finding.attempt.relations if finding.attempt and finding.holds else []
    chain.is_condition |= finding.role in ("condition", "consequence") and not finding.defines
    chain.is_condition |= any(says.role == "condition" and says.sign in EQUALS for says, _ in used)
    chain.sign = chain.sign if sign == "=" else sign if chain.sign in ("=", sign) else ""


class _Writer:
    """Writes the relations of a chain's last link."""

    def __init__(self, ledger: Ledger, resolver: Resolver, chain: OpenChain, last: Judged) -> None:
        link, finding, step = last
        self.ledger, self.resolver, self.chain, self.link, self.finding = ledger, resolver, chain, link, finding
        self.origin: Origin = "stated" if finding.verdict == "given" else chain.origin
        self.first = chain.members[0].node if link.place else link.statement.left
        self.relation = partial(
            Relation, restricted=link.passage.restricted, domain=link.passage.domain, step=step, mistake=chain.mistake
        )

    def definition(self) -> None:
        link, left, right = self.link, self.link.statement.left, self.link.statement.right
        if self.finding.is_backwards:
            left, right = right, left
        elif argument := roles.logarithm_of(left):
            left, right = argument, Node("call", (bracketed(right),), r"\exp", span=right.span)
        self._add(self.relation(left, "=", right, "definition"))
        self.resolver.remember(asides.shape_of_definition(link.scope, left, right), link.span, lasting=True)

    def condition(self, sign: str) -> None:
        statement, place = self.link.statement, self.link.place
        is_stationarity = self.finding.reason == messages.SET_TO_ZERO
        own = statement.left if is_stationarity or self.first is None else self.first
        left, right = (statement.right, own) if is_zero(own) else (own, statement.right)
        added = self._add(
            self.relation(
                left, sign, right, "claim" if is_moment(left) else "condition", is_stationarity=is_stationarity
            )
        )
        if is_stationarity:
            variables = premises.differentiated_by(Node("list", (self.first or own, statement.right)))
            self.ledger.unknowns.append((variables, added))
        elif place and sign == "=":  # in U^T U = V^T V = I, each is I
            for member in filter(None, (statement.left, *(each.node for each in self.chain.members[1:-2]))):
                self._add(self.relation(member, sign, statement.right, "condition"))

    def ends(self, attempt: Attempt | None) -> None:
        """Relates the chain's first member to its last. `attempt` is the reading under which the link holds."""
        chain, ledger, first, last = self.chain, self.ledger, self.first, self.link.statement.right
        if first is None or not chain.sign:
            return
        is_worked = chain.is_condition or (self.origin != "derived" and not asides.names_a_value(first))
        is_stationarity = attempt is not None and any(says.is_stationarity for says, _ in attempt.relations)
        if chain.latest and self.link.place > 1:
            self.resolver.store.close(chain.latest)
        chain.latest = self._add(
            self.relation(
                first, chain.sign, last, "condition" if is_worked else "claim", is_stationarity=is_stationarity
            ),
            is_identity=self.origin == "derived"
            and not any(isinstance(each.says, Relation) for each in chain.rests_on),
        )
        if bare(first).kind == "derivative" and len(bare(first).args) == 2 and not is_zero(last):
            ledger.gradients = [each for each in ledger.gradients[-_GRADIENTS:] if each.hypothesis not in chain.own]
            ledger.gradients.append(WorkedGradient(premises.differentiated_by(first), chain.latest))
        if is_stationarity and attempt:
            ledger.unknowns.append((attempt.statement.unknowns, chain.latest))

    def _add(self, says: Relation, *, is_identity: bool = False) -> Hypothesis:
        chain, link, recent = self.chain, self.link, self.ledger.recent
        hypothesis = self.resolver.record(
            says, self.origin, link.span, link.passage, chain.rests_on, is_identity=is_identity
        )
        goes_on_from_zero = link.place and is_zero(link.statement.left)
        if recent and recent[-1] in chain.own and not (goes_on_from_zero or chain.is_condition):
            recent.pop()
        chain.own.append(hypothesis)
        if not link.passage.aside and (link.passage.cue != "where" or says.role == "condition"):
            recent.append(hypothesis)
        if link.passage.in_statement and self.origin != "stated":
            self.ledger.goals.append(hypothesis)
        return hypothesis
