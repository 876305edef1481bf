"""Measure `numeric` beside scikit-learn and SciPy, and `derive fit` on small and large tables.

    python benchmarks/numeric_speed.py [NIST_FOLDER] [--repeats N] [--threads N] [--only WORD]

NIST_FOLDER holds certified.json and one NAME.csv for each of NIST's linear regression sets.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier, RidgeCV
from threadpoolctl import threadpool_limits

import numeric

Floats = NDArray[np.float64]
Work = Callable[[], object]

# The digits that an exact solve of the float64 input gets right; 15, all that NIST certifies, for the other sets.
NIST_LIMITS = {"Norris": 14.1, "Pontius": 13.5, "NoInt1": 14.7, "Filip": 7.6, "Longley": 14.6, "Wampler2": 13.2}
MOST_EXTRA_MB = 25


@dataclass(frozen=True)
class Race:
    """`peers` maps each name to its work and to the speed-up we aim for, if any."""

    name: str
    ours: Work
    peers: dict[str, tuple[Work, float | None]]
    calls: int = 1
    memory_target: bool = False


def regression(n: int, d: int, outputs: int = 1) -> tuple[Floats, Floats]:
    random = np.random.default_rng(0)
    X = random.standard_normal((n, d))
    y = X @ random.standard_normal((d, outputs)) + 10 * random.standard_normal((n, outputs))
    return X, y.squeeze()


def regression_races(size: str, X: Floats, y: Floats, over_ridge: float | None, calls: int = 1) -> Iterator[Race]:
    peers: dict[str, tuple[Work, float | None]] = {"Ridge": (partial(Ridge(1.0).fit, X, y), over_ridge)}
    wide = len(X) < X.shape[1]
    if X.shape[1] >= 200:
        # NumPy sends these to dsyrk, and its build of OpenBLAS is quicker than SciPy's.
        peers["one dsyrk"] = (partial(np.matmul, X, X.T) if wide else partial(np.matmul, X.T, X), 1 / 1.4)
    race = partial(Race, peers=peers, calls=calls, memory_target=len(X) == 10**6)
    if not wide:
        yield race(f"least squares, {size}", partial(numeric.least_squares, X, y))
    yield race(f"ridge, {size}", partial(numeric.ridge, X, y, 1.0))


def races() -> Iterator[Race]:
    X, y = regression(10**6, 20)
    yield from regression_races("10^6 x 20", X, y, 3)
    labels = (y > 0).astype(int)
    solvers = {f"LDA ({name})": LinearDiscriminantAnalysis(solver=name) for name in ("lsqr", "eigen", "svd")}
    yield Race(
        "LDA, 10^6 x 20",
        partial(numeric.lda, X, labels),
        {name: (partial(solver.fit, X, labels), 10) for name, solver in solvers.items()},
    )
    yield Race(
        "classifier, 10^6 x 20",
        partial(numeric.classifier, X, labels, 1.0),
        {"RidgeClassifier": (partial(RidgeClassifier().fit, X, labels), 5)},
    )
    with_ones = np.column_stack([X, np.ones(len(X))])
    qr = partial(scipy.linalg.qr, with_ones, mode="economic", check_finite=False)
    yield Race("leverage, 10^6 x 20", partial(numeric.leverage, X), {"SciPy QR": (qr, 4)})
    yield from regression_races("10^6 x 20, offset by 10^6", X + 1e6, y, None)
    yield from regression_races("10^6 x 20, collinear", np.column_stack([X[:, 1:], X[:, 1] + X[:, 2]]), y, 1)
    x = np.linspace(0, 1, 10**5)
    bumps = np.exp(-((x[:, None] - np.linspace(0, 1, 25)) ** 2) / 0.08)
    yield Race(
        "least squares, 10^5 x 25, nearly singular",
        partial(numeric.least_squares, bumps, np.sin(6 * x)),
        {"LinearRegression": (partial(LinearRegression().fit, bumps, np.sin(6 * x)), None)},
    )
    yield from regression_races("2x10^5 x 200", *regression(200_000, 200), 1)
    yield from regression_races("500 x 20000", *regression(500, 20_000), 1)
    yield from regression_races("100 x 5", *regression(100, 5), 2, calls=100)
    X, y = regression(10**5, 100, outputs=5)
    lams = np.geomspace(1e-2, 1e4, 50)
    yield Race(
        "leave-one-out, 50 lambdas, 5 outputs, 10^5 x 100",
        partial(numeric.ridge_loo, X, y, lams),
        {"RidgeCV": (partial(RidgeCV(lams).fit, X, y), 10)},
    )


def cpu_seconds() -> float:
    """Of this process and of those that it has waited for. Unlike the clock, it leaves out other people's work."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def best_ms(works: list[Work], repeats: int, calls: int = 1) -> list[float]:
    """The contenders take turns, so that a busy machine slows them alike."""
    best = [np.inf] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            start = cpu_seconds()
            for _ in range(calls):
                work()
            best[index] = min(best[index], (cpu_seconds() - start) * 1e3 / calls)
    return best


