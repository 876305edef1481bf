"""What the commands share in writing to the terminal."""

import io
import sys
from typing import NoReturn

import click

from derive.text import printable


def fail(problem: object) -> NoReturn:
    """Print the problem as one line on standard error, and exit with status 2."""
    click.echo(f"error: {printable(str(problem))}", err=True)
    sys.exit(2)


def escape_unencodable_output() -> None:
    """From here on, a Greek letter or a student's name is no error on a standard output that cannot encode it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
