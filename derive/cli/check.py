"""`derive check`: judge every step of some documents."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli.console import escape_unencodable_output, fail
from derive.errors import InputError
from derive.optional import require_jax

if TYPE_CHECKING:
    from derive.cli.batch import FileOutcome, Job
    from derive.render.diagnostics.terminal import Style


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
    "-v", "--verbose", is_flag=True, help="Show every step, how it was understood, and the lines that it used."
)
@click.option("--autodiff", is_flag=True, help="Have JAX recompute each derivative step.")
@click.option("--sympy", is_flag=True, help="Have SymPy repeat each step.")
@click.option("--fix", is_flag=True, help="Save the repairs that are certain, then check what results.")
@click.option("--diff", is_flag=True, help="Print those repairs as a diff, and change nothing.")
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
    fix: bool,
    diff: bool,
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
    from derive.cli.batch import STDIN, Job, check_all, find_documents
    from derive.render.diagnostics import github, json_format, terminal

    try:
        if autodiff:
            require_jax("--autodiff")
    except InputError as error:
        raise click.UsageError(str(error)) from None
    for is_clash, message in (
        (fix and diff, "--fix and --diff cannot be used together"),
        ((fix or diff) and exercise is not None, "--exercise gives no answers, so it takes neither --fix nor --diff"),
        (diff and output_format != "text", "--diff prints only the diff, so it takes no --format"),
        (fix and STDIN in files, "--fix cannot save standard input: use --diff"),
    ):
        if is_clash:
            raise click.UsageError(message)
    escape_unencodable_output()
    style = _style(verbose=verbose)
    renderers = {"json": json_format.render, "github": github.render}
    job = Job(
        renderers.get(output_format) or partial(terminal.render, style=style),
        autodiff,
        root,
        sympy=sympy,
        lists_sources=verbose and output_format == "text",
        summarise=partial(terminal.render, style=terminal.Style(verbose=verbose))
        if output_format == "github"
        else None,
    )
    names = find_documents(files, job)
    outcomes = _repair(names, root, saves=fix) if fix or diff else []
    if not diff:
        checked = check_all(names, job) if exercise is None else _against(exercise, names, job, output_format)
        printers = {"json": _print_json, "github": _print_github}
        with closing(checked):  # if the printing fails, as into a closed pipe, the workers stop too
            printed = printers[output_format](checked) if output_format in printers else _print_text(checked, style)
        outcomes = [*(each for each in outcomes if each.error), *printed]
    status = _status(outcomes) if exercise is None else min((each.status for each in outcomes), key=(2, 1, 3, 0).index)
    sys.exit(0 if status == 3 and allow_unchecked else status)


def _repair(names: Sequence[str], root: Path | None, *, saves: bool) -> list["FileOutcome"]:
    """One document at a time, since two may include the same file."""
    from derive.cli.repairing import repair

    return [repair(name, root, saves=saves) for name in names]


def _against(
    exercise: str, names: Sequence[str], job: "Job", output_format: str
) -> Generator["FileOutcome", None, None]:
    from derive.cli.batch import check_all
    from derive.cli.exercise_job import ExerciseJob
    from derive.grade import load_exercise

    try:
        loaded = load_exercise(exercise)
        return check_all(names, ExerciseJob(**vars(job), output_format=output_format, exercise=loaded))
    except InputError as error:
        fail(error)


def _style(*, verbose: bool) -> "Style":
    from derive.render.diagnostics.terminal import Style

    if not sys.stdout.isatty():
        return Style(verbose=verbose)
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Style(colour, verbose, shutil.get_terminal_size().columns)


def _print_text(outcomes: Iterable["FileOutcome"], style: "Style") -> list["FileOutcome"]:
    """Print each outcome as it comes, and return them all."""
    from derive.render.diagnostics import terminal

    seen: list[FileOutcome] = []
    for outcome in outcomes:
        if seen and "\n" in seen[-1].output + outcome.output:
            click.echo()
        if outcome.error is None:
            click.echo(outcome.output)
        else:
            click.echo(terminal.render_error(outcome.path, outcome.error, style), err=True)
        seen.append(outcome)
    if len(seen) > 1:
        click.echo(f"\n{style.paint(_total(seen))}")
    return seen


def _print_json(outcomes: Iterable["FileOutcome"]) -> list["FileOutcome"]:
    from derive.render.diagnostics import json_format

    seen = list(outcomes)
    entries = (json_format.render_error(each.path, each.error) if each.error else each.output for each in seen)
    click.echo(json_format.combine(entries))
    return seen


def _print_github(outcomes: Iterable["FileOutcome"]) -> list["FileOutcome"]:
    """Also adds to the job summary, in the file that the runner names."""
    from derive.render.diagnostics import github, terminal

    seen = list(outcomes)
    worst_first = sorted(seen, key=lambda each: (1, 2, 3, 0).index(each.status))
    outputs = [github.render_error(each.path, each.error) if each.error else each.output for each in worst_first]
    click.echo(github.combine([*outputs, github.log_line(_total(seen))] if len(seen) > 1 else outputs))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        style = terminal.Style()
        texts = (
            terminal.render_error(each.path, each.error, style) if each.error else each.summary for each in worst_first
        )
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(github.job_summary(_total(seen), texts))
        except OSError as error:
            click.echo(terminal.render_error(path, f"cannot write the job summary: {error.strerror}", style), err=True)
    return seen


def _total(outcomes: Sequence["FileOutcome"]) -> str:
    from derive.render.diagnostics import plain

    unread = sum(outcome.error is not None for outcome in outcomes)
    files = f"{len(outcomes)} file{'s' * (len(outcomes) > 1)}" + (f" ({unread} not read)" if unread else "")
    return f"{files}: {plain.summary(sum((outcome.counts for outcome in outcomes), Counter()))}"


def _status(outcomes: Sequence["FileOutcome"]) -> int:
    """A file with nothing to check, such as a README among the notes, does not count against the others."""
    statuses = {outcome.status for outcome in outcomes if outcome.status != 3 or outcome.counts["unchecked"]}
    return next((status for status in (2, 1, 3, 0) if status in statuses), 3)
