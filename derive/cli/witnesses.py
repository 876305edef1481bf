"""Checks a document for a report, with JAX at work on a second core while the checker and SymPy have the first."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from derive.judge import jax_loader
from derive.optional import has_jax
from derive.results import Result
from derive.workers import Workers, usable_cores

if TYPE_CHECKING:  # what is imported here delays the worker's start
    from derive.algebra.claims import Claim
    from derive.read.document import Document


@contextmanager
def jax_worker() -> Iterator[Workers | None]:
    """None without JAX or a second core. Enter it early: importing JAX takes about as long as all the rest."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy starts threads that only spin, in both processes
    if has_jax() and usable_cores() > 1:
        with Workers(jax_loader.warm_up, count=1) as workers:
            yield workers
    else:
        yield None


def check_with_witnesses(document: Document, worker: Workers | None, on_progress: Callable[[int, int], None]) -> Result:
    """What `check_document` gives with SymPy, and with JAX if it is installed."""
    from derive.steps import check_document  # once the worker is under way
    from derive.steps.cross_checks import cross_checked

    if worker is None:
        return check_document(document, autodiff=has_jax(), sympy=True, on_progress=on_progress)

    def ask_jax(claim: Claim) -> float | None:
        return worker.run(partial(jax_loader.largest_error, claim))

    result = check_document(document, on_progress=on_progress)
    from_jax = worker.map(partial(cross_checked, autodiff=True, sympy=False, ask_jax=ask_jax), result.steps)
    from_sympy = [cross_checked(step, autodiff=False, sympy=True).cross_checks for step in result.steps]
    steps = (
        replace(step, cross_checks=checks + step.cross_checks)
        for step, checks in zip(from_jax, from_sympy, strict=True)
    )
    return replace(result, steps=tuple(steps))
