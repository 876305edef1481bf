"""Compares a Python function with a formula."""

import inspect
import sys
from collections.abc import Callable
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from derive.code.explanations import explain
from derive.code.formulas import ComputableFormula
from derive.code.samples import Sample, Sampler
from derive.errors import InputError
from derive.judge.arrays import Array

_TRIALS, _FEWEST_TRIALS = 20, 5
_TOLERANCE, _SINGLE_TOLERANCE = 1e-6, 1e-3


@dataclass(frozen=True, eq=False)
class CodeCheck:
    """If it is not `ok`, `inputs` are the smallest that were found to fail, by the names that the code gives them.

    `actual` is None where the code raised `error`. `computes` is the formula with one edit that matches the code.
    """

    ok: bool
    trials: int
    message: str
    inputs: dict[str, Any] = field(default_factory=dict)
    expected: Array = None
    actual: Array = None
    error: Exception | None = None
    computes: str | None = None

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True)
class _Run:
    sample: Sample
    inputs: dict[str, Any]
    actual: Array = None
    error: Exception | None = None

    @property
    def tolerance(self) -> float:
        return _SINGLE_TOLERANCE if self.actual.dtype == np.float32 else _TOLERANCE

    @property
    def fault(self) -> str | None:
        if self.error is not None:
            return f"raises {type(self.error).__name__}"
        if self.actual.shape != self.sample.expected.shape:
            return "gives another shape than the formula"
        if not np.isfinite(self.actual).all():
            return "gives NaN or infinity"
        return None if self.sample.is_close(self.actual, self.tolerance) else "differs from the formula"


def compare(formula: ComputableFormula, code: Callable[..., Any]) -> CodeCheck:
    """Raises InputError if the code's parameters are not the formula's, or if too few inputs meet the hypotheses."""
    sampler = Sampler(formula)
    samples = sampler.generic(_TRIALS)
    if len(samples) < _FEWEST_TRIALS:
        raise InputError("too few inputs were found that meet what is given, and at which the formula has a value")
    caller = _Caller(code, formula, samples[0])
    runs = list(map(caller.run, samples))
    failed = next((run for run in runs if run.fault), None)
    if failed is None:
        return CodeCheck(True, len(runs), f"the code agrees with the formula on {len(runs)} inputs")
    least = _smallest(failed, sampler, caller)
    results = [(run.sample, run.actual) for run in runs if run.error is None]
    found = explain(formula, results, failed.tolerance) if len(results) == len(runs) else None
    if found is None and caller.left_out:
        name = caller.left_out[0]
        raise InputError(f"the code does not take `{name}`: add it, or say in `given` what it is, such as a size")
    lines = [
        f"the code {least.fault}" + (f": {found.sentence}" if found else f": {least.error}" if least.error else ""),
        *(f"  {name} = {np.asarray(value).tolist()}" for name, value in least.inputs.items()),
        f"  the formula gives {least.sample.expected.tolist()}",
        *([] if least.error else [f"  the code gives {least.actual.tolist()}"]),
    ]
    expected, computes = least.sample.expected, found.computes if found else None
    return CodeCheck(False, len(runs), "\n".join(lines), least.inputs, expected, least.actual, least.error, computes)


def _smallest(failed: _Run, sampler: Sampler, caller: "_Caller") -> _Run:
    """A failure of the same kind, since tiny sizes can bring out other faults than the one that was found."""
    for batch in sampler.simple():
        if alike := [run for run in map(caller.run, batch) if run.fault == failed.fault]:
            return min(alike, key=lambda run: len(f"{[*run.inputs.values(), run.sample.expected, run.actual]}"))
    return failed


class _Caller:
    """Calls the code by the names in its signature. One with a default that is no symbol is left to it."""

    def __init__(self, code: Callable[..., Any], formula: ComputableFormula, sample: Sample) -> None:
        try:
            parameters = inspect.signature(code).parameters.values()
        except (TypeError, ValueError):
            raise InputError("the code must be a function whose parameters have names: wrap it in a lambda") from None
        named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
        symbols = [each.name for each in formula.parameters.values()]
        if unknown := [
            each.name for each in named if formula.key(each.name) not in sample.inputs and each.default is each.empty
        ]:
            raise InputError(f"the code takes `{unknown[0]}`, but the formula's symbols are: {', '.join(symbols)}")
        self._code = code
        self._names = {formula.key(each.name): each.name for each in named if formula.key(each.name) in sample.inputs}
        self._positional = [
            each.name for each in named if each.kind == each.POSITIONAL_ONLY and each.name in self._names.values()
        ]
        if any(each.kind == each.VAR_KEYWORD for each in parameters):
            self._names = {formula.key(name): name for name in symbols} | self._names
        self.left_out = [
            each.name for key, each in formula.parameters.items() if each.is_needed and key not in self._names
        ]

    def run(self, sample: Sample) -> _Run:
        inputs = {name: sample.inputs[key] for key, name in self._names.items()}
        arguments = deepcopy(inputs)  # the code may change them in place
        positional = [arguments.pop(name) for name in self._positional]
        jax = sys.modules.get("jax")
        try:
            with jax.enable_x64(True) if jax else nullcontext(), np.errstate(all="ignore"):
                returned = self._code(*positional, **arguments)
            actual = np.asarray(returned)
            if actual.dtype.kind not in "biuf":
                raise TypeError(f"it returns {type(returned).__name__}, and not real numbers")
        except Exception as error:  # what the code raises is a finding
            return _Run(sample, inputs, error=error)
        is_alike = actual.squeeze().shape == sample.expected.squeeze().shape  # a column will do for a vector
        return _Run(sample, inputs, actual.reshape(sample.expected.shape) if is_alike else actual)
