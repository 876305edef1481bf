"""Ridge with lambda chosen by exact leave-one-out.

Leaving out row i turns its residual e_i into e_i / (1 - h_ii). In the singular basis of the centred X, both are the
least-squares value plus what the penalty takes from each direction, so one factorisation serves every lambda.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from numeric._arrays import Floats, as_columns, as_design, as_penalty, as_reals, as_targets, shifted
from numeric._dual import centred, kernel
from numeric._reduction import UNREFINED, Reduction, reduce
from numeric._rows import Rows
from numeric.regression import Fit, ridge

_GRID_POINTS = 50
_GRID_MARGIN = 1e3
_LEAST_SLACK = 1e-8  # with 1 - h below this, the quotient has lost half its digits
_LEAST_REFITTED_SLACK = 1e-4  # once a row is refitted, the refit serves up to here
_GRADED = 1e5


@dataclass(frozen=True, eq=False)
class LooFit(Fit):
    """The ridge fit at the best of `lams`. `errors` holds the leave-one-out MSE of each, averaged over the outputs."""

    lams: Floats = field(repr=False)
    errors: Floats = field(repr=False)


def ridge_loo(X: ArrayLike, y: ArrayLike, lams: ArrayLike | None = None, intercept: bool = True) -> LooFit:
    """Without `lams`, try 50 values that range from no shrinkage of any direction to full shrinkage of all."""
    design = as_design(X)
    targets = as_targets(y, design)
    if len(design) < 2:
        raise ValueError("leave-one-out needs at least 2 rows, but X has 1 sample")
    given = None if lams is None else _as_penalties(lams)
    with np.errstate(all="ignore"):
        grid, squares = _path(Rows(design, as_columns(targets), intercept=intercept), given)
    errors = squares / targets.size
    if not np.isfinite(errors).all():
        raise ValueError("the squared errors are too large for float64: rescale y")
    best = ridge(design, targets, grid[np.argmin(errors)], intercept)
    return LooFit(**vars(best), lams=grid, errors=errors)


def _as_penalties(lams: ArrayLike) -> Floats:
    values = np.array([as_penalty(lam) for lam in as_reals(lams, "lams").ravel()])
    if not values.size:
        raise ValueError("lams is empty: give at least one lambda")
    return values


def _grid(singular: Floats) -> Floats:
    if not singular.size:
        return np.zeros(1)
    low, high = np.clip([singular.min() ** 2 / _GRID_MARGIN, singular.max() ** 2 * _GRID_MARGIN], 1e-300, 1e300)
    return np.geomspace(low, high, _GRID_POINTS, dtype=np.float64)


def _path(rows: Rows, lams: Floats | None) -> tuple[Floats, Floats]:
    """The lambdas, and the sum of squared leave-one-out residuals at each."""
    if (wide := kernel(rows, 0.0, UNREFINED.cholesky)) is not None:
        eigenvalues, vectors = np.linalg.eigh(wide.matrix)
        singular, directions = np.sqrt(eigenvalues), centred(rows, vectors)
        lams = _grid(singular) if lams is None else lams
        return lams, _interpolating_squares(rows, singular, directions, lams)
    spectrum = _Spectrum(reduce(rows))
    lams = _grid(spectrum.singular) if lams is None else lams
    if spectrum.reduction.rank + rows.group_count == rows.n:
        directions = np.vstack([spectrum.directions(block.X) for block in rows.blocks()])
        return lams, _interpolating_squares(rows, spectrum.singular, directions, lams)
    return lams, _squares(rows, spectrum, lams)


class _Spectrum:
    """The singular values of the centred X, and Y in the basis of its left singular vectors."""

    def __init__(self, reduction: Reduction) -> None:
        self.reduction = reduction
        self._left, self.singular, self._right = _svd(reduction.triangle)
        self.coordinates = self._left.T @ reduction.whitened_y
        self._whitener = reduction.whitener @ self._left

    def directions(self, X: Floats) -> Floats:
        """The rows of the left singular vectors, for a shifted block of the data."""
        if self.reduction.turn is None:
            return self.reduction.centre(X) @ self._whitener
        return self.reduction.whiten(X) @ self._left

    def new_directions(self, X: Floats) -> Floats:
        """The same for other rows, which may reach into dropped directions, where ridge gives no weight."""
        if len(self._right) == self.reduction.rank:
            return self.directions(X)
        basis, centred_rows = self.reduction.basis, self.reduction.centre(X)
        return (centred_rows if basis is None else centred_rows @ basis) @ self._right / self.singular

    def shrinkage(self, lams: Floats) -> Floats:
        """lam / (s^2 + lam), one row a lambda."""
        roots = np.sqrt(lams)[:, None]
        return np.square(roots / np.hypot(self.singular, roots))


def _svd(triangle: Floats) -> tuple[Floats, Floats, Floats]:
    """U, s and V of a square or wide matrix."""
    left, singular, right = np.linalg.svd(triangle, full_matrices=False)
    if not singular.size or singular[0] <= _GRADED * singular[-1]:
        return left, singular, right.T
    # Only Jacobi's method finds the small singular values when rows or columns are in very different units.
    scaled, right, left, work, _, _ = lapack.dgejsv(triangle.T, joba=2, jobr=0, jobp=1)
    return left, scaled * (work[0] / work[1]), right


def _squares(rows: Rows, spectrum: _Spectrum, lams: Floats) -> Floats:
    shrinkage = spectrum.shrinkage(lams)
    y_mean = spectrum.reduction.y_means.sum(axis=0)
    total = np.zeros(len(lams))
    for span, _, X, Y in rows.blocks():
        directions = spectrum.directions(X)
        weights = np.square(directions)
        slack = shrinkage @ weights.T
        slack += 1 - rows.group_count / rows.n - weights.sum(axis=1)
        plain_residuals = Y - y_mean - directions @ spectrum.coordinates
        squares = np.zeros(slack.shape)
        for output in range(rows.k):
            residuals = (shrinkage * spectrum.coordinates[:, output]) @ directions.T
            residuals += np.ascontiguousarray(plain_residuals[:, output])
            squares += np.square(residuals, out=residuals)
        squares /= np.square(slack)
        for row in np.flatnonzero(slack.min(axis=0) < _LEAST_SLACK):
            unsafe = slack[:, row] < _LEAST_REFITTED_SLACK
            squares[unsafe, row] = _refitted_squares(rows, span.start + int(row), lams[unsafe])
        total += squares.sum(axis=1)
    return total


def _refitted_squares(rows: Rows, row: int, lams: Floats) -> Floats:
    """For a row that alone decides a direction, where the shortcut is 0 / 0."""
    others = Rows(rows.X, rows.Y, intercept=rows.intercept, without=row)
    spectrum = _Spectrum(reduce(others))
    directions = spectrum.new_directions(shifted(rows.X[row : row + 1], others.x_shift))
    retained = np.square(spectrum.singular / np.hypot(spectrum.singular, np.sqrt(lams)[:, None]))
    predicted = spectrum.reduction.y_means.sum(axis=0) + (retained * directions) @ spectrum.coordinates
    squares: Floats = np.square(shifted(rows.Y[row], others.y_shift) - predicted).sum(axis=1)
    return squares


def _interpolating_squares(rows: Rows, singular: Floats, directions: Floats, lams: Floats) -> Floats:
    """When least squares fits every row, lambda cancels from the quotient, which then holds at lambda = 0 too."""
    coordinates = directions.T @ centred(rows, shifted(rows.Y, rows.y_shift))
    norms = np.hypot(singular, np.sqrt(lams)[:, None])
    weights = np.square(norms.min(axis=1, keepdims=True) / norms)
    squares = sum(np.square((weights * output) @ directions.T) for output in coordinates.T)
    total: Floats = (squares / np.square(weights @ np.square(directions).T)).sum(axis=1)
    return total
