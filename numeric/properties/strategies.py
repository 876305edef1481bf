"""Problems for Hypothesis. All but the nearly singular ones have small integer entries, for checking by hand."""

from dataclasses import dataclass, replace

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from numeric._arrays import Floats

_ENTRIES = st.integers(-9, 9)
_MOST_COLUMNS = 4
_NO_PENALTY = st.just(0.0)


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    X: Floats
    y: Floats
    lam: float = 0.0

    @property
    def design(self) -> Floats:
        """X with its column of ones, last."""
        return np.column_stack([self.X, np.ones(len(self.X))])

    def __repr__(self) -> str:
        return f"Problem(X={self.X.tolist()}, y={self.y.tolist()}, lam={self.lam})"


def penalties() -> st.SearchStrategy[float]:
    """Positive lambdas, from 1/64 to 64."""
    return st.integers(-6, 6).map(lambda exponent: 2.0**exponent)


def tiny_penalties() -> st.SearchStrategy[float]:
    """Positive lambdas from 10^-3 down to 10^-32, most of them too small to cure a nearly singular problem."""
    return st.integers(3, 32).map(lambda exponent: 10.0**-exponent)


@st.composite
def problems(
    draw: st.DrawFn, lams: st.SearchStrategy[float] = _NO_PENALTY, shape: tuple[int, int] | None = None
) -> Problem:
    """Problems with a unique least-squares solution. A fixed `shape` of X spares JAX a compilation for each."""
    if shape is None:
        d = draw(st.integers(1, _MOST_COLUMNS))
        shape = (d + draw(st.integers(1, 8)), d)
    problem = Problem(*draw(_samples(*shape)), draw(lams))
    assume(np.linalg.matrix_rank(problem.design) == shape[1] + 1)
    return problem


@st.composite
def wide_problems(draw: st.DrawFn, lams: st.SearchStrategy[float] = _NO_PENALTY) -> Problem:
    """Problems with n < d + 1."""
    n = draw(st.integers(1, _MOST_COLUMNS))
    return Problem(*draw(_samples(n, n + draw(st.integers(0, 3)))), draw(lams))


@st.composite
def collinear_problems(draw: st.DrawFn, lams: st.SearchStrategy[float] = _NO_PENALTY) -> Problem:
    """Problems with columns that are constant, repeated, or combinations of the others."""
    problem = draw(problems(lams))
    for _ in range(draw(st.integers(1, 2))):
        d = problem.X.shape[1]
        column = problem.design @ draw(st.lists(st.integers(-2, 2), min_size=d + 1, max_size=d + 1))
        problem = replace(problem, X=np.insert(problem.X, draw(st.integers(0, d)), column, axis=1))
    return problem


@st.composite
def badly_scaled_problems(draw: st.DrawFn, base: st.SearchStrategy[Problem] | None = None) -> Problem:
    """Problems from `base` whose columns get offsets up to 2^40, then units from 2^-40 to 2^40, without rounding."""
    problem = draw(problems() if base is None else base)
    d = problem.X.shape[1]
    offsets, units = (
        2.0 ** np.array(draw(st.lists(st.integers(least, 40), min_size=d, max_size=d))) for least in (0, -40)
    )
    return replace(problem, X=(problem.X + (offsets - 1)) * units)


@st.composite
def nearly_singular_problems(draw: st.DrawFn, lams: st.SearchStrategy[float] = _NO_PENALTY) -> Problem:
    """Problems, tall and wide, whose singular values fall smoothly through the rounding level.

    X is a basis expansion of points in [0, 1], or a random matrix with a graded spectrum. y is a sine, with noise.
    """
    n, d = draw(st.integers(5, 100)), draw(st.integers(2, 40))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    x, centres = np.linspace(0, 1, n)[:, None], np.linspace(0, 1, d)
    rate = draw(st.sampled_from([2.0, 5.0, 12.0]))
    match draw(st.sampled_from(["powers", "bumps", "decays", "sigmoids", "graded"])):
        case "powers":
            X = x ** np.arange(1, d + 1)
        case "bumps":
            X = np.exp(-rate * (x - centres) ** 2)
        case "decays":
            X = np.exp(-rate * x * (centres + 0.1))
        case "sigmoids":
            X = 1 / (1 + np.exp(-rate * (x - centres)))
        case _:
            left, right = (np.linalg.qr(random.normal(size=(size, min(n, d))))[0] for size in (n, d))
            X = left * np.logspace(0, -10 - rate, min(n, d)) @ right.T
    noise = draw(st.sampled_from([0.0, 1e-6, 0.05, 1.0]))
    return Problem(X, np.sin(6 * x[:, 0]) + noise * random.normal(size=n), draw(lams))


@st.composite
def two_class_problems(draw: st.DrawFn) -> Problem:
    """Labels -1 and +1 in y, with an invertible pooled scatter. About half have classes of the same size."""
    d = draw(st.integers(1, 3))
    sizes = st.integers(d // 2 + 2, 6)
    negatives = draw(sizes)
    positives = negatives if draw(st.booleans()) else draw(sizes)
    X, _ = draw(_samples(negatives + positives, d))
    problem = Problem(X, np.repeat([-1.0, 1.0], [negatives, positives]))
    assume(np.linalg.matrix_rank(np.column_stack([problem.design, problem.y])) == d + 2)
    return problem


def _samples(n: int, d: int) -> st.SearchStrategy[tuple[Floats, Floats]]:
    def split(entries: list[int]) -> tuple[Floats, Floats]:
        table = np.array(entries, dtype=np.float64).reshape(n, d + 1)
        return table[:, :d].copy(), table[:, d].copy()

    return st.lists(_ENTRIES, min_size=n * (d + 1), max_size=n * (d + 1)).map(split)
