"""From places in a document to places in the browser's editor."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate

from derive.read.document import Span

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")


class EditorOffsets:
    """The reader drops a byte order mark, unifies line ends and composes accents; JavaScript counts UTF-16 units.

    None of that moves text between lines, so an offset is carried over as a line and a column.
    """

    def __init__(self, typed: str, read: str) -> None:
        self._lines = _LINE.findall(typed)
        self._typed_starts = [0, *accumulate(map(_units, self._lines))]
        self._read_starts = [0, *accumulate(len(line) + 1 for line in read.split("\n"))]

    def of(self, span: Span) -> tuple[int, int]:
        return self._offset(span.start), self._offset(span.end)

    def in_document(self, units: int) -> int:
        """The first offset of the document that is not before this one of the editor."""
        return bisect_left(range(self._read_starts[-1] - 1), units, key=self._offset)

    def _offset(self, offset: int) -> int:
        row = bisect_right(self._read_starts, offset) - 1
        line, column = self._lines[row].rstrip("\r\n"), offset - self._read_starts[row]
        column += row == 0 and line.startswith("\ufeff")
        if not unicodedata.is_normalized("NFC", line):
            column = bisect_right(range(len(line) + 1), column, key=lambda end: _composed_length(line[:end])) - 1
        return self._typed_starts[row] + _units(line[:column])


def characters_before(text: str, units: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "surrogatepass"))


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def _composed_length(text: str) -> int:
    return len(unicodedata.normalize("NFC", text))
