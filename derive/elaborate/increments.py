"""Prepares derivatives and evaluation bars, so that the document's equations can be applied within them.

To differentiate by a quantity that is itself rewritten, or at a given point, an *increment* is added to it. That is a
new symbol, which the derivative is taken by and which is then set to zero.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derive import messages
from derive.elaborate import dots
from derive.elaborate.dependence import array_of, has_derivative
from derive.elaborate.library import INCREMENT, PULLED, Surroundings
from derive.elaborate.reading import Unreadable
from derive.resolve import customs
from derive.resolve.names import (
    Name,
    arguments_of,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    names_in,
    operand,
    stems_in,
    substituted,
    without_estimate,
    without_fonts,
)
from derive.resolve.shaping import with_innermost
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, bracketed, is_zero, joined, parts_of, walk

if TYPE_CHECKING:
    from derive.elaborate.rewriting import Rewriter


def _function_and_variable(node: Node) -> tuple[Name, Name, Node | None] | None:
    """Of `\\nabla J(w)` or `\\partial J / \\partial w_j`: the function, the variable, and any point."""
    if node.kind != "derivative":
        return None
    body, variable = bare(node.args[0]), node.args[1]
    main = arguments_of(body)[0] if is_call(body) else ()
    function, by = name_of(body.args[0] if main else body), name_of(main[0] if variable == EMPTY and main else variable)
    if function is None or by is None or not all(map(name_of, main)):
        return None
    return (
        function,
        by,
        next((without_fonts(item) for item in main if without_estimate(item.text) == without_estimate(by.stem)), None),
    )


def renamed(node: Node, stem: str) -> Node:
    """The same member of another family."""
    name = name_of(node)
    base = Node("name", (), stem, innermost(node).font, node.span)
    return with_innermost(node, base) if name and name.stem == innermost(node).text else _with_indices(base, name)


def _with_indices(base: Node, name: Name | None) -> Node:
    return Node("sub", (base, *name.indices)) if name and name.indices else base


def known_derivative(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """What an earlier line gave for this derivative, however it was spelt there, or for each entry of it."""
    ours = _function_and_variable(node)
    for rule in rewriter.library.equations(ours[0].stem) if ours else ():
        theirs = _function_and_variable(rule.pattern)
        if (
            ours is None
            or theirs is None
            or theirs[0].text != ours[0].text
            or rule in place.active
            or len(rule.pattern.args) != len(node.args)
        ):
            continue
        (_, variable, point), (_, written, at) = ours, theirs
        if without_estimate(variable.stem) != without_estimate(written.stem) or is_zero(rule.value):
            continue
        value: Node | None
        base = (
            rule.value if point is None or at is None else substituted(rule.value, {at: point}, entries=frozenset([at]))
        )
        if len(variable.indices) == len(written.indices):
            moved = {old: new for old, new in zip(written.indices, variable.indices, strict=True) if old != new}
            value = substituted(base, moved) if all(map(is_index_letter, moved)) else None
        else:
            value = (
                array_of(written.indices, base)
                if not variable.indices and all(map(is_index_letter, written.indices))
                else None
            )
        if value is not None and rewriter.reading.opts(
            "use", rule.label + latex(node), rewriter.cost(rule, None) - 0.3
        ):
            return rewriter.unfolded(replace(rule, value=value), {}, replace(place, active=(*place.active, rule)))
    return None


def derivative(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node:
    body, *variables = node.args
    if node.text == "'":
        return node.with_args(rewriter.visit(body, place), *variables)
    if (unrolled := _unrolled(rewriter, node, place)) is not None:
        return unrolled
    applied = bare(body)
    while applied.kind == "call" and applied.text == r"\log":
        applied = bare(applied.args[0])
    for at, variable in enumerate(variables):
        if at and variable == node.args[1]:
            variables[at] = variables[0]
            continue
        if variable == EMPTY and not is_call(applied):
            implied = _implied_variable(rewriter, node, place)
            if implied is None:
                return Node("name", (), latex(node), r"\mathbf", node.span)  # a vector, of which nothing is known
            variable = variables[at] = implied
        if is_call(applied) and (slot := _slot(rewriter, applied, variable)) is not None:
            like = name_of(variable) or name_of(slot) or _first_parameter(rewriter, applied)  # which gives its kind
            variables[at] = rewriter.increment(like.stem if like and not like.indices else "u")
            shifted = joined("add", [*parts_of("add", slot), variables[at]])
            body = substituted(
                body, {applied: applied.with_args(applied.args[0], substituted(applied.args[1], {slot: shifted}))}
            )
            applied = bare(body)
        elif variable == EMPTY:
            variables[at] = arguments_of(applied)[0][0]
    inner = place
    for at, variable in enumerate(variables):
        core = bare(variable.args[0] if variable.kind == "transpose" else variable)
        name = name_of(core)
        if at and variable == node.args[1] and variables[0] != node.args[1]:
            variables[at] = variables[0]
        elif name and INCREMENT in name.stem:
            pass
        elif name and rewriter.visit(core, place) == core:
            inner = replace(inner, kept=inner.kept | {name.text, name.stem})
        elif name:
            stem = rewriter.increment(name.stem).text
            keys = {name.key, name.stem}
            inner = replace(
                inner,
                increments={**inner.increments, **{key: (*inner.increments.get(key, ()), stem) for key in keys}},
            )
            variables[at] = substituted(variable, {core: renamed(core, stem)})
            variables[at] = bare(variables[at])
        elif (len(stems_in(core)) > 1 or is_call(core)) and without_fonts(core) in walk(without_fonts(body)):
            variables[at] = rewriter.increment("u")
            body = substituted(body, {core: joined("add", [operand(core), variables[at]])})
        inner = replace(inner, needed=inner.needed | {each.stem for each in names_in(core)})
    return node.with_args(rewriter.visit(body, inner), *variables)


def _unrolled(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """The derivative of s_t by s_{t-1}, with one step of its recurrence in place of s_t."""
    body, variable = bare(node.args[0]), bare(node.args[1])
    name, by = name_of(body), name_of(variable)
    if not (name and by and len(node.args) == 2 and name.stem == by.stem and name != by):
        return None
    for rule in rewriter.library.definitions(name.stem):
        binding = rule.match(body)
        value = None if binding is None else rule.applied(binding)
        if value and [each.text for each in names_in(value) if each.stem == by.stem] == [by.text]:
            rewriter.reading.cite(rule.hypothesis)
            step = rewriter.increment(by.stem)
            kept = replace(place, kept=place.kept | {by.stem}, needed=place.needed | {by.stem})
            value = substituted(rewriter.visit(value, kept), {variable: joined("add", [variable, step])})
            return node.with_args(bracketed(value), step)
    return None


def pulled_back(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """The chain rule through arrays: in `dL/dz dz/dW` the factors are contracted over z, whatever their layout."""
    links = _chain(dots.factors(node)) if node.kind in ("product", "binary") and has_derivative(node) else None
    if links is None or not rewriter.shows_arrays or not rewriter.reading.opts("layout", "chain", 0.9):
        return None
    weight = rewriter.visit(links[0], place)
    for link in links[1:]:
        slope = derivative(rewriter, link, place)
        if slope.kind != "derivative":
            return None
        body, variable = bare(slope).args
        weight = Node("derivative", (Node("inner", (weight, body)), variable), PULLED, span=node.span)
    return bracketed(weight)


def _chain(factors: Sequence[Node]) -> list[Node] | None:
    """The factors from the outermost on, if each is the derivative of what the one before it is by."""
    links = [bare(factor) for factor in factors]
    are_slopes = [link.kind == "derivative" and len(link.args) == 2 for link in links]
    if are_slopes == [False, True] and (name := name_of(links[0])) and name.letter == r"\delta":
        return links  # backpropagation's name for the links before
    if len(links) < 2 or not all(are_slopes):
        return None
    for order in (links, links[::-1]):
        if all(without_fonts(outer.args[1]) == without_fonts(inner.args[0]) for outer, inner in pairwise(order)):
            return order
    return None


def _first_parameter(rewriter: "Rewriter", applied: Node) -> Name | None:
    head = head_name(applied.args[0])
    rules = rewriter.library.definitions(head.stem) if head else ()
    return next((name_of(rule.parameters[0]) for rule in rules if rule.parameters), None)


def _slot(rewriter: "Rewriter", applied: Node, variable: Node) -> Node | None:
    """The argument that a derivative is taken by, where it is a point: `\\nabla J(\\hat w)`, `\\nabla_w J(w_0)`."""
    main = arguments_of(applied)[0]
    if variable == EMPTY:
        name = name_of(main[0])
        return None if name and not name.indices and not rewriter.library.definitions(name.stem) else main[0]
    head, name = head_name(applied.args[0]), name_of(variable)
    if head is None or name is None or name.stem in stems_in(applied.args[1]):
        return None
    for rule in rewriter.library.definitions(head.stem):
        if without_fonts(variable) in rule.parameters and len(rule.parameters) == len(sum(arguments_of(applied), ())):
            return sum(arguments_of(applied), ())[rule.parameters.index(without_fonts(variable))]
    return next((item for item in main if (each := name_of(item)) and each.letter == name.letter), None)


def _implied_variable(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """What a bare `\\nabla` is by: the parameter of the function, or else a letter that usually is one.

    None if it is the gradient of a name that nothing is known of.
    """
    body = node.args[0]
    name = name_of(bare(body))
    rules = rewriter.library.definitions(name.stem) if name else []
    if parameters := next((rule.parameters for rule in rules if rule.parameters), None):
        return parameters[0]
    present = stems_in(body).union(*map(rewriter.library.reach, rules))
    options = [text for text in customs.in_order("variables") if text in present]
    if not options and name and not rules and len(node.args) == 2 and not place.needed:
        rewriter.reading.leave_open(messages.NO_VARIABLE)
        return None
    if not options:
        raise Unreadable(messages.NO_VARIABLE)
    variable = rewriter.reading.choose("variable", "", options)
    rewriter.reading.assume(messages.BY_VARIABLE.format(variable))
    rewriter.reading.leave_open(messages.GUESSED_VARIABLE)
    return letter(variable)


def evaluated(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """A bar with `x = a` at its foot, or with two limits."""
    body, lower, upper = node.args
    variable = lower.args[0] if lower.kind == "relation" and lower.text == "=" else None
    if variable is None:
        free = sorted({name.text for name in names_in(body) if not name.indices} - stems_in(lower, upper) - {"e"})
        options = [text for text in ("x", "t", "y", "u", "z", r"\theta") if text in free]
        variable = letter(rewriter.reading.choose("variable", "bar", options)) if options and upper != EMPTY else None
    name = name_of(variable) if variable else None
    if variable is None or name is None:
        return None
    inner = replace(place, kept=place.kept | {name.text}, needed=place.needed | {name.stem})
    body = rewriter.visit(body, inner)
    if upper == EMPTY and name.stem not in stems_in(body):
        return None  # the body depends on the variable in a way that it does not show
    points = [point.args[1] if point.kind == "relation" else point for point in (upper, lower) if point != EMPTY]
    values = [bracketed(_at(rewriter, body, variable, rewriter.visit(point, place))) for point in points]
    return values[0] if len(values) == 1 else bracketed(Node("add", (values[0], Node("neg", (values[1],)))))


def _at(rewriter: "Rewriter", node: Node, variable: Node, point: Node) -> Node:
    if r"\infty" in stems_in(point):
        return Node("big", (Node("relation", (variable, point), r"\to"), EMPTY, node), r"\lim")
    if node.kind == "derivative" and without_fonts(variable) in map(without_fonts, node.args[1:]):
        increment = rewriter.increment("u")
        body = _at(rewriter, node.args[0], variable, joined("add", [operand(point), increment]))
        return node.with_args(
            body, *(increment if without_fonts(each) == without_fonts(variable) else each for each in node.args[1:])
        )
    if any(part.kind == "derivative" for part in walk(node)):
        return node.with_args(*(_at(rewriter, arg, variable, point) for arg in node.args))
    return substituted(node, {variable: point}, entries=frozenset([without_fonts(variable)]))
