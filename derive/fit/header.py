"""Find the header: below any titles, it is the row that names the target."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

from derive.errors import InputError
from derive.sheets import limits
from derive.sheets.cells import Cell, folded, is_blank, is_number, spelled
from derive.sheets.grids import Grid, NumberedRow
from derive.text import first_few, shown

_ROWS_SEARCHED = 100 * limits.HEADER_ROWS  # with the empty ones
_CELLS_SEARCHED = 30_000


@dataclass(frozen=True)
class Header:
    grid: Grid
    line: int
    names: tuple[str, ...]
    above_numbers: bool

    def positions(self, name: str) -> list[int]:
        """Where the name stands as typed; failing that, in any case and with spaces, hyphens and underscores alike."""
        exact, loose = self._indexes
        return exact.get(name.strip()) or loose.get(_key(name), [])

    @cached_property
    def _indexes(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            exact.setdefault(name, []).append(index)
            loose.setdefault(_key(name), []).append(index)
        return exact, loose

    def position(self, name: str) -> int:
        match self.positions(name):
            case [index]:
                return index
            case []:
                columns = first_few([shown(own) for own in self.names if own])
                raise InputError(f"there is no column '{shown(name)}'; the columns are {columns}")
            case several:
                raise InputError(f"line {self.line}: {len(several)} columns are named '{shown(name)}'; rename one")


def find_header(sheets: Iterable[Sequence[Grid]], target: str) -> Header:
    """In the first sheet that names the target; failing that, the likeliest header, for the message."""
    others: list[Header] = []
    for grids in sheets:
        rows = [header for grid in grids for header in _candidates(grid)]
        naming = [header for header in rows if len(header.names) > 1 and header.positions(target)]
        if naming:
            return max(naming, key=_likelihood)
        others += rows
    if not others:
        raise InputError("the table is empty")
    best = max(others, key=_likelihood)
    if all(len(header.names) == 1 for header in others):
        raise InputError("there is only one column; separate columns with commas, semicolons or tabs")
    if len(best.names) == 1 or not _likelihood(best)[0]:
        raise InputError(f"no row names the column '{shown(target)}'; the table needs a header of column names")
    return best


def _candidates(grid: Grid) -> list[Header]:
    head: list[NumberedRow] = []
    with suppress(InputError):  # a wrong separator may leave a quote open; a true fault shows again with the data
        filled = (row for row in islice(grid.rows(), _ROWS_SEARCHED) if not all(map(is_blank, row[1])))
        for line, cells in islice(filled, limits.HEADER_ROWS):
            head.append((line, cells[: limits.COLUMNS + 1]))
            if sum(len(cells) for _, cells in head) > _CELLS_SEARCHED:
                break
    below: list[Sequence[Cell]] = [cells for _, cells in head[1:]]
    return [
        Header(grid, line, tuple(map(spelled, cells)), any(map(is_number, following or ())))
        for (line, cells), following in zip_longest(head, below)
    ]


def _likelihood(header: Header) -> tuple[int, bool, int]:
    """A header has more words than a title or a row of data has, and stands above numbers."""
    words = sum(any(map(str.isalpha, name)) and not is_number(name) for name in header.names)
    return words, header.above_numbers, len(header.names)


def _key(name: str) -> str:
    return re.sub(r"[ _-]+", " ", folded(name))
