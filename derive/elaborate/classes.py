"""The families that sums sort a sample by: the size n_j of each class, and the label y_i of each member."""

from collections.abc import Iterator

from derive import messages
from derive.algebra import facts
from derive.elaborate.context import Context
from derive.resolve.names import Name, bound_variables, is_index_letter, letter, name_of, stems_in
from derive.syntax.printer import latex
from derive.syntax.tree import Node, walk

_BINARY: dict[frozenset[str], facts.Fact] = {frozenset(("0", "1")): "0 or 1", frozenset(("-1", "1")): "-1 or 1"}


def _sums(ctx: Context) -> list[Node]:
    return [each for each in ctx.usage.binders if each.text in (r"\sum", r"\prod") and len(bound_variables(each)) == 1]


def moving_limits(ctx: Context) -> list[tuple[Name, Node]]:
    """Limits such as the n_j under a sum over j, which are no single size, each with its own sum."""
    limits = ((name_of(each.args[1]), each) for each in ctx.usage.binders if each.text in (r"\sum", r"\prod"))
    return [(name, each) for name, each in limits if name and not ctx.usage.bound.isdisjoint(stems_in(*name.indices))]


def _members(ctx: Context, variable: Node, binders: dict[str, Node]) -> Iterator[tuple[Node, Node]]:
    """Each member of these families that the variable gives a value, with the sum that its family belongs to."""
    for part in dict.fromkeys(ctx.usage.parts) if binders and not ctx.usage.has_moments else ():
        name = name_of(part)
        if name is None or name.key not in binders or name.stem in ctx.varying:
            continue
        stems = stems_in(*name.indices)
        if variable.text in stems and all(letter(stem) in ctx.bound for stem in stems):
            yield part, binders[name.key]


def counted_families(ctx: Context, variable: Node) -> list[tuple[Node, Node]]:
    """n_j is how many terms the sum up to it has."""
    binders = {name.key: each for name, each in moving_limits(ctx) if each in _sums(ctx)}
    return list(_members(ctx, variable, binders))


def _equalities(node: Node) -> Iterator[tuple[Name, Node]]:
    """Each condition such as y_i = k."""
    for part in walk(node):
        if part.kind == "relation" and part.text == "=":
            left = part.args[0].args[1] if part.args[0].text == ":" else part.args[0]
            for one, other in ((left, part.args[1]), (part.args[1], left)):
                if (name := name_of(one)) and any(map(is_index_letter, name.indices)):
                    yield name, other


def labelled_families(ctx: Context, variable: Node) -> list[tuple[Node, Node]]:
    """Where a sum over k takes the members with y_i = k in turn, each y_i is one of its values."""
    binders = {
        name.key: each
        for each in _sums(ctx)
        if each.args[0].text == "=" and each.args[1].kind in ("name", "add") and each.args[1].text != r"\infty"
        for name, value in _equalities(each.args[2])
        if value == bound_variables(each)[0] and value.text not in stems_in(*name.indices)
    }
    members = list(_members(ctx, variable, binders))
    if not members or not ctx.reading.opts("range", "classes", 1):
        return []
    for member, binder in members:
        values = rf"{latex(binder.args[0].args[1])}, \dots, {latex(binder.args[1])}"
        ctx.reading.assume(messages.BY_CUSTOM.format(rf"{latex(member)} \in \{{{values}\}}"))
    return members


def settle_binary_labels(ctx: Context) -> None:
    """Where one sum takes the members with y_i = 1 and another those with y_i = 0, there are no others."""
    values: dict[str, set[str]] = {}
    names: dict[str, Name] = {}
    for binder in ctx.usage.binders:
        for name, value in _equalities(binder.args[0]):
            values.setdefault(name.family, set()).add(latex(value))
            names[name.family] = name
    for family, found in values.items():
        fact = _BINARY.get(frozenset(found))
        if fact and not ctx.scope.facts(names[family]) and ctx.reading.opts("range", "classes", 1):
            ctx.facts[family] = facts.closure([fact])
            listed = ", ".join(sorted(found))
            ctx.reading.assume(messages.BY_CUSTOM.format(rf"{names[family].text} \in \{{{listed}\}}"))
