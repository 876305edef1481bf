r"""Families as arrays, so that a sum over their members can become a matrix product.

The checker takes `x_i` for an unknown function of `i`. Here numbers `y_i` are the entries of a vector `y`, numbers
`x_{ij}` those of a matrix `X`, and vectors `x_i` the columns of a matrix that is named `x_{\cdot}`.
"""

from collections.abc import Mapping, Sequence

from derive.algebra import terms as t
from derive.algebra.facts import ENTRYWISE
from derive.algebra.printing import BOUND, MEMBER, is_family, member_name, shown, term_latex
from derive.algebra.sizes import ONE, Size, Unifier
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.solve.naming import other_case, split_family, symbols
from derive.steps.terms import Name

_ENTRY, _CELL = f"_{{{MEMBER}}}", f"_{{{MEMBER},{MEMBER}}}"


def is_member(name: Name) -> bool:
    return MEMBER in name.key and any(index.kind != "number" for index in name.indices)


def stem_of(symbol: Term) -> str:
    return split_family(symbol.data.name)[0].partition("_")[0]


def as_arrays(roots: Sequence[Term], lengths: Mapping[str, Size | None]) -> list[Term]:
    """`lengths` are those of the members of a family, by its stem. Raises InputError for any other unknown function."""
    unifier = Unifier()
    shapes: dict[str, Term] = {}
    plain = {part.data.name for part in t.subterms(*roots) if part.op == "symbol" and not part.args}

    def change(part: Term) -> Term | None:
        if part.op != "symbol" or not (part.args or BOUND in part.data.name):
            return None
        name, picks = part.data.name, [arg.args[0] for arg in part.args if arg.op == "position"]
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
        found = shapes.setdefault(name, t.symbol(name, (rows, columns), member.data.facts & ENTRYWISE))
        if not all(map(unifier.unify, found.shape, (rows, columns))):
            raise InputError(f"cannot read the objective: the sums over ${member_name(name, 'i')}$ differ in range")
        return found

    changed = t.resized([t.rewritten(root, change) for root in roots], unifier.resolve)
    if free := frozenset().union(*(root.indices for root in changed)):
        raise InputError(f"the objective has an index, {min(free).name}, that no sum runs over")
    return changed


def array_of(term: Term, name: Name) -> Term | None:
    """The symbol of the term that has this name."""
    return next((each for each in symbols(term) if each.data.name == name.text and not is_family(each)), None)
