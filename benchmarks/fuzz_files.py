"""Fuzz the readers of PDF and Word files: `python benchmarks/fuzz_files.py OUT [--seconds 60]`.

The seeds are made from tests/grade/class, with pandoc and pdflatex. A mutant must be read or refused with an
InputError, within five seconds. OUT gets one file for each place that raised anything else, and each slow file.
"""

import argparse
import io
import random
import re
import sys
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

from word_and_pdf import CLASS, converted

from derive import InputError
from derive.read.pdf import transcribe
from derive.read.word import read_word

SLOW_SECONDS = 5
UNCOMPRESSED = r"\pdfcompresslevel=0\pdfobjcompresslevel=0"
PAGE = re.compile(rb"(?s)stream\n(BT\n.*?)endstream")
PDF_PIECE = re.compile(rb"\d|\([^()]*\)|/F\d+|-?\d+\.?\d* -?\d+\.?\d* Td|\[[^\]]*\]TJ")
XML_PIECE = re.compile(rb'(?<=>)[^<]+|(?<=val=")[^"]*|<m:(\w+)>.*?</m:\1>|<\w+:\w+[^>]*/>')


def shuffled(data: bytes, piece: re.Pattern[bytes], draw: random.Random) -> bytes:
    """With a few pieces exchanged. The length stays, and so do the offsets of a PDF."""
    for _ in range(draw.choice((1, 3, 10, 30))):
        spans = [found.span() for found in piece.finditer(data)]
        (a, b), (c, d) = sorted(draw.sample(spans, 2))
        data = data[:a] + data[c:d] + data[b:c] + data[a:b] + data[d:]
    return data


def damaged(data: bytes, draw: random.Random) -> bytes:
    copy = bytearray(data)
    for at in draw.sample(range(len(copy)), draw.choice((1, 10, 100))):
        copy[at] = draw.choice((draw.randrange(256), *b"09-/[]<>"))
    return bytes(copy)


def pdf_mutant(data: bytes, draw: random.Random) -> bytes:
    start, end = draw.choice([found.span(1) for found in PAGE.finditer(data)])
    return data[:start] + shuffled(data[start:end], PDF_PIECE, draw) + data[end:]


def word_mutant(data: bytes, draw: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, shuffled(part, XML_PIECE, draw) if name == "word/document.xml" else part)
    return copy.getvalue()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time in this process, for each format")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    draw, failures = random.Random(options.seed), 0
    sources = draw.sample(sorted(CLASS.glob("*.tex")), 5)
    for suffix, read, mutant in ((".pdf", transcribe, pdf_mutant), (".docx", read_word, word_mutant)):
        seeds = [data for source in sources if (data := converted(source, suffix, UNCOMPRESSED))]
        tally, end = Counter(), time.process_time() + options.seconds
        while (start := time.process_time()) < end:
            data = draw.choice((mutant, mutant, damaged))(draw.choice(seeds), draw)
            try:
                read(data, "mutant" + suffix)
                outcome = "read"
            except InputError:
                outcome = "refused"
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                outcome = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if time.process_time() - start > SLOW_SECONDS:
                outcome = f"slow-{tally.total()}"
            if outcome not in ("read", "refused"):
                (options.out / (outcome + suffix)).write_bytes(data)
                failures += 1
            tally[outcome] += 1
        print(f"{suffix}: {', '.join(f'{count} {outcome}' for outcome, count in tally.most_common())}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
