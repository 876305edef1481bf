"""Closes a formula that is being typed so that it can be previewed, and holds back its verdicts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from derive.read.delimiters import closer_of
from derive.read.document import Document, Formula, Span
from derive.render.outline import FINDINGS
from derive.results import Step
from derive.web.offsets import characters_before

_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*+\n")
_DELIMITER = re.compile(r"\\(?:begin|end)\{[A-Za-z*]{1,40}\}|\\.|\$\$?|[{}]", re.DOTALL)
_HALF_A_COMMAND = re.compile(r"(?<!\\)\\(?:(?:begin|end)\{[A-Za-z*]{0,40}|[A-Za-z]{0,40})\Z")
_OPENS_MATHS = re.compile(r"\$|\\[(\[]|\\begin\{(?:equation|align|gather|multline|eqnarray|flalign|displaymath)")


@dataclass(frozen=True)
class Completed:
    """A draft with `added` UTF-16 units put in at `caret`."""

    text: str
    caret: int = 0
    added: int = 0

    def as_sent(self, span: tuple[int, int]) -> tuple[int, int]:
        start, end = (at if at <= self.caret else max(at - self.added, self.caret) for at in span)
        return start, end


def complete(text: str, caret: int | None) -> Completed:
    """The draft with the formula at `caret` closed there, if the rest of its paragraph does not close it."""
    if caret is None:
        return Completed(text)
    before = text[: characters_before(text, caret)]
    after = text[len(before) :]
    head, tail = _PARAGRAPH_BREAK.split(before)[-1], _PARAGRAPH_BREAK.split(after, maxsplit=1)[0]
    half = None if after[:1].isalpha() else _HALF_A_COMMAND.search(head)
    is_half_closed = head.endswith("$") and _still_open(head[:-1]) == ["$$"]
    hidden = 1 if is_half_closed else len(half[0]) if half else 0
    opened = _still_open(head[: len(head) - hidden])
    if not opened or not _still_open(head + tail):
        return Completed(text)
    closers = " {}" + "".join("}" if each == "{" else closer_of(each) for each in reversed(opened))
    return Completed(before[: len(before) - hidden] + " " * hidden + closers + after, caret, len(closers))


def _still_open(text: str) -> list[str]:
    """The opener of a formula that the text ends within, and those of the groups that are open in that formula."""
    opened: list[str] = []
    for mark in _DELIMITER.findall(text):
        if not opened:
            opened += [mark] if _OPENS_MATHS.match(mark) else []
        elif mark == closer_of(opened[0]):
            opened.clear()
        elif mark == "$$" and opened[0] == "$":  # one formula ends, and another begins
            del opened[1:]
        elif mark == "{" or mark.startswith(r"\begin"):
            opened.append(mark)
        elif mark == ("}" if opened[-1] == "{" else closer_of(opened[-1])):
            opened.pop()
    return opened


def formula_at(document: Document, caret: int) -> Span | None:
    formulas = (block.span for block in document.blocks if isinstance(block, Formula))
    return next((span for span in formulas if span.start < caret < span.end), None)


def key(step: Step) -> str:
    """The same for a step whose text and verdict an edit leaves alone."""
    return f"{step.verdict} {step.source}"


def settled_steps(steps: Iterable[Step], caret: int, formula: Span | None, shown: frozenset[str]) -> tuple[Step, ...]:
    """Without the new verdicts of the formula that is being typed, nor the new findings that it may cause below."""

    def is_held_back(step: Step) -> bool:
        if formula and formula.start <= step.span.start < formula.end:
            return True
        return step.span.start >= caret and (step.verdict in FINDINGS or step.follows is not None)

    return tuple(step for step in steps if key(step) in shown or not is_held_back(step))
