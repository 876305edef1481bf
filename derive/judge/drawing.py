"""Random exact values that meet a symbol's facts."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.algebra.facts import ENTRYWISE, Fact, closure
from derive.algebra.terms import Term
from derive.judge import numbers
from derive.judge.numbers import Undefined, Value


class Palette(NamedTuple):
    """The entries to draw from: a numerator over the denominator."""

    numerators: Sequence[int]
    denominator: int = 1


GENERIC = Palette([*range(-12, 0), *range(1, 13)], 7)
WIDE = Palette([*range(-60, 0), *range(1, 61)], 11)
SMALL_POSITIVE = Palette(range(1, 23), 23)
POSITIVE = Palette(range(1, 40), 7)
TINY = Palette([*range(-9, 0), *range(1, 10)], 997)
MEDIUM = Palette([*range(-300, 0), *range(1, 301)], 3)
ANY_SCALE = Palette([sign * (4**step // 3**step) for step in range(1, 81) for sign in (1, -1)], 997)  # up to 10^7
LARGE = Palette([*range(-3000, 0, 7), *range(4, 3000, 7)], 3)
BY_HAND = (
    Palette((0, 1, 1)),
    Palette((0, 1, 1, 2)),
    Palette((-1, 0, 1, 2)),
    Palette((-2, -1, 1, 2, 3)),
    Palette((1, 3), 4),
)
_SCALES = (GENERIC, GENERIC, WIDE, TINY, SMALL_POSITIVE, BY_HAND[3], MEDIUM, LARGE, ANY_SCALE, ANY_SCALE)
_ALLOW_ANY_RANK = closure(["positive semi-definite"])


class Drawer:
    """With `vary_scale` each symbol has a palette of its own; with `low_rank`, a matrix that may be singular is.

    The symbols named in `labels` are small integers, if no fact restricts them.
    """

    def __init__(
        self,
        random: Random,
        palette: Palette,
        vary_scale: bool = False,
        low_rank: bool = False,
        labels: frozenset[str] = frozenset(),
    ) -> None:
        self.labels = labels
        self.low_rank = low_rank
        self.random = random
        self.palette = palette
        self.vary_scale = vary_scale

    def __call__(self, symbol: Term, rows: int, columns: int) -> Value:
        facts: frozenset[Fact] = symbol.facts
        if symbol.name in self.labels and not facts:
            return Drawer(self.random, BY_HAND[2])(symbol, rows, columns)
        if self.vary_scale:
            self.palette = self.random.choice(_SCALES)
        if self.low_rank and min(rows, columns) > 1 and facts <= _ALLOW_ANY_RANK:
            return self._deficient(facts, rows, columns)
        for _ in range(8):
            value = self._structured(facts, rows, columns) if facts else self._plain(rows, columns)
            if not facts or meets(facts, value):
                return value[0, 0] if symbol.is_scalar else value
        raise Undefined

    def _plain(self, rows: int, columns: int) -> Value:
        drawn = fmpq_mat(rows, columns, self.random.choices(self.palette.numerators, k=rows * columns))
        return drawn if self.palette.denominator == 1 else drawn / self.palette.denominator

    def _deficient(self, facts: frozenset[Fact], rows: int, columns: int) -> Value:
        rank = self.random.randrange(1, min(rows, columns))
        tall = self._plain(rows, rank)
        if "symmetric" in facts:
            return tall * self._structured(facts, rank, rank) * tall.transpose()
        return tall * self._plain(rank, columns)

    def _entry(self, facts: frozenset[Fact], entry: Value) -> Value:
        if "0 or 1" in facts or "-1 or 1" in facts:
            return fmpq(self.random.choice((1, 0 if "0 or 1" in facts else -1)))
        if "between 0 and 1" in facts:
            return (abs(entry) or fmpq(1)) / (1 + (abs(entry) or 1))
        if "positive" in facts or "negative" in facts:
            return (abs(entry) or fmpq(1)) * (-1 if "negative" in facts else 1)
        return abs(entry) if "non-negative" in facts else entry

    def _orthogonal(self, size: int) -> Value:
        """Cayley's transform of a skew matrix, with random signs so that reflections occur too."""
        plain, eye = self._plain(size, size), numbers.identity(size)
        skew = plain - plain.transpose()
        signs = _masked(fmpq_mat(size, size, self.random.choices((1, -1), k=size * size)), 0, 0)
        return (eye - skew) * (eye + skew).inv() * signs

    def _orthonormal(self, rows: int, columns: int) -> Value:
        """One column is a point of the plane projected onto the sphere, which spares a long vector a whole matrix."""
        if columns > 1:
            return self._orthogonal(rows) * numbers.identity(rows, columns)
        flat = self._plain(rows - 1, 1).entries()
        square = sum((entry * entry for entry in flat), fmpq(0))
        point = fmpq_mat(rows, 1, [1 - square, *(2 * entry for entry in flat)])
        return point * self.random.choice((1, -1)) / (1 + square)

    def _structured(self, facts: frozenset[Fact], rows: int, columns: int) -> Value:
        value = self._plain(rows, columns)
        if facts & ENTRYWISE:
            value = numbers.entrywise(lambda entry: self._entry(facts, entry), value)
        if "diagonal" in facts:
            if "idempotent" in facts or "orthogonal" in facts:
                value = self._structured(frozenset(["0 or 1" if "idempotent" in facts else "-1 or 1"]), rows, columns)
            elif "positive semi-definite" in facts:
                value = self._structured(frozenset(["positive"]), rows, columns)
            return _masked(value, 0, 0)
        if "idempotent" in facts or {"orthogonal", "symmetric"} <= facts:
            margin = 2 if rows > 4 else 1  # a rank of 1, or of 1 less than full, has identities of its own
            rank = self.random.randint(margin, max(1, rows - margin))
            tall = self._plain(rows, rank)
            wide = tall.transpose() if "symmetric" in facts else self._plain(rank, rows)
            projector = tall * numbers.inverse(wide * tall) * wide
            return projector if "idempotent" in facts else numbers.identity(rows) - 2 * projector
        if "orthonormal columns" in facts or ("unit norm" in facts and columns == 1):
            return self._orthonormal(rows, columns)
        if "orthonormal rows" in facts:
            return self._orthonormal(columns, rows).transpose()
        if "positive semi-definite" in facts:
            definite = "positive definite" in facts
            return value * value.transpose() + (numbers.identity(rows) if definite else fmpq_mat(rows, rows))
        if "symmetric" in facts:
            return _masked(value, 0, rows) + _masked(value, 1, rows).transpose()
        if "skew-symmetric" in facts:
            return _masked(value, 1, rows) - _masked(value, 1, rows).transpose()
        if "upper triangular" in facts or "lower triangular" in facts:
            return _masked(value, 0, rows) if "upper triangular" in facts else _masked(value, -rows, 0)
        if "centred" in facts:
            ones = fmpq_mat(rows, 1, [1] * rows)
            return value - ones * (ones.transpose() * value) / rows
        if "one 1 in each row" in facts:
            classes = self.random.sample([row % columns for row in range(rows)], rows)
            return fmpq_mat([[int(column == chosen) for column in range(columns)] for chosen in classes])
        if "sums to one" in facts:
            return value * numbers.inverse(sum(value.entries(), fmpq(0)))
        return value


