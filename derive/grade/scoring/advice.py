"""What a student can do about a wrong step: the classic error that it is, and the line that should stand there."""

from dataclasses import replace

from derive.algebra.calculus import without_derivatives
from derive.algebra.printing import term_latex
from derive.grade.checking.symbol_roles import Roles
from derive.grade.formulas.arrays import is_stacked
from derive.grade.formulas.comparisons import shaped_like
from derive.grade.formulas.members import WorkMember, is_inverse
from derive.grade.phrases import phrase
from derive.judge.proof.readback import expanded
from derive.results import Mistake, Repair, Step
from derive.steps import terms
from derive.syntax.tree import Node, bare, parts_of, walk

_LONGEST_LINE = 160  # characters


def with_hint(step: Step, link: WorkMember, roles: Roles, lang: str, *, reveal: bool) -> Step:
    """A wrong step with a hint. With `reveal`, it has the right line where no small repair was found."""
    if classic := _classic_error(link):
        step = replace(step, hint=phrase(classic[0], lang), mistake=step.mistake if step.repair else classic[1])
    if reveal and not step.repair and link.node and (right := _right_line(link, roles)):
        step = replace(step, repair=Repair(link.node.span, right))
    return step if step.hint or step.repair else replace(step, hint=phrase("redo", lang))


def _classic_error(link: WorkMember) -> tuple[str, Mistake] | None:
    """The key of its phrase, and its kind."""
    if link.node is None:
        return None
    parts = walk(link.node)
    if any(
        _is_matrix(link, part.args[1])
        for part in parts
        if part.kind == "frac" or (part.kind == "binary" and part.text == "/")
    ):
        return "divides by a matrix", "inverse"
    inverted = {bare(part.args[0]) for part in parts if is_inverse(part)}
    earlier = walk(link.before.node) if link.before and link.before.node else []
    for whole in (bare(part.args[0]) for part in earlier if is_inverse(part)):
        pieces = {bare(each) for term in parts_of("add", whole) for each in (term, *parts_of("product", term))}
        if whole not in inverted and pieces & inverted:
            if whole.kind == "add":
                return "splits the inverse of a sum", "inverse"
            if any(_is_matrix(link, piece, is_oblong=True) for piece in pieces & inverted):
                return "inverts an oblong matrix", "inverse"
    if any(_is_matrix(link, piece, is_oblong=True) for piece in inverted):
        return "inverts an oblong matrix", "inverse"
    return None


def _is_matrix(link: WorkMember, node: Node, *, is_oblong: bool = False) -> bool:
    try:
        (term,) = terms.terms_of(link.scope, [node])
    except terms.NoTerm:
        return False
    is_stated = not any(size.is_open for size in term.shape)
    return term.is_matrix and is_stated and not (is_oblong and term.shape[0] == term.shape[1])


def _right_line(link: WorkMember, roles: Roles) -> str | None:
    """The teacher's answer, if that is what the line should be; or else the line before it, multiplied out."""
    problem, head = roles.problem, link.head
    before = link.before.term if link.before else None
    true = roles.plain(before)
    if head.name and (role := roles.role_of(head.name)) is not None and role.symbols <= problem.answers.keys():
        true = problem.answers[min(role.symbols)]
    elif head.name and head.name in problem.answers and not head.is_defined(head.name):
        true = problem.answers[head.name]
    for value, written in problem.written_answers if true is not None and not roles.letters() else ():
        if true is not None and roles.equal(shaped_like(true, value), value) and true.shape == value.shape:
            return written
    is_identity = (
        link.step is not None and link.step.role == "link" and link.before is not None and not link.before.name
    )
    whole = expanded(without_derivatives(before)) if before is not None and is_identity else None
    if whole is None or any("#" in name or "(" in name or is_stacked(name) for name in whole.symbols):
        return None
    return text if len(text := term_latex(whole)) <= _LONGEST_LINE else None
