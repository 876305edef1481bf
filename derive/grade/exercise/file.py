"""The exercise file. `docs/exercises.md` is its reference."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import get_args

from derive.errors import InputError
from derive.grade.exercise.posing import OPTIMISERS, Posing
from derive.grade.exercise.problem import PosedProblem, Target
from derive.grade.toml_tables import TomlTable, versioned
from derive.read.files import decode, load
from derive.render import language
from derive.results import Mistake
from derive.steps import terms

VERSION = 1
LARGEST_FILE = 100_000  # characters

_FORMULAS = {
    "minimiser": ("of", "wrt", "answer"),
    "maximiser": ("of", "wrt", "answer"),
    "gradient": ("of", "wrt", "answer"),
    "compute": ("of", "answer"),
    "identity": ("show",),
    "quantities": ("write", "as"),
}


@dataclass(frozen=True)
class Rubric:
    """Shares, from 0 to 1: of a goal's points for what is earned, and of the whole mark for what a mistake costs."""

    answer_only: float = 0.1
    partial: float = 0.4
    mistake: float = 0.25
    by_kind: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Goal:
    """One part of an exercise: what students are asked, its points, and what reaches it."""

    tasks: Mapping[str, str]  # by language; they never hold the answer
    points: float
    target: Target = field(repr=False)
    objective: str = ""  # what `of` was set to be, in LaTeX
    is_confirmed: bool = True  # otherwise the teacher's answer could be neither verified nor refuted


@dataclass(frozen=True)
class Exercise:
    """An exercise file whose goals have been checked. `given` is Markdown, which students see."""

    title: str
    given: str
    goals: tuple[Goal, ...]
    rubric: Rubric
    problem: PosedProblem = field(repr=False)
    digest: str  # of the file, to record which rubric gave a mark

    @property
    def max_score(self) -> float:
        return round(sum(goal.points for goal in self.goals), 2)

    @property
    def statement(self) -> str:
        """The problem as a student is to see it, in English Markdown."""
        return f"{self.given}\n\n{self.task_list('en')}\n"

    def task_list(self, lang: str) -> str:
        """The tasks in Markdown, one a line. They are numbered if there are several."""
        tasks = [goal.tasks[lang] for goal in self.goals]
        return "\n".join(f"{number}. {task}" for number, task in enumerate(tasks, 1)) if len(tasks) > 1 else tasks[0]


def parse_exercise(text: str) -> Exercise:
    """The exercise in a file's text. Raises InputError if the file is malformed, or a goal is false."""
    if len(text) > LARGEST_FILE:
        raise InputError(f"the file is over the limit of {LARGEST_FILE:,} characters")
    table = versioned(text, VERSION)
    table.allow(("version", "title", "given", "goal", "rubric"))
    title, given, rubric = table.text("title"), table.latex("given"), _rubric(table.table("rubric"))
    entries = table.tables("goal")
    if not entries:
        raise InputError("there is no `[[goal]]`")
    written = [_formulas(entry) for entry in entries]
    posing = Posing(given)
    everything = [formula for _, formulas, _ in written for formula in formulas]
    for entry, (_, formulas, _) in zip(entries, written, strict=True):
        with _naming_in_errors(entry):
            for formula in formulas:
                terms.parsed(formula)
    for entry, (kind, formulas, _) in zip(entries, written, strict=True):
        if kind in OPTIMISERS:
            with _naming_in_errors(entry):
                posing.note_optimum(formulas[1], formulas[2], everything)
    goals = []
    for entry, (kind, formulas, answers) in zip(entries, written, strict=True):
        points = entry.number("points")
        ask = entry.text("ask", "")
        with _naming_in_errors(entry):
            target = posing.target(kind, formulas, answers, ask)
        tasks = {
            lang: language.entry(lang, "tasks", kind).format(*formulas, names=", ".join(answers))
            for lang in language.LANGUAGES
        }
        goals.append(
            Goal(
                dict.fromkeys(tasks, ask) if ask else tasks,
                points,
                target,
                posing.written_out(formulas[0]),
                posing.is_confirmed,
            )
        )
    if not any(goal.points for goal in goals):
        raise InputError("no goal has any points")
    digest = hashlib.sha256(repr(table.entries).encode()).hexdigest()[:12]
    return Exercise(title, given, tuple(goals), rubric, posing.problem(), digest)


@contextmanager
def _naming_in_errors(goal: TomlTable) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise goal.complaint(str(error)) from None


def _formulas(goal: TomlTable) -> tuple[str, list[str], dict[str, str]]:
    kind = goal.text("kind").lower().replace("imizer", "imiser")
    if kind not in _FORMULAS:
        raise goal.complaint(f"`kind` must be one of {', '.join(_FORMULAS)}")
    goal.allow(("kind", "points", "ask", *_FORMULAS[kind], *(["answer"] * (kind == "quantities"))))
    answers = {}
    if kind == "quantities":
        named = goal.table("answer")
        answers = {name: _one_line(named.latex(name)) for name in named.entries}
        if not answers:
            raise goal.complaint("give each quantity, as in `answer.w = '...'`")
    return kind, [_one_line(goal.latex(key)) for key in _FORMULAS[kind]], answers


def _one_line(formula: str) -> str:
    return " ".join(formula.strip("$").split())


def _rubric(table: TomlTable) -> Rubric:
    table.allow(("answer-only", "partial", "mistake", "cost"))
    costs, usual = table.table("cost"), Rubric()
    costs.allow(get_args(Mistake))
    return Rubric(
        table.number("answer-only", usual.answer_only, most=1),
        table.number("partial", usual.partial, most=1),
        table.number("mistake", usual.mistake, most=1),
        {kind: costs.number(kind, most=1) for kind in costs.entries},
    )


def builtin_names() -> list[str]:
    folder = files("derive") / "course" / "exercises"
    return sorted(file.name.removesuffix(".toml") for file in folder.iterdir() if file.name.endswith(".toml"))


@cache
def _builtin(name: str) -> Exercise:
    return parse_exercise((files("derive") / "course" / "exercises" / f"{name}.toml").read_text(encoding="utf-8"))


def builtin_exercises() -> dict[str, Exercise]:
    return {name: _builtin(name) for name in builtin_names()}


def load_exercise(name: str) -> Exercise:
    """A built-in exercise by its name, or else a file. Raises InputError, which names it."""
    if name in builtin_names():
        return _builtin(name)
    try:
        return parse_exercise(decode(load(Path(name))))
    except InputError as error:
        advice = "" if Path(name).suffix else f"; the built-in exercises are {', '.join(builtin_names())}"
        raise InputError(f"{name}: {error}{advice}") from None
