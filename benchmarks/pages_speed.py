"""How long the live page and the reports take: `python benchmarks/pages_speed.py`.

Each document has coefficients of its own, so no cache has seen it.
"""

import itertools
import json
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
from derive.render import html
from derive.render.report import render_report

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


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def post(address: str, text: str) -> None:
    body = json.dumps({"text": text}).encode()
    request = urllib.request.Request(f"{address}api/check", body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        response.read()


def live_page(numbers: Iterator[int]) -> None:
    print("derive serve, from request to verdicts (target: 200 ms for 30 steps)")
    with subprocess.Popen([*DERIVE, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            [address] = re.findall(r"http://\S+", server.stdout.readline())
            for _ in range(2):  # one for each worker, which is still starting
                post(address, document(10, numbers))
            for steps, runs in ((30, 40), (300, 5)):
                times = [milliseconds(partial(post, address, document(steps, numbers))) for _ in range(runs)]
                print(
                    f"{steps:6} steps: median {statistics.median(times):.0f} ms, slowest of {runs} {max(times):.0f} ms"
                )
        finally:
            server.terminate()


def rendering(numbers: Iterator[int]) -> None:
    print("Rendering, beside the check itself")
    for steps in (30, 300, 3000):
        times = {"check": milliseconds(partial(derive.check, document(steps, numbers)))}
        for extension in FORMATS:
            times[extension] = milliseconds(partial(render_report, derive.check(document(steps, numbers)), extension))
        print(f"{steps:6} steps: " + ", ".join(f"{name} {taken:.0f} ms" for name, taken in times.items()))
    results = [derive.check(document(10, numbers)) for _ in range(1000)]
    taken = milliseconds(lambda: [html.page("", html.typeset(each), stylesheet_url="shared.css") for each in results])
    print(f"1,000 pages of 10 steps with a shared stylesheet: {taken / 1000:.1f} s")


def whole_command(numbers: Iterator[int]) -> None:
    print("derive report, the whole process, with SymPy's and JAX's checks")
    with tempfile.TemporaryDirectory() as folder:
        for steps in (30, 300):
            (Path(folder) / "notes.md").write_text(document(steps, numbers))
            command = [*DERIVE, "report", "notes.md", "-o", "report.html"]
            taken = milliseconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
            print(f"{steps:6} steps: {taken / 1000:.1f} s")


if __name__ == "__main__":
    coefficients = itertools.count(2)
    assert len(derive.check(document(30, coefficients)).steps) == 30  # this also pays for the imports
    live_page(coefficients)
    rendering(coefficients)
    whole_command(coefficients)
