"""From the rewritten sides of a statement to the claims that must all hold for it to be true."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.sizes import ONE, SCALAR, Size
from derive.algebra.terms import Term
from derive.elaborate import binders, dots, optima
from derive.elaborate.calls import has_order_of_growth
from derive.elaborate.context import Context
from derive.elaborate.products import alike
from derive.elaborate.reading import Unreadable
from derive.resolve import customs
from derive.resolve.declarations import size_in
from derive.resolve.hypotheses import Holds, Hypothesis, Kind, relations_among
from derive.resolve.names import (
    CONSTANT,
    Name,
    arguments_of,
    is_call,
    is_index_letter,
    name_of,
    stems_in,
)
from derive.syntax.tree import EMPTY, Node, bare, joined, parts_of, rewrite, walk

EQUALS = ("=", ":=", "=:", "=!", r"\equiv")
ORDERS = {"<": ("<", False), r"\le": ("<=", False), ">": ("<", True), r"\ge": ("<=", True)}
_WITH_CONSTANTS = ("integral", "call", "big", "norm", "transpose")  # among plain letters, c is one more of them
_NONZERO = facts.closure(["nonzero"])
_POSITIVE, _NON_NEGATIVE = facts.closure(["positive"]), facts.closure(["non-negative"])


@dataclass(frozen=True, slots=True)
class Statement:
    """`left sign right`, as `resolve.shaping.shaped` gives the sides.

    `premises` are relations that it is to follow from, and `unknowns` the stems that those are solved for.
    `neighbours` are the other lines of its chain. `head`, the first, may say what a constant is free of.
    """

    left: Node
    sign: str
    right: Node
    neighbours: tuple[Node, ...] = ()
    head: Node | None = None
    premises: tuple[Hypothesis, ...] = ()
    unknowns: frozenset[str] = frozenset()


@dataclass
class Elaborated:
    """`sides` are the two sides once the document's equations have been applied."""

    claims: tuple[Claim, ...]
    sides: tuple[Node, Node]
    guessed: dict[Name, Kind]
    variables: dict[str, Name]
    has_idle_derivative: bool
    lines: Sequence[Holds]


def claims_of(ctx: Context, statement: Statement, nodes: Sequence[Node], *, is_rewritten: bool) -> Elaborated:
    """`nodes` are the two sides and then those of each premise, with the document's equations applied.

    `is_rewritten` says that one of those equations was chosen singly. Raises Clash or Unreadable.
    """
    for hypothesis in statement.premises:
        ctx.reading.cite(hypothesis)
    binders.place_counts(ctx)
    claims = _claims(ctx, statement, nodes[0], nodes[1])
    _size_lone_identities(ctx)
    _name_the_size(ctx, claims)
    signs = [says.sign for says, _ in relations_among(statement.premises)]
    equations = tuple(
        _premise(ctx, sign, left, right, is_rewritten=is_rewritten)
        for sign, left, right in zip(signs, nodes[2::2], nodes[3::2], strict=True)
    )
    unknowns = frozenset(label for label, name in ctx.variables.items() if name.stem in statement.unknowns)
    bounds = tuple(_bounds(ctx))
    claims = [_finished(ctx, replace(claim, premises=equations, unknowns=unknowns, bounds=bounds)) for claim in claims]
    return Elaborated(
        tuple(claims), (nodes[0], nodes[1]), ctx.guessed, ctx.variables, ctx.has_idle_derivative, ctx.lines
    )


