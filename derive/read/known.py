"""What derive knows of TeX without being told: the standard commands, and its own definitions of usual packages."""

from functools import cache
from importlib.resources import files

_DATA = files("derive.read")


@cache
def standard_commands() -> frozenset[str]:
    """The commands that mean the same in every document's formulas."""
    return frozenset("\\" + name for name in (_DATA / "standard.txt").read_text(encoding="utf-8").split())


@cache
def package_names() -> frozenset[str]:
    return frozenset(file.name.removesuffix(".tex") for file in (_DATA / "packages").iterdir())


def package_source(name: str) -> str:
    """The definitions, in LaTeX, of a package among `package_names`."""
    return (_DATA / "packages" / f"{name}.tex").read_text(encoding="utf-8")
