"""Expectations, variances and covariances.

An expectation is a sum over a few unknown outcomes, whose weights sum to one and on which every random symbol depends.
That gives linearity, and with a second sum inside the first, conditioning and the tower rule. Where the reading uses
stated moments, a body is first multiplied out, and each term of degree 1 or 2 takes its value from them.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.sizes import ONE, Shape
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context, StatedMoment
from derive.elaborate.library import INCREMENT
from derive.elaborate.products import alike
from derive.elaborate.reading import Unreadable
from derive.elaborate.usage import outside_moments
from derive.resolve import customs
from derive.resolve.names import (
    COVARIANCE,
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    Name,
    arguments_of,
    innermost,
    is_call,
    is_index_letter,
    name_of,
    names_in,
    stems_in,
    without_estimate,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, walk

_WEIGHTS = facts.closure(["positive", "sums to one"])
_MULTILINEAR = ("mul", "transpose", "trace", "hadamard", "kron", "vec")
_MOST_TERMS = 400
_DEEPEST_SOURCE = 4  # definitions
_HIGHEST_POWER = 6


class _Measure(NamedTuple):
    label: str  # the subscript of the E
    condition: tuple[Node, ...]

    @property
    def known(self) -> frozenset[str]:
        return frozenset(latex(without_fonts(item)) for item in self.condition)


class _Monomial(NamedTuple):
    indices: tuple[Index, ...]
    body: Term  # with no sum above a random part


def moment(ctx: Context, node: Node) -> Term:
    head = node.args[0]
    operator, (main, given) = innermost(head).text, arguments_of(node)
    power = head.args[1] if head.kind == "sup" else None
    head = head.args[0] if power else head
    label = latex(without_fonts(head.args[1])) if head.kind == "sub" else ""
    if len({latex(without_fonts(part.args[0])) for part in _moments_in(ctx) if part.args[0].kind == "sub"}) == 1:
        label = label if ctx.reading.opts("measures apart", "", 2) else ""
    measure = _Measure(label, given)
    if len(main) > (2 if operator == COVARIANCE else 1):
        raise Unreadable(messages.IS_A_LIST)
    subjects = _subjects(ctx, main)
    expecting = _Expecting(ctx, measure, node)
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


def _moments_in(ctx: Context) -> Iterator[Node]:
    return (part for part in ctx.usage.parts if is_call(part) and innermost(part.args[0]).text in MOMENTS)


def is_known_random(ctx: Context, name: Name, seen: tuple[str, ...] = ()) -> bool:
    """Whether it was said to be random, or is defined by something that is."""
    scope = ctx.scope
    if scope.trait(name, "random") or any(name.stem in stems_in(each.subject) for each in ctx.moments):
        return True
    if not scope.is_declared(name) and name.stem in customs.letters("noise"):
        return True
    values = (says.right for says, _ in scope.definitions(name.stem) if name_of(says.left))
    sources = (
        each for value in islice(values, 1) for each in outside_moments(value) if each.stem not in (*seen, name.stem)
    )
    return len(seen) < _DEEPEST_SOURCE and any(is_known_random(ctx, each, (*seen, name.stem)) for each in sources)


class _Expecting:
    def __init__(self, ctx: Context, measure: _Measure, node: Node) -> None:
        self.ctx, self.measure, self.node = ctx, measure, node
        self.given = [
            ctx.term(item.args[1] if item.kind == "relation" and item.text == "=" else item)
            for item in measure.condition
            if _is_value(item)
        ]
        variables = (item.args[0] if item.text == "=" else item for item in measure.condition)
        self.key = measure.label + "|" + ",".join(sorted(latex(without_fonts(each)) for each in variables))
        self._has_noise = any(
            is_known_random(ctx, name) for name in ctx.usage.names if name.letter not in customs.letters("data")
        )
        self.random = frozenset(label for label, name in ctx.variables.items() if self._is_random(name))

    def _is_random(self, name: Name) -> bool:
        ctx, reading = self.ctx, self.ctx.reading
        conditioned = [
            each
            for item in self.measure.condition
            if (each := name_of(item.args[0] if item.kind == "relation" and item.text == "=" else item))
        ]
        if (
            INCREMENT in name.stem
            or name.stem in ctx.varying
            or any(
                each.stem == name.stem and (not each.indices or each.indices == name.indices) for each in conditioned
            )
        ):
            return False
        if fixed := ctx.scope.trait(name, "fixed"):
            reading.cite(fixed)
            return False
        if is_known_random(ctx, name) or "#" in name.stem:
            return True
        is_estimate = without_estimate(name.stem) != name.stem and "*" not in name.stem
        is_alone = any(
            (each := name_of(bare(item)))
            and each.stem == name.stem
            and (innermost(part.args[0]).text != EXPECTATION or name.letter in customs.letters("random"))
            for part in _moments_in(ctx)
            for item in arguments_of(part)[0][:1]
        )
        if is_estimate or (is_alone and name.stem not in ctx.usage.outside):
            return True
        if name.stem in ctx.usage.outside and not (is_alone and name.letter in customs.letters("random")):
            if name.stem in stems_in(self.node):
                reading.assume(messages.NOT_RANDOM.format(name.text))
            return False
        which = reading.choose(
            "random", "", ("stated", "variables", "all") if self._has_noise else ("all", "variables", "stated"), 1
        )
        is_random = (
            which == "all"
            or is_alone
            or (which == "variables" and (name.letter in customs.letters("random") or name.stem.startswith(r"\bar")))
        )
        if not is_random and name.stem in stems_in(self.node) and name.stem in customs.letters("responses"):
            reading.doubt(messages.GUESSED_RANDOM)
        elif not is_random and name.stem in stems_in(self.node):
            reading.assume(messages.NOT_RANDOM.format(name.text))
        elif name.stem in stems_in(self.node):
            reading.leave_open(messages.GUESSED_RANDOM)
        return is_random

    def of(self, body: Term) -> Term:
        ctx = self.ctx
        for item in self.measure.condition:
            if item.kind == "relation" and item.text == "=" and name_of(item.args[0]):  # given X = x, X is x
                variable, value = ctx.term(item.args[0]), ctx.term(item.args[1])
                if ctx.unify(variable.shape, value.shape):
                    body = t.rewritten(body, {variable: value}.get)
        if body.symbols.isdisjoint(self.random):
            return body
        has_statements = bool(ctx.moments) or self._has_independence()
        if not has_statements or not ctx.reading.opts("moments", "", 0.3):
            return self._summed(body)
        monomials = self._multiplied_out(without_derivatives(body))
        return t.add(
            t.zero(body.shape), *(t.summed_over(each.indices, self._of_monomial(each.body)) for each in monomials)
        )

    def _has_independence(self) -> bool:
        names = [self.ctx.variables[label] for label in self.random]
        scope = self.ctx.scope
        return any(
            scope.trait(name, "independent")
            or any(scope.are_independent(name.stem, other.stem) for other in names if other != name)
            for name in names
        )

    def _summed(self, body: Term) -> Term:
        """The sum over outcomes. Where the statement also conditions on more, this is the expectation of that."""
        ctx = self.ctx
        finer = [
            _Measure(self.measure.label, given)
            for part in _moments_in(ctx)
            if (given := arguments_of(part)[1])
            and all(map(name_of, given))
            and self.measure.known < _Measure("", given).known
        ]
        if finer and all(map(name_of, self.measure.condition)):
            inner = _Expecting(ctx, min(finer, key=lambda measure: len(measure.condition)), self.node)
            self.random |= {label for label, name in ctx.variables.items() if self._is_random(name)}
            body = inner._summed(body) if not body.symbols.isdisjoint(inner.random) else body
        if body.symbols.isdisjoint(self.random):
            return body
        ctx.reading.leave_open(messages.UNKNOWN_MOMENTS)
        index = Index(ctx.fresh_name(r"\omega"), ctx.range_of("outcomes"))
        at = (t.position(index), *self.given)

        def drawn(term: Term) -> Term | None:
            if term.op != "symbol" or term.data.name not in self.random:
                return term if term.symbols.isdisjoint(self.random) else None
            args = tuple(t.rewritten(arg, drawn) for arg in term.args)
            return Term("symbol", term.shape, (*args, *at), term.data._replace(name=f"{term.data.name}#{self.key}"))

        weights = t.symbol(f"P#{self.key}", (index.size, ONE), _WEIGHTS, self.given)
        return t.summed(index, t.mul(t.mul(t.transpose(t.basis(index)), weights), t.rewritten(body, drawn)))

    def _multiplied_out(self, term: Term) -> list[_Monomial]:
        if term.symbols.isdisjoint(self.random):
            return [_Monomial((), term)]
        if term.op == "add":
            return [each for arg in term.args for each in self._multiplied_out(arg)]
        if term.op == "sum":
            index = Index(self.ctx.fresh_name("i"), term.data.size)
            inner = self._multiplied_out(t.substituted(term.args[0], {}, {term.data: t.basis(index)}))
            return [_Monomial((index, *each.indices), each.body) for each in inner]
        if term.op == "power" and term.args[1].op == "number" and term.args[1].data in range(2, _HIGHEST_POWER):
            return self._multiplied_out(t.mul(*[term.args[0]] * int(term.args[1].data)))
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
        name = self._name(leaves[0]) if len(leaves) > 2 and len(set(leaves)) == 1 else None
        if (
            name
            and (stated := self.ctx.scope.trait(name, "gaussian"))
            and (spread := self._covariance(leaves[0])) is not None
        ):
            self.ctx.reading.cite(stated)
            return t.add(*self._paired(body, self._mean(leaves[0]), spread, {}, list(range(len(leaves)))))
        if len(leaves) != 2:
            return self._summed(body) if leaves else body
        first, second = leaves
        of_means = self._filled(body, [self._mean(first), self._mean(second)])
        tie = self._tie(first, second)
        if tie is None:
            self.ctx.reading.leave_open(messages.MAY_BE_INDEPENDENT)
            return self._summed(body)
        if tie.op == "zero":
            return of_means
        spread = self._covariance(first)
        if spread is None:
            mean = self._mean(first)
            alone = self._filled(body, [self._alike(first)] * 2)
            return t.add(of_means, t.mul(tie, t.sub(self._summed(alone), self._filled(body, [mean, mean]))))
        indices, down, _ = t.unit_entries(first.shape, self.ctx.fresh_name("c"))
        return t.add(of_means, t.mul(tie, t.summed_over(indices, self._filled(body, [t.mul(spread, down), down]))))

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

    def _name(self, leaf: Term) -> Name | None:
        return self.ctx.variables.get(leaf.data.name) if leaf.op == "symbol" else None

    def _tie(self, first: Term, second: Term) -> Term | None:
        """1 where two factors are one variable and 0 where they are uncorrelated; None if that is not known."""
        ctx = self.ctx
        if first == second:
            return t.UNIT
        ours, theirs = ([ctx.variables[label] for label in leaf.symbols & self.random] for leaf in (first, second))
        name = self._name(first)
        if name and second.op == "symbol" and name.key == (self._name(second) or name).key and self._name(second):
            stated = ctx.scope.trait(name, "independent")
            if stated is None:
                return None
            ctx.reading.cite(stated)
            return (
                t.mul(t.UNIT, *map(ctx.equals, first.args, second.args))
                if first.data.name == second.data.name
                else t.number(0)
            )
        said = [
            ctx.scope.are_independent(one.stem, other.stem) if one.stem != other.stem else None
            for one in ours
            for other in theirs
        ]
        if not all(said):
            return None
        for stated in filter(None, said):
            ctx.reading.cite(stated)
        return t.number(0)

    def _alike(self, leaf: Term) -> Term:
        """Any one member stands for the others, in a family whose members have one distribution."""
        name = self._name(leaf)
        stated = self.ctx.scope.trait(name, "identical") if name and leaf.args else None
        if stated is None:
            return leaf
        self.ctx.reading.cite(stated)
        return leaf.with_args((t.UNIT,) * len(leaf.args))

    def _mean(self, leaf: Term) -> Term:
        stated = self._stated(EXPECTATION, leaf, leaf.shape)
        if stated is None and self._stated(VARIANCE, leaf, (leaf.shape[0],) * 2) is not None:
            alike = self._alike(leaf)  # with the variance stated, any mean will do
            return Term(
                "symbol",
                leaf.shape,
                (*alike.args, *self.given),
                t.Symbol(rf"\mathbb{{E}}[{leaf.data.name}]#{self.key}"),
            )
        return self._summed(self._alike(leaf)) if stated is None else stated

    def _covariance(self, leaf: Term) -> Term | None:
        if leaf.shape[1] != ONE:
            return None
        shape = (leaf.shape[0], leaf.shape[0])
        if (stated := self._stated(VARIANCE, leaf, shape)) is not None:
            return stated
        second = self._stated("square", leaf, shape)
        return None if second is None else t.sub(second, t.mul(self._mean(leaf), t.transpose(self._mean(leaf))))

    def _stated(self, operator: str, leaf: Term, shape: Shape) -> Term | None:
        ctx, name = self.ctx, self._name(leaf)
        for each in ctx.moments if name else ():
            subject = name_of(each.subject)
            if not (name and subject and each.operator == operator and self._applies(each)):
                continue
            if subject.key != name.key or not (subject.covers(name) or subject.text == name.text):
                continue
            scripts = [index for index in subject.indices if index.kind != "name" or is_index_letter(index)]
            if leaf.args and (len(scripts) != len(leaf.args) or not all(map(is_index_letter, scripts))):
                continue
            at = leaf.args or [t.number(int(index.text)) for index in name.indices if index.text.isdigit()]
            with ctx.binding({index: arg for index, arg in zip(scripts, at, strict=False) if is_index_letter(index)}):
                value = ctx.term(each.value)
            each.cite()
            if value.is_scalar and value.op != "zero" and operator != EXPECTATION and shape != value.shape:
                value = t.mul(value, t.eye(shape[0]))
            return alike(ctx, [(each.subject, t.symbol("", shape)), (each.value, value)], messages.SIDES_DIFFER)[1]
        return None

    def _applies(self, stated: StatedMoment) -> bool:
        """A conditional moment holds without its condition too, if its value does not depend on that."""
        if stated.condition == self.measure.known:
            return True
        return not self.measure.known and not any(name.text in stated.condition for name in names_in(stated.value))


def _is_value(item: Node) -> bool:
    return all(
        part.kind not in ("words", "dots", "relation")
        for part in walk(item.args[1] if item.kind == "relation" and item.text == "=" else item)
    )
