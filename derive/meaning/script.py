"""A document as a sequence of sentences: what each declares, and the chains in it with the words that lead to them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.meaning import declarations, vocabulary
from derive.meaning.notes import Bound, Note
from derive.meaning.prose import MARK, Sentence
from derive.meaning.scope import Kind, Survey
from derive.read.document import Block, Boundary, Directive, Document, Formula, Heading, Prose, Span, Token
from derive.syntax.layout import Chain, Words, split, unreadable
from derive.syntax.tree import Node

_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\beq)(?<!\bEq)(?<!\bsym)(?<!\bdéf)(?<!\bdef)(?<!\bpos)(?<!\bresp)(?<!\bw\.r\.t)(?<!\bi\.i\.d)[.!?](?=\s|$)|[。；]|\n\n"
)
_LEAD_CUES = ("suppose", "satisfy", "define", "where", "claim")
_LONGEST_SENTENCE = 200  # chains


@dataclass(eq=False)
class Passage:
    """A chain to be judged."""

    chain: Chain
    formula: int
    display: bool
    cue: str = ""  # the last of the lead cues in its sentence
    cues: frozenset[str] = frozenset()  # every cue since the chain before it
    adjacent: bool = False  # no words stand between it and the chain before it
    follows_closely: bool = False  # a chain stands before it in the same sentence
    cases: tuple[Node, ...] = ()  # "for i = j"
    next_arrow: str = ""
    topics: frozenset[str] = frozenset()  # of its sentence and those next to it


@dataclass
class Unit:
    """One sentence."""

    section: int
    exercise: int
    notes: list[Note | Bound] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)  # declarations and lone expressions too


def _visible(blocks: Iterable[Block]) -> Iterator[Prose | Heading | Formula]:
    skipping = False
    for block in blocks:
        if isinstance(block, Directive):
            skipping = {"skip": True, "resume": False}.get(block.action, skipping)
            if block.action == "assume":
                yield from (Prose(". ", block.span), *block.blocks, Prose(". ", block.span))
        elif not skipping and not isinstance(block, Boundary):
            yield block


def _with_displays(document: Document) -> list[Prose | Heading | Formula]:
    """`$$` within a line of text is a display, unless the document writes its lone symbols that way too."""
    blocks = list(_visible(document.blocks))
    doubled = {
        id(block): block
        for block in blocks
        if isinstance(block, Formula)
        and not block.display
        and block.span.start >= 0
        and document.text.startswith("$$", block.span.start)
    }
    if any(len(block.tokens) < 4 for block in doubled.values()):
        return blocks
    return [replace(doubled[id(block)], display=True) if id(block) in doubled else block for block in blocks]


def _merged(blocks: Iterable[Prose | Heading | Formula]) -> list[Prose | Heading | Formula]:
    """A display that starts with "+", or follows one that ends with a sign, is a further row of that one."""
    merged: list[Prose | Heading | Formula] = []
    for block in blocks:
        at = len(merged) - 1 - (bool(merged) and isinstance(merged[-1], Prose) and not merged[-1].text.strip())
        last = merged[at] if at >= 0 else None
        if (
            isinstance(block, Formula)
            and isinstance(last, Formula)
            and block.display
            and last.display
            and not (block.problem or last.problem)
        ):
            first = next(
                (token.text for token in block.tokens if token.text not in (" ", "&", r"\quad", r"\qquad")), ""
            )
            final = next((token.text for token in reversed(last.tokens) if token.text != " "), "")
            has_sign = any(token.text == "=" for token in block.tokens)
            if first == "+" or (first == "-" and not has_sign) or final in ("=", "+", "-"):
                row_end = Token("\\\\", last.span.end, last.span.end)
                merged[at:] = [
                    Formula((*last.tokens, row_end, *block.tokens), True, Span(last.span.start, block.span.end))
                ]
                continue
        merged.append(block)
    return merged


class Script:
    def __init__(self, document: Document) -> None:
        self.survey = Survey()
        self.units: list[Unit] = []
        self.evidence: dict[int, dict[tuple[str, bool, str], Kind]] = {}  # what each chain, by its id, shows
        self._topics: list[set[str]] = []
        self._section = self._exercise = 0
        self._text = ""
        self._found: list[Passage] = []
        self._pending: frozenset[str] = frozenset()
        self._sized: list[Note] = []
        self._prose: list[str] = []
        for number, block in enumerate(_merged(_with_displays(document))):
            if isinstance(block, Heading):
                self._close()
                self._section += 1
                self._exercise += bool(
                    vocabulary.pattern("grammar", "exercise").match(block.text.lower().lstrip("0123456789. "))
                )
                self._words(block.text.replace(".", " ") + ". ")
            elif isinstance(block, Prose):
                self._words(block.text)
            else:
                self._formula(block, number)
        self._close()
        self.survey.understood_language = vocabulary.is_known_language(" ".join(self._prose).lower())
        for at, unit in enumerate(self.units):
            topics = frozenset().union(*self._topics[max(at - 1, 0) : at + 1])
            for passage in unit.passages:
                passage.topics = topics
        self.survey.topics.update(*self._topics)

    def _after_display(self) -> bool:
        return bool(self._found) and self._found[-1].display and self._text.rstrip().endswith("⟧")

    def _words(self, text: str) -> None:
        text = re.sub("[⟦⟧«»]", " ", text).replace("’", "'")
        self._prose.append(text)
        if self._after_display() and text.strip():
            starts_anew = not vocabulary.pattern("cues", "continues").match(
                re.sub("^Wher", "wher", text.lstrip(" \n,"))
            )
            text = (". " if starts_anew else " ") + text.lstrip()
        *ended, rest = _SENTENCE_END.split(text)
        for at, part in enumerate(ended):
            self._text += part
            leads_in = (
                at == len(ended) - 1
                and not rest.strip()
                and re.search(r"\n\n\s*$", text)
                and not re.search(r"[.!?。]\s*$", text)
            )
            if not leads_in:
                self._close()
        self._text += " " * bool(ended) + rest

    def _formula(self, formula: Formula, number: int) -> None:
        items = [unreadable(formula.span, formula.problem)] if formula.problem else split(formula.tokens)
        for item in items:
            if isinstance(item, Words):
                self._text += f" ({item.text}); " if item.aside else f" {item.text} "
                continue
            if item.aside:
                self._text += " (by assumption); " * any(member.sign == "=" for member in item.members)
                continue
            item, sized = declarations.without_size_marks(item)
            self._sized.extend(sized)
            if self._found and not item.arrow and not formula.display:
                item = self._with_spoken_arrow(item)
            if self._found and item.arrow:
                self._found[-1].next_arrow = item.arrow
            if len(self._found) >= _LONGEST_SENTENCE:
                self._close()
            self._text += f"⟦{len(self._found)}⟧"
            self._found.append(Passage(item, number, formula.display))

    def _with_spoken_arrow(self, chain: Chain) -> Chain:
        lead = self._text[self._text.rindex("⟧") + 1 :].strip(" ,\n").lower()
        return replace(chain, arrow=r"\implies") if vocabulary.pattern("grammar", "implies").fullmatch(lead) else chain

    def _close(self) -> None:
        text, found = re.sub(r"\s+", " ", self._text), self._found
        self._text, self._found = "", []
        if not text.strip():
            return
        lower = text.lower()
        unit = Unit(self._section, self._exercise, chains=[passage.chain for passage in found])
        unit.notes.extend(self._sized)
        self._sized = []
        cue, start = "", 0
        for mark in MARK.finditer(lower):
            passage, lead = found[int(mark[1])], lower[start : mark.start()]
            previous = found[int(mark[1]) - 1] if start else None
            if previous and previous.display and (cue in ("suppose", "satisfy") or previous.formula != passage.formula):
                cue = ""
            cues = [name for name, _ in vocabulary.find("cues", re.sub(r"\(.*?\);", "", lead))]
            cue = next((name for name in reversed(cues) if name in _LEAD_CUES), cue)
            if (
                passage.display
                and cue in ("where", "satisfy", "define")
                and cue not in (name for name, _ in vocabulary.find("cues", lead[-45:]))
                and re.search(r"\w\w", lead)
            ):
                cue = ""  # the word was about something earlier in the sentence
            self._pending |= set(cues)
            passage.cue, passage.cues, passage.adjacent = cue, self._pending, bool(start) and not re.search(r"\w", lead)
            passage.follows_closely = previous is not None and unit.passages[-1:] == [previous] and "|" not in lead
            start = mark.end()
            stated = declarations.declared(passage.chain, self.survey)
            members = passage.chain.members
            if case := declarations.index_case(passage.chain):
                is_suffix = unit.passages and (
                    unit.passages[-1].formula == passage.formula
                    or int(mark[1]) + 1 == len(found)
                    or not found[int(mark[1]) + 1].display
                )
                for other in [each for each in unit.passages[-1:] if is_suffix] or found[int(mark[1]) + 1 :]:
                    other.cases = (case,)
                cue = ""
                continue
            if stated is None and (len(members) > 1 or members[0].sign or passage.display):
                unit.passages.append(passage)
                self._pending = frozenset() if passage.display or members[-1].sign == "=" else self._pending
            unit.notes.extend(stated or ())
            unit.notes.extend(self._shape_of_result(passage.chain) if stated is None else ())
        self._pending = (self._pending | {name for name, _ in vocabulary.find("cues", lower[start:])}) & {
            "zero",
            "optimum",
        }
        if found and re.search(r"[^\W\d]", lower):
            sentence = Sentence(text, unit.chains)
            unit.notes.extend(sentence.notes)
            self.survey.loose_facts |= sentence.stray
        elif not found:
            self.survey.loose_facts.update(Sentence(text, []).stray)
        for note in unit.notes:
            sizes = (*note.sizes, note.count, note.rank) if isinstance(note, Note) else ()
            self.survey.sizes.update(name for size in sizes if size for name in size.names)
        self.units.append(unit)
        self._topics.append({name for name, _ in vocabulary.find("topics", lower)} | _overlapping_topics(lower))

    def _shape_of_result(self, chain: Chain) -> list[Note]:
        """`y = X w \\in \\mathbb{R}^n` declares y as well."""
        first, last = chain.members[0], chain.members[-1]
        return (
            declarations.membership(first.node, last.node) if last.sign == r"\in" and first.node and last.node else []
        )


def _overlapping_topics(text: str) -> set[str]:
    """Their words are other topics' words too, and `find` reports each word once."""
    return {topic for topic in ("hidden reason", "direction") if vocabulary.pattern("topics", topic).search(text)}
