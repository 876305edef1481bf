"""The term of each kind of node."""

from fractions import Fraction
from functools import partial
from typing import assert_never

from derive import messages
from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.elaborate import binders, calls, derivatives, matrices, products, symbols
from derive.elaborate.conditions import truth
from derive.elaborate.context import Context, shown
from derive.elaborate.indices import entries, is_value
from derive.elaborate.library import NAMED
from derive.elaborate.measures import integral
from derive.elaborate.reading import Unreadable
from derive.resolve.declarations import size_in
from derive.resolve.names import (
    MOMENTS,
    Name,
    bound_variables,
    has_two_indices,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    without_fonts,
)
from derive.syntax.tree import Node, bare, is_zero, walk

_OF_COORDINATES = ("transpose", "prime", "matrix")
_MOST_DIGITS = 1000


def term_of(ctx: Context, node: Node) -> Term:
    """Raises Clash if shapes do not fit, and Unreadable if the node has no value at all."""
    args = node.args
    if name := name_of(node):
        mean = _mean(ctx, name) or _class_size(ctx, name)
        return symbols.named_term(ctx, name, node) if mean is None else mean
    if is_zero(node):
        return t.number(0)
    match node.kind:
        case "number":
            return _number(ctx, node)
        case "add":
            return t.add(*products.alike(ctx, [(arg, ctx.term(arg)) for arg in args], messages.CANNOT_ADD))
        case "neg":
            return t.neg(ctx.term(args[0]))
        case "product":
            return calls.applied(ctx, node) if is_call(node) else _product(ctx, args)
        case "binary":
            return products.binary(ctx, node)
        case "frac":
            return products.quotient(ctx, node)
        case "group" if node.font == NAMED:
            ctx.abbreviations.append(ctx.term(args[0]))
            return ctx.abbreviations[-1]
        case "group" if _is_plain_tuple(ctx, node):
            ctx.reading.leave_open(messages.IS_A_LIST)
            return matrices.written_out(ctx, node, [args])
        case "group":
            if len(args) > 1:
                return matrices.listed(ctx, node)
            return truth(ctx, args[0]) if args[0].kind == "relation" and node.text == "[" else ctx.term(args[0])
        case "brace":
            return ctx.term(args[0])
        case "transpose":
            return _transposed(ctx, args[0])
        case "sup":
            return _raised(ctx, node)
        case "sub" | "sample":
            return _subscripted(ctx, node)
        case "sqrt" | "root":
            exponent = t.inverse(ctx.scalar(args[0], messages.NOT_SCALAR)) if node.kind == "root" else t.HALF
            radicand = ctx.term(args[-1])
            return (
                t.apply("sqrt", radicand)
                if radicand.is_column and node.kind == "sqrt"
                else products.power(ctx, args[-1], radicand, exponent, node)
            )
        case "pinv":
            return _raised_plus(ctx, node)
        case "bars":
            return _bars(ctx, node)
        case "norm":
            return _norm(ctx, node, "")
        case "inner" if len(args) == 2:
            return _inner(ctx, node)
        case "factorial":
            return _factorial(ctx.scalar(args[0], messages.NOT_SCALAR))
        case "binomial":
            whole, part = (ctx.scalar(arg, messages.NOT_SCALAR) for arg in args)
            return t.divide(_factorial(whole), t.mul(_factorial(part), _factorial(t.sub(whole, part))))
        case "call":
            return calls.operator(ctx, node)
        case "big":
            return binders.big(ctx, node)
        case "integral":
            return integral(ctx, node)
        case "derivative":
            return derivatives.derivative(ctx, node)
        case "matrix":
            return (
                matrices.cases(ctx, node)
                if node.text == "cases"
                else matrices.written_out(ctx, node, [row.args for row in args])
            )
        case "prime":
            return symbols.opaque(ctx, node, messages.UNCLEAR_PRIME.format(shown(node)))
        case "unread":
            return symbols.opaque(ctx, node, messages.UNKNOWN_SIGN.format(node.text[:40]))
        case "words" | "evaluated" | "inner" | "given" | "relation" | "name":
            return symbols.opaque(ctx, node, messages.NOT_AN_EXPRESSION.format(shown(node)))
        case "dots":
            raise Unreadable(messages.UNKNOWN_PATTERN)
        case "list" | "row" | "empty":
            raise Unreadable(messages.IS_A_LIST)
        case _:
            assert_never(node.kind)


