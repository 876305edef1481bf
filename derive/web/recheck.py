"""The verdicts of a draft that is being edited. Only what follows the edit is judged again."""

from dataclasses import replace

from derive.read.document import Document, Span
from derive.results import Result, Step
from derive.steps import Rechecker
from derive.text import shared_length

_FEW_STEPS = 20  # so many below the caret are quick enough to judge at each key


class Drafts:
    """What one worker remembers of the last draft that it was given."""

    def __init__(self) -> None:
        self._checker = Rechecker()
        self._last: Result | None = None

    def check(self, document: Document, caret: int | None) -> tuple[Result, bool]:
        """The verdicts, and whether those far below the `caret` are only the last ones, moved along with their text."""
        below = self._below(document, caret) if caret is not None else []
        if len(below) <= _FEW_STEPS:
            self._last = self._checker.check(document)
            return self._last, False
        result = self._checker.check(document, until=caret)
        reached = max((step.span.end for step in result.steps), default=0)
        self._last = replace(result, steps=(*result.steps, *(step for step in below if step.span.start >= reached)))
        return self._last, True

    def _below(self, document: Document, caret: int) -> list[Step]:
        """The last steps that lie after the caret, in text that has not changed."""
        if self._last is None:
            return []
        old, new = self._last.document.text, document.text
        start = max(caret, len(new) - shared_length(old[::-1], new[::-1]))
        shift, lines = len(new) - len(old), new.count("\n") - old.count("\n")
        return [_moved(step, shift, lines) for step in self._last.steps if step.span.start + shift >= start]


def _moved(step: Step, shift: int, lines: int) -> Step:
    """Without its repair, which has not been tried on the new text."""
    return replace(
        step,
        span=Span(step.span.start + shift, step.span.end + shift),
        line=step.line + lines,
        end_line=step.end_line + lines,
        fault=None,
        repair=None,
        rests_on=(),
    )
