"""Inputs that meet a formula's hypotheses, with its value at each."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
from flint import ctx

from derive.algebra import terms as t
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.code.formulas import ComputableFormula, Parameter
from derive.code.functions import FormulaFunction
from derive.code.naming import key_of, python_name
from derive.judge import drawing, numbers
from derive.judge.arrays import Array, rounded
from derive.judge.drawing import Palette
from derive.judge.numbers import Undefined
from derive.judge.sizing import NoSizes
from derive.judge.trials import Trials
from derive.judge.values import Point

_LARGEST_SIZES = (3, 4, 5, 7)
_PALETTES = (drawing.GENERIC, drawing.SMALL_POSITIVE, drawing.WIDE, drawing.GENERIC, drawing.POSITIVE)
_ATTEMPTS = 200
_SMALL_SIZES = 25
_DRAWING_WORK = 2_000_000
_NEGLIGIBLE = 1e-3
_SCALE_OF_ZERO = 1e-2
_NO_VALUE = (Undefined, Exhausted, OverflowError, np.linalg.LinAlgError)
_NUDGE, _STEADY = 1e-11, 1e-7  # relative changes of the inputs, and of the value


@dataclass(frozen=True)
class Sample:
    """`inputs` are by the `key_of` their names, and hold the named sizes too."""

    inputs: dict[str, Array]
    expected: Array
    least_scale: float = 0

    def is_close(self, actual: Array, tolerance: float, expected: Array = None) -> bool:
        """To the value `expected`, by default its own, relative to the largest entry of that."""
        expected = self.expected if expected is None else expected
        scale = max(np.abs(expected).max(), self.least_scale) or _SCALE_OF_ZERO
        return actual.shape == expected.shape and bool(np.all(np.abs(actual - expected) <= tolerance * scale))


class Sampler:
    """The same formula always gets the same samples."""

    def __init__(self, formula: ComputableFormula) -> None:
        self._formula = formula
        self._function = FormulaFunction(formula)
        relations = tuple(each for each in formula.claim.premises if each.left != each.right)
        always = replace(formula.claim, left=t.UNIT, right=t.UNIT, premises=relations)
        whole = [term for term in (formula.term, *formula.claim.terms) if not term.indices]
        self._trials = Trials(always, Budget(_DRAWING_WORK), also=whole)
        self._choices = cycle(self._trials.unknowns or [()])
        self._least_scale = 0.0
        self._random = np.random.default_rng(0)

    def generic(self, count: int) -> list[Sample]:
        """At most `count`, at sizes that differ where they can, so that a swapped axis shows."""
        samples: list[Sample] = []
        with suppress(NoSizes):
            for largest, palette in islice(zip(cycle(_LARGEST_SIZES), cycle(_PALETTES)), _ATTEMPTS):
                samples += self._at(self._trials.sizing.drawn(self._trials.random, largest), [palette])
                if len(samples) == count:
                    break
        # Right code may lose the digits of a value that is tiny beside the usual ones, as 1 - sigmoid(40) does.
        self._least_scale = _NEGLIGIBLE * float(np.median([np.abs(each.expected).max() for each in samples] or 0))
        return [replace(each, least_scale=self._least_scale) for each in samples]

    def simple(self) -> Iterator[Iterator[Sample]]:
        """With small whole numbers. Each batch is at one choice of sizes, the smallest first."""
        for sizes in islice(self._trials.sizing.smallest_first(), _SMALL_SIZES):
            yield self._at(sizes, drawing.BY_HAND * 3)

    def _at(self, sizes: dict[str, int], palettes: Iterable[Palette]) -> Iterator[Sample]:
        sizes = sizes | {name: int(name) for name in sizes if name.isdigit()}
        for palette in palettes:
            self._trials.budget = Budget(_DRAWING_WORK)
            sample = None
            with ctx.workprec(numbers.PRECISION), np.errstate(all="ignore"), suppress(*_NO_VALUE):
                trial = self._trials.at(sizes, palette, next(self._choices))
                sample = trial and self._sample(trial.point)
            if sample:
                yield sample

    def _sample(self, point: Point) -> Sample | None:
        """None at a kink, a pole or a nearly singular matrix, where right code may well give another value."""
        inputs: dict[str, Array] = {key_of(python_name(name)): point.sizes[name] for name in written(point.sizes)}
        inputs |= {key: _array(each, point) for key, each in self._formula.parameters.items()}
        nudged = dict(inputs)
        for key, each in self._formula.parameters.items():
            if each.symbol.facts.isdisjoint(("0 or 1", "-1 or 1")):
                noise = self._random.standard_normal(np.shape(inputs[key]))
                nudged[key] = inputs[key] + _NUDGE * noise * (1 + np.abs(inputs[key]))
        values = [self._function.at(each) for each in (inputs, nudged)]
        sample = Sample(inputs, self._exact(point, values[0]), self._least_scale)
        return sample if np.isfinite(values).all() and all(sample.is_close(each, _STEADY) for each in values) else None

    def _exact(self, point: Point, estimate: Array) -> Array:
        """The formula's value, rounded only once; or the `estimate`, where stated sizes make that too much work."""
        point.budget = Budget(EVALUATION_WORK)
        try:
            is_zero = numbers.is_zero(point.value(self._formula.term))
        except Exhausted:
            return estimate
        return (
            np.zeros_like(estimate)[()] if is_zero else rounded(self._formula.term, point).reshape(estimate.shape)[()]
        )


def written(sizes: Iterable[str]) -> list[str]:
    """The sizes that have a letter in the text, unlike those that are numbers or were inferred."""
    return [name for name in sizes if name[0] != "?" and not name.isdigit()]


def _array(parameter: Parameter, point: Point) -> Array:
    indices = [arg.args[0].index for arg in parameter.symbol.args]
    array = np.moveaxis(
        rounded(parameter.symbol, point), list(map(sorted(indices).index, indices)), range(len(indices))
    )
    return array.reshape([size.at(point.sizes) for size in parameter.axes]) if parameter.axes else array.item()
