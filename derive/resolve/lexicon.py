"""The words that are understood, from the files in `languages`."""

import re
import tomllib
from functools import cache, cached_property, lru_cache
from importlib.resources import files

_LANGUAGES = [
    tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((files("derive.resolve") / "languages").iterdir(), key=lambda path: path.name)
]


def words(table: str, entry: str) -> str:
    """A regular expression for the entry in every language, as whole words."""
    return _whole(_either(table, entry))


def any_words(*entries: tuple[str, str]) -> str:
    """As `words`, for the first that matches of several tables' entries. It is quicker than joining theirs."""
    return _whole("|".join(_either(*entry) for entry in entries))


def _either(table: str, entry: str) -> str:
    return "|".join(language[table][entry] for language in _LANGUAGES if entry in language[table])


def _whole(either: str) -> str:
    # A set with a character beyond Latin-1 is slow to compile, so the curly apostrophe stands apart.
    return rf"(?<![\w-])(?:{either})(?:(?![\w-])|(?<=['.])|(?<=’))"


@cache
def pattern(table: str, entry: str) -> re.Pattern[str]:
    return re.compile(words(table, entry), re.IGNORECASE)


def mentions(text: str, topic: str) -> bool:
    return pattern("topics", topic).search(text) is not None


@cache
def _known_words() -> re.Pattern[str]:
    grammar = (
        "copula",
        "article",
        "harmless",
        "conjunction",
        "general",
        "neutral",
        "unasserted",
        "preposition",
        "possessive",
        "alternative",
        "entries",
        "clause",
    )
    entries = [
        (table, entry) for table in ("facts", "traits", "nouns", "measures", "cues") for entry in _LANGUAGES[0][table]
    ]
    entries = [each for each in entries if each not in (("cues", "reason"), ("cues", "suppose"))]
    return re.compile(any_words(*entries, *(("grammar", entry) for entry in grammar)), re.IGNORECASE)


@lru_cache(maxsize=4096)
def _without_known_words(text: str) -> str:
    return _known_words().sub(" ", text)


def is_understood(text: str) -> bool:
    """Whether every word of the text is one that the language files know."""
    return not re.search(r"[^\W\d_]", _without_known_words(text))


@lru_cache(maxsize=1024)
def is_only_working(text: str) -> bool:
    """Whether the words that are not understood only tell of the work, as "differentiating each term" does."""
    told = pattern("grammar", "working").sub(" ", _without_known_words(text))
    return not re.search(r"[^\W\d_]", pattern("topics", "operation").sub(" ", told))


def is_in_other_script(text: str) -> bool:
    """Whether it has a letter beyond Latin, Greek and the mathematical alphabets. No word of such a text is read."""
    return re.search(r"(?=[^\W\d_])[\u0400-\u1cff\u3040-\ud7ff]", text) is not None


class Phrasebook:
    """Matches any entry of some tables, the earlier ones first, and says which it was."""

    def __init__(self, *tables: str) -> None:
        self.entries = [(table, entry) for table in tables for entry in _LANGUAGES[0][table]]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        groups = (f"(?P<e{at}>{_either(*entry)})" for at, entry in enumerate(self.entries))
        return re.compile(_whole("|".join(groups)), re.IGNORECASE)

    def entry(self, found: re.Match[str]) -> tuple[str, str]:
        return self.entries[int(str(found.lastgroup)[1:])]
