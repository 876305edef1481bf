"""From the author's tree to a term, in one reading."""

from fractions import Fraction
from functools import reduce
from typing import assert_never

from derive import messages
from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import ONE
from derive.algebra.terms import Term
from derive.meaning import classes, derivatives, indexing, products, stacks, sums
from derive.meaning.context import Clash, Context, Unreadable
from derive.meaning.ellipses import is_dots
from derive.meaning.kinds import known_kind
from derive.meaning.names import dimensions_of, is_bold
from derive.syntax.derivatives import as_derivative
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, parts_of

_LARGEST_MATRIX_POWER = 64
_MOST_DIGITS = 400


def elaborate(ctx: Context, node: Node) -> Term:
    args = node.args
    match node.kind:
        case "name" | "sub" | "sample":
            ref = ctx.ref(node)
            return indexing.lookup(ctx, ref, node) if ref else _subscripted(ctx, node)
        case "product":
            return products.product(ctx, node)
        case "add":
            if any(map(is_dots, args)):
                parts = stacks.with_runs(ctx, args, node, ctx.term, lambda _, member: member)
                return t.add(*ctx.conformed(parts, [node] * len(parts), messages.CANNOT_ADD))
            return sums.addition(ctx, node)
        case "neg":
            return t.neg(ctx.term(args[0]))
        case "number":
            if len(node.text) > _MOST_DIGITS:
                raise Unreadable(messages.TOO_MANY_DIGITS.format(_MOST_DIGITS))
            return _ones(ctx, node) if node.text == "1" and is_bold(node) else t.number(Fraction(node.text))
        case "transpose":
            return _transposed(ctx, node)
        case "group":
            return ctx.term(args[0]) if len(args) == 1 else stacks.listed(ctx, node, transposed=False)
        case "sup":
            ref = ctx.ref(node)
            return indexing.lookup(ctx, ref, node) if ref else _raised(ctx, node)
        case "frac":
            return _quotient(ctx, *args)
        case "binary":
            return _binary(ctx, node)
        case "sqrt":
            return _root(ctx, ctx.term(args[0]), args[0], Fraction(1, 2))
        case "prime":
            return _primed(ctx, node)
        case "pinv":
            matrix = ctx.term(args[0])
            if not matrix.is_matrix:
                raise Unreadable(messages.UNKNOWN_SIGN.format("^" + node.text))
            if node.text in ("-", "g"):
                ctx.assume(messages.IS_PSEUDO_INVERSE.format(latex(node)))
            elif node.text != "+" and "pseudo-inverse" not in ctx.survey.topics:
                return ctx.choose(("dagger",), t.pinv, t.transpose)(matrix)
            return t.pinv(matrix)
        case "bars":
            return _bars(ctx, node)
        case "norm":
            return _norm(ctx, node, "")
        case "inner":
            if len(args) != 2:
                raise Unreadable(messages.UNKNOWN_SIGN.format(latex(node)))
            return t.inner(*ctx.conformed([ctx.term(arg) for arg in args], list(args), messages.NO_INNER_PRODUCT))
        case "call":
            return _call(ctx, node)
        case "big":
            return sums.big_operator(ctx, node)
        case "derivative":
            return derivatives.derivative(ctx, node)
        case "matrix":
            return classes.by_cases(ctx, node) if node.text == "cases" else stacks.matrix(ctx, node)
        case "brace":
            return ctx.term(args[0])
        case "integral" | "factorial" | "binomial" | "root" | "evaluated" | "unread":
            raise Unreadable(messages.UNKNOWN_SIGN.format(latex(node)))
        case "words" | "dots" | "empty" | "given" | "list" | "row" | "relation":
            raise Unreadable(messages.NOT_AN_EXPRESSION.format(latex(node)))
        case _:
            assert_never(node.kind)


def _ones(ctx: Context, size: Node) -> Term:
    sizes = dimensions_of(size.args[1]) if size.kind == "sub" and not ctx.stance.loose else None
    return t.ones((*sizes, ONE)[:2] if sizes else (ctx.unifier.fresh(), ONE))  # type: ignore[arg-type]


