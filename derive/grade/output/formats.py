"""Marks for a terminal, for programs, and for Gradescope."""

import json
from typing import get_args

from derive.grade.marks.register import Register
from derive.grade.phrases import number, phrase
from derive.grade.scoring.assessment import Outcome
from derive.text import printable, unmarked

_WIDEST_NAME = 50


def as_text(register: Register) -> str:
    names = [
        printable(f"{row.sender.name} ({row.sender.id})" if row.sender.platform else row.sender.id)
        for row in register.rows
    ]
    width, most = min(max(map(len, names), default=0), _WIDEST_NAME), number(register.exercise.max_score)
    lines = []
    for name, row in zip(names, register.rows, strict=True):
        score = f"{'-' if row.score is None else number(row.score):>5}/{most}"
        remark = "overridden" if row.override else printable(row.mark.doubts[0]) if row.outcome == "review" else ""
        lines.append(f"{name:{width}}  {row.outcome:11} {score}  {remark}".rstrip())
    counts = register.counts
    tally = ", ".join(f"{counts[each]} {each}" for each in get_args(Outcome) if counts[each])
    return "\n".join([*lines, "", f"{len(names)} submission{'s' * (len(names) > 1)}: {tally}"])


def as_json(register: Register) -> str:
    exercise = register.exercise
    submissions = [
        {
            "path": row.path,
            "id": row.sender.id,
            "name": row.sender.name,
            "outcome": row.outcome,
            "score": row.score,
            "max_score": exercise.max_score,
            "overridden": row.override is not None,
            "summary": [unmarked(line) for line in row.mark.summary],
            "goals": [{"stage": goal.stage, "earned": goal.earned, "points": goal.points} for goal in row.mark.goals],
            "mistakes": [
                {"line": each.line, "mistake": each.kind, "reason": unmarked(each.reason)} for each in row.mark.faults
            ],
            "files": list(row.handed_in),
            "unread": [*row.mark.copies, *row.mark.unread],
            "work": row.mark.work,
            "page": row.page,
        }
        for row in register.rows
    ]
    rubric = {"title": exercise.title, "digest": exercise.digest, **exercise.rubric}
    return json.dumps(
        {"derive": register.version, "exercise": rubric, "notes": register.notes, "submissions": submissions}, indent=1
    )


def for_gradescope(register: Register) -> str:
    """The `results.json` of the first row. Students see it before the deadline, so it holds no repair.

    Gradescope rejects results with neither `score` nor scored `tests`, so work for review gets one test, of 0 out of 0.
    """
    row = register.rows[0]
    lines = (row.comment,) if row.override else row.mark.summary
    results: dict[str, object] = {
        "output": "\n".join(printable(unmarked(line, "`")) for line in lines),
        "output_format": "text",
        "visibility": "visible",
        "extra_data": {"outcome": row.outcome, "derive": register.version, "exercise": register.exercise.digest},
    }
    if row.score is None:
        name = f"{register.exercise.title}: {phrase('review', register.lang)}"
        results["tests"] = [{"name": name, "score": 0, "max_score": 0, "output": results["output"], "tags": ["review"]}]
    else:
        status = "passed" if row.outcome == "correct" else "failed"
        test = {
            "name": register.exercise.title,
            "score": row.score,
            "max_score": register.exercise.max_score,
            "status": status,
        }
        results |= {"score": row.score, "tests": [test]}
    return json.dumps(results, indent=1)
