"""Tells which given symbol each of the student's stands for: by spelling if that fits, or else by trial."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from derive.algebra import terms as t
from derive.algebra.claims import Claim, Equation
from derive.algebra.sizes import ONE, Size, named
from derive.algebra.terms import Term
from derive.grade.exercise.problem import PosedProblem
from derive.grade.formulas.arrays import is_stacked, letter, stem
from derive.grade.formulas.comparisons import free_symbols, holds
from derive.grade.formulas.sizes import size_values, with_values
from derive.judge.decide import Refuted, decide
from derive.results import Counterexample
from derive.steps.terms import counterexample_of

_MOST_CASTS = 150
_OWN = "own "  # starts the name of a symbol that plays no role
_ROOT = "^{1/2}"

Cast = Mapping[str, Term]


class Roles:
    """The role of each of a student's symbols: the given symbol that it stands for. `learn` adds to them."""

    def __init__(self, problem: PosedProblem) -> None:
        self.problem = problem
        self.known: dict[str, Term] = {}  # a student's name: the given symbol or its transpose, or a factor
        self.sizes: list[tuple[Size, Size]] = []  # a given size, and the student's for it
        self._factorisations: list[tuple[frozenset[str], Cast]] = []

    def holds(self, claim: Claim) -> bool:
        """Whether the judge accepts a claim about the exercise's symbols, under what is given and nothing more."""
        used = frozenset().union(*(term.symbols for term in claim.terms))
        claim = replace(claim, bounds=self.problem.bounds)
        given = tuple(Equation(each, t.zero(each.shape)) for each in self.problem.conditions if each.symbols & used)
        claims = [claim, replace(claim, premises=claim.premises + given)] if given else [claim]
        return any(holds(each.mapped(lambda term: self._factored(term, used))) for each in claims)

    def has_factors(self, term: Term) -> bool:
        """Whether a term of the student's has the factors of a given matrix."""
        played = (self.known[name].symbols for name in term.symbols if name in self.known)
        return any(factors & role for role in played for factors, _ in self._factorisations)

    def factored(self, terms: Sequence[Term]) -> list[Term]:
        """If one of the terms has the factors of a given matrix, they all get them in its place."""
        return [self._factored(term, frozenset().union(*(each.symbols for each in terms))) for term in terms]

    def _factored(self, term: Term, used: frozenset[str]) -> Term:
        for factors, values in self._factorisations:
            term = t.substituted(term, values) if factors & used else term
        return term

    def with_names(self, term: Term, names: Cast) -> Term | None:
        """The term in the exercise's symbols, with `names` as further roles for this call alone."""
        settled, self.known = self.known, {**self.known, **names}
        try:
            return next(iter(self.plainly([term]) or ()), None)
        finally:
            self.known = {**{name: role for name, role in self.known.items() if name not in names}, **settled}

    def equal(self, left: Term | None, right: Term) -> bool:
        return left is not None and self.holds(Claim(left, right))

    def is_zero(self, term: Term) -> bool:
        return self.equal(term, t.zero(term.shape))

    def fits(self, term: Term | None, test: Callable[[Term], bool]) -> bool:
        """Whether some way of giving roles to its symbols makes the term pass the test."""
        return term is not None and any(test(reading) for (reading,), _ in self.readings([term]))

    def learn(self, term: Term | None, test: Callable[[Term], bool]) -> bool:
        """Whether some role for every symbol makes the term pass the test. If so, those roles are kept."""
        symbols = free_symbols(term) if term is not None else {}
        for (reading,), cast in self.readings([term]) if term is not None else ():
            if not is_own(reading) and test(reading):
                self.known.update(cast)
                pairs = (
                    pair for name, role in cast.items() for pair in zip(role.shape, symbols[name].shape, strict=True)
                )
                self.sizes += [(ours, theirs) for ours, theirs in pairs if ours != ONE and not theirs.is_open]
                return True
        return False

    def readings(self, terms: Sequence[Term], *, points: Sequence[Term] = ()) -> Iterator[tuple[list[Term], Cast]]:
        """The terms in the exercise's symbols, in each way that the shapes allow.

        `points` starts with a variable; the others are further values for the symbols that could be that variable.
        """
        terms = self._with_counts(terms)
        symbols = {name: symbol for name, symbol in free_symbols(*terms).items() if not symbol.args}
        for name, symbol in symbols.items():
            self._note_root(name, symbol)
        for cast in islice(self._casts(symbols, points), _MOST_CASTS):
            pairs = [
                pair
                for name, role in cast.items()
                if not is_own(role)
                for pair in zip(symbols[name].shape, role.shape, strict=True)
            ]
            if (sizes := size_values(pairs)) is not None:
                yield _recast(terms, cast, sizes), cast

    def _with_counts(self, terms: Sequence[Term]) -> Sequence[Term]:
        """The terms, with a scalar such as n read as the size of that name. A line with no sum does not show that."""
        sizes = {name: named(name) for name in self.problem.givens.sizes}
        sizes |= {str(theirs): ours for ours, theirs in self.sizes}
        counts = {
            name: t.size(sizes[name])
            for name, symbol in free_symbols(*terms).items()
            if name in sizes and symbol.is_scalar and not symbol.args and self.role_of(name) is None
        }
        return [t.substituted(term, counts) for term in terms] if counts else terms

    def plainly(self, terms: Sequence[Term]) -> list[Term] | None:
        """The terms in the exercise's symbols, by the roles that are settled or spelt out; None if shapes forbid it.

        Any other symbol stays the student's own.
        """
        return next(self.plain_readings(terms), None)

    def plain_readings(self, terms: Sequence[Term]) -> Iterator[list[Term]]:
        """As `plainly`, in each way that the families can be cast."""
        settled = {name: self.role_of(name) for name in free_symbols(*terms)}
        is_first = True
        for reading, cast in self.readings(terms):
            if all(is_own(role) or settled[name] is not None or is_stacked(name) for name, role in cast.items()):
                if is_first or all(settled[name] in (None, role) for name, role in cast.items()):
                    yield reading
                is_first = False
                if all(role is not None or not is_stacked(name) for name, role in settled.items()):
                    return

    def plain(self, term: Term | None) -> Term | None:
        return None if term is None else next(iter(self.plainly([term]) or ()), None)

    def knows(self, *terms: Term) -> bool:
        """Whether there are terms, and every symbol and size in them is one of the exercise's."""
        terms = tuple(self._with_counts(terms))
        cast = self.plainly(terms) if terms and all(map(self.role_of, free_symbols(*terms))) else None
        if cast is None or any(map(is_own, cast)):
            return False
        sizes = {name for part in t.subterms(*cast) for size in part.shape for name in size.names}
        sizes.update(name for part in t.subterms(*cast) if part.op == "size" for name in part.size.names)
        return sizes <= {name for each in self.problem.symbols.values() for size in each.shape for name in size.names}

    def at_solution(self, terms: Sequence[Term], only: str | None = None) -> list[Term]:
        """With their right values for the unknowns and the quantities that were asked for; or for `only` one."""
        answers, found = self.problem.answers, list(terms)
        for _ in range(1 if only else max(len(self.problem.variables), 1)):  # one answer may hold another unknown
            values = {}
            for name, symbol in free_symbols(*found).items():
                answer = answers.get(name.removeprefix(_OWN)) if only in (None, name) else None
                if answer is not None and answer.shape == symbol.shape:
                    values[name] = answer
            found = [t.substituted(term, values) for term in found]
        return found

    def at_estimates(self, term: Term) -> Iterator[Term]:
        """A student's term in the exercise's symbols, in each way that its unknowns may stand for their optima."""
        yield from (self.at_solution(reading)[0] for reading in self.plain_readings([term]))
        for name in sorted(self.problem.variables & self.problem.answers.keys()):
            points = (self.problem.symbols[name], self.problem.answers[name])
            yield from (reading for (reading,), _ in self.readings([term], points=points))

    def equal_at_solution(self, left: Term, right: Term) -> bool:
        """With all the unknowns at their optima, or with one of several."""
        unknowns = sorted(self.problem.variables) if len(self.problem.variables) > 1 else []
        return any(self.equal(*self.at_solution([left, right], only)) for only in (None, *unknowns))

    def counterexample(self, claim: Claim) -> Counterexample | None:
        """Values that meet what is given, and at which the claim fails."""
        if claim.left.shape != claim.right.shape:
            return None
        given = (
            Equation(each, t.zero(each.shape))
            for each in self.problem.conditions
            if each.symbols & claim.symbols().keys()
        )
        outcome = decide(replace(claim, premises=tuple(given), bounds=self.problem.bounds))
        if not isinstance(outcome, Refuted):
            return None
        found = counterexample_of(outcome)  # a family is shown as the array of its members
        return replace(found, values={name.replace(r"\cdot", "i"): value for name, value in found.values.items()})

    def role_of(self, name: str) -> Term | None:
        """What a student's name stands for, or None. A given symbol keeps its name, unless another has its role."""
        if role := self.known.get(name):
            return role
        if is_stacked(name) and (whole := self.known.get(letter(name))) and not whole.is_matrix:
            return whole  # the x_i are the entries of x
        estimated = self.known.get(stem(name)) or self.problem.symbols.get(stem(name))
        if name != stem(name) and name not in self.problem.symbols and estimated is not None:
            is_variable = bool(estimated.symbols & self.problem.variables)
            if not is_variable or stem(name) in self.known:
                return estimated if is_variable else None
        symbol = self.problem.symbols.get(name) or self.problem.symbols.get(stem(name))
        symbol = symbol or next(
            (each for other, each in self.problem.symbols.items() if _is_same_array(name, other, each)), None
        )
        if symbol is None or (symbol.is_matrix and is_stacked(name)):
            return symbol
        return symbol if all(map(is_stacked, self._players(symbol))) else None

    def _players(self, symbol: Term) -> list[str]:
        return [name for name, role in self.known.items() if role.symbols == symbol.symbols]

    def letters(self) -> dict[str, str]:
        """The student's name for each given symbol that has another, and is not transposed."""
        pairs = ((role.name, stem(name)) for name, role in self.known.items() if role.op == "symbol")
        written = {
            letter(old): letter(new)
            for old, new in pairs
            if old in self.problem.symbols and is_stacked(old) == is_stacked(new)
        }
        return {old: new for old, new in written.items() if old != new and "(" not in old + new}

    def factorise(self, whole: Term, product: Term) -> None:
        """From here on the product stands for the given matrix, and its factors keep their own facts."""
        sizes = dict(zip(product.shape, whole.shape, strict=True))
        (fitted,) = t.resized([product], lambda size: sizes.get(size, whole.shape[1]) if size != ONE else ONE)
        factors = {
            name: t.symbol("factor " + name, each.shape, each.facts) for name, each in free_symbols(fitted).items()
        }
        self.known.update(factors)
        value = t.substituted(fitted, factors)
        (name,) = whole.symbols
        self._factorisations.append((value.symbols, {name: value if whole.op == "symbol" else t.transpose(value)}))

    def _note_root(self, name: str, symbol: Term) -> None:
        whole = (
            self.role_of(name.removesuffix(_ROOT)[1:-1]) if name.endswith(_ROOT) and name not in self.known else None
        )
        if whole and all("positive semi-definite" in each.facts for each in free_symbols(whole).values()):
            self.factorise(whole, t.mul(symbol, symbol))

    def _casts(self, symbols: Mapping[str, Term], points: Sequence[Term]) -> Iterator[Cast]:
        roles = ((name, self.role_of(name)) for name in symbols)
        spelt = {name: role for name, role in roles if role and _is_like(symbols[name], role)}
        strangers = [symbol for name, symbol in symbols.items() if name not in spelt]
        options = []
        for name, symbol in symbols.items():
            found = [spelt[name]] if name in spelt else []
            # Beside mu_0, the class that the exercise calls 2 may be the one called 1.
            if not found or (name not in self.known and any(_is_like(symbol, each) for each in strangers)):
                found += [role for role in self.problem.symbols.values() if self._is_vacant(role, name, symbol)]
            if name not in self.known:
                found += [t.transpose(role) for role in found if role.is_matrix and role.shape[0] != role.shape[1]]
            if points and points[0] in found:
                found += points[1:]
            if name not in spelt or name != stem(name) in symbols:
                found.append(t.symbol(_OWN + name, symbol.shape, symbol.facts))
            options.append(dict.fromkeys(found))
        for cast in islice(product(*options), 40 * _MOST_CASTS):
            played = [role.symbols for role in cast if role not in points[1:]]
            if len(set(played)) == len(played):
                yield dict(zip(symbols, cast, strict=True))

    def _is_vacant(self, role: Term, name: str, symbol: Term) -> bool:
        """Two names may share a role if one is the stack of the other's rows, or if it is that of a variable."""
        is_shared = role.name in self.problem.variables or is_stacked(name)
        return _is_like(symbol, role) and (is_shared or all(map(is_stacked, self._players(role))))