def _subscripted(ctx: Context, node: Node) -> Term:
    base, *scripts = node.args
    if node.kind == "sample":
        return _raised(ctx, Node("sup", node.args, span=node.span))
    if base.kind == "norm":
        return _norm(ctx, base, latex(scripts[0]), scripts[0])
    if base.kind == "number" and base.text in "01":
        if scripts[0].kind == "relation" or bare(scripts[0]).kind == "relation":
            return classes.indicator(ctx, scripts[0])
        return _ones(ctx, node) if base.text == "1" else t.number(0)
    letters = [atom.text for script in scripts for atom in parts_of("product", script)]
    if not all(letter in ctx and letter not in ctx.labels for letter in letters):
        raise Unreadable(messages.COMPUTED_INDEX.format(latex(node)))
    return indexing.entry(ctx, ctx.term(base), [ctx.position(letter) for letter in letters], node)


def _of_whole_matrix(ctx: Context, node: Node) -> Term | None:
    """`A^T_{ij}` and `A^{-1}_{ij}` are, most often, entries of the transpose and the inverse."""
    base = node.args[0]
    ref = ctx.ref(base)
    if (
        ref is None
        or ref.form != "__"
        or base.kind != "sub"
        or not ctx.choose(("of whole", node.span.start), True, False)
    ):
        return None
    whole = Node("group", (node.with_args(base.args[0], *node.args[1:]),), "(", span=node.span)
    return ctx.term(base.with_args(whole, *base.args[1:])) if ctx.term(base.args[0]).is_matrix else None


def _transposed(ctx: Context, node: Node) -> Term:
    inner = node.args[0]
    if inner.kind == "number" and inner.text == "1":
        return t.transpose(_ones(ctx, inner))
    if inner.kind == "group" and len(inner.args) > 1:
        return t.transpose(stacks.listed(ctx, inner, transposed=True))
    return _of_whole_matrix(ctx, node) or t.transpose(ctx.term(inner))


def _primed(ctx: Context, node: Node) -> Term:
    ref = ctx.ref(node.args[0])
    primed = ref and ref._replace(text=ref.text + "'", base=ref.base + "'")
    scope = ctx.scope
    if primed and (
        scope.slot(primed) in scope.declarations or scope.definition_of(primed) or primed.text in scope.functions
    ):
        return indexing.lookup(ctx, primed, node)
    if ref and ref.text in scope.functions:
        raise Unreadable(messages.UNCLEAR_PRIME.format(latex(node)))
    term = _transposed(ctx, node)
    has_arrays = not ref and any(not part.is_scalar for part in t.subterms(term))
    if not ctx.survey.spells_transpose and (has_arrays or not term.is_scalar):
        return term
    ctx.doubt(messages.UNCLEAR_PRIME.format(latex(node)))
    if primed and (term.is_scalar or ctx.choose(("prime",), False, True)):
        return indexing.lookup(ctx, primed, node)
    if term.is_scalar:
        raise Unreadable(messages.UNCLEAR_PRIME.format(latex(node)))
    return term


def _quotient(ctx: Context, above: Node, below: Node) -> Term:
    top, bottom = ctx.term(above), ctx.term(below)
    if bottom.op == "zero":
        raise Unreadable(messages.DIVISION_BY_ZERO)
    if bottom.is_scalar:
        return t.divide(top, bottom)
    if (
        bottom.is_column
        and (top.is_scalar or top.is_column)
        and ctx.choose(("quotient",), False, True, after_clash=True)
    ):
        top = top if top.is_scalar else ctx.conformed([top, bottom], [above, below], messages.CANNOT_ADD)[0]
        return t.hadamard(top, t.apply("reciprocal", bottom))
    if (
        bottom.is_matrix
        and top.is_matrix
        and "entrywise" in ctx.survey.topics
        and ctx.choose(("quotient",), False, True, after_clash=True)
    ):
        return t.hadamard(
            ctx.conformed([top, bottom], [above, below], messages.CANNOT_ADD)[0], t.apply("reciprocal", bottom)
        )
    if bottom.is_matrix and top.is_scalar:
        return t.mul(top, t.inverse(ctx.square(bottom, below, "inverse")))
    raise Clash(messages.DIVIDES_BY_ARRAY.format(latex(below), ctx.shown(bottom.shape)), below.span, "inverse")


