"""Carries an edit of a document's text back to the bytes of its file. Every other byte stays as it is."""

import codecs
import json
import re
import unicodedata
from bisect import bisect_right

from derive.errors import InputError
from derive.read.document import Document, Place, Span
from derive.read.files import encoding_of, with_plain_line_ends

_LINE_END = re.compile(r"\r\n?|\n")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
# Each of these keeps a byte order mark as a character, so that it is written back.
_BY_MARK = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


def exact_text(data: bytes) -> str:
    """A file's text with its own line ends. Bytes that have no character become lone surrogates."""
    return data.decode(_exact_encoding(data), errors="surrogateescape")


def edited(data: bytes, document: Document, span: Span, new: str) -> bytes:
    """`data`, the file that `span` lies in, with `new` in its place. Raises InputError if that cannot be done."""
    span, new = _trim_edit(document.excerpt(span), span, new)
    first, last = document.place(span.start), document.place(span.end)
    try:
        text = exact_text(data)
        change = _in_text if first.cell is None else _in_notebook
        return change(text, first, last, document.excerpt(span), new).encode(_exact_encoding(data), "surrogateescape")
    except UnicodeError:
        raise InputError("the edit cannot be saved in the file's encoding") from None


def _exact_encoding(data: bytes) -> str:
    return next((name for mark, name in _BY_MARK if data.startswith(mark)), None) or encoding_of(data)


def _trim_edit(old: str, span: Span, new: str) -> tuple[Span, str]:
    """The same edit, without what it leaves unchanged at either end."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    return Span(span.start + head, span.end - tail), new[head : len(new) - tail]


def _shared_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _in_text(text: str, first: Place, last: Place, old: str, new: str) -> str:
    start, end, new = _locate_edit(text, first, last, old, new)
    return text[:start] + new + text[end:]


def _locate_edit(text: str, first: Place, last: Place, old: str, new: str) -> tuple[int, int, str]:
    """Where `old` is in the text as it was saved, and `new` with the line ends that are used there."""
    starts = [int(text.startswith("\ufeff")), *(found.end() for found in _LINE_END.finditer(text)), len(text)]
    if last.line >= len(starts):
        raise InputError("the file is not as it was read")

    def offset(place: Place) -> int:
        line = text[starts[place.line - 1] : starts[place.line]]
        length = (
            bisect_right(range(len(line) + 1), place.column - 1, key=lambda at: len(_compose_accents(line[:at]))) - 1
        )
        return starts[place.line - 1] + length

    start, end = offset(first), offset(last)
    if _compose_accents(with_plain_line_ends(text[start:end])) != old:
        raise InputError("the file is not as it was read")
    line_end = _LINE_END.search(text, start)
    return start, end, new.replace("\n", line_end[0] if line_end else "\n")


def _compose_accents(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _in_notebook(text: str, first: Place, last: Place, old: str, new: str) -> str:
    """Only the strings of the cell's source are touched, and each of its lines stays a string of its own."""
    assert first.cell is not None
    skeleton = _JSON_STRING.sub(lambda found: found[0] if found[1] else f'"{found.start()} {found.end()}"', text)
    source = json.loads(skeleton.removeprefix("\ufeff"))["cells"][first.cell - 1]["source"]
    strings = [Span(*map(int, each.split())) for each in (source if isinstance(source, list) else [source])]
    characters = [found for start, end in strings for found in _JSON_CHARACTER.finditer(text, start + 1, end - 1)]
    cell = "".join(json.loads(text[start:end]) for start, end in strings)
    start, end, new = _locate_edit(cell, first, last, old, new)
    raw_start = characters[start].start() if start < len(characters) else characters[-1].end()
    raw_end = characters[end - 1].end() if end > start else raw_start
    between = text[strings[0].end - 1 : strings[1].start + 1] if len(strings) > 1 else ""
    lines = (json.dumps(line, ensure_ascii=text.isascii())[1:-1] for line in new.split("\n"))
    ends_line = end > start and cell[end - 1] == "\n" and new.endswith("\n")  # its string is closed already
    written = f"\\n{between}".join(lines)
    return text[:raw_start] + (written.removesuffix(between) if ends_line else written) + text[raw_end:]
