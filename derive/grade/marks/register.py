"""The marks of a class, once the teacher's overrides are applied."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version

from derive.grade.intake.platforms import Sender
from derive.grade.intake.worksheet import Worksheet
from derive.grade.marks.mark import Mark
from derive.grade.marks.overrides import Override
from derive.grade.marks.record import ExerciseSummary, Marked, Record, new_slug
from derive.grade.phrases import phrase
from derive.grade.scoring.assessment import Outcome
from derive.text import unmarked


@dataclass(frozen=True)
class RegisterRow:
    """One student's line. `mark` is the automatic one; `outcome` and `score` are after any override."""

    sender: Sender
    path: str  # empty for work handed in on paper
    page: str  # the name of its feedback page
    mark: Mark
    outcome: Outcome
    score: float | None
    override: Override | None = None
    handed_in: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # the path of each file's copy, by its name

    @property
    def comment(self) -> str:
        """Plain text, for a cell of a sheet."""
        if self.override:
            return self.override.comment
        return unmarked(" ".join(self.mark.summary))


@dataclass(frozen=True)
class Register:
    exercise: ExerciseSummary
    lang: str
    rows: tuple[RegisterRow, ...]
    notes: tuple[str, ...] = ()  # what the teacher should know about the run

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(row.outcome for row in self.rows)

    @cached_property
    def version(self) -> str:
        return version("derive")

    def noting(self, notes: Sequence[str]) -> "Register":
        return replace(self, notes=(*self.notes, *notes))


def register_of(record: Record, overrides: Mapping[str, Override], sheet: Worksheet | None) -> Register:
    """A row for each submission, then one for each override that has no submission."""
    lang, rows = record.lang, [_row(each, record) for each in record.marked]
    notes = [phrase("ignored", lang, name) for name in record.ignored] + list(_notes_on_files(rows, lang))
    listed = {student.id: student.name for student in sheet.students.values()} if sheet else {}
    ids, slugs = {row.sender.id for row in rows}, {each.slug.lower() for each in record.marked}
    for key in (key for key in overrides if key not in ids):
        sender = Sender("", key, listed.get(key) or key, "")
        rows.append(
            RegisterRow(sender, "", new_slug(sender, slugs) + ".html", Mark("review", None, ()), "review", None)
        )
        notes += [phrase("on paper", lang, key)] * (key not in listed)
    rows = [_overridden(row, overrides[row.sender.id], record) if row.sender.id in overrides else row for row in rows]
    return Register(record.exercise, lang, tuple(rows), tuple(notes))


def _row(marked: Marked, record: Record) -> RegisterRow:
    mark = marked.mark
    if marked.exercise != record.exercise.digest:
        mark = replace(mark, goals=()).sent_to_review(phrase("outdated", record.lang), record.lang)
    page = marked.slug + ".html"
    return RegisterRow(
        marked.sender, marked.path, page, mark, mark.outcome, mark.score, None, marked.handed_in, marked.files
    )


def _notes_on_files(rows: Sequence[RegisterRow], lang: str) -> Iterator[str]:
    for row in rows:
        if row.sender.id == row.mark.document:  # within one student's folder, a copy is no guess
            yield from (phrase("copy", lang, name, row.mark.document) for name in row.mark.copies)
        if row.mark.unread and row.outcome != "review":
            yield phrase("not read", lang, row.sender.name, ", ".join(row.mark.unread))


def _overridden(row: RegisterRow, override: Override, record: Record) -> RegisterRow:
    """The row with the teacher's mark, or sent to review if the work has changed since that was set.

    Lowering the mark of correct work, as for lateness, leaves it correct.
    """
    if row.mark.work and not row.mark.work.startswith(override.work):
        mark = row.mark.sent_to_review(phrase("stale override", record.lang), record.lang)
        return replace(row, mark=mark, outcome="review", score=None)
    outcome = row.outcome
    if override.score == record.exercise.max_score:
        outcome = "correct"
    elif outcome == "review":
        outcome = "mistake" if row.mark.faults else "incomplete"
    return replace(row, outcome=override.outcome or outcome, score=override.score, override=override)
