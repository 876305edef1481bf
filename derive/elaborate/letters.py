"""What one statement shows of its letters: which are bound, the ranges of indices, what is outside a moment."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from derive.resolve.declarations import size_in
from derive.resolve.names import (
    MOMENTS,
    Name,
    bound_variables,
    innermost,
    is_call,
    is_index_letter,
    is_label,
    is_moment,
    letter,
    name_of,
    names_in,
    other_case,
    stems_in,
)
from derive.resolve.scope import Scope
from derive.syntax.tree import EMPTY, Node, bare, once_a_node, walk


@once_a_node
def key_of(node: Node) -> str | None:
    """What the kind of a name, or of the value of a function, is recorded under."""
    if is_call(node):
        name = name_of(innermost(node.args[0])) if not name_of(node.args[0]) else name_of(node.args[0])
        return name.key + "()" if name and name.stem not in MOMENTS else None
    name = name_of(node)
    return name.key if name else None


def has_two_digits(name: Name) -> bool:
    """The a_{12} beside a_1 has two indices."""
    return len(name.indices) == 1 and name.indices[0].kind == "number" and len(name.indices[0].text) == 2


class Letters:
    """`nodes` make up the statement. The keys in `apart` have a bold and a plain form that are two symbols."""

    def __init__(self, scope: Scope, nodes: Sequence[Node], apart: frozenset[str]) -> None:
        self.scope, self.nodes, self.apart = scope, tuple(nodes), apart
        self.parts = [part for node in nodes for part in walk(node)]
        self.names = [name for node in nodes for name in _all_names(node)]
        self.binders = [part for part in self.parts if part.kind in ("big", "integral")]
        bound = {
            variable.text for part in self.binders for variable in bound_variables(part) if variable.kind == "name"
        }
        indexed = [name for name in self.names if name.indices]
        self.bound = bound
        self.bare = {name.stem for name in self.names if not name.indices}
        self.varying = {
            name.family if is_bound else name.key
            for name in indexed
            if (is_bound := any(index.text in bound for index in name.indices))
            or any(index.kind != "number" and not is_label(index) for index in name.indices)
        }
        self.valued = {  # letters that stand where a family has its index, as the a of x_a beside x_i
            index.text
            for name in indexed
            if name.family in self.varying
            for index in name.indices
            if index.kind == "name" and index.text.islower() and len(index.text) == 1
        }
        self.forms = {(name.stem, len(name.indices)): name for name in self.names}
        self.subscripts = {stem for name in indexed for stem in stems_in(*name.indices)}
        self.subscripts.update(
            stem for part in self.parts if part.kind in ("sub", "sample") for stem in stems_in(*part.args[1:])
        )
        self.has_moments = not MOMENTS.isdisjoint([part.text for part in self.parts])
        self.limits: dict[str, tuple[Node, Node]] = {}
        self.sizes: set[str] = set()
        self._find_ranges()
        self.transposed = {
            key for part in self.parts if part.kind == "transpose" and (key := self.key_at(bare(part.args[0])))
        }

    @cached_property
    def parameters(self) -> set[str]:
        """What is differentiated by, and also stands under a function, as the phi of q_phi."""
        variables = (each for part in self.parts if part.kind == "derivative" for each in part.args[1:])
        below = {index.text for name in self.names if name.stem.endswith("()") for index in name.indices}
        return {each.text for each in variables if each.kind == "name" and not is_index_letter(each)} & below

    @cached_property
    def outside(self) -> set[str]:
        """The stems that stand outside every moment, if the statement has one."""
        return {name.stem for node in self.nodes for name in outside_moments(node)} if self.has_moments else set()

    @cached_property
    def has_roots(self) -> bool:
        return any(
            part.kind in ("sqrt", "root")
            or (part.kind == "sup" and part.args[1].kind != "number")
            or part.text in ("N", r"\mathcal{N}", "<", ">", r"\le", r"\ge")
            for part in self.parts
        )

    @cached_property
    def has_entrywise(self) -> bool:
        return any(part.text in (r"\odot", r"\circ") for part in self.parts)

    @cached_property
    def compares_indices(self) -> bool:
        return self.has_moments or any(map(self._compares_indices, self.parts))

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
        return name.key + "," * has_two_digits(name) + "!" * (name.bold and name.key in self.apart)

    def key_at(self, node: Node) -> str | None:
        name = name_of(node)
        return self.key(name) if name else key_of(node)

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
        for name in dict.fromkeys(self.names):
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
    if is_moment(node):
        return []
    if name_of(node):
        return list(names_in(node))
    return [name for arg in node.args for name in outside_moments(arg)]
