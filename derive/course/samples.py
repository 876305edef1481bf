"""The seeded data behind the course's figures and checks. No `X` here has a column of ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_SEED = 4


class LabelledData(NamedTuple):
    X: Floats
    y: Floats

    @property
    def design(self) -> Floats:
        """The course's X."""
        return np.column_stack([self.X, np.ones(len(self.X))])

    def split(self, count: int) -> tuple["LabelledData", "LabelledData"]:
        return LabelledData(self.X[:count], self.y[:count]), LabelledData(self.X[count:], self.y[count:])


def regression(n: int, d: int, *, useful: int | None = None, overlap: float = 0.0) -> LabelledData:
    """Only the first `useful` features bear on the target. `overlap` is the part that all features share."""
    random = np.random.default_rng(_SEED)
    features = (1 - overlap) * random.normal(size=(n, d)) + overlap * random.normal(size=(n, 1))
    weights = np.where(np.arange(d) < (useful or d), random.uniform(0.6, 1.6, size=d) * (-1) ** np.arange(d), 0)
    return LabelledData(features, features @ weights + 2 + 0.7 * random.normal(size=n))


def two_classes(first: int, second: int) -> LabelledData:
    """Two Gaussians in the plane with one covariance, labelled 1 and -1."""
    random = np.random.default_rng(_SEED)
    labels = np.repeat([1.0, -1.0], [first, second])
    noise = random.normal(size=(len(labels), 2)) @ np.array([[0.9, 0.45], [0.0, 0.75]])
    return LabelledData(noise + np.outer(labels, [-1.3, 0.2]), labels)
