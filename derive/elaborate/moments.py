"""Expectations, variances and covariances.

An expectation is a sum over a few unknown outcomes, whose weights sum to one and on which every random symbol depends.
That gives linearity, and with a second sum inside the first, conditioning and the tower rule. Where the reading uses
stated moments, a body is first multiplied out, and each term of degree 1 or 2 takes its value from them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.sizes import ONE
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context
from derive.elaborate.randomness import Measure, Randomness, is_known_random, measure_of
from derive.elaborate.reading import Unreadable
from derive.elaborate.stated_moments import Stated
from derive.resolve import customs
from derive.resolve.names import EXPECTATION, VARIANCE, arguments_of, innermost, name_of, names_in, stems_in
from derive.syntax.tree import Node, walk

_WEIGHTS = facts.closure(["positive", "sums to one"])
_MULTILINEAR = ("mul", "transpose", "trace", "hadamard", "kron", "vec")
_MOST_TERMS = 400
_HIGHEST_POWER = 6


class _Monomial(NamedTuple):
    indices: tuple[Index, ...]
    body: Term  # with no sum above a random part


def moment(ctx: Context, node: Node) -> Term:
    head = node.args[0]
    operator, (main, given) = innermost(head).text, arguments_of(node)
    power = head.args[1] if head.kind == "sup" else None
    measure = measure_of(ctx, node)
    if len(main) > (1 if operator == EXPECTATION else 2):
        raise Unreadable(messages.IS_A_LIST)
    if _has_random_count(ctx, main, given):
        ctx.reading.doubt(messages.IF_COUNT_IS_FIXED)
    subjects = _subjects(ctx, main)
    expecting = _Expecting(ctx, measure, node, subjects[0].symbols | subjects[-1].symbols)
    if operator == EXPECTATION:
        value = expecting.of(subjects[0])
    else:
        for item, subject in zip(main, subjects, strict=True):
            if subject.shape[1] != ONE:
                raise ctx.clash(messages.NOT_A_VECTOR, (item, subject))
        first, second = subjects[0], t.transpose(subjects[-1])
        unfixed = [name for item in main for name in names_in(item) if not ctx.scope.trait(name, "fixed")]
        if unfixed and expecting.random.isdisjoint(first.symbols | second.symbols) and not given:
            ctx.reading.doubt(messages.GUESSED_RANDOM)
        value = t.sub(expecting.of(t.mul(first, second)), t.mul(expecting.of(first), expecting.of(second)))
    return t.power(value, ctx.scalar(power, messages.NOT_SCALAR)) if power and value.is_scalar else value


def _has_random_count(ctx: Context, main: Sequence[Node], given: Sequence[Node]) -> bool:
    """Whether a sum runs to a random limit that is not given. The judge takes every limit as fixed."""
    limits = (part.args[1] for item in main for part in walk(item) if part.kind == "big")
    counts = (name for limit in limits for name in names_in(limit) if name.stem not in stems_in(*given))
    return any(ctx.scope.trait(name, "random") for name in counts)


def _subjects(ctx: Context, items: Sequence[Node]) -> list[Term]:
    """In `\\int (x - E[x])^2 p(x) dx`, the x of E[x] is the random variable, and not the point of the integral."""
    names = [name for item in items for name in names_in(item)]
    shared = {name.stem for name in names} & {variable.text for variable in ctx.bound}
    shared -= stems_in(*(index for name in names for index in name.indices))
    others = (name for name in names if name.stem not in shared)
    if any(is_known_random(ctx, name) or name.letter in customs.letters("random") for name in others):
        shared = set()
    with ctx.unbinding(shared):
        return [ctx.term(item) for item in items]


class _Expecting:
    def __init__(self, ctx: Context, measure: Measure, node: Node, labels: frozenset[str]) -> None:
        """`labels` are those of the symbols that the moment is taken of."""
        self.ctx, self.measure, self.node = ctx, measure, node
        self.given = [
            ctx.term(item.args[1] if item.kind == "relation" and item.text == "=" else item)
            for item in measure.condition
            if _is_value(item)
        ]
        self.stated = Stated(ctx, measure, Randomness(ctx, measure, node).symbols(labels))
        self.random = frozenset(self.stated.random)
        self.uses_statements = False

    def of(self, body: Term) -> Term:
        ctx = self.ctx
        for item in self.measure.condition:
            if item.kind == "relation" and item.text == "=" and name_of(item.args[0]):  # given X = x, X is x
                variable, value = ctx.term(item.args[0]), ctx.term(item.args[1])
                if ctx.unify(variable.shape, value.shape):
                    body = t.rewritten(body, {variable: value}.get)
        if body.symbols.isdisjoint(self.random):
            return body
        self.uses_statements = self.stated.has_any() and ctx.reading.opts("moments", "", 0.3)
        if not self.uses_statements:
            return self._summed(body)
        monomials = self._multiplied_out(without_derivatives(body))
        return t.add(
            t.zero(body.shape), *(t.summed_over(each.indices, self._of_monomial(each.body)) for each in monomials)
        )

    def _summed(self, body: Term) -> Term:
        """The sum over outcomes. Where the statement also conditions on more, this is the expectation of that."""
        ctx = self.ctx
        finer = [
            Measure(self.measure.label, given)
            for part in ctx.usage.moments
            if (given := measure_of(ctx, part).condition)
            and all(map(name_of, given))
            and self.measure.known < Measure("", given).known
        ]
        if finer and all(map(name_of, self.measure.condition)):
            inner = _Expecting(ctx, min(finer, key=lambda measure: len(measure.condition)), self.node, body.symbols)
            inner.uses_statements = self.uses_statements
            self.random |= Randomness(ctx, self.measure, self.node).symbols(body.symbols).keys()
            body = inner._summed(body) if not body.symbols.isdisjoint(inner.random) else body
        if body.symbols.isdisjoint(self.random):
            return body
        ctx.reading.leave_open(messages.UNKNOWN_MOMENTS)
        index = Index(ctx.fresh_name(r"\omega"), ctx.range_of("outcomes"))
        key, values = self._outcomes_of(body)
        at = (t.position(index), *values)

        def drawn(term: Term) -> Term | None:
            if term.op != "symbol" or term.name not in self.random:
                return term if term.symbols.isdisjoint(self.random) else None
            args = tuple(t.rewritten(arg, drawn) for arg in term.args)
            return Term("symbol", term.shape, (*args, *at), term.symbol._replace(name=f"{term.name}#{key}"))

        weights = t.symbol(f"P#{key}", (index.size, ONE), _WEIGHTS, values)
        return t.summed(index, t.mul(t.mul(t.transpose(t.basis(index)), weights), t.rewritten(body, drawn)))

    def _outcomes_of(self, body: Term) -> tuple[str, Sequence[Term]]:
        """The name of the measure and the values that it is given, without those that the body is independent of."""
        if self.uses_statements and self.stated.ignores_condition(body):
            return Measure(self.measure.label, ()).key, ()
        return self.measure.key, self.given

    def _multiplied_out(self, term: Term) -> list[_Monomial]:
        if term.symbols.isdisjoint(self.random):
            return [_Monomial((), term)]
        if term.op == "add":
            return [each for arg in term.args for each in self._multiplied_out(arg)]
        if term.op == "sum":
            index = Index(self.ctx.fresh_name("i"), term.index.size)
            inner = self._multiplied_out(t.substituted(term.args[0], {}, {term.index: t.basis(index)}))
            return [_Monomial((index, *each.indices), each.body) for each in inner]
        if term.op == "power" and term.args[1].op == "number" and term.args[1].value in range(2, _HIGHEST_POWER):
            return self._multiplied_out(t.mul(*[term.args[0]] * int(term.args[1].value)))
        if term.op not in _MULTILINEAR:
            return [_Monomial((), term)]
        found: list[tuple[tuple[Index, ...], tuple[Term, ...]]] = [((), ())]
        for arg in term.args:
            parts = self._multiplied_out(arg)
            found = [((*indices, *part.indices), (*args, part.body)) for indices, args in found for part in parts]
        if len(found) > _MOST_TERMS:
            raise Unreadable(messages.TOO_MUCH_WORK)
        return [_Monomial(indices, term.with_args(args)) for indices, args in found]

    def _leaves(self, term: Term) -> list[Term]:
        if term.symbols.isdisjoint(self.random):
            return []
        return [leaf for arg in term.args for leaf in self._leaves(arg)] if term.op in _MULTILINEAR else [term]

    def _filled(self, term: Term, values: Sequence[Term]) -> Term:
        """The monomial with these values in place of its random factors, in order."""
        remaining = iter(values)

        def visit(part: Term) -> Term:
            if part.symbols.isdisjoint(self.random):
                return part
            return part.with_args(tuple(map(visit, part.args))) if part.op in _MULTILINEAR else next(remaining)

        return visit(term)

    def _of_monomial(self, body: Term) -> Term:
        leaves = self._leaves(body)
        if len(leaves) == 1:
            return self._filled(body, [self._mean(leaves[0])])
        name = self.stated.name(leaves[0]) if len(leaves) > 2 and len(set(leaves)) == 1 else None
        if (
            name
            and (stated := self.ctx.scope.trait(name, "gaussian"))
            and (spread := self._covariance(leaves[0])) is not None
        ):
            self.ctx.reading.cite(stated)
            return t.add(*self._paired(body, self._mean(leaves[0]), spread, {}, list(range(len(leaves)))))
        if len(leaves) != 2:
            return self._of_many(body, leaves) if leaves else body
        first, second = leaves
        if self.stated.vanishes(first, second, of_product=True):
            return t.zero(body.shape)
        of_means = self._filled(body, [self._mean(first), self._mean(second)])
        tie = self.stated.tie(first, second)
        if tie is None:
            self.ctx.reading.leave_open(messages.MAY_BE_INDEPENDENT)
            return self._summed(body)
        if tie.op == "zero":
            return of_means
        spread = self._covariance(first)
        if spread is None:
            mean = self._mean(first)
            alone = self._filled(body, [self.stated.typical(first)] * 2)
            return t.add(of_means, t.mul(tie, t.sub(self._summed(alone), self._filled(body, [mean, mean]))))
        indices, down, _ = t.unit_entries(first.shape, self.ctx.fresh_name("c"))
        return t.add(of_means, t.mul(tie, t.summed_over(indices, self._filled(body, [t.mul(spread, down), down]))))

    def _of_many(self, body: Term, leaves: Sequence[Term]) -> Term:
        """The mean of a product of independent variables is the product of their means."""
        if all(leaf.is_scalar for leaf in leaves) and (draws := self.stated.two_draws(leaves)):
            return t.mul(self._of_two_draws(leaves, *draws), self._filled(body, [t.UNIT] * len(leaves)))
        by_stem: defaultdict[str, list[Term]] = defaultdict(list)
        for leaf in leaves:
            stems = self.stated.stems(leaf)
            if len(stems) != 1 or not leaf.is_scalar or self.measure.condition:
                return self._summed(body)
            by_stem[stems.pop()].append(leaf)
        if (stated := self.stated.independence(set(by_stem))) is None:
            return self._summed(self.stated.typical(body))
        self.ctx.reading.cite(stated)
        means = (self._of_monomial(t.mul(*factors)) for factors in by_stem.values())
        return t.mul(*means, self._filled(body, [t.UNIT] * len(leaves)))

    def _of_two_draws(self, leaves: Sequence[Term], first: Term, second: Term) -> Term:
        """They are one variable where their indices are equal, and independent elsewhere."""
        groups = ([leaf for leaf in leaves if self.stated.member(leaf) == draw] for draw in (first, second))
        apart = t.mul(*(self._of_monomial(t.mul(*group)) for group in groups))
        together = self._of_monomial(t.mul(*(t.rewritten(leaf, {second: first}.get) for leaf in leaves)))
        return t.add(apart, t.mul(self.stated.are_one(first, second), t.sub(together, apart)))

    def _paired(self, body: Term, mean: Term, spread: Term, values: dict[int, Term], rest: list[int]) -> Iterator[Term]:
        """Isserlis' theorem: each Gaussian factor is its mean, or is paired with another through the covariance."""
        if not rest:
            yield self._filled(body, [values[at] for at in sorted(values)])
            return
        first, *others = rest
        yield from self._paired(body, mean, spread, {**values, first: mean}, others)
        for second in others:
            indices, down, _ = t.unit_entries(mean.shape, self.ctx.fresh_name("c"))
            pair = {first: t.mul(spread, down), second: down}
            inner = self._paired(body, mean, spread, values | pair, [at for at in others if at != second])
            yield t.summed_over(indices, t.add(*inner))

    def _mean(self, leaf: Term) -> Term:
        stated = self.stated.value(EXPECTATION, leaf, leaf.shape)
        if stated is None and self.stated.value(VARIANCE, leaf, (leaf.shape[0],) * 2) is not None:
            alike = self.stated.typical(leaf)  # with the variance stated, any mean will do
            key, given = self._outcomes_of(leaf)
            return t.symbol(rf"\mathbb{{E}}[{leaf.name}]#{key}", leaf.shape, args=(*alike.args, *given))
        return self._summed(self.stated.typical(leaf)) if stated is None else stated

    def _covariance(self, leaf: Term) -> Term | None:
        if leaf.shape[1] != ONE:
            return None
        shape = (leaf.shape[0], leaf.shape[0])
        if (stated := self.stated.value(VARIANCE, leaf, shape)) is not None:
            return stated
        second = self.stated.value("square", leaf, shape)
        return None if second is None else t.sub(second, t.mul(self._mean(leaf), t.transpose(self._mean(leaf))))


def _is_value(item: Node) -> bool:
    return all(
        part.kind not in ("words", "dots", "relation")
        for part in walk(item.args[1] if item.kind == "relation" and item.text == "=" else item)
    )
