"""Turns dots into the sum, product or stack that they stand for, where the terms around them show the pattern."""

from collections.abc import Sequence

from derive.elaborate.patterns import combined, general_term, linear, written
from derive.resolve.names import COVARIANCE, VARIANCE, call, is_call, letter, stems_in, substituted, without_fonts
from derive.syntax.tree import EMPTY, ONE, ZERO, Node, bare, is_zero, joined, once_a_node, rewrite, walk

STACK = r"\stack"  # a "big" node whose body gives each row
ENDLESS = "dots"  # the font of a series whose general term was inferred


def ranging(operator: str, index: Node, first: Node, last: Node, body: Node) -> Node:
    return Node("big", (Node("relation", (index, first), "="), last, body), operator, span=body.span)


def stack(index: Node, body: Node) -> Node:
    """The array whose rows are the body at each value of the index."""
    return Node("big", (index, EMPTY, body), STACK, span=body.span)


def without_dots(node: Node) -> Node:
    """The node with its own dots written out, or unchanged if no pattern explains them."""
    if node.kind == "matrix" and node.text != "cases":
        return _written_out(node) or node
    if node.kind == "group" and node.text != r"\{" and len(node.args) > 2 and _has_dots(node.args):
        return _row(node.args) or node
    parts = _factors(node) if node.kind == "binary" and node.text in (r"\cdot", r"\times") else node.args
    if node.kind == "add":
        parts = tuple(each for part in parts for each in _with_lost_plus(part))
    if node.kind not in ("add", "product", "binary") or not _has_dots(parts):
        return node
    joint = _runs(r"\sum" if node.kind == "add" else r"\prod", parts)
    if joint is None:
        return node
    return joined("add" if node.kind == "add" else "product", joint)


@once_a_node
def _written_out(matrix: Node) -> Node | None:
    if all(part.kind != "dots" for part in walk(matrix)):
        return None
    return _diagonal(matrix) or _matrix(matrix) or _matrix(rewrite(matrix, _as_covariance))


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


def _with_lost_plus(term: Node) -> tuple[Node, ...]:
    """In `x_1 + \\dots x_n`, the dots are no factor."""
    if term.kind != "product" or term.args[0].kind != "dots":
        return (term,)
    return term.args[0], joined("product", term.args[1:])


def _fresh_index(parts: Sequence[Node]) -> Node:
    taken = stems_in(*parts)
    return letter(next(text for text in "ijklmsrqabcuv#" if text not in taken))


def _runs(operator: str, parts: Sequence[Node]) -> list[Node] | None:
    """The parts, with each run of dots and the terms that belong to it as one node."""
    parts = [part for at, part in enumerate(parts) if not (at and _is_dots(part) and _is_dots(parts[at - 1]))]
    places = [at for at, part in enumerate(parts) if _is_dots(part)]
    if len(places) == 2 and places[1] == places[0] + 2 < len(parts) - 1:  # a typical term stands between them
        ends = _ends(parts)
        return _joined(operator, ends) if len(ends) < len(parts) else None
    if len(places) > 1:
        head, tail = _runs(operator, parts[: places[0] + 2]), _runs(operator, parts[places[0] + 2 :])
        return None if head is None or tail is None else [*head, *tail]
    if not places:
        return None
    at = places[0]
    if operator == r"\sum" and at == len(parts) - 1:
        return _endless(parts[:-1])
    if operator == r"\sum" and at > 0 and len(set(parts)) == 2 and parts[0] == parts[-1] and parts[0].kind != "neg":
        return [Node("big", (_fresh_index(parts), EMPTY, parts[0]), operator, span=parts[0].span)]
    found = _joined(operator, parts)
    if found is None and (backwards := _joined(operator, parts[::-1])):
        return backwards[::-1]
    return found


def _endless(terms: Sequence[Node]) -> list[Node] | None:
    index = _fresh_index(terms)
    found = general_term(terms, index) if terms else None
    if found is None:
        return None
    body, first, count = found
    whole = ranging(r"\sum", index, Node("number", text=str(first)), letter(r"\infty"), body)
    return [*terms[:-count], Node("big", whole.args, whole.text, ENDLESS, terms[-1].span)]


def _joined(operator: str, parts: Sequence[Node]) -> list[Node] | None:
    """The parts, with the run that the dots belong to as one node."""
    places = [at for at, part in enumerate(parts) if _is_dots(part)]
    if len(places) != 1 or not 0 < places[0] < len(parts) - 1:
        return None
    before, after = list(parts[: places[0]]), list(parts[places[0] + 1 :])
    index = _fresh_index(parts)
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


def _padded(one: Node, other: Node) -> Node:
    """The first term with the powers of 1 and 0 that would make it look like the other."""
    if other.kind == "sup" and one.kind != "sup":
        return other.with_args(other.args[0], ZERO) if one == ONE != other.args[0] else other.with_args(one, ONE)
    ours, theirs = factors(one), factors(other)
    if other.kind == "product" and len(theirs) == len(ours) + 1 == len(other.args) and theirs[0].kind == "sup":
        return other.with_args(theirs[0].with_args(theirs[0].args[0], ZERO), *ours)
    return one


