"""Word's .docx files. `package` prepares one, pandoc converts it, and `content` writes out what pandoc found."""

import json
import subprocess
from typing import Any

from derive import messages
from derive.errors import InputError
from derive.read import limits
from derive.read.transcript import Transcript, TranscriptWriter
from derive.read.word.content import ContentWriter
from derive.read.word.package import prepare


def read_word(data: bytes, path: str) -> Transcript:
    """Raises InputError if the file is damaged or past a limit, or if pandoc is not installed."""
    try:
        package, transcript = prepare(data), TranscriptWriter()
        content = ContentWriter(transcript, may_lose_signs=package.may_lose_signs)
        content.write(_convert(package.data))
    except RecursionError:
        raise InputError("the document is nested too deeply") from None
    if content.formulas < package.formulas:
        transcript.unread(messages.WORD_FORMULAS_LOST.format(package.formulas - content.formulas))
    return transcript.finish(path, may_be_misread=package.may_lose_signs)


def _convert(data: bytes) -> Any:
    """The blocks of pandoc's syntax tree. Writing JSON makes pandoc fetch nothing that the document links to."""
    command = ["pandoc", "+RTS", f"-M{limits.PANDOC_BYTES}", "-RTS", "--from=docx", "--to=json"]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=limits.PANDOC_SECONDS, check=True)
    except OSError:
        raise InputError(
            "reading Word files needs pandoc: install it from https://pandoc.org/installing.html"
        ) from None
    except subprocess.TimeoutExpired:
        raise InputError(f"pandoc did not read the document within the limit of {limits.PANDOC_SECONDS} s") from None
    except subprocess.CalledProcessError as error:
        cause = " ".join(error.stderr.decode(errors="replace").split())[:200]
        raise InputError(f"pandoc could not read the document: {cause}") from None
    tree = json.loads(done.stdout)
    return [*tree["meta"].values(), *tree["blocks"]]
