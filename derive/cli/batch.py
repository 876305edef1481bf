"""Checks many documents: finds them, shares them among the cores, and shows progress."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from derive.errors import InputError
from derive.progress import ProgressBar
from derive.read import SUFFIXES, limits, read_bytes, read_file
from derive.read.document import Document
from derive.read.files import load
from derive.results import Result, Verdict

STDIN = "-"
STDIN_NAME = "<stdin>"
_INCLUDE_HINT = re.compile(
    rb"\\(?:sub)?(?:in(?:put|clude(?!graphics))|file|import)|[<{] *include|child *=|\0"
)  # UTF-16 has zeros
_POOL_BYTES = 150_000  # below this, starting workers costs more than it saves
_POOL_BYTES_WITH_AUTODIFF = 15_000


@dataclass(frozen=True)
class FileOutcome:
    """One document, already rendered, so that little passes between processes."""

    path: str
    output: str = ""
    error: str | None = None
    status: int = 2
    counts: Counter[Verdict] = field(default_factory=Counter)
    summary: str = ""


def failure(path: str, error: Exception) -> FileOutcome:
    """The outcome of a document that raised `error`."""
    bug = f"derive failed on this file, which is a bug ({type(error).__name__}: {error})"
    return FileOutcome(path, error=str(error) if isinstance(error, InputError) else bug)


@dataclass(frozen=True)
class Job:
    """What to do with each document. It is sent to the workers, so its functions must be picklable."""

    render: Callable[[Result], str]
    autodiff: bool = False
    root: Path | None = None
    sympy: bool = field(default=False, kw_only=True)
    lists_sources: bool = field(default=False, kw_only=True)
    summarise: Callable[[Result], str] | None = field(default=None, kw_only=True)

    def run(self, name: str, on_progress: Callable[[int, int], None] | None = None) -> FileOutcome:
        shown = STDIN_NAME if name == STDIN else name
        try:
            document = self.read(name)
            outcome = self.outcome_of(document, shown, on_progress)
            sources = _sources(document) if self.lists_sources else ""
            return replace(outcome, output=sources + outcome.output)
        except Exception as error:  # a fault of ours in one document must not cost the others their verdicts
            return failure(shown, error)

    def outcome_of(self, document: Document, shown: str, on_progress: Callable[[int, int], None] | None) -> FileOutcome:
        from derive.steps import check_document  # with a pool, only the workers need the checker

        result = check_document(document, autodiff=self.autodiff, sympy=self.sympy, on_progress=on_progress)
        return FileOutcome(shown, self.render(result), None, result.status, result.counts, self.summary_of(result))

    def summary_of(self, result: Result) -> str:
        return self.summarise(result) if self.summarise else ""

    def read(self, name: str) -> Document:
        if name == STDIN:
            return read_bytes(sys.stdin.buffer.read(limits.FILE_BYTES + 1), STDIN_NAME)
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise InputError("this folder holds no Markdown, LaTeX, notebook or Word file")
        return read_file(Path(name), root=self.root)


def find_documents(arguments: Iterable[str], job: Job) -> list[str]:
    """The files named or found in folders, in order, each once. One that another includes is left to that one."""
    names: dict[str, str] = {}
    for argument in arguments:
        found = sorted(_search(argument)) if argument != STDIN else []
        for name in found or [argument]:
            names.setdefault(os.path.realpath(name), name)
    including = [real for real in names if len(names) > 1 and names[real] != STDIN and _may_include(real)]
    includes = {real: _included_files(names[real], job) - {real} for real in including}
    for real in sorted(includes, key=lambda real: -len(includes[real])):
        if real in names:  # of two files that include each other, one must stay
            for included in includes[real]:
                names.pop(included, None)
    return list(names.values())


def check_all(names: Sequence[str], job: Job) -> Generator[FileOutcome, None, None]:
    """The outcomes, in the order of `names`."""
    with ProgressBar() as bar:

        def show(finished: int, done: int = 0, total: int = 1) -> None:
            bar.show(finished + done / max(total, 1), len(names), f"checking, {finished}/{len(names)} files")

        for outcome in _outcomes(names, job, show):
            bar.clear()
            yield outcome


def _outcomes(names: Sequence[str], job: Job, show: Callable[..., None]) -> Iterator[FileOutcome]:
    least_bytes = _POOL_BYTES_WITH_AUTODIFF if job.autodiff or job.sympy else _POOL_BYTES
    if len(names) > 1 and STDIN not in names and sum(map(_size, names)) > least_bytes:
        from derive.workers import CrashError, Workers, usable_cores

        def run(name: str) -> FileOutcome:
            try:
                return workers.run(partial(job.run, name))
            except CrashError:  # as for want of memory
                return FileOutcome(name, error="the process that was checking this file was killed")

        if usable_cores() > 1:
            with Workers(count=min(usable_cores(), len(names))) as workers:
                for finished, outcome in enumerate(workers.map(run, names), 1):
                    yield outcome
                    show(finished)
            return
    yield from (job.run(name, partial(show, finished)) for finished, name in enumerate(names))


def _search(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for file in (Path(parent, name) for name in files if not name.startswith((".", "~$"))):
            if file.suffix.lower() in SUFFIXES and os.path.isfile(file):  # noqa: PTH113 (as above)
                yield str(file)


def _sources(document: Document) -> str:
    """A paragraph that lists what was read beside the document, if anything was."""
    from derive.text import printable

    included = dict.fromkeys(part.path for part in document.parts if part.path != document.path)
    groups = (("included", included), ("macros", document.borrowed), ("package", document.packages))
    lines = [f"  {label:8}  {name}" for label, names in groups for name in names]
    return "\n".join(map(printable, [f"read with {document.path}", *lines])) + "\n\n" if lines else ""


def _may_include(name: str) -> bool:
    """Whether the file has anything like an include. This quick test spares most files being read twice."""
    with suppress(InputError):
        is_text = Path(name).suffix.lower() in SUFFIXES and os.path.isfile(name)  # noqa: PTH113 (as above)
        return is_text and bool(_INCLUDE_HINT.search(load(Path(name))))
    return False


def _included_files(name: str, job: Job) -> set[str]:
    with suppress(InputError):  # it is reported when the file is checked
        return {os.path.realpath(part.path) for part in job.read(name).parts}
    return set()


def _size(name: str) -> int:
    with suppress(OSError):
        return Path(name).stat().st_size
    return 0
