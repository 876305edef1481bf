"""The first guess at the kind of each symbol, from what is stated, what the statement shows, and custom."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from derive.algebra.facts import closure
from derive.elaborate.dots import STACK
from derive.elaborate.letters import Letters, has_two_digits, key_of
from derive.elaborate.library import INCREMENT
from derive.elaborate.scalars import shown_scalars
from derive.resolve import customs
from derive.resolve.hypotheses import Kind
from derive.resolve.names import (
    MOMENTS,
    Name,
    innermost,
    is_call,
    is_index_letter,
    name_of,
    names_in,
    without_estimate,
)
from derive.resolve.scope import Scope
from derive.syntax.tree import Node, bare, parts_of, walk

FLIPPED: dict[Kind | None, Kind | None] = {
    "vector": "row",
    "row": "vector",
    "matrix": "matrix",
    "scalar": "scalar",
    None: None,
}
_OF_MATRICES = (r"\tr", r"\det", r"\vect", r"\rank")
_OF_ARRAYS = (r"\diag", r"\softmax", r"\logsumexp")
_SHOWING_ARRAYS = frozenset((*_OF_MATRICES, *_OF_ARRAYS, r"\odot", r"\otimes", STACK))


class Guesses(Letters):
    """`neighbours` are the lines beside the statement, which count as evidence of kinds only."""

    def __init__(self, scope: Scope, nodes: Sequence[Node], neighbours: Sequence[Node], apart: frozenset[str]) -> None:
        super().__init__(scope, nodes, apart)
        self.kinds: dict[str, Kind] = {}
        self._settled: dict[Node, Kind] = {}
        self._open = False  # the expression in hand has a symbol whose kind is not known yet
        evidence = [*nodes, *neighbours]
        around = [part for node in neighbours for part in walk(node)]
        self.is_linear = any(map(self._shows_arrays, (*self.parts, *around)))
        self.is_plainly_scalar = any(
            part.kind in ("frac", "integral", "sqrt", "big", "call", "factorial", "sub") or is_call(part)
            for part in (*self.parts, *around)
        )
        self._scalars = frozenset[str]().union(*map(shown_scalars, evidence))
        for _ in range(2 if self.is_linear else 0):
            known = dict(self.kinds)
            kinds = [self._kind(node) for node in evidence]
            common = next((kind for kind in kinds[:2] if kind and kind != "scalar"), None)
            if common and "scalar" not in kinds[:2]:
                for node in nodes[:2]:
                    self._push(node, common)
            if self.kinds == known:
                break

    @cached_property
    def shows_arrays(self) -> bool:
        is_bold = any(name.bold for name in self.names)
        return is_bold or any(part.kind != "name" and self._shows_arrays(part) for part in self.parts)

    def is_always_transposed(self, name: Name) -> bool:
        marked = sum(part.kind == "transpose" and key_of(bare(part.args[0])) == name.key for part in self.parts)
        return marked == sum(each.key == name.key for each in self.names)

    def looks_like_array(self, name: Name, key: str, *, is_forced: bool) -> bool:
        """Whether a step that holds only with this name as a number is in doubt. If forced, shapes clash otherwise."""
        if key in self.transposed or self._is_said_to_be_matrix(name, key):
            return True
        if name.is_capital and name.key in self._under_matrix_operators:
            return True
        may_be_entry = bool(name.indices) and (name.stem in self.bare or self.scope.is_declared(Name(name.stem)))
        is_placed = self.is_plainly_array(name) or name.key in self._placed_as_vectors
        if self.shows_arrays and ((name.bold and not may_be_entry) or is_placed):
            return True
        is_among_arrays = self.shows_arrays or (self.is_linear and not self.only_leads(name))
        is_suspect = name.is_capital and (is_among_arrays or not self.is_plainly_scalar)
        return is_suspect and not (is_forced and self.only_leads(name))

    def _is_said_to_be_matrix(self, name: Name, key: str) -> bool:
        """Of a function, or of a capital that has no declared kind but a property that only matrices have."""
        if key.endswith("()"):
            stated = self.scope.trait(name, "matrix-valued")
            return stated is not None and self.scope.is_near(stated)
        said = self.scope.facts(name).items() if name.is_capital and not name.indices else ()
        return any("symmetric" in closure([fact]) and self.scope.sentences_since(each) <= 1 for fact, each in said)

    @cached_property
    def _under_matrix_operators(self) -> set[str | None]:
        calls = (part for part in self.parts if part.kind == "call" and part.text in (r"\vect", r"\diag"))
        return {key_of(bare(part.args[0])) for part in calls}

    def is_plainly_array(self, name: Name) -> bool:
        """Whether it stands within a transpose or straight after one, as a factor."""
        return name.key in self._beside_transposes

    @cached_property
    def _placed_as_vectors(self) -> set[str | None]:
        """The terms of a sum of names that is transposed, and what stands straight after a matrix."""
        sums = [bare(part.args[0]) for part in self.parts if part.kind == "transpose"]
        terms = [term for each in sums if each.kind == "add" and all(map(_term_name, each.args)) for term in each.args]
        pairs = (
            pair for part in self.parts if part.kind == "product" and not is_call(part) for pair in pairwise(part.args)
        )
        terms += [
            second
            for first, second in pairs
            if (name := name_of(first)) and not name.indices and self.guess(name, self.key(name)) == "matrix"
        ]
        return {name.key for name in map(_term_name, terms) if name and not name.is_capital}

    @cached_property
    def _beside_transposes(self) -> set[str | None]:
        transposed = [bare(part.args[0]) for part in self.parts if part.kind == "transpose"]
        factors = [
            factor for each in transposed for factor in parts_of("product", each)[-1:] + parts_of("product", each)[:1]
        ]
        pairs = (pair for part in self.parts if part.kind == "product" for pair in pairwise(part.args))
        factors += [second for first, second in pairs if first.kind == "transpose"]
        return set(map(key_of, factors))

    def only_leads(self, name: Name) -> bool:
        """Whether it is not bold and follows no array in a product, so that nothing rests on its commuting."""
        products = (part.args for part in self.parts if part.kind == "product" and not is_call(part))
        return not name.bold and not any(
            name in names_in(factor) and any(self._kind(before) not in ("scalar", None) for before in factors[:at])
            for factors in products
            for at, factor in enumerate(factors)
        )

    def _shows_arrays(self, node: Node) -> bool:
        if node.kind in ("transpose", "norm", "inner", "pinv") or node.text in _SHOWING_ARRAYS:
            return True
        if node.kind == "matrix":
            return node.text != "cases"
        name = name_of(node)
        if name is None:
            return False
        shape = self.scope.shape(name)
        return shape[0].kind != "scalar" if shape else name.bold or self._is_said_to_be_matrix(name, name.key)

    def guess(self, name: Name, key: str) -> Kind | None:
        """The kind that is stated or that use suggests, or None if nothing does."""
        if INCREMENT in name.stem and key not in self.kinds and not name.stem.startswith("u" + INCREMENT):
            moved = replace(name, stem=name.stem.partition(INCREMENT)[0])
            return self.guess(moved, self.key(moved))
        shape = self.scope.shape(name) if not key.endswith("()") else None
        if shape and shape[1].origin != "guessed":
            is_stale = not self.scope.is_declared(name) and self._is_shown_scalar(name, key)
            return "scalar" if is_stale else shape[0].kind
        if self._is_said_to_be_matrix(name, key):
            return "matrix"
        if key in self.kinds:
            return self.kinds[key]
        if shape:
            return self._recalled(name, key, shape[0].kind)
        if name.key in self._scalars or key in self._scalars or name.text in self.sizes:
            return "scalar"
        stem = without_estimate(name.stem)
        plain = name if stem == name.stem else replace(name, stem=stem)
        if self._is_intercept(plain):
            return "scalar"
        if plain is not name and not key.endswith("()") and (shape := self.scope.shape(plain)):
            return shape[0].kind  # an estimate is of the kind of what it estimates
        if not self.is_linear or key.endswith("()"):
            return None
        if (
            name.indices
            and all(is_index_letter(index) or index.text in self.bound for index in name.indices)
            and (part := self._as_part(name))
        ):
            return part
        if name.is_capital and name.letter not in customs.letters("scalars") and not name.letter.startswith(r"\math"):
            if name.letter in customs.letters("vectors"):
                return "vector" if not name.indices or name.bold else None
            return "matrix" if name.bold or not name.indices or name.letter not in customs.letters("data") else None
        return "vector" if name.bold else None

    def _recalled(self, name: Name, key: str, kind: Kind) -> Kind:
        """The kind that an earlier step gave the name, unless this statement shows another."""
        if kind == "scalar":
            return kind
        is_entry = has_two_digits(name) and not name.is_capital and kind != "matrix"
        if self._is_shown_scalar(name, key) or (is_entry and not (name.bold or self._is_marked(name, key))):
            return "scalar"
        if kind != "matrix" or name.indices:
            return kind
        values = [says.right.kind for says, _ in self.scope.definitions(name.stem)]
        is_usual = name.letter in customs.letters("vectors") and "product" not in values
        return "vector" if (is_usual or not (name.is_capital or values)) and self._is_marked(name, key) else kind

    def _is_shown_scalar(self, name: Name, key: str) -> bool:
        return name.key in self._scalars and not (name.bold or self._is_marked(name, key))

    def _is_marked(self, name: Name, key: str) -> bool:
        return key in self.transposed or self.is_plainly_array(name)

    def _is_intercept(self, name: Name) -> bool:
        """The w_0 beside a vector w, unless it is transposed or the two are added, as a starting point would be."""
        is_like = name.stem in customs.letters("weights") and [index.text for index in name.indices] == ["0"]
        if not is_like or name.bold or name.key in self.transposed:
            return False
        sums = (
            {without_estimate(each.text) for each in map(_term_name, part.args) if each}
            for part in self.parts
            if part.kind == "add"
        )
        has_whole = name.stem in map(without_estimate, self.bare)
        return has_whole and not any(name.stem in terms for terms in sums)

    def _as_part(self, name: Name) -> Kind | None:
        """The kind of x_i or A_{ij}, if it is plainly a part of an array."""
        if len(name.indices) > 1:
            return "scalar" if not name.bold or "^" not in name.form else None
        whole = self.forms.get((name.stem, 0), Name(name.stem))
        if name.stem not in self.bare and not self.scope.is_declared(whole):
            return None
        kind = self.guess(whole, self.key(whole))
        if kind == "vector" and name.form == "_" and not name.bold and self.key(name) not in self.transposed:
            return "scalar"
        return "vector" if kind == "matrix" and name.stem in customs.letters("data") else None

    def _kind(self, node: Node) -> Kind | None:
        """The kind of an expression as far as it is known, learning what it can of the symbols on the way."""
        if kind := self._settled.get(node):
            return kind
        outer, self._open = self._open, False
        kind = self._worked_out(node)
        self._open |= kind is None and bool(name_of(node) or is_call(node))
        if kind and not self._open:  # nothing in it is left to learn
            self._settled[node] = kind
        self._open |= outer
        return kind

    def _worked_out(self, node: Node) -> Kind | None:
        if name := name_of(node):
            return self.guess(name, self.key(name))
        if is_call(node):
            inner = [self._kind(item) for item in node.args[1].args]
            operator = innermost(node.args[0]).text
            if operator in MOMENTS:
                return inner[0] if operator == r"\mathbb{E}" else "matrix" if inner[0] == "vector" else inner[0]
            return self.kinds.get(key_of(node) or "")
        if node.kind in ("transpose", "norm", "inner") or node.text in _OF_ARRAYS:
            for arg in node.args:
                self._push(arg, "vector")
        elif (node.kind == "call" and node.text in _OF_MATRICES) or node.kind == "pinv":
            self._push(node.args[0], "matrix")
        kinds = [self._kind(arg) for arg in (node.args[2:3] if node.kind in ("big", "integral") else node.args)]
        match node.kind:
            case "transpose":
                return FLIPPED[kinds[0]]
            case "add":
                common = next((kind for kind in kinds if kind and kind != "scalar"), None)
                if common and "scalar" not in kinds:
                    for term in node.args:
                        self._push(term, common)
                return common or next(filter(None, kinds), None)
            case "product":
                return self._product(node.args, kinds)
            case "binary" if node.text == r"\cdot":
                if kinds == ["vector", "row"]:  # an inner product or an outer one
                    return None
                return "scalar" if kinds in (["vector"] * 2, ["row"] * 2) else self._product(node.args, kinds)
            case "binary" if node.text == r"\odot":
                for arg in node.args:
                    self._push(arg, next(filter(None, kinds), "vector"))
                return next(filter(None, kinds), "vector")
            case "big" if node.text == STACK:
                return "matrix" if kinds[0] in ("vector", "row") else "vector"
            case "derivative":
                return (
                    kinds[1]
                    if kinds[0] in ("scalar", None) and len(kinds) == 2
                    else "matrix"
                    if kinds[1] == "vector"
                    else kinds[0]
                )
            case "sup":
                return "scalar" if kinds[0] == "vector" or node.args[0].kind == "norm" else kinds[0]
            case "group" | "neg" | "frac" | "big" | "integral" | "given" | "list" | "pinv" | "binary" | "evaluated":
                return kinds[0] if len(kinds) == 1 or node.kind != "group" else None
            case "matrix":
                return (
                    None
                    if node.text == "cases"
                    else "vector"
                    if all(len(row.args) == 1 for row in node.args)
                    else "matrix"
                )
            case "call":
                return (
                    "matrix"
                    if node.text == r"\diag"
                    else "vector"
                    if node.text in (r"\vect", r"\softmax")
                    else "scalar"
                    if node.text in (*_OF_MATRICES, r"\logsumexp")
                    else kinds[0]
                )
            case "norm" | "inner" | "bars" | "sqrt":
                return "scalar"
            case _:
                return None

    def _product(self, factors: Sequence[Node], kinds: list[Kind | None]) -> Kind | None:
        arrays: list[Kind] = []
        for at, factor in enumerate(factors):
            kind = kinds[at]
            if kind is None and arrays and arrays[-1] in ("row", "matrix") and self._push(factor, "vector"):
                kind = "vector"
            if kind and kind != "scalar":
                arrays.append(kind)
                if kind == "vector" and "row" in arrays:
                    del arrays[len(arrays) - 1 - arrays[::-1].index("row") :]
                    kinds[at] = "scalar"
        if not arrays:
            return "scalar" if "row" in kinds or None not in kinds else None
        if arrays[0] == "row":
            return "row"
        return "vector" if arrays[-1] == "vector" else "matrix"

    def _push(self, node: Node, kind: Kind) -> bool:
        """Takes an expression to be of this kind, where nothing says otherwise. Says whether it could."""
        key, name = self.key_at(node), name_of(node)
        if key:
            known = self.guess(name, key) if name else self.kinds.get(key)
            is_guessed = (
                name is not None and (shape := self.scope.shape(name)) is not None and shape[1].origin == "guessed"
            )
            if (known is None or (is_guessed and known == "scalar" and key not in self._scalars)) and (
                key in self.transposed or not is_usually_scalar(node)
            ):
                self.kinds[key] = kind
                return True
            return False
        if is_call(node):
            return innermost(node.args[0]).text == r"\mathbb{E}" and self._push(node.args[1], kind)
        match node.kind:
            case "add":
                return sum(self._push(term, kind) for term in node.args) > 0
            case "group" | "neg" | "frac" | "given" | "list":
                return (
                    len(node.args) > 0
                    and (node.kind != "group" or len(node.args) == 1)
                    and self._push(node.args[0], kind)
                )
            case "transpose":
                return self._push(node.args[0], FLIPPED[kind] or kind) if kind == "row" else False
            case "big" | "integral":
                return node.text != STACK and self._push(node.args[2], kind)
            case "product" if self._kind(node) is None:
                return any(self._push(factor, kind) for factor in reversed(node.args) if not is_usually_scalar(factor))
            case _:
                return False


def _term_name(term: Node) -> Name | None:
    return name_of(term.args[0] if term.kind == "neg" else term)


def is_usually_scalar(node: Node) -> bool:
    name = name_of(node)
    if name is None:
        return is_call(node) and innermost(node.args[0]).text in ("p", "P")
    is_response = name.stem == "Y" and not name.bold and [index.text for index in name.indices] == ["i"]
    return is_response or name.letter in customs.letters("scalars")
