"""From a phrase that has been read, and the symbols that it is about, to what is asserted of each."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derive.algebra import facts
from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Size
from derive.resolve import parts, sampling
from derive.resolve.declarations import in_set, listed_names, moment, node_of, orthogonal, shape_from, size_in
from derive.resolve.hypotheses import (
    DependsOn,
    HasFact,
    HasRank,
    HasShape,
    HasTrait,
    Independent,
    Kind,
    Proposition,
    Relation,
    Sized,
    Trait,
)
from derive.resolve.names import (
    EXPECTATION,
    VARIANCE,
    Name,
    call,
    head_name,
    letter,
    name_of,
    operand,
    stems_in,
)
from derive.syntax.tree import EMPTY, ZERO, Node, bare

TIES = ("eigenvector_of", "eigenvalue", "null_of", "unbiased_for")
LAWS = {"poisson": r"\mathrm{Poisson}", "bernoulli": r"\mathrm{Bernoulli}", "exponential": r"\mathrm{Expo}"}
_OF_FUNCTIONS = ("sigmoid", "entrywise", "unnormalised")
_TELLING_IF_DENIED = facts.GENERIC | {"positive", "negative", "non-negative"}


class Assertion(NamedTuple):
    says: Proposition
    mention: int  # the formula that it is about


@dataclass
class Phrase:
    """What one predicate or noun phrase says, before it is known of whom."""

    kind: Kind | None = None
    square: bool = False
    sizes: Node | None = None
    rows: Size | None = None
    columns: Size | None = None
    facts: list[Fact] = field(default_factory=list)
    denied: list[Fact] = field(default_factory=list)
    traits: list[Trait] = field(default_factory=list)
    measures: list[tuple[str, list[Node]]] = field(default_factory=list)
    space: Node | None = None
    placed: set[int] = field(default_factory=set)


def said_of(
    phrase: Phrase, marks: list[int], nodes: list[Node | None], declared: Container[int] = (), *, is_joint: bool = True
) -> Iterator[Assertion]:
    """After a list of declarations, a property is of the last, and of those like it if the list `is_joint` by "and"."""
    subjects: list[tuple[Name, int]] = []
    for at in marks:
        node = nodes[at]
        names = listed_names(node) if node else []
        head = head_name(node) if node and not names and node.kind == "product" else None
        subjects += [(name, at) for name in names]
        if head:
            yield from (Assertion(HasTrait(head, trait), at) for trait in phrase.traits if trait in _OF_FUNCTIONS)
            yield from [Assertion(HasTrait(head, "matrix-valued"), at)] * (phrase.kind == "matrix")
        elif node and not names:
            yield from (Assertion(says, at) for says in _of_expression(phrase, node))
    if len(subjects) > 1 and "independent" in phrase.traits:
        yield Assertion(Independent(tuple(name for name, _ in subjects)), marks[0])
    are_vectors = len(subjects) > 1 and phrase.kind != "matrix" and not any(name.is_capital for name, _ in subjects)
    if "orthogonal" in phrase.facts and are_vectors:
        for at, (name, mark) in enumerate(subjects):
            yield from (Assertion(orthogonal(node_of(name), node_of(other)), mark) for other, _ in subjects[:at])
    for place, (name, at) in enumerate(subjects):
        shares = at == marks[-1] or (is_joint and name.is_capital == subjects[-1][0].is_capital) or not phrase.facts
        own = phrase if shares else replace(phrase, facts=[], traits=[*phrase.traits, "described"])
        if at != marks[-1] and at in declared:
            own = replace(own, kind=None, sizes=None, space=None)
        yield from (Assertion(says, at) for says in _of_name(own, name, place, len(subjects)))


def _of_expression(phrase: Phrase, node: Node) -> Iterator[Proposition]:
    """What is said of a whole expression, as in "$X^T X$ is invertible"."""
    node = bare(node)
    closed = facts.closure(phrase.facts)
    sizes = phrase.sizes or (phrase.space.args[1] if phrase.space and phrase.space.kind == "sup" else None)
    if sizes and phrase.kind and (shape := shape_from(Name(""), sizes)) and shape.rows and shape.columns:
        yield Sized(node, (shape.rows, shape.columns))
    if "invertible" in closed and node.kind == "product" and len(node.args) == 2:
        first, second = node.args
        if first.kind in ("transpose", "prime") and first.args[0] == second and (name := name_of(second)):
            yield HasFact(name, "full column rank")
            return
    if "positive" in closed or "non-negative" in closed:
        yield Relation(node, ">" if "positive" in closed else r"\ge", ZERO, "condition")
    elif "symmetric" in closed:
        yield Relation(Node("transpose", (operand(node),), "T"), "=", node, "condition")


def _of_name(phrase: Phrase, name: Name, place: int, count: int) -> Iterator[Proposition]:
    shape = shape_from(name, phrase.sizes) if phrase.sizes else None
    kind, rows, columns = phrase.kind, None, None
    is_matrix = kind == "matrix" or (kind is None and name.is_capital)
    for entry, values in phrase.measures:
        value = values[place] if len(values) == count else values[0] if values else None
        if value is None:
            continue
        size, other = size_in(value), name_of(value)
        if entry in ("rows", "columns"):
            kind, rows, columns = "matrix", size if entry == "rows" else rows, size if entry == "columns" else columns
        elif entry in ("size", "length") and is_matrix and bare(value).text != r"\times" and entry == "size":
            kind, rows, columns = "matrix", size, size
        elif entry in ("size", "length"):
            shape = shape_from(name, value)
        elif entry == "rank":
            yield from [HasRank(name, size)] if size else []
            yield from [HasTrait(name, "described")] * (size is None or value.kind == "number")
        elif entry in ("mean", "zero_mean", "variance"):
            yield HasTrait(name, "random")
            yield moment(VARIANCE if entry == "variance" else EXPECTATION, node_of(name), value)
            if entry == "variance" and other and other.is_capital:
                yield HasFact(other, "positive definite")
        elif entry == "white_noise":
            yield from (HasTrait(name, trait) for trait in ("random", "independent", "identical"))
            yield moment(EXPECTATION, node_of(name), ZERO)
        elif entry in ("deviation", "unit_variance"):
            variance = sampling.squared(value) if entry == "deviation" else Node("number", text="1")
            yield from (HasTrait(name, "random"), moment(VARIANCE, node_of(name), variance))
        elif entry == "law" or entry in LAWS:
            yield from sampling.distributed_as(name, value if entry == "law" else call(letter(LAWS[entry]), value))
        elif entry == "orthogonal_to":
            yield orthogonal(node_of(name), value)
        elif entry == "independent_of" and other:
            yield Independent((name, other))
        elif entry == "function_of":
            yield DependsOn(name, stems_in(value))
        elif entry.startswith("as_"):
            yield from parts.holds(name, value, "rows" if entry == "as_rows" else "columns")
    yield from _ties(name, {entry: values[0] for entry, values in phrase.measures if values})
    if phrase.space:
        yield from in_set(name, phrase.space)
    elif shape:
        yield shape
    elif kind or phrase.square:
        kind = kind or "matrix"
        sizes = {"scalar": (ONE, ONE), "vector": (None, ONE), "row": (ONE, None), "matrix": (rows, columns)}[kind]
        yield HasShape(name, kind, *sizes, square=phrase.square)
    is_random = any(entry in ("variance", "deviation") for entry, _ in phrase.measures)
    if "standard" in phrase.traits or ("centred" in phrase.facts and (is_random or "random" in phrase.traits)):
        yield moment(EXPECTATION, node_of(name), ZERO)
    if "standard" in phrase.traits:
        yield moment(VARIANCE, node_of(name), Node("number", text="1"))
    for fact in phrase.facts:
        if fact == "centred" and (is_random or "random" in phrase.traits):
            continue
        if fact == "sums to one" and len(name.indices) == 1 and kind in (None, "scalar"):
            total = Node("big", (name.indices[0], EMPTY, node_of(name)), r"\sum")
            yield Relation(total, "=", Node("number", text="1"), "condition")
        of_matrices = fact not in facts.OF_VECTORS
        if not of_matrices or not (is_random or kind in ("scalar", "vector") or (kind is None and not name.is_capital)):
            yield HasFact(name, fact)
        elif fact == "orthogonal" and count == 1:
            yield HasTrait(name, "described")
    yield from (HasFact(name, fact, denied=True) for fact in phrase.denied)
    yield from [HasTrait(name, "described")] * (not _TELLING_IF_DENIED.isdisjoint(phrase.denied))
    if "singular" in phrase.traits:
        yield from (HasFact(name, "invertible", denied=True), HasTrait(name, "described"))
    for trait in phrase.traits:
        if trait != "independent" or name.indices or count == 1:
            yield HasTrait(name, trait)


def _ties(name: Name, said: dict[str, Node]) -> Iterator[Proposition]:
    """The equations behind "an eigenvector of A with eigenvalue m", "in the kernel of A" and "unbiased for t"."""
    own = node_of(name)
    if matrix := said.get("eigenvector_of") or said.get("null_of"):
        value = said.get("eigenvalue")
        image = ZERO if "null_of" in said else value and Node("product", (operand(value), own))
        if image:
            yield Relation(Node("product", (operand(matrix), own)), "=", image, "condition")
    if target := said.get("unbiased_for"):
        yield HasTrait(name, "random")
        yield moment(EXPECTATION, own, target)
    if not said.keys().isdisjoint(TIES):
        yield HasTrait(name, "described")
