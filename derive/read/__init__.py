"""Markdown, LaTeX and notebooks to prose and formulas, with their places in the source."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from types import MappingProxyType

from derive.read.assembly import Syntax, assemble
from derive.read.document import Document
from derive.read.files import decode, load
from derive.read.project import Project

__all__ = ["SUFFIXES", "Syntax", "read_bytes", "read_file", "read_text"]

SUFFIXES: Mapping[str, Syntax] = MappingProxyType(
    {
        ".md": "markdown",
        ".markdown": "markdown",
        ".rmd": "markdown",
        ".qmd": "markdown",
        ".txt": "markdown",
        ".docx": "markdown",
        ".tex": "latex",
        ".latex": "latex",
        ".ltx": "latex",
        ".ipynb": "notebook",
    }
)
_NOTEBOOK = re.compile(r'\ufeff?\s*+\{\s*+"(?:cells|metadata|nbformat\w*)"\s*+:')
_LATEX = re.compile(
    r"^[ \t]*+(?:\\(?:documentclass|usepackage|chapter|(?:sub)*section|paragraph|item)\b|\\begin\{document\}|%[ %])",
    re.MULTILINE,
)
_MARKDOWN = re.compile(r"^(?:#{1,6} |```)|<!--", re.MULTILINE)


def read_text(text: str, *, path: str = "<text>", syntax: Syntax | None = None) -> Document:
    """Read text, never touching the disk. Without `syntax`, it is told from the suffix of `path`, or from the text."""
    return _read(text, path, syntax, None)


def read_bytes(data: bytes, path: str) -> Document:
    """Read the content of a file, in any usual encoding, never touching the disk."""
    return _transcribe(data, path) or read_text(decode(data), path=path)


def read_file(path: Path, *, root: Path | None = None, drafts: Mapping[Path, bytes] | None = None) -> Document:
    """Read a file, with its includes and macros from within `root`, which is by default the top of its project.

    `drafts` are read in place of the files at their paths, which are resolved ones.
    """
    data = (drafts and drafts.get(path.resolve())) or load(path)
    return _transcribe(data, str(path)) or _read(decode(data), str(path), None, Project(path, root, drafts))


def _transcribe(data: bytes, path: str) -> Document | None:
    """None unless this is a Word or PDF file. Their readers are slow to import."""
    suffix = PurePath(path).suffix.lower()
    if suffix == ".docx":
        from derive.read.word import read_word

        return read_word(data, path)
    if suffix == ".pdf":
        from derive.read.pdf import read_pdf

        return read_pdf(data, path)
    return None


def _read(text: str, path: str, syntax: Syntax | None, project: Project | None) -> Document:
    return assemble(text, path, syntax or SUFFIXES.get(PurePath(path).suffix.lower()) or _guess(text), project)


def _guess(text: str) -> Syntax:
    if _NOTEBOOK.match(text):
        return "notebook"
    return "latex" if _LATEX.search(text) and not _MARKDOWN.search(text) else "markdown"
