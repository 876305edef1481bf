"""The works that a document cites, from the BibTeX files of its project."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.read import read_text
from derive.read.document import Formula, Prose
from derive.read.files import companion_text
from derive.read.project import Project
from derive.render import outline as o
from derive.render.maths.rows import source_of
from derive.render.structure.numbering import anchor
from derive.render.structure.pieces import as_line, styled

BIBTEX_FILES = 20

_DETAILS = ("journal", "journaltitle", "booktitle", "volume", "pages", "publisher", "school", "institution", "url")


class Bibliography:
    """Every `.bib` file is searched, the nearest first, since a chapter seldom names its own."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self._parsed: dict[Path, Any] = {}
        self._cited: dict[str, Any] = {}

    def cite(self, key: str) -> o.Text | None:
        """A link such as "Gauss and Markov 1912", or None if no file has this key."""
        if key not in self._cited:
            found = (self._entries(file).get(key) for file, text in self._texts.items() if key in text)
            self._cited[key] = next((entry for entry in found if entry is not None and "title" in entry.fields), None)
        entry = self._cited[key]
        return None if entry is None else o.Text(_label(entry), link="#" + anchor(f"cite {key}").name)

    def start_again(self) -> None:
        """For another pass over the same document, which parses nothing twice."""
        self._cited.clear()

    def references(self, title: str) -> Iterator[o.Node]:
        cited = sorted((_label(entry), key) for key, entry in self._cited.items() if entry is not None)
        yield from [o.Title(2, (o.Text(title),))] if cited else []
        for _, key in cited:
            entry = self._cited[key]
            names = ", ".join(
                " ".join([*each.first_names, *each.middle_names, *each.prelast_names, *each.last_names])
                for each in _people(entry)
            )
            details = ", ".join(entry.fields[name] for name in _DETAILS if name in entry.fields)
            title_line = styled(_line(entry.fields["title"].rstrip(".") + ". "), "emphasis")
            opening = _line(f"{names} ({_year(entry)}). " if _year(entry) else f"{names}. ")
            yield o.Paragraph(as_line([anchor(f"cite {key}"), *opening, None, *title_line, None, *_line(details)]))

    @cached_property
    def _texts(self) -> dict[Path, str]:
        files = [file for file in self._project.files if file.suffix.lower() == ".bib"] if self._project else []
        return {file: companion_text(file) for file in files[:BIBTEX_FILES]}

    def _entries(self, file: Path) -> Any:
        """Those that can be read. A malformed one is passed over, as BibTeX does."""
        from pybtex import database, errors  # most documents cite nothing

        if file not in self._parsed:
            with errors.capture():
                self._parsed[file] = database.parse_string(self._texts[file], "bibtex").entries
        return self._parsed[file]


def _people(entry: Any) -> list[Any]:
    return list(entry.persons.get("author") or entry.persons.get("editor") or ())


def _year(entry: Any) -> str:
    return str(entry.fields.get("year") or entry.fields.get("date", ""))[:4]


def _label(entry: Any) -> str:
    names = [" ".join([*each.prelast_names, *each.last_names]) for each in _people(entry)] or [entry.key]
    authors = f"{names[0]} et al." if len(names) > 2 else r" \& ".join(names)
    return o.plain_text(_line(f"{authors} {_year(entry)}"))


def _line(latex: str) -> o.Line:
    try:
        blocks = read_text(re.sub(r"(?<!\\)%", r"\\%", latex).replace("--", "-"), syntax="latex").blocks
    except InputError:
        return ()
    shown = (each for each in blocks if isinstance(each, Prose | Formula))
    return as_line(o.Text(each.text) if isinstance(each, Prose) else o.Maths(source_of(each.tokens)) for each in shown)
