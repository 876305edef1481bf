"""Applies the document's own equations to a statement, as far as the reading says.

A definition is unfolded when the reading asks for it, and always where leaving it would hide a dependence: under a
derivative by a symbol that it uses, or in a function that is taken at another argument. Any other equation is applied
only at the one place that the reading names.

To differentiate by a quantity that is itself rewritten, or at a given point, an *increment* is added to it. That is a
new symbol, which the derivative is taken by and which is then set to zero.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from derive import messages
from derive.elaborate import dots
from derive.elaborate.grammar import Grammar
from derive.elaborate.reading import Choice, Reading, Unreadable
from derive.elaborate.rules import Rule, rule_from
from derive.resolve import customs
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    MOMENTS,
    Name,
    arguments_of,
    bound_variables,
    call,
    free_stems,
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
    substituted,
    without_estimate,
    without_fonts,
)
from derive.resolve.shaping import with_innermost
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, bracketed, is_zero, joined, once_a_node, parts_of, walk

INCREMENT = "#+"
MOST_PARTS = 3000
_EQUATIONS_A_LETTER = 8
_DEEPEST = 100
_RECENT = 3  # sentences


class Library:
    """The rules that are in force for one statement. They are built once, and serve all its readings."""

    def __init__(self, grammar: Grammar, excluded: frozenset[Hypothesis]) -> None:
        self.grammar, self.scope, self.excluded = grammar, grammar.scope, excluded
        self._definitions: dict[str, list[Rule]] = {}
        self._equations: dict[str, list[Rule]] = {}
        self._rules: dict[Hypothesis, list[Rule]] = {}
        self._reach: dict[Rule, frozenset[str]] = {}

    def definitions(self, stem: str) -> list[Rule]:
        """The latest first."""
        if stem not in self._definitions:
            self._definitions[stem] = [self._both_ways(*pair)[0] for pair in self.scope.definitions(stem.rstrip("'"))]
            for says, hypothesis in self.scope.definitions(stem.swapcase()) if stem in ("p", "P") else ():
                rule = self._both_ways(says, hypothesis)[0]
                if is_call(rule.pattern) and rule.pattern.args[0].kind == "name":  # p(x) and P(x) are one
                    self._definitions[stem].append(replace(rule, pattern=rule.pattern.with_args(letter(stem), rule.pattern.args[1])))
        return self._definitions[stem]

    def equations(self, stem: str) -> list[Rule]:
        """The other equations that mention the stem, in each direction whose pattern is more than a number."""
        if stem not in self._equations:
            found = [pair for pair in self.scope.relations(stem) if pair[0].sign == "=" and pair[1] not in self.excluded and not pair[0].is_identity][:_EQUATIONS_A_LETTER]
            self._equations[stem] = [
                rule for pair in found for rule in self._both_ways(*pair) if stem in stems_in(rule.pattern)
            ]
        return self._equations[stem]

    def bears_on(self, stem: str) -> bool:
        return bool(self.definitions(stem) or self.equations(stem))

    def _both_ways(self, says: Relation, hypothesis: Hypothesis) -> list[Rule]:
        if hypothesis not in self._rules:
            left, right = self.grammar.settled(says.left), self.grammar.settled(says.right)
            self._rules[hypothesis] = [
                rule_from(left, right, hypothesis, f"{hypothesis.time}>", restricted=says.restricted),
                rule_from(right, left, hypothesis, f"{hypothesis.time}<", restricted=True),
            ]
        return self._rules[hypothesis]

    def reach(self, rule: Rule) -> frozenset[str]:
        """The stems that a rule's value uses, directly or through definitions."""
        if rule not in self._reach:
            self._reach[rule] = own = free_stems(rule.value)
            further = [self.reach(other) - stems_in(*other.variables) for stem in own for other in self.definitions(stem)[:3]]
            self._reach[rule] = own.union(*further)
        return self._reach[rule]


