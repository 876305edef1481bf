"""Drafts the lines on the second derivative, and says what kind of point a solution is."""

from collections.abc import Sequence

from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.solve import curvature, gradients, quadratic
from derive.solve.curvature import Sign
from derive.solve.definiteness import assume_positive, assumed_sign, has_poles
from derive.solve.draft import Draft, NamedFunction, Values
from derive.solve.monomials import collected, summands, total
from derive.solve.naming import space
from derive.solve.quadratic import Linear

WORDS = {1: ("minimum", "positive", "negative", "convex"), -1: ("maximum", "negative", "positive", "concave")}


def of_a_quadratic(draft: Draft, function: NamedFunction, gradient: Linear, at: Values | None = None) -> Sign | None:
    """Adds the lines on the second derivative, and any sign that must be assumed for it to have one."""
    variable, at = gradient.variable, at or {}
    value = t.substituted(function.value, {each.name: point for each, point in at.items()})
    monomials = collected(quadratic.expansion(value, variable) or ())
    forms = [total(each for each in monomials if quadratic.order(each, variable) == 2)]
    if quadratic.is_polynomial(value, variable):
        forms.insert(0, curvature.tidied_squares(curvature.leading_part(value, variable)))
    known = [curvature.as_positive(form, draft.positive) for form in forms]
    sign = curvature.best_sign(known, variable) or _sign_by_numbers(gradient)
    if sign is None:
        weights = [each for each in curvature.unsigned(known[0], variable) if each not in function.variables]
        weights = [each for each in weights if each.name not in draft.named]
        if sign := curvature.best_sign([curvature.as_positive(form, weights) for form in known], variable):
            assume_positive(draft, weights)

    system, twice = quadratic.system_of(gradient.in_chains(), as_matrix=True), function.slope(variable, at, twice=True)
    if variable.is_scalar and system:
        draft.add("curvature", "Differentiate again", twice, system.left)
        return sign
    direction = t.symbol(draft.fresh(*("VUZ" if variable.is_matrix else "vuz")), variable.shape)
    v = direction.name
    draft.notation.append(rf"Let ${v} \in {space(*variable.shape)}$ be any direction.")
    along = t.substituted(total(each.scaled(2) for each in summands(forms[0])), {variable.name: direction})
    if variable.is_column and system:
        draft.add("curvature", "Differentiate again, for the Hessian", twice, system.left)
        left = rf"{v}^\top \left( {twice} \right) {v}"
        rule = f"The curvature along ${v}$ comes from the quadratic terms alone"
    else:
        ahead, behind = (function.call({**at, variable: move(variable, direction)}) for move in (t.add, t.sub))
        left = f"{ahead} - 2 {function.call(at)} + {behind}"
        rule = f"The second difference along ${v}$ is the curvature that the Hessian has there"
    draft.add("curvature", rule, left, along)
    return sign


def second_derivative(slope: Term, variable: Term) -> Term | None:
    from derive.solve import scalars  # it needs SymPy, which is slow to import

    if variable.is_scalar:
        return scalars.simplified(gradients.gradient(slope, variable, scalars.simplified))
    matrix = gradients.hessian(slope, variable) if variable.is_column else None
    return matrix and total(scalars.grouped(summands(matrix), matrix.shape), matrix.shape)


def everywhere(draft: Draft, function: NamedFunction, variable: Term, slope: Term, at: Values) -> Sign | None:
    """Adds the Hessian of a function that is not quadratic, if it has one sign everywhere."""
    matrix = second_derivative(slope, variable)
    sign = assumed_sign(draft, matrix, function.variables) if matrix else None
    if matrix and sign:
        draft.is_local |= has_poles(draft, function.value, variable)
        draft.add("curvature", "Differentiate again", function.slope(variable, at, twice=True), matrix)
    return sign


def at_the_root(draft: Draft, function: NamedFunction, variable: Term, slope: Term, at: Values) -> Sign | None:
    """Adds the second derivative by a scalar at its solution, if it has a sign there. `at` holds that solution."""
    from derive.solve import scalars

    second = gradients.gradient(slope, variable, scalars.simplified)
    value = scalars.where_zero(second, slope, variable)
    value = value or scalars.simplified(t.substituted(second, {variable.name: draft.written_out(at[variable])}))
    inside = [part.args[0] for part in t.subterms(function.value) if part.function == "log"]
    stand_ins = {each: t.apply("exp", each) for each in inside if each.is_scalar}  # what has a logarithm is positive
    sign = assumed_sign(draft, t.rewritten(value, lambda part: scalars.like(part, stand_ins)), function.variables)
    if not (sign and sign.strict):
        return None
    draft.is_local |= has_poles(draft, function.value, variable)
    shown = t.substituted(value, {variable.name: at[variable]})
    draft.add("curvature", "Differentiate again, at that point", function.slope(variable, at, twice=True), shown)
    return sign


