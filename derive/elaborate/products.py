"""Sums, products, quotients and powers, with the checks that their shapes fit."""

from collections.abc import Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.sizes import ONE
from derive.algebra.terms import Term
from derive.elaborate.context import Context, shown
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import opaque
from derive.resolve.names import name_of, names_in
from derive.syntax.tree import Node, bare, joined

Operand = tuple[Node, Term]
_HIGHEST_MATRIX_POWER = 64


def alike(ctx: Context, parts: Sequence[Operand], message: str) -> list[Term]:
    """The terms in one shape. A zero takes any; a number may stand for that many in every entry."""
    arrays = [part for part in parts if not part[1].is_scalar]
    model = next((part for part in arrays if part[1].op != "zero"), arrays[0] if arrays else None)
    if model is None:
        return [term for _, term in parts]
    shape, terms = model[1].shape, []
    for node, term in parts:
        if term.op == "zero":
            term = t.zero(shape)
        elif term.is_scalar and not term.symbols and not model[1].is_matrix and message == messages.CANNOT_ADD:
            term = t.mul(term, t.ones(shape))
        elif term.is_scalar and message == messages.CANNOT_ADD and ctx.reading.opts("scalar as array", "", 3):
            is_square = model[1].is_matrix and ctx.sizes.unify(*shape)
            ctx.reading.assume((messages.TIMES_IDENTITY if is_square else messages.IN_EVERY_ENTRY).format(shown(node)))
            if is_square and any(map(ctx.scope.is_declared, names_in(model[0]))):
                ctx.reading.doubt(messages.IF_TIMES_IDENTITY.format(shown(node)))
            term = t.mul(term, t.eye(shape[0]) if is_square else t.ones(shape))
        elif not ctx.unify(term.shape, shape):
            raise ctx.clash(message, model, (node, term))
        terms.append(term)
    return terms


def product(ctx: Context, parts: Sequence[Operand]) -> Term:
    """Scalars stand anywhere, and so does a run from a row to a column, which is one."""
    scalars: list[Term] = []
    arrays: list[Operand] = []
    for node, term in parts:
        if term.is_scalar:
            scalars.append(term)
            continue
        arrays.append((node, term))
        start = next((at for at in reversed(range(len(arrays))) if arrays[at][1].is_row), None)
        if term.is_column and start is not None:
            scalars.append(_chained(ctx, arrays[start:]))
            del arrays[start:]
    return t.mul(t.UNIT, *scalars, *([_chained(ctx, arrays)] if arrays else []))


def _chained(ctx: Context, parts: Sequence[Operand]) -> Term:
    result = parts[0][1]
    for at, (node, term) in enumerate(parts[1:], 1):
        if not ctx.sizes.unify(result.shape[1], term.shape[0]):
            raise ctx.clash(
                messages.CANNOT_MULTIPLY, (joined("product", [each for each, _ in parts[:at]]), result), (node, term)
            )
        result = t.mul(result, term)
    return result


def paired(ctx: Context, left: Operand, right: Operand) -> tuple[Term, Term]:
    """Two arrays whose entries go together."""
    if not (left[1].is_scalar or right[1].is_scalar or ctx.unify(left[1].shape, right[1].shape)):
        raise ctx.clash(messages.NO_INNER_PRODUCT, left, right)
    return left[1], right[1]


def binary(ctx: Context, node: Node) -> Term:
    if node.text not in (r"\cdot", r"\times", "*", "/", r"\odot", r"\circ", r"\otimes", r"\oslash"):
        return opaque(ctx, node, messages.UNKNOWN_SIGN.format(node.text))
    if node.text in ("/", r"\oslash"):
        return quotient(ctx, node)
    left, right = ((arg, ctx.term(arg)) for arg in node.args)
    if node.text == r"\otimes":
        return t.kron(left[1], right[1])
    if node.text == r"\circ" and left[1].is_scalar:
        return opaque(ctx, node, messages.UNKNOWN_SIGN.format(node.text))  # it may be a composition
    if node.text in (r"\odot", r"\circ"):
        return t.hadamard(*paired(ctx, left, right))
    if left[1].is_column and right[1].is_column:
        if node.text == r"\times":
            return opaque(ctx, node, messages.UNKNOWN_SIGN.format(node.text))
        meaning = ctx.reading.choose(
            "dot", node.text, ("inner", "entrywise") if node.text == r"\cdot" else ("entrywise", "inner"), 1.5
        )
        return (t.inner if meaning == "inner" else t.hadamard)(*paired(ctx, left, right))
    if node.text == r"\cdot" and right[1].is_row and _is_inner(ctx, node, left[1]):
        return t.inner(*paired(ctx, (left[0], _as_column(left[1])), (right[0], _as_column(right[1]))))
    return product(ctx, [left, right])


