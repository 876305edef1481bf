"""The saved report, in a real browser."""

import io
import shutil
import subprocess

import pytest
from PIL import Image

import derive
from derive.render import html
from derive.web.texts import examples

FONT_LOADED = "document.fonts.ready.then(fonts => [...fonts].map(font => font.status))"


@pytest.fixture(scope="module")
def result():
    wide = "$$ z = " + " + ".join(f"a_{{{at}}} b_{{{at}}}" for at in range(40)) + " $$"
    return derive.check("\n\n".join([examples()[0]["text"], wide, "![remote](https://example.org/a.png)"]))


@pytest.fixture
def report(result, tmp_path):
    (tmp_path / "report.html").write_text(html.render(result), encoding="utf-8")
    return (tmp_path / "report.html").as_uri()


def test_a_verdict_stands_beside_its_row_and_opens_its_evidence(visit, report):
    page = visit(report)
    row = page.locator(".row.proved").first
    formula, margin = (row.locator(part).bounding_box() for part in (".formula", "summary"))
    assert page.evaluate(FONT_LOADED) == ["loaded"]
    assert margin["x"] >= formula["x"] + formula["width"]
    assert margin["y"] == pytest.approx(formula["y"], abs=1)
    assert not row.locator(".evidence").is_visible()
    row.locator("summary").click()
    assert row.locator(".evidence").is_visible()


def test_it_fits_a_phone_and_follows_dark_mode(visit, report):
    page = visit(report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    paper = page.evaluate(r"getComputedStyle(document.documentElement).backgroundColor.match(/\d+/g).map(Number)")
    assert max(paper) < 64


def test_print_is_light_and_keeps_the_evidence_of_a_mistake(visit, report):
    page = visit(report, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(255, 255, 255)"
    assert page.get_by_text("Counterexample").first.is_visible()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")
def test_verdicts_print_on_the_page_of_their_step(visit, tmp_path):
    text = "Words.\n\n" * 60 + "Let $a \\in \\mathbb{R}$. Finally, $$ a + a = 2a $$"
    (tmp_path / "long.html").write_text(html.render(derive.check(text)), encoding="utf-8")
    visit((tmp_path / "long.html").as_uri()).pdf(path=tmp_path / "long.pdf")
    first, *later = subprocess.check_output(["pdftotext", tmp_path / "long.pdf", "-"], text=True).split("\f")
    assert "Finally" not in first
    assert "proved" in next(page for page in later if "Finally" in page)


def test_a_shared_stylesheet_loads_from_disk(visit, result, tmp_path):
    (tmp_path / "derive.css").write_text(html.stylesheet(), encoding="utf-8")
    text = html.page("Feedback", html.typeset(result), stylesheet_url="derive.css", extra_css="p { tab-size: 3 }")
    (tmp_path / "feedback.html").write_text(text, encoding="utf-8")
    page = visit((tmp_path / "feedback.html").as_uri())
    assert page.locator("p").first.evaluate("p => getComputedStyle(p).tabSize") == "3"
    assert page.evaluate(FONT_LOADED) == ["loaded"]


def saved(tmp_path, text):
    (tmp_path / "page.html").write_text(html.render(derive.check(text)), encoding="utf-8")
    return (tmp_path / "page.html").as_uri()


def test_on_a_phone_a_long_bracket_wraps_and_what_cannot_wrap_has_a_shadow(visit, tmp_path):
    bracket = r"$$ z = \left( " + " + ".join(f"a_{at} b_{at}" for at in range(10)) + r" \right) $$"
    page = visit(
        saved(tmp_path, f"{bracket}\n\n{'| wide ' * 15}|\n{'|-' * 15}|"), viewport={"width": 390, "height": 700}
    )
    assert page.locator(".formula").evaluate("formula => formula.scrollWidth == formula.clientWidth")
    table = page.locator(".table")

    def edges():
        """The lightness at the left edge and at the right, between the lines of text."""
        shot = Image.open(io.BytesIO(table.screenshot())).convert("L")
        return [
            max(shot.getpixel((x, y)) for y in range(shot.height // 3, shot.height * 2 // 3))
            for x in (1, shot.width - 2)
        ]

    left, right = edges()
    assert right < 220 < left
    table.evaluate("table => table.scrollLeft = table.scrollWidth")
    left, right = edges()
    assert left < 220 < right


def test_the_rest_of_a_long_list_of_findings_opens(visit, tmp_path):
    page = visit(saved(tmp_path, "\n\n".join(rf"$$ \nosuch{{{at}}} = 1 + 1 $$" for at in range(17))))
    assert page.locator(".findings li:visible").count() == 12
    page.get_by_text("and 5 more").click()
    assert page.locator(".findings li:visible").count() == 17
