"""What `solve`, `grade` and the course ask of the front end: terms, names and declarations in a scope.

Nothing here makes a verdict. Nodes come from `Expression.node` or from `parsed`, and scopes from `analyse`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from derive.algebra import facts
from derive.algebra.claims import Claim
from derive.algebra.facts import Fact
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.elaborate.claims import EQUALS, Elaborated, Statement
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.reading import MOMENTS_USED, Choice, Choices, Clash, Reading, Unreadable
from derive.elaborate.rewriting import UNFOLD_NUMBERS
from derive.errors import InputError
from derive.judge.decide import Refuted
from derive.read import read_text
from derive.read.document import Block, Formula, Span
from derive.resolve import customs, lexicon
from derive.resolve.declarations import node_of
from derive.resolve.hypotheses import HasFact, HasShape, Holds, Hypothesis, Kind, Region, Relation
from derive.resolve.names import (
    CONSTANT,
    EXPECTATION,
    Name,
    head_name,
    innermost,
    is_call,
    is_index_letter,
    is_moment,
    name_of,
    names_in,
    stems_in,
    substituted,
)
from derive.resolve.passages import Passage
from derive.resolve.resolver import Resolver
from derive.resolve.scope import Scope
from derive.resolve.sentences import Sentence, events, with_following
from derive.resolve.shaping import shaped
from derive.results import Counterexample, Mistake, Repair
from derive.steps.open_chains import Expression
from derive.steps.recording import counterexample_of
from derive.steps.repairs import repair
from derive.steps.search import Search
from derive.syntax.layout import Chain, split
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, joined, parts_of, rewrite, walk

__all__ = ["Name", "Passage", "Scope", "counterexample_of", "is_moment", "shaped", "substituted"]

Pair = tuple[Node, Node]

_UNFOLDED: Choices = {UNFOLD_NUMBERS: "yes", Choice("density"): "yes", Choice("bayes"): "yes"}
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
    square: bool = False


@dataclass(frozen=True)
class Mending:
    """One small edit after which an equation holds."""

    mistake: Mistake
    reason: str
    repair: Repair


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
    return _likeliest(elaborator, statement, _fullest(left, right))[0].claims[0]


def _likeliest(elaborator: Elaborator, statement: Statement, first: Choices) -> tuple[Elaborated, Reading]:
    waiting, problems = [first], []
    for taken in waiting:
        reading = Reading(elaborator.scope, taken)
        try:
            return elaborator.read(statement, reading), reading
        except (Clash, Unreadable) as error:
            problems.append(str(error))
            stems = error.stems if isinstance(error, Clash) else frozenset()
            waiting += _other_readings(reading, stems)[: _MOST_READINGS - len(waiting)]
    raise NoTerm(problems[0])


def _fullest(*nodes: Node) -> Choices:
    """Everything unfolded. A bold letter is the plain one of a definition, unless the nodes have both."""
    names = names_of(*nodes)
    only_bold = {name.key for name in names if name.bold} - {name.key for name in names if not name.bold}
    return {**_UNFOLDED, **{Choice("fonts", key): "no" for key in only_bold}}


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


def computable(scope: Scope, node: Node) -> tuple[Claim, Node]:
    """The claim that the node is itself, and the node with its definitions put in. Raises NoTerm if a part is unknown.

    The premises are the conditions in force, then each declared array as equal to itself, so that x_i is a row of X.
    """
    conditions = [each for says, each in scope.relations() if says.role == "condition" and each.origin == "stated"]
    names = declarations_of(scope) | facts_of(scope)
    declared = [node_of(name) for name in names if not any(map(is_index_letter, name.indices))]
    statement = Statement(node, "=", node, premises=(*conditions, *(supposed((each, each)) for each in declared)))
    elaborator = Elaborator(scope, (node, *declared))
    elaborated, reading = _likeliest(elaborator, statement, {**_fullest(node), Choice("sigmoid"): "yes"})
    entries = [each for each in reading.offers if each.topic == "entry" and len(set(each.subject.split()[::2])) == 1]
    if entries:  # w_1 is an entry of the vector w
        elaborated, reading = _likeliest(elaborator, statement, {**reading.taken, **dict.fromkeys(entries, "yes")})
    if any(map(is_moment, walk(elaborated.sides[0]))):
        raise NoTerm("an expectation or a variance is no function of the values of its symbols")
    if reading.gaps:
        raise NoTerm(next(iter(reading.gaps)))
    return elaborated.claims[0], elaborated.sides[0]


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
    return Declaration(
        found[0].kind, found[0].rows, found[0].columns, facts.closure(scope.facts(name)), found[0].square
    )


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


def declarations_of(scope: Scope) -> dict[Name, Declaration]:
    """Every name whose kind the author has stated."""
    stems = [stem for kind, stem in scope.store.by_stem if kind is HasShape]
    names = dict.fromkeys(replace(says.name, bold=False) for stem in stems for says, _ in scope.said(HasShape, stem))
    return {name: found for name in names if (found := declaration_of(scope, name))}


def facts_of(scope: Scope) -> dict[Name, frozenset[Fact]]:
    """Every fact that has been stated so far, though its case may have ended."""
    found: dict[Name, frozenset[Fact]] = {}
    for stem in [stem for kind, stem in scope.store.by_stem if kind is HasFact]:
        for says, _ in scope.leniently().said(HasFact, stem):
            if not says.denied:
                name = replace(says.name, bold=False)
                found[name] = facts.closure([says.fact, *found.get(name, ())])
    return found


def outline(blocks: Sequence[Block]) -> tuple[list[list[Expression]], Scope]:
    """The chains and the final scope, with nothing judged: the first equation for a name is taken to define it."""
    resolver, chains = Resolver(), []
    for passage in (each for pair in with_following(list(events(blocks))) for each in resolver.passages(*pair)):
        if not isinstance(passage, Passage):
            continue
        members = passage.chain.members
        nodes = [shaped(member.node) if member.node else None for member in members]
        left, right = (*nodes, None)[:2]
        if left and right and not members[0].sign and members[1].sign in EQUALS and (head := head_name(left)):
            is_new = is_probability(left) or definition_of(resolver.scope, head.stem) is None
            if is_new and (is_call(left) or head.key not in {name.key for name in names_in(right)}):
                resolver.record(Relation(left, "=", right, "definition"), "stated", passage.chain.span, passage)
        scope = resolver.scope
        chains.append(
            [Expression(node, each.sign, each.span, scope, passage) for node, each in zip(nodes, members, strict=True)]
        )
    return chains, resolver.scope


def lone_expressions(blocks: Sequence[Block]) -> list[Node]:
    """The formulas that have no relation in them, and so are in no chain."""
    mentions = (each for event in events(blocks) if isinstance(event, Sentence) for each in event.mentions)
    members = (each.chain.members[0] for each in mentions if len(each.chain.members) == 1)
    return [shaped(member.node) for member in members if member.node and not member.sign]


def braces_in(passage: Passage) -> list[Pair]:
    """The label of each brace, and what it spans."""
    parts = (part for member in passage.chain.members if member.node for part in walk(member.node))
    return [(shaped(part.args[1]), shaped(part.args[0])) for part in parts if part.kind == "brace"]


def symbol_in(node: Node) -> Name | None:
    """The name that the node is, if it is no more than one, or the transpose of one."""
    node = bare(node)
    return name_of(node.args[0] if node.kind in ("transpose", "prime") else node)


def head_of(node: Node) -> Name | None:
    """The name of a symbol, or of a function that is taken at names."""
    return symbol_in(node) or (head_name(node) if is_call(bare(node)) else None)


def symbol_name(name: Name) -> str:
    """What terms call it. All the members of a family x_i are `x_{\\cdot}`."""
    return name.key if any(map(is_index_letter, name.indices)) else name.text


def is_probability(node: Node) -> bool:
    head = name_of(node.args[0]) if is_call(node) else None
    return head is not None and head.stem in customs.letters("probabilities")


def without_constant(node: Node) -> Node:
    """Without its "+ const"."""
    return joined("add", [part for part in parts_of("add", node) if part.text != CONSTANT] or [node])


def speaks_of(text: str, topic: str) -> bool:
    """Whether prose mentions a topic of the language files, such as "optimum"."""
    return lexicon.mentions(text, topic)


def tried(
    scope: Scope, left: Node, right: Node, *, premises: Sequence[Pair] = (), most: int = 24
) -> bool | Counterexample | str:
    """True if the checker's search verifies `left = right`; else a counterexample, or why there is none."""
    statement = Statement(left, "=", right, premises=tuple(map(supposed, premises)))
    search = Search(Elaborator(scope, (left, right)))
    found = search.run(statement, most=most)
    if found.holding and not found.holding.reading.slip:
        return True
    fullest = search.attempt(statement, {**_fullest(left, right), MOMENTS_USED: "yes"})
    if fullest.holds:
        return True
    if isinstance(fullest.outcome, Refuted) and not fullest.reading.gaps:
        return counterexample_of(fullest.outcome)
    return (
        str(fullest.outcome)
        if isinstance(fullest.outcome, Clash | Unreadable)
        else next(iter(fullest.reading.gaps), "")
    )


