"""Runs pdflatex on a report."""

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from derive.errors import InputError

SECONDS = 300

_COMMAND = ("pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex")
_ADVICE = "save the report as .html, and print that from a browser"


def compile_pdf(latex: str, side_files: Mapping[str, bytes]) -> bytes:
    """`latex` must come from `render`, which vets all that an author wrote. Raises `InputError` if pdflatex fails."""
    with tempfile.TemporaryDirectory(prefix="derive-") as name:
        folder = Path(name)
        for file_name, content in {**side_files, "report.tex": latex.encode(errors="replace")}.items():
            (folder / file_name).write_bytes(content)
        try:
            run = subprocess.run(
                _COMMAND, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS, check=False
            )
        except FileNotFoundError:
            raise InputError(f"a PDF needs pdflatex: install TeX Live or MiKTeX, or {_ADVICE}") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"pdflatex was stopped after {SECONDS} s: {_ADVICE}") from None
        if run.returncode:
            lines = run.stdout.decode(errors="replace").splitlines()
            cause = next((line.strip("! .") for line in lines if line.startswith("!")), f"status {run.returncode}")
            raise InputError(f"pdflatex failed ({cause}): {_ADVICE}")
        return (folder / "report.pdf").read_bytes()
