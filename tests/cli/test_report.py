from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import main, witnesses
from derive.errors import InputError
from derive.files import write_together
from derive.read import read_file

GRADIENT = r"""
Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$.

$$ \nabla_x (x^\top A x) = (A + A^\top) x $$
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text(GRADIENT)
    return tmp_path


def report(*arguments, **options):
    return CliRunner().invoke(main, ["report", *arguments], catch_exceptions=False, **options)


@pytest.mark.parametrize(
    ("name", "opening"), [("r.html", "<!doctype"), ("r.MD", "<!-- derive: skip"), ("r.tex", r"\documentclass")]
)
def test_the_name_chooses_the_format_and_both_witnesses_are_heard(folder, name, opening):
    run = report("notes.md", "-o", name)
    text = (folder / name).read_text(encoding="utf-8")
    assert run.exit_code == 0
    assert f"wrote {name}" in run.stdout
    assert text.startswith(opening)
    assert "JAX" in text
    assert "SymPy" in text


def test_a_wrong_step_is_no_failure_of_the_report(folder):
    run = report("-", "-o", "r.html", "--lang", "fr", input=GRADIENT.replace("+", "-"))
    assert run.exit_code == 0
    assert "1 étape est fausse." in (folder / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.md", "-o", "r.html"], "absent.md"),
        ([".", "-o", "r.html"], "folder"),
        (["notes.md", "-o", "r.docx"], ".html, .md, .tex or .pdf"),
        (["notes.md", "-o", "absent/r.html"], "no folder absent"),
        (["-o", "absent/r.html"], "no folder absent"),
        (["notes.md", "-o", "r" * 300 + ".html"], "cannot write"),
        (["notes.md", "-o", "./notes.md"], "overwrite its own source"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(folder, arguments, cause):
    run = report(*arguments)
    assert run.exit_code == 2
    [line] = run.stderr.splitlines()
    assert cause in line
    assert [file.name for file in folder.iterdir()] == ["notes.md"]
    assert (folder / "notes.md").read_text() == GRADIENT


def test_no_file_changes_unless_all_can_be_written(folder):
    with pytest.raises(InputError, match="cannot write"):
        write_together({folder / "notes.md": "new", folder / "absent" / "figure.svg": b""})
    assert [file.name for file in folder.iterdir()] == ["notes.md"]
    assert (folder / "notes.md").read_text() == GRADIENT


def test_a_second_core_changes_no_evidence(monkeypatch):
    document = read_file(Path(__file__).parents[2] / "examples" / "ridge.md")
    found = []
    for cores in (1, 2):
        monkeypatch.setattr(witnesses, "usable_cores", lambda cores=cores: cores)
        with witnesses.jax_worker() as worker:
            steps = witnesses.check_with_witnesses(document, worker, lambda done, total: None).steps
        found.append([(step.verdict, {check.system: check.agrees for check in step.cross_checks}) for step in steps])
    assert found[0] == found[1]
    assert ("wrong", {"SymPy": True, "JAX": True}) in found[1]
