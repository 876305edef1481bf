"""What a sentence says of two symbols together: that they commute, or are independent given a third."""

import re
from collections.abc import Iterator

from derive.resolve import lexicon, stance
from derive.resolve.declarations import listed_names, node_of
from derive.resolve.hypotheses import IndependentGiven, Proposition, Relation
from derive.resolve.names import Name
from derive.resolve.sentences import MARK, Sentence
from derive.syntax.tree import Node

_AND, _COPULA, _ARTICLE, _OF = (
    lexicon.words("grammar", entry) for entry in ("conjunction", "copula", "article", "preposition")
)
_NOUN = rf"(?:{_ARTICLE} +(?:\w+ +){{1,2}})?"
_PAIR = rf"§\d+(?: +{_AND} +{_NOUN}§\d+)?"
_COMMUTE = re.compile(
    rf"(?P<pair>{_PAIR})(?:[^§;:.]*? {lexicon.words('grammar', 'they')})? +"
    rf"{lexicon.words('grammar', 'commute')}(?! +with)",
    re.IGNORECASE,
)
_INDEPENDENT = re.compile(
    rf"(?P<pair>{_PAIR} +{_COPULA} +{lexicon.words('grammar', 'independent given')}(?: +{_OF} +{_NOUN}§\d+)?),? +"
    rf"{lexicon.words('topics', 'conditioning')} +{_NOUN}(?P<given>§\d+(?:[ ,]*(?:{_AND} +)?§\d+)*)",
    re.IGNORECASE,
)


def between_two(sentence: Sentence) -> Iterator[tuple[Proposition, int]]:
    """Each statement, with the place of the first formula that it is about."""
    for found in (*_COMMUTE.finditer(sentence.text), *_INDEPENDENT.finditer(sentence.text)):
        names, at = _names(sentence, found["pair"]), int(MARK.findall(found[0])[0])
        is_unsure = stance.is_denied(sentence.text[: found.end()]) or stance.is_unsure(sentence, *found.span())
        if len(names) != 2 or is_unsure:
            continue
        if found.re is _COMMUTE:
            factors = tuple(map(node_of, names))
            yield Relation(Node("product", factors), "=", Node("product", factors[::-1]), "condition"), at
        elif given := _names(sentence, found["given"]):
            yield IndependentGiven(names[0], names[1], tuple(given)), at


def _names(sentence: Sentence, words: str) -> list[Name]:
    """Those that the inline formulas among the words list or declare; none if one is anything else."""
    mentions = (sentence.mentions[int(at)] for at in MARK.findall(words))
    chains = [mention.chain.members for mention in mentions if not mention.display]
    listed = [
        listed_names(first.node) if first.node and all(each.sign == r"\in" for each in rest) else []
        for first, *rest in chains
    ]
    return [name for names in listed for name in names] if all(listed) else []
