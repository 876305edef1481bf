"""The facts that a symbol is given: those that were stated, and those that its letter has by custom."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from derive import messages
from derive.algebra import facts
from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, SCALAR, Shape
from derive.elaborate.context import Context
from derive.elaborate.library import INCREMENT
from derive.elaborate.reading import PREMISES, Choice
from derive.resolve import customs
from derive.resolve.names import (
    Name,
    is_label,
    letter,
)


def facts_of(ctx: Context, name: Name, shape: Shape, label: str, members: Sequence[Name]) -> frozenset[Fact]:
    """The facts that a value of this shape can have. Every occurrence of one symbol gets the same."""
    if label in ctx.facts:
        return ctx.facts[label]
    reading, scope = ctx.reading, ctx.scope
    if label != name.text and name.indices:  # what holds of one member need not hold of the family
        name = replace(name, indices=tuple(index if is_label(index) else letter("i") for index in name.indices))
    stated = scope.facts(name)
    for member in members or [
        each for each in ctx.usage.forms.values() if each.stem == name.stem and each.indices and not name.indices
    ]:
        general = replace(member, indices=(letter("i"),) * len(member.indices))
        stated = {fact: each for fact, each in scope.facts(general).items() if fact in facts.ENTRYWISE} | stated
    is_matrix = ONE not in shape
    kept: set[Fact] = set()
    for fact, hypothesis in stated.items():
        fact = "unit norm" if fact == "orthonormal columns" and shape[1] == ONE != shape[0] else fact
        if shape == SCALAR:
            fact = {"positive definite": "positive", "invertible": "nonzero"}.get(fact, fact)  # type: ignore[assignment]
        if (
            (is_matrix and fact != "unit norm")
            or fact in (facts.OF_VECTORS if shape[1] == ONE != shape[0] else facts.ENTRYWISE | {"nonzero"})
        ) and (not facts.closure([fact]) & facts.SQUARE or ctx.sizes.unify(*shape)):
            kept.add(fact)
            reading.cite(hypothesis)
        elif fact in facts.OF_VECTORS:
            reading.leave_open(messages.FACT_OF_FAMILY.format(name.text))
    if {"diagonal", "positive"} <= kept:  # it is said of the diagonal alone
        kept = kept - {"positive"} | {"positive definite"}
    if not scope.is_declared(name) and not scope.trait(name, "general") and INCREMENT not in name.stem:
        if (
            is_matrix
            and name.letter in customs.letters("symmetric")
            and scope.may_mean(name, "symmetric")
            and len(set(name.indices)) < 2
            and not any(len(index.text) == 2 and index.text[0] != index.text[1] for index in name.indices)
        ):
            if (
                "symmetric" not in facts.closure(kept)
                and reading.opts("custom", "symmetric", 1)
                and ctx.sizes.unify(*shape)
            ):
                kept.add("positive definite")
        elif (
            shape == SCALAR
            and name.letter in customs.letters("positive")
            and ctx.usage.has_roots
            and not kept & facts.ENTRYWISE
        ):
            kept.update(["positive"] if reading.opts("custom", "positive", 1) else [])
        if name.text in customs.letters("nonzero_counts") and shape == SCALAR and reading.option(PREMISES):
            kept.add("nonzero")
    guessed = cast("Fact | None", reading.option(Choice("suppose", name.key)))
    if guessed and is_matrix == (guessed not in facts.OF_VECTORS) and (not is_matrix or ctx.sizes.unify(*shape)):
        kept.add(guessed)
    ctx.facts[label] = facts.closure(kept)
    return ctx.facts[label]
