"""Matrices that are written out, in numbers or in blocks, and definitions by cases."""

from collections.abc import Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, SCALAR, Size
from derive.algebra.terms import Term
from derive.elaborate.conditions import truth
from derive.elaborate.context import Context, shown
from derive.elaborate.products import alike
from derive.elaborate.reading import Clash, Unreadable
from derive.elaborate.symbols import opaque
from derive.resolve import lexicon
from derive.resolve.names import stems_in
from derive.syntax.tree import EMPTY, Node, parts_of, walk


def written_out(ctx: Context, node: Node, rows: Sequence[Sequence[Node]]) -> Term:
    if any(part.kind == "dots" for row in rows for cell in row for part in walk(cell)):
        return opaque(ctx, node, messages.UNKNOWN_PATTERN)
    width = max(map(len, rows))
    if any(len(row) < width for row in rows) and not any(EMPTY in row for row in rows):
        raise Unreadable(messages.RAGGED_MATRIX)
    cells = [
        [t.number(0) if cell == EMPTY else ctx.term(cell) for cell in (*row, *[EMPTY] * (width - len(row)))]
        for row in rows
    ]
    heights = [_extent(ctx, node, row, 0) for row in cells]
    widths = [_extent(ctx, node, column, 1) for column in zip(*cells, strict=True)]
    is_plain = all(size in (None, ONE) for size in (*heights, *widths))
    down, across = (
        [
            size
            or (
                ONE
                if is_plain or not ctx.reading.opts("zero block", "", 1.5, usually=len(rows) == 1 or width == 1)
                else ctx.sizes.fresh()
            )
            for size in sizes
        ]
        for sizes in (heights, widths)
    )
    return t.block(
        [
            [
                t.zero((height, breadth)) if cell.op == "zero" else cell
                for cell, breadth in zip(row, across, strict=True)
            ]
            for row, height in zip(cells, down, strict=True)
        ]
    )


def _extent(ctx: Context, node: Node, line: Sequence[Term], axis: int) -> Size | None:
    """The height of a row of blocks or the width of a column; None if it holds only zeros."""
    sizes = [cell.shape[axis] for cell in line if cell.op != "zero"]
    if not all(ctx.sizes.unify(sizes[0], size) for size in sizes):
        raise Clash(messages.BLOCKS_DO_NOT_FIT.format(shown(node)), node.span, stems_in(node))
    return sizes[0] if sizes else None


def listed(ctx: Context, node: Node) -> Term:
    """`[a, b]` is a row and `[a; b]` a column. Between round brackets, scalars make a column as often as a row."""
    if node.text == r"\{" or any(item.kind in ("relation", "given", "words") for item in node.args):
        return opaque(ctx, node, messages.IS_SET.format(shown(node)))
    is_column = ctx.reading.opts("column", shown(node), 1, usually=";" in node.text)
    ctx.reading.leave_open(messages.IS_A_LIST)
    try:
        return written_out(ctx, node, [[item] for item in node.args] if is_column else [node.args])
    except Clash:  # a tuple of parameters of several shapes
        return t.symbol(f"tuple#{len(node.args)}", SCALAR, args=[ctx.term(item) for item in node.args])


def cases(ctx: Context, node: Node) -> Term:
    """The value of the first row whose condition holds; where none does, an unknown one."""
    if any(len(row.args) != 2 for row in node.args):
        return opaque(ctx, node, messages.UNKNOWN_CONDITION.format(shown(node)))
    values = alike(ctx, [(row.args[0], ctx.term(row.args[0])) for row in node.args], messages.SIDES_DIFFER)
    remaining = t.UNIT
    total: list[Term] = []
    for row, value in zip(node.args, values, strict=True):
        parts = parts_of("list", row.args[1])
        words = " ".join(part.text for part in parts if part.kind == "words" or part.text.startswith(r"\mathrm{"))
        conditions = [part for part in parts if part.kind != "words" and not part.text.startswith(r"\mathrm{")]
        if not conditions and lexicon.pattern("cues", "otherwise").search(words.replace("{", " ")):
            return t.add(*total, t.mul(remaining, value))
        is_plain = (
            conditions
            and len(words.replace(r"\text", "").replace("{", " ").replace("}", " ").split()) <= len(conditions)
            and " or " not in f" {words} ".replace("{", " ").replace("}", " ")
        )
        holds = (
            t.mul(*(truth(ctx, part) for part in conditions))
            if is_plain
            else truth(ctx, Node("unread", text=shown(row.args[1])))
        )
        total.append(t.mul(remaining, holds, value))
        remaining = t.mul(remaining, t.sub(t.UNIT, holds))
    elsewhere = t.symbol(f"otherwise#{shown(node)}", values[0].shape, args=list(ctx.bound.values()))
    return t.add(*total, t.mul(remaining, elsewhere))