def _is_inner(ctx: Context, node: Node, left: Term) -> bool:
    """Whether a dot before a row is an inner product. After a column it may be an outer one, if matrices are about."""
    if not left.is_column:
        return left.is_row
    usage = ctx.usage
    has_matrices = any(usage.guess(name, usage.key(name)) == "matrix" and name.is_capital for name in usage.names)
    goes_on = any(part.kind == "binary" and part.args[0] is node for part in usage.parts)
    is_outer = has_matrices or goes_on or any(part.kind == "matrix" or part.text == r"\tr" for part in usage.parts)
    return not ctx.reading.opts("dot", "outer", 0.2, usually=is_outer)


def _as_column(term: Term) -> Term:
    return t.transpose(term) if term.is_row else term


def quotient(ctx: Context, node: Node) -> Term:
    above, below = ((arg, ctx.term(arg)) for arg in node.args)
    if below[1].op == "zero":
        raise Unreadable(messages.DIVISION_BY_ZERO)
    if below[1].is_scalar:
        return t.divide(above[1], below[1])
    is_plain = node.text == r"\oslash" or (below[1].is_column and not above[1].symbols)
    if not ctx.reading.opts("entrywise quotient", "", 2.5, usually=is_plain):
        raise ctx.clash(messages.DIVIDES_BY_ARRAY, below)
    ctx.reading.leave_open(messages.DIVIDES_BY_ARRAY.format(shown(below[0]), ctx.shape_text(below[1])))
    return t.hadamard(paired(ctx, above, below)[0], t.apply("reciprocal", below[1]))


def square(ctx: Context, node: Node, term: Term) -> Term:
    if not term.is_scalar and not ctx.sizes.unify(*term.shape):
        raise ctx.clash(messages.NOT_SQUARE, (node, term))
    return term


def inverse(ctx: Context, node: Node, term: Term) -> Term:
    if term.op == "zero":
        raise Unreadable(messages.DIVISION_BY_ZERO)
    if (name := name_of(bare(node))) and ctx.scope.is_denied(name, "invertible"):
        ctx.reading.doubt(messages.IF_INVERTIBLE.format(name.text))
    return t.inverse(square(ctx, node, term))


def power(ctx: Context, base_node: Node, base: Term, exponent: Term, node: Node) -> Term:
    value = exponent.value if exponent.op == "number" else None
    if value == -1:
        return inverse(ctx, base_node, base)
    if base.is_scalar:
        return t.power(base, exponent)
    if not base.is_matrix:
        if value != 2:
            return _unknown_power(ctx, base_node, base, exponent, node)
        ctx.offer_refit(1.5)
        ctx.reading.leave_open(messages.SQUARE_OF_VECTOR.format(shown(base_node)))
        is_entrywise = ctx.reading.opts("entrywise square", "", 1.5)
        return t.hadamard(base, base) if is_entrywise else t.inner(base, base)
    square(ctx, base_node, base)
    if value is not None and value.denominator == 2 and abs(value) < _HIGHEST_MATRIX_POWER and name_of(bare(base_node)):
        return _root(ctx, base, int(value * 2))
    if value is None or value.denominator != 1:
        return t.eye(base.shape[0]) if exponent.op == "zero" else _unknown_power(ctx, base_node, base, exponent, node)
    if abs(value) > _HIGHEST_MATRIX_POWER:
        raise Unreadable(messages.POWER_TOO_LARGE.format(_HIGHEST_MATRIX_POWER))
    return t.mul(*[base if value > 0 else t.inverse(base)] * abs(int(value)))


def _root(ctx: Context, base: Term, halves: int) -> Term:
    """The positive root of a matrix is a symbol, and the matrix is then its square everywhere in the claim."""
    name = base.name if base.op == "symbol" else ""
    if not name:
        raise Unreadable(messages.MATRIX_FUNCTION.format(r"\sqrt{\cdot}"))
    facts = base.facts | closure(["positive definite"])
    root = t.symbol(f"{{{name}}}^{{1/2}}", base.shape, facts, base.args)
    ctx.roots[name] = root
    ctx.reading.assume(messages.HAS_FACT.format(name, "positive definite"))
    return t.mul(*[root if halves > 0 else t.inverse(root)] * abs(halves))


def _unknown_power(ctx: Context, base_node: Node, base: Term, exponent: Term, node: Node) -> Term:
    """A power of a matrix that is not a whole number, or a superscript that labels a vector."""
    ctx.reading.leave_open(messages.UNCLEAR_SUPERSCRIPT.format(shown(node)))
    return t.symbol(
        "power#" + ("matrix" if base.is_matrix else "vector" if base.shape[1] == ONE else "row"),
        base.shape,
        args=[base, exponent],
    )
