"""Drafts the derivation: which lines a teacher would write, and in what order."""

from dataclasses import replace
from typing import Literal

from derive.algebra import terms as t
from derive.algebra.claims import Equation
from derive.algebra.printing import term_latex
from derive.solve import eigenproblems, least_squares, quadratic
from derive.solve.draft import Draft
from derive.solve.problem import Problem

# A solution is drawn from a zero gradient, or defined and then checked in one of two ways, or left out.
Ambition = Literal["deduce", "check", "substitute", "gradient"]


def draft_of(problem: Problem, ambition: Ambition, *, by_components: bool) -> Draft:
    """The lines of a derivation, none of them verified yet. `ambition` says how a solution is to be shown."""
    variable, *others = problem.variables
    free = t.symbol(variable.name, variable.shape)  # a symmetric W may still move in any direction
    freed = {free.name: free}
    objective = t.substituted(problem.objective, freed)
    monomials = None if others else quadratic.expansion(objective, free)
    if monomials is not None:
        constraints = tuple(Equation(*(t.substituted(side, freed) for side in each)) for each in problem.constraints)
        problem = replace(problem, objective=objective, variables=(free,), constraints=constraints)
    draft = Draft(problem, checks_by_value=ambition == "substitute")
    draft.add("definition", "Define the objective", draft.objective.call(), problem.written)
    if monomials is None:
        if others or problem.constraints or not eigenproblems.of_a_ratio(draft, variable):
            from derive.solve import general  # it needs SymPy, which is slow to import

            general.derive(draft, by_components=by_components, solves=ambition != "gradient")
    else:
        linear = least_squares.differentiate(draft, monomials, by_components=by_components)
        if problem.constraints:
            from derive.solve import general

            general.stationary_point(draft, draft.objective, {free: linear.term}, solves=ambition != "gradient")
        elif ambition == "gradient":
            draft.conclusion = least_squares.NOT_ISOLATED.format(free.name)
        elif not eigenproblems.of_a_lagrangian(draft, free, linear.term):
            least_squares.stationary_point(draft, linear, deduces=ambition == "deduce")
        if variable.facts:
            draft.remarks.append(f"What is given of ${term_latex(free)}$ was not imposed as a constraint.")
    if not any(line.purpose == "result" for line in draft.lines):
        shown = ("gradient", "newton") * (draft.eigenproblem is None)
        draft.lines += [replace(line, purpose="result") for line in draft.lines if line.purpose in shown]
    return draft