def _binary(ctx: Context, node: Node) -> Term:
    left, right = node.args
    if node.text == "/":
        factors = parts_of("product", right)
        if derivative := as_derivative(left, right, node.span):
            return ctx.term(Node(derivative.kind, derivative.args, derivative.text))
        numeric = left.kind == factors[0].kind == "number"  # 1/2 x is half of x, but a/2b is rarely that
        if len(factors) > 1 and ctx.choose(("slash", node.span.start), numeric, not numeric):
            return ctx.term(Node("product", (Node("frac", (left, factors[0])), *factors[1:]), span=node.span))
        return _quotient(ctx, left, right)
    if node.text not in (r"\cdot", r"\times", "*", r"\odot", r"\circ", r"\otimes"):
        raise Unreadable(messages.UNKNOWN_SIGN.format(node.text))
    first, second = ctx.term(left), ctx.term(right)
    if node.text == r"\otimes":
        return t.kron(first, second)
    if first.is_scalar or second.is_scalar:
        return t.mul(first, second)
    if node.text in (r"\odot", r"\circ") or (node.text == "*" and first.is_column and second.is_column):
        return t.hadamard(*ctx.conformed([first, second], [left, right], messages.NO_INNER_PRODUCT))
    if first.is_column and second.is_column:
        if node.text == r"\times":
            raise Unreadable(messages.UNKNOWN_SIGN.format(node.text))
        return t.inner(*ctx.conformed([first, second], [left, right], messages.NO_INNER_PRODUCT))
    return ctx.product([first, second], [left, right])


def _raised(ctx: Context, node: Node) -> Term:
    base, mark = node.args
    ref = ctx.ref(base)
    if ref and ref.text == "e" and not ref.form and "e" not in ctx.values:
        is_symbol = ctx.scope.definition_of(ref) or known_kind(ctx.scope, ref) == "vector"
        if mark.kind != "number" or not (is_symbol or ("e", "_") in ctx.survey.forms):
            exponent = ctx.term(mark)
            if exponent.is_matrix:
                raise Unreadable(messages.MATRIX_FUNCTION.format(latex(node)))
            return t.apply("exp", exponent)
    if base.kind == "call" and base.args[0].kind == "group" and mark.span.start >= base.span.end:
        inside = base.text in (r"\log", r"\det") and mark.text != "2"
        if ctx.choose(("power of call", node.span.start), inside, not inside):
            return ctx.term(base.with_args(node.with_args(base.args[0], mark)))
    if mark.kind == "neg" and (entry := _of_whole_matrix(ctx, node)):
        return entry
    if mark.kind == "name" and ref and not ref.form and (ref.text, "^") in ctx.survey.forms and mark.text in ctx:
        return ctx.term(Node("sample", node.args, span=node.span))
    term = ctx.term(base)
    if mark.kind == "name" and not term.is_scalar:
        if mark.text == "t":
            ctx.doubt(messages.UNCLEAR_SUPERSCRIPT.format(latex(node)), mild=True)
            return t.transpose(term)
        raise Unreadable(messages.UNCLEAR_SUPERSCRIPT.format(latex(node)))
    if term.is_scalar and ref and any(part.kind == "name" for part in parts_of("add", mark)):
        ctx.doubt(messages.UNCLEAR_SUPERSCRIPT.format(latex(node)), mild=True)
    exponent = ctx.scalar(mark)
    if exponent.op not in ("number", "zero"):
        if not term.is_scalar:
            raise Unreadable(messages.MATRIX_FUNCTION.format(latex(node)))
        return t.power(term, exponent)
    return _root(ctx, term, base, exponent.data or Fraction(0))


def _root(ctx: Context, term: Term, node: Node, exponent: Fraction) -> Term:
    """A power with a rational exponent."""
    if term.is_scalar:
        if term.op == "zero" and exponent < 0:
            raise Unreadable(messages.DIVISION_BY_ZERO)
        return t.inverse(term) if exponent == -1 else t.power(term, t.number(exponent))
    if not term.is_matrix:
        if exponent != 2 or not term.is_column:
            raise Clash(
                messages.NOT_SQUARE.format(latex(node), ctx.shown(term.shape)),
                node.span,
                "inverse" if exponent < 0 else "shape",
            )
        return ctx.choose(("square of vector",), t.inner, t.hadamard)(term, term)
    ctx.square(term, node, "inverse" if exponent < 0 else "shape")
    if exponent.denominator == 2 and term.op == "symbol" and not term.args:
        name = term.data.name
        facts = closure({"positive definite"} | (term.data.facts & {"diagonal"}))
        term = ctx.roots.setdefault(name, t.symbol(f"{name}^{{1/2}}", term.shape, facts))
        exponent *= 2
    if exponent.denominator != 1 or abs(exponent) > _LARGEST_MATRIX_POWER:
        limit = messages.POWER_TOO_LARGE.format(_LARGEST_MATRIX_POWER)
        raise Unreadable(limit if exponent.denominator == 1 else messages.MATRIX_FUNCTION.format(latex(node)))
    factor = t.inverse(term) if exponent < 0 else term
    return reduce(t.mul, [factor] * abs(int(exponent))) if exponent else t.eye(term.shape[0])