@dataclass(frozen=True)
class _Place:
    """What surrounds the node that is being rewritten."""

    kept: frozenset[str] = frozenset()  # texts of the names that are not unfolded here
    needed: frozenset[str] = frozenset()  # stems on which no dependence may stay hidden
    increments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by key, the stems of its increments
    active: tuple[Rule, ...] = ()


class Rewriter:
    def __init__(self, reading: Reading, library: Library, sides: Sequence[Node], unknowns: frozenset[str]) -> None:
        """`unknowns` are the stems that are being solved for, whose definitions must stay folded."""
        self.reading, self.library, self.unknowns = reading, library, unknowns
        self.count = 0
        self.parts = 0
        self.shared = _parts(sides[0]) & _parts(sides[1])
        self.on_both_sides = {name.key for name in names_in(sides[0])} & {name.key for name in names_in(sides[1])}
        self.dependence = self._dependence(sides)

    def rewritten(self, node: Node, *, is_premise: bool = False) -> Node:
        """In a premise, equations are applied from left to right only."""
        self._is_premise = is_premise
        return self._visit(node, _Place())

    def _visit(self, node: Node, place: _Place) -> Node:
        self.parts += 1
        if self.parts > MOST_PARTS or len(place.active) > _DEEPEST:
            raise Unreadable(messages.TOO_LARGE.format(MOST_PARTS))
        if node.kind in ("number", "words", "unread", "empty", "dots"):
            return node
        if not (place.increments or self.dependence) and not any(map(self.library.bears_on, stems_in(node))) and not _has_derivative(node):
            return node
        name = name_of(node)
        if name and name.key in place.increments:
            inner = replace(place, increments={key: each for key, each in place.increments.items() if key != name.key})
            added = [_renamed(node, stem) for stem in place.increments[name.key]]
            return bracketed(joined("add", [self._visit(node, inner), *added]))
        if (found := self._by_equation(node, place) or self._by_definition(node, place)) is not None:
            return found
        if name:
            return self._name(node, name, place)
        if node.kind == "derivative":
            return self._derivative(node, place)
        if node.kind == "evaluated" and (found := self._evaluated(node, place)):
            return found
        if is_call(node):
            return self._call(node, place)
        if bound := bound_variables(node):
            place = replace(place, kept=place.kept | {each.text for each in map(name_of, bound) if each})
            body = self._visit(node.args[2], replace(place, needed=place.needed | stems_in(*bound)))
            limits = node.args[:2] if node.kind == "big" else [self._visit(limit, place) for limit in node.args[:2]]
            return node.with_args(*limits, body, *node.args[3:])
        if node.kind in ("sub", "sample"):
            return node.with_args(self._visit(node.args[0], place), *node.args[1:])
        return node.with_args(*(self._visit(arg, place) for arg in node.args))

    def _name(self, node: Node, name: Name, place: _Place) -> Node:
        """A name that no definition matches: an entry of a defined array, the array of defined entries, a function."""
        if name.key in self.dependence and name.text not in place.kept:
            inner = replace(place, kept=place.kept | {name.text})
            return call(node, *(self._visit(variable, inner) for variable in self.dependence[name.key](name)))
        for rule in self.library.definitions(name.stem):
            head = head_name(rule.pattern)
            if head is None or rule in place.active or self._is_kept(name, place):
                continue
            if is_call(rule.pattern):
                is_wanted = name_of(rule.pattern.args[0]) and head.text == name.text and bool(place.needed & stems_in(*rule.parameters))
                if head.text == name.text and (is_wanted or self.reading.opts("use", rule.label + "bare", 1.5)):
                    return self._unfolded(rule, {}, place)
            elif name_of(rule.pattern) is None:
                continue
            elif not head.indices and name.indices and all(map(is_index_letter, name.indices)) and not name.bold:
                if self._is_wanted(rule, name, place, f"entry{name.key}") and not _is_family(self.library, name):
                    return Node("sub", (bracketed(self._unfolded(rule, {}, place)), *name.indices), span=node.span)
            elif head.indices and not name.indices and set(head.indices) <= rule.variables and all(map(is_index_letter, head.indices)):
                if len(set(head.indices)) < len(head.indices) and "diagonal" not in self.reading.scope.facts(name):
                    continue
                is_array = name.bold or self.reading.scope.is_declared(name)
                if not head.bold and (self._is_wanted(rule, name, place, "whole") if is_array else self.reading.opts("use", rule.label + "whole", 1.2)):
                    whole = _array_of(list(dict.fromkeys(head.indices)), self._unfolded(rule, {}, place))
                    return Node("call", (whole,), r"\diag") if len(set(head.indices)) < len(head.indices) else whole
        return node

    def _call(self, node: Node, place: _Place) -> Node:
        head, group = node.args
        order, base = 0, head
        while base.kind == "prime":
            order, base = order + 1, base.args[0]
        is_own_name = bool(order) and any(rule.match(node) is not None for rule in self.library.definitions(innermost(base).text))
        if order and len(group.args) == 1 and name_of(base) and not is_own_name:
            increment = self._increment("u")
            body = self._visit(call(base, bracketed(joined("add", [group.args[0], increment]))), place)
            return bracketed(Node("derivative", (body, *[increment] * order), "'", span=node.span))
        name = name_of(head)
        is_probability = name is not None and name.stem in customs.letters("probabilities")
        main, given = arguments_of(node)
        for rule in self.library.definitions(name.stem) if name and not self._is_kept(name, place) else ():
            if rule in place.active or not name:
                continue
            if name_of(rule.pattern) and rule.match(head) is not None and all(map(name_of, main)) and stems_in(*main) <= self.library.reach(rule):
                if self._is_wanted(rule, name, place):  # J was defined, and J(w) is written
                    return self._unfolded(rule, {}, place)
            elif is_call(rule.pattern) and not is_probability and (given or arguments_of(rule.pattern)[1]):
                shorter = replace(rule, pattern=without_fonts(call(rule.pattern.args[0], *arguments_of(rule.pattern)[0])))
                binding = shorter.match(call(head, *main)) if not (given and arguments_of(rule.pattern)[1]) else None
                if binding is not None and self._is_wanted(rule, name, place):
                    return self._unfolded(rule, binding, place)
        if is_probability and (turned := self._by_bayes(node, place)) is not None:
            return turned
        if is_probability or (name and name.stem in MOMENTS and given):
            # The variables of a probability are told apart by their names.
            written = {each.text for item in (*(main if is_probability and (given or len(main) > 1) else ()), *given) if (each := name_of(item))}
            written |= {each.text for item in (*main, *given) if item.text == "=" and (each := name_of(item.args[0]))}
            place = replace(place, kept=place.kept | written - {each.text for item in main if not is_probability for each in names_in(item)})
        return node.with_args(head, group.with_args(*(self._visit(item, place) for item in group.args)))

    def _by_bayes(self, node: Node, place: _Place) -> Node | None:
        """p(a | b) by Bayes' rule, where it is p(b | a) that the document defines."""
        main, given = arguments_of(node)
        for stem in [node.args[0].text] if len(main) == len(given) == 1 and node.args[0].kind == "name" else ():
            reverse = call(letter(stem), Node("given", (Node("list", given), Node("list", main)), "|"))
            rule = next((rule for rule in self.library.definitions(stem) if rule.match(reverse) is not None), None)
            if rule and rule not in place.active and self.reading.opts("bayes", "", 0.6):
                prior, evidence = (call(node.args[0], *items) for items in (main, given))
                self.reading.assume(messages.PROBABILITY_RULES)
                return Node("frac", (Node("product", (self._unfolded(rule, rule.match(reverse) or {}, place), self._visit(prior, place))), evidence))
        return None

    def _is_kept(self, name: Name, place: _Place) -> bool:
        return name.text in place.kept or name.stem in place.kept or name.stem in self.unknowns

    def _by_definition(self, node: Node, place: _Place) -> Node | None:
        name = head_name(node) or (head_name(node.args[0]) if is_call(node) else None)
        if name is None or node.kind == "group" or (self._is_kept(name, place) and not is_call(node)):
            return None
        is_latest = True
        for rule in self.library.definitions(name.stem):
            binding = rule.match(node)
            if binding is None or _is_other_font(self.library, rule, node):
                continue
            if _is_recursive(rule) or not is_latest:
                is_wanted = rule not in place.active[:-1] and self.reading.opts("use", rule.label + latex(node), self._cost(rule, node))
                is_wanted = is_wanted and place.active.count(rule) < 2
            else:
                is_wanted = rule not in place.active and self._is_wanted(rule, name, place)
                is_latest = False
            if is_wanted and (value := self._unfolded(rule, binding, place)) is not node:
                return value
        return None

    def _is_wanted(self, rule: Rule, name: Name, place: _Place, suffix: str = "") -> bool:
        reading = self.reading
        if place.needed & (self.library.reach(rule) | self._dependents(rule)) - stems_in(*rule.variables) or (place.needed and is_call(rule.pattern) and place.needed - set("ijklmnt")):
            if not self._may_be_held(rule, name, place):
                return True
            return False
        is_number = not stems_in(rule.value) - {"I"} or _lists_data(rule.value)
        if is_number and not _lists_data(rule.value) and name.key in self.on_both_sides and reading.scope.sentences_since(rule.hypothesis) > _RECENT:
            return False  # the value of an example, which a line in symbols has left behind
        if not is_zero(rule.value):
            level = reading.choose("unfold", "", ("none", "all", "all, with numbers"), 1.3)
            if level != "none" and (not is_number or level != "all"):
                return not reading.opts("keep", rule.label + suffix, 1.5 if suffix else 2.2)
        if reading.opts("use", rule.label + suffix, self._cost(rule, None) + 0.8):
            return True
        if not _lists_data(rule.value) and not is_zero(rule.value):
            reading.folded[Choice("use", rule.label + suffix)] = name
        return False

    def _dependents(self, rule: Rule) -> frozenset[str]:
        """The variables of the unknown functions that a rule's value uses."""
        names = [name for name in names_in(rule.value) if name.key in self.dependence]
        return stems_in(*(variable for name in names for variable in self.dependence[name.key](name)))

    def _may_be_held(self, rule: Rule, name: Name, place: _Place) -> bool:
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
        (reading.assume if is_data else reading.doubt)((messages.HELD_FIXED if is_data else messages.IF_HELD_FIXED).format(name.text))
        return True

    def _cost(self, rule: Rule, node: Node | None) -> float:
        scope, hypothesis = self.reading.scope, rule.hypothesis
        is_carried = isinstance(hypothesis.says, Relation) and hypothesis.says.mistake is not None
        age = min(scope.time - hypothesis.time, 400) / 1000
        return 1.2 + age + 0.3 * (not scope.is_near(hypothesis)) + 0.5 * is_carried + (node is not None and without_fonts(node) in self.shared)

    def _unfolded(self, rule: Rule, binding: dict[Node, Node], place: _Place) -> Node:
        moved = {key: value for key, value in binding.items() if key != without_fonts(value) and key in rule.parameters}
        inner = replace(place, active=(*place.active, rule))
        self.reading.cite(rule.hypothesis)
        value = rule.applied({key: each for key, each in binding.items() if key not in moved})
        if value is not None and moved:  # the value is unfolded in its own parameters first, then taken at the arguments
            names = {name.text for key in moved for name in names_in(key)}
            increments = {key: each for key, each in place.increments.items() if key not in names}
            value = self._visit(value, _Place(place.kept | names, place.needed | stems_in(*moved), increments, inner.active))
            value = rule.applied({key: self._visit(each, place) for key, each in moved.items()}, value)
        elif value is not None:
            value = self._visit(value, inner)
        if value is not None and size_of(value) > MOST_PARTS:
            raise Unreadable(messages.TOO_LARGE.format(MOST_PARTS))
        if value is None:
            raise Unreadable(messages.OTHER_ARGUMENTS.format(latex(rule.pattern)))
        return operand(value)

    def _by_equation(self, node: Node, place: _Place) -> Node | None:
        if node.kind == "derivative" and (found := self._by_known_derivative(node, place)) is not None:
            return found
        first = next(names_in(node.args[1] if is_call(node) and innermost(node.args[0]).text in MOMENTS else node), None)
        if first is None or node.kind == "group" or len(place.active) > 3:
            return None
        for rule in self.library.equations(first.stem) if node.kind != "product" or is_call(node) else self._equations_of(node):
            if rule.pattern.kind != node.kind or any(rule.hypothesis is other.hypothesis for other in place.active):
                continue
            if rule.label.endswith("<") and (self._is_premise or (name_of(node) and not stems_in(rule.value).isdisjoint(MOMENTS))):
                continue
            if name_of(node) and (first.text in place.kept or first.stem in self.unknowns):
                continue
            if not place.needed.isdisjoint(stems_in(node)) and rule.hypothesis.says.role == "condition":  # type: ignore[union-attr]
                continue  # it holds at one point, so it cannot be differentiated
            for part, put in _places(node, rule.pattern):
                binding = rule.match(part)
                if binding is not None and self.reading.opts("use", rule.label + latex(part), self._cost(rule, part)):
                    return self._visit_around(put, self._unfolded(rule, binding, place), place)
        return None

    def _by_known_derivative(self, node: Node, place: _Place) -> Node | None:
        """What an earlier line gave for this derivative, however it was spelt there, or for each entry of it."""
        ours = _function_and_variable(node)
        for rule in self.library.equations(ours[0].stem) if ours else ():
            theirs = _function_and_variable(rule.pattern)
            if ours is None or theirs is None or theirs[0].text != ours[0].text or rule in place.active or len(rule.pattern.args) != len(node.args):
                continue
            (_, variable, point), (_, written, at) = ours, theirs
            if without_estimate(variable.stem) != without_estimate(written.stem) or is_zero(rule.value):
                continue
            value = rule.value if point is None or at is None else substituted(rule.value, {at: point}, entries=frozenset([at]))
            if len(variable.indices) == len(written.indices):
                moved = {old: new for old, new in zip(written.indices, variable.indices, strict=True) if old != new}
                value = substituted(value, moved) if all(map(is_index_letter, moved)) else None
            else:
                value = _array_of(written.indices, value) if not variable.indices and all(map(is_index_letter, written.indices)) else None
            if value is not None and self.reading.opts("use", rule.label + latex(node), self._cost(rule, None) - 0.3):
                return self._unfolded(replace(rule, value=value), {}, replace(place, active=(*place.active, rule)))
        return None

    def _equations_of(self, product: Node) -> list[Rule]:
        stems = dict.fromkeys(name.stem for factor in product.args if (name := next(names_in(factor), None)))
        return list(dict.fromkeys(rule for stem in stems for rule in self.library.equations(stem)))

    def _visit_around(self, around: tuple[Node, Sequence[Node], Sequence[Node]], value: Node, place: _Place) -> Node:
        node, before, after = around
        sides = [[self._visit(joined(node.kind, list(part)), place)] if part else [] for part in (before, after)]
        parts = [each for part in (*sides[0], value, *sides[1]) for each in (parts_of(node.kind, part) if not is_call(part) else [part])]
        return joined(node.kind, parts) if before or after else value

    def _increment(self, stem: str) -> Node:
        self.count += 1
        return letter(f"{stem}{INCREMENT}{self.count}")

    def _derivative(self, node: Node, place: _Place) -> Node:
        body, *variables = node.args
        if node.text == "'":
            return node.with_args(self._visit(body, place), *variables)
        applied = bare(body)
        while applied.kind == "call" and applied.text == r"\log":
            applied = bare(applied.args[0])
        for at, variable in enumerate(variables):
            if at and variable == node.args[1]:
                variables[at] = variables[0]
                continue
            if variable == EMPTY and not is_call(applied):
                variable = variables[at] = self._implied_variable(body)
            if is_call(applied) and (slot := self._slot(applied, variable)) is not None:
                variables[at] = self._increment("u")
                shifted = joined("add", [*parts_of("add", slot), variables[at]])
                body = substituted(body, {applied: applied.with_args(applied.args[0], substituted(applied.args[1], {slot: shifted}))})
                applied = bare(body)
            elif variable == EMPTY:
                variables[at] = arguments_of(applied)[0][0]
        inner = place
        for at, variable in enumerate(variables):
            core = bare(variable.args[0] if variable.kind == "transpose" else variable)
            name = name_of(core)
            if at and variable == node.args[1] and variables[0] != node.args[1]:
                variables[at] = variables[0]
            elif name and INCREMENT in name.stem:
                pass
            elif name and self._visit(core, place) == core:
                inner = replace(inner, kept=inner.kept | {name.text, name.stem})
            elif name:
                stem = self._increment(name.stem).text
                keys = {name.key, name.stem}
                inner = replace(inner, increments={**inner.increments, **{key: (*inner.increments.get(key, ()), stem) for key in keys}})
                variables[at] = substituted(variable, {core: _renamed(core, stem)})
                variables[at] = bare(variables[at])
            elif not name and (len(stems_in(core)) > 1 or is_call(core)):
                variables[at] = self._increment("u")
                body = substituted(body, {core: joined("add", [operand(core), variables[at]])})
            inner = replace(inner, needed=inner.needed | {each.stem for each in names_in(core)})
        return node.with_args(self._visit(body, inner), *variables)

    def _slot(self, applied: Node, variable: Node) -> Node | None:
        """The argument that a derivative is taken by, where it is a point: `\\nabla J(\\hat w)`, `\\nabla_w J(w_0)`."""
        main = arguments_of(applied)[0]
        if variable == EMPTY:
            name = name_of(main[0])
            return None if name and not name.indices and not self.library.definitions(name.stem) else main[0]
        head, name = head_name(applied.args[0]), name_of(variable)
        if head is None or name is None or name.stem in stems_in(applied.args[1]):
            return None
        for rule in self.library.definitions(head.stem):
            if without_fonts(variable) in rule.parameters and len(rule.parameters) == len(sum(arguments_of(applied), ())):
                return sum(arguments_of(applied), ())[rule.parameters.index(without_fonts(variable))]
        return next((item for item in main if (each := name_of(item)) and each.letter == name.letter), None)

    def _implied_variable(self, body: Node) -> Node:
        """What a bare `\\nabla` is by: the parameter of the function, or else a letter that usually is one."""
        name = name_of(bare(body))
        rules = self.library.definitions(name.stem) if name else []
        if parameters := next((rule.parameters for rule in rules if rule.parameters), None):
            return parameters[0]
        present = stems_in(body).union(*map(self.library.reach, rules))
        options = [text for text in customs.in_order("variables") if text in present]
        if not options:
            raise Unreadable(messages.NO_VARIABLE)
        variable = self.reading.choose("variable", "", options)
        self.reading.assume(messages.BY_VARIABLE.format(variable))
        self.reading.leave_open(messages.GUESSED_VARIABLE)
        return letter(variable)

    def _evaluated(self, node: Node, place: _Place) -> Node | None:
        """A bar with `x = a` at its foot, or with two limits."""
        body, lower, upper = node.args
        variable = lower.args[0] if lower.kind == "relation" and lower.text == "=" else None
        if variable is None:
            free = sorted({name.text for name in names_in(body) if not name.indices} - stems_in(lower, upper) - {"e"})
            options = [text for text in ("x", "t", "y", "u", "z", r"\theta") if text in free]
            variable = letter(self.reading.choose("variable", "bar", options)) if options and upper != EMPTY else None
        name = name_of(variable) if variable else None
        if variable is None or name is None:
            return None
        inner = replace(place, kept=place.kept | {name.text}, needed=place.needed | {name.stem})
        body = self._visit(body, inner)
        points = [point.args[1] if point.kind == "relation" else point for point in (upper, lower) if point != EMPTY]
        values = [bracketed(self._at(body, variable, self._visit(point, place))) for point in points]
        return values[0] if len(values) == 1 else bracketed(Node("add", (values[0], Node("neg", (values[1],)))))

    def _at(self, node: Node, variable: Node, point: Node) -> Node:
        if r"\infty" in stems_in(point):
            return Node("big", (Node("relation", (variable, point), r"\to"), EMPTY, node), r"\lim")
        if node.kind == "derivative" and without_fonts(variable) in map(without_fonts, node.args[1:]):
            increment = self._increment("u")
            body = self._at(node.args[0], variable, joined("add", [operand(point), increment]))
            return node.with_args(body, *(increment if without_fonts(each) == without_fonts(variable) else each for each in node.args[1:]))
        if any(part.kind == "derivative" for part in walk(node)):
            return node.with_args(*(self._at(arg, variable, point) for arg in node.args))
        return substituted(node, {variable: point}, entries=frozenset([without_fonts(variable)]))

    def _dependence(self, sides: Sequence[Node]) -> dict[str, partial[list[Node]]]:
        """A name that is differentiated, with no definition that says how, is an unknown function of the variable.

        Where L is differentiated by z and by w, and z depends on w, L is taken to depend on w through z alone.
        """
        edges: dict[str, dict[str, tuple[Name, Node]]] = {}
        for part in (part for side in sides if _has_derivative(side) for part in walk(side) if part.kind == "derivative"):
            name = name_of(bare(part.args[0]))
            for variable in part.args[1:] if name else ():
                variable = bare(variable.args[0] if variable.kind == "transpose" else variable)
                by = name_of(variable) or next(names_in(variable), None)
                if name and by and by.stem != name.stem and not self._is_defined_by(name, by.stem) and not self._is_constant(name):
                    edges.setdefault(name.key, {}).setdefault(by.key, (name, variable if name_of(variable) or is_call(variable) else innermost(variable)))

        def reaches(start: Node, stem: str, seen: frozenset[str] = frozenset()) -> bool:
            return any(
                name.key not in seen and (
                    self._is_defined_by(name, stem)
                    or any(stem in stems_in(further) or reaches(further, stem, seen | {name.key}) for _, further in edges.get(name.key, {}).values())
                )
                for name in names_in(start)
            ) or (is_call(start) and stem in stems_in(start))

        found = {}
        for key, variables in edges.items():
            direct = [
                (name, variable) for name, variable in variables.values()
                if not any(other is not variable and reaches(other, next(names_in(variable)).stem) for _, other in variables.values())
            ] or list(variables.values())
            found[key] = partial(_arguments, direct)
            self.reading.assume(messages.DEPENDS_ON.format(direct[0][0].text, ", ".join(latex(each) for _, each in direct)))
        return found

    def _is_defined_by(self, name: Name, stem: str) -> bool:
        return any(
            stem in self.library.reach(rule) or (is_call(rule.pattern) and stem in stems_in(rule.pattern))
            for rule in self.library.definitions(name.stem)[:3]
            if (head := head_name(rule.pattern)) and (head.covers(name) or not head.indices or not name.indices)
        )

    def _is_constant(self, name: Name) -> bool:
        if self.reading.scope.trait(name, "fixed"):
            return True
        return name.stem in customs.letters("data") and self.reading.opts("hold", name.key, 2.5)


