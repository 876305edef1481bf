"""The printed lines of a page, without its number and those of its equations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derive import messages
from derive.read.pdf.atoms import Atom
from derive.read.pdf.formula import spelling
from derive.read.pdf.pages import Page
from derive.read.pdf.rows import Item, rows_of
from derive.read.pdf.stacks import build_stacks
from derive.read.pdf.symbols import join_symbols

_EQUATION_NUMBER = re.compile(r"\((?:[A-Z]?[\d.]*\d[a-z]?′?|[A-Z]{1,3}|[∗⋆†*]+)\)")
_PAGE_NUMBER = re.compile(r"(?i)(?:page)?\d+(?:(?:/|of|sur)\d+)?")
_LONGEST_NUMBER = 9  # characters


@dataclass
class TextLine:
    page: Page
    items: list[Item]

    @property
    def left(self) -> float:
        return self.items[0].base.left

    @property
    def right(self) -> float:
        return self.items[-1].right

    @property
    def top(self) -> float:
        return max(atom.top for item in self.items for atom in item.atoms)

    @property
    def bottom(self) -> float:
        return min(atom.bottom for item in self.items for atom in item.atoms)

    @property
    def size(self) -> float:
        return max(item.base.size for item in self.items)

    @property
    def has_symbols(self) -> bool:
        return any(not item.base.is_text or item.base.is_sign for item in self.items)

    def doubt(self, problem: str) -> None:
        """Make its formulas unreadable."""
        for item in self.items:
            if not item.base.is_text or item.base.is_sign:
                item.base = replace(item.base, problem=item.base.problem or problem)


def lines_of(page: Page) -> list[TextLine]:
    atoms = build_stacks(join_symbols(page.atoms))
    rules = [atom for atom in atoms if atom.role == "rule"]
    rows = map(_without_number, rows_of([atom for atom in atoms if atom.role != "rule"]))
    lines = [TextLine(page, row) for row in rows if row]
    if len(lines) > 1 and _is_page_number(lines[-1], lines[-2]):
        lines.pop()
    for one, other in pairwise(lines):
        if min(one.top, other.top) - max(one.bottom, other.bottom) > 0.15 * min(one.size, other.size):
            one.doubt(messages.PDF_UNCLEAR_LAYOUT)
            other.doubt(messages.PDF_UNCLEAR_LAYOUT)
    for line in (line for line in lines if rules and line.has_symbols):
        if _is_near_a_rule(line, rules):
            line.doubt(messages.PDF_UNCLEAR_RULE)
    return lines


def _without_number(row: list[Item]) -> list[Item]:
    for start in range(max(len(row) - _LONGEST_NUMBER, 0), len(row)):
        is_apart = row[start - 1].space_before(row[start]) > 0.9 if start else row[0].base.left > 25 * row[0].base.size
        is_plain = all(not each.scripts and (each.base.is_text or each.base.role != "letter") for each in row[start:])
        is_operand = start and row[start - 1].base.is_sign
        if is_apart and is_plain and not is_operand and _EQUATION_NUMBER.fullmatch(spelling(row[start:])):
            return row[:start]
    return row


def _is_page_number(line: TextLine, above: TextLine) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(spelling(line.items))) and above.bottom - line.top > line.size


def _is_near_a_rule(line: TextLine, rules: Sequence[Atom]) -> bool:
    """Those of a heading, a table or the footnotes are long, and do not cross the line."""
    top, bottom, size = line.top, line.bottom, line.size
    for rule in rules:
        length = rule.right - rule.left
        reach = 0.5 * size if 0.7 * size < length < line.page.width / 5 else -0.1 * size
        is_near = bottom - reach < rule.axis < top + reach and rule.left < line.right and line.left < rule.right
        if is_near and (length > 0.7 * size or not _is_underscore(rule, line)):
            return True
    return False


def _is_underscore(rule: Atom, line: TextLine) -> bool:
    return abs(line.items[0].base.axis - 0.25 * line.size - rule.axis) < 0.1 * line.size
