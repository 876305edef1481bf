"""Does a document get the same verdicts as a Word file and as a PDF as it does from its source?

    python benchmarks/word_and_pdf.py [FOLDER] [--preamble '\\usepackage{mathptmx}'] [-v]

Each .md and .tex file in FOLDER is converted with pandoc and pdflatex, read back, and checked.
A mistake is hidden if the source has a wrong step, and the copy has neither a wrong nor an unchecked one.
An alarm is false if only the copy has a wrong step.
"""

import argparse
import subprocess
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from derive import InputError, Result, check_file
from derive.read.pdf import transcribe
from derive.read.word import read_word
from derive.steps import check_document

CLASS = Path(__file__).parents[1] / "tests" / "grade" / "class"


def converted(source: Path, suffix: str, preamble: str) -> bytes | None:
    """None if the source does not compile."""
    with TemporaryDirectory() as folder:
        text, copy = source.read_text(encoding="utf-8"), Path(folder, "copy" + suffix)
        if suffix == ".docx":
            subprocess.run(["pandoc", source, "-o", copy], capture_output=True)
        else:
            if source.suffix == ".md":
                command = ["pandoc", source, "--standalone", "--to=latex"]
                text = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
            text = text.replace(r"\begin{document}", preamble + r"\begin{document}")
            copy.with_suffix(".tex").write_text(text, encoding="utf-8")
            command = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "copy.tex"]
            subprocess.run(command, cwd=folder, capture_output=True)
        return copy.read_bytes() if copy.exists() else None


def comparison(source: Result, copy: Result) -> str:
    if source.counts["wrong"] and not copy.counts["wrong"]:
        return "mistake unchecked" if copy.counts["unchecked"] else "mistake hidden"
    if copy.counts["wrong"] and not source.counts["wrong"]:
        return "false alarm"
    return "same status" if source.status == copy.status else "other status"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=CLASS)
    parser.add_argument("--preamble", default="", help="LaTeX to add before each PDF's body, to choose its fonts")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each transcript that differs in status")
    options = parser.parse_args()
    sources = {path: check_file(path) for path in sorted(options.folder.iterdir()) if path.suffix in (".md", ".tex")}
    for suffix, read in ((".docx", read_word), (".pdf", transcribe)):
        tally, seconds = Counter(), []
        for path, source in sources.items():
            if (data := converted(path, suffix, options.preamble)) is None:
                tally["not converted"] += 1
                continue
            start = time.perf_counter()
            try:
                document = read(data, path.stem + suffix)
            except InputError:
                tally["refused"] += 1
                continue
            seconds.append(time.perf_counter() - start)
            tally[kind := comparison(source, check_document(document))] += 1
            if options.verbose and kind != "same status":
                print(f"--- {document.path}: {kind}\n{document.text}")
        median = sorted(seconds)[len(seconds) // 2] if seconds else 0
        print(f"{suffix}: {', '.join(f'{n} {kind}' for kind, n in tally.most_common())}; median read {median:.3f} s")


if __name__ == "__main__":
    main()
