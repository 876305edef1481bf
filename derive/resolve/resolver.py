"""Walks through a document, records what each sentence says, and hands over the formulas that may be steps.

How long a hypothesis lasts depends on how it was introduced:

| Introduced by                                    | Lasts until                                         |
|--------------------------------------------------|-----------------------------------------------------|
| "if", "when", "for"                              | its sentence ends, and those that carry straight on |
| an equation that is imposed or worked on         | the next heading, or "in general", "for any"        |
| "suppose", "assume"                              | its section ends, or "in general"                   |
| "let", or a plain statement                      | its exercise, example or theorem ends               |

Shapes and definitions do not end with a section, but are no longer near. Any hypothesis ends when its letter is
introduced afresh, and `withdrawal` finds those that a sentence takes back.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.algebra.facts import closure
from derive.read.document import Boundary, Heading, Span
from derive.resolve import conventions, declarations, lexicon, prose, sampling, stance, withdrawal
from derive.resolve.declarations import are_contrary
from derive.resolve.factorisations import implied_facts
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
    Proposition,
    Region,
    Relation,
    Store,
)
from derive.resolve.names import Name, head_name, is_call, name_of, names_in, stems_in, without_estimate
from derive.resolve.passages import LawRemark, Passage, SentenceReader, SizeRemark
from derive.resolve.remarks import Remarks
from derive.resolve.scope import Scope
from derive.resolve.sentences import MARK, SETTING_CUES, Cue, Event, Sentence
from derive.syntax.tree import ZERO, Node, is_zero, walk

_LONGEST_TITLE = 10  # words; a longer heading is a sentence, and may say what holds under it
_NEGATED = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", "=": r"\ne", r"\ne": "="}
_SIGNS = {"positive": ">", "between 0 and 1": ">", "non-negative": r"\ge", "negative": "<"}
_AS_HEADING = re.compile(rf"[\s*_]*{lexicon.words('topics', 'numbered')} +\d[\d.]*[\s*_:]*", re.IGNORECASE)
_OPENS_CASE = re.compile(r"[\s*_]*case? +(\d+|[ivx]+)\b", re.IGNORECASE)
_LOWEST_LEVEL = 9
_OPENS_PART = re.compile(r"[\s*_]*\(?(?:[a-h]|[ivx]{1,4})\)")
_OWN_MATTER = ("statement", "example", "exercise")


class Resolver:
    def __init__(self) -> None:
        self.store = Store()
        self.view = Scope(self.store, 0)
        self._document = Region()
        self._sections: list[tuple[int, Region, bool]] = []  # level, region, and whether it is a matter of its own
        self._matter: Region | None = None  # a theorem or an example, until its proof or solution has ended too
        self.units: list[str] = []
        self._supposed, self._working = Region(), Region()
        self._case: Region | None = None
        self._in_passing = Region()  # a sentence, with those that carry straight on
        self._case_relations: list[Relation] = []
        self._sentence = 0
        self._said = ""  # the words since the last equation
        self._awaits_proof = False
        self._mentioned: list[Name] = []  # in the last sentence that had formulas
        self._case_hypotheses: list[Hypothesis] = []
        self._part_start: int | None = None  # of the item of a list that is being read
        self._label_start: int | None = None  # of the last case that has a number
        self._last_result = 0  # when an equation was last recorded that the author did not impose
        self.remarks = Remarks()
        self._doubts = False  # the last words were those of a quiz, or the like
        self.is_doubted = False  # the formulas of the sentence in hand may be false on purpose
        self.is_taken_up = False  # the next sentence solves or names the last formula of this one
        self.is_remarked_on = False  # the next sentence may qualify it, in words that are not understood
        self.is_obscure = False  # since the last step, a sentence with no formula was not understood

    @property
    def scope(self) -> Scope:
        if self.view.time != self.store.time:
            self.view.known.clear()  # a long document would otherwise keep every answer
            self.view = Scope(self.store, self.store.time)
        return self.view

    def passages(self, event: Event, following: Event | None) -> Iterator[Passage | SizeRemark | LawRemark]:
        """Each is handed over once all that bears on it has been recorded, a "where" after it included."""
        if self._awaits_proof and not (isinstance(event, Boundary) and event.kind in ("proof", "solution")):
            self._end_matter()
        if isinstance(event, Sentence) and event.opens_paragraph and _AS_HEADING.fullmatch(event.text):
            self._enter(Heading(event.text, _LOWEST_LEVEL, Span(event.start, event.start)))
        elif isinstance(event, Sentence):
            self._weigh(event, following)
            yield from self._read(event, runs_on=isinstance(following, Sentence) and following.opens_with_sign)
        elif isinstance(event, Heading):
            self._enter(event)
        else:
            self._cross(event)

    def _weigh(self, sentence: Sentence, following: object) -> None:
        """Doubt reaches the next formula, the options of a list, and the formula that a remark looks back on."""
        own = stance.casts_doubt(sentence)
        looks_back = isinstance(following, Sentence) and not following.mentions and stance.casts_doubt(following)
        self._doubts &= stance.once_corrected(sentence.text) == sentence.text
        self.is_doubted = own or self._doubts or looks_back
        self.is_taken_up = isinstance(following, Sentence) and stance.takes_up(following)
        self.is_remarked_on = isinstance(following, Sentence) and stance.is_unread_remark(following)
        self._doubts = own or (self._doubts and stance.is_option(sentence))
        if not lexicon.is_only_working(sentence.text):
            self.is_obscure |= not sentence.mentions
            self.store.obscure.append(self.store.time + 1)
            if lexicon.is_in_other_script(sentence.text) and not self.scope.convention("other script"):
                self._add(Convention("other script"), Span(sentence.start, sentence.start), self._document)
        if sentence.mentions and sentence.cue(0) == "define" and not sentence.mentions[0].display:
            self.is_obscure = False  # words that come before a symbol is introduced are not about it

    def _enter(self, heading: Heading) -> None:
        self._end_case()
        self._part_start, self._label_start, self.remarks.appeals = None, None, False
        self._doubts = lexicon.mentions(heading.text, "quiz_heading")
        self.is_obscure = len(heading.text.split()) > _LONGEST_TITLE and not lexicon.is_only_working(heading.text)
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
            self._sentence = self.store.time
            self._start_part()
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

    def _read(self, sentence: Sentence, *, runs_on: bool) -> Iterator[Passage | SizeRemark | LawRemark]:
        self._sentence = self.store.time
        opening = MARK.split(sentence.text, maxsplit=1)[0].strip(" *_>(")
        is_bare_display = not opening and bool(sentence.mentions) and sentence.mentions[0].display
        if not (is_bare_display or lexicon.pattern("topics", "continues").match(opening)):
            self._end_case()
            self.store.close(self._in_passing)
            self._in_passing = Region()
        if lexicon.mentions(sentence.text, "general"):
            self._end_suppositions()
        elif lexicon.mentions(MARK.split(sentence.text, maxsplit=1)[0], "reset"):
            self._end_working()
        opens = Span(sentence.start, sentence.start)
        for topic in conventions.of_section(sentence):
            self._add(Convention(topic), opens, self._matter or self._section)
        if prose.speaks_of_all(sentence.text):
            self._add(Convention("said of all"), opens, self._topic)
        for topic in conventions.lasting(sentence, self.scope):
            self._add(Convention(topic), opens, self._document)
        if label := _OPENS_CASE.match(sentence.text):
            self._start_labelled_case(is_first=label[1].lower() in ("1", "i"))
        elif _OPENS_PART.match(sentence.text):
            self._start_part()
        is_aside = lexicon.mentions(sentence.text, "aside")
        self.withdraw(withdrawal.denied_in_words(sentence, self.scope), "case" if is_aside else "")
        sentence = self.remarks.respelt(sentence, self.scope)
        own = self._add_remarks(sentence)
        if sentence.mentions:
            self.store.sentences.append(self._sentence)
            self.store.time = max(
                [self.store.time, *self.store.obscure[-1:]]
            )  # the words just read count for its steps
            yield from SentenceReader(self, sentence, self._said, runs_on=runs_on).passages()
            self._mentioned = [
                name
                for each in sentence.mentions
                for member in each.chain.members
                if member.node
                for name in names_in(member.node)
            ]
        elif prose.is_telling(sentence.text):  # "It is symmetric."
            for name in dict.fromkeys(self._mentioned):
                self._add(HasTrait(name, "described"), opens, self._topic)
        steps = [at for at, mention in enumerate(sentence.mentions) if mention.display]
        self._said = (sentence.after(steps[-1]) if steps else sentence.text) + " "
        self.is_obscure &= not steps
        if own:
            self.store.close(own)

    def _add_remarks(self, sentence: Sentence) -> Region | None:
        """Returns the region of those that end with the sentence, if there are any."""
        remarks = self.remarks.about(sentence, self.scope, is_doubted=self.is_doubted)
        spans = {remark.lasts for remark in remarks}
        if "case" in spans:
            self.start_case(otherwise=False)
        own = Region(self._section)
        regions = {"sentence": own, "case": self._case or own, "section": self._matter or self._section}
        for remark in remarks:
            self._add(remark.says, remark.span, regions.get(remark.lasts, self._topic))
        return own if "sentence" in spans else None

    def _start_part(self) -> None:
        """What one part of an exercise supposed and then worked with is not supposed in the next."""
        if self._part_start is not None:
            assumed = withdrawal.assumed_since(self._part_start, self.scope)
            supposed = (each for each in assumed if self.store.assumed[each] == "suppose")
            self.withdraw((each for each in supposed if each.time < self._last_result), "")
        self._part_start = self.store.time

    def _start_labelled_case(self, *, is_first: bool) -> None:
        """Nothing that was assumed since "Case 1" holds in "Case 2"."""
        if self._label_start is not None and not is_first:
            self.withdraw(withdrawal.assumed_since(self._label_start, self.scope), "")
        self._label_start = self.store.time

    def withdraw(self, hypotheses: Iterable[Hypothesis], cue: Cue) -> None:
        """Takes back those of earlier sentences, for good unless the cue opens a case."""
        earlier = [each for each in hypotheses if each.time <= self._sentence]
        earlier = withdrawal.with_what_they_lead_to(earlier, self.scope)
        self.store.withdraw(earlier, self._in_passing if cue == "case" else self._document)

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

    def _add(self, says: Proposition, span: Span, region: Region, origin: Origin = "stated") -> Hypothesis:
        if span.start < 0:  # the givens of an exercise stand throughout
            return self.store.add(says, origin, span, self._sentence, self._document, self._document)
        hypothesis = self.store.add(says, origin, span, self._sentence, region, self._matter or self._section)
        if region is self._case:
            self._case_hypotheses.append(hypothesis)
        return hypothesis

    def state(self, says: Proposition, span: Span, cue: Cue) -> None:
        """Records what the author has stated, outside any step."""
        is_lasting = not isinstance(says, HasFact | HasRank | Independent | Relation)
        if isinstance(says, Relation) and says.role == "claim":
            is_lasting = True  # a stated moment
        self.withdraw(withdrawal.displaced(says, self.scope), cue)
        is_declaration = isinstance(says, HasShape) or (isinstance(says, HasTrait) and says.trait == "general")
        if is_declaration and isinstance(says, HasShape | HasTrait) and self._is_fresh(says, cue):
            self._add(HasTrait(says.name, "introduced"), span, self._document)
        if isinstance(says, HasFact) and says.denied:
            for fact, earlier in self.scope.facts(says.name).items():
                if says.fact in closure([fact]):
                    self.store.close_results(earlier)
        hypothesis = self._add(
            says,
            span,
            self._document
            if is_lasting and not (cue == "case" and isinstance(says, Relation))
            else self.region_for(cue),
        )
        self._note(hypothesis, cue)
        if isinstance(says, HasShape):
            self.store.see(says.name)

    def _note(self, hypothesis: Hypothesis, cue: Cue) -> None:
        if hypothesis.span.start >= 0 and withdrawal.is_assumption(hypothesis.says):
            self.store.assumed[hypothesis] = cue

    def _is_fresh(self, says: HasShape | HasTrait, cue: Cue) -> bool:
        """Whether a declaration starts a new symbol, rather than adding to what is known of the old one."""
        earlier = self.scope.shape(says.name)
        if isinstance(says, HasTrait) or earlier is None or earlier[1].origin == "guessed":
            return isinstance(says, HasTrait) or cue == "define"
        if earlier[0].kind != says.kind and earlier[0].name.bold == says.name.bold:
            return True
        return (
            cue == "define"
            and earlier[1].span.start >= 0
            and (says.rows is not None or not self.scope.is_near(earlier[1]))
        )

    def restrict(self, relation: Relation, span: Span, cue: Cue) -> None:
        """Records an inequality that is assumed. One that is offered as a result may only explain a failure."""
        if cue == "case":
            self._case_relations.append(relation)
        stated = declarations.as_facts(relation.left, relation.sign, relation.right) or [relation]
        if cue not in ("claim", "goal"):
            self._end_contraries(relation, span, cue)
        for says in stated:
            if cue in ("claim", "goal"):
                self.store.close(lapsed := Region())
                self._add(says, span, lapsed)
            else:
                self.state(says, span, cue)

    def _end_contraries(self, relation: Relation, span: Span, cue: Cue) -> None:
        """An inequality ends the earlier ones that cannot hold beside it, and all that was derived from those."""
        name = name_of(relation.left)
        for fact in list(self.scope.facts(name)) if name else ():
            if name and (sign := _SIGNS.get(fact)) and are_contrary(relation, replace(relation, sign=sign, right=ZERO)):
                self.state(HasFact(name, fact, denied=True), span, cue)
        for says, earlier in self.scope.relations():
            if earlier.origin == "stated" and are_contrary(relation, says):
                self.store.close(earlier)
                self.store.close_results(earlier)
        self.withdraw(withdrawal.contradicted(relation, self.scope), cue if cue in SETTING_CUES else "case")

    def record(
        self,
        relation: Relation,
        origin: Origin,
        span: Span,
        passage: Passage,
        rests_on: Sequence[Hypothesis] = (),
        *,
        is_identity: bool = False,
    ) -> Hypothesis:
        """Records the equation of a step. It lasts no longer than the hypotheses that it `rests_on`."""
        regions = {hypothesis.region for hypothesis in rests_on}
        head = head_name(relation.left) if relation.role == "definition" else None
        if passage.cue == "case":
            self._case_relations.append(relation)
        if (
            is_zero(relation.right)
            and not passage.display
            and passage.cue != "suppose"
            and head
            and self.scope.has_seen(head)
        ):
            self._case = region = self._case or Region(self._section)  # "taking lambda = 0 gives least squares"
        elif (
            head
            and without_estimate(head.stem) != head.stem
            and not (self._case and (self._case in regions or passage.cue == "case"))
        ):
            region = self._topic  # the solution of a condition outlasts the working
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
        if origin == "stated" and passage.cue in SETTING_CUES:
            self.withdraw(withdrawal.contradicted(relation, self.scope), passage.cue)
        hypothesis = self._add(replace(relation, is_identity=is_identity), span, region, origin)
        if origin != "stated":
            self._last_result = hypothesis.time
        if passage.is_incidental and origin != "derived" and span.start >= 0 and withdrawal.gives_a_value(relation):
            self.store.assumed[hypothesis] = withdrawal.INCIDENTAL
        elif origin == "stated" and not relation.is_stationarity:
            self._note(hypothesis, passage.cue)
        for ground in dict.fromkeys(rests_on):
            self.store.resting[ground].append(hypothesis)
        if head:
            self.store.definitions[head.stem].append(hypothesis)
            self.store.defined.append(hypothesis)
        if origin == "stated" and not lexicon.mentions(passage.lead.rpartition("\n")[2], "constraint"):
            implied = implied_facts(relation, passage, knows_svd=bool(self.scope.convention("svd")))
            for says in (*implied, *sampling.implied_by(relation, self.scope, passage.indices_differ)):
                self._note(self._add(says, span, self._topic if region is self._document else region), passage.cue)
        return hypothesis

    def _replaces(self, relation: Relation) -> bool:
        """Whether a definition takes the place of an earlier one, of an earlier sentence."""
        head = head_name(relation.left)
        if is_call(relation.left) and not stems_in(relation.right):
            return False  # f(x) = 0.5 asks where a function has that value
        return head is not None and any(
            hypothesis.time <= self._sentence
            and (earlier := head_name(says.left))
            and head.covers(earlier)
            and earlier.covers(head)
            and is_call(says.left) == is_call(relation.left)
            and (
                not is_call(says.left)
                or (says.left.args[1] == relation.left.args[1] and says.left.args[0].kind == relation.left.args[0].kind)
            )
            and says.left.kind == relation.left.kind
            for says, hypothesis in self.scope.leniently().definitions(head.stem)
        )

    def remember(self, shapes: Iterable[HasShape | Holds], span: Span, *, lasting: bool = False) -> None:
        """Keeps the guessed kinds under which a step held, as the first guesses for the steps after it."""
        for shape in shapes:
            self._add(shape, span, self._topic if lasting else self._section, "guessed")

    def see(self, nodes: Sequence[Node]) -> None:
        is_spelt = any(part.kind == "transpose" for node in nodes for part in walk(node))
        if is_spelt and not self.scope.convention("spelt transposes"):
            self._add(Convention("spelt transposes"), nodes[0].span, self._document)
        pairs = (
            pair for node in nodes for part in walk(node) if part.kind == "product" for pair in pairwise(part.args)
        )
        for first, second in pairs:
            name = name_of(second) if first.kind in ("transpose", "prime") and first.args[0] == second else None
            if name and name.is_capital and not self.scope.trait(name, "by rows"):
                self._add(HasTrait(name, "by rows"), second.span, self._topic, "guessed")
        for name in dict.fromkeys(name for node in nodes for name in names_in(node)):
            self.store.see(name)


def _is_model(relation: Relation) -> bool:
    """A supposed definition in terms of other symbols, or a supposed moment, outlasts its section."""
    return relation.role != "condition" and (relation.role == "claim" or len(stems_in(relation.right)) > 1)
