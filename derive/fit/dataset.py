"""From a table to X and y: choose the columns, and account for everything that is left out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from derive.errors import InputError
from derive.fit.header import Header
from derive.fit.table import Columns, read_table
from derive.sheets.cells import MISSING_WORDS, Cell, DecimalMark, folded, is_number, spelled
from derive.text import counted, first_few, shown

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Selection:
    target: str
    features: Sequence[str] = ()  # none: every other column of numbers
    classify: bool = False
    decimal: DecimalMark | None = None
    missing: float | None = None  # a number that stands for a missing value


@dataclass(frozen=True)
class Omissions:
    rows: int  # those with a missing value
    missing: dict[str, int]  # by column
    columns: dict[str, str]  # with the reason
    lines: list[int]


@dataclass(frozen=True)
class Dataset:
    """With `classes`, y is -1 for the first and +1 for the second."""

    target: str
    features: list[str]
    X: Floats
    y: Floats
    classes: tuple[str, str] | None
    sheet: str | None
    omitted: Omissions


def load_dataset(header: Header, selection: Selection, progress: Callable[[int], None]) -> Dataset:
    """The complete rows of the chosen columns. Raises InputError, naming the cell or column that cannot be used."""
    chosen = _chosen_columns(header, selection)
    table = read_table(header, chosen, selection.decimal, selection.classify, progress)
    if not table.values.size:
        raise InputError(f"there are no rows of numbers below the header on line {header.line}")
    names = [header.names[index] or f"column {index + 1}" for index in chosen]
    unusable = {} if selection.features else _unusable_columns(table, [header.names[index] for index in chosen])
    used = [column for column in range(len(chosen)) if column not in unusable]
    for column in used[selection.classify :]:
        _require_numbers(table, column, names[column])
    if len(used) == 1:
        raise InputError(f"no column of numbers is left to predict '{shown(names[0])}' from")
    for column in used:
        header.position(names[column])  # refuses a name that stands twice
    values = table.values[used]
    if selection.missing is not None:
        values[values == selection.missing] = math.nan
    classes = None
    if selection.classify:
        classes, values[0] = _encoded_classes(table, names[0])
    is_missing = np.isnan(values)
    missing = {names[column]: int(count) for column, count in zip(used, is_missing.sum(axis=1), strict=True) if count}
    values = values[:, ~is_missing.any(axis=0)]
    _require_rows(values[0], missing, classes)
    omitted = Omissions(
        table.values.shape[1] - values.shape[1],
        missing,
        {names[column]: reason for column, reason in unusable.items() if reason},
        table.skipped_lines,
    )
    features = [names[column] for column in used[1:]]
    return Dataset(names[0], features, values[1:].T, values[0], classes, header.grid.sheet, omitted)


def _chosen_columns(header: Header, selection: Selection) -> list[int]:
    """The target, then the features."""
    target = header.position(selection.target)
    features = list(dict.fromkeys(map(header.position, selection.features)))
    if target in features:
        raise InputError(f"'{shown(header.names[target])}' is the target, so it cannot be a feature too")
    return [target, *(features or (index for index in range(len(header.names)) if index != target))]


def _unusable_columns(table: Columns, names: list[str]) -> dict[int, str]:
    """Why each cannot be a default feature. A column with neither name nor content needs no reason."""
    reasons = {}
    for column, name in list(enumerate(names))[1:]:
        if np.isnan(table.values[column]).all():
            reasons[column] = "empty" if name else ""
        elif not name:
            reasons[column] = "no name"
        elif _is_text(table, column):
            reasons[column] = "text"
    return reasons


def _is_text(table: Columns, column: int) -> bool:
    """Whether the column is mostly text. Numbers under the other decimal mark are not: they must be refused."""
    values = table.values[column]
    return bool(np.isinf(values).sum() > np.isfinite(values).sum()) and not is_number(table.first_text[column][1])


def _require_numbers(table: Columns, column: int, name: str) -> None:
    if column not in table.first_text:
        return
    line, cell = table.first_text[column]
    place = f"line {line}, column '{shown(name)}': '{shown(cell)}'"
    if _is_text(table, column):
        remedy = "pass --classify to predict labels" if column == 0 else "a feature must hold numbers"
        raise InputError(f"{place} is text; {remedy}")
    if is_number(cell) and ("," in cell or "." in cell) and "e" not in folded(cell):
        mark = table.numbers.mark or "point"
        raise InputError(f"{place} is not a number with a decimal {mark}; use one mark throughout, or pass --decimal")
    raise InputError(f"{place} is not a finite number; correct it, or empty the cell")


def _encoded_classes(table: Columns, name: str) -> tuple[tuple[str, str], Floats]:
    """The two labels as first written, smaller first, and -1, +1 or NaN for each row."""
    keys = {cell: _label_key(table, cell) for cell in dict.fromkeys(table.labels) if folded(cell) not in MISSING_WORDS}
    spellings: dict[tuple[float, str], str] = {}
    for cell, key in keys.items():
        spellings.setdefault(key, spelled(cell))
    if len(spellings) != 2:
        found = first_few([shown(spelling) for spelling in spellings.values()])
        raise InputError(
            f"--classify needs exactly two classes, but '{shown(name)}' has {len(spellings):,}"
            + (f": {found}" if found else "")
        )
    smaller, larger = sorted(spellings)
    signs = {cell: 1.0 if key == larger else -1.0 for cell, key in keys.items()}
    return (spellings[smaller], spellings[larger]), np.array([signs.get(cell, math.nan) for cell in table.labels])


def _label_key(table: Columns, cell: Cell) -> tuple[float, str]:
    """Numbers order by value, and before text; 1 and 1.0 are one label, as are Yes and yes."""
    value = table.numbers.read(cell)
    return (value, "") if math.isfinite(value) else (math.inf, folded(cell))


def _require_rows(y: Floats, missing: dict[str, int], classes: tuple[str, str] | None) -> None:
    worst = max(missing, key=missing.__getitem__, default="")
    cause = f"; '{shown(worst)}' is missing in {counted(missing[worst], 'row')}" if missing else ""
    if len(y) < 2:
        raise InputError(f"a fit needs at least 2 complete rows, and the table has {len(y)}{cause}")
    if classes and np.ptp(y) == 0:
        raise InputError(f"the complete rows hold only the class '{shown(classes[int(y[0] > 0)])}'{cause}")