def mended(scope: Scope, left: Node, right: Node) -> Mending | None:
    """An edit of the right side, if one makes a false equation hold."""
    search = Search(Elaborator(scope, (left, right)))
    failure = search.attempt(Statement(left, "=", right), _fullest(left, right))
    fix = (
        repair(search, [failure], left_too=False, larger=True) if isinstance(failure.outcome, Refuted | Clash) else None
    )
    return Mending(fix.edit.mistake, fix.edit.reason, Repair(right.span, latex(fix.edit.side))) if fix else None


def stated_clash(scope: Scope, left: Node, right: Node) -> str | None:
    """Why the shapes in an equation do not fit, if no reading mends that and the symbols to blame are all declared."""
    found = Search(Elaborator(scope, (left, right))).run(Statement(left, "=", right), most=8)
    clashes = [each.outcome for each in found.failures if isinstance(each.outcome, Clash)]
    if found.holding or not clashes or len(clashes) < len(found.failures):
        return None
    blamed = [name for name in names_of(left, right) if name.stem in clashes[0].stems and name.stem != "I"]
    is_known = all(scope.is_stated(name) or definition_of(scope, name.stem) for name in blamed)
    return str(clashes[0]) if blamed and is_known else None


def is_optimum(scope: Scope, stem: str) -> bool:
    """Whether the stem is defined as an argmin or an argmax, and so has no value that can be unfolded."""
    found = definition_of(scope, stem)
    return found is not None and bare(found[1]).text in (r"\argmin", r"\argmax")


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