def of_a_covariance(draft: Draft, function: NamedFunction, variable: Term, scale: Term, at: Values) -> Sign | None:
    """Adds the curvature at a solution U, from which a move V changes the gradient by `scale` U^{-1} V U^{-1}."""
    direction = t.symbol(draft.fresh(*"VUZ"), variable.shape, closure(["symmetric"]))
    step = t.symbol(draft.fresh(*"tsh"), t.UNIT.shape)
    v, h = direction.name, step.name
    draft.notation.append(rf"Let ${v} \in {space(*variable.shape)}$ be symmetric, and let ${h} \in \mathbb{{R}}$.")
    moved = function.call({**at, variable: t.add(at[variable], t.mul(step, direction))})
    left = rf"\left. \frac{{\partial^2 {moved}}}{{\partial {h}^2}} \right|_{{{h} = 0}}"
    turned = t.mul(t.inverse(at[variable]), direction)
    draft.add(
        "curvature", f"Along ${v}$, the curvature at that point is", left, t.mul(scale, t.trace(t.mul(turned, turned)))
    )
    draft.is_local = True
    return assumed_sign(draft, scale, function.variables)


def _numeric_hessian(gradient: Linear) -> list[int] | None:
    """The signs of its eigenvalues, where the Hessian is a matrix of numbers."""
    system = quadratic.system_of(gradient, as_matrix=True)
    if system is None or system.is_stacked or system.left.symbols or system.right.symbols:
        return None
    return curvature.eigenvalue_signs(system.left) if gradient.variable.is_column else None


def _sign_by_numbers(gradient: Linear) -> Sign | None:
    signs = set(_numeric_hessian(gradient) or ())
    return Sign(sum(signs), 0 not in signs) if len(signs - {0}) == 1 else None


def conclude_quadratic(draft: Draft, sign: Sign | None, gradient: Linear, point: str) -> None:
    if sign:
        nature, side, other, shape = WORDS[sign.way]
        draft.nature = "minimum" if sign.way > 0 else "maximum"
        reason = (
            f"is {side} in every direction"
            if sign.strict
            else f"is never {other}, and under the assumptions it is never zero"
        )
        draft.conclusion = (
            f"The curvature {reason}, so the objective is strictly {shape} and ${point}$ is its only {nature}."
        )
        draft.conclusion += " There is no minimum." * (sign.way < 0)
    elif {1, -1} <= set(_numeric_hessian(gradient) or ()):
        draft.nature = "saddle"
        draft.conclusion = f"The Hessian is indefinite, so ${point}$ is a saddle point. There is no minimum."
    else:
        draft.nature = "undetermined"
        draft.conclusion = (
            "What is given does not settle the sign of the curvature, so the Hessian may be indefinite. "
            f"${point}$ is a stationary point: the minimum if the Hessian is positive definite, and otherwise a "
            "maximum or a saddle."
        )


def conclude(draft: Draft, signs: Sequence[Sign | None], points: Sequence[Term]) -> None:
    """`signs` are the curvatures in each unknown in turn, at the best values of those before it."""
    ways = {sign and sign.way for sign in signs}
    way = ways.pop() if len(ways) == 1 else None
    point = ", ".join(map(term_latex, points))
    point = f"$({point})$" if len(points) > 1 else f"${point}$"
    if not way:
        draft.nature = "undetermined"
        draft.conclusion = (
            f"The point {point} is stationary. No sign was shown for the curvature, so it is left open whether it is "
            "a minimum, a maximum or a saddle."
        )
        return
    nature, side, _, shape = WORDS[way]
    draft.nature = "minimum" if way > 0 else "maximum"
    if draft.problem.constraints:
        reason = f"The Lagrangian is {shape}, and equals the objective wherever the constraints hold"
    elif len(points) > 1:
        reason = f"Each unknown in turn has one stationary value, where the curvature is {side}"
    else:
        reason = f"There is no other stationary point, and the curvature is {side} there"
    kind = f"a local {nature}" if draft.is_local else f"the {nature}"
    draft.conclusion = f"{reason}, so {point} is {kind}{' under them' * bool(draft.problem.constraints)}."
