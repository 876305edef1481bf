"""Rows that sum up the others: totals, means and the like, which are not data.

A label alone is weak evidence, since Max is also a name and "average" a rating. So a row is a summary when

- its numbers are that statistic of the rows above, as are those of every row with the same label; or
- it ends the table, and has a label such as "Mean" that no other row has, or follows such a row; or
- it is the last row, and is exactly the sum of the others.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from derive.fit.cells import Cell, folded

Floats = NDArray[np.float64]
Statistic = Callable[..., Floats]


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
    if not labels:
        return [count - 1] if ends_with_sum(values) else []
    rows_of = defaultdict(list)
    for row in sorted(labels):
        rows_of[labels[row]].append(row)
    end = count  # where the run of labelled rows at the end starts
    while end - 1 in labels:
        end -= 1
    agrees = _agreement(values, labels, end)
    found = {row for label, rows in rows_of.items() if all(agrees(row, label) for row in rows) for row in rows}
    for row in range(max(end, 1), count):
        if row in found or (len(rows_of[labels[row]]) == 1 and _is_plain(labels[row])):
            return sorted(found.union(range(row, count)))
    return sorted(found)


def ends_with_sum(values: Floats) -> bool:
    """Whether the last row is the sum of the others, in at least two columns and wherever it has a number."""
    if values.shape[1] <= _LEAST_SUMMED:
        return False
    used = np.flatnonzero(np.isfinite(values[:, -1]))
    last = values[used, -1]
    sums = (np.sum(values[column, :-1], where=np.isfinite(values[column, :-1])) for column in used)
    matches = (abs(total - value) <= 1e-9 * abs(value) for total, value in zip(sums, last, strict=True))
    return len(np.unique(last[last != 0])) >= 2 and all(matches)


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
        group = values[:, unlabelled[start:stop]]
        with warnings.catch_warnings(action="ignore"):  # of columns without a number
            return statistic(np.where(np.isfinite(group), group, np.nan), axis=1)

    def agrees(row: int, label: str) -> bool:
        statistic = next(_STATISTICS[word] for word in label.split() if word in _STATISTICS)
        used = np.isfinite(values[:, row])
        if not values[used, row].any() or (row < end and statistic not in (np.nansum, np.nanmean)):
            return False
        stop = int(np.searchsorted(unlabelled, row))
        start = int(starts[np.searchsorted(starts, stop) - 1]) if stop else 0
        least = 1 if statistic is np.nansum else 2
        return any(
            np.allclose(values[used, row], computed(statistic, first, last)[used], rtol=_DISPLAYED, atol=0)
            for first, last in ((start, stop), (0, len(unlabelled)))
            if last - first >= least
        )

    return agrees
