"""The folders around a document: where its project starts, and which files in it may be opened."""

import os
import stat
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from derive.read import limits

_REPOSITORY_MARKERS = (".git", ".hg", ".svn", ".jj")
_TOOL_MARKERS = (
    *("_quarto.yml", "_quarto.yaml", "_bookdown.yml", "_config.yml", "myst.yml", "mkdocs.yml", "conf.py"),
    *("book.toml", "hugo.toml", ".obsidian", ".latexmkrc", "latexmkrc"),
)
_HIDDEN_SETTINGS = (".vscode", ".vuepress", ".vitepress")
_NOT_THE_AUTHORS = frozenset(
    {"node_modules", "site-packages", "venv", "renv", "vendor", "__pycache__"}
    | {"_site", "_book", "_build", "_freeze", "site_libs", "libs"}
)


class Project:
    """`root` is the folder given, or else the nearest that a marker shows to be a project's.

    With neither, it is the document's own folder, `is_marked` is false, and only that one folder is ever listed.
    """

    def __init__(self, document: Path, root: Path | None = None, drafts: Mapping[Path, bytes] | None = None) -> None:
        self.drafts = drafts or {}  # what to read in place of some files, by their resolved paths
        self.document = document.resolve()
        marked = root.resolve() if root else _marked_root(self.document)
        self.is_marked = marked is not None
        self.root = marked or self.document.parent

    def folders_above(self, file: Path) -> list[Path]:
        """From the file's own folder up to the root."""
        return [folder for folder in file.parents if folder.is_relative_to(self.root)]

    def locate(self, names: Iterable[str], folders: Iterable[Path]) -> Path | None:
        """The first of these files that exists in one of the folders and may be opened."""
        names = tuple(names)
        for folder in dict.fromkeys(folders):
            for name in names:
                with suppress(OSError, ValueError, RuntimeError):  # no possible file has this name, or its links loop
                    file = (folder / name).resolve()
                    if self._may_open(file) and file.is_file():
                        return file
        return None

    @cached_property
    def files(self) -> tuple[Path, ...]:
        """The project's files, as far as the limit allows, those nearest to the document first. Links are left out."""
        entries = islice(self._entries(), limits.PROJECT_ENTRIES)
        return tuple(Path(entry.path) for entry in entries if entry.is_file(follow_symlinks=False))

    def _entries(self) -> Iterator[os.DirEntry[str]]:
        listed: set[str] = set()
        for start in takewhile(lambda folder: not _is_shared(folder), self.folders_above(self.document)):
            folders = deque([str(start)])
            while folders:
                listed.add(folder := folders.popleft())
                for entry in _listing(folder):
                    yield entry
                    wanted = self.is_marked and entry.path not in listed and _may_hold_macros(entry.name)
                    if wanted and entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)

    def _may_open(self, file: Path) -> bool:
        """Whether the file is within the root and not hidden. Hidden ones, such as `.env`, may hold secrets."""
        if not file.is_relative_to(self.root):
            return False
        own_way = os.path.commonpath([file, self.document]) if self.document.is_relative_to(self.root) else self.root
        return not any(part[0] == "." and part not in _HIDDEN_SETTINGS for part in file.relative_to(own_way).parts)


def _marked_root(document: Path) -> Path | None:
    folders = list(takewhile(lambda folder: not _is_shared(folder), document.parents))
    for markers in (_REPOSITORY_MARKERS, _TOOL_MARKERS):
        for folder in folders:
            if any(os.path.lexists(folder / marker) for marker in markers):
                return folder
    return None


def _is_shared(folder: Path) -> bool:
    """Whether the folder holds unrelated things: a home folder or one above it, a disk, or a temporary folder."""
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (Path.home raises if there is none)
    if folder == folder.parent or home.is_relative_to(folder) or folder == Path(tempfile.gettempdir()).resolve():
        return True
    try:
        return bool(folder.stat().st_mode & stat.S_ISVTX)
    except OSError:
        return True


def _listing(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        visible = (
            each
            for each in islice(entries, limits.PROJECT_ENTRIES)
            if each.name[0] != "." or each.name in _HIDDEN_SETTINGS
        )
        return sorted(visible, key=lambda entry: entry.name)
    return []


def _may_hold_macros(folder: str) -> bool:
    return folder not in _NOT_THE_AUTHORS and not folder.endswith(("_files", "_cache"))
