"""Terms, and the shape of each operator. Every value is a matrix; a scalar is 1 x 1.

The constructors trust that shapes fit (`elaborate` has checked that), and fold nothing but zeros and ones.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from threading import Lock
from typing import Any, Literal, NamedTuple
from weakref import WeakValueDictionary

from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, SCALAR, Shape, Size, total

Op = Literal[
    "number",  # data: Fraction
    "pi",
    "size",  # data: Size
    "symbol",  # data: Symbol; args: its arguments, if it is an unknown function or a member of a family
    "zero",
    "eye",
    "ones",
    "basis",  # data: Index
    "position",  # args: a basis vector; the value of its index, from 1
    "select",  # data: the offset; the columns of the identity that pick out one block
    "add",
    "mul",  # a matrix product, or a scalar times anything
    "transpose",
    "inverse",
    "pinv",
    "power",  # of scalars
    "trace",
    "det",
    "map",  # data: the name of a function, applied to each entry
    "hadamard",
    "kron",
    "vec",
    "block",  # data: blocks a row
    "sum",  # data: Index
    "prod",  # data: Index; of scalars
    "gradient",  # body, variable, point; in the shape of the variable, or the Jacobian of a vector
    "derivative",  # body, variable, point, direction
]
BINDERS = ("sum", "prod")


class Index(NamedTuple):
    name: str
    size: Size


class Symbol(NamedTuple):
    name: str
    facts: frozenset[Fact] = frozenset()
    by: tuple[int, ...] = ()  # the arguments by which the unknown function has been differentiated


Data = Symbol | Index | Size | Fraction | str | int | None
_NOTHING: frozenset[Any] = frozenset()
_LIVING: WeakValueDictionary[tuple[object, ...], "Term"] = WeakValueDictionary()
_BUILDING = Lock()


class Term:
    """Immutable. `symbols` and `indices` hold the names that occur free.

    Equal terms are one object, so that comparing or looking one up takes no walk.
    """

    __slots__ = ("__weakref__", "args", "data", "has_derivative", "indices", "is_scalar", "op", "shape", "symbols")
    op: Op
    shape: Shape
    args: tuple["Term", ...]
    data: Data  # what `Op` lists for the operator; the properties give it with its type
    is_scalar: bool
    has_derivative: bool
    symbols: frozenset[str]
    indices: frozenset[Index]

    def __new__(cls, op: Op, shape: Shape, args: tuple["Term", ...] = (), data: Data = None) -> "Term":
        key = (op, shape, args, data)
        if (known := _LIVING.get(key)) is not None:
            return known
        self = object.__new__(cls)
        self.op, self.shape, self.args, self.data = key
        self.is_scalar = shape == SCALAR
        symbols: frozenset[str] = frozenset((data.name,)) if isinstance(data, Symbol) else _NOTHING
        indices: frozenset[Index] = frozenset((self.index,)) if op == "basis" else _NOTHING
        has_derivative = op == "gradient" or op == "derivative"
        if has_derivative:
            body, variable, *others = args
            symbols = (body.symbols - variable.symbols).union(*(other.symbols for other in others))
            indices = indices.union(*(arg.indices for arg in args))
        else:
            for arg in args:
                if not arg.symbols <= symbols:  # most terms can share the set of one of their parts
                    symbols = arg.symbols if symbols <= arg.symbols else symbols | arg.symbols
                indices = indices | arg.indices if indices else arg.indices
                has_derivative = has_derivative or arg.has_derivative
        self.has_derivative, self.symbols = has_derivative, symbols
        self.indices = indices - {self.index} if op in BINDERS else indices
        with _BUILDING:  # another thread may be building the same term
            return _LIVING.setdefault(key, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.shape, self.args, self.data)

    def __repr__(self) -> str:
        return f"{self.op}({', '.join([*([] if self.data is None else [str(self.data)]), *map(repr, self.args)])})"

    @property
    def symbol(self) -> Symbol:
        assert isinstance(self.data, Symbol)
        return self.data

    @property
    def name(self) -> str:
        """Of a symbol, or of the index of a basis vector, a sum or a product."""
        assert isinstance(self.data, (Symbol, Index))
        return self.data.name

    @property
    def facts(self) -> frozenset[Fact]:
        return self.symbol.facts

    @property
    def index(self) -> Index:
        assert isinstance(self.data, Index)
        return self.data

    @property
    def size(self) -> Size:
        """The size that the term counts, or the offset of the block that it selects."""
        assert isinstance(self.data, Size)
        return self.data

    @property
    def value(self) -> Fraction:
        """Of a number, or of zero."""
        value = Fraction(0) if self.op == "zero" else self.data
        assert isinstance(value, Fraction)
        return value

    @property
    def function(self) -> str:
        """The name of the function that the term applies to each entry. Empty for any other term."""
        return self.data if isinstance(self.data, str) else ""

    @property
    def is_column(self) -> bool:
        return self.shape[1] == ONE != self.shape[0]

    @property
    def is_row(self) -> bool:
        return self.shape[0] == ONE != self.shape[1]

    @property
    def is_matrix(self) -> bool:
        return ONE not in self.shape

    def with_args(self, args: tuple["Term", ...]) -> "Term":
        return self if args == self.args else Term(self.op, self.shape, args, self.data)


@lru_cache(maxsize=256)
def number(value: int | Fraction) -> Term:
    return Term("number", SCALAR, data=Fraction(value)) if value else zero(SCALAR)


def zero(shape: Shape) -> Term:
    return Term("zero", shape)


UNIT, MINUS_ONE, HALF = number(1), number(-1), number(Fraction(1, 2))
PI = Term("pi", SCALAR)


def size(value: Size) -> Term:
    return Term("size", SCALAR, data=value) if value.constant is None else number(value.constant)


def symbol(name: str, shape: Shape, facts: frozenset[Fact] = frozenset(), args: Sequence[Term] = ()) -> Term:
    return Term("symbol", shape, tuple(args), Symbol(name, facts))


def eye(rows: Size) -> Term:
    return UNIT if rows == ONE else Term("eye", (rows, rows))


def ones(shape: Shape) -> Term:
    if shape[1] != ONE:
        return mul(ones((shape[0], ONE)), transpose(ones((shape[1], ONE))))
    return UNIT if shape == SCALAR else Term("ones", shape)


def basis(index: Index) -> Term:
    return Term("basis", (index.size, ONE), data=index)


def position(index: Index) -> Term:
    return Term("position", SCALAR, (basis(index),))


def equals(left: Term, right: Term) -> Term:
    """1 where two scalars are equal, and 0 elsewhere."""
    if left == right or {left.op, right.op} <= {"number", "zero"}:
        return number(int(left == right))
    if left.op == right.op == "position" and left.args[0].shape == right.args[0].shape:
        return mul(transpose(left.args[0]), right.args[0])
    return apply("is_zero", sub(left, right))


def select(offset: Size, part: Size, whole: Size) -> Term:
    return eye(whole) if part == whole else Term("select", (whole, part), data=offset)


class IllShaped(Exception):
    """The parts cannot fit, whatever their open sizes turn out to be."""


def add(*terms: Term) -> Term:
    kept = tuple(term for term in terms if term.op != "zero")
    if any(term.is_scalar != kept[0].is_scalar for term in kept):
        raise IllShaped
    return Term("add", kept[0].shape, kept) if len(kept) > 1 else (kept or terms)[0]


def mul(left: Term, *others: Term) -> Term:
    for right in others:
        if not (left.is_scalar or right.is_scalar) and (left.shape[1] == ONE) != (right.shape[0] == ONE):
            raise IllShaped
        shape = right.shape if left.is_scalar else left.shape if right.is_scalar else (left.shape[0], right.shape[1])
        if left.op == "zero" or right.op == "zero":
            left = zero(shape)
        elif right is not UNIT:
            left = right if left is UNIT else Term("mul", shape, (left, right))
    return left


def neg(term: Term) -> Term:
    return number(-term.value) if term.op == "number" else mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def divide(left: Term, right: Term) -> Term:
    if left.op == right.op == "number":
        return number(left.value / right.value)
    return mul(left, inverse(right))


def transpose(term: Term) -> Term:
    if term.is_scalar or term.op == "transpose":
        return term if term.is_scalar else term.args[0]
    shape = (term.shape[1], term.shape[0])
    return zero(shape) if term.op == "zero" else Term("transpose", shape, (term,))


def inverse(term: Term) -> Term:
    return number(1 / term.value) if term.op == "number" else Term("inverse", term.shape, (term,))


def pinv(term: Term) -> Term:
    return inverse(term) if term.is_scalar else Term("pinv", (term.shape[1], term.shape[0]), (term,))


def power(base: Term, exponent: Term) -> Term:
    if exponent == UNIT or exponent.op == "zero":
        return base if exponent == UNIT else UNIT
    if base.op == "power" and base.args[1] == HALF and exponent == number(2) and _is_squared_norm(base.args[0]):
        return base.args[0]  # any other root must stay, since it restricts the domain
    if not (base.is_scalar and exponent.is_scalar):
        raise IllShaped
    return Term("power", SCALAR, (base, exponent))


def _is_squared_norm(term: Term) -> bool:
    product = term.args[0] if term.op == "trace" else term
    return product.op == "mul" and product.args[0] == transpose(product.args[1])


def trace(term: Term) -> Term:
    return zero(SCALAR) if term.op == "zero" else term if term.is_scalar else Term("trace", SCALAR, (term,))


def det(term: Term) -> Term:
    return term if term.is_scalar else Term("det", SCALAR, (term,))


def apply(function: str, term: Term) -> Term:
    return Term("map", term.shape, (term,), function)


def hadamard(left: Term, right: Term) -> Term:
    if left.is_scalar or right.is_scalar:
        return mul(left, right)
    return zero(left.shape) if "zero" in (left.op, right.op) else Term("hadamard", left.shape, (left, right))


def kron(left: Term, right: Term) -> Term:
    if left.is_scalar or right.is_scalar:
        return mul(left, right)
    return Term("kron", (left.shape[0].times(right.shape[0]), left.shape[1].times(right.shape[1])), (left, right))


def vec(term: Term) -> Term:
    return term if term.shape[1] == ONE else Term("vec", (term.shape[0].times(term.shape[1]), ONE), (term,))


def block(rows: Sequence[Sequence[Term]]) -> Term:
    cells = tuple(cell for row in rows for cell in row)
    shape = (total(row[0].shape[0] for row in rows), total(cell.shape[1] for cell in rows[0]))
    return cells[0] if len(cells) == 1 else Term("block", shape, cells, len(rows[0]))


def block_rows(term: Term) -> list[tuple[Term, ...]]:
    width = term.data
    assert isinstance(width, int)
    return [term.args[start : start + width] for start in range(0, len(term.args), width)]


def summed(index: Index, body: Term) -> Term:
    return body if body.op == "zero" else Term("sum", body.shape, (body,), index)


def product_over(index: Index, body: Term) -> Term:
    return body if body is UNIT else Term("prod", SCALAR, (body,), index)


def unit_entries(shape: Shape, label: str) -> tuple[list[Index], Term, Term]:
    """Indices over the entries of a shape, and the basis vectors down and across that pick one entry out."""
    row, column = (Index(f"{side}{label}", size) for side, size in zip("rc", shape, strict=True))
    down, across = (UNIT if index.size == ONE else basis(index) for index in (row, column))
    return [index for index in (row, column) if index.size != ONE], down, across


def summed_over(indices: Sequence[Index], body: Term) -> Term:
    for index in indices:
        body = summed(index, body)
    return body


def gradient(body: Term, variable: Term, point: Term) -> Term:
    """Of a scalar by anything, of anything by a scalar, or of a column by a column."""
    shape = (
        variable.shape if body.is_scalar else body.shape if variable.is_scalar else (body.shape[0], variable.shape[0])
    )
    return Term("gradient", shape, (body, variable, point))


def derivative(body: Term, variable: Term, point: Term, direction: Term) -> Term:
    return Term("derivative", body.shape, (body, variable, point, direction))


def inner(left: Term, right: Term) -> Term:
    return trace(mul(transpose(left), right)) if left.shape[0] != ONE else mul(left, transpose(right))


def diagonal_matrix(column: Term) -> Term:
    rows = column.shape[0]
    return hadamard(mul(column, transpose(ones((rows, ONE)))), eye(rows))


def factors(term: Term) -> list[Term]:
    """The matrices of a product, in order, without its scalars."""
    if term.op != "mul":
        return [term]
    return [factor for arg in term.args if not arg.is_scalar for factor in factors(arg)]


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first."""
    seen: set[Term] = set()
    stack = list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def has_derivative(*roots: Term) -> bool:
    return any(root.has_derivative for root in roots)


