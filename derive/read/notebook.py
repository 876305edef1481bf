"""The Markdown cells of a Jupyter notebook."""

import json
import re
from collections.abc import Iterator

from derive.errors import InputError

_TYPESET_CELL = re.compile(r"\s*+%%(?:latex|markdown)\b[^\n]*+")


def markdown_cells(text: str) -> Iterator[tuple[int, str]]:
    """The text of each Markdown, `%%markdown` or `%%latex` cell, with its position among all cells, counted from 1."""
    if not text.lstrip("\ufeff").strip():
        return
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not a valid notebook: broken JSON at line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise InputError("not a valid notebook: its JSON nests too deeply, or holds too long a number") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise InputError("not a valid notebook: it has no list of cells (nbformat 4 is needed)")
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise InputError(f"not a valid notebook: cell {number} is not an object")
        source = cell.get("source", "")
        lines = source if isinstance(source, list) else [source]
        is_markdown = cell.get("cell_type") == "markdown"
        if not all(isinstance(line, str) for line in lines):
            if not is_markdown:
                continue
            raise InputError(f"not a valid notebook: the source of cell {number} is not text")
        content = "".join(lines)
        if is_markdown:
            yield number, content
        elif magic := _TYPESET_CELL.match(content):
            yield number, "\n" * magic[0].count("\n") + content[magic.end() :]
