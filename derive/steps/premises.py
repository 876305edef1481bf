"""The earlier equations that a step may follow from as a whole, rather than by replacing one part of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from derive.elaborate.claims import EQUALS, Statement
from derive.elaborate.dependence import has_derivative
from derive.resolve import customs, lexicon
from derive.resolve.declarations import node_of
from derive.resolve.hypotheses import Hypothesis, Relation
from derive.resolve.names import (
    MOMENTS,
    Name,
    arguments_of,
    bound_variables,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    names_in,
    sought_stem,
    stems_in,
    without_estimate,
)
from derive.resolve.passages import Passage
from derive.resolve.scope import Scope
from derive.steps.asides import names_a_value
from derive.steps.attempts import Premises
from derive.syntax.tree import EMPTY, ZERO, Node, bare, bracketed, walk

_RECENT = 4
_MOST_GRADIENTS = 2
_COSTS = ("J", "L", r"\ell", r"\mathcal{L}", "Q", "S", "E", "R", "C")


@dataclass(frozen=True)
class WorkedGradient:
    """A derivative that the author has worked out: its variables, and the relation of its last line to its first."""

    variables: frozenset[str]
    hypothesis: Hypothesis


def differentiated_by(node: Node) -> frozenset[str]:
    """The stems that the derivatives in a node are taken by."""
    found: set[str] = set()
    for part in walk(node):
        for variable in part.args[1:] if part.kind == "derivative" else ():
            body = bare(part.args[0])
            written = arguments_of(body)[0][0] if variable == EMPTY and is_call(body) else variable
            found.update(without_estimate(name.stem) for name in names_in(written))
    return frozenset(found)


def plain_stems(*nodes: Node) -> frozenset[str]:
    stems = frozenset(without_estimate(name.stem) for node in nodes for name in names_in(node))
    return stems - MOMENTS


def for_link(scope: Scope, statement: Statement, excluded: frozenset[Hypothesis]) -> list[Premises]:
    """For a link within a chain: the conditions in force that speak of its symbols."""
    stems = stems_in(statement.left, statement.right)
    related = [
        (says, hypothesis)
        for says, hypothesis in scope.relations()
        if hypothesis not in excluded
        and _is_premise(says)
        and len(plain_stems(says.left, says.right) & stems) >= min(2, len(plain_stems(says.left, says.right)))
    ]
    orders = tuple(hypothesis for says, hypothesis in related if says.sign not in EQUALS)[:_RECENT]
    equations = [
        hypothesis
        for says, hypothesis in related
        if says.sign in EQUALS
        and hypothesis.origin in ("stated", "derived", "written")
        and says.mistake is None
        and not names_a_value(says.left)
    ][:2]
    found = [Premises(orders, frozenset(), 0.5)] if orders and needs_order(statement) else []
    found += [Premises((hypothesis,), frozenset(), 2.4 + 0.2 * at) for at, hypothesis in enumerate(equations)]
    return found


def needs_order(statement: Statement) -> bool:
    """Whether an inequality among the hypotheses could matter to it."""
    parts = (part for side in (statement.left, statement.right) for part in walk(side))
    return statement.sign not in EQUALS or any(
        part.kind in ("bars", "sqrt", "relation") or part.text in (r"\max", r"\min", r"\sign", r"\relu")
        for part in parts
    )


def _is_premise(says: Relation) -> bool:
    if (
        says.is_identity
        or says.restricted
        or (
            says.sign not in EQUALS
            and all(is_index_letter(side) or side.kind == "number" for side in (says.left, says.right))
            and says.sign == r"\ne"
        )
    ):
        return False
    return bool(plain_stems(says.left, says.right)) and not (
        is_call(says.left) and innermost(says.left.args[0]).text in MOMENTS and says.role == "claim"
    )


def for_equation(
    scope: Scope,
    statement: Statement,
    passage: Passage,
    recent: Sequence[Hypothesis],
    gradients: Sequence[WorkedGradient],
    unknowns: frozenset[str],
) -> list[Premises]:
    """For an equation that starts a chain. `recent` are the equations before it that are in force, the latest first."""
    head = None if is_call(statement.left) else head_name(statement.left)
    own = {head.stem, sought_stem(head.stem)} if head else set()
    stems = plain_stems(statement.left, statement.right) | own
    is_drawn = passage.cue == "claim"

    def solving(hypotheses: Sequence[Hypothesis], cost: float) -> Premises:
        sides = [
            side for each in hypotheses if isinstance(each.says, Relation) for side in (each.says.left, each.says.right)
        ]
        theirs, ours = stems_in(*sides), stems_in(statement.left, statement.right)
        hatted = {
            stem
            for stem in ours | theirs
            if without_estimate(stem) != stem and (stem not in ours or stem not in theirs)
        }
        solved = {stem for stem in hatted if without_estimate(stem) in (ours | theirs)} | own
        solved |= {stem for stem in ours | theirs if without_estimate(stem) in unknowns} | differentiated_by(
            Node("list", tuple(sides))
        )
        return Premises(tuple(hypotheses), frozenset(solved | {without_estimate(stem) for stem in solved}), cost)

    related = [
        each
        for at, each in enumerate(recent[:_RECENT])
        if isinstance(each.says, Relation)
        and (each.says.role == "condition" or (not at and is_drawn and _is_no_rewrite(each.says)))
        and (plain_stems(each.says.left, each.says.right) | differentiated_by(each.says.left)) & stems
        and (
            each.origin not in ("refuted", "suspect")
            or (is_drawn and not at)
            or bool(unknowns)
            or each.says.is_stationarity
        )
    ]
    found = [solving([each], 0.3 + 0.6 * at + 0.5 * (not is_drawn)) for at, each in enumerate(related)]
    conditions = [
        each
        for each in related
        if isinstance(each.says, Relation) and each.says.role != "definition" and each.origin != "derived"
    ]
    if len(conditions) > 1:
        found.append(solving(conditions[:3], 1.6))
    if len(related) > 1 and related[:2] != conditions[:3]:
        found.append(solving(related[:2], 1.9))
    if head and (is_drawn or related or len(own) > 1) and (system := _system(statement, head, recent)):
        found.append(system)
    is_listed = len(re.findall(r"[^\W\d]+", passage.lead)) < 2  # rows, and equations joined by "and", share a lead-in
    words = passage.lead + (passage.sentence if is_listed else "")
    if lexicon.mentions(words, "zero") or lexicon.mentions(words, "optimum"):
        stationary = [each for each in gradients[:3] if each.variables & stems or not each.variables]
        stationary = stationary or list(islice(_objectives(scope, stems), _MOST_GRADIENTS))
        sound = [each for each in stationary if each.hypothesis.origin not in ("refuted", "suspect")]
        choices = [[each] for each in (*stationary, *(_unworked(each) for each in stationary if each not in sound))]
        for at, chosen in enumerate([*choices, *([sound] if len(sound) > 1 else [])]):
            premises = solving([set_to_zero(each.hypothesis) for each in chosen], 0.4 + 0.3 * at)
            found.append(replace(premises, unknowns=premises.unknowns.union(*(each.variables for each in chosen))))
    return found


def _is_no_rewrite(says: Relation) -> bool:
    """Whether more can follow from it than by putting its right side for a name."""
    name = name_of(says.left)
    is_explicit = (name is not None and name not in names_in(says.right)) or is_call(says.left)
    return not says.is_identity and (says.role != "definition" or not is_explicit)


def _system(statement: Statement, head: Name, recent: Sequence[Hypothesis]) -> Premises | None:
    """The latest equations that have all the symbols of a solution between them, and that tie their other ones."""
    if statement.sign not in EQUALS:
        return None
    sought, ours = sought_stem(head.stem), plain_texts(statement.right)
    system: list[Hypothesis] = []
    seen: set[str] = set()
    stems: frozenset[str] = frozenset()
    is_tied = has_definition = False
    for each in takewhile(_is_plain_equation, recent[:_RECENT]):
        says = each.says
        assert isinstance(says, Relation)
        theirs = plain_texts(says.left, says.right)
        if is_tied and ours <= seen and theirs.isdisjoint(seen - ours - plain_texts(statement.left)):
            break
        system.append(each)
        seen, stems = seen | theirs, stems | stems_in(says.left, says.right)
        has_definition |= says.role == "definition"
        is_reworked = says.role == "definition" and sought == head.stem  # unfolding is the way to use that
        is_tied |= sought in plain_stems(says.right, *[says.left] * (not is_reworked))
    is_estimated = sought == head.stem and sought in map(without_estimate, stems - {sought})
    is_offered_already = len(system) == 1 and not has_definition
    if is_estimated or is_offered_already or not (is_tied and ours <= seen):
        return None
    optima = {without_estimate(stem) for stem in stems if stem.endswith("^*") and not Name(stem).is_capital}
    return Premises(tuple(system), frozenset({head.stem, sought, *optima}), 0.8)


def _is_plain_equation(hypothesis: Hypothesis) -> bool:
    """Whether it is an equation that has not failed, and is of no function."""
    says = hypothesis.says
    if not isinstance(says, Relation) or says.sign not in EQUALS or hypothesis.origin in ("refuted", "suspect"):
        return False
    return not (is_call(says.left) and (says.role == "definition" or has_derivative(says.left)))


def plain_texts(*nodes: Node) -> set[str]:
    return {without_estimate(name.text) for node in nodes for name in names_in(node)}


def _unworked(gradient: WorkedGradient) -> WorkedGradient:
    """The derivative itself in place of a faulty last line: what follows from it is right in spite of that line."""
    says = gradient.hypothesis.says
    assert isinstance(says, Relation)
    itself = replace(says, right=says.left, mistake=None, step=None)
    return replace(gradient, hypothesis=replace(gradient.hypothesis, says=itself))


def set_to_zero(worked: Hypothesis) -> Hypothesis:
    """The condition that the last line of a derivative is zero. It carries any mistake that the line does."""
    assert isinstance(worked.says, Relation)
    return replace(
        worked,
        says=replace(worked.says, left=worked.says.right, right=ZERO, role="condition", is_stationarity=True),
        origin="stated",
    )


def _objectives(scope: Scope, stems: frozenset[str]) -> Iterator[WorkedGradient]:
    """The gradients of the costs that were last defined, by those of their variables that are among the stems."""
    for says, hypothesis in scope.all_definitions():
        if not (scope.is_near(hypothesis) or scope.time - hypothesis.time < 60):
            continue
        body, variables = _as_objective(says)
        for variable in variables:
            if (own := plain_stems(variable)) & stems and variable.kind != "dots":
                slope = Node("derivative", (bracketed(body), variable), r"\nabla")
                yield WorkedGradient(own, replace(hypothesis, says=replace(says, left=letter("0"), right=slope)))


def _as_objective(definition: Relation) -> tuple[Node, Sequence[Node]]:
    """What a definition could be optimised in: the variables of its argmin, its arguments, or a bare cost's weights."""
    value, name = bare(definition.right), name_of(definition.left)
    if value.kind == "big" and value.text in (r"\argmin", r"\argmax"):
        return value.args[2], bound_variables(value)
    named = (each for each in names_in(value) if without_estimate(each.stem) in customs.letters("weights"))
    weights = [node_of(each) for each in named if not any(map(is_index_letter, each.indices))]
    if is_call(definition.left):
        arguments = arguments_of(definition.left)[0]
        is_penalised = stems_in(*arguments) == customs.letters("penalties")
        return value, [*arguments, *(weights if is_penalised else ())]
    is_cost = name is not None and (name.letter in _COSTS or name.stem.startswith(r"\mathrm"))
    return value, weights if is_cost else ()
