"""The pieces of a page: glyphs and rules as they were drawn, and the fractions and the like that are built of them.

Lengths are in points, and heights grow upwards. A tolerance is in ems, that is, a share of the font's size. Every list
of atoms is in the order of drawing, which for TeX is the order of reading: numerator, bar, denominator.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# The first row are fonts of text, which formulas borrow from. A bitmap font does not say what it looks like.
Style = Literal[
    "roman", "bold", "italic", "bold italic", "sans", "typewriter", "bitmap",
    "maths", "bold maths", "calligraphic", "blackboard", "fraktur", "built",
]  # fmt: skip
Role = Literal[
    "letter", "digit", "relation", "binary", "open", "close", "bar", "punctuation", "operator", "other",
    "accent", "root", "piece", "rule", "brace",
]  # fmt: skip

TEXT_STYLES = frozenset({"roman", "bold", "italic", "bold italic", "sans", "typewriter", "bitmap"})
AXIS = 0.25  # the height of a fraction's bar above the baseline
THIN_SPACE = 0.185  # just over TeX's, and under any space between words
WIDE_SPACE = 0.7  # over any space between words, and under the one between columns


class UnreadableError(Exception):
    """These atoms form nothing that we know. The message says why, to the user."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Atom:
    text: str  # Unicode; LaTeX if the style is "built"
    style: Style
    role: Role
    left: float  # with `right`, the room that it takes on the line
    right: float
    bottom: float  # with `top`, its ink
    top: float
    axis: float  # equal for the atoms of one row, apart from scripts
    size: float
    is_centred: bool = False  # it is set about the axis, and may be of any size: a fraction, a sum, a tall bracket
    accent: str = ""  # combining characters, innermost first
    problem: str = ""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_text(self) -> bool:
        return self.style in TEXT_STYLES

    @property
    def is_sign(self) -> bool:
        """Whether it needs an operand after it."""
        return self.role in ("relation", "binary")


def built(text: str, parts: Sequence[Atom], like: Atom, role: Role = "other", problem: str = "") -> Atom:
    """One atom in place of `parts`, which stands on its row as `like` does."""
    return Atom(
        text=text,
        style="built",
        role=role,
        left=left_of(parts),
        right=right_of(parts),
        bottom=min(each.bottom for each in parts),
        top=max(each.top for each in parts),
        axis=like.axis,
        size=like.size,
        is_centred=like.is_centred,
        problem=problem or next((each.problem for each in parts if each.problem), ""),
    )


def left_of(atoms: Sequence[Atom]) -> float:
    return min(each.left for each in atoms)


def right_of(atoms: Sequence[Atom]) -> float:
    return max(each.right for each in atoms)


def middle_of(atoms: Sequence[Atom]) -> float:
    return (left_of(atoms) + right_of(atoms)) / 2
