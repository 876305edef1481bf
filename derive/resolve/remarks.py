"""What a text says of random variables in passing, with no symbol as its subject, as in "by independence".

Each remark is applied to the formulas near it, so this keeps a little state from one sentence to the next.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from derive.read.document import Span
from derive.resolve import customs, lexicon, prose
from derive.resolve.declarations import listed_names, moment, node_of
from derive.resolve.hypotheses import HasFact, HasTrait, Independent, Proposition
from derive.resolve.names import (
    MOMENTS,
    VARIANCE,
    Name,
    arguments_of,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    is_moment,
    letter,
    name_of,
    names_in,
    stems_in,
)
from derive.resolve.sampling import is_law, population_moments
from derive.resolve.scope import Scope
from derive.resolve.sentences import Mention, Sentence
from derive.resolve.shaping import shaped, with_innermost
from derive.syntax.tree import MINUS_ONE, Node, parts_of, rewrite, walk

_BLACKBOARD_V = r"\mathbb{V}"
_POPULATION_LASTS = 20  # sentences with formulas in them


class Remark(NamedTuple):
    says: Proposition
    span: Span
    lasts: Literal["sentence", "case", "section", "topic"]


class Remarks:
    def __init__(self) -> None:
        self._v: Literal["", "variance", "other"] = ""
        self._population: dict[str, Node] = {}  # its moments, by operator
        self._population_span, self._population_age = Span(0, 0), 0
        self.appeals = False  # the last words appealed to independence, and had no formula to apply to

    def respelt(self, sentence: Sentence, scope: Scope) -> Sentence:
        """V(X) is a variance once the text has used it so, unless V is a value function or an array."""
        if lexicon.mentions(sentence.text, "other V"):
            self._v = "other"
        elif not self._v and _names_v_as_variance(sentence):
            self._v = "variance"
        return _with_variances(sentence, v_is_variance=self._v == "variance" and not scope.is_stated(Name("V")))

    def about(self, sentence: Sentence, scope: Scope, *, is_doubted: bool) -> list[Remark]:
        """What holds of the formulas of the sentence."""
        found = [*self._independence(sentence, scope, is_doubted), *self._drawn(sentence, scope)]
        for mention in sentence.mentions:
            found += (Remark(says, mention.chain.span, "section") for says in _covariances(mention, scope))
        return found

    def _independence(self, sentence: Sentence, scope: Scope, is_doubted: bool) -> Iterator[Remark]:
        """An appeal to it holds for the formulas of its sentence, or else for those straight after it."""
        appeals = not is_doubted and _appeals_to_independence(sentence)
        is_led_in = self.appeals and bool(sentence.mentions)
        self.appeals = appeals and not sentence.mentions
        if not (appeals or (is_led_in and lexicon.is_only_working(sentence.text))):
            return
        is_case = lexicon.mentions(sentence.text, "supposing")
        for mention in sentence.mentions:
            is_declaration = mention.chain.members[-1].sign.startswith(r"\sim")
            for says in _independent_in(mention, scope):
                yield Remark(says, mention.chain.span, "topic" if is_declaration else "case" if is_case else "sentence")

    def _drawn(self, sentence: Sentence, scope: Scope) -> Iterator[Remark]:
        self._population_age += bool(sentence.mentions)
        if self._population_age > _POPULATION_LASTS:
            self._population = {}
        if named := population_moments(sentence):
            self._population |= named
            self._population_span, self._population_age = sentence.mentions[0].chain.span, 0
        for mention in sentence.mentions if self._population else ():
            for says in _of_population(mention, self._population, scope):
                yield Remark(says, self._population_span, "section")


def _nodes(mentions: Sequence[Mention]) -> list[Node]:
    return [member.node for mention in mentions for member in mention.chain.members if member.node]


def _is_numbered(name: Name) -> bool:
    return len(name.indices) == 1 and name.indices[0].kind == "number" and name.letter in customs.letters("random")


def _covariances(mention: Mention, scope: Scope) -> Iterator[Proposition]:
    """The matrix that a normal law has for its covariance, or for its precision, is positive definite."""
    sign = "N" if mention.chain.members[-1].sign.startswith(r"\sim") else r"\mathcal{N}"
    nodes = [node for node in _nodes([mention]) if any(part.text in (sign, r"\mathcal{N}") for part in walk(node))]
    for law in (part for node in nodes for part in walk(shaped(node)) if is_law(part)):
        items = sum(arguments_of(law), ())
        if innermost(law.args[0]).text not in (sign, r"\mathcal{N}") or len(items) < 2 or is_call(items[-1]):
            continue
        *scales, last = parts_of("product", items[-1])
        name = name_of(last.args[0] if last.kind == "sup" and last.args[1] == MINUS_ONE else last)
        is_matrix = (
            name and name.is_capital and name.stem not in customs.letters("counts") - {"K"} | {"I", r"\mathbb{I}"}
        )
        if name and is_matrix and stems_in(*scales) <= customs.letters("scalars") and name.stem == name.letter:
            yield from [HasFact(name, "positive definite")] * ("positive definite" not in scope.facts(name))


def _appeals_to_independence(sentence: Sentence) -> bool:
    """As "by independence" does, without saying of what."""
    if not lexicon.mentions(sentence.text, "independence") or lexicon.mentions(sentence.text, "other independence"):
        return False
    is_attached = any(
        isinstance(says, Independent) or (isinstance(says, HasTrait) and says.trait == "independent")
        for says, _ in prose.assertions(sentence)
    )
    return not (is_attached or sentence.is_question or lexicon.pattern("grammar", "unasserted").search(sentence.text))


def _independent_in(mention: Mention, scope: Scope) -> Iterator[Proposition]:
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
    families = [name for name in free if any(map(is_index_letter, name.indices)) or _is_numbered(name)]
    if len({name.key for name in families}) == 1:
        yield HasTrait(replace(families[0], indices=(letter("i"),) * len(families[0].indices)), "independent")
    elif not families:
        own = [name for name in free if all(other.letter != name.letter for other in names if other.stem != name.stem)]
        yield from [Independent(tuple(own))] * (len({name.stem for name in own}) > 1)


def _names_v_as_variance(sentence: Sentence) -> bool:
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


def _with_variances(sentence: Sentence, *, v_is_variance: bool) -> Sentence:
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


def _of_population(mention: Mention, population: dict[str, Node], scope: Scope) -> Iterator[Proposition]:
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
