"""Where JAX has no wheels, the project installs without it, and whatever needs it says so."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import derive

STEP = r"Let $w \in \mathbb{R}^d$. $$\nabla_w \|w\|^2 = 2 w$$"


@pytest.mark.parametrize(
    ("system", "machine", "has_wheels"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("darwin", "x86_64", False),
        ("win32", "ARM64", False),
    ],
)
def test_jax_is_required_only_where_it_has_wheels(system, machine, has_wheels):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (jax,) = (needed for needed in map(Requirement, project["dependencies"]) if needed.name == "jax")
    assert jax.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheels


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["check", "-"], 0, ""),
        (["check", "-", "--autodiff"], 2, "--autodiff needs JAX"),
        (["report", "-o", "course.html"], 2, "the course needs JAX"),
        (["report", "-", "-o", "notes.html"], 0, "note: JAX is not installed"),
        (["solve", r"\|y - X w\|^2", "--wrt", "w"], 0, "note: JAX is not installed"),
    ],
)
def test_a_command_works_or_says_that_it_needs_jax(tmp_path, arguments, status, message):
    script = "import sys; sys.modules['jax'] = None; from derive.cli import main; main()"
    command = [sys.executable, "-c", script, *arguments]
    result = subprocess.run(command, input=STEP, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == status and message in result.stderr, result.stderr


def test_the_library_says_that_autodiff_needs_jax(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(derive.InputError, match="autodiff=True needs JAX"):
        derive.check(STEP, autodiff=True)