def _claims(ctx: Context, statement: Statement, left: Node, right: Node) -> list[Claim]:
    sign = statement.sign
    if (found := optima.claims(ctx, left, sign, right)) is not None:
        return found
    (left, left_constant), (right, right_constant) = (_without_constant(ctx, statement, side) for side in (left, right))
    parts = [(left, ctx.term(left)), (right, ctx.term(right))]
    if sign == r"\approx" and any(term.symbols for _, term in parts):
        raise Unreadable(messages.APPROXIMATE)
    if sign not in (*EQUALS, *ORDERS, r"\propto", "=+", r"\approx", r"\succeq", r"\succ", r"\preceq", r"\prec"):
        raise Unreadable(messages.UNKNOWN_SIGN.format(sign))
    if messages.ORDER_OF_GROWTH in ctx.reading.gaps and has_order_of_growth(left) != has_order_of_growth(right):
        ctx.reading.doubt(messages.IF_ORDERS_CANCEL)
    one, other = alike(ctx, parts, messages.SIDES_DIFFER)
    if sign == r"\propto" or sign == "=+" or left_constant or right_constant:
        return [
            _up_to_a_constant(
                ctx,
                statement,
                one,
                other,
                is_factor=sign == r"\propto",
                kept=right if right_constant or not left_constant else left,
            )
        ]
    one, other = _where_indices_differ(ctx, one, other) if sign in EQUALS else (one, other)
    if sign in (r"\succeq", r"\succ", r"\preceq", r"\prec"):
        if not one.is_scalar and not ctx.sizes.unify(*one.shape):
            raise ctx.clash(messages.NOT_SQUARE, parts[0])
        probe = t.symbol("v#", (one.shape[0], ONE), frozenset(["nonzero"]))
        one, other = (t.mul(t.transpose(probe), side, probe) for side in (one, other))
        sign = {r"\succeq": r"\ge", r"\succ": ">", r"\preceq": r"\le", r"\prec": "<"}[sign]
    if sign in ORDERS:
        if not one.is_scalar:
            raise Unreadable(messages.ORDER_OF_ARRAYS)
        relation, is_turned = ORDERS[sign]
        if relation == "<" and messages.PROBABILITIES_MAY_BE_TIED in ctx.reading.gaps:
            ctx.reading.doubt(messages.IF_NO_PROBABILITY_IS_ZERO)  # the judge takes them all as positive
        return [Claim(*((other, one) if is_turned else (one, other)), relation)]  # type: ignore[arg-type]
    return [Claim(one, other)]


def _without_constant(ctx: Context, statement: Statement, node: Node) -> tuple[Node, bool]:
    """The side without its "+ const", and whether it had one."""
    terms = parts_of("add", bare(node))

    def is_constant(term: Node) -> bool:
        name = name_of(term.args[0] if term.kind == "neg" else term)
        if name is None or name.stem.rstrip("'") == CONSTANT:
            return name is not None
        is_lone = sum(each.stem == name.stem for each in ctx.usage.names) <= 2 and term is terms[-1] and len(terms) > 1
        return (
            name.letter in ("C", "c")
            and is_lone
            and any(
                part.kind in _WITH_CONSTANTS or is_call(part)
                for part in (*ctx.usage.parts, *walk(statement.head or EMPTY))
            )
            and not ctx.scope.is_declared(name)
            and not next(ctx.scope.definitions(name.stem), None)
            and ctx.reading.opts("constant", "", 1.5)
        )

    kept = [term for term in terms if not is_constant(term)]
    return joined("add", kept) if kept else Node("number", text="0"), len(kept) < len(terms)


def _up_to_a_constant(
    ctx: Context, statement: Statement, one: Term, other: Term, *, is_factor: bool, kept: Node
) -> Claim:
    """The ratio or the difference of the sides is the same at two values of the variable."""
    if is_factor and not one.is_scalar:
        return Claim(one, other, "parallel")
    labels = _variables(ctx, statement, kept, one.symbols & other.symbols, is_factor)
    ctx.reading.assume(
        (messages.UP_TO_FACTOR if is_factor else messages.UP_TO_CONSTANT).format(
            ", ".join(sorted({ctx.variables[label].stem for label in labels}))
        )
    )
    moved = partial(optima.at_another_value, labels=labels, mark="'")
    if is_factor:
        return Claim(t.mul(one, moved(other)), t.mul(moved(one), other))
    return Claim(t.sub(one, moved(one)), t.sub(other, moved(other)))