@once_a_node
def _has_derivative(node: Node) -> bool:
    return node.kind in ("derivative", "prime", "evaluated") or any(map(_has_derivative, node.args))


def _function_and_variable(node: Node) -> tuple[Name, Name, Node | None] | None:
    """Of `\\nabla J(w)` or `\\partial J / \\partial w_j`: the function, the variable, and the point if one is written."""
    if node.kind != "derivative":
        return None
    body, variable = bare(node.args[0]), node.args[1]
    main = arguments_of(body)[0] if is_call(body) else ()
    function, by = name_of(body.args[0] if main else body), name_of(main[0] if variable == EMPTY and main else variable)
    if function is None or by is None or not all(map(name_of, main)):
        return None
    return function, by, next((without_fonts(item) for item in main if without_estimate(item.text) == without_estimate(by.stem)), None)


def _arguments(variables: Sequence[tuple[Name, Node]], name: Name) -> list[Node]:
    """The arguments of one occurrence of a dependent name. An index that it does not share stands for the whole array."""
    found = []
    for written, variable in variables:
        by = name_of(variable)
        others = [index for index in (by.indices if by else ()) if index not in written.indices and is_index_letter(index)]
        moved = {ours: theirs for ours, theirs in zip(written.indices, name.indices, strict=False) if ours.kind == "name" and ours != theirs}
        fresh = {index: letter(text) for index, text in zip(others, "ab", strict=False)}
        found.append(_array_of(list(fresh.values()), substituted(variable, moved | fresh)))
    return found


