"""Subscripts: the values that they stand for, and the entries that they pick."""

from collections.abc import Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.sizes import NONE, ONE, SCALAR, Size, fixed, named
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context, shown
from derive.elaborate.reading import Clash, Unreadable
from derive.resolve.declarations import size_in
from derive.resolve.hypotheses import Ranges
from derive.resolve.names import (
    Name,
    is_label,
    letter,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node


def index_value(ctx: Context, node: Node) -> Term:
    """The number that a subscript stands for."""
    is_free = without_fonts(node) not in ctx.bound and node.text not in ctx.usage.sizes | ctx.usage.parameters
    if node.kind == "name" and is_free:
        index, offset = _free_index(ctx, node)
        return t.add(t.position(index), offset) if index else t.size(named(node.text))
    return ctx.term(node)


def _free_index(ctx: Context, node: Node, *, needed: bool = False) -> tuple[Index | None, Term]:
    """A free letter takes every value of its range where that could matter, and is otherwise any one whole number."""
    first, last = ctx.usage.limits.get(node.text, (None, None))
    offset = t.number(int(first.text) - 1) if first and first.text.isdigit() else t.zero(SCALAR)
    if node.text not in ctx.indices and (needed or ctx.usage.compares_indices):
        size = size_in(last) if last else None
        size = size.minus(fixed(int(first.text) - 1)) if size and first and first.text.isdigit() else None
        stated = next(
            (says.size for says, hypothesis in ctx.scope.said(Ranges, node.text) if ctx.scope.is_near(hypothesis)), None
        )
        ctx.indices[node.text] = Index(
            node.text,
            size
            or (
                stated
                if stated and needed and not ctx.reading.opts("resize", node.text, 1.5)
                else ctx.range_of(node.text)
            ),
        )
    return ctx.indices.get(node.text), offset


def is_value(ctx: Context, index: Node) -> bool:
    """Whether a subscript has a value, rather than being a label."""
    if index.kind == "name":
        return (
            not is_label(index)
            or without_fonts(index) in ctx.bound
            or index.text in ctx.usage.limits
            or index.text in ctx.varying
            or index.text in ctx.usage.parameters
            or index.text in ctx.indices
            or index.text in ctx.usage.valued
        )
    if index.kind in ("add", "neg", "number", "sub", "sample", "product", "frac"):
        return True
    return index.kind == "group" and len(index.args) == 1


def scripts_of(ctx: Context, name: Name) -> tuple[str, list[Term]]:
    """The name with a dot for each subscript that has a value, and those values."""
    texts: list[str] = []
    values: list[Term] = []
    for index in name.indices:
        parts = _parts_of_script(index)
        if len(parts) == 1 and not is_value(ctx, index):
            texts.append(latex(index))
            values += [
                ctx.bound[part]
                for part in map(without_fonts, map(letter, sorted(stems_in(index))))
                if part in ctx.bound
            ]
            continue
        values += [index_value(ctx, part) for part in parts if is_value(ctx, part)]
        marks = [r"\cdot" if is_value(ctx, part) else latex(part) for part in parts]
        texts.append(
            {"given": "|", "relation": ":"}.get(index.kind, "").join(marks) if index.kind != "group" else r"(\cdot)"
        )
    return name.spelt(texts), values


def _parts_of_script(index: Node) -> list[Node]:
    if index.kind in ("given", "list") or (index.kind == "relation" and index.text == ":"):
        return [part for arg in index.args for part in _parts_of_script(arg)]
    return [index]


def pick(ctx: Context, index: Node, size: Size, whole: Node) -> Term:
    """The basis vector that takes one entry out of so many. Raises Clash if the index does not fit."""
    if index.kind == "number" and index.text.isdigit() and int(index.text) > 0:
        return t.select(fixed(int(index.text) - 1), ONE, size)
    found = ctx.indices.get(index.text) if index.kind == "name" else None
    if found is None and (written := size_in(index)) and set(written.names) <= ctx.usage.sizes and written.names:
        return t.select(written.minus(ONE), ONE, size)
    if found is None and index.kind == "name" and without_fonts(index) not in ctx.bound:
        found = _free_index(ctx, index, needed=True)[0]
    if found is None:
        raise Clash(messages.COMPUTED_INDEX.format(shown(whole)), whole.span, stems_in(whole))
    skipped = _skipped(index_value(ctx, index))
    last = found.size.plus(skipped)
    if ctx.sizes.unify(last, size):
        return t.mul(t.select(skipped, found.size, last), t.basis(found)) if skipped != NONE else t.basis(found)
    ours, theirs = ctx.sizes.resolve(last), ctx.sizes.resolve(size)
    if theirs.minus(ours).never_negative and not ours.is_open:
        return t.mul(t.select(skipped, found.size, size), t.basis(found))
    raise Clash(messages.INDEX_RANGE.format(shown(whole), ours, theirs), whole.span, stems_in(whole))


def _skipped(value: Term) -> Size:
    """How many entries come before those of an index with this value. One that starts at 0 numbers them from 0."""
    offset = _offset(value)
    return offset if offset.never_negative else NONE


def _offset(value: Term) -> Size:
    if value.op != "add" or value.args[0].op != "position":
        return NONE
    offset = value.args[-1]
    return offset.size if offset.op == "size" else fixed(int(offset.value)) if offset.op == "number" else NONE


def _number_alike(ctx: Context, array: Term, indices: Sequence[Node], node: Node) -> None:
    """Raises Unreadable if the entries of the array are numbered from 0 in one place and from 1 in another."""
    for axis, index in enumerate(indices):
        value = ctx.bound.get(without_fonts(index))
        is_from_zero = value is not None and not _offset(value).never_negative
        if (value or index.kind == "number") and ctx.from_zero.setdefault((array, axis), is_from_zero) != is_from_zero:
            raise Unreadable(messages.COMPUTED_INDEX.format(shown(node)))


def entries(ctx: Context, array: Term, indices: Sequence[Node], node: Node) -> Term:
    """The entry, or with one index the row as a column, of an array."""
    if len(indices) == 1 and indices[0].kind == "number" and len(indices[0].text) == 2 and array.is_matrix:
        indices = [indices[0].with_text(digit) for digit in indices[0].text]
    if array.is_row:
        array = t.transpose(array)
    if array.is_scalar or len(indices) > (2 if array.is_matrix else 1):
        raise Clash(messages.TOO_MANY_INDICES.format(shown(node)), node.span, stems_in(node))
    _number_alike(ctx, array, indices, node)
    row = t.mul(t.transpose(pick(ctx, indices[0], array.shape[0], node)), array)
    return t.mul(row, pick(ctx, indices[1], array.shape[1], node)) if len(indices) == 2 else t.transpose(row)
