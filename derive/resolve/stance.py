"""Whether the author stands behind what a sentence says: it may be asked, reported, taken back, or false on purpose."""

import re
from collections.abc import Iterator

from derive.resolve import lexicon
from derive.resolve.sentences import MARK, Sentence

PROPERTIES = lexicon.Phrasebook("properties")
_TURN = re.compile(rf"[;:]|(?<!\d )(?<!\d),|{lexicon.words('grammar', 'turn')}", re.IGNORECASE)
_COMPLEMENT = re.compile(rf"([\w’']+)\s+{lexicon.words('grammar', 'complement')}", re.IGNORECASE)
_CONTRAST = re.compile(rf";|{lexicon.words('grammar', 'contrast')}", re.IGNORECASE)
_THEN_A_FORMULA = (
    rf"(?: +{lexicon.words('grammar', 'complement')})?(?: *§\d+[ ,]*{lexicon.words('grammar', 'alternative')})? *$"
)
_WAIVES = re.compile(lexicon.words("grammar", "waiver") + _THEN_A_FORMULA, re.IGNORECASE)
_ASKS = re.compile(lexicon.words("grammar", "asking") + _THEN_A_FORMULA, re.IGNORECASE)
_FRAME = re.compile(rf"[\s*_]*{lexicon.words('grammar', 'frame')}((?: +[^\s,§]+){{1,7}}) *[,§(]", re.IGNORECASE)
_SELECTS = re.compile(rf"[\s,]*{lexicon.words('topics', 'selective')}", re.IGNORECASE)
_EXISTS = re.compile(rf"{lexicon.words('topics', 'exists')}[^,;]*$", re.IGNORECASE)
_MOST_WORDS_OF_AN_OPTION = 4


def _has(entry: str, text: str) -> bool:
    return lexicon.pattern("grammar", entry).search(text) is not None


def is_denied(before: str) -> bool:
    """Whether the clause that these words end in denies or doubts what comes next."""
    return _has("unasserted", _TURN.split(before)[-1])


def is_unsure(sentence: Sentence, start: int, end: int) -> bool:
    """Whether what is said of the subject at this place is asked, reported of others, or taken back further on."""
    clause, rest = _TURN.split(sentence.text[:start])[-1], sentence.text[end:]
    is_set = any(lexicon.pattern("cues", cue).search(sentence.text[:start]) for cue in ("define", "suppose", "case"))
    verbs = [found[1] for found in _COMPLEMENT.finditer(clause) if not found[1].isdigit()]
    later = [part for part in _CONTRAST.split(rest)[1:] if not MARK.search(part)]
    return (
        (sentence.is_question and not is_set)
        or not all(_has("asserting", verb) for verb in verbs)
        or (re.match(r"\s*to be\b", rest) is not None and not lexicon.is_only_working(clause))
        or any(_has("unasserted", part) for part in later)
        or _has("hedge", MARK.split(_TURN.split(rest)[0])[0])
    )


def clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each clause, and the sentence up to where that ends."""
    turns = list(_TURN.finditer(text))
    starts, ends = [0, *(turn.end() for turn in turns)], [*(turn.start() for turn in turns), len(text)]
    return ((text[start:end], text[:end]) for start, end in zip(starts, ends, strict=True))


def retracts_unnamed(sentence: Sentence, properties: re.Pattern[str]) -> bool:
    """Whether it stops assuming something, and names none of the `properties` nor a formula to say what."""
    parts = _TURN.split(MARK.split(sentence.text, maxsplit=1)[0].rstrip(", "))
    return any(
        lexicon.mentions(words, "retraction")
        and lexicon.mentions(words, "assumption")
        and not properties.search(words)
        and (not sentence.mentions or words is not parts[-1] or sentence.mentions[0].display)
        for words in parts
    )


def is_waived(sentence: Sentence, at: int) -> bool:
    """Whether the formula is what "we do not assume"."""
    return _WAIVES.search(sentence.before(at)) is not None


def is_asked(sentence: Sentence, at: int) -> bool:
    """Whether the formula follows "whether", or opens a question such as "is ...?"."""
    before = sentence.before(at).strip(" *_(-")
    opens_question = sentence.is_question and lexicon.pattern("topics", "whether").fullmatch(before) is not None
    return opens_question or _ASKS.search(before) is not None


def casts_doubt(sentence: Sentence) -> bool:
    """Whether the formulas in and beside it may be false on purpose, as in a quiz."""
    asks_whether = sentence.is_question and lexicon.pattern("topics", "whether").match(sentence.text.lstrip(" *_(-"))
    words = once_corrected(sentence.text) if sentence.mentions else sentence.text
    return bool(asks_whether) or lexicon.mentions(words, "quiz") or lexicon.mentions(words, "disowned")


def once_corrected(text: str) -> str:
    """What follows "the correct rule is" or "instead", if those lead into the first formula; else all of it."""
    turns = list(lexicon.pattern("topics", "corrects").finditer(MARK.split(text, maxsplit=1)[0]))
    return text[turns[-1].end() :] if turns and not is_denied(text[: turns[-1].start()]) else text


def is_option(sentence: Sentence) -> bool:
    """Whether it is little more than its formulas, as an item of a list is."""
    return len(re.findall(r"[^\W\d_]{2,}", sentence.text)) <= _MOST_WORDS_OF_AN_OPTION


def takes_up(sentence: Sentence) -> bool:
    """Whether it treats the formula before it as an equation to solve, or as a property to name."""
    return lexicon.mentions(MARK.split(sentence.text, maxsplit=1)[0], "takes up")


def has_frame(sentence: Sentence) -> bool:
    """Whether it opens by naming a circumstance in words that are not understood, as "on the boundary," does."""
    found = _FRAME.match(sentence.text)
    return found is not None and not (lexicon.is_only_working(found[1]) or _has("same setting", found[1]))


def is_incidental(sentence: Sentence) -> bool:
    """Whether what it states is of one circumstance or example only."""
    return has_frame(sentence) or lexicon.mentions(sentence.text, "example")


def is_hypothetical(sentence: Sentence, at: int) -> bool:
    """Whether a formula in running text is only what "we would have", or what holds "in rare cases"."""
    return not sentence.mentions[at].display and _has("hypothetical", _TURN.split(sentence.before(at))[-1])


def is_selective(sentence: Sentence, at: int) -> bool:
    """Whether words confine a formula to some values of its indices: "for odd i", "there is an i with"."""
    return _SELECTS.match(sentence.after(at)) is not None or _EXISTS.search(sentence.before(at)) is not None


def is_unread_remark(sentence: Sentence) -> bool:
    """Whether it goes on with its paragraph, leads into no display, and has words that are not understood."""
    is_aside = not sentence.opens_paragraph and not any(mention.display for mention in sentence.mentions)
    return is_aside and not lexicon.is_only_working(sentence.text)
