"""A formula as a Python function. It walks a tree of operators, so no text is ever run."""

import sys
from collections.abc import Mapping
from inspect import Parameter, Signature
from numbers import Integral
from typing import Any

import numpy as np

from derive.algebra import terms as t
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.code.formulas import ComputableFormula, axes_of
from derive.code.naming import key_of, python_name
from derive.errors import InputError
from derive.judge.arrays import Array, Arrays
from derive.syntax.printer import latex


class FormulaFunction:
    """What `derive.function` returns. Vectors go in and come out 1-D. The result is a JAX array if an argument is."""

    def __init__(self, formula: ComputableFormula) -> None:
        self._formula = formula
        self._parameters = {key: each for key, each in formula.parameters.items() if each.is_needed}
        self._keys = {each.symbol.name: key for key, each in self._parameters.items()}
        self._used_sizes = sizes_in(formula.term)
        named = sizes_in(formula.term, *formula.claim.terms)
        self._size_names = {key_of(python_name(name)): name for name in named if name[0] != "?"}
        self._accepted = frozenset([*formula.parameters, *self._size_names])  # as `key_of` gives them
        self.__name__ = "formula"
        self.__signature__ = Signature(
            [Parameter(each.name, Parameter.KEYWORD_ONLY) for each in self._parameters.values()]
        )

    def __repr__(self) -> str:
        return f"<function{self.__signature__}: {latex(self._formula.node)}>"

    def __call__(self, **arguments: Any) -> Array:
        """Raises TypeError for a missing or unknown argument, and InputError for one that does not fit its shape."""
        given = self._by_key(arguments)
        jax = sys.modules.get("jax")  # no argument can be JAX's unless it has been imported
        library = jax.numpy if jax and any(isinstance(each, jax.Array) for each in given.values()) else np
        passed = {key: value for key, value in given.items() if key in self._formula.parameters}
        arrays = {key: _real(library, self._formula.parameters[key].name, value) for key, value in passed.items()}
        typed = (value if type(value) in (int, float) else arrays[key] for key, value in passed.items())
        dtype = library.result_type(*typed, 1.0)
        sizes = self._sizes(arrays, {self._size_names[key]: given[key] for key in given.keys() - passed.keys()})

        def symbol(term: Term) -> Array:
            array = arrays[self._keys[term.name]].astype(dtype, copy=False)
            order = sorted(range(len(term.args)), key=lambda at: term.args[at].args[0].index)
            return array.transpose(*order, *range(len(order), array.ndim)) if len(order) > 1 else array

        term = self._formula.term
        value = Arrays(library, sizes, symbol, dtype).value(term)
        return value.reshape([size.at(sizes) for size in axes_of(term)]).copy()[()]

    def at(self, values: Mapping[str, Any]) -> Array:
        """Like a call, but values that the formula has no use for are passed over."""
        return self(**{name: value for name, value in values.items() if self._formula.key(name) in self._accepted})

    def _by_key(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {self._formula.key(name): value for name, value in arguments.items()}
        faults = [f"`{name}` is unknown" for name in arguments if self._formula.key(name) not in self._accepted]
        faults += [f"`{each.name}` is missing" for key, each in self._parameters.items() if key not in given]
        faults += ["one is given twice"] * (len(given) < len(arguments))
        if faults:
            names = ", ".join(each.name for each in self._parameters.values()) or "no argument"
            raise TypeError(f"the formula takes {names}: {', '.join(faults)}")
        return given

    def _sizes(self, arrays: Mapping[str, Array], stated: Mapping[str, Any]) -> dict[str, int]:
        """The value of each size, from the arguments' shapes."""
        if bad := [name for name, value in stated.items() if not isinstance(value, Integral) or int(value) < 1]:
            raise InputError(f"the size `{bad[0]}` must be a positive integer")
        parameters = [self._formula.parameters[key] for key in arrays]
        shapes = [
            _without_column(array.shape, len(each.axes))
            for each, array in zip(parameters, arrays.values(), strict=True)
        ]
        extents = [
            pair for each, shape in zip(parameters, shapes, strict=True) for pair in zip(each.axes, shape, strict=False)
        ]
        sizes = _solved(extents, {name: int(value) for name, value in stated.items()})
        for each, shape in zip(parameters, shapes, strict=True):
            wanted = tuple(size.at(sizes) if sizes.keys() >= set(size.names) else size for size in each.axes)
            if len(shape) != len(wanted) or any(
                a != b for a, b in zip(shape, wanted, strict=True) if isinstance(b, int)
            ):
                expected = f"({', '.join(map(str, wanted))}{',' * (len(wanted) == 1)})"
                raise InputError(f"`{each.name}` has the shape {shape}, where the formula needs {expected}")
        sizes |= {name: int(name) for name in self._used_sizes if name.isdigit()}
        if unknown := [name for name in self._used_sizes if name not in sizes]:
            remedy = "state it in `given`" if unknown[0][0] == "?" else f"pass `{python_name(unknown[0])}`"
            raise InputError(f"the arguments do not show one of the formula's sizes: {remedy}")
        return sizes


def sizes_in(*roots: Term) -> list[str]:
    """The names of the sizes that the terms depend on."""
    parts = list(t.subterms(*roots))
    sizes = [size for part in parts for size in part.shape]
    sizes += [
        part.index.size if part.op in t.BINDERS else part.size
        for part in parts
        if part.op in (*t.BINDERS, "size", "select")
    ]
    return list(dict.fromkeys(name for size in sizes for name in size.names))


def _real(library: Any, name: str, value: Any) -> Array:
    array = library.asarray(value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` must hold real numbers, and holds {array.dtype}")
    return array


def _without_column(shape: tuple[int, ...], axes: int) -> tuple[int, ...]:
    """A vector may also be given as one column."""
    return shape[:1] if axes == 1 and shape[1:] == (1,) else shape


def _solved(extents: list[tuple[Size, int]], sizes: dict[str, int]) -> dict[str, int]:
    """`sizes`, and those that follow from the extents one at a time, as d does from d + 1."""
    sizes = sizes | {name: int(name) for size, _ in extents for name in size.names if name.isdigit()}
    for size, extent in extents:
        unknown = [name for name in size.names if name not in sizes]
        if len(unknown) == 1:
            at_zero, at_one = (size.at(sizes | {unknown[0]: value}) for value in (0, 1))
            if at_zero != at_one:
                return _solved(extents, sizes | {unknown[0]: (extent - at_zero) // (at_one - at_zero)})
    return sizes