def _variables(
    ctx: Context, statement: Statement, kept: Node, shared: frozenset[str], is_factor: bool
) -> frozenset[str]:
    """The symbols that a constant is free of: the arguments of the chain's head, or one that every part has."""
    by_stem: dict[str, set[str]] = {}
    for label in shared & ctx.variables.keys():
        by_stem.setdefault(ctx.variables[label].stem, set()).add(label)
    head = bare(statement.head or statement.left)
    while head.kind == "call" and head.text == r"\log":
        head = bare(head.args[0])
    named = (
        stems_in(*(item.args[0] if item.kind == "relation" else item for item in arguments_of(head)[0]))
        & by_stem.keys()
        if is_call(head)
        else set()
    )
    said = {
        stem: ctx.scope.trait(Name(stem), "variable")
        for stem in stems_in(statement.left, statement.right) | by_stem.keys()
    }
    stated = {stem for stem, each in said.items() if each and ctx.scope.sentences_since(each) <= 1}
    if stated and not (named or stated & by_stem.keys()):
        raise Unreadable(messages.NO_SHARED_VARIABLE)
    named = named or stated & by_stem.keys()
    if is_call(head) and not stated and _has_lost_an_argument(ctx, head, named):
        ctx.reading.doubt(messages.GUESSED_VARIABLE)
    if len(named) > 1:
        ctx.reading.leave_open(messages.GUESSED_VARIABLE)  # it may be a conditional, in one of them alone
    if named:
        return frozenset().union(*(by_stem[stem] for stem in named))
    parts = [
        part
        for part in (dots.factors(kept) if is_factor else parts_of("add", bare(kept)))
        if stems_in(part) & by_stem.keys()
    ]
    options = [
        stem
        for stem in sorted(by_stem, key=lambda stem: (stem not in optima.USUAL, stem))
        if all(stem in stems_in(part) for part in parts)
    ]
    bases = stems_in(rewrite(statement.right, lambda part: part.args[0] if part.kind == "sup" else None))
    options = [stem for stem in options if stem in bases or stem not in customs.letters("counts")]
    if not options:
        raise Unreadable(messages.NO_SHARED_VARIABLE)
    ctx.reading.leave_open(messages.GUESSED_VARIABLE)
    return frozenset(by_stem[ctx.reading.choose("variable", "constant", options[:4], 1)])


def _has_lost_an_argument(ctx: Context, head: Node, shared: Set[str]) -> bool:
    """Whether a function of several variables has one that only one side of the statement shows."""
    main, given = arguments_of(head)
    arguments = {name.stem for item in main if (name := name_of(item))}
    return (
        bool(shared)
        and not given
        and any(name.stem in arguments - shared for name in ctx.variables.values())
        and head not in ctx.usage.parts
    )


def _where_indices_differ(ctx: Context, one: Term, other: Term) -> tuple[Term, Term]:
    """With `i \\ne j` in force, nothing is claimed where they are equal."""
    for text, index in list(ctx.indices.items()):
        for says, hypothesis in ctx.scope.relations(text):
            letters = [side.text for side in (says.left, says.right) if is_index_letter(side)]
            if says.sign == r"\ne" and len(letters) == 2 and letters[0] == text and letters[1] in ctx.indices:
                ctx.reading.cite(hypothesis)
                apart = t.sub(t.UNIT, ctx.equals(t.position(index), t.position(ctx.indices[letters[1]])))
                one, other = t.mul(apart, one), t.mul(apart, other)
    return one, other


def _premise(ctx: Context, sign: str, left: Node, right: Node, *, is_rewritten: bool) -> Equation:
    """An inequality says that one side is the other and a bit more."""
    one, other = alike(ctx, [(left, ctx.term(left)), (right, ctx.term(right))], messages.SIDES_DIFFER)
    if sign in EQUALS:
        if one == other and is_rewritten:
            raise Unreadable(messages.RESTATES)  # rewritten by itself, it would bind no counterexample
        return Equation(one, other)
    if not one.is_scalar and sign != r"\ne":
        raise Unreadable(messages.ORDER_OF_ARRAYS)
    if sign not in (*ORDERS, r"\ne"):
        raise Unreadable(messages.UNKNOWN_SIGN.format(sign))
    allowed = _NONZERO if sign == r"\ne" else _POSITIVE if ORDERS[sign][0] == "<" else _NON_NEGATIVE
    larger, smaller = (other, one) if sign in ORDERS and not ORDERS[sign][1] else (one, other)
    indices = sorted(one.indices | other.indices)
    margin = t.symbol(
        ctx.fresh_name("#margin"),
        one.shape if sign == r"\ne" else SCALAR,
        allowed,
        [t.position(index) for index in indices],
    )
    if larger.op != "symbol" and smaller.op == "symbol":
        return Equation(smaller, t.sub(larger, margin))
    return Equation(larger, t.add(smaller, margin))


