"""Drafts the derivation of any other objective: several unknowns, constraints, likelihoods, or no closed form."""

from dataclasses import replace

from derive.algebra import sizes
from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.printing import term_latex
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Term
from derive.judge.proof.readback import are_equal
from derive.solve import components, eigenproblems, gradients, newton, rewrites, scalars
from derive.solve.context import SIGMOID
from derive.solve.definiteness import assume_positive
from derive.solve.draft import Draft, NamedFunction
from derive.solve.elimination import solve_in_turn
from derive.solve.monomials import factored, multiplied_out, shortest, summands, total
from derive.solve.naming import listed, space
from derive.solve.probabilities import Probabilities

_KINKED = ("abs", "relu", "sign")
_MULTIPLIERS = (r"\lambda", r"\nu", r"\eta", r"\gamma", r"\kappa")


def derive(draft: Draft, *, by_components: bool, solves: bool) -> None:
    """Adds every line after the definition of the objective."""
    function, moving = _prepared(draft), draft.problem.moving
    probabilities = Probabilities(draft)
    probabilities.name_softmax(function.value, moving)
    value = function.value if r"\sigma" in function.value.symbols else rewrites.with_sigmoids(function.value)
    slopes = {
        each: _differentiate(draft, replace(function, value=value), each, probabilities, by_components)
        for each in function.variables
    }
    functions = {part.function for part in t.subterms(value) if part.op == "map" and part.symbols & moving}
    if functions & {"sigmoid", "softplus"} and SIGMOID not in draft.problem.given:
        draft.notation.append(SIGMOID)
    if functions.isdisjoint(_KINKED):
        stationary_point(draft, function, slopes, solves=solves, probabilities=probabilities)
    else:
        draft.conclusion = "No closed form was found. The gradient holds away from the kinks, where it does not exist."


def _prepared(draft: Draft) -> NamedFunction:
    """The objective in the form that is easiest to differentiate, or else its logarithm."""
    function, moving = draft.objective, draft.problem.moving
    value = rewrites.with_logs_split(function.value, moving)
    if rewrites.is_likelihood(function.value, moving):
        value = rewrites.opened(rewrites.logarithm(function.value), moving)
        logarithm = replace(function, name=draft.fresh(r"\ell", "L", "G"))
        rule = "Where the objective is positive, its logarithm has the same stationary points. Define"
        draft.add("definition", rule, logarithm.call(), rf"\log {function.call()}", ":=")
        function = logarithm
    if value != function.value:
        draft.add("working", "Split the logarithms", function.call(), value)
    _assume_domain(draft, value)
    products = rewrites.with_vectors(value, frozenset(each.name for each in function.variables if not each.is_scalar))
    products = rewrites.with_sums_of_one(products, draft.problem.summing_to_one)
    if products != value:
        draft.add("working", "Take the entries together", function.call(), total(summands(products)))
    return replace(function, value=products)


def _assume_domain(draft: Draft, objective: Term) -> None:
    """An unknown of which a logarithm is taken, alone or as a factor, is positive."""
    logs = [
        part.args[0]
        for part in t.subterms(rewrites.with_vectors(objective, draft.problem.moving))
        if part.function == "log"
    ]
    factors = {
        part for each in logs for monomial in multiplied_out(each) for part in (*monomial.scalars, *monomial.chain)
    }
    wanted = [each for each in draft.problem.variables if each in factors and "positive" not in each.facts]
    assume_positive(draft, [each for each in wanted if not each.is_matrix])


def _differentiate(
    draft: Draft, function: NamedFunction, variable: Term, probabilities: Probabilities, by_components: bool
) -> Term:
    """Adds the gradient by one variable, and returns it in the symbols of the problem."""
    short, left = gradients.gradient(function.value, variable, probabilities.tidy), function.slope(variable)
    parts = sorted(summands(short), key=lambda each: each.coefficient < 0)
    forms = (
        total(parts, short.shape),
        total(scalars.grouped(parts, short.shape), short.shape),
        factored(parts, short.shape),
    )
    short = shortest(forms[0], *(form for form in forms if all(part.op != "eye" for part in t.subterms(form))))
    rule = f"Differentiate by ${variable.name}$" if len(function.variables) > 1 else "Apply the chain rule"
    if by_components and not variable.is_scalar and function.name == draft.problem.name:
        components.by_entries(draft, variable, short)
        rule = "Stack the partial derivatives"
    if variable.symbols.isdisjoint(function.value.symbols):
        return short  # only a constraint holds it
    if function.name == draft.problem.name:
        draft.add("gradient", rule, left, short)
    else:
        draft.add("working", rule, left, short)
        rule = "The gradient of the objective itself is a multiple of that"
        text = rf"\left( {draft.problem.written} \right) \left( {term_latex(short)} \right)"
        draft.add("gradient", rule, draft.objective.slope(variable), t.mul(draft.problem.objective, short), text=text)
    return draft.written_out(short)


