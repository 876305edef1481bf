"""The CPU time of reading one document as Markdown, Word and PDF: `python benchmarks/formats_speed.py`.

It needs pandoc and pdflatex. The time includes that of pandoc, and of the process that reads a PDF.
"""

import os
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from check_speed import document
from word_and_pdf import converted

from derive.read import read_bytes


def seconds(data: bytes, suffix: str) -> float:
    before = sum(os.times()[:4])
    read_bytes(data, "notes" + suffix)
    return sum(os.times()[:4]) - before


def main() -> None:
    with TemporaryDirectory() as folder:
        source = Path(folder, "notes.md")
        for steps in (20, 1000):
            source.write_text(document(steps, random.Random()))
            copies = {".md": source.read_bytes()} | {each: converted(source, each, "") for each in (".docx", ".pdf")}
            times = (
                f"{suffix} {min(seconds(data, suffix) for _ in range(2)):.2f} s" for suffix, data in copies.items()
            )
            print(f"{steps} steps, {len(pypdfium2.PdfDocument(copies['.pdf']))} pages: {', '.join(times)}")


if __name__ == "__main__":
    main()