def _masked(value: Value, lowest: int, highest: int) -> Value:
    """Keep the diagonals from `lowest` to `highest`."""
    table = enumerate(value.tolist())
    return fmpq_mat([[entry if lowest <= j - i <= highest else 0 for j, entry in enumerate(row)] for i, row in table])


def has_facts(symbol: Term, value: Value) -> bool:
    """Whether a value may be given to the symbol. Of a ball, only the signs of its entries can be known."""
    facts: frozenset[Fact] = symbol.facts
    entries = numbers.entries(value)
    if numbers.is_exact(value):
        return meets(facts, numbers.matrix(*numbers.dimensions(value), entries))
    return facts <= closure(["positive"]) and (not facts or all(numbers.sign(entry) > 0 for entry in entries))


def meets(facts: frozenset[Fact], value: Value) -> bool:
    """Whether an exact matrix has every one of the facts. A value that only nearly does must never accuse."""
    return all(_has(fact, value) for fact in facts)


def _has(fact: Fact, value: Value) -> bool:
    rows, columns = numbers.dimensions(value)
    flipped, entries = value.transpose(), value.entries()
    match fact:
        case "symmetric" | "skew-symmetric":
            return bool(value == (flipped if fact == "symmetric" else -flipped))
        case "positive definite" | "positive semi-definite":
            # The eigenvalues of -A are real, and none is positive exactly when no coefficient is negative.
            coefficients = (-value).charpoly().coeffs()
            return all(c >= 0 for c in coefficients) and (fact != "positive definite" or coefficients[0] > 0)
        case "diagonal" | "upper triangular" | "lower triangular":
            lowest, highest = -rows * (fact == "lower triangular"), columns * (fact == "upper triangular")
            return bool(value == _masked(value, lowest, highest))
        case "orthogonal" | "orthonormal columns" | "unit norm":
            return bool(flipped * value == numbers.identity(columns))
        case "orthonormal rows":
            return bool(value * flipped == numbers.identity(rows))
        case "idempotent":
            return bool(value * value == value)
        case "invertible" | "full rank" | "full column rank" | "full row rank":
            wanted = {"full column rank": columns, "full row rank": rows}.get(fact, min(rows, columns))
            return bool(value.rank() == wanted)
        case "positive determinant":
            return bool(value.det() > 0)
        case "centred":
            return not fmpq_mat([[1] * rows]) * value
        case "sums to one":
            return bool(sum(entries, fmpq(0)) == 1)
        case "one 1 in each row":
            return all(sum(row, fmpq(0)) == 1 for row in value.tolist())
        case "nonzero":
            return any(entries)
        case "positive" | "non-negative" | "negative":
            allowed = {"positive": (1,), "non-negative": (0, 1), "negative": (-1,)}[fact]
            return all(numbers.sign(entry) in allowed for entry in entries)
        case "between 0 and 1":
            return all(0 < entry < 1 for entry in entries)
        case "0 or 1" | "-1 or 1":
            return all(entry in (1, 0 if fact == "0 or 1" else -1) for entry in entries)
