"""The facts that a stated equation brings with it, such as those of the factors of an SVD."""

from collections.abc import Iterator, Sequence

from derive.algebra.facts import Fact
from derive.resolve import declarations, lexicon
from derive.resolve.hypotheses import DependsOn, HasFact, HasTrait, Proposition, Relation
from derive.resolve.names import Name, is_call, name_of, stems_in
from derive.resolve.passages import Passage
from derive.syntax.tree import Node, parts_of

_FACTORS: dict[str, tuple[tuple[Fact, ...], ...]] = {
    "svd": (("orthonormal columns",), ("diagonal",), ("orthogonal",)),
    "eigen": (("orthogonal",), ("diagonal",), ("orthogonal",)),
    "qr": (("orthonormal columns",), ("upper triangular",)),
    "cholesky": (("invertible",), ("invertible",)),
}
_PATTERNS = {"svd": [0, 1, 2], "eigen": [0, 1, 0], "qr": [0, 1], "cholesky": [0, 0]}  # which factors are one matrix


def _is_spectral(factors: Sequence[Name], words: str) -> bool:
    """Whether a matrix that is called symmetric is factored as Q D Q^T. L D L^T is another factorisation."""
    outer = {name.letter for name in factors[::2]}
    is_symmetric = lexicon.pattern("facts", "symmetric").search(words) is not None
    return len(outer) == 1 and outer <= set("QUV") and is_symmetric and lexicon.mentions(words, "factored")


def implied_facts(relation: Relation, passage: Passage, *, knows_svd: bool) -> Iterator[Proposition]:
    """The facts that an equation states, and those of the factors of a factorisation that its sentence names."""
    yield from declarations.as_facts(relation.left, relation.sign, relation.right)
    if (name := name_of(relation.left)) and (held := declarations.stacked(name, relation.right)):
        yield held
    if name and is_call(relation.right) and name_of(relation.right.args[0]) == name:
        yield DependsOn(name, stems_in(relation.right.args[1]))
    factors = _factors(relation.right)
    for topic in factorisations(relation.right, passage, knows_svd=knows_svd):
        for name, facts in zip(factors, _FACTORS[topic], strict=True):
            yield from (HasFact(name, fact) for fact in facts)
        if topic == "svd" and not lexicon.mentions(passage.sentence, "thin"):
            yield from (HasTrait(name, "described") for name in factors)


def factorisations(product: Node, passage: Passage, *, knows_svd: bool) -> list[str]:
    """Those that the product is said to be, or that its letters show it to be where the text has spoken of an SVD."""
    factors, words = _factors(product), passage.lead + passage.sentence
    usual = {
        "svd": knows_svd and [name.letter for name in factors[::2]] == ["U", "V"],
        "eigen": _is_spectral(factors, words),
    }
    return [
        topic
        for topic in _FACTORS
        if [factors.index(name) for name in factors] == _PATTERNS[topic]
        and (usual.get(topic) or lexicon.mentions(words, topic))
    ]


def _factors(product: Node) -> list[Name]:
    """The names of its factors; none unless each is a name or the transpose of one."""
    parts = [part.args[0] if part.kind in ("transpose", "prime") else part for part in parts_of("product", product)]
    names = [name for name in map(name_of, parts) if name]
    return names if len(names) == len(parts) else []
