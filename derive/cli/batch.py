"""Checks many documents: finds them, shares them among the cores, and shows progress."""

import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import click

from derive.errors import InputError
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
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    """One document, already rendered, so that little passes between processes."""

    path: str
    output: str = ""
    error: str | None = None
    status: int = 2
    counts: Counter[Verdict] = field(default_factory=Counter)
    summary: str = ""


def failure(path: str, error: Exception) -> Outcome:
    """The outcome of a document that raised `error`."""
    bug = f"derive failed on this file, which is a bug ({type(error).__name__}: {error})"
    return Outcome(path, error=str(error) if isinstance(error, InputError) else bug)


@dataclass(frozen=True)
class Job:
    """What to do with each document. It is sent to the workers, so its functions must be picklable."""

    render: Callable[[Result], str]
    autodiff: bool = False
    root: Path | None = None
    sympy: bool = field(default=False, kw_only=True)
    lists_sources: bool = field(default=False, kw_only=True)
    summarise: Callable[[Result], str] | None = field(default=None, kw_only=True)

    def run(self, name: str, on_progress: Callable[[int, int], None] | None = None) -> Outcome:
        shown = STDIN_NAME if name == STDIN else name
        try:
            document = self.read(name)
            outcome = self.outcome_of(document, shown, on_progress)
            sources = _sources(document) if self.lists_sources else ""
            return replace(outcome, output=sources + outcome.output)
        except Exception as error:  # a fault of ours in one document must not cost the others their verdicts
            return failure(shown, error)

    def outcome_of(self, document: Document, shown: str, on_progress: Callable[[int, int], None] | None) -> Outcome:
        from derive.steps import check_document  # with a pool, only the workers need the checker

        result = check_document(document, autodiff=self.autodiff, sympy=self.sympy, on_progress=on_progress)
        return Outcome(shown, self.render(result), None, result.status, result.counts, self.summary_of(result))

    def summary_of(self, result: Result) -> str:
        return self.summarise(result) if self.summarise else ""

    def read(self, name: str) -> Document:
        if name == STDIN:
            return read_bytes(sys.stdin.buffer.read(limits.FILE_BYTES + 1), STDIN_NAME)
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise InputError("this folder holds no Markdown, LaTeX or notebook file")
        return read_file(Path(name), root=self.root)


class Progress:
    """One line on standard error, if that is a terminal and the run has proved long."""

    def __init__(self, files: int) -> None:
        self._files = files
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._shown = 0

    def show(self, finished: int, done: int = 0, total: int = 0) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _REDRAW_SECONDS
        share = (finished + done / max(total, 1)) / self._files
        line = f"checking [{'#' * int(share * 30):30}] {share:4.0%}  {finished}/{self._files} files"
        click.echo(f"\r{line}", err=True, nl=False)
        self._shown = len(line)

    def clear(self) -> None:
        if self._shown:
            click.echo(f"\r{' ' * self._shown}\r", err=True, nl=False)
        self._shown = 0


def find_documents(arguments: Iterable[str], job: Job) -> list[str]:
    """The files named or found in folders, in order, each once. One that another includes is left to that one."""
    names: dict[str, str] = {}
    for argument in arguments:
        found = sorted(_search(argument)) if argument != STDIN else []
        for name in found or [argument]:
            names.setdefault(os.path.realpath(name), name)
    including = [real for real in names if len(names) > 1 and names[real] != STDIN and _may_include(real)]
    includes = {real: _included(names[real], job) - {real} for real in including}
    for real in sorted(includes, key=lambda real: -len(includes[real])):
        if real in names:  # of two files that include each other, one must stay
            for included in includes[real]:
                names.pop(included, None)
    return list(names.values())


def check_all(names: Sequence[str], job: Job) -> Iterator[Outcome]:
    """The outcomes, in the order of `names`."""
    progress = Progress(len(names))
    workers = min(usable_cores(), len(names))
    worthwhile = sum(map(_size, names)) > (_POOL_BYTES_WITH_AUTODIFF if job.autodiff or job.sympy else _POOL_BYTES)
    if workers > 1 and worthwhile and STDIN not in names:
        outcomes = _in_pool(names, job, workers, progress)
    else:
        outcomes = (job.run(name, partial(progress.show, finished)) for finished, name in enumerate(names))
    try:
        for outcome in outcomes:
            progress.clear()
            yield outcome
    finally:
        progress.clear()


def _in_pool(names: Sequence[str], job: Job, workers: int, progress: Progress) -> Iterator[Outcome]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
    from multiprocessing import get_context

    position = 0
    while position < len(names):
        # Forking is unsafe once JAX has started its threads.
        pool = ProcessPoolExecutor(workers, get_context("spawn"), initializer=_die_quietly_on_interrupt)
        try:
            for future in [pool.submit(job.run, name) for name in names[position:]]:
                while not wait([future], _REDRAW_SECONDS).done:
                    progress.show(position)
                yield future.result()
                position += 1
        except BrokenExecutor:  # a worker was killed, as for want of memory; only a lone one shows by which file
            if workers == 1:
                yield Outcome(names[position], error="the process that was checking this file was killed")
                position += 1
            workers = 1
        finally:
            pool.shutdown(cancel_futures=True)


def _die_quietly_on_interrupt() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _search(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for file in (Path(parent, name) for name in files if not name.startswith((".", "~$"))):
            if file.suffix.lower() in SUFFIXES and os.path.isfile(file):  # noqa: PTH113 (as above)
                yield str(file)


def _sources(document: Document) -> str:
    """A paragraph that lists what was read beside the document, if anything was."""
    from derive.render.plain import printable

    included = dict.fromkeys(part.path for part in document.parts if part.path != document.path)
    groups = (("included", included), ("macros", document.borrowed), ("package", document.packages))
    lines = [f"  {label:8}  {name}" for label, names in groups for name in names]
    return "\n".join(map(printable, [f"read with {document.path}", *lines])) + "\n\n" if lines else ""


def _may_include(name: str) -> bool:
    """A glance, which spares most files being read twice."""
    with suppress(InputError):
        is_text = Path(name).suffix.lower() in SUFFIXES and os.path.isfile(name)  # noqa: PTH113 (as above)
        return is_text and bool(_INCLUDE_HINT.search(load(Path(name))))
    return False


def _included(name: str, job: Job) -> set[str]:
    with suppress(InputError):  # it is reported when the file is checked
        return {os.path.realpath(part.path) for part in job.read(name).parts}
    return set()


def _size(name: str) -> int:
    with suppress(OSError):
        return Path(name).stat().st_size
    return 0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
