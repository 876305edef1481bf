"""What the way that letters are used in one statement suggests: their kinds, the ranges of indices, what is random."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derive.elaborate.dots import STACK
from derive.elaborate.library import INCREMENT
from derive.resolve import customs
from derive.resolve.declarations import size_in
from derive.resolve.hypotheses import Kind
from derive.resolve.names import (
    MOMENTS,
    Name,
    bound_variables,
    innermost,
    is_call,
    is_index_letter,
    is_label,
    letter,
    name_of,
    names_in,
    other_case,
    stems_in,
    without_estimate,
)
from derive.resolve.scope import Scope
from derive.syntax.tree import EMPTY, Node, bare, once_a_node, parts_of, walk

_FLIPPED: dict[Kind | None, Kind | None] = {
    "vector": "row",
    "row": "vector",
    "matrix": "matrix",
    "scalar": "scalar",
    None: None,
}
_OF_MATRICES = (r"\tr", r"\det", r"\vect", r"\rank")
_OF_ARRAYS = (r"\diag", r"\softmax", r"\logsumexp")


@once_a_node
def key_of(node: Node) -> str | None:
    """What the kind of a name, or of the value of a function, is recorded under."""
    if is_call(node):
        name = name_of(innermost(node.args[0])) if not name_of(node.args[0]) else name_of(node.args[0])
        return name.key + "()" if name and name.stem not in MOMENTS else None
    name = name_of(node)
    return name.key if name else None


class Usage:
    """`nodes` make up the statement; `neighbours` are the lines beside it, which count as evidence of kinds only."""

    def __init__(self, scope: Scope, nodes: Sequence[Node], neighbours: Sequence[Node], apart: frozenset[str]) -> None:
        self.scope, self.apart = scope, apart
        self.parts = [part for node in nodes for part in walk(node)]
        self.names = [name for node in nodes for name in _all_names(node)]
        self._settled: dict[Node, Kind] = {}
        self._open = False  # the expression in hand has a symbol whose kind is not known yet
        bound = {variable.text for part in self.parts for variable in bound_variables(part) if variable.kind == "name"}
        self.bound = bound
        self.bare = {name.stem for name in self.names if not name.indices}
        self.varying = {
            name.family if is_bound else name.key
            for name in self.names
            if (is_bound := any(index.text in bound for index in name.indices))
            or any(index.kind != "number" and not is_label(index) for index in name.indices)
        }
        self.valued = {  # letters that stand where a family has its index, as the a of x_a beside x_i
            index.text
            for name in self.names
            if name.family in self.varying
            for index in name.indices
            if index.kind == "name" and index.text.islower() and len(index.text) == 1
        }
        self.forms = {(name.stem, len(name.indices)): name for name in self.names}
        self.binders = [part for part in self.parts if part.kind in ("big", "integral")]
        self.subscripts = {stem for name in self.names for stem in stems_in(*name.indices)}
        self.subscripts.update(
            stem for part in self.parts if part.kind in ("sub", "sample") for stem in stems_in(*part.args[1:])
        )
        variables = (each for part in self.parts if part.kind == "derivative" for each in part.args[1:])
        self.parameters = {  # what is differentiated by, and also stands under a function, as the phi of q_phi
            each.text for each in variables if each.kind == "name" and not is_index_letter(each)
        } & {index.text for name in self.names if name.stem.endswith("()") for index in name.indices}
        self.has_moments = any(part.text in MOMENTS for part in self.parts)
        self.outside = {name.stem for node in nodes for name in outside_moments(node)} if self.has_moments else set()
        self.limits: dict[str, tuple[Node, Node]] = {}
        self.sizes: set[str] = set()
        self._find_ranges()
        self.kinds: dict[str, Kind] = {}
        self.transposed = {
            key for part in self.parts if part.kind == "transpose" and (key := self._key(bare(part.args[0])))
        }
        self.has_roots = any(
            part.kind in ("sqrt", "root")
            or (part.kind == "sup" and part.args[1].kind != "number")
            or part.text in ("N", r"\mathcal{N}", "<", ">", r"\le", r"\ge")
            for part in self.parts
        )
        self.has_entrywise = any(part.text in (r"\odot", r"\circ") for part in self.parts)
        self.compares_indices = self.has_moments or any(map(self._compares_indices, self.parts))
        self._scalars: set[str] = set()
        evidence = [*nodes, *neighbours]
        around = [part for node in neighbours for part in walk(node)]
        self.is_linear = any(map(self._shows_arrays, (*self.parts, *around)))
        self.shows_arrays = any(part.kind != "name" and self._shows_arrays(part) for part in self.parts) or any(
            name.bold for name in self.names
        )
        self.is_plainly_scalar = any(
            part.kind in ("frac", "integral", "sqrt", "big", "call", "factorial", "sub") or is_call(part)
            for part in (*self.parts, *around)
        )
        for node in evidence:
            self._find_scalars(node)
        for _ in range(2 if self.is_linear else 0):
            kinds = [self._kind(node) for node in evidence]
            common = next((kind for kind in kinds[:2] if kind and kind != "scalar"), None)
            if common and "scalar" not in kinds[:2]:
                for node in nodes[:2]:
                    self._push(node, common)

    def _compares_indices(self, node: Node) -> bool:
        """Whether the node could tell two indices that are equal from two that are not."""
        if node.kind in ("derivative", "relation"):
            return (
                node.kind == "derivative" or node not in [binder.args[0] for binder in self.binders] or node.text != "="
            )
        name = name_of(node)
        if name is None or not name.indices:
            return node.kind == "sub" and name is None and node.args[0].kind != "norm"
        return (
            name.stem in (r"\delta", "e")
            or not self.bare.isdisjoint((name.stem, other_case(name.stem)))
            or self.scope.is_declared(Name(name.stem))
        )

    def is_always_transposed(self, name: Name) -> bool:
        marked = sum(part.kind == "transpose" and key_of(bare(part.args[0])) == name.key for part in self.parts)
        return marked == sum(each.key == name.key for each in self.names)

    def is_plainly_array(self, name: Name) -> bool:
        """Whether it stands within a transpose or straight after one, as a factor."""
        transposed = [bare(part.args[0]) for part in self.parts if part.kind == "transpose"]
        factors = [
            factor for each in transposed for factor in parts_of("product", each)[-1:] + parts_of("product", each)[:1]
        ]
        pairs = (pair for part in self.parts if part.kind == "product" for pair in pairwise(part.args))
        factors += [second for first, second in pairs if first.kind == "transpose"]
        return name.key in map(key_of, factors)

    def only_leads(self, name: Name) -> bool:
        """Whether it is not bold and follows no array in a product, so that nothing rests on its commuting."""
        products = (part.args for part in self.parts if part.kind == "product" and not is_call(part))
        return not name.bold and not any(
            name in names_in(factor) and any(self._kind(before) not in ("scalar", None) for before in factors[:at])
            for factors in products
            for at, factor in enumerate(factors)
        )

    def range_label(self, index: str) -> str:
        """The first of the indices that stand in the same place of some family, and so share a range."""
        places = {(name.key, at) for name in self.names for at, each in enumerate(name.indices) if each.text == index}
        return min(
            [
                index,
                *(
                    each.text
                    for name in self.names
                    for at, each in enumerate(name.indices)
                    if (name.key, at) in places and each.kind == "name"
                ),
            ]
        )

    def key(self, name: Name) -> str:
        if self.valued and any(index.text in self.valued for index in name.indices):
            name = replace(
                name, indices=tuple(letter("i") if index.text in self.valued else index for index in name.indices)
            )
        return name.key + "!" * (name.bold and name.key in self.apart)

    def _find_ranges(self) -> None:
        slots: dict[tuple[str, int], tuple[Node, Node]] = {}
        for binder in self.binders:
            lower, upper = binder.args[:2]
            if binder.kind != "big" or upper == EMPTY:
                continue
            first = lower.args[1] if lower.kind == "relation" and lower.text == "=" else Node("number", text="1")
            for variable in bound_variables(binder):
                self.limits.setdefault(variable.text, (first, upper))
                for name in _all_names(binder.args[2]):
                    slots.update(
                        {(name.key, at): (first, upper) for at, index in enumerate(name.indices) if index == variable}
                    )
            for limit in (first, upper):
                self.sizes.update(size.names if (size := size_in(limit)) else ())
        for name in self.names:
            for at, index in enumerate(name.indices):
                if index.kind == "name" and (name.key, at) in slots:
                    self.limits.setdefault(index.text, slots[name.key, at])
            if name.stem == "I" or name.stem.startswith(r"\mathbb{1}"):
                self.sizes.update(text for index in name.indices if (size := size_in(index)) for text in size.names)
            elif (shape := self.scope.shape(name)) and shape[1].origin != "guessed":
                self.sizes.update(text for size in (shape[0].rows, shape[0].columns) if size for text in size.names)
        self.sizes.update(
            text
            for part in self.parts
            if part.kind == "sub" and part.args[0].kind == "number"
            for index in part.args[1:]
            if (size := size_in(index))
            for text in size.names
        )

    def _shows_arrays(self, node: Node) -> bool:
        if node.kind in ("transpose", "norm", "inner", "pinv") or node.text in (
            *_OF_MATRICES,
            *_OF_ARRAYS,
            r"\odot",
            r"\otimes",
            STACK,
        ):
            return True
        if node.kind == "matrix":
            return node.text != "cases"
        name = name_of(node)
        shape = self.scope.shape(name) if name else None
        return bool(name and (shape[0].kind != "scalar" if shape else name.bold))

    def _find_scalars(self, node: Node) -> None:
        for part in walk(node):
            places: Sequence[Node] = ()
            if part.kind in ("frac", "factorial", "binomial") or (part.kind == "binary" and part.text == "/"):
                places = part.args[1:] if part.kind in ("frac", "binary") else part.args
            elif part.kind == "sup" and not name_of(part):
                places = [each for each in walk(part.args[1]) if _is_arithmetic(part.args[1]) and name_of(each)]
                places = places or part.args[1:]
            elif part.kind == "call" and part.text == r"\log" and name_of(bare(part.args[0])):
                places = [each for each in part.args[:1] if (name := name_of(bare(each))) and not name.bold]
                places = [each for each in places if innermost(bare(each)).text.isupper()]
            elif part.kind == "big":
                places = part.args[1:2]
            elif part.kind == "add" and any(bare(term).kind == "number" and term.text != "0" for term in part.args):
                places = [term.args[0] if term.kind == "neg" else term for term in part.args if not is_call(term)]
            for place in map(bare, places):
                factors = parts_of("product", place) if not is_call(place) else (place,)
                if all(each.kind != "transpose" for each in factors):
                    self._scalars.update(
                        key
                        for each in factors
                        if (key := key_of(each.args[0] if each.kind == "sup" and not name_of(each) else each))
                    )

    def _key(self, node: Node) -> str | None:
        name = name_of(node)
        return self.key(name) if name else key_of(node)

    def guess(self, name: Name, key: str) -> Kind | None:
        """The kind that is stated or that use suggests, or None if nothing does."""
        if INCREMENT in name.stem and key not in self.kinds and not name.stem.startswith("u" + INCREMENT):
            moved = replace(name, stem=name.stem.partition(INCREMENT)[0])
            return self.guess(moved, self.key(moved))
        shape = self.scope.shape(name) if not key.endswith("()") else None
        if shape and (shape[1].origin != "guessed" or key not in self.kinds):
            return shape[0].kind
        if key in self.kinds:
            return self.kinds[key]
        if name.key in self._scalars or key in self._scalars or name.text in self.sizes:
            return "scalar"
        plain = replace(name, stem=without_estimate(name.stem))
        if self._is_intercept(plain):
            return "scalar"
        if plain != name and not key.endswith("()") and (shape := self.scope.shape(plain)):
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
        if node in self._settled:
            return self._settled[node]
        outer, self._open = self._open, False
        kind = self._worked_out(node)
        self._open |= kind is None and bool(name_of(node) or is_call(node))
        if kind and not self._open:  # nothing in it is left to learn
            self._settled[node] = kind
        self._open |= outer
        return kind

    def _worked_out(self, node: Node) -> Kind | None:
        key, name = self._key(node), name_of(node)
        if name and key:
            return self.guess(name, key)
        if is_call(node):
            inner = [self._kind(item) for item in node.args[1].args]
            operator = innermost(node.args[0]).text
            if operator in MOMENTS:
                return inner[0] if operator == r"\mathbb{E}" else "matrix" if inner[0] == "vector" else inner[0]
            return self.kinds.get(key or "")
        if node.kind in ("transpose", "norm", "inner") or node.text in _OF_ARRAYS:
            for arg in node.args:
                self._push(arg, "vector")
        elif (node.kind == "call" and node.text in _OF_MATRICES) or node.kind == "pinv":
            self._push(node.args[0], "matrix")
        kinds = [self._kind(arg) for arg in (node.args[2:3] if node.kind in ("big", "integral") else node.args)]
        match node.kind:
            case "transpose":
                return _FLIPPED[kinds[0]]
            case "add":
                common = next((kind for kind in kinds if kind and kind != "scalar"), None)
                if common and "scalar" not in kinds:
                    for term in node.args:
                        self._push(term, common)
                return common or next(filter(None, kinds), None)
            case "product":
                return self._product(node.args, kinds)
            case "binary" if node.text == r"\cdot":
                return "scalar" if kinds == ["vector", "vector"] else self._product(node.args, kinds)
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
        key, name = self._key(node), name_of(node)
        if key:
            known = self.guess(name, key) if name else self.kinds.get(key)
            is_guessed = (
                name is not None and (shape := self.scope.shape(name)) is not None and shape[1].origin == "guessed"
            )
            if (known is None or (is_guessed and known == "scalar" and key not in self._scalars)) and (
                key in self.transposed or not _is_usually_scalar(node)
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
                return self._push(node.args[0], _FLIPPED[kind] or kind) if kind == "row" else False
            case "big" | "integral":
                return node.text != STACK and self._push(node.args[2], kind)
            case "product" if self._kind(node) is None:
                return any(self._push(factor, kind) for factor in reversed(node.args) if not _is_usually_scalar(factor))
            case _:
                return False


def _term_name(term: Node) -> Name | None:
    return name_of(term.args[0] if term.kind == "neg" else term)


def _is_arithmetic(node: Node) -> bool:
    """Whether it only adds and divides plain letters and numbers, as the exponent `(n - K) / 2` does."""
    is_operation = node.kind in ("add", "neg", "frac", "group") or node.text == "/"
    return all(map(_is_arithmetic, node.args)) if is_operation else node.kind in ("name", "number") and not node.font


def _is_usually_scalar(node: Node) -> bool:
    name = name_of(node)
    return name is not None and name.letter in customs.letters("scalars")


@once_a_node
def _all_names(node: Node) -> list[Name]:
    """The names that have a value, bound ones included, and without the heads of functions."""
    if name := name_of(node):
        return [name]
    if is_call(node):
        head = name_of(node.args[0])
        own = [replace(head, stem=head.stem + "()")] if head and head.indices else []
        return [*own, *_all_names(node.args[1])]
    args = node.args[:1] if node.kind == "sub" else node.args[1:] if node.kind == "big" else node.args
    return [name for arg in args for name in _all_names(arg)]


def outside_moments(node: Node) -> list[Name]:
    if is_call(node) and innermost(node.args[0]).text in MOMENTS:
        return []
    if name_of(node):
        return list(names_in(node))
    return [name for arg in node.args for name in outside_moments(arg)]
