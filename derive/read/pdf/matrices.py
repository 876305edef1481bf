"""Builds one atom from the rows that stand within tall brackets: a matrix, a binomial coefficient, or cases."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from derive import messages
from derive.read.pdf.atoms import WIDE_SPACE, Atom, UnreadableError, built
from derive.read.pdf.formula import row_latex
from derive.read.pdf.rows import Item, rows_of

_ENVIRONMENTS = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", "{": "cases"}
_BINOMIAL_SPREAD = 1.3  # ems between its rows; those of a matrix are 1.2 apart


def with_matrices(given: Sequence[Atom]) -> list[Atom]:
    atoms = list(given)
    for at in reversed(range(len(atoms))):  # so that an inner matrix is built first
        opening = atoms[at]
        if opening.is_centred and opening.role in ("open", "bar"):
            inner, closing = _inside_bracket(atoms, at)
            rows = rows_of(inner)
            is_stack = all(_is_under(upper, lower) for upper, lower in pairwise(rows))
            if not closing:  # the line goes on after cases
                rows = rows[:1] + [lower for _, lower in takewhile(lambda pair: _is_under(*pair), pairwise(rows))]
                inner, is_stack = inner[: sum(len(item.atoms) for row in rows for item in row)], True
            name = _ENVIRONMENTS.get("".join(each.text for each in (opening, *closing)))
            if len(rows) > 1 and is_stack and name:
                parts = [opening, *inner, *closing]
                try:
                    whole = built(_latex(name, rows, opening), parts, opening)
                except UnreadableError as error:
                    whole = built("", parts, opening, problem=str(error))
                atoms[at : at + len(parts)] = [whole]
    return atoms


def _is_under(upper: Sequence[Item], lower: Sequence[Item]) -> bool:
    return lower[0].base.left < upper[-1].right and lower[0].base.axis < upper[0].base.axis


def _inside_bracket(atoms: Sequence[Atom], at: int) -> tuple[Sequence[Atom], Sequence[Atom]]:
    """What lies within the height of the bracket at `at`, and the bracket that closes it, if one does."""
    opening, slack = atoms[at], 0.1 * atoms[at].size
    for end in range(at + 1, len(atoms)):
        atom = atoms[end]
        is_twin = abs(atom.top - opening.top) < slack and abs(atom.bottom - opening.bottom) < slack
        if is_twin and atom.role in ("close", "bar"):
            return atoms[at + 1 : end], [atom]
        if not opening.bottom - 2 * slack < atom.axis < opening.top + 2 * slack or atom.middle < opening.right:
            return atoms[at + 1 : end], []
    return atoms[at + 1 :], []


def _latex(name: str, rows: list[list[Item]], opening: Atom) -> str:
    size = max(item.base.size for row in rows for item in row)
    is_small = size < 0.85 * opening.size
    is_spaced = any(one.space_before(other) > 0.3 for row in rows for one, other in pairwise(row))
    if is_small and (name != "pmatrix" or len(rows) > 2 or is_spaced):
        raise UnreadableError(messages.PDF_SMALL_MATRIX)
    starts = _column_starts(rows, size)
    grid = [
        [[each for each in row if left <= each.base.left < right] for left, right in pairwise(starts)] for row in rows
    ]
    if name != "cases" and not all(cell for row in grid for cell in row):
        raise UnreadableError(messages.PDF_EMPTY_ENTRY)
    cells = [[row_latex(cell) if cell else "" for cell in row] for row in grid]
    is_plain = all(not each.base.is_centred for row in rows for each in row)
    spread = (rows[0][0].base.axis - rows[1][0].base.axis) / size
    if (
        name == "pmatrix"
        and len(rows) == 2
        and len(starts) == 2
        and (is_small or (is_plain and spread > _BINOMIAL_SPREAD))
    ):
        return rf"\binom{{{cells[0][0]}}}{{{cells[1][0]}}}"
    body = r" \\ ".join(" & ".join(row) for row in cells)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


def _column_starts(rows: list[list[Item]], size: float) -> list[float]:
    """A column starts after each strip that is blank in every row. The list ends with infinity."""
    starts, reached = [], -float("inf")
    for item in sorted((item for row in rows for item in row), key=lambda item: item.base.left):
        if item.base.left - reached > WIDE_SPACE * size:
            starts.append(item.base.left)
        reached = max(reached, item.right)
    return [*starts, float("inf")]
