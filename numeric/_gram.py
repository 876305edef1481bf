"""The Gram matrix of the data, from one pass, and the triangles that it gives when it is well conditioned."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from numeric._arrays import Floats
from numeric._rows import Rows
from numeric._triangles import inflation, inverse

LEAST_SQUARE = 1e-60  # below this, products of a column with y may underflow

_LEAST_PIVOT = 1e-11  # the share of a column's square below which a Gram matrix holds mostly rounding


class Gram(NamedTuple):
    """C^T C and C^T Y for the centred X. `norms` are those of the shifted columns, and zero for a constant one."""

    matrix: Floats
    cross: Floats
    norms: Floats
    counts: Floats
    x_means: Floats
    y_means: Floats


class Factor(NamedTuple):
    """Q^T C and Q^T Y, for some orthonormal Q that spans the centred X. `inflation` measures the digits lost to it."""

    X: Floats
    Y: Floats
    norms: Floats
    x_means: Floats
    y_means: Floats
    inflation: float = 1.0


def gram_of(rows: Rows) -> Gram | None:
    """None when squares leave the range of float64, or no column varies."""
    matrix, cross = np.zeros((rows.d, rows.d)), np.zeros((rows.k, rows.d))
    counts = np.zeros((rows.group_count, 1))
    x_sums, y_sums = np.zeros((rows.group_count, rows.d)), np.zeros((rows.group_count, rows.k))
    for _, groups, X, Y in rows.blocks():
        matrix += X.T @ X
        cross += Y.T @ X
        x_sums += groups @ X
        y_sums += groups @ Y
        counts[:, 0] += np.vecdot(groups, groups)
    squares = matrix.diagonal().copy()
    if not np.isfinite(squares.sum() + cross.sum() + y_sums.sum()):
        rows.require_finite()
        return None
    constant = np.flatnonzero(squares < LEAST_SQUARE)
    if constant.size and (constant.size == rows.d or any(block.X[:, constant].any() for block in rows.blocks())):
        return None
    x_means, y_means = x_sums / counts, y_sums / counts
    matrix -= x_sums.T @ x_means
    return Gram(matrix, cross.T - x_sums.T @ y_means, np.sqrt(squares), counts, x_means, y_means)


def collinear_factor(rows: Rows, gram: Gram, noise: Floats, limit: float) -> Factor | None:
    """For data whose columns repeat, within `noise`, a set whose inflation is at most `limit`. Otherwise None.

    The Gram matrix cannot tell a repeat from a difference in the eighth digit, so a second pass measures what is left.
    """
    norms = np.where(gram.norms > 0, gram.norms, 1.0)
    scaled, pivots, rank, _ = lapack.dpstrf(gram.matrix / np.outer(norms, norms), tol=_LEAST_PIVOT)
    if rank in (0, rows.d):
        return None
    kept, repeats = pivots[:rank] - 1, pivots[rank:] - 1
    factor = np.zeros((rank, rows.d))
    factor[:, pivots - 1] = np.triu(scaled[:rank])
    factor *= norms
    whitener = inverse(factor[:, kept])
    loss = inflation(whitener, norms[kept])
    if not loss <= limit:
        return None
    null = np.zeros((rows.d, len(repeats)))
    null[kept], null[repeats] = -whitener @ factor[:, repeats], np.eye(len(repeats))
    squares, moments = _leftover(rows, gram, null)
    correction = whitener.T @ moments[kept]
    if not (squares - np.vecdot(correction.T, correction.T) <= np.square(noise[repeats])).all():
        return None
    factor[:, repeats] = factor[:, kept] @ -null[kept] + correction
    return Factor(factor, whitener.T @ gram.cross[kept], gram.norms, gram.x_means, gram.y_means, loss)


def _leftover(rows: Rows, gram: Gram, null: Floats) -> tuple[Floats, Floats]:
    """The squared norms of the columns of E = C @ null, and C^T E."""
    offsets = gram.x_means @ null
    squares, moments, sums = np.zeros(null.shape[1]), np.zeros(null.shape), np.zeros(offsets.shape)
    for _, groups, X, _ in rows.blocks():
        left = X @ null - np.dot(groups.T, offsets)
        squares += np.vecdot(left.T, left.T)
        moments += X.T @ left
        sums += groups @ left
    return squares - (np.square(sums) / gram.counts).sum(axis=0), moments - gram.x_means.T @ sums
