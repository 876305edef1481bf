"""The macros that a document takes from the rest of its project. Nothing else of those files is read."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from derive.errors import InputError
from derive.read import limits, settings
from derive.read.files import companion_text, skim
from derive.read.macros import Macros
from derive.read.preamble import IMPORTS, INCLUDES, Request, requests, take_definitions
from derive.read.project import Project
from derive.read.source import Source

TEX_SUFFIXES = (".tex", ".sty", ".cls", ".ltx", ".latex", ".def")
MARKDOWN_SUFFIXES = (".md", ".qmd", ".rmd", ".markdown")

_SETTINGS = (
    *("_quarto.yml", "_quarto.yaml", "_metadata.yml", "_bookdown.yml", "_output.yml", "_config.yml", "myst.yml"),
    *("mkdocs.yml", "conf.py", "book.toml", "hugo.toml", "config.toml", "preamble.sty", ".vscode/settings.json"),
)
_NAMED_MAIN = re.compile(
    r"^%+ *!\s*TeX +root *= *(?P<editor>[^\n]+?) *$|^[ \t]*\\documentclass\[(?P<subfiles>[^\]\n]+)\]\{subfiles\}",
    re.IGNORECASE | re.MULTILINE,
)
_COMPLETE = re.compile(r"^[^%\n]{0,200}?\\(?:documentclass|begin ?\{document\})", re.MULTILINE)
_BODY = re.compile(r"^[ \t]*+\\begin ?\{document\}", re.MULTILINE)
_INCLUDE = re.compile(rf"\\%|%[^\n]*+|({'|'.join(map(re.escape, sorted(INCLUDES | IMPORTS)))})(?![A-Za-z])")


class Borrower:
    """Reads macros into `macros`, and lists the files that it opened for them. Without a project it opens none."""

    def __init__(self, project: Project | None, macros: Macros) -> None:
        self._project = project
        self._macros = macros
        self.files: list[Path] = []
        self.missing: list[Request] = []
        self.main: Path | None = None  # the file that TeX is run on, where that is known
        self._depth = 0

    def locate(self, request: Request, asking: Path | None = None) -> Path | None:
        """TeX looks beside the main file; authors also count on the file that asks, and on the folders above."""
        if self._project is None:
            return None
        document = self._project.document
        beside = [each.parent for each in (self.main, document, asking) if each]
        name, suffix = request
        names = (name + suffix, name) if suffix in (".tex", "") else (name + suffix,)
        file = self._project.locate(names, [*beside, *self._project.folders_above(document), self._project.root])
        if file is None:
            self.missing.append(request)
        return file

    def load(self, request: Request, asking: Path | None = None) -> None:
        """Take the macros of a package or a file. Most packages are not in the project, and that is no problem."""
        name = request.name.rpartition("/")[2]
        if request.suffix == ".sty" and self._macros.load_package(name):
            return
        if file := self.locate(request, asking):
            self._take(file)

    def take_settings(self, text: str, file: Path | None = None) -> None:
        """Take the macros that settings or front matter give, and those of the files that they name."""
        for name in settings.named_files(text):
            self.load(Request(name.lstrip("/"), ""), file)
        take_definitions(
            Source(settings.as_latex(text), 0, has_comments=True), self._macros, lambda each: self.load(each, file)
        )

    def take_site_settings(self) -> None:
        """For Markdown: the settings in each folder from the root down to the document, so that the nearest wins."""
        if self._project is None:
            return
        document = self._project.document
        names = (*_SETTINGS, "index.Rmd") if document.suffix.lower() == ".rmd" else _SETTINGS
        for folder in reversed(self._project.folders_above(document)):
            for name in names:
                if file := self._project.locate([name], [folder]):
                    self._take(file)

    def take_main_preamble(self, text: str) -> None:
        """For LaTeX: what the main file has defined by the place where it includes this `text`."""
        if self._project is None:
            return
        named = _NAMED_MAIN.search(text)
        is_complete = bool(_COMPLETE.search(text)) and not (named and named["subfiles"])
        if is_complete:
            self.main = self._project.document
            return
        main = named and self.locate(Request(named["editor"] or named["subfiles"], ".tex"))
        chain = [(main, len(companion_text(main)))] if main else self._includers(self._project.document, [])
        self.main = chain[0][0] if chain else None
        for file, position in chain:
            self.files.append(file)
            before = companion_text(file)[:position]
            body = found.start() if (found := _BODY.search(before)) else position if file == self.main else 0
            self._define(before[:body], file, follow=True)
            self._define(before[body:], file, follow=False)  # the chapters before this one are not opened

    def _includers(self, file: Path, seen: Sequence[Path]) -> list[tuple[Path, int]]:
        """The files through which a main file includes this one, outermost first, each with the place where it does."""
        found = []
        for includer, position in self._direct_includers(file):
            if _COMPLETE.search(companion_text(includer)):
                return [(includer, position)]
            if includer not in seen:
                found.append((includer, position))
        if found and len(seen) < limits.MAIN_FILE_DEPTH:
            return [*self._includers(found[0][0], [*seen, file]), found[0]]
        return []

    def _direct_includers(self, file: Path) -> Iterator[tuple[Path, int]]:
        assert self._project
        others = [each for each in self._project.files if each.suffix.lower() == ".tex" and each != file]
        others.sort(key=lambda other: other.parent not in file.parents)  # main files nearly always lie above
        for other, content in skim(others):
            if file.stem.isascii() and os.fsencode(file.stem) not in content:
                continue
            source = Source(companion_text(other), 0, has_comments=True)
            for command in (each for each in _INCLUDE.finditer(source.text) if each[1]):
                [(name, _)], _ = requests(source, command[1], command.end())
                folders = self._project.folders_above(other)
                if file.stem in name and self._project.locate((name + ".tex", name), folders) == file:
                    yield other, command.start()
                    break

    def _take(self, file: Path) -> None:
        assert self._project
        is_spent = len(self.files) >= limits.PROJECT_FILES or self._depth >= limits.INCLUDE_DEPTH
        if is_spent or file in self.files or file == self._project.document:
            return
        self.files.append(file)
        self._depth += 1
        text, suffix = companion_text(file), file.suffix.lower()
        if suffix in TEX_SUFFIXES:
            self._define(text, file, follow=True)
        else:
            front, body = settings.split_front_matter(text) if suffix in MARKDOWN_SUFFIXES else (text, "")
            with suppress(InputError):
                self.take_settings(front, file)
            self._define(body, file, follow=True)
        self._depth -= 1

    def _define(self, text: str, file: Path, *, follow: bool) -> None:
        # Another file's runaway macros must not cost this document its verdicts.
        with suppress(InputError), self._macros.separate_budget():
            source = Source(text, 0, has_comments=True)
            take_definitions(source, self._macros, lambda request: self.load(request, file) if follow else None)
