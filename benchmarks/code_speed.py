"""Time `derive.function` beside the same formulas written in NumPy, and `derive.check_code`.

python benchmarks/code_speed.py
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

import derive

GIVEN = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$."
BY_HAND = {
    r"\nabla_w \|y - X w\|^2": lambda X, y, w: 2 * (X.T @ (X @ w - y)),
    r"\nabla_w \sum_{i=1}^n \log(1 + e^{-y_i x_i^T w})": lambda X, y, w: -(X.T @ (y * expit(-y * (X @ w)))),
    r"(X^T X)^{-1} X^T y": lambda X, y, w: np.linalg.solve(X.T @ X, X.T @ y),
}
SHAPES = ((10, 3), (100_000, 100))


def milliseconds(work: Callable[[], object]) -> str:
    """The best of several runs."""
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{1000 * min(times):.3g} ms"


def main() -> None:
    normal = np.random.default_rng(0).standard_normal
    for formula, by_hand in BY_HAND.items():
        print(formula)
        print(f"  read: {milliseconds(partial(derive.function, formula, given=GIVEN))}")
        function = derive.function(formula, given=GIVEN)
        for n, d in SHAPES:
            values = {"X": normal((n, d)), "y": normal(n), "w": normal(d) / d}
            np.testing.assert_allclose(function(**values), by_hand(**values), rtol=1e-6)
            ours, theirs = (milliseconds(partial(each, **values)) for each in (function, by_hand))
            print(f"  {n} x {d}: {ours}, and {theirs} by hand")
        for label, code in (("right", by_hand), ("wrong", lambda X, y, w: w + 1)):
            print(f"  check_code, {label}: {milliseconds(partial(derive.check_code, formula, code, given=GIVEN))}")
    large = GIVEN.replace(r"n \times d", r"200 \times 50").replace("^n", "^{200}").replace("^d", "^{50}")
    formula, by_hand = next(iter(BY_HAND.items()))
    print(f"check_code at 200 x 50: {milliseconds(partial(derive.check_code, formula, by_hand, given=large))}")


if __name__ == "__main__":
    main()
