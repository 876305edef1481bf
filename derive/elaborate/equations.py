"""Finds where an equation that is no definition applies to a node, however its terms and factors are arranged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from derive.elaborate.increments import known_derivative
from derive.elaborate.library import Library, Surroundings
from derive.elaborate.rules import Rule
from derive.resolve import customs
from derive.resolve.hypotheses import Relation
from derive.resolve.names import (
    MOMENTS,
    bound_variables,
    innermost,
    is_call,
    is_index_letter,
    name_of,
    names_in,
    operand,
    size_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, bracketed, joined, parts_of, walk

if TYPE_CHECKING:
    from derive.elaborate.rewriting import Rewriter

_DEEPEST = 3  # rules within one another
_MOST_PICKED, _MOST_TERMS = 3, 6  # beyond these, terms are matched only in the order written


class Occurrence(NamedTuple):
    """Some of the factors or terms of a node, with those that are to stand before and after their value."""

    part: Node
    before: Sequence[Node] = ()
    after: Sequence[Node] = ()


def by_equation(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """The node with the one equation applied that the reading names for it."""
    if node.kind == "derivative" and (found := known_derivative(rewriter, node, place)) is not None:
        return found
    if node.kind == "group" or len(place.active) > _DEEPEST:
        return None
    if (spread := _spread(rewriter, node, place)) is not None:
        return spread
    for rule in _matching(rewriter.library, node):
        if not _may_apply(rewriter, rule, node, place):
            continue
        for site in _sites(node, rule.pattern):
            binding = rule.match(site.part)
            if binding is not None and rewriter.reading.opts(
                "use", rule.label + latex(site.part), rewriter.cost(rule, site.part)
            ):
                return _in_place(rewriter, node, site, rewriter.unfolded(rule, binding, place), place)
    return None


def _spread(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """`A \\sum_i c_i u_i` as `\\sum_i c_i A u_i`, where an equation gives `A u_i`."""
    if node.kind != "product" or is_call(node):
        return None
    for at, factor in enumerate(node.args[:-1]):
        name = name_of(factor)
        for rule in rewriter.library.equations(name.stem) if name else ():
            pattern = rule.pattern
            if pattern.kind != "product" or len(pattern.args) != 2 or pattern.args[0] != without_fonts(factor):
                continue
            rest = joined("product", node.args[at + 1 :])
            for after in (node.args[at + 1], rest) if _may_apply(rewriter, rule, node, place) else ():
                found = None if name_of(after) else _through(rewriter, rule, factor, after)
                if found is not None and rewriter.reading.opts("use", rule.label + "spread", rewriter.cost(rule, None)):
                    rewriter.reading.cite(rule.hypothesis)
                    tail = () if after is rest else node.args[at + 2 :]
                    product = joined("product", [*node.args[:at], bracketed(found), *tail])
                    return rewriter.visit(product, replace(place, active=(*place.active, rule)))
    return None


def _through(rewriter: "Rewriter", rule: Rule, matrix: Node, node: Node) -> Node | None:
    """The rule's value for the matrix times a combination of vectors, if it gives one for each."""
    node = bare(node)
    if name_of(node):
        binding = rule.match(Node("product", (matrix, node)))
        value = None if binding is None else rule.applied(binding)
        return operand(value) if value else None
    if node.kind in ("add", "neg"):
        terms = [term for arg in node.args if (term := _through(rewriter, rule, matrix, arg))]
        return node.with_args(*terms) if len(terms) == len(node.args) else None
    if node.kind == "big" and node.text == r"\sum":
        bound = set(bound_variables(node))
        is_free = (stems_in(*bound) - stems_in(*rule.variables)).isdisjoint(stems_in(rule.pattern, rule.value))
        body = _through(rewriter, rule, matrix, node.args[2]) if is_free and bound.isdisjoint(walk(matrix)) else None
        return node.with_args(*node.args[:2], body) if body else None
    if node.kind == "product" and not is_call(node) and all(_is_scalar(rewriter, each) for each in node.args[:-1]):
        last = _through(rewriter, rule, matrix, node.args[-1])
        return node.with_args(*node.args[:-1], bracketed(last)) if last else None
    return None


