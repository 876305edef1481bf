"""What the way that letters are used in one statement suggests, with kinds that can be fitted again as a whole."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from derive.elaborate.fitting import GuessedSymbol, fitted
from derive.elaborate.guessing import Guesses, is_usually_scalar
from derive.resolve import customs
from derive.resolve.hypotheses import Kind
from derive.resolve.names import Name, innermost, is_call, is_identity, is_moment, name_of
from derive.resolve.scope import Scope
from derive.syntax.tree import Node


class Usage(Guesses):
    def __init__(self, scope: Scope, nodes: Sequence[Node], neighbours: Sequence[Node], apart: frozenset[str]) -> None:
        self._refitted: dict[str, Kind] = {}
        super().__init__(scope, nodes, neighbours, apart)

    def forked(self) -> "Usage":
        """A copy, which one reading may add to."""
        twin = copy(self)
        twin.kinds, twin._settled, twin.sizes = dict(self.kinds), dict(self._settled), set(self.sizes)
        return twin

    def guess(self, name: Name, key: str) -> Kind | None:
        return (self._refitted and self._refitted.get(self._label(name, key))) or super().guess(name, key)

    def likeliest(self, name: Name, key: str) -> Kind:
        """The guess, or else a matrix for a capital where nothing looks like arithmetic, or else a scalar."""
        is_matrix = name.is_capital and not (key.endswith("()") or self.is_plainly_scalar)
        return self.guess(name, key) or (
            "matrix" if is_matrix and name.letter not in customs.letters("scalars") else "scalar"
        )

    @cached_property
    def moments(self) -> list[Node]:
        return list(filter(is_moment, self.parts))

    def refit(self) -> None:
        """Takes the kinds under which the parts fit, in place of the first guesses."""
        self._refitted = dict(self.mending)

    @cached_property
    def mending(self) -> tuple[tuple[str, Kind], ...]:
        """The fewest changes of guessed kinds that make the parts fit, if they do not and some can be found."""
        symbols = {part: symbol for part in dict.fromkeys(self.parts) if (symbol := self._symbol(part))}
        paired = 2 if self.has_moments else len(self.nodes)  # the values of stated moments come last, and singly
        return fitted(self.nodes, paired, tuple(symbols.items()))

    def _label(self, name: Name, key: str) -> str:
        """Members such as b_0 and b_1 may differ in kind, unless an index runs over their family."""
        is_literal = all(index.kind == "number" and len(index.text) == 1 for index in name.indices)
        return f"{key} {name.text}" if is_literal and name.key not in self.varying else key

    def _symbol(self, node: Node) -> GuessedSymbol | None:
        name, key = name_of(node), self.key_at(node)
        if is_call(node):
            name = name_of(node.args[0]) or name_of(innermost(node.args[0]))
        if name is None or key is None or (is_identity(name) and not is_call(node)) or name.stem == r"\mathbb{0}":
            return None
        label, kind = self._label(name, key), self.likeliest(name, key)
        if name.stem == r"\mathbb{1}" and not is_call(node):
            return GuessedSymbol(label, "vector", ())
        if not is_call(node) and (self.scope.is_declared(name) or name.text in self.sizes):
            return GuessedSymbol(label, kind, ())
        costs: dict[Kind, float] = {"scalar": 1}
        if kind != "scalar" and self.looks_like_array(name, key, is_forced=True):
            costs = {}
        if self.is_linear and not is_usually_scalar(node) and name.letter not in ("i", "j", "k"):
            costs |= {"vector": 1.2, "matrix": 1.2 if name.is_capital else 2.5}
        return GuessedSymbol(label, kind, tuple((other, cost) for other, cost in costs.items() if other != kind))