def rewritten(root: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace the outermost subterms for which `change` gives something."""
    return _rewritten(root, change, {})


def _rewritten(term: Term, change: Callable[[Term], Term | None], done: dict[Term, Term]) -> Term:
    result = done.get(term)
    if result is None:
        result = done[term] = change(term) or term.with_args(
            tuple([_rewritten(arg, change, done) for arg in term.args])
        )
    return result


def substituted(root: Term, values: Mapping[str, Term], indices: Mapping[Index, Term] | None = None) -> Term:
    """Bound variables have names of their own, and a bound index is renamed if need be, so nothing is captured."""
    moved = indices or {}
    arriving = _NOTHING.union(*(term.indices for term in (*values.values(), *moved.values())))

    def change(term: Term) -> Term | None:
        if term.symbols.isdisjoint(values) and term.indices.isdisjoint(moved):
            return term
        if term.op == "symbol" and term.name in values:
            return values[term.name]
        if term.op in BINDERS and (term.index in arriving or term.index in moved):
            return substituted(rebound(term, arriving.union(moved)), values, moved)
        return moved[term.index] if term.op == "basis" else None

    return rewritten(root, change)


def rebound(term: Term, taken: frozenset[Index]) -> Term:
    """The same sum or product, over an index that is not among those taken."""
    index = term.index
    while index in taken or index in term.args[0].indices:
        index = Index(index.name + "#", index.size)
    return Term(term.op, term.shape, (substituted(term.args[0], {}, {term.index: basis(index)}),), index)


def resized(roots: Sequence[Term], resolve: Callable[[Size], Size]) -> list[Term]:
    """The same terms, once their open sizes are known. Raises IllShaped if their parts do not fit then."""
    done: dict[Term, Term] = {}
    return [_resized(root, resolve, done) for root in roots]


def _resized(term: Term, resolve: Callable[[Size], Size], done: dict[Term, Term]) -> Term:
    result = done.get(term)
    if result is None:
        data = term.data
        if isinstance(data, Index):
            data = Index(data.name, resolve(data.size))
        elif isinstance(data, Size):
            data = resolve(data)
        shape = term.shape if term.is_scalar else (resolve(term.shape[0]), resolve(term.shape[1]))
        args = tuple([_resized(arg, resolve, done) for arg in term.args])
        if args and not _fit(term.op, shape, args):
            raise IllShaped
        is_same = args == term.args and shape == term.shape and (data is term.data or data == term.data)
        result = done[term] = term if is_same else Term(term.op, shape, args, data)
    return result


def _fit(op: Op, shape: Shape, args: tuple[Term, ...]) -> bool:
    if op == "mul":
        left, right = args
        if left.is_scalar or right.is_scalar:
            return shape == (right if left.is_scalar else left).shape
        return left.shape[1] == right.shape[0] and shape == (left.shape[0], right.shape[1])
    if op in ("add", "hadamard", "sum", "map"):
        return all(arg.shape == shape for arg in args)
    return op not in ("transpose", "trace", "det", "pinv") or not args[0].is_scalar
