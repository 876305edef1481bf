"""The teacher's own marks. derive reads this file on every run, and changes it only when told to set a mark."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args
from unicodedata import normalize

import tomlkit

from derive.errors import InputError
from derive.grade.scoring.assessment import Outcome
from derive.grade.toml_tables import TomlTable, versioned
from derive.read.files import decode, load, with_plain_line_ends

VERSION = 1
_HELP = """
# Your own marks go here, and survive every run. `derive review` writes them for you.
#
# [[override]]
# id = 'student-01.md'
# score = 8
# comment = 'Within single quotes, $\\nabla J$ stays as it is.'
"""
# Within double quotes, TOML reads the start of \nabla, \top, \rho, \frac or \beta as a control character.
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r", "\f": r"\f", "\b": r"\b"}
_EATEN = r"[\f\x08]|\r(?=[a-z])|\n(?=abla\b)|\t(?=(?:op|heta|imes|au|ilde|ext[a-z]*|frac)(?![a-z]))"
_EATEN_IN_FORMULA = _EATEN + r"|\t(?=[a-z])|\n(?=(?:u|e|eq|eg|ot|otin|orm)(?![a-z]))"


@dataclass(frozen=True)
class Override:
    score: float
    comment: str
    outcome: Outcome | None
    work: str  # the digest of the files that the teacher read, if they recorded it


def template(title: str) -> str:
    """A file with no overrides, for the exercise of this title."""
    return tomlkit.dumps({"version": VERSION, "exercise": title}) + _HELP


def read_overrides(path: Path, max_score: float, title: str = "") -> dict[str, Override]:
    """The overrides by id. Raises InputError if the file is malformed, or names another exercise than `title`."""
    try:
        return parse_overrides(decode(load(path)), max_score, title)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_overrides(text: str, max_score: float, title: str) -> dict[str, Override]:
    table = versioned(text, VERSION)
    table.allow(("version", "exercise", "override"))
    overrides: dict[str, Override] = {}
    for entry in table.tables("override"):
        entry.allow(("id", "score", "comment", "outcome", "work"))
        key = _key(entry.entries["id"] if type(entry.entries.get("id")) is int else entry.text("id"))
        if key in overrides:
            raise entry.complaint(f"there is already an override for {key}")
        comment = entry.text("comment", "") and _with_backslashes(entry.entries["comment"]).strip()
        score = entry.number("score", most=max_score)
        overrides[key] = Override(score, comment, _outcome(entry), entry.text("work", ""))
    if overrides and table.text("exercise", title) != title:
        raise InputError(f"these marks are for `{table.text('exercise')}`, not `{title}`, as its line `exercise` says")
    return overrides


def with_override(text: str, key: str, override: Override | None) -> str:
    """The text of a valid file, with the entry for `key` set, or removed if `override` is None. Its remarks stay."""
    document: Any = tomlkit.parse(with_plain_line_ends(text))
    entries = document.setdefault("override", tomlkit.aot())
    for at in reversed([at for at, entry in enumerate(entries) if _key(entry["id"]) == key]):
        del entries[at]
    if override:
        optional = {"work": override.work, "outcome": override.outcome, "comment": override.comment}
        entries.append({"id": key, "score": override.score, **{name: each for name, each in optional.items() if each}})
    return tomlkit.dumps(document)


def _key(written: object) -> str:
    return normalize("NFC", str(written).strip())


def _with_backslashes(comment: str) -> str:
    """The comment with the LaTeX commands that double quotes turned into control characters."""
    pieces = re.split(r"(\$\$.*?\$\$|\$.*?\$)", comment, flags=re.DOTALL)
    return "".join(
        re.sub(_EATEN_IN_FORMULA if at % 2 else _EATEN, lambda found: _ESCAPES[found[0]], piece)
        for at, piece in enumerate(pieces)
    )


def _outcome(entry: TomlTable) -> Outcome | None:
    written = entry.text("outcome", "").lower()
    choices: list[Outcome] = [each for each in get_args(Outcome) if each != "review"]
    if written and written not in choices:
        raise entry.complaint(f"`outcome` must be one of {', '.join(choices)}")
    return next((each for each in choices if each == written), None)
