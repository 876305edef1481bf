"""How often `derive check` is right on a folder of documents: `python benchmarks/accuracy.py FOLDER`.

Links     Source lines that start with `=` after a line that has one. They are found without derive, and most are true.
Planted   The same links in a copy where some are spoiled. A few of those stay true, as when the term is zero.
Labelled  If FOLDER has a labels.json, which maps the name of each document to ranges [FIRST, LAST] of lines:
          "holds": true steps; "wrong": false ones, as {"lines": RANGE, "mistake": KIND}; "flag": errata for which
          a slip will do, in the same form; "either": not scored; "scope": what was labelled, if not all of it.

A table of single claims, such as tests/cases/identities.jsonl, can stand in place of FOLDER.
"""

import argparse
import json
import random
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from derive import InputError, Step
from derive.read import read_file
from derive.steps import check_document
from derive.workers import CrashError, OverdueError, Workers, usable_cores

SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".tex", ".ipynb")
SECONDS = 300  # for one document
LONGEST_STEP = 12  # lines; a step that covers more says nothing of any one of them
SPACING = 12  # lines between planted mistakes, so that one does not hide the next
LINK = re.compile(
    r"[\s>]*(?:\\\\\s*)?(?:&\s*)?=[\s&]*+(?=[^=])(?!.*\\(?:approx|[lg]eq?)\b)"
    r"(?P<side>(?:(?!\\(?:text|tag|label|q?quad|\\))[^&%=])*)"
)
SPOILERS = (
    (r"(?<=[\w)}\]])\s?\+", " -"),
    (r"(?<=[\w)}\]])\s?-", " +"),
    (r"^(?=[A-Za-z(\\])", "3 "),
    (r"\^\{-1\}", ""),
    (r"(?<!nabla)(?<!partial)(?<!sigma)\^(?:2|\{2\})", " "),
)
GRAVEST_FIRST = ("wrong", "unchecked", "slip", "tested", "proved", "given", "unseen")

Place = tuple[int | None, int]  # a notebook's cell, and a line
Label = dict[str, Any]


class Source:
    """The lines of a file, or of each Markdown cell of a notebook, which can be edited and written out again."""

    def __init__(self, path: Path) -> None:
        text = path.read_bytes().decode(errors="surrogateescape")
        self._notebook = json.loads(text) if path.suffix == ".ipynb" else None
        self.lines: dict[int | None, list[str]] = {None: text.split("\n")}
        if self._notebook is not None:
            cells = enumerate(self._notebook.get("cells", []), 1)
            self.lines = {
                at: "".join(cell["source"]).split("\n") for at, cell in cells if cell["cell_type"] == "markdown"
            }

    def links(self) -> list[Place]:
        return [
            (cell, at + 1)
            for cell, lines in self.lines.items()
            for at in range(1, len(lines))
            if LINK.match(lines[at]) and "=" in lines[at - 1] and not lines[at - 1].lstrip().startswith("%")
        ]

    def plant(self, draw: random.Random) -> list[Place]:
        """Spoil some links, and say which."""
        planted: list[Place] = []
        for cell, number in sorted(self.links(), key=lambda _: draw.random()):
            line = self.lines[cell][number - 1]
            start, end = LINK.match(line).span("side")
            spoiled = {re.sub(old, new, line[start:end], count=1) for old, new in SPOILERS} - {line[start:end]}
            if spoiled and not any(other == cell and abs(at - number) < SPACING for other, at in planted):
                self.lines[cell][number - 1] = line[:start] + draw.choice(sorted(spoiled)) + line[end:]
                planted.append((cell, number))
        return planted

    def content(self) -> bytes:
        if self._notebook is None:
            return "\n".join(self.lines[None]).encode(errors="surrogateescape")
        for cell, lines in self.lines.items():
            self._notebook["cells"][cell - 1]["source"] = "\n".join(lines)
        return json.dumps(self._notebook).encode()


@dataclass
class Score:
    """Of one document. `misses` describes each line that fell short."""

    seconds: float = 0
    is_read: bool = False
    links: Counter[str] = field(default_factory=Counter)
    planted: Counter[str] = field(default_factory=Counter)
    labelled: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)


def steps_of(path: Path, workers: Workers, content: bytes | None = None) -> list[Step] | None:
    """Those in the file itself, or in `content` put in its place. None if it is refused or takes too long."""
    try:
        document = read_file(path, drafts={path.resolve(): content} if content else None)
        steps = workers.run(partial(check_document, document), SECONDS).steps
    except (InputError, OverdueError, CrashError):
        return None
    return [step for step in steps if step.path == document.path]


def overlaps(step: Step, ranges: Iterable[Sequence[int]]) -> bool:
    return any(first <= step.end_line and step.line <= last for first, last in ranges)


def steps_on(steps: Iterable[Step], lines: Sequence[int]) -> list[Step]:
    return [step for step in steps if overlaps(step, [lines]) and step.end_line - step.line < LONGEST_STEP]


def verdict_at(steps: Iterable[Step], place: Place) -> str:
    """The gravest of the steps that start on the line, or else of those that cover it."""
    cell, line = place
    covering = steps_on((step for step in steps if step.cell == cell), (line, line))
    nearest = [step for step in covering if step.line == line] or covering
    return min((step.verdict for step in nearest), key=GRAVEST_FIRST.index, default="unseen")


