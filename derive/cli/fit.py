"""`derive fit`. NumPy, SciPy and matplotlib load only once the command runs."""

import csv
import math
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from derive.cli.console import escape_unencodable_output, fail
from derive.errors import InputError
from derive.files import check_writable, write_atomically
from derive.progress import ProgressBar

if TYPE_CHECKING:
    from derive.fit.dataset import Dataset, Selection
    from derive.sheets.cells import DecimalMark

_PLOT_FORMATS = ("png", "svg", "pdf")


@click.command("fit")
@click.argument("table", type=click.Path(path_type=Path, allow_dash=True, readable=False))
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--features", metavar="A,B", default="", help="The columns to predict it from.  [default: all numbers]")
@click.option("--ridge", metavar="LAMBDA|auto", help="Penalise the coefficients; auto chooses by leave-one-out.")
@click.option("--classify", is_flag=True, help="The target holds two classes: fit -1 and +1.")
@click.option("--lda", is_flag=True, help="Classify by Bayesian LDA instead.")
@click.option("--holdout", default=0.25, show_default=True, metavar="SHARE", help="The share of rows kept for scoring.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, metavar="N", help="Seeds the split.")
@click.option("--missing", type=float, metavar="NUMBER", help="A number that stands for a missing value, as 0 or -999.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if the table is ambiguous.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the first with the target]")
@click.option("--plot", type=click.Path(path_type=Path), metavar="FILE", help="Draw the fit: .png, .svg or .pdf.")
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    table: Path,
    target: str,
    features: str,
    ridge: str | None,
    classify: bool,
    lda: bool,
    holdout: float,
    seed: int,
    missing: float | None,
    decimal: "DecimalMark | None",
    sheet: str | None,
    plot: Path | None,
    output_format: str,
) -> None:
    """Fit least squares, ridge or a classifier to a CSV, TSV or XLSX table.

    The coefficients are fitted on every complete row. The scores come from a second fit, on rows that it has not seen.
    """
    from derive.fit import output
    from derive.fit.dataset import Selection
    from derive.fit.evaluation import Method, evaluate

    try:
        _check_options(target, holdout, lda and ridge is not None)
        method = Method(_penalty(ridge), lda)
        if plot:
            _check_plot(plot, table)
        data = _load(table, sheet, Selection(target, _names(features), classify or lda, decimal, missing))
        result = evaluate(data, method, holdout, seed)
        if plot:
            from derive.fit.plot import draw

            write_atomically(plot, draw(data, result, plot.suffix[1:].lower()))
    except InputError as error:
        fail(error)
    escape_unencodable_output()
    click.echo((output.as_json if output_format == "json" else output.as_text)(data, result))


def _check_options(target: str, holdout: float, lda_with_ridge: bool) -> None:
    if not target.strip():
        raise InputError("--target needs the name of a column")
    if not 0 <= holdout < 1:
        raise InputError(f"--holdout is a share of the rows, from 0 to below 1, not {holdout:g}")
    if lda_with_ridge:
        raise InputError("--lda takes no --ridge; use --classify --ridge for a penalised classifier")


def _penalty(ridge: str | None) -> float | Literal["auto"]:
    if ridge is not None and ridge.lower() == "auto":
        return "auto"
    try:
        lam = 0.0 if ridge is None else float(ridge)
    except ValueError:
        lam = math.nan
    if not 0 <= lam < math.inf:
        raise InputError(f"--ridge takes auto or a lambda that is finite and not negative, not '{ridge}'")
    return lam


def _names(features: str) -> list[str]:
    """A name that holds a comma is quoted, as in CSV."""
    rows = csv.reader(features.splitlines(), skipinitialspace=True)
    return [name for row in rows for name in row if name.strip()]


def _check_plot(plot: Path, table: Path) -> None:
    if plot.suffix[1:].lower() not in _PLOT_FORMATS:
        raise InputError(f"--plot needs a file that ends in .png, .svg or .pdf, not '{plot.name}'")
    check_writable(plot)
    if plot.resolve() == table.resolve():
        raise InputError("--plot would overwrite the table")


def _load(table: Path, sheet: str | None, selection: "Selection") -> "Dataset":
    from derive.fit.dataset import load_dataset
    from derive.fit.header import find_header
    from derive.read.files import load
    from derive.read.limits import FILE_BYTES
    from derive.sheets.grids import grids

    try:
        data = sys.stdin.buffer.read(FILE_BYTES + 1) if str(table) == "-" else load(table)
        header = find_header(grids(data, sheet), selection.target)
        with ProgressBar() as bar:
            return load_dataset(header, selection, partial(bar.show, total=header.grid.height, label="reading"))
    except InputError as error:
        raise InputError(f"{table}: {error}") from None
