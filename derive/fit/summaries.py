"""Rows that sum up the others: totals, means and the like, which are not data.

A label alone is weak evidence, since Max is also a name and "average" a rating. So a row is a summary when

- its numbers are that statistic of the rows above, as are those of every row with the same label; or
- it ends the table, and has a label such as "Mean" that no other row has, or follows such a row; or
- whatever its label, it is near the end and exactly the sum of the rows above, or a statistic below such a row.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.sheets.cells import Cell, folded

Floats = NDArray[np.float64]
Statistic = Callable[..., Any]


def _count(values: Floats, axis: int) -> Floats:
    return np.asarray(np.isfinite(values).sum(axis=axis), dtype=np.float64)


_WORDS: dict[Statistic, str] = {
    np.nansum: "total totals totaux subtotal sum sums somme summe gesamt suma σ",
    np.nanmean: "mean means average averages avg moyenne mittelwert durchschnitt promedio",
    np.nanmedian: "median médiane mediane",
    partial(np.nanstd, ddof=1): "std stdev stddev sd deviation écart ecart",
    partial(np.nanvar, ddof=1): "variance var",
    np.nanmin: "min minimum",
    np.nanmax: "max maximum",
    _count: "count n nombre effectif",
}
_STATISTICS = {word: statistic for statistic, words in _WORDS.items() for word in words.split()}
_ALSO_NAMES = frozenset({"max", "min", "n", "sd", "var", "count", "nombre", "suma", "σ"})
_QUALIFIERS = frozenset(
    {"grand", "overall", "column", "all", "sub", "standard", "dev", "général", "générale", "general", "sous", "type"}
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_REMARK = re.compile(r"\(.*\)")
_DISPLAYED = 0.005  # a summary is often saved as it was displayed, rounded
_CLOSING_ROWS = 8
_LEAST_SUMMED = 5  # with fewer rows, one may be the sum of the others by chance


def summary_labels(column: Sequence[Cell]) -> Iterator[tuple[int, str]]:
    """The position and the words of each cell that names a statistic."""
    texts = [cell for cell in set(column) if isinstance(cell, str)]
    if _STATISTICS.keys().isdisjoint(_WORD.findall(folded(" ".join(texts)))):
        return
    words = {text: _WORD.findall(_REMARK.sub("", folded(text))) for text in texts}
    labels: dict[Cell, str] = {text: " ".join(own) for text, own in words.items() if _STATISTICS.keys() & own}
    yield from ((row, labels[cell]) for row, cell in enumerate(column) if cell in labels)


def summary_rows(values: Floats, labels: Mapping[int, str]) -> list[int]:
    """`values` has a row for each column of the table, and `labels` holds the `summary_labels` by row of the table."""
    count = values.shape[1]
    found = set(closing_statistics(values))
    if not labels:
        return sorted(found)
    rows_of = defaultdict(list)
    for row in sorted(labels):
        rows_of[labels[row]].append(row)
    end = count  # where the run of labelled rows at the end starts
    while end - 1 in labels:
        end -= 1
    agrees = _agreement(values, labels, end)
    found |= {row for label, rows in rows_of.items() if all(agrees(row, label) for row in rows) for row in rows}
    for row in range(max(end, 1), count):
        if row in found or (len(rows_of[labels[row]]) == 1 and _is_plain(labels[row])):
            return sorted(found.union(range(row, count)))
    return sorted(found)


def closing_statistics(values: Floats) -> list[int]:
    """A row near the end that is the sum of all above it, and the rows below that hold other statistics of them."""
    count = values.shape[1]
    first = max(count - _CLOSING_ROWS, _LEAST_SUMMED)
    if first >= count:
        return []
    is_number = np.isfinite(values)
    sums = np.sum(values[:, :first], axis=1, where=is_number[:, :first])
    for row in range(first, count):
        cells, above = values[:, row], values[:, :row]
        # Small numbers of both signs often add up to one another, so a sum must stand out in two columns.
        if _shows(cells, sums, rtol=1e-9) and np.sum(np.abs(cells) > _apply_statistic(np.nanmax, np.abs(above))) >= 2:
            statistics = [_apply_statistic(statistic, above) for statistic in _WORDS]
            return [own for own in range(row, count) if any(_shows(values[:, own], each) for each in statistics)]
        sums += np.where(is_number[:, row], cells, 0.0)
    return []


def _apply_statistic(statistic: Statistic, values: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore"):  # of columns without a number
        return np.asarray(statistic(np.where(np.isfinite(values), values, np.nan), axis=1))


def _shows(cells: Floats, expected: Floats, rtol: float = _DISPLAYED) -> bool:
    """Whether a row has the expected value wherever it has a number, and not zeros alone."""
    used = np.isfinite(cells)
    return bool(cells[used].any() and np.allclose(cells[used], expected[used], rtol=rtol, atol=0))


def _is_plain(label: str) -> bool:
    """As "Grand total" is, while "Total Recall" and "Max" may name a row of data."""
    words = set(label.split()) - _QUALIFIERS
    return words <= _STATISTICS.keys() and not words <= _ALSO_NAMES


def _agreement(values: Floats, labels: Mapping[int, str], end: int) -> Callable[[int, str], bool]:
    """Whether a row holds its label's statistic: of all unlabelled rows, or of those since the last labelled one."""
    unlabelled = np.setdiff1d(np.arange(values.shape[1]), list(labels), assume_unique=True)
    starts = np.flatnonzero(np.diff(unlabelled, prepend=-2) > 1)

    @cache
    def computed(statistic: Statistic, start: int, stop: int) -> Floats:
        return _apply_statistic(statistic, values[:, unlabelled[start:stop]])

    def agrees(row: int, label: str) -> bool:
        statistic = next(_STATISTICS[word] for word in label.split() if word in _STATISTICS)
        if row < end and statistic not in (np.nansum, np.nanmean):
            return False
        stop = int(np.searchsorted(unlabelled, row))
        start = int(starts[np.searchsorted(starts, stop) - 1]) if stop else 0
        least = 1 if statistic is np.nansum else 2
        return any(
            _shows(values[:, row], computed(statistic, first, last))
            for first, last in ((start, stop), (0, len(unlabelled)))
            if last - first >= least
        )

    return agrees
