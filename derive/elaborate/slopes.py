"""Writes out what a statement with derivatives leaves unsaid: the variable, the point, and a function's arguments."""

from collections.abc import Sequence
from functools import partial

from derive import messages
from derive.elaborate.dependence import has_derivative
from derive.elaborate.library import Library
from derive.elaborate.reading import Reading
from derive.resolve import customs
from derive.resolve.declarations import node_of
from derive.resolve.hypotheses import Relation
from derive.resolve.names import (
    MOMENTS,
    Name,
    arguments_of,
    bound_variables,
    call,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    name_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, bracketed, joined, once_a_node, rewrite, walk


@once_a_node
def _derivatives(node: Node) -> list[Node]:
    return [part for part in walk(node) if part.kind == "derivative"] if has_derivative(node) else []


def layer_letters(sides: Sequence[Node]) -> frozenset[str]:
    """The letters that are raised on a variable of a derivative. Nobody differentiates by such a power."""
    variables = (bare(variable) for side in sides for part in _derivatives(side) for variable in part.args[1:])
    raised = (each.args[1] for each in variables if each.kind == "sup" and name_of(each.args[0]))
    return frozenset(
        part.text for script in raised for part in walk(script) if is_index_letter(part) or part.text == "L"
    )


def with_plain_derivatives(reading: Reading, library: Library, sides: Sequence[Node]) -> list[Node]:
    if not any(map(has_derivative, sides)) and not any(stem.endswith("'") for stem in stems_in(*sides)):
        return list(sides)
    sides = [rewrite(side, partial(_at_its_point, reading)) for side in sides]
    return _with_arguments(reading, _with_variable(reading, library, _with_layers_apart(reading, library, sides)))


def _with_layers_apart(reading: Reading, library: Library, sides: Sequence[Node]) -> list[Node]:
    """Where an undefined L is differentiated by h_t and by h_{t+1}, each is a variable in its own right."""
    members: dict[tuple[str, str], set[Name]] = {}
    for part in (part for side in sides for part in _derivatives(side)):
        name, by = name_of(bare(part.args[0])), name_of(bare(part.args[1]))
        if name and by and name.stem != by.stem and not library.definitions(name.stem):
            members.setdefault((name.text, by.family), set()).add(by)
    shifts = {
        by.family: at
        for family in members.values()
        for by in family
        for at, index in enumerate(by.indices)
        if index.kind == "add" and len({each.indices[at] for each in family}) == 2
    }
    if not shifts or not reading.opts("parameters", "layers", 0.7):
        return list(sides)

    def apart(node: Node) -> Node | None:
        name = name_of(node)
        if name is None or name.family not in shifts:
            return None
        at = shifts[name.family]
        stem = f"{name.stem}{name.form[at]}{{({latex(name.indices[at])})}}"
        form, indices = name.form[:at] + name.form[at + 1 :], name.indices[:at] + name.indices[at + 1 :]
        return node_of(Name(stem, form, indices, name.bold))

    return [rewrite(side, apart) for side in sides]


def _at_its_point(reading: Reading, node: Node) -> Node | None:
    """`\\frac{dg}{dx}(a)` as the slope of g at a."""
    if node.kind != "product" or is_call(node):
        return None
    for at, (slope, point) in enumerate(zip(node.args, node.args[1:], strict=False)):
        if slope.kind != "derivative" or point.kind != "group" or point.text != "(" or EMPTY in slope.args:
            continue
        body, *variables = slope.args
        head = body.args[0] if is_call(body) else body
        name = name_of(head)
        is_point = len(point.args) > 1 or head_name(point.args[0]) or is_call(point.args[0])
        if not (name and is_point and (is_call(body) or name.letter in customs.letters("functions"))):
            continue
        if not reading.opts("reach", "point of a slope", 1.5, usually=True):
            return None
        if len(point.args) == len(variables) == 1 and without_fonts(variables[0]) != without_fonts(point.args[0]):
            taken = call(Node("prime", (head,)), *point.args)
        else:
            taken = bracketed(slope.with_args(call(head, *point.args), *variables))
        product = joined("product", [*node.args[:at], taken, *node.args[at + 2 :]])
        return rewrite(product, partial(_at_its_point, reading))
    return None


def _with_variable(reading: Reading, library: Library, sides: Sequence[Node]) -> list[Node]:
    """A bare `\\nabla` is by the w of a `\\nabla E(w)` in the statement, or at the head of its chain."""
    if not any(_lacks_variable(part) for side in sides for part in _derivatives(side)):
        return list(sides)
    heads = [library.grammar.settled(each.says.left) for each in library.excluded if isinstance(each.says, Relation)]
    named = {
        without_fonts(variable): variable
        for part in (part for node in (*sides, *heads) for part in _derivatives(node))
        if part.text == r"\nabla" and (variable := _variable_of(part)) and variable.kind == "name"
    }
    if len(named) != 1:
        return list(sides)
    (variable,) = named.values()
    written = stems_in(*sides)
    if variable.text not in written and not written.isdisjoint(customs.letters("variables")):
        return list(sides)  # the head hid its parameter, as p(x) does, and the statement shows it

    def completed(node: Node) -> Node | None:
        if not _lacks_variable(node):
            return None
        reading.assume(messages.BY_VARIABLE.format(variable.text))
        reading.leave_open(messages.GUESSED_VARIABLE)
        return node.with_args(rewrite(node.args[0], completed), *[variable] * (len(node.args) - 1))

    return [rewrite(side, completed) for side in sides]


def _applied(derivative: Node) -> Node | None:
    """The call that is differentiated, or whose logarithm is."""
    body = bare(derivative.args[0])
    while body.kind == "call" and body.text == r"\log":
        body = bare(body.args[0])
    return body if is_call(body) else None


def _lacks_variable(node: Node) -> bool:
    return node.kind == "derivative" and node.args[1] == EMPTY and _applied(node) is None


def _variable_of(derivative: Node) -> Node | None:
    if derivative.args[1] != EMPTY:
        return derivative.args[1]
    applied = _applied(derivative)
    arguments = applied.args[1].args if applied else ()
    return arguments[0] if len(arguments) == 1 else None


def _with_arguments(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """A function that is taken at one point only may drop its arguments: f'/f for the slope of log f(x)."""
    parts = [part for side in sides for part in walk(side)]
    points: dict[Node, set[Node]] = {}
    for part in parts:
        if is_call(part) and name_of(part.args[0]) and innermost(part).text not in MOMENTS:
            points.setdefault(part.args[0], set()).add(part)
    bound = stems_in(*(variable for part in parts for variable in bound_variables(part)))
    calls = {
        head: applied
        for head, (applied, *others) in points.items()
        if not others and innermost(head).text not in MOMENTS | bound | stems_in(applied.args[1])
    }

    def completed(node: Node) -> Node | None:
        if is_call(node):
            return node.with_args(node.args[0], rewrite(node.args[1], completed))
        if node.kind == "name" and node.text.endswith("'") and (head := node.with_text(node.text[:-1])) in calls:
            return call(Node("prime", (head,)), *sum(arguments_of(calls[head]), ()))
        return calls.get(node, node) if name_of(node) else None

    full = [rewrite(side, completed) for side in sides]
    if full == list(sides) or not reading.opts("parameters", "dropped", 0.7):
        return list(sides)
    reading.leave_open(messages.OTHER_ARGUMENTS.format(next(name.text for name in map(name_of, calls) if name)))
    return full
