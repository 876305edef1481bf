"""Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request.

It shows only ten annotations of a level. So mistakes come first, unchecked steps that have no repair get none, and the
job summary holds everything.
"""

import re
from collections.abc import Iterable
from pathlib import PurePath

from derive.read.document import Document
from derive.render.diagnostics import causes, plain, terminal
from derive.results import Result, Step
from derive.text import printable

_LEVELS = ("::error ", "::warning ", "::notice ")
_SUMMARY_BYTES = 1_000_000  # GitHub refuses a summary of more than 1 MiB


def render(result: Result) -> str:
    shown = (step for step in result.steps if plain.severity(step) != "ok" and not causes.is_grouped(step))
    log = [*terminal.unchecked_by_cause(result, terminal.Style()), plain.summary_line(result)]
    return "\n".join([*(_annotation(step, result.document) for step in shown), *map(log_line, log)])


def combine(outputs: Iterable[str]) -> str:
    """The output for several documents: errors, warnings and notices, then the log of each."""
    lines = [line for output in outputs for line in output.split("\n")]
    annotations = [line for level in _LEVELS for line in lines if line.startswith(level)]
    return "\n".join([*annotations, *(line for line in lines if not line.startswith(_LEVELS))])


def job_summary(total: str, texts: Iterable[str]) -> str:
    """Markdown that quotes the text output of each document, as far as GitHub's limit allows."""
    whole = "\n\n".join(texts).encode()
    body = whole[:_SUMMARY_BYTES].decode(errors="ignore")
    fence = "`" * (1 + max(map(len, re.findall("`+", f"``\n{body}"))))
    ending = "The rest is left out: run `derive check` to see it.\n" if len(whole) > _SUMMARY_BYTES else ""
    return f"### derive: {total}\n\n{fence}text\n{body}\n{fence}\n{ending}"


def render_error(path: str, message: str) -> str:
    return _command("error", {"file": PurePath(path).as_posix(), "title": "derive"}, [message])


def log_line(text: str) -> str:
    """An ordinary line of the log. The runner obeys one that starts with `::`, or that holds `##[` anywhere."""
    return f"derive: {text}".replace("##[", "## [")


def _annotation(step: Step, document: Document) -> str:
    span = plain.focus(step)
    first, last = document.place(span.start), document.place(max(span.end - 1, span.start))
    title = f"derive: {plain.code(step)}"
    properties: dict[str, str | int] = {"file": PurePath(first.path).as_posix()}
    if first.cell is not None:  # a cell's lines are not those of the notebook's file
        title += f" (cell {first.cell}, line {first.line})"
    else:
        properties |= {"line": first.line, "endLine": last.line}
        if first.line == last.line:  # GitHub takes columns only within one line
            properties |= {"col": first.column, "endColumn": last.column}
    severity = plain.severity(step)
    message = [plain.headline(step), *(f"{name}: {text}" for name, text in plain.advice(step, document))]
    return _command("notice" if severity == "note" else severity, properties | {"title": title}, message)


def _command(level: str, properties: dict[str, str | int], lines: list[str]) -> str:
    fields = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {fields}::{'%0A'.join(map(_escaped, lines))}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
