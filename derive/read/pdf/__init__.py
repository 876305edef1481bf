"""PDFs made by TeX, read from the places of their glyphs.

`pages` takes the glyphs and rules from the file. `symbols`, `stacks` and `matrices` build them into larger atoms, and
`lines` sets those in lines. `prose` tells formulas from words, `formula` writes LaTeX, and `paragraphs` the transcript.
A formula that any stage does not understand is marked as unreadable, and is never guessed at.
"""

from functools import partial

from derive.errors import InputError
from derive.read import limits
from derive.read.transcript import Transcript, TranscriptWriter
from derive.workers import CrashError, OverdueError, run_bounded


def read_pdf(data: bytes, path: str) -> Transcript:
    """Raises InputError if the file cannot be read, or takes too long.

    The work of parsing a PDF cannot be counted, so it is done in a process that can be cut off.
    """
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"the file is over the size limit of {limits.FILE_BYTES // 10**6} MB")
    try:
        return run_bounded(partial(transcribe, data, path), limits.PDF_SECONDS)
    except OverdueError:
        raise InputError(f"the PDF was not read within the limit of {limits.PDF_SECONDS} s") from None
    except CrashError as error:
        raise InputError(f"the process that was reading the PDF failed ({error.cause})") from None


def transcribe(data: bytes, path: str) -> Transcript:
    """As `read_pdf`, but in this process, with no limit on time."""
    from derive.read.pdf.pages import read_pages  # pdfminer is slow to import
    from derive.read.pdf.paragraphs import write_pages

    out = TranscriptWriter()
    try:
        write_pages(read_pages(data), out)
    except (MemoryError, RecursionError):
        raise InputError("the PDF is too large or too deeply nested to be read") from None
    return out.finish(path, may_be_misread=True)
