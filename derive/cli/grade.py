"""`derive grade`: mark a folder or a zip of submissions against an exercise."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli.console import escape_unencodable_output, fail
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.grade.intake.submissions import Files, Submission
    from derive.grade.marks.mark import Mark
    from derive.grade.marks.register import Register
    from derive.grade.run import Run

_PATH = click.Path(path_type=Path, readable=False)
_MOST_NOTES = 20
_SECONDS = 60  # running out only sends work to review, so no mark depends on the machine


@click.command("grade")
@click.argument("exercise")
@click.argument("submissions", type=_PATH)
@click.option(
    "-o", "--output", type=_PATH, metavar="DIR", help="Save marks.csv, the feedback pages and the class page here."
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", help="What to print.")
@click.option("--lang", type=click.Choice(["en", "fr"]), default="en", help="The language of the feedback.")
@click.option("--worksheet", type=_PATH, metavar="CSV", help="A Moodle worksheet or Canvas gradebook to fill in.")
@click.option("--column", metavar="NAME", help="The worksheet's column for the marks, if there is a choice.")
@click.option("--overrides", type=_PATH, metavar="TOML", help="Your own marks. Default: DIR/overrides.toml.")
@click.option("--replace", is_flag=True, help="Drop the marks of earlier runs from DIR. Overrides stay.")
@click.option("--gradescope", is_flag=True, help="Mark SUBMISSIONS as one student's files, and save DIR/results.json.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=_SECONDS,
    metavar="SECONDS",
    help=f"Send a submission to review after this long. Default: {_SECONDS}.",
)
def command(
    exercise: str,
    submissions: Path,
    output: Path | None,
    output_format: str,
    lang: str,
    worksheet: Path | None,
    column: str | None,
    overrides: Path | None,
    replace: bool,
    gradescope: bool,
    timeout: int,
) -> None:
    """Mark SUBMISSIONS: a folder, one file, or a Moodle or Canvas zip as downloaded.

    EXERCISE is a .toml file, or one of hat, lda, logistic, ols, ridge and wls.
    The exit status is 0 once the work is marked, whatever the marks, and 2 if it cannot be.
    """
    from derive.grade.output import formats
    from derive.grade.run import Options, Run

    escape_unencodable_output()
    try:
        options = Options(
            folder=output,
            lang=lang,
            worksheet=worksheet,
            column=column,
            overrides=overrides,
            gradescope=gradescope,
            replace=replace,
        )
        run = Run(exercise, submissions, options)
        register = run.finish(_mark_all(run, lang, timeout))
    except InputError as error:
        fail(error)
    click.echo(formats.as_json(register) if output_format == "json" else formats.as_text(register))
    if output_format == "text":
        _print_notes(register, output, "results.json" if gradescope else "class.html")


def _print_notes(register: "Register", output: Path | None, first_file: str) -> None:
    from derive.text import printable

    for note in register.notes[:_MOST_NOTES]:
        click.echo(f"note: {printable(note)}", err=True)
    if len(register.notes) > _MOST_NOTES:
        click.echo(f"note: and {len(register.notes) - _MOST_NOTES} more", err=True)
    click.echo(printable(f"wrote {output / first_file}") if output else "nothing was saved: add -o DIR", err=True)


def _mark_all(run: "Run", lang: str, seconds: int) -> list["Mark"]:
    """Each in a worker, even if there is only one, because only a process can be cut off."""
    from dataclasses import replace

    from derive.grade.marks import marking
    from derive.grade.marks.mark import for_review
    from derive.grade.phrases import phrase
    from derive.progress import ProgressBar
    from derive.workers import CrashError, OverdueError, Workers, limit_memory, usable_cores

    def mark(submission: "Submission") -> "Mark":
        files: Files = {}
        try:
            files = submission.files()
            job = partial(
                marking.mark,
                run.exercise,
                files,
                lang,
                with_evidence=run.has_pages,
                is_guessed=run.is_guessed(submission),
            )
            found = workers.run(job, seconds)
        except InputError as error:
            found = for_review(phrase("unreadable", lang, error), lang)
        except OverdueError:
            found = for_review(phrase("overdue", lang, seconds), lang)
        except CrashError as error:
            found = for_review(phrase("crashed", lang, error.cause), lang)
        return replace(found, work=submission.digest(files))

    submissions, marks = run.submissions, []
    with Workers(limit_memory, min(usable_cores(), len(submissions))) as workers, ProgressBar() as bar:
        for found in workers.map(mark, submissions):
            marks.append(found)
            bar.show(len(marks), len(submissions), f"marking, {len(marks)}/{len(submissions)} submissions")
    return marks
