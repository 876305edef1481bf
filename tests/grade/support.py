"""Small submissions for the exercise `ols`, and readers of a run's results."""

import csv
from pathlib import Path

GRADIENT = "$$\\nabla J = X^T X \\alpha - X^T y = 0$$\n"
ANSWER = "$$\\alpha = (X^T X)^{-1} X^T y$$\n"
RIGHT = GRADIENT + ANSWER
WRONG = GRADIENT + ANSWER.replace("= (", "= -(")


def table(name, separator=","):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def scores(folder="out"):
    return {row["id"]: row["score"] for row in table(f"{folder}/marks.csv")}


def text_of(name):
    return Path(name).read_text(encoding="utf-8")


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
