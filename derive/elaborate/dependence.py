"""Which of a statement's names are unknown functions of which others, as its derivatives show."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, product
from typing import TYPE_CHECKING

from derive import messages
from derive.elaborate import dots
from derive.elaborate.library import Library
from derive.elaborate.reading import MOMENTS_USED, Reading
from derive.elaborate.rules import is_recursive
from derive.resolve import customs
from derive.resolve.declarations import node_of
from derive.resolve.hypotheses import DependsOn
from derive.resolve.names import (
    MOMENTS,
    Name,
    bound_variables,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    is_moment,
    letter,
    name_of,
    names_in,
    stems_in,
    substituted,
    without_fonts,
)
from derive.resolve.shaping import shaped
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, bracketed, once_a_node, rewrite, walk

if TYPE_CHECKING:
    from derive.elaborate.rewriting import Rewriter

_Edges = dict[str, dict[str, tuple[Name, Node]]]  # by the keys of a name and of a variable that it is differentiated by
_SPARE_INDICES = ("s", r"\ell", "l", "k", "a", "b", "c", "u", "v")


@once_a_node
def has_derivative(node: Node) -> bool:
    return node.kind in ("derivative", "prime", "evaluated") or any(map(has_derivative, node.args))


def _arguments(
    variables: Sequence[tuple[Name, Node]], spare: Sequence[str], layers: frozenset[str], name: Name
) -> list[Node]:
    """The arguments of one occurrence of a dependent name. An index that it lacks stands for a whole array or layer."""
    found = []
    unused = [text for text in spare if text not in stems_in(*name.indices)]
    for written, variable in variables:
        by = name_of(variable)
        others = [
            index
            for index in (by.indices if by else ())
            if index not in written.indices and is_index_letter(index) and index.text not in layers
        ]
        moved = {
            ours: theirs
            for ours, theirs in zip(written.indices, name.indices, strict=False)
            if ours.kind == "name" and ours != theirs
        }
        fresh = {index: letter(text) for index, text in zip(others[:2], unused, strict=False)}
        found.append(array_of(list(fresh.values()), substituted(variable, moved | fresh)))
    return found


def array_of(indices: Sequence[Node], entry: Node) -> Node:
    if len(indices) == 2:
        entry = Node("transpose", (bracketed(dots.stack(indices[1], entry)),), "T")
    return bracketed(dots.stack(indices[0], entry)) if indices else entry


def named_derivatives(library: Library, sides: Sequence[Node]) -> list[Node]:
    """The derivatives that a statement with one of its own has names for, as delta is for dL/dz."""
    stems = stems_in(*sides) if any(map(has_derivative, sides)) else ()
    values = (bare(rule.value) for stem in sorted(stems) for rule in library.definitions(stem)[:1])
    return [value for value in values if value.kind == "derivative"]


def dependence_in(rewriter: "Rewriter", sides: Sequence[Node]) -> dict[str, partial[list[Node]]]:
    """A name that is differentiated, with no definition that says how, is an unknown function of the variable.

    Where L is differentiated by z and by w, and z depends on w, L is taken to depend on w through z alone.
    """
    edges: _Edges = {}
    carried = _differentiated(sides[0]) & _differentiated(sides[1])
    for part in (part for side in sides if has_derivative(side) for part in walk(side) if part.kind == "derivative"):
        for name, variable in product(_dependent_names(rewriter, part), part.args[1:]):
            variable = bare(variable.args[0] if variable.kind == "transpose" else variable)
            by = name_of(variable) or next(names_in(variable), None)
            if (
                by
                and by.stem != name.stem
                and not _is_defined_by(rewriter, name, by.stem, with_recurrences=name.key not in carried)
                and not _is_constant(rewriter, name)
            ):
                known = edges.setdefault(name.key, {})
                if by.key not in known or not set(by.indices) <= set(name.indices):  # y_j by z_i: it takes all of z
                    known[by.key] = name, variable if name_of(variable) or is_call(variable) else innermost(variable)
    found = {}
    for key, variables in edges.items():
        direct = [
            (name, variable)
            for name, variable in variables.values()
            if not any(
                other is not variable and _reaches(rewriter, edges, other, next(names_in(variable)).stem)
                for _, other in variables.values()
            )
        ] or list(variables.values())
        taken = stems_in(*sides).union(
            *(
                stems_in(rule.pattern, rule.value)
                for stem in stems_in(*(each for _, each in direct))
                for rule in rewriter.library.definitions(stem)[:3]
            )
        )
        found[key] = partial(
            _arguments, direct, [text for text in _SPARE_INDICES if text not in taken], rewriter.library.layers
        )
        rewriter.reading.assume(
            messages.DEPENDS_ON.format(direct[0][0].text, ", ".join(latex(each) for _, each in direct))
        )
    return found


def _reaches(rewriter: "Rewriter", edges: _Edges, start: Node, stem: str, seen: frozenset[str] = frozenset()) -> bool:
    """Whether a name in `start` depends on the stem, through definitions or the statement's derivatives."""
    return any(
        name.key not in seen
        and (
            _is_defined_by(rewriter, name, stem)
            or any(
                stem in stems_in(further) or _reaches(rewriter, edges, further, stem, seen | {name.key})
                for _, further in edges.get(name.key, {}).values()
            )
        )
        for name in names_in(start)
    ) or (is_call(start) and stem in stems_in(start))


