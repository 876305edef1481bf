"""Takes the formulas of one sentence in turn: records what they state, and hands over those that may be steps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.algebra.sizes import Shape
from derive.read.document import Span
from derive.resolve import declarations, lexicon, prose, sampling, stance, withdrawal
from derive.resolve.hypotheses import (
    HasFact,
    HasShape,
    Holds,
    Proposition,
    Relation,
    Sized,
)
from derive.resolve.names import Name, is_call, is_index_letter, name_of, names_in, size_of, stems_in
from derive.resolve.sentences import MARK, SETTING_CUES, Cue, Mention, Sentence
from derive.resolve.shaping import shaped
from derive.syntax.layout import Chain
from derive.syntax.tree import Node, is_zero, walk

if TYPE_CHECKING:
    from derive.resolve.resolver import Resolver


_RESTRICTIONS = frozenset((*declarations.ORDERS, r"\ne", r"\succ", r"\succeq"))

_INTRODUCES = re.compile(rf"{lexicon.words('topics', 'afresh')},? +{lexicon.words('cues', 'define')} *$", re.IGNORECASE)
_CONDITION_FOLLOWS = re.compile(rf"[\s,]*{lexicon.words('cues', 'case')}(?: +\w+)? +§", re.IGNORECASE)
_OF_SOME = re.compile(rf"\s*{lexicon.words('topics', 'selective value')}", re.IGNORECASE)
_SIMPLE = 4  # nodes on one side of an inequality that only restricts a symbol


@dataclass(frozen=True, slots=True)
class Passage:
    """A chain that may hold steps, with the words around it. In those, each formula is a mark such as §0."""

    chain: Chain
    display: bool
    formula: Span
    cue: Cue
    lead: str  # since the last equation, in this sentence and the one before
    trail: str  # up to the next equation or the end of the sentence
    sentence: str
    aside: bool = False
    restricted: bool = False  # a condition on its indices stands beside it
    domain: tuple[Relation, ...] | None = None  # the bounds after it, if those or words confine it
    has_formula_beside: bool = False  # a condition or a reason, in the margin of one of its rows
    indices_differ: bool = False  # its sentence says of two indices only that they are not equal
    starts_run: bool = False  # an arrow follows it
    is_taken_up: bool = False  # the words after it solve it, or name what it says
    in_statement: bool = False  # of a theorem
    in_proof: bool = False
    is_incidental: bool = False  # its sentence is of one circumstance or example
    is_doubted: bool = False  # the words near it suggest that it may be false on purpose
    is_obscure: bool = False  # a sentence since the last step, or the next one, was not understood


@dataclass(frozen=True)
class LawRemark:
    """The text concludes that something has a distribution, or is independent. That is used, and not checked."""

    span: Span
    formula: Span


@dataclass(frozen=True)
class SizeRemark:
    """Prose says that an expression has this shape."""

    node: Node
    shape: Shape
    span: Span
    formula: Span


def _is_at_a_point(chain: Chain, cue: Cue, lead: str) -> bool:
    """Whether it gives a function's value at one point, such as x_0 or a fixed point, and so defines no function."""
    left = shaped(first) if (first := chain.members[0].node) else None
    if left is None or not is_call(left) or len(left.args[1].args) != 1:
        return False
    point = name_of(left.args[1].args[0])
    is_marked = point is not None and [index.text for index in point.indices] == ["0"] and cue in ("suppose", "case")
    return is_marked or lexicon.mentions(lead, "point")


