"""Finds the cheapest changes of guessed kinds under which a statement's parts fit. Sizes play no part here.

The answer is only a proposal: the statement is then elaborated with these kinds, and may still clash.
"""

import heapq
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from derive.elaborate.dots import STACK
from derive.elaborate.guessing import FLIPPED
from derive.resolve.hypotheses import Kind
from derive.resolve.names import EXPECTATION, MOMENTS, arguments_of, innermost, is_call, is_index_letter, name_of
from derive.syntax.tree import Node, bare, is_zero, walk

Changes = tuple[tuple[str, Kind], ...]
_MOST_TRIED = 60
_PRODUCTS: dict[tuple[Kind, Kind], Kind] = {
    ("matrix", "matrix"): "matrix",
    ("matrix", "vector"): "vector",
    ("row", "matrix"): "row",
    ("row", "vector"): "scalar",
    ("vector", "row"): "matrix",
}
_OF_CALLS: dict[str, Kind | None] = {r"\vect": "vector", r"\diag": None, r"\logsumexp": "scalar", r"\rank": "scalar"}


class GuessedSymbol(NamedTuple):
    label: str
    kind: Kind  # the first guess
    others: tuple[tuple[Kind, float], ...]  # what else it may be, and at what cost


@lru_cache(maxsize=32)
def fitted(nodes: tuple[Node, ...], paired: int, symbols: tuple[tuple[Node, GuessedSymbol], ...]) -> Changes:
    """The first `paired` nodes are the sides of equations. Each step changes one symbol of the first part to fail."""
    by_node, order = dict(symbols), count()
    movable = {each.label: dict(each.others) for each in by_node.values() if each.others}
    plain: Changes = tuple((label, "scalar") for label, costs in movable.items() if "scalar" in costs)
    frontier: list[tuple[float, int, float, Changes]] = [(0, next(order), 0, ())]
    seen: set[frozenset[tuple[str, Kind]]] = set()
    while frontier and len(seen) < _MOST_TRIED:
        _, _, cost, changes = heapq.heappop(frontier)
        if frozenset(changes) in seen:
            continue
        seen.add(frozenset(changes))
        faults = _Kinds(by_node, dict(changes)).faults_of(nodes, paired)
        if not faults:
            return changes
        blamed = dict.fromkeys(by_node[part].label for node in faults[0] for part in walk(node) if part in by_node)
        for label in (each for each in blamed if each in movable and each not in dict(changes)):
            for kind, price in movable[label].items():
                rank = cost + price + min(len(faults), 8) / 2
                heapq.heappush(frontier, (rank, next(order), cost + price, (*changes, (label, kind))))
    return () if _Kinds(by_node, dict(plain)).faults_of(nodes, paired) else plain


