"""Files to bytes, and bytes to text."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from derive.errors import InputError
from derive.read import limits


def load(path: Path) -> bytes:
    """The file's bytes, or enough of them for `decode` to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError((error.strerror or "cannot be read").lower()) from None


def companion_bytes(path: Path) -> bytes:
    """The start of a file that is opened only for its macros. Empty if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(limits.COMPANION_BYTES)
    return b""


def skim(paths: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    """Files with their content, in order, for as long as the limits of one search of a project allow."""
    left = limits.PROJECT_BYTES
    for path in islice(paths, limits.PROJECT_FILES):
        content = companion_bytes(path)
        if (left := left - len(content)) < 0:
            return
        yield path, content


def companion_text(path: Path) -> str:
    with suppress(InputError):
        return with_plain_line_ends(decode(companion_bytes(path)))
    return ""


def with_plain_line_ends(text: str) -> str:
    """The text without a byte order mark, and with a newline for every kind of line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252. Raises InputError if it is binary, or too large."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    import chardet  # not needed for text that is already decoded

    if len(data) > limits.FILE_BYTES:
        raise InputError(f"the file is over the size limit of {limits.FILE_BYTES // 10**6} MB")
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    encoding = chardet.detect(data, include_encodings=encodings, max_bytes=limits.FILE_BYTES)["encoding"]
    if encoding is None:
        raise InputError("this is a binary file, not Markdown, LaTeX or a notebook")
    return encoding
