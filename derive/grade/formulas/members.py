"""A checked submission as chains of members, each of which can be had as a term."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile

from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.grade.formulas.arrays import as_arrays
from derive.read.document import Block, Document
from derive.results import Result, Step
from derive.steps import Expression, analyse, terms
from derive.steps.terms import NoTerm, Passage, Scope
from derive.syntax.tree import MINUS_ONE, Node, bare, is_zero, walk

EQUALS = ("=", ":=", "=:", "=!", r"\equiv")


@dataclass(eq=False)
class WorkMember:
    """One expression that the student wrote."""

    node: Node | None
    sign: str
    scope: Scope
    start: int
    passage: Passage | None = None
    before: "WorkMember | None" = None
    after: "WorkMember | None" = None
    index: int | None = None  # of the step that it ends; for the head of a chain, of the step that it starts
    step: Step | None = None
    continues: "WorkMember | None" = None  # the end of the chain before, if this head is a copy of it
    kept: frozenset[str] = frozenset()  # the exercise's own symbols, which no definition of the student's replaces
    _equations: dict[frozenset[str], tuple[Term, Term] | None] = field(default_factory=dict)

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.node) if self.node else frozenset()

    @cached_property
    def name(self) -> str | None:
        """The symbol that it is, if it is nothing more than one, or its transpose."""
        name = self.node and terms.symbol_in(self.node)
        return terms.symbol_name(name) if name else None

    @property
    def head(self) -> "WorkMember":
        member = self
        while member.before:
            member = member.before
        return member

    @property
    def is_verified(self) -> bool:
        """Whether its step is proved or tested. It may still carry an earlier mistake."""
        return self.step is not None and self.step.verdict in ("proved", "tested")

    @property
    def has_moment(self) -> bool:
        return self.node is not None and any(map(terms.is_moment, walk(self.node)))

    @property
    def has_derivative(self) -> bool:
        return self.term.has_derivative if self.term is not None else self.has("derivative")

    @property
    def is_zero(self) -> bool:
        return self.node is not None and is_zero(self.node)

    @property
    def is_label(self) -> bool:
        """Whether it is a symbol, or a function at its argument: it names a value without writing it out."""
        return bool(self.node and terms.head_of(self.node))

    @property
    def is_derivative(self) -> bool:
        """`\\nabla J`, a fraction of differentials, or `f'(x)`."""
        if self.node is None or is_derivative(self.node):
            return self.node is not None
        return self.has("prime") and self.is_label and self.name is None and self.has_derivative

    @cached_property
    def has_conditional(self) -> bool:
        """Whether it names a density or a posterior, which is then not written out."""
        return self.has("given") and self.has_probability

    @property
    def has_probability(self) -> bool:
        return self.node is not None and any(map(terms.is_probability, walk(self.node)))

    def has(self, *kinds: str) -> bool:
        return self.node is not None and any(part.kind in kinds for part in walk(self.node))

    def is_defined(self, name: str) -> bool:
        return terms.definition_of(self.scope, name) is not None

    @cached_property
    def term(self) -> Term | None:
        return self.folded(frozenset())

    def folded(self, names: frozenset[str]) -> Term | None:
        """With these names left as symbols, though they have been defined. A neighbour settles its shapes."""
        if sides := self.equation(names):
            return sides[1]
        if self.before is None and self.after and not self.name and (sides := self.after.equation(names)):
            return sides[0]
        sides = self._read(self, names)
        return sides[0] if sides else None

    def equation(self, names: frozenset[str] = frozenset()) -> tuple[Term, Term] | None:
        """The member before it and this one, in one shape."""
        if self.before is None or self.sign not in EQUALS:
            return None
        if names not in self._equations:
            self._equations[names] = self._read(self.before, names)
        return self._equations[names]

    def _read(self, left: "WorkMember", names: frozenset[str]) -> tuple[Term, Term] | None:
        if left.node is None or self.node is None:
            return None
        names = names | self.kept | {name for name in self.names | left.names if terms.is_optimum(self.scope, name)}
        around = [each.node for each in (left.before, self.after) if each and each.node]
        try:
            claim = terms.claim_of(
                self.scope,
                *(
                    _expression(node if "d" in self.names | left.names else terms.with_arguments(self.scope, node))
                    for node in (left.node, self.node)
                ),
                folded=names,
                neighbours=around,
            )
        except NoTerm:
            return None
        one, other = as_arrays([claim.left, claim.right])
        return None if _has_unknown_function(one, other) else (one, other)


def _has_unknown_function(*sides: Term) -> bool:
    """Whether a side takes the gradient of a function that was never defined."""
    derivatives = (part for side in sides if side.has_derivative for part in t.subterms(side) if part.op == "gradient")
    return any(
        each.op == "symbol" and each.args and not each.indices
        for part in derivatives
        for each in t.subterms(part.args[0])
    )


def names_in(*nodes: Node) -> frozenset[str]:
    return frozenset(map(terms.symbol_name, terms.names_of(*nodes))) - {"I"}


def is_derivative(node: Node) -> bool:
    node = bare(node)
    return node.kind == "derivative" or (node.kind == "transpose" and is_derivative(node.args[0]))


def is_inverse(node: Node) -> bool:
    return node.kind == "sup" and bare(node.args[1]) == MINUS_ONE


def is_optimiser(node: Node) -> bool:
    return node.kind == "big" and node.text in (r"\min", r"\max", r"\argmin", r"\argmax")


def _expression(node: Node) -> Node:
    """What is minimised, without its "+ const"."""
    return terms.without_constant(node.args[2] if is_optimiser(node) else node)


@dataclass
class Work:
    """A checked submission. `set_step` changes a verdict, in both `result` and `chains`."""

    result: Result  # without the steps of the givens
    scope: Scope  # at the end
    chains: list[list[WorkMember]] = field(default_factory=list)

    @cached_property
    def members(self) -> list[WorkMember]:
        return [member for chain in self.chains for member in chain]

    @property
    def links(self) -> Iterator[WorkMember]:
        """The members that end a step."""
        return (member for member in self.members if member.before and member.step)

    @cached_property
    def equations(self) -> list[list[WorkMember]]:
        """The chains, each as far as it has nothing but equals signs."""
        runs = ([chain[0], *takewhile(lambda member: member.sign in EQUALS, chain[1:])] for chain in self.chains)
        return [run for run in runs if len(run) > 1]

    def relied_on(self, members: Iterable[WorkMember]) -> set[int]:
        """The steps that these members end, and all that those rest on."""
        pending = list({member.index for member in members if member.index is not None})
        for at in pending:
            pending.extend(set(self.result.steps[at].rests_on) - set(pending))
        return set(pending)

    def set_step(self, link: WorkMember, step: Step) -> None:
        steps = list(self.result.steps)
        for member in (link, link.head):
            if member.index is not None and member.index == link.index:
                member.step = steps[member.index] = step
        self.result = replace(self.result, steps=tuple(steps))


def checked(document: Document, blocks: tuple[Block, ...], kept: frozenset[str]) -> Work:
    """The work in `blocks`, which are the givens and then the document's own, with its places in `document`.

    `kept` has the exercise's symbols, which no definition of the student's replaces.
    """
    analysis = analyse(replace(document, blocks=blocks))
    own = [at for at, step in enumerate(analysis.result.steps) if step.span.start >= 0]
    position = {old: new for new, old in enumerate(own)}
    steps = tuple(_without_givens(analysis.result.steps[at], position) for at in own)
    chains = []
    for expressions in (chain for chain in analysis.chains if chain[0].span.start >= 0):
        chain = linked(expressions)
        for member, expression in zip(chain, expressions, strict=True):
            if (at := position.get(-1 if expression.step is None else expression.step)) is not None:
                member.index, member.step = at, steps[at]
        if len(chain) > 1:
            chain[0].index, chain[0].step = chain[1].index, chain[1].step
        if chain[0].step is None or chain[0].step.role != "remark":  # a formula that is quoted as wrong is no work
            chains += [chain, *_braces(chain)]
    later = sorted((chain[0] for chain in chains), key=lambda member: member.start)
    for node in (node for node in terms.lone_expressions(blocks) if node.span.start >= 0 and not terms.head_of(node)):
        scope = next((each.scope for each in later if each.start > node.span.start), analysis.scope)
        chains.append([WorkMember(node, "", scope, node.span.start)])
    _share_where_clauses([member for chain in chains for member in chain])
    for member in (member for chain in chains for member in chain):
        member.kept = kept
    chains.sort(key=lambda chain: chain[0].start)
    for previous, chain in pairwise(chains):
        if len(previous) > 1 and previous[-1].node == chain[0].node and not (chain[0].is_label or chain[0].is_zero):
            chain[0].continues = previous[-1]
    return Work(Result(document, steps, analysis.result.symbols), analysis.scope, chains)


def _share_where_clauses(members: Sequence[WorkMember]) -> None:
    """In "where w = ... and b = ...", each value may use the other names, in whichever order they were defined."""
    values = [
        (each, each.passage.sentence)
        for each in members
        if each.passage and each.passage.cue == "where" and each.before
    ]
    for value, sentence in values:
        scopes = (each.scope for each in members if each.passage and each.passage.sentence is sentence)
        value.scope = max(scopes, key=lambda scope: scope.time)


def linked(expressions: Iterable[Expression]) -> list[WorkMember]:
    chain: list[WorkMember] = []
    for each in expressions:
        chain.append(
            WorkMember(each.node, each.sign, each.scope, each.span.start, each.passage, chain[-1] if chain else None)
        )
        if len(chain) > 1:
            chain[-2].after = chain[-1]
    return chain


def _without_givens(step: Step, position: dict[int, int]) -> Step:
    return replace(
        step,
        rests_on=tuple(position[at] for at in step.rests_on if at in position),
        repair=step.repair if step.repair and step.repair.span.start >= 0 else None,
        fault=step.fault if step.fault and step.fault.start >= 0 else None,
    )


def _braces(chain: Sequence[WorkMember]) -> Iterator[list[WorkMember]]:
    """A chain `name := body` for each brace that labels a part of the chain with a symbol."""
    for member in {id(each.passage): each for each in chain}.values():
        for name, body in terms.braces_in(member.passage) if member.passage else ():
            if terms.symbol_in(name):
                label = WorkMember(name, "", member.scope, body.span.start)
                yield [label, WorkMember(body, ":=", member.scope, body.span.start, before=label)]
