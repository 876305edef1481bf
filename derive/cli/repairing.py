"""`derive check --fix` and `--diff`: saves or shows the repairs that are certain."""

import difflib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

import click

from derive.cli.batch import STDIN, STDIN_NAME, FileOutcome, failure
from derive.errors import InputError
from derive.files import write_together
from derive.read import limits, read_bytes, read_file
from derive.read.document import Document
from derive.read.editing import exact_text
from derive.read.files import load
from derive.render.diagnostics import plain, terminal
from derive.steps.fixing import Fixed, fixed
from derive.text import printable

_NOT_EDITED = (".docx", ".pdf")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def repair(name: str, root: Path | None, *, saves: bool) -> FileOutcome:
    """Saves the repairs of one document, or prints them as a diff. The outcome is that of the document as it was."""
    shown, found = STDIN_NAME if name == STDIN else name, None
    try:
        found = _find_repairs(name, root)
        if saves:
            _save(found)
    except Exception as error:  # one document must not cost the others their repairs
        outcome = failure(shown, error)
        if saves and found is None and isinstance(error, InputError):
            return outcome  # the check that follows says why it cannot be read
        click.echo(terminal.render_error(shown, outcome.error or "", terminal.Style()), err=True)
        return outcome
    if not saves:
        _print_diff(found)
    notes = [("fixed" if saves else "would fix", step, plain.headline(step)) for step in found.repaired]
    for label, step, text in (*notes, *(("not fixed", step, why) for step, why in found.refused)):
        cell = "" if step.cell is None else f":cell {step.cell}"
        click.echo(printable(f"{label}: {step.path}{cell}:{step.line}: {text}"), err=True)
    return FileOutcome(shown, status=found.original.status, counts=found.original.counts)


def _find_repairs(name: str, root: Path | None) -> Fixed:
    if name == STDIN:
        data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        return fixed(lambda drafts: read_bytes(drafts.get(STDIN_NAME, data), STDIN_NAME), lambda _: data)

    def read(drafts: Mapping[str, bytes]) -> Document:
        return read_file(Path(name), root=root, drafts={Path(path).resolve(): data for path, data in drafts.items()})

    return fixed(read, _editable)


def _editable(path: str) -> bytes:
    if PurePath(path).suffix.lower() in _NOT_EDITED:
        raise InputError("Word files and PDFs are not edited")
    return load(Path(path))


def _save(found: Fixed) -> None:
    """Writes through links, and keeps each file's permissions."""
    files = {path: Path(path).resolve() for path in found.after}
    for path, file in files.items():
        if load(file) != found.before[path]:
            raise InputError(f"{path} changed while it was being checked, so nothing was fixed")
        if not os.access(file, os.W_OK):
            raise InputError(f"{path} is read-only, so nothing was fixed")
    modes = {file: file.stat().st_mode for file in files.values()}
    write_together({file: found.after[path] for path, file in files.items()})
    for file, mode in modes.items():
        file.chmod(mode)


def _print_diff(found: Fixed) -> None:
    """In a pipe, the lines are as `patch` needs them. A terminal gets no control character."""
    for line in _diff(found):
        if sys.stdout.isatty():
            click.echo(printable(line.rstrip("\r\n")))
        else:
            click.echo(line.encode(errors="surrogateescape"), nl=False)


def _diff(found: Fixed) -> Iterator[str]:
    for path, after in found.after.items():
        old, new = (_LINE.findall(exact_text(data)) for data in (found.before[path], after))
        for line in difflib.unified_diff(old, new, path, path):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
