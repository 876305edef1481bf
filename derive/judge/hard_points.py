"""Looks for a counterexample where random points seldom fall: zeros, ties, singular matrices, large sizes and dips."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, product

from flint import arb, fmpq, fmpq_mat

from derive.algebra.terms import Term, subterms
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import drawing, numbers
from derive.judge.drawing import Drawer
from derive.judge.numbers import Undefined, Value
from derive.judge.trials import Trial, Trials
from derive.judge.values import Key, Point

_DEGENERATE_POINTS = 40
_COPIED = 8  # of the latest values
_SIMPLE_DENOMINATOR = 12
_LARGE_SIZES = (12, 40, 200)
_EXTREMES = drawing.Palette([1, 2, 10**60], 10**30)
_DESCENTS = 3
_THRESHOLDS = 4  # and as many entries, of as many trials, are moved to each
_KINKED = ("abs", "sign", "relu", "is_zero", "is_positive")
_MOST_MOVES = 150
_LONGEST_STEP, _SHORTEST_STEP = fmpq(64), fmpq(1, 256)


class _Degenerate(Drawer):
    """Draws a zero, a constant, an identity or a copy of an earlier value, wherever the symbol's facts allow it."""

    def __init__(self, trials: Trials, *, plain: int | None = None) -> None:
        """With `plain`, it always draws that one of `_plain_values`."""
        super().__init__(trials.random, trials.random.choice(drawing.BY_HAND), low_rank=trials.random.random() < 0.5)
        self.plain = plain
        self.earlier: list[Value] = []

    def __call__(self, symbol: Term, rows: int, columns: int) -> Value:
        copies = [value for value in self.earlier[-_COPIED:] if numbers.dimensions(value) == (rows, columns)]
        plain = _plain_values(rows, columns)
        value = self.random.choice([*plain, *copies * 2]) if self.plain is None else plain[self.plain]
        if (self.plain is None and self.random.random() >= 0.7) or not drawing.meets(symbol.facts, value):
            drawn = super().__call__(symbol, rows, columns)
            value = fmpq_mat([[drawn]]) if symbol.is_scalar else drawn
        self.earlier.append(value)
        return value[0, 0] if symbol.is_scalar else value


@lru_cache(maxsize=64)
def _plain_values(rows: int, columns: int) -> list[Value]:
    """All ones first, then all zeros, and the identity last. They are shared, and must not be changed."""
    count = rows * columns
    ones = fmpq_mat(rows, columns, [1] * count)
    corners = [fmpq_mat(rows, columns, [int(at == place) for at in range(count)]) for place in {0, count - 1}]
    signs = fmpq_mat(rows, columns, [(-1) ** at for at in range(count)])
    return [ones, ones * 0, -ones, ones / 2, signs, *corners, *([numbers.identity(rows)] if rows == columns else [])]


