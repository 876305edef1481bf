"""Divergences, entropies and mutual information, as the expectations that define them."""

import re
from collections.abc import Sequence

from derive import messages
from derive.elaborate import dots, events
from derive.elaborate.laws import with_laws
from derive.elaborate.reading import Reading
from derive.elaborate.samples import conditional, is_density, with_samples
from derive.elaborate.statistics import SYMBOLS, with_statistics
from derive.resolve import customs
from derive.resolve.names import (
    EXPECTATION,
    arguments_of,
    bound_variables,
    call,
    innermost,
    is_call,
    letter,
    name_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, bracketed, joined, once_a_node, rewrite, walk

_NAME = re.compile(r"(?:D|d)?KL|D")
_ENTROPY = ("H", r"\mathcal{H}", r"\mathbb{H}")
_INFORMATION = ("I", r"\mathrm{MI}", r"\mathbb{I}")
_DENSITIES = ("p", "q", "P", "Q")
_HEADS = {*_ENTROPY, *_INFORMATION, "L", *SYMBOLS, *customs.letters("probabilities"), *customs.DISTRIBUTIONS}


def with_probabilities(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """The sides with as much of the notation of probability written out as the reading asks for."""
    if not any(map(_may_be_of_probability, sides)):
        return list(sides)
    for stage in (with_statistics, with_information, with_samples, with_laws):
        sides = stage(reading, sides)
    return list(sides)


@once_a_node
def _may_be_of_probability(side: Node) -> bool:
    heads = {innermost(part.args[0]).text for part in walk(side) if is_call(part)}
    return not heads.isdisjoint(_HEADS) or any(_compared(part) or part.kind == "inner" for part in walk(side))


def with_information(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """The sides with each `KL(q || p)`, `H(Y | X)` and `I(X; Y)` written out, if the reading does so."""
    if not any(_NAME.search(stem) or stem in ("K", *_ENTROPY, *_INFORMATION) for stem in stems_in(*sides)):
        return list(sides)
    sides = [rewrite(side, _with_one_name) for side in sides]
    parts = [part for side in sides for part in walk(side)]
    return [
        rewrite(side, lambda node: _divergence(reading, node, parts) or _entropy(reading, node, parts))
        for side in sides
    ]


def _divergence(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    pair = _compared(node)
    first = _at_point(pair[0], parts) if pair else None
    second = _at_point(pair[1], parts, first) if pair and first else None
    if not (first and second and is_call(first)) or not reading.opts("probability", "divergence", 0.6):
        return None
    reading.assume(messages.IS_DIVERGENCE.format(latex(node)))
    return _averaged(first, Node("add", (_log(first, parts), Node("neg", (_log(second, parts),)))), parts)


def _entropy(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    """Of densities, as `H(q)` and `H(p, q)`, or of variables, as `H(X, Y | Z)` and `I(X; Y)`."""
    head = node.args[0].text if is_call(node) else ""
    if head not in (*_ENTROPY, *_INFORMATION) or not node.args[1].args:
        return None
    if not all(_is_of_information(says.right) for says, _ in reading.scope.definitions(head)):
        return None
    found = _of_densities(node, parts) if head in _ENTROPY else None
    found = found or _of_variables(node, parts)
    if found is None or not events.follows_rules(reading):
        return None
    reading.assume(messages.BY_CUSTOM.format(f"{latex(node)} = {latex(found)}"))
    reading.leave_open(messages.UNDEFINED_FUNCTION.format(head))
    return bracketed(found)


def _is_of_information(definition: Node) -> bool:
    return any(part.text in (r"\log", *_ENTROPY, *_INFORMATION) or "KL" in part.text for part in walk(definition))


def _of_densities(node: Node, parts: Sequence[Node]) -> Node | None:
    main, given = arguments_of(node)
    if given or len(main) > 2 or not all(is_density(item) or innermost(item).text in _DENSITIES for item in main):
        return None
    first = _at_point(main[0], parts)
    second = _at_point(main[-1], parts, first)
    return Node("neg", (_averaged(first, _log(second, parts), parts),)) if first and second else None


def _variables(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]] | None:
    """The random variables of an entropy or an information, and its conditions."""
    main, given = arguments_of(node)
    is_mutual = node.args[0].text in _INFORMATION
    if is_mutual and main and node.args[1].args[0].text == ";":
        if len(main) != 1 or len(given) != 1:
            return None
        main, given = main + given, ()
    names = [name_of(item) for item in (*main, *(item for item in given if item.text != "="))]
    is_random = all(name and name.stem in ("U", "V", "W", "X", "Y", "Z") for name in names)
    return (main, given) if is_random and (len(main) == 2 or not is_mutual) else None


def _of_variables(node: Node, parts: Sequence[Node]) -> Node | None:
    found, is_mutual = _variables(node), node.args[0].text in _INFORMATION
    if found is None:
        return None
    main, given = found
    variables = [*main, *(item for item in given if item.text != "=")]
    is_summed = len(variables) < len(main + given) or any(map(bound_variables, parts)) or any(map(_compared, parts))
    head = next((part.args[0] for part in parts if is_density(part)), letter("p"))

    def density(items: Sequence[Node], known: Sequence[Node]) -> Node:
        return conditional(head, *([_value(item) if is_summed else item for item in each] for each in (items, known)))

    body = _log(density(main, given), parts)
    if is_mutual:
        body = Node("add", (body, *(Node("neg", (_log(density([item], given), parts),)) for item in main)))
    weight = density(variables, [item for item in given if item.text == "="])
    if is_summed:
        value = _summed(weight, body, parts)
    else:
        value = call(next((part.args[0] for part in parts if _is_expectation(part)), letter(EXPECTATION)), body)
    return value if is_mutual else Node("neg", (value,))


def _value(item: Node) -> Node:
    """The x that stands for a value of X, also in `X = x`."""
    if item.text == "=":
        return item.args[1] if without_fonts(item.args[1]) == _value(item.args[0]) else item
    return rewrite(item, lambda part: letter(part.text.lower()) if part is innermost(item) else None)


def _is_expectation(node: Node) -> bool:
    return is_call(node) and innermost(node.args[0]).text == EXPECTATION


def _log(node: Node, parts: Sequence[Node]) -> Node:
    """To the base that the statement uses."""
    base = next((part.args[1:] for part in parts if part.kind == "call" and part.text == r"\log"), ())
    return Node("call", (node if is_call(node) else bracketed(node), *base), r"\log")


def _binder(variable: Node, parts: Sequence[Node]) -> Node | None:
    """The statement's sum or integral over all the values of the variable."""
    found = (part for part in parts if part.kind == "integral" or (part.text == r"\sum" and part.args[1] == EMPTY))
    return next(
        (part for part in found if [*map(without_fonts, bound_variables(part))] == [without_fonts(variable)]), None
    )


def _summed(weight: Node, body: Node, parts: Sequence[Node]) -> Node:
    total = Node("product", (weight, bracketed(body)))
    for variable in reversed(arguments_of(weight)[0]):
        binder = _binder(variable, parts) or Node("big", (variable, EMPTY, EMPTY), r"\sum")
        total = binder.with_args(*binder.args[:2], total, *binder.args[3:])
    return total


def _averaged(weight: Node, body: Node, parts: Sequence[Node]) -> Node:
    """The mean under a density, in the way that the statement writes one."""
    variables = arguments_of(weight)[0]
    has_entropy = any(
        is_call(part) and part.args[0].text in (*_ENTROPY, *_INFORMATION) and _variables(part) for part in parts
    )
    if (has_entropy or all(_binder(variable, parts) for variable in variables)) and not any(
        map(_is_expectation, parts)
    ):
        return bracketed(_summed(weight, body, parts))
    heads = (part.args[0] for part in parts if _is_expectation(part))
    own = Node("sub", (letter(EXPECTATION), weight))
    return call(next((each for each in heads if innermost(weight.args[0]).text in stems_in(*each.args[1:])), own), body)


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


def _at_point(density: Node, parts: Sequence[Node], other: Node | None = None) -> Node | None:
    """The density with its arguments: its own, those that it has elsewhere in the statement, or the other one's."""
    if is_call(density):
        head = innermost(density.args[0]).text
        is_named = all(map(name_of, arguments_of(density)[0])) and (head.islower() or head in _DENSITIES)
        return density if is_named else None
    if len(factors := dots.factors(density)) > 1:
        return density if other and all(map(is_density, factors)) else None
    applied = {part for part in parts if is_call(part) and part.args[0] == density}
    if applied or innermost(density).text not in _DENSITIES:
        return applied.pop() if len(applied) == 1 else None
    beside = other or next(filter(is_density, parts), None)
    return call(density, *(arguments_of(beside)[0] if beside else [letter("x")]))
