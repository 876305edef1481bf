"""Sorts the files of a folder or a zip into one submission a student. Every file is in one, or listed as ignored."""

import hashlib
import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from derive.errors import InputError
from derive.grade.intake import limits
from derive.grade.intake.entries import ListedFile, in_folder, in_zip
from derive.grade.intake.platforms import Sender, canvas_senders, moodle_sender
from derive.read import SUFFIXES

DOCUMENTS = frozenset({*SUFFIXES, ".pdf"})
_PACKAGES = (".sty", ".cls")
TEXTS = DOCUMENTS.union(_PACKAGES) - {".docx", ".pdf"}
_NOT_WORK = (
    *(".aux", ".bbl", ".bib", ".blg", ".fdb_latexmk", ".fls", ".log", ".out", ".synctex.gz", ".toc", *_PACKAGES),
    *(".csv", ".json", ".toml", ".xlsx", ".yml"),
)

Files = dict[tuple[str, ...], bytes | None]  # None for a file of a kind that is not read


@dataclass
class Submission:
    sender: Sender
    entries: list[ListedFile] = field(default_factory=list)  # with their paths within the submission

    @property
    def id(self) -> str:
        return self.sender.id

    @property
    def path(self) -> str:
        return min(self.entries, key=_likeliest_first).shown

    def files(self) -> Files:
        """The content of each file that may be work. Raises InputError if one cannot be read, or past a limit.

        A zip that the student handed in is opened, but not one within that.
        """
        entries = []
        for entry in self.entries:
            if entry.suffix == ".zip":
                inner = in_zip(io.BytesIO(entry.read(limits.SUBMISSION_BYTES)), limits.SUBMISSION_FILES)
                entries += [
                    replace(each, parts=(*entry.parts[:-1], *each.parts)) for each in inner if not each.is_folder
                ]
            else:
                entries.append(entry)
            if len(entries) > limits.SUBMISSION_FILES:
                raise InputError(f"the submission has more than the limit of {limits.SUBMISSION_FILES} files")
        files: Files = {}
        for entry in entries:
            room = limits.SUBMISSION_BYTES - sum(len(data or b"") for data in files.values())
            if entry.parts in files:
                raise InputError(f"there are two files named {entry.parts[-1]}")
            if entry.suffix in DOCUMENTS or entry.suffix in _PACKAGES:
                files[entry.parts] = entry.read(room)
            elif _may_be_work(entry):
                files[entry.parts] = None
        return files

    def originals(self) -> Iterator[tuple[ListedFile, bytes]]:
        """The files as they were handed in, apart from those that cannot be read or are past the limits."""
        room = limits.COPIED_BYTES
        for entry in self.entries[: limits.SUBMISSION_FILES]:
            with suppress(InputError):
                data = entry.read(room)
                room -= len(data)
                yield entry, data

    def digest(self, files: Files) -> str:
        """Changes when the work does. The first 12 digits cover the names and the text files; 6 more cover the rest."""
        texts = {name: data for name, data in files.items() if PurePosixPath(name[-1]).suffix.lower() in TEXTS}
        start = hashlib.sha256(repr(sorted((name, texts.get(name) or b"") for name in files)).encode()).hexdigest()
        if files and len(texts) == len(files):
            return start[:12]
        rest = hashlib.sha256()
        for _, data in self.originals():
            rest.update(data)
        return start[:12] + rest.hexdigest()[:6]


@dataclass(frozen=True)
class Intake:
    submissions: list[Submission]
    ignored: list[str]


def collect(
    source: Path,
    *,
    output: Path | None = None,
    as_one: bool = False,
    roster: Mapping[str, str] | None = None,
    known: Collection[str] = (),
) -> Intake:
    """Raises InputError if `source` holds no submission. `output` is left out if it lies within the source.

    With `as_one`, all the files are one student's. `roster` has the names of known Canvas students, by id, and `known`
    the ids that were marked before, so that one student's folder is recognised when it is given alone.
    """
    try:
        entries = _entries(source, output)
        found = (
            _as_one(source, entries) if as_one else _by_student(_in_own_folder(source, entries, known), roster or {})
        )
        if not found.submissions:
            raise InputError("there is no submission in it")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except OSError as error:
        raise InputError(f"{source}: {(error.strerror or 'cannot be read').lower()}") from None
    return found


