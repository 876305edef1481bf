"""A fit as text for people, or as JSON for scripts."""

import json
import math
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from derive.fit.dataset import Dataset
from derive.fit.evaluation import Evaluation, Score
from derive.text import counted, first_few, shown

_MEASURE_NAMES = {"mse": "MSE", "r": "r", "accuracy": "accuracy"}


def model_name(data: Dataset, result: Evaluation) -> str:
    if result.method.lda:
        return "LDA"
    return ("ridge" if result.method.ridge else "least squares") + (" classifier" if data.classes else "")


def as_json(data: Dataset, result: Evaluation) -> str:
    model = result.model
    record = {
        "model": model_name(data, result),
        "target": data.target,
        "classes": data.classes,
        "lambda": model.lam,
        "coefficients": dict(zip(data.features, model.w.tolist(), strict=True)),
        "intercept": model.b,
        "rank": model.rank,
        "unique": model.unique,
        "seed": result.seed,
        "held_out": result.held_out and _score_record(result.held_out),
        "training": _score_record(result.training),
        "rows": {"used": len(data.y), "missing": data.omitted.rows},
        "missing_by_column": data.omitted.missing,
        "skipped_columns": data.omitted.columns,
        "skipped_lines": data.omitted.lines,
        "sheet": data.sheet,
    }
    return json.dumps(record, indent=2, allow_nan=False)


def _score_record(score: Score) -> dict[str, object]:
    measures = {name: None if math.isnan(value) else value for name, value in score.measures.items()}
    return {"rows": score.rows, **measures, "baseline": score.baseline}


def as_text(data: Dataset, result: Evaluation) -> str:
    coefficients = [[shown(name), f"{w:.6g}"] for name, w in zip(data.features, result.model.w, strict=True)]
    sections = [
        _heading(data, result),
        _aligned([["", "coefficient"], *coefficients, ["(intercept)", f"{result.model.b:.6g}"]]),
        _aligned(list(_score_rows(data, result))),
        (f"note: {note}" for note in _notes(data, result)),
    ]
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _heading(data: Dataset, result: Evaluation) -> Iterator[str]:
    sheet = f" of sheet '{shown(data.sheet)}'" if data.sheet else ""
    yield f"{shown(data.target)}: {model_name(data, result)} on {counted(len(data.y), 'row')}{sheet}"
    if result.method.ridge:
        yield f"lambda = {result.model.lam:.6g}" + (", by leave-one-out" if result.method.ridge == "auto" else "")
    if data.classes:
        yield f"a positive score predicts '{shown(data.classes[1])}', any other '{shown(data.classes[0])}'"


def _score_rows(data: Dataset, result: Evaluation) -> Iterator[list[str]]:
    names = list(result.training.measures)

    def row(title: str, rows: int, measures: dict[str, float]) -> list[str]:
        return [title, f"{rows:,}", *(_measure(name, measures[name]) if name in measures else "" for name in names)]

    yield ["", "rows", *(_MEASURE_NAMES[name] for name in names)]
    if held_out := result.held_out:
        yield row(f"held out (seed {result.seed})", held_out.rows, held_out.measures)
        yield row(f"  by the {'commoner class' if data.classes else 'mean'} alone", held_out.rows, held_out.baseline)
    yield row("training", result.training.rows, result.training.measures)


def _measure(name: str, value: float) -> str:
    if math.isnan(value):
        return "undefined"
    return format(value, {"mse": ".6g", "r": ".4f", "accuracy": ".1%"}[name])


def _notes(data: Dataset, result: Evaluation) -> Iterator[str]:
    omitted = data.omitted
    if omitted.rows:
        columns = first_few([f"{shown(name)} {count:,}" for name, count in omitted.missing.items()])
        yield f"left out {counted(omitted.rows, 'row')} with missing values ({columns})"
    if omitted.columns:
        columns = first_few([f"{shown(name)} ({reason})" for name, reason in omitted.columns.items()])
        yield f"left out {counted(len(omitted.columns), 'column')}: {columns}"
    if omitted.lines:
        lines = first_few([str(line) for line in omitted.lines])
        yield f"skipped {counted(len(omitted.lines), 'line')} of text or summaries: {lines}"
    if not result.model.unique:
        remedy = "" if result.method.lda else "; consider --ridge auto"
        yield (
            f"the solution is not unique (rank {result.model.rank}: collinear columns, or too few rows), "
            f"so this is the one of least norm{remedy}"
        )
    if result.held_out is None:
        yield "no rows were held out, and a score on training rows is optimistic"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for title, *values in rows:
        cells = (value.rjust(width) for value, width in zip(values, widths[1:], strict=True))
        yield "  ".join(["", title + " " * (widths[0] - cell_len(title)), *cells]).rstrip()
