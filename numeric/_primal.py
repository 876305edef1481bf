"""Solve for w through the d x d reduction, then refine against the data until rounding no longer shows."""

from typing import NamedTuple

import numpy as np

from numeric._arrays import Floats
from numeric._extended import Pair, Sliced, two_sum
from numeric._reduction import HARMLESS_INFLATION, REFINED, reduce
from numeric._rows import Rows, with_groups

_FLOAT64_RESIDUALS_SUFFICE = 1e6  # a limit on the inflation, for large data
_MOST_STEPS = 4


class Solution(NamedTuple):
    """The model of the shifted data: its level, if it has an intercept, stacked above w."""

    coefficients: Floats
    remainder: Floats  # what rounding cut from the coefficients; b needs it when the offsets are huge
    rank: int


def solve_primal(rows: Rows, lam: float) -> Solution:
    reduction = reduce(rows, lam, REFINED)
    g, whitener = rows.group_count, reduction.whitener

    def unwhiten(whitened: Floats, mean_residual: Floats) -> Floats:
        w = whitener @ whitened
        return np.concatenate([mean_residual - reduction.x_means @ w, w])

    coefficients = unwhiten(reduction.whitened_y, reduction.y_means)
    remainder = np.zeros(coefficients.shape)
    if reduction.turn is not None:
        # Refinement need not converge here. The level alone can safely take up its part of the rounding of w.
        coefficients[:g] += _extended_moments(rows, coefficients)[0][:g] / rows.n
        return Solution(coefficients, remainder, g + reduction.rank)
    extended = rows.is_small or reduction.inflation > _FLOAT64_RESIDUALS_SUFFICE
    previous = np.full(rows.k, np.inf)
    for _ in range(_steps(reduction.inflation, extended)):
        high, low = _extended_moments(rows, coefficients) if extended else _moments(rows, coefficients)
        sums = high[:g]
        whitened = whitener.T @ (high[g:] - lam * coefficients[g:] + low[g:] - reduction.x_means.T @ sums)
        size = np.abs(whitened).max(axis=0, initial=0.0)
        improves = size < previous  # false too when the moments overflowed
        if not improves.any():
            break
        high, low = two_sum(coefficients, unwhiten(whitened, sums / rows.n))
        coefficients, remainder = np.where(improves, high, coefficients), np.where(improves, low, remainder)
        previous = np.where(improves, size, 0.0)
    return Solution(coefficients, remainder, g + reduction.rank)


def _steps(inflation: float, extended: bool) -> int:
    if not extended:
        return int(inflation > HARMLESS_INFLATION)
    return 1 if inflation <= HARMLESS_INFLATION else 2 if inflation <= REFINED.cholesky else _MOST_STEPS


def _moments(rows: Rows, coefficients: Floats) -> Pair:
    """The products of the column of ones and of X with the residuals."""
    g = rows.group_count
    total = np.zeros(coefficients.shape)
    for _, groups, X, Y in rows.blocks():
        residuals = Y - X @ coefficients[g:] - coefficients[:g].sum(axis=0)
        total[:g] += groups @ residuals
        total[g:] += X.T @ residuals
    return total, np.zeros(total.shape)


def _extended_moments(rows: Rows, coefficients: Floats) -> Pair:
    high = low = np.zeros(coefficients.shape)
    for _, groups, X, Y in rows.blocks():
        sliced = Sliced(with_groups(groups, X))
        fitted, fitted_low = sliced.times(coefficients)
        residuals, residuals_low = two_sum(Y, -fitted)
        moments, moments_low = sliced.transposed_times(two_sum(residuals, residuals_low - fitted_low))
        high, carry = two_sum(high, moments)
        low = low + carry + moments_low
    return two_sum(high, low)
