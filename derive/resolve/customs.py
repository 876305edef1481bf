"""The field's customs, read from `customs.toml`: what letters usually mean, and the usual distributions."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_TABLE = tomllib.loads((files("derive.resolve") / "customs.toml").read_text(encoding="utf-8"))


@cache
def letters(role: str) -> frozenset[str]:
    """The letters that customarily have this role, which is a key of `customs.toml`."""
    return frozenset(_TABLE[role])


def in_order(role: str) -> list[str]:
    """The same letters, the likeliest first."""
    return list(_TABLE[role])


@dataclass(frozen=True)
class Distribution:
    """The formulas are LaTeX in the `parameters`; the density is taken at `x`."""

    names: list[str]
    parameters: list[str]
    mean: str
    variance: str
    density: str | None = None
    discrete: bool = False
    independent: bool = False  # it describes a sequence whose members are uncorrelated


DISTRIBUTIONS = {name: Distribution(**row) for row in _TABLE["distributions"] for name in row["names"]}
NORMAL = DISTRIBUTIONS[r"\mathcal{N}"]
