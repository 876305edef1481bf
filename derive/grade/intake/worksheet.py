"""Reads the grading worksheet of Moodle, or the gradebook of Canvas, and finds each submission's rows in it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from derive.errors import InputError
from derive.grade.intake import limits
from derive.grade.intake.platforms import Platform, Sender, name_words

BOM = "\ufeff"  # Excel needs it to know UTF-8
_HEADER_WITHIN = 20  # rows
_PARTICIPANT = re.compile(r"\D*(\d+)(?:[.,]0+)?")
_ASSIGNMENT = re.compile(r".*\(\d+\)", re.DOTALL)
# Moodle heads its columns in the language of the site.
_IDENTIFIER = ("identifier", "identifiant")
_GRADE = ("grade", "note")
_MAXIMUM = ("maximum grade", "note maximale")
_COMMENT = ("feedback comments", "feedback par commentaires")
_CHANGEABLE = ("grade can be changed", "la note peut être modifiée")
_NAME = ("full name", "nom complet")
_TEAM = ("group", "groupe")
_SCALE = ("scale", "barème")


@dataclass(frozen=True)
class Student:
    id: str  # as an override names them
    name: str
    row: int
    maximum: float | None = None
    team: str = ""
    is_locked: bool = False


@dataclass(frozen=True)
class Worksheet:
    platform: Platform
    start: str  # the byte-order mark, if the platform wrote one
    rows: list[list[str]]  # the header first
    separator: str
    students: Mapping[str, Student]  # by the platform's number for them
    grade: int  # the column
    comment: int | None = None
    scale: Sequence[str] = ()  # the labels, lowest first, if grades are not numbers

    def students_of(self, senders: Sequence[Sender]) -> dict[str, list[Student]]:
        """The students who get each sender's mark, by the sender's id. A sender with none is left out.

        A Moodle team's folder carries the id of its group, which may equal any participant's number. So a team is
        found by its name, and a number is trusted only where the names bear it out.
        """
        senders = [each for each in senders if each.platform == self.platform]
        numbered = {each: self.students[each.id] for each in senders if each.id in self.students}
        if self.platform == "canvas":
            return {sender.id: [student] for sender, student in numbered.items()}
        teams = defaultdict(list)
        for student in self.students.values():
            if student.team:
                teams[name_words(student.team)].append(student)
        named = {sender: student for sender, student in numbered.items() if self._is_named(sender, student)}
        trusted = numbered if not teams and 2 * len(named) > len(numbered) else named
        found = {sender.id: [student] for sender, student in trusted.items() if name_words(sender.name) not in teams}
        folders = Counter(name_words(each.name) for each in senders)
        for sender in senders:
            members = teams.get(name_words(sender.name), [])
            if len({each.team for each in members}) == 1 and folders[name_words(sender.name)] == 1:
                found[sender.id] = members
        return found

    def _is_named(self, sender: Sender, student: Student) -> bool:
        """Under blind marking, a folder is named as the sheet's `Identifier` is."""
        folder, listed = set(name_words(sender.name)), set(name_words(student.name))
        identifier = set(name_words(self.rows[student.row][_column(self.rows[0], _IDENTIFIER) or 0]))
        return listed <= folder or (folder <= listed and not student.team) or folder == identifier - {sender.id}


def read_worksheet(data: bytes, column: str | None) -> Worksheet:
    """`column` names the one to fill in, where there is a choice. Raises InputError."""
    from derive.sheets.grids import grids  # it brings in NumPy

    if len(data) > limits.WORKSHEET_BYTES:
        raise InputError(f"the file is over the size limit of {limits.WORKSHEET_BYTES // 10**6} MB")
    start = BOM * data.startswith(BOM.encode())
    for grid in (grid for readings in grids(data, None) for grid in readings):
        for at, (_, cells) in enumerate(islice(grid.rows(), _HEADER_WITHIN)):
            header = [_folded(_text(cell)) for cell in cells]
            is_canvas = "id" in header and ("student" in header or "lastname" in header)
            if is_canvas or set(header) & set(_IDENTIFIER):
                rows = [[_text(cell) for cell in row] for _, row in islice(grid.rows(), at, None)]
                rows = [row + [""] * (len(header) - len(row)) for row in rows if any(map(str.strip, row))]
                return (_canvas if is_canvas else _moodle)(start, rows, grid.separator or ",", column)
    raise InputError(
        "this is neither a Moodle worksheet (with `Identifier`) nor a Canvas one (with `Student` and `ID`)"
    )


