"""The training data as a stream of float64 blocks, moved close to the origin."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric._arrays import Floats, Reals, require_finite, shifted, spans

_SMALL_CELLS = 2**15
_LEAST_SAMPLE = 32


class Block(NamedTuple):
    span: slice
    groups: Floats  # one row of indicators for each group
    X: Floats
    Y: Floats


def with_groups(groups: Floats, X: Floats) -> Floats:
    """[groups, X], stored by columns, along which extended products reduce and broadcast."""
    design = np.empty((len(X), len(groups) + X.shape[1]), order="F")
    design[:, : len(groups)], design[:, len(groups) :] = groups.T, X
    return design


class Rows:
    """X and Y, with the groups of rows that each get their own mean.

    There is no group without an intercept, one with it, and two when `classes` splits the rows.
    `without` leaves one row out.
    """

    def __init__(
        self,
        X: Reals,
        Y: Reals | None = None,
        *,
        intercept: bool = True,
        classes: NDArray[np.bool_] | None = None,
        without: int | None = None,
    ) -> None:
        self.X = X
        self.Y = np.empty((len(X), 0)) if Y is None else Y
        self.intercept = intercept
        self.n = len(X) - (without is not None)
        self.d: int = X.shape[1]
        self.k: int = self.Y.shape[1]
        self.group_count = int(intercept) if classes is None else 2
        self.is_small = self.n * (self.d + self.k) <= _SMALL_CELLS
        self.is_wide = self.n - self.group_count < self.d
        self._classes = classes
        self._without = without
        self.x_shift = self._shift(self.X)
        self.y_shift = self._shift(self.Y)

    def blocks(self) -> Iterator[Block]:
        width = self.d + self.k
        if self._without is None:
            cuts = spans(len(self.X), width)
        else:
            cuts = chain(spans(self._without, width), spans(len(self.X), width, start=self._without + 1))
        for span in cuts:
            X, Y = shifted(self.X[span], self.x_shift), shifted(self.Y[span], self.y_shift)
            yield Block(span, self._groups(span), X, Y)

    def require_finite(self) -> None:
        require_finite(self.X, "X")
        require_finite(self.Y, "y")

    def _groups(self, span: slice) -> Floats:
        if self._classes is None:
            return np.ones((self.group_count, span.stop - span.start))
        return np.array([~self._classes[span], self._classes[span]], dtype=np.float64)

    def _shift(self, values: Reals) -> Floats:
        """A value of each column that lies far from zero for its spread, and zero for the other columns.

        Such a column stays within a factor of two of that value, so the subtraction is exact (Sterbenz's lemma):
        the shift removes the offset without adding an error, and turns a constant column into exact zeros.
        """
        if not self.intercept:
            return np.zeros(values.shape[1])
        stride = 1 if self.is_small else max(1, self.n // max(_LEAST_SAMPLE, _SMALL_CELLS // (self.d + self.k)))
        sample = np.asarray(values[::stride], dtype=np.float64)
        if self._without is not None and self._without % stride == 0:
            sample = np.delete(sample, self._without // stride, axis=0)
        with np.errstate(all="ignore"):
            return np.where(2 * (sample.max(axis=0) - sample.min(axis=0)) <= np.abs(sample[0]), sample[0], 0.0)
