"""Checks the matrix calculus in lecture notes and homework, step by step."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from derive.errors import InputError
from derive.jupyter import displayed
from derive.optional import require_jax
from derive.results import Counterexample, Result, Step

if TYPE_CHECKING:
    from derive.code.comparison import CodeCheck
    from derive.code.functions import FormulaFunction

__all__ = ["Counterexample", "InputError", "Result", "Step", "check", "check_code", "check_file", "function"]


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
    return displayed(check_document(read_text(text, path=path, syntax=syntax), autodiff=autodiff))


def check_file(path: str | PathLike[str], *, autodiff: bool = False) -> Result:
    """Judge every step of a Markdown, LaTeX or notebook file."""
    from derive.read import read_file
    from derive.steps import check_document

    if autodiff:
        require_jax("autodiff=True")
    return displayed(check_document(read_file(Path(path)), autodiff=autodiff))


def function(formula: str, *, given: str = "") -> "FormulaFunction":
    r"""A LaTeX expression as a function of NumPy or JAX arrays, called by keyword: `\alpha` is `alpha`.

    `given` is prose that states shapes, facts and definitions. Derivatives are carried out. Raises InputError if the
    formula has no value that can be computed.
    """
    from derive.code.formulas import read_formula
    from derive.code.functions import FormulaFunction

    return FormulaFunction(read_formula(formula, given))


def check_code(formula: str, code: Callable[..., Any], *, given: str = "") -> "CodeCheck":
    r"""Call `code` on NumPy inputs that meet what is `given`, and compare it with a LaTeX expression.

    Its parameters are named as the symbols are, `\alpha` being `alpha`, and vectors are 1-D. Raises InputError if the
    formula cannot be computed, if the names do not match, or if too few inputs are found that meet the hypotheses.
    """
    from derive.code.comparison import compare
    from derive.code.formulas import read_formula

    return compare(read_formula(formula, given), code)
