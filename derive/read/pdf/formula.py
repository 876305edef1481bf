"""Writes one row of atoms as LaTeX."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from derive import messages
from derive.read.glyphs import spell
from derive.read.pdf.atoms import THIN_SPACE, WIDE_SPACE, Atom, UnreadableError
from derive.read.pdf.rows import Item, rows_of

_FUNCTIONS = re.compile("arg|(?:arc)?(?:sin|cos|tan)h?|det|dim|exp|inf|ker|lim|ln|log|max|min|sup|Pr")
_OPERATORS = re.compile("argm(?:ax|in)|[cC]o(?:rr|v)|diag|rank|rg|si?gn|softmax|[tT]r(?:ace)?|[vV]ar|vec")
_FONTS = {
    "roman": r"\mathrm",
    "bold": r"\mathbf",
    "bold italic": r"\boldsymbol",
    "sans": r"\mathsf",
    "typewriter": r"\mathtt",
    "bold maths": r"\boldsymbol",
    "calligraphic": r"\mathcal",
    "blackboard": r"\mathbb",
    "fraktur": r"\mathfrak",
}
_ACCENTS = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u0308": r"\ddot",
    "\u030c": r"\check",
    "\u20d7": r"\vec",
}
_ESCAPED = {"{": r"\{", "}": r"\}", "%": r"\%", "#": r"\#", "&": r"\&", "$": r"\$", "_": r"\_", "∖": r"\setminus"}


def is_function(word: str) -> bool:
    return bool(_FUNCTIONS.fullmatch(word) or _OPERATORS.fullmatch(word))


def latex_of(atoms: Sequence[Atom]) -> str:
    """Raises UnreadableError unless the atoms are one row, in which every one has a known meaning."""
    rows = rows_of(atoms)
    if len(rows) != 1:
        raise UnreadableError(messages.PDF_UNCLEAR_LAYOUT)
    return row_latex(rows[0])


def row_latex(items: Sequence[Item]) -> str:
    """Raises UnreadableError. Brackets with a wide space between their entries are a matrix of one row."""
    _check(items)
    words = words_of(items)
    pieces: list[str] = []
    opened: list[int] = []
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else None, words[at + 1] if at + 1 < len(words) else None
        if before:
            pieces.append(_separator(before, word, is_bracketed=bool(opened)))
        if word[0].base.role == "close" and opened and " & " in pieces[(start := opened.pop()) :]:
            pieces[start:] = [rf"\begin{{matrix}}{''.join(pieces[start:])}\end{{matrix}}"]
        pieces.append(_word_latex(before, word, after) + _scripts_latex(word[-1]))
        if word[0].base.role == "open":
            opened.append(len(pieces))
    return "".join(r" \quad " if piece == " & " else piece for piece in pieces).replace(r" } \text{ ", " ")


def _check(items: Sequence[Item]) -> None:
    for item in items:
        if problem := next((each.problem for each in item.atoms if each.problem), ""):
            raise UnreadableError(problem)
        if item.base.role == "open" and item.scripts:
            raise UnreadableError(messages.PDF_UNCLEAR_LAYOUT)
        if item.base.role in ("accent", "root", "piece", "rule", "brace") or item.base.text == "\u0338":
            raise UnreadableError(messages.PDF_UNCLEAR_LAYOUT)
    for one, other in pairwise(items):
        if one.base.right - other.base.left > 0.45 * one.base.size or other.base.left < one.base.left:
            raise UnreadableError(messages.PDF_OVERLAP)


def words_of(items: Sequence[Item]) -> list[list[Item]]:
    """Each item alone, except that letters of one font of text which touch are together."""
    words: list[list[Item]] = []
    for item in items:
        last = words[-1][-1] if words else None
        is_letter = item.base.role == "letter" and item.base.is_text and not is_greek(item.base)
        is_alike = last and last.base.role == "letter" and last.base.style == item.base.style
        if (
            last
            and is_letter
            and is_alike
            and not (last.scripts or is_greek(last.base))
            and last.space_before(item) < 0.12
        ):
            words[-1].append(item)
        else:
            words.append([item])
    return words


def is_greek(atom: Atom) -> bool:
    return "Α" <= atom.text[:1] <= "ϵ"


def spelling(items: Sequence[Item]) -> str:
    """As prose, without scripts."""
    letters = (
        each.base.text.replace("ı", "i") + each.base.accent if each.base.accent else each.base.text for each in items
    )
    return unicodedata.normalize("NFKC", "".join(letters))


def as_text(words: str) -> str:
    return r"\text{" + re.sub(r"[\\{}$%#&_^~]", " ", words) + "}"


def _is_upright(word: Sequence[Item] | None) -> bool:
    base = word[0].base if word else None
    return bool(base and base.role == "letter" and base.style in ("roman", "bitmap") and not is_greek(base))


def _separator(before: Sequence[Item], word: Sequence[Item], *, is_bracketed: bool) -> str:
    last, base, space = before[-1].base, word[0].base, before[-1].space_before(word[0])
    if space > WIDE_SPACE and not last.is_sign:
        if base.role == "relation":  # alignment may set it apart
            return r" \quad " if space > 1.9 else " "
        is_entry = is_bracketed and last.role not in ("punctuation", "open") and base.role != "close"
        return " & " if is_entry else r" \quad " if space > 1.4 or base.role != "binary" else " "
    if {last.role, base.role} <= {"digit", "punctuation"} and not before[-1].scripts:
        return "" if space < 0.1 else r" \, " if last.role == base.role == "digit" else " "
    return "" if last.text + base.text in (":=", "=:") or last.text in ("(", "[") or base.role == "close" else " "


def _word_latex(before: Sequence[Item] | None, word: Sequence[Item], after: Sequence[Item] | None) -> str:
    base = word[0].base
    spaces = (before[-1].space_before(word[0]) if before else 0, word[-1].space_before(after[0]) if after else 0)
    if (
        base.text == "|"
        and before
        and after
        and min(spaces) > 0.25
        and not (before[-1].base.is_sign or after[0].base.is_sign)
    ):
        return "|" if word[0].scripts else r"\mid"
    if not _is_upright(word):
        return " ".join(_atom_latex(each.base) for each in word)
    text = spelling(word)
    if _FUNCTIONS.fullmatch(text):
        return "\\" + text
    is_applied = after and after[0].base.role == "open" and spaces[1] < THIN_SPACE
    if _OPERATORS.fullmatch(text) or (len(text) > 1 and is_applied and text.isascii()):
        return rf"\operatorname{{{text}}}"
    is_in_phrase = any(
        _is_upright(each) and space > THIN_SPACE for each, space in zip((before, after), spaces, strict=True)
    )
    if len(word) == 1 and not is_in_phrase:
        return _atom_latex(base)
    left, right = (" " * (space > THIN_SPACE) for space in spaces)
    return as_text(left + text + right)


def _atom_latex(atom: Atom) -> str:
    if atom.style == "built":
        latex = atom.text
    elif atom.style == "bitmap" and atom.role in ("letter", "digit"):
        raise UnreadableError(messages.PDF_BITMAP_FONT)
    elif atom.text in ("", "\\", "^", "~"):
        raise UnreadableError(messages.PDF_UNKNOWN_SYMBOL)
    else:
        latex = _ESCAPED.get(atom.text) or re.sub(r" ?([{}]) ?", r"\1", " ".join(spell(atom.text)))
        is_bold = atom.style.startswith("bold")
        if is_greek(atom):
            latex = rf"\boldsymbol{{{latex}}}" if is_bold else latex
        elif atom.style in _FONTS and (
            atom.role == "letter" or (atom.role == "digit" and (is_bold or not atom.is_text))
        ):
            latex = f"{_FONTS[atom.style]}{{{latex}}}"
    for accent in atom.accent:
        if accent not in _ACCENTS:
            raise UnreadableError(messages.PDF_UNKNOWN_ACCENT)
        latex = f"{_ACCENTS[accent]}{{{latex}}}"
    return latex


def _scripts_latex(item: Item) -> str:
    """One kind of script is drawn whole before the other."""
    base, scripts = item.base, item.scripts
    if not scripts:
        return ""
    # A script's own scripts stay on its side of the axis, or very nearly so.
    heights = [(each.axis - base.axis) / base.size for each in scripts]
    is_raised = heights[0] > 0
    turn = next(
        (at for at, height in enumerate(heights) if (height < -0.12 if is_raised else height > 0.12)), len(scripts)
    )
    upper, lower = (scripts[:turn], scripts[turn:]) if is_raised else (scripts[turn:], scripts[:turn])
    primes = next((at for at, each in enumerate(upper) if each.text not in ("′", "″")), len(upper))
    latex = "".join("'" if each.text == "′" else "''" for each in upper[:primes])
    latex += f"^{{{latex_of(upper[primes:])}}}" if upper[primes:] else ""
    return (f"_{{{latex_of(lower)}}}" if lower else "") + latex
