"""The Kullback-Leibler divergence, as the expectation that defines it."""

import re
from collections.abc import Sequence

from derive import messages
from derive.elaborate.reading import Reading
from derive.resolve.names import EXPECTATION, arguments_of, call, innermost, is_call, letter, name_of, stems_in
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, joined, rewrite, walk

_NAME = re.compile(r"(?:D|d)?KL|D")


def with_divergences(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """The sides with each `KL(q || p)` written out, if the reading does so."""
    if not any(_NAME.search(stem) or stem == "K" for stem in stems_in(*sides)):
        return list(sides)
    sides = [rewrite(side, _with_one_name) for side in sides]
    parts = [part for side in sides for part in walk(side)]

    def written_out(node: Node) -> Node | None:
        pair = _compared(node)
        densities = [_at_point(each, parts) for each in pair or ()]
        if not pair or None in densities or not reading.opts("probability", "divergence", 0.6):
            return None
        first, second = (Node("call", (each,), r"\log") for each in densities if each)
        reading.assume(messages.IS_DIVERGENCE.format(latex(node)))
        heads = (part.args[0] for part in parts if is_call(part) and innermost(part.args[0]).text == EXPECTATION)
        own = Node("sub", (letter(EXPECTATION), first.args[0]))
        head = next((each for each in heads if innermost(first.args[0].args[0]).text in stems_in(*each.args[1:])), own)
        return call(head, Node("add", (first, Node("neg", (second,)))))

    return [rewrite(side, written_out) for side in sides]


def _with_one_name(node: Node) -> Node | None:
    """`KL(...)` as one function, where it was read as K times L."""
    factors = node.args if node.kind == "product" and not is_call(node) else ()
    if len(factors) < 2 or factors[-2].text != "K" or not is_call(factors[-1]) or factors[-1].args[0].text != "L":
        return None
    applied = factors[-1].with_args(letter(r"\mathrm{KL}"), factors[-1].args[1])
    return joined("product", [*factors[:-2], applied]) if _compared(applied) else None


def _compared(node: Node) -> tuple[Node, Node] | None:
    if not is_call(node) or not _NAME.fullmatch(re.sub(r"\\[a-z]+|[{}_ ,]", "", latex(node.args[0]))):
        return None
    items = node.args[1].args
    if len(items) == 1 and items[0].kind == "given" and items[0].text == r"\|":
        items = tuple(part for half in items[0].args for part in half.args)
    elif "KL" not in latex(node.args[0]).replace(" ", ""):
        return None
    return (bare(items[0]), bare(items[1])) if len(items) == 2 else None


def _at_point(density: Node, parts: Sequence[Node]) -> Node | None:
    """The density with its arguments: its own, or those that it has everywhere else in the statement."""
    if is_call(density):
        return (
            density
            if all(map(name_of, arguments_of(density)[0])) and innermost(density.args[0]).text.islower()
            else None
        )
    applied = {part for part in parts if is_call(part) and part.args[0] == density}
    return applied.pop() if len(applied) == 1 else None
