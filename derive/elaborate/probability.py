"""Probabilities and densities.

At first each is an unknown positive function of its variables. Under the rules of probability, a conditional is a ratio
of two joint ones, and a variable that the statement sums or integrates over can be summed out of any of them. That
gives the product, sum and Bayes rules. Stated independence splits a joint probability into factors.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Term
from derive.elaborate import binders
from derive.elaborate.context import Context, shown
from derive.elaborate.products import alike, square
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import opaque, scripts_of
from derive.resolve import customs
from derive.resolve.customs import Distribution
from derive.resolve.hypotheses import POINT
from derive.resolve.names import (
    Name,
    arguments_of,
    bound_variables,
    call,
    is_call,
    letter,
    name_of,
    stems_in,
    substituted,
    without_fonts,
)
from derive.resolve.shaping import shaped
from derive.syntax.parser import parse_latex
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, bracketed, parts_of, walk

_POSITIVE = facts.closure(["positive"])
_MOST_SUMMED = 4
_OPPOSITE = {r"\ge": "<", r"\le": ">", r"\ne": "="}
_LESS = {"<": False, r"\le": False, ">": True, r"\ge": True}


class _Event(NamedTuple):
    """One variable at one value."""

    variable: str  # its letter and the form of its scripts, the same for x_1 and x_t
    written: str
    args: tuple[Term, ...]
    stem: str = ""


def is_probability(ctx: Context, name: Name, node: Node) -> bool:
    if name.stem not in customs.letters("probabilities") and name.stem != "Q":
        return False
    main, given = arguments_of(node)
    return (
        name.stem in ("p", "P", "q") or bool(given) or name.stem == "Q" or any(item.kind == "relation" for item in main)
    )


def probability(ctx: Context, name: Name, node: Node) -> Term:
    if (opposite := _complement(node)) is not None:
        return t.sub(t.UNIT, probability(ctx, name, opposite))
    if (known := _by_law(ctx, node) or _of_union(node)) is not None:
        return ctx.term(known)
    main, given = ([event for item in items for event in _events(ctx, item)] for items in arguments_of(node))
    stem = "p" if name.stem == "P" and ctx.reading.opts("probability", "one letter", 2) else name.stem
    text, scripts = scripts_of(ctx, replace(name, stem=stem))
    ctx.reading.leave_open(messages.PROBABILITIES_MAY_BE_TIED)
    if not ctx.reading.opts("probability", "rules", 0.9):
        return _unknown(f"{text}#{_label(main)}|{_label(given)}", scripts, [*_ordered(main), *_ordered(given)])
    ctx.reading.assume(messages.PROBABILITY_RULES)
    if (
        name.indices
        and len(name.indices) == len(main + given)
        and all(index.kind == "name" and index.text.isupper() for index in name.indices)
    ):
        text, scripts = stem, []  # f_{XY}(x, y) and f_X(x) belong to one joint density
    summed, binary = _summed_variables(ctx, name), _binary_variables(ctx, name)
    above, below = (
        t.add(*(_joint(ctx, text, scripts, each, summed) for each in _completed(ctx, events, binary)))
        for events in (main + given, given)
    )
    return t.divide(above, below)


def _by_law(ctx: Context, node: Node) -> Node | None:
    """P(X = k), for a variable whose distribution was named."""
    main, given = arguments_of(node)
    event = bare(main[0]) if len(main) == 1 and not given else EMPTY
    name = name_of(event.args[0]) if event.kind == "relation" and event.text == "=" else None
    found = ctx.scope.mass(name) if name else None
    if found is None or not ctx.reading.opts("density", "", 0.9):
        return None
    ctx.reading.cite(found[1])
    return substituted(found[0].mass, {letter(POINT): event.args[1]})


def _of_union(node: Node) -> Node | None:
    """Inclusion and exclusion, for two events."""
    main = arguments_of(node)[0]
    event = bare(main[0]) if len(main) == 1 else EMPTY
    if event.kind != "binary" or event.text != r"\cup" or any(part.kind == "dots" for part in walk(event)):
        return None
    first, second, both = (_with_event(node, each) for each in (*event.args, event.with_text(r"\cap")))
    return bracketed(Node("add", (first, second, Node("neg", (both,)))))


def _with_event(node: Node, event: Node) -> Node:
    """The probability of another event, under the same conditions."""
    given = arguments_of(node)[1]
    return call(node.args[0], Node("given", (Node("list", (event,)), Node("list", given)), "|") if given else event)


def _complement(node: Node) -> Node | None:
    """The call for the opposite event, where this one is `a >= b`, `a != b` or `A^c`."""
    main = arguments_of(node)[0]
    event = bare(main[0]) if len(main) == 1 else EMPTY
    if event.kind == "relation" and event.text in _OPPOSITE and event.args[0].kind != "relation":
        opposite = event.with_text(_OPPOSITE[event.text])
    elif (
        event.kind == "sup"
        and event.args[1].text in ("c", "C", r"\complement")
        and (name := name_of(event.args[0]))
        and name.is_capital
    ):
        opposite = event.args[0]
    else:
        return None
    return _with_event(node, opposite)


def _binary_variables(ctx: Context, name: Name) -> list[list[Node]]:
    """The two events of each variable that the statement has both at 1, and at 0 or -1."""
    values: dict[Node, dict[str, Node]] = {}
    items = _arguments(ctx, name)
    for item in items:
        is_alone = all(other.args[:1] == item.args[:1] for other in items)  # then it may well have more values
        if item.text == "=" and name_of(item.args[0]) and not is_alone:
            values.setdefault(without_fonts(item.args[0]), {})[latex(item.args[1])] = item
    found = [list(events.values()) for events in values.values() if events.keys() in ({"0", "1"}, {"-1", "1"})][
        :_MOST_SUMMED
    ]
    for first, second in found:
        ctx.reading.assume(messages.TWO_CLASSES.format(shown(first), shown(second)))
    return found


def _completed(ctx: Context, events: list[_Event], binary: list[list[Node]]) -> Iterator[list[_Event]]:
    """The events with each value of the binary variables that they leave out."""
    present = {_identity(event) for event in events}
    options = [[_events(ctx, item)[0] for item in items] for items in binary]
    return ([*events, *more] for more in product(*(each for each in options if _identity(each[0]) not in present)))


def _arguments(ctx: Context, name: Name) -> list[Node]:
    """Of all the statement's probabilities of this letter."""
    calls = (
        part for part in ctx.usage.parts if is_call(part) and (head := name_of(part.args[0])) and head.stem == name.stem
    )
    return [item for part in calls for items in arguments_of(part) for item in items]


