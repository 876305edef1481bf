"""What the plain-text formats share. Their words are in the `plain` table of each catalogue."""

from collections import Counter
from typing import Literal

from derive.read.document import Document, Place, Span
from derive.render.language import entry, translated, words_for
from derive.results import Counterexample, Grid, Repair, Result, Step, Verdict
from derive.text import printable, unmarked

Severity = Literal["error", "warning", "note", "ok"]

_WORST_FIRST: tuple[Verdict, ...] = ("wrong", "slip", "unchecked", "proved", "tested", "given")
_LONGEST_QUOTE = 40


def severity(step: Step) -> Severity:
    """The level at which a step is reported. One that only carries an earlier mistake is a "note"."""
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
    """The finding in one English sentence, with its LaTeX between backticks."""
    if severity(step) == "note":
        return _phrase("only carries", "en", step.follows)
    return unmarked(step.reason, "`")


def focus(step: Step) -> Span:
    """The text to underline: the fault if one was located, and otherwise the whole step."""
    return step.fault or step.span


def location(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{place.path}{cell}:{place.line}:{place.column}"


def advice(step: Step, document: Document, lang: str = "en") -> list[tuple[str, str]]:
    """The evidence against a step and the remedy, as pairs of a label and a line."""
    lines = _counterexample(step.counterexample) if step.counterexample else []
    if step.repair:
        lines.append(("fix", _edit(step.repair, document, lang)))
    if step.follows is not None and severity(step) != "note":
        lines.append(("note", _phrase("carries", lang, step.follows)))
    if step.hint:
        lines.append(("help", unmarked(translated(step.hint, lang), "`")))
    return [(_phrase(label, lang), text) for label, text in lines]


def _edit(repair: Repair, document: Document, lang: str) -> str:
    """The least edit, in words."""
    span, changed = repair.span, repair.changed or repair.span
    written = repair.latex[changed.start - span.start : len(repair.latex) - (span.end - changed.end)]
    old, new = (" ".join(text.split()) for text in (document.excerpt(changed), written))
    is_quoted = repair.fits and 0 < len(old) <= _LONGEST_QUOTE
    if not new:
        return _phrase("remove", lang, old)
    if is_quoted:
        return _phrase("replace", lang, new, old)
    side = repair.standard if repair.standard and "%" in repair.latex else repair.latex  # a comment needs its line
    return _phrase("rewrite", lang, " ".join(side.split()))


def summary(counts: Counter[Verdict]) -> str:
    """The counts in English, the worst verdict first, as in "1 wrong, 2 proved"."""
    if not counts.total():
        return _phrase("no step", "en")
    words = words_for("en")
    tally = ", ".join(words.counted(words.counts[each], counts[each]) for each in _WORST_FIRST if counts[each])
    return _phrase("only given", "en", tally) if counts.total() == counts["given"] else tally


def summary_line(result: Result) -> str:
    return printable(f"{result.path}: {summary(result.counts)}")


def matrix(grid: Grid) -> str:
    """Row by row, as in "[1, 2; 3, 4]". A single entry has no brackets."""
    entries = "; ".join(", ".join(row) for row in grid)
    return entries if len(grid) == 1 and len(grid[0]) == 1 else f"[{entries}]"


def assignments(example: Counterexample) -> str:
    """The values of the symbols, as in "a = 1, x = [0; 1]". Empty if there are none."""
    return ", ".join(f"{name} = {matrix(grid)}" for name, grid in example.values.items())


def _counterexample(example: Counterexample) -> list[tuple[str, str]]:
    lines = [("with", assignments(example))] if example.values else []
    return [*lines, ("left side", matrix(example.left)), ("right side", matrix(example.right))]


def _phrase(key: str, lang: str, *values: object) -> str:
    return entry(lang, "plain", key).format(*values)