class _Kinds:
    """Works out kinds from the leaves up. None stands for a kind that fits anything."""

    def __init__(self, symbols: Mapping[Node, GuessedSymbol], changes: Mapping[str, Kind]) -> None:
        self.symbols, self.changes = symbols, changes
        self.faults: list[Sequence[Node]] = []

    def faults_of(self, nodes: Sequence[Node], paired: int) -> list[Sequence[Node]]:
        """The parts that do not fit together, the innermost first."""
        for at in range(0, paired, 2):
            self.alike(nodes[at : at + 2])
        return self.faults

    def require(self, node: Node, *allowed: Kind) -> Kind | None:
        kind = self.of(node)
        if kind is None or kind in allowed:
            return kind
        self.faults.append([node])
        return None

    def alike(self, nodes: Sequence[Node]) -> Kind | None:
        known = [(node, kind) for node in nodes if (kind := self.of(node))]
        odd = [node for node, kind in known if kind != known[0][1]]
        self.faults += [[known[0][0], node] for node in odd]
        return known[0][1] if known and not odd else None

    def of(self, node: Node) -> Kind | None:
        if is_call(node):
            return self.applied(node)
        if symbol := self.symbols.get(node):
            return self.changes.get(symbol.label, symbol.kind)
        if name_of(node) or is_zero(node):
            return None
        args = node.args
        match node.kind:
            case "number":
                return "vector" if node.text == "1" and node.font else "scalar"
            case "add":
                is_broadcast = [bare(arg.args[0] if arg.kind == "neg" else arg).kind == "number" for arg in args]
                kind = self.alike([arg for arg, is_number in zip(args, is_broadcast, strict=True) if not is_number])
                self.faults += [[node]] * (kind == "matrix" and any(is_broadcast))
                return kind or ("scalar" if all(is_broadcast) else None)
            case "neg" | "group" | "sqrt" if len(args) == 1:
                return self.of(args[0])
            case "transpose":
                return self.transposed(args[0])
            case "product":
                return self.product(args)
            case "frac" | "binary":
                return self.binary(node)
            case "sup":
                return self.power(node)
            case "inner":
                self.alike(args)
                return "scalar"
            case "norm" | "bars":
                self.of(args[0])
                return "scalar"
            case "sub" if args[0].kind == "norm":
                return self.of(args[0])
            case "call":
                return self.function(node)
            case "big" | "integral":
                return self.bound(node)
            case "derivative":
                body, by = self.of(args[0]), self.of(args[1])
                return body if by == "scalar" else by if body == "scalar" and len(args) == 2 else None
            case "factorial" | "binomial":
                return "scalar"
            case _:
                return None

    def transposed(self, node: Node) -> Kind | None:
        """What the author transposes must not be made a number, unless it is an inner product."""
        kind = self.of(node)
        if kind == "scalar":
            parts = walk(node)
            is_changed = any(self.changes.get(self.symbols[part].label) for part in parts if part in self.symbols)
            if is_changed and all(part.kind != "transpose" for part in parts):
                self.faults.append([node])
        return FLIPPED[kind]

    def applied(self, node: Node) -> Kind | None:
        kinds = [self.of(item) for item in arguments_of(node)[0]]
        operator = innermost(node.args[0]).text
        if operator in (EXPECTATION, r"\mathrm{d}", r"\sigma"):
            return kinds[0]
        if operator in MOMENTS:
            self.faults += [[node]] * (kinds[0] in ("matrix", "row"))
            return "scalar" if set(kinds) == {"scalar"} else "matrix" if set(kinds) == {"vector"} else None
        symbol = self.symbols.get(node)
        return self.changes.get(symbol.label, symbol.kind) if symbol else None

    def product(self, factors: Sequence[Node]) -> Kind | None:
        kinds = [self.of(factor) for factor in factors]
        if None in kinds:
            return None
        arrays: list[Kind] = []
        for kind in (each for each in kinds if each and each != "scalar"):
            arrays.append(kind)
            while len(arrays) > 1 and arrays[-2] != "vector" and (joint := _PRODUCTS.get((arrays[-2], arrays[-1]))):
                arrays[-2:] = [joint] * (joint != "scalar")
        if len(arrays) < 2:
            return arrays[0] if arrays else "scalar"
        if arrays == ["vector", "row"]:
            return "matrix"
        self.faults.append(factors)
        return None

    def binary(self, node: Node) -> Kind | None:
        left, right = node.args
        if node.kind == "frac" or node.text == "/":
            self.require(right, "scalar")
            return self.of(left)
        if node.text == r"\odot":
            return self.alike(node.args)
        kinds = self.of(left), self.of(right)
        if kinds[0] is None or kinds[1] is None or node.text not in (r"\cdot", r"\times", "*"):
            return None
        if "scalar" in kinds:
            return kinds[kinds[0] == "scalar"]
        if node.text == r"\cdot" and "matrix" not in kinds:
            return None if kinds == ("vector", "row") else "scalar"
        joint = _PRODUCTS.get((kinds[0], kinds[1]))
        self.faults += [[node]] * (joint is None)
        return joint

    def power(self, node: Node) -> Kind | None:
        base, exponent = node.args
        if base.text == "e" and exponent.text != "2":
            return self.require(exponent, "scalar", "vector")
        self.require(exponent, "scalar")
        if name_of(base) and (is_index_letter(exponent) or exponent.kind == "add"):  # it may be a label
            return self.of(base)
        is_gram = bare(base).kind == "product" and bare(base).args[0].kind == "transpose"
        if is_gram and exponent.kind == "neg":  # nobody writes the reciprocal of a number so
            return self.require(base, "matrix")
        return self.require(base, "scalar", "matrix")

    def function(self, node: Node) -> Kind | None:
        if node.text in (r"\tr", r"\det"):
            self.require(node.args[0], "scalar", "matrix")
            return "scalar"
        if node.text in _OF_CALLS:
            self.of(node.args[0])
            return _OF_CALLS[node.text]
        return self.require(node.args[0], "scalar", "vector", "row")

    def bound(self, node: Node) -> Kind | None:
        if node.kind == "integral" or node.text in (r"\sum", r"\lim"):
            return self.of(node.args[2])
        if node.text in (STACK, r"\prod"):
            return self.of(node.args[2]) if node.text == r"\prod" else None
        self.require(node.args[2], "scalar")
        return None if node.text.startswith(r"\arg") else "scalar"
