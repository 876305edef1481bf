"""Reads an objective, and infers the shape of each of its symbols."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.facts import Fact
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.judge.proof.readback import are_equal
from derive.read import read_text
from derive.read.tokens import tokenize
from derive.solve import arrays, naming
from derive.solve.given import given_markdown, inert
from derive.steps import analyse
from derive.steps import terms as front
from derive.steps.terms import Scope
from derive.syntax.layout import Chain, split
from derive.syntax.printer import latex
from derive.syntax.spelling import GREEK
from derive.syntax.tree import Node, bare, core, walk

SIGMOID = r"The function $\sigma$ is the logistic sigmoid."
_LONGEST_INPUT = 4000
_OPTIMISERS = (r"\min", r"\max", r"\argmin", r"\argmax")
_COVARIANCES = (r"\Sigma", r"\Omega")


@dataclass(frozen=True)
class Problem:
    """Symbols are named as the author spelt them, fonts included."""

    name: str
    written: str
    objective: Term
    variable: Term
    given: str
    stated: tuple[str, ...]  # the shapes and facts that were given, each a clause
    inferred: tuple[str, ...]  # the shapes that were not
    customary: tuple[str, ...]  # the facts that only a letter suggests, as \Sigma does a covariance
    stacks: dict[str, Term]  # for each family, the matrix that could stand for it
    taken: frozenset[str]
    bounds: tuple[Size, ...]  # each is at least 0

    def unused(self, *wishes: str) -> str:
        return naming.unused(wishes, self.taken)


def _members(text: str, what: str) -> list[Node]:
    text = text.strip().strip("$")
    if len(text) > _LONGEST_INPUT:
        raise InputError(f"{what} is over {_LONGEST_INPUT} characters long")
    tokens = tokenize(inert(text[2:-2] if text[:2] + text[-2:] in (r"\(\)", r"\[\]") else text))
    if not tokens:
        raise InputError(f"{what} is empty")
    items = split(tokens)
    if len(items) != 1 or not isinstance(chain := items[0], Chain):
        raise InputError(f"cannot read {what}: it must be one formula, with no words or constraints")
    for member in chain.members:
        if member.node is None or member.sign not in ("", "=", ":="):
            raise InputError(f"cannot read {what}: {member.problem or 'it cannot hold ' + member.sign}")
    return [front.shaped(member.node) for member in chain.members if member.node]


def _inside(node: Node) -> Node:
    """What a minimum is taken of."""
    if node.kind != "big" or node.text not in _OPTIMISERS:
        return node
    if node.args[0].kind == "relation" and node.args[0].text != r"\in":
        raise InputError("an objective under a constraint cannot be solved here")
    return _inside(node.args[2])


def read_problem(objective: str, wrt: str, given: str) -> Problem:
    *heads, body = map(_inside, _members(objective, "the objective"))
    *others, variable = _members("\\" + wrt if "\\" + wrt in GREEK else wrt, "the variable")
    unknown = front.name_in(variable)
    if others or unknown is None or arrays.is_member(unknown):
        raise InputError(f"the variable must be one whole symbol, such as w or \\alpha, and {wrt} is not")
    if len(heads) > 1 or (heads and front.name_in(heads[0], as_head=True) is None):
        raise InputError("the objective must be an expression, with at most a name such as J(w) = before it")

    prose = given_markdown(given)
    scope = _scope_after(prose)
    nodes = list(_with_definitions(scope, [body]))
    stems = {name.stem for name in front.names_of(*nodes)}
    if unknown.stem not in stems:
        absent = f"the objective does not contain {latex(variable)}"
        raise InputError(f"{absent}: its symbols are {', '.join(sorted(stems))}" if stems else absent)
    if front.definition_of(scope, unknown.stem) and not unknown.indices:
        raise InputError(f"{latex(variable)} is defined by what is given, so it cannot be the variable")
    constants = frozenset(stem for stem in stems if _is_constant(scope, stem, unknown.stem))
    customs = list(_customs(scope, nodes))
    try:
        claim = _claim(" ".join([*_usual_shapes(scope, nodes, variable), prose, *customs]), body, constants)
    except InputError:
        claim = _claim(" ".join([prose, *customs]), body, constants)
    name = latex(core(heads[0].args[0] if heads[0].kind == "product" else heads[0])) if heads else "J"
    return _named(scope, [body, *nodes, variable], name, prose, claim, constants)


def _scope_after(prose: str) -> Scope:
    analysis = analyse(read_text(prose, syntax="markdown"))
    if doubtful := next((step for step in analysis.result.steps if step.verdict in ("wrong", "unchecked")), None):
        raise InputError(f"cannot use what is given, at `{doubtful.source}`: {doubtful.reason}")
    return analysis.scope


def _with_definitions(scope: Scope, nodes: Sequence[Node], seen: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The nodes, and the values of the defined names that they use, directly or not."""
    yield from nodes
    stems = sorted({name.stem for name in front.names_of(*nodes)} - seen)
    if values := [sides[1] for stem in stems if (sides := front.definition_of(scope, stem))]:
        yield from _with_definitions(scope, values, seen.union(stems))


def _is_constant(scope: Scope, stem: str, variable: str) -> bool:
    """Whether it is a defined value that the variable has no part in, and so may keep its name."""
    sides = front.definition_of(scope, stem)
    if sides is None or front.name_in(sides[0]) is None:
        return False
    return all(name.stem != variable for name in front.names_of(*_with_definitions(scope, sides[1:])))


