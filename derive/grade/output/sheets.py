"""Marks as CSV, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from html import escape

from derive.grade.intake.worksheet import BOM, Worksheet, number_in
from derive.grade.marks.register import Register
from derive.grade.phrases import number, phrase
from derive.text import printable

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"-?[\d.,]*|[+-]+")  # Moodle writes a dash for no date, and a scale may run from -- to ++


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    """The rows as CSV. A row is quoted if a spreadsheet that expects another separator could split a cell of it."""
    text = io.StringIO()
    for row in rows:
        cells = [_inert(cell) for cell in row]
        is_risky = any(re.search(r"[;,\t]", cell) for cell in cells)
        csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if is_risky else csv.QUOTE_MINIMAL).writerow(cells)
    return text.getvalue()


def _inert(cell: str) -> str:
    cell = "\n".join(map(printable, cell.splitlines()))
    return "'" + cell if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def marks_csv(register: Register) -> str:
    header = (
        "id",
        "name",
        "path",
        "outcome",
        "score",
        "max_score",
        "overridden",
        "late",
        "comment",
        "feedback",
        "files",
    )
    rows = (
        (
            row.sender.id,
            row.sender.name,
            row.path,
            row.outcome,
            "" if row.score is None else number(row.score),
            number(register.exercise.max_score),
            "yes" if row.override else "",
            "yes" if row.sender.is_late else "",
            row.comment,
            f"feedback/{row.page}",
            "; ".join(row.handed_in),
        )
        for row in register.rows
    )
    return BOM + csv_text([header, *rows])


def filled(sheet: Worksheet, register: Register) -> tuple[str, list[str]]:
    """The sheet as CSV, and notes. A grade that is already there was a person's, so only an override replaces it."""
    rows, lang, most = [list(row) for row in sheet.rows], register.lang, register.exercise.max_score
    joined = sheet.students_of([row.sender for row in register.rows if row.path])
    marked = {student.row: row for row in register.rows for student in joined.get(row.sender.id, ())}
    on_paper = {row.sender.id: row for row in register.rows if not row.path}
    marked |= {each.row: on_paper[each.id] for each in sheet.students.values() if each.id in on_paper}
    has_commas = any(re.fullmatch(r"\d+,\d+", cell.strip()) for row in rows for cell in row)
    notes = _notes_on_scaling(sheet, most, lang)
    for student in sheet.students.values():
        row, cells = marked.get(student.row), rows[student.row]
        if row is None:
            notes.append(phrase("missing", lang, student.id))
        elif row.score is not None:
            points = round(row.score * (student.maximum or most) / most, 2)
            grade = sheet.scale[int(row.score / most * (len(sheet.scale) - 1) + 0.5)] if sheet.scale else number(points)
            present = cells[sheet.grade].strip()
            if student.is_locked or (present and not row.override):
                if present != grade and number_in(present) != points:
                    notes.append(phrase("kept", lang, student.id, present or "-", grade))
                continue
            cells[sheet.grade] = grade.replace(".", ",") if has_commas and not sheet.scale else grade
            if sheet.comment is not None and row.comment and not cells[sheet.comment].strip():
                cells[sheet.comment] = escape(row.comment, quote=False)  # Moodle shows the cell as HTML
    strangers = (row.sender.id for row in register.rows if row.path and row.sender.id not in joined)
    notes += [phrase("not in sheet", lang, key) for key in strangers]
    return sheet.start + csv_text(rows, sheet.separator), notes


def _notes_on_scaling(sheet: Worksheet, most: float, lang: str) -> list[str]:
    if sheet.scale:
        step = most / (len(sheet.scale) - 1)
        bounds = (f"{label} ≥ {number(max(at - 0.5, 0) * step, lang)}" for at, label in enumerate(sheet.scale))
        return [phrase("scale", lang, "; ".join(bounds))]
    return [] if any(each.maximum for each in sheet.students.values()) else [phrase("unscaled", lang, number(most))]