class SentenceReader:
    """Takes the formulas of one sentence in order, but what trails a formula before the formula itself."""

    def __init__(self, resolver: "Resolver", sentence: Sentence, earlier: str, *, runs_on: bool) -> None:
        """With `runs_on`, the next sentence opens with a sign."""
        self.resolver, self.sentence, self.earlier = resolver, sentence, earlier
        mentions = sentence.mentions
        self.cues: list[Cue] = [sentence.cue(at) for at in range(len(mentions))]
        self.declared = [self._declared(mention, cue) for mention, cue in zip(mentions, self.cues, strict=True)]
        for at, following in enumerate(mentions[1:]):
            between = MARK.sub("", sentence.text[sentence.place(at) : sentence.place(at + 1)])
            if following.chain.members[0].sign and len(mentions[at].chain.members) == 1 and not between.strip():
                self.declared[at] = None  # it is the left side of the formula after it
        if runs_on and len(mentions[-1].chain.members) == 1 and not re.search(r"\w", sentence.after(len(mentions) - 1)):
            self.declared[-1] = None
        self.waived = {at: self._says(at) for at in range(len(mentions)) if stance.is_waived(sentence, at)}
        for at, mention in enumerate(mentions):
            is_hypothesis = self.declared[at] is not None or not (sentence.is_question or mention.display)
            if at in self.waived or (is_hypothesis and stance.is_asked(sentence, at)):
                self.declared[at] = []
        self.asserted: list[list[Proposition]] = [[] for _ in mentions]
        for says, at in prose.assertions(sentence):
            self.asserted[at].append(says)
        self.steps = [at for at, declared in enumerate(self.declared) if declared is None]
        self.taken: set[int] = set()
        self.case_start = -1
        limits = [mentions[at].chain.members for at in range(len(mentions)) if self._restricts_indices(at)]
        self._indices_differ = bool(limits) and all(
            each.node and is_index_letter(each.node) and each.sign in ("", r"\ne") for limit in limits for each in limit
        )

    def _declared(self, mention: Mention, cue: Cue) -> list[Proposition] | None:
        chain = mention.chain
        declared = declarations.declared_by(chain)
        members = chain.members
        is_limit = declared == [] and mention.display and [member.sign for member in members] == ["", r"\to"]
        if is_limit and cue not in SETTING_CUES and not (members[0].node and name_of(members[0].node)):
            return None
        if declared is not None or members[0].sign or chain.arrow:
            return declared
        if len(members) == 1:
            return [] if members[0].node or not mention.display else None
        nodes = [shaped(member.node) for member in members if member.node]
        if len(nodes) < len(members) or any(member.sign not in _RESTRICTIONS for member in members[1:]):
            return None
        is_alone = sum(other.formula == mention.formula for other in self.sentence.mentions) == 1
        largest = 1 if cue == "claim" else _SIMPLE  # a conclusion is checked, unless it only gives a letter's range
        is_simple = all(size_of(node) <= largest or declarations.listed_names(node) for node in nodes)
        if cue == "claim" and (name := name_of(nodes[0])) and len(nodes) == 2 and self._is_defined(name):
            return None
        words = self.sentence.before(self.sentence.mentions.index(mention))
        is_reported = lexicon.mentions(words, "reports") and not lexicon.mentions(words, "imposes")
        if is_reported and mention.display and len(nodes) == 2 and not is_simple:
            return None
        if not (cue in SETTING_CUES or mention.aside or (is_simple and not (mention.display and is_alone))):
            return None
        if len(nodes) == 3 and is_zero(nodes[0]) and nodes[2].text == "1" and members[1].sign == members[2].sign == "<":
            return [HasFact(name, "between 0 and 1") for name in declarations.listed_names(nodes[1])]
        return [
            Relation(left, member.sign, right, "condition")
            for left, member, right in zip(nodes, members[1:], nodes[1:], strict=False)
        ]

    def _is_defined(self, name: Name) -> bool:
        scope = self.resolver.scope
        return any(
            scope.sentences_since(each) <= 1
            for says, each in scope.definitions(name.stem)
            if name_of(says.left) == name
        )

    def _says(self, at: int) -> list[Proposition]:
        """What the formula would state, if it were assumed."""
        members = self.sentence.mentions[at].chain.members
        pairs = (pair for pair in pairwise(members) if self.declared[at] is None)
        equations = [
            Relation(shaped(a.node), b.sign, shaped(b.node), "condition") for a, b in pairs if a.node and b.node
        ]
        return [*(self.declared[at] or ()), *equations]

    def _take_back(self, at: int, stated: list[Proposition]) -> None:
        """What the formula waives, and the earlier law of a variable that it introduces with another."""
        resolver, cue, (first, *rest) = self.resolver, self.cues[at], self.sentence.mentions[at].chain.members
        for says in self.waived.get(at, ()):
            resolver.withdraw(withdrawal.waived(says, resolver.scope), "")
        is_new = rest[0].sign.startswith(r"\sim") if rest else _INTRODUCES.search(self.sentence.before(at)) is not None
        if first.node and rest and rest[0].sign == r"\gets":
            resolver.withdraw(
                withdrawal.waived(Relation(first.node, "=", first.node, "definition"), resolver.scope), ""
            )
        for name in declarations.listed_names(first.node) if first.node and is_new and cue in SETTING_CUES else ():
            resolver.withdraw(withdrawal.of_earlier_law(name, stated, resolver.scope), cue)

    def passages(self) -> Iterator[Passage | SizeRemark | LawRemark]:
        for at, (mention, asserted) in enumerate(zip(self.sentence.mentions, self.asserted, strict=True)):
            is_concluded = self.cues[at] == "claim" and at not in self.steps and not mention.aside
            if is_concluded and mention.display and mention.chain.members[-1].sign in (r"\sim", r"\perp"):
                yield LawRemark(mention.chain.span, mention.formula)
            for says in asserted:
                if isinstance(says, Sized):
                    yield SizeRemark(says.node, says.shape, mention.chain.span, mention.formula)
        for at in range(len(self.cues)):
            if at in self.taken:
                continue
            trailing = self._trailing(at) if at in self.steps and self.cues[at] not in ("case", "where") else []
            self._open_case(at)
            self._state(at)
            for other in trailing:
                self._open_case(other, trailing=True)
                self._state(other)
            restricted = any(self._restricts_indices(other) for other in trailing)
            bounds = [says for other in trailing for says in self.declared[other] or () if isinstance(says, Relation)]
            for other in reversed(trailing):
                yield from self._handed_over(other, restricted=False)
            yield from self._handed_over(at, restricted=restricted, bounds=tuple(bounds))
            if any(self.cues[other] == "case" for other in trailing):
                self.resolver.end_case()

    def _trailing(self, at: int) -> list[int]:
        """The formulas that qualify this one from behind: "where ...", "for ...", or a reason beside its row."""
        mentions, found = self.sentence.mentions, []
        for other in range(at + 1, len(mentions)):
            is_beside = mentions[other].formula == mentions[at].formula
            if (
                mentions[other].chain.members[0].sign
                or mentions[other].chain.arrow
                or (is_beside and other in self.steps and not mentions[other].aside and self.cues[other] != "where")
            ):
                if is_beside:
                    continue
                break
            between = self.sentence.text[self.sentence.place(at) : self.sentence.place(other)]
            if lexicon.mentions(between, "equality"):
                break
            is_in_where = (
                not mentions[other].display
                and self.cues[other] != "claim"
                and lexicon.pattern("cues", "where").search(between)
            )
            is_qualifier = self.cues[other] in ("where", "reason") or mentions[other].aside or is_in_where
            opens_next = not is_beside and any(
                later > other and self.cues[later] not in ("where", "case", "reason") for later in self.steps
            )
            if self.cues[other] == "case" and opens_next:
                break
            if other in self.steps and not (is_qualifier or self.cues[other] == "case"):
                break
            if other not in self.taken:
                found.append(other)
        return found

    def _open_case(self, at: int, *, trailing: bool = False) -> None:
        before = self.sentence.before(at)
        otherwise = [found.start() for found in lexicon.pattern("cues", "otherwise").finditer(before)]
        opened = [found.start() for found in lexicon.pattern("cues", "case").finditer(before + "§")]
        start = max([*otherwise, *(opened if self.cues[at] == "case" else ()), -1])
        if start > self.case_start:
            is_further = self.case_start >= 0 and not any(
                step in self.taken and self.cues[step] != "case" for step in self.steps
            )
            self.case_start = start
            if start in otherwise or not (
                is_further or (trailing and self.resolver.region_for("case") is not self.resolver.region_for(""))
            ):
                self.resolver.start_case(otherwise=start in otherwise)

    def _state(self, at: int) -> None:
        self.taken.add(at)
        mention, cue = self.sentence.mentions[at], self.cues[at]
        below = [
            says for member in mention.chain.members if member.node for says in declarations.sizes_below(member.node)
        ]
        stated = [*(self.declared[at] or below), *sampling.with_two_moments(mention.chain), *self.asserted[at]]
        stated += sampling.counted(mention.chain)
        self._take_back(at, stated)
        if any(member.sign.startswith(r"\sim") for member in mention.chain.members) and (
            last := mention.chain.members[-1].node
        ):
            self.resolver.see([last])
        for says in sorted(
            sampling.as_qualified(stated, self.sentence), key=lambda says: not isinstance(says, HasShape | Holds)
        ):
            if (
                isinstance(says, Relation)
                and mention.chain.members[-1].sign == r"\perp"
                and not self._are_vectors(says)
            ):
                continue  # between random variables, the sign says that they are independent
            if isinstance(says, Relation) and says.sign in _RESTRICTIONS:
                is_partial = stance.is_selective(self.sentence, at) and any(map(is_index_letter, walk(says.left)))
                self.resolver.restrict(says, mention.chain.span, "claim" if is_partial else cue)
            elif not isinstance(says, Sized):
                self.resolver.state(says, mention.chain.span, cue)

    def _are_vectors(self, says: Relation) -> bool:
        scope = self.resolver.scope
        return all(scope.is_declared(name) and not scope.trait(name, "random") for name in names_in(says.left))

    def _restricts_indices(self, at: int) -> bool:
        members = self.sentence.mentions[at].chain.members
        return (
            len(members) > 1
            and members[1].sign in (r"\ne", "<", ">")
            and any(is_index_letter(part) for member in members if member.node for part in walk(member.node))
        )

    def _is_of_some_indices(self, at: int) -> bool:
        """Whether words, or a condition straight after it, confine a formula to some values of its indices."""
        sentence, members = self.sentence, self.sentence.mentions[at].chain.members
        if not any(is_index_letter(part) for member in members if member.node for part in walk(member.node)):
            return False
        if _CONDITION_FOLLOWS.match(sentence.after(at)):
            sides = [member.node for member in sentence.mentions[at + 1].chain.members]
            if len(sides) == 2 and all(side and is_index_letter(side) for side in sides):
                return True
        is_value = members[-1].node is not None and not stems_in(members[-1].node) and len(members) == 2
        is_of_some = (not at and stance.has_frame(sentence)) or _OF_SOME.match(sentence.after(at)) is not None
        is_member = members[0].node is not None and name_of(members[0].node) is not None
        return stance.is_selective(sentence, at) or (is_value and is_member and is_of_some)

    def _has_formula_beside(self, at: int) -> bool:
        own, *following = self.sentence.mentions[at : at + 2]
        return any(each.aside and each.formula == own.formula and len(each.chain.members) > 1 for each in following)

    def _handed_over(self, at: int, *, restricted: bool, bounds: tuple[Relation, ...] = ()) -> Iterator[Passage]:
        if at not in self.steps:
            return
        sentence, mention = self.sentence, self.sentence.mentions[at]
        previous = max((step for step in self.steps if step < at), default=None)
        following = min((step for step in self.steps if step > at), default=None)
        lead = sentence.text[sentence.place(previous) if previous is not None else 0 : sentence.place(at)]
        trail = sentence.text[sentence.place(at) : sentence.place(following) if following is not None else None]
        yield Passage(
            mention.chain,
            mention.display,
            mention.formula,
            self.cues[at],
            lead if previous is not None else self.earlier + "\n" + lead,
            trail,
            sentence.text,
            mention.aside,
            restricted or self._is_of_some_indices(at) or _is_at_a_point(mention.chain, self.cues[at], lead),
            bounds if bounds or lexicon.mentions(trail, "in part") else None,
            self._has_formula_beside(at),
            self._indices_differ,
            following is not None and bool(sentence.mentions[following].chain.arrow),
            is_taken_up=(following is None and self.resolver.is_taken_up) or lexicon.mentions(trail, "takes up"),
            in_statement="statement" in self.resolver.units,
            in_proof="proof" in self.resolver.units,
            is_incidental=stance.is_incidental(sentence),
            is_doubted=self.resolver.is_doubted or stance.is_hypothetical(sentence, at),
            is_obscure=self.resolver.is_obscure or (following is None and self.resolver.is_remarked_on),
        )
