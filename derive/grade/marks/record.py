"""What earlier runs marked. It is stored with their results, so that a later run adds to them and loses none."""

import hashlib
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from derive.errors import InputError
from derive.grade.exercise.file import Exercise
from derive.grade.intake.platforms import Sender
from derive.grade.marks.mark import Fault, Mark
from derive.grade.scoring.assessment import GoalMark

VERSION = 1


@dataclass(frozen=True)
class ExerciseSummary:
    """As much of an exercise as pages and sheets show."""

    title: str
    digest: str  # of the whole file
    problem: str  # a digest of the statement and the total alone, which a change of rubric leaves as it is
    max_score: float
    rubric: Mapping[str, object]

    @classmethod
    def of(cls, exercise: Exercise) -> "ExerciseSummary":
        problem = hashlib.sha256(f"{exercise.statement}{exercise.max_score}".encode()).hexdigest()[:12]
        return cls(exercise.title, exercise.digest, problem, exercise.max_score, asdict(exercise.rubric))


@dataclass(frozen=True)
class Marked:
    """One submission with its automatic mark."""

    sender: Sender
    path: str
    slug: str  # the name of its feedback page, and of the folder of its files
    mark: Mark
    exercise: str  # the digest of the exercise that gave the mark
    handed_in: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # the path of each file's copy, by its name


@dataclass(frozen=True)
class Record:
    exercise: ExerciseSummary
    lang: str
    marked: tuple[Marked, ...] = ()
    ignored: tuple[str, ...] = ()  # the files that are in no submission
    worksheet: bytes = b""  # as it was downloaded
    column: str | None = None
    overrides: str = ""  # the path of that file, if it is not in the results' folder

    def adding(self, marked: Sequence[Marked]) -> "Record":
        """Each of `marked` takes the place of the earlier submission with its id."""
        return replace(self, marked=tuple({each.sender.id: each for each in (*self.marked, *marked)}.values()))

    def dumps(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self), "worksheet": b64encode(self.worksheet).decode()})


def parse_record(data: bytes) -> Record:
    """Raises InputError if `data` is not what `Record.dumps` wrote."""
    try:
        stored = _tupled(json.loads(data))
        if stored.pop("version") != VERSION:
            raise InputError("it was written by a later release: upgrade derive")
        stored["exercise"] = ExerciseSummary(**stored["exercise"])
        stored["marked"] = tuple(map(_marked, stored["marked"]))
        return Record(**stored | {"worksheet": b64decode(stored["worksheet"])})
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("it is damaged") from None


def _marked(stored: dict[str, Any]) -> Marked:
    mark = stored["mark"]
    mark["goals"] = tuple(GoalMark(**goal) for goal in mark["goals"])
    mark["faults"] = tuple(Fault(**fault) for fault in mark["faults"])
    if not re.fullmatch(r"[\w-]+", stored["slug"]):
        raise ValueError
    stored["sender"], stored["mark"] = Sender(*stored["sender"]), Mark(**mark)
    return Marked(**stored)


def _tupled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tupled(each) for key, each in value.items()}
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def new_slug(sender: Sender, taken: set[str]) -> str:
    """A file name that is safe on every system. Its lower case is not in `taken`, and is added to it."""
    slug = safe_name(f"{sender.name[:50]}-{sender.id}" if sender.platform else sender.name)
    if slug.lower() in taken:
        slug += "-" + hashlib.sha256(sender.id.encode(errors="replace")).hexdigest()[:8]
    taken.add(slug.lower())
    return slug


def safe_name(name: str) -> str:
    slug = re.sub(r"[^\w-]+", "-", name).strip("-")[:60]
    return slug + "-" if re.fullmatch(r"(?i)|con|prn|aux|nul|com\d|lpt\d", slug) else slug
