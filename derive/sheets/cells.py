"""What a cell means: a number, a missing value, or text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Cell = str | float  # only workbooks hold floats
DecimalMark = Literal["point", "comma"]

MISSING = math.nan
TEXT = math.inf  # no fit can use infinity, so it is free to stand for what is not a number

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "?", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
)
# These are missing in a column of numbers, but may be the name of a class.
_PLACEHOLDERS = frozenset({"-", "--", "–", "—", ".", "none", "missing"})
_WORDS = {"true": 1.0, "false": 0.0, "vrai": 1.0, "faux": 0.0} | dict.fromkeys(MISSING_WORDS | _PLACEHOLDERS, MISSING)


def _pattern(mark: str, separators: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[ '’{separators}]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?")


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", "."), None: _pattern(".", "")}
_TO_PYTHON = {
    "point": str.maketrans("", "", " '’,"),
    "comma": str.maketrans(",", ".", " '’."),
    None: str.maketrans("", "", " '’"),
}


def folded(cell: Cell) -> str:
    """The cell without the differences that nobody means: case, spacing, composed accents and look-alike digits."""
    return " ".join(unicodedata.normalize("NFKC", spelled(cell)).replace("−", "-").casefold().split())


def spelled(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_blank(cell: Cell) -> bool:
    return not spelled(cell)


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(_marks_that_read(cell))


def lone_number(cell: str) -> float | None:
    """The number in a cell that has no column to show its decimal mark. A single point or comma is that mark."""
    marks = _marks_that_read(cell)
    return Numbers("comma" if "," in cell and "comma" in marks else marks[0]).read(cell) if marks else None


def is_ambiguous(cell: Cell) -> bool:
    """Like 1,234 or 1.234, whose value depends on the decimal mark."""
    return len(_marks_that_read(cell)) == 2 and Numbers("point").read(cell) != Numbers("comma").read(cell)


def evident_mark(cells: Iterable[Cell]) -> DecimalMark | None:
    """The decimal mark of most cells that only one mark can read."""
    marked = {cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell)}
    votes = Counter(marks[0] for marks in map(_marks_that_read, marked) if len(marks) == 1)
    return None if not votes else "comma" if votes["comma"] > votes["point"] else "point"


def _marks_that_read(cell: Cell) -> list[DecimalMark]:
    text = folded(cell)
    marks: tuple[DecimalMark, ...] = ("point", "comma")
    return [mark for mark in marks if _PATTERNS[mark].fullmatch(text)]


@dataclass(frozen=True)
class Numbers:
    """Reads numbers with one decimal mark. With none known, it takes the point and refuses thousands commas."""

    mark: DecimalMark | None

    def read(self, cell: Cell) -> float:
        """The value, `MISSING` or `TEXT`."""
        if not isinstance(cell, str):
            return cell
        if self._is_plain(cell):
            try:
                return float(self._pointed(cell))
            except ValueError:  # not `suppress`, which would double the time of this hot path
                pass
        text = folded(cell)
        if _PATTERNS[self.mark].fullmatch(text):
            return float(text.translate(_TO_PYTHON[self.mark]))
        return _WORDS.get(text, TEXT)

    def read_column(self, cells: Sequence[Cell]) -> NDArray[np.float64]:
        # Most columns are plain throughout, and convert in one call.
        with suppress(TypeError, ValueError):
            joined = "\0".join(cells)  # type: ignore[arg-type]
            if self._is_plain(joined):
                plain = self._pointed(joined).split("\0") if self.mark == "comma" else cells
                if len(plain) == len(cells):
                    return np.fromiter(map(float, plain), np.float64, len(cells))
        values = {cell: self.read(cell) for cell in set(cells)}
        return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))

    def _is_plain(self, text: str) -> bool:
        """Whether Python's `float` can be trusted with it: it would read 2020_01 as a number."""
        return "_" not in text and not (self.mark == "comma" and "." in text)

    def _pointed(self, text: str) -> str:
        return text.replace(",", ".") if self.mark == "comma" else text
