"""The built-in course, examples and exercises. The course's text is data, in `text`; all its results are computed."""

from pathlib import Path

from derive.optional import require_jax


def write_course(output: Path, lang: str) -> None:
    """Build the course, and save it as HTML, Markdown or LaTeX. Raises `InputError` if it cannot be saved."""
    require_jax("the course")
    from derive.course.build import build  # JAX, SymPy and Matplotlib are slow to import
    from derive.render.report import format_of, write_report

    format_of(output)
    with build(lang) as (result, inserts):
        write_report(result, output, lang=lang, inserts=inserts)