def _entries(source: Path, output: Path | None) -> list[ListedFile]:
    if source.is_dir():
        return in_folder(source, output)
    if not source.is_file():
        raise InputError("there is no such folder or file")
    if source.suffix.lower() != ".zip" and (source.suffix or not zipfile.is_zipfile(source)):
        return [_whole(source)]
    entries = in_zip(source)
    while _is_wrapped([entry for entry in entries if not entry.is_folder]):
        entries = [replace(entry, parts=entry.parts[1:]) for entry in entries if len(entry.parts) > 1]
    return entries


def _whole(file: Path) -> ListedFile:
    return ListedFile((normalize("NFC", file.name),), str(file), lambda: file.open("rb"))


def _is_wrapped(entries: Sequence[ListedFile]) -> bool:
    """Whether all lie in one folder that is no student's, as when a folder of submissions was zipped whole."""
    tops = {entry.parts[0] for entry in entries}
    return len(tops) == 1 and all(len(entry.parts) > 1 for entry in entries) and not moodle_sender(min(tops))


def _in_own_folder(source: Path, entries: list[ListedFile], known: Collection[str]) -> list[ListedFile]:
    """The entries as they would be within the class's folder, if `source` is one student's folder, file or zip."""
    path = source.resolve()
    if path.is_file() and (path.name in known or moodle_sender(path.name)):
        return [_whole(source)]
    folder = normalize("NFC", (path if path.is_dir() else path.parent).name)
    if folder in known or moodle_sender(folder):
        return [replace(each, parts=(folder, *each.parts)) for each in (entries if path.is_dir() else [_whole(source)])]
    return entries


def _as_one(source: Path, entries: list[ListedFile]) -> Intake:
    files = [entry for entry in entries if not entry.is_folder]
    return Intake([Submission(Sender("", source.name, source.name, ""), files)] if files else [], [])


def _by_student(entries: Sequence[ListedFile], roster: Mapping[str, str]) -> Intake:
    files = sorted((entry for entry in entries if not entry.is_folder), key=lambda entry: _in_order(entry.shown))
    senders = _senders(files, roster)
    tops = {entry.parts[0] for entry in files}
    ignored = [entry.shown for entry in entries if len(entry.parts) == 1 and entry.parts[0] not in tops]
    found: dict[str, Submission] = {}
    for entry in files:
        if sender := senders.get(entry.parts[0]):
            inner = replace(entry, parts=entry.parts[1:] or (sender.file or entry.parts[0],))
            submission = found.setdefault(sender.id, Submission(sender))
            if all(_likeliest_first(inner) < _likeliest_first(each) for each in submission.entries):
                submission.sender = sender  # Canvas takes feedback back under the name of one of the files
            submission.entries.append(inner)
        else:
            ignored.append(entry.shown)
    return Intake(list(found.values()), ignored)


def _senders(files: Sequence[ListedFile], roster: Mapping[str, str]) -> dict[str, Sender]:
    """The sender of each file or folder at the top, unless it is a file that cannot be work."""
    moodle = {entry.parts[0]: sender for entry in files if (sender := moodle_sender(entry.parts[0]))}
    names_by_id = Counter(key for key, _ in {(sender.id, sender.name) for sender in moodle.values()})
    senders = {top: sender for top, sender in moodle.items() if names_by_id[sender.id] == 1}
    loose = [entry for entry in files if len(entry.parts) == 1 and entry.parts[0] not in moodle]
    senders |= canvas_senders([entry.parts[0] for entry in loose], roster)
    sources = {PurePosixPath(each.parts[0]).stem: each.parts[0] for each in loose if each.suffix in SUFFIXES}
    for entry in files:
        top = entry.parts[0]
        if len(entry.parts) > 1:
            senders.setdefault(top, Sender("", top, top, ""))
        elif _may_be_work(entry):
            stem = PurePosixPath(top).stem
            senders.setdefault(top, Sender("", sources.get(stem, top) if entry.suffix == ".pdf" else top, stem, top))
    return senders


def _may_be_work(entry: ListedFile) -> bool:
    return not entry.parts[-1].lower().endswith(_NOT_WORK)


def _likeliest_first(entry: ListedFile) -> tuple[bool, bool, bool, int]:
    return entry.suffix not in SUFFIXES, entry.suffix not in DOCUMENTS, not _may_be_work(entry), len(entry.parts)


def _in_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which 2 comes before 10."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]
