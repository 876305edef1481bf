"""Results as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from derive.message import Message
from derive.read.document import Document
from derive.render.diagnostics.plain import focus
from derive.results import Result, Step
from derive.text import unmarked


def step_entry(step: Step, document: Document) -> dict[str, object]:
    place = document.place(focus(step).start)
    return {
        "path": step.path,
        "line": step.line,
        "end_line": step.end_line,
        "cell": step.cell,
        "source": step.source,
        "role": step.role,
        "verdict": step.verdict,
        "reason": unmarked(step.reason),
        "message": _coded(step.reason) if isinstance(step.reason, Message) else None,
        "hint": step.hint and unmarked(step.hint),
        "reading": step.reading,
        "assumes": [unmarked(assumption) for assumption in step.assumes],
        "cites": [asdict(citation) for citation in step.cites],
        "rules": [unmarked(rule) for rule in step.rules],
        "follows": step.follows,
        "mistake": step.mistake,
        "fault": step.fault and {"line": place.line, "column": place.column, "text": document.excerpt(step.fault)},
        "fix": step.fix,
        "counterexample": step.counterexample and asdict(step.counterexample),
        "cross_checks": [asdict(check) | {"detail": unmarked(check.detail)} for check in step.cross_checks],
    }


def _coded(message: Message) -> dict[str, object]:
    arguments = [_coded(each) if isinstance(each, Message) else each for each in message.arguments]
    return {"code": message.code, "arguments": arguments}


def render(result: Result) -> str:
    """One entry of `documents`, with a step to a line. It is ASCII, so it holds no raw control character."""
    steps = ",".join(f"\n  {json.dumps(step_entry(step, result.document))}" for step in result.steps)
    return f'{{"path": {json.dumps(result.path)}, "error": null, "steps": [{steps}]}}'


def render_error(path: str, message: str) -> str:
    return json.dumps({"path": path, "error": message, "steps": []})


def combine(entries: Iterable[str]) -> str:
    """The whole output, from the entries that `render` and `render_error` made."""
    return '{"documents": [' + ",\n".join(entries) + "]}"