def moment_of(node: Node) -> str:
    """Of a node that `is_moment`: "mean", or "variance", which a covariance is too."""
    return "mean" if innermost(node.args[0]).text == EXPECTATION else "variance"


def without_operators(node: Node) -> list[Node]:
    """The parts of the node that have names in them, without the letters of its moments."""
    if is_moment(node):
        return without_operators(node.args[1])
    if not any(map(is_moment, walk(node))):
        return [node]
    return [part for arg in node.args for part in without_operators(arg)]


def is_random(scope: Scope, name: Name) -> bool:
    """Whether it was said to be random, or was given a moment."""
    moments = (says.left for says, _ in scope.relations(name.stem) if is_moment(says.left))
    return scope.trait(name, "random") is not None or name.stem in stems_in(*moments)


def first_member(formula: Formula) -> Node | None:
    """What a formula starts with, up to its first relation."""
    chain = next((item for item in split(formula.tokens) if isinstance(item, Chain)), None)
    node = chain.members[0].node if chain else None
    return shaped(node) if node else None


def with_arguments(scope: Scope, node: Node) -> Node:
    """With `J(w)` for each bare `J` that was defined as a function."""

    def completed(part: Node) -> Node | None:
        if is_call(part):
            return part.with_args(part.args[0], rewrite(part.args[1], completed))
        name = name_of(part)
        found = definition_of(scope, name.stem) if name and part.kind == "name" else None
        return found[0] if found and is_call(found[0]) and found[0].args[0].kind == "name" else part if name else None

    return rewrite(node, completed)
