"""A class's folder of results, opened to add marks to it or to settle one."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from derive.errors import InputError
from derive.grade.intake.worksheet import read_worksheet
from derive.grade.marks.overrides import Override, parse_overrides, read_overrides, template, with_override
from derive.grade.marks.record import Record
from derive.grade.marks.register import Register, register_of
from derive.grade.output import folder as files
from derive.grade.output import returns, sheets
from derive.grade.phrases import phrase
from derive.read.files import decode, load


def results_of(record: Record, overrides: Mapping[str, Override]) -> tuple[Register, str | None]:
    """The register, and the platform's sheet filled in from it, if the record has one."""
    sheet = read_worksheet(record.worksheet, record.column) if record.worksheet else None
    register = register_of(record, overrides, sheet)
    text, notes = sheets.filled(sheet, register) if sheet else (None, [])
    return register.noting([*notes, *returns.notes(register)]), text


def publish(
    folder: Path,
    record: Record,
    overrides: Mapping[str, Override],
    extra: Mapping[str, files.Content],
    *,
    in_full: bool = True,
) -> Register:
    """Save the record, all that is made from it, and the `extra` files, by their paths from `folder`."""
    register, sheet = results_of(record, overrides)
    kept = files.save(folder, record, register, sheet, extra, in_full=in_full)
    return register.noting([phrase("edited", record.lang, name) for name in kept])


class ResultsFolder:
    """Each call reads the folder afresh, since a run or an editor may have changed it. All raise InputError."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def register(self) -> Register:
        record = self._record()
        return results_of(record, self._overrides(record))[0]

    def settle(self, key: str, score: float | None, comment: str = "", work: str | None = None) -> Register:
        """Give `key` this mark, or with no score, its automatic one. An unknown `key` is work handed in on paper.

        `work` is the digest of the files that the teacher read; by default, of those that were last marked.
        """
        record, key = self._record(), key.strip()
        exercise, earlier, file = record.exercise, self._overrides(record).get(key), self._file(record)
        if not key:
            raise InputError("the id is empty")
        if score is None and earlier is None:
            raise InputError(f"there is no override for {key}")
        if score is not None and not 0 <= score <= exercise.max_score:
            raise InputError(f"the score must be from 0 to {exercise.max_score:g}")
        if work is None:
            work = next((each.mark.work for each in record.marked if each.sender.id == key), "")
        outcome = earlier.outcome if earlier and earlier.score == score else None
        override = None if score is None else Override(score, comment.replace("\r\n", "\n").strip(), outcome, work)
        text = with_override(decode(load(file)) if file.exists() else template(exercise.title), key, override)
        overrides = parse_overrides(text, exercise.max_score, exercise.title)
        return publish(self.path, record, overrides, {str(file.resolve()): partial(str, text)}, in_full=False)

    def _record(self) -> Record:
        if record := files.read_record(self.path):
            return record
        raise InputError(f"{self.path} holds no marks: it must be the folder that `derive grade` was given with -o")

    def _file(self, record: Record) -> Path:
        return Path(record.overrides) if record.overrides else self.path / files.OVERRIDES

    def _overrides(self, record: Record) -> dict[str, Override]:
        file, exercise = self._file(record), record.exercise
        return read_overrides(file, exercise.max_score, exercise.title) if file.exists() else {}
