"""Puts a document together from its parts: one file, a file and those it includes, or a notebook's cells."""

import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from derive import messages
from derive.errors import InputError
from derive.read import guessing, limits, settings
from derive.read.blocks import PARAGRAPH, Blocks
from derive.read.borrowing import TEX_SUFFIXES, Borrower
from derive.read.definitions import Macro, Table
from derive.read.delimiters import holds_delimiter
from derive.read.document import Document, Formula, Listing, Part, Span
from derive.read.files import decode, load, with_plain_line_ends
from derive.read.latex import LatexScanner
from derive.read.macros import Macros
from derive.read.markdown import MarkdownScanner
from derive.read.notebook import TextCell, cells
from derive.read.preamble import Request
from derive.read.project import Project
from derive.read.source import Source

Syntax = Literal["markdown", "latex", "notebook"]
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell these, and no output can encode them
_COMMAND = re.compile(r"\\[A-Za-z]++")


def assemble(text: str, path: str, syntax: Syntax, project: Project | None) -> Document:
    """Read a document. Other files are opened only within `project`, and not at all without one."""
    guessed: dict[Path, Table] = {}
    for rounds_left in (2, 1, 0):  # a macro that was found may open formulas, which use further macros
        assembly = _Assembly(path, project, guessed)
        document = assembly.read(text, syntax)
        found = assembly.guess_macros(document) if rounds_left else {}
        if not found:
            break
        guessed = guessed | {file: {**guessed.get(file, {}), **table} for file, table in found.items()}
    return document


class _Assembly:
    def __init__(self, path: str, project: Project | None, guessed: Mapping[Path, Table]) -> None:
        self._path = path
        self._project = project
        self._drafts = project.drafts if project else {}
        self._guessed = guessed
        self._texts: list[str] = []
        self._parts: list[Part] = []
        self._length = 0
        self._macros = Macros()
        self._blocks = Blocks()
        self._borrower = Borrower(project, self._macros)
        self._including = [project.document] if project else []
        self._files_opened = 0

    def read(self, text: str, syntax: Syntax) -> Document:
        for table in self._guessed.values():
            self._macros.adopt(table)
        listings = []
        if syntax == "latex":
            source = self._add_part(TextCell(None, text), self._path, has_comments=True)
            self._borrower.take_main_preamble(source.text)
            LatexScanner(source, self._macros, self._blocks, self._include).scan()
        else:
            self._borrower.take_site_settings()
            for cell in cells(text) if syntax == "notebook" else [TextCell(None, text)]:
                if isinstance(cell, Listing):
                    listings.append(cell)
                else:
                    self._read_markdown(cell, self._path)
        parts = tuple(self._parts) or (Part(0, self._path),)
        borrowed = tuple(map(self._shown, dict.fromkeys([*self._borrower.files, *self._guessed])))
        blocks = self._blocks.finish()
        return Document(
            self._path,
            syntax,
            "\n".join(self._texts),
            parts,
            blocks,
            borrowed,
            tuple(self._macros.packages),
            flow=tuple(self._blocks.flow),
            listings=tuple(listings),
            project=self._project,
            macros=self._macros.table,
        )

    def guess_macros(self, document: Document) -> Mapping[Path, Table]:
        """Definitions from anywhere in the project, for the commands that reading `document` left unknown."""
        if self._project is None or not self._project.is_marked:
            return {}
        formulas = (block for block in document.blocks if isinstance(block, Formula))
        in_formulas = set(filter(_COMMAND.fullmatch, {token.text for each in formulas for token in each.tokens}))
        in_text = set(_COMMAND.findall(document.text)) if document.syntax == "latex" else set()
        if not guessing.any_unknown(in_formulas | in_text, self._macros.table):
            return {}

        def accepts(name: str, macro: Macro) -> bool:
            return name in in_formulas or holds_delimiter("".join(map(str, macro.body)))

        files = [file for file in self._project.files if file != self._project.document]
        missing = self._borrower.missing
        if self._borrower.main == self._project.document and all(each.suffix != ".tex" for each in missing):
            # A whole document has only what it loads, though TeX may find a package in any folder.
            names = {Path(each.name).name + each.suffix for each in missing}
            files = [file for file in files if file.name in names]
        return guessing.find_macros(files, in_formulas | in_text, self._macros.table, accepts)

    def _add_part(self, cell: TextCell, path: str, *, has_comments: bool) -> Source:
        if self._length + len(cell.text) > limits.TEXT_CHARACTERS:
            raise InputError(f"the document is over the size limit of {limits.TEXT_CHARACTERS:,} characters")
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", with_plain_line_ends(cell.text)))
        # Scanning sees plain spaces for the non-breaking ones; the document keeps the author's.
        source = Source(text.replace("\xa0", " ").replace("\u202f", " "), self._length, has_comments=has_comments)
        self._parts.append(Part(self._length, path, cell.number, cell.attachments))
        self._texts.append(text)
        self._length += len(text) + 1
        return source

    def _read_markdown(self, cell: TextCell, path: str) -> None:
        source = self._add_part(cell, path, has_comments=False)
        self._blocks.write(PARAGRAPH if source.offset else "", Span(source.offset, source.offset))
        front_matter, _ = settings.split_front_matter(source.text)
        self._borrower.take_settings(front_matter, self._including[-1] if self._including else None)
        MarkdownScanner(source, self._macros, self._blocks, self._include).read(len(front_matter))

    def _include(self, request: Request, macros_only: bool) -> str | None:
        name, asking = request.name, self._including[-1] if self._including else None
        if macros_only:
            self._borrower.load(request, asking)
            return None
        file = self._borrower.locate(request, asking)
        if file is None:
            return messages.INCLUDE_MISSING.format(name)
        if file in self._including:
            return messages.INCLUDE_CIRCULAR.format(name)
        if len(self._including) > limits.INCLUDE_DEPTH:
            return messages.INCLUDE_TOO_DEEP.format(name, limits.INCLUDE_DEPTH)
        self._files_opened += 1
        if self._files_opened > limits.INCLUDED_FILES:
            raise InputError(f"the document includes more than the limit of {limits.INCLUDED_FILES:,} files")
        try:
            text = decode(self._drafts.get(file) or load(file))
        except InputError as error:
            return messages.INCLUDE_UNREADABLE.format(name, error)
        self._including.append(file)
        if request.suffix == ".tex" or file.suffix.lower() in TEX_SUFFIXES:
            source = self._add_part(TextCell(None, text), self._shown(file), has_comments=True)
            LatexScanner(source, self._macros, self._blocks, self._include).scan()
        else:
            self._read_markdown(TextCell(None, text), self._shown(file))
        self._including.pop()
        return None

    def _shown(self, file: Path) -> str:
        """The path of another file, from where the document's own was given."""
        return os.path.normpath(Path(self._path).parent / os.path.relpath(file, self._including[0].parent))
