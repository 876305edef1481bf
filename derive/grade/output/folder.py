"""The folder of results. Nothing in it is replaced until everything new has been written in full."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from derive.errors import InputError
from derive.files import check_writable, write_together
from derive.grade.intake.submissions import DOCUMENTS
from derive.grade.marks.record import Record, parse_record, safe_name
from derive.grade.marks.register import Register, RegisterRow
from derive.grade.output import feedback, formats, returns
from derive.grade.output.class_page import class_page
from derive.grade.output.sheets import marks_csv

OVERRIDES = "overrides.toml"
_RECORD = ".derive-marks.json"
_MANIFEST = ".derive-files.json"  # what the last run wrote, so that only its own files are ever removed
_MARKS = "marks.csv"
# A copy of any other kind of file is named as text, so that opening it runs nothing.
_SAFE_TO_OPEN = DOCUMENTS | {".doc", ".gif", ".heic", ".jpeg", ".jpg", ".odt", ".png", ".tif", ".tiff", ".webp", ".zip"}

Content = Callable[[], str | bytes]


class _OnDemand(Mapping[Path, str | bytes]):
    """Makes each file's content when it is asked for. Each page embeds a font, so a class's worth is too much."""

    def __init__(self, folder: Path, contents: Mapping[str, Content]) -> None:
        self._contents = {folder / name: content for name, content in contents.items()}

    def __getitem__(self, path: Path) -> str | bytes:
        return self._contents[path]()

    def __iter__(self) -> Iterator[Path]:
        return iter(self._contents)

    def __len__(self) -> int:
        return len(self._contents)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {(error.strerror or 'it is no folder').lower()}") from None
    check_writable(folder / _MARKS)


def read_record(folder: Path) -> Record | None:
    """What earlier runs marked into `folder`, if any did. Raises InputError if that cannot be read."""
    if not (folder / _RECORD).is_file():
        return None
    try:
        return parse_record((folder / _RECORD).read_bytes())
    except (InputError, OSError) as error:
        raise InputError(f"{folder / _RECORD}: {error}; delete it, and mark the whole class again") from None


def published(folder: Path) -> tuple[str, set[str]] | None:
    """The exercise's title and the submissions' ids in `marks.json`, for a folder that has no record."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        marks = json.loads((folder / "marks.json").read_bytes())
        return marks["exercise"]["title"], {each["id"] for each in marks["submissions"] if each["path"]}
    return None


def copy_path(slug: str, name: str, taken: set[str]) -> str:
    """Where to copy a student's file. Its lower case is not in `taken`, and is added to it."""
    file = PurePosixPath(name)
    suffix = file.suffix.lower()
    suffix = suffix if suffix in _SAFE_TO_OPEN else f".{safe_name(suffix)[:10]}.txt"
    path = f"work/{slug}/{safe_name(file.stem)}{suffix}"
    while path.lower() in taken:
        path = path.removesuffix(suffix) + f"-{len(taken)}{suffix}"
    taken.add(path.lower())
    return path


def save(
    folder: Path,
    record: Record,
    register: Register,
    worksheet: str | None,
    extra: Mapping[str, Content],
    *,
    in_full: bool,
) -> list[str]:
    """Write the results and the `extra` files, and remove what an earlier run wrote and no row needs any more.

    Unless `in_full`, a page or archive whose rows are as they were is left alone. Returns the names of the sheets that
    had been changed by hand, under which they are now kept.
    """
    sheets = {_MARKS: marks_csv(register)} | ({"worksheet.csv": worksheet} if worksheet else {})
    before, manifest = _manifest(folder), {"class.html": "", "marks.json": ""}
    contents: dict[str, Content] = {}
    for name, rows, content in _feedback(register):
        manifest[name] = _digest(repr(rows).encode())
        if in_full or manifest[name] != before.get(name) or not (folder / name).exists():
            contents[name] = content
    contents |= {"class.html": partial(class_page, register), "marks.json": partial(formats.as_json, register)}
    contents |= {name: partial(str, text) for name, text in sheets.items()}
    manifest |= {name: _digest(text.encode(errors="replace")) for name, text in sheets.items()}
    manifest |= {copy: "" for row in register.rows for copy in row.files.values()}
    kept = _edited(folder, before, {*sheets, *(name for name in before if name.endswith(".csv"))})
    contents |= {name: partial(bytes, data) for name, data in kept.items()}
    contents |= {**extra, _RECORD: record.dumps, _MANIFEST: partial(json.dumps, manifest)}
    for parent in {(folder / name).parent for name in contents}:
        make_folder(parent)
    write_together(_OnDemand(folder, contents))
    for name in before.keys() - manifest.keys():
        with suppress(OSError):
            (folder / name).unlink()
            if name.startswith("work/"):
                (folder / name).parent.rmdir()
    return list(kept)


def _feedback(register: Register) -> Iterator[tuple[str, list[RegisterRow], Content]]:
    """The name of each page and archive, the rows that it shows, and what makes it."""
    for row in register.rows:
        yield f"feedback/{row.page}", [row], partial(feedback.page, register, row)
    for name, rows in returns.batches(register).items():
        yield name, rows, partial(returns.archive, register, rows)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _manifest(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, AttributeError):
        listed = json.loads((folder / _MANIFEST).read_bytes()).items()
        return {name: digest for name, digest in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    return {}


def _edited(folder: Path, before: Mapping[str, str], names: set[str]) -> dict[str, bytes]:
    found = {}
    for name in sorted(names):
        with suppress(OSError):
            data = (folder / name).read_bytes()
            if _digest(data) != before.get(name):
                found[f"{Path(name).stem}-edited-{_digest(data)[:6]}.csv"] = data
    return found
