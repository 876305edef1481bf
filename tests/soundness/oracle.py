"""A second evaluator, in NumPy, which shares no code with the judge. It differentiates by central differences."""

import numpy as np

from derive.algebra import terms as t

_MARGIN = 1e-4
_STEP = 1e-5
_FUNCTIONS = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "relu": lambda x: np.maximum(x, 0),
    "is_zero": lambda x: (x == 0) * 1.0,
}


class Unreliable(Exception):
    """The term has no value here, or floating point cannot be trusted with it."""


class Oracle:
    """`cautious` refuses points near a kink or a change of rank, where rounding would decide."""

    def __init__(self, sizes, values, *, cautious=True):
        self.sizes, self.values, self.cautious = sizes, values, cautious
        self.scale = 1.0  # the largest magnitude met, against which rounding is measured

    def value(self, term, at=None):
        with np.errstate(all="ignore"):
            result = np.asarray(self._rule(term, at or {}), dtype=float).reshape(self._dimensions(term))
        if not np.isfinite(result).all():
            raise Unreliable
        self.scale = max(self.scale, np.abs(result).max())
        return result

    def _dimensions(self, term):
        return tuple(size.at(self.sizes) for size in term.shape)

    def _away_from_zero(self, array):
        if self.cautious and np.abs(array).min() < _MARGIN * self.scale:
            raise Unreliable
        return array

    def _rule(self, term, at):
        rows, columns = self._dimensions(term)
        if term.op == "sum":
            return sum(self.value(term.args[0], {**at, term.data: i}) for i in range(term.index.size.at(self.sizes)))
        if term.op == "prod":
            return np.prod(
                [self.value(term.args[0], {**at, term.data: i}) for i in range(term.index.size.at(self.sizes))]
            )
        if term.op == "gradient":
            return self._gradient(*term.args, at)
        args = [self.value(arg, at) for arg in term.args]
        rules = {
            "symbol": lambda: self._member(self.values[term.name], *args),
            "select": lambda: np.eye(rows, columns, -term.size.at(self.sizes)),
            "number": lambda: float(term.data),
            "size": lambda: term.size.at(self.sizes),
            "zero": lambda: np.zeros((rows, columns)),
            "ones": lambda: np.ones((rows, columns)),
            "eye": lambda: np.eye(rows),
            "basis": lambda: np.eye(rows)[at[term.data]],
            "position": lambda: args[0].argmax() + 1,
            "add": lambda: sum(args),
            "mul": lambda: args[0] * args[1] if any(arg.is_scalar for arg in term.args) else args[0] @ args[1],
            "transpose": lambda: args[0].T,
            "inverse": lambda: self._inverse(args[0]),
            "pinv": lambda: self._pinv(args[0]),
            "power": lambda: self._power(*args),
            "trace": lambda: np.trace(args[0]),
            "det": lambda: self._det(args[0]),
            "map": lambda: self._map(term.data, args[0]),
            "hadamard": lambda: args[0] * args[1],
            "kron": lambda: np.kron(*args),
            "vec": lambda: args[0].T,
            "block": lambda: np.block([args[start : start + term.data] for start in range(0, len(args), term.data)]),
        }
        return rules[term.op]()

    def _member(self, value, *args):
        """An unknown function is some smooth function of its arguments, which its drawn value picks."""
        return np.sin(value * sum((at + 1) * np.cos(arg).sum() for at, arg in enumerate(args))) if args else value

    def _inverse(self, matrix):
        if self._away_from_zero(np.linalg.svd(matrix, compute_uv=False)).min() < 1e-12:
            raise Unreliable
        return np.linalg.inv(matrix)

    def _det(self, matrix):
        self.scale = max(self.scale, np.prod(np.linalg.norm(matrix, axis=0)))
        return np.linalg.det(matrix)

    def _pinv(self, matrix):
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        kept = singular > 1e-12 * self.scale
        self._away_from_zero(np.append(singular[kept], self.scale))
        return (right[kept].T / singular[kept]) @ left[:, kept].T

    def _power(self, base, exponent):
        return (base if exponent % 1 == 0 < exponent else self._away_from_zero(base)) ** exponent

    def _map(self, name, array):
        function = _FUNCTIONS.get(name) or getattr(np, name)
        return function(self._away_from_zero(array) if name in ("sign", "sqrt", "log") else array)

    def _gradient(self, body, variable, point, at):
        centre = self.value(point, at)

        def moved(change):
            self.values = {**self.values, variable.name: centre + change}
            return self.value(body, at).item()

        changes = _STEP * np.eye(centre.size).reshape(-1, *centre.shape)
        return [(moved(change) - moved(-change)) / (2 * _STEP) for change in changes]


def symbols_of(*roots):
    free = frozenset().union(*(root.symbols for root in roots))
    return {term.name: term for term in t.subterms(*roots) if term.op == "symbol" and term.name in free}


def draw(symbol, sizes, generator):
    rows, columns = (size.at(sizes) for size in symbol.shape)
    plain, facts = generator.normal(size=(rows, columns)), symbol.facts
    builders = {  # the most demanding fact comes first
        "positive semi-definite": lambda: plain @ plain.T + np.eye(rows) * ("positive definite" in facts),
        "diagonal": lambda: np.diag(np.diag(plain)),
        "symmetric": lambda: plain + plain.T,
        "skew-symmetric": lambda: plain - plain.T,
        "orthogonal": lambda: np.linalg.qr(plain)[0] * generator.choice((1, -1), rows),
        "idempotent": lambda: plain @ np.diag(np.arange(rows) % 2 == 0) @ np.linalg.inv(plain),
        "unit norm": lambda: plain / np.linalg.norm(plain),
        "centred": lambda: plain - plain.mean(),
        "one 1 in each row": lambda: np.eye(columns)[plain.argmax(axis=1)],
        "sums to one": lambda: np.abs(plain) / np.abs(plain).sum(),
        "between 0 and 1": lambda: 1 / (1 + np.exp(plain)),
        "negative": lambda: -np.abs(plain),
        "0 or 1": lambda: (plain > 0) * 1.0,
        "-1 or 1": lambda: np.sign(plain),
        "non-negative": lambda: np.abs(plain),
    }
    return next((build() for fact, build in builders.items() if fact in facts), plain)


def meets_facts(symbol, value):
    checks = {
        "positive definite": lambda: np.linalg.eigvalsh(value).min() > 0,
        "diagonal": lambda: np.allclose(value, np.diag(np.diag(value))),
        "symmetric": lambda: np.allclose(value, value.T),
        "skew-symmetric": lambda: np.allclose(value, -value.T),
        "orthogonal": lambda: np.allclose(value.T @ value, np.eye(len(value))),
        "idempotent": lambda: np.allclose(value @ value, value),
        "unit norm": lambda: np.isclose(np.linalg.norm(value), 1),
        "positive": lambda: (value > 0).all(),
    }
    return all(check() for fact, check in checks.items() if fact in symbol.facts)


def surely_differ(left, right):
    """Whether the two are far apart at one of a few random points."""
    generator = np.random.default_rng(0)
    for sizes in ({"n": 3, "d": 2}, {"n": 2, "d": 4}, {"n": 4, "d": 3}):
        values = {name: draw(symbol, sizes, generator) for name, symbol in symbols_of(left, right).items()}
        oracle = Oracle(sizes, values)
        try:
            if np.abs(oracle.value(left) - oracle.value(right)).max() > _MARGIN * oracle.scale:
                return True
        except Unreliable:
            continue
    return False
