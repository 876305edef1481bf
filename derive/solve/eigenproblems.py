"""Gradients that vanish at eigenvectors: a quadratic form under a quadratic constraint, and a ratio of two."""

from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.judge.proof.readback import are_equal
from derive.solve import curvature, gradients, quadratic
from derive.solve.definiteness import justify_inverse
from derive.solve.draft import Draft, NamedFunction
from derive.solve.monomials import Monomial, factored, multiplied_out, total


def _half_slope(form: Term, variable: Term) -> Term | None:
    """The A w of a quadratic form w^T A w, or None if the term is no such form."""
    monomials = quadratic.expansion(form, variable)
    if not monomials or any(quadratic.order(each, variable) != 2 for each in monomials):
        return None
    linear = quadratic.linear_form(t.mul(t.HALF, gradients.gradient(total(monomials), variable)), variable)
    return total(linear.in_chains().moving, variable.shape) if linear and linear.moving else None


def _problem(left: Term, right: Term, variable: Term) -> str:
    """Words for the eigenproblem whose sides are A w and B w."""
    forms = [quadratic.linear_form(side, variable) for side in (left, right)]
    matrices = [system.left for form in forms if form and (system := quadratic.system_of(form, as_matrix=True))]
    if len(matrices) < 2:
        return "an eigenvector of this equation"
    first, second = map(term_latex, matrices)
    return (
        f"an eigenvector of ${first}$"
        if matrices[1].op == "eye"
        else f"a generalised eigenvector of ${first}$ and ${second}$"
    )


def _require(draft: Draft, variable: Term, left: Term, right: Term, rule: str = "It remains to impose") -> Term:
    """Adds the eigenproblem, and returns the estimate of the variable."""
    point = draft.estimate(variable)
    left, right = (
        total(multiplied_out(t.substituted(side, {variable.name: point})), variable.shape) for side in (left, right)
    )
    draft.add("condition", rule, term_latex(left), right)
    draft.eigenproblem = draft.lines[-1].latex
    return point


def _extremes(is_definite: bool) -> str:
    return " So the maximum is at the largest eigenvalue, and the minimum at the smallest." * is_definite


def under_a_constraint(draft: Draft, lagrangian: NamedFunction) -> bool:
    """For one variable, and one constraint that fixes a quadratic form in it."""
    problem = draft.problem
    if len(lagrangian.variables) != 2 or len(problem.constraints) != 1:
        return False
    (variable, multiplier), (form, level) = lagrangian.variables, problem.constraints[0]
    left = _half_slope(problem.objective, variable)
    if left is None or level.symbols & variable.symbols:
        return False
    value = multiplier.name
    if variable.is_matrix and level.op == "eye" and are_equal(form, t.mul(t.transpose(variable), variable)):
        point = _require(draft, variable, left, t.mul(variable, multiplier))
        draft.conclusion = (
            f"The columns of ${term_latex(point)}$ span a space that this map keeps, so after a rotation they are "
            f"eigenvectors. The objective is then the sum of their eigenvalues, the trace of ${value}$: it is greatest "
            "for the largest of them, and least for the smallest."
        )
        return True
    right = _half_slope(form, variable) if form.is_scalar and variable.is_column else None
    if right is None:
        return False
    gap = t.sub(left, t.mul(multiplier, right))
    rule = "The objective is a multiple of the constrained form, plus a term that the gradient controls"
    draft.add("curvature", rule, draft.objective.call(), t.add(t.mul(multiplier, form), t.inner(variable, gap)))
    point = _require(draft, variable, left, t.mul(multiplier, right))
    sign, size = curvature.sign_of(form, variable), curvature.sign_of(level, variable)
    draft.conclusion = (
        f"So ${term_latex(point)}$ is {_problem(left, right, variable)}, scaled to meet the constraint. "
        f"The objective there is ${term_latex(t.mul(multiplier, level))}$, where ${value}$ is its eigenvalue."
    ) + _extremes(sign == size == curvature.Sign(1, True))
    return True


