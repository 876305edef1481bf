"""Saves a report in the format that its file name asks for."""

from collections.abc import Mapping
from pathlib import Path

from derive.errors import InputError
from derive.files import check_writable, write_together
from derive.render import html, latex, markdown
from derive.render.latex.pdf import compile_pdf
from derive.render.outline import Insert
from derive.render.structure import Assignment
from derive.results import Result

FORMATS = ("html", "md", "tex", "pdf")


def format_of(output: Path) -> str:
    """The format that the name asks for. Raises `InputError` unless a report can be saved at `output`."""
    extension = output.suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        raise InputError(f"cannot tell the format of {output}: end its name with .html, .md, .tex or .pdf")
    check_writable(output)
    return extension


def render_report(
    result: Result,
    extension: str,
    *,
    lang: str = "en",
    inserts: Mapping[str, Insert] | None = None,
    stem: str = "report",
    assignment: Assignment | None = None,
) -> tuple[bytes, dict[str, bytes]]:
    """The report in one of `FORMATS`, and the side files that it refers to, by name."""
    if extension == "html":
        return html.render(result, lang=lang, inserts=inserts, assignment=assignment).encode(errors="replace"), {}
    render = markdown.render if extension == "md" else latex.render
    text, side_files = render(result, lang=lang, inserts=inserts, stem=stem, assignment=assignment)
    return (compile_pdf(text, side_files), {}) if extension == "pdf" else (text.encode(errors="replace"), side_files)


def write_report(
    result: Result, output: Path, *, lang: str = "en", inserts: Mapping[str, Insert] | None = None
) -> None:
    """Save the report and its figures, all or none. See `derive.render.structure.outline` for `inserts`."""
    report, side_files = render_report(result, format_of(output), lang=lang, inserts=inserts, stem=output.stem)
    write_together({**{output.with_name(name): content for name, content in side_files.items()}, output: report})
