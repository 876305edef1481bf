"""The facts that a stated equation brings with it, such as those of the factors of an SVD."""

from collections.abc import Iterator, Sequence

from derive.algebra.facts import Fact
from derive.resolve import declarations, lexicon
from derive.resolve.hypotheses import HasFact, HasTrait, Relation, Statement
from derive.resolve.names import Name, name_of
from derive.resolve.passages import Passage
from derive.syntax.tree import parts_of

_FACTORS: dict[str, tuple[tuple[Fact, ...], ...]] = {
    "svd": (("orthonormal columns",), ("diagonal",), ("orthogonal",)),
    "eigen": (("orthogonal",), ("diagonal",), ("orthogonal",)),
    "qr": (("orthonormal columns",), ("upper triangular",)),
    "cholesky": (("invertible",), ("invertible",)),
}


def _is_spectral(factors: Sequence[Name | None], words: str) -> bool:
    """Whether a matrix that is called symmetric is factored as Q D Q^T. L D L^T is another factorisation."""
    outer = {name and name.letter for name in factors[::2]}
    is_symmetric = lexicon.pattern("facts", "symmetric").search(words) is not None
    return len(outer) == 1 and outer <= set("QUV") and is_symmetric and lexicon.mentions(words, "factored")


def implied_facts(relation: Relation, passage: Passage, *, knows_svd: bool) -> Iterator[Statement]:
    """The facts that an equation states, and those of the factors of a factorisation that its sentence names."""
    yield from declarations.as_facts(relation.left, relation.sign, relation.right)
    if (name := name_of(relation.left)) and (held := declarations.stacked(name, relation.right)):
        yield held
    factors = [
        name_of(part.args[0] if part.kind in ("transpose", "prime") else part)
        for part in parts_of("product", relation.right)
    ]
    for topic, listed in _FACTORS.items():
        is_usual = topic == "svd" and [name and name.letter for name in factors[::2]] == ["U", "V"] and knows_svd
        is_usual |= topic == "eigen" and _is_spectral(factors, passage.lead + passage.sentence)
        is_named = is_usual or lexicon.mentions(passage.lead + passage.sentence, topic)
        if len(factors) == len(listed) and all(factors) and is_named:
            yield from (
                HasFact(name, fact) for name, facts in zip(factors, listed, strict=True) for fact in facts if name
            )
            if topic == "svd" and not lexicon.mentions(passage.sentence, "thin"):
                yield from (HasTrait(name, "described") for name in factors if name)
