"""`python -m derive.course.rebuild`: regenerates the committed reports, or says that they are stale."""

import re
import sys
from base64 import b64decode
from pathlib import Path

import click

from derive.course.build import build
from derive.errors import InputError
from derive.files import write_together
from derive.read import read_bytes
from derive.render.report import render_report
from derive.steps import check_document

SOURCES = "sources"
_COURSES = {"en": ("course.html", "course.md"), "fr": ("course-fr.html",)}
_ROUNDING_ERROR = re.compile(r"\b\d\.\de-(?:1\d|[2-9]\d)\b|\b0\.0e\+00\b")
_EMBEDDED_FIGURE = re.compile(r"data:image/svg\+xml;base64,([A-Za-z0-9+/=]+)")
_FIGURE_ID = re.compile(r"\b[a-z][0-9a-f]{10}\b")
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)")
_FIGURE_TOLERANCE = 0.05  # in points


def generated(folder: Path) -> dict[str, bytes]:
    """The course, and a report on each document in the folder's `sources`, by file name."""
    sources = sorted((folder / SOURCES).glob("*.md"))
    if not sources:
        raise InputError(f"there is no document in {folder / SOURCES}")
    rendered = {}
    for lang, names in _COURSES.items():
        with build(lang) as (result, inserts):
            for name in map(Path, names):
                rendered[name.name] = render_report(result, name.suffix[1:], lang=lang, inserts=inserts, stem=name.stem)
    for source in sources:
        result = check_document(read_bytes(source.read_bytes(), source.name), autodiff=True, sympy=True)
        rendered |= {f"{source.stem}.{extension}": render_report(result, extension) for extension in ("html", "md")}
    files = {name: report for name, (report, _) in rendered.items()}
    return files | {name: content for _, side_files in rendered.values() for name, content in side_files.items()}


def are_alike(old: str, new: str) -> bool:
    """Equal, but for errors that are mere rounding, and for shifts in a figure that no one could see."""
    if new.startswith("<?xml"):
        ours, theirs = (_NUMBER.split(_FIGURE_ID.sub("", text)) for text in (old, new))
        pairs = zip(ours[1::2], theirs[1::2], strict=True)
        return ours[::2] == theirs[::2] and all(abs(float(a) - float(b)) <= _FIGURE_TOLERANCE for a, b in pairs)
    ours, theirs = (_EMBEDDED_FIGURE.split(text) for text in (old, new))
    if [_ROUNDING_ERROR.sub("", part) for part in ours[::2]] != [_ROUNDING_ERROR.sub("", part) for part in theirs[::2]]:
        return False
    return all(
        are_alike(*(b64decode(each).decode() for each in pair)) for pair in zip(ours[1::2], theirs[1::2], strict=True)
    )


def stale(folder: Path, files: dict[str, bytes]) -> list[str]:
    def is_fresh(path: Path, content: bytes) -> bool:
        return path.is_file() and are_alike(path.read_text(encoding="utf-8", errors="replace"), content.decode())

    return [name for name, content in files.items() if not is_fresh(folder / name, content)]


@click.command()
@click.argument("folder", default="reports", type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing, and exit with status 1 if a report is stale.")
def main(folder: Path, check: bool) -> None:
    """Rebuild the stale reports in FOLDER (default: reports)."""
    try:
        files = generated(folder)
        names = stale(folder, files)
        if not check:
            write_together({folder / name: files[name] for name in names})
    except InputError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(2)
    for name in names:
        click.echo(f"{'stale:' if check else 'wrote'} {folder / name}")
    click.echo("run: python -m derive.course.rebuild" if check and names else f"{folder} is up to date")
    sys.exit(1 if check and names else 0)


if __name__ == "__main__":
    main()
