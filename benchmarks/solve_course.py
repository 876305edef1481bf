"""Runs `derive solve` on the objectives of `objectives.toml`, or on those whose names are given.

An objective passes if it has each of the textbook's results, `derive check` verifies its page, JAX agrees with the
gradients and finds them zero at the solution, and no result is over 1.5 times as long as the textbook's.
"""

import re
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import derive
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.judge.jax_witness import largest_error
from derive.solve import Derivation, solve
from derive.solve.monomials import squared_root, with_diagonals

LONGEST = 1.5
ROUNDING = 1e-6


def length(latex: str) -> int:
    """In symbols: a command counts as one, and spaces, braces and the sizing of brackets as none."""
    return len(re.findall(r"\\[A-Za-z]+|[^\s{}]", re.sub(r"\\left|\\right", "", latex)))


def results(found: Derivation, wrt: list[str]) -> dict[str, str]:
    """As the page gives them."""
    solved = [each.partition(" = ")[2] for each in found.results] if found.solutions else []
    hessians = [step.right for step in found.steps if step.purpose == "curvature" and "^2" in step.left[:20]]
    named = {"gradient": found.gradient, "eigenproblem": found.eigenproblem, "hessian": next(iter(hessians), None)}
    return {name: latex for name, latex in (*named.items(), *zip(wrt, solved, strict=False)) if latex}


def jax_agrees(found: Derivation) -> bool:
    checks = [check.agrees for step in found.steps for check in step.cross_checks if check.system == "JAX"]
    problem, solutions = found._draft.problem, found._draft.solutions
    for variable in solutions if not problem.constraints else ():
        own = t.symbol("own#", variable.shape)
        others = {each.name: value for each, value in solutions.items()} | {variable.name: own}
        slope = with_diagonals(t.gradient(t.substituted(problem.objective, others), own, solutions[variable]))
        roots = [(squared_root(part), part) for part in t.subterms(slope)]
        slope = t.substituted(slope, {whole.name: t.mul(root, root) for whole, root in roots if whole})
        error = largest_error(Claim(slope, t.zero(slope.shape)))
        checks.append(error is not None and error < ROUNDING)
    return bool(checks) and all(checks)


def measure(case: dict[str, Any]) -> tuple[list[str], float, float]:
    """What it falls short in, its longest result against the textbook's, and its CPU seconds without cross-checks."""
    arguments = case["latex"], case["wrt"], case.get("given", "")
    start = time.process_time()
    try:
        solve(*arguments, subject_to=case.get("subject_to", ()), cross_check=False)
        seconds = time.process_time() - start
        found = solve(*arguments, subject_to=case.get("subject_to", ()))
    except Exception as error:  # a crash is a result too
        return [f"{type(error).__name__}: {error}"], 0, 0
    ours, textbook = results(found, case["wrt"]), case["textbook"]
    ratio = max((length(ours[name]) / length(latex) for name, latex in textbook.items() if name in ours), default=0)
    faults = {
        "unsolved": not ours.keys() >= textbook.keys(),
        "unverified": derive.check(found.markdown).status != 0,
        "no agreement from JAX": not jax_agrees(found),
        "too long": ratio > LONGEST,
    }
    return [fault for fault, applies in faults.items() if applies], ratio, seconds


def main() -> None:
    cases = tomllib.loads(Path(__file__).with_name("objectives.toml").read_text(encoding="utf-8"))["objective"]
    cases = [case for case in cases if case["name"] in sys.argv[1:] or not sys.argv[1:]]
    passed = 0
    for case in cases:
        faults, ratio, seconds = measure(case)
        passed += not faults
        print(f"{case['name']:34} {ratio:4.2f} x  {seconds:4.2f} s  {', '.join(faults)[:150] or 'passes'}", flush=True)
    print(f"{passed} of {len(cases)} pass")


if __name__ == "__main__":
    main()
