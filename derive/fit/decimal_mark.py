"""Which decimal mark a table uses, and the refusal of numbers that depend on a mark that nothing shows."""

import re
from collections.abc import Sequence

from derive.errors import InputError
from derive.sheets.cells import Cell, DecimalMark, evident_mark, folded, is_ambiguous, spelled
from derive.sheets.grids import NumberedRow
from derive.text import shown

_HUNDREDS = re.compile(r"[+-]?\d{3}")


def decimal_mark(rows: list[NumberedRow], chosen: Sequence[int], separator: str | None) -> DecimalMark | None:
    """The chosen columns decide, or else the others. Where nothing does, raises InputError on a cell like 1.200."""
    mark = evident_mark(cells[index] for _, cells in rows for index in chosen)
    mark = mark or evident_mark(cell for _, cells in rows for cell in cells)
    if mark is not None:
        return mark
    doubtful = [
        (line, index, cell)
        for line, cells in rows
        for index in chosen
        if isinstance(cell := cells[index], str) and ("," in cell or "." in cell) and is_ambiguous(cell)
    ]
    if separator == ",":
        # Commas between cells go with decimal points, unless a column shows otherwise.
        columns = {index for _, index, _ in doubtful}
        grouped = {index for index in columns if _groups_thousands([cells[index] for _, cells in rows])}
        doubtful = [(line, index, cell) for line, index, cell in doubtful if "," in cell or index in grouped]
    if doubtful:
        line, _, cell = doubtful[0]
        raise InputError(
            f"line {line}: '{shown(cell)}' may have a decimal mark or a thousands separator; "
            "pass --decimal point or --decimal comma"
        )
    return None


def _groups_thousands(column: list[Cell]) -> bool:
    """As with 1.200 beside 950: a program that pads decimals with zeros would have written 950.000."""
    texts = set(map(spelled, column))
    padded = any("." in text and text.endswith("0") for text in texts)
    return padded and any(_HUNDREDS.fullmatch(folded(text)) for text in texts)
