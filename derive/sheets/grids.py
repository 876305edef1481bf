"""A file as the grids of cells that it may hold: one for each sheet of a workbook, or each separator of a text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from derive.errors import InputError
from derive.read.files import decode
from derive.read.limits import FILE_BYTES
from derive.sheets import limits
from derive.sheets.cells import Cell, folded
from derive.text import first_few, shown

NumberedRow = tuple[int, Sequence[Cell]]  # with the number of its line, from 1

_SEPARATORS = ",;\t|"
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Iterator[NumberedRow]]
    height: int
    separator: str | None = None
    sheet: str | None = None
    utf8: bytes = field(default=b"", repr=False)


def grids(data: bytes, sheet: str | None) -> Iterator[Sequence[Grid]]:
    """For each sheet in turn, the ways to read it. The content decides the format, never the file's name."""
    if len(data) > FILE_BYTES:
        raise InputError(f"the file is over the size limit of {FILE_BYTES // 10**6} MB")
    if data.startswith((_ZIP, _OLD_EXCEL)):
        yield from ([grid] for grid in _workbook_grids(data, sheet))
    elif sheet is not None:
        raise InputError("--sheet needs a workbook, and this file is text")
    else:
        yield _text_grids(data)


def _text_grids(data: bytes) -> list[Grid]:
    try:
        utf8 = decode(data).encode()
    except InputError:
        raise InputError("this is a binary file, not CSV, TSV or XLSX") from None
    height = max(utf8.count(b"\n"), utf8.count(b"\r")) + 1
    return [Grid(partial(_text_rows, utf8, separator), height, separator, utf8=utf8) for separator in _SEPARATORS]


def _text_rows(utf8: bytes, separator: str) -> Iterator[NumberedRow]:
    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")
    # The added line comes back as an empty row, unless an open quote has swallowed it with the rest of the file.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    line = 1
    row: NumberedRow = (line, [])
    try:
        for cells in reader:
            row = line, cells
            yield row
            line = reader.line_num + 1
    except csv.Error:
        limit = f"{csv.field_size_limit():,}"
        raise InputError(f"line {line}: a cell is over the limit of {limit} characters; is a quote open?") from None
    if row[1]:
        raise InputError(f"line {row[0]}: a quote is opened and never closed")


def _workbook_grids(data: bytes, wanted: str | None) -> Iterator[Grid]:
    try:
        if data.startswith(_ZIP):
            _check_unpacked_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in workbook.sheet_names if wanted is None or folded(name) == folded(wanted)]
        if wanted is not None and not names:
            sheets = first_few([shown(name) for name in workbook.sheet_names])
            raise InputError(f"there is no sheet '{shown(wanted)}'; the sheets are {sheets}")
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height:
                yield Grid(partial(_sheet_rows, sheet), sheet.height, sheet=name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"the workbook is damaged, protected or not a spreadsheet ({shown(str(error))})") from None


def _check_unpacked_size(data: bytes) -> None:
    """Raises InputError past a limit. A sheet is loaded whole, so one cell in a far corner could exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(f"the workbook unpacks to over the limit of {limits.UNPACKED_BYTES // 10**6} MB")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = _DIMENSION.search(part.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.CELLS:
                cell = (corner[1] + corner[2]).decode()
                raise InputError(f"a sheet reaches cell {shown(cell)}, over the limit of {limits.CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return int(sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))))


def _sheet_rows(sheet: CalamineSheet) -> Iterator[NumberedRow]:
    for line, values in enumerate(sheet.iter_rows(), start=1):
        yield line, [value if isinstance(value, float) else str(value) for value in values]
