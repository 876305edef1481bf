"""Wide data: solve through the n x n matrix X X^T, which is built from blocks of columns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from numeric._arrays import Floats, shifted, spans
from numeric._gram import LEAST_SQUARE
from numeric._primal import Solution
from numeric._reduction import HARMLESS_INFLATION, REFINED
from numeric._rows import Rows
from numeric._triangles import cholesky, inflation, inverse

_REFINEMENTS = 2


class Kernel(NamedTuple):
    """C C^T + lam I for the centred X, made invertible along the vector of ones, on which no solution draws."""

    matrix: Floats
    whitener: Floats
    inflation: float


def kernel(rows: Rows, lam: float, limit: float) -> Kernel | None:
    """None when the data are not large and wide, or when this route would lose too many digits."""
    if rows.is_small or not rows.is_wide or rows.n < len(rows.X):
        return None
    matrix = np.zeros((rows.n, rows.n))
    for _, X in _column_blocks(rows):
        matrix += X @ X.T
    squares = matrix.diagonal().copy()
    if not (LEAST_SQUARE < squares.sum() < np.inf and np.isfinite(rows.Y).all()):
        return None
    if rows.intercept:
        means = matrix.mean(axis=0)
        matrix += (means.mean() + squares.mean() / rows.n - means)[:, None]
        matrix -= means
    matrix.flat[:: rows.n + 1] += lam
    triangle = cholesky(matrix)
    if triangle is None:
        return None
    whitener = inverse(triangle)
    loss = inflation(whitener, np.sqrt(squares + squares.mean()))
    return Kernel(matrix, whitener, loss) if loss <= limit else None


def centred(rows: Rows, values: Floats) -> Floats:
    return values - values.mean(axis=0) if rows.intercept else values


def solve_dual(rows: Rows, lam: float) -> Solution | None:
    factored = kernel(rows, lam, REFINED.cholesky)
    if factored is None:
        return None
    Y = shifted(rows.Y, rows.y_shift)
    w, multipliers, residuals = np.zeros((rows.d, rows.k)), np.zeros(Y.shape), Y
    for _ in range(1 if factored.inflation <= HARMLESS_INFLATION else 1 + _REFINEMENTS):
        step = centred(rows, factored.whitener @ (factored.whitener.T @ centred(rows, residuals - lam * multipliers)))
        multipliers += step
        residuals = Y.copy()
        for span, X in _column_blocks(rows):
            w[span] += X.T @ step
            residuals -= X @ w[span]
    level = residuals.mean(axis=0, keepdims=True)[: rows.group_count]
    coefficients = np.concatenate([level, w])
    return Solution(coefficients, np.zeros(coefficients.shape), rows.n)


def _column_blocks(rows: Rows) -> Iterator[tuple[slice, Floats]]:
    for span in spans(rows.d, rows.n):
        yield span, shifted(rows.X[:, span], rows.x_shift[span])