def hard_counterexample(trials: Trials, agreed: Sequence[Trial]) -> Trial | None:
    """A trial at which the claim fails, if one is found within a budget of its own. `agreed` are the random trials."""
    if trials.is_constant or not (trials.is_inequality or trials.is_piecewise or trials.claim.premises):
        return None
    outer = trials.budget
    for search in (
        _degenerate_trials(trials),
        _descents(trials, agreed),
        _large_trials(trials),
        _extreme_trials(trials),
        _at_thresholds(trials, agreed),
    ):
        trials.budget = Budget(EVALUATION_WORK // 3)
        with suppress(Exhausted):
            if found := next((trial for trial in search if trial and not trial.agrees), None):
                return found
    trials.budget = outer
    return None


def _degenerate_trials(trials: Trials) -> Iterator[Trial | None]:
    sizes = list(islice(trials.sizing.smallest_first(), 6))
    if sizes and trials.claim.relation == "<":  # all at zero, where most ties are
        yield trials.tried(Point(sizes[0], _Degenerate(trials, plain=1), trials.budget), ())
    for at in range(_DEGENERATE_POINTS if sizes else 0):
        unknowns = (
            trials.unknowns[at % len(trials.unknowns)]
            if trials.unknowns and (at % 2 or not trials.is_inequality)
            else ()
        )
        yield trials.tried(Point(sizes[at % len(sizes)], _Degenerate(trials), trials.budget), unknowns)


def _large_trials(trials: Trials) -> Iterator[Trial | None]:
    """A constant in an inequality may be too small only once a size has outgrown it."""
    for size in _LARGE_SIZES if trials.is_inequality and trials.sizing.names and not trials.claim.premises else ():
        sizes = dict.fromkeys(trials.sizing.names, size) | trials.sizing.fixed
        if trials.sizing.fits(sizes):
            for plain in (0, -1):
                yield trials.tried(Point(sizes, _Degenerate(trials, plain=plain), trials.budget), ())
            yield trials.at(sizes, drawing.GENERIC, ())


def _extreme_trials(trials: Trials) -> Iterator[Trial | None]:
    """Or only at values that are very small or very large."""
    if not trials.is_inequality or trials.claim.premises:
        return
    for sizes in islice(trials.sizing.smallest_first(), 1):
        yield from (trials.at(sizes, _EXTREMES, ()) for _ in range(_DESCENTS))


def _cells(trials: Trials, point: Point) -> list[tuple[Key, int]]:
    """The entries of the claim's symbols that can be moved."""
    symbols = trials.claim.symbols()
    return [
        (key, at)
        for key, value in point.values.items()
        if key[0] in symbols and numbers.is_exact(value)
        for at in range(len(numbers.entries(value)))
    ]


def _at_thresholds(trials: Trials, agreed: Sequence[Trial]) -> Iterator[Trial | None]:
    """A piece may begin far from every random draw, so entries are moved to and around the place where it does."""
    symbols = trials.claim.symbols()
    kinks = [term.args[0] for term in subterms(*trials.claim.terms) if term.function in _KINKED]
    cells = [
        (trial.point, *cell) for trial in agreed[:_THRESHOLDS] for cell in _cells(trials, trial.point)[:_THRESHOLDS]
    ]
    for (start, key, at), kink in product(cells, kinks[:_THRESHOLDS]):
        move = partial(_moved, trials, start, symbols[key[0]], key, at)
        further = move(fmpq(1)) if key[0] in kink.symbols else None
        for change in _roots(kink, start, further.point) if further else ():
            yield from (move(change + fmpq(past, 2)) for past in (0, 1, -1))


def _roots(term: Term, start: Point, further: Point) -> list[fmpq]:
    """How many times the move from one point to the other makes an entry of the term 0, if it is linear in that."""
    with suppress(Undefined, KeyError):  # its index may not have been reached
        pairs = zip(*(numbers.entries(point.value(term)) for point in (start, further)), strict=True)
        return [old / (old - new) for old, new in pairs if type(old) is type(new) is fmpq and old != new][:1]
    return []


def _descents(trials: Trials, agreed: Sequence[Trial]) -> Iterator[Trial | None]:
    """From the trials that came closest to failing, moves one entry at a time for as long as the gap narrows."""
    if not (trials.is_inequality and trials.claim.left.is_scalar):
        return
    symbols = trials.claim.symbols()
    for best in sorted(agreed, key=_gap)[:_DESCENTS]:
        cells = _cells(trials, best.point)
        step, moves = _LONGEST_STEP, 0
        while cells and step >= _SHORTEST_STEP and moves < _MOST_MOVES:
            before = best
            for key, at in trials.random.sample(cells, min(len(cells), 4)):
                for change in (step, -step):
                    moves += 1
                    moved = _moved(trials, best.point, symbols[key[0]], key, at, change)
                    yield moved
                    if moved and _gap(moved) < _gap(best):
                        best = moved
                        break
            step = step / 2 if best is before else step
        for key, at in cells[:4]:  # a strict inequality may fail only at the very bottom of its dip
            entry = numbers.entries(best.point.values[key])[at]
            if type(entry) is not fmpq:  # a premise has been solved for it
                continue
            simple = Fraction(int(entry.p), int(entry.q)).limit_denominator(_SIMPLE_DENOMINATOR)
            moved = _moved(trials, best.point, symbols[key[0]], key, at, fmpq(*simple.as_integer_ratio()) - entry)
            yield moved
            best = moved or best


def _moved(trials: Trials, start: Point, symbol: Term, key: Key, at: int, change: fmpq) -> Trial | None:
    entries = numbers.entries(start.values[key])
    if not numbers.is_exact(start.values[key]):
        return None
    entries[at] += change
    value = entries[0] if symbol.is_scalar else fmpq_mat(*numbers.dimensions(start.values[key]), entries)
    if not drawing.has_facts(symbol, value):
        return None
    point = Point(start.sizes, start.draw, trials.budget)
    point.values = start.values | {key: value}
    return trials.tried(point, trials.unknowns[0] if trials.unknowns else ())


def _gap(trial: Trial) -> float:
    return float(arb(numbers.entries(numbers.minus(trial.right, trial.left))[0]).mid())
