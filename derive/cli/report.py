"""`derive report`: a document typeset with its evidence, or the built-in course."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli.console import fail
from derive.errors import InputError
from derive.optional import WITHOUT_JAX, has_jax

if TYPE_CHECKING:
    from derive.workers import Workers


@click.command("report")
@click.argument("file", required=False)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="OUT",
    help="Where to save it. The name ends in .html, .pdf, .md or .tex.",
)
@click.option("--lang", type=click.Choice(["en", "fr"]), default="en", help="The language of what the report adds.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take includes, macros and pictures from anywhere within this folder. Default: the document's project.",
)
def command(file: str | None, output: Path, lang: str, root: Path | None) -> None:
    """Typeset FILE with each step's verdict and evidence. With no FILE, build the linear regression course.

    - is standard input. The exit status is 0 once the report is saved, whatever the verdicts, and 2 if it is not.
    """
    from derive.cli.witnesses import jax_worker
    from derive.text import printable

    try:
        if file is None:
            _course(output, lang)
        else:
            with jax_worker() as worker:
                click.echo(_report(file, output, lang, root, worker))
    except InputError as error:
        fail(error)
    click.echo(f"wrote {printable(str(output))}")


def _course(output: Path, lang: str) -> None:
    from derive.render.report import format_of

    format_of(output)
    from derive.course import write_course

    write_course(output, lang)


def _report(file: str, output: Path, lang: str, root: Path | None, worker: "Workers | None") -> str:
    """Save the report, and return the line that sums it up."""
    from derive.cli.batch import Job
    from derive.cli.witnesses import check_with_witnesses
    from derive.progress import ProgressBar
    from derive.render.diagnostics.plain import summary_line
    from derive.render.report import format_of, write_report

    format_of(output)
    try:
        if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            raise InputError("a report is on one file, and this is a folder")
        document = Job(summary_line, root=root).read(file)
        if any(Path(part.path).resolve() == output.resolve() for part in document.parts):
            raise InputError(f"the report would overwrite its own source, {output}")
        with ProgressBar() as bar:
            result = check_with_witnesses(document, worker, partial(bar.show, label="checking"))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    write_report(result, output, lang=lang)
    if not has_jax():
        click.echo(f"note: {WITHOUT_JAX}", err=True)
    return summary_line(result)
