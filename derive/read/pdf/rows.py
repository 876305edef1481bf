"""Sorts atoms into rows, and a row into the atoms on its axis, each with its scripts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.read.pdf.atoms import AXIS, Atom

_SMALLEST_SIZE = 6.4  # points; the scripts of a script's script are no smaller than it


@dataclass
class Item:
    """An atom on the axis of its row, and the smaller ones that are raised or lowered after it."""

    base: Atom
    scripts: list[Atom] = field(default_factory=list)

    @property
    def atoms(self) -> list[Atom]:
        return [self.base, *self.scripts]

    @property
    def right(self) -> float:
        return max(each.right for each in self.atoms) if self.scripts else self.base.right

    def space_before(self, other: "Item") -> float:
        """In ems."""
        return (other.base.left - self.right) / max(self.base.size, other.base.size, 1)


def rows_of(atoms: Sequence[Atom]) -> list[list[Item]]:
    """A row ends where an atom neither goes on along its axis nor is a script."""
    rows: list[list[Item]] = []
    size = 0.0
    for atom in atoms:
        last = rows[-1][-1] if rows else None
        if last and _continues(last, atom, size):
            rows[-1].append(Item(atom))
            size = max(size, atom.size)
        elif last and _is_script(last, atom, size):
            last.scripts.append(atom)
        else:
            rows.append([Item(atom)])
            size = atom.size
    return rows


def _continues(last: Item, atom: Atom, size: float) -> bool:
    em, base = max(size, atom.size), last.base
    if atom.left < base.left - 0.3 * em:
        return False
    if atom.is_centred or base.is_centred:
        is_nested_script = bool(last.scripts) and not atom.is_centred and atom.size < 0.8 * size
        return abs(atom.axis - base.axis) < 0.1 * em and not is_nested_script
    if last.scripts and atom.size < 0.8 * size:
        return False
    return abs(_baseline(atom) - _baseline(base)) < 0.06 * em or abs(atom.axis - base.axis) < 0.03 * em


def _baseline(atom: Atom) -> float:
    return atom.axis - AXIS * atom.size


def _is_script(last: Item, atom: Atom, size: float) -> bool:
    base = last.base
    is_smaller = atom.size < 0.9 * size or atom.size <= size < _SMALLEST_SIZE
    is_near = base.bottom - 0.8 * size < atom.axis < base.top + 1.2 * size
    is_smaller |= atom.is_centred and bool(last.scripts) and atom.role != "rule"  # TeX's large symbols have one size
    return is_smaller and is_near and base.right - 0.6 * size < atom.left < last.right + 0.6 * size