def is_own(term: Term) -> bool:
    """Whether it has a symbol of the student's that plays no role."""
    return any(name.startswith(_OWN) for name in term.symbols)


def _is_same_array(name: str, given: str, symbol: Term) -> bool:
    """Whether one name is the array of the other's members, as y holds the y_i, and X the x_i."""
    if not (is_stacked(name) or is_stacked(given)):
        return False
    ours, theirs = stem(letter(name)), letter(given)
    return ours == theirs or (symbol.is_matrix and ours.lower() == theirs.lower())


def _is_like(symbol: Term, role: Term) -> bool:
    return [size == ONE for size in symbol.shape] == [size == ONE for size in role.shape]


def _recast(terms: Sequence[Term], cast: Cast, sizes: Mapping[str, Size]) -> list[Term]:
    own = [name for name, role in cast.items() if is_own(role)]
    resized = [*terms, *(cast[name] for name in own)]
    if any(size != named(name) for name, size in sizes.items()):
        resized = t.resized(resized, lambda size: with_values(size, sizes))
    values = {**cast, **dict(zip(own, resized[len(terms) :], strict=True))}
    unchanged = free_symbols(*resized[: len(terms)])
    values = {name: role for name, role in values.items() if role != unchanged[name]}
    return [t.substituted(term, values) for term in resized[: len(terms)]]
