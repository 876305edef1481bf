"""Definitions that are used in another form than they were given in: with other arguments, scripts or powers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive import messages
from derive.elaborate.library import LIBERTY, Library, Surroundings
from derive.elaborate.rules import Binding, Rule
from derive.resolve import customs
from derive.resolve.declarations import node_of
from derive.resolve.names import (
    Name,
    arguments_of,
    call,
    is_call,
    is_index_letter,
    letter,
    name_of,
    names_in,
    stems_in,
    substituted,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, bracketed, joined, once_a_node, rewrite, walk

if TYPE_CHECKING:
    from derive.elaborate.rewriting import Rewriter

_ALL_PARAMETERS = (r"\theta", r"\Theta")
_SPREADS = (r"\sigma", "s", r"\tau", r"\hat{\sigma}")  # positive, so each is the root of its square
_LATEST = 3


def by_variant(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """The value of a name or a call that no definition matches as it stands."""
    name = name_of(node.args[0] if is_call(node) else node)
    rules = rewriter.library.definitions(name.stem) if name else []
    if name is None or any(rule.match(node) is not None for rule in rules):
        return None
    for rule in (rule for rule in rules[:_LATEST] if rule not in place.active and not rule.is_restricted):
        found = _of_call(rewriter, rule, node, name) if is_call(node) else _of_name(rewriter, rule, name)
        if (variant := next(found, None)) and rewriter.reading.opts(LIBERTY, rule.label + "variant", 0.9):
            rewriter.reading.leave_open(messages.OTHER_ARGUMENTS.format(latex(rule.pattern)))
            return rewriter.unfolded(*variant, replace(place, active=(*place.active, rule)))
    return None


def _of_call(rewriter: "Rewriter", rule: Rule, node: Node, name: Name) -> Iterator[tuple[Rule, Binding]]:
    head = name_of(rule.pattern.args[0]) if is_call(rule.pattern) else None
    if head is None:
        return
    reach = rewriter.library.reach(rule)
    scripts = set(head.indices) ^ set(name.indices)
    is_of_weights = not (head.indices and name.indices) and stems_in(*scripts) <= reach & customs.letters("weights")
    binding = rule.match(node.with_args(rule.pattern.args[0], node.args[1])) if scripts else None
    if binding is not None and name.indices and not head.indices and scripts <= set(rule.parameters):  # f_x(a, b)
        slope = Node("derivative", (bracketed(rule.value), *name.indices), r"\partial")
        if all(key == without_fonts(each) for key, each in binding.items()):
            yield replace(rule, value=slope), binding
    elif binding is not None and is_of_weights:  # h_theta(x) for h(x)
        yield rule, binding
    if head.text != name.text:
        return
    if len(rule.parameters) == 1 and rule.parameters[0].kind in ("sub", "sample"):  # f(z), from f(x_i)
        (parameter,) = rule.parameters
        rest = substituted(rule.value, {parameter: letter("")})
        whole = replace(rule, variables=frozenset([parameter]))
        if stems_in(parameter).isdisjoint(stems_in(rest)) and (binding := whole.match(node)) is not None:
            yield whole, binding
    arguments = {without_fonts(item) for item in sum(arguments_of(node), ())}
    is_density = name.stem in customs.letters("probabilities") or any(item.text == "|" for item in node.args[1].args)
    if is_density or not all(map(name_of, arguments)):
        return  # a density with fewer arguments is a marginal
    named = {each for each in arguments if each.text not in _ALL_PARAMETERS or each.text in reach}
    if named < set(rule.parameters) or (set(rule.parameters) < arguments and stems_in(*arguments) <= reach):
        yield rule, {}


def _of_name(rewriter: "Rewriter", rule: Rule, name: Name) -> Iterator[tuple[Rule, Binding]]:
    pattern = rule.pattern
    if pattern.kind == "sup" and pattern.args[1].text == "2" and name.stem in _SPREADS:
        root = replace(rule, pattern=pattern.args[0], value=Node("sqrt", (bracketed(rule.value),)))
        if (binding := root.match(node_of(name))) is not None:
            yield root, binding
    if pattern.kind == "name" and len(name.indices) == 1 and is_index_letter(name.indices[0]):  # z_i, from z = w^T x
        members = {
            letter(each.stem): node_of(member)
            for each in names_in(rule.value)
            if not each.indices
            and each.key not in rewriter.written
            and (member := replace(name, stem=each.stem, bold=each.bold)).key in rewriter.written
        }
        is_indexed = any(part in members for each in walk(rule.value) if name_of(each) for part in each.args)
        if members and not is_indexed and name.indices[0].text not in stems_in(rule.value):
            yield replace(rule, value=substituted(rule.value, members)), {}


def by_bayes(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """p(a | b) by Bayes' rule, where it is p(b | a) that the document defines."""
    head, (main, given) = node.args[0], arguments_of(node)
    if not (len(main) == len(given) == 1 and head.kind == "name"):
        return None
    reverse = call(letter(head.text), Node("given", (Node("list", given), Node("list", main)), "|"))
    rule = next((rule for rule in rewriter.library.definitions(head.text) if rule.match(reverse) is not None), None)
    if not (rule and rule not in place.active and rewriter.reading.opts("bayes", "", 0.6)):
        return None
    rewriter.reading.assume(messages.PROBABILITY_RULES)
    joint = rewriter.unfolded(rule, rule.match(reverse) or {}, place), rewriter.visit(call(head, *main), place)
    return Node("frac", (Node("product", joint), call(head, *given)))


def with_functions_combined(library: Library, sides: Sequence[Node]) -> list[Node]:
    """`(f + g)(x)` as `f(x) + g(x)`, and `(f \\circ g)(x)` as `f(g(x))`."""
    if not any(map(_has_two_brackets, sides)):
        return list(sides)
    called = {part.args[0].text for side in sides for part in walk(side) if is_call(part)}

    def is_function(node: Node) -> bool:
        defined = (is_call(rule.pattern) for rule in library.definitions(node.text))
        return node.kind == "name" and (node.text in called or any(defined))

    def at(function: Node, point: Sequence[Node]) -> Node | None:
        function = bare(function)
        if function.kind == "binary" and function.text == r"\circ":
            inner = at(function.args[1], point)
            return at(function.args[0], [inner]) if inner else None
        if function.kind in ("add", "neg"):
            terms = [term for arg in function.args if (term := at(arg, point))]
            return bracketed(function.with_args(*terms)) if len(terms) == len(function.args) else None
        return call(function, *point) if is_function(function) else None

    def combined(node: Node) -> Node | None:
        if node.kind != "product" or len(node.args) < 2 or any(each.kind != "group" for each in node.args[-2:]):
            return None
        value = at(node.args[-2], node.args[-1].args)
        return joined("product", [*node.args[:-2], value]) if value else None

    return [rewrite(side, combined) for side in sides]


@once_a_node
def _has_two_brackets(node: Node) -> bool:
    is_here = node.kind == "product" and [each.kind for each in node.args[-2:]] == ["group", "group"]
    return is_here or any(map(_has_two_brackets, node.args))
