"""Which assumptions a sentence takes back: by denying them, by stating their contrary, or by leaving their case.

To withdraw too much only costs verified steps, since what is withdrawn can still explain a failure.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.algebra import facts
from derive.resolve import customs, lexicon, stance
from derive.resolve.declarations import as_facts, listed_names, number_in
from derive.resolve.hypotheses import (
    HasFact,
    HasLaw,
    HasRank,
    HasTrait,
    Hypothesis,
    Independent,
    IndependentGiven,
    Proposition,
    Relation,
    subjects_of,
)
from derive.resolve.names import EXPECTATION, Name, arguments_of, is_moment, letter, name_of, stems_in, without_fonts
from derive.resolve.sampling import vanishing_pair
from derive.resolve.scope import Scope
from derive.resolve.sentences import MARK, Sentence
from derive.syntax.tree import ONE, ZERO, Node, bare, is_zero

INCIDENTAL = "incidental"  # in place of a cue: the value is that of one circumstance or example
_KEPT = 60  # assumptions that can be taken back, which keeps a long document linear
_LATELY = 6  # sentences with formulas; words that name no symbol reach no further back
_NAMED = lexicon.Phrasebook("assumed", "properties", "facts")
_OPPOSITES = lexicon.Phrasebook("opposites")
_DENIAL_BEFORE = re.compile(rf"{lexicon.words('grammar', 'denial')}(?: +\S+){{0,5}} *$", re.IGNORECASE)
_EXCLUSIVE = (("0 or 1", "-1 or 1", "between 0 and 1"), ("positive", "negative"), ("symmetric", "skew-symmetric"))
_OF_TRAITS = {"independent": {"independent"}, "identical": {"identical"}, "gaussian": {"gaussian", "law"}}


def is_assumption(says: Proposition) -> bool:
    """Whether it narrows what a symbol may be. A shape does not, nor a definition in other symbols."""
    if isinstance(says, Relation):
        return says.role != "definition" or not stems_in(says.right) - {"I"}
    return bool(_aspects(says))


def gives_a_value(relation: Relation) -> bool:
    """Whether it sets something to a number, or one letter to another."""
    is_to_a_letter = relation.left.kind == relation.right.kind == "name"
    return (is_to_a_letter or not stems_in(relation.right)) and not (
        is_moment(relation.left) or relation.is_stationarity
    )


def denied_in_words(sentence: Sentence, scope: Scope) -> Iterator[Hypothesis]:
    """Those that "are no longer independent", "for an asymmetric A" and "we drop this assumption" are about."""
    for clause, opening in stance.clauses(sentence.text):
        named = [each for each in _NAMED.pattern.finditer(clause) if _DENIAL_BEFORE.search(clause, 0, each.start())]
        aspects = {_NAMED.entry(each)[1] for each in named}
        aspects |= {_OPPOSITES.entry(each)[1] for each in _OPPOSITES.pattern.finditer(clause)}
        if not (aspects and stance.is_denied(clause) <= bool(named)):
            continue
        stems = _stems_named(sentence, clause)
        if stems or lexicon.mentions(opening, "new setting"):
            yield from (each for each in _assumed(scope, lately=not stems) if _is_about(each.says, aspects, stems))
    if stance.retracts_unnamed(sentence, _NAMED.pattern):
        assumed = [each for each in _assumed(scope) if scope.is_near(each)]
        yield from (each for each in assumed if each.sentence == assumed[-1].sentence)
    if stance.has_frame(sentence):
        yield from (each for each in _assumed(scope, lately=True) if scope.store.assumed[each] == INCIDENTAL)
    if lexicon.mentions(sentence.text, "replaced"):
        for stem in _stems_named(sentence, sentence.text):
            yield from of_earlier_law(Name(stem), [], scope)
            yield from waived(Relation(letter(stem), "=", ZERO, "definition"), scope)
    if lexicon.pattern("topics", "turns general").match(sentence.text.lstrip(" *_(")):
        yield from (each for each in _assumed(scope, lately=True) if _is_special_case(each, scope))


def assumed_since(time: int, scope: Scope) -> list[Hypothesis]:
    return [each for each in _assumed(scope) if each.time > time]


def waived(says: Proposition, scope: Scope) -> Iterator[Hypothesis]:
    """Those that say the same as a statement which "we do not assume"."""
    if isinstance(says, Relation):
        yield from (each for each in _assumed(scope) if _has_left_side(each.says, says.left))
    for each in as_facts(says.left, says.sign, says.right) if isinstance(says, Relation) else [says]:
        aspects: set[str] = {each.fact} if isinstance(each, HasFact) else _aspects(each)
        yield from (other for other in _assumed(scope) if _is_about(other.says, aspects, subjects_of(each)))


def contradicted(relation: Relation, scope: Scope) -> Iterator[Hypothesis]:
    """The earlier equations, facts and independences that cannot hold beside a relation which is now assumed."""
    if relation.sign == "=" and is_moment(relation.right) and not is_moment(relation.left):
        relation = replace(relation, left=relation.right, right=relation.left)
    yield from (each for each in _assumed(scope) if _excludes(relation, each.says))
    is_other_number = relation.sign == "=" and not stems_in(relation.right) and relation.right != ONE
    if relation.sign == r"\ne" or is_other_number:
        for fact in as_facts(relation.left, "=", ONE if is_other_number else relation.right):
            yield from waived(fact, scope)
    zeroed = replace(relation, sign="=", right=ZERO)
    if _of_equation(zeroed) == {"orthogonal"} and _denies_zero(relation) and not stems_in(relation.right):
        yield from (each for each in _assumed(scope) if _is_about(each.says, {"orthogonal"}, stems_in(relation.left)))
    pair = vanishing_pair(zeroed)
    if pair and not pair.is_product and pair.first.stem != pair.second.stem and _denies_zero(relation):
        yield from waived(Independent((pair.first, pair.second)), scope)


def displaced(says: Proposition, scope: Scope) -> Iterator[Hypothesis]:
    """The facts that cannot hold beside a new one, and the value that a symbol had before "for every"."""
    if isinstance(says, HasFact) and not says.denied:
        rivals = {each for group in _EXCLUSIVE if says.fact in group for each in group} - {says.fact}
        yield from (each for fact, each in scope.facts(says.name).items() if fact in rivals)
    elif isinstance(says, HasTrait) and says.trait == "quantified":
        values = (pair for pair in scope.definitions(says.name.stem) if name_of(pair[0].left) == says.name)
        yield from (each for value, each in values if not stems_in(value.right))


def with_what_they_lead_to(hypotheses: list[Hypothesis], scope: Scope) -> list[Hypothesis]:
    """A value that was given in passing takes with it the equations that the rest of its sentence states."""
    passing = [each for each in hypotheses if scope.store.assumed.get(each) == INCIDENTAL]
    latest = scope.store.by_stem[Relation, ""][-_KEPT:] if passing else []
    return hypotheses + [
        other for each in passing for other in latest if other.sentence == each.sentence and other.time > each.time
    ]


def of_earlier_law(name: Name, stated: list[Proposition], scope: Scope) -> list[Hypothesis]:
    """All that went with the distribution of a variable, unless what is now `stated` only repeats it."""
    laws = [says for says, _ in scope.laws(name.stem) if says.name == name and not says.given]
    if not laws or laws[0] in stated:
        return []
    own = (each for each in _assumed(scope) if name.stem in subjects_of(each.says))
    return [each for each in own if "law" in _aspects(each.says) or _is_moment_of(each.says, name)]


def _assumed(scope: Scope, *, lately: bool = False) -> list[Hypothesis]:
    """Those in force, the latest last."""
    latest = [each for each, _ in zip(reversed(scope.store.assumed), range(_KEPT), strict=False)]
    found = (each for each in reversed(latest) if each.time <= scope.time and scope.is_in_force(each))
    return [each for each in found if not lately or scope.sentences_since(each) <= _LATELY]


def _stems_named(sentence: Sentence, clause: str) -> frozenset[str]:
    chains = (sentence.mentions[int(at)].chain for at in MARK.findall(clause))
    nodes = (chain.members[0].node for chain in chains if len(chain.members) == 1)
    listed = [listed_names(node) or [Name("?")] for node in nodes if node]  # an expression is none of its symbols
    return frozenset(name.stem for names in listed for name in names)


def _is_about(says: Proposition, aspects: set[str], stems: frozenset[str]) -> bool:
    subjects = subjects_of(says) - {""}
    shared = _aspects(says) & {each for entry in aspects for each in entry.split(", ")}
    return bool(shared) and (stems <= subjects or (subjects <= stems and shared != {"independent"}))


def _aspects(says: Proposition) -> set[str]:
    """The properties that it gives, by the entries of the language files."""
    match says:
        case HasFact(_, fact, False):
            return set(facts.closure([fact]))
        case HasRank():
            return {"full rank", "full column rank", "full row rank"}
        case Independent() | IndependentGiven():
            return {"independent"}
        case HasTrait(_, trait):
            return _OF_TRAITS.get(trait, set())
        case HasLaw():
            return {"law", "gaussian"} if customs.DISTRIBUTIONS[says.family].gaussian else {"law"}
        case Relation(left, sign, right):
            return {each for fact in as_facts(left, sign, right) for each in _aspects(fact)} | _of_equation(says)
        case _:
            return set()


def _of_equation(says: Relation) -> set[str]:
    left, right = bare(says.left), bare(says.right)
    if vanishing_pair(says):
        return {"independent"}
    if is_zero(right) and is_moment(left):
        return {"centred"} if left.args[0].text == EXPECTATION else set()
    if is_zero(right) and left.kind in ("product", "inner"):
        return {"orthogonal"}
    return {"commuting"} if left.kind == right.kind == "product" and left.args == right.args[::-1] else set()


def _is_special_case(hypothesis: Hypothesis, scope: Scope) -> bool:
    says = hypothesis.says
    is_value = isinstance(says, Relation) and says.role == "definition"
    return is_value or scope.store.assumed[hypothesis] in ("suppose", INCIDENTAL)


def _has_left_side(says: Proposition, left: Node) -> bool:
    return isinstance(says, Relation) and without_fonts(bare(says.left)) == without_fonts(bare(left))


def _is_moment_of(says: Proposition, name: Name) -> bool:
    if not (isinstance(says, Relation) and is_moment(says.left)):
        return False
    main, given = arguments_of(says.left)
    return not given and stems_in(*main) == {name.stem}


def _denies_zero(relation: Relation) -> bool:
    return is_zero(relation.right) == (relation.sign in (r"\ne", "<", ">"))


def _excludes(relation: Relation, earlier: Proposition) -> bool:
    """Whether it gives another value, or a range without that value, to the left side of an earlier equation."""
    if not (isinstance(earlier, Relation) and earlier.sign == "=" and _has_left_side(earlier, relation.left)):
        return False
    if without_fonts(earlier.right) == without_fonts(relation.right):
        return relation.sign in (r"\ne", "<", ">")
    if relation.sign == "=":  # a name that is defined again is a new symbol, and needs nothing withdrawn
        is_fixed = is_moment(earlier.left) or not stems_in(relation.right)
        return is_fixed and not stems_in(earlier.right) and name_of(earlier.left) is None
    value, bound = number_in(earlier.right), number_in(relation.right)
    if value is None or bound is None or relation.sign == r"\ne":
        return False
    return value != bound and (value < bound) != (relation.sign in ("<", r"\le"))
