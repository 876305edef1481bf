"""The fit and its residuals, drawn for the model that did not see the held-out rows."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from derive.fit.dataset import Dataset, Floats
from derive.fit.evaluation import Evaluation
from derive.fit.output import model_name
from derive.text import shown

Rows = NDArray[np.intp]

_MOST_POINTS = 2_000
_COLOURS = ("#0072b2", "#d55e00")  # told apart with any colour vision
_GUIDE: dict[str, Any] = {"color": "0.2", "linewidth": 1.2}
_STYLE: Any = {
    "text.parse_math": False,  # a column may be named "$ per $"
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "derive",
}


def draw(data: Dataset, result: Evaluation, file_format: str) -> bytes:
    image = io.BytesIO()
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(10, 4.6), layout="constrained")
        left, right = figure.subplots(1, 2)
        rows = np.random.default_rng(result.seed).permutation(len(data.y))[:_MOST_POINTS]
        sampled = f" ({len(rows):,} of {len(data.y):,} rows drawn)" if len(rows) < len(data.y) else ""
        figure.suptitle(f"{shown(data.target)}: {model_name(data, result)}{sampled}")
        points = _Points(data, result, rows)
        (_draw_classes if data.classes else _draw_regression)(left, right, points)
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
        figure.savefig(image, format=file_format, dpi=130)
    return image.getvalue()


class _Points:
    def __init__(self, data: Dataset, result: Evaluation, rows: Rows) -> None:
        self.data, self.fit, self.is_lda = data, result.trial, result.method.lda
        self.X, self.y, self._is_held_out = data.X[rows], data.y[rows], result.is_held_out[rows]
        self.predicted = self.fit.predict(self.X)

    def scatter(self, axes: Axes, across: Floats, up: Floats) -> None:
        for label, colour, held_out, members in self._series():
            if members.any():
                face = colour if held_out else "none"
                axes.scatter(
                    across[members], up[members], 20, label=label, edgecolors=colour, facecolors=face, alpha=0.7
                )

    def _series(self) -> Iterator[tuple[str, str, bool, NDArray[np.bool_]]]:
        for held_out, part in enumerate(("training", "held out")):
            members = self._is_held_out == held_out
            if self.data.classes is None:
                yield part, _COLOURS[held_out], bool(held_out), members
                continue
            for name, colour, sign in zip(self.data.classes, _COLOURS, (-1, 1), strict=True):
                yield f"{part}: {shown(name)}", colour, bool(held_out), members & (self.y == sign)


def _draw_regression(left: Axes, right: Axes, points: _Points) -> None:
    target = shown(points.data.target)
    across, name = points.predicted, f"predicted {target}"
    if len(points.data.features) == 1:
        across, name = points.X[:, 0], shown(points.data.features[0])
    points.scatter(left, across, points.y)
    ends = [np.argmin(across), np.argmax(across)]
    left.plot(across[ends], points.predicted[ends], label="fit", **_GUIDE)
    left.set(title="Fit", xlabel=name, ylabel=target)
    _draw_residuals(right, points, points.predicted, f"predicted {target}", "observed − predicted")


def _draw_classes(left: Axes, right: Axes, points: _Points) -> None:
    if len(points.data.features) == 2:
        _draw_boundary(left, points)
    else:
        jitter = np.random.default_rng(0).uniform(-0.5, 0.5, len(points.y))
        points.scatter(left, points.predicted, points.y + jitter)
        left.axvline(0, label="boundary", **_GUIDE)
        left.set_yticks([-1, 1], [shown(name) for name in points.data.classes or ()])
        left.set(title="Fit", xlabel="score", ylabel=shown(points.data.target))
    if points.is_lda:
        # The score is a log-odds, so the expected label is tanh(score / 2).
        _draw_residuals(
            right, points, np.tanh(points.predicted / 2), "score (log-odds)", "label (±1) − its expectation"
        )
    else:
        _draw_residuals(right, points, points.predicted, "score", "label (±1) − score")


def _draw_boundary(axes: Axes, points: _Points) -> None:
    points.scatter(axes, points.X[:, 0], points.X[:, 1])
    axes.set(title="Fit", xlabel=shown(points.data.features[0]), ylabel=shown(points.data.features[1]))
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    across, up = np.meshgrid(axes.get_xlim(), axes.get_ylim())
    corners = points.fit.predict(np.column_stack([across.ravel(), up.ravel()])).reshape(2, 2)
    if corners.min() < 0 < corners.max():
        axes.contour(across, up, corners, [0], colors=_GUIDE["color"], linewidths=_GUIDE["linewidth"])
        axes.plot([], [], label="boundary", **_GUIDE)


def _draw_residuals(axes: Axes, points: _Points, expected: Floats, across: str, up: str) -> None:
    points.scatter(axes, points.predicted, points.y - expected)
    axes.axhline(0, **_GUIDE)
    axes.set(title="Residuals", xlabel=across, ylabel=up)
