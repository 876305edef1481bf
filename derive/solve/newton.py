"""Where there is no closed form: the Hessian, what it shows of convexity, and Newton's step."""

from dataclasses import replace

from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.judge.proof.readback import are_equal
from derive.solve import optimum, scalars
from derive.solve.definiteness import assumed_sign
from derive.solve.draft import Draft, NamedFunction
from derive.solve.monomials import flipped, is_diag, summands, total
from derive.solve.probabilities import Probabilities


def iterate(draft: Draft, function: NamedFunction, variable: Term, slope: Term, probabilities: Probabilities) -> None:
    """Adds what it can of the three. `slope` is the gradient, in the symbols of the problem."""
    matrix = optimum.second_derivative(slope, variable)
    if matrix is None:
        return
    sign = assumed_sign(draft, matrix, [variable])
    probabilities.name_sigmoids(matrix)
    shown, twice = probabilities.named(matrix), function.slope(variable, twice=True)
    draft.add("curvature", "Differentiate again" + ", for the Hessian" * variable.is_column, twice, shown)
    if sign:
        nature, side, _, shape = optimum.WORDS[sign.way]
        semi, strictly, which = ("", "strictly ", "its only") if sign.strict else ("semi-", "", "a")
        draft.remarks.append(
            f"The Hessian is {side} {semi}definite, so the objective is {strictly}{shape}, "
            f"and a point where the gradient vanishes is {which} {nature}."
        )
    else:
        draft.remarks.append("No sign was shown for the Hessian, so nothing is said of convexity.")
    new = t.symbol(draft.fresh(rf"{variable.name}^{{\mathrm{{new}}}}", variable.name + "'"), variable.shape)
    step = rf"\left( {twice} \right)^{{-1}} {function.slope(variable)}"
    draft.add(
        "definition",
        "Newton's step, where the Hessian has an inverse, is",
        term_latex(new),
        f"{variable.name} - {step}",
        ":=",
    )
    if variable.is_scalar:
        draft.add("newton", "That is", term_latex(new), t.sub(variable, scalars.simplified(t.divide(slope, matrix))))
    elif value := _reweighted(draft, variable, probabilities.named(slope), shown, sign.way if sign else 1):
        draft.add("newton", "Each step is then a weighted least-squares fit to those targets", term_latex(new), value)


def _reweighted(draft: Draft, variable: Term, slope: Term, matrix: Term, way: int) -> Term | None:
    """Newton's step, where the Hessian is a weighted Gram matrix of the data, and perhaps a penalty."""
    slopes, curves = ([each.scaled(way) for each in summands(term)] for term in (slope, matrix))
    gram = next((each for each in curves if each.indices or any(map(is_diag, each.chain))), None)
    if gram is None or len(gram.indices) > 1:
        return None
    half = len(gram.chain) // 2
    data = gram.chain[:half]
    pulls = [each for each in slopes if each.chain[:half] == data and each.indices == gram.indices]
    penalty = total((each for each in curves if each is not gram), matrix.shape)
    rest = total((each for each in slopes if each not in pulls), slope.shape)
    if not data or flipped(data) != gram.chain[-half:] or not pulls or not are_equal(t.mul(penalty, variable), rest):
        return None
    fit = t.mul(*flipped(data), variable)
    pull = total((replace(each, chain=each.chain[half:], indices=()) for each in pulls), fit.shape)
    weights = replace(gram, chain=gram.chain[half:-half], indices=())
    at = [t.position(index) for index in gram.indices]
    if fit.is_scalar == bool(weights.chain):
        return None
    if fit.is_scalar:
        weight = t.symbol(draft.fresh(*"scrv"), fit.shape, args=at)
        draft.define("Name the weights", weight, weights.term())
    else:
        weight = t.symbol(draft.fresh(*"WSDR"), weights.chain[0].shape, weights.chain[0].facts)
        draft.define("Name the weights", weight, weights.term(weight.shape))
    pushed = scalars.simplified(t.neg(pull))
    target = t.symbol(draft.fresh(*"zut"), fit.shape, args=at)
    draft.define("Name the working targets", target, t.add(fit, t.mul(t.inverse(weight), pushed)))
    left = t.summed_over(
        gram.indices, t.mul(weight, *data, *flipped(data)) if at else t.mul(*data, weight, *flipped(data))
    )
    right = t.summed_over(gram.indices, t.mul(weight, target, *data) if at else t.mul(*data, weight, target))
    return t.mul(t.inverse(t.add(left, penalty)), right)
