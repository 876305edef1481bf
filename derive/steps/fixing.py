"""Applies the certain repairs of a document, one by one, to copies of its files. Nothing is written here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from derive.errors import InputError
from derive.read.document import Document
from derive.read.editing import edited
from derive.results import Citation, Result, Step
from derive.steps.chains import analyse


@dataclass
class Fixed:
    """`before` and `after` hold the files that change, by the paths that steps give."""

    original: Result
    repaired: list[Step] = field(default_factory=list)
    refused: list[tuple[Step, str]] = field(default_factory=list)  # each with why its file could not be edited
    before: dict[str, bytes] = field(default_factory=dict)
    after: dict[str, bytes] = field(default_factory=dict)


def fixed(read: Callable[[Mapping[str, bytes]], Document], load: Callable[[str], bytes]) -> Fixed:
    """`read` gives the document as it would be with some files replaced, and `load` gives a file as it is.

    A repair is kept only if, when the whole document is checked again, its step holds and so does every step that held.
    A line that carried the mistake may then be wrong in its turn, and is repaired likewise.
    """
    result = analyse(read({})).result
    found = Fixed(result)
    for at in range(len(result.steps)):
        step = result.steps[at]
        if step.verdict != "wrong" or step.repair is None or not step.repair.is_certain:
            continue
        path = result.document.place(step.repair.span.start).path
        try:
            current = found.after.get(path) or load(path)
            drafts = found.after | {path: edited(current, result.document, step.repair.span, step.repair.latex)}
            again = analyse(read(drafts)).result
        except InputError as error:
            found.refused.append((step, str(error)))
            continue
        if _is_better(result, again, at):
            result, found.after = again, drafts
            found.before.setdefault(path, current)
            found.repaired.append(step)
    return found


def _is_better(before: Result, after: Result, at: int) -> bool:
    if len(before.steps) != len(after.steps) or not _is_sound(after.steps[at]):
        return False
    unchecked = {Citation(step.path, step.cell, step.line) for step in after.steps if step.verdict == "unchecked"}
    if not unchecked.isdisjoint(after.steps[at].cites):  # the mistake may lie in that line
        return False
    return all(_is_sound(new) for old, new in zip(before.steps, after.steps, strict=True) if _is_sound(old))


def _is_sound(step: Step) -> bool:
    return step.verdict in ("proved", "tested") and step.follows is None