def _array_of(indices: Sequence[Node], entry: Node) -> Node:
    if len(indices) == 2:
        entry = Node("transpose", (bracketed(dots.stack(indices[1], entry)),), "T")
    return bracketed(dots.stack(indices[0], entry)) if indices else entry


def _renamed(node: Node, stem: str) -> Node:
    """The same member of another family."""
    name = name_of(node)
    renamed = Node("name", (), stem, innermost(node).font, node.span)
    return with_innermost(node, renamed) if name and name.stem == innermost(node).text else _with_indices(renamed, name)


def _with_indices(base: Node, name: Name | None) -> Node:
    return Node("sub", (base, *name.indices)) if name and name.indices else base


@once_a_node
def _parts(node: Node) -> frozenset[Node]:
    return frozenset(map(without_fonts, walk(node)))


@once_a_node
def _lists_data(value: Node) -> bool:
    """Whether a definition only sets out the rows or entries of an array, which a step seldom needs."""
    return any(part.kind == "dots" or part.text == dots.STACK for part in walk(value))


@lru_cache(maxsize=256)
def _is_recursive(rule: Rule) -> bool:
    """As a recurrence or an update is: its value names the symbol that it defines, or another member of its family."""
    head = head_name(rule.pattern)
    if head is None or (head.indices and not rule.variables and all(index.kind == "number" for index in head.indices)):
        return head is not None and any(name.text == head.text for name in names_in(rule.value))
    written = head_name(rule.hypothesis.says.left) if isinstance(rule.hypothesis.says, Relation) else None
    is_function = is_call(rule.pattern)
    called = {name.key for part in walk(rule.value) if is_call(part) and (name := name_of(part.args[0]))}
    if is_function:
        return head.key in called and (head.stem not in customs.letters("probabilities") or any(rule.match(part) is not None for part in walk(rule.value)))
    return any(name.key == head.key and name.bold == (written or name).bold for name in names_in(rule.value))


