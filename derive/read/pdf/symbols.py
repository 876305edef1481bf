"""Joins the glyphs that TeX draws for one symbol: tall brackets, long arrows, dots, and letters with their accents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise

from derive import messages
from derive.read.pdf.atoms import Atom, UnreadableError, built, middle_of
from derive.read.pdf.characters import role_of
from derive.read.pdf.formula import latex_of

# A stack of pieces, by those in it that are not mere extension.
_STACKS = {
    "⎛⎝": "(", "⎞⎠": ")", "⎡⎣": "[", "⎤⎦": "]", "⎧⎨⎩": "{", "⎫⎬⎭": "}", "⎣": "⌊", "⎦": "⌋", "⎡": "⌈", "⎤": "⌉",
    "⏐": "|", "|": "|", "║": "‖", "‖": "‖", "⎷": "√",
}  # fmt: skip
_BRACES = {"╰╮╭╯": "⏟", "╭╯╰╮": "⏞"}
_OVERLAPPING = {
    "=⇒": "⟹", "⇐=": "⟸", "⇐⇒": "⟺", "−→": "⟶", "−⟶": "⟶", "←−": "⟵", "↦→": "↦", "↦⟶": "↦",
    "\u0338=": "≠", "\u0338∈": "∉", "/∈": "∉", "∈/": "∉", "∼=": "≅",
}  # fmt: skip
_NEARBY = 30  # atoms
_WIDE_ACCENTS = {"\u0302": r"\widehat", "\u0303": r"\widetilde"}


def join_symbols(atoms: Sequence[Atom]) -> list[Atom]:
    return _with_accents(
        _with_dots(_with_overlaps(_with_braces(_with_row_sizes(_with_stacks(_without_overstrikes(atoms))))))
    )


def _without_overstrikes(atoms: Sequence[Atom]) -> list[Atom]:
    r"""`\pmb` makes a symbol bold by drawing it three times."""
    kept: list[Atom] = []
    for atom in atoms:
        last = kept[-1] if kept and kept[-1].text == atom.text and atom.role != "rule" else None
        if last and max(abs(last.left - atom.left), abs(last.axis - atom.axis)) < 0.08 * atom.size:
            kept[-1] = replace(last, style="bold maths" if last.style == "maths" else last.style)
        else:
            kept.append(atom)
    return kept


def _with_row_sizes(atoms: Sequence[Atom]) -> list[Atom]:
    """The font of a sum or a tall bracket says little of its row's size, so it takes that of the letters beside it."""

    def resized(at: int, atom: Atom) -> Atom:
        near = atoms[max(at - _NEARBY, 0) : at + _NEARBY]
        sizes = (each.size for each in near if not each.is_centred and abs(each.axis - atom.axis) < 0.06 * each.size)
        return replace(atom, size=max(sizes, default=atom.size))

    return [resized(at, atom) if atom.is_centred and atom.role != "rule" else atom for at, atom in enumerate(atoms)]


def _symbol(text: str, parts: Sequence[Atom], like: Atom) -> Atom:
    return replace(built(text, parts, like, role_of(text)), style="maths")


def _with_stacks(atoms: Sequence[Atom]) -> list[Atom]:
    groups: list[list[Atom]] = []
    for atom in atoms:
        if groups and _is_stacked(groups[-1][-1], atom):
            groups[-1].append(atom)
        else:
            groups.append([atom])
    return [_stack(group) if len(group) > 1 else group[0] for group in groups]


def _is_stacked(one: Atom, other: Atom) -> bool:
    are_pieces = one.role == other.role and one.role in ("piece", "bar")
    do_touch = max(one.bottom, other.bottom) - min(one.top, other.top) < 0.1 * one.size
    return are_pieces and do_touch and abs(one.left - other.left) < 0.02 * one.size and one.axis != other.axis


def _stack(pieces: Sequence[Atom]) -> Atom:
    text = _STACKS.get("".join(sorted({each.text for each in pieces} - set("⎪⎜⎟⎢⎥"))), "")
    whole = _symbol(text, pieces, pieces[0])
    problem = whole.problem or ("" if text else messages.PDF_UNKNOWN_TALL_SYMBOL)
    return replace(whole, axis=(whole.top + whole.bottom) / 2, is_centred=True, problem=problem)


