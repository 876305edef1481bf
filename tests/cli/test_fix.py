"""`derive check --fix` and `--diff`."""

import codecs
import json
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import main, repairing
from derive.errors import InputError
from derive.read import read_bytes
from derive.read.document import Span
from derive.read.editing import edited
from derive.results import Citation
from derive.steps import fixing

DECLARED = "Un résumé détaillé. Let $a$ and $b$ be real numbers.\n\n"
WRONG = DECLARED + "Déjà vu, $$(a + b)^2 = a^2 - 2ab + b^2$$\n\nThe end."
RIGHT = WRONG.replace("-", "+")
SWAP = "Let $A, B \\in \\mathbb{R}^{n \\times n}$. 😀\n\n$$(AB)^T = A^T\n  B^T$$\n"
SWAPPED = SWAP.replace("A^T\n  B^T", "B^T\n  A^T")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(*arguments, **options):
    return CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False, **options)


def saved(text, name="a.md"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name)


def notebook(text, *, in_lines=True, **options):
    source = text.splitlines(keepends=True) if in_lines else text
    cells = [{"cell_type": "code", "source": source, "x": 1.50}, {"cell_type": "markdown", "source": source}]
    return cells, lambda: json.dumps({"cells": cells}, **options)


@pytest.mark.parametrize(
    "form",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode("cp1252"),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
    ],
)
def test_a_file_keeps_every_other_byte(form):
    file = saved(form(WRONG))
    run = check("a.md", "--fix")
    assert file.read_bytes() == form(RIGHT)
    assert (run.exit_code, run.stdout) == (0, "a.md: 1 proved\n") and run.stderr.startswith("fixed: a.md:3: ")


def test_an_edit_over_two_lines_keeps_the_line_end():
    file = saved(SWAP.replace("\n", "\r\n"))
    check("a.md", "--fix")
    assert file.read_bytes() == SWAPPED.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("options", [{"indent": 1, "ensure_ascii": False}, {}, {"in_lines": False}])
@pytest.mark.parametrize(("wrong", "right"), [(WRONG, RIGHT), (SWAP, SWAPPED)])
def test_only_the_markdown_cell_of_a_notebook_changes(wrong, right, options):
    cells, dumped = notebook(wrong, **options)
    file = saved(dumped(), "a.ipynb")
    assert check("a.ipynb", "--fix").exit_code == 0
    cells[1] = notebook(right, **options)[0][1]
    assert file.read_text(encoding="utf-8") == dumped()


def test_diff_changes_nothing_and_reads_standard_input():
    file = saved(WRONG)
    for run, name in ((check("a.md", "--diff"), "a.md"), (check("-", "--diff", input=WRONG), "<stdin>")):
        changed = [line for line in run.stdout.splitlines() if line[0] in "+-"]
        assert changed == [f"--- {name}", f"+++ {name}", "-" + WRONG.split("\n")[2], "+" + RIGHT.split("\n")[2]]
        assert run.exit_code == 1 and run.stdout.endswith("\\ No newline at end of file\n")
    assert file.read_bytes() == WRONG.encode()


def test_a_line_that_carried_the_mistake_is_repaired_too():
    text = DECLARED + "$$(a + b)^2 = a^2 - 2ab + b^2 = a(a - 2b) + b^2$$"
    file = saved(text)
    assert check("a.md", "--fix").stderr.count("fixed: ") == 2
    assert file.read_bytes() == text.replace("-", "+").encode()


def test_an_included_file_is_edited_with_the_macros_of_the_main_one_and_through_a_link():
    saved(r"\newcommand{\sq}[1]{{#1}^2} Let $a$ and $b$ be real numbers. \input{part}", "main.tex")
    part = saved(r"$$\sq{(a + b)} = \sq{a} + 2ab + b$$", "real.tex")
    part.chmod(0o640)
    Path("part.tex").symlink_to(part)
    assert check("main.tex", "--fix").exit_code == 0
    assert part.read_text() == r"$$\sq{(a + b)} = \sq{a} + 2ab + \sq{b}$$"
    assert Path("part.tex").is_symlink() and part.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "text",
    [
        "Let $A, B \\in \\mathbb{R}^{n \\times n}$. $$AB = BA$$",  # the repair only copies the other side
        DECLARED + "$$(a + b)^2 - a^2 - b^2 - ab = 7 a^3$$",  # it replaces the side
        "$$f(x + y) = f(x) - f(y)$$",  # unchecked
    ],
)
def test_what_is_not_certain_is_left(text):
    file = saved(text)
    run = check("a.md", "--fix")
    assert run.exit_code in (1, 3) and not run.stderr and file.read_bytes() == text.encode()


@pytest.mark.parametrize(("line", "is_fixed"), [(1, True), (7, False)])
def test_a_repair_must_not_rest_on_an_unchecked_line(monkeypatch, line, is_fixed):
    def citing(document, analyse=fixing.analyse):
        found = analyse(document)
        steps = tuple(replace(step, cites=(Citation("a.md", None, line),)) for step in found.result.steps)
        return replace(found, result=replace(found.result, steps=steps))

    monkeypatch.setattr(fixing, "analyse", citing)
    file = saved(WRONG + "\n\n$$a = (b +$$")
    check("a.md", "--fix")
    assert file.read_bytes().startswith(RIGHT.encode()) == is_fixed


def test_a_file_that_changes_meanwhile_is_not_overwritten(monkeypatch):
    file, fixed = saved(WRONG), repairing.fixed
    monkeypatch.setattr(repairing, "fixed", lambda *arguments: (fixed(*arguments), saved(WRONG + " More."))[0])
    run = check("a.md", "--fix")
    assert run.exit_code == 2 and "changed while" in run.stderr and file.read_bytes().endswith(b"More.")


def test_other_text_than_was_read_is_never_edited():
    document = read_bytes(b"one\ntwo", "a.md")
    assert edited(b"one\r\ntwo", document, Span(4, 7), "six") == b"one\r\nsix"
    for other in (b"one\nten", b"one"):
        with pytest.raises(InputError, match="not as it was read"):
            edited(other, document, Span(4, 7), "six")


@pytest.mark.parametrize(
    "arguments", ["a.md --fix --diff", "- --fix", "a.md --diff --format json", "a.md --fix --exercise ols"]
)
def test_bad_usage(arguments):
    file = saved(WRONG)
    assert check(*arguments.split()).exit_code == 2 and file.read_bytes() == WRONG.encode()


def test_a_missing_file_is_reported_once_and_stops_nothing():
    file = saved(WRONG)
    run = check("missing.md", "a.md", "--fix")
    assert run.exit_code == 2 and run.stderr.count("missing.md") == 1 and file.read_bytes() == RIGHT.encode()
