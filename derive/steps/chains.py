"""Follows each chain of a document link by link, and has each link judged and entered."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from derive import messages
from derive.elaborate.claims import EQUALS, Statement
from derive.garbage import collecting_rarely
from derive.read.document import Document, Formula, Span
from derive.resolve import lexicon
from derive.resolve.hypotheses import HasTrait
from derive.resolve.names import Name, free_stems, head_name, stems_in
from derive.resolve.passages import LawRemark, Passage, SizeRemark
from derive.resolve.resolver import Resolver
from derive.resolve.scope import Scope
from derive.resolve.sentences import Event, Sentence, events, with_following
from derive.resolve.shaping import shaped, shows_e_as_function
from derive.results import Result
from derive.steps import asides, evidence, policy
from derive.steps.ledger import Ledger
from derive.steps.links import Finding, Link
from derive.steps.open_chains import Expression, Judged, OpenChain
from derive.steps.recording import Entry, entry_of, steps_of, symbols_of
from derive.syntax.layout import Member
from derive.syntax.tree import Node, is_zero

_NEIGHBOURS = 2  # members on each side of a link that count as evidence of what its letters are
_FAILED = frozenset(("unchecked", "wrong"))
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
class Analysis:
    """A check, with what it was made from. `scope` is what is in force at the end of the document."""

    result: Result
    chains: tuple[tuple[Expression, ...], ...]
    scope: Scope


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


def _is_bridged(last: Judged, link: Link) -> bool:
    """Whether the member before the last link, which failed, equals the one that this link ends in."""
    earlier, before, later = last.link.statement, last.finding, link.statement
    if earlier.right is not later.left or earlier.sign not in EQUALS or later.sign not in EQUALS:
        return False
    ours, theirs = stems_in(later.right), stems_in(earlier.left, earlier.right)
    is_apart = ours.isdisjoint(theirs) and bool(ours | theirs) and before.verdict != "wrong"
    if is_apart or not any(map(evidence.is_nearly_closed, before.failures or [before.attempt])):
        return False
    across = replace(last.link, statement=replace(earlier, right=later.right))
    bridge = policy.search_for(across).run(across.statement, most=8).holding
    return bridge is not None and all(each.is_sound for _, each in bridge.relations)


def _failure(error: Exception) -> Finding:
    is_deep = isinstance(error, RecursionError)
    return Finding(
        "link", "unchecked", messages.TOO_MUCH_WORK if is_deep else messages.OUR_FAULT.format(type(error).__name__)
    )


class Walker:
    """The state of a check, part of the way through its document."""

    def __init__(self) -> None:
        self.resolver = Resolver()
        self.ledger = Ledger()
        self.entries: list[Entry] = []
        self.unchecked = 0  # of the entries
        self.chains: list[list[Expression]] = []
        self.open: OpenChain | None = None  # the one that a formula which starts with a sign continues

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
            chain = OpenChain([])
            self.chains.append(chain.members)
        for at, member in enumerate(members):
            following = [node for node in nodes[at + 1 : at + 1 + _NEIGHBOURS] if node]
            ends = (nodes[-1], chain.members[0].node if chain.members else None)
            self._append(
                chain, member, nodes[at], passage, following, has_zero_end=any(map(is_zero, filter(None, ends)))
            )
            if member.sign == r"\to" and chain.last and at + 1 < len(members):  # it leads to another equation
                chain = OpenChain([replace(chain.members[-1], sign="", step=None)])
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
        chain: OpenChain,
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
            finding = self._finding(chain, link)
        except Exception as error:  # nor one link its chain
            finding = _failure(error)
        chain.members.append(expression)
        chain.last = Judged(link, finding, self._enter(chain, span, passage, finding, statement))
        with suppress(RecursionError):
            self.ledger.record(self.resolver, chain, chain.last, self.entries[-1].carries)
        self.resolver.see([statement.left, node])

    def _link(self, chain: OpenChain, statement: Statement, passage: Passage, span: Span, has_zero_end: bool) -> Link:
        scope, place = self.resolver.scope, len(chain.members) - 1
        statement = statement if place else asides.with_named_derivative(scope, statement, passage)
        link = Link(
            statement,
            passage,
            scope,
            span,
            place,
            before=chain.last.finding if chain.last else None,
            has_zero_end=has_zero_end,
            follows_failure=self._follows_failure(statement),
            unchecked_before=self.unchecked,
        )
        return self.ledger.with_earlier_equations(chain, link)

    def _follows_failure(self, statement: Statement) -> bool:
        last = next((each for each in reversed(self.entries[-_NEIGHBOURS:]) if each.finding.verdict != "given"), None)
        if last is None or last.statement is None or last.finding.holds or last.finding.mistake not in (None, "other"):
            return False
        ours = stems_in(statement.left, statement.right)
        return 2 * len(ours & stems_in(last.statement.left, last.statement.right)) > len(ours)

    def _finding(self, chain: OpenChain, link: Link) -> Finding:
        """In `a = b = c`, where both links fail and `a = c` holds, the slip is in b."""
        last, finding = chain.last, policy.judge(link)
        if last is None or not {last.finding.verdict, finding.verdict} <= _FAILED or not _is_bridged(last, link):
            return finding
        entry = self.entries[last.at]
        if last.finding.verdict != "wrong":
            blamed = policy.between_equals(last.link, last.finding)
            if blamed is None:
                return finding
            self.entries[last.at] = entry_of(
                entry.span, entry.formula, blamed, entry.statement, entry.continues, entry.carries
            )
        chain.mistake, chain.origin = entry.carries, "derived"
        return Finding("link", "unchecked", messages.RETURNS_TO_THE_VALUE, is_usable=False)

    def _enter(
        self, chain: OpenChain, span: Span, passage: Passage, finding: Finding, statement: Statement | None = None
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
