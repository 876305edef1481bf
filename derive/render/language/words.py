"""The words that a report adds to a document: the `report` table of a catalogue, with a type for each entry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import TYPE_CHECKING

from derive.render.language.catalogues import catalogue
from derive.results import Mistake

if TYPE_CHECKING:  # `derive check` needs these words, and should not pay for importing the tree of a report
    from derive.render.outline import Tone

SIGNS: Mapping[Tone, str] = MappingProxyType(
    {"proved": "✓", "tested": "≈", "given": "≔", "slip": "!", "wrong": "×", "unchecked": "?", "carried": "↳"}
)

Counted = Sequence[str]  # the singular and the plural, each with {} for the number


@dataclass(frozen=True)
class ReportWords:
    lang: str
    colon: str
    verdicts: Mapping[Tone, str]
    counts: Mapping[Tone, Counted]
    meanings: Mapping[Tone, str]
    mistakes: Mapping[Mistake, str]
    some_wrong: Counted
    some_unchecked: Counted
    all_hold: str
    nothing_found: str
    more: str
    step: str
    line: str
    cell: str
    carries: str
    reading: str
    rules: str
    assumes: str
    mistake: str
    counterexample: str
    left_side: str
    right_side: str
    repair: str
    remove: str
    hint: str
    summary: str
    key: str
    symbols: str
    contents: str
    evidence: str
    assumed: str
    argument: str
    names: Mapping[str, str]  # of the parts of a document, by their English name
    credit: str

    def counted(self, forms: Counted, number: int) -> str:
        return forms[number != 1].format(number)


@cache
def words_for(lang: str) -> ReportWords:
    """Raises InputError unless `lang` is one of `LANGUAGES`."""
    return ReportWords(lang=lang, **catalogue(lang)["report"])
