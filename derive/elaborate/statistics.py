"""What statisticians write without defining it: Phi, the beta function, F_X, and values that were stated before."""

from collections.abc import Iterator, Sequence

from derive import messages
from derive.elaborate import events
from derive.elaborate.reading import Reading
from derive.elaborate.samples import conditional, is_density
from derive.resolve import customs
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    EXPECTATION,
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
from derive.resolve.scope import Scope
from derive.resolve.shaping import shaped, shaped_formula
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ONE, ZERO, Node, bare, bracketed, joined, rewrite, walk

_NORMAL_CDF = r"\frac{1 + \operatorname{erf}(\frac{a}{\sqrt{2}})}{2}"
_NORMAL_DENSITY = r"\frac{\exp(-\frac{a^2}{2})}{\sqrt{2 \pi}}"
_BETA = r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}"
_FUNCTIONS = {
    (r"\Phi", 1): _NORMAL_CDF,
    (r"\phi", 1): _NORMAL_DENSITY,
    (r"\varphi", 1): _NORMAL_DENSITY,
    ("B", 2): _BETA,
    (r"\mathcal{B}", 2): _BETA,
    (r"\mathrm{Beta}", 2): _BETA,
}
SYMBOLS = frozenset(("F", *(head for head, _ in _FUNCTIONS)))
_BINARY = ([ZERO, ONE], [Node("neg", (ONE,)), ONE])