def peak_mb(work: Work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def outcome(met: bool) -> str:
    return "met" if met else "MISSED"


def run_race(race: Race, repeats: int) -> None:
    ours, *others = best_ms([race.ours, *(work for work, _ in race.peers.values())], repeats, race.calls)
    extra = peak_mb(race.ours)
    limit = f" (at most {MOST_EXTRA_MB}: {outcome(extra <= MOST_EXTRA_MB)})" if race.memory_target else ""
    print(f"{race.name}: {ours:.2f} ms, {extra:.1f} MB beyond the input{limit}")
    for (name, (_, target)), theirs in zip(race.peers.items(), others, strict=True):
        aim = "" if target is None else f"  target {target:.2g}x: {outcome(theirs / ours >= target)}"
        print(f"    {name:16} {theirs:9.2f} ms  we are {theirs / ours:5.2f}x as fast{aim}", flush=True)


def correct_digits(found: list[float], certified: list[str]) -> float:
    worst = max(abs(Fraction(value) / Fraction(text) - 1) for value, text in zip(found, certified, strict=True))
    return float(np.clip(-np.log10(max(float(worst), 1e-15)), 0, 15))


def run_nist(folder: Path) -> None:
    print(f"{'NIST set':10} {'limit':>6} {'numeric':>8} {'LinearRegression':>17}")
    for name, facts in json.loads((folder / "certified.json").read_text()).items():
        table = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        y, X, intercept = table[:, 0], table[:, 1:], facts["intercept"]
        if facts["degree"]:
            X = X ** np.arange(1, facts["degree"] + 1)
        fit, peer = numeric.least_squares(X, y, intercept), LinearRegression(fit_intercept=intercept).fit(X, y)
        ours, theirs = (
            correct_digits([float(b), *w][not intercept :], facts["coefficients"])
            for b, w in ((fit.b, fit.w), (peer.intercept_, peer.coef_))
        )
        limit = NIST_LIMITS.get(name, 15.0)
        print(f"{name:10} {limit:6.1f} {ours:8.1f} {theirs:17.1f}  {outcome(ours >= limit - 0.5)}")


def run_command(repeats: int) -> None:
    """The whole process, beside the least that a script would do: load with NumPy and fit with scikit-learn."""
    script = (
        "import sys, numpy, sklearn.linear_model as m; t = numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1); "
        "m.LinearRegression().fit(t[:, 1:], t[:, 0])"
    )
    run = partial(subprocess.run, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        for n, gap in ((1_000, False), (100_000, False), (1_000_000, False), (1_000_000, True)):
            X, y = regression(n, 10)
            path = str(Path(folder) / f"{n}.csv")
            header = ",".join(["y", *(f"x{j}" for j in range(10))])
            np.savetxt(path, np.column_stack([y, X]), fmt="%.4f", delimiter=",", header=header, comments="")
            peer = [sys.executable, "-c", script, path]
            if gap:  # loadtxt cannot read an empty cell, so the peer keeps the complete table
                path = shutil.copy(path, path + ".gap")
                with Path(path).open("a") as file:
                    file.write("1" + "," * 10)
            command = [sys.executable, "-c", "from derive.cli import main; main()", "fit", path, "--target", "y"]
            ours, theirs = best_ms([partial(run, command), partial(run, peer)], repeats)
            table = f"{n:,} rows x 11" + (", the last with empty cells" if gap else "")
            print(f"derive fit, {table}: {ours:.0f} ms; loadtxt and LinearRegression: {theirs:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nist", nargs="?", type=Path, metavar="NIST_FOLDER")
    parser.add_argument("--repeats", type=int, default=5, help="each figure is the best of this many runs")
    parser.add_argument("--threads", type=int, default=1, help="BLAS threads, for us and the peers alike")
    parser.add_argument("--only", default="", metavar="WORD", help="time only the work whose name has this word")
    arguments = parser.parse_args()
    if arguments.nist:
        run_nist(arguments.nist)
    with threadpool_limits(arguments.threads):
        for race in races():
            if arguments.only in race.name:
                run_race(race, arguments.repeats)
    if arguments.only in "derive fit":
        run_command(min(arguments.repeats, 3))


if __name__ == "__main__":
    main()