def findings(steps: Sequence[Step], label: Label) -> Iterator[tuple[str, bool, int]]:
    """For each figure that a line counts in: the figure, whether the line meets it, and the line."""
    for lines in label.get("holds", []):
        judged = {step.verdict for step in steps_on(steps, lines)} - {"given"}
        yield "true steps verified", bool(judged) and judged <= {"proved", "tested", "slip"}, lines[0]
        yield "true steps proved", judged == {"proved"}, lines[0]
        yield "true steps not accused", "wrong" not in judged, lines[0]
    for mistake in label.get("wrong", []):
        found, line = steps_on(steps, mistake["lines"]), mistake["lines"][0]
        judged = {step.verdict for step in found} - {"given"}
        yield "mistakes caught", "wrong" in judged, line
        yield "mistakes not passed as true", not judged or not judged <= {"proved", "tested"}, line
        yield "mistakes not passed over", bool(judged), line
        if mistake.get("mistake") not in (None, "other"):
            named = next((step.mistake for step in found if step.verdict == "wrong"), None)
            yield "mistakes named", named == mistake["mistake"], line
    for erratum in label.get("flag", []):
        found = steps_on(steps, erratum["lines"])
        yield "errata flagged", any(step.verdict in ("wrong", "slip") for step in found), erratum["lines"][0]
    false_lines = [each["lines"] for each in (*label.get("wrong", []), *label.get("flag", []))]
    for alarm in (step for step in steps if step.verdict == "wrong" and label.keys() & {"holds", "wrong", "flag"}):
        is_real = overlaps(alarm, false_lines)
        is_scored = overlaps(alarm, label.get("scope", [(1, sys.maxsize)])) and not overlaps(
            alarm, label.get("either", [])
        )
        if is_real or is_scored:
            yield "alarms that are real", is_real, alarm.line


def measure(path: Path, label: Label, workers: Workers, seed: int | None) -> Score:
    """With no `seed`, nothing is planted."""
    start = time.perf_counter()
    steps = steps_of(path, workers)
    score = Score(seconds=time.perf_counter() - start, is_read=steps is not None)
    for figure, is_met, line in findings(steps or [], label):
        score.labelled.update({figure: 1, f"{figure}, met": is_met})
        score.misses += [] if is_met else [f"{path}:{line}: not among the {figure}"]
    try:
        source = Source(path)
    except (OSError, ValueError):
        return score
    score.links.update(verdict_at(steps or [], place) for place in source.links())
    if seed is not None and (planted := source.plant(random.Random(f"{seed} {path.name}"))):
        spoiled = steps_of(path, workers, source.content()) or []
        score.planted.update(verdict_at(spoiled, place) for place in planted)
    return score


def labelled_documents(given: Path, scratch: Path) -> dict[Path, Label]:
    """The claims of a table are saved in `scratch`, one to a file."""
    if given.is_file():
        labels: dict[Path, Label] = {}
        for case in map(json.loads, given.read_text(encoding="utf-8").splitlines()):
            path, lines = scratch / f"{case['id']}.md", [case["line"]] * 2
            path.write_text(case["text"], encoding="utf-8")
            mistakes = [{"lines": lines, "mistake": case.get("mistake")}] if case["truth"] is False else []
            labels[path] = {"holds": [lines] if case["truth"] else [], "wrong": mistakes}
        return labels
    if (listing := given / "labels.json").exists():
        return {given / name: label for name, label in json.loads(listing.read_text(encoding="utf-8")).items()}
    return {path: {} for path in sorted(given.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file()}


def summary(scores: Sequence[Score]) -> Iterator[str]:
    seconds = [score.seconds for score in scores]
    yield (
        f"{len(scores)} documents, {sum(not score.is_read for score in scores)} not read; "
        f"{sum(seconds):.1f} s in all, median {statistics.median(seconds):.2f} s, longest {max(seconds):.1f} s"
    )
    for name in ("links", "planted"):
        if counts := sum((getattr(score, name) for score in scores), Counter()):
            verified = (counts["proved"] + counts["tested"]) / counts.total()
            shares = ", ".join(f"{verdict} {counts[verdict] / counts.total():.1%}" for verdict in GRAVEST_FIRST)
            yield f"{counts.total()} {name}: verified {verified:.1%} ({shares})"
    labelled = sum((score.labelled for score in scores), Counter())
    for figure in sorted((figure for figure in labelled if not figure.endswith(", met")), reverse=True):
        met = labelled[f"{figure}, met"]
        yield f"{figure}: {met} of {labelled[figure]} ({met / labelled[figure]:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=0, help="chooses the planted mistakes")
    parser.add_argument("--no-planting", action="store_true", help="check each document only as it is")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth document")
    parser.add_argument("--jobs", type=int, default=usable_cores(), metavar="N", help="the number of processes")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each labelled line that falls short")
    options = parser.parse_args()
    seed = None if options.no_planting else options.seed
    with TemporaryDirectory() as scratch, Workers(count=options.jobs) as workers:
        documents = list(labelled_documents(options.folder, Path(scratch)).items())[:: options.every]
        if not documents:
            parser.error(f"{options.folder} holds no document")
        scores = list(workers.map(lambda each: measure(*each, workers, seed), documents))
    print(*(miss for score in scores for miss in score.misses if options.verbose), *summary(scores), sep="\n")


if __name__ == "__main__":
    main()
