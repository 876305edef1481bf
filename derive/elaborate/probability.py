"""Probabilities and densities.

At first each is an unknown positive function of its variables. Under the rules of probability, a conditional is a ratio
of two joint ones, and a variable that the statement sums or integrates over can be summed out of any of them. That
gives the product, sum and Bayes rules. Stated independence splits a joint probability into factors.
"""

import re
from collections.abc import Callable, Iterator, Sequence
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
from derive.elaborate import binders, densities, events, samples
from derive.elaborate.context import Context, shown
from derive.elaborate.indices import scripts_of
from derive.elaborate.marginals import ANY_MEMBER, MOST_SUMMED, Summed, summed_variables
from derive.elaborate.parameters import without_parameters
from derive.elaborate.products import alike
from derive.elaborate.symbols import opaque
from derive.resolve import customs
from derive.resolve.hypotheses import IndependentGiven
from derive.resolve.names import (
    Name,
    arguments_of,
    is_call,
    name_of,
    names_in,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare

_POSITIVE = facts.closure(["positive"])
_LESS = {"<": False, r"\le": False, ">": True, r"\ge": True}
_OF_PREDICTORS = {"D", r"\mathcal{D}", "w", "W"}  # `f(x; D)` is a fitted function, and no density
_TWO_VALUES = ({"0", "1"}, {"-1", "1"}, {"t", "f"}, {"T", "F"}, {"true", "false"}, {"yes", "no"})


class _Event(NamedTuple):
    """One variable at one value."""

    variable: str  # its letter and the form of its scripts, the same for x_1 and x_t
    written: str
    args: tuple[Term, ...]
    stem: str = ""
    subject: Name | None = None  # the one random variable that it is about


def is_probability(ctx: Context, name: Name, node: Node) -> bool:
    if name.stem not in customs.letters("probabilities") and name.stem != "Q":
        return False
    main, given = arguments_of(node)
    if name.stem == "f" and given and node.args[1].args[0].text == ";" and stems_in(*given) <= _OF_PREDICTORS:
        return False
    if name.stem in ("p", "P", "q", "Q") or given or any(item.kind == "relation" for item in main):
        return True
    if name.indices:
        return events.names_its_variables(name, node)
    conditionals = (other for other in _calls(ctx, name) if other.args[1].args[0].text == "|")
    return set(main) <= {item for other in conditionals for items in arguments_of(other) for item in items}


def probability(ctx: Context, name: Name, node: Node) -> Term:
    stem = "p" if name.stem == "P" and ctx.reading.opts("probability", "one letter", 2) else name.stem
    ctx.reading.leave_open(messages.PROBABILITIES_MAY_BE_TIED)
    main, given = _main_events(ctx, node), arguments_of(node)[1]
    if name.text == "P" and [item.text for item in main] == [r"\Omega"] and not given:
        return t.UNIT
    if not given and (known := _of_normal_variable(ctx, main)) is not None:
        return known
    conditions = list(events.expansion(given))
    if events.follows_rules(ctx.reading) or len(conditions) != 1:
        return _by_rules(ctx, name, node, stem)
    text, scripts = scripts_of(ctx, replace(name, stem=stem))
    known_events = _all_events(ctx, sorted(conditions[0], key=latex))
    return _weighted(ctx, main, lambda items: _conditional(text, scripts, _all_events(ctx, items), known_events))


def _main_events(ctx: Context, node: Node) -> tuple[Node, ...]:
    """With `|X| < c` as an interval, where the statement has an interval or Phi to compare it with."""
    main, parts = arguments_of(node)[0], ctx.usage.parts
    has_interval = any(events.is_inequality(part) and part.args[0].kind == "relation" for part in parts)
    has_phi = any(part.text == r"\erf" for part in parts)
    return tuple(map(events.without_bars, main)) if has_interval or has_phi else main


def _by_rules(ctx: Context, name: Name, node: Node, stem: str) -> Term:
    """As a ratio of joint probabilities. `stem` names the distribution that they belong to."""
    ctx.reading.assume(messages.PROBABILITY_RULES)
    if ctx.scope.trait(name, "unnormalised"):
        ctx.reading.doubt(messages.IF_NORMALISED.format(name.text))
    calls = _calls(ctx, name)
    summed, binary = summed_variables(ctx, calls), _binary_variables(ctx, name)
    stem = "p" if _is_bayesian(ctx, name) else stem
    # f_{XY}(x, y), f_{X|Y}(x | y) and f_X(x) belong to one joint density
    own, given = without_parameters(ctx, Name(stem) if events.names_its_variables(name, node) else name, node, calls)
    text, scripts = scripts_of(ctx, replace(own, stem=stem))
    in_runs = samples.families_in_runs(_arguments(ctx, name), ctx.usage.binders)

    def joint(items: Sequence[Node]) -> Term:
        listed = _all_events(ctx, samples.merged(items, in_runs))
        return t.add(*(_joint(ctx, text, scripts, each, summed) for each in _completed(ctx, listed, binary)))

    return t.divide(_weighted(ctx, _main_events(ctx, node) + given, joint), _weighted(ctx, given, joint))


def _weighted(ctx: Context, items: Sequence[Node], measure: Callable[[Sequence[Node]], Term]) -> Term:
    """The measure of the items together, by inclusion and exclusion."""
    for order in events.implied_orders(items):
        ctx.reading.assume(messages.BY_CUSTOM.format(shown(order)))
    terms = (
        t.mul(t.number(count), measure(sorted(part, key=latex))) for part, count in events.expansion(items).items()
    )
    return t.add(t.zero(SCALAR), *terms)


def _conditional(text: str, scripts: list[Term], main: list[_Event], given: list[_Event]) -> Term:
    if not main:
        return t.UNIT
    return _unknown(f"{text}#{_label(main)}|{_label(given)}", scripts, [*_ordered(main), *_ordered(given)])


def _of_normal_variable(ctx: Context, main: Sequence[Node]) -> Term | None:
    """The probability of bounds on one normal variable, by the standard normal distribution function."""
    parts = events.expansion(main)
    bounds = [item for part in parts for item in part]
    if any(len(part) > 1 for part in parts) or not all(map(events.is_inequality, bounds)):
        return None
    law = densities.normal_variable(ctx, bounds)
    if law is None:
        return None
    tails = {item: densities.tail(ctx, law, _gaps(ctx, item, rescales=False)[0][1]) for item in bounds}
    found = {item: tail for item, tail in tails.items() if tail is not None}
    if len(found) < len(tails):
        return None
    return _weighted(ctx, main, lambda items: found[items[0]] if items else t.UNIT)


def _binary_variables(ctx: Context, name: Name) -> list[list[Node]]:
    """The two events of each variable that the statement has both at 1, and at 0 or -1."""
    values: dict[Node, dict[str, Node]] = {}
    items = _arguments(ctx, name)
    for item in items:
        is_alone = all(other.args[:1] == item.args[:1] for other in items)  # then it may well have more values
        if item.text == "=" and name_of(item.args[0]) and not is_alone:
            values.setdefault(without_fonts(item.args[0]), {})[_spelt(item.args[1])] = item
    found = [list(taken.values()) for taken in values.values() if taken.keys() in _TWO_VALUES]
    if ctx.scope.convention("two classes"):
        classes = {item: own for item in items if (own := name_of(item)) and own.stem in customs.letters("classes")}
        numbers = sorted(latex(index) for own in classes.values() for index in own.indices)
        found += [list(classes)] * (len(classes) == 2 and numbers in (["0", "1"], ["1", "2"]))
    found = found[:MOST_SUMMED]
    for first, second in found:
        ctx.reading.assume(messages.TWO_CLASSES.format(shown(first), shown(second)))
    return found


def _spelt(value: Node) -> str:
    return re.sub(r"\\[a-z]+|[{} ]", "", latex(value))


def _completed(ctx: Context, listed: list[_Event], binary: list[list[Node]]) -> Iterator[list[_Event]]:
    """The events with each value of the binary variables that they leave out."""
    present = {_identity(event) for event in listed}
    options = [[_events(ctx, item)[0] for item in items] for items in binary]
    missing = (each for each in options if present.isdisjoint(map(_identity, each)))
    return ([*listed, *more] for more in product(*missing))


def _calls(ctx: Context, name: Name) -> list[Node]:
    """All the statement's probabilities that belong to one distribution with those of this letter."""
    return _calls_of(ctx, *((r"\pi", "f", "p") if _is_bayesian(ctx, name) else (name.stem,)))


def _calls_of(ctx: Context, *stems: str) -> list[Node]:
    calls = (part for part in ctx.usage.parts if is_call(part) and part.args[1].args)
    return [part for part in calls if (head := name_of(part.args[0])) and head.stem in stems]


def _is_bayesian(ctx: Context, name: Name) -> bool:
    """Whether pi is the density of the parameters alone, and one other letter that of the data given them."""
    priors, others = _calls_of(ctx, r"\pi"), _calls_of(ctx, "f", "p")
    if name.stem not in (r"\pi", "f", "p") or not priors or len({each.args[0] for each in others}) != 1:
        return False
    parameters = stems_in(*(item for each in priors for item in arguments_of(each)[0]))
    data, known = (stems_in(*(item for each in others for item in arguments_of(each)[at])) for at in (0, 1))
    is_plain = all(each.args[0].kind == "name" for each in priors + others)
    return is_plain and parameters <= known & customs.letters("parameters") and parameters.isdisjoint(data)


def _arguments(ctx: Context, name: Name) -> list[Node]:
    return [item for part in _calls(ctx, name) for items in arguments_of(part) for item in items]


def _all_events(ctx: Context, items: Sequence[Node]) -> list[_Event]:
    return [event for item in items for event in _events(ctx, item)]


def _events(ctx: Context, item: Node) -> list[_Event]:
    item = bare(item)
    if item.kind == "dots":
        return [_Event("...", "...", ())]
    value, name = item, name_of(item)
    if item.kind == "relation" and item.text == "=" and name_of(item.args[0]):
        value, name = item.args[1], name_of(item.args[0])
    if name:
        text, scripts = scripts_of(ctx, name)
        variable = text.replace(name.letter, name.letter.lower(), 1).replace("'", "")
        args = (*scripts, _value(ctx, value))
        is_alone = value is item or not any(each.is_capital for each in names_in(value))
        return [_Event(variable, latex(without_fonts(item)).lower(), args, name.stem, name if is_alone else None)]
    if item.kind == "relation" and item.text in (*_LESS, "="):
        subject = events.subject_of(item)
        return [_Event(sign, latex(without_fonts(item)), (gap,), "", subject) for sign, gap in _gaps(ctx, item)]
    return [_Event("value", latex(without_fonts(item)), (_value(ctx, item),))]


def _value(ctx: Context, node: Node) -> Term:
    if node.kind in ("relation", "words", "given"):
        return opaque(ctx, node, messages.UNKNOWN_CONDITION.format(shown(node)))
    return ctx.term(node)


def _gaps(ctx: Context, node: Node, *, rescales: bool = True) -> list[tuple[str, Term]]:
    """An inequality as something that is above 0, so that moving a term across it changes nothing."""
    left, right = node.args
    earlier = _gaps(ctx, left) if left.kind == "relation" and left.text in (*_LESS, "=") else []
    left = left.args[1] if earlier else left
    one, other = alike(ctx, [(left, _value(ctx, left)), (right, _value(ctx, right))], messages.SIDES_DIFFER)
    sign = {"<": ">", r"\le": r"\ge"}.get(node.text, node.text)
    gap = t.sub(one, other) if _LESS.get(node.text, True) else t.sub(other, one)
    return [*earlier, (sign, _rescaled(ctx, gap) if rescales else gap)]


def _rescaled(ctx: Context, gap: Term) -> Term:
    """Divided by its slope in a symbol that every event has, since a positive factor changes no event."""
    bounds = list(filter(events.is_inequality, ctx.usage.parts))
    common = frozenset.intersection(*map(stems_in, bounds)) if bounds else frozenset()
    symbols = sorted(
        {
            part
            for part in t.subterms(gap)
            if part.op == "symbol" and part.is_scalar and part.name in ctx.variables
            if ctx.variables[part.name].stem in common and degree(gap, frozenset([part.name])) == 1
        },
        key=lambda part: (ctx.variables[part.name].letter not in customs.letters("random"), part.name),
    )
    if not symbols or not gap.is_scalar or not ctx.reading.opts("probability", "rescaled", 0.9):
        return gap
    one, zero = (t.rewritten(gap, {symbols[0]: value}.get) for value in (t.UNIT, t.number(0)))
    return t.divide(gap, t.apply("abs", t.sub(one, zero)))


def _ordered(listed: list[_Event]) -> list[_Event]:
    distinct = {event[:3]: event for event in listed}.values()
    return sorted(distinct, key=lambda event: (event.variable, event.written if event.stem else ""))


def _label(listed: list[_Event]) -> str:
    return ",".join(event.variable for event in _ordered(listed))


def _unknown(label: str, scripts: list[Term], listed: list[_Event]) -> Term:
    return t.symbol(label, SCALAR, _POSITIVE, [*scripts, *(arg for event in listed for arg in event.args)])


def _identity(event: _Event) -> str:
    return event.written.partition(" = ")[0].replace("'", "").replace("{", "").replace("}", "")


def _joint(ctx: Context, text: str, scripts: list[Term], listed: list[_Event], summed: dict[str, Summed]) -> Term:
    def with_event(item: Node, rest: dict[str, Summed]) -> Term:
        return _joint(ctx, text, scripts, [*listed, *_events(ctx, item)], rest)

    present = {_identity(event) for event in listed}
    present |= {each.partition(ANY_MEMBER)[0] + ANY_MEMBER for each in present if ANY_MEMBER in each}
    for key, (binder, variable, item) in summed.items():
        if key not in present:
            rest = {other: each for other, each in summed.items() if other != key}
            return binders.over(ctx, binder, [variable], partial(with_event, item, rest))
    above, below = _factors(ctx, listed)
    parts = [
        t.mul(t.UNIT, *(_unknown(f"{text}#{_label(group)}", scripts, _ordered(group)) for group in groups if group))
        for groups in (above, below)
    ]
    return t.divide(*parts) if below else parts[0]


def _factors(ctx: Context, listed: list[_Event]) -> tuple[list[list[_Event]], list[list[_Event]]]:
    """The groups of events above and below the line of a joint probability, by what was said to be independent."""
    subjects = [event.subject for event in listed if event.subject]
    if len(listed) < 2 or len(subjects) < len(listed):
        return [listed], []
    if stated := samples.independence(ctx.scope, subjects):
        ctx.reading.cite(stated)
        return [[event] for event in listed], []
    by_name = {name.text.lower(): event for name, event in zip(subjects, listed, strict=True)}
    for stem in sorted({each for name in subjects for each in (name.stem, name.stem.upper())}):
        for says, hypothesis in ctx.scope.said(IndependentGiven, stem):
            first, second, *given = names = [name.text.lower() for name in (says.name, says.other, *says.given)]
            if len(names) == len(listed) and set(names) == by_name.keys() and ctx.scope.is_near(hypothesis):
                ctx.reading.cite(hypothesis)
                known = [by_name[name] for name in given]
                return [[by_name[first], *known], [by_name[second], *known]], [known]
    return [listed], []
