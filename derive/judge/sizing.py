"""The sizes at which a claim is tried."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from derive.algebra import terms as t
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Term

_LARGE = 6
_LARGEST_BY_DEPTH = {3: 5, 4: 4, 5: 3}  # sums within sums cost a power of the size
_ATTEMPTS_A_RANGE = 30
_HAVE_NEEDS = frozenset(("select", "inverse", "symbol"))
_SMALL_NUMBER = 4  # no number up to this is taken to come from a large size


class NoSizes(Exception):
    """No sizes meet the assumptions, as when X X^T is inverted although X is tall."""


class Sizing:
    """A size that is named by its digits, such as 784, is tried small unless the claim could depend on its value."""

    def __init__(
        self,
        everything: Sequence[Term],
        stated_bounds: Sequence[Size],
        *,
        all_small: bool = False,
        true_sizes: bool = False,
    ) -> None:
        extents = {size for term in everything for size in term.shape} - {ONE}
        extents |= {term.index.size for term in everything if term.op in t.BINDERS}
        counted = {term.size for term in everything if term.op in ("size", "select")}
        names = {name for size in extents | counted for name in size.names}
        self.fixed = {name: int(name) for name in sorted(names) if name.isdigit()}
        if self.fixed and (all_small or not (true_sizes or any(map(_could_tell_a_size, everything)))):
            self.fixed = {}
        self.names = sorted(names - self.fixed.keys())
        self.bounds = {bound for bound in stated_bounds if names.issuperset(bound.names)}
        self.bounds.update(bound for term in everything if term.op in _HAVE_NEEDS for bound in _needs(term))
        self.bounds.update(size.minus(ONE) for size in extents)
        self.depth = _binder_depth(everything)

    def fits(self, sizes: dict[str, int]) -> bool:
        return all(bound.at(sizes) >= 0 for bound in self.bounds)

    def drawn(self, random: Random, largest: int) -> dict[str, int]:
        """Distinct where they can be, so that a swapped dimension shows.

        Many false identities hold up to 3 x 3, so a large trial takes all its sizes from the top of the range.
        """
        count = len(self.names)
        largest = min(largest, _LARGEST_BY_DEPTH.get(self.depth, 2) if self.depth > 2 else largest)
        for attempt in range(5 * _ATTEMPTS_A_RANGE):
            growth, tried = divmod(attempt, _ATTEMPTS_A_RANGE)
            pool = range(2, max(largest, min(count + 1, _LARGE if self.depth < 3 else 3)) + 1 + growth)
            if largest >= _LARGE and attempt < 10:
                pool = pool[-max(count, 1) :]
            is_distinct = tried < 20 and count <= len(pool)
            values = random.sample(pool, count) if is_distinct else random.choices(pool, k=count)
            if self.fits(sizes := self._named(values)):
                return sizes
        raise NoSizes

    def smallest_first(self) -> Iterator[dict[str, int]]:
        for extra in range(3 * len(self.names) + 1):
            for growth in islice(_compositions(extra, len(self.names)), 40):
                if self.fits(sizes := self._named([1 + more for more in growth])):
                    yield sizes

    def _named(self, values: Sequence[int]) -> dict[str, int]:
        return dict(zip(self.names, values, strict=True)) | self.fixed


def _binder_depth(everything: Sequence[Term]) -> int:
    return max((len(term.args[0].indices) for term in everything if term.op in t.BINDERS), default=0)


def _could_tell_a_size(term: Term) -> bool:
    """A number may be a count in disguise, and ranks turn on which size is the larger."""
    if term.op == "number":
        return max(abs(term.value.numerator), term.value.denominator) > _SMALL_NUMBER
    return term.op in ("size", "position", "det", "pinv")


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    if parts <= 1:
        yield (total,) * parts
        return
    for first in sorted(range(total + 1), key=lambda share: abs(share * parts - total)):
        yield from ((first, *rest) for rest in _compositions(total - first, parts - 1))


def _needs(term: Term) -> Iterator[Size]:
    """Sizes that must not be negative for the term to have a value."""
    rows, columns = term.shape
    if term.op == "select":
        yield from (term.size, rows.minus(columns).minus(term.size))
    elif term.op == "inverse" and not term.is_scalar:
        yield from (factor.shape[1].minus(rows) for factor in t.factors(term.args[0]))
    elif term.op == "symbol":
        if "full column rank" in term.facts:
            yield rows.minus(columns)
        if "full row rank" in term.facts:
            yield columns.minus(rows)