def _bars(ctx: Context, node: Node) -> Term:
    if len(node.args) != 1:
        raise Unreadable(messages.NOT_AN_EXPRESSION.format(latex(node)))
    sets, label = classes.set_and_label(node.args[0])
    if sets in ctx.survey.classes:
        marks = classes.members(ctx, sets, label, node)
        return t.inner(t.ones(marks.shape), marks)
    term = ctx.term(node.args[0])
    if term.is_matrix:
        return t.det(ctx.square(term, node.args[0]))
    return t.apply("abs", term) if term.is_scalar else _norm(ctx, node, "")


def _norm(ctx: Context, node: Node, which: str, script: Node | None = None) -> Term:
    if len(node.args) != 1:
        raise Unreadable(messages.NOT_AN_EXPRESSION.format(latex(node)))
    term = ctx.term(node.args[0])
    which = which.removeprefix(r"\mathrm{").removeprefix(r"\mathcal{").rstrip("}")
    if which == "1" and not term.is_matrix:
        return t.inner(t.ones(term.shape), t.apply("abs", term))
    if which in ("F", "Fro", "fro") or (which in ("", "2") and not term.is_matrix):
        return t.power(t.inner(term, term), t.HALF)
    if which == "2":  # the spectral norm, though some mean the Frobenius norm by it
        raise Unreadable(messages.WHICH_NORM.format(latex(node) + "_2"), messages.NAME_THE_NORM)
    if not which:
        ctx.assume(messages.IS_FROBENIUS)
        ctx.doubt(messages.WHICH_NORM.format(latex(node)), messages.NAME_THE_NORM, mild=True)
        return t.power(t.inner(term, term), t.HALF)
    if script and term.is_column and which[0] != "p" and (weight := ctx.term(script)).is_matrix:
        return t.power(ctx.product([t.transpose(term), weight, term], [node, script, node]), t.HALF)
    raise Unreadable(messages.WHICH_NORM.format(f"{latex(node)}_{{{which}}}"))


def _call(ctx: Context, node: Node) -> Term:
    name, argument = node.text[1:], node.args[0]
    if len(node.args) > 1:
        raise Unreadable(messages.UNKNOWN_SIGN.format(latex(node)))
    if name in ("min", "max") and len(argument.args) == 2:
        first, second = map(ctx.scalar, argument.args)
        gap = t.apply("abs", t.sub(first, second))
        return t.mul(t.HALF, t.add(first, second, gap if name == "max" else t.neg(gap)))
    term = ctx.term(argument)
    if name in ("tr", "det"):
        return (t.trace if name == "tr" else t.det)(ctx.square(term, argument))
    if name == "vect":
        return t.vec(term)
    if name == "diag" and not term.is_scalar:
        if not term.is_matrix:
            return t.diagonal_matrix(term if term.is_column else t.transpose(term))
        diagonal = t.hadamard(ctx.square(term, argument), t.eye(term.shape[0]))
        return ctx.choose(("diag",), t.mul(diagonal, t.ones((term.shape[0], ONE))), diagonal, after_clash=True)
    if name in ("softmax", "logsumexp") and term.is_column:
        total = t.inner(t.ones(term.shape), t.apply("exp", term))
        return t.divide(t.apply("exp", term), total) if name == "softmax" else t.apply("log", total)
    if name == "log" and term.op == "map" and term.data == "exp":
        return term.args[0]
    if name not in FUNCTIONS:
        raise Unreadable(messages.UNKNOWN_SIGN.format(latex(node)))
    if term.is_matrix and name in ("exp", "log") and "entrywise" not in ctx.survey.topics:
        raise Unreadable(messages.MATRIX_FUNCTION.format(latex(node)))
    return t.apply(name, term)
