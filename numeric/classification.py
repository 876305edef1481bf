"""Two-class linear classifiers: least squares on -1/+1, and Bayesian LDA. The larger label is the +1 side."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numeric._arrays import Floats, Reals, as_design, as_reals, require_finite, require_same_length
from numeric._reduction import reduce
from numeric._rows import Rows
from numeric.regression import Fit, ridge

Labels = NDArray[Any]

_CERTAIN_LOG_ODDS = 40.0  # the posterior rounds to 1
_SEPARATED = 1e-6  # a variance of the scores, within classes whose targets are -1 and +1


@dataclass(frozen=True, eq=False)
class Classifier:
    """Predicts `classes[1]` where the score x @ w + b is positive, and `classes[0]` elsewhere."""

    classes: Labels
    score: Fit

    @property
    def w(self) -> Floats:
        return self.score.w

    @property
    def b(self) -> float:
        return float(self.score.b)

    @property
    def rank(self) -> int:
        return self.score.rank

    def scores(self, X: ArrayLike) -> Floats:
        return self.score.predict(X)

    def predict(self, X: ArrayLike) -> Labels:
        return self.classes[(self.scores(X) > 0).astype(np.intp)]


@dataclass(frozen=True, eq=False)
class Lda(Classifier):
    """The score is the log of the posterior odds. `rank` is that of the pooled scatter."""

    priors: Floats
    means: Floats = field(repr=False)

    def probabilities(self, X: ArrayLike) -> Floats:
        """The posterior of each class, in the order of `classes`."""
        posteriors: Floats = np.exp(-np.logaddexp(0.0, self.scores(X)[:, None] * [1.0, -1.0]))
        return posteriors


def classifier(X: ArrayLike, labels: ArrayLike, lam: float = 0.0) -> Classifier:
    """Least squares, or ridge when lam > 0, on targets -1 for the smaller label and +1 for the larger."""
    design = as_design(X)
    classes, positive = _two_classes(labels, design)
    return Classifier(classes, ridge(design, _signs(positive), lam))


def lda(X: ArrayLike, labels: ArrayLike, priors: ArrayLike | None = None) -> Lda:
    """The Bayes rule for two Gaussian classes that share a covariance, estimated as the pooled scatter over n.

    `priors` are in sorted label order, and default to the class frequencies. A singular scatter is pseudo-inverted.
    """
    design = as_design(X)
    classes, positive = _two_classes(labels, design)
    count = np.count_nonzero(positive)
    odds = _as_priors([len(design) - count, count] if priors is None else priors)
    rows = Rows(design, classes=positive)
    within = reduce(rows)
    smaller, larger = within.x_means
    w = rows.n * (within.whitener @ (within.whitener.T @ (larger - smaller)))
    log_odds = float(np.log(odds[1] / odds[0]))
    level = log_odds - float((smaller + larger) @ w) / 2
    if within.rank < rows.d or within.turn is not None:
        separator = ridge(design, _signs(positive), 0.0)
        middle, gap, variance = _score_moments(separator.predict(design), positive)
        if gap and (not variance or (separator.rank > within.rank + 1 and variance < _SEPARATED)):
            # Along some direction the classes differ and do not vary. The odds are infinite, so no prior moves the
            # boundary, and least squares finds that direction; the pseudo-inverse would ignore it.
            w, level = _CERTAIN_LOG_ODDS * separator.w, _CERTAIN_LOG_ODDS * float(separator.level)
        elif gap and within.turn is not None:
            # The inverse scatter would magnify the rounding of the means. Least squares has the same direction.
            w, level = gap / variance * separator.w, log_odds + gap / variance * (float(separator.level) - middle)
    score = Fit(w, level - float(rows.x_shift @ w), 0.0, within.rank, within.rank == rows.d, rows.x_shift, level)
    return Lda(classes, score, odds, within.x_means + rows.x_shift)


def _score_moments(scores: Floats, positive: NDArray[np.bool_]) -> tuple[float, float, float]:
    """The midpoint of the two classes' mean scores, their difference, and the pooled variance."""
    lower, upper = float(scores[~positive].mean()), float(scores[positive].mean())
    return (lower + upper) / 2, upper - lower, float(np.mean(np.square(scores - np.where(positive, upper, lower))))


def _signs(positive: NDArray[np.bool_]) -> Reals:
    return positive.astype(np.int8) * np.int8(2) - np.int8(1)


def _two_classes(labels: ArrayLike, X: Reals) -> tuple[Labels, NDArray[np.bool_]]:
    """The two labels in order, and which rows carry the larger. Comparing is ten times quicker than sorting."""
    values = np.asarray(labels)
    if values.ndim == 0 or values.size != len(values):
        raise ValueError(f"labels must be a vector with one label a row, but its shape is {values.shape}")
    values = values.reshape(-1)
    require_same_length(X, values, "labels")
    if values.dtype.kind == "f":
        require_finite(values, "labels")
    try:
        is_first = values == values[0]
        classes = np.sort(values[[0, int(np.argmin(is_first))]])
        positive = values == classes[1]
        if is_first.all():
            raise ValueError(f"labels hold only one class ({values[0]}): a single class cannot be separated, give two")
        if not (positive | (values == classes[0])).all():
            raise ValueError(f"labels hold {len(np.unique(values))} classes, but this model separates exactly two")
    except TypeError:
        raise ValueError("labels cannot be ordered: some are missing, or they mix text and numbers") from None
    return classes, positive


def _as_priors(priors: ArrayLike) -> Floats:
    values = as_reals(priors, "priors").astype(np.float64)
    if values.shape != (2,) or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(f"priors must be two positive numbers, in sorted label order, not {values.tolist()}")
    return values / float(values.sum())