def _size_lone_identities(ctx: Context) -> None:
    """In `tr(I)`, nothing fixes the size of I. It may be any that the statement has."""
    if not ctx.identities or all(
        part.text not in (r"\tr", r"\det") and part.kind != "norm" for part in ctx.usage.parts
    ):
        return
    sizes = [each for shape in ctx.shapes.values() for size in shape if (each := ctx.sizes.resolve(size)) != ONE]
    options = {str(at): size for at, size in enumerate(dict.fromkeys(reversed(sizes)))}
    for at, own in enumerate(ctx.identities):
        if options and ctx.sizes.resolve(own).is_open and ctx.sizes.resolve(own) not in sizes:
            ctx.sizes.unify(own, options[ctx.reading.choose("range", f"identity {at}", list(options), 0.5)])


def _name_the_size(ctx: Context, claims: list[Claim]) -> None:
    """Where a trace has the only size that is open, a count that nothing else explains may be that size."""
    counts = [text for text in customs.in_order("counts") if text in ctx.variables and ctx.shapes.get(text) == SCALAR]
    if len(claims) > 1 or not counts or all(part.text != r"\tr" for part in ctx.usage.parts):
        return
    sizes = {ctx.sizes.resolve(size) for term in t.subterms(*claims[0].terms) for size in term.shape} - {ONE}
    lone = [text for text in counts if text in claims[0].left.symbols ^ claims[0].right.symbols]
    if len(sizes) == len(lone) == 1 and (size := sizes.pop()).is_open and ctx.reading.opts("range", "trace", 1):
        ctx.reading.assume(messages.IS_SIZE.format(lone[0]))
        claims[0] = claims[0].mapped(lambda side: t.substituted(side, {lone[0]: t.size(size)}))


def _bounds(ctx: Context) -> Iterator[Size]:
    """What is stated of the sizes, such as n > d."""
    seen: set[Hypothesis] = set()
    for text in sorted(ctx.usage.sizes):
        for says, hypothesis in ctx.scope.relations(text):
            left, right = size_in(says.left), size_in(says.right)
            if (
                says.sign in ORDERS
                and left
                and right
                and hypothesis not in seen
                and {*left.names, *right.names} <= ctx.usage.sizes
            ):
                seen.add(hypothesis)
                relation, is_turned = ORDERS[says.sign]
                gap = left.minus(right) if is_turned else right.minus(left)
                yield gap.minus(ONE) if relation == "<" else gap


def _finished(ctx: Context, claim: Claim) -> Claim:
    """With sizes as they were inferred, and each matrix whose root is taken written as the square of that."""

    def squared(term: Term) -> Term | None:
        root = ctx.roots.get(term.name) if term.op == "symbol" else None
        return None if root is None else t.mul(root.with_args(term.args), root.with_args(term.args))

    if ctx.roots:
        claim = claim.mapped(lambda term: t.rewritten(term, squared))
    sized = iter(t.resized([*claim.terms, *ctx.abbreviations], ctx.sizes.resolve))
    left, right = next(sized), next(sized)
    premises = tuple(Equation(next(sized), next(sized)) for _ in claim.premises)
    return replace(
        claim,
        left=left,
        right=right,
        premises=premises,
        abbreviations=tuple(dict.fromkeys(sized)),
        bounds=tuple(map(ctx.sizes.resolve, claim.bounds)),
    )
