"""Which columns repeat others, and the space in which the solution of least norm lies.

Rank must not depend on units, while the norm of w does. So dependence is found on columns scaled by their own noise,
and only then carried back to the user's units.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from numeric._arrays import EPS, Floats
from numeric._triangles import inflation, inverse, solve

_LARGEST_MULTIPLE = 16.0
_CLEAR_INFLATION = 1e22  # beyond this, no gap parts the independent columns from rounding
_CANCELLED = 1024 * EPS


class RowSpace(NamedTuple):
    """`basis` is orthonormal and spans the rows of X, and X @ basis = X[:, columns] @ mixing."""

    basis: Floats
    columns: NDArray[np.intp]
    mixing: Floats


def row_space(X: Floats, noise: Floats, norms: Floats) -> RowSpace | None:
    """None unless some columns repeat, within `noise`, others that are clearly independent.

    `noise` is the norm below which a part of each column is rounding, and `norms` are those of the columns.
    """
    if (found := _relation(X, noise, norms)) is None:
        return None
    columns, relation = found
    _keep_large_columns(columns, relation)
    # Large columns go first, so that the triangular mixing never drowns a small column in a large one.
    order = np.argsort(-np.abs(X[:, columns]).max(axis=0, initial=0.0), kind="stable")
    relation = relation[order]
    mixing = np.linalg.cholesky(relation @ relation.T).astype(np.float64)
    return RowSpace(relation.T @ inverse(mixing.T), columns[order], mixing)


def spanning_basis(X: Floats) -> Floats:
    """Orthonormal columns that span the rows of a wide X, whatever its rank.

    With the large columns of X first, pivoted QR is backward stable for each of them (Cox and Higham).
    """
    order = np.argsort(-np.abs(X).max(axis=0), kind="stable")
    basis = np.empty(X.T.shape)
    basis[order] = scipy.linalg.qr(X.T[order], mode="economic", pivoting=True, check_finite=False)[0]
    return basis


def _relation(X: Floats, noise: Floats, norms: Floats) -> tuple[NDArray[np.intp], Floats] | None:
    """Independent columns, and the matrix with X = X[:, columns] @ relation."""
    d = X.shape[1]
    if not X.size:
        return np.empty(0, dtype=np.intp), np.empty((0, d))
    noise = np.where(noise > 0, noise, 1.0)
    triangle, pivots = scipy.linalg.qr(X / noise, mode="r", pivoting=True, check_finite=False)
    rank = int(np.count_nonzero(np.abs(triangle.diagonal()) > 1))
    columns, dependent = pivots[:rank].astype(np.intp), pivots[rank:]
    inverted = inverse(triangle[:rank, :rank])
    if rank == d or not inflation(inverted, norms[columns] / noise[columns]) <= _CLEAR_INFLATION:
        return None
    multiples = solve(triangle[:rank, :rank], triangle[:rank, rank:])
    # A multiple that is only rounding would tie a column to one in far smaller units, and ruin the least norm.
    multiples = _without_rounding(multiples, triangle[:rank, :rank], np.linalg.norm(inverted, axis=1))
    relation = np.zeros((rank, d))
    relation[np.arange(rank), columns] = 1.0
    relation[:, dependent] = multiples * noise[dependent] / noise[columns, None]
    return columns, relation


def _without_rounding(multiples: Floats, triangle: Floats, errors: Floats) -> Floats:
    """Set to zero the multiples within their `errors`, in each column that this moves by no more than its noise."""
    doubtful = np.where(np.abs(multiples) <= errors[:, None], multiples, 0.0)
    cleaned = multiples - doubtful
    moves = triangle @ doubtful
    for column in np.flatnonzero(np.linalg.norm(moves, axis=0) > 1):
        # The remaining multiples may have made up for the doubtful ones.
        used = cleaned[:, column] != 0
        repair = np.linalg.lstsq(triangle[:, used], moves[:, column])[0]
        cleaned[used, column] += repair
        if np.linalg.norm(moves[:, column] - triangle[:, used] @ repair) > 1:
            cleaned[:, column] = multiples[:, column]
    return cleaned


def _keep_large_columns(columns: NDArray[np.intp], relation: Floats) -> None:
    """Exchange columns in place until none is a large multiple of a kept one, which makes `relation` well conditioned.

    Each exchange multiplies the volume of the kept columns by the pivot, so the loop ends.
    """
    while relation.size:
        row, column = np.unravel_index(np.argmax(np.abs(relation)), relation.shape)
        if not _LARGEST_MULTIPLE < abs(relation[row, column]) < np.inf:
            return
        pivot_row = relation[row] / relation[row, column]
        update = np.outer(relation[:, column], pivot_row)
        relation -= update
        relation[np.abs(relation) <= _CANCELLED * np.abs(update)] = 0.0
        relation[row] = pivot_row
        columns[row] = column