def with_statistics(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    parts = [part for side in sides for part in walk(side)]

    def written_out(node: Node) -> Node | None:
        found = (
            _average(node)
            or _special_function(reading, node, parts)
            or _as_probability(reading, node, parts)
            or _by_cases(reading, node, parts)
        )
        return found.with_args(*(rewrite(arg, written_out) for arg in found.args)) if found else None

    sides = [rewrite(side, written_out) for side in sides]
    return [rewrite(side, lambda node: _stated_value(reading, node)) for side in sides]


def _average(node: Node) -> Node | None:
    """Angle brackets with a density below them are an expectation."""
    if node.kind != "sub" or node.args[0].kind != "inner" or len(node.args[0].args) != 1 or len(node.args) != 2:
        return None
    measure = shaped(node.args[1])
    if not (is_density(measure) or measure.text in ("p", "q")):
        return None
    return call(Node("sub", (letter(EXPECTATION), measure)), node.args[0].args[0])


def _special_function(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    """The standard normal distribution function, its density where both stand together, and Euler's beta function."""
    if not is_call(node) or node.args[0].font not in ("", r"\mathrm", "?"):
        return None
    head, (main, given) = node.args[0].text, arguments_of(node)
    source = _FUNCTIONS.get((head, len(main)))
    if source is None or given or (source is _NORMAL_DENSITY and all(part.text != r"\Phi" for part in parts)):
        return None
    if len(main) == 1 and not reading.scope.may_mean(Name(head), "normal law"):
        return None
    values = (says.right for says, _ in reading.scope.definitions(head))
    if not all(_is_usual(value, source) for value in values) or not reading.opts("density", "", 0.9):
        return None
    formula = shaped_formula(source)
    letters = [letter("a"), letter("b")][: len(main)]
    reading.assume(messages.BY_CUSTOM.format(f"{latex(call(node.args[0], *letters))} = {latex(formula)}"))
    reading.leave_open(messages.UNDEFINED_FUNCTION.format(head))
    return bracketed(substituted(formula, dict(zip(letters, main, strict=True))))


def _is_usual(definition: Node, source: str) -> bool:
    """Whether the text's own definition is one that cannot be unfolded in its place: an integral or a probability."""
    return source is not _NORMAL_DENSITY and (
        is_density(bare(definition)) or any(part.kind == "integral" for part in walk(definition))
    )


def _as_probability(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    """`F_X(a)` is `P(X <= a)`, and `f_X(a)` is `P(X = a)`, where the statement has such an event of X."""
    name = name_of(node.args[0]) if is_call(node) else None
    if (
        name is None
        or name.stem not in ("F", "f", "p")
        or len(name.indices) > 1
        or len(node.args[1].args) != 1
        or node.args[1].args[0].kind == "given"
    ):
        return None
    is_cumulative = name.stem == "F"
    if not (name.indices or (is_cumulative and not next(reading.scope.definitions("F"), None))):
        return None
    label = name_of(name.indices[0]) if name.indices else Name("X")
    for other in filter(is_density, parts):
        for item in (part for each in arguments_of(other)[0] for part in walk(each) if part.kind == "relation"):
            variable = next(
                (side for side in item.args if label and _is_draw(reading.scope, name_of(side), label)), None
            )
            is_fit = (
                events.is_inequality(item)
                if is_cumulative
                else item.text == "=" and _may_be_discrete(reading.scope, label)
            )
            if variable and is_fit and events.follows_rules(reading):
                event = Node("relation", (variable, node.args[1].args[0]), r"\le" if is_cumulative else "=")
                meant = call(other.args[0], event)
                reading.assume(messages.BY_CUSTOM.format(f"{latex(node)} = {latex(meant)}"))
                return meant
    return None


def _is_draw(scope: Scope, name: Name | None, variable: Name) -> bool:
    if name is None or not name.is_capital:
        return False
    return name == variable or (name.stem == variable.text and bool(scope.trait(name, "identical")))


def _may_be_discrete(scope: Scope, name: Name | None) -> bool:
    return name is not None and all(customs.DISTRIBUTIONS[law.family].discrete for law, _ in scope.laws(name.stem)[:1])


def _by_cases(reading: Reading, node: Node, parts: Sequence[Node]) -> Node | None:
    """A sum of probabilities over a variable with two values, which it lists or the rest of the statement shows."""
    is_open_sum = node.kind == "big" and node.text == r"\sum" and node.args[1] == EMPTY
    variables = bound_variables(node) if is_open_sum else []
    if len(variables) != 1:
        return None
    variable, lower, body = variables[0], node.args[0], node.args[2]
    items = [
        item
        for item in _arguments(walk(body))
        if variable in (item, *item.args[1:]) and item.text in ("=", variable.text)
    ]
    if not items or (own := name_of(items[0].args[0] if items[0].text == "=" else items[0])) is None:
        return None
    if lower.text == r"\in":
        values = list(lower.args[1].args) if lower.args[1].text == r"\{" else []
    elif lower == variable and all(
        customs.DISTRIBUTIONS[law.family].support == ["0", "1"] for law, _ in reading.scope.laws(own.stem)[:1]
    ):
        events_of_it = (item for item in _arguments(parts) if item.text == "=" and _is_named(item.args[0], own))
        values = sorted({item.args[1] for item in events_of_it} - {variable}, key=latex)
    else:
        return None
    if values not in _BINARY or not events.follows_rules(reading):
        return None
    cases = [Node("relation", (items[0].args[0] if items[0].text == "=" else variable, value), "=") for value in values]
    if lower == variable:
        reading.assume(messages.TWO_CLASSES.format(*map(latex, cases)))
    return bracketed(joined("add", [bracketed(_in_case(body, variable, case)) for case in cases]))


def _arguments(parts: Sequence[Node]) -> Iterator[Node]:
    return (item for part in filter(is_density, parts) for items in arguments_of(part) for item in items)


def _is_named(node: Node, name: Name) -> bool:
    own = name_of(node)
    return own is not None and own.text.lower() == name.text.lower()


def _in_case(body: Node, variable: Node, case: Node) -> Node:
    """The body at one value of the variable. Among the arguments of a probability, `x` becomes `x = 1`."""
    value = {variable: case.args[1]}

    def visit(node: Node) -> Node | None:
        if is_density(node):
            main, given = (
                [case if item == variable else substituted(item, value) for item in items]
                for items in arguments_of(node)
            )
            return conditional(node.args[0], main, given)
        return None if any(map(is_density, walk(node))) else substituted(node, value)

    return rewrite(body, visit)


def _stated_value(reading: Reading, node: Node) -> Node | None:
    """The value that was stated for the same event in other words, or one less that of the opposite event."""
    if not is_density(node) or node.args[0].text not in ("p", "P"):
        return None
    scope = reading.scope
    main, given = (events.expansion(list(map(without_fonts, items))) for items in arguments_of(node))
    for says, hypothesis in _stated_probabilities(scope):
        theirs, known = (events.expansion(list(map(without_fonts, items))) for items in arguments_of(says.left))
        is_opposite = theirs == events.complement(main) or _are_the_two_values(scope, node, says.left)
        if known != given or not (is_opposite or theirs == main):
            continue
        if not reading.opts("stated probability", "", 0.6):
            return None
        reading.cite(hypothesis)
        reading.leave_open(messages.PROBABILITIES_MAY_BE_TIED)
        return bracketed(Node("add", (ONE, Node("neg", (bracketed(says.right),)))) if is_opposite else says.right)
    return None


def _stated_probabilities(scope: Scope) -> list[tuple[Relation, Hypothesis]]:
    """Each `P(A) = 0.3` or `P(A) = a` nearby, the latest first."""
    found = [
        (says, each)
        for stem in ("p", "P")
        for says, each in (*scope.definitions(stem), *scope.relations(stem))
        if says.sign == "=" and is_call(says.left) and says.left.args[0].text == stem
        if (says.role == "definition" or each.is_sound) and says.mistake is None and scope.is_near(each)
        if name_of(says.right) or not stems_in(says.right)
    ]
    return sorted(found, key=lambda pair: -pair[1].time)


def _are_the_two_values(scope: Scope, one: Node, other: Node) -> bool:
    """Whether the events are `y = 0` and `y = 1`, of a variable that was said to have no other values."""
    items = [*arguments_of(one)[0], *arguments_of(other)[0]]
    if len(items) != 2 or any(item.text != "=" for item in items) or items[0].args[0] != items[1].args[0]:
        return False
    name, values = name_of(items[0].args[0]), sorted((item.args[1] for item in items), key=latex)
    return name is not None and any(
        values == pair and fact in scope.facts(name) for pair, fact in zip(_BINARY, ("0 or 1", "-1 or 1"), strict=True)
    )
