"""The rows below the header, as columns of numbers."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, dropwhile, islice

import numpy as np
from numpy.typing import NDArray

from derive.errors import InputError
from derive.fit.decimal_mark import decimal_mark
from derive.fit.header import Header
from derive.fit.summaries import closing_statistics, summary_labels, summary_rows
from derive.sheets import limits
from derive.sheets.cells import MISSING_WORDS, Cell, DecimalMark, Numbers, folded, is_blank, is_number, spelled
from derive.sheets.grids import NumberedRow

_CHUNK_CELLS = 20_000


@dataclass(frozen=True)
class Columns:
    """`values` has one row for each chosen column: numbers, NaN where missing, infinity where a cell is text."""

    numbers: Numbers
    values: NDArray[np.float64]
    first_text: dict[int, tuple[int, str]]  # by chosen column: the line and the cell
    labels: list[Cell]  # the first chosen column as written, if asked for
    skipped_lines: list[int]  # of units, notes or summaries


def read_table(
    header: Header, chosen: list[int], mark: DecimalMark | None, keep_labels: bool, progress: Callable[[int], None]
) -> Columns:
    """The `chosen` columns below the header. `mark` is found from the cells if None; `progress` is told each line."""
    _check_size(header)
    chunks = _chunks(header)
    head = next(chunks, [])
    separator = header.grid.separator
    numbers = Numbers(mark or decimal_mark(head, chosen, separator))
    # Until a cell shows the mark, a later 1.200 is as doubtful as an early one.
    watch_mark = numbers.mark is None and separator != "," and (separator is None or b"." in header.grid.utf8)
    plain = _plain_values(header, numbers) if head and not watch_mark else None
    if plain is not None and not closing_statistics(values := plain[chosen]):
        return Columns(numbers, values, {}, values[0].tolist() if keep_labels else [], [])
    body = _Body(chosen, keep_labels)
    for chunk in chain([head] if head else [], chunks):
        if watch_mark and numbers.mark is None:
            numbers = Numbers(decimal_mark(chunk, chosen, separator))
        body.add(chunk, numbers)
        progress(chunk[-1][0])
    return body.table(numbers)


class _Body:
    """The rows read so far. Which of them are summaries shows only once all are read."""

    def __init__(self, chosen: list[int], keep_labels: bool) -> None:
        self._chosen, self._keep_labels = chosen, keep_labels
        self._blocks = [np.empty((len(chosen), 0))]
        self._lines: list[int] = []
        self._labels: list[Cell] = []
        self._remarks: list[int] = []
        self._summary_labels: dict[int, str] = {}
        self._texts: list[tuple[int, int, str]] = []  # row, chosen column and cell, for each that may be the first

    def add(self, chunk: list[NumberedRow], numbers: Numbers) -> None:
        columns = list(zip(*(cells for _, cells in chunk), strict=True))
        block = np.array([numbers.read_column(columns[index]) for index in self._chosen])
        is_data, remarks = _data_rows(chunk, block)
        if not is_data.all():
            chunk, block = list(compress(chunk, is_data)), block[:, is_data]
            columns = [tuple(compress(column, is_data.tolist())) for column in columns]
        start, is_text = len(self._lines), np.isinf(block)
        numeric = set(compress(self._chosen, ~is_text.any(axis=1)))
        is_labelled = np.zeros(len(chunk), dtype=np.bool_)
        for index, column in enumerate(columns):
            for row, label in () if index in numeric else summary_labels(column):
                self._summary_labels.setdefault(start + row, label)
                is_labelled[row] = True
        for place in map(int, np.flatnonzero(is_text.any(axis=1))):
            first = np.flatnonzero(is_text[place] & ~is_labelled)[:1]
            for row in map(int, chain(first, np.flatnonzero(is_text[place] & is_labelled))):
                self._texts.append((start + row, place, spelled(columns[self._chosen[place]][row])))
        if self._keep_labels:
            self._labels += columns[self._chosen[0]]
        self._blocks.append(block)
        self._lines += (line for line, _ in chunk)
        self._remarks += remarks

    def table(self, numbers: Numbers) -> Columns:
        values = np.hstack(self._blocks)
        summaries = summary_rows(values, self._summary_labels)
        is_data = np.ones(len(self._lines), dtype=np.bool_)
        is_data[summaries] = False
        first_text: dict[int, tuple[int, str]] = {}
        for row, place, cell in sorted(self._texts):
            if is_data[row]:
                first_text.setdefault(place, (self._lines[row], cell))
        skipped = sorted([*self._remarks, *(self._lines[row] for row in summaries)])
        labels = list(compress(self._labels, is_data))
        return Columns(numbers, values[:, is_data] if summaries else values, first_text, labels, skipped)


def _check_size(header: Header) -> None:
    if len(header.names) > limits.COLUMNS:
        raise InputError(f"the table is over the limit of {limits.COLUMNS:,} columns")
    if header.grid.height * len(header.names) > limits.CELLS:
        raise InputError(f"the table is over the limit of {limits.CELLS:,} cells")


def _plain_values(header: Header, numbers: Numbers) -> NDArray[np.float64] | None:
    """The columns of a text of nothing but plain numbers, which NumPy reads three times as fast; otherwise None."""
    utf8, separator = header.grid.utf8, header.grid.separator
    if separator is None or (separator == "," and numbers.mark == "comma"):
        return None
    if numbers.mark == "comma":
        utf8 = utf8.translate(bytes.maketrans(b",.", b".,"))  # swapped, so that a thousands point fails to parse
    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")
    try:
        rows = np.loadtxt(lines, delimiter=separator, skiprows=header.line, comments=None, quotechar='"', ndmin=2)
    except ValueError:
        return None
    return rows.T if rows.shape[1] == len(header.names) and not np.isinf(rows).any() else None


def _chunks(header: Header) -> Iterator[list[NumberedRow]]:
    """Rows as wide as the header."""
    width = len(header.names)
    below = dropwhile(lambda row: row[0] <= header.line, header.grid.rows())
    rows = (row if len(row[1]) == width else _fit_to_width(row, width) for row in below if row[1])
    while chunk := list(islice(rows, max(_CHUNK_CELLS // width, 20))):
        yield chunk


def _fit_to_width(row: NumberedRow, width: int) -> NumberedRow:
    line, cells = row
    if not all(map(is_blank, cells[width:])):
        raise InputError(
            f"line {line} has {len(cells)} cells but the header has {width}; "
            "name every column, and quote any cell that holds the separator"
        )
    return line, [*cells[:width], *[""] * (width - len(cells))]


def _data_rows(chunk: list[NumberedRow], block: NDArray[np.float64]) -> tuple[NDArray[np.bool_], list[int]]:
    """Which rows are data or summaries, and the lines of the others that are not empty."""
    is_data = np.asarray(np.isfinite(block).any(axis=0))
    remarks = []
    for row in np.flatnonzero(~is_data):
        line, cells = chunk[row]
        words = set(map(folded, cells)) - {""}
        if words & MISSING_WORDS or any(map(is_number, words)):
            is_data[row] = True
        elif words:
            remarks.append(line)
    return is_data, remarks
