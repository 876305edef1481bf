"""Turns dots into the sum, product or stack that they stand for, where the terms around them show the pattern."""

from collections import Counter
from collections.abc import Sequence

from derive.resolve.names import is_call, letter, stems_in, substituted, without_fonts
from derive.syntax.tree import EMPTY, ONE, ZERO, Node, bare, joined, walk

STACK = r"\stack"  # a "big" node whose body gives each row


def ranging(operator: str, index: Node, first: Node, last: Node, body: Node) -> Node:
    return Node("big", (Node("relation", (index, first), "="), last, body), operator, span=body.span)


def stack(index: Node, body: Node) -> Node:
    """The array whose rows are the body at each value of the index."""
    return Node("big", (index, EMPTY, body), STACK, span=body.span)


def without_dots(node: Node) -> Node:
    """The node with its own dots written out, or unchanged if no pattern explains them."""
    if node.kind == "matrix" and node.text != "cases":
        return _matrix(node) if any(part.kind == "dots" for part in walk(node)) else node
    if node.kind == "group" and node.text != r"\{" and len(node.args) > 2 and _has_dots(node.args):
        return _row(node.args) or node
    parts = _factors(node) if node.kind == "binary" and node.text in (r"\cdot", r"\times") else node.args
    if node.kind not in ("add", "product", "binary") or not _has_dots(parts):
        return node
    joint = _joined(r"\sum" if node.kind == "add" else r"\prod", parts)
    if joint is None:
        return node
    return joined("add" if node.kind == "add" else "product", joint)


def _factors(node: Node) -> tuple[Node, ...]:
    if node.kind == "binary" and node.text in (r"\cdot", r"\times"):
        return (*_factors(node.args[0]), *_factors(node.args[1]))
    return (node,)


def factors(node: Node) -> list[Node]:
    """Of a product, however its signs and brackets are written."""
    node = bare(node)
    is_product = (node.kind == "product" and not is_call(node)) or (
        node.kind == "binary" and node.text in (r"\cdot", r"\times")
    )
    return [each for arg in node.args for each in factors(arg)] if is_product else [node]


def _is_dots(node: Node) -> bool:
    return (node.args[0] if node.kind == "neg" else node).kind == "dots"


def _has_dots(parts: Sequence[Node]) -> bool:
    return any(map(_is_dots, parts))


def _joined(operator: str, parts: Sequence[Node]) -> list[Node] | None:
    """The parts, with the run that the dots belong to as one node."""
    places = [at for at, part in enumerate(parts) if _is_dots(part)]
    if len(places) != 1 or not 0 < places[0] < len(parts) - 1:
        return None
    before, after = list(parts[: places[0]]), list(parts[places[0] + 1 :])
    taken = stems_in(*parts)
    index = letter(next(text for text in "ijklmsrqabcuv#" if text not in taken))
    found = _pattern(before.pop(), after.pop(0), index)
    if found is None:
        return None
    body, first, last = found
    while (
        before and first.text.isdigit() and (earlier := _pattern(before[-1], substituted(body, {index: last}), index))
    ):
        if without_fonts(earlier[0]) != without_fonts(body):
            break
        if earlier[1].text != str(int(first.text) - 1):
            return None  # the steps are not of one
        first = earlier[1]
        before.pop()
    whole = ranging(operator, index, first, last, body if body.kind != "neg" else Node("group", (body,), "("))
    return [*before, Node("group", (whole,), "(", span=whole.span) if operator == r"\prod" else whole, *after]


