"""How long the live page and the reports take: `python benchmarks/pages_speed.py`.

Each document has coefficients of its own, so no cache has seen it.
"""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import derive
from derive.render.report import render_report

_RUNS = 3
DERIVE = [sys.executable, "-c", "from derive.cli import main; main()"]
FORMATS = ("html", "md", "tex")
STEPS_A_SECTION = 10
SECTION = r"""
## Problem K

Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$.

$$
\begin{aligned}
J(w) &= \|y - Xw\|^2 + K \|w\|^2 \\
     &= (y - Xw)^\top (y - Xw) + K w^\top w \\
     &= y^\top y - 2 w^\top X^\top y + w^\top X^\top X w + K w^\top w \\
     &= y^\top y - 2 y^\top X w + w^\top (X^\top X + K I) w
\end{aligned}
$$

$$ \nabla_w J(w) = -2 X^\top y + 2 X^\top X w + 2 \cdot K w = 2 (X^\top X + K I) w - 2 X^\top y $$

Setting the gradient to zero gives

$$ (X^\top X + K I) w = X^\top y $$

$$ w = (X^\top X + K I)^{-1} X^\top y $$

The Hessian is

$$ \nabla_w^2 J(w) = 2 X^\top X + 2 \cdot K I = 2 (X^\top X + K I) $$
"""


def document(steps: int, numbers: Iterator[int]) -> str:
    """Ridge derivations, with one mistake in the last, since finding a repair is the slowest path."""
    sections = [SECTION.replace("K", str(next(numbers))) for _ in range(steps // STEPS_A_SECTION)]
    return "".join([*sections[:-1], sections[-1].replace("= -2 X", "= 2 X")])


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return 1000 * (clock() - start)


def post(address: str, text: str, caret: int | None = None) -> None:
    body = json.dumps({"text": text, "caret": caret}).encode()
    request = urllib.request.Request(f"{address}api/check", body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        response.read()


def edit_times(address: str, text: str, share: float) -> tuple[float, float]:
    """The median times for a key typed at that share of the text, and for the check of the whole after a pause."""
    places = [found.end() for found in re.finditer("= -2", text)]
    at = places[round(share * (len(places) - 1))]
    post(address, text)
    keys, pauses = [], []
    for digit in range(_RUNS):
        edited = f"{text[:at]}{digit}{text[at:]}"
        keys.append(milliseconds(partial(post, address, edited, at + 1)))
        pauses.append(milliseconds(partial(post, address, edited)))
    return statistics.median(keys), statistics.median(pauses)


def live_page(numbers: Iterator[int]) -> None:
    print("derive serve, from request to verdicts")
    with subprocess.Popen([*DERIVE, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            [address] = re.findall(r"http://\S+", server.stdout.readline())
            post(address, document(10, numbers))  # the worker is still starting
            for steps in (30, 300):
                texts = [document(steps, numbers) for _ in range(_RUNS)]
                new = statistics.median(milliseconds(partial(post, address, text)) for text in texts)
                print(f"{steps:6} steps, new: {new:.0f} ms")
                for place, share in (("top", 0.0), ("middle", 0.5), ("end", 1.0)):
                    key, pause = edit_times(address, texts[-1], share)
                    print(f"{steps:6} steps, edited at the {place}: a key {key:.0f} ms, the pause {pause:.0f} ms")
        finally:
            server.terminate()


def rendering(numbers: Iterator[int]) -> None:
    print("Writing a report once the document is checked, in CPU time")
    for steps in (30, 300, 3000):
        result = derive.check(document(steps, numbers))
        times = {each: milliseconds(partial(render_report, result, each), time.process_time) for each in FORMATS}
        print(f"{steps:6} steps: " + ", ".join(f"{name} {taken:.0f} ms" for name, taken in times.items()))


def whole_command(numbers: Iterator[int]) -> None:
    print("derive report, the whole process, with SymPy's and JAX's checks")
    with tempfile.TemporaryDirectory() as folder:
        for steps in (30, 300):
            (Path(folder) / "notes.md").write_text(document(steps, numbers))
            command, before = [*DERIVE, "report", "notes.md", "-o", "report.html"], sum(os.times()[2:4])
            taken = milliseconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
            print(f"{steps:6} steps: {taken / 1000:.1f} s, and {sum(os.times()[2:4]) - before:.1f} s of CPU time")


if __name__ == "__main__":
    coefficients = itertools.count(2)
    render_report(derive.check(document(30, coefficients)), "html")  # this pays for the imports
    live_page(coefficients)
    rendering(coefficients)
    whole_command(coefficients)
