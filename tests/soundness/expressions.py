"""Random well-shaped terms. Every choice comes from one `Random`, so Hypothesis can drive and shrink them."""

from fractions import Fraction

from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.sizes import NONE, ONE, SCALAR, named

N, D = named("n"), named("d")
SIZES = (ONE, N, D)


def _symbol(name, rows, columns, *facts):
    return t.symbol(name, (rows, columns), closure(facts))


POOL = (
    _symbol("a", ONE, ONE),
    _symbol("b", ONE, ONE),
    _symbol(r"\lambda", ONE, ONE, "positive"),
    _symbol("x", N, ONE),
    _symbol("y", N, ONE),
    _symbol("v", D, ONE),
    _symbol("w", D, ONE),
    _symbol("u", D, ONE, "unit norm"),
    _symbol("X", N, D),
    _symbol("Z", N, D),
    _symbol("A", N, N),
    _symbol("B", N, N),
    _symbol("S", N, N, "positive definite"),
    _symbol("Q", N, N, "orthogonal"),
    _symbol(r"\Lambda", N, N, "diagonal"),
    _symbol("C", D, D),
    _symbol("M", D, D, "symmetric"),
    _symbol("R", D, D, "idempotent"),
    _symbol("K", D, D, "skew-symmetric"),
)
BY_NAME = {symbol.name: symbol for symbol in POOL}
# What only the tests of terms use, since a document has no one way to write it.
UNWRITTEN = (
    _symbol("z", ONE, ONE, "0 or 1"),
    _symbol("s", ONE, ONE, "-1 or 1"),
    _symbol("r", ONE, ONE, "non-negative"),
    _symbol("c", N, ONE, "centred"),
    _symbol("l", N, ONE, "0 or 1"),
    _symbol("G", D, D, "positive semi-definite"),
    _symbol("m", ONE, ONE, "negative"),
    _symbol("f", ONE, ONE, "between 0 and 1"),
    _symbol("g", D, ONE, "sums to one", "positive"),
    _symbol("Y", N, D, "one 1 in each row"),
)
SMOOTH = ("exp", "sigmoid", "tanh", "sin", "cos")


def entry(symbol, *indices):
    row, *column = map(t.basis, indices)
    return t.mul(t.transpose(row), symbol, *column)


