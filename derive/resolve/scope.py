"""What is in force at one place in a document. A scope is a view of the store, and never changes."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import filterfalse, islice
from math import inf
from typing import Any, Concatenate, ParamSpec, TypeVar

from derive.algebra import facts
from derive.algebra.facts import Fact
from derive.resolve import customs
from derive.resolve.hypotheses import (
    Called,
    Convention,
    Counted,
    DependsOn,
    HasFact,
    HasLaw,
    HasRank,
    HasShape,
    HasTrait,
    Holds,
    Hypothesis,
    Independent,
    IndependentGiven,
    Meaning,
    Ranges,
    Region,
    Relation,
    Store,
    Trait,
)
from derive.resolve.names import Name, head_name, is_call, is_index_letter, names_in, stems_in
from derive.syntax.printer import latex

_LOOKED_BACK = 40  # hypotheses of one kind about one letter; the limit keeps a long document linear
MOST_DEFINITIONS = 100  # the same, of definitions
_NEAR_IN_SECTION, _NEAR_ACROSS_SECTIONS = 150, 15  # sentences with formulas in them
_REMEMBERED = 20  # the same; after so many, a definition may have lapsed in silence
_UNASKED = object()
Asked = ParamSpec("Asked")
Answer = TypeVar("Answer")
Says = TypeVar(
    "Says",
    HasShape,
    HasFact,
    HasRank,
    HasTrait,
    Called,
    HasLaw,
    Holds,
    Independent,
    IndependentGiven,
    DependsOn,
    Ranges,
    Counted,
    Convention,
    Relation,
)


def _remembered(method: Callable[Concatenate["Scope", Asked], Answer]) -> Callable[Concatenate["Scope", Asked], Answer]:
    """A scope never changes, so each question is worked out once. Arguments are passed by position."""

    @wraps(method)
    def remembering(scope: "Scope", /, *args: Asked.args, **_: Asked.kwargs) -> Answer:
        answer = scope.known.get(key := (method, args), _UNASKED)
        if answer is _UNASKED:
            answer = scope.known[key] = method(scope, *args, **_)
        return answer  # type: ignore[no-any-return]

    return remembering


@dataclass(frozen=True)
class Scope:
    """With `lenient`, lapsed and withdrawn hypotheses count too: they may explain a step, though not verify it.

    With `memory`, letters are taken to have been reused: guessed shapes do not count, nor what is no longer near, nor
    an equation that is more than so many sentences old.
    """

    store: Store
    time: int
    lenient: bool = False
    memory: int | None = None
    known: dict[object, Any] = field(default_factory=dict, compare=False, init=False, repr=False)

    def leniently(self) -> "Scope":
        return replace(self, lenient=True)

    @_remembered
    def forgetfully(self, of_own_section: bool) -> "Scope":
        return replace(self, memory=_REMEMBERED if of_own_section else _NEAR_IN_SECTION)

    def has_forgotten(self, hypothesis: Hypothesis) -> bool:
        if self.memory is None or hypothesis.span.start < 0:
            return False
        is_old = isinstance(hypothesis.says, Relation) and self.sentences_since(hypothesis) > self.memory
        is_guess = hypothesis.origin == "guessed" and self.sentences_since(hypothesis) > 1
        return is_guess or is_old or not self.is_near(hypothesis)

    def said(self, kind: type[Says], stem: str) -> Iterator[tuple[Says, Hypothesis]]:
        """The hypotheses of one kind that mention the stem and are in force, the latest first."""
        for hypothesis in self._latest(self.store.by_stem.get((kind, stem), [])):
            if isinstance(hypothesis.says, kind) and (self.lenient or not self._has_ended(hypothesis.region)):
                yield hypothesis.says, hypothesis

    def _latest(self, listed: list[Hypothesis], most: int = _LOOKED_BACK) -> Iterator[Hypothesis]:
        end = bisect_right(listed, self.time, key=lambda hypothesis: hypothesis.time)
        latest = (each for each in reversed(listed[max(0, end - most) : end]) if not self._has_ended(each))
        if self.store.withdrawn and not self.lenient:
            latest = (each for each in latest if not self._is_withdrawn(each))
        return latest if self.memory is None else filterfalse(self.has_forgotten, latest)

    def _is_withdrawn(self, hypothesis: Hypothesis) -> bool:
        spells = self.store.withdrawn.get(hypothesis, ())
        return any(time <= self.time and not self._has_ended(region) for time, region in spells)

    def _has_ended(self, ending: Region | Hypothesis) -> bool:
        return self.store.ended.get(ending, self.time + 1) <= self.time

    @_remembered
    def is_near(self, hypothesis: Hypothesis) -> bool:
        """Whether it was said in this section or one that holds it, or just before in the same exercise."""
        distance = self.sentences_since(hypothesis)
        region: Region | None = hypothesis.section
        if not self._has_ended(hypothesis.section):
            return distance <= _NEAR_IN_SECTION
        while region and not (region.is_own_matter and self._has_ended(region)):
            region = region.parent
        return region is None and distance <= _NEAR_ACROSS_SECTIONS

    def is_of_other_section(self, hypothesis: Hypothesis) -> bool:
        return self._has_ended(hypothesis.section)

    def sentences_since(self, hypothesis: Hypothesis) -> int:
        return bisect_right(self.store.sentences, self.time) - bisect_right(self.store.sentences, hypothesis.time)

    def sentences_since_use(self, hypothesis: Hypothesis) -> float:
        """Since it last served to verify a step; infinite if it never has."""
        time = self.store.used.get(hypothesis)
        return (
            inf
            if time is None
            else bisect_right(self.store.sentences, self.time) - bisect_right(self.store.sentences, time)
        )

    def obscure_since(self, time: int) -> int:
        """How many sentences since then were not understood."""
        return bisect_right(self.store.obscure, self.time) - bisect_right(self.store.obscure, time)

    def is_in_force(self, hypothesis: Hypothesis) -> bool:
        return not (self._has_ended(hypothesis) or self._has_ended(hypothesis.region) or self._is_withdrawn(hypothesis))

    def has_seen(self, name: Name) -> bool:
        text = name.key if any(map(is_index_letter, name.indices)) else name.text
        return self.store.first_seen.get(text, self.time + 1) <= self.time

    @_remembered
    def birth(self, name: Name) -> int:
        """When the symbol that the name now stands for was introduced. What was said before is of another symbol."""
        traits = self.said(HasTrait, name.stem)
        return next(
            (each.sentence for says, each in traits if says.trait == "introduced" and says.name.covers(name)), 0
        )

    @_remembered
    def shape(self, name: Name) -> tuple[HasShape, Hypothesis] | None:
        """The latest declaration, completed by an earlier one that agrees with it. A guess comes last."""
        found = [pair for pair in self.said(HasShape, name.stem) if pair[0].name.covers(name)]
        found = (
            [pair for pair in found if pair[0].name.bold == name.bold]
            or [
                pair
                for pair in found
                if not name.indices or name.bold == (pair[0].kind != "scalar") or not pair[0].name.bold
            ]
            or [pair for pair in found if pair[1].origin != "guessed"]
        )
        stated = [pair for pair in found if pair[1].origin != "guessed"]
        if not stated or (found[0][1].origin == "guessed" and not self.is_near(stated[0][1])):
            return found[0] if found else None
        latest, hypothesis = stated[0]
        for earlier, _ in stated[1:]:
            if earlier.kind != latest.kind:
                break
            if (
                latest.rows is None
                and latest.columns in (None, earlier.columns)
                and not (latest.square and earlier.rows != earlier.columns)
            ):
                latest = replace(
                    latest, rows=earlier.rows, columns=earlier.columns, square=latest.square or earlier.square
                )
        return latest, hypothesis

    @_remembered
    def is_declared(self, name: Name) -> bool:
        """Whether the author has said what kind of value it is. No custom of its letter applies then."""
        found = self.shape(name)
        return bool(found and found[1].origin != "guessed" and self.is_near(found[1]))

    def is_stated(self, name: Name) -> bool:
        """Whether its kind was declared anywhere before."""
        found = self.shape(name)
        return bool(found and found[1].origin != "guessed")

    def may_mean(self, name: Name, meaning: Meaning) -> bool:
        """Whether the name may have this customary meaning: the latest words for it, if they are near, agree."""
        called = (says for says, each in self.said(Called, name.stem) if says.name.covers(name) and self.is_near(each))
        return all(meaning in says.meanings for says in islice(called, 1))

    def is_parameter(self, name: Name) -> bool:
        """Whether a stated moment or the arguments of a function that is defined nearby introduce it."""
        moments = (
            says.right for says, each in self.relations(name.stem) if says.role == "claim" and each.origin == "stated"
        )
        heads = (says.left for says, each in self.all_definitions() if self.is_near(each) and is_call(says.left))
        return name.stem in stems_in(*moments, *(head.args[1] for head in heads))

    @_remembered
    def facts(self, name: Name) -> dict[Fact, Hypothesis]:
        """Those said of the name, and those that it keeps as a part of the array that has its letter."""
        found: dict[Fact, Hypothesis] = {}
        denied: set[Fact] = set()
        for says, hypothesis in self.said(HasFact, name.stem):
            if hypothesis.time > self.birth(name) and says.name.covers(name):
                if says.denied:
                    denied.add(says.fact)
                elif self.lenient or denied.isdisjoint(facts.closure([says.fact])):
                    found.setdefault(says.fact, hypothesis)
        for ranked, hypothesis in self.said(HasRank, name.stem):
            if hypothesis.time > self.birth(name) and ranked.name.covers(name) and (shape := self.shape(name)):
                full: dict[object, Fact] = {shape[0].rows: "full row rank", shape[0].columns: "full column rank"}
                if ranked.rank in full and full[ranked.rank] not in denied:
                    found.setdefault(full[ranked.rank], hypothesis)
        whole = Name(name.stem.partition("_")[0])
        if (name.indices or whole.stem != name.stem) and not self.is_declared(name):
            kept = facts.OF_PARTS if _is_on_diagonal(name) else facts.ENTRYWISE
            if len(_scripts(name)) > 1:  # a block has only some of each column
                kept -= {"orthonormal columns", "full column rank", "nonzero"}
            for fact, hypothesis in self.facts(whole).items():
                found.update({part: hypothesis for part in facts.closure([fact]) & kept if part not in found})
        return found

    def is_denied(self, name: Name, fact: Fact) -> bool:
        """Whether the text nearby has denied the fact, or said that it is not assumed, and not restored it since."""
        said = (pair for pair in self.said(HasFact, name.stem) if pair[0].name.covers(name) and pair[0].fact == fact)
        is_said = any(says.denied and each.time > self.birth(name) and self.is_near(each) for says, each in said)
        return is_said and fact not in facts.closure(self.facts(name))

    @_remembered
    def trait(self, name: Name, trait: Trait) -> Hypothesis | None:
        """Said of the name, or of the family or array that has its stem."""
        for says, hypothesis in self.said(HasTrait, name.stem):
            if hypothesis.time <= self.birth(name):
                return None
            same = says.name.covers(name) or (trait in _OF_EVERY_FORM and not (says.name.indices and name.indices))
            if same and says.trait == trait:
                return hypothesis
            if same and {says.trait, trait} == {"random", "fixed"}:
                return None
        return None

    @_remembered
    def convention(self, *topics: str) -> str | None:
        """The latest of these topics that the document has named."""
        return next((says.topic for says, _ in self.said(Convention, "") if says.topic in topics), None)

    def are_independent(self, first: str, second: str) -> Hypothesis | None:
        """Whether the symbols with these two stems were said to be independent or uncorrelated."""
        pairs = self.said(Independent, first)
        return next((each for says, each in pairs if any(name.stem == second for name in says.names)), None)

    def definitions(self, stem: str) -> Iterator[tuple[Relation, Hypothesis]]:
        """Those whose head has this stem, the latest first. A definition outlives its section."""
        return iter(self._definitions(stem))

    @_remembered
    def _definitions(self, stem: str) -> list[tuple[Relation, Hypothesis]]:
        found = []
        for hypothesis in self._latest(self.store.definitions.get(stem, []), MOST_DEFINITIONS):
            says = hypothesis.says
            if isinstance(says, Relation) and (self.lenient or not self._has_ended(hypothesis.region)):
                head = head_name(says.left)
                if head and hypothesis.time > self.birth(head):
                    found.append((says, hypothesis))
        return found

    def all_definitions(self) -> Iterator[tuple[Relation, Hypothesis]]:
        """The latest few, of any name."""
        for hypothesis in islice(self._latest(self.store.defined), 12):
            if isinstance(hypothesis.says, Relation) and self.is_in_force(hypothesis):
                yield hypothesis.says, hypothesis

    @_remembered
    def moments(self, stem: str) -> list[tuple[Relation, Hypothesis]]:
        """The latest equations for a mean, a variance or a mean square of one symbol, however much was said since."""
        return [
            (each.says, each)
            for each in self._latest(self.store.moments.get(stem, []))
            if isinstance(each.says, Relation)
            and (self.lenient or not self._has_ended(each.region))
            and each.time > self.birth(next(names_in(each.says.left.args[1])))
        ]

    def relations(self, stem: str = "") -> Iterator[tuple[Relation, Hypothesis]]:
        """The claims and conditions that mention the stem, or all of them, while their symbols are the same ones."""
        return iter(self._relations(stem))

    @_remembered
    def _relations(self, stem: str) -> list[tuple[Relation, Hypothesis]]:
        return [
            (says, hypothesis)
            for says, hypothesis in self.said(Relation, stem)
            if says.role != "definition" and not says.is_identity and self.is_of_same_symbols(hypothesis)
        ]

    @_remembered
    def is_of_same_symbols(self, hypothesis: Hypothesis) -> bool:
        """Whether no symbol of a relation has since been introduced afresh, nor been freed from it by "for every"."""
        says = hypothesis.says
        assert isinstance(says, Relation)
        names = (*names_in(says.left), *names_in(says.right))
        freed = (self.trait(name, "quantified") for name in names if says.role == "condition")
        times = (*map(self.birth, names), *(each.sentence for each in freed if each))
        return all(hypothesis.time > time for time in times)

    @_remembered
    def laws(self, stem: str) -> list[tuple[HasLaw, Hypothesis]]:
        """The distributions that were named nearby, the latest first. Those of X are also those of its value x."""
        stems = (stem, stem.swapcase()) if len(stem) == 1 else (stem,)
        found = [pair for each in stems for pair in self.said(HasLaw, each) if self.is_near(pair[1])]
        return sorted(
            (pair for pair in found if pair[1].time > self.birth(pair[0].name)), key=lambda pair: -pair[1].time
        )

    def mass(self, name: Name) -> Hypothesis | None:
        """The statement that gives the variable a discrete distribution, under no condition."""
        found = ((says, each) for says, each in self.laws(name.stem) if says.name.covers(name) and not says.given)
        return next((each for says, each in found if customs.DISTRIBUTIONS[says.family].discrete), None)


_OF_EVERY_FORM = frozenset(
    ("random", "fixed", "held", "independent", "identical", "gaussian", "complex", "ones", "described")
)


def _is_on_diagonal(name: Name) -> bool:
    """S_1, S_W and S_{22} may be blocks on the diagonal of S, or matrices like it; S_{12} and S_{xy} are not."""
    return len(set(_scripts(name))) <= 1


def _scripts(name: Name) -> list[str]:
    scripts = [latex(index) for index in name.indices]
    return list(scripts[0]) if len(scripts) == 1 and scripts[0].isdigit() and len(scripts[0]) == 2 else scripts
