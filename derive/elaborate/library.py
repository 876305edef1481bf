"""The rules that are in force for one statement, and what surrounds a node that they are applied to."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.elaborate.grammar import Grammar
from derive.elaborate.rules import Rule, rule_from
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    free_stems,
    head_name,
    is_call,
    letter,
    name_of,
    stems_in,
)
from derive.syntax.tree import Node, once_a_node, rewrite

NAMED = "named"  # the font of the bracket around the value of a defined name
INCREMENT = "#+"
LIBERTY = "liberty"  # the topic of readings that take a customary equation, or a definition at other arguments
PULLED = "pulled"  # the text of a derivative whose body is an inner product with weights that are held fixed


_EQUATIONS_A_LETTER, _MOMENTS_A_LETTER = 8, 5


class Library:
    """The rules that are in force for one statement. They are built once, and serve all its readings."""

    def __init__(self, grammar: Grammar, excluded: frozenset[Hypothesis], layers: frozenset[str] = frozenset()) -> None:
        """`layers` are the letters that number a layer, and are no power, where they are raised."""
        self.grammar, self.scope, self.excluded, self.layers = grammar, grammar.scope, excluded, layers
        self._with_layers: dict[frozenset[str], Library] = {}
        self._definitions: dict[str, list[Rule]] = {}
        self._equations: dict[str, list[Rule]] = {}
        self._rules: dict[tuple[Hypothesis, str], Rule] = {}
        self._reach: dict[Rule, frozenset[str]] = {}
        self._bearing: dict[frozenset[str], bool] = {}
        self.matching: dict[Node, list[Rule]] = {}  # for `equations` to fill in

    def with_layers(self, layers: frozenset[str]) -> "Library":
        if layers == self.layers:
            return self
        if layers not in self._with_layers:
            self._with_layers[layers] = Library(self.grammar, self.excluded, layers)
        return self._with_layers[layers]

    def layered(self, node: Node) -> Node:
        """The node with `z^{[l]}` and `z^l` as `z^{(l)}`."""

        def labelled(part: Node) -> Node | None:
            if part.kind != "sup" or not name_of(part.args[0]) or part.args[0].text == "e" or name_of(part):
                return None
            letters = stems_in(part.args[1])
            return Node("sample", part.args, span=part.span) if letters and letters <= self.layers else None

        return rewrite(_with_round_labels(node), labelled) if self.layers else _with_round_labels(node)

    def definitions(self, stem: str) -> list[Rule]:
        """The latest first."""
        if stem not in self._definitions:
            self._definitions[stem] = [self._rule(*pair) for pair in self.scope.definitions(stem.rstrip("'"))]
            for says, hypothesis in self.scope.definitions(stem.swapcase()) if stem in ("p", "P") else ():
                rule = self._rule(says, hypothesis)
                if is_call(rule.pattern) and rule.pattern.args[0].kind == "name":  # p(x) and P(x) are one
                    self._definitions[stem].append(
                        replace(rule, pattern=rule.pattern.with_args(letter(stem), rule.pattern.args[1]))
                    )
        return self._definitions[stem]

    def equations(self, stem: str) -> list[Rule]:
        """The other equations that mention the stem, in each direction whose pattern is more than a number."""
        if stem not in self._equations:
            found = [
                pair
                for pair in self.scope.relations(stem)
                if pair[0].sign == "=" and pair[1] not in self.excluded and not pair[0].is_identity
            ][:_EQUATIONS_A_LETTER]
            found += [pair for pair in self.scope.moments(stem) if pair not in found and pair[1] not in self.excluded][
                :_MOMENTS_A_LETTER
            ]
            rules = [self._rule(*pair, way) for pair in found for way in "><"]
            rules += [self._rule(*pair) for pair in self._within_chains if stem in stems_in(pair[0].left)]
            self._equations[stem] = [rule for rule in rules if stem in stems_in(rule.pattern)]
        return self._equations[stem]

    @cached_property
    def _within_chains(self) -> list[tuple[Relation, Hypothesis]]:
        """The `f(x) = c` of each unverified chain `a = f(x) = c`, of which the store has only `a = c`."""
        found = []
        recorded = self.scope.store.by_stem.get((Relation, ""), [])
        for says, hypothesis in self.scope.relations():
            if hypothesis.origin != "written" or says.sign != "=" or hypothesis in self.excluded:
                continue
            at = bisect_left(recorded, hypothesis.time, key=lambda each: each.time)
            before = recorded[at - 1].says if at else None
            if not isinstance(before, Relation) or before.sign != "=":
                continue
            member = before.right if before.left is says.left else before.left if before.right is says.left else None
            if member is not None and head_name(member):
                own = replace(says, left=member, role="claim")
                found.append((own, replace(hypothesis, says=own)))
        return found

    def bears_on(self, stems: frozenset[str]) -> bool:
        """Whether any rule speaks of one of the stems."""
        found = self._bearing.get(stems)
        if found is None:
            found = self._bearing[stems] = any(self.definitions(stem) or self.equations(stem) for stem in sorted(stems))
        return found

    def _rule(self, says: Relation, hypothesis: Hypothesis, way: str = ">") -> Rule:
        """The equation from left to right, or with "<" from right to left."""
        if (hypothesis, way) not in self._rules:
            left, right = (self.layered(self.grammar.settled(side)) for side in (says.left, says.right))
            sides = (left, right) if way == ">" else (right, left)
            is_restricted = says.restricted if way == ">" else not _is_general(says, right)
            self._rules[hypothesis, way] = rule_from(
                *sides, hypothesis, f"{hypothesis.time}{way}", restricted=is_restricted
            )
        return self._rules[hypothesis, way]

    def reach(self, rule: Rule) -> frozenset[str]:
        """The stems that a rule's value uses, directly or through definitions."""
        if rule not in self._reach:
            self._reach[rule] = own = free_stems(rule.value)
            further = [
                self.reach(other) - stems_in(*other.variables) for stem in own for other in self.definitions(stem)[:3]
            ]
            self._reach[rule] = own.union(*further)
        return self._reach[rule]


def _is_general(says: Relation, right: Node) -> bool:
    """Whether the right side names what the left gives at every index or argument. `x = g(x)` is of one point."""
    is_of_a_point = says.role != "claim" and is_call(right) and len(right.args[1].args) == 1
    return head_name(right) is not None and not (says.restricted or is_of_a_point)


@once_a_node
def _with_round_labels(node: Node) -> Node:
    args = [_with_round_labels(arg) for arg in node.args]
    if node.kind == "sup" and args[1].kind == "group" and name_of(node):
        return Node("sample", (args[0], *args[1].args), span=node.span)
    return node.with_args(*args)


@dataclass(frozen=True)
class Surroundings:
    """What surrounds the node that is being rewritten."""

    kept: frozenset[str] = frozenset()  # texts of the names that are not unfolded here
    needed: frozenset[str] = frozenset()  # stems on which no dependence may stay hidden
    increments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by key, the stems of its increments
    active: tuple[Rule, ...] = ()
