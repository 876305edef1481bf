"""The hat matrix H, which maps y to its least-squares fit, and its diagonal."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from numeric._arrays import Floats, as_design
from numeric._reduction import reduce
from numeric._rows import Rows

MAX_HAT_ROWS = 20_000  # H then takes 3.2 GB


def hat_matrix(X: ArrayLike, intercept: bool = True) -> Floats:
    """The n x n projection onto the columns of X, and onto the column of ones unless `intercept` is false."""
    design = as_design(X)
    if len(design) > MAX_HAT_ROWS:
        raise ValueError(
            f"X has {len(design):,} rows, and the hat matrix is limited to {MAX_HAT_ROWS:,}: "
            "leverage(X) gives its diagonal, and a fit's predict(X) gives H y"
        )
    basis = np.vstack([block for _, block in _orthonormal_blocks(Rows(design, intercept=intercept))])
    hat = basis @ basis.T
    hat += intercept / len(design)
    return hat


def leverage(X: ArrayLike, intercept: bool = True) -> Floats:
    """The diagonal of the hat matrix, without forming it."""
    design = as_design(X)
    diagonal = np.full(len(design), intercept / len(design))
    for span, block in _orthonormal_blocks(Rows(design, intercept=intercept)):
        diagonal[span] += np.einsum("ij,ij->i", block, block)
    np.minimum(diagonal, 1.0, out=diagonal)
    return diagonal


def _orthonormal_blocks(rows: Rows) -> Iterator[tuple[slice, Floats]]:
    reduction = reduce(rows)
    for block in rows.blocks():
        yield block.span, reduction.whiten(block.X)
