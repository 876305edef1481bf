"""Terms as SymPy expressions with symbolic sizes. A derivative is taken by SymPy's own rules."""

import re
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any, assert_never

import sympy

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.printing import shown
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.judge.proof.readback import expanded

SYMPY_FAILURES = (TypeError, ValueError, AttributeError, NotImplementedError, IndexError, RecursionError)
_OTHER_NAMES = {
    "abs": sympy.Abs,
    "reciprocal": lambda value: 1 / value,
    "is_zero": lambda value: sympy.KroneckerDelta(value, 0),
    "is_positive": lambda value: sympy.Heaviside(value, 0),
}


class Inexpressible(Exception):
    pass


class _Identity(sympy.MatPow):  # type: ignore[misc]
    """A square matrix to the power 0. Unlike `Identity(d)`, it takes its size from its values under `lambdify`."""

    def _sympystr(self, printer: Any) -> str:
        return "I"

    def _latex(self, printer: Any) -> str:
        return r"\mathbb{I}"


def primitive(name: str) -> Any:
    """SymPy's function for an entrywise function that has no formula."""
    return _OTHER_NAMES.get(name) or getattr(sympy, name)


def for_lambdify(value: Any) -> Any:
    """An equal expression, in which each identity of a symbolic size is sized by one of the matrices."""
    matrices = sorted(value.atoms(sympy.MatrixSymbol), key=str)
    squares = [square for each in matrices for square in (each.T * each, each * each.T)]
    sized = {sympy.Identity(square.rows): _Identity(square, 0) for square in reversed(squares)}
    return value.xreplace({identity: power for identity, power in sized.items() if identity.free_symbols})


def _name(latex: str) -> str:
    """`\\hat{\\alpha}` is alphahat, which SymPy prints with its hat again."""
    name = re.sub(r"\\(hat|tilde|bar)\{(.*?)\}", r"\2\1", shown(latex).replace(r"_{\cdot}", "s"))
    return re.sub(r"\\(?:math\w+|boldsymbol)|[\\{} ]", "", name)


def _size(size: Size) -> Any:
    def symbol(name: str) -> Any:
        return sympy.Symbol(_name(name.replace("?", "m_")), integer=True, positive=True)

    return sympy.Add(*(count * sympy.Mul(*map(symbol, names)) for names, count in size.terms))


def _index(term: Term) -> Any:
    return sympy.Symbol(shown(term.name), integer=True)


def _as_matrix(value: Any) -> Any:
    return value if isinstance(value, sympy.MatrixExpr) else value * sympy.Identity(1)


def _as_scalar(value: Any) -> Any:
    return sympy.Trace(value) if isinstance(value, sympy.MatrixExpr) else value


def _pick(term: Term) -> Any | None:
    """The position, from 0, that a basis vector picks out."""
    if term.op == "mul" and term.args[0].op == "select" and term.args[1].op == "basis":
        return _size(term.args[0].size) + _index(term.args[1])
    return _index(term) if term.op == "basis" else None


def _product(term: Term) -> Any:
    left, right = term.args
    if left.is_scalar or right.is_scalar:
        return expression(left) * expression(right)
    chain = _chain(term)
    row = _pick(chain[0].args[0]) if chain[0].op == "transpose" else None
    column = _pick(chain[-1])
    middle = chain[row is not None : len(chain) - (column is not None)]
    if row is not None and column is not None and not middle:
        return sympy.KroneckerDelta(row, column)
    value = reduce(mul, map(expression, middle))
    if term.is_scalar:
        return _as_scalar(value) if row is None and column is None else value[row or 0, column or 0]
    if row is None and column is None:
        return value
    return value[tuple(slice(None) if at is None else slice(at, at + 1) for at in (row, column))]


def _chain(term: Term) -> list[Term]:
    splits = term.op == "mul" and not any(arg.is_scalar for arg in term.args) and _pick(term) is None
    return [factor for arg in term.args for factor in _chain(arg)] if splits else [term]


