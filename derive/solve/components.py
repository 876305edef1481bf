"""The gradient one partial derivative at a time, with index sums."""

from derive.algebra import terms as t
from derive.algebra.printing import shown, term_latex
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Index, Term
from derive.judge.proof.readback import INDEX_LETTERS
from derive.solve.draft import Draft
from derive.solve.monomials import Monomial, summands, total
from derive.solve.quadratic import Linear, System


def _indices(draft: Draft, *sizes: Size) -> list[Index]:
    """Letters that the objective does not use, for a sum or for anything else."""
    sums = {shown(part.name) for part in t.subterms(draft.problem.objective) if part.op == "sum"}
    letters = [letter for letter in INDEX_LETTERS if letter not in sums | draft.taken]
    letters += sorted(sums)
    return [Index(letter, size) for letter, size in zip(letters, sizes, strict=False)]


def _entry(array: Term, *indices: Index) -> Term:
    row, *column = map(t.basis, indices)
    return t.mul(t.transpose(row), array, *column)


def _partial(entry: Term, of: str) -> str:
    return rf"\frac{{\partial}}{{\partial {term_latex(entry)}}} {of}"


def by_index_sums(draft: Draft, constant: list[Monomial], gradient: Linear, system: System) -> None:
    """For a quadratic in a vector, whose Hessian is `system.left`."""
    variable = gradient.variable
    rows = variable.shape[0]
    i, j, k = _indices(draft, rows, rows, rows)
    matrix = t.symbol(draft.fresh(*"MQBG"), (rows, rows))
    vector = t.symbol(draft.fresh(*"pqgh"), variable.shape) if gradient.constant else t.zero(variable.shape)
    draft.add("definition", "Define the matrix of the quadratic terms", term_latex(matrix), system.left)
    if gradient.constant:
        draft.add("definition", "Define the vector of the linear terms", term_latex(vector), system.target)

    linear = t.summed(j, t.mul(_entry(vector, j), _entry(variable, j)))
    double = t.summed(j, t.summed(k, t.mul(_entry(variable, j), _entry(matrix, j, k), _entry(variable, k))))
    in_sums = t.add(*(each.term() for each in constant), t.neg(linear), t.mul(t.HALF, double))
    draft.add("working", "Write the products as index sums", draft.objective.call(), in_sums)

    partial, offset = _partial(_entry(variable, i), draft.objective.call()), t.neg(_entry(vector, i))
    both = t.mul(t.add(_entry(matrix, i, j), _entry(matrix, j, i)), _entry(variable, j))
    rule = f"Keep the summands that hold ${term_latex(_entry(variable, i))}$, using the product rule on the double sum"
    draft.add("working", rule, partial, t.add(offset, t.mul(t.HALF, t.summed(j, both))))
    one = t.summed(j, t.mul(_entry(matrix, i, j), _entry(variable, j)))
    draft.add(
        "working", "The two halves are equal, since transposing the matrix changes nothing", partial, t.add(offset, one)
    )
    stacked = t.sub(t.mul(matrix, variable), vector)
    draft.add("working", "Stack the partial derivatives", draft.objective.slope(variable), stacked)


def by_entries(draft: Draft, variable: Term, gradient: Term) -> None:
    """For any other objective: one partial derivative, term by term."""
    if not (variable.is_column or variable.is_matrix):
        return
    indices = _indices(draft, *(size for size in variable.shape if size != ONE))
    row, *column = map(t.basis, indices)
    before, after = Monomial(chain=(t.transpose(row),)), Monomial(chain=tuple(column))
    entries = [before.times(each).times(after) for each in summands(gradient)]
    rule = "Differentiate by one entry, with the others held still"
    draft.add("working", rule, _partial(_entry(variable, *indices), draft.objective.call()), total(entries))
