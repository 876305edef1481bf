"""What stands around an objective: the definitions that it uses, and the customs that settle what it leaves open."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.algebra import terms as t
from derive.algebra.facts import Fact
from derive.errors import InputError
from derive.judge.proof.readback import are_equal
from derive.read import read_text
from derive.steps import analyse
from derive.steps import terms as front
from derive.steps.terms import Scope
from derive.syntax.tree import Node, bare, walk

SIGMOID = r"The function $\sigma$ is the logistic sigmoid."
_COVARIANCES = (r"\Sigma", r"\Omega")


def scope_after(prose: str) -> Scope:
    analysis = analyse(read_text(prose, syntax="markdown"))
    if doubtful := next((step for step in analysis.result.steps if step.verdict in ("wrong", "unchecked")), None):
        raise InputError(f"cannot use what is given, at `{doubtful.source}`: {doubtful.reason}")
    return analysis.scope


def with_definitions(scope: Scope, nodes: Sequence[Node], seen: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The nodes, and the values of the defined names that they use, directly or not."""
    yield from nodes
    stems = sorted({name.stem for name in front.names_of(*nodes)} - seen)
    if values := [sides[1] for stem in stems if (sides := front.definition_of(scope, stem))]:
        yield from with_definitions(scope, values, seen.union(stems))


def is_constant(scope: Scope, stem: str, variables: frozenset[str]) -> bool:
    """Whether it is a defined value that the variables have no part in, and so may keep its name."""
    sides = front.definition_of(scope, stem)
    if sides is None or front.name_in(sides[0]) is None:
        return False
    return all(name.stem not in variables for name in front.names_of(*with_definitions(scope, sides[1:])))


def customs(scope: Scope, nodes: Sequence[Node]) -> Iterator[str]:
    """What a letter means, where the author has not said."""
    calls = (part.args[0] for node in nodes for part in walk(node) if part.kind == "product" and part.text)
    if any(head.text == r"\sigma" for head in calls) and not front.definition_of(scope, r"\sigma"):
        yield SIGMOID
    for name in front.names_of(*nodes):
        is_said = front.declaration_of(scope, name) or front.definition_of(scope, name.stem)
        if name.stem in _COVARIANCES and len(name.indices) < 2 and not is_said:
            yield f"The matrix ${name.text}$ is positive definite."


def usual_shapes(scope: Scope, nodes: Sequence[Node], variables: frozenset[str]) -> Iterator[str]:
    """Custom, where use alone leaves a shape open: X in `X w` is a matrix, and y in `y^T` a vector."""
    parts = [part for node in nodes for part in walk(node)]
    pairs = (pair for part in parts if part.kind == "product" for pair in pairwise(part.args))
    arrays = [left for left, right in pairs if right.text in variables and left.text[:1].isupper()]
    arrays += [bare(arg) for part in parts if part.text == r"\odot" for arg in part.args]
    arrays += [part.args[0] for part in parts if part.kind == "transpose" and part.args[0].text.islower()]
    said, names = {name.text for name in front.facts_of(scope)}, front.names_of(*nodes)
    entries = {name.stem for name in names if len(name.indices) == 1} - {
        name.stem for name in names if not name.indices
    }
    arrays += [part for part in parts if part.kind == "name" and part.text in entries & said]
    yield from _intercepts(scope, parts, variables)
    for name in dict.fromkeys(front.name_in(node) for node in arrays if node.kind == "name"):
        if (
            name
            and name.stem[:5] != r"\math"
            and not (front.declaration_of(scope, name) or front.definition_of(scope, name.stem))
        ):
            yield f"Here ${name.text}$ is a {'matrix' if name.is_capital else 'vector'}."


def _intercepts(scope: Scope, parts: Sequence[Node], variables: frozenset[str]) -> Iterator[str]:
    """Where w and b are both unknown, the b of `X w + b` is one number."""
    for part in parts:
        terms = [each.args[0] if each.kind == "neg" else each for each in part.args] if part.kind == "add" else []
        pairs = [each.args for each in terms if each.kind == "product" and len(each.args) == 2]
        if any(left.text.isupper() and left.text not in variables and right.text in variables for left, right in pairs):
            names = [front.name_in(each) for each in terms if each.text in variables and not each.font]
            wanted = [name for name in names if name and not name.is_capital and not front.declaration_of(scope, name)]
            is_alone = all(right.text != name.text for name in wanted for _, right in pairs)
            yield from (f"Here ${name.text}$ is a scalar." for name in wanted if is_alone)


def implied_facts(scope: Scope, stem: str) -> frozenset[Fact]:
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
