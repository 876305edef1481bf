"""A derivation as text for a terminal, and as JSON."""

import json
from dataclasses import asdict
from html import unescape

from derive.solve.derivation import Derivation, SolvedStep
from derive.text import printable, unmarked


def as_text(derivation: Derivation) -> str:
    lines = [unmarked(derivation.title), "", unmarked(unescape(derivation.preamble)), ""]
    for number, step in enumerate(derivation.steps, 1):
        lines += [f"{number:2}. {unmarked(step.rule)}  [{_standing(step)}]", f"      {step.latex}"]
    lines += ["", f"gradient: {derivation.gradient}"]
    is_plain = len(derivation.results) == 1 and "{vec}" not in derivation.results[0]
    solved = [derivation.solution] if is_plain else derivation.results
    lines += [f"solution: {each}" for each in (solved if derivation.solutions else ())]
    lines += [f"eigenproblem: {derivation.eigenproblem}"] * bool(derivation.eigenproblem)
    lines += [f"Newton step: {step.latex}" for step in derivation.steps if step.purpose == "newton"]
    lines += [f"  where {name} = {value}" for name, value in derivation.where.items()]
    lines.append(unmarked(derivation.conclusion))
    checks = (check for step in derivation.steps for check in step.cross_checks)
    lines += [f"JAX check of the gradient: {check.detail}" for check in checks if check.system == "JAX"]
    return "\n".join(map(printable, lines)) + "\n"


def _standing(step: SolvedStep) -> str:
    return ", ".join([step.verdict, *(f"{check.system} agrees" for check in step.cross_checks if check.agrees)])


def as_json(derivation: Derivation) -> str:
    steps = [
        {
            "purpose": step.purpose,
            "rule": step.rule,
            "latex": step.latex,
            "verdict": step.verdict,
            "cross_checks": [asdict(check) for check in step.cross_checks],
        }
        for step in derivation.steps
    ]
    names = ("gradient", "solution", "solutions", "eigenproblem", "results", "where", "assumes", "nature", "conclusion")
    fields = {name: getattr(derivation, name) for name in names}
    return json.dumps({**fields, "steps": steps}, indent=2) + "\n"
