"""The equations behind "A has eigenvalues l_1, ..., l_n" and "let s_i be the singular values of A"."""

import re
from collections.abc import Iterator

from derive.resolve import lexicon, stance
from derive.resolve.declarations import listed_names, node_of
from derive.resolve.hypotheses import HasShape, HasTrait, Proposition, Relation
from derive.resolve.names import Name, is_index_letter, letter, substituted
from derive.resolve.sampling import counted
from derive.resolve.sentences import Sentence
from derive.resolve.shaping import shaped_formula
from derive.syntax.printer import latex

# A is the matrix, and v runs over all its values.
_EQUATIONS = {
    "eigenvalues": (
        (r"\operatorname{tr}(A)", r"\sum v"),
        (r"\det(A)", r"\prod v"),
        (r"\log \det(A)", r"\sum \log v"),
        (r"\operatorname{tr}(A^2)", r"\sum v^2"),
        (r"\operatorname{tr}(A^{-1})", r"\sum \frac{1}{v}"),
    ),
    "singular values": ((r"\|A\|_F^2", r"\sum v^2"), (r"\operatorname{tr}(A^T A)", r"\sum v^2")),
}
_COPULA, _ARTICLE, _HAS = (lexicon.words("grammar", entry) for entry in ("copula", "article", "possessive"))
_OF = lexicon.words("grammar", "of")
_PATTERNS = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind in _EQUATIONS
    for pattern in (
        rf"§(?P<values>\d+) +(?:{_COPULA} +)?{_ARTICLE} +{lexicon.words('spectra', kind)} +{_OF} +§(?P<matrix>\d+)",
        rf"§(?P<matrix>\d+) +(?:{_COPULA} +{_ARTICLE}(?: +(?!{_OF})[\w§-]+){{1,6}} +)?{_HAS} +"
        rf"{lexicon.words('spectra', kind)} +§(?P<values>\d+)",
    )
]


def spectra(sentence: Sentence) -> Iterator[tuple[Proposition, int]]:
    """What ties a matrix to all its values, each with the place of the formula that names those."""
    for kind, pattern in _PATTERNS:
        for found in pattern.finditer(sentence.text):
            matrix, values = (_only_name(sentence, int(found[part])) for part in ("matrix", "values"))
            is_unsure = stance.is_denied(sentence.text[: found.end()]) or stance.is_unsure(sentence, *found.span())
            if matrix and values and len(values.indices) == 1 and is_index_letter(values.indices[0]) and not is_unsure:
                at = int(found["values"])
                yield from ((says, at) for says in _ties(kind, matrix, values, _range(sentence, at, values)))


def _only_name(sentence: Sentence, at: int) -> Name | None:
    first, *rest = sentence.mentions[at].chain.members
    names = listed_names(first.node) if first.node and all(each.sign == r"\in" for each in rest) else []
    return names[0] if len(names) == 1 else None


def _range(sentence: Sentence, at: int, values: Name) -> str:
    index, count = latex(values.indices[0]), next(counted(sentence.mentions[at].chain), None)
    return f"_{{{index}=1}}^{{{latex(count.count)}}}" if count else f"_{{{index}}}"


def _ties(kind: str, matrix: Name, values: Name, limits: str) -> Iterator[Proposition]:
    """The table has only some of what ties them, so neither may be taken as arbitrary."""
    yield from (HasShape(values, "scalar"), HasTrait(values, "described"), HasTrait(matrix, "described"))
    names = {letter("A"): node_of(matrix), letter("v"): node_of(values)}
    for left, right in _EQUATIONS[kind]:
        sign, _, body = right.partition(" ")
        whole, each = (substituted(shaped_formula(side), names) for side in (left, body))
        yield Relation(whole, "=", shaped_formula(f"{sign}{limits} {latex(each)}"), "claim")
