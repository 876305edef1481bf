"""The rules that are in force for one statement, and what surrounds a node that they are applied to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derive.elaborate.grammar import Grammar
from derive.elaborate.rules import Rule, rule_from
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    free_stems,
    is_call,
    letter,
    stems_in,
)

NAMED = "named"  # the font of the bracket around the value of a defined name
INCREMENT = "#+"


_EQUATIONS_A_LETTER, _MOMENTS_A_LETTER = 8, 5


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
            further = [
                self.reach(other) - stems_in(*other.variables) for stem in own for other in self.definitions(stem)[:3]
            ]
            self._reach[rule] = own.union(*further)
        return self._reach[rule]


@dataclass(frozen=True)
class Place:
    """What surrounds the node that is being rewritten."""

    kept: frozenset[str] = frozenset()  # texts of the names that are not unfolded here
    needed: frozenset[str] = frozenset()  # stems on which no dependence may stay hidden
    increments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by key, the stems of its increments
    active: tuple[Rule, ...] = ()