def _pattern(first: Node, last: Node, index: Node) -> tuple[Node, Node, Node] | None:
    """The expression of which both are instances, and the value of the index in each."""
    ends: dict[tuple[Node, Node], Node] = {}  # the script that takes the place of each pair that differs

    def common(one: Node, other: Node) -> Node:
        if one == other:
            return one
        one = _padded(one, other)
        is_script = linear(one) is not None and linear(other) is not None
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
    plain = [pair for pair in sorted(ends, key=str) if pair[0].kind == "number" and linear(pair[1]) is not None]
    for one, other in ends if not plain else ():  # y_{t-1} to y_{t-p} counts from 1 to p
        back = combined((linear(one), 1), (linear(other), -1), ({"": 1}, 1))
        on = combined((linear(other), 1), (linear(one), -1), ({"": 1}, 1))
        counts = (form for form in (back, on) if form and min(count for text, count in {**form, "": 1}.items()) > 0)
        plain += [(ONE, end) for form in counts if len(form) > ("" in form) and (end := written(form))]
    if not plain:
        return None
    start, end = min(plain, key=lambda pair: len(pair[1].args))
    span = combined((linear(end), 1), (linear(start), -1))
    for one, other in ends:  # each script that changes must move in step with the index, up or down
        moves = combined((linear(other), 1), (linear(one), -1))
        way = next((way for way in (1, -1) if moves is not None and moves == combined((span, way))), None)
        script = written(combined((linear(one), 1), ({index.text: 1}, way or 0), (linear(start), -(way or 0))))
        if way is None or script is None:
            return None
        ends[one, other] = script
    return common(first, last), start, end


def _ends(parts: Sequence[Node]) -> list[Node]:
    """Without a member that stands between two runs of dots, if it is typical of the run."""
    places = [at for at, part in enumerate(parts) if _is_dots(part)]
    if len(places) < 2 or not places[0] or places[-1] == len(parts) - 1:
        return list(parts)
    first, index = parts[places[0] - 1], _fresh_index(parts)
    others = [part for part in parts[places[0] : places[-1] + 2] if not _is_dots(part)]
    bodies = {found and without_fonts(found[0]) for found in (_pattern(first, each, index) for each in others)}
    is_typical = len(others) <= 2 and len(bodies) == 1
    return [*parts[: places[0] + 1], *parts[places[-1] + 1 :]] if is_typical else list(parts)


def _row(cells: Sequence[Node]) -> Node | None:
    parts = _joined(STACK, [cell if _is_dots(cell) else Node("transpose", (cell,), "T") for cell in _ends(cells)])
    if parts is None:
        return None
    flipped = [part.args[0] if part.kind == "transpose" else Node("transpose", (part,), "T") for part in parts]
    return flipped[0] if len(flipped) == 1 else Node("matrix", (Node("row", tuple(flipped)),), "bmatrix")


def _diagonal(node: Node) -> Node | None:
    """A matrix with dots down its diagonal, and only zeros, dots and blanks off it."""
    rows = [row.args for row in node.args]
    if len(rows) < 3 or any(not at < len(row) <= len(rows) for at, row in enumerate(rows)):
        return None
    off = [cell for at, row in enumerate(rows) for cell in (*row[:at], *row[at + 1 :])]
    entries = [row[at] for at, row in enumerate(rows)]
    if not all(cell == EMPTY or is_zero(cell) or _is_dots(cell) for cell in off) or not _has_dots(entries):
        return None
    parts = _joined(STACK, _ends(entries))
    return Node("call", (parts[0],), r"\diag", span=node.span) if parts and len(parts) == 1 else None


def _as_covariance(node: Node) -> Node | None:
    """The variances on the diagonal of a covariance matrix follow the pattern of its other entries."""
    is_variance = is_call(node) and node.args[0].text == VARIANCE and len(node.args[1].args) == 1
    return call(letter(COVARIANCE), *node.args[1].args * 2) if is_variance else None


def _matrix(node: Node) -> Node | None:
    rows: list[Node] = []
    filled = {at for row in node.args for at, cell in enumerate(row.args) if cell != EMPTY and not _is_dots(cell)}
    for row in node.args:
        cells = [cell for cell in row.args if cell != EMPTY]
        if all(map(_is_dots, cells)):
            rows.append(Node("dots"))
        elif len(cells) < len(row.args) and len(filled) > 1:
            return None
        elif not _has_dots(cells):
            rows.append(cells[0] if len(cells) == 1 else node.with_args(row))
        elif whole := _row(cells):
            rows.append(whole)
        else:
            return None
    parts = _joined(STACK, _ends(rows)) if _has_dots(rows) else rows
    if parts is None:
        return None
    return parts[0] if len(parts) == 1 else node.with_args(*(Node("row", (part,)) for part in parts))