def _events(ctx: Context, item: Node) -> list[_Event]:
    item = bare(item)
    if item.kind in ("list", "group") or item.text in (r"\cap", r"\wedge"):
        return [event for part in item.args for event in _events(ctx, part)]
    if item.kind == "dots":
        return [_Event("...", "...", ())]
    value, name = item, name_of(item)
    if item.kind == "relation" and item.text == "=" and name_of(item.args[0]):
        value, name = item.args[1], name_of(item.args[0])
    if name:
        scripts = scripts_of(ctx, name)
        variable = scripts[0].replace(name.letter, name.letter.lower(), 1).replace("'", "")
        return [_Event(variable, latex(without_fonts(item)).lower(), (*scripts[1], _value(ctx, value)), name.stem)]
    if item.kind == "relation" and item.text in (*_LESS, "="):
        return [_Event(sign, latex(without_fonts(item)), (gap,)) for sign, gap in _gaps(ctx, item)]
    return [_Event("value", latex(without_fonts(item)), (_value(ctx, item),))]


def _value(ctx: Context, node: Node) -> Term:
    if node.kind in ("relation", "words", "given"):
        return opaque(ctx, node, messages.UNKNOWN_CONDITION.format(shown(node)))
    return ctx.term(node)


def _gaps(ctx: Context, node: Node) -> list[tuple[str, Term]]:
    """An inequality as something that is above 0, so that moving a term across it changes nothing."""
    left, right = node.args
    earlier = _gaps(ctx, left) if left.kind == "relation" and left.text in (*_LESS, "=") else []
    left = left.args[1] if earlier else left
    one, other = alike(ctx, [(left, _value(ctx, left)), (right, _value(ctx, right))], messages.SIDES_DIFFER)
    sign = {"<": ">", r"\le": r"\ge"}.get(node.text, node.text)
    gap = t.sub(one, other) if _LESS.get(node.text, True) else t.sub(other, one)
    return [*earlier, (sign, _rescaled(ctx, gap))]


def _rescaled(ctx: Context, gap: Term) -> Term:
    """Divided by its slope in a symbol that every event has, since a positive factor changes no event."""
    events = [part for part in ctx.usage.parts if part.kind == "relation" and part.text in _LESS]
    common = frozenset.intersection(*(stems_in(part) for part in events)) if events else frozenset()
    symbols = sorted(
        {
            part
            for part in t.subterms(gap)
            if part.op == "symbol" and part.is_scalar and part.data.name in ctx.variables
            if ctx.variables[part.data.name].stem in common and degree(gap, frozenset([part.data.name])) == 1
        },
        key=lambda part: (ctx.variables[part.data.name].letter not in customs.letters("random"), part.data.name),
    )
    if not symbols or not gap.is_scalar or not ctx.reading.opts("probability", "rescaled", 0.9):
        return gap
    one, zero = (t.rewritten(gap, {symbols[0]: value}.get) for value in (t.UNIT, t.number(0)))
    return t.divide(gap, t.apply("abs", t.sub(one, zero)))


