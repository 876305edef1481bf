"""The field's customs, read from `customs.toml`: what letters usually mean, and the usual distributions."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from derive.algebra.facts import Fact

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
    support: list[str]  # the least value and the greatest
    mean: str | None = None
    variance: str | None = None
    density: str | None = None
    cumulative: str | None = None  # within the support
    facts: dict[str, Fact] = field(default_factory=dict)  # of the parameters, and under `x` of the variable
    discrete: bool = False
    gaussian: bool = False
    independent: bool = False  # it describes a sequence whose members are uncorrelated


_ROWS = [Distribution(**row) for row in _TABLE["distributions"]]
DISTRIBUTIONS = {name: row for row in reversed(_ROWS) for name in row.names}


def conventions(distribution: Distribution) -> list[Distribution]:
    """The distributions that go by its name, such as the gamma with a rate and with a scale. The usual one is first."""
    return [row for row in _ROWS if row.names[0] == distribution.names[0]]
