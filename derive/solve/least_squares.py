"""Drafts the derivation of a quadratic in one variable: its expansion, its gradient and the normal equations."""

from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.solve import components, gradients, optimum, quadratic
from derive.solve.definiteness import is_singular, justify_inverse
from derive.solve.draft import Draft
from derive.solve.monomials import Monomial, summands, total
from derive.solve.naming import stacking
from derive.solve.quadratic import Linear, System

NOT_ISOLATED = (
    "No closed form was found: a zero gradient is a linear equation, but it could not be solved for ${}$ alone."
)


def _expand(draft: Draft, monomials: list[Monomial]) -> list[Monomial]:
    problem, (variable,), left = draft.problem, draft.problem.variables, draft.objective.call()
    if term_latex(total(monomials)) != term_latex(problem.objective):
        draft.add("working", "Multiply out", left, total(monomials))
    merged = quadratic.merged(monomials, variable)
    if len(merged) < len(monomials):
        is_plain = variable.is_scalar or any(each.indices for each in merged)
        rule = "Collect like terms" if is_plain else "A scalar equals its transpose, so the cross terms merge"
        draft.add("working", rule, left, total(merged))
    linear = _gradient(merged, variable)
    is_mean = all(each.chain in ((), (variable,)) for each in linear.moving)  # sums say that best
    contracted = merged if is_mean else quadratic.without_sums(merged, variable, problem.stacks)
    if contracted != merged:
        used = total(contracted).symbols
        draft.notation += [stacking(family, stack) for family, stack in problem.stacks.items() if stack.symbols <= used]
        draft.add("working", "Each sum is a matrix product", left, total(contracted))
    return contracted


def _shares(monomials: list[Monomial], variable: Term) -> list[Monomial]:
    return [share for monomial in monomials for share in summands(gradients.gradient(monomial.term(), variable))]


def _gradient(monomials: list[Monomial], variable: Term) -> Linear:
    linear = quadratic.linear_form(total(_shares(monomials, variable), variable.shape), variable)
    if linear is None:
        raise InputError("the gradient of this quadratic could not be written as a sum of products")
    return linear.in_chains()


def differentiate(draft: Draft, monomials: list[Monomial], *, by_components: bool) -> Linear:
    """Adds the lines from the objective, which `monomials` add up to, to its gradient."""
    (variable,), monomials = draft.problem.variables, _expand(draft, monomials)
    gradient, left = _gradient(monomials, variable), draft.objective.slope(variable)
    system = quadratic.system_of(gradient, as_matrix=True) if by_components and gradient.moving else None
    if system and variable.is_column:
        constant = [monomial for monomial in monomials if not quadratic.order(monomial, variable)]
        components.by_index_sums(draft, constant, gradient, system)
        rule = "Put the matrix and the vector back"
    elif by_components and not variable.is_scalar:
        components.by_entries(draft, variable, gradient.term)
        rule = "Stack the partial derivatives"
    else:
        each = _shares(monomials, variable)
        rule = "Differentiate term by term, with the product rule on the quadratic ones"
        if len(each) > len(gradient.moving + gradient.constant) and not variable.is_scalar:
            draft.add("working", rule, left, total(each, variable.shape))
            rule = "Collect like terms"
    draft.add("gradient", rule, left, gradient.term)
    return gradient


def stationary_point(draft: Draft, gradient: Linear, *, deduces: bool) -> None:
    variable = gradient.variable
    name = variable.name
    if not gradient.moving:
        draft.conclusion = (
            f"The objective is linear in ${name}$, so it has no minimum unless this gradient is zero."
            if gradient.constant
            else f"The objective does not depend on ${name}$ once it is multiplied out."
        )
        return
    reduced, cancelled = quadratic.reduced(gradient)
    system = quadratic.system_of(reduced)
    if system is None:
        draft.conclusion = NOT_ISOLATED.format(name)
        return
    has_inverse = not any(is_singular(draft, side) for side in system.inverted)
    point = draft.estimate(variable)
    if not has_inverse:
        if deduces:
            _equations(draft, system, point, cancelled)
        optimum.of_a_quadratic(draft, draft.objective, gradient)
        draft.conclusion = "No closed form was found: the Hessian is singular, so no single point is stationary."
        return
    left, value = term_latex(system.unknown(point)), system.solution
    if deduces and gradient.constant:
        _equations(draft, system, point, cancelled)
        rule = "Divide" if all(side.is_scalar for side in system.inverted) else "Multiply by the inverse"
        draft.add("solution", rule, left, value)
    elif system.is_stacked:
        draft.conclusion = NOT_ISOLATED.format(name)
        return
    else:
        rule = "The gradient is linear. Its root is" if gradient.constant else "With no constant term, its root is"
        draft.define(rule, point, value)
        draft.check("Indeed", draft.objective, variable, gradient.term, {variable: point})
    sign = optimum.of_a_quadratic(draft, draft.objective, gradient)
    for matrix in cancelled:
        justify_inverse(draft, matrix)
    draft.add("result", "", left, value)
    draft.solutions[variable] = value
    if sign and sign.strict and system.is_stacked:
        draft.remarks.append("The Kronecker sum has an inverse, since the curvature is never zero.")
    else:
        for side in system.inverted:
            justify_inverse(draft, side)
    optimum.conclude_quadratic(draft, sign, gradient, term_latex(point))


def _equations(draft: Draft, system: System, point: Term, cancelled: list[Term]) -> None:
    (variable,) = draft.problem.variables
    draft.add("condition", "Set the gradient to zero", draft.objective.slope(variable, {variable: point}), "0")
    rule = "Stack the columns, with the Kronecker product" if system.is_stacked else "Move the constant terms across"
    rule += "".join(f", cancel ${term_latex(each)}$" for each in cancelled if each.is_matrix)
    if system.applied(point) != point:
        draft.add("equation", rule, term_latex(system.applied(point)), system.target)