def _dependent_names(rewriter: "Rewriter", derivative: Node) -> list[Name]:
    """The name that is differentiated, and those in the body or its definitions that are said to depend."""
    scope, variables = rewriter.reading.scope, stems_in(*derivative.args[1:])
    applied = {name_of(part.args[0]) for part in walk(derivative.args[0]) if is_call(part)}
    members = (name for variable in derivative.args[1:] for name in names_in(variable) if name.indices)
    has_sum = any(map(bound_variables, walk(derivative)))
    means = set() if has_sum else {rf"\bar{{{name.stem}}}" for name in members}

    def is_said_to_depend(name: Name) -> bool:
        stated = (says.stems for says, each in scope.said(DependsOn, name.stem) if scope.is_near(each))
        is_mean = name.stem in means and not (scope.trait(name, "fixed") or any(scope.definitions(name.stem)))
        return is_mean or not variables.isdisjoint(chain(*stated))

    written = list(names_in(derivative.args[0]))
    values = (rule.value for name in written for rule in rewriter.library.definitions(name.stem)[:1])
    within = [name for value in values for name in names_in(value) if next(scope.said(DependsOn, name.stem), None)]
    if name := name_of(bare(derivative.args[0])):
        return [name, *filter(is_said_to_depend, within)]
    return [name for name in (*written, *within) if name not in applied and is_said_to_depend(name)]


def doubt_moving_laws(reading: Reading, sides: Sequence[Node]) -> None:
    """A derivative may be taken inside an expectation only if the law does not move with its variable."""
    moved = [list(_moving_laws(reading, side)) for side in sides if has_derivative(side)]
    if not (len(moved) == len(sides) and all(moved)):
        for law in chain(*moved):
            reading.doubt(messages.IF_LAW_IS_FIXED.format(latex(law)))


def _moving_laws(reading: Reading, side: Node) -> Iterator[Node]:
    """Each variable of a derivative that a mean within it has in its label, or in the stated law of its subject."""
    for part in (part for part in walk(side) if part.kind == "derivative"):
        for mean in filter(is_moment, walk(part.args[0])):
            laws = (says for name in names_in(mean.args[1]) for says, _ in reading.scope.laws(name.stem)[:1])
            stated = [] if reading.option(MOMENTS_USED) else [each for says in laws for each in says.parameters]
            label = [shaped(each) for each in mean.args[0].args[1:]]
            written = {without_fonts(each) for node in (*label, *stated) for each in _free_parts(node)}
            yield from (variable for variable in part.args[1:] if without_fonts(variable) in written)


def _free_parts(node: Node) -> list[Node]:
    """Its parts, but not the letter of one that has scripts: theta_old does not move with theta."""
    is_scripted = node.kind in ("sub", "sample", "sup") and name_of(node) is not None
    return [node, *(part for arg in node.args[is_scripted:] for part in _free_parts(arg))]


def with_hidden_parameters(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """The sides with `p(x)` as `p_w(x)` throughout, where it is differentiated by a w that nothing there shows."""
    hidden: dict[Node, Node] = {}
    for part in (part for side in sides if has_derivative(side) for part in walk(side) if part.kind == "derivative"):
        body, variable = part.args[:2]
        if variable.kind == "name" and variable.text not in stems_in(body):
            heads = (each.args[0] for each in walk(body) if is_call(each) and each.args[0].kind == "name")
            hidden.update({head: variable for head in heads if head.text not in MOMENTS})
    hidden = {head: variable for head, variable in hidden.items() if not any(reading.scope.definitions(head.text))}
    if not hidden or not reading.opts("parameters", "", 0.7):
        return list(sides)

    def completed(node: Node) -> Node | None:
        if not is_call(node) or node.args[0] not in hidden:
            return None
        return node.with_args(Node("sub", (node.args[0], hidden[node.args[0]])), rewrite(node.args[1], completed))

    return [rewrite(side, completed) for side in sides]


@once_a_node
def _differentiated(side: Node) -> frozenset[str]:
    """The keys of the names under a derivative."""
    bodies = (part.args[0] for part in walk(side) if part.kind == "derivative")
    return frozenset(name.key for body in bodies for name in names_in(body))


def _is_defined_by(rewriter: "Rewriter", name: Name, stem: str, *, with_recurrences: bool = True) -> bool:
    return any(
        stem in rewriter.library.reach(rule) or (is_call(rule.pattern) and stem in stems_in(rule.pattern))
        for rule in rewriter.library.definitions(name.stem)[:3]
        if (with_recurrences or not is_recursive(rule))
        and (head := head_name(rule.pattern))
        and (head.covers(name) or not head.indices or not name.indices or rule.match(node_of(name)) is not None)
    )


def _is_constant(rewriter: "Rewriter", name: Name) -> bool:
    if rewriter.reading.scope.trait(name, "fixed"):
        return True
    is_said_to_move = next(rewriter.reading.scope.said(DependsOn, name.stem), None) is not None
    return name.stem in customs.letters("data") and not is_said_to_move and rewriter.reading.opts("hold", name.key, 2.5)
