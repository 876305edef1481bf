"""Checks a document for a report, with JAX at work on a second core while SymPy has the first."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

from derive.optional import has_jax
from derive.read.document import Document
from derive.results import Result, Step
from derive.workers import Workers, usable_cores


def check_with_witnesses(document: Document, on_progress: Callable[[int, int], None]) -> Result:
    """What `check_document` gives with SymPy, and with JAX if it is installed."""
    is_shared = has_jax() and usable_cores() > 1
    with Workers(_import_jax, count=int(is_shared)) as workers:
        from derive.steps import check_document  # once the worker is under way
        from derive.steps.cross_checks import cross_checked

        if not is_shared:
            return check_document(document, autodiff=has_jax(), sympy=True, on_progress=on_progress)

        def ask_jax(step: Step) -> Step:
            if not (step.claim and step.claim.has_derivative):
                return step
            return workers.run(partial(cross_checked, step, autodiff=True, sympy=False))

        result = check_document(document, on_progress=on_progress)
        from_jax = workers.map(ask_jax, result.steps)
        from_sympy = [cross_checked(step, autodiff=False, sympy=True).cross_checks for step in result.steps]
        steps = (
            replace(step, cross_checks=checks + step.cross_checks)
            for step, checks in zip(from_jax, from_sympy, strict=True)
        )
        return replace(result, steps=tuple(steps))


def _import_jax() -> None:
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # each formula runs once, on a few numbers
    import_module("derive.judge.jax_witness")
    import_module("derive.steps.cross_checks")
