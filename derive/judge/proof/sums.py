"""Index sums. An entry is e_i^T A e_j, so a sum over i contracts wherever e_i occurs at most twice."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from itertools import count, permutations

from flint import fmpq

from derive.algebra.terms import Index
from derive.judge.proof.alphabet import (
    Exponent,
    NormalProduct,
    Poly,
    Unsupported,
    Word,
    accumulate,
    constant,
    frozen,
    lone_word,
    of_atom,
    of_monomial,
    of_word,
)
from derive.judge.proof.ring import Ring

_MOST_PERMUTED = 4


class Sums(Ring):
    @abstractmethod
    def power(self, poly: Poly, exponent: Exponent) -> Poly: ...

    def rebuilt(self, poly: Poly, moves: Mapping[Index, Index] | None = None) -> Poly:
        """The polynomial with indices renamed; or, with no `moves`, under the rules as they now stand."""
        total: Poly = {}
        for monomial, coefficient in poly.items():
            if monomial.bound:
                taken = self.indices(poly) | {*(moves or ()), *(moves or {}).values()}
                indices, body = self.opened(monomial, taken)
                accumulate(total, self.summed(indices, self.rebuilt(body, moves)), coefficient)
                continue
            factors = [self.power(self._rebuilt_part(atom, moves), exponent) for atom, exponent in monomial.atoms]
            letters = [self._rebuilt_part(letter, moves) for letter in monomial.word]
            words = [word for letter in letters if (word := lone_word(letter)) is not None]
            if len(words) == len(letters):
                letters = [self.reduced(sum(words, ()))]
            accumulate(total, self.product(constant(1), *factors, *letters), coefficient)
        return total

    def _rebuilt_part(self, number: int, moves: Mapping[Index, Index] | None) -> Poly:
        part = self.parts[number]
        is_atom = part.starts and part.ends
        if moves is None and number in self.replaced:
            return self.replaced[number]
        if moves is not None and part.kind == "basis":
            return of_word(self.basis(moves.get(part.data, part.data)) + part.is_transpose)
        if part.make is None or (moves is not None and part.indices.isdisjoint(moves)):
            return of_atom(number) if is_atom else of_word(number)
        key = ("rebuilt", number, moves and tuple(sorted((old, moves[old]) for old in part.indices if old in moves)))
        if key not in self.cache:
            self.budget.spend(5)
            made = part.make(*(self.rebuilt(poly, moves) for poly in part.inside))
            made = self.transpose(made) if part.is_transpose else made
            self.cache[key] = made
            return made
        return self.cache[key]

    def opened(self, monomial: NormalProduct, taken: frozenset[Index]) -> tuple[list[Index], Poly]:
        body = {NormalProduct(monomial.word, monomial.atoms): fmpq(1)}
        if not monomial.bound:
            return [], body
        in_use = {index.name for index in taken}
        names = (name for at in count() if (name := f"~{at}") not in in_use)
        moves = {index: Index(next(names), index.size) for index in monomial.bound}
        return list(moves.values()), self.rebuilt(body, moves)

    def summed(self, indices: Iterable[Index], body: Poly) -> Poly:
        indices = tuple(indices)
        if not indices:
            return body
        total: Poly = {}
        for monomial, coefficient in body.items():
            key = ("sum", indices, monomial)
            result = self.cache.get(key)
            if result is None:
                result = self.cache[key] = self._summed(indices, monomial)
            accumulate(total, result, coefficient)
        return total

    def _summed(self, indices: tuple[Index, ...], monomial: NormalProduct) -> Poly:
        self.budget.spend(5)
        if monomial.bound:
            inner, body = self.opened(monomial, self.indices({monomial: fmpq(1)}) | set(indices))
            return self.summed((*indices, *inner), body)
        for step in (self._collapsed, self._contracted):
            for index in indices:
                if (result := step(index, monomial)) is not None:
                    self.used["index sums as matrix products"] = None
                    return self.summed((other for other in indices if other != index), result)
        level = self.height(monomial)
        free = self.indices(of_monomial(monomial)).difference(indices)
        while any(index.name.startswith(f"#{level}.") for index in free):  # an enclosing sum has these names
            level += 1
        ordered = sorted(indices, key=lambda index: index.size)
        bound = tuple(Index(f"#{level}.{at}", index.size) for at, index in enumerate(ordered))
        orders = permutations(ordered) if len(ordered) <= _MOST_PERMUTED else [tuple(ordered)]
        spellings = [
            self.rebuilt({monomial: fmpq(1)}, dict(zip(choice, bound, strict=True)))
            for choice in orders
            if all(old.size == new.size for old, new in zip(choice, bound, strict=True))
        ]
        total: Poly = {}
        for term, coefficient in min(spellings, key=frozen).items():
            if not set(bound).isdisjoint(term.bound):
                raise Unsupported
            accumulate(total, {NormalProduct(term.word, term.atoms, bound + term.bound): coefficient})
        return total

    def _collapsed(self, index: Index, monomial: NormalProduct) -> Poly | None:
        """A Kronecker delta picks one term of the sum."""
        for atom, exponent in monomial.atoms:
            part = self.parts[atom]
            if index in part.indices and exponent > 0 and self.is_delta(part):
                (other,) = part.indices - {index}
                return self.rebuilt({monomial: fmpq(1)}, {index: other})
        return None

    def _contracted(self, index: Index, monomial: NormalProduct) -> Poly | None:
        column = self.basis(index)
        row = column + 1

        def is_plain(word: Word) -> bool:
            return all(letter in (column, row) or index not in self.parts[letter].indices for letter in word)

        others, chains, diagonal = [], [], []
        for atom, exponent in monomial.atoms:
            part = self.parts[atom]
            if index not in part.indices:
                others.append((atom, exponent))
            elif part.kind != "word" or exponent not in range(1, 5) or not is_plain(part.data):
                return None
            elif (part.data[0], part.data[-1]) == (row, column) and self.is_diagonal(part.data[1:-1]):
                diagonal.extend(part.data[1:-1] * int(exponent))
            else:
                chains.extend([part.data] * int(exponent))
        word = monomial.word
        uses = sum(letter in (column, row) for chain in (*chains, word) for letter in chain)
        if uses > 2 or not is_plain(word):
            return None
        rest = {NormalProduct((), tuple(others)): fmpq(1)}
        joined = self._joined(index, word, chains, tuple(diagonal), uses)
        return self.product(rest, joined)

    def _joined(self, index: Index, word: Word, chains: list[Word], diagonal: Word, uses: int) -> Poly:
        """Sum u e_i D_ii e_i^T v to u D v. A single e_i sums as if the vector of ones stood opposite."""
        column = self.basis(index)
        row = column + 1
        if not uses:
            return self.product(self.trace(self.reduced(diagonal), index.size), self.reduced(word))
        if uses == 1:
            chains = [*chains, (self.ones(index.size) + 1, column)]
        if len(chains) == 1 and (chains[0][0], chains[0][-1]) == (row, column):
            return self.product(self.trace(self.reduced(chains[0][1:-1] + diagonal), index.size), self.reduced(word))
        rows = [chain[:-1] if chain[-1] == column else self.flipped(chain)[:-1] for chain in chains]
        if len(rows) == 2:
            return self.product(self.reduced(rows[0] + diagonal + self.flipped(rows[1])), self.reduced(word))
        if not rows:
            at = word.index(column)
            return self.reduced(word[:at] + diagonal + word[at + 2 :])
        at = word.index(column if column in word else row)
        filling = diagonal + self.flipped(rows[0]) if column in word else rows[0] + diagonal
        return self.reduced(word[:at] + filling + word[at + 1 :])
