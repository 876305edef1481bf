"""Follows each chain of a document link by link, has it judged, and records its equations for the steps after it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from derive import messages
from derive.elaborate.claims import EQUALS, Statement
from derive.garbage import collecting_rarely
from derive.read.document import Document, Formula, Span
from derive.resolve import lexicon
from derive.resolve.hypotheses import HasShape, HasTrait, Hypothesis, Origin, Relation
from derive.resolve.names import Name, free_stems, head_name, is_moment, stems_in
from derive.resolve.passages import LawRemark, Passage, SizeRemark
from derive.resolve.resolver import Resolver
from derive.resolve.scope import Scope
from derive.resolve.sentences import Event, Sentence, events, with_following
from derive.resolve.shaping import shaped, shows_e_as_function
from derive.results import Result
from derive.steps import asides, evidence, policy, premises, roles
from derive.steps.links import Finding, Link
from derive.steps.premises import Gradient
from derive.steps.recording import Entry, entry_of, steps_of, symbols_of
from derive.steps.search import Premises
from derive.syntax.layout import Member
from derive.syntax.tree import Node, bare, bracketed, is_zero, walk

_NEIGHBOURS = 2  # members on each side of a link that count as evidence of what its letters are
_NOT_JUDGED = (
    r"\in",
    r"\notin",
    r"\sim",
    r"\sim_iid",
    r"\to",
    r"\mapsto",
    r"\subset",
    r"\subseteq",
    r"\perp",
    r"\ll",
    r"\gg",
)


@dataclass(frozen=True)
class Expression:
    """One member of a chain. `step` is the position in `Result.steps` of the step that it ends, if it ends one."""

    node: Node | None
    sign: str
    span: Span
    scope: Scope
    passage: Passage
    step: int | None = None


@dataclass(frozen=True)
class Analysis:
    """A check, with what it was made from. `scope` is what is in force at the end of the document."""

    result: Result
    chains: tuple[tuple[Expression, ...], ...]
    scope: Scope


class _Judged(NamedTuple):
    link: Link
    finding: Finding
    at: int  # the position of its entry


@dataclass
class _Chain:
    """A chain so far. It may run over several formulas."""

    members: list[Expression]
    last: _Judged | None = None
    own: list[Hypothesis] = field(default_factory=list)
    latest: Hypothesis | None = None  # relates its first member to its last
    sign: str = "="  # the relation between those two
    mistake: int | None = None
    origin: Origin = "derived"
    is_condition: bool = False
    rests_on: list[Hypothesis] = field(default_factory=list)


@collecting_rarely()
def analyse(document: Document, on_progress: Callable[[int, int], None] | None = None) -> Analysis:
    """Judges every step of the document."""
    walker, places = Walker(), _places(document)
    for event, following in with_following(list(events(document.blocks))):
        walker.read(event, following)
        if on_progress and isinstance(event, Sentence) and event.mentions:
            on_progress(places.get(event.mentions[-1].formula, 0) + 1, len(places))
    return walker.analysis(document)


def _places(document: Document) -> dict[Span, int]:
    """The position of each formula in reading order."""
    return {span: at for at, span in enumerate(block.span for block in document.blocks if isinstance(block, Formula))}


def _follows_words(passage: Passage) -> bool:
    """Whether the left side of a formula that opens with a sign is in words, as in "is $> 15$" or "the MSE $= 2$"."""
    if passage.display:
        return False
    words = re.findall(r"[^\W\d]{2,}", passage.lead)
    first, *rest = passage.chain.members
    is_bound = first.sign not in EQUALS
    if not words:  # a bound that stands alone is a cell of a table
        return is_bound and not rest and not (first.node and stems_in(first.node))
    return is_bound or passage.lead.rstrip().endswith("(") or not lexicon.is_only_working(words[-1])


def _carried(hypothesis: Hypothesis) -> int | None:
    """The entry of the mistake that an equation has or carries."""
    return hypothesis.says.mistake if isinstance(hypothesis.says, Relation) else None


def _failure(error: Exception) -> Finding:
    is_deep = isinstance(error, RecursionError)
    return Finding(
        "link", "unchecked", messages.TOO_MUCH_WORK if is_deep else messages.OUR_FAULT.format(type(error).__name__)
    )


class Walker:
    """The state of a check, part of the way through its document."""

    def __init__(self) -> None:
        self.resolver = Resolver()
        self.entries: list[Entry] = []
        self.unchecked = 0  # of the entries
        self.chains: list[list[Expression]] = []
        self.open: _Chain | None = None  # the one that a formula which starts with a sign continues
        self.recent: list[Hypothesis] = []  # the last equation of each chain, the latest last
        self.gradients: list[Gradient] = []
        self.unknowns: list[tuple[frozenset[str], Hypothesis]] = []  # of each derivative that was set to zero
        self.goals: list[Hypothesis] = []  # stated in a theorem, so not to be used in its proof

    def read(self, event: Event, following: Event | None) -> None:
        for passage in self.resolver.passages(event, following):
            try:
                self._take(passage)
            except Exception as error:  # one formula must never cost a file its other verdicts
                span = passage.chain.span if isinstance(passage, Passage) else passage.span
                self.entries.append(entry_of(span, passage.formula, _failure(error)))

    def analysis(self, document: Document) -> Analysis:
        entries, places, scope = self.entries, _places(document), self.resolver.scope
        order = sorted(range(len(entries)), key=lambda at: (places.get(entries[at].formula, 0), entries[at].span.start))
        position = {old: new for new, old in enumerate(order)}
        chains = tuple(
            tuple(replace(each, step=None if each.step is None else position[each.step]) for each in chain)
            for chain in self.chains
        )
        return Analysis(Result(document, steps_of(document, entries, position), symbols_of(scope)), chains, scope)

    def _take(self, passage: Passage | SizeRemark | LawRemark) -> None:
        if isinstance(passage, LawRemark):
            self.entries.append(
                entry_of(passage.span, passage.formula, Finding("link", "unchecked", messages.OF_A_LAW))
            )
            return
        if isinstance(passage, SizeRemark):
            if finding := asides.misstated_size(self.resolver.scope, passage):
                self.entries.append(entry_of(passage.span, passage.formula, finding))
            return
        members = passage.chain.members
        written = [member.node for member in members if member.node]
        if written and "E" in stems_in(written[0]) and shows_e_as_function(written[:2], self._reach):
            self.resolver.state(HasTrait(Name("E"), "function"), passage.chain.span, "")
        e_is_function = self.resolver.scope.trait(Name("E"), "function") is not None
        nodes = [shaped(member.node, e_is_function=e_is_function) if member.node else None for member in members]
        if len(nodes) > 1 and nodes[0]:
            nodes[0] = asides.with_slope(self.resolver.scope, nodes[0], nodes[-1])
            nodes[0] = asides.objective(nodes[0], nodes[1])
        for member in members:
            for says, span in asides.braces(self.resolver.scope, member.node):
                self.resolver.record(says, "stated" if says.role == "definition" else "written", span, passage)
        if members[0].sign and _follows_words(passage):
            return
        chain = self.open if members[0].sign and self.open else None
        if chain is None:
            chain = _Chain([])
            self.chains.append(chain.members)
        for at, member in enumerate(members):
            following = [node for node in nodes[at + 1 : at + 1 + _NEIGHBOURS] if node]
            ends = (nodes[-1], chain.members[0].node if chain.members else None)
            self._append(
                chain, member, nodes[at], passage, following, has_zero_end=any(map(is_zero, filter(None, ends)))
            )
            if member.sign == r"\to" and chain.last and at + 1 < len(members):  # it leads to another equation
                chain = _Chain([replace(chain.members[-1], sign="", step=None)])
                self.chains.append(chain.members)
        if (
            passage.display
            or members[0].sign
            or len(members) == 1
            or (passage.cue not in ("where", "reason", "case") and not passage.aside)
        ):
            self.open = chain if not passage.aside else self.open

    def _reach(self, node: Node) -> frozenset[str]:
        """The stems that are free in a node, or in the definitions of its names."""
        own = free_stems(node)
        return own.union(*(free_stems(says.right) for stem in own for says, _ in self.resolver.scope.definitions(stem)))

    def _append(
        self,
        chain: _Chain,
        member: Member,
        node: Node | None,
        passage: Passage,
        following: list[Node],
        *,
        has_zero_end: bool,
    ) -> None:
        scope = self.resolver.scope
        expression = Expression(node, member.sign, member.span, scope, passage)
        before = chain.members[-1] if chain.members else None
        if (
            node
            and node.kind == "dots"
            and member.sign == "="
            and before
            and before.node
            and not head_name(before.node)
        ):
            return  # the working that `a + b = ... = c` leaves out
        is_first = len(chain.members) == 1
        span = Span(
            passage.chain.arrow_start or passage.chain.span.start if is_first and passage.chain.arrow else member.start,
            member.span.end,
        )
        if member.sign in _NOT_JUDGED or not member.sign:
            chain.members.append(expression)
            chain.sign = "" if member.sign else chain.sign
            if member.sign and passage.display and member.sign not in (r"\in", r"\sim", r"\sim_iid"):
                reason = messages.OF_AN_ARROW if member.sign == r"\to" else messages.UNKNOWN_SIGN.format(member.sign)
                self._enter(chain, span, passage, Finding("link", "unchecked", reason))
            return
        if node is None or before is None or before.node is None:
            chain.members.append(expression)
            if passage.display or node is None or (before is not None and before.node is None):
                self._enter(
                    chain, span, passage, Finding("link", "unchecked", member.problem or messages.NOTHING_BEFORE)
                )
            chain.sign = ""
            return
        earlier = [each.node for each in chain.members[-1 - _NEIGHBOURS : -1] if each.node]
        statement = Statement(before.node, member.sign, node, (*earlier, *following), chain.members[0].node)
        link = self._link(chain, statement, passage, span, has_zero_end)
        try:
            finding = self._with_neighbour(chain, link, policy.judge(link))
        except Exception as error:  # nor one link its chain
            finding = _failure(error)
        chain.members.append(expression)
        chain.last = _Judged(link, finding, self._enter(chain, span, passage, finding, statement))
        with suppress(RecursionError):
            self._record(chain, link, finding)
        self.resolver.see([statement.left, node])

    def _link(self, chain: _Chain, statement: Statement, passage: Passage, span: Span, has_zero_end: bool) -> Link:
        scope, place = self.resolver.scope, len(chain.members) - 1
        self.goals = self.goals if passage.in_proof or passage.in_statement else []
        excluded = frozenset(
            [*(each for each in chain.own if isinstance(each.says, Relation) and each.origin != "stated"), *self.goals]
        )
        offered = premises.for_link(scope, statement, excluded)
        recent = [
            each
            for each in reversed(self.recent[-8:])
            if scope.is_in_force(each)
            and scope.is_near(each)
            and each not in excluded
            and scope.is_of_same_symbols(each)
        ]
        previous = recent[0] if recent and recent[0] is self.recent[-1] else None
        unknowns = frozenset().union(*(stems for stems, each in self.unknowns[-4:] if scope.is_in_force(each)))
        if not place:
            statement = asides.with_named_derivative(scope, statement, passage)
            gradients = [
                each
                for each in reversed(self.gradients[-3:])
                if scope.is_in_force(each.hypothesis) and scope.time - each.hypothesis.time < 120
            ]
            offered = [*premises.for_equation(scope, statement, passage, recent, gradients, unknowns), *offered]
        elif chain.is_condition and chain.own and is_zero(statement.left):
            offered.insert(0, Premises((chain.own[-1],), frozenset(), 0.3))
        before = chain.last.finding if chain.last else None
        return Link(
            statement,
            passage,
            scope,
            span,
            place,
            before,
            premises=tuple(offered),
            previous=previous,
            excluded=excluded,
            has_zero_end=has_zero_end,
            follows_failure=self._follows_failure(statement),
            unchecked_before=self.unchecked,
            unknowns=unknowns,
        )

    def _follows_failure(self, statement: Statement) -> bool:
        last = next((each for each in reversed(self.entries[-_NEIGHBOURS:]) if each.finding.verdict != "given"), None)
        if last is None or last.statement is None or last.finding.holds or last.finding.mistake not in (None, "other"):
            return False
        ours = stems_in(statement.left, statement.right)
        return 2 * len(ours & stems_in(last.statement.left, last.statement.right)) > len(ours)

    def _with_neighbour(self, chain: _Chain, link: Link, finding: Finding) -> Finding:
        """In `a = b = c`, where both links fail and `a = c` holds, the slip is in b."""
        if (
            finding.verdict not in ("unchecked", "wrong")
            or not link.before
            or link.before.verdict not in ("unchecked", "wrong")
            or not chain.last
        ):
            return finding
        earlier, _, at = chain.last
        signs = (earlier.statement.sign, link.statement.sign)
        if earlier.statement.right is not link.statement.left or not all(sign in EQUALS for sign in signs):
            return finding
        ours, theirs = stems_in(link.statement.right), stems_in(earlier.statement.left, earlier.statement.right)
        is_apart = ours.isdisjoint(theirs) and bool(ours | theirs) and link.before.verdict != "wrong"
        if is_apart or not any(map(evidence.is_nearly_closed, link.before.failures or [link.before.attempt])):
            return finding
        across = replace(earlier, statement=replace(earlier.statement, right=link.statement.right))
        bridge = policy.search_for(across).run(across.statement, most=8).holding
        if bridge is None or not all(each.is_sound for _, each in bridge.relations):
            return finding
        blamed = link.before if link.before.verdict == "wrong" else policy.between_equals(earlier, link.before)
        if blamed is None:
            return finding
        entry = self.entries[at]
        self.entries[at] = entry_of(entry.span, entry.formula, blamed, entry.statement, entry.continues, entry.carries)
        chain.mistake = entry.carries
        chain.origin = "derived"
        return Finding("link", "unchecked", messages.RETURNS_TO_THE_VALUE, is_usable=False)

    def _enter(
        self, chain: _Chain, span: Span, passage: Passage, finding: Finding, statement: Statement | None = None
    ) -> int:
        cited = finding.attempt.relations if finding.attempt and finding.holds else []
        carries = (
            next((says.mistake for says, _ in cited if says.mistake is not None), chain.mistake)
            if finding.holds
            else None
        )
        continues = chain.last.at if chain.last else None
        self.entries.append(entry_of(span, passage.formula, finding, statement, continues, carries))
        self.unchecked += finding.verdict == "unchecked"
        chain.members[-1] = replace(chain.members[-1], step=len(self.entries) - 1)
        return len(self.entries) - 1

    def _record(self, chain: _Chain, link: Link, finding: Finding) -> None:
        """What the link adds to the hypotheses: a definition, or how the chain's ends are related."""
        at, statement, passage = len(self.entries) - 1, link.statement, link.passage
        attempt = finding.attempt if finding.holds else None
        if attempt and attempt.elaborated:
            chain.rests_on += attempt.reading.cited
            self.resolver.store.used.update(dict.fromkeys(attempt.reading.cited, link.scope.time))
            guessed = attempt.elaborated.guessed.items()
            self.resolver.remember(
                (HasShape(name, kind) for name, kind in guessed if kind != "scalar" or name.is_capital), link.span
            )
            self.resolver.remember(dict.fromkeys(attempt.elaborated.lines), link.span)
        chain.mistake = (
            at if finding.verdict == "wrong" else self.entries[at].carries if finding.holds else chain.mistake
        )
        if finding.verdict in ("wrong", "unchecked") and finding.is_usable:
            chain.origin = "refuted" if finding.verdict == "wrong" else "suspect" if finding.fix else "written"
        chain.is_condition |= finding.role in ("condition", "consequence") and not finding.defines
        chain.is_condition |= (
            any(says.role == "condition" and says.sign in EQUALS for says, _ in attempt.relations) if attempt else False
        )
        sign = "=" if statement.sign in EQUALS else statement.sign
        chain.sign = chain.sign if sign == "=" else sign if chain.sign in ("=", sign) else ""
        if (
            not finding.is_usable
            or (passage.cue == "goal" and finding.verdict == "unchecked")
            or sign not in ("=", "<", ">", r"\le", r"\ge")
        ):
            return
        origin: Origin = "stated" if finding.verdict == "given" else chain.origin
        first = chain.members[0].node if link.place else statement.left
        if link.previous and finding.reason == messages.SET_TO_ZERO and chain.mistake is None:
            is_restated = any(roles.is_last_derivative(link, side) for side in (statement.left, statement.right))
            chain.mistake = _carried(link.previous) if is_restated else None
        relation = partial(
            Relation, restricted=passage.restricted, domain=passage.domain, step=at, mistake=chain.mistake
        )
        if finding.defines:
            left, right = (
                (statement.right, statement.left) if finding.is_backwards else (statement.left, statement.right)
            )
            if not finding.is_backwards and (argument := roles.logarithm_of(left)):
                left, right = argument, Node("call", (bracketed(right),), r"\exp", span=right.span)
            self._add(chain, relation(left, "=", right, "definition"), origin, link)
            self.resolver.remember(asides.shape_of_definition(link.scope, left, right), link.span, lasting=True)
            if finding.is_backwards and link.place:
                return
        if finding.verdict == "given" and finding.role == "condition" and not finding.defines:
            is_stationarity = finding.reason == messages.SET_TO_ZERO
            left = statement.left if is_stationarity or not link.place or first is None else first
            sides = (statement.right, left) if is_zero(left) else (left, statement.right)
            self._add(
                chain,
                relation(
                    sides[0],
                    sign,
                    sides[1],
                    "claim" if is_moment(sides[0]) else "condition",
                    is_stationarity=is_stationarity,
                ),
                origin,
                link,
            )
            if link.place and not is_stationarity and sign == "=":  # in U^T U = V^T V = I, each is I
                self._add(chain, relation(statement.left, sign, statement.right, "condition"), origin, link)
                for member in chain.members[1:-2]:
                    if member.node:
                        self._add(chain, relation(member.node, sign, statement.right, "condition"), origin, link)
            if is_stationarity:
                self.unknowns.append(
                    (premises.differentiated_by(Node("list", (first or left, statement.right))), chain.own[-1])
                )
        elif first is not None and chain.sign and (link.place or not finding.defines):
            is_worked = chain.is_condition or (origin != "derived" and not asides.names_a_value(first))
            is_stationarity = any(says.is_stationarity for says, _ in attempt.relations) if attempt else False
            if chain.latest and link.place > 1:
                self.resolver.store.close(chain.latest)
            says = relation(
                first,
                chain.sign,
                statement.right,
                "condition" if is_worked else "claim",
                is_stationarity=is_stationarity,
            )
            chain.latest = self._add(
                chain,
                says,
                origin,
                link,
                is_identity=origin == "derived" and not any(isinstance(each.says, Relation) for each in chain.rests_on),
            )
            if (
                any(part.kind == "derivative" for part in walk(first))
                and bare(first).kind == "derivative"
                and len(bare(first).args) == 2
                and not is_zero(statement.right)
            ):
                self.gradients = [each for each in self.gradients[-3:] if each.hypothesis not in chain.own]
                self.gradients.append(Gradient(premises.differentiated_by(first), chain.latest))
            if is_stationarity and attempt:
                self.unknowns.append((attempt.statement.unknowns, chain.latest))

    def _add(
        self, chain: _Chain, says: Relation, origin: Origin, link: Link, *, is_identity: bool = False
    ) -> Hypothesis:
        hypothesis = self.resolver.record(
            says, origin, link.span, link.passage, chain.rests_on, is_identity=is_identity
        )
        if (
            self.recent
            and self.recent[-1] in chain.own
            and not (link.place and is_zero(link.statement.left))
            and not chain.is_condition
        ):
            self.recent.pop()
        chain.own.append(hypothesis)
        if not link.passage.aside and (link.passage.cue != "where" or says.role == "condition"):
            self.recent.append(hypothesis)
        if link.passage.in_statement and origin != "stated":
            self.goals.append(hypothesis)
        return hypothesis
