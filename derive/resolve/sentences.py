"""A document as sentences, in which each formula is a numbered mark, and the cue that leads into each formula."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, cast

from derive.read.document import Block, Boundary, Directive, Formula, Heading, Prose, Span
from derive.resolve import lexicon
from derive.syntax.layout import Chain, Words, cut_short, goes_on, split, unreadable

Cue = Literal["", "suppose", "case", "otherwise", "define", "where", "goal", "reason", "claim"]
MARK = re.compile(r"§(\d+)")
SETTING_CUES = ("suppose", "case", "define", "where")  # these impose what follows, rather than assert it

_STOP = re.compile(r"(?<!\b[a-zA-Z])(?<!\bi\.e)(?<!\be\.g)(?<!\b[eE]q)(?<!\bcf)(?<!\bresp)[.!?](?:\s+|$)|\n\n")
_CUES = lexicon.Phrasebook("cues")
_CONTINUES_LIST = re.compile(
    rf"\s*(?:{lexicon.words('grammar', 'conjunction')}|{lexicon.words('cues', 'where')})", re.I
)
_TRAILING = re.compile(rf"[\s,(]*(?:{lexicon.words('cues', 'where')})", re.IGNORECASE)
_MAIN_CLAUSE = re.compile(rf"§\d+[\s,]*{lexicon.words('grammar', 'subject')}", re.IGNORECASE)
_LONGEST = 60  # formulas in one sentence, which keeps its reading linear


@dataclass(frozen=True, slots=True)
class Mention:
    """One chain of a formula. Those of one display share their `formula`."""

    chain: Chain
    display: bool
    formula: Span
    aside: bool = False  # a reason that is given beside a row


@dataclass
class Sentence:
    """`text` has §0, §1 ... in place of the `mentions`."""

    start: int
    text: str = ""
    mentions: list[Mention] = field(default_factory=list)
    opens_paragraph: bool = False
    is_question: bool = False

    @property
    def opens_with_sign(self) -> bool:
        return bool(self.mentions and self.mentions[0].chain.members[0].sign) and not re.search(r"\w", self.before(0))

    def before(self, at: int) -> str:
        return self.text[: self.place(at)]

    def after(self, at: int) -> str:
        return self.text[self.place(at) + len(f"§{at}") :]

    def place(self, at: int) -> int:
        return next(found.start() for found in MARK.finditer(self.text) if int(found[1]) == at)

    def cue(self, at: int) -> Cue:
        """The word that governs a formula. "If A is invertible, w = ..." is a result, and no condition."""
        before = self.before(at)
        found = [each for each in _CUES.pattern.finditer(before + "§") if not self._only_names(each, at)]
        mention = self.mentions[at]
        if mention.chain.arrow or not found:
            return "claim" if mention.chain.arrow else ""
        last = found[-1]
        cue, gap = cast(Cue, _CUES.entry(last)[1]), before[last.end() :]
        if (
            at
            and self.mentions[at - 1].formula == mention.formula
            and re.fullmatch(r".*§\d+[\s,]*", gap, re.DOTALL)
            and mention.display
        ):
            return self.cue(at - 1)  # the equations of one display share what leads into it
        if cue == "reason" and mention.display and any(_CUES.entry(each)[1] == "define" for each in found[-2:]):
            return "define"  # "define X by"
        if cue == "claim" and len(found) > 1 and re.fullmatch(r"\s*[^\s§]*\s*", before[found[-2].end() : last.start()]):
            earlier = _CUES.entry(found[-2])[1]  # "suppose we have", "such that we get"
            cue = "suppose" if earlier == "suppose" else "case" if earlier == "case" else cue
        if cue in ("claim", "otherwise"):
            return "claim"
        if cue == "suppose" and lexicon.pattern("grammar", "subordinate").fullmatch(last[0]):
            return cue if self._is_governed("case", gap, at) else "claim"
        return cue if self._is_governed(cue, gap, at) else "claim" if cue in ("case", "reason") else ""

    def _only_names(self, cue: re.Match[str], at: int) -> bool:
        """In "the formula for $w$" and "at $x$", the preposition opens no case."""
        if not lexicon.pattern("grammar", "opens_case").fullmatch(cue[0]):
            return False
        following = MARK.search(self.text, cue.end())
        mention = self.mentions[int(following[1]) if following else at]
        return len(mention.chain.members) == 1 or mention.display

    def _is_governed(self, cue: Cue, gap: str, at: int) -> bool:
        """Whether the clause of the cue is still open after the words in `gap`."""
        mention = self.mentions[at]
        passed = [self.mentions[int(number)] for number in MARK.findall(gap)]
        if passed and passed[-1].display:
            return passed[-1].formula == mention.formula and cue != "reason"
        if passed and mention.display and not re.search(r"\w", MARK.split(gap)[-1]):
            return False
        if cue in ("case", "where") and _MAIN_CLAUSE.search(gap):
            return False
        _, comma, rest = gap.replace(";", ",").rpartition(",")
        if cue in ("case", "reason") and passed and mention.display and not _CONTINUES_LIST.match(rest or gap):
            return False
        if not comma or _CONTINUES_LIST.match(rest):
            return len(gap.split()) <= (6 if cue in ("case", "reason") and not passed else 25)
        if rest.strip() or mention.display or not passed:
            return False
        return cue not in ("case", "reason") or bool(MARK.search(self.after(at)))


Event = Sentence | Heading | Boundary


def events(blocks: Sequence[Block]) -> Iterator[Event]:
    """The sentences, headings and boundaries in reading order, without the passages that a directive skips."""
    builder, skipping = _Builder(), False
    for block in blocks:
        if isinstance(block, Directive) and block.action != "assume":
            skipping = block.action == "skip"
        elif skipping:
            continue
        elif isinstance(block, Directive):
            yield from builder.ended()
            builder.add_words("assume ", block.span.start)
            for inner in block.blocks:
                yield from builder.add(inner)
            yield from builder.ended()
        elif isinstance(block, Heading | Boundary):
            yield from builder.ended()
            builder.opens_paragraph = True
            yield block
        else:
            yield from builder.add(block)
    yield from builder.ended()


def with_following(read: Sequence[Event]) -> Iterator[tuple[Event, Event | None]]:
    return zip(read, [*read[1:], None], strict=False)


class _Builder:
    """A sentence ends at a full stop or a blank line, unless "where" follows or it leads into a display."""

    def __init__(self) -> None:
        self.sentence: Sentence | None = None
        self.opens_paragraph = True
        self.pause = ""  # the stop or the blank line that may end the sentence
        self.display: tuple[Formula, Sentence] | None = None  # the last formula, if no word has come since

    def ended(self) -> Iterator[Sentence]:
        if self.sentence:
            self.sentence.is_question = "?" in self.pause
            yield self.sentence
        self.opens_paragraph |= "\n\n" in self.pause
        self.sentence, self.pause = None, ""

    def add_words(self, text: str, start: int) -> Sentence:
        if self.sentence is None:
            self.sentence = Sentence(start, opens_paragraph=self.opens_paragraph)
            self.opens_paragraph = False
        self.sentence.text += text
        self.pause = ""
        return self.sentence

    def _ends_with_display(self) -> bool:
        sentence = self.sentence
        return bool(sentence and sentence.mentions and sentence.mentions[-1].display) and bool(
            sentence and not re.search(r"\w", sentence.after(len(sentence.mentions) - 1))
        )

    def add(self, block: Prose | Formula) -> Iterator[Sentence]:
        if isinstance(block, Formula):
            yield from self._add_formula(block)
            return
        position, text = 0, block.text.replace("§", " ")
        for stop in [*_STOP.finditer(text), None]:
            words = text[position : stop.start() if stop else None]
            if re.search(r"\w", words):
                self.display = None
                first = words.lstrip(" \n,*_>")[:1]
                follows_display = self._ends_with_display()
                runs_on = follows_display and (_TRAILING.match(words) or (first.islower() and "." not in self.pause))
                if (self.pause or (follows_display and first.isupper())) and not runs_on:
                    yield from self.ended()
                self.add_words(re.sub(r"^-", "- ", re.sub(r"\s+", " ", words)), block.span.start + position)
            elif self.sentence:
                self.sentence.text += re.sub(r"\s+", " ", words)
            if stop:
                self.pause += stop[0]
                position = stop.end()

    def _add_formula(self, formula: Formula) -> Iterator[Sentence]:
        is_led_in = formula.display and not self.pause.strip() and not self._ends_with_display()
        is_full = self.sentence is not None and len(self.sentence.mentions) >= _LONGEST
        if is_full or ((self.pause or self._ends_with_display()) and not is_led_in):
            yield from self.ended()
        items: list[Chain | Words] = (
            [unreadable(formula.span, formula.problem)] if formula.problem else split(formula.tokens)
        )
        if self.display and formula.display and goes_on(self.display[0].tokens, formula.tokens, items):
            mentions = self.display[1].mentions
            mentions[-1] = replace(mentions[-1], chain=cut_short(mentions[-1].chain, -1))
            items[0] = cut_short(items[0], 0) if isinstance(items[0], Chain) else items[0]
        for item in items:
            sentence = self.add_words("", formula.span.start)
            sentence.text = sentence.text.rstrip(" ") + " "
            if isinstance(item, Words):
                sentence.text += item.text.replace("§", " ") + " "
            else:
                sentence.text += f"§{len(sentence.mentions)} "
                sentence.mentions.append(Mention(item, formula.display, formula.span, item.aside))
        has_chain = formula.display and any(isinstance(item, Chain) for item in items)
        self.display = (formula, self.sentence) if self.sentence and has_chain else None
        if not formula.display and formula.tokens and formula.tokens[-1].text in ".,":
            self.add_words(formula.tokens[-1].text.strip("."), formula.span.end)
            self.pause = formula.tokens[-1].text.strip(",")