def _number(ctx: Context, node: Node) -> Term:
    if len(node.text) > _MOST_DIGITS:
        raise Unreadable(messages.TOO_MANY_DIGITS.format(_MOST_DIGITS))
    if node.text == "1" and node.font not in ("", r"\mathrm"):
        return symbols.ones(ctx)
    return t.number(int(node.text) if node.text.isdecimal() else Fraction(node.text))


def _is_plain_tuple(ctx: Context, node: Node) -> bool:
    """An interval or a point in a statement of numbers alone, where nothing turns on its being a row or a column."""
    if len(node.args) < 2 or node.text not in ("(", "[") or ctx.usage.names or ctx.usage.is_linear:
        return False
    return all(item.kind not in ("relation", "given", "words") for item in node.args)


def _product(ctx: Context, factors: tuple[Node, ...]) -> Term:
    terms = [ctx.term(factor) for factor in factors]
    if _is_mixed_number(factors) and ctx.reading.opts("mixed number", "", 1):
        whole, part = map(shown, factors)
        ctx.reading.assume(messages.BY_CUSTOM.format(f"{whole}{part} = {whole} + {part}"))
        return t.add(*terms)
    return products.product(ctx, list(zip(factors, terms, strict=True)))


def _is_mixed_number(factors: tuple[Node, ...]) -> bool:
    """A whole number before a proper fraction, as in two and a half."""
    if len(factors) != 2 or factors[1].kind != "frac":
        return False
    whole, above, below = (part.text for part in (factors[0], *factors[1].args))
    return all(map(str.isdigit, (whole, above, below))) and (len(above), above) < (len(below), below)


def _raised_plus(ctx: Context, node: Node) -> Term:
    base = ctx.term(node.args[0])
    may_be_positive_part = (
        node.text == "+" and node.args[0].kind == "group" and bare(node.args[0]).kind in ("add", "neg")
    )
    if not base.is_scalar:
        ctx.reading.assume(messages.IS_PSEUDO_INVERSE.format(shown(node)))
        if may_be_positive_part:
            ctx.reading.leave_open(messages.UNCLEAR_SUPERSCRIPT.format(shown(node)))
        return t.pinv(base)
    if node.text == "+" and node.args[0].kind == "group":
        return _positive_part(ctx, base, "(u)^+")
    return symbols.opaque(ctx, node, messages.UNCLEAR_SUPERSCRIPT.format(shown(node)))


def _positive_part(ctx: Context, term: Term, spelling: str) -> Term:
    ctx.reading.assume(messages.BY_CUSTOM.format(rf"{spelling} = \max(u, 0)"))
    return t.mul(t.HALF, t.add(term, t.apply("abs", term)))


def _transposed(ctx: Context, base: Node) -> Term:
    """`A^T_{ij}` is an entry of the transpose."""
    term = symbols.ones(ctx) if base.text == "1" else ctx.term(base)
    if not (term.is_scalar and has_two_indices(base)):
        return t.transpose(term)
    whole = name_of(base.args[0]) or Name("")
    if ctx.scope.is_declared(whole) or ctx.reading.opts("entry", "of the transpose", 1.5, usually=whole.is_capital):
        return ctx.term(base.with_args(base.args[0], *base.args[:0:-1]))
    return term


def _factorial(term: Term) -> Term:
    return t.apply("gamma", t.add(term, t.UNIT))


