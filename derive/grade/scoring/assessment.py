"""From how far the work got with each goal, and its wrong and unchecked steps, to an outcome and a score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from derive.grade.checking.rejudging import is_in_a_case
from derive.grade.exercise.file import Exercise, Rubric
from derive.grade.formulas.members import EQUALS, WorkMember
from derive.grade.goals.kinds import progress_towards
from derive.grade.goals.progress import Progress, Survey
from derive.grade.phrases import phrase
from derive.grade.scoring import amendments
from derive.grade.scoring.credit import review_stages
from derive.grade.scoring.parts import Parts
from derive.grade.scoring.work_checker import WorkChecker
from derive.read.document import Document, Prose
from derive.render.language import words_for
from derive.results import Result, Step

Outcome = Literal["correct", "mistake", "incomplete", "answer-only", "review"]

_UNMARKED_FORMULA = re.compile(r"\S ?= ?[^=\n]{0,40}(?:\^|\\[a-z]|[A-Za-z]'[A-Za-z]|\binv\(|[*⁻ᵀ²Σ∑])")
_PICTURE = re.compile(r"\\include(?:graphics|pdf)|!\[[^\]\n]{0,300}\]\(|<img\b")


@dataclass(frozen=True)
class GoalMark:
    task: str
    stage: str
    remark: str
    points: float
    earned: float | None  # after its deductions; None while a person must decide


@dataclass(frozen=True)
class Deduction:
    step: int  # its position in `Result.steps`
    cost: float
    goal: int = 0  # the position of the part that pays for it


@dataclass(frozen=True)
class Assessment:
    """The marking of one document. `score` is None if the outcome is "review"."""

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
    checker = WorkChecker(exercise, document)
    unread = [*unread, *(found[0] for found in _PICTURE.finditer(document.text))]

    def assessed(survey: Survey) -> Assessment:
        return _Marking(exercise, survey, lang, unread, reveal=reveal).assessment()

    survey = checker.survey(restating=False)
    is_restating = checker.poses_another_problem(survey)
    first = assessed(checker.survey(restating=True) if is_restating else survey)
    if first.outcome != "correct" and checker.has_suppositions:
        unaided = assessed(checker.survey(restating=is_restating, supposing=False))
        return unaided if unaided.outcome == "correct" or _fully_earned(unaided) > _fully_earned(first) else first
    return first


def _fully_earned(found: Assessment) -> set[int]:
    return {at for at, goal in enumerate(found.goals) if goal.stage == "reached" and goal.earned == goal.points}


class _Marking:
    def __init__(self, exercise: Exercise, survey: Survey, lang: str, unread: Sequence[str], *, reveal: bool) -> None:
        self.exercise, self.survey, self.lang, self.unread = exercise, survey, lang, unread
        targets, tasks = [goal.target for goal in exercise.goals], [goal.tasks["en"] for goal in exercise.goals]
        found = progress_towards(targets, survey)
        if amendments.refute(survey, found, lang):
            again = progress_towards(targets, survey)
            found = [old if old.refuted else new for old, new in zip(found, again, strict=True)]
        self.parts = Parts(survey.work, tasks, found)
        self.progress = review_stages(targets, found, survey, self.parts)
        self.result = amendments.with_advice(survey, lang, reveal=reveal)
        self.reveal = reveal
        self.links = {link.index: link for link in survey.work.links}
        self.wrong = [at for at, step in enumerate(self.result.steps) if step.verdict == "wrong"]

    def assessment(self) -> Assessment:
        lang = self.lang
        goals, deductions = self._deducted([self._goal_mark(at) for at in range(len(self.progress))])
        doubts = tuple(dict.fromkeys(self._doubts(goals)))
        outcome = "review" if doubts else _outcome([goal.stage for goal in goals], bool(self.wrong))
        total = sum(goal.earned or 0 for goal in goals)
        summary = (
            phrase(f"is {outcome}", lang),
            *(phrase("wrong step", lang, self._place(self.result.steps[at].span.start)) for at in self.wrong),
            *(f"{goal.task} {goal.remark}" for goal in goals if goal.earned is not None or len(goals) > 1),
            *doubts,
        )
        result = self.result if self.reveal else amendments.without_answers(self.result, self.progress, lang)
        return Assessment(
            result,
            outcome,
            None if doubts else round(total, 2),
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

    def _deducted(self, goals: list[GoalMark]) -> tuple[tuple[GoalMark, ...], tuple[Deduction, ...]]:
        """Each wrong step is paid for once, out of what its own part has earned."""
        deductions = []
        for at in self.wrong:
            part = self.parts.paying_part(self.links[at]) if at in self.links else 0
            cost, earned = self._cost(self.result.steps[at]), goals[part].earned
            if earned is not None:
                cost = min(cost, earned)
                goals[part] = replace(goals[part], earned=round(earned - cost, 2))
            deductions.append(Deduction(at, cost, part))
        return tuple(goals), tuple(deductions)

    def _goal_mark(self, at: int) -> GoalMark:
        goal, found, lang = self.exercise.goals[at], self.progress[at], self.lang
        task = goal.tasks[lang]
        if not found.rival and (step := self._assumption(at)) is not None:
            place = self._place(self.result.steps[step].span.start)
            return GoalMark(task, "missed", phrase("assumes", lang, place), goal.points, 0)
        stage = "carried" if found.stage == "thin" and self._has_wrong_step(at) else found.stage
        if (
            not goal.is_confirmed
            and stage != "reached"
            and any(at in self.parts.of(each) for each in self.links.values())
        ):
            stage = "unrecognised"  # it may be the teacher's answer that is wrong
        place = self._place(where.start) if (where := found.rival or found.end) else ""
        wording = "followed through" if stage == "carried" and not self._has_wrong_step(at) else stage
        remark = phrase("elsewhere", lang, place, goal.objective) if found.rival else phrase(wording, lang, place)
        share = _share(stage, self.exercise.rubric)
        return GoalMark(task, stage, remark, goal.points, None if share is None else round(share * goal.points, 2))

    def _assumption(self, part: int) -> int | None:
        """A step that needs more than was given, on the way to the goal. A remark made afterwards costs nothing."""
        found, assuming = self.progress[part], sorted(self.survey.assuming)
        if not assuming or (self.wrong and found.stage not in ("reached", "thin", "carried")):
            return None
        if found.stage in ("reached", "thin", "carried"):
            relied = self._relied_on(found)
            end = found.end.start if found.end and len(self.progress) == 1 else -1
            return next((at for at in assuming if at in relied or self.result.steps[at].span.start <= end), None)
        own = [
            at
            for at, link in self.links.items()
            if part in self.parts.of(link) and link.step and link.step.verdict != "given"
        ]
        # Where the argument was not recognised, only its first step is surely no remark.
        return next((at for at in assuming if at in (own[:1] if found.stage == "unrecognised" else own)), None)

    def _relied_on(self, found: Progress) -> set[int]:
        return self.survey.work.relied_on([*found.used, *filter(None, [found.end])])

    def _doubts(self, goals: Sequence[GoalMark]) -> Iterator[str]:
        work = self.survey.work
        is_done = all(goal.stage in ("reached", "carried") for goal in goals)
        if not self.result.steps and not any(member.node and member.node.args for member in work.members):
            yield phrase("no formula", self.lang)
        if not is_done and self.unread:
            yield phrase("has picture", self.lang)
        prose = (block for block in self.result.document.blocks if isinstance(block, Prose))
        if not is_done and (typed := next((each for each in prose if _UNMARKED_FORMULA.search(each.text)), None)):
            yield phrase("unmarked formula", self.lang, self._place(typed.span.start))
        yield from (goal.remark for goal in goals if goal.earned is None)
        settled = {member.index for found in self.progress for member in found.confirmed}
        relied = set().union(*map(self._relied_on, self.progress))
        for at, step in enumerate(self.result.steps):
            if step.verdict != "unchecked" or at in settled or self._is_past_a_mistake(at, goals):
                continue
            link = self.links.get(at)
            is_over = link is not None and all(
                goals[part].stage in ("reached", "carried") for part in self.parts.of(link)
            )
            if at in relied or link is None or not ((is_over or link.sign not in EQUALS) and self._is_aside(link)):
                yield phrase("unchecked step", self.lang, self._place(step.span.start))

    def _is_past_a_mistake(self, at: int, goals: Sequence[GoalMark]) -> bool:
        """Whether an unchecked step may only carry a mistake, in a part whose mark does not hang on it."""
        if not self.wrong:
            return False
        if at < self.wrong[0]:  # then only a part that earns nothing anyway can do without it
            parts = self.parts.of(self.links[at]) if at in self.links and len(goals) > 1 else ()
            return bool(parts) and all(goals[part].stage == "missed" and self._has_wrong_step(part) for part in parts)
        if len(goals) == 1 or at not in self.links:
            return len(goals) == 1
        if (before := self.links[at].before) and before.index in self.wrong:
            return True
        return all(
            goals[part].stage in ("carried", "missed") or self._has_wrong_step(part)
            for part in self.parts.of(self.links[at])
        )

    def _has_wrong_step(self, part: int) -> bool:
        return any(self.parts.paying_part(self.links[at]) == part for at in self.wrong if at in self.links)

    def _is_aside(self, link: WorkMember) -> bool:
        """An inequality, or an equation about other things than the problem's."""
        if link.node is None:
            return False
        if link.sign not in EQUALS or is_in_a_case(self.survey.work, self.survey.roles, link):
            return True
        if link.head.has_moment:
            return False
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
