import json
import re
import shutil
import subprocess
from base64 import b64decode, b64encode

import pytest

import derive
from derive.errors import InputError
from derive.read import read_file, read_text
from derive.render import html
from derive.render.report import write_report
from derive.render.structure import pictures


@pytest.fixture
def project(tmp_path, picture):
    for folder in (".git", "figures", "notes"):
        (tmp_path / "project" / folder).mkdir(parents=True)
    (tmp_path / "project/figures/a b.png").write_bytes(picture())
    (tmp_path / "outside.png").write_bytes(picture())
    return tmp_path / "project"


def embedded(document):
    return [b64decode(each) for each in re.findall(r'src="data:[^,]*,(.*?)"', html.typeset_document(document))]


def embedded_from(file, source):
    file.write_text(source)
    return embedded(read_file(file))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "![](../figures/a%20b.png)"),
        ("a.md", '<img src="/figures/a b.png" width=300>'),
        ("a.md", "![]({{ site.baseurl }}/figures/a%20b.png)"),
        ("a.md", "![[figures/a b.png|300]]"),
        ("a.rmd", '```{r, echo=FALSE}\nknitr::include_graphics("figures/a b.png")\n```'),
        ("a.tex", r"\graphicspath{{figures/}}\includegraphics[width=.5\linewidth]{a b}"),
    ],
)
def test_a_picture_of_the_project_is_embedded(project, picture, name, source):
    assert embedded_from(project / "notes" / name, source) == [picture()]


@pytest.mark.parametrize(
    "address", ["../outside.png", "link.png", ".git/a.png", "text.png", "cut.png", "none.png", "%00"]
)
def test_no_other_file_is(project, picture, address):
    (project / "link.png").symlink_to(project.parent / "outside.png")
    (project / ".git/a.png").write_bytes(picture())
    (project / "text.png").write_text("a secret")
    (project / "cut.png").write_bytes(picture()[:50])
    assert embedded_from(project / "a.md", f"![]({address})") == []


def test_text_that_is_no_file_reads_no_file(project, monkeypatch):
    monkeypatch.chdir(project)
    assert embedded(read_text("![](figures/a%20b.png)")) == []


def test_a_picture_used_many_times_counts_towards_the_limit_each_time(project, picture, monkeypatch):
    monkeypatch.setattr(pictures, "REPORT_BYTES", 2 * len(picture()))
    assert len(embedded_from(project / "a.md", "![](figures/a%20b.png) " * 5)) == 2


@pytest.mark.parametrize("format_name", ["PDF", "GIF", "WEBP"])
def test_what_a_browser_or_pdflatex_cannot_show_becomes_a_png(project, picture, format_name):
    (project / "b.any").write_bytes(picture(format_name))
    [content] = embedded_from(project / "a.md", "![](b.any)")
    assert content.startswith(b"\x89PNG")


def test_a_notebook_shows_its_attachments_and_its_plots(picture):
    attached, plotted = ({"image/png": b64encode(picture(colour=colour)).decode()} for colour in ("red", "blue"))
    cells = [
        {"cell_type": "markdown", "source": "![](attachment:a.png)", "attachments": {"a.png": attached}},
        {"cell_type": "code", "source": "plot()", "outputs": [{"data": plotted}, {"data": {"image/png": "?"}}]},
    ]
    assert embedded(read_text(json.dumps({"cells": cells}))) == [picture(colour="red"), picture(colour="blue")]


@pytest.mark.parametrize("extension", ["md", "tex"])
def test_markdown_and_latex_save_a_copy_beside_the_report(project, picture, tmp_path, extension):
    (project / "a.md").write_text("![](figures/a%20b.png)")
    write_report(derive.check_file(project / "a.md"), tmp_path / f"report.{extension}")
    [copy] = tmp_path.glob("picture-*")
    assert copy.read_bytes() == picture()
    assert copy.name in (tmp_path / f"report.{extension}").read_text()


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdfimages")), reason="no pdflatex")
def test_a_pdf_is_one_file_with_its_pictures_tables_and_verdicts(project):
    long_table = "| a | b |\n|---|--:|\n" + f"| {'words ' * 30} | $1$<br>2 |\n" * 40
    source = (
        "Let $a$ be a scalar.[^n] $$ a + a = 3a \\label{e} $$\n\n[^n]: See \\eqref{e}.\n\n![](figures/a%20b.png)\n\n"
    )
    (project / "a.md").write_text(source + long_table + "\nSo ${\\tilde{x}'}^T$ ends.")
    write_report(derive.check_file(project / "a.md"), project / "notes/report.pdf")
    [pdf] = (project / "notes").iterdir()
    text = subprocess.check_output(["pdftotext", pdf, "-"], text=True)
    assert all(words in text for words in ("1 step is wrong.", "See (1).", "ends."))
    assert text.count("words") == 1200
    assert re.findall(r"image +(\d+) +(\d+)", subprocess.check_output(["pdfimages", "-list", pdf], text=True)) == [
        ("40", "20")
    ]


def test_a_pdf_without_pdflatex_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pdflatex"):
        write_report(derive.check("$a = a$"), tmp_path / "report.pdf")
    assert list(tmp_path.iterdir()) == []
