r"""Families as arrays, so that a sum over their members can become a matrix product.

The checker takes `x_i` for an unknown function of `i`. Here numbers `y_i` are the entries of a vector `y`, numbers
`x_{ij}` those of a matrix `X`, and vectors `x_i` the columns of a matrix that is named `x_{\cdot}`.
"""

import re
from collections.abc import Mapping, Sequence

from derive.algebra import terms as t
from derive.algebra.facts import ENTRYWISE
from derive.algebra.printing import BOUND, MEMBER, member_name, shown, term_latex
from derive.algebra.sizes import ONE, Size, Unifier
from derive.algebra.terms import Index, Term
from derive.errors import InputError
from derive.solve.monomials import diag
from derive.solve.naming import other_case, split_family
from derive.steps.terms import Name
from derive.syntax.tree import Node, walk

_ENTRY, _CELL = f"_{{{MEMBER}}}", f"_{{{MEMBER},{MEMBER}}}"


def is_member(name: Name) -> bool:
    return MEMBER in name.key and any(index.kind != "number" for index in name.indices)


def stem_of(symbol: Term) -> str:
    return re.sub(r"^\{(.*)\}$", r"\1", split_family(symbol.name)[0].partition("_")[0])


def as_arrays(roots: Sequence[Term], lengths: Mapping[str, Size | None]) -> list[Term]:
    """`lengths` are those of the members of a family, by its stem. Raises InputError for any other unknown function."""
    unifier = Unifier()
    shapes: dict[str, Term] = {}
    plain = {part.name for part in t.subterms(*roots) if part.op == "symbol" and not part.args}

    def change(part: Term) -> Term | None:
        if part.op != "symbol" or not (part.args or BOUND in part.name):
            return None
        name, picks = part.name, [arg.args[0] for arg in part.args if arg.op == "position"]
        if BOUND in name:
            raise InputError(f"cannot read the objective: ${shown(name)}$ is not defined")
        if any(arg.op in ("symbol", "size") for arg in part.args):
            raise InputError(f"the objective has an index, {term_latex(part.args[0])}, that no sum runs over")
        if len(picks) < len(part.args) or len(picks) > 1 + name.endswith(_CELL) or part.is_matrix or part.is_row:
            raise InputError(f"cannot read the objective: ${member_name(name, 'i')}$ is no entry or column of an array")
        sizes = [pick.shape[0] for pick in picks]
        if part.is_column:
            unifier.unify(part.shape[0], lengths.get(stem_of(part)) or part.shape[0])
            return t.mul(array(name, part.shape[0], sizes[0], part), picks[0])
        whole = name.removesuffix(_ENTRY).removesuffix(_CELL)
        whole = other_case(whole) if len(picks) == 2 and whole.islower() else whole
        whole = name if whole in plain and len(picks) == 1 else whole
        return t.mul(t.transpose(picks[0]), array(whole, sizes[0], sizes[1] if picks[1:] else ONE, part), *picks[1:])

    def array(name: str, rows: Size, columns: Size, member: Term) -> Term:
        found = shapes.setdefault(name, t.symbol(name, (rows, columns), member.facts & ENTRYWISE))
        if not all(map(unifier.unify, found.shape, (rows, columns))):
            raise InputError(f"cannot read the objective: the sums over ${member_name(name, 'i')}$ differ in range")
        return found

    changed = t.resized([t.rewritten(t.rewritten(root, change), _plainer) for root in roots], unifier.resolve)
    if free := frozenset().union(*(root.indices for root in changed)):
        raise InputError(f"the objective has an index, {min(free).name}, that no sum runs over")
    return changed


def _plainer(part: Term) -> Term | None:
    """Indices under the letters that the author gave them, so that like sums are equal; and diag(c) as a letter."""
    if part.op in t.BINDERS and shown(part.name) not in {shown(each.name) for each in part.indices}:
        index = Index(shown(part.name), part.index.size)
        body = t.substituted(part.args[0], {}, {part.index: t.basis(index)})
        return Term(part.op, part.shape, (t.rewritten(body, _plainer),), index)
    if part.op == "hadamard" and part.args[0].op == "mul" and part == t.diagonal_matrix(column := part.args[0].args[0]):
        return diag(column) if column.op == "symbol" else None
    return None


def is_respelt(objective: Term, written: Node) -> bool:
    """Whether the term says more than the author's text: a capital for x_{ij}, or ones beside a scalar unknown."""
    parts = list(t.subterms(objective))
    has_cells = any(part.op == "symbol" and part.name.endswith(_CELL) and part.name.islower() for part in parts)
    is_spread = any(
        part.op == "mul" and part.args[0].is_scalar and part.args[0].symbols and part.args[1].op == "ones"
        for part in parts
    )
    return has_cells or (is_spread and not any(part.font and "1" in part.text for part in walk(written)))


def array_of(roots: Sequence[Term], name: Name) -> Term:
    """The symbol that has this name. Raises InputError if there is none."""
    found = next((part for part in t.subterms(*roots) if part.op == "symbol" and part.name == name.text), None)
    if found is None:
        raise InputError(f"the objective does not contain {name.text} as a scalar, a vector or a matrix of its own")
    return found


def with_square(term: Term, root: Term, square: Term) -> Term:
    """The term as a function of the square of a positive scalar."""
    if not root.is_scalar:
        raise InputError(f"the square of {root.name} can be the variable only if it is a scalar")

    def change(part: Term) -> Term | None:
        if part.op == "power" and part.args[0] == root and part.args[1].op == "number":
            return t.power(square, t.number(part.args[1].value / 2))
        return t.power(square, t.HALF) if part == root else None

    return t.rewritten(term, change)
