"""What the document states of the random factors of a term: their means, their variances, and how they are tied."""

from collections.abc import Iterator, Mapping, Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, Shape
from derive.algebra.terms import Term
from derive.elaborate.context import Context, StatedMoment
from derive.elaborate.products import alike
from derive.elaborate.randomness import Measure
from derive.resolve import customs
from derive.resolve.hypotheses import Hypothesis, Independent
from derive.resolve.names import (
    EXPECTATION,
    VARIANCE,
    Name,
    is_index_letter,
    name_of,
    names_in,
    stems_in,
)
from derive.resolve.sampling import Vanishing, vanishing_pair
from derive.syntax.tree import ONE as UNIT
from derive.syntax.tree import Node, bare, is_zero, joined, parts_of


class Stated:
    """`random` has the names of the symbols that are random under the measure, by label."""

    def __init__(self, ctx: Context, measure: Measure, random: Mapping[str, Name]) -> None:
        self.ctx, self.measure, self.random = ctx, measure, random

    def name(self, leaf: Term) -> Name | None:
        return self.ctx.variables.get(leaf.name) if leaf.op == "symbol" else None

    def stems(self, term: Term) -> set[str]:
        return {self.random[label].stem for label in term.symbols & self.random.keys()}

    def has_any(self) -> bool:
        scope = self.ctx.scope
        stems = {name.stem for name in self.random.values()}
        others = stems | stems_in(*self.measure.variables)
        return bool(self.ctx.moments) or any(
            scope.trait(name, "independent")
            or scope.trait(name, "identical")
            or any(scope.are_independent(name.stem, other) for other in others - {name.stem})
            or any(pair[1].stem in stems for _, pair, _ in self._vanishing(name))
            for name in self.random.values()
        )

    def independence(self, stems: set[str]) -> Hypothesis | None:
        """One statement that they are all independent, since independence by pairs is not enough."""
        said = self.ctx.scope.said(Independent, min(stems)) if len(stems) > 1 else ()
        return next((each for says, each in said if stems <= {name.stem for name in says.names}), None)

    def ignores_condition(self, term: Term) -> bool:
        """Whether what is random in the term is independent of all that is conditioned on."""
        given = [name_of(each) for each in self.measure.variables]
        theirs, ours = {name.stem for name in given if name}, self.stems(term)
        stated = self.independence(ours | theirs) if given and all(given) and ours.isdisjoint(theirs) else None
        if stated:
            self.ctx.reading.cite(stated)
        return stated is not None

    def tie(self, first: Term, second: Term) -> Term | None:
        """1 where two factors are one variable and 0 where they are uncorrelated; None if that is not known."""
        ctx = self.ctx
        if first == second:
            return t.UNIT
        name, other = self.name(first), self.name(second)
        if name and other and name.key == other.key:
            if not self._are_members_uncorrelated(name, first):
                return None
            is_family = first.name == second.name
            return self.are_one(first, second) if is_family else t.number(0)
        if (draws := self.two_draws([first, second])) and t.rewritten(second, {draws[1]: draws[0]}.get) == first:
            return self.are_one(*draws)
        if self.vanishes(first, second, of_product=False):
            return t.number(0)
        said = [
            ctx.scope.are_independent(ours, theirs) if ours != theirs else None
            for ours in self.stems(first)
            for theirs in self.stems(second)
        ]
        if not all(said) or not (self._survives_condition(first) or self._survives_condition(second)):
            return None
        for stated in filter(None, said):
            ctx.reading.cite(stated)
        return t.number(0)

    def _survives_condition(self, term: Term) -> bool:
        """Whether its independence of the others still holds under the condition. That of a model's noise does."""
        is_noise = all(_is_noise(self.random[label]) for label in term.symbols & self.random.keys())
        return not self.measure.condition or is_noise or self.ignores_condition(term)

    def are_one(self, first: Term, second: Term) -> Term:
        """1 where two members of a family have the same indices, and 0 elsewhere."""
        return t.mul(t.UNIT, *map(self.ctx.equals, first.args, second.args))

    def member(self, leaf: Term) -> Term | None:
        """The one member of a family that all that is random in the factor comes from: the X_i of f(X_i)."""
        found = {term for term in t.subterms(leaf) if term.op == "symbol" and term.name in self.random}
        member = found.pop() if len(found) == 1 else None
        is_summed = any(term.op in t.BINDERS and term.symbols & self.random.keys() for term in t.subterms(leaf))
        name = self.name(member) if member else None
        is_plain = member is not None and name is not None and len(name.indices) == len(member.args) > 0
        return member if is_plain and not is_summed and not (member and "#" in member.name) else None

    def two_draws(self, leaves: Sequence[Term]) -> tuple[Term, Term] | None:
        """The two members of an i.i.d. sample that the factors are functions of. Noise may be only uncorrelated."""
        members = list(dict.fromkeys(map(self.member, leaves)))
        first, second = members if len(members) == 2 else (None, None)
        if first is None or second is None or first.name != second.name or self.measure.condition:
            return None
        name, scope = self.random[first.name], self.ctx.scope
        stated = scope.trait(name, "identical") and scope.trait(name, "independent")
        if not stated or _is_noise(name) or "t" in stems_in(*name.indices):
            return None
        self.ctx.reading.cite(stated)
        return first, second

    def _are_members_uncorrelated(self, name: Name, leaf: Term) -> bool:
        if stated := self.ctx.scope.trait(name, "independent"):
            self.ctx.reading.cite(stated)
            return True
        return any(self._from_whole(each, name, leaf) is not None for each in self._candidates(VARIANCE, leaf))

    def _vanishing(self, name: Name) -> Iterator[tuple[bool, tuple[Name, Name], Hypothesis]]:
        """Each stated `Cov(x, y) = 0` or `E[x y] = 0` with this name, as whether it is the latter and the two names."""
        for says, hypothesis in self.ctx.scope.relations(name.stem):
            found = vanishing_pair(says) if hypothesis.is_sound else None
            if found and not says.restricted and _are_at_same_indices(found) and found.first.stem != found.second.stem:
                pair = (found.first, found.second)
                yield found.is_product, pair if pair[0].stem == name.stem else (pair[1], pair[0]), hypothesis

    def vanishes(self, first: Term, second: Term, *, of_product: bool) -> bool:
        """Whether the covariance of two factors, or else the mean of their product, was said to be zero."""
        name, other = self.name(first), self.name(second)
        if name is None or other is None or self.measure.condition or self.measure.label:
            return False
        for is_product, (ours, theirs), hypothesis in self._vanishing(name):
            if is_product != of_product or (of_product and not (first.is_scalar or second.is_scalar)):
                continue
            is_aligned = first.args == second.args or not (first.args and second.args)
            if is_aligned and _stands_for(ours, name, first) and _stands_for(theirs, other, second):
                self.ctx.reading.cite(hypothesis)
                return True
        return False

    def typical(self, leaf: Term) -> Term:
        """Any one member stands for the others, in a family whose members have one distribution."""
        member = self.member(leaf)
        stated = self.ctx.scope.trait(self.random[member.name], "identical") if member else None
        if stated is None or member is None:
            return leaf
        self.ctx.reading.cite(stated)
        return t.rewritten(leaf, {member: member.with_args((t.UNIT,) * len(member.args))}.get)

    def value(self, operator: str, leaf: Term, shape: Shape) -> Term | None:
        """The mean, the variance or the mean square of a factor."""
        name = self.name(leaf)
        if name is None:
            return None
        candidates = self._candidates(operator, leaf)
        for way in (self._from_itself, self._from_whole, self._from_others):
            for each in candidates:
                with self.ctx.without_moment(each):
                    value = way(each, name, leaf)
                if value is not None:
                    each.cite(self.ctx.reading)
                    return self._fitted(each, value, shape)
        return None

    def _candidates(self, operator: str, leaf: Term) -> list[StatedMoment]:
        stems = self.stems(leaf)
        return [
            each
            for each in self.ctx.moments
            if each.operator == operator and stems & stems_in(each.subject) and self._applies(each, leaf)
        ]

    def _applies(self, stated: StatedMoment, leaf: Term) -> bool:
        """A conditional moment holds without its condition too, if it and the mean do not depend on that."""
        known = self.measure.known
        if stated.condition == known or (not stated.condition and self.ignores_condition(leaf)):
            return True
        if known or not _is_same_under_all(stated):
            return False
        means = (each for each in self.ctx.moments if each.operator == EXPECTATION and each.subject == stated.subject)
        return stated.operator != VARIANCE or any(_is_same_under_all(each) for each in means)

    def _fitted(self, stated: StatedMoment, value: Term, shape: Shape) -> Term:
        if value.is_scalar and value.op != "zero" and stated.operator != EXPECTATION and shape != value.shape:
            value = t.mul(value, t.eye(shape[0]))
        parts = [(stated.subject, t.symbol("", shape)), (stated.value, value)]
        return alike(self.ctx, parts, messages.SIDES_DIFFER)[1]

    def _from_itself(self, stated: StatedMoment, name: Name, leaf: Term) -> Term | None:
        subject = name_of(stated.subject)
        if subject is None or subject.key != name.key or not (subject.covers(name) or subject.text == name.text):
            return None
        scripts = [index for index in subject.indices if index.kind != "name" or is_index_letter(index)]
        if leaf.args and (len(scripts) != len(leaf.args) or not all(map(is_index_letter, scripts))):
            return None
        at = leaf.args or [t.number(int(index.text)) for index in name.indices if index.text.isdigit()]
        with self.ctx.binding({index: arg for index, arg in zip(scripts, at, strict=False) if is_index_letter(index)}):
            return self.ctx.term(stated.value)

    def _from_whole(self, stated: StatedMoment, name: Name, leaf: Term) -> Term | None:
        """The entries of a vector whose mean is 0, or whose variance is a multiple of I."""
        subject = name_of(stated.subject)
        if subject is None or subject.indices or len(leaf.args) != 1 or not leaf.is_scalar or not _is_noise(name):
            return None
        *factors, last = parts_of("product", bare(stated.value))
        if stated.operator == EXPECTATION:
            return t.number(0) if is_zero(stated.value) else None
        if not ((identity := name_of(last)) and identity.stem == "I"):
            return None
        stated.cite(self.ctx.reading)
        return self.ctx.term(joined("product", factors or [UNIT]))

    def _from_others(self, stated: StatedMoment, name: Name, leaf: Term) -> Term | None:
        """A vector of noise has the moments of its entries, and a member of a sample has those of any other."""
        subject, scope = name_of(stated.subject), self.ctx.scope
        if subject is None or len(subject.indices) > 1 or len(name.indices) > 1 or _is_labelled((subject, name)):
            return None
        if not stems_in(*subject.indices).isdisjoint(stems_in(stated.value)):
            return None
        is_stacked = not name.indices and not leaf.is_scalar and leaf.shape[1] == ONE
        if is_stacked and not (_is_noise(name) and all(map(is_index_letter, subject.indices))):
            return None
        if is_stacked and stated.operator == EXPECTATION:
            return t.zero(leaf.shape) if is_zero(stated.value) else None
        member = name if name.indices else subject
        said = scope.trait(member, "independent" if is_stacked else "identical")
        if said is None or (is_stacked and stated.operator != VARIANCE):
            return None
        self.ctx.reading.cite(said)
        return self.ctx.term(stated.value)


def _are_at_same_indices(pair: Vanishing) -> bool:
    """What is said of x_i and u_j is apt to hold only where i and j differ."""
    return len({name.indices for name in (pair.first, pair.second) if any(map(is_index_letter, name.indices))}) < 2


def _is_noise(name: Name) -> bool:
    return name.stem in customs.letters("noise") | {"u", "e"}


def _is_labelled(names: Sequence[Name]) -> bool:
    return any(name.indices and r"\cdot" not in name.key for name in names)


def _stands_for(stated: Name, name: Name, leaf: Term) -> bool:
    """Whether what is said of `stated` is said of the factor, whichever member of its family that is."""
    indices: Sequence[Node] = stated.indices
    if leaf.args:
        return stated.key == name.key and len(indices) == len(leaf.args) and all(map(is_index_letter, indices))
    return stated.text == name.text


def _is_same_under_all(stated: StatedMoment) -> bool:
    """Whether it is given whole variables, and no event, and its value has none of them."""
    is_of_event = any(sign in each for each in stated.condition for sign in ("=", "<", ">", r"\le", r"\ge"))
    return not (is_of_event or any(name.text in stated.condition for name in names_in(stated.value)))