@lru_cache(maxsize=1024)  # the steps of a chain share their members
def expression(term: Term) -> Any:
    """A scalar term gives a scalar expression, in which a 1 x 1 product appears as its trace."""
    args = term.args
    rows, columns = map(_size, term.shape)
    match term.op:
        case "number":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case "pi":
            return sympy.pi
        case "size":
            return _size(term.size)
        case "symbol":
            name = _name(term.name)
            if args:
                return _applied(term, name)
            positive = {"positive": True} if "positive" in term.facts else {}
            return (
                sympy.Symbol(name, real=True, **positive) if term.is_scalar else sympy.MatrixSymbol(name, rows, columns)
            )
        case "zero":
            return sympy.S.Zero if term.is_scalar else sympy.ZeroMatrix(rows, columns)
        case "eye":
            return sympy.Identity(rows)
        case "ones":
            return sympy.OneMatrix(rows, columns)
        case "basis" | "select":
            start = _index(term) if term.op == "basis" else _size(term.size)
            return sympy.Identity(rows)[:, start : start + columns]
        case "position":
            return _index(args[0]) + 1
        case "prod":
            return sympy.Product(expression(args[0]), (_index(term), 0, _size(term.index.size) - 1))
        case "add":
            return reduce(add, map(expression, args))
        case "mul":
            return _product(term)
        case "transpose":
            return expression(args[0]).T
        case "inverse":
            return 1 / expression(args[0]) if term.is_scalar else sympy.Inverse(expression(args[0]))
        case "power":
            return expression(args[0]) ** expression(args[1])
        case "trace" | "det":
            return (sympy.Trace if term.op == "trace" else sympy.Determinant)(expression(args[0]))
        case "map":
            if formula := FUNCTIONS[term.function].formula:
                return expression(formula(args[0]))
            scalar = primitive(term.function)
            return scalar(expression(args[0])) if term.is_scalar else expression(args[0]).applyfunc(scalar)
        case "hadamard" | "kron":
            return (sympy.HadamardProduct if term.op == "hadamard" else sympy.KroneckerProduct)(*map(expression, args))
        case "block":
            return sympy.BlockMatrix([[_as_matrix(expression(cell)) for cell in row] for row in t.block_rows(term)])
        case "sum":
            return _sum(term)
        case "gradient" | "derivative":
            return _derivative(term)
        case "pinv" | "vec":
            raise Inexpressible
        case _:
            assert_never(term.op)


def _applied(term: Term, name: str) -> Any:
    """An unknown function of scalars. A family of columns is the matrix that holds them."""
    if term.symbol.by or not all(arg.is_scalar for arg in term.args):
        raise Inexpressible
    if term.is_scalar:
        return sympy.Function(name, real=True)(*map(expression, term.args))
    if not term.is_column or len(term.args) > 1 or term.args[0].op != "position":
        raise Inexpressible
    pick = term.args[0].args[0]
    at = _index(pick)
    return sympy.MatrixSymbol(f"{name}s", _size(term.shape[0]), _size(pick.shape[0]))[:, at : at + 1]


def _sum(term: Term) -> Any:
    """SymPy has no sum of matrices, so that is given entry by entry."""
    body, limits = expression(term.args[0]), (_index(term), 0, _size(term.index.size) - 1)
    if term.is_scalar:
        return sympy.Sum(body, limits)
    row, column = sympy.symbols("row column", integer=True)
    return sympy.FunctionMatrix(*body.shape, sympy.Lambda((row, column), sympy.Sum(body[row, column], limits)))


def _derivative(term: Term) -> Any:
    """Taken by SymPy's own rules."""
    body, variable, point = map(expression, term.args[:3])
    if term.op == "derivative":
        position = _pick(term.args[3])
        if position is None or variable != point:
            raise Inexpressible
        return sympy.Derivative(body, variable[position, 0])
    if term.args[1].is_scalar:
        return (
            sympy.Derivative(body, variable)
            if variable == point
            else sympy.Subs(sympy.Derivative(body, variable), variable, point)
        )
    if term.args[0].is_scalar:
        return _slope(body, variable).subs(variable, point)
    probe = sympy.MatrixSymbol("probe", *body.shape)  # the gradient of u^T f is J^T u, for the Jacobian J
    rows = [_slope(sympy.Trace(probe.T * part), variable) for part in sympy.Add.make_args(sympy.expand(body))]
    moving = [row.xreplace({probe: sympy.Identity(body.rows)}).doit().T for row in rows if not row.is_ZeroMatrix]
    return reduce(add, moving, sympy.ZeroMatrix(body.rows, variable.rows)).subs(variable, point)


def _slope(body: Any, variable: Any) -> Any:
    return reduce(add, slopes_of_parts(sympy.expand(body), variable), sympy.ZeroMatrix(*variable.shape))


def slopes_of_parts(value: Any, variable: Any) -> list[Any]:
    """The derivative of each part of a sum of scalars, since SymPy differentiates a whole sum of traces to 0."""
    parts = (part.as_coeff_Mul() for part in sympy.Add.make_args(value) if part.has(variable))
    return [number * _differentiated(rest, variable) for number, rest in parts]


@lru_cache(maxsize=1024)  # SymPy keeps no derivative, and a derivation asks for the same ones again
def _differentiated(value: Any, variable: Any) -> Any:
    return sympy.diff(value, variable)


def expressed(term: Term) -> Any | None:
    """With any derivative taken by our own, checked, rules. None where SymPy cannot express the term."""
    try:
        return expression(_plain(term))
    except (Inexpressible, *SYMPY_FAILURES):
        return None


def _plain(term: Term) -> Term:
    def change(part: Term) -> Term | None:
        if part.op not in ("gradient", "derivative"):
            return None
        if (taken := expanded(part)) is None:
            raise Inexpressible
        return taken

    return t.rewritten(term, change)
