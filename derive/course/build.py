"""Checks the course's text, and computes all that it calls for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from derive.course.wording import text_of, wording_for
from derive.progress import ProgressBar
from derive.read import read_text
from derive.render.outline import Insert
from derive.results import Result
from derive.steps import check_document
from derive.steps.cross_checks import cross_checked

_STAGES = ("proofs", "cross-checks", "sections", "figures")


class _Stages:
    """Shows how far the build is: as a bar on a terminal, and elsewhere as a line for each stage."""

    def __init__(self, bar: ProgressBar, names: dict[str, str]) -> None:
        self._bar = bar
        self._names = names
        self._stage = ""

    def show(self, stage: str, done: int = 0, total: int = 1) -> None:
        number = _STAGES.index(stage)
        self._bar.show(number + done / total, len(_STAGES), self._names[stage])
        if stage != self._stage and not sys.stderr.isatty():
            print(f"[{number + 1}/{len(_STAGES)}] {self._names[stage]}", file=sys.stderr)
        self._stage = stage


@contextmanager
def build(lang: str) -> Iterator[tuple[Result, dict[str, Insert]]]:
    """The checked text and its inserts. The figures are drawn as it is rendered, so progress shows until the exit."""
    words = wording_for(lang)
    with ProgressBar() as bar:
        progress = _Stages(bar, words["stages"])
        progress.show("proofs")
        document = read_text(text_of(lang), path="course.md")
        result = check_document(document, on_progress=lambda done, total: progress.show("proofs", done, total))

        from derive.course import checks, figures, slips  # slow to import, so once progress shows

        steps = []
        with checks.quick_compiling():
            for done, step in enumerate(result.steps):
                progress.show("cross-checks", done, len(result.steps))
                steps.append(cross_checked(step, autodiff=True, sympy=True))

        inserts: dict[str, Insert] = {**slips.notes(words)}
        for done, section in enumerate(checks.SECTIONS):
            progress.show("sections", done, len(checks.SECTIONS))
            with checks.quick_compiling():
                inserts[f"checks-{done + 1}"] = checks.note(section, words)
        progress.show("figures")
        yield replace(result, steps=tuple(steps)), inserts | figures.figures(words)
