"""`derive review`: settle the review queue, or change any mark."""

import secrets
from pathlib import Path

import click

from derive.cli.console import fail
from derive.errors import InputError


@click.command("review")
@click.argument("folder", type=click.Path(path_type=Path, readable=False), metavar="DIR")
@click.argument("student", required=False, metavar="[ID]")
@click.option("--score", type=float, help="The mark to give ID.")
@click.option("--comment", default="", help="What to tell the student, with --score.")
@click.option("--undo", is_flag=True, help="Give ID the automatic mark again.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--open/--no-open", "launch", default=None, help="Open the page in a browser [default: from a terminal].")
def command(
    folder: Path, student: str | None, score: float | None, comment: str, undo: bool, port: int, launch: bool | None
) -> None:
    """Settle or change the marks that `derive grade -o DIR` saved.

    With no ID, open the class page with a form for each mark. With an ID, as in marks.csv, set that one mark.
    The pages and sheets in DIR are written again at once.
    """
    from derive.grade.results_folder import ResultsFolder
    from derive.text import printable

    if (student is not None) != (score is not None) + undo or (comment and score is None):
        raise click.UsageError("give an ID with either --score or --undo, or none of them to open the page")
    results = ResultsFolder(folder)
    try:
        register = results.register() if student is None else results.settle(student, score, comment)
    except InputError as error:
        fail(error)
    if student is not None:
        for note in (note for note in register.notes if student in note):
            click.echo(f"note: {printable(note)}", err=True)
        click.echo(f"saved; {register.counts['review']} left to review")
        return

    from derive.cli.local_server import listen, serve
    from derive.web.review import create_app

    secret = secrets.token_hex(16)
    with listen(port) as listener:
        serve(create_app(results, secret), listener, "Reviewing", launch, f"/{secret}/")
