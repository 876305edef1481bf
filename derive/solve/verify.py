"""Puts a draft before the checker. A line that it does not uphold is never shown."""

from collections.abc import Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.read import read_text
from derive.results import Result, Step
from derive.solve.draft import Draft, Line
from derive.solve.optimum import NOT_ISOLATED
from derive.steps import check_document

_TAKEN = ("definition", "condition")
_SOLVING = ("equation", "solution")


def listed(clauses: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(clauses[:-1]), *clauses[-1:])))


def preamble(draft: Draft) -> str:
    """Everything that is said before the first line."""
    problem = draft.problem
    sentences = [problem.given, f"Here {listed(problem.inferred)}." * bool(problem.inferred), *draft.notation]
    sentences += [f"Assume that {clause}." for clause in draft.assumed]
    if any(" e_" in f" {line.right}" for line in draft.lines) and "e" not in problem.taken:
        sentences.append("Each $e_i$ is a standard basis vector.")
    return " ".join(filter(None, sentences))


def _markdown(draft: Draft) -> tuple[str, list[int]]:
    """The document, and the line in it of each formula."""
    text = f"# Derivation\n\n{preamble(draft)}\n"
    places = []
    is_imposed = any(line.purpose == "condition" for line in draft.lines)
    for line in draft.lines:
        arrow = r"\iff " * (is_imposed and line.purpose in _SOLVING)
        text += f"\n{line.rule}:\n\n$$\n"
        places.append(text.count("\n") + 1)
        text += f"{arrow}{line.latex}\n$$\n"
    return f"{text}\n<!-- argument -->\n\n{draft.conclusion}\n\n<!-- end argument -->\n", places


def _stands(line: Line, step: Step | None) -> bool:
    allowed = ("proved", "tested", *(["given"] * (line.purpose in _TAKEN)))
    return step is not None and step.verdict in allowed and step.follows is None


def verified(draft: Draft) -> tuple[Draft, Result, list[Step]]:
    """What is left of the draft, the check of its document, and the step of each line."""
    while True:
        text, places = _markdown(draft)
        result = check_document(read_text(text, path="derivation.md"))
        by_place = {step.line: step for step in result.steps}
        steps = [by_place.get(place) for place in places]
        failed = next((pair for pair in zip(draft.lines, steps, strict=True) if not _stands(*pair)), None)
        if failed is None:
            return draft, result, [step for step in steps if step]
        draft = _without(draft, *failed)


def _without(draft: Draft, failed: Line, step: Step | None) -> Draft:
    if failed.purpose in ("definition", "gradient"):
        reason = step.reason if step else "it could not be read back"
        raise InputError(
            f"the checker could not verify the {failed.purpose} that was found, so none is shown: {reason}"
        )
    is_only_a_stage = failed.purpose == "equation" and any(line.purpose == "solution" for line in draft.lines)
    if failed.purpose == "working" or is_only_a_stage:
        return replace(draft, lines=[line for line in draft.lines if line is not failed])
    if failed.purpose == "curvature":
        conclusion = "The second derivative could not be verified, so nothing is said of what kind of point this is."
        lines = [line for line in draft.lines if line.purpose != "curvature"]
        if draft.nature is None:
            return replace(draft, lines=lines)
        return replace(draft, lines=lines, nature="undetermined", conclusion=conclusion)
    conclusion = NOT_ISOLATED.format(draft.problem.variable.data.name)
    return replace(
        draft,
        lines=draft.lines[: draft.lines.index(failed)],
        assumed=list(draft.problem.customary),
        nature=None,
        conclusion=conclusion,
    )
