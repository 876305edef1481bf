"""The course's figures, drawn from `numeric` on seeded data. Lines differ in their dashes as well as in colour."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

import numeric
from derive.course import samples
from derive.course.samples import LabelledData
from derive.course.wording import Wording
from derive.render.outline import Figure

Labels = Mapping[str, str]

_BLUE, _ORANGE, _INK, _GREY = "#1f62a8", "#c8590a", "#22262b", "#8a929c"
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "derive",  # the same ids on every build
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


def _residuals(canvas: Canvas, labels: Labels) -> None:
    sample = samples.regression(14, 1)
    fit, x = numeric.least_squares(*sample), sample.X[:, 0]
    ends = np.array([x.min() - 0.2, x.max() + 0.2])
    axes = canvas.subplots()
    axes.plot(x, sample.y, "o", color=_INK, markersize=5, label=labels["examples"], zorder=3)
    axes.plot(ends, fit.predict(ends[:, None]), color=_BLUE, label=labels["fit"])
    axes.vlines(x, sample.y, fit.predict(sample.X), color=_ORANGE, linestyles="dotted", label=labels["residuals"])
    axes.set(xlabel=labels["feature"], ylabel=labels["target"])
    axes.legend()


def _projection(canvas: Canvas, labels: Labels) -> None:
    """Three examples and one feature, seen from a little above the plane of the two columns."""
    sample = LabelledData(np.array([[-1.0], [0.6], [1.9]]), np.array([1.7, 0.3, 2.8]))
    fitted = numeric.hat_matrix(sample.X) @ sample.y
    spanning = np.column_stack([sample.design[:, ::-1], sample.y])
    frame = np.linalg.qr(spanning)[0]
    frame *= np.sign(np.diag(frame.T @ spanning))
    view = frame @ np.array([[1.0, 0.0], [0.55, 0.3], [0.0, 1.0]])
    axes = canvas.subplots()
    corners = np.array([[-0.5, -0.6], [3.6, -0.6], [3.6, 2.7], [-0.5, 2.7]]) @ frame[:, :2].T @ view
    axes.fill(*corners.T, facecolor="#e8f0f9", edgecolor="#b8cde6")
    axes.annotate(labels["span"], corners[1], (16, -2), textcoords="offset points", color=_BLUE)

    def arrow(start: Any, end: Any, colour: str, text: str, shift: tuple[int, int], dashes: str = "-") -> None:
        style = {"arrowstyle": "-|>", "color": colour, "linestyle": dashes, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", end @ view, start @ view, arrowprops=style)
        place = (start + end) / 2 if start.any() else end
        axes.annotate(text, place @ view, shift, textcoords="offset points", color=colour, va="center")

    origin = np.zeros(3)
    arrow(origin, sample.design[:, 1], _GREY, labels["ones"], (4, 0))
    arrow(origin, sample.design[:, 0], _GREY, labels["column"], (4, 2))
    arrow(origin, sample.y, _INK, "y", (-12, 5))
    arrow(origin, fitted, _BLUE, "ŷ = Hy", (5, -4))
    arrow(fitted, sample.y, _ORANGE, "ε = y − ŷ", (6, 12), "--")
    up, back = (0.14 * side / np.linalg.norm(side) for side in (sample.y - fitted, -fitted))
    axes.plot(*((fitted + np.array([up, up + back, back])) @ view).T, color=_ORANGE, linewidth=0.8)
    axes.update_datalim([sample.y @ view + 0.1])
    axes.set(aspect="equal")
    axes.set_axis_off()
    canvas.subplots_adjust(left=0.02, right=0.98, bottom=0.02, top=0.98)


def _errors(axes: Axes, at: Any, errors: list[list[Any]], labels: Labels) -> None:
    train, test = np.transpose(errors)
    axes.plot(at, test, color=_ORANGE, label=labels["test"])
    axes.plot(at, train, "--", color=_BLUE, label=labels["training"])
    axes.set(ylabel=labels["mse"], ylim=(0, None))
    # Above the plot, where no length of label can cover a curve.
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, borderpad=0.1, labelspacing=0.2)
    axes.figure.subplots_adjust(top=0.86)


def _overfitting(canvas: Canvas, labels: Labels) -> None:
    parts = samples.regression(1030, 22, useful=4).split(30)
    counts = range(1, parts[0].X.shape[1] + 1)
    fits = {count: numeric.least_squares(parts[0].X[:, :count], parts[0].y) for count in counts}
    errors = [[numeric.mse(part.y, fit.predict(part.X[:, :count])) for part in parts] for count, fit in fits.items()]
    axes = canvas.subplots()
    _errors(axes, counts, errors, labels)
    axes.set(xlabel=labels["features"])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _ridge_path(canvas: Canvas, labels: Labels) -> None:
    parts = samples.regression(1020, 15, useful=4, overlap=0.4).split(20)
    lams = np.logspace(-3, 3, 49)
    fits = [numeric.ridge(*parts[0], lam) for lam in lams]
    path, errors = canvas.subplots(1, 2, gridspec_kw={"wspace": 0.34})
    path.plot(lams, [fit.w for fit in fits], color=_BLUE, linewidth=1)
    path.set(ylabel=labels["weights"])
    _errors(errors, lams, [[numeric.mse(part.y, fit.predict(part.X)) for part in parts] for fit in fits], labels)
    for axes in (path, errors):
        axes.set(xscale="log", xlabel="λ", xticks=[0.01, 1, 100])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_locator(NullLocator())


def _boundaries(canvas: Canvas, labels: Labels) -> None:
    heights = np.array([-3.0, 3.0])
    for axes, sizes in zip(canvas.subplots(1, 2), ((60, 60), (108, 12)), strict=True):
        sample = samples.two_classes(*sizes)
        for label, marker, colour in ((1, "o", _BLUE), (-1, "^", _ORANGE)):
            points, name = sample.X[sample.y == label].T, labels["first" if label > 0 else "second"]
            axes.plot(*points, marker, color=colour, markersize=3.5, alpha=0.75, markeredgewidth=0, label=name)
        for model, name, style in ((numeric.lda, "lda", _GREY), (numeric.classifier, "squares", _INK)):
            fit, dashes = model(*sample), "-" if name == "lda" else "--"
            axes.plot(-(fit.b + fit.w[1] * heights) / fit.w[0], heights, dashes, color=style, label=labels[name])
        axes.set(title=f"n₁ = {sizes[0]},  n₂ = {sizes[1]}", xlim=(-4, 4), ylim=heights, xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    canvas.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=4, columnspacing=1.0, handletextpad=0.4)
    canvas.subplots_adjust(left=0.03, right=0.97, bottom=0.13, top=0.9, wspace=0.06)


def _drawn(draw: Callable[[Canvas, Labels], None], labels: Labels, extension: str) -> bytes:
    with mpl.rc_context({**mpl.rcParamsDefault, "backend": "svg", **_STYLE}):  # type: ignore[dict-item, unused-ignore]
        canvas = Canvas(figsize=(5.6, 2.7))
        canvas.subplots_adjust(left=0.12, right=0.97, bottom=0.18, top=0.95)
        draw(canvas, labels)
        saved = io.BytesIO()
        canvas.savefig(saved, format=extension, metadata=_UNDATED[extension])
    return (
        saved.getvalue().replace(b"'DejaVu Sans'", b"system-ui, 'DejaVu Sans'")
        if extension == "svg"
        else saved.getvalue()
    )


def figures(words: Wording) -> dict[str, Figure]:
    drawings = {
        "residuals": _residuals,
        "projection": _projection,
        "overfitting": _overfitting,
        "ridge-path": _ridge_path,
        "boundaries": _boundaries,
    }
    return {
        name: Figure(
            words["captions"][name], *(partial(_drawn, draw, words["labels"], kind) for kind in ("svg", "pdf"))
        )
        for name, draw in drawings.items()
    }
