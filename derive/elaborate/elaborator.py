"""Reads a statement under one reading, in three stages: its notation, the document's equations, and its terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from derive.elaborate import grammar
from derive.elaborate.claims import EQUALS, Elaborated, Statement, claims_of
from derive.elaborate.context import Context, StatedMoment
from derive.elaborate.dependence import has_derivative
from derive.elaborate.differences import differing_parts
from derive.elaborate.domains import heed_restrictions
from derive.elaborate.expressions import term_of
from derive.elaborate.given_moments import moments_for
from derive.elaborate.grammar import Grammar
from derive.elaborate.library import Library
from derive.elaborate.notation import as_written, with_one_spelling
from derive.elaborate.reading import MOMENTS_USED, Choice, Reading
from derive.elaborate.rewriting import Rewriter
from derive.elaborate.stages import Stage
from derive.elaborate.usage import Usage
from derive.resolve.hypotheses import Hypothesis, Store, relations_among
from derive.resolve.names import names_in
from derive.resolve.scope import Scope
from derive.syntax.tree import Node

FORGET = Choice("forget")
Sides = tuple[Node, ...]  # the two of a statement, then those of each premise


@dataclass
class Elaborator:
    """Reads statements that stand at one place. What does not depend on the reading is kept from one to the next."""

    scope: Scope
    evidence: Sequence[Node]
    excluded: frozenset[Hypothesis] = frozenset()  # equations that must not be used
    _libraries: dict[frozenset[tuple[Choice, str]], Library] = field(default_factory=dict)
    _stages: dict[tuple[Library, Statement], "_Stages"] = field(default_factory=dict)

    def read(self, statement: Statement, reading: Reading) -> Elaborated:
        """Fills in `reading`, even when it raises Clash or Unreadable."""
        if reading.taken.get(FORGET) == "yes":
            reading.scope = self.forgetful_scope(statement)
        elif reading.taken.get(FORGET) == "all":
            reading.scope, statement = Scope(Store(), 0), replace(statement, neighbours=())
        library = self._library(reading)
        if (stages := self._stages.get((library, statement))) is None:
            stages = self._stages[library, statement] = _Stages(library, statement)
        try:
            return stages.read(reading)
        finally:  # an equation that was not used is not worth reading another way
            for node in (*stages.source, *_sides_of(reading.cited)):
                reading.offers |= library.grammar.offers.get(node, {})
            reading.doubts |= library.grammar.reading.doubts

    def forgetful_scope(self, statement: Statement) -> Scope:
        """Under a derivative, to forget a definition of the same section would be to hide a dependence."""
        return self.scope.forgetfully(not (has_derivative(statement.left) or has_derivative(statement.right)))

    def _library(self, reading: Reading) -> Library:
        key = frozenset(item for item in reading.taken.items() if item[0].topic in grammar.TOPICS or item[0] == FORGET)
        if key not in self._libraries:
            self._libraries[key] = Library(Grammar(Reading(reading.scope, dict(key)), self.evidence), self.excluded)
        return self._libraries[key]


class _Rewritten(NamedTuple):
    sides: Sides
    moments: tuple[StatedMoment, ...]


class _Stages:
    """The readings of one statement under one library."""

    def __init__(self, library: Library, statement: Statement) -> None:
        self.library, self.statement = library, statement
        self.source = (statement.left, statement.right, *_sides_of(statement.premises))
        self._notation: Stage[Sides] = Stage()
        self._equations: Stage[_Rewritten] = Stage()
        self._terms: Stage[Elaborated] = Stage()
        self._usages: dict[tuple[Sides, frozenset[str]], Usage] = {}

    def read(self, reading: Reading) -> Elaborated:
        written = self._notation.run(reading, (), self._written)
        rewritten = self._equations.run(reading, written, partial(self._rewritten, written))
        left, right, *others = ({name.key for name in names_in(node)} for node in rewritten.sides)
        reading.unshared = frozenset((left | right) ^ set().union(*others) if others else left ^ right)
        is_rewritten = bool(others) and any(choice.topic == "use" for choice in reading.taken)
        elaborated = self._terms.run(reading, (rewritten, is_rewritten), partial(self._claims, rewritten, is_rewritten))
        heed_restrictions(reading, written)
        return elaborated

    def _written(self, reading: Reading) -> Sides:
        statement, library = self.statement, self.library
        written = with_one_spelling(reading, library, [*map(library.grammar.settled, self.source)], statement.unknowns)
        written[:2] = as_written(reading, *written[:2])
        is_cut = statement.sign in EQUALS and len(written) == 2
        return tuple(differing_parts(reading, library, *written) if is_cut else written)

    def _rewritten(self, written: Sides, reading: Reading) -> _Rewritten:
        rewriter = Rewriter(reading, self.library, written, self.statement.unknowns)
        owners = [None, None, *(each for _, each in relations_among(self.statement.premises) for _ in range(2))]
        sides = tuple(
            rewriter.rewritten(node, is_premise=own is not None, own=own)
            for node, own in zip(written, owners, strict=True)
        )
        return _Rewritten(sides, tuple(moments_for(reading, self.library, rewriter, sides)))

    def _claims(self, rewritten: _Rewritten, is_rewritten: bool, reading: Reading) -> Elaborated:
        sides, moments = rewritten
        stated = [each.value for each in moments] if reading.option(MOMENTS_USED) == "yes" else []
        key = nodes, apart = (*sides, *stated), _fonts_apart(reading, sides)
        if key not in self._usages:
            neighbours = [*map(self.library.grammar.settled, self.statement.neighbours)]
            self._usages[key] = Usage(reading.scope, nodes, neighbours, apart)
        usage = self._usages[key].forked()
        reading.sizes = usage.sizes
        return claims_of(Context(reading, usage, term_of, moments), self.statement, sides, is_rewritten=is_rewritten)


def _sides_of(hypotheses: Iterable[Hypothesis]) -> list[Node]:
    return [side for says, _ in relations_among(hypotheses) for side in (says.left, says.right)]


def _fonts_apart(reading: Reading, nodes: Sequence[Node]) -> frozenset[str]:
    """The keys whose bold and plain forms are two symbols, as they are taken to be when one side has both."""
    fonts = [{(name.key, name.bold) for name in names_in(node)} for node in nodes]
    everywhere = set().union(*fonts)
    both = sorted({key for key, bold in everywhere if bold and (key, False) in everywhere})
    return frozenset(
        key
        for key in both
        if reading.opts(
            "fonts", key, 1.2, usually=r"\cdot" in key or any({(key, True), (key, False)} <= side for side in fonts)
        )
    )
