"""Checks the matrix calculus in lecture notes and homework, step by step."""

from os import PathLike
from pathlib import Path
from typing import Literal

from derive.errors import InputError
from derive.optional import require_jax
from derive.results import Counterexample, Result, Step

__all__ = ["Counterexample", "InputError", "Result", "Step", "check", "check_file"]


def check(
    text: str,
    *,
    path: str = "<text>",
    syntax: Literal["markdown", "latex", "notebook"] | None = None,
    autodiff: bool = False,
) -> Result:
    """Judge every step of a document given as text. Raises InputError if it cannot be read at all."""
    from derive.read import read_text  # imported late, so that `derive fit` and `derive --help` start quickly
    from derive.steps import check_document

    if autodiff:
        require_jax("autodiff=True")
    return check_document(read_text(text, path=path, syntax=syntax), autodiff=autodiff)


def check_file(path: str | PathLike[str], *, autodiff: bool = False) -> Result:
    """Judge every step of a Markdown, LaTeX or notebook file."""
    from derive.read import read_file
    from derive.steps import check_document

    if autodiff:
        require_jax("autodiff=True")
    return check_document(read_file(Path(path)), autodiff=autodiff)
