"""Diagnostics in the manner of a compiler: the place, the author's text, the evidence and the remedy."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import click

from derive.read.document import Document, Span
from derive.render.diagnostics import causes, plain
from derive.results import CrossCheck, Result, Step
from derive.text import printable, unmarked

_COLOURS: Mapping[str, str] = MappingProxyType(
    {"error": "red", "warning": "yellow", "note": "cyan", "ok": "green", "margin": "blue"}
)
_ELLIPSIS = "..."
_TAB = "    "
_MOST_LINES = 5
_LEAST_ROOM = 40


@dataclass(frozen=True)
class Style:
    colour: bool = False
    verbose: bool = False
    width: int = 120

    def paint(self, text: str, role: str | None = None) -> str:
        return click.style(text, fg=_COLOURS.get(role or ""), bold=True) if self.colour else text


def render(result: Result, style: Style) -> str:
    """The findings of one document, then its summary.

    Unless `style` is verbose, true steps are left out, and unchecked steps that have no repair are grouped by cause.
    """
    paragraphs = []
    if style.verbose and result.symbols:
        paragraphs.append("\n".join(_symbols(result, style)))
    for step in result.steps:
        if style.verbose or not (plain.severity(step) == "ok" or causes.is_grouped(step)):
            paragraphs.append("\n".join(_diagnostic(step, result.document, style)))
    if not style.verbose and (lines := list(unchecked_by_cause(result, style))):
        paragraphs.append("\n".join(lines))
    paragraphs.append(style.paint(plain.summary_line(result), {0: "ok", 1: "error"}.get(result.status, "warning")))
    return "\n\n".join(paragraphs)


def render_error(path: str, message: str, style: Style) -> str:
    return f"{style.paint('error', 'error')}: {printable(f'{path}: {message}')}"


def unchecked_by_cause(result: Result, style: Style) -> Iterator[str]:
    """The lines that sum up the unchecked steps that have no repair. There are none if there is no such step."""
    steps = list(filter(causes.is_grouped, result.steps))
    if not steps:
        return
    others = "other " if len(steps) < result.counts["unchecked"] else ""
    headline = f"{_steps(len(steps), others)} of {printable(result.path)} could not be checked"
    yield f"{style.paint('warning[unchecked]', 'warning')}: {style.paint(headline)}"
    margin = " " * len(str(len(steps)))
    for cause in causes.causes(steps):
        count = style.paint(f"{len(cause.steps):>{len(margin)}}")
        yield f"  {count}  {printable(unmarked(cause.title, '`'))}"
        yield f"  {margin}    {printable(causes.places(cause.steps, result.path))}"
    for change in causes.changes(steps):
        effect = "makes {} hold" if change.is_verified else "concerns {}"
        text = f"{unmarked(change.text, '`')} (this {effect.format(_steps(change.steps))})"
        yield f"  {style.paint('=', 'margin')} {style.paint('help')}: {printable(text)}"
    yield f"  {style.paint('=', 'margin')} {style.paint('note')}: --verbose shows each step"


def _steps(count: int, adjective: str = "") -> str:
    return f"{count} {adjective}step{'s' * (count > 1)}"


def _symbols(result: Result, style: Style) -> Iterator[str]:
    yield style.paint(printable(f"symbols of {result.path}"))
    names = [printable(symbol.latex) for symbol in result.symbols]
    column = min(max(map(len, names)), 24)
    for name, symbol in zip(names, result.symbols, strict=True):
        yield f"  {name:{column}}  {printable(unmarked(symbol.meaning, '`'))}"


def _diagnostic(step: Step, document: Document, style: Style) -> Iterator[str]:
    severity = plain.severity(step)
    span = plain.focus(step)
    label = style.paint(step.verdict if severity == "ok" else f"{severity}[{plain.code(step)}]", severity)
    headline = printable(plain.headline(step))
    location = printable(plain.location(document.place(span.start)))
    if severity == "note" and not style.verbose:
        yield f"{label}: {location}: {headline}"
        return
    margin = " " * len(str(document.place(span.end).line))
    yield f"{label}: {style.paint(headline)}" if headline else label
    yield f"{margin}{style.paint('-->', 'margin')} {location}"
    yield f"{margin} {style.paint('|', 'margin')}"
    yield from _snippet(document, span, severity, margin, style)
    for name, text in (*plain.advice(step, document), *_reading_notes(step, verbose=style.verbose)):
        yield f"{margin} {style.paint('=', 'margin')} {style.paint(name)}: {printable(text)}"


def _reading_notes(step: Step, *, verbose: bool) -> Iterator[tuple[str, str]]:
    if verbose and step.reading:
        yield "read as", step.reading
    for name, items in (("assuming", step.assumes), ("rules", step.rules)):
        if verbose and items:
            yield name, "; ".join(unmarked(item, "`") for item in items)
    if verbose and step.cites:
        yield "using", causes.listed_lines(((each.path, each.cell, each.line) for each in step.cites), step.path)
    for check in step.cross_checks:
        if verbose or check.agrees is not None:
            yield check.system, _cross_check(check)


def _cross_check(check: CrossCheck) -> str:
    outcome = {True: "agrees with this verdict", False: "does not reproduce this verdict", None: "no result"}[
        check.agrees
    ]
    return f"{outcome} ({unmarked(check.detail, '`')})" if check.detail else outcome


def _snippet(document: Document, span: Span, severity: str, margin: str, style: Style) -> Iterator[str]:
    """The lines that `span` touches, underlined. The middle of a tall span is left out."""
    room = max(style.width - len(margin) - len(" | "), _LEAST_ROOM)
    bar = style.paint("|", "margin")
    pieces = document.excerpt(span).split("\n")
    first_line = document.place(span.start).line
    start = span.start
    for row, piece in enumerate(pieces):
        end = start + len(piece)
        if len(pieces) > _MOST_LINES and 2 <= row < len(pieces) - 2:
            if row == 2:
                yield style.paint(_ELLIPSIS, "margin")
        elif piece.strip() or len(pieces) == 1:
            marked_from = end - len(piece.lstrip())
            before, marked, after = _window(document.text, marked_from, marked_from + len(piece.strip()), room)
            number = style.paint(f"{first_line + row:>{len(margin)}}", "margin")
            yield f"{number} {bar} {before}{marked}{after}".rstrip()
            yield f"{margin} {bar} {' ' * _width(before)}{style.paint('^' * max(_width(marked), 1), severity)}"
        start = end + 1


def _window(text: str, start: int, end: int, room: int) -> tuple[str, str, str]:
    """What precedes a stretch on its line, the stretch, and what follows, cut to fit in `room` columns."""
    before = _shown(text[max(start - room, 0) : start].rpartition("\n")[2])
    marked = _shown(text[start:end])
    after = _shown(text[end : end + room].partition("\n")[0]).rstrip()
    if _width(before) + _width(marked) + _width(after) <= room:
        return before, marked, after
    most = room - min(_width(before), 8) - min(_width(after), 8)
    if _width(marked) > most:
        marked = _cut_end(marked, most // 2) + _head(marked[::-1], most - most // 2)[::-1]
    spare = room - _width(marked)
    before = _cut_end(before[::-1], max(spare // 2, spare - _width(after)))[::-1]
    return before, marked, _cut_end(after, spare - _width(before))


def _cut_end(text: str, columns: int) -> str:
    return text if _head(text, columns) == text else _head(text, columns - len(_ELLIPSIS)) + _ELLIPSIS


def _head(text: str, columns: int) -> str:
    for index, character in enumerate(text):
        columns -= _width(character)
        if columns < 0:
            return text[:index]
    return text


def _shown(text: str) -> str:
    return printable(text.replace("\t", _TAB))


def _width(text: str) -> int:
    """In terminal columns: accents take none, and Chinese characters two."""
    if text.isascii():
        return len(text)
    visible = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)
