"""One run of marking. Everything that the teacher supplied is read first, so that a fault in it shows at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from derive.errors import InputError
from derive.files import write_atomically
from derive.grade.exercise.file import load_exercise
from derive.grade.intake import limits
from derive.grade.intake.submissions import Submission, collect
from derive.grade.intake.worksheet import Worksheet, read_worksheet
from derive.grade.marks.mark import Mark
from derive.grade.marks.overrides import Override, read_overrides, template
from derive.grade.marks.record import ExerciseSummary, Marked, Record, new_slug
from derive.grade.marks.register import Register
from derive.grade.output import folder as files
from derive.grade.output import formats
from derive.grade.phrases import phrase
from derive.grade.results_folder import publish, results_of
from derive.read.files import load


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `derive grade`."""

    folder: Path | None = None
    lang: str = "en"
    worksheet: Path | None = None
    column: str | None = None
    overrides: Path | None = None
    gradescope: bool = False
    replace: bool = False


class Run:
    """Raises InputError if anything supplied cannot be used. Mark `submissions`, then call `finish`."""

    def __init__(self, exercise: str, source: Path, options: Options) -> None:
        _check_options(options, source)
        self._options = options
        self._folder = None if options.gradescope else options.folder  # Gradescope's holds one file, and no record
        self.has_pages = self._folder is not None
        self.exercise = load_exercise(exercise)
        summary = ExerciseSummary.of(self.exercise)
        earlier = files.read_record(self._folder) if self._folder else None
        if earlier and earlier.exercise.problem != summary.problem:
            self._check_title(earlier.exercise.title)
        self._record = replace(earlier or Record(summary, options.lang), exercise=summary, lang=options.lang)
        if options.replace:
            self._record = replace(self._record, worksheet=b"", column=None)
        self._overrides = self._read_overrides()
        if earlier and earlier.exercise.problem != summary.problem and self._overrides and not options.replace:
            raise InputError(
                f"the overrides in {self._folder} were set for another statement or total: give -o another folder, "
                "or add --replace if they still hold"
            )
        self._sheet = self._read_sheet()
        self.submissions = self._collect(source)
        if earlier is None:
            self._check_unrecorded_marks()
        if options.folder:
            files.make_folder(options.folder)

    def is_guessed(self, submission: Submission) -> bool:
        """Whether nothing but the form of their names says that these files are one student's."""
        return submission.sender.platform == "canvas" and not (self._sheet and submission.id in self._sheet.students)

    def _collect(self, source: Path) -> list[Submission]:
        options, sheet, senders = self._options, self._sheet, [each.sender for each in self._record.marked]
        roster = {each.id: each.name for each in senders if each.platform == "canvas"}
        if sheet and sheet.platform == "canvas":
            roster |= {each.id: each.name for each in sheet.students.values()}
        known = {each.id for each in senders if not each.platform and not options.replace}
        intake = collect(source, output=options.folder, as_one=options.gradescope, roster=roster, known=known)
        if options.worksheet and sheet and not sheet.students_of([each.sender for each in intake.submissions]):
            raise InputError(
                f"{options.worksheet}: none of its ids and names is a submission's; mark the zip of the same assignment"
            )
        kept = () if options.replace else self._record.marked
        self._record = replace(self._record, marked=kept, ignored=tuple(intake.ignored))
        return intake.submissions

    def _check_title(self, title: str) -> None:
        if title != self.exercise.title:
            raise InputError(f"{self._folder} holds the marks of `{title}`: give -o another folder for this exercise")

    def _check_unrecorded_marks(self) -> None:
        """Marks that have no record cannot be carried over, so they must not be written over unawares."""
        if self._folder and (found := files.published(self._folder)):
            title, ids = found
            self._check_title(title)
            if ids - {each.id for each in self.submissions} and not self._options.replace:
                raise InputError(
                    f"{self._folder} holds marks that this run would lose: mark the whole class again, or add --replace"
                )

    def _read_overrides(self) -> dict[str, Override]:
        """A file that was named once is used by later runs into the same folder."""
        if self._options.overrides:
            self._record = replace(self._record, overrides=str(self._options.overrides.resolve()))
        file = self._options.overrides or (Path(self._record.overrides) if self._record.overrides else None)
        if file is None and self._options.folder and (self._options.folder / files.OVERRIDES).exists():
            file = self._options.folder / files.OVERRIDES
        return read_overrides(file, self.exercise.max_score, self.exercise.title) if file else {}

    def _read_sheet(self) -> Worksheet | None:
        """A sheet that was given once is filled in again by later runs into the same folder."""
        path = self._options.worksheet
        try:
            if path:
                self._record = replace(self._record, worksheet=load(path), column=self._options.column)
            return (
                read_worksheet(self._record.worksheet, self._record.column) if path or self._record.worksheet else None
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def finish(self, marks: Sequence[Mark]) -> Register:
        """Add `marks`, which are those of `submissions`, to the earlier ones, and save the results.

        Returns this run's rows, and those of work on paper, with the notes on the whole class.
        """
        lang, earlier = self._options.lang, {each.sender.id: each for each in self._record.marked}
        marked, contents = self._marked(marks)
        record = self._record.adding(marked)
        if self._folder:
            if not record.overrides and not (self._folder / files.OVERRIDES).exists():
                contents[files.OVERRIDES] = partial(template, self.exercise.title)
            register = publish(self._folder, record, self._overrides, contents)
        else:
            register = results_of(record, self._overrides)[0]
        kept = earlier.keys() - {each.id for each in self.submissions}
        notes = [
            phrase("replaced", lang, each.path, before.path)
            for each in marked
            if (before := earlier.get(each.sender.id))
            and before.path != each.path
            and before.mark.work != each.mark.work
        ]
        notes += [phrase("earlier", lang, len(kept))] * bool(kept)
        notes += [
            phrase("unconfirmed", lang, at) for at, goal in enumerate(self.exercise.goals, 1) if not goal.is_confirmed
        ]
        register = replace(register, rows=tuple(row for row in register.rows if row.sender.id not in kept))
        if self._options.gradescope and self._options.folder:
            write_atomically(self._options.folder / "results.json", formats.for_gradescope(register))
        return replace(register, notes=(*notes, *register.notes))

    def _marked(self, marks: Sequence[Mark]) -> tuple[list[Marked], dict[str, files.Content]]:
        """The records of this run's submissions, and the copies of their files by path."""
        slugs = {each.sender.id: each.slug for each in self._record.marked}
        taken = {slug.lower() for slug in slugs.values()}
        marked: list[Marked] = []
        contents: dict[str, files.Content] = {}
        for submission, mark in zip(self.submissions, marks, strict=True):
            slug, copies = slugs.get(submission.id) or new_slug(submission.sender, taken), {}
            for entry, _ in submission.originals() if self._folder else ():
                copies[entry.name] = files.copy_path(slug, entry.name, taken)
                contents[copies[entry.name]] = partial(entry.read, limits.COPIED_BYTES)
            names = tuple(entry.name for entry in submission.entries)
            marked.append(Marked(submission.sender, submission.path, slug, mark, self.exercise.digest, names, copies))
        return marked, contents


def _check_options(options: Options, source: Path) -> None:
    if options.folder is None and (options.worksheet or options.gradescope):
        raise InputError(f"--{'worksheet' if options.worksheet else 'gradescope'} needs -o DIR")
    if options.column and not options.worksheet:
        raise InputError("--column needs --worksheet")
    if options.folder and options.folder.resolve() == source.resolve():
        raise InputError("the results would be mixed with the submissions: give -o another folder")
