"""Applies the document's own equations to a statement, as far as the reading says.

A definition is unfolded when the reading asks for it, and always where leaving it would hide a dependence: under a
derivative by a symbol that it uses, or in a function that is taken at another argument. Any other equation is applied
only at the one place that the reading names.
"""

from collections.abc import Sequence
from dataclasses import replace

from derive import messages
from derive.elaborate import dots
from derive.elaborate.customary import with_customs
from derive.elaborate.dependence import array_of, dependence_in, has_derivative, named_derivatives
from derive.elaborate.domains import heed_bounds
from derive.elaborate.equations import by_equation
from derive.elaborate.increments import derivative, evaluated, pulled_back, renamed
from derive.elaborate.inverses import has_inverse, inverted
from derive.elaborate.library import INCREMENT, NAMED, Library, Surroundings
from derive.elaborate.reading import Choice, Reading, Unreadable
from derive.elaborate.rules import Rule, is_recursive
from derive.elaborate.slopes import layer_letters, with_plain_derivatives
from derive.elaborate.variants import by_bayes, by_variant, with_functions_combined
from derive.resolve import customs
from derive.resolve.hypotheses import Hypothesis, Relation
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
    letter,
    name_of,
    names_in,
    operand,
    size_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bracketed, is_zero, joined, once_a_node, walk

UNFOLD, UNFOLD_NUMBERS = Choice("unfold"), Choice("unfold", "numbers")
MOST_PARTS = 3000
_DEEPEST = 100
_RECENT = 3  # sentences


