"""Wording that the plain-text formats share."""

from collections import Counter
from typing import Literal

from derive.read.document import Document, Place, Span
from derive.results import Counterexample, Grid, Repair, Result, Step, Verdict
from derive.text import printable, unmarked

Severity = Literal["error", "warning", "note", "ok"]

_WORST_FIRST: tuple[Verdict, ...] = ("wrong", "slip", "unchecked", "proved", "tested", "given")
_LONGEST_QUOTE = 40


def severity(step: Step) -> Severity:
    if step.verdict == "wrong":
        return "error"
    if step.verdict in ("slip", "unchecked"):
        return "warning"
    return "ok" if step.follows is None else "note"


def code(step: Step) -> str:
    """The stable name of a finding: the kind of mistake, or else the verdict."""
    if severity(step) == "note":
        return "follows"
    return step.mistake if step.verdict == "wrong" and step.mistake else step.verdict


def headline(step: Step) -> str:
    if severity(step) == "note":
        return f"this step is right in itself, but carries the mistake of line {step.follows}"
    return unmarked(step.reason, "`")


def focus(step: Step) -> Span:
    return step.fault or step.span


def location(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{place.path}{cell}:{place.line}:{place.column}"


def advice(step: Step, document: Document) -> list[tuple[str, str]]:
    """The evidence against a step and the remedy, as labelled lines."""
    lines = _counterexample(step.counterexample) if step.counterexample else []
    if step.repair:
        lines.append(("fix", _edit(step.repair, document)))
    if step.follows is not None and severity(step) != "note":
        lines.append(("note", f"this step carries the mistake of line {step.follows}"))
    if step.hint:
        lines.append(("help", unmarked(step.hint, "`")))
    return lines


def _edit(repair: Repair, document: Document) -> str:
    """The least edit, in words."""
    span, changed = repair.span, repair.changed or repair.span
    written = repair.latex[changed.start - span.start : len(repair.latex) - (span.end - changed.end)]
    old, new = (" ".join(text.split()) for text in (document.excerpt(changed), written))
    is_quoted = repair.fits and 0 < len(old) <= _LONGEST_QUOTE
    if not new:
        return f"remove `{old}`"
    if is_quoted:
        return f"write `{new}` in place of `{old}`"
    side = repair.standard if repair.standard and "%" in repair.latex else repair.latex  # a comment needs its line
    return f"make the side `{' '.join(side.split())}`"


def summary(counts: Counter[Verdict]) -> str:
    if not counts.total():
        return "no step was found"
    tally = ", ".join(
        f"{counts[verdict]} {verdict}{'s' * (verdict == 'slip' and counts[verdict] > 1)}"
        for verdict in _WORST_FIRST
        if counts[verdict]
    )
    return f"no step to check ({tally})" if counts.total() == counts["given"] else tally


def summary_line(result: Result) -> str:
    return printable(f"{result.path}: {summary(result.counts)}")


def _counterexample(example: Counterexample) -> list[tuple[str, str]]:
    values = ", ".join(f"{name} = {_matrix(grid)}" for name, grid in example.values.items())
    lines = [("with", values)] if values else []
    return [*lines, ("left side", _matrix(example.left)), ("right side", _matrix(example.right))]


def _matrix(grid: Grid) -> str:
    entries = "; ".join(", ".join(row) for row in grid)
    return entries if len(grid) == 1 and len(grid[0]) == 1 else f"[{entries}]"
