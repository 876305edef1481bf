"""Parameters that are an array, or dicts, tuples and lists of arrays, seen as one flat vector."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from numeric._arrays import Floats, as_reals


class Parameters:
    """The layout of `at`, and its values as the float64 vector `point`. Raises ValueError unless all are finite."""

    def __init__(self, at: Any) -> None:
        self._tree = _as_tree(at, "at")
        self._leaves = list(_paired_leaves(self._tree, self._tree, ""))
        self.point = self.flatten(self._tree)
        if not self.point.size:
            raise ValueError("at is empty: it has no parameters")
        if not np.isfinite(self.point).all():
            raise ValueError("at contains NaN or infinity: every value must be finite")

    def flatten(self, gradient: Any) -> Floats:
        """Raises ValueError, naming the part, when `gradient` is not laid out as the parameters are."""
        parts = [np.empty(0)]
        for path, leaf, value in _paired_leaves(self._tree, gradient, ""):
            part = as_reals(value, f"the gradient{path}")
            if part.shape != leaf.shape:
                raise ValueError(f"the gradient{path} has shape {part.shape}, but the point has shape {leaf.shape}")
            parts.append(part.ravel())
        return np.concatenate(parts, dtype=np.float64)

    def unflatten(self, vector: Any) -> Any:
        """A NumPy or JAX vector in the layout of the parameters. The parts are views of it."""
        start = 0

        def take(leaf: Floats) -> Any:
            nonlocal start
            start += leaf.size
            return vector[start - leaf.size : start].reshape(leaf.shape)

        return _mapped(take, self._tree)

    def name(self, position: int) -> str:
        """As in "entry ['w'][2]", for a position in the flat vector."""
        for path, leaf, _ in self._leaves:
            if position < leaf.size:
                index = [int(axis) for axis in np.unravel_index(position, leaf.shape)]
                return f"entry {path}{index or ''}" if path or index else "the gradient"
            position -= leaf.size
        raise IndexError(position)


def _as_tree(value: Any, name: str) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_tree(part, f"{name}[{key!r}]") for key, part in value.items()}
    if isinstance(value, list | tuple) and not _spells_array(value):
        return _like(value, [_as_tree(part, f"{name}[{index}]") for index, part in enumerate(value)])
    return as_reals(value, name).astype(np.float64)


def _spells_array(value: list[Any] | tuple[Any, ...]) -> bool:
    """A rectangular list does, and so does a plain tuple with no array in it: (1, 2) is a vector, and (w, b) a pair."""
    if hasattr(value, "_fields") or any(isinstance(part, tuple) and not _spells_array(part) for part in value):
        return False
    if isinstance(value, tuple) and any(getattr(part, "ndim", 0) for part in value):
        return False
    try:
        return np.asarray(value).dtype != object
    except ValueError:
        return False


def _like(model: Any, parts: list[Any]) -> Any:
    return model._make(parts) if hasattr(model, "_fields") else type(model)(parts)


def _mapped(change: Callable[[Floats], Any], tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _mapped(change, part) for key, part in tree.items()}
    if isinstance(tree, list | tuple):
        return _like(tree, [_mapped(change, part) for part in tree])
    return change(tree)


def _paired_leaves(tree: Any, other: Any, path: str) -> Iterator[tuple[str, Floats, Any]]:
    if isinstance(tree, dict):
        if not isinstance(other, Mapping) or set(other) != set(tree):
            found = f"has the keys {list(other)}" if isinstance(other, Mapping) else "is not a dict"
            raise ValueError(f"the gradient{path} {found}, but the point has the keys {list(tree)}")
        for key, part in tree.items():
            yield from _paired_leaves(part, other[key], f"{path}[{key!r}]")
    elif isinstance(tree, list | tuple):
        if not isinstance(other, list | tuple) or len(other) != len(tree):
            raise ValueError(f"the gradient{path} must be a tuple or list of {len(tree)} parts, as the point is")
        for index, part in enumerate(tree):
            yield from _paired_leaves(part, other[index], f"{path}[{index}]")
    else:
        yield path, tree, other
