"""What words and formulas say of random variables: their laws, their moments, and that they are independent."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from derive.resolve import customs, lexicon, stance
from derive.resolve.declarations import declared_by, moment, node_of
from derive.resolve.hypotheses import Counted, HasLaw, HasTrait, Independent, Proposition, Relation
from derive.resolve.names import (
    COVARIANCE,
    EXPECTATION,
    VARIANCE,
    Name,
    arguments_of,
    call,
    is_call,
    is_moment,
    letter,
    name_of,
    operand,
)
from derive.resolve.scope import Scope
from derive.resolve.sentences import MARK, Mention, Sentence
from derive.resolve.shaping import shaped
from derive.syntax.layout import Chain, Member
from derive.syntax.tree import TWO, ZERO, Node, bare, is_zero, parts_of


class Vanishing(NamedTuple):
    first: Name
    second: Name
    is_product: bool  # it is the mean of their product that is zero, and not their covariance


def vanishing_pair(says: Relation) -> Vanishing | None:
    """The names in `Cov(x, y) = 0` or `E[x y] = 0`."""
    if says.sign != "=" or not is_zero(says.right) or not is_moment(says.left) or says.left.args[0].kind != "name":
        return None
    main, given = arguments_of(says.left)
    is_product = says.left.args[0].text == EXPECTATION
    names = [name_of(bare(item)) for item in (parts_of("product", main[0]) if is_product else main)]
    if given or len(names) != 2 or names[0] is None or names[1] is None or (is_product and is_call(main[0])):
        return None
    return Vanishing(names[0], names[1], is_product)


def implied_by(relation: Relation, scope: Scope, indices_differ: bool) -> Iterator[Proposition]:
    """`Cov(x_i, x_j) = 0` for i != j says that the members of the family are uncorrelated."""
    found = vanishing_pair(relation) if indices_differ else None
    if found is None or found.first == found.second or not found.first.covers(found.second):
        return
    means = (says for says, _ in scope.moments(found.first.stem) if says.left.args[0].text == EXPECTATION)
    is_centred = any(is_zero(says.right) and name_of(arguments_of(says.left)[0][0]) for says in means)
    if len(found.first.indices) == 1 and found.second.covers(found.first) and (is_centred or not found.is_product):
        yield HasTrait(found.first, "independent")


def uncorrelated(says: Independent) -> Iterator[Proposition]:
    """No more than that the covariances vanish, since other functions of the variables may still be tied."""
    for first, second in combinations(says.names, 2):
        yield Relation(call(letter(COVARIANCE), node_of(first), node_of(second)), "=", ZERO, "condition")


def is_law(node: Node) -> bool:
    return is_call(node) and (name := name_of(node.args[0])) is not None and name.stem in customs.DISTRIBUTIONS


def distributed_as(name: Name, law: Node) -> list[Proposition]:
    """What `name \\sim law` would declare."""
    members = (Member(sign, law.span, law.span.start, node) for sign, node in (("", node_of(name)), (r"\sim", law)))
    return declared_by(Chain(tuple(members))) or []


def with_two_moments(chain: Chain) -> Iterator[Proposition]:
    """`e \\sim (0, \\sigma^2)` gives a mean and a variance, and no law."""
    first, last = chain.members[0].node, chain.members[-1]
    if not (first and last.node and len(chain.members) == 2 and last.sign.startswith(r"\sim") and name_of(first)):
        return
    *before, pair = parts_of("product", last.node)
    word = "".join(part.text or "?" for part in before)
    if pair.kind == "group" and pair.text == "(" and len(pair.args) == 2 and word.lower() in ("", "iid"):
        for operator, value in zip((EXPECTATION, VARIANCE), pair.args, strict=True):
            yield moment(operator, shaped(first), shaped(value))
        if word and (name := name_of(first)):
            yield from (HasTrait(name, "independent"), HasTrait(name, "identical"))


def counted(chain: Chain) -> Iterator[Counted]:
    """The size of a sample that is listed with dots."""
    node = chain.members[0].node
    items = node.args if node and node.kind == "list" and node.args[-2:-1] and node.args[-2].kind == "dots" else ()
    first, last = (name_of(items[0]), name_of(items[-1])) if items else (None, None)
    if first and last and first.stem == last.stem and [index.text for index in first.indices] == ["1"]:
        yield from (Counted(Name(first.stem), index) for index in last.indices if index.kind == "name")


def as_qualified(stated: Sequence[Proposition], sentence: Sentence) -> Iterator[Proposition]:
    """Without what the sentence puts in doubt: a law that it modifies, an independence that it conditions."""
    laws = [says for says in stated if isinstance(says, HasLaw)]
    is_modified = bool(laws) and (
        lexicon.mentions(sentence.text, "modified law")
        or (
            name_of(laws[0].parameters[-1]) is not None
            and laws[0].parameters[1:] != ()
            and lexicon.mentions(sentence.text, "no variance")
        )
    )
    is_conditioned = _GIVEN.match(sentence.text) is not None
    for says in stated:
        if isinstance(says, HasLaw) and (is_modified or is_conditioned):
            yield HasTrait(says.name, "described")
        is_of_law = isinstance(says, HasLaw | Relation) or (isinstance(says, HasTrait) and says.trait == "gaussian")
        if not ((is_modified and is_of_law) or (is_conditioned and isinstance(says, Independent))):
            yield says


def squared(node: Node) -> Node:
    return Node("sup", (operand(node), TWO), span=node.span)


_words = lexicon.words

_NOUN = lexicon.any_words(*(("measures", entry) for entry in ("mean", "variance", "deviation")))
_AND = _words("grammar", "conjunction")
_LINK = rf"(?:\s|{_words('grammar', 'copula')}|{_words('grammar', 'article')}|{_words('topics', 'of a law')})"
_NOUNS = rf"(?P<nouns>{_NOUN}(?:\s*{_AND}{_LINK}*{_NOUN})?)"
_VALUES = rf"(?P<values>§\d+(?:\s*{_AND}\s*§\d+)?)"
_OF = rf"\s*(?:of|de){_LINK}*(?P<subject>§\d+)"
_ENDS = rf"(?=\s*(?:$|[,;:)]|{_AND}))"
# These are compiled only when a sentence has one of the nouns.
_NAMED_MOMENTS = (
    rf"{_VALUES}{_LINK}+{_NOUNS}{_OF}{_ENDS}",
    rf"{_words('grammar', 'article')}\s*{_NOUNS}{_OF}\s*(?:{_words('grammar', 'copula')}|by)\s*{_VALUES}{_ENDS}",
)
_POPULATION = (
    rf"{_VALUES}{_LINK}*{_words('topics', 'population')}\s+{_NOUNS}{_ENDS}",
    rf"{_words('topics', 'population')}\s+{_NOUNS}[\s,(]*{_VALUES}",
    rf"{_words('topics', 'drawn from')}\s+{_NOUNS}\s*{_VALUES}",
)
_GIVEN = re.compile(rf"\s*{_words('topics', 'conditioning')}\s*§\d+\s*,", re.IGNORECASE)
_HAS_NOUN = re.compile(_NOUN, re.IGNORECASE)


def _parameter(mention: Mention) -> Node | None:
    """A letter or its square. Anything longer may be a result, which is to be checked."""
    node = mention.chain.members[0].node
    if node is None or mention.display or len(mention.chain.members) > 1:
        return None
    name = name_of(node.args[0] if node.kind == "sup" and node.args[1] == TWO else node)
    return shaped(node) if name and name.stem == name.letter else None


def _moments_named(sentence: Sentence, found: re.Match[str]) -> Iterator[tuple[str, Node]]:
    nouns, marks = _HAS_NOUN.findall(found["nouns"]), MARK.findall(found["values"])
    if stance.is_denied(sentence.text[: found.end()]) or len(nouns) > len(marks):
        return
    is_first = found.start("values") < found.start("nouns")
    for noun, mark in zip(nouns, marks[-len(nouns) :] if is_first else marks, strict=False):
        if value := _parameter(sentence.mentions[int(mark)]):
            operator = EXPECTATION if lexicon.pattern("measures", "mean").match(noun) else VARIANCE
            yield operator, squared(value) if lexicon.pattern("measures", "deviation").match(noun) else value


def named_moments(sentence: Sentence) -> Iterator[tuple[Proposition, int]]:
    """From "m is the mean of X" and "the variance of X is v", each with the formula that it is about."""
    for pattern in _NAMED_MOMENTS if _HAS_NOUN.search(sentence.text) and not sentence.is_question else ():
        for found in re.finditer(pattern, sentence.text, re.IGNORECASE):
            at = int(found["subject"][1:])
            members = sentence.mentions[at].chain.members
            if len(members) == 1 and members[0].node and (name := name_of(members[0].node)):
                for operator, value in _moments_named(sentence, found):
                    yield moment(operator, node_of(name), value), at


def population_moments(sentence: Sentence) -> dict[str, Node]:
    """From "the population mean m", by operator."""
    patterns = _POPULATION if _HAS_NOUN.search(sentence.text) else ()
    return dict(
        pair
        for pattern in patterns
        for found in re.finditer(pattern, sentence.text, re.IGNORECASE)
        for pair in _moments_named(sentence, found)
    )