def stationary_point(
    draft: Draft,
    function: NamedFunction,
    slopes: dict[Term, Term],
    *,
    solves: bool,
    probabilities: Probabilities | None = None,
) -> None:
    """Adds the closed form, or the eigenproblem, or else Newton's step. `slopes` are the gradients of the function."""
    variables = draft.problem.variables
    if draft.problem.constraints:
        function, slopes = _lagrangian(draft, function, slopes)
        if eigenproblems.under_a_constraint(draft, function):
            return
    if (
        solves
        and len(slopes) > 1
        and any(eigenproblems.of_a_lagrangian(draft, each, slopes[each]) for each in variables)
    ):
        return
    before = draft.copy()
    for bound in (None, *_enough_samples(draft)) if solves else ():
        if bound:
            draft.problem = replace(draft.problem, bounds=(*draft.problem.bounds, bound[0].minus(bound[1])))
            draft.assume(rf"${bound[0]} \ge {bound[1]}$")
        if solve_in_turn(draft, function, dict(slopes)):
            return
        draft.restore(before.copy())
    names = listed([f"${each.name}$" for each in variables])
    draft.conclusion = f"No closed form was found: a zero gradient could not be solved for {names}, with one solution."
    if solves and len(slopes) == 1 and _several_roots(draft, function, variables[0], slopes[variables[0]]):
        return
    if probabilities and len(slopes) == 1:
        newton.iterate(draft, function, variables[0], slopes[variables[0]], probabilities)


def _enough_samples(draft: Draft) -> list[tuple[Size, Size]]:
    """The one size that no unknown has, and the length of several unknown vectors together, which it must reach."""
    lengths = [each.shape[0] for each in draft.problem.variables if each.is_column]
    others = {size for part in t.subterms(draft.problem.objective) for size in part.shape} - {ONE, *lengths}
    return [(others.pop(), sizes.total(lengths))] if len(others) == 1 and len(lengths) > 1 else []


def _several_roots(draft: Draft, function: NamedFunction, variable: Term, slope: Term) -> bool:
    """Adds each of the stationary points, if a scalar has more than one."""
    found = scalars.roots(slope, variable, is_positive=False) if variable.is_scalar else None
    if found is None or len(found) < 2 or variable in draft.positive or variable.facts:
        return False
    stem = draft.estimate(variable).name
    for number, value in enumerate(found, 1):
        point = t.symbol(draft.fresh(f"{stem}^{{({number})}}" if "_" in stem else f"{stem}_{number}"), variable.shape)
        draft.define("Another root is" if number > 1 else "The derivative has several roots. One is", point, value)
        draft.check("Indeed", function, variable, slope, {variable: point})
        draft.add("result", "", term_latex(point), value)
    draft.conclusion = f"No closed form was found for one optimum: there are {len(found)} stationary points to compare."
    return True


def _lagrangian(
    draft: Draft, function: NamedFunction, slopes: dict[Term, Term]
) -> tuple[NamedFunction, dict[Term, Term]]:
    """The Lagrangian, and its gradient by each variable and, but for the sign, by each multiplier."""
    moving = frozenset(each.name for each in function.variables if not each.is_scalar)
    multipliers: dict[Term, Term] = {}
    for left, right in draft.problem.constraints:
        gap = t.sub(left, right)
        is_symmetric = gap.is_matrix and are_equal(gap, t.transpose(gap))
        name = draft.fresh(*((r"\Lambda", r"\Gamma", "M") if gap.is_matrix else _MULTIPLIERS))
        draft.notation.append(rf"Let ${name} \in {space(*gap.shape)}$ be a multiplier.")
        draft.notation += [f"Assume that ${name}$ is symmetric."] * is_symmetric
        multipliers[t.symbol(name, gap.shape, closure(["symmetric"] * is_symmetric))] = gap
    prices = t.add(*(t.neg(t.inner(multiplier, gap)) for multiplier, gap in multipliers.items()))
    lagrangian = NamedFunction(
        draft.fresh(r"\mathcal{L}", "L"), (*function.variables, *multipliers), t.add(function.value, prices)
    )
    draft.add(
        "definition",
        "Define the Lagrangian",
        lagrangian.call(),
        f"{function.call()} {term_latex(prices)}".replace(" -", " - ", 1),
        ":=",
    )
    prices = rewrites.with_vectors(prices, moving)
    equations = {}
    for variable, slope in slopes.items():
        equations[variable] = t.add(
            *(
                each.term(slope.shape)
                for each in summands(t.add(slope, gradients.gradient(prices, variable, scalars.simplified)))
            ),
            t.zero(slope.shape),
        )
        draft.add("working", f"Differentiate it by ${variable.name}$", lagrangian.slope(variable), equations[variable])
    return lagrangian, equations | {each: rewrites.with_vectors(gap, moving) for each, gap in multipliers.items()}