def _pattern(first: Node, last: Node, index: Node) -> tuple[Node, Node, Node] | None:
    """The expression of which both are instances, and the value of the index in each."""
    ends: dict[tuple[Node, Node], Node] = {}  # the script that takes the place of each pair that differs

    def common(one: Node, other: Node) -> Node:
        if one == other:
            return one
        if other.kind == "sup" and one.kind != "sup":
            one = other.with_args(one, ONE)
        is_script = _linear(one) is not None and _linear(other) is not None
        if (
            one.args
            and not is_script
            and (one.kind, one.text, len(one.args)) == (other.kind, other.text, len(other.args))
        ):
            return one.with_args(*map(common, one.args, other.args))
        if one.kind == "number" and len(one.text) == 2 and other.kind == "product" and len(other.args) == 2:
            return other.with_args(*map(common, (one.with_text(digit) for digit in one.text), other.args))
        if one.kind == other.kind == "sub" and len(one.args) == 2 and len(one.args[1].text) == len(other.args) - 1 == 2:
            return common(one.with_args(one.args[0], *map(one.args[1].with_text, one.args[1].text)), other)
        return ends.setdefault((without_fonts(bare(one)), without_fonts(bare(other))), index)

    common(first, last)
    plain = [pair for pair in sorted(ends, key=str) if pair[0].kind == "number" and _linear(pair[1]) is not None]
    for one, other in ends if not plain else ():  # y_{t-1} to y_{t-p} counts from 1 to p
        back = _combined((_linear(one), 1), (_linear(other), -1), ({"": 1}, 1))
        on = _combined((_linear(other), 1), (_linear(one), -1), ({"": 1}, 1))
        counts = (form for form in (back, on) if form and min(count for text, count in {**form, "": 1}.items()) > 0)
        plain += [(ONE, end) for form in counts if len(form) > ("" in form) and (end := _written(form))]
    if not plain:
        return None
    start, end = min(plain, key=lambda pair: len(pair[1].args))
    span = _combined((_linear(end), 1), (_linear(start), -1))
    for one, other in ends:  # each script that changes must move in step with the index, up or down
        moves = _combined((_linear(other), 1), (_linear(one), -1))
        way = next((way for way in (1, -1) if moves is not None and moves == _combined((span, way))), None)
        script = _written(_combined((_linear(one), 1), ({index.text: 1}, way or 0), (_linear(start), -(way or 0))))
        if way is None or script is None:
            return None
        ends[one, other] = script
    return common(first, last), start, end


Linear = dict[str, int]  # the coefficient of each letter, and under "" the constant


def _linear(node: Node | None) -> Linear | None:
    if node is None or node.kind in ("name", "number"):
        is_whole = node is not None and node.text.isdigit() and len(node.text) < 6
        return {"": int(node.text)} if node and is_whole else {node.text: 1} if node and node.kind == "name" else None
    if node.kind not in ("add", "neg", "group") or (node.kind == "group" and len(node.args) > 1):
        return None
    return _combined(*((_linear(arg), -1 if node.kind == "neg" else 1) for arg in node.args))


def _combined(*parts: tuple[Linear | None, int]) -> Linear | None:
    total: Counter[str] = Counter()
    for form, weight in parts:
        if form is None:
            return None
        total.update({text: weight * count for text, count in form.items()})
    return {text: count for text, count in total.items() if count}


def _written(form: Linear | None) -> Node | None:
    if form is None or any(abs(count) > 1 for text, count in form.items() if text):
        return None
    ordered = sorted(form.items(), key=lambda item: (not item[0], item[1] < 0))
    terms = [(letter(text) if text else Node("number", text=str(abs(count))), count) for text, count in ordered]
    return joined("add", [Node("neg", (term,)) if count < 0 else term for term, count in terms]) if terms else ZERO


def _ends(parts: Sequence[Node]) -> list[Node]:
    """Without a typical member that stands between two runs of dots."""
    places = [at for at, part in enumerate(parts) if _is_dots(part)]
    return [*parts[: places[0] + 1], *parts[places[-1] + 1 :]]


def _row(cells: Sequence[Node]) -> Node | None:
    parts = _joined(STACK, [cell if _is_dots(cell) else Node("transpose", (cell,), "T") for cell in _ends(cells)])
    if parts is None:
        return None
    flipped = [part.args[0] if part.kind == "transpose" else Node("transpose", (part,), "T") for part in parts]
    return flipped[0] if len(flipped) == 1 else Node("matrix", (Node("row", tuple(flipped)),), "bmatrix")


def _matrix(node: Node) -> Node:
    rows: list[Node] = []
    for row in node.args:
        cells = [cell for cell in row.args if cell != EMPTY]
        if all(map(_is_dots, cells)):
            rows.append(Node("dots"))
        elif len(cells) < len(row.args) or (_has_dots(cells) and _row(cells) is None):
            return node
        else:
            rows.append((_has_dots(cells) and _row(cells)) or (cells[0] if len(cells) == 1 else node.with_args(row)))
    parts = _joined(STACK, _ends(rows)) if _has_dots(rows) else rows
    if parts is None:
        return node
    return parts[0] if len(parts) == 1 else node.with_args(*(Node("row", (part,)) for part in parts))