def _mean(ctx: Context, name: Name) -> Term | None:
    """By custom, a bar that is not defined marks the mean of the family that the statement sums or multiplies."""
    if not name.stem.startswith(r"\bar{") or next(ctx.scope.definitions(name.stem), None):
        return None
    if not ctx.scope.may_mean(name, "mean"):
        return None
    stem = name.stem[len(r"\bar{") : -1]
    for binder in ctx.usage.binders:
        members = [
            part
            for part in walk(binder.args[2])
            if (each := name_of(part)) and each.stem == stem and len(each.indices) == 1
        ]
        variables = bound_variables(binder) if binder.text in (r"\sum", r"\prod") else []
        member = next((part for part in members if part.args[1] in variables), None)
        is_whole = len(variables) == 1 and (bool(name.indices) or not _leaves_some_out(binder))
        if member is not None and is_whole and ctx.reading.opts("mean", "", 1):
            ctx.reading.assume(messages.IS_MEAN.format(name.text, stem))
            summed = partial(binders.over, ctx, binder.with_text(r"\sum"), variables)
            return t.divide(summed(partial(ctx.term, member)), summed(lambda: t.UNIT))
    return None


def _leaves_some_out(binder: Node) -> bool:
    """As a sum from 2 does, or one over `i \\ne j`."""
    limits = [part for part in walk(binder.args[0]) if part.kind == "relation"]
    return any(
        each.text == r"\ne" or (each.text == "=" and each.args[1].kind == "number" and each.args[1].text not in "01")
        for each in limits
    )


def _class_size(ctx: Context, name: Name) -> Term | None:
    """By custom, n_k counts the members of the set C_k that the statement sums over."""
    if name.stem not in ("n", "N") or len(name.indices) != 1 or next(ctx.scope.definitions(name.stem), None):
        return None
    sets = (part.args[1] for part in binders.memberships(ctx))
    group = next((each for each in sets if (found := name_of(each)) and len(found.indices) == 1), None)
    if group is None or not ctx.reading.opts("class size", "", 1, usually=True):
        return None
    own = group.with_args(group.args[0], *name.indices)
    ctx.reading.assume(messages.IS_CLASS_SIZE.format(name.text, shown(own)))
    return binders.class_size(ctx, own)


def _raised(ctx: Context, node: Node) -> Term:
    base, exponent = node.args
    name = name_of(base)
    if (
        base.text == "e"
        and not (exponent.kind == "number" and ctx.scope.trait(Name("e"), "random"))
        and not base.font.startswith((r"\mathbf", r"\b"))
        and not (exponent.text == "2" and ctx.usage.is_linear)
        and letter("e") not in ctx.bound
    ) and (not ctx.scope.is_declared(Name("e")) or exponent.kind not in ("number", "neg")):
        return t.apply("exp", ctx.term(exponent))
    if base.kind == "norm" or (base.kind == "sub" and base.args[0].kind == "norm"):
        return t.power(ctx.term(base), ctx.scalar(exponent, messages.NOT_SCALAR))
    is_index = (
        is_index_letter(exponent)
        or exponent.text in ("L", "N")
        or (exponent.kind == "add" and is_index_letter(exponent.args[0]))
    )
    if name and name.indices and name.is_capital and is_zero(exponent):  # a label, as on a potential outcome
        return symbols.opaque(ctx, node, messages.UNCLEAR_SUPERSCRIPT.format(shown(node)))
    if name and is_index:
        is_array = ctx.usage.guess(name, ctx.usage.key(name)) in ("vector", "row")
        if ctx.reading.opts("superscript", name.stem, 2, usually=is_array):
            labelled = Node("sample", (base, exponent), span=node.span)
            return symbols.named_term(ctx, name_of(labelled) or name, labelled)
    return products.power(ctx, base, ctx.term(base), ctx.scalar(exponent, messages.NOT_SCALAR), node)


