"""Probabilities of many members of one family: runs such as `x_{1:n}`, the chain rule, and independent samples."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from derive.elaborate import events
from derive.elaborate.reading import Reading
from derive.elaborate.rules import shifted
from derive.resolve import customs
from derive.resolve.declarations import number_in
from derive.resolve.hypotheses import Hypothesis
from derive.resolve.names import (
    Name,
    arguments_of,
    bound_variables,
    call,
    innermost,
    is_call,
    name_of,
    names_in,
    stems_in,
    without_fonts,
)
from derive.resolve.scope import Scope
from derive.syntax.tree import ONE, Node, bare, bracketed, parts_of, rewrite, walk

Shift = tuple[Node | None, int]  # `t - 1` is t and -1, and `3` is no letter and 3


class _Run(NamedTuple):
    base: Node
    first: Shift
    last: Shift

    @property
    def node(self) -> Node:
        return Node("sub", (self.base, Node("relation", (shifted(*self.first), shifted(*self.last)), ":")))


def conditional(head: Node, main: Sequence[Node], given: Sequence[Node]) -> Node:
    """The call `head(main | given)`."""
    halves = (Node("list", tuple(main)), Node("list", tuple(given)))
    return call(head, Node("given", halves, "|")) if given else call(head, *main)


def is_density(node: Node) -> bool:
    name = name_of(node.args[0]) if is_call(node) and node.args[1].args else None
    return name is not None and name.stem in customs.letters("probabilities")


def _place(index: Node) -> Shift | None:
    first, *rest = parts_of("add", bare(index))
    if not rest:
        return (first, 0) if first.kind == "name" else (None, int(first.text)) if first.text.isdigit() else None
    offset = number_in(rest[0])
    is_shift = len(rest) == 1 and first.kind == "name" and offset is not None and offset.denominator == 1
    return (first, int(offset or 0)) if is_shift else None


def _next(place: Shift, step: int = 1) -> Shift:
    return place[0], place[1] + step


def _run(item: Node) -> _Run | None:
    """From `x_{a:b}`, or from the one member `x_a`."""
    if item.kind not in ("sub", "sample") or len(item.args) != 2 or item.args[0].kind != "name":
        return None
    script = item.args[1]
    first, last = map(_place, script.args if script.text == ":" else (script, script))
    return _Run(without_fonts(item.args[0]), first, last) if first and last else None


def _without_dots(items: Sequence[Node]) -> list[Node]:
    """With `x_a, \\dots, x_b` as one run, unless the member before x_a shows that some are skipped."""
    found, at = list(items), 1
    while at < len(found) - 1:
        before, after = _run(found[at - 1]), _run(found[at + 1])
        if found[at].kind == "dots" and before and after and before.base == after.base:
            earlier = _run(found[at - 2]) if at > 1 else None
            skips = earlier and earlier.base == before.base and _next(earlier.last) != before.first
            if not skips and _rises(before.first, after.last):
                found[at - 1 : at + 2] = [_Run(before.base, before.first, after.last).node]
                continue
        at += 1
    return found


def _rises(first: Shift, last: Shift) -> bool:
    return first[1] < last[1] if first[0] == last[0] else last[0] is not None


def families_in_runs(items: Sequence[Node], binders: Sequence[Node]) -> frozenset[Node]:
    """Those that stand as a run somewhere, and of which no member is summed over."""
    summed = {innermost(variable).text for binder in binders for variable in bound_variables(binder)}
    runs = filter(None, map(_run, _without_dots(items)))
    return frozenset(run.base for run in runs if run.first != run.last and run.base.text not in summed)


def merged(items: Sequence[Node], families: frozenset[Node]) -> list[Node]:
    """With the members of these families as the longest runs that they make up."""
    runs = {item: run for item in items if (run := _run(item)) and run.base in families}
    longest = list(runs.values())
    while pair := next(
        (
            pair
            for pair in permutations(longest, 2)
            if pair[0].base == pair[1].base and _next(pair[0].last) == pair[1].first
        ),
        None,
    ):
        longest = [*(run for run in longest if run not in pair), pair[0]._replace(last=pair[1].last)]
    return [*(item for item in items if item not in runs), *(run.node for run in longest)]


def with_samples(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """With dots as runs, a chain of conditionals as its joint probability, and an independent sample as a product."""
    if not any(map(is_density, (part for side in sides for part in walk(side)))) or not events.follows_rules(reading):
        return list(sides)
    sides = [rewrite(rewrite(side, _with_runs), _by_chain_rule) for side in sides]
    parts = [part for side in sides for part in walk(side)]
    return [rewrite(side, lambda node: _as_product(reading, node, parts)) for side in sides]


def _with_runs(node: Node) -> Node | None:
    if not is_density(node):
        return None
    main, given = arguments_of(node)
    shorter = _without_dots(main), _without_dots(given)
    return conditional(node.args[0], *shorter) if sum(map(len, shorter)) < len(main + given) else None


def _by_chain_rule(node: Node) -> Node | None:
    """The product of each `p(x_i | x_{1:i-1})`, or the sum of their logarithms."""
    if node.kind != "big" or node.args[0].text != "=" or len(variables := bound_variables(node)) != 1:
        return None
    index, start, end, body = variables[0], _place(node.args[0].args[1]), _place(node.args[1]), bare(node.args[2])
    is_logarithm = node.text == r"\sum" and body.kind == "call" and body.text == r"\log"
    factor = bare(body.args[0]) if is_logarithm else body
    if not (start and end and is_density(factor) and (is_logarithm or node.text == r"\prod")):
        return None
    main, given = arguments_of(factor)
    moving = [item for item in given if index.text in stems_in(item)]
    own = _run(main[0]) if len(main) == 1 else None
    earlier = merged(moving, frozenset([own.base])) if own else []
    past = _run(earlier[0]) if len(earlier) == 1 else None
    if not (own and past) or own != _Run(past.base, (index, 0), (index, 0)) or past.last != (index, -1):
        return None
    if past.first[0] != start[0] or past.first[1] > start[1] or index.text in stems_in(factor.args[0]):
        return None
    known = [past._replace(last=_next(start, -1)).node] if past.first != start else []
    others = [item for item in given if item not in moving]
    whole = conditional(factor.args[0], [_Run(own.base, start, end).node], [*known, *others])
    return body.with_args(whole, *body.args[1:]) if is_logarithm else whole


def _as_product(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    """The probability of a whole sample, where the statement also has the product of those of its members."""
    if not is_density(node):
        return None
    for binder in (part for part in parts if part.kind == "big" and part.text in (r"\prod", r"\sum")):
        variables = bound_variables(binder)
        members = [part for part in walk(binder.args[2]) if is_density(part) and part.args[0] == node.args[0]]
        members = members or _members_with_laws(reading.scope, node, binder)
        for member in members if len(variables) == 1 and node not in members else ():
            if _is_sample_of(node, member, binder) and (stated := _why_independent(reading.scope, member)):
                reading.cite(stated)
                return bracketed(Node("big", (*binder.args[:2], member), r"\prod"))
    return None


def _members_with_laws(scope: Scope, whole: Node, binder: Node) -> list[Node]:
    """The density of one member, where a formula in the members stands for those of a named distribution."""
    members = (part for part in walk(binder.args[2]) if (run := _run(part)) and scope.laws(run.base.text))
    return [conditional(whole.args[0], [member], arguments_of(whole)[1]) for member in dict.fromkeys(members)]


def _is_sample_of(whole: Node, member: Node, binder: Node) -> bool:
    """Whether the one call has every value of the index where the other has one, and the same parameters."""
    index, lower = bound_variables(binder)[0], binder.args[0]
    if lower != index and (lower.text != "=" or lower.args[1] != ONE):
        return False

    def matches(ours: Node, theirs: Node) -> bool:
        if index.text not in stems_in(theirs):
            return without_fonts(ours) == without_fonts(theirs)
        own, run = _run(theirs), _run(ours)
        if own is None or own[1:] != ((index, 0), (index, 0)):
            return False
        if run:
            return (run.base, run.first, run.last) == (own.base, (None, 1), _place(binder.args[1]))
        return ours.kind == "name" and ours.text.lower() in (own.base.text.lower(), rf"\vec{{{own.base.text}}}")

    (main, given), (own_main, own_given) = arguments_of(whole), arguments_of(member)
    if not all(index.text in stems_in(item) for item in own_main):
        return False
    if len(main) == 1 and main[0].text in ("D", r"\mathcal{D}"):
        main = own_main = ()
    return (len(main), len(given)) == (len(own_main), len(own_given)) and all(
        map(matches, main + given, own_main + own_given)
    )


def _why_independent(scope: Scope, member: Node) -> Hypothesis | None:
    """What was said of the members or of their noise. It holds given the parameters, and given nothing else."""
    main, given = arguments_of(member)
    name = name_of(main[0])
    if name is None:
        return None
    shared = [each for item in given for each in names_in(item) if each.indices != name.indices]
    if not all(each.letter in customs.letters("parameters") | customs.letters("weights") for each in shared):
        return None
    parameters = (
        each for law, _ in scope.laws(name.stem) for item in law.parameters + law.given for each in names_in(item)
    )
    if any(scope.laws(each.stem) and each.stem not in stems_in(*given) for each in parameters):
        return None
    noise = [
        each
        for says, _ in scope.definitions(name.stem)
        if name.stem not in stems_in(says.right)
        for each in names_in(says.right)
        if each.stem in customs.letters("noise")
    ]
    return next(filter(None, (_is_independent(scope, each) for each in (name, *noise[:1]))), None)


def _is_independent(scope: Scope, name: Name) -> Hypothesis | None:
    """The members of a family may only be uncorrelated, unless they are draws from a distribution."""
    for each in (name, Name(name.stem), Name(name.stem.upper()), replace(name, stem=name.stem.upper())):
        stated = scope.trait(each, "independent")
        if stated and scope.is_near(stated) and (scope.trait(each, "identical") or scope.laws(each.stem)):
            return stated
    return None


def independence(scope: Scope, names: Sequence[Name]) -> Hypothesis | None:
    """The statement that these are independent: two variables, or distinct members of one family."""
    if len({name.stem.upper() for name in names}) == 1:
        numbers = {name.indices for name in names if len(name.indices) == 1 and name.indices[0].kind == "number"}
        return _is_independent(scope, names[0]) if len(numbers) == len(names) else None
    if len(names) != 2:
        return None  # three may be independent only in pairs
    first, second = (name.stem for name in names)
    return scope.are_independent(first, second) or scope.are_independent(first.upper(), second.upper())