def _is_scalar(rewriter: "Rewriter", factor: Node) -> bool:
    name = name_of(factor)
    if name is None:
        return factor.kind == "number"
    shape = rewriter.reading.scope.shape(name)
    return shape[0].kind == "scalar" if shape else not (name.bold or name.is_capital)


def _matching(library: Library, node: Node) -> list[Rule]:
    """The equations that match somewhere among the node's own factors or terms."""
    found = library.matching.get(node)
    if found is None:
        rules = (rule for rule in _candidates(library, node) if rule.pattern.kind == node.kind)
        found = library.matching[node] = [
            rule for rule in rules if any(rule.match(site.part) is not None for site in _sites(node, rule.pattern))
        ]
    return found


def _candidates(library: Library, node: Node) -> list[Rule]:
    """The equations of the first letter of the node, or of each of its factors or terms."""
    if is_call(node):
        parts = [node.args[1] if innermost(node.args[0]).text in MOMENTS else node]
    else:
        parts = list(node.args) if node.kind in ("product", "add") else [node]
    stems = dict.fromkeys(name.stem for part in parts if (name := next(names_in(part), None)))
    rules = list(dict.fromkeys(rule for stem in stems for rule in library.equations(stem)))
    if node.kind == "product" and any(part.kind == "transpose" for part in node.args):
        rules += [turned for rule in rules if (turned := _transposed(rule))]
    return rules


@lru_cache(maxsize=256)
def _transposed(rule: Rule) -> Rule | None:
    """`u^T A^T = (lambda u)^T`, from `A u = lambda u`."""

    def turned(factor: Node) -> Node:
        return factor.args[0] if factor.kind == "transpose" else Node("transpose", (factor,), "T")

    if rule.pattern.kind != "product" or is_call(rule.pattern):
        return None
    pattern = joined("product", [turned(factor) for factor in reversed(rule.pattern.args)])
    value = rule.value if bare(rule.value).kind == "number" else Node("transpose", (bracketed(rule.value),), "T")
    return None if pattern == rule.pattern else replace(rule, pattern=pattern, value=value)


def _may_apply(rewriter: "Rewriter", rule: Rule, node: Node, place: Surroundings) -> bool:
    name, says = name_of(node), rule.hypothesis.says
    if rule.hypothesis is rewriter.own or any(rule.hypothesis is other.hypothesis for other in place.active):
        return False
    if rule.label.endswith("<") and (rewriter.is_premise or (name and not stems_in(rule.value).isdisjoint(MOMENTS))):
        return False
    if name and (name.text in place.kept or name.stem in rewriter.unknowns):
        return False
    # A condition holds at one point, so it cannot be differentiated. It can be summed over a free index.
    fixed = stems_in(rule.pattern, rule.value) - stems_in(*rule.variables)
    varying = place.needed - (
        customs.letters("indices") - fixed if any(map(is_index_letter, rule.variables)) else set()
    )
    return varying.isdisjoint(stems_in(node)) or not (isinstance(says, Relation) and says.role == "condition")


def _sites(node: Node, pattern: Node) -> Iterator[Occurrence]:
    """The node itself, each run of its factors that is as long as the pattern, or as many of its terms in any order."""
    count, parts = len(pattern.args), node.args
    if node.kind == "add" and count <= _MOST_PICKED and len(parts) <= _MOST_TERMS and _has_no_dots(node):
        for picked in permutations(range(len(parts)), count):
            rest = [part for at, part in enumerate(parts) if at not in picked]
            yield Occurrence(node.with_args(*(parts[at] for at in picked)), (), rest)
    elif node.kind in ("product", "add") and not is_call(node) and not is_call(pattern) and count < len(parts):
        for at in range(len(parts) - count + 1):
            yield Occurrence(node.with_args(*parts[at : at + count]), parts[:at], parts[at + count :])
    elif size_of(pattern) <= size_of(node):
        yield Occurrence(node)


def _has_no_dots(node: Node) -> bool:
    return all(part.kind != "dots" for part in node.args)


def _in_place(rewriter: "Rewriter", node: Node, site: Occurrence, value: Node, place: Surroundings) -> Node:
    before, after = (
        [rewriter.visit(joined(node.kind, list(parts)), place)] if parts else [] for parts in (site.before, site.after)
    )
    parts = [
        each for part in (*before, value, *after) for each in ([part] if is_call(part) else parts_of(node.kind, part))
    ]
    return joined(node.kind, parts) if before or after else value
