"""Reads who handed in a file from the name that Moodle or Canvas gave it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Platform = Literal["moodle", "canvas", ""]

# Moodle gives no id to the team of those who are in no group.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?", re.S)
_CANVAS_TAIL = r"_(?:\d+_(?P<file>.+)|(?P<typed>text\.html|link\.html))"
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)" + _CANVAS_TAIL, re.S)
_CANVAS_AFTER_NAME = re.compile(r"(?P<late>_LATE|_late)?_(?P<id>\d+)" + _CANVAS_TAIL, re.S)
_ANONYMOUS = "anon"
_LONGEST_NAME = 255


class Sender(NamedTuple):
    platform: Platform
    id: str  # on Moodle, a participant number, or the id of a team's group
    name: str
    file: str  # the name that the student gave it; empty for a folder
    is_late: bool = False
    prefix: str = ""  # what Canvas put before that name, and finds the student by

    @property
    def is_typed(self) -> bool:
        """Whether this is an answer or a link that was typed into Canvas, which gives it no file id."""
        return self.platform == "canvas" and not re.search(rf"_{re.escape(self.id)}_\d+_$", self.prefix)


def moodle_sender(name: str) -> Sender | None:
    found = _MOODLE.fullmatch(name)
    return Sender("moodle", found["id"] or found["name"], found["name"], found["file"] or "") if found else None


def canvas_senders(names: Sequence[str], roster: Mapping[str, str]) -> dict[str, Sender]:
    """The sender of each file name that Canvas gave; none at all without evidence that Canvas named these files.

    `hw_2_20451_a.md` fits Canvas's pattern too, so the pattern alone is not evidence. `roster` has the names of the
    Canvas students who are known already, by id.
    """
    found = {name: sender for name in names if (sender := _canvas_sender(name, roster))}
    senders = found.values()
    if len({(each.id, each.name) for each in senders}) > len({each.id for each in senders}):
        return {}
    if any(_is_listed(each, roster) for each in senders):
        return found
    is_marked = any(each.is_late or each.name == _ANONYMOUS for each in senders)
    has_several_students = len({each.name for each in senders}) > 1
    has_own_file_ids = len({each.prefix for each in senders}) == len(senders)
    return found if (is_marked or has_several_students) and has_own_file_ids and 2 * len(found) > len(names) else {}


def _canvas_sender(name: str, roster: Mapping[str, str]) -> Sender | None:
    """A student's name may hold underscores and digits, so the roster says where it ends. Otherwise it is shortest."""
    ends = (at for at, character in enumerate(name[:_LONGEST_NAME]) if at and character == "_")
    splits = [(_ANONYMOUS, _CANVAS_ANONYMOUS.fullmatch(name))]
    splits += [(name[:at], _CANVAS_AFTER_NAME.fullmatch(name, at)) for at in ends]
    readings = []
    for student, found in splits:
        if found:
            file = found["file"] or found["typed"]
            readings.append(Sender("canvas", found["id"], student, file, bool(found["late"]), name.removesuffix(file)))
    return min(readings, key=lambda each: not _is_listed(each, roster), default=None)


def _is_listed(sender: Sender, roster: Mapping[str, str]) -> bool:
    return sender.id in roster and "".join(name_words(roster[sender.id])) == "".join(name_words(sender.name))


def name_words(name: str) -> tuple[str, ...]:
    """The words of a name, without the case, accents and punctuation that a platform may drop from a file name."""
    spaced = re.sub(r"[_-]", " ", unicodedata.normalize("NFKD", name).casefold())
    return tuple(re.sub(r"[^\w\s]", "", spaced).split())
