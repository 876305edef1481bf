import json
import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[1] / "benchmarks" / "accuracy.py"
CHAIN = "Let $a, b$ be real numbers.\n$$\n(a + b)^2 = (a + b)(a + b)\n= a^2 + {} a b + b^2\n$$\n"


def test_links_planted_mistakes_and_labels_are_counted(tmp_path):
    (tmp_path / "right.md").write_text(CHAIN.format(2))
    (tmp_path / "wrong.md").write_text(CHAIN.format(5))
    (tmp_path / "mislabelled.md").write_text(CHAIN.format(7))
    notebook = {"cells": [{"cell_type": "markdown", "source": CHAIN.format(2)}]}
    (tmp_path / "right.ipynb").write_text(json.dumps(notebook))
    labels = {
        "right.md": {"holds": [[3, 3], [4, 4]]},
        "wrong.md": {"wrong": [{"lines": [4, 4]}]},
        "mislabelled.md": {"holds": [[4, 4]]},
        "right.ipynb": {},
        "missing.md": {},
    }
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    run = subprocess.run([sys.executable, BENCHMARK, tmp_path, "--jobs=1"], capture_output=True, text=True, check=True)
    for line in (
        "5 documents, 1 not read",
        "4 links: verified 50.0% (wrong 50.0%",
        "4 planted: verified 0.0% (wrong 100.0%",
        "true steps verified: 2 of 3",
        "mistakes caught: 1 of 1",
        "alarms that are real: 1 of 2",
    ):
        assert line in run.stdout
