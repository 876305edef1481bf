"""What `solve`, `grade` and the course ask of the front end: terms, names and declarations in a scope.

Nothing here makes a verdict. Nodes come from `Expression.node` or from `parsed`, and scopes from `analyse`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from derive.algebra import facts
from derive.algebra.claims import Claim
from derive.algebra.facts import Fact
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.elaborate.claims import Elaborator, Statement
from derive.elaborate.reading import Choice, Choices, Clash, Reading, Unreadable
from derive.errors import InputError
from derive.read import read_text
from derive.read.document import Formula, Span
from derive.resolve.hypotheses import HasShape, Holds, Hypothesis, Kind, Region, Relation
from derive.resolve.names import Name, head_name, name_of, names_in, stems_in
from derive.resolve.scope import Scope
from derive.resolve.shaping import shaped
from derive.syntax.layout import Chain, split
from derive.syntax.tree import Node

Pair = tuple[Node, Node]

_UNFOLDED: Choices = {Choice("unfold"): "all, with numbers"}
_MOST_READINGS = 12
_NOWHERE = Region()


class NoTerm(Exception):
    """No reading gives the nodes a meaning. The message says why, with LaTeX between dollars."""


@dataclass(frozen=True)
class Declaration:
    """What the author has stated of a name. A size that was not stated is None."""

    kind: Kind
    rows: Size | None
    columns: Size | None
    facts: frozenset[Fact]


def parsed(formula: str) -> list[tuple[str, Node]]:
    """The members of a formula, each with the sign before it. Raises InputError if one cannot be read."""
    blocks = [block for block in read_text(f"$${formula}$$", syntax="markdown").blocks if isinstance(block, Formula)]
    members = [
        each for block in blocks for item in split(block.tokens) if isinstance(item, Chain) for each in item.members
    ]
    if problem := next(filter(None, [*(each.problem for each in blocks), *(each.problem for each in members)]), None):
        raise InputError(f"`{formula}` cannot be read: {problem.replace('$', '`')}")
    return [(member.sign, shaped(member.node)) for member in members if member.node]


def claim_of(
    scope: Scope,
    left: Node,
    right: Node,
    *,
    sign: str = "=",
    premises: Sequence[Pair] = (),
    folded: Iterable[str] = (),
    neighbours: Sequence[Node] = (),
) -> Claim:
    """`left sign right` under the likeliest reading whose shapes fit, with the `premises` as equations. Raises NoTerm.

    Definitions are unfolded, but for those of the `folded` stems. `neighbours` only help to guess shapes.
    """
    stated = tuple(map(supposed, premises))
    statement = Statement(left, sign, right, tuple(neighbours), premises=stated, unknowns=frozenset(folded))
    elaborator = Elaborator(scope, (left, right, *neighbours, *(side for pair in premises for side in pair)))
    waiting, problems = [_UNFOLDED], []
    for taken in waiting:
        reading = Reading(scope, taken)
        try:
            return elaborator.read(statement, reading).claims[0]
        except (Clash, Unreadable) as error:
            problems.append(str(error))
            stems = error.stems if isinstance(error, Clash) else frozenset()
            waiting += _other_readings(reading, stems)[: _MOST_READINGS - len(waiting)]
    raise NoTerm(problems[0])


def _other_readings(failed: Reading, stems: frozenset[str]) -> list[Choices]:
    """Each changes one guess about a shape or about notation, those on the `stems` first."""
    offers = [
        (stems.isdisjoint(choice.subject.split()), at, offer.cost, choice, option)
        for choice, offer in failed.offers.items()
        if choice not in failed.taken and choice.topic not in ("use", "keep", "custom", "slip", "moments", "hold")
        for at, option in enumerate(offer.options[1:3])
    ]
    return [{**failed.taken, choice: option} for *_, choice, option in sorted(offers)]


def terms_of(scope: Scope, nodes: Sequence[Node], *, folded: Iterable[str] = ()) -> list[Term]:
    """One term a node. They share their symbols and sizes, though not their shapes. Raises NoTerm."""
    first, *others = nodes
    claim = claim_of(scope, first, first, premises=[(node, node) for node in others], folded=folded)
    return [claim.left, *(premise.left for premise in claim.premises)]


def supposed(sides: Pair) -> Hypothesis:
    """An equation as a premise, though no document states it."""
    return Hypothesis(Relation(sides[0], "=", sides[1], "condition"), "stated", Span(-1, -1), 0, 0, _NOWHERE, _NOWHERE)


def names_of(*nodes: Node) -> list[Name]:
    """The names that have a value of their own, in order of first appearance: no subscript, and no bound variable."""
    return list(dict.fromkeys(name for node in nodes for name in names_in(node)))


def declaration_of(scope: Scope, name: Name) -> Declaration | None:
    """None unless the author has stated what kind of value the name has."""
    found = scope.shape(name)
    if found is None or found[1].origin == "guessed":
        return None
    return Declaration(found[0].kind, found[0].rows, found[0].columns, facts.closure(scope.facts(name)))


def definition_of(scope: Scope, stem: str) -> Pair | None:
    """The two sides of the latest definition of a stem, such as `J(w)` and its value."""
    return next(((says.left, says.right) for says, _ in scope.definitions(stem)), None)


def conditions_of(scope: Scope) -> list[Pair]:
    """The equations in force that the author has imposed, and that define nothing; the latest first."""
    return [
        (says.left, says.right)
        for says, hypothesis in scope.relations()
        if says.role == "condition" and says.sign == "=" and hypothesis.origin == "stated"
    ]


def name_in(node: Node, *, as_head: bool = False) -> Name | None:
    """The name that the node is. With `as_head`, the name that it could define, as `J(w)` does."""
    return head_name(node) if as_head else name_of(node)


def holder_of(scope: Scope, stem: str) -> tuple[Name, bool] | None:
    """The array that is said to hold a family, and whether the members are its rows."""
    held = (says for says, _ in scope.said(Holds, stem) if says.member.stem == stem)
    return next(((says.name, says.way == "rows") for says in held), None)


def stems_of(scope: Scope, *nodes: Node) -> frozenset[str]:
    """Every letter that the nodes use, indices and limits included, or that the scope says anything of."""
    said = frozenset(stem for _, stem in scope.store.by_stem if stem)
    shapes = [says for stem in said for says, _ in scope.said(HasShape, stem)]
    sizes = (name for says in shapes for size in (says.rows, says.columns) if size for name in size.names)
    return stems_in(*nodes).union(said, sizes)
