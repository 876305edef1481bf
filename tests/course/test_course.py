import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import derive
import numeric
from derive.cli import main
from derive.course import checks, slips, write_course
from derive.course.build import build
from derive.course.wording import text_of, wording_for
from derive.render.language import LANGUAGES
from derive.render.outline import Note
from derive.render.report import write_report


@pytest.fixture(scope="module")
def course():
    with build("en") as built:
        return built


def saved(course, path):
    write_report(course[0], path, inserts=course[1])
    return path


def assert_all_verified(result):
    assert result.counts["proved"] >= 40
    assert [step.source for step in result.steps if step.verdict not in ("proved", "tested", "given")] == []
    assert result.counts["tested"] <= 3


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_saved_course_checks_again(lang, tmp_path):
    outcome = CliRunner().invoke(main, ["report", "-o", str(tmp_path / "course.md"), "--lang", lang])
    assert outcome.exit_code == 0
    assert "[4/4]" in outcome.stderr
    assert_all_verified(derive.check_file(tmp_path / "course.md"))
    assert len(list(tmp_path.glob("*.svg"))) == 5


def test_only_a_zero_gradient_is_ever_supposed(course):
    assert [step.source for step in course[0].steps if step.role == "condition"] == ["= 0", "= 0"]


def test_jax_confirms_every_derivative(course):
    derivatives = [step for step in course[0].steps if step.claim and step.claim.has_derivative]
    assert len(derivatives) > 10
    assert all(any(check.system == "JAX" and check.agrees for check in step.cross_checks) for step in derivatives)


def test_sympy_reproduces_every_step(course):
    judged = [step for step in course[0].steps if step.verdict != "given"]
    assert len(judged) >= 40
    assert all(any(check.system == "SymPy" and check.agrees for check in step.cross_checks) for step in judged)


def test_every_box_is_placed_and_comes_out_as_the_text_says(course):
    inserts = course[1]
    assert set(re.findall(r"insert: (\S+)", text_of("en"))) == set(inserts)
    outcomes = {name: insert.passed for name, insert in inserts.items() if isinstance(insert, Note)}
    assert outcomes == {name: name.startswith("checks") for name in outcomes}


def test_a_box_fails_when_its_formula_is_wrong(monkeypatch):
    monkeypatch.setattr(numeric, "hat_matrix", lambda X: np.eye(len(X)))
    assert checks.note(checks.SECTIONS[2], wording_for("en")).passed is False


def test_the_languages_have_the_same_formulas_and_phrases():
    def skeleton(lang):
        return re.findall(r"\$\$.*?\$\$|<!--.*?-->", re.sub(r"\\text\{.*?\}", "", text_of(lang)), re.DOTALL)

    def keys(lang):
        return {table: set(entries) for table, entries in wording_for(lang).items()}

    assert skeleton("en") == skeleton("fr")
    assert keys("en") == keys("fr")
    assert not any(
        re.search("<[a-zA-Z]+>", line) for note in slips.notes(wording_for("fr")).values() for line in note.lines
    )


@pytest.mark.parametrize(("name", "lang"), [("missing/course.html", "en"), ("course.docx", "en"), ("course.md", "de")])
def test_bad_requests_leave_nothing(name, lang, tmp_path):
    with pytest.raises(derive.InputError):
        write_course(tmp_path / name, lang)
    assert list(tmp_path.iterdir()) == []


def test_the_package_is_light_to_import():
    script = "import sys, derive.course; print(*{'jax', 'sympy', 'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
def test_the_latex_compiles(course, tmp_path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", saved(course, tmp_path / "course.tex").name]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("width", [360, 1000])
def test_a_browser_shows_it_with_no_error_and_no_request(course, tmp_path, visit, width):
    page = visit(saved(course, tmp_path / "course.html").as_uri(), viewport={"width": width, "height": 800})
    assert page.locator("article h2").count() == 7
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.evaluate("document.documentElement.scrollWidth") == width