def _subscripted(ctx: Context, node: Node) -> Term:
    base, *scripts = node.args
    if base.kind == "norm":
        return _norm(ctx, base, "".join(map(shown, scripts)))
    if base.kind == "inner" and len(base.args) == 2 and shown(scripts[0]) in ("F", r"\mathrm{F}"):
        return ctx.term(base)
    if base.kind == "group" and node.kind == "sub" and scripts[0].text == r"\text{+}" and ctx.term(base).is_scalar:
        return _positive_part(ctx, ctx.term(base), "(u)_+")
    if base.text == "1":
        if size_in(scripts[0]) is None and scripts[0].text != r"\times":
            return truth(ctx, scripts[0])
        return symbols.ones(ctx, size_in(scripts[0]))
    indices = [index for script in scripts for index in (script.args if script.kind == "product" else [script])]
    if node.kind == "sample" or not all(index.kind in ("name", "number") and is_value(ctx, index) for index in indices):
        return symbols.opaque(ctx, node, messages.COMPUTED_INDEX.format(shown(node)))
    array = ctx.term(base)
    if array.is_scalar and is_call(base) and name_of(base.args[0]) and innermost(base.args[0]).text not in MOMENTS:
        return ctx.term(base.with_args(node.with_args(base.args[0], *indices), base.args[1]))  # Y(1)_i is Y_i(1)
    return entries(ctx, array, indices, node)


def _bars(ctx: Context, node: Node) -> Term:
    if len(node.args) > 1 or node.args[0].kind in ("given", "relation"):
        return symbols.opaque(ctx, node, messages.NOT_AN_EXPRESSION.format(shown(node)))
    inner = node.args[0]
    if any(without_fonts(part.args[1]) == without_fonts(inner) for part in binders.memberships(ctx)):
        return binders.class_size(ctx, inner)
    term = ctx.term(inner)
    if term.is_matrix:
        return t.det(products.square(ctx, inner, term))
    if term.is_scalar:
        if (name := name_of(inner)) and name.is_capital and not ctx.scope.is_declared(name):
            ctx.reading.leave_open(messages.WHICH_NORM.format(shown(node)))
        return t.apply("abs", term)
    return t.power(t.inner(term, term), t.HALF)


def _inner(ctx: Context, node: Node) -> Term:
    """An identity in brackets and norms alone holds for every inner product. One that shows coordinates need not."""
    if ctx.scope.convention("other inner product", "usual inner product") == "other inner product":
        usage = ctx.usage
        has_entries = any(name.indices and name.stem in usage.bare for name in usage.names)
        if has_entries or any(part.kind in _OF_COORDINATES or part.text == r"\tr" for part in usage.parts):
            ctx.reading.doubt(messages.IF_DOT_PRODUCT)
    return t.inner(*products.alike(ctx, [(arg, ctx.term(arg)) for arg in node.args], messages.NO_INNER_PRODUCT))


def _norm(ctx: Context, node: Node, subscript: str) -> Term:
    if len(node.args) > 1 or node.args[0].kind == "given":
        return symbols.opaque(ctx, node, messages.WHICH_NORM.format(shown(node)))
    term = ctx.term(node.args[0])
    subscript = subscript.replace(r"\mathrm{F}", "F")
    stated = ctx.scope.convention("other norm", "unknown norm", "usual norm")
    is_other = not subscript and (stated == "unknown norm" or (stated == "other norm" and term.is_matrix))
    if subscript == "1" and not term.is_matrix:
        return t.inner(t.ones(term.shape), t.apply("abs", term))
    if subscript not in ("", "F") + ("2",) * (not term.is_matrix) or is_other:
        ctx.reading.leave_open(messages.WHICH_NORM.format(shown(node) + f"_{{{subscript}}}" * bool(subscript)))
        return t.symbol(f"norm#{subscript}", t.UNIT.shape, frozenset(["non-negative"]), [term])
    if term.is_matrix and not subscript:
        ctx.reading.assume(messages.IS_FROBENIUS)
    return t.power(t.inner(term, term), t.HALF)
