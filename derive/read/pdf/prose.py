"""Tells the formulas of a line from its words.

Most of a formula is in fonts of its own. But digits, brackets, `log` and a bold X are in the fonts of the text, and so
are all letters where the text is in Times or Palatino. Those are judged by what they touch.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from derive.read.pdf.atoms import THIN_SPACE, WIDE_SPACE
from derive.read.pdf.formula import is_function, is_greek, spelling, words_of
from derive.read.pdf.rows import Item

Kind = Literal["maths", "prose", "either"]

_SUFFIX = re.compile("th|st|nd|rd|s|i?[eè]me|er?")
ORNAMENTS = "•□■✓§¶©†‡"
_LONGEST_PRODUCT = 4  # letters


@dataclass
class Stretch:
    is_maths: bool
    items: list[Item]


@dataclass
class _Word:
    items: list[Item]
    kind: Kind
    text: str
    before: float = 1  # the space on either side, in ems
    after: float = 1

    @property
    def role(self) -> str:
        return self.items[0].base.role

    @property
    def style(self) -> str:
        return self.items[0].base.style

    @property
    def is_sign(self) -> bool:
        return self.kind == "maths" and self.items[0].base.is_sign


def stretches_of(items: Sequence[Item], *, has_italic_variables: bool, begun: Sequence[Item] = ()) -> list[Stretch]:
    """`begun` is the start of a formula that the line before left unfinished."""
    words = [_Word(each, _kind(each), spelling(each)) for each in words_of(items)]
    for one, other in pairwise(words):
        one.after = other.before = one.items[-1].space_before(other.items[0])
    if begun and words[0].role != "punctuation" and (words[0].kind == "either" or len(words[0].text) < 3):
        words[0].kind = "maths"
    variable_styles = ("bold", "bold italic", "sans", *["italic"] * has_italic_variables)
    order = [at for at, word in enumerate(words) if word.kind == "prose"]
    for at in (*order, *reversed(order), *order):  # each decision is evidence for its neighbours
        if words[at].kind == "prose" and _is_in_formula(words, at, variable_styles):
            words[at].kind = "maths"
    unclosed = sum((each.base.role == "open") - (each.base.role == "close") for each in begun)
    if words[0].role == "binary":  # a line of a display that goes on from the one above
        unclosed = len(words)
    for word in words:
        if word.kind == "prose" or unclosed <= 0:
            break
        unclosed += (word.role == "open") - (word.role == "close")
        word.kind = "maths"
    for is_prose, run in groupby(list(words), lambda word: word.kind == "prose"):
        if not is_prose:
            _settle(list(run))
    return [
        Stretch(is_maths, [item for word in run for item in word.items])
        for is_maths, run in groupby(words, lambda word: word.kind == "maths")
    ]


def _kind(word: Sequence[Item]) -> Kind:
    base, scripts = word[0].base, word[-1].scripts
    if base.style == "typewriter" or (base.text and base.text in ORNAMENTS and not scripts):
        return "prose"
    if base.text == "…" and base.is_text:
        return "either"
    if not base.is_text or base.is_sign or base.problem or is_greek(base) or base.role in ("operator", "bar", "accent"):
        return "maths"
    is_footnote = all(each.is_text and each.role == "digit" and each.axis > base.axis for each in scripts)
    if scripts and not (
        is_footnote and (base.role == "punctuation" or (len(word) > 2 and not is_function(spelling(word))))
    ):
        return "maths"
    return "either" if base.role in ("digit", "open", "close") or base.text in ("!", "/") else "prose"


def _neighbour(words: Sequence[_Word], at: int, step: int) -> tuple[_Word | None, float]:
    """The nearest word on one side that is no digit or bracket, and the widest space on the way to it."""
    widest = 0.0
    while 0 <= at + step < len(words):
        widest = max(widest, words[at].after if step > 0 else words[at].before)
        at += step
        if words[at].kind != "either":
            return words[at], widest
    return None, widest


def _is_in_formula(words: Sequence[_Word], at: int, variable_styles: Sequence[str]) -> bool:
    word = words[at]
    (left, left_space), (right, right_space) = _neighbour(words, at, -1), _neighbour(words, at, 1)
    on_left, on_right = (bool(each and each.kind == "maths") for each in (left, right))
    if word.role == "punctuation":
        return _is_formulas_punctuation(words, at, on_left and on_right)
    if word.role != "letter" or word.style == "typewriter":
        return False
    touches = (on_left and left_space < THIN_SPACE) or (on_right and right_space < THIN_SPACE)
    after_sign = at > 0 and words[at - 1].is_sign and word.before < WIDE_SPACE
    before_sign = at + 1 < len(words) and words[at + 1].is_sign
    if word.style in variable_styles and not is_function(word.text):
        if len(word.text) > _LONGEST_PRODUCT and not touches:
            return False
        by_sign = any(
            each and each.is_sign and space < 0.35 for each, space in ((left, left_space), (right, right_space))
        )
        return touches or after_sign or before_sign or by_sign or _is_lone_letter(words, at)
    if is_function(word.text):
        return after_sign or touches or (on_right and right_space < 0.45) or bool(right and is_function(right.text))
    if _SUFFIX.fullmatch(word.text) and on_left and word.before < THIN_SPACE and word.after > THIN_SPACE:
        return False
    if at and words[at - 1].role == "open" and words[at - 1].before > THIN_SPACE and word.after > THIN_SPACE:
        return False  # a remark in brackets
    return touches or (after_sign and words[at - 1].text not in "⇒⟹⇔⟺→∴") or (before_sign and word.text.isupper())


def _is_lone_letter(words: Sequence[_Word], at: int) -> bool:
    """One or two bold or italic letters, among words that are not."""
    word = words[at]
    beside = [words[each] for each in (at - 1, at + 1) if 0 <= each < len(words)]
    is_among_others = all(
        each.style != word.style or each.kind == "maths" or (each.text == "." and each is words[at - 1])
        for each in beside
    )
    is_product = len(word.text) == 2 and not word.text.islower() and word.text not in ("If", "It", "In", "We", "On")
    return (len(word.text) == 1 or is_product) and is_among_others and bool(beside)


def _is_formulas_punctuation(words: Sequence[_Word], at: int, is_between_maths: bool) -> bool:
    if not 0 < at < len(words) - 1:
        return False
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word.text == ":" and (after.text == "=" or before.text == "=") and min(word.before, word.after) < 0.1:
        return True
    if word.text == "." and before.role == after.role == "digit" and word.after < 0.1:
        word.kind = "either"
        return False
    depth = sum((each.role == "open") - (each.role == "close") for each in words[:at])
    if word.text == "," and depth > 0 and word.after < THIN_SPACE + 0.02 and after.kind != "prose" != before.kind:
        return True
    is_spaced_as_maths = word.after < THIN_SPACE + 0.02 or (
        word.text == ":" and word.before > 0.25 and word.style != "bitmap"
    )
    return is_between_maths and word.text != "." and (is_spaced_as_maths or (depth > 0 and word.text != ","))


def _settle(run: list[_Word]) -> None:
    """Decide the digits and brackets of a run between words. Those at its ends may belong to the sentence."""
    while run and _trim(run):
        pass
    for word in run:
        word.kind = "maths"


def _trim(run: list[_Word]) -> bool:
    """Give what stands at one end of `run` to the prose, if it is no part of the formula. Returns whether it did."""
    maths = [at for at, word in enumerate(run) if word.kind == "maths"]
    if not maths:
        cut = range(len(run))
    else:
        partners = _partners(run)
        # A space with no sign beside it, outside every bracket, parts a number or a label from the formula.
        breaks = [
            at
            for at in range(1, len(run))
            if run[at].before > 0.24
            and not (run[at - 1].is_sign or run[at].is_sign or run[at - 1].role == "operator")
            and not (run[at - 1].kind == "maths" and run[at - 1].role == "punctuation")
            and not any(start < at <= end for start, end in partners.items())
        ]
        last = len(run) - 1
        if run[0].kind == "either" and run[0].role in ("open", "close") and 0 not in partners and not run[last].is_sign:
            cut = range(1)
        elif run[last].kind == "either" and run[last].role in ("open", "close") and last not in partners.values():
            cut = range(last, last + 1)
        elif early := [at for at in breaks if at <= maths[0] and (run[at - 1].role == "close" or run[at].before > 0.3)]:
            cut = range(early[-1])
        elif late := [at for at in breaks if at > maths[-1] and run[at].before > 0.3]:
            cut = range(late[0], last + 1)
        elif partners.get(0) == last and run[last].kind == "either" and any(word.role == "relation" for word in run):
            cut = range(1)
        else:
            return False
    for word in run[cut.start : cut.stop]:
        word.kind = "prose"
    del run[cut.start : cut.stop]
    return True


def _partners(run: Sequence[_Word]) -> dict[int, int]:
    """The position of the bracket that closes each opening one."""
    opened, partners = [], {}
    for at, word in enumerate(run):
        if word.role == "open":
            opened.append(at)
        elif word.role == "close" and opened:
            partners[opened.pop()] = at
    return partners
