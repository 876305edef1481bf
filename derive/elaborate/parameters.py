"""The parameters of a model, which a density may list in full, in part or not at all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from derive import messages
from derive.elaborate.context import Context, shown
from derive.resolve import customs
from derive.resolve.names import Name, arguments_of, bound_variables, call, innermost, name_of, stems_in, without_fonts
from derive.syntax.tree import Node, walk


def without_parameters(ctx: Context, name: Name, node: Node, calls: Sequence[Node]) -> tuple[Name, tuple[Node, ...]]:
    """The name and the conditions of one of the `calls`, less the parameters if they all belong to one model."""
    given = arguments_of(node)[1]
    if not _is_one_model(ctx, calls):
        return name, given
    listed = _parameters(node)
    kept = tuple(item for item in given if without_fonts(item) not in listed)
    if listed:
        main = arguments_of(node)[0]
        items = [Node("given", (Node("list", main), Node("list", kept)), "|")] if kept else main
        ctx.reading.assume(messages.BY_CUSTOM.format(f"{shown(node)} = {shown(call(innermost(node.args[0]), *items))}"))
    return replace(name, form="", indices=()) if _subscripts(node) else name, kept


def _is_parameter(node: Node) -> bool:
    name = name_of(node.args[0] if node.kind == "sup" and node.args[1].text == "2" else node)
    return name is not None and name.letter in customs.letters("parameters")


def _subscripts(node: Node) -> tuple[Node, ...]:
    """The theta of `p_\\theta(x)`."""
    name = name_of(node.args[0])
    return name.indices if name and all(map(_is_parameter, name.indices)) else ()


def _parameters(node: Node) -> frozenset[Node]:
    return frozenset(map(without_fonts, (*_subscripts(node), *filter(_is_parameter, arguments_of(node)[1]))))


def _variables(node: Node) -> tuple[frozenset[Node], ...]:
    return tuple(frozenset(map(without_fonts, items)) - _parameters(node) for items in arguments_of(node))


def _is_one_model(ctx: Context, calls: Sequence[Node]) -> bool:
    """Whether one call lists every parameter, none of which varies, is random or tells two densities apart."""
    lists = [_parameters(node) for node in calls]
    everything = frozenset().union(*lists)
    if len(set(lists)) < 2 or everything not in lists:
        return False
    if len({(_variables(node), own) for node, own in zip(calls, lists, strict=True)}) > len(
        set(map(_variables, calls))
    ):
        return False
    for (part, own), (whole, theirs) in permutations(zip(map(_variables, calls), lists, strict=True), 2):
        if part[0] < whole[0] and theirs and not own <= theirs:
            return False  # a joint density depends on all that its factors do
    varying = [variable for binder in ctx.usage.binders for variable in bound_variables(binder)]
    varying += [item for node in calls for item in arguments_of(node)[0] if _is_parameter(item)]
    if not stems_in(*everything).isdisjoint({innermost(each).text for each in varying}):
        return False
    if any(part.kind == "derivative" for part in ctx.usage.parts):
        return False
    return all(lists) or all(map(_is_marked, calls))  # after a bar, a parameter that comes and goes may be random


def _is_marked(node: Node) -> bool:
    """Whether any parameters are set apart from the conditions, below the letter or after a semicolon."""
    return _parameters(node) == frozenset(_subscripts(node)) or any(part.text == ";" for part in walk(node.args[1]))
