"""A misreading must never cost a mark, nor hide a mistake."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from .support import ANSWER, GRADIENT, RIGHT, WRONG, scores, table, text_of

pytestmark = pytest.mark.skipif(not (shutil.which("pandoc") and shutil.which("pdflatex")), reason="needs both programs")
CLASS = Path(__file__).parent / "class"
LABELS = json.loads(text_of(CLASS / "labels.json"))


def convert(markdown, name):
    Path(name).parent.mkdir(exist_ok=True)
    subprocess.run(["pandoc", "-o", name], input=markdown.encode(), capture_output=True, check=True)


@pytest.mark.parametrize("exercise", sorted({label["exercise"] for label in LABELS.values()}))
def test_the_class_in_word_and_its_correct_work_as_pdf(run, exercise):
    Path("in").mkdir()
    expected = {}
    for name, label in LABELS.items():
        if label["exercise"] == exercise:
            for suffix in (".docx", ".pdf") if label["outcome"] == "correct" else (".docx",):
                copy = f"{name}-{suffix[1:]}{suffix}"
                command = ["pandoc", CLASS / name, "-o", copy]
                if suffix == ".pdf" and name.endswith(".tex"):
                    command = ["pdflatex", "-interaction=batchmode", f"-jobname={name}-pdf", CLASS / name]
                subprocess.run(command, cwd="in", capture_output=True, check=True)
                expected[copy] = label["outcome"]
    found = json.loads(run({}, f"grade {exercise} in --format json", processes=True).stdout)["submissions"]
    assert {each["id"]: each["outcome"] for each in found} == expected


def test_a_pdf_loses_no_mark_and_hides_no_mistake(run):
    aside = RIGHT + "\nAlso $a < b \\boxplus c$."
    for name, text in {"right": RIGHT, "wrong": WRONG, "half": GRADIENT, "bare": ANSWER, "unread": aside}.items():
        convert(text, f"in/{name}.pdf")
    run({}, "grade ols in -o out", processes=True)
    assert scores() == {"bare.pdf": "", "half.pdf": "", "right.pdf": "10", "unread.pdf": "", "wrong.pdf": ""}
    comments = {row["id"]: row["comment"] for row in table("out/marks.csv")}
    assert "Page 1, 5 cm from the top: a step seems wrong" in comments["wrong.pdf"]
    assert "a symbol is not known" in comments["unread.pdf"]
    page = text_of("out/class.html")
    assert "data:image/png" in page and "wrong sign" in page and "Commonest mistakes" not in page
    run({}, "review out wrong.pdf --score 10")
    assert "wrong sign" not in text_of("out/feedback/wrong.html")
    assert "review" in run({}, "check in/half.pdf --exercise ols", 3).stdout


def test_a_word_file_is_checked_reported_and_marked(run):
    convert(WRONG, "in/a.docx")
    assert "error[sign]" in run({"in/~$a.docx": "Word's lock"}, "check in --exercise ols", 1).stdout
    run({}, "report in/a.docx -o a.html")
    assert "<math" in text_of("a.html")
    run({}, "grade ols in -o out")
    assert scores() == {"a.docx": "7.5"}


def test_a_pdf_is_reported_and_never_written_over(run):
    convert("Let $a \\in \\mathbb{R}$.\n\n\\newpage\n\nThen $$a + a = 2 a$$", "a.pdf")
    assert "1 proved" in run({}, "report a.pdf -o a.html").stdout
    assert text_of("a.html").count("Then") == 1
    before = Path("a.pdf").read_bytes()
    run({}, "report a.pdf -o a.pdf", 2)
    assert Path("a.pdf").read_bytes() == before


def test_a_word_file_with_an_unread_part_goes_to_review(run):
    convert(WRONG + "\nSo J = x^2^ at last.", "in/a.docx")
    run({}, "grade ols in -o out")
    assert "typed as ordinary text" in table("out/marks.csv")[0]["comment"]
    assert scores() == {"a.docx": ""}
