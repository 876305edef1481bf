"""What words and formulas say of random variables: their laws, their moments, and that they are independent."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

from derive.resolve import customs, lexicon, stance
from derive.resolve.declarations import declared_by, listed_names, moment, node_of
from derive.resolve.hypotheses import HasTrait, Independent, Relation, Statement
from derive.resolve.names import (
    COVARIANCE,
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    Name,
    arguments_of,
    call,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    names_in,
    operand,
    stems_in,
)
from derive.resolve.scope import Scope
from derive.resolve.sentences import MARK, Mention, Sentence
from derive.resolve.shaping import shaped, with_innermost
from derive.syntax.layout import Chain, Member
from derive.syntax.tree import ZERO, Node, bare, is_zero, parts_of, rewrite, walk

_TWO = Node("number", text="2")
_BLACKBOARD_V = r"\mathbb{V}"


class Vanishing(NamedTuple):
    first: Name
    second: Name
    is_product: bool  # it is the mean of their product that is zero, and not their covariance


def is_moment(node: Node) -> bool:
    return is_call(node) and innermost(node.args[0]).text in MOMENTS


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


def implied_by(relation: Relation, scope: Scope) -> Iterator[Statement]:
    """`Cov(x_i, x_j) = 0` for i != j says that the members of the family are uncorrelated."""
    found = vanishing_pair(relation) if relation.restricted else None
    if found is None or found.first == found.second or not found.first.covers(found.second):
        return
    means = (says for says, _ in scope.moments(found.first.stem) if says.left.args[0].text == EXPECTATION)
    is_centred = any(is_zero(says.right) and name_of(arguments_of(says.left)[0][0]) for says in means)
    if len(found.first.indices) == 1 and found.second.covers(found.first) and (is_centred or not found.is_product):
        yield HasTrait(found.first, "independent")


def uncorrelated(says: Independent) -> Iterator[Statement]:
    """No more than that the covariances vanish, since other functions of the variables may still be tied."""
    for first, second in combinations(says.names, 2):
        yield Relation(call(letter(COVARIANCE), node_of(first), node_of(second)), "=", ZERO, "condition")


def is_law(node: Node) -> bool:
    return is_call(node) and (name := name_of(node.args[0])) is not None and name.stem in customs.DISTRIBUTIONS


def distributed_as(name: Name, law: Node) -> list[Statement]:
    """What `name \\sim law` would declare."""
    members = (Member(sign, law.span, law.span.start, node) for sign, node in (("", node_of(name)), (r"\sim", law)))
    return declared_by(Chain(tuple(members))) or []


def with_two_moments(chain: Chain) -> Iterator[Statement]:
    """`e \\sim (0, \\sigma^2)` gives a mean and a variance, and no law."""
    first, last = chain.members[0].node, chain.members[-1]
    if not (first and last.node and len(chain.members) == 2 and last.sign.startswith(r"\sim") and name_of(first)):
        return
    *before, pair = parts_of("product", last.node)
    word = "".join(part.text for part in before)
    if pair.kind == "group" and pair.text == "(" and len(pair.args) == 2 and word.lower() in ("", "iid"):
        for operator, value in zip((EXPECTATION, VARIANCE), pair.args, strict=True):
            yield moment(operator, shaped(first), shaped(value))
        if word and (name := name_of(first)):
            yield from (HasTrait(name, "independent"), HasTrait(name, "identical"))


def squared(node: Node) -> Node:
    return Node("sup", (operand(node), _TWO), span=node.span)


def _nodes(mentions: Sequence[Mention]) -> list[Node]:
    return [member.node for mention in mentions for member in mention.chain.members if member.node]


def appeals_to_independence(sentence: Sentence, asserted: Iterable[Statement]) -> bool:
    """As "by independence" does, without saying of what. `asserted` is what its words say of symbols."""
    if not lexicon.mentions(sentence.text, "independence") or lexicon.mentions(sentence.text, "other independence"):
        return False
    is_attached = any(
        isinstance(says, Independent) or (isinstance(says, HasTrait) and says.trait == "independent")
        for says in asserted
    )
    return not (is_attached or sentence.is_question or lexicon.pattern("grammar", "unasserted").search(sentence.text))


def independent_in(mention: Mention, scope: Scope) -> Iterator[Statement]:
    """What such an appeal is taken to be about: the variables of the formula that nothing else has tied."""
    chain, nodes = mention.chain, [shaped(node) for node in _nodes([mention])]
    if chain.members[-1].sign.startswith(r"\sim"):
        subjects = (name for node in nodes[:1] for name in listed_names(node))
        yield from (HasTrait(name, "independent") for name in subjects if name.indices)
        return
    inside = [part.args[1] for node in nodes for part in walk(node) if is_moment(part)]
    names = list(dict.fromkeys(name for node in inside for name in names_in(node) if name.stem not in MOMENTS))
    if any(scope.trait(name, "independent") or next(scope.said(Independent, name.stem), None) for name in names):
        return  # it appeals to what was stated
    free = [name for name in names if not any(head_name(says.left) for says, _ in scope.definitions(name.stem))]
    families = [name for name in free if any(map(is_index_letter, name.indices)) or name.indices[:1] == (_TWO,)]
    if len({name.key for name in families}) == 1:
        yield HasTrait(replace(families[0], indices=(letter("i"),) * len(families[0].indices)), "independent")
    elif not families:
        own = [name for name in free if all(other.letter != name.letter for other in names if other.stem != name.stem)]
        yield from [Independent(tuple(own))] * (len({name.stem for name in own}) > 1)


def names_v_as_variance(sentence: Sentence) -> bool:
    """Whether it speaks of a variance, and writes V of a random variable."""
    if not lexicon.pattern("measures", "variance").search(sentence.text):
        return False
    applied = (part for node in _nodes(sentence.mentions) for part in walk(shaped(node)) if is_call(part))
    return any(
        name.letter in customs.letters("random") or name.stem.startswith((r"\hat", r"\bar"))
        for part in applied
        if part.args[0].text == "V"
        for name in names_in(part.args[1])
    )


def with_variances(sentence: Sentence, *, v_is_variance: bool) -> Sentence:
    """The sentence with Var for each V that stands for it."""
    signs = {_BLACKBOARD_V, "V"} if v_is_variance else {_BLACKBOARD_V}

    def respelt(node: Node) -> Node | None:
        if node.kind != "product" or all(innermost(part).text not in signs for part in node.args):
            return None
        factors = [rewrite(part, respelt) for part in node.args]
        for at, (part, following) in enumerate(pairwise(node.args)):
            sign = innermost(part)
            if sign.text in signs and part.kind in ("name", "sub") and innermost(following).kind == "group":
                factors[at] = with_innermost(part, Node("name", text=VARIANCE, span=sign.span))
        return node.with_args(*factors)

    def mention_with(mention: Mention) -> Mention:
        members = (replace(each, node=each.node and rewrite(each.node, respelt)) for each in mention.chain.members)
        return replace(mention, chain=replace(mention.chain, members=tuple(members)))

    if not any(part.text in signs for node in _nodes(sentence.mentions) for part in walk(node)):
        return sentence
    return replace(sentence, mentions=[mention_with(mention) for mention in sentence.mentions])


_words = lexicon.words

_NOUN = "(?:{})".format("|".join(_words("measures", entry) for entry in ("mean", "variance", "deviation")))
_AND = _words("grammar", "conjunction")
_LINK = rf"(?:\s|{_words('grammar', 'copula')}|{_words('grammar', 'article')}|{_words('topics', 'population')})"
_NOUNS = rf"(?P<nouns>{_NOUN}(?:\s*{_AND}{_LINK}*{_NOUN})?)"
_VALUES = rf"(?P<values>§\d+(?:\s*{_AND}\s*§\d+)?)"
_OF = rf"\s*(?:of|de){_LINK}*(?P<subject>§\d+)"
_ENDS = rf"(?=\s*(?:$|[,;:)]|{_AND}))"
_NAMED_MOMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_VALUES}{_LINK}+{_NOUNS}{_OF}{_ENDS}",
        rf"{_words('grammar', 'article')}\s*{_NOUNS}{_OF}\s*(?:{_words('grammar', 'copula')}|by)\s*{_VALUES}{_ENDS}",
    )
]
_POPULATION = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_VALUES}{_LINK}*(?:original )?population\s+{_NOUNS}{_ENDS}",
        rf"population\s+(?:with\s+)?{_NOUNS}[\s,(]*{_VALUES}",
    )
]
_HAS_NOUN = re.compile(_NOUN, re.IGNORECASE)


def _parameter(mention: Mention) -> Node | None:
    """A letter or its square. Anything longer may be a result, which is to be checked."""
    node = mention.chain.members[0].node
    if node is None or mention.display or len(mention.chain.members) > 1:
        return None
    name = name_of(node.args[0] if node.kind == "sup" and node.args[1] == _TWO else node)
    return shaped(node) if name and name.stem == name.letter else None


def _moments_named(sentence: Sentence, found: re.Match[str]) -> Iterator[tuple[str, Node]]:
    nouns, marks = _HAS_NOUN.findall(found["nouns"]), MARK.findall(found["values"])
    if stance.is_denied(sentence.text[: found.end()]) or sentence.is_question or len(nouns) > len(marks):
        return
    is_first = found.start("values") < found.start("nouns")
    for noun, mark in zip(nouns, marks[-len(nouns) :] if is_first else marks, strict=False):
        if value := _parameter(sentence.mentions[int(mark)]):
            operator = EXPECTATION if lexicon.pattern("measures", "mean").match(noun) else VARIANCE
            yield operator, squared(value) if lexicon.pattern("measures", "deviation").match(noun) else value


def named_moments(sentence: Sentence) -> Iterator[tuple[Statement, int]]:
    """From "m is the mean of X" and "the variance of X is v", each with the formula that it is about."""
    for pattern in _NAMED_MOMENTS if _HAS_NOUN.search(sentence.text) else ():
        for found in pattern.finditer(sentence.text):
            at = int(found["subject"][1:])
            members = sentence.mentions[at].chain.members
            if len(members) == 1 and members[0].node and (name := name_of(members[0].node)):
                for operator, value in _moments_named(sentence, found):
                    yield moment(operator, node_of(name), value), at


def population_moments(sentence: Sentence) -> dict[str, Node]:
    """From "the population mean m", by operator."""
    patterns = _POPULATION if "population" in sentence.text else ()
    return dict(
        pair
        for pattern in patterns
        for found in pattern.finditer(sentence.text)
        for pair in _moments_named(sentence, found)
    )


def of_population(mention: Mention, population: dict[str, Node], scope: Scope) -> Iterator[Statement]:
    """The one sample that a formula takes moments of is from the population, if the formula has its letters."""
    nodes = [shaped(node) for node in _nodes([mention])]
    inside = (name for node in nodes for part in walk(node) if is_moment(part) for name in names_in(part.args[1]))
    members = {name.key: name for name in inside if len(name.indices) == 1 and name.letter in customs.letters("random")}
    samples = [name for name in members.values() if name.stem == name.letter and is_index_letter(name.indices[0])]
    if (
        len(samples) != 1
        or samples[0].stem in customs.letters("noise")
        or next(scope.definitions(samples[0].stem), None)
    ):
        return
    known = {says.left.args[0].text for says, _ in scope.moments(samples[0].stem)}
    for operator, value in population.items():
        if operator not in known and stems_in(value) <= stems_in(*nodes):
            yield moment(operator, node_of(samples[0]), value)