def of_a_ratio(draft: Draft, variable: Term) -> bool:
    """For a ratio of two quadratic forms. Adds its gradient too."""
    function = draft.objective
    parts = multiplied_out(function.value) if variable.is_column else []
    below = [
        each.args[0]
        for part in parts[:1]
        for each in part.scalars
        if each.op == "inverse" and each.symbols & variable.symbols
    ]
    if len(parts) != 1 or len(below) != 1:
        return False
    above = parts[0].times(Monomial(scalars=(below[0],))).term()
    left, right = _half_slope(above, variable), _half_slope(below[0], variable)
    if left is None or right is None:
        return False
    slope = t.mul(t.number(2), t.inverse(below[0]), t.sub(left, t.mul(function.value, right)))
    draft.add("gradient", "Apply the quotient rule", function.slope(variable), slope)
    value = t.symbol(draft.fresh(r"\lambda", r"\rho", r"\gamma"), t.UNIT.shape)
    if _along_one_vector(draft, variable, left, right):
        return True
    rule = f"Read ${value.name}$ as the value of the ratio. It remains to impose"
    point = _require(draft, variable, left, t.mul(value, right), rule)
    draft.conclusion = (
        f"So ${term_latex(point)}$ is {_problem(left, right, variable)}, of any length, and its eigenvalue "
        f"${value.name}$ is the value of the ratio."
    ) + _extremes(curvature.sign_of(below[0], variable) == curvature.Sign(1, True))
    return True


def _along_one_vector(draft: Draft, variable: Term, left: Term, right: Term) -> bool:
    """Where the numerator is (m^T w)^2, one eigenvalue is not zero, and its eigenvector is B^{-1} m."""
    (first, *others), linear = multiplied_out(left), quadratic.linear_form(right, variable)
    system = quadratic.system_of(linear) if linear else None
    if others or system is None or first.indices or not first.chain or first.chain[-1].symbols & variable.symbols:
        return False
    value = t.mul(t.inverse(system.left), factored(multiplied_out(t.mul(*first.chain)), variable.shape))
    point = draft.define("The numerator has rank one, which leaves one direction", draft.estimate(variable), value)
    draft.add("check", "At that point, the gradient is", draft.objective.slope(variable, {variable: point}), "0")
    draft.add("result", "", term_latex(point), value)
    draft.solutions[variable] = value
    justify_inverse(draft, system.left)
    below = curvature.sign_of(t.inner(variable, right), variable)
    if below == curvature.Sign(1, True) and curvature.sign_of(draft.problem.objective, variable) in (
        (1, False),
        (1, True),
    ):
        draft.nature = "maximum"
        draft.conclusion = (
            f"At every other stationary point the ratio is zero, so ${term_latex(point)}$ is the maximum, "
            "as is each multiple of it."
        )
    else:
        draft.nature, draft.conclusion = (
            "undetermined",
            f"Each multiple of ${term_latex(point)}$ is a stationary point too.",
        )
    return True


def of_a_lagrangian(draft: Draft, variable: Term, slope: Term) -> bool:
    """For an objective that already has a multiplier, of no stated sign or of the sign that opposes the other terms."""
    linear = quadratic.linear_form(slope, variable) if variable.is_column else None
    moving = linear.in_chains().moving if linear and not linear.constant else []
    for value in (each for part in moving for each in part.scalars if each.op == "symbol"):
        held = [each.without(each.scalars.index(value)) for each in moving if value in each.scalars]
        rest = [each for each in moving if value not in each.scalars]
        if rest and all(each.coefficient * other.coefficient < 0 for each in held for other in rest):
            left = total((each.scaled(1 / rest[0].coefficient) for each in rest), variable.shape)
            right = total((each.scaled(-1 / rest[0].coefficient) for each in held), variable.shape)
            point = _require(draft, variable, left, t.mul(value, right))
            draft.conclusion = (
                f"Apart from zero, ${term_latex(point)}$ is {_problem(left, right, variable)}, "
                f"and ${value.name}$ must be its eigenvalue."
            )
            return True
    return False
