"""Finds, anywhere in the project, the macros that a document uses and that nothing it loads defines."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from derive.errors import InputError
from derive.read import limits, settings
from derive.read.borrowing import MARKDOWN_SUFFIXES, TEX_SUFFIXES
from derive.read.definitions import Macro, Table
from derive.read.files import companion_text, skim
from derive.read.known import standard_commands
from derive.read.macros import Macros
from derive.read.preamble import take_definitions
from derive.read.source import Source

_SETTINGS_SUFFIXES = (".yml", ".yaml", ".toml", ".html", ".liquid", ".js", ".mjs", ".mts", ".ts")
_DEFINED_NAME = re.compile(
    rb"\\(?:[A-Za-z]{0,20}(?:ommandx?|Operator|DelimiterX?P*+)|[gex]?def|let)\*?\s*+\{?\s*+\\?(\\[A-Za-z]++)"
)
_OTHER_DEFINITIONS = tuple(  # apart, since a pattern with a fixed start is found many times faster
    map(re.compile, (rb"\\csname", rb"acros[\"']?\]?\s*+[:=]", rb"\[tex\]/", rb"\\require\{", rb"\{physics\}"))
)
_LIKELY_NAME = re.compile(r"(?i)macro|preamb|math|katex|head|def|notation|common|command|conf|_includes|\.(?:sty|cls)$")
_CANDIDATES = 40

Glance = tuple[frozenset[bytes], bool]  # the names that a file defines, and whether it may define others less plainly


def any_unknown(names: Iterable[str], defined: Table) -> bool:
    return any(name not in defined and name not in standard_commands() for name in names)


def find_macros(
    files: Iterable[Path], wanted: Collection[str], defined: Table, accepts: Callable[[str, Macro], bool]
) -> dict[Path, dict[str, Macro]]:
    """Definitions of the `wanted` names and of those that they need in turn, by the file that gave them.

    `files` come nearest first. The file that defines the most of the names is asked first, so that the macros match one
    another. A name stays unknown if two files define as many, lie in one folder, and differ on it.
    """
    files = [file for file in files if _may_define(file)]
    likely_first = sorted(files, key=lambda file: not _LIKELY_NAME.search(f"{file.parent.name}/{file.name}"))
    skimmed = {file: _glance(content) for file, content in skim(likely_first)}
    glances = {file: skimmed[file] for file in files if file in skimmed}
    found: dict[Path, dict[str, Macro]] = {}
    asked = set(defined) | standard_commands()
    missing, first_round = set(wanted) - asked, True
    while missing:
        asked |= missing
        tables = {file: _table(companion_text(file), file.suffix.lower()) for file in _candidates(glances, missing)}
        needed: set[str] = set()
        for file, name in _choices(tables, missing, accepts if first_round else lambda *_: True):
            for each in _with_helpers(name, tables[file], asked):
                found.setdefault(file, {})[each] = tables[file][each]
                needed |= tables[file][each].commands
        missing, first_round = needed - asked, False
    return found


def _may_define(file: Path) -> bool:
    suffixes = TEX_SUFFIXES + MARKDOWN_SUFFIXES + _SETTINGS_SUFFIXES
    return (file.suffix.lower() in suffixes or file.name == "conf.py") and ".min." not in file.name


def _candidates(glances: Mapping[Path, Glance], names: Collection[str]) -> list[Path]:
    """The files worth reading in full, told from a glance at their bytes."""
    spellings = {name.encode() for name in names}
    scores = {file: len(spellings & named) + has_others / 2 for file, (named, has_others) in glances.items()}
    best = set(sorted((file for file in scores if scores[file]), key=lambda file: -scores[file])[:_CANDIDATES])
    return [file for file in scores if file in best]


@lru_cache(limits.PROJECT_FILES)
def _glance(content: bytes) -> Glance:
    return frozenset(_DEFINED_NAME.findall(content)), any(each.search(content) for each in _OTHER_DEFINITIONS)


@lru_cache(2 * _CANDIDATES)
def _table(text: str, suffix: str) -> Table:
    macros = Macros()
    if suffix not in TEX_SUFFIXES:
        front, body = settings.split_front_matter(text) if suffix in MARKDOWN_SUFFIXES else (text, "")
        text = f"{settings.as_latex(front)}\n{body}"
    with suppress(InputError):
        take_definitions(Source(text, 0, has_comments=True), macros, lambda request: macros.load_package(request.name))
    return macros.table


def _choices(
    tables: Mapping[Path, Table], names: Collection[str], accepts: Callable[[str, Macro], bool]
) -> Iterator[tuple[Path, str]]:
    offers = {
        file: {name for name in names if name in table and accepts(name, table[name])} for file, table in tables.items()
    }
    ranked = sorted(offers, key=lambda file: -len(offers[file]))
    for name in sorted(names):
        if offering := [file for file in ranked if name in offers[file]]:
            best = offering[0]
            rivals = (
                file for file in offering if file.parent == best.parent and len(offers[file]) == len(offers[best])
            )
            if all(tables[file][name] == tables[best][name] for file in rivals):
                yield best, name


def _with_helpers(name: str, table: Table, asked: set[str]) -> list[str]:
    """The name, and the others of its table that it needs. Those join `asked`."""
    names = [name]
    for each in names:
        helpers = sorted(helper for helper in table[each].commands - asked if helper in table)
        asked.update(helpers)
        names += helpers
    return names
