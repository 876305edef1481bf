"""The files of a folder or of a zip, alike. Nothing is unpacked until it is asked for, and then only so much."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from derive.errors import InputError
from derive.grade.intake import limits

_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_UNBOUNDED = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)  # Python inflates these without regard to how much is asked for


@dataclass(frozen=True)
class ListedFile:
    """A file or a folder, on disk or in a zip, that has not been read yet. `shown` is its name in messages."""

    parts: tuple[str, ...]  # its path, with nothing in it that leads upwards
    shown: str
    open: Callable[[], IO[bytes]] = field(repr=False)
    is_folder: bool = False  # listed so that a student's empty folder does not go unnoticed

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.parts[-1]).suffix.lower()

    def read(self, most: int) -> bytes:
        """The content. Raises InputError if it cannot be read, or has more than `most` bytes."""
        try:
            with self.open() as file:
                data = file.read(most + 1)
        except InputError:
            raise
        except Exception as error:  # zipfile and zlib raise a dozen kinds of error on a damaged archive
            cause = error.strerror.lower() if isinstance(error, OSError) and error.strerror else "damaged or encrypted"
            raise InputError(f"{self.parts[-1]} cannot be read: {cause}") from None
        if len(data) > most:
            raise InputError(f"the submission is over the size limit of {limits.SUBMISSION_BYTES // 10**6} MB")
        return data


def _refuse(reason: str) -> IO[bytes]:
    raise InputError(reason)


def _open_plain(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():
        raise InputError(f"{path.name} is a link or a special file, which is not followed")
    return path.open("rb")


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _CLUTTER


def in_zip(file: Path | IO[bytes], most: int = limits.FILES) -> list[ListedFile]:
    """The files and folders of a zip. Raises InputError if it is damaged, or has more than `most` of them."""
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise InputError("the zip file is damaged") from None
    if len(archive.infolist()) > most:
        raise InputError(f"the zip file holds more than the limit of {most:,} files")
    entries = []
    for info in archive.infolist():
        parts = tuple(part for part in re.split(r"[/\\]", _name(info)) if part not in ("", ".", ".."))
        if parts and not any(map(_is_clutter, parts)):
            opener: Callable[[], IO[bytes]] = partial(archive.open, info)
            if info.compress_type in _UNBOUNDED:
                opener = partial(_refuse, f"{parts[-1]} is compressed by a method that is not read")
            entries.append(ListedFile(parts, "/".join(parts), opener, info.filename.endswith(("/", "\\"))))
    return entries


def _name(info: zipfile.ZipInfo) -> str:
    """The member's name, read as UTF-8 if it can be: many tools write that without saying so."""
    try:
        name = info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        name = info.filename
    return unicodedata.normalize("NFC", name)


def in_folder(folder: Path, skipping: Path | None) -> list[ListedFile]:
    """All within `folder`, but for hidden files and the folder `skipping`. Raises InputError past the limit."""
    entries = []
    for path, is_folder in _walk(folder, skipping and skipping.resolve()):
        parts = tuple(unicodedata.normalize("NFC", part) for part in path.relative_to(folder).parts)
        entries.append(ListedFile(parts, str(path), partial(_open_plain, path), is_folder))
        if len(entries) > limits.FILES:
            raise InputError(f"the folder holds more than the limit of {limits.FILES:,} files")
    return entries


def _walk(folder: Path, skipping: Path | None) -> Iterator[tuple[Path, bool]]:
    """Each path, and whether it is a folder. A link to one, or one closed to us, is a file that cannot be read."""
    for parent, folders, files in os.walk(folder):
        inner = [Path(parent, name) for name in folders if not _is_clutter(name)]
        inner = [path for path in inner if path.resolve() != skipping]
        dead_ends = [path for path in inner if path.is_symlink() or not os.access(path, os.R_OK | os.X_OK)]
        folders[:] = [path.name for path in inner if path not in dead_ends]
        yield from ((path, path not in dead_ends) for path in inner)
        yield from ((Path(parent, name), False) for name in files if not _is_clutter(name))
