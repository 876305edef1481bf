"""Relates one author's sizes to another's, as when d+1 is called p."""

from collections.abc import Iterable, Mapping

from derive.algebra.sizes import NONE, Size, fixed, named


def size_values(pairs: Iterable[tuple[Size, Size]], *, strict: bool = True) -> dict[str, Size] | None:
    """Values for its names that turn the first of each pair into the second. With `strict`, they must fit all."""
    values: dict[str, Size] = {}
    listed = list(pairs)
    for old, new in listed:
        if len(old.names) == 1 and (offset := old.minus(named(old.names[0]))).constant is not None:
            values.setdefault(old.names[0], new.minus(offset))
    return None if strict and any(with_values(old, values) != new for old, new in listed) else values


def with_values(size: Size, values: Mapping[str, Size]) -> Size:
    total = NONE
    for names, count in size.terms:
        term = fixed(count)
        for name in names:
            term = term.times(values.get(name) or named(name))
        total = total.plus(term)
    return total
