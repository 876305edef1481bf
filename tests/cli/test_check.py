import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import batch, main

DECLARED = "Let $a \\in \\mathbb{R}^n$ and $b \\in \\mathbb{R}^n$.\n\n"
RIGHT = DECLARED + "$$(a - b)^T (a - b) = a^T a - 2 a^T b + b^T b$$\n"
BINARY = "\0\1\2\3" * 50
WRONG = DECLARED + "$$(a - b)^T (a - b) = a^T a + 2 a^T b + b^T b$$\n"
UNCLOSED = DECLARED + "$$(a - b)^T = a^T - b^T\n"
NO_STEPS = "Only words.\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Writes some files to the working folder, and runs `derive check` there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)

    def run(files, *arguments, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["check", *(arguments or files)], catch_exceptions=False, **options)

    return run


def paths(run):
    return [document["path"] for document in json.loads(run.stdout)["documents"]]


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ([RIGHT], 0),
        ([WRONG], 1),
        ([""], 3),
        ([BINARY], 2),
        ([UNCLOSED], 3),
        ([NO_STEPS], 3),
        ([NO_STEPS, NO_STEPS], 3),
        ([RIGHT, NO_STEPS], 0),
        ([RIGHT, UNCLOSED], 3),
        ([UNCLOSED, WRONG], 1),
        ([WRONG, BINARY], 2),
    ],
)
def test_exit_status(check, texts, status):
    files = {f"{number}.md": text for number, text in enumerate(texts)}
    assert check(files).exit_code == status
    assert check(files, ".", "--allow-unchecked").exit_code == status % 3


def test_a_wrong_step_is_shown_without_colour_in_a_pipe(check):
    output = check({"a.md": WRONG}).stdout
    assert output.startswith("error[") and "a.md:3:" in output and "^" in output and "\x1b" not in output


def test_verbose_shows_true_steps(check):
    assert check({"a.md": RIGHT}).stdout.count("\n") == 1
    assert "read as" in check({}, "a.md", "--verbose").stdout


def test_a_bad_file_gets_one_line_and_stops_nothing(check):
    run = check({"a.md": RIGHT}, "missing.md", "a.md")
    assert run.stderr == "error: missing.md: no such file or directory\n"
    assert "a.md: 1 proved" in run.stdout and "2 files (1 not read)" in run.stdout


def test_a_bug_in_one_file_stops_nothing(check, monkeypatch):
    read = batch.read_file
    monkeypatch.setattr(batch, "read_file", lambda path, root: 1 / 0 if path.name == "a.md" else read(path))
    run = check({"a.md": RIGHT, "b.md": RIGHT})
    assert run.exit_code == 2 and "ZeroDivisionError" in run.stderr and "b.md: 1 proved" in run.stdout


def test_standard_input(check):
    run = check({}, "-", "--format", "json", input=WRONG.encode("utf-16"))
    [document] = json.loads(run.stdout)["documents"]
    assert document["path"] == "<stdin>"
    assert [step["line"] for step in document["steps"] if step["verdict"] == "wrong"] == [3]


def test_github_format(check):
    lines = check({"a.md": WRONG, "b.ipynb": "[]"}, ".", "--format", "github").stdout.splitlines()
    assert lines[0].startswith("::error file=a.md,line=3,")
    assert any(line.startswith("::error file=b.ipynb,title=derive::not a valid notebook") for line in lines)


def test_a_folder_is_searched_and_each_file_reported_once(check):
    files = dict.fromkeys(("b.MD", "a/c.qmd", ".hidden/d.md", "e.py", "part.tex"), RIGHT)
    run = check(files | {"whole.tex": "\\input{part}"}, ".", "b.MD", "--format", "json")
    assert paths(run) == ["a/c.qmd", "b.MD", "whole.tex"]


def test_one_of_two_files_that_include_each_other_is_checked(check):
    assert paths(check({"a.tex": "\\input{b}", "b.tex": "\\input{a}"}, ".", "--format", "json")) == ["a.tex"]


def test_a_folder_without_documents(check):
    run = check({"a.py": ""}, ".")
    assert run.exit_code == 2 and "holds no Markdown" in run.stderr


def test_root_widens_includes(check):
    files = {"shared.tex": RIGHT, "notes/a.tex": "\\input{../shared}"}
    assert check(files, "notes/a.tex").exit_code == 3
    assert check(files, "notes/a.tex", "--root", ".").exit_code == 0


def test_workers_give_the_same_output(check, monkeypatch):
    files = {"a.md": WRONG, "b.md": BINARY, "c.md": RIGHT}
    alone = check(files)
    monkeypatch.setattr(batch, "_POOL_BYTES", 0)
    monkeypatch.setattr("derive.workers.usable_cores", lambda: 2)
    pooled = check(files)
    assert (pooled.output, pooled.exit_code) == (alone.output, 2)


def test_a_plain_check_stays_light_and_survives_a_narrow_encoding(tmp_path, monkeypatch):
    (tmp_path / "é.md").write_text(WRONG, encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp437")
    script = "from derive.cli import main; main()"
    (tmp_path / "中.md").write_text(RIGHT, encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-c", script, "check", str(tmp_path)]
    run = subprocess.run(command, capture_output=True, encoding="cp437", check=False)
    assert run.returncode == 1 and "\\u4e2d.md: 1 proved" in run.stdout
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported.isdisjoint({"jax", "scipy", "rich", "derive.workers"})


def test_github_job_summary_holds_every_finding_with_the_mistakes_first(check, tmp_path):
    summary = tmp_path / "summary"
    summary.write_text("earlier\n")
    run = check({"a.md": UNCLOSED, "b.md": WRONG}, ".", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert run.stdout.startswith("::error file=b.md") and "::warning" not in run.stdout
    text = summary.read_text()
    assert text.startswith("earlier\n### derive: 2 files: 1 wrong, 1 unchecked")
    assert text.index("--> b.md:3") < text.index("1 step of a.md could not be checked")


def test_a_job_summary_that_cannot_be_written_costs_no_verdict(check, tmp_path):
    run = check({"a.md": WRONG}, "a.md", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(tmp_path)})
    assert run.exit_code == 1 and "cannot write the job summary" in run.stderr


def test_an_empty_file_passes_the_pre_commit_hook(check):
    assert "args: [--allow-unchecked]" in (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    assert check({"a.md": ""}, "a.md", "--allow-unchecked").exit_code == 0