def _text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def _column(header: Sequence[str], names: Sequence[str]) -> int | None:
    return next((at for at, name in enumerate(header) if _folded(name) in names), None)


def number_in(cell: str) -> float | None:
    from derive.sheets.cells import lone_number  # it brings in NumPy

    value = lone_number(cell)
    return value if value is not None and 0 <= value < math.inf else None


def _rows_by_id(rows: list[list[str]], column: int) -> dict[str, int]:
    students: dict[str, int] = {}
    for at, row in enumerate(rows):
        if at and (found := _PARTICIPANT.fullmatch(row[column].strip())) and students.setdefault(found[1], at) != at:
            raise InputError(f"two rows have the id {found[1]}")
    if not students:
        raise InputError(f"the column `{rows[0][column]}` has no ids")
    return students


def _maximum(cell: str, where: str) -> float:
    if not (value := number_in(cell)):
        raise InputError(f"{where} is `{cell}`, not a number of points: marks cannot be scaled to it")
    return value


def _cell(rows: list[list[str]], at: int, names: Sequence[str]) -> str:
    column = _column(rows[0], names)
    return "" if column is None else rows[at][column].strip()


def _moodle(start: str, rows: list[list[str]], separator: str, column: str | None) -> Worksheet:
    header = rows[0]
    grade = _column(header, [_folded(column)] if column else _GRADE)
    if grade is None:
        raise InputError(f"there is no column `{column or 'Grade'}`; name the one to fill with --column")
    most, numbered = _column(header, _MAXIMUM), _rows_by_id(rows, _column(header, _IDENTIFIER) or 0)
    students = {
        key: Student(
            id=key if _column(header, _TEAM) is None else _cell(rows, at, _IDENTIFIER),  # a number may be a team's
            name=_cell(rows, at, _NAME),
            row=at,
            maximum=None if most is None else _maximum(rows[at][most], f"`{header[most]}` for {key}"),
            team=_cell(rows, at, _TEAM),
            is_locked=_folded(_cell(rows, at, _CHANGEABLE)) in ("no", "non"),
        )
        for key, at in numbered.items()
    }
    scale = [label.strip() for label in _cell(rows, min(numbered.values()), _SCALE).splitlines()]
    if _column(header, _SCALE) is not None and len(scale) < 2:
        raise InputError("the column `Scale` must list its labels, one a line, as Moodle wrote it")
    return Worksheet("moodle", start, rows, separator, students, grade, _column(header, _COMMENT), scale)


def _canvas(start: str, rows: list[list[str]], separator: str, column: str | None) -> Worksheet:
    assignments = {at: title for at, title in enumerate(rows[0]) if _ASSIGNMENT.fullmatch(title.strip())}
    wanted = _folded(column or "")
    chosen = [
        at for at, title in assignments.items() if wanted in ("", _folded(title), _folded(title.rpartition("(")[0]))
    ]
    if len(chosen) != 1:
        raise InputError(
            f"name the assignment with --column; the sheet has: {'; '.join(assignments.values()) or 'none'}"
        )
    possible = [row[chosen[0]] for row in rows if "points possible" in map(_folded, row)]
    maximum = _maximum(possible[0], "`Points Possible`") if possible else None
    students = {}
    for key, at in _rows_by_id(rows, _column(rows[0], ["id"]) or 0).items():
        name = ", ".join(filter(None, (_cell(rows, at, [title]) for title in ("student", "lastname", "firstname"))))
        students[key] = Student(key, name, at, maximum)
    return Worksheet("canvas", start, rows, separator, students, chosen[0])
