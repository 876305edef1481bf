"""Reads an objective and its constraints, and infers the shape of each of their symbols."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.printing import term_latex
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.read.tokens import tokenize
from derive.solve import arrays, context, naming
from derive.solve.given import given_markdown, inert
from derive.solve.monomials import ROOT
from derive.steps import terms as front
from derive.steps.terms import Name, Scope
from derive.syntax.layout import Chain, split
from derive.syntax.printer import latex
from derive.syntax.spelling import GREEK
from derive.syntax.tree import Node, core

_LONGEST_INPUT = 4000
_MOST_UNKNOWNS = 6  # and as many constraints
Sense = Literal["min", "max"]
_SENSES: dict[str, Sense] = {r"\min": "min", r"\argmin": "min", r"\max": "max", r"\argmax": "max"}


@dataclass(frozen=True)
class Problem:
    """Symbols are named as the author spelt them, fonts included."""

    name: str
    written: str
    objective: Term
    variables: tuple[Term, ...]
    typed: tuple[str, ...]  # each variable as it was given
    squares: dict[Term, str]  # the variables that stand for a square, such as \sigma^2
    constraints: tuple[Equation, ...]
    sense: Sense | None
    given: str
    stated: tuple[str, ...]  # the shapes and facts that were given or are customary, each a clause
    inferred: tuple[str, ...]  # the shapes that were not
    summing_to_one: frozenset[str]  # the vectors, and the families of them, whose entries do
    stacks: dict[str, Term]  # for each family, the matrix that could stand for it
    taken: frozenset[str]
    bounds: tuple[Size, ...]  # each is at least 0

    @property
    def moving(self) -> frozenset[str]:
        return frozenset(each.name for each in self.variables)


@dataclass(frozen=True)
class _Source:
    """The problem as it was typed."""

    name: str
    body: Node
    unknowns: dict[str, tuple[Name, bool]]  # by its text, each symbol, and whether its square is meant
    constraints: list[front.Pair]
    sense: Sense | None

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(name.stem for name, _ in self.unknowns.values())

    @property
    def nodes(self) -> list[Node]:
        return [self.body, *(side for pair in self.constraints for side in pair)]


def _members(text: str, what: str) -> list[Node]:
    text = text.strip().strip("$")
    if len(text) > _LONGEST_INPUT:
        raise InputError(f"{what} is over {_LONGEST_INPUT} characters long")
    tokens = tokenize(inert(text[2:-2] if text[:2] + text[-2:] in (r"\(\)", r"\[\]") else text))
    if not tokens:
        raise InputError(f"{what} is empty")
    items = split(tokens)
    if len(items) != 1 or not isinstance(chain := items[0], Chain):
        raise InputError(f"cannot read {what}: it must be one formula, with no words")
    for member in chain.members:
        if member.node is None or member.sign not in ("", "=", ":="):
            raise InputError(f"cannot read {what}: {member.problem or 'it cannot hold ' + member.sign}")
    return [front.shaped(member.node) for member in chain.members if member.node]


def _inside(node: Node) -> Node:
    """What a minimum is taken of."""
    if node.kind != "big" or node.text not in _SENSES:
        return node
    if node.args[0].kind == "relation" and node.args[0].text != r"\in":
        raise InputError("give a constraint with --subject-to, and not under the sign")
    return _inside(node.args[2])


def _unknown(text: str) -> tuple[Name, bool]:
    *others, node = _members("\\" + text if "\\" + text in GREEK else text, "the variable")
    is_square = node.kind == "sup" and node.args[1].text == "2"
    name = front.name_in(node.args[0] if is_square else node)
    if others or name is None or arrays.is_member(name):
        raise InputError(f"the variable must be one whole symbol, such as w or \\alpha, and {text} is not")
    return name, is_square


def _constraint(text: str) -> front.Pair:
    sides = _members(text, "the constraint")
    if len(sides) != 2:
        raise InputError("a constraint must be one equation, such as w^T w = 1")
    return sides[0], sides[1]


def _source(objective: str, wrt: Sequence[str], subject_to: Sequence[str]) -> _Source:
    members = _members(objective, "the objective")
    *heads, body = map(_inside, members)
    if len(heads) > 1 or (heads and front.name_in(heads[0], as_head=True) is None):
        raise InputError("the objective must be an expression, with at most a name such as J(w) = before it")
    if not wrt or max(len(wrt), len(subject_to)) > _MOST_UNKNOWNS:
        raise InputError(f"give from 1 to {_MOST_UNKNOWNS} variables, and at most {_MOST_UNKNOWNS} constraints")
    unknowns = {text: _unknown(text) for text in wrt}
    if len({name.text for name, _ in unknowns.values()}) < len(wrt):
        raise InputError("a variable is given twice")
    name = latex(core(heads[0].args[0] if heads[0].kind == "product" else heads[0])) if heads else "J"
    sense = next((_SENSES[each.text] for each in members if each.kind == "big" and each.text in _SENSES), None)
    return _Source(name, body, unknowns, [_constraint(text) for text in subject_to], sense)


def read_problem(objective: str, wrt: Sequence[str], subject_to: Sequence[str], given: str) -> Problem:
    source, prose = _source(objective, wrt, subject_to), given_markdown(given)
    scope = context.scope_after(prose)
    nodes = list(context.with_definitions(scope, source.nodes))
    stems = {name.stem for name in front.names_of(*nodes)}
    for name, _ in source.unknowns.values():
        if name.stem not in stems:
            absent = f"the objective does not contain {name.text}"
            raise InputError(f"{absent}: its symbols are {', '.join(sorted(stems))}" if stems else absent)
        if front.definition_of(scope, name.stem) and not name.indices:
            raise InputError(f"{name.text} is defined by what is given, so it cannot be the variable")
    constants = frozenset(stem for stem in stems if context.is_constant(scope, stem, source.stems))
    prose = " ".join(filter(None, [prose, *context.customs(scope, nodes)]))
    try:
        claim = _claim(" ".join([*context.usual_shapes(scope, nodes, source.stems), prose]), source, constants)
    except InputError:
        claim = _claim(prose, source, constants)
    return _named(scope, source, nodes, prose, claim, constants)


def _claim(prose: str, source: _Source, constants: frozenset[str]) -> Claim:
    """Its left side is the objective, and its premises are the constraints."""
    scope = context.scope_after(prose)
    try:
        claim = front.claim_of(scope, source.body, source.body, premises=source.constraints, folded=constants)
    except front.NoTerm as error:
        raise InputError(
            f"cannot read the objective{' and its constraints' * bool(source.constraints)}: {error}"
        ) from None
    if not claim.left.is_scalar:
        raise InputError("the objective must be a scalar, and this is a vector or a matrix")
    implied = {stem: context.implied_facts(scope, stem) for stem in constants}

    def with_facts(part: Term) -> Term | None:
        found = implied.get(part.name) if part.op == "symbol" else None
        return t.symbol(part.name, part.shape, facts.closure(part.facts | found)) if found else None

    return claim.mapped(lambda side: t.rewritten(side, with_facts))


def _named(
    scope: Scope, source: _Source, nodes: Sequence[Node], prose: str, claim: Claim, constants: frozenset[str]
) -> Problem:
    taken, names = front.stems_of(scope, *nodes), front.names_of(*nodes)
    holders = {each.stem: held for each in names if (held := front.holder_of(scope, each.stem))}
    roots = arrays.as_arrays(claim.terms[1:], {stem: _length(scope, *held) for stem, held in holders.items()})
    unknowns = [arrays.array_of(roots, name) for name, _ in source.unknowns.values()]
    declared = constants.union(
        each.stem for each in names for form in (each, Name(each.stem)) if front.declaration_of(scope, form)
    )
    is_stated = [
        arrays.stem_of(each) in declared and not any(size.is_open for size in each.shape)
        for each in naming.symbols(*roots)
    ]
    stated_names = {each.name for each, said in zip(naming.symbols(*roots), is_stated, strict=True) if said}
    sized, spelt = naming.with_named_sizes(roots, unknowns, taken), naming.spellings(nodes)
    shapes = {each.name: naming.respelt(each, spelt) for each in naming.symbols(*sized)}
    sized = [naming.respelt(each, spelt) for each in sized]
    roots, unknowns = sized[: len(roots)], sized[len(roots) :]
    taken = taken.union(
        *(root.symbols for root in roots),
        (name for part in t.subterms(*roots) for size in part.shape for name in size.names),
    )
    squares: dict[Term, str] = {}
    for at, (_, is_square) in enumerate(source.unknowns.values()):
        if is_square:
            root, unknowns[at] = (
                unknowns[at],
                t.symbol(naming.unused("vsu", taken), unknowns[at].shape, facts.closure(["positive"])),
            )
            roots = [arrays.with_square(each, root, unknowns[at]) for each in roots]
            squares[unknowns[at]], taken = f"{root.name}^2", taken | unknowns[at].symbols
            letter = unknowns[at].name
            prose += f" The letter ${letter}$ takes the place of ${squares[unknowns[at]]}$. Assume that ${letter} > 0$."
            shapes = {name: symbol for name, symbol in shapes.items() if symbol != root}
    stated: list[str] = []
    inferred: list[str] = []
    for label, symbol in shapes.items():
        (stated if label in stated_names else inferred).append(naming.membership(symbol, roots[0]))
        clauses = naming.described(symbol)
        if label in constants or any(label + ROOT == part.name for part in t.subterms(*roots) if part.op == "symbol"):
            prose += "".join(f" Then {fact}." for fact in clauses if fact not in prose)
        stated += clauses * (label not in constants)
    name = naming.unused([source.name, *"JLFG"], taken)
    known = {spelt.get(stem, stem): (whole.text, as_rows) for stem, (whole, as_rows) in holders.items()}
    stacks = naming.stacks(roots, known, taken | {name})
    constraints = tuple(_oriented(*sides, unknowns) for sides in zip(roots[1::2], roots[2::2], strict=True))
    return Problem(
        name=name,
        written=term_latex(roots[0])
        if squares or arrays.is_respelt(claim.left, source.body)
        else inert(latex(source.body)),
        objective=roots[0],
        variables=tuple(unknowns),
        typed=tuple(source.unknowns),
        squares=squares,
        constraints=constraints,
        sense=source.sense,
        given=prose.strip(),
        stated=tuple(stated),
        inferred=tuple(inferred),
        summing_to_one=frozenset(
            shapes[label].name
            for label, each in claim.symbols().items()
            if label in shapes and "sums to one" in each.facts
        ),
        stacks=stacks,
        taken=taken.union([name], *(stack.symbols for stack in stacks.values())),
        bounds=claim.bounds,
    )


def _oriented(left: Term, right: Term, variables: Sequence[Term]) -> Equation:
    """With a variable on the left, and a norm that is fixed squared."""
    moving = frozenset(each.name for each in variables)
    if moving.isdisjoint(left.symbols):
        left, right = right, left
    if moving.isdisjoint(left.symbols):
        raise InputError(f"a constraint must hold a variable, and {term_latex(right)} = {term_latex(left)} has none")
    if left.op == "power" and left.args[1] == t.HALF and moving.isdisjoint(right.symbols):
        return Equation(left.args[0], t.number(right.value**2) if right.op == "number" else t.power(right, t.number(2)))
    return Equation(left, right)


def _length(scope: Scope, whole: Name, as_rows: bool) -> Size | None:
    declared = front.declaration_of(scope, whole)
    return (declared.columns if as_rows else declared.rows) if declared else None