def _with_braces(atoms: Sequence[Atom]) -> list[Atom]:
    """A horizontal brace is four tips, with a rule or a row of dashes between each outer pair."""
    joined, at = [], 0
    while at < len(atoms):
        end = at + 1
        if atoms[at].role == "piece":
            following = (
                each for each in range(at, len(atoms)) if atoms[each].top - atoms[each].bottom > 0.15 * atoms[at].size
            )
            tips = list(islice(following, 4))
            if text := _BRACES.get("".join(atoms[each].text for each in tips)):
                end = tips[-1] + 1
                joined.append(_symbol(text, [atoms[each] for each in tips], atoms[at]))
        if end == at + 1:
            joined.append(atoms[at])
        at = end
    return joined


def _with_overlaps(atoms: Sequence[Atom]) -> list[Atom]:
    joined: list[Atom] = []
    for atom in atoms:
        while joined and (text := _OVERLAPPING.get(joined[-1].text + atom.text)):
            last = joined[-1]
            if not last.left - 0.5 * atom.size < atom.left < last.right + 0.05 * atom.size:
                break
            if abs(last.axis - atom.axis) > 0.3 * atom.size:
                break
            atom = _symbol(text, [joined.pop(), atom], atom)
        joined.append(atom)
    return joined


def _with_dots(atoms: Sequence[Atom]) -> list[Atom]:
    joined: list[Atom] = []
    for atom in atoms:
        joined.append(atom)
        if atom.text in (".", "⋅") and len(dots := joined[-3:]) == 3 and all(each.text == atom.text for each in dots):
            steps = [(b.left - a.left, a.axis - b.axis) for a, b in pairwise(dots)]
            if all(abs(across) < 0.7 * atom.size and abs(down) < 0.5 * atom.size for across, down in steps):
                across, down = (step > 0.1 * atom.size for step in steps[0])
                text = ("⋱" if across else "⋮") if down else "…" if atom.text == "." else "⋯"
                whole = _symbol(text, dots, atom)
                if text == "⋱":  # its last dot is a point above the baseline
                    whole = replace(whole, axis=whole.axis - 1)
                joined[-3:] = [replace(whole, style=atom.style) if text == "…" else whole]
    return joined


def _with_accents(atoms: Sequence[Atom]) -> list[Atom]:
    """An accent is drawn just before what it stands over, so the list is built from its end."""
    following: list[Atom] = []
    for atom in reversed(atoms):
        covered = _atoms_under(atom, following) if atom.role == "accent" else []
        if covered:
            del following[-len(covered) :]
            atom = _apply_accent(atom, covered)
        following.append(atom)
    return following[::-1]


def _atoms_under(accent: Atom, following: Sequence[Atom]) -> list[Atom]:
    """The atoms under an accent; none if it is not clear which they are. `following` ends with the nearest."""
    near: list[Atom] = []
    for atom in following[:-9:-1]:
        if (
            abs(atom.top - accent.bottom) > accent.size
            or atom.left > accent.right
            or atom.right < accent.left - accent.size
        ):
            break
        near.append(atom)
    if not near:
        return []
    is_narrow = accent.right - accent.left < 0.65 * accent.size
    if abs(near[0].middle - accent.middle) < 0.25 * accent.size or (is_narrow and near[0].right > accent.middle + 0.1):
        return near[:1]
    if is_narrow and len(near) > 1 and near[1].size < near[0].size:  # over a letter and its subscript
        return near[:1]
    is_whole = not is_narrow and abs(middle_of(near) - accent.middle) < 0.2 * accent.size
    return near if is_whole and accent.text in _WIDE_ACCENTS else []


def _apply_accent(accent: Atom, covered: Sequence[Atom]) -> Atom:
    base, problem = covered[0], ""
    if len(covered) == 1:
        return replace(base, accent=base.accent + accent.text, top=max(base.top, accent.top))
    try:
        text = f"{_WIDE_ACCENTS[accent.text]}{{{latex_of(covered)}}}"
    except UnreadableError as error:
        text, problem = "", str(error)
    return replace(built(text, covered, base, problem=problem), top=accent.top)
