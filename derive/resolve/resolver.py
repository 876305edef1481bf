"""Walks through a document, records what each sentence says, and hands over the formulas that may be steps.

How long a hypothesis lasts depends on how it was introduced:

| Introduced by                                    | Lasts until                                         |
|--------------------------------------------------|-----------------------------------------------------|
| "if", "when", "for"                              | its sentence ends, and those that carry straight on |
| an equation that is imposed or worked on         | the next heading, or "in general", "for any"        |
| "suppose", "assume"                              | its section ends, or "in general"                   |
| "let", or a plain statement                      | its exercise, example or theorem ends               |

Shapes and definitions do not end with a section, but are no longer near. Any hypothesis ends when its letter is
introduced afresh.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from derive.algebra.facts import Fact
from derive.algebra.sizes import Shape
from derive.read.document import Block, Boundary, Heading, Span
from derive.resolve import declarations, lexicon, prose
from derive.resolve.hypotheses import (
    Convention,
    HasFact,
    HasRank,
    HasShape,
    HasTrait,
    Holds,
    Hypothesis,
    Independent,
    Origin,
    Region,
    Relation,
    Sized,
    Statement,
    Store,
)
from derive.resolve.names import Name, head_name, is_call, is_index_letter, name_of, names_in, size_of, stems_in
from derive.resolve.scope import Scope
from derive.resolve.sentences import MARK, SETTING_CUES, Cue, Mention, Sentence, events
from derive.resolve.shaping import shaped
from derive.syntax.layout import Chain
from derive.syntax.tree import Node, is_zero, parts_of, walk

_RESTRICTIONS = frozenset((*declarations.ORDERS, r"\ne", r"\succ", r"\succeq"))
_NEGATED = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", "=": r"\ne", r"\ne": "="}
_CONVENTIONS = ("numerator layout", "denominator layout", "other norm", "two classes", "sigmoid")
_OWN_MATTER = ("statement", "example", "exercise")
_SIMPLE = 4  # nodes on one side of an inequality that only restricts a symbol
_FACTORS: dict[str, tuple[tuple[Fact, ...], ...]] = {
    "svd": (("orthonormal columns",), ("diagonal",), ("orthogonal",)),
    "eigen": (("orthogonal",), ("diagonal",), ("orthogonal",)),
    "qr": (("orthonormal columns",), ("upper triangular",)),
    "cholesky": (("invertible",), ("invertible",)),
}


@dataclass(frozen=True)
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
    starts_run: bool = False  # an arrow follows it
    in_statement: bool = False  # of a theorem
    in_proof: bool = False


@dataclass(frozen=True)
class SizeRemark:
    """Prose says that an expression has this shape."""

    node: Node
    shape: Shape
    span: Span
    formula: Span


class Resolver:
    def __init__(self) -> None:
        self.store = Store()
        self._scope = Scope(self.store, 0)
        self._document = Region()
        self._sections: list[tuple[int, Region, bool]] = []  # level, region, and whether it is a matter of its own
        self._matter: Region | None = None  # a theorem or an example, until its proof or solution has ended too
        self.units: list[str] = []
        self._supposed, self._working = Region(), Region()
        self._case: Region | None = None
        self._case_relations: list[Relation] = []
        self._sentence = 0
        self._said = ""  # the words since the last equation
        self._awaits_proof = False
        self._mentioned: list[Name] = []  # in the last sentence that had formulas
        self._case_hypotheses: list[Hypothesis] = []

    @property
    def scope(self) -> Scope:
        if self._scope.time != self.store.time:
            self._scope.known.clear()  # a long document would otherwise keep every answer
            self._scope = Scope(self.store, self.store.time)
        return self._scope

    def passages(self, blocks: Sequence[Block]) -> Iterator[Passage | SizeRemark]:
        """Each is handed over once all that bears on it has been recorded, a "where" after it included."""
        for event in events(blocks):
            if self._awaits_proof and not (isinstance(event, Boundary) and event.kind in ("proof", "solution")):
                self._end_matter()
            if isinstance(event, Sentence):
                yield from self._read(event)
            elif isinstance(event, Heading):
                self._enter(event)
            else:
                self._cross(event)

    def _enter(self, heading: Heading) -> None:
        self._end_case()
        self._said = heading.text + " "
        if self.units and self.units[-1] != "frame":
            return  # the title of a theorem or an example
        while self._sections and self._sections[-1][0] >= heading.level:
            self.store.close(self._sections.pop()[1])
            self._end_suppositions()
        is_own_matter = lexicon.pattern("grammar", "exercise").search(heading.text) is not None
        self._sections.append((heading.level, Region(self._section, is_own_matter), is_own_matter))
        self._end_working()

    def _cross(self, boundary: Boundary) -> None:
        self._end_case()
        self._awaits_proof = False
        if boundary.kind == "item":
            return
        if boundary.opens:
            self.units.append(boundary.kind)
            if boundary.kind in _OWN_MATTER and self._matter is None:
                self._matter = Region(self._section, is_own_matter=True)
                self._end_working()
        elif self.units:
            self.units.pop()
            self._awaits_proof = not any(unit in _OWN_MATTER for unit in self.units) and boundary.kind != "frame"

    def _end_matter(self) -> None:
        if self._matter:
            self.store.close(self._matter)
            self._end_working()
        self._matter, self._awaits_proof = None, False

    def _end_case(self) -> None:
        if self._case:
            self.store.close(self._case)
        self._case = None

    def _end_working(self) -> None:
        self.store.close(self._working)
        self._working = Region()

    def _end_suppositions(self) -> None:
        self.store.close(self._supposed)
        self._supposed = Region()
        self._end_working()

    @property
    def _section(self) -> Region:
        return self._sections[-1][1] if self._sections else self._document

    @property
    def _topic(self) -> Region:
        own = (region for _, region, is_own_matter in reversed(self._sections) if is_own_matter)
        return self._matter or next(own, self._document)

    def _read(self, sentence: Sentence) -> Iterator[Passage | SizeRemark]:
        self._sentence = self.store.time
        opening = MARK.split(sentence.text, maxsplit=1)[0].strip(" *_>(")
        is_bare_display = not opening and bool(sentence.mentions) and sentence.mentions[0].display
        if not (is_bare_display or lexicon.pattern("topics", "continues").match(opening)):
            self._end_case()
        if lexicon.mentions(sentence.text, "general"):
            self._end_suppositions()
        elif lexicon.mentions(MARK.split(sentence.text, maxsplit=1)[0], "reset"):
            self._end_working()
        for topic in _CONVENTIONS:
            if lexicon.mentions(sentence.text, topic) and self.scope.convention(*_CONVENTIONS) != topic:
                self._add(Convention(topic), Span(sentence.start, sentence.start), self._document)
        if sentence.mentions:
            self.store.sentences.append(self._sentence)
            yield from _SentenceReader(self, sentence, self._said).passages()
            self._mentioned = [name for each in sentence.mentions for member in each.chain.members if member.node for name in names_in(member.node)]
        elif prose.properties_in(sentence.text):  # "It is symmetric."
            for name in dict.fromkeys(self._mentioned):
                self._add(HasTrait(name, "described"), Span(sentence.start, sentence.start), self._topic)
        steps = [at for at, mention in enumerate(sentence.mentions) if mention.display]
        self._said = (sentence.after(steps[-1]) if steps else sentence.text) + " "

    def start_case(self, *, otherwise: bool) -> None:
        """Ends the case that is open. "Otherwise" assumes that its one condition fails."""
        earlier, self._case_relations = self._case_relations, []
        for hypothesis in self._case_hypotheses:  # a case that gives way to another can explain nothing any more
            self.store.close(hypothesis)
        self._end_case()
        self._case, self._case_hypotheses = Region(self._section), []
        if otherwise and len(earlier) == 1 and earlier[0].sign in _NEGATED:
            self.restrict(replace(earlier[0], sign=_NEGATED[earlier[0].sign]), earlier[0].left.span, "case")

    def end_case(self) -> None:
        self._end_case()

    def region_for(self, cue: Cue) -> Region:
        if cue == "case" and self._case:
            return self._case
        return self._matter or self._supposed if cue == "suppose" else self._topic

    def _add(self, says: Statement, span: Span, region: Region, origin: Origin = "stated") -> Hypothesis:
        if span.start < 0:  # the givens of an exercise stand throughout
            return self.store.add(says, origin, span, self._sentence, self._document, self._document)
        hypothesis = self.store.add(says, origin, span, self._sentence, region, self._matter or self._section)
        if region is self._case:
            self._case_hypotheses.append(hypothesis)
        return hypothesis

    def state(self, says: Statement, span: Span, cue: Cue) -> None:
        """Records what the author has stated, outside any step."""
        is_lasting = not isinstance(says, HasFact | HasRank | Independent | Relation)
        if isinstance(says, Relation) and says.role == "claim":
            is_lasting = True  # a stated moment
        is_declaration = isinstance(says, HasShape) or (isinstance(says, HasTrait) and says.trait == "general")
        if is_declaration and isinstance(says, HasShape | HasTrait) and self._is_fresh(says, cue):
            self._add(HasTrait(says.name, "introduced"), span, self._document)
        self._add(says, span, self._document if is_lasting and not (cue == "case" and isinstance(says, Relation)) else self.region_for(cue))
        if isinstance(says, HasShape):
            self.store.see(says.name)

    def _is_fresh(self, says: HasShape | HasTrait, cue: Cue) -> bool:
        """Whether a declaration starts a new symbol, rather than adding to what is known of the old one."""
        earlier = self.scope.shape(says.name)
        if isinstance(says, HasTrait) or earlier is None or earlier[1].origin == "guessed":
            return isinstance(says, HasTrait) or cue == "define"
        if earlier[0].kind != says.kind and earlier[0].name.bold == says.name.bold:
            return True
        return cue == "define" and earlier[1].span.start >= 0 and (says.rows is not None or not self.scope.is_near(earlier[1]))

    def restrict(self, relation: Relation, span: Span, cue: Cue) -> None:
        """Records an inequality that is assumed. One that is offered as a result may only explain a failure."""
        if cue == "case":
            self._case_relations.append(relation)
        stated = declarations.as_facts(relation.left, relation.sign, relation.right) or [relation]
        for says in stated:
            if cue in ("claim", "goal"):
                self.store.close(lapsed := Region())
                self._add(says, span, lapsed)
            else:
                self.state(says, span, cue)

    def record(self, relation: Relation, origin: Origin, span: Span, passage: Passage, rests_on: Iterable[Hypothesis] = (), *, is_identity: bool = False) -> Hypothesis:
        """Records the equation of a step. It lasts no longer than the hypotheses that it `rests_on`."""
        regions = {hypothesis.region for hypothesis in rests_on}
        head = head_name(relation.left) if relation.role == "definition" else None
        if passage.cue == "case":
            self._case_relations.append(relation)
        if is_zero(relation.right) and not passage.display and passage.cue != "suppose" and head and self.scope.has_seen(head):
            self._case = region = self._case or Region(self._section)  # "taking lambda = 0 gives least squares"
        elif relation.is_stationarity and not (self._case and self._case in regions):
            region = self._working
        elif self._case and (origin != "stated" or passage.cue == "case" or self._case in regions):
            region = self._case
        elif self._working in regions or (relation.role == "condition" and passage.cue not in SETTING_CUES):
            region = self._working
        elif self._supposed in regions or (passage.cue == "suppose" and not _is_model(relation)):
            region = self.region_for("suppose")
        else:
            region = self._topic if relation.role == "condition" or regions & {self._topic} else self._document
        if head and (origin == "stated" or origin == "written") and self._replaces(relation):
            self._add(HasTrait(head, "introduced"), span, region)
        hypothesis = self._add(replace(relation, is_identity=is_identity), span, region, origin)
        if head:
            self.store.definitions[head.stem].append(hypothesis)
            self.store.defined.append(hypothesis)
        if origin == "stated" and not lexicon.mentions(passage.lead.rpartition("\n")[2], "constraint"):
            for says in _implied(relation, passage):
                self._add(says, span, self._topic if region is self._document else region)
        return hypothesis

    def _replaces(self, relation: Relation) -> bool:
        """Whether a definition takes the place of an earlier one, of an earlier sentence."""
        head = head_name(relation.left)
        return head is not None and any(
            hypothesis.time <= self._sentence and (earlier := head_name(says.left)) and head.covers(earlier) and earlier.covers(head)
            and is_call(says.left) == is_call(relation.left)
            and (not is_call(says.left) or (says.left.args[1] == relation.left.args[1] and says.left.args[0].kind == relation.left.args[0].kind))
            and says.left.kind == relation.left.kind
            for says, hypothesis in self.scope.leniently().definitions(head.stem)
        )

    def remember(self, shapes: Iterable[HasShape | Holds], span: Span) -> None:
        """Keeps the guessed kinds under which a step held, as the first guesses for the steps after it."""
        for shape in shapes:
            self._add(shape, span, self._section, "guessed")

    def see(self, nodes: Iterable[Node]) -> None:
        for name in dict.fromkeys(name for node in nodes for name in names_in(node)):
            self.store.see(name)


def _is_model(relation: Relation) -> bool:
    """A supposed definition in terms of other symbols, or a supposed moment, outlasts its section."""
    return relation.role != "condition" and (relation.role == "claim" or len(stems_in(relation.right)) > 1)


def _implied(relation: Relation, passage: Passage) -> Iterator[Statement]:
    """The facts that an equation states, and those of the factors of a factorisation that its sentence names."""
    yield from declarations.as_facts(relation.left, relation.sign, relation.right)
    if (name := name_of(relation.left)) and (held := declarations.stacked(name, relation.right)):
        yield held
    factors = [name_of(part.args[0] if part.kind in ("transpose", "prime") else part) for part in parts_of("product", relation.right)]
    for topic, listed in _FACTORS.items():
        if len(factors) == len(listed) and all(factors) and lexicon.mentions(passage.lead + passage.sentence, topic):
            yield from (HasFact(name, fact) for name, facts in zip(factors, listed, strict=True) for fact in facts if name)
            if topic == "svd" and not lexicon.mentions(passage.sentence, "thin"):
                yield from (HasTrait(name, "described") for name in factors if name)


class _SentenceReader:
    """Takes the formulas of one sentence in order, but what trails a formula before the formula itself."""

    def __init__(self, resolver: Resolver, sentence: Sentence, earlier: str) -> None:
        self.resolver, self.sentence, self.earlier = resolver, sentence, earlier
        mentions = sentence.mentions
        self.cues: list[Cue] = [sentence.cue(at) for at in range(len(mentions))]
        self.declared = [self._declared(mention, cue) for mention, cue in zip(mentions, self.cues, strict=True)]
        self.asserted: list[list[Statement]] = [[] for _ in mentions]
        for says, at in prose.assertions(sentence):
            self.asserted[at].append(says)
        self.steps = [at for at, declared in enumerate(self.declared) if declared is None]
        self.taken: set[int] = set()
        self.case_start = -1

    def _declared(self, mention: Mention, cue: Cue) -> list[Statement] | None:
        chain = mention.chain
        declared = declarations.declared_by(chain)
        members = chain.members
        if declared is not None or members[0].sign or chain.arrow:
            return declared
        if len(members) == 1:
            return [] if members[0].node or not mention.display else None
        nodes = [shaped(member.node) for member in members if member.node]
        if len(nodes) < len(members) or any(member.sign not in _RESTRICTIONS for member in members[1:]):
            return None
        is_alone = sum(other.formula == mention.formula for other in self.sentence.mentions) == 1
        is_simple = all(size_of(node) <= _SIMPLE or declarations.listed_names(node) for node in nodes)
        if not (cue in SETTING_CUES or mention.aside or (is_simple and not (mention.display and is_alone))):
            return None
        if len(nodes) == 3 and is_zero(nodes[0]) and nodes[2].text == "1" and members[1].sign == members[2].sign == "<":
            return [HasFact(name, "between 0 and 1") for name in declarations.listed_names(nodes[1])]
        return [Relation(left, member.sign, right, "condition") for left, member, right in zip(nodes, members[1:], nodes[1:], strict=False)]

    def passages(self) -> Iterator[Passage | SizeRemark]:
        for mention, asserted in zip(self.sentence.mentions, self.asserted, strict=True):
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
            for other in reversed(trailing):
                yield from self._handed_over(other, restricted=False)
            yield from self._handed_over(at, restricted=restricted)
            if any(self.cues[other] == "case" for other in trailing):
                self.resolver.end_case()

    def _trailing(self, at: int) -> list[int]:
        """The formulas that qualify this one from behind: "where ...", "for ...", or a reason beside its row."""
        mentions, found = self.sentence.mentions, []
        for other in range(at + 1, len(mentions)):
            is_beside = mentions[other].formula == mentions[at].formula
            if mentions[other].chain.members[0].sign or mentions[other].chain.arrow or (is_beside and other in self.steps and not mentions[other].aside and self.cues[other] != "where"):
                if is_beside:
                    continue
                break
            between = self.sentence.text[self.sentence.place(at) : self.sentence.place(other)]
            is_in_where = not mentions[other].display and self.cues[other] != "claim" and lexicon.pattern("cues", "where").search(between)
            is_qualifier = self.cues[other] in ("where", "reason") or mentions[other].aside or is_in_where
            opens_next = not is_beside and any(later > other and self.cues[later] not in ("where", "case", "reason") for later in self.steps)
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
            is_further = self.case_start >= 0 and not any(step in self.taken and self.cues[step] != "case" for step in self.steps)
            self.case_start = start
            if start in otherwise or not (is_further or (trailing and self.resolver.region_for("case") is not self.resolver.region_for(""))):
                self.resolver.start_case(otherwise=start in otherwise)

    def _state(self, at: int) -> None:
        self.taken.add(at)
        mention, cue = self.sentence.mentions[at], self.cues[at]
        below = [says for member in mention.chain.members if member.node for says in declarations.sizes_below(member.node)]
        stated = [*(self.declared[at] or below), *self.asserted[at]]
        for says in sorted(stated, key=lambda says: not isinstance(says, HasShape | Holds)):
            if isinstance(says, Relation) and says.sign in _RESTRICTIONS:
                self.resolver.restrict(says, mention.chain.span, cue)
            elif not isinstance(says, Sized):
                self.resolver.state(says, mention.chain.span, cue)

    def _restricts_indices(self, at: int) -> bool:
        members = self.sentence.mentions[at].chain.members
        return len(members) > 1 and members[1].sign in (r"\ne", "<", ">") and any(
            is_index_letter(part) for member in members if member.node for part in walk(member.node)
        )

    def _handed_over(self, at: int, *, restricted: bool) -> Iterator[Passage]:
        if at not in self.steps:
            return
        sentence, mention = self.sentence, self.sentence.mentions[at]
        previous = max((step for step in self.steps if step < at), default=None)
        following = min((step for step in self.steps if step > at), default=None)
        lead = sentence.text[sentence.place(previous) if previous is not None else 0 : sentence.place(at)]
        yield Passage(
            mention.chain,
            mention.display,
            mention.formula,
            self.cues[at],
            lead if previous is not None else self.earlier + "\n" + lead,
            sentence.text[sentence.place(at) : sentence.place(following) if following is not None else None],
            sentence.text,
            mention.aside,
            restricted,
            following is not None and bool(sentence.mentions[following].chain.arrow),
            in_statement="statement" in self.resolver.units,
            in_proof="proof" in self.resolver.units,
        )
