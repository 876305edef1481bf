"""From how far the work got with each goal, and its wrong and unchecked steps, to an outcome and a score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from derive.grade import amendments
from derive.grade.exercise import Exercise, Goal, Rubric
from derive.grade.goals import progress_towards
from derive.grade.goals.progress import Progress, Survey
from derive.grade.reading import Reading
from derive.grade.second_look import supposes
from derive.grade.words import phrase
from derive.grade.work import EQUALS, Member
from derive.read.document import Document
from derive.render.words import words_for
from derive.results import Result, Step

Outcome = Literal["correct", "mistake", "incomplete", "answer-only", "review"]

_PICTURE = re.compile(r"\\include(?:graphics|pdf)|!\[[^\]\n]{0,300}\]\(|<img\b")


@dataclass(frozen=True)
class GoalMark:
    task: str
    stage: str
    remark: str
    points: float
    earned: float | None  # None while a person must decide


@dataclass(frozen=True)
class Deduction:
    step: int  # its position in `Result.steps`
    cost: float


@dataclass(frozen=True)
class Assessment:
    result: Result
    outcome: Outcome
    score: float | None
    goals: tuple[GoalMark, ...]
    deductions: tuple[Deduction, ...]
    doubts: tuple[str, ...]  # why a person must look
    summary: tuple[str, ...]  # it never holds an answer


def check_work(
    exercise: Exercise, document: Document, *, lang: str = "en", reveal: bool = False, unread: Sequence[str] = ()
) -> Assessment:
    """Mark one piece of work. `unread` names the files that came with it, and may hold the rest of it.

    Without `reveal`, a repair that would give the answer away is withheld.
    """
    reading = Reading(exercise, document)
    unread = [*unread, *(found[0] for found in _PICTURE.finditer(document.text))]

    def assessed(survey: Survey) -> Assessment:
        return _Marking(exercise, survey, lang, unread, reveal=reveal).assessment()

    survey = reading.survey(restating=False)
    is_restating = reading.poses_another_problem(survey)
    first = assessed(reading.survey(restating=True) if is_restating else survey)
    if first.outcome != "correct" and reading.suppositions:
        unaided = assessed(reading.survey(restating=is_restating, supposing=False))
        return unaided if unaided.outcome == "correct" else first
    return first


class _Marking:
    def __init__(self, exercise: Exercise, survey: Survey, lang: str, unread: Sequence[str], *, reveal: bool) -> None:
        self.exercise, self.survey, self.lang, self.unread = exercise, survey, lang, unread
        self.progress = [progress_towards(goal.target, survey) for goal in exercise.goals]
        self.result = amendments.amended(survey, self.progress, lang, reveal=reveal)
        self.reveal = reveal
        self.wrong = [at for at, step in enumerate(self.result.steps) if step.verdict == "wrong"]

    def assessment(self) -> Assessment:
        exercise, lang = self.exercise, self.lang
        goals = tuple(self._goal_mark(goal, found) for goal, found in zip(exercise.goals, self.progress, strict=True))
        deductions = tuple(Deduction(at, self._cost(self.result.steps[at])) for at in self.wrong)
        doubts = tuple(dict.fromkeys(self._doubts(goals)))
        outcome = "review" if doubts else _outcome([goal.stage for goal in goals], bool(self.wrong))
        total = sum(goal.earned or 0 for goal in goals) - sum(each.cost for each in deductions)
        summary = (
            phrase(f"is {outcome}", lang),
            *(phrase("wrong step", lang, self._place(self.result.steps[at].span.start)) for at in self.wrong),
            *(f"{goal.task} {goal.remark}" for goal in goals if goal.stage != "thin" or len(goals) > 1),
            *doubts,
        )
        result = self.result if self.reveal else amendments.withheld(self.result, self.progress, lang)
        return Assessment(
            result,
            outcome,
            None if doubts else round(max(total, 0), 2),
            goals,
            deductions,
            doubts,
            tuple(dict.fromkeys(summary)),
        )

    def _place(self, offset: int) -> str:
        place, words = self.result.document.place(offset), words_for(self.lang)
        return ", ".join([*([words.cell.format(place.cell)] if place.cell else []), words.line.format(place.line)])

    def _cost(self, step: Step) -> float:
        rubric = self.exercise.rubric
        return round(rubric.by_kind.get(step.mistake or "other", rubric.mistake) * self.exercise.max_score, 2)

    def _goal_mark(self, goal: Goal, found: Progress) -> GoalMark:
        task = goal.tasks[self.lang]
        if not found.rival and (at := self._assumption(found)) is not None:
            return GoalMark(
                task,
                "missed",
                phrase("assumes", self.lang, self._place(self.result.steps[at].span.start)),
                goal.points,
                0,
            )
        stage = "carried" if found.stage == "thin" and self.wrong and len(self.progress) == 1 else found.stage
        wording = "elsewhere" if found.rival else stage
        remark = phrase(wording, self.lang, self._place(where.start) if (where := found.rival or found.end) else "")
        share = _share(stage, self.exercise.rubric)
        return GoalMark(task, stage, remark, goal.points, None if share is None else round(share * goal.points, 2))

    def _assumption(self, found: Progress) -> int | None:
        """A step that needs more than was given, on the way to the goal. A remark made afterwards costs nothing."""
        assuming = sorted(self.survey.assuming)
        if found.stage in ("missed", "begun", "asserted"):
            is_alone = len(self.progress) == 1
            return assuming[0] if assuming and is_alone and not self.wrong else None
        relied = self._relied_on(found)
        end = found.end.start if found.end and len(self.progress) == 1 else -1
        return next((at for at in assuming if at in relied or self.result.steps[at].span.start <= end), None)

    def _relied_on(self, found: Progress) -> set[int]:
        members = [*found.used, *filter(None, [found.end])]
        pending = list({member.index for member in members if member.index is not None})
        for at in pending:
            pending.extend(set(self.result.steps[at].rests_on) - set(pending))
        return set(pending)

    def _doubts(self, goals: Sequence[GoalMark]) -> Iterator[str]:
        work = self.survey.work
        is_done = all(goal.stage in ("reached", "carried") for goal in goals)
        if not self.result.steps and not any(member.node and member.node.args for member in work.members):
            yield phrase("no formula", self.lang)
        if not is_done and self.unread:
            yield phrase("has picture", self.lang)
        yield from (goal.remark for goal in goals if goal.stage == "thin")
        settled = {member.index for found in self.progress for member in found.confirmed}
        relied = set().union(*map(self._relied_on, self.progress))
        links = {member.index: member for member in work.links}
        for at, step in enumerate(self.result.steps):
            may_carry = bool(self.wrong) and at > self.wrong[0] and (is_done or len(goals) == 1)
            if step.verdict != "unchecked" or at in settled or may_carry:
                continue
            if (
                at in relied
                or at not in links
                or not ((is_done or links[at].sign not in EQUALS) and self._is_aside(links[at]))
            ):
                yield phrase("unchecked step", self.lang, self._place(step.span.start))

    def _is_aside(self, link: Member) -> bool:
        """An inequality, or an equation about other things than the problem's."""
        if link.node is None:
            return False
        if link.sign not in EQUALS or supposes(self.survey.work, self.survey.roles, link):
            return True
        sides = link.equation()
        if sides is None:  # as a rank or a limit is
            return not any(link in found.answering for found in self.progress) and bool(
                link.before and link.before.node
            )
        if link.is_zero and link.before and link.before.before is None and not self.survey.roles.problem.variables:
            return True  # the equation of a boundary
        return not self.survey.roles.knows(*sides)


def _share(stage: str, rubric: Rubric) -> float | None:
    return {"reached": 1, "carried": 1, "asserted": rubric.answer_only, "begun": rubric.partial, "missed": 0}.get(stage)


def _outcome(stages: Sequence[str], has_mistake: bool) -> Outcome:
    if has_mistake:
        return "mistake"
    if set(stages) == {"reached"}:
        return "correct"
    return "answer-only" if set(stages) == {"asserted"} else "incomplete"
