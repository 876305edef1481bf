"""The archives of feedback that are uploaded to Moodle or Canvas.

Moodle takes a page as it is. Canvas gives feedback the name of the student's own file, whatever it was uploaded as, so
a page sent back for `work.pdf` would not open. There, feedback is written in the format that the name calls for.
"""

import io
import json
import textwrap
import zipfile
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import PurePosixPath

from derive.grade.intake.submissions import DOCUMENTS
from derive.grade.marks.register import Register, RegisterRow
from derive.grade.output import feedback
from derive.grade.phrases import phrase

_ZIP_ROWS = 250  # an archive of this many pages is about 45 MB, which a course platform will take
_PDF_COLUMNS, _PDF_LINES = 90, 56
_OOXML = "http://schemas.openxmlformats.org"


def batches(register: Register) -> dict[str, list[RegisterRow]]:
    """The rows of each archive, by its name. Work in review keeps a place, so settling it changes one archive."""
    rows = [row for row in register.rows if row.sender.platform and _can_return(row)]
    found = {}
    for start in range(0, len(rows), _ZIP_ROWS):
        name = "feedback.zip" if len(rows) <= _ZIP_ROWS else f"feedback-{start // _ZIP_ROWS + 1}.zip"
        found[name] = [row for row in rows[start : start + _ZIP_ROWS] if row.score is not None]
    return {name: batch for name, batch in found.items() if batch}


def notes(register: Register) -> list[str]:
    """A note for each marked student whose feedback Canvas cannot take back."""
    left_out = (row for row in register.rows if row.sender.platform and row.score is not None and not _can_return(row))
    return [phrase("not returned", register.lang, row.sender.name, row.page) for row in left_out]


def _suffix(row: RegisterRow) -> str:
    return PurePosixPath(row.sender.file).suffix.lower()


def _can_return(row: RegisterRow) -> bool:
    is_writable = _suffix(row) in DOCUMENTS or _suffix(row) in (".html", ".zip")
    return row.sender.platform == "moodle" or (is_writable and not row.sender.is_typed)


def archive(register: Register, rows: Sequence[RegisterRow]) -> bytes:
    return _zipped(dict(_returned(register, row) for row in rows))


def _returned(register: Register, row: RegisterRow) -> tuple[str, str | bytes]:
    """The name under which the platform looks for this student's feedback, and its content."""
    sender = row.sender
    if sender.platform == "moodle":
        owner = sender.name if sender.id == sender.name else f"{sender.name}_{sender.id}"
        return f"{owner}_assignsubmission_file/feedback.html", feedback.page(register, row)
    name, lines = sender.prefix + sender.file, feedback.text_lines(register, row)
    match _suffix(row):
        case ".html":
            return name, feedback.page(register, row)
        case ".zip":
            return name, _zipped({"feedback.html": feedback.page(register, row)})
        case ".ipynb":
            cell = {"cell_type": "raw", "metadata": {}, "source": "\n".join(lines)}
            return name, json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
        case ".docx":
            return name, _word(lines)
        case ".pdf":
            return name, _pdf(lines)
        case _:
            return name, "\n".join(lines) + "\n"


def _zipped(files: Mapping[str, str | bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as zipped:
        for name, content in files.items():
            encoded = content.encode(errors="replace") if isinstance(content, str) else content
            zipped.writestr(zipfile.ZipInfo(name), encoded, zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def _word(lines: Sequence[str]) -> bytes:
    """The least that Word opens: its three required parts."""
    body = "".join(f'<w:p><w:r><w:t xml:space="preserve">{escape(line)}</w:t></w:r></w:p>' for line in lines)
    kind = "application/vnd.openxmlformats-"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kind}package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" '
        f'ContentType="{kind}officedocument.wordprocessingml.document.main+xml"/>'
        "</Types>",
        "_rels/.rels": f'<Relationships xmlns="{_OOXML}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{_OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main"><w:body>{body}</w:body>'
        "</w:document>",
    }
    return _zipped(parts)


def _pdf(lines: Sequence[str]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages  # slow to import
    from matplotlib.figure import Figure

    wrapped = [piece for line in lines for piece in textwrap.wrap(line, _PDF_COLUMNS) or [""]]
    data = io.BytesIO()
    with PdfPages(data, metadata={"CreationDate": None}) as pages:
        for start in range(0, len(wrapped), _PDF_LINES):
            figure, text = Figure(figsize=(8.27, 11.69)), "\n".join(wrapped[start : start + _PDF_LINES])
            figure.text(0.08, 0.94, text, va="top", family="monospace", size=9, parse_math=False, usetex=False)
            pages.savefig(figure)
    return data.getvalue()