class Rewriter:
    def __init__(self, reading: Reading, library: Library, sides: Sequence[Node], unknowns: frozenset[str]) -> None:
        """`unknowns` are the stems that are being solved for, whose definitions must stay folded."""
        library = library.with_layers(layer_letters(sides))
        self.reading, self.library, self.unknowns = reading, library, unknowns
        plain = with_plain_derivatives(reading, library, [library.layered(side) for side in sides])
        plain = with_customs(reading, library, with_functions_combined(library, plain))
        self._plain, sides = dict(zip(sides, plain, strict=True)), plain
        self.is_premise = False
        self.own: Hypothesis | None = None
        self.count = 0
        self.parts = 0
        self.shared = _parts(sides[0]) & _parts(sides[1])
        self.written = {name.key for side in sides for name in names_in(side)}
        self.stated = {name.text for side in sides[:2] for name in names_in(side)}
        self.on_both_sides = {name.key for name in names_in(sides[0])} & {name.key for name in names_in(sides[1])}
        self.shows_arrays = library.grammar.is_linear or any(map(_shows_arrays, sides))
        self._sides = sides[:2]
        self.dependence = dependence_in(self, [*sides, *named_derivatives(library, sides)])

    def rewritten(self, node: Node, *, is_premise: bool = False, own: Hypothesis | None = None) -> Node:
        """In a premise, equations are applied from left to right only, and never its `own`."""
        self.is_premise, self.own = is_premise, own
        return self.visit(self._plain.get(node, node), Surroundings())

    def visit(self, node: Node, place: Surroundings) -> Node:
        self.parts += 1
        if self.parts > MOST_PARTS or len(place.active) > _DEEPEST:
            raise Unreadable(messages.TOO_LARGE.format(MOST_PARTS))
        if node.kind in ("number", "words", "unread", "empty", "dots"):
            return node
        if (
            not (place.increments or self.dependence)
            and not self.library.bears_on(stems_in(node))
            and not (has_derivative(node) or has_inverse(node))
        ):
            return node
        name = name_of(node)
        if name and name.key in place.increments:
            inner = replace(place, increments={key: each for key, each in place.increments.items() if key != name.key})
            added = [renamed(node, stem) for stem in place.increments[name.key]]
            return bracketed(joined("add", [self.visit(node, inner), *added]))
        if (found := by_equation(self, node, place) or self._by_definition(node, place)) is not None:
            return found
        if name:
            return self._name(node, name, place)
        if node.kind == "derivative":
            return derivative(self, node, place)
        if node.kind == "evaluated" and (found := evaluated(self, node, place)):
            return found
        if is_call(node):
            return inverted(self, node, place) or self._call(node, place)
        if (found := pulled_back(self, node, place)) is not None:
            return found
        if bound := bound_variables(node):
            place = replace(place, kept=place.kept | {each.text for each in map(name_of, bound) if each})
            body = self.visit(node.args[2], replace(place, needed=place.needed | stems_in(*bound)))
            limits = node.args[:2] if node.kind == "big" else [self.visit(limit, place) for limit in node.args[:2]]
            return node.with_args(*limits, body, *node.args[3:])
        if node.kind in ("sub", "sample"):
            return node.with_args(self.visit(node.args[0], place), *node.args[1:])
        return node.with_args(*(self.visit(arg, place) for arg in node.args))

    def _name(self, node: Node, name: Name, place: Surroundings) -> Node:
        """A name that no definition matches: an entry of a defined array, the array of defined entries, a function."""
        if name.key in self.dependence and name.text not in place.kept:
            inner = replace(place, kept=place.kept | {name.text})
            return call(node, *(self.visit(variable, inner) for variable in self.dependence[name.key](name)))
        for rule in self.library.definitions(name.stem):
            head = head_name(rule.pattern)
            if head is None or rule in place.active or self._is_kept(name, place):
                continue
            if is_call(rule.pattern):
                is_wanted = (
                    name_of(rule.pattern.args[0])
                    and head.text == name.text
                    and bool(place.needed & stems_in(*rule.parameters))
                )
                if head.text == name.text and (is_wanted or self.reading.opts("use", rule.label + "bare", 1.5)):
                    return self.unfolded(rule, {}, place)
            elif name_of(rule.pattern) is None:
                continue
            elif not head.indices and name.indices and all(map(is_index_letter, name.indices)) and not name.bold:
                if self._is_wanted(rule, name, place, f"entry{name.key}") and not _is_family(self.library, name):
                    return Node("sub", (bracketed(self.unfolded(rule, {}, place)), *name.indices), span=node.span)
            elif (
                head.indices
                and not name.indices
                and set(head.indices) <= rule.variables
                and all(map(is_index_letter, head.indices))
            ):
                if len(set(head.indices)) < len(head.indices) and "diagonal" not in self.reading.scope.facts(name):
                    continue
                is_array = name.bold or self.reading.scope.is_declared(name) or head.key in self.written
                if not head.bold and (
                    self._is_wanted(rule, name, place, "whole")
                    if is_array
                    else self.reading.opts("use", rule.label + "whole", 1.2)
                ):
                    whole = array_of(list(dict.fromkeys(head.indices)), self.unfolded(rule, {}, place))
                    return Node("call", (whole,), r"\diag") if len(set(head.indices)) < len(head.indices) else whole
        return node if self._is_kept(name, place) else by_variant(self, node, place) or node

    def _call(self, node: Node, place: Surroundings) -> Node:
        head, group = node.args
        order, base = 0, head
        while base.kind == "prime":
            order, base = order + 1, base.args[0]
        is_own_name = bool(order) and any(
            rule.match(node) is not None for rule in self.library.definitions(innermost(base).text)
        )
        if order and len(group.args) == 1 and name_of(base) and not is_own_name:
            increment = self.increment("u")
            body = self.visit(call(base, bracketed(joined("add", [group.args[0], increment]))), place)
            return bracketed(Node("derivative", (body, *[increment] * order), "'", span=node.span))
        name = name_of(head)
        is_probability = name is not None and name.stem in customs.letters("probabilities")
        main, given = arguments_of(node)
        for rule in self.library.definitions(name.stem) if name and not self._is_kept(name, place) else ():
            if rule in place.active or not name:
                continue
            if (
                name_of(rule.pattern)
                and rule.match(head) is not None
                and all(map(name_of, main))
                and stems_in(*main) <= self.library.reach(rule)
            ):
                if self._is_wanted(rule, name, place):  # J was defined, and J(w) is written
                    return self.unfolded(rule, {}, place)
            elif is_call(rule.pattern) and not is_probability and (given or arguments_of(rule.pattern)[1]):
                shorter = replace(
                    rule, pattern=without_fonts(call(rule.pattern.args[0], *arguments_of(rule.pattern)[0]))
                )
                binding = shorter.match(call(head, *main)) if not (given and arguments_of(rule.pattern)[1]) else None
                if binding is not None and self._is_wanted(rule, name, place):
                    return self.unfolded(rule, binding, place)
        if name and not self._is_kept(name, place) and (found := by_variant(self, node, place)) is not None:
            return found
        if is_probability and (turned := by_bayes(self, node, place)) is not None:
            return turned
        if is_probability or (name and name.stem in MOMENTS and given):
            # The variables of a probability are told apart by their names.
            written = {
                each.text
                for item in (*(main if is_probability and (given or len(main) > 1) else ()), *given)
                if (each := name_of(item))
            }
            written |= {each.text for item in (*main, *given) if item.text == "=" and (each := name_of(item.args[0]))}
            place = replace(
                place,
                kept=place.kept
                | written - {each.text for item in main if not is_probability for each in names_in(item)},
            )
        return node.with_args(head, group.with_args(*(self.visit(item, place) for item in group.args)))

    def _is_kept(self, name: Name, place: Surroundings) -> bool:
        is_sought = name.stem in self.unknowns and (not name.indices or name.text in self.stated)
        return name.text in place.kept or name.stem in place.kept or is_sought

    def _by_definition(self, node: Node, place: Surroundings) -> Node | None:
        name = head_name(node) or (head_name(node.args[0]) if is_call(node) else None)
        if name is None or node.kind == "group" or (self._is_kept(name, place) and not is_call(node)):
            return None
        is_latest = True
        matches = [
            (rule, binding)
            for rule in self.library.definitions(name.stem)
            if (binding := rule.match(node)) is not None and not _is_other_font(self.library, rule, node)
        ]
        for rule, binding in matches[1:] if place.needed and not self.fits(matches[0][0] if matches else None) else ():
            # Under a derivative the latest is unfolded unasked, so an earlier one must be offered first.
            if rule not in place.active and self.fits(rule) and self.reading.opts("use", rule.label + latex(node), 1):
                return self.unfolded(rule, binding, place)
        for rule, binding in matches:
            if is_recursive(rule) or not is_latest:
                is_wanted = rule not in place.active[:-1] and self.reading.opts(
                    "use", rule.label + latex(node), self.cost(rule, node)
                )
                is_wanted = is_wanted and place.active.count(rule) < 2
            else:
                is_wanted = rule not in place.active and self._is_wanted(rule, name, place)
                is_latest = False
            if is_wanted and (value := self.unfolded(rule, binding, place)) is not node:
                return value
        moves = matches and (place.needed - customs.letters("indices")) & self.library.reach(matches[0][0])
        if moves and name.key not in self.dependence:
            self._stop_unrolling(name)
        return None

    def _stop_unrolling(self, name: Name) -> None:
        """A recurrence is unrolled only so far. The rest is held fixed, which a total derivative does not allow."""
        if any(part.kind == "derivative" and part.text == "d" for part in walk(self._sides[0])):
            self.reading.doubt(messages.IF_HELD_FIXED.format(name.text))
        else:
            self.reading.assume(messages.HELD_FIXED.format(name.text))

    def _is_wanted(self, rule: Rule, name: Name, place: Surroundings, suffix: str = "") -> bool:
        reading = self.reading
        if place.needed & (self.library.reach(rule) | self._dependents(rule)) - stems_in(*rule.variables) or (
            place.needed and is_call(rule.pattern) and place.needed - set("ijklmnt")
        ):
            return not self._may_be_held(rule, name, place)
        is_number = not stems_in(rule.value) - {"I"} or _lists_data(rule.value)
        if (
            is_number
            and not _lists_data(rule.value)
            and name.key in self.on_both_sides
            and reading.scope.sentences_since(rule.hypothesis) > _RECENT
        ):
            return False  # the value of an example, which a line in symbols has left behind
        if not is_zero(rule.value) and self._unfolds_all(is_number):
            return not reading.opts("keep", rule.label + suffix, 1.5 if suffix else 2.2)
        if reading.opts("use", rule.label + suffix, self.cost(rule, None) + 0.8):
            return True
        if not _lists_data(rule.value) and not is_zero(rule.value):
            reading.folded[Choice("use", rule.label + suffix)] = name
        return False

    def _unfolds_all(self, with_numbers: bool) -> bool:
        """Whether every definition is unfolded. Those that give numbers are a further choice, once one is met."""
        reading = self.reading
        if with_numbers:
            return reading.opts(*UNFOLD_NUMBERS, 0.15 if reading.option(UNFOLD) else 1.45)
        return bool(reading.option(UNFOLD_NUMBERS)) or reading.opts(*UNFOLD, 1.3)

    def _dependents(self, rule: Rule) -> frozenset[str]:
        """The variables of the unknown functions that a rule's value uses."""
        names = [name for name in names_in(rule.value) if name.key in self.dependence]
        return stems_in(*(variable for name in names for variable in self.dependence[name.key](name)))

    def _may_be_held(self, rule: Rule, name: Name, place: Surroundings) -> bool:
        """Whether a defined symbol is kept constant under a derivative, as the data of a model are."""
        reading = self.reading
        if is_call(rule.pattern):
            return False
        if held := reading.scope.trait(name, "held"):
            reading.cite(held)
            reading.assume(messages.HELD_FIXED.format(name.text))
            return True
        is_data = name.stem in customs.letters("data")
        is_model = is_data and not stems_in(rule.value).isdisjoint(customs.letters("random") - customs.letters("data"))
        if not reading.opts("hold", name.key, 1.5 if is_data else 3, usually=is_model):
            return False
        (reading.assume if is_data else reading.doubt)(
            (messages.HELD_FIXED if is_data else messages.IF_HELD_FIXED).format(name.text)
        )
        return True

    def fits(self, rule: Rule | None) -> bool:
        """Whether the rule's value has symbols, and all of them are written in the statement."""
        keys = {name.key for name in names_in(rule.value)} if rule else set()
        return bool(keys) and keys <= self.written

    def cost(self, rule: Rule, node: Node | None) -> float:
        scope, hypothesis = self.reading.scope, rule.hypothesis
        is_carried = isinstance(hypothesis.says, Relation) and hypothesis.says.mistake is not None
        age = min(scope.time - hypothesis.time, 400) / 1000
        return (
            1.2
            + age
            + 0.3 * (not scope.is_near(hypothesis))
            + 0.5 * is_carried
            - 0.4 * self.fits(rule)
            + (node is not None and without_fonts(node) in self.shared)
        )

    def unfolded(self, rule: Rule, binding: dict[Node, Node], place: Surroundings) -> Node:
        moved = {key: value for key, value in binding.items() if key != without_fonts(value) and key in rule.parameters}
        inner = replace(place, active=(*place.active, rule))
        self.reading.cite(rule.hypothesis)
        if rule.domain is not None:
            arguments = {each: binding.get(without_fonts(each), each) for each in rule.parameters}
            integrals = [part for side in self._sides for part in _parts(side) if part.kind == "integral"]
            heed_bounds(self.reading, rule.domain, arguments, integrals, rule.pattern)
        value = rule.applied({key: each for key, each in binding.items() if key not in moved})
        if (
            value is not None and moved
        ):  # the value is unfolded in its own parameters first, then taken at the arguments
            names = {name.text for key in moved for name in names_in(key)}
            increments = {key: each for key, each in place.increments.items() if key not in names}
            value = self.visit(
                value, Surroundings(place.kept | names, place.needed | stems_in(*moved), increments, inner.active)
            )
            value = rule.applied({key: self.visit(each, place) for key, each in moved.items()}, value)
        elif value is not None:
            value = self.visit(value, inner)
        if value is not None and size_of(value) > MOST_PARTS:
            raise Unreadable(messages.TOO_LARGE.format(MOST_PARTS))
        if value is None:
            raise Unreadable(messages.OTHER_ARGUMENTS.format(latex(rule.pattern)))
        value = operand(value)
        is_named = value.kind == "group" and value.text == "(" and len(value.args) == 1 and name_of(rule.pattern)
        return Node("group", value.args, "(", NAMED, value.span) if is_named else value

    def increment(self, stem: str) -> Node:
        self.count += 1
        return letter(f"{stem}{INCREMENT}{self.count}")


