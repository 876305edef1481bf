"""Puts a draft before the checker. A line that it does not verify is never shown."""

from dataclasses import replace
from typing import get_args

from derive.errors import InputError
from derive.read import read_text
from derive.results import Result, Step
from derive.solve import page
from derive.solve.draft import Draft, Line
from derive.solve.plan import Ambition, draft_of
from derive.solve.problem import Problem
from derive.steps import check_document

_TAKEN = ("definition", "condition")
_AMBITIONS: tuple[Ambition, ...] = get_args(Ambition)
_NO_CURVATURE = "The second derivative could not be verified, so nothing is said of what kind of point this is."

Verified = tuple[Draft, Result, dict[Line, Step]]


def verified(problem: Problem, *, by_components: bool) -> Verified:
    """The fullest draft that the checker verifies, the check of its document, and the step of each line."""
    tried: list[list[Line]] = []
    failure = ""
    for ambition in _AMBITIONS:
        draft = draft_of(problem, ambition, by_components=by_components)
        if draft.lines not in tried:
            tried.append(draft.lines)
            found = _checked(draft)
            if not isinstance(found, str):
                return found
            failure = found
    raise InputError(failure)


def _is_accepted(line: Line, step: Step | None) -> bool:
    allowed = ("proved", "tested", *(["given"] * (line.purpose in _TAKEN or line.sign == ":=")))
    return step is not None and step.verdict in allowed and step.follows is None


def _checked(draft: Draft) -> Verified | str:
    """The draft without any failing lines that nothing rests on; or the reason, if another line fails."""
    while True:
        text, places = page.markdown(draft)
        result = check_document(read_text(text, path="derivation.md"))
        by_place = {step.line: step for step in result.steps}
        failed = [(line, by_place.get(at)) for at, line in places.items() if not _is_accepted(line, by_place.get(at))]
        if not failed:
            stray = next((step for step in result.steps if step.verdict in ("wrong", "unchecked")), None)
            return (
                f"cannot use `{stray.source}`: {stray.reason}"
                if stray
                else (draft, result, {line: by_place[at] for at, line in places.items()})
            )
        line, step = failed[0]
        if (rest := _without(draft, line)) is None:
            reason = step.reason if step else "it could not be read back"
            return f"the checker could not verify the {line.purpose} that was found, so none is shown: {reason}"
        draft = rest


def _without(draft: Draft, failed: Line) -> Draft | None:
    restated = replace(failed, sign=":=")
    if failed.purpose == "result" and failed != restated and any(line.latex == restated.latex for line in draft.lines):
        return replace(draft, lines=[restated if line is failed else line for line in draft.lines])
    is_a_stage = failed.purpose == "equation" and any(line.purpose == "solution" for line in draft.lines)
    if failed.purpose in ("working", "newton") or is_a_stage:
        return replace(draft, lines=[line for line in draft.lines if line.latex != failed.latex])
    if failed.purpose != "curvature" or not draft.solutions:
        return None
    lines = [line for line in draft.lines if line.purpose != "curvature"]
    return replace(draft, lines=lines, nature="undetermined", conclusion=_NO_CURVATURE)
