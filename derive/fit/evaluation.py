"""Fit a model, and judge it on rows that it has not seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import numeric
from derive.errors import InputError
from derive.fit.dataset import Dataset, Floats

_LEAST_TRAINING_ROWS = 2


@dataclass(frozen=True)
class Method:
    ridge: float | Literal["auto"] = 0.0
    lda: bool = False


@dataclass(frozen=True)
class Score:
    """`baseline` is the same measure for a model that ignores the features: the training mean or commoner class."""

    rows: int
    measures: dict[str, float]
    baseline: dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    """`model` is fitted on every row. `trial` is fitted without the held-out rows, and the scores are its own."""

    method: Method
    seed: int
    model: numeric.Fit
    trial: numeric.Fit
    is_held_out: NDArray[np.bool_]
    training: Score
    held_out: Score | None


def evaluate(data: Dataset, method: Method, fraction: float, seed: int) -> Evaluation:
    """Fits on every row, and scores a second fit on a held-out `fraction`. Raises InputError if the fit fails."""
    is_held_out = _split(data, fraction, seed)
    X, y = data.X[~is_held_out], data.y[~is_held_out]
    try:
        with np.errstate(over="raise"):
            model = _fit(data.X, data.y, method)
            trial = _fit(X, y, method) if is_held_out.any() else model
            training, held_out = (
                _score(data, trial, rows, float(y.mean())) if rows.any() else None
                for rows in (~is_held_out, is_held_out)
            )
    except FloatingPointError:
        raise InputError("the values are too large to square in float64; rescale the target") from None
    except ValueError as error:
        raise InputError(str(error)) from None
    assert training is not None
    return Evaluation(method, seed, model, trial, is_held_out, training, held_out)


def _split(data: Dataset, fraction: float, seed: int) -> NDArray[np.bool_]:
    """Which rows are held out. Each class gives up the same share, and always keeps enough to train on."""
    order = np.random.default_rng(seed).permutation(len(data.y))
    groups = [order[data.y[order] == sign] for sign in (-1, 1)] if data.classes else [order]
    is_held_out = np.zeros(len(order), dtype=np.bool_)
    for group in groups:
        spare = max(len(group) - _LEAST_TRAINING_ROWS, 0)
        is_held_out[group[: min(round(fraction * len(group)), spare)]] = True
    return is_held_out


def _fit(X: Floats, y: Floats, method: Method) -> numeric.Fit:
    """Classes are already -1 and +1, so the least-squares classifier is the regression itself."""
    if method.lda:
        return numeric.lda(X, y).score
    return numeric.ridge_loo(X, y) if method.ridge == "auto" else numeric.ridge(X, y, method.ridge)


def _score(data: Dataset, fit: numeric.Fit, rows: NDArray[np.bool_], training_mean: float) -> Score:
    y, predicted = data.y[rows], fit.predict(data.X)[rows]
    constant = np.full(len(y), training_mean)
    if data.classes:
        return Score(len(y), {"accuracy": _accuracy(y, predicted)}, {"accuracy": _accuracy(y, constant)})
    measures = {"mse": float(numeric.mse(y, predicted)), "r": float(numeric.correlation(y, predicted))}
    return Score(len(y), measures, {"mse": float(numeric.mse(y, constant))})


def _accuracy(signs: Floats, scores: Floats) -> float:
    return float(np.mean((scores > 0) == (signs > 0)))
