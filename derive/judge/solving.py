"""Moves a random point onto the solution set of the premises, by solving them exactly for some of their symbols."""

from itertools import product
from math import prod
from random import Random

from flint import arb_mat, fmpq, fmpq_mat

from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.claims import Claim
from derive.algebra.facts import GENERIC
from derive.algebra.terms import Term
from derive.judge import numbers
from derive.judge.drawing import Palette, has_facts
from derive.judge.numbers import Undefined, Value
from derive.judge.values import Key, Point

Cell = tuple[int, int]

_SOLVABLE = GENERIC | {"symmetric", "positive", "non-negative", "positive semi-definite", "positive definite"}
_SOLVABLE |= {"positive determinant", "between 0 and 1"}


def choices_of_unknowns(claim: Claim) -> list[tuple[Term, ...]]:
    """The sets of symbols in which the premises are affine: the stated unknowns first, then single symbols."""
    sides = claim.terms[2:]
    involved = frozenset().union(*(side.symbols for side in sides))
    symbols = [
        symbol
        for name, symbol in claim.symbols().items()
        if name in involved and not symbol.symbol.by and symbol.facts <= _SOLVABLE
    ]

    def affine(chosen: tuple[Term, ...]) -> bool:
        names = frozenset(symbol.name for symbol in chosen)
        return bool(names) and all(degree(side, names) <= 1 for side in sides)

    stated = tuple(symbol for symbol in symbols if symbol.name in claim.unknowns)
    greedy: tuple[Term, ...] = ()
    for symbol in (*stated, *symbols):
        greedy += (symbol,) if symbol not in greedy and affine((*greedy, symbol)) else ()
    singles = sorted(((symbol,) for symbol in symbols), key=lambda chosen: len(chosen[0].facts - GENERIC))
    return [chosen for chosen in dict.fromkeys([stated, *singles, greedy]) if affine(chosen)]


def _residuals(point: Point, differences: list[Term]) -> list[Value]:
    """A premise with a free index holds for every value of it."""
    found: list[Value] = []
    outer = dict(point.positions)
    for difference in differences:
        indices = sorted(difference.indices)
        for positions in product(*(range(index.size.at(point.sizes)) for index in indices)):
            point.positions.update(zip(indices, positions, strict=True))
            found.extend(numbers.entries(point.value(difference)))
    point.positions.update(outer)
    return found


def premises_hold(point: Point, claim: Claim) -> bool:
    return not any(map(numbers.sign, _residuals(point, [t.sub(*premise) for premise in claim.premises])))


def solve(point: Point, claim: Claim, unknowns: tuple[Term, ...], random: Random, palette: Palette) -> None:
    """Raises Undefined if there is no solution, or only a trivial one, which would test nothing."""
    differences = [t.sub(*premise) for premise in claim.premises]
    if any(symbol.args for symbol in unknowns):
        _residuals(point, differences)  # draws the members of each family that the premises speak of
    slots = [
        (symbol, key)
        for symbol in unknowns
        for key in ([key for key in point.values if key[0] == symbol.name] if symbol.args else [(symbol.name, ())])
    ]
    point.budget.spend(sum(prod(point.dimensions(symbol)) for symbol, _ in slots) ** 3 // 20)
    cells = [(slot, cell) for slot in slots for cell in _free_cells(point, slot[0])]
    for slot in slots:
        _place(point, slot, {})
    offset = _residuals(point, differences)
    if len(offset) > len(cells) and not all(map(numbers.is_exact, offset)):
        raise Undefined  # balls cannot show that some of the equations repeat the others
    point.budget.spend(len(cells) * len(offset))
    # The premises are affine, so moving one cell at a time from zero gives the columns of their matrix.
    moved: list[Value] = []
    for slot in slots:
        for cell in _free_cells(point, slot[0]):
            _place(point, slot, {cell: fmpq(1)})
            moved += _residuals(point, differences)
        _place(point, slot, {})
    shape = len(cells) + 1, len(offset)
    baseline = offset * len(cells) + [fmpq(0)] * len(offset)
    system = numbers.minus(numbers.matrix(*shape, moved + offset), numbers.matrix(*shape, baseline))
    free = [fmpq(random.choice(palette.numerators), palette.denominator) for _ in cells]
    solution = (_exact_solution if numbers.is_exact(system) else _ball_solution)(system.transpose(), free)
    vanishing = set(unknowns)
    for slot in slots:
        own = {cell: entry for (owner, cell), entry in zip(cells, solution, strict=True) if owner is slot}
        value = _place(point, slot, own)
        if not has_facts(slot[0], value):
            raise Undefined
        if not numbers.is_zero(value):
            vanishing.discard(slot[0])
    if vanishing:
        raise Undefined


def _free_cells(point: Point, symbol: Term) -> list[Cell]:
    cells = product(*map(range, point.dimensions(symbol)))
    return [(row, column) for row, column in cells if row <= column or "symmetric" not in symbol.facts]


def _place(point: Point, slot: tuple[Term, Key], given: dict[Cell, Value]) -> Value:
    """Gives a symbol, or one member of it, the value that has these cells, and zeros elsewhere."""
    symbol, key = slot
    is_exact = all(map(numbers.is_exact, given.values()))
    value = (fmpq_mat if is_exact else arb_mat)(*point.dimensions(symbol))
    for (row, column), entry in given.items():
        value[row, column] = entry
        if "symmetric" in symbol.facts:
            value[column, row] = entry
    point.assign(key, value[0, 0] if symbol.is_scalar else value)
    return value


def _exact_solution(system: Value, solution: list[Value]) -> list[Value]:
    """Solves A x + b = 0 from [A b], keeping the given values where x is free."""
    reduced, rank = system.rref()
    for row in reduced.tolist()[:rank]:
        pivot = next(at for at, entry in enumerate(row) if entry)
        if pivot == len(solution):
            raise Undefined
        solution[pivot] = -row[-1] - sum(row[at] * solution[at] for at in range(pivot + 1, len(solution)))
    return solution


def _ball_solution(system: Value, solution: list[Value]) -> list[Value]:
    """As above, where the first columns of A are invertible."""
    rows = system.nrows()
    if rows > len(solution):
        raise Undefined
    rest = arb_mat(fmpq_mat([[0]] * rows + [[value] for value in solution[rows:]] + [[1]]))
    square = arb_mat([row[:rows] for row in system.tolist()])
    return [*(-numbers.inverse(square) * (system * rest)).entries(), *solution[rows:]]
