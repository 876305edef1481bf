"""Adds what JAX and SymPy make of a step. Neither can pass or refute it, but JAX can withhold a verdict."""

from collections.abc import Callable
from dataclasses import replace

from derive import messages
from derive.algebra.claims import Claim
from derive.judge.jax_loader import largest_error
from derive.results import CrossCheck, Step

_ROUNDING = 1e-6


def cross_checked(
    step: Step, *, autodiff: bool, sympy: bool, ask_jax: Callable[[Claim], float | None] = largest_error
) -> Step:
    """`ask_jax` lets another process do JAX's part."""
    claim, holds = step.claim, step.verdict in ("proved", "tested", "slip")
    if claim is None or not (holds or step.verdict == "wrong"):
        return step
    checks = []
    if sympy:
        from derive.judge.sympy_witness import opinion

        checks.append(CrossCheck("SymPy", *opinion(claim, holds=holds)))
    if autodiff and claim.has_derivative and claim.relation == "=":
        error = ask_jax(claim)
        detail = messages.JAX_CANNOT if error is None else messages.JAX_ERROR.format(f"{error:.1e}")
        agrees_too = None if error is None or (not holds and error < _ROUNDING) else (error < _ROUNDING) == holds
        checks.append(CrossCheck("JAX", agrees_too, detail))
        if agrees_too is False:
            step = replace(step, verdict="unchecked", reason=messages.JAX_DIFFERS)
    return replace(step, cross_checks=tuple(checks))