class Expressions:
    """With `written`, only terms that `writing.latex` can write with no ambiguity."""

    def __init__(self, random, *, written=False, extra=()):
        self.random = random
        self.written = written
        self.pool = (*POOL, *(() if written else UNWRITTEN), *extra)
        self.indices = []  # those of the enclosing sums

    def size(self):
        return self.random.choice((N, D))

    def shape(self):
        return self.random.choice(SIZES), self.random.choice(SIZES)

    def leaf(self, shape):
        choice = self.random.choice
        if shape == SCALAR and self.indices and self.random.randrange(4):
            return self._entry()
        if shape == SCALAR and not self.random.randrange(4):
            return t.number(choice((2, 3, -1, Fraction(1, 2)))) if self.written or choice((0, 1)) else t.size(N)
        fitting = [symbol for symbol in self.pool if symbol.shape == shape]
        fitting += [t.transpose(symbol) for symbol in self.pool if t.transpose(symbol).shape == shape != SCALAR]
        if not self.written:
            fitting += [t.ones(shape), *([t.eye(shape[0])] if shape[0] == shape[1] else [])]
            fitting += [t.basis(index) for index in self.indices if (index.size, ONE) == shape] * 3
            fitting += self._selections(shape) + self._members(shape)
        return choice(fitting)

    def _selections(self, shape):
        """The first and the last basis vector; a shift, and a projection on all but the first coordinate."""
        if shape == (N, ONE):
            return [t.select(offset, ONE, N) for offset in (NONE, N.minus(ONE))]
        head, tail = (t.select(offset, N.minus(ONE), N) for offset in (NONE, ONE))
        return [t.mul(head, t.transpose(tail)), t.mul(tail, t.transpose(tail))] if shape == (N, N) else []

    def _members(self, shape):
        """Of a family of matrices, one for each value of an index."""
        fitting = self.indices if shape == (D, D) else []
        return [t.symbol(f"W_{index.size}", shape, args=[t.position(index)]) for index in fitting] * 3

    def _entry(self):
        picked = [self.random.choice(self.indices) for _ in range(self.random.randint(1, 2))]
        shape = (*(index.size for index in picked), ONE)[:2]
        if shape == (D, N):
            picked, shape = picked[::-1], (N, D)
        return entry(self.random.choice([symbol for symbol in self.pool if symbol.shape == shape]), *picked)

    def term(self, shape, depth=None):
        depth = self.random.randrange(3) if depth is None else depth
        if depth <= 0:
            return self.leaf(shape)

        def below(rows=shape[0], columns=shape[1]):
            return self.term((rows, columns), depth - self.random.randint(1, 2))

        inner, side = self.random.choice(SIZES), self.size()
        builders = [
            lambda: t.add(below(), below()),
            lambda: t.sub(below(), below()),
            lambda: t.mul(below(shape[0], inner), below(inner, shape[1])),
            lambda: t.mul(below(shape[0], side), below(side, shape[1])),
            lambda: t.mul(below(ONE, ONE), below()),
            lambda: t.transpose(below(shape[1], shape[0])),
            lambda: t.hadamard(below(), below()),
            lambda: self.sum(side, lambda _: t.mul(self._entry(), below())),
        ]
        if shape[0] == shape[1]:
            builders.append(lambda: t.inverse(below()))
        if shape == SCALAR:
            builders += [
                lambda: t.trace(below(side, side)),
                lambda: t.det(below(side, side)),
                lambda: t.power(below(), t.number(self.random.choice((2, 3, -2, Fraction(1, 2))))),
                lambda: t.apply(self.random.choice((*SMOOTH, "log", "abs")), below()),
            ]
        if not self.written:
            builders.append(lambda: self.random.choice(self._unwritten(shape, below))())
        return self.random.choice(builders)()

    def _unwritten(self, shape, below):
        builders = [
            lambda: t.apply(self.random.choice((*SMOOTH, "abs", "relu", "sign", "sqrt", "log")), below()),
            lambda: t.pinv(below(shape[1], shape[0])),
            lambda: t.kron(below(shape[0], ONE), below(ONE, shape[1])),
        ]
        return [*builders, lambda: t.power(below(), self.leaf(SCALAR))] if shape == SCALAR else builders

    def sum(self, size, body):
        index = t.Index("ijklmpq"[len(self.indices)], size)
        self.indices.append(index)
        try:
            return t.summed(index, body(index))
        finally:
            self.indices.pop()

    def context(self, shape):
        """A random function to apply to both sides of an equation of this shape."""
        rows, columns = shape
        options = [lambda side: side, t.transpose, t.neg, lambda side: t.inner(side, side)]
        if rows in SIZES and columns in SIZES:
            before, same = self.term((self.random.choice(SIZES), rows), 0), self.term(shape)
            options += [lambda side: t.mul(before, side), lambda side: t.add(same, side)] * 2
        if rows == columns:
            options += [t.trace, t.inverse]
        return self.random.choice(options)

    def mutated(self, root):
        """One of the slips that people make, at one place. It may happen to keep the value."""
        target = self.random.choice(list(_mutable(root)))
        options = [t.neg(target), t.mul(t.number(2), target)]
        if target.shape[0] == target.shape[1] != ONE:
            options += [t.transpose(target)] * 2
        if target.op not in ("sum", "symbol") and target.args and all(arg.shape == target.shape for arg in target.args):
            options += [self.random.choice(target.args), target.with_args(target.args[::-1])] * 2
        if target.op == "symbol" and target.shape[0] in SIZES and target.shape[1] in SIZES:
            options += [self.leaf(target.shape)] * 2
        replacement, done = self.random.choice(options), []

        def change(term):
            if term is not target or done:
                return term if term.op in ("gradient", "symbol") or _is_entry(term) else None
            done.append(term)
            return replacement

        return t.rewritten(root, change)


def _is_entry(term):
    return term.op == "mul" and term.is_scalar and entry_parts(term) is not None


def entry_parts(term):
    """The symbol and the indices of a term that `entry` made."""
    chain = t.factors(term) if term.op == "mul" and not any(arg.is_scalar for arg in term.args) else []
    if len(chain) not in (2, 3) or chain[1].op != "symbol" or chain[1].args:
        return None
    picks = [t.transpose(chain[0]), *chain[2:]]
    return (chain[1], [pick.data for pick in picks]) if all(pick.op == "basis" for pick in picks) else None


def _mutable(term):
    yield term
    if term.op not in ("gradient", "symbol") and not _is_entry(term):
        for arg in term.args:
            yield from _mutable(arg)
