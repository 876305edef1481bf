"""Turns a document into judged steps. `solve`, `grade`, the reports and the live page use only what is named here."""

from collections.abc import Callable
from dataclasses import replace

from derive.read.document import Document
from derive.results import Result
from derive.steps import terms
from derive.steps.chains import Analysis, analyse
from derive.steps.open_chains import Expression
from derive.steps.resuming import Rechecker

__all__ = ["Analysis", "Expression", "Rechecker", "analyse", "check_document", "terms"]


def check_document(
    document: Document,
    *,
    autodiff: bool = False,
    sympy: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> Result:
    """With `autodiff`, JAX recomputes each derivative step; with `sympy`, SymPy tries each step as well.

    `on_progress` is told how many formulas have been passed, and how many there are.
    """
    result = analyse(document, on_progress).result
    if not (autodiff or sympy):
        return result
    from derive.steps.cross_checks import cross_checked  # JAX and SymPy are slow to import

    return replace(result, steps=tuple(cross_checked(step, autodiff=autodiff, sympy=sympy) for step in result.steps))
