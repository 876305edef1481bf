"""Multiplication of normal forms, with words rewritten by the rules and scalar words turned into atoms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from flint import fmpq

from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Index
from derive.budget import Budget
from derive.judge.proof.alphabet import (
    UNIT,
    Alphabet,
    Atoms,
    Exponent,
    Indeterminate,
    NormalProduct,
    Poly,
    Word,
    accumulate,
    constant,
    of_atom,
    of_monomial,
    of_word,
    order,
    scalar_part,
)

_OF_ENTRIES: frozenset[Fact] = frozenset(("positive", "non-negative", "0 or 1", "-1 or 1"))


class Ring(Alphabet, ABC):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.rules: dict[Word, tuple[Poly, str]] = {}
        self.replaced: dict[int, Poly] = {}  # atoms that a premise gives the value of
        self._lengths: set[int] = set()
        self.cache: dict[object, Poly] = {}  # emptied whenever a rule could change what is in it

    @abstractmethod
    def tidy(self, atoms: Atoms) -> Poly | None:
        """The product of atoms in normal form, or None if it already is."""

    @abstractmethod
    def opened(self, monomial: NormalProduct, taken: frozenset[Index]) -> tuple[list[Index], Poly]:
        """The body of a sum, with its indices renamed apart from those taken."""

    @abstractmethod
    def summed(self, indices: Iterable[Index], body: Poly) -> Poly: ...

    def add_rule(self, word: Word, value: Poly, name: str) -> None:
        self.rules[word] = (value, name)
        self._lengths.add(len(word))
        self.cache = {}

    def product(self, *polys: Poly) -> Poly:
        result = polys[0]
        for right in polys[1:]:
            self.budget.spend(len(result) * len(right))
            total: Poly = {}
            for first, a in result.items():
                for second, b in right.items():
                    accumulate(total, self._times(first, second), a * b)
            result = total
        return result

    def _times(self, first: NormalProduct, second: NormalProduct) -> Poly:
        if first == UNIT or second == UNIT:
            return {second if first == UNIT else first: fmpq(1)}
        if first.bound or second.bound:
            taken = self.indices({first: fmpq(1), second: fmpq(1)})
            outer, left = self.opened(first, taken)
            inner, right = self.opened(second, taken | set(outer))
            return self.summed(outer + inner, self.product(left, right))
        atoms = first.atoms or second.atoms
        scalar = None
        if first.atoms and second.atoms:
            powers: dict[int, Exponent] = dict(first.atoms)
            for atom, exponent in second.atoms:
                powers[atom] = powers.get(atom, 0) + exponent
            atoms = tuple(sorted(power for power in powers.items() if power[1]))
            scalar = self.tidy(atoms)
        if scalar is None and not (first.word and second.word):
            return {NormalProduct(first.word or second.word, atoms): fmpq(1)}
        word = self.reduced(first.word + second.word)
        return self.product({NormalProduct((), atoms): fmpq(1)} if scalar is None else scalar, word)

    def reduced(self, word: Word) -> Poly:
        result = self.cache.get(word)
        if result is None:
            self.budget.spend(len(word))
            result = self.cache[word] = self._reduced(word)
        return result

    def _reduced(self, word: Word) -> Poly:
        start = None
        for at, letter in enumerate(word):
            part = self.parts[letter]
            start = at if part.starts else start
            if part.ends and start is not None:
                return self.product(self._scalar(word[start : at + 1]), self.reduced(word[:start] + word[at + 1 :]))
        rewritten = self._rewritten(word)
        return of_word(*word) if rewritten is None else rewritten

    def _rewritten(self, word: Word) -> Poly | None:
        """The word after one rule and all that follows from it, or None if no rule applies."""
        for length in sorted(self._lengths):
            for at in range(len(word) - length + 1):
                if rule := self.rules.get(word[at : at + length]):
                    self.used[rule[1]] = None
                    return self.between(word[:at], rule[0], word[at + length :])
        for at in range(len(word) - 1):
            if (pair := self.adjacent(word[at], word[at + 1])) is not None:
                return self.between(word[:at], pair, word[at + 2 :])
        return None

    def between(self, before: Word, poly: Poly, after: Word) -> Poly:
        total: Poly = {}
        for monomial, coefficient in poly.items():
            if monomial.bound:
                term = self.product(self.reduced(before), of_monomial(monomial), self.reduced(after))
            else:
                term = self.product(scalar_part(monomial), self.reduced(before + monomial.word + after))
            accumulate(total, term, coefficient)
        return total

    def adjacent(self, first: int, second: int) -> Poly | None:
        """The rules that every basis vector, vector of ones and diagonal matrix obeys."""
        left, right = self.parts[first], self.parts[second]
        if "diagonal" in left.facts and "diagonal" in right.facts and second < first:
            return of_word(second, first)
        kinds = {left.kind, right.kind}
        if left.starts and right.ends and kinds <= {"basis", "ones", "select"}:
            if kinds == {"ones"}:
                return self.size(right.shape[0])
            return constant(1) if "ones" in kinds or left.transposed == second else None
        if kinds == {"select", "ones"} and left.is_transpose and not right.is_transpose:
            extent = left.shape[0] if left.kind == "select" else right.shape[1]
            return of_word(self.ones(extent) + (left.kind == "ones"))
        return None

    def ones(self, rows: Size) -> int:
        return self.intern(Indeterminate("ones", shape=(rows, ONE)), symmetric=False)[0]

    def size(self, size: Size) -> Poly:
        total: Poly = {}
        for names, count in size.terms:
            accumulate(total, self.product(constant(count), *map(self._named_size, names)))
        return total

    def _named_size(self, name: str) -> Poly:
        return (
            constant(int(name))
            if name.isdigit()
            else self.atom(Indeterminate("size", name, facts=frozenset(["positive"])))
        )

    def atom(self, part: Indeterminate) -> Poly:
        number = self.intern(part)[0]
        if number in self.replaced:
            self.used["the earlier equation"] = None
            return self.replaced[number]
        return of_atom(number)

    def _scalar(self, word: Word) -> Poly:
        """A word from a row vector to a column vector, which equals its own transpose."""
        first, last = self.parts[word[0]], self.parts[word[-1]]
        if (
            len(word) > 2
            and first.kind == last.kind == "basis"
            and first.data != last.data
            and self.is_diagonal(word[1:-1])
        ):
            pick = min(first.transposed, word[-1])
            return self.product(self.reduced((word[0], word[-1])), self.reduced((pick + 1, *word[1:-1], pick)))
        for oriented in (word, self.flipped(word)):
            # e_i^T D v is D_ii v_i
            if self.parts[oriented[0]].kind == "basis" and len(oriented) > 2 and self.is_diagonal(oriented[1:2]):
                entry = (*oriented[:2], oriented[0] - 1)
                if entry != oriented:
                    return self.product(self.reduced(entry), self.reduced(oriented[:1] + oriented[2:]))
        return self._least([word, self.flipped(word)], "word")

    def trace(self, poly: Poly, rows: Size) -> Poly:
        return self.each(poly, lambda term: self.product(scalar_part(term), self.trace_of_word(term.word, rows)))

    def trace_of_word(self, word: Word, rows: Size) -> Poly:
        if not word:
            return self.size(rows)
        self.used["a trace is cyclic"] = None
        self.budget.spend(len(word) ** 2 // 8)
        turns = [word[at:] + word[:at] for at in range(len(word))]
        if closed := [turn for turn in turns if self.parts[turn[0]].starts]:
            return self.reduced(closed[0])
        return self._least(turns + [self.flipped(turn) for turn in turns], "trace")

    def _least(self, spellings: list[Word], kind: Literal["word", "trace"]) -> Poly:
        """One atom for all the spellings of a scalar, unless a rule turns one of them into something smaller."""

        def closing(word: Word) -> Callable[[Poly], Poly]:
            return dict if kind == "word" else partial(self.trace, rows=self.parts[word[0]].shape[0])

        least = min(spellings)
        for word in sorted(set(spellings)):
            if (word == least or self._shrinks(word, least)) and (rewritten := self._rewritten(word)) is not None:
                return closing(word)(rewritten)
        if self._is_own_negative(least):
            self.used["skew-symmetry"] = None
            return {}
        if kind == "word" and least != spellings[0]:
            self.used["a scalar equals its transpose"] = None
        facts = self._facts_of_scalar(least, spellings, kind)
        return self.atom(Indeterminate(kind, least, (of_word(*least),), closing(least), facts))

    def _facts_of_scalar(self, word: Word, spellings: list[Word], kind: str) -> frozenset[Fact]:
        letters = [self.parts[letter] for letter in word]
        half = len(word) // 2
        middle = letters[half : len(word) - half]
        is_mirrored = any(spelling == self.flipped(spelling) for spelling in spellings)
        if kind == "trace":
            is_definite = len(word) == 1 and "positive semi-definite" in middle[0].facts
            return frozenset(["non-negative"] if is_definite or (is_mirrored and not middle) else [])
        picked = [part for part in letters if part.kind != "basis"]
        facts = picked[0].facts & _OF_ENTRIES if len(picked) == 1 else frozenset()
        if is_mirrored and all("positive semi-definite" in part.facts for part in middle):
            facts |= {"non-negative"}
            is_nonzero = letters[0].kind in ("ones", "basis") or "nonzero" in letters[0].facts
            if half == 1 and is_nonzero and all("positive definite" in part.facts for part in middle):
                facts |= {"positive"}
        if all(part.kind == "ones" or "non-negative" in part.facts for part in letters):
            facts |= {"non-negative"}
        return facts

    def _is_own_negative(self, word: Word) -> bool:
        """As x^T A x is, for a skew-symmetric A."""
        skew = [letter for letter in word if "skew-symmetric" in self.parts[letter].facts]
        if len(skew) % 2 == 0:
            return False
        turned = tuple(letter if letter in skew else self.parts[letter].transposed for letter in reversed(word))
        return any(turned == word[at:] + word[:at] for at in range(len(word)))

    def _shrinks(self, word: Word, least: Word) -> bool:
        """Whether the first rule that applies to the word leads below `least`, so that rewriting must end."""
        for length in sorted(self._lengths):
            for at in range(len(word) - length + 1):
                if rule := self.rules.get(word[at : at + length]):
                    results = [word[:at] + monomial.word + word[at + length :] for monomial in rule[0]]
                    return all(order(min(result, self.flipped(result))) < order(least) for result in results)
        return False

    def each(self, poly: Poly, linear: Callable[[NormalProduct], Poly], taken: frozenset[Index] = frozenset()) -> Poly:
        """Extend a map of monomials without sums to a polynomial. `taken` holds the indices that the map brings in."""
        total: Poly = {}
        for monomial, coefficient in poly.items():
            if monomial.bound:
                indices, body = self.opened(monomial, self.indices(poly) | taken)
                accumulate(total, self.summed(indices, self.each(body, linear, taken)), coefficient)
            else:
                accumulate(total, linear(monomial), coefficient)
        return total

    def transpose(self, poly: Poly) -> Poly:
        return self.each(poly, lambda term: self.product(scalar_part(term), self.reduced(self.flipped(term.word))))
