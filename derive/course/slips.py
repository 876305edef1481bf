"""Four tempting statements, each put to the test on data small enough to check by hand."""

from fractions import Fraction
from typing import Any

import numpy as np

import numeric
from derive.course.samples import LabelledData
from derive.course.wording import Wording
from derive.render.outline import Note

Trial = tuple[bool, dict[str, Any]]  # whether the statement held, and the values to show


def _latex(value: Any) -> str:
    array = np.asarray(value, dtype=float)
    if array.ndim:
        rows = (" & ".join(map(_latex, np.atleast_1d(row))) for row in array)
        return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"
    exact = Fraction(float(array)).limit_denominator(1000)
    return str(exact) if exact.denominator == 1 else rf"\frac{{{exact.numerator}}}{{{exact.denominator}}}"


def _sample(features: list[float], targets: list[float]) -> LabelledData:
    return LabelledData(np.array(features, dtype=float)[:, None], np.array(targets, dtype=float))


def _size() -> Trial:
    sample = _sample([1, 2, 4], [1, 2, 3])
    gram, d = sample.design.T @ sample.design, sample.X.shape[1]
    return len(gram) == d, {"d": d, "X": sample.design, "gram": gram, "size": len(gram)}


def _rank() -> Trial:
    sample = _sample([1, 2], [1, 3])
    fit, (n, d) = numeric.least_squares(*sample), sample.X.shape
    values = {"n": n, "d": d, "X": sample.design, "y": sample.y, "rank": fit.rank, "alpha": fit.alpha}
    return n > d + 1 or fit.rank < d + 1, values


def _correlation() -> Trial:
    y = np.array([0.0, 4.0])
    covariance = np.mean((y - y.mean()) ** 2)
    slipped, right = covariance / (y.var() * y.var()), numeric.correlation(y, y)
    return bool(np.isclose(slipped, right)), {"y": y, "variance": y.var(), "slipped": slipped, "right": right}


def _means() -> Trial:
    sample = _sample([2, 4, 1], [1, 1, -1])
    first, second = (sample.X[sample.y == label] for label in (1, -1))
    slipped = len(first) * first.mean(axis=0) - len(second) * second.mean(axis=0)
    right = sample.design.T @ sample.y
    return np.array_equal(slipped, right), {"X": sample.design, "t": sample.y, "slipped": slipped[0], "right": right}


def notes(words: Wording) -> dict[str, Note]:
    found = {}
    for name, trial in {"size": _size, "rank": _rank, "correlation": _correlation, "means": _means}.items():
        held, values = trial()
        lines = words["slips"][name]
        for key, value in values.items():
            lines = [line.replace(f"<{key}>", _latex(value)) for line in lines]
        found[f"slip-{name}"] = Note(words["slips"]["title"], tuple(lines), held)
    return found
