"""Solves for the unknowns in turn. Each value is defined, and the gradients are then shown to vanish there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.solve import centring, gradients, optimum, quadratic, scalars
from derive.solve.curvature import Sign
from derive.solve.definiteness import inverted, justify_inverse
from derive.solve.draft import Draft, NamedFunction
from derive.solve.isolation import Root, isolate
from derive.solve.monomials import summands
from derive.solve.naming import with_distinct_indices


@dataclass(frozen=True)
class _Stage:
    """One unknown, with the function that it was solved in, and the estimates of those solved before it."""

    unknown: Term
    function: NamedFunction
    equation: Term
    root: Root
    at: dict[Term, Term]
    is_indirect: bool = False  # the equation is not the derivative by this unknown, as that stands


def _put(term: Term, values: dict[Term, Term]) -> Term:
    return t.substituted(term, {unknown.name: value for unknown, value in values.items()})


def solve_in_turn(draft: Draft, function: NamedFunction, equations: dict[Term, Term]) -> bool:
    """`equations` has the gradient of the function by each of its variables. False if one is left unsolved."""
    whole, originals = function, dict(equations)
    estimates = {unknown: draft.estimate(unknown) for unknown in equations}
    stages: list[_Stage] = []
    at: dict[Term, Term] = {}
    pending: dict[Term, Term] = {}  # the solutions that are in terms of other unknowns
    is_swapped = False
    while equations:
        stage = _next_stage(draft, function, equations, at)
        if stage is None and draft.problem.constraints and (equations := _swapped(equations)):
            is_swapped, stage = True, _next_stage(draft, function, equations, at)
        if stage is None:
            return False
        is_coupled = bool(draft.problem.constraints) and stage.unknown in draft.problem.variables
        is_coupled &= any(each.symbols <= originals[stage.unknown].symbols for each in pending)
        stage = replace(stage, is_indirect=is_swapped or is_coupled)
        unknown, value = stage.unknown, stage.root.value
        del equations[unknown]
        if stage.root.is_one_of_two:
            way = 1 if draft.problem.sense == "max" else -1
            value = value if way > 0 else scalars.simplified(t.neg(value))
            estimates[unknown] = t.symbol(
                estimates[unknown].name, unknown.shape, closure(["positive" if way > 0 else "negative"])
            )
        stages.append(stage)
        if all(value.symbols.isdisjoint(other.symbols) for other in equations):
            _show_form(draft, stage)
            at[unknown] = draft.define(_rule(draft, stage), estimates[unknown], value)
            equations = {other: _put(each, {unknown: at[unknown]}) for other, each in equations.items()}
        elif draft.problem.constraints:
            pending[unknown] = value
            equations = _with_value(draft, stage, equations)
        else:
            pending[unknown] = value = centring.with_means(draft, value, list(equations))
            function, equations = _profile(draft, replace(stage, root=Root(value)), equations)
    for unknown, value in reversed(pending.items()):
        value = _put(value, at)
        short = scalars.tidied(draft.written_out(value)) if draft.problem.constraints else value
        at[unknown] = draft.define("Put that back", estimates[unknown], short)
    _check(draft, whole, originals, at)
    _finish(draft, stages, at)
    return True


def _next_stage(
    draft: Draft, function: NamedFunction, equations: dict[Term, Term], at: dict[Term, Term]
) -> _Stage | None:
    """First an unknown that needs no other; then a linear one, a number before an array, and the shortest solution."""
    options = []
    for unknown, equation in equations.items():
        root = isolate(draft, equation, unknown)
        others = frozenset().union(*(other.symbols for other in equations if other != unknown))
        is_trivial = root is not None and root.value.op == "zero" and bool(equation.symbols & others)
        if root and not is_trivial and not (root.system and root.system.is_stacked):
            is_multiplier = unknown not in draft.problem.variables
            cost = (
                bool(root.value.symbols & others),
                is_multiplier,
                not root.linear,
                unknown.is_matrix,
                not unknown.is_scalar,
                len(term_latex(root.value)),
            )
            options.append((cost, _Stage(unknown, function, equation, root, dict(at))))
    return min(options, key=lambda option: option[0])[1] if options else None


def _swapped(equations: dict[Term, Term]) -> dict[Term, Term]:
    """With the equations of two unknowns exchanged, where one lacks its own unknown and the other has it."""
    for (one, ours), (other, theirs) in permutations(equations.items(), 2):
        if one.shape == other.shape and one.symbols <= theirs.symbols - ours.symbols:
            return equations | {one: theirs, other: ours}
    return {}


def _rule(draft: Draft, stage: _Stage) -> str:
    if stage.unknown not in draft.problem.variables and not stage.is_indirect:
        return "The constraint then fixes the multiplier" + ", up to a sign" * stage.root.is_one_of_two
    name = stage.unknown.name
    if stage.is_indirect:
        return f"Solve what remains for ${name}$"
    if stage.root.linear:
        return f"The derivative by ${name}$ is linear in ${name}$. Its root is"
    return (
        f"Clear the {'inverses' if stage.unknown.is_matrix else 'fractions'} in the derivative by ${name}$. Its root is"
    )


def _show_form(draft: Draft, stage: _Stage) -> None:
    """A scalar equation over one denominator, which shows its root."""
    has_parts = stage.equation.op == "add" or any(each.indices for each in summands(stage.equation))
    if (
        has_parts
        and not stage.is_indirect
        and stage.unknown.is_scalar
        and not stage.root.linear
        and stage.unknown in draft.problem.variables
    ):
        form = scalars.over_one_denominator(stage.equation, stage.unknown)
        draft.add(
            "working", "Put the derivative over one denominator", stage.function.slope(stage.unknown, stage.at), form
        )


def _best(draft: Draft, stage: _Stage, rule: str) -> Term:
    """Defines the value of an unknown in terms of the others, and shows that its derivative vanishes there."""
    unknown = stage.unknown
    best = draft.define(
        rule,
        t.symbol(draft.fresh(unknown.name + "^*", rf"\tilde{{{unknown.name}}}"), unknown.shape),
        stage.root.value,
    )
    if not stage.is_indirect:
        draft.check("Indeed", stage.function, unknown, stage.equation, {**stage.at, unknown: best})
    return best


def _with_value(draft: Draft, stage: _Stage, equations: dict[Term, Term]) -> dict[Term, Term]:
    """The other equations, once the value of an unknown is put into them."""
    if stage.unknown in draft.problem.variables:
        best = _best(draft, stage, _rule(draft, stage))
        for side, _ in draft.problem.constraints:
            value = scalars.tidied(_put(side, {stage.unknown: stage.root.value}))
            draft.add("working", "Put that into the constraint", term_latex(_put(side, {stage.unknown: best})), value)
    return {other: scalars.tidied(_put(each, {stage.unknown: stage.root.value})) for other, each in equations.items()}


def _profile(draft: Draft, stage: _Stage, equations: dict[Term, Term]) -> tuple[NamedFunction, dict[Term, Term]]:
    """The function of the other unknowns that is left at the best value of this one, and its gradients."""
    name = stage.unknown.name
    best = _best(draft, stage, f"Solve for ${name}$ first, with the rest held still")
    value = centring.regrouped(
        draft, _put(stage.function.value, {**stage.at, stage.unknown: stage.root.value}), list(equations)
    )
    rest = NamedFunction(draft.fresh(*"FGQP"), tuple(equations), value)
    draft.add(
        "definition",
        f"What is left of the objective at the best ${name}$ is",
        rest.call(),
        stage.function.call({**stage.at, stage.unknown: best}),
        ":=",
    )
    draft.add("working", "Regroup", rest.call(), value)
    slopes = {unknown: _slope(value, unknown) for unknown in equations}
    for unknown, slope in slopes.items():
        draft.add("working", f"Differentiate that by ${unknown.name}$", rest.slope(unknown), slope)
    return rest, slopes


def _slope(value: Term, unknown: Term) -> Term:
    """A linear one keeps its brackets of centred data."""
    linear = quadratic.linear_form(gradients.gradient(value, unknown), unknown)
    return linear.term if linear else gradients.gradient(value, unknown, scalars.simplified)


def _check(draft: Draft, function: NamedFunction, slopes: dict[Term, Term], at: dict[Term, Term]) -> None:
    for unknown in draft.problem.variables:
        draft.check(f"At that point, the derivative by ${unknown.name}$ is", function, unknown, slopes[unknown], at)
    for side, other in draft.problem.constraints:
        draft.add("check", "It is also feasible", term_latex(_put(side, at)), _put(other, at))


def _finish(draft: Draft, stages: Sequence[_Stage], at: dict[Term, Term]) -> None:
    signs = [_curvature(draft, stage, at) for stage in stages if stage.unknown in draft.problem.variables]
    variables = draft.problem.variables
    optimum.conclude(draft, signs, [at[each] for each in variables])
    unknowns = frozenset().union(*(each.unknown.symbols for each in stages))
    for stage in stages:
        needed = inverted(draft.named[at[stage.unknown].name][1]) if stage.unknown in variables else ()
        for matrix in (*stage.root.cancelled, *needed):
            if matrix.symbols.isdisjoint(unknowns):
                justify_inverse(draft, matrix)
    logs = (part for part in t.subterms(stages[0].function.value) if part.function == "log" and part.symbols & unknowns)
    if any(logs):
        draft.remarks.append("That holds for data that put this point inside the domain of the logarithms.")
    for variable in variables:
        estimate, value = draft.named[at[variable].name]
        draft.solutions[variable] = full = with_distinct_indices(draft.written_out(value), draft.taken)
        if full != value:
            draft.add("solution", "Written out in full", term_latex(estimate), full)
        draft.add("result", "", term_latex(estimate), value)


def _curvature(draft: Draft, stage: _Stage, found: dict[Term, Term]) -> Sign | None:
    unknown, function = stage.unknown, stage.function
    others = draft.problem.moving - unknown.symbols
    if stage.is_indirect or (
        draft.problem.constraints and others & gradients.gradient(function.value, unknown).symbols
    ):
        return None  # a sign in each variable alone would say nothing of the Lagrangian in them all
    multipliers = {each: found[each] for each in function.variables if each not in draft.problem.variables}
    at = {**stage.at, **multipliers}
    if stage.root.linear and (linear := quadratic.linear_form(_put(stage.equation, multipliers), unknown)):
        return optimum.of_a_quadratic(draft, function, linear, at)
    is_alone = not multipliers and stage.root.value == draft.named[found[unknown].name][1]
    there = {**at, unknown: found[unknown]}
    if (
        is_alone
        and unknown.is_scalar
        and (sign := optimum.at_the_root(draft, function, unknown, stage.equation, there))
    ):
        return sign
    if is_alone and stage.root.scale and "positive definite" in unknown.facts:
        return optimum.of_a_covariance(draft, function, unknown, stage.root.scale, there)
    return optimum.everywhere(draft, function, unknown, _put(stage.equation, multipliers), at)