def _is_other_font(library: Library, rule: Rule, node: Node) -> bool:
    """In `c_k = u^T \\mathbf{c}_k`, the bold letter is another symbol."""
    written = name_of(rule.hypothesis.says.left) if isinstance(rule.hypothesis.says, Relation) else None
    name = name_of(node)
    if written is None or name is None or written.bold == name.bold:
        return False
    shape = library.scope.shape(name)
    is_declared_apart = shape is not None and shape[1].origin != "guessed" and shape[0].name.bold == name.bold and name.bold
    return bool(name.indices) or is_declared_apart or any(each.key == name.key and each.bold == name.bold for each in names_in(rule.value))


def _is_family(library: Library, name: Name) -> bool:
    """Whether x_i is declared or defined in its own right, and so is no entry of x."""
    shape = library.scope.shape(name)
    is_defined = any((head := name_of(rule.pattern)) and head.covers(name) for rule in library.definitions(name.stem))
    return is_defined or bool(shape and shape[0].kind != "scalar")


def _places(node: Node, pattern: Node) -> Iterator[tuple[Node, tuple[Node, Sequence[Node], Sequence[Node]]]]:
    """The node itself, or each run of its factors or terms that is as long as the pattern; with what is around it."""
    count = len(pattern.args)
    if node.kind in ("product", "add") and not is_call(node) and not is_call(pattern) and count < len(node.args):
        for at in range(len(node.args) - count + 1):
            yield node.with_args(*node.args[at : at + count]), (node, node.args[:at], node.args[at + count :])
    elif size_of(pattern) <= size_of(node):
        yield node, (node, (), ())
