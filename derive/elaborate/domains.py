"""A definition that holds only in part, as in "f(x) = x for x > 0, and 0 otherwise"."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import inf
from operator import ge, gt, le, lt, ne

from derive import messages
from derive.elaborate.reading import Reading
from derive.resolve.declarations import number_in
from derive.resolve.hypotheses import Relation
from derive.resolve.names import stems_in, substituted, without_fonts
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare

_COMPARISONS = {"<": lt, r"\le": le, ">": gt, r"\ge": ge, r"\ne": ne}


def is_broken(bound: Relation, binding: Mapping[Node, Node], *, may_touch: bool = False) -> bool:
    """Whether the bound fails in numbers at these arguments. With `may_touch`, its end counts as within it."""
    left, right = (_value(substituted(side, binding)) for side in (bound.left, bound.right))
    holds = _COMPARISONS.get(bound.sign)
    if left is None or right is None or holds is None:
        return False
    return not (holds(left, right) or (may_touch and left == right))


def heed_bounds(
    reading: Reading, bounds: Sequence[Relation], arguments: Mapping[Node, Node], integrals: Sequence[Node], of: Node
) -> None:
    """Has the reading list what the function `of` takes for granted at these arguments, or doubt it if unlikely."""
    unknown = messages.UNKNOWN_RANGE.format(latex(of))
    for parameter, argument in arguments.items():
        for integral in (each for each in integrals if stems_in(*each.args[3:]) & stems_in(argument)):
            reading.leave_open(unknown)
            ends = ({parameter: end} for end in integral.args[:2])
            is_beyond = any(is_broken(bound, end, may_touch=True) for end in ends for bound in bounds)
            if is_beyond or not bounds or EMPTY in integral.args[:2]:
                reading.doubt(unknown)
        if stems_in(argument) and bare(argument).kind == "neg":
            reading.doubt(unknown)
        elif stems_in(argument) and without_fonts(argument) != parameter:
            reading.assume(messages.IS_IN_DOMAIN.format(latex(argument), latex(of)))


def _value(node: Node) -> Fraction | float | None:
    node = bare(node)
    if node.kind == "neg" and bare(node.args[0]).text == r"\infty":
        return -inf
    return inf if node.text == r"\infty" else number_in(node)