def _ordered(events: list[_Event]) -> list[_Event]:
    distinct = {event[:3]: event for event in events}.values()
    return sorted(distinct, key=lambda event: (event.variable, event.written if event.stem else ""))


def _label(events: list[_Event]) -> str:
    return ",".join(event.variable for event in _ordered(events))


def _unknown(label: str, scripts: list[Term], events: list[_Event]) -> Term:
    return t.symbol(label, SCALAR, _POSITIVE, [*scripts, *(arg for event in events for arg in event.args)])


def _summed_variables(ctx: Context, name: Name) -> dict[str, tuple[Node, Node]]:
    """The variables of this letter's probabilities that a sum or an integral binds, with that binder."""
    named = {without_fonts(item.args[1] if item.kind == "relation" else item): item for item in _arguments(ctx, name)}
    found: dict[str, tuple[Node, Node]] = {}
    for binder in ctx.usage.binders:
        for variable in bound_variables(binder) if binder.kind == "integral" or binder.text == r"\sum" else ():
            if (item := named.get(without_fonts(variable))) is not None and (
                own := name_of(item.args[0] if item.kind == "relation" else item)
            ):
                found.setdefault(own.text.lower().replace("'", ""), (binder, item))
    if len(found) > _MOST_SUMMED:
        raise Unreadable(messages.TOO_MUCH_WORK)
    return found


def _identity(event: _Event) -> str:
    return event.written.partition(" = ")[0].replace("'", "").replace("{", "").replace("}", "")


def _joint(
    ctx: Context, text: str, scripts: list[Term], events: list[_Event], summed: dict[str, tuple[Node, Node]]
) -> Term:
    def with_event(item: Node, rest: dict[str, tuple[Node, Node]]) -> Term:
        return _joint(ctx, text, scripts, [*events, *_events(ctx, item)], rest)

    present = {_identity(event) for event in events}
    for key, (binder, item) in summed.items():
        if key.replace("{", "").replace("}", "") not in present:
            variable = item.args[1] if item.kind == "relation" else item
            alone = (
                binder
                if binder.kind == "integral"
                else binder.with_args(_own_range(binder, variable), *binder.args[1:])
            )
            rest = {other: each for other, each in summed.items() if other != key}
            return binders.over(ctx, alone, [variable], partial(with_event, item, rest))
    return t.mul(
        t.UNIT,
        *(_unknown(f"{text}#{_label(group)}", scripts, _ordered(group)) for group in _independent_groups(ctx, events)),
    )


def _own_range(binder: Node, variable: Node) -> Node:
    return binder.args[0] if len(parts_of("list", binder.args[0])) == 1 else variable


def _independent_groups(ctx: Context, events: list[_Event]) -> list[list[_Event]]:
    """Two events that were said to be independent, each on its own; any others together."""
    if len(events) == 2 and events[0].stem != events[1].stem:
        for first, second in ((events[0].stem, events[1].stem), (events[0].stem.upper(), events[1].stem.upper())):
            if stated := ctx.scope.are_independent(first, second):
                ctx.reading.cite(stated)
                return [[event] for event in events]
    return [events] if events else []


def density(ctx: Context, distribution: Distribution, node: Node) -> Term | None:
    """The density that `N(x | m, S)` or the like names, or None if it is not written at a point."""
    main, given = arguments_of(node)
    if len(main) != 1 or len(given) != len(distribution.parameters) or not ctx.reading.opts("density", "", 0.9):
        return None
    if distribution is customs.NORMAL:
        return _normal(ctx, main[0], *given)
    if distribution.density is None:
        return None
    values = dict(zip(map(letter, ["x", *distribution.parameters]), (*main, *given), strict=True))
    return ctx.term(substituted(shaped(parse_latex(distribution.density)), values))


def _normal(ctx: Context, point: Node, mean: Node, covariance: Node) -> Term:
    gap = t.sub(*alike(ctx, [(point, ctx.term(point)), (mean, ctx.term(mean))], messages.CANNOT_ADD))
    spread = square(ctx, covariance, ctx.term(covariance))
    if not (gap.is_scalar or gap.is_column) or spread.op == "zero":
        raise ctx.clash(messages.NOT_A_VECTOR, (point, gap))
    if spread.is_scalar:
        spread = t.mul(spread, t.eye(gap.shape[0]))
    elif not ctx.sizes.unify(spread.shape[0], gap.shape[0]):
        raise ctx.clash(messages.CANNOT_MULTIPLY, (covariance, spread), (point, gap))
    exponent = t.mul(t.neg(t.HALF), t.mul(t.transpose(gap), t.inverse(spread), gap))
    volume = t.mul(t.power(t.mul(t.number(2), t.PI), t.size(gap.shape[0])), t.det(spread))
    return t.mul(t.power(volume, t.neg(t.HALF)), t.apply("exp", exponent))
