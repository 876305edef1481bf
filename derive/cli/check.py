"""`derive check`: judge every step of some documents."""

import io
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.errors import InputError
from derive.optional import require_jax

if TYPE_CHECKING:
    from derive.cli.batch import Job, Outcome
    from derive.render.terminal import Style


@click.command("check")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="Diagnostics for people (the default), JSON, or annotations for GitHub Actions.",
)
@click.option(
    "-v", "--verbose", is_flag=True, help="Show which files were read, and how each symbol and step was understood."
)
@click.option("--autodiff", is_flag=True, help="Have JAX recompute each derivative step.")
@click.option("--sympy", is_flag=True, help="Have SymPy repeat each step.")
@click.option("--allow-unchecked", is_flag=True, help="Exit with 0 in place of 3.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Look for includes and macros within this folder only. Default: the top of each document's project.",
)
@click.option("--exercise", metavar="E", help="Check against the problem as set: a .toml file, or a built-in name.")
def command(
    files: tuple[str, ...],
    output_format: str,
    verbose: bool,
    autodiff: bool,
    sympy: bool,
    allow_unchecked: bool,
    root: Path | None,
    exercise: str | None,
) -> None:
    """Judge every step of Markdown, LaTeX, notebook, Word and PDF files.

    A folder is searched, and - is standard input.

    \b
    Exit status:
      0  every step holds
      1  a step is wrong
      2  bad usage, or a file cannot be read
      3  nothing is wrong, but a step is unchecked or no step was found
    With --exercise, 0 means that every goal is reached, and 3 that one is not.
    """
    from derive.cli.batch import Job, check_all, find_documents
    from derive.render import github, json_format, terminal

    try:
        if autodiff:
            require_jax("--autodiff")
    except InputError as error:
        raise click.UsageError(str(error)) from None
    if isinstance(sys.stdout, io.TextIOWrapper):  # Greek letters must not be fatal on a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    style = _style(verbose=verbose)
    renderers = {"json": json_format.render, "github": github.render}
    render = renderers.get(output_format) or partial(terminal.render, style=style)
    job = Job(render, autodiff, root, sympy=sympy, lists_sources=verbose and output_format == "text")
    names = find_documents(files, job)
    checked = check_all(names, job) if exercise is None else _against(exercise, names, job, output_format)
    outcomes = _print(checked, output_format, style)
    status = _status(outcomes) if exercise is None else min((each.status for each in outcomes), key=(2, 1, 3, 0).index)
    sys.exit(0 if status == 3 and allow_unchecked else status)


def _against(exercise: str, names: Sequence[str], job: "Job", output_format: str) -> Iterable["Outcome"]:
    from derive.cli.batch import check_all
    from derive.cli.exercise_job import ExerciseJob
    from derive.grade import load_exercise
    from derive.render.plain import printable

    try:
        loaded = load_exercise(exercise)
        return check_all(
            names,
            ExerciseJob(
                job.render,
                job.autodiff,
                job.root,
                output_format,
                exercise=loaded,
                sympy=job.sympy,
                lists_sources=job.lists_sources,
            ),
        )
    except InputError as error:
        click.echo(f"error: {printable(str(error))}", err=True)
        sys.exit(2)


def _style(*, verbose: bool) -> "Style":
    from derive.render.terminal import Style

    if not sys.stdout.isatty():
        return Style(verbose=verbose)
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Style(colour, verbose, shutil.get_terminal_size().columns)


def _print(outcomes: Iterable["Outcome"], output_format: str, style: "Style") -> list["Outcome"]:
    """Print each outcome as it comes, and return them all."""
    from derive.render import github, json_format, plain, terminal

    if output_format == "json":
        seen = list(outcomes)
        entries = (json_format.render_error(each.path, each.error) if each.error else each.output for each in seen)
        click.echo(json_format.combine(entries))
        return seen
    seen = []
    for outcome in outcomes:
        if output_format == "text" and seen and "\n" in seen[-1].output + outcome.output:
            click.echo()
        if outcome.error is None:
            click.echo(outcome.output)
        elif output_format == "github":
            click.echo(github.render_error(outcome.path, outcome.error))
        else:
            click.echo(terminal.render_error(outcome.path, outcome.error, style), err=True)
        seen.append(outcome)
    if len(seen) > 1:
        unread = sum(outcome.error is not None for outcome in seen)
        files = f"{len(seen)} files ({unread} not read)" if unread else f"{len(seen)} files"
        total = f"{files}: {plain.summary(sum((outcome.counts for outcome in seen), Counter()))}"
        click.echo(github.log_line(total) if output_format == "github" else f"\n{style.paint(total)}")
    return seen


def _status(outcomes: Sequence["Outcome"]) -> int:
    """A file with nothing to check, such as a README among the notes, does not count against the others."""
    statuses = {outcome.status for outcome in outcomes if outcome.status != 3 or outcome.counts["unchecked"]}
    return next((status for status in (2, 1, 3, 0) if status in statuses), 3)
