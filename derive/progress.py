"""The progress bar."""

import math
import sys
import time
from typing import Self

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_WIDTH = 30


class ProgressBar:
    """One line on standard error, if that is a terminal and the run has proved long. The exit erases it."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else math.inf
        self._shown = 0

    def show(self, done: float, total: float, label: str) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_SECONDS
            share = min(done / max(total, 1), 1)
            line = f"[{'#' * int(share * _WIDTH):{_WIDTH}}] {share:4.0%}  {label}".ljust(self._shown)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._shown = len(line)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * self._shown}\r", end="", file=sys.stderr, flush=True)
        self._shown = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()
