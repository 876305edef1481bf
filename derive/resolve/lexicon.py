"""The words that are understood, from the files in `languages`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

_LANGUAGES = [
    tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((files("derive.resolve") / "languages").iterdir(), key=lambda path: path.name)
]


def words(table: str, entry: str) -> str:
    """A regular expression for the entry in every language, as whole words."""
    either = "|".join(language[table][entry] for language in _LANGUAGES if entry in language[table])
    return rf"(?<![\w-])(?:{either})(?:(?<=[’'.])|(?![\w-]))"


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
    return re.compile(
        "|".join(words(*each) for each in (*entries, *(("grammar", entry) for entry in grammar))), re.IGNORECASE
    )


@lru_cache(maxsize=4096)
def _without_known_words(text: str) -> str:
    return _known_words().sub(" ", text)


def is_understood(text: str) -> bool:
    """Whether every word of the text is one that the language files know."""
    return not re.search(r"[^\W\d_]", _without_known_words(text))


def is_only_working(text: str) -> bool:
    """Whether the words that are not understood only tell of the work, as "differentiating each term" does."""
    told = pattern("grammar", "working").sub(" ", _without_known_words(text))
    return not re.search(r"[^\W\d_]", pattern("topics", "operation").sub(" ", told))


def is_in_other_script(text: str) -> bool:
    """Whether it has a letter beyond Latin, Greek and the mathematical alphabets. No word of such a text is read."""
    return re.search(r"(?=[^\W\d_])[\u0400-\u1cff\u3040-\ud7ff]", text) is not None


class Scanner:
    """Matches any entry of some tables, the earlier ones first, and says which it was."""

    def __init__(self, *tables: str) -> None:
        self.entries = [(table, entry) for table in tables for entry in _LANGUAGES[0][table]]
        groups = (f"(?P<e{at}>{words(*entry)})" for at, entry in enumerate(self.entries))
        self.pattern = re.compile("|".join(groups), re.IGNORECASE)

    def entry(self, found: re.Match[str]) -> tuple[str, str]:
        return self.entries[int(str(found.lastgroup)[1:])]