def _customs(scope: Scope, nodes: Sequence[Node]) -> Iterator[str]:
    """What a letter means, where the author has not said."""
    calls = (part.args[0] for node in nodes for part in walk(node) if part.kind == "product" and part.text)
    if any(head.text == r"\sigma" for head in calls) and not front.definition_of(scope, r"\sigma"):
        yield SIGMOID
    for name in front.names_of(*nodes):
        is_said = front.declaration_of(scope, name) or front.definition_of(scope, name.stem)
        if name.stem in _COVARIANCES and len(name.indices) < 2 and not is_said:
            yield f"The matrix ${name.text}$ is positive definite."


def _usual_shapes(scope: Scope, nodes: Sequence[Node], variable: Node) -> Iterator[str]:
    """Custom, where use alone leaves a shape open: X in `X w` is a matrix, and y in `y^T` a vector."""
    parts = [part for node in nodes for part in walk(node)]
    pairs = (pair for part in parts if part.kind == "product" for pair in pairwise(part.args))
    arrays = [left for left, right in pairs if right.text == variable.text and left.text[:1].isupper()]
    arrays += [bare(arg) for part in parts if part.text == r"\odot" for arg in part.args]
    arrays += [part.args[0] for part in parts if part.kind == "transpose" and part.args[0].text.islower()]
    for name in dict.fromkeys(front.name_in(node) for node in arrays if node.kind == "name"):
        if (
            name
            and name.stem[:5] != r"\math"
            and not (front.declaration_of(scope, name) or front.definition_of(scope, name.stem))
        ):
            yield f"Here ${name.text}$ is a {'matrix' if name.is_capital else 'vector'}."


def _claim(prose: str, body: Node, constants: frozenset[str]) -> Claim:
    """Its left side is the objective."""
    scope = _scope_after(prose)
    try:
        claim = front.claim_of(scope, body, body, folded=constants)
    except front.NoTerm as error:
        raise InputError(f"cannot read the objective: {error}") from None
    if not claim.left.is_scalar:
        raise InputError("the objective must be a scalar, and this is a vector or a matrix")
    implied = {stem: _implied_facts(scope, stem) for stem in constants}

    def with_facts(part: Term) -> Term | None:
        found = implied.get(part.data.name) if part.op == "symbol" else None
        return t.symbol(part.data.name, part.shape, facts.closure(part.data.facts | found)) if found else None

    return claim.mapped(lambda side: t.rewritten(side, with_facts))


def _implied_facts(scope: Scope, stem: str) -> frozenset[Fact]:
    """A defined constant keeps its name in the derivation, so what its definition implies is found beforehand."""
    sides = front.definition_of(scope, stem)
    try:
        value = front.terms_of(scope, sides[1:])[0] if sides and sides[0].kind == "name" else t.UNIT
    except front.NoTerm:
        return frozenset()
    if not value.is_matrix or not are_equal(value, t.transpose(value)):
        return frozenset()
    chain = t.factors(value)
    is_gram = t.mul(*chain) == value and len(chain) == 2 and chain[0] == t.transpose(chain[1])
    return frozenset(["positive semi-definite" if is_gram or are_equal(t.mul(value, value), value) else "symmetric"])


def _named(
    scope: Scope, nodes: Sequence[Node], name: str, prose: str, claim: Claim, constants: frozenset[str]
) -> Problem:
    body, variable = nodes[0], nodes[-1]
    taken = front.stems_of(scope, *nodes)
    names = front.names_of(*nodes)
    holders = {each.stem: held for each in names if (held := front.holder_of(scope, each.stem))}
    (term,) = arrays.as_arrays([claim.left], {stem: _length(scope, *held) for stem, held in holders.items()})
    unknown = arrays.array_of(term, front.names_of(variable)[0])
    if unknown is None:
        raise InputError(f"the objective does not contain {latex(variable)} as a whole")
    declared = {
        each.stem for each in names for form in (each, front.Name(each.stem)) if front.declaration_of(scope, form)
    }
    vague = {
        each.data.name
        for each in naming.symbols(term)
        if arrays.stem_of(each) not in declared | constants or any(size.is_open for size in each.shape)
    }
    term, unknown = naming.with_named_sizes([term], [unknown], taken)
    spelt = naming.spellings(nodes)
    said = front.stems_of(scope)
    stated: list[str] = []
    inferred: list[str] = []
    customary: list[str] = []
    for symbol in naming.symbols(term):
        shown, stem = naming.respelt(symbol, spelt), arrays.stem_of(symbol)
        (inferred if symbol.data.name in vague else stated).append(naming.membership(shown, term))
        if stem in constants:
            prose += "".join(f" Then {fact}." for fact in naming.described(shown) if fact not in prose)
        else:
            (stated if stem in said else customary).extend(naming.described(shown))
    term, unknown = naming.respelt(term, spelt), naming.respelt(unknown, spelt)
    taken |= {size for part in t.subterms(term) for extent in part.shape for size in extent.names} | term.symbols
    name = naming.unused([name, *"JLFG"], taken)
    known = {spelt.get(stem, stem): (whole.text, as_rows) for stem, (whole, as_rows) in holders.items()}
    stacks = naming.stacks(term, known, taken)
    taken |= {name}.union(*(stack.symbols for stack in stacks.values()))
    clauses = tuple(stated), tuple(inferred), tuple(customary)
    return Problem(name, inert(latex(body)), term, unknown, prose, *clauses, stacks, taken, claim.bounds)


def _length(scope: Scope, whole: "front.Name", as_rows: bool) -> Size | None:
    declared = front.declaration_of(scope, whole)
    return declared and (declared.columns if as_rows else declared.rows)