@once_a_node
def _parts(node: Node) -> frozenset[Node]:
    return frozenset(map(without_fonts, walk(node)))


@once_a_node
def _shows_arrays(node: Node) -> bool:
    return any(name.bold or name.letter == "W" for name in names_in(node)) or r"\odot" in (
        part.text for part in walk(node)
    )


@once_a_node
def _lists_data(value: Node) -> bool:
    """Whether a definition only sets out the rows or entries of an array, which a step seldom needs."""
    return any(part.kind == "dots" or part.text == dots.STACK for part in walk(value))


def _is_other_font(library: Library, rule: Rule, node: Node) -> bool:
    """In `c_k = u^T \\mathbf{c}_k`, the bold letter is another symbol."""
    written = name_of(rule.hypothesis.says.left) if isinstance(rule.hypothesis.says, Relation) else None
    name = name_of(node)
    if written is None or name is None or written.bold == name.bold:
        return False
    shape = library.scope.shape(name)
    is_declared_apart = (
        shape is not None and shape[1].origin != "guessed" and shape[0].name.bold == name.bold and name.bold
    )
    return (
        bool(name.indices)
        or is_declared_apart
        or any(each.key == name.key and each.bold == name.bold for each in names_in(rule.value))
    )


def _is_family(library: Library, name: Name) -> bool:
    """Whether x_i is declared or defined in its own right, and so is no entry of x."""
    shape = library.scope.shape(name)
    is_defined = any((head := name_of(rule.pattern)) and head.covers(name) for rule in library.definitions(name.stem))
    return is_defined or bool(shape and shape[0].kind != "scalar")
