"""The derivative of each operator, in forward mode. A gradient is its derivatives along the basis."""

from collections.abc import Callable
from typing import assert_never

from derive.algebra import terms as t
from derive.algebra.facts import Fact
from derive.algebra.functions import FUNCTIONS
from derive.algebra.terms import Symbol, Term

_PRODUCTS: dict[str, Callable[[Term, Term], Term]] = {"mul": t.mul, "hadamard": t.hadamard, "kron": t.kron}


def without_derivatives(root: Term) -> Term:
    """An equal term in which every derivative has been taken."""

    def change(term: Term) -> Term | None:
        if term.op not in ("gradient", "derivative"):
            return None if term.has_derivative else term
        body, variable, *rest = (without_derivatives(arg) for arg in term.args)
        name = variable.name
        taken = _gradient(body, variable) if term.op == "gradient" else along(body, name, rest[1])
        return t.substituted(taken, {name: rest[0]})

    return t.rewritten(root, change) if root.has_derivative else root


def _gradient(body: Term, variable: Term) -> Term:
    name = variable.name
    indices, down, across = t.unit_entries(variable.shape, name)
    direction = t.mul(down, t.transpose(across))
    slope = along(body, name, direction)
    return t.summed_over(indices, t.mul(slope, direction if body.is_scalar else t.transpose(direction)))


def along(root: Term, name: str, direction: Term) -> Term:
    """The derivative of `root` as the symbol `name` moves in `direction`."""
    done: dict[Term, Term] = {}

    def slope(term: Term) -> Term:
        if name not in term.symbols:
            return t.zero(term.shape)
        if term not in done:
            done[term] = rule(term, *term.args)
        return done[term]

    def rule(term: Term, *args: Term) -> Term:
        match term.op:
            case "symbol":
                if term.name == name:
                    return direction
                moves = [(at, slope(arg)) for at, arg in enumerate(args)]
                return t.add(t.zero(term.shape), *(_partial(term, at, move) for at, move in moves if move.op != "zero"))
            case "add":
                return t.add(*map(slope, args))
            case "mul" | "hadamard" | "kron":
                times = _PRODUCTS[term.op]
                return t.add(times(slope(args[0]), args[1]), times(args[0], slope(args[1])))
            case "sum" | "prod" if term.index in direction.indices:
                return slope(t.rebound(term, direction.indices))
            case "prod":
                return t.mul(term, t.summed(term.index, t.divide(slope(args[0]), args[0])))
            case "transpose" | "trace" | "vec" | "block" | "sum":
                return term.with_args(tuple(map(slope, args)))
            case "inverse":
                return t.neg(t.mul(term, slope(args[0]), term))
            case "pinv":
                return _pinv_slope(args[0], term, slope(args[0]))
            case "power":
                base, exponent = args
                lower = t.number(exponent.value - 1) if exponent.op == "number" else t.sub(exponent, t.UNIT)
                by_base = t.mul(exponent, t.power(base, lower), slope(base))
                return t.add(by_base, t.mul(term, t.apply("log", base), slope(exponent)))
            case "det":
                return t.mul(term, t.trace(t.mul(t.inverse(args[0]), slope(args[0]))))
            case "map":
                return t.hadamard(FUNCTIONS[term.function].slope(args[0]), slope(args[0]))
            case "gradient" | "derivative":
                return along(without_derivatives(term), name, direction)
            case "number" | "pi" | "size" | "zero" | "eye" | "ones" | "basis" | "position" | "select":
                return t.zero(term.shape)
            case _:
                assert_never(term.op)

    return slope(root)


def _partial(call: Term, at: int, move: Term) -> Term:
    """The change in an unknown function as one argument moves. Its derivative is a further unknown function."""
    name, _, by = call.symbol
    variable = call.args[at]
    derived = Symbol(name, by=tuple(sorted((*by, at))))
    if variable.is_scalar:
        return t.mul(Term("symbol", call.shape, call.args, derived), move)
    if call.is_scalar:
        return t.inner(Term("symbol", variable.shape, call.args, derived), move)
    if call.is_column and variable.is_column:
        arrays = [other for other in by if not call.args[other].is_scalar]
        facts: frozenset[Fact] = frozenset(["symmetric"] if arrays == [at] else [])
        rows, columns = call.shape[0], variable.shape[0]
        if arrays and at < arrays[0]:  # mixed derivatives are held in one order only
            return t.mul(t.transpose(Term("symbol", (columns, rows), call.args, derived)), move)
        return t.mul(Term("symbol", (rows, columns), call.args, derived._replace(facts=facts)), move)
    taken = len(call.indices | move.indices) + len(by)
    indices, down, across = t.unit_entries(variable.shape, f"{name}#{taken}")
    by_entry = Term("symbol", call.shape, (*call.args, *map(t.basis, indices)), derived)
    return t.summed_over(indices, t.mul(t.mul(t.transpose(down), move, across), by_entry))


def _pinv_slope(matrix: Term, pinv: Term, slope: Term) -> Term:
    """Golub and Pereyra's formula, for constant rank."""
    rows, columns = matrix.shape
    back, flipped = t.transpose(slope), t.transpose(pinv)
    return t.add(
        t.neg(t.mul(pinv, slope, pinv)),
        t.mul(pinv, flipped, back, t.sub(t.eye(rows), t.mul(matrix, pinv))),
        t.mul(t.sub(t.eye(columns), t.mul(pinv, matrix)), back, flipped, pinv),
    )


NOT_POLYNOMIAL = 1000


def degree(root: Term, names: frozenset[str]) -> int:
    """A bound on the degree of the term in these symbols together; at least NOT_POLYNOMIAL if it has none."""
    done: dict[Term, int] = {}

    def visit(term: Term) -> int:
        if term.symbols.isdisjoint(names):
            return 0
        if term not in done:
            done[term] = rule(term)
        return done[term]

    def rule(term: Term) -> int:
        if term.op == "symbol":
            return NOT_POLYNOMIAL if any(map(visit, term.args)) else 1
        if term.op in ("mul", "hadamard", "kron"):
            return sum(map(visit, term.args))
        if term.op in ("add", "transpose", "trace", "vec", "block", "sum"):
            return max(map(visit, term.args))
        if term.op == "power" and term.args[1].op == "number" and term.args[1].value in range(NOT_POLYNOMIAL):
            return visit(term.args[0]) * int(term.args[1].value)
        return NOT_POLYNOMIAL

    return visit(root)
