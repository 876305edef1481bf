"""Triangular factors, straight from LAPACK: SciPy's wrappers cost more than a small fit."""

import numpy as np
from scipy.linalg import blas, lapack

from numeric._arrays import Floats

_QR_PANEL = 8


def cholesky(matrix: Floats) -> Floats | None:
    """The upper R with R^T R = matrix, or None if it is not positive definite."""
    triangle, failed = lapack.dpotrf(matrix)
    return None if failed else triangle


def inverse(triangle: Floats) -> Floats:
    """The W with R W = I to within EPS times the condition number. `dtrtri` promises that only of W R."""
    return solve(triangle, np.eye(len(triangle)))


def solve(triangle: Floats, right: Floats) -> Floats:
    """R^-1 @ right, by back substitution. A zero on the diagonal gives values that are not finite."""
    solution: Floats = blas.dtrsm(1.0, triangle, right) if right.size else right
    return solution


def qr_triangle(matrix: Floats) -> Floats:
    """The R of a Householder QR, with as many rows as the shorter side."""
    side = min(matrix.shape)
    if not side:
        return matrix[:0]
    panel = min(side, max(_QR_PANEL, side // 8), 64)
    factored: Floats = lapack.dgeqrt(panel, matrix)[0]
    return np.triu(factored[:side])


def inflation(whitener: Floats, norms: Floats) -> float:
    """The largest variance inflation factor, which estimates the condition number of the scaled Gram matrix.

    Its logarithm is about the number of digits that a solve by Cholesky loses.
    """
    scaled = whitener * norms[:, None]
    return float(np.vecdot(scaled, scaled).max(initial=1.0))
