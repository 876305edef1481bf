"""Reduce n rows to one small triangle, from which every model starts.

Three routes are tried in turn, and each is taken only where its error bound is small:

1. One pass for the Gram matrix, then Cholesky. It squares the condition number.
2. A pass of blocked QR, which is backward stable. Columns that clearly repeat others are taken out.
3. For nearly singular data, QR again, of the data turned to their singular directions in extended precision. That
   measures the weakest directions truly, and those below the rounding of the data are dropped.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.linalg

from numeric._arrays import EPS, Floats
from numeric._collinear import row_space, spanning_basis
from numeric._extended import Sliced
from numeric._gram import Factor, Gram, collinear_factor, gram_of
from numeric._rows import Rows, with_groups
from numeric._triangles import cholesky, inflation, inverse, qr_triangle


class Limits(NamedTuple):
    """The inflation up to which each route serves. Cholesky errs by EPS times it, and QR by EPS times its root."""

    cholesky: float
    qr: float


REFINED = Limits(1e8, 1e24)  # each step of refinement then gains at least three digits
UNREFINED = Limits(1e4, 1e8)
HARMLESS_INFLATION = 1e3  # up to here, large fits skip refinement and keep about 13 digits

_LARGEST_OFFSET = 1e9
_LEAST_DIRECTION = 2 * EPS  # of its columns: any weaker, and rounding the coefficients would cost what it gains


class Turn(NamedTuple):
    """The whitener in two factors. The first cancels nearly all of X, so it is applied in extended precision."""

    rotation: Floats  # with a row for each group on top, which centres
    means: Floats  # what rounding left of the means
    whitener: Floats


@dataclass(frozen=True)
class Reduction:
    """With C the centred X, the whitener W (d x r) has W^T (C^T C + lam I) W = I, and its columns span the solution.

    Means are those of the shifted data, one row a group. When lam is 0, C @ basis = (C @ W) @ triangle, for an
    orthonormal `basis` (None for the identity). `triangle` is wide if the third route has dropped directions.
    """

    x_means: Floats
    y_means: Floats
    triangle: Floats
    whitener: Floats
    whitened_y: Floats  # W^T C^T Y, so that w = W @ whitened_y
    inflation: float
    basis: Floats | None = None
    turn: Turn | None = None  # set by the third route

    @property
    def rank(self) -> int:
        return len(self.triangle)

    def centre(self, X: Floats) -> Floats:
        """Centre a shifted block, for data of at most one group."""
        centred: Floats = X - self.x_means.sum(axis=0)
        return centred

    def whiten(self, X: Floats) -> Floats:
        """The rows of C @ W for a shifted block, for data of at most one group."""
        if self.turn is None:
            return self.centre(X) @ self.whitener
        turned = _turned(np.ones((len(self.x_means), len(X))), X, self.turn.rotation)
        whitened: Floats = (turned - self.turn.means.sum(axis=0)) @ self.turn.whitener
        return whitened


def reduce(rows: Rows, lam: float = 0.0, limits: Limits = UNREFINED) -> Reduction:
    with np.errstate(all="ignore"):
        gram = None if rows.is_wide or not rows.d else gram_of(rows)
        if gram is not None and (quick := _by_cholesky(gram, lam)) and quick.inflation <= limits.cholesky:
            return quick
        factor = gram and collinear_factor(rows, gram, _noise(rows, gram.norms), limits.cholesky)
        if factor is not None and (reduced := _from_factor(rows, factor, lam, limits)).inflation <= limits.cholesky:
            return reduced
        return _from_factor(rows, _qr_factor(rows), lam, limits)


def _by_cholesky(gram: Gram, lam: float) -> Reduction | None:
    varies = gram.norms > 0
    matrix = gram.matrix.copy() if varies.all() else gram.matrix[np.ix_(varies, varies)]
    matrix.flat[:: len(matrix) + 1] += lam
    triangle = cholesky(matrix)
    if triangle is None:
        return None
    whitener = np.zeros((len(varies), len(triangle)))
    whitener[varies] = inverse(triangle)
    loss = inflation(whitener, gram.norms)
    return Reduction(gram.x_means, gram.y_means, triangle, whitener, whitener.T @ gram.cross, loss)


def _qr_factor(rows: Rows) -> Factor:
    return _factor_blocks(rows, rows.d, ((groups, X, Y) for _, groups, X, Y in rows.blocks()))


def _factor_blocks(rows: Rows, d: int, blocks: Iterable[tuple[Floats, Floats, Floats]]) -> Factor:
    """By the R of [groups, X, Y]. Its leading rows hold the means, and the others the centred problem."""
    g = rows.group_count
    whole = np.empty((0, g + d + rows.k))
    for groups, X, Y in blocks:
        top = len(whole)
        stack = np.empty((top + len(X), whole.shape[1]), order="F")
        stack[:top], stack[top:, :g], stack[top:, g : g + d], stack[top:, g + d :] = whole, groups.T, X, Y
        whole = qr_triangle(stack)
    if not np.isfinite(whole).all():
        rows.require_finite()
        raise ValueError("the data are too large for float64: their column norms overflow")
    means = inverse(whole[:g, :g]) @ whole[:g, g:]
    norms = np.hypot.reduce(whole[:, g : g + d], axis=0, initial=0.0)
    return Factor(whole[g : g + d, g : g + d], whole[g : g + d, g + d :], norms, means[:, :d], means[:, d:])


def _from_factor(rows: Rows, factor: Factor, lam: float, limits: Limits) -> Reduction:
    noise = _noise(rows, factor.norms)
    X, basis = factor.X, None
    if (space := row_space(X, noise, factor.norms)) is not None:
        X, basis = X[:, space.columns] @ space.mixing, space.basis
    elif len(X) < rows.d:
        basis = spanning_basis(X)
        X = X @ basis
    rank = X.shape[1]
    # The penalty goes on top: below, a large lambda would cancel the digits of Y.
    penalty = np.sqrt(lam) * np.eye(rank if lam else 0, rank + rows.k)
    reduced = qr_triangle(np.vstack([penalty, np.hstack([X, factor.Y])]))[:rank]
    triangle = reduced[:, :rank]
    whitener = _in_columns(basis, inverse(triangle))
    loss = max(inflation(whitener, factor.norms), factor.inflation)
    if loss <= limits.qr and inflation(whitener, noise) <= 1:
        return Reduction(factor.x_means, factor.y_means, triangle, whitener, reduced[:, rank:], loss, basis)
    return _by_turning(rows, factor, lam, triangle, basis)


def _by_turning(rows: Rows, factor: Factor, lam: float, triangle: Floats, basis: Floats | None) -> Reduction:
    """The exact minimum over the directions in which the penalised data exceed their own rounding.

    A dropped direction v has |C v| within a few roundings of the columns that it combines, so dropping it is a small
    backward error. A kept one is strong enough that rounding the coefficients does not undo what it gains.
    """
    sizes = factor.norms + _offsets(rows, factor.norms)
    sizes = sizes if basis is None else np.hypot.reduce(sizes[:, None] * basis, axis=0)
    units = np.where(sizes > 0, np.hypot(sizes, np.sqrt(lam)), np.inf)  # a constant column gets no weight
    directions = scipy.linalg.svd(triangle / units, check_finite=False, lapack_driver="gesvd")[2]
    own_rotation = directions.T / units[:, None]
    turning = _in_columns(basis, own_rotation)
    rotation = np.vstack([-factor.x_means @ turning, turning])
    size = len(triangle)
    turned = _factor_blocks(
        rows, size, ((groups, _turned(groups, X, rotation), Y) for _, groups, X, Y in rows.blocks())
    )
    penalty = np.sqrt(lam) * own_rotation[: size if lam else 0]
    orthogonal, upper, pivots = scipy.linalg.qr(np.vstack([penalty, turned.X]), mode="economic", pivoting=True)
    rank = int(np.count_nonzero(np.abs(upper.diagonal()) > _LEAST_DIRECTION))
    second = np.zeros((size, rank))
    second[pivots[:rank]] = inverse(upper[:rank, :rank])
    whitener = turning @ second
    return Reduction(
        factor.x_means,
        turned.y_means,
        upper[:rank] @ directions[pivots] * sizes,
        whitener,
        orthogonal[len(penalty) :, :rank].T @ turned.Y,
        np.inf,
        basis,
        Turn(rotation, turned.x_means, second),
    )


def _turned(groups: Floats, X: Floats, rotation: Floats) -> Floats:
    return Sliced(with_groups(groups, X)).times(rotation)[0]


def _in_columns(basis: Floats | None, coordinates: Floats) -> Floats:
    return coordinates if basis is None else basis @ coordinates


def _noise(rows: Rows, norms: Floats) -> Floats:
    """A bound on the rounding in each column: that of QR, and that of storing values far from zero."""
    arithmetic = (2 + 3 * np.sqrt(min(rows.n, rows.d)) + np.sqrt(rows.n)) * norms
    noise: Floats = EPS * arithmetic + 2 * EPS * _offsets(rows, norms)
    return noise


def _offsets(rows: Rows, norms: Floats) -> Floats:
    """The norm of each column's shift, whose rounding makes a temperature in kelvins collinear with that in degrees.

    It is capped, so that a column that differs clearly from the others is believed however large its offset.
    """
    offsets: Floats = np.minimum(np.sqrt(rows.n) * np.abs(rows.x_shift), _LARGEST_OFFSET * norms)
    return offsets
