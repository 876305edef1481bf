"""A draft as a Markdown document, which is what the checker reads."""

from itertools import groupby

from derive.algebra.printing import term_latex
from derive.solve.draft import Draft, Line
from derive.solve.naming import listed

_LONGEST_IN_A_TITLE = 90
_DEDUCED = ("condition", "equation", "solution")


def title(draft: Draft) -> str:
    problem = draft.problem
    subject = problem.written if len(problem.written) <= _LONGEST_IN_A_TITLE else draft.objective.call()
    has_gradient_only = not (draft.solutions or draft.eigenproblem)
    words = {"minimum": "The minimum", "maximum": "The maximum"}.get(draft.nature or "", "The stationary points")
    words = "The gradient" if has_gradient_only else words
    count = len(problem.constraints)
    return f"{words} of ${subject}$" + (" under a constraint" if count == 1 else " under constraints" * bool(count))


def preamble(draft: Draft) -> str:
    """Everything that is said before the first line."""
    problem = draft.problem
    sentences = [problem.given, f"Here {listed(problem.inferred)}." * bool(problem.inferred), *draft.notation]
    sentences += [f"Assume that {clause}." for clause in draft.assumed]
    if any(" e_" in f" {line.right}" for line in draft.lines) and "e" not in problem.taken:
        sentences.append("Each $e_i$ is a standard basis vector.")
    # In words, since the checker would take an equation to hold at every point, and so at any solution.
    sides = [f"${term_latex(left)}$ must equal ${term_latex(right)}$" for left, right in problem.constraints]
    sentences += [f"At the solution, {listed(sides)}."] * bool(sides)
    return " ".join(filter(None, sentences))


def conclusion(draft: Draft) -> str:
    return " ".join(filter(None, [draft.conclusion, *draft.remarks]))


def markdown(draft: Draft) -> tuple[str, dict[int, Line]]:
    """The document, and the formula on each of its lines that has one."""
    rows: list[str | tuple[str, Line]] = [
        f"# {title(draft)}",
        "",
        preamble(draft),
    ]
    is_deduced = any(line.rule == "Set the gradient to zero" for line in draft.lines)
    working = [line for line in draft.lines if line.purpose != "result"]
    for is_run, group in groupby(working, lambda line: is_deduced and line.purpose in _DEDUCED):
        lines = list(group)
        rows += (
            _run(lines)
            if is_run
            else [row for line in lines for row in ("", f"{line.rule}:", "", "$$", (_display(draft, line), line), "$$")]
        )
    rows += ["", "**Result.**"] * (draft.eigenproblem is None)
    for line in draft.lines:
        if line.purpose == "result":
            rows += ["", "$$", (_display(draft, line), line), "$$"]
    rows += ["", "<!-- argument -->", "", conclusion(draft), "", "<!-- end argument -->", ""]
    places = {at: row[1] for at, row in enumerate(rows, 1) if isinstance(row, tuple)}
    return "\n".join(row if isinstance(row, str) else row[0] for row in rows), places


def _display(draft: Draft, line: Line) -> str:
    return rf"\boxed{{{line.latex}}}" if line.purpose == "result" or line.latex == draft.eigenproblem else line.latex


def _run(lines: list[Line]) -> list[str | tuple[str, Line]]:
    """A zero gradient and the equations that are equivalent to it, as one display."""
    first, *others = lines
    rule = listed([first.rule, *(line.rule[0].lower() + line.rule[1:] for line in others)])
    further = [(rf"&\iff {line.latex}" + r" \\" * (line is not others[-1]), line) for line in others]
    return ["", f"{rule}:", "", "$$", r"\begin{aligned}", (first.latex, first), *further, r"\end{aligned}", "$$"]
