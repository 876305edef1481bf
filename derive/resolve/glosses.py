"""What a text calls its symbols, as in "$\\\\sigma$ is the ReLU". A custom gives way to any name but its own."""

import re
from collections.abc import Iterator
from typing import get_args

from derive.resolve import lexicon, stance
from derive.resolve.hypotheses import Called, Convention, DependsOn, HasTrait, Meaning, Proposition
from derive.resolve.names import is_call, name_of, stems_in
from derive.resolve.sentences import Sentence
from derive.resolve.shaping import shaped

_COPULA, _ARTICLE, _CLAUSE = (lexicon.words("grammar", entry) for entry in ("copula", "article", "clause"))
_GLOSS = re.compile(rf"§(\d+) +{_COPULA} +{_ARTICLE}(.*?)(?=[,;:.(]|{_CLAUSE}|§\d+ +{_COPULA}|$)", re.I | re.S)
_DEPENDS = re.compile(
    rf"§(\d+) +{_COPULA}[^§;:,]*,? *{lexicon.words('grammar', 'which depends')} *§(\d+)", re.IGNORECASE
)
_BLAND = re.compile(
    lexicon.any_words(
        *(("nouns", noun) for noun in ("scalar", "vector", "matrix", "square")),
        *(("grammar", entry) for entry in ("harmless", "article", "preposition")),
    ),
    re.IGNORECASE,
)
_GOVERNED = re.compile(rf"{lexicon.words('grammar', 'preposition')} *$", re.IGNORECASE)


def glosses(sentence: Sentence) -> Iterator[tuple[Proposition, int]]:
    """A statement for each formula that the sentence gives a name in words, with the place of the formula."""
    for found in _DEPENDS.finditer(sentence.text):
        subject, variables = (sentence.mentions[int(at)].chain.members[0].node for at in found.groups())
        if subject and variables and (name := name_of(subject)):
            yield DependsOn(name, stems_in(variables)), int(found[1])
    for found in _GLOSS.finditer(sentence.text):
        before, at, words = sentence.text[: found.start()], int(found[1]), found[2]
        first, *others = sentence.mentions[at].chain.members
        if first.node is None or others or _GOVERNED.search(before) or stance.is_denied(before):
            continue
        node = shaped(first.node, e_is_function=True)
        if node.kind == "norm":
            yield from [(Convention("unknown norm"), at)] * _is_another_norm(sentence, words)
        elif (name := name_of(node.args[0] if is_call(node) else node)) and not _is_bland(found):
            meanings = _meanings_in(words)
            yield Called(name, meanings), at
            if name.stem == "E" and is_call(node) and "mean" not in meanings:
                yield HasTrait(name, "function"), at


def _is_bland(gloss: re.Match[str]) -> bool:
    """Whether it says no more than "the matrix" or "a real function" does."""
    is_general = lexicon.pattern("grammar", "general").search(gloss[0]) is not None
    return not (is_general or re.search(r"[^\W\d_]", _BLAND.sub("", gloss[2])))


def _meanings_in(words: str) -> frozenset[Meaning]:
    if lexicon.mentions(words, "modified"):
        return frozenset()
    return frozenset(meaning for meaning in get_args(Meaning) if lexicon.pattern("meanings", meaning).search(words))


def _is_another_norm(sentence: Sentence, words: str) -> bool:
    """As "the $\\\\ell_1$ norm" is. "The norm" and "the $\\\\ell_2$ norm" are not."""
    nodes = (sentence.mentions[int(at)].chain.members[-1].node for at in re.findall(r"§(\d+)(?=[ -]*norm)", words))
    orders = {node.args[-1].text if node.args else node.text for node in nodes if node}
    return bool(orders - {"2"}) or lexicon.mentions(words, "unusual norm")
