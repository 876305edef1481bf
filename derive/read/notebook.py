"""The cells of a Jupyter notebook."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from derive.errors import InputError
from derive.read.document import Listing

_TYPESET_CELL = re.compile(r"\s*+%%(?:latex|markdown)\b[^\n]*+")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


class TextCell(NamedTuple):
    """A Markdown, `%%markdown` or `%%latex` cell. `number` is its position among all cells, counted from 1."""

    number: int | None
    text: str
    attachments: tuple[tuple[str, str], ...] = ()


def cells(text: str) -> Iterator[TextCell | Listing]:
    """Raises `InputError` if the text is not a notebook. A malformed output or attachment is only left out."""
    if not text.lstrip("\ufeff").strip():
        return
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not a valid notebook: broken JSON at line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise InputError("not a valid notebook: its JSON nests too deeply, or holds too long a number") from None
    listed = _table(notebook).get("cells")
    if not isinstance(listed, list):
        raise InputError("not a valid notebook: it has no list of cells (nbformat 4 is needed)")
    language = _text(_table(_table(notebook.get("metadata")).get("language_info")).get("name")) or ""
    for number, cell in enumerate(listed, 1):
        if not isinstance(cell, dict):
            raise InputError(f"not a valid notebook: cell {number} is not an object")
        content = _text(cell.get("source", ""))
        if cell.get("cell_type") == "markdown":
            if content is None:
                raise InputError(f"not a valid notebook: the source of cell {number} is not text")
            attached = _table(cell.get("attachments")).items()
            yield TextCell(number, content, tuple((name, _picture(_table(each))) for name, each in attached))
        elif content and (magic := _TYPESET_CELL.match(content)):
            yield TextCell(number, "\n" * magic[0].count("\n") + content[magic.end() :])
        elif content and cell.get("cell_type") == "code":
            yield _listing(number, language, content, cell)


def _listing(number: int, language: str, source: str, cell: dict[str, Any]) -> Listing:
    """Without the parts that the author's tags remove from the published book."""
    tags = str(_table(cell.get("metadata")).get("tags")).replace("_", "-")
    is_removed = {part: "remove-cell" in tags or f"remove-{part}" in tags for part in ("input", "output")}
    outputs = cell.get("outputs")
    shown = tuple(map(_output, outputs)) if isinstance(outputs, list) and not is_removed["output"] else ()
    return Listing(number, language, "" if is_removed["input"] else source, tuple(each for each in shown if each[1]))


def _output(output: object) -> tuple[Literal["text", "picture"], str]:
    bundle = _table(_table(output).get("data"))
    if picture := _picture(bundle):
        return "picture", picture
    is_warning = _table(output).get("name") == "stderr"
    return "text", "" if is_warning else _text(_table(output).get("text") or bundle.get("text/plain")) or ""


def _picture(bundle: dict[str, Any]) -> str:
    for kind in _PICTURE_TYPES:
        if content := _text(bundle.get(kind)):
            return b64encode(content.encode(errors="replace")).decode() if kind.endswith("xml") else content
    return ""


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str | None:
    """A notebook holds text whole, or as a list of lines."""
    lines: list[Any] = value if isinstance(value, list) else [value]
    return "".join(lines) if all(isinstance(line, str) for line in lines) else None
