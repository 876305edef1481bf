import json
import re
import zipfile
from pathlib import Path

import pytest

from derive import workers
from derive.cli import grade
from derive.grade.marks import marking
from derive.grade.output import folder

from .support import ANSWER, GRADIENT, RIGHT, WRONG, snapshot, table

DOCS = Path(__file__).parents[2] / "docs"
MOODLE = {
    "student 01_11_assignsubmission_file/a.md": RIGHT,
    "student 02_12_assignsubmission_file/a.md": WRONG,
    "student 03_13_assignsubmission_file/scan.pdf": "%PDF",
}
MOODLE_SHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 11,student 01,Submitted,,20.00,Yes,-,
Participant 12,student 02,Submitted,,20.00,Yes,-,
Participant 13,student 03,Submitted,,20.00,Yes,-,Seen in class
Participant 14,=1+1,No submission,,20.00,Yes,-,
"""
CANVAS = {"student01_21_901_a.md": RIGHT, "student02_LATE_22_902_a.md": WRONG, "student03_23_903_a.md": RIGHT}
CANVAS_SHEET = """Student;ID;Section;Quiz (7);Least squares (8);Current Score
    Points Possible;;;5,00;10,00;(read only)
student, 01;21;A;4,50;;90
student, 02;22;A;3;;60
student, 03;23;A;3;EX;60
"""


def test_a_folder_as_json(run):
    files = {"in/a.md": RIGHT, "in/b.md": WRONG, "in/c.md": ANSWER, "in/d.pdf": "%PDF", "in/e.ipynb": "{"}
    found = json.loads(run(files, "grade ols in --format json", processes=True).stdout)["submissions"]
    assert [(each["path"], each["outcome"], each["score"], each["max_score"]) for each in found] == [
        (str(Path("in/a.md")), "correct", 10, 10),
        (str(Path("in/b.md")), "mistake", 7.5, 10),
        (str(Path("in/c.md")), "answer-only", 1, 10),
        (str(Path("in/d.pdf")), "review", None, 10),
        (str(Path("in/e.ipynb")), "review", None, 10),
    ]
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_moodle_round_trip(run):
    ran = run({"in.zip": MOODLE, "w.csv": MOODLE_SHEET}, "grade ols in.zip -o out --worksheet w.csv")
    rows = table("out/worksheet.csv")
    assert [row["Grade"] for row in rows] == ["20", "15", "", ""]
    assert "line 2 is wrong" in rows[1]["Feedback comments"]
    assert (rows[2]["Feedback comments"], rows[3]["Full name"], rows[3]["Last modified (grade)"]) == (
        "Seen in class",
        "'=1+1",
        "-",
    )
    assert "14 is in the worksheet, but handed in nothing" in ran.stderr
    returned = [name.rpartition("/")[0] + "/feedback.html" for name in MOODLE][:2]
    assert zipfile.ZipFile("out/feedback.zip").namelist() == returned


def test_canvas_round_trip(run):
    files = {"in.zip": CANVAS, "w.csv": CANVAS_SHEET}
    assert "Quiz (7); Least squares (8)" in run(files, "grade ols in.zip -o out --worksheet w.csv", 2).stderr
    run(
        {"w.csv": CANVAS_SHEET.replace("Least squares", "OLS")},
        "grade ols in.zip -o out --worksheet w.csv --column ols",
    )
    rows = table("out/worksheet.csv", ";")
    assert [(row["Quiz (7)"], row["OLS (8)"]) for row in rows] == [
        ("5,00", "10,00"),
        ("4,50", "10"),
        ("3", "7,5"),
        ("3", "EX"),
    ]
    assert [row["late"] for row in table("out/marks.csv")] == ["", "yes", ""]
    assert "student02_LATE_22_902_a.md" in zipfile.ZipFile("out/feedback.zip").namelist()


def test_an_override_survives_until_the_work_changes(run):
    run({"in/a.md": "see the photo", "in/b.md": RIGHT}, "grade ols in -o out")
    (entry,) = re.findall(r"(?s)<code>(\[\[override.*?)</code>", Path("out/class.html").read_text(encoding="utf-8"))
    entry = entry.replace("score = ", "score = 6").replace("'''\n", "'''\nIt's $\\nabla J$.")
    written = Path("out/overrides.toml").read_text() + entry + '\n[[override]]\nid = "typo"\nscore = 1\n'
    for files in ({"out/overrides.toml": written}, {}):
        assert "override for typo matches no" in run(files, "grade ols in -o out").stderr
        assert [(row["score"], row["overridden"]) for row in table("out/marks.csv")] == [
            ("6", "yes"),
            ("10", ""),
            ("1", "yes"),
        ]
    assert Path("out/overrides.toml").read_text() == written
    assert table("out/marks.csv")[0]["comment"] == r"It's $\nabla J$."
    run({"in/a.md": ANSWER}, "grade ols in -o out")
    assert table("out/marks.csv")[0]["outcome"] == "review"


def test_a_run_repeats_exactly_and_removes_only_its_own_files(run):
    run({"in/a.md": RIGHT, "in/b.md": WRONG, "in/out/feedback/mine.txt": "mine"}, "grade ols in -o in/out")
    first = snapshot("in/out")
    run({}, "grade ols in -o in/out", processes=True)
    assert snapshot("in/out") == first
    Path("in/b.md").unlink()
    run({"in/out/marks.csv": "my edits"}, "grade ols in -o in/out --replace")
    assert [path.name for path in Path("in/out/work").iterdir()] == ["a"]
    assert sorted(path.name for path in Path("in/out/feedback").iterdir()) == ["a.html", "mine.txt"]
    assert [path.read_text() for path in Path("in/out").glob("marks-edited-*")] == ["my edits"]


@pytest.mark.parametrize(("module", "name"), [(grade, "_mark_all"), (folder, "class_page")])
def test_an_interrupted_run_leaves_the_earlier_results(run, monkeypatch, module, name):
    run({"in/a.md": RIGHT}, "grade ols in -o out")
    before = snapshot("out")

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(module, name, interrupt)
    run({"in/a.md": WRONG}, "grade ols in -o out", 1)
    assert snapshot("out") == before


@pytest.mark.parametrize(
    ("error", "reason"), [(workers.OverdueError, "cut off after 60 s"), (workers.CrashError, "failed")]
)
def test_the_batch_outlives_one_submission(run, monkeypatch, error, reason):
    mark = marking.mark

    def failing(exercise, files, *arguments, **options):
        if ("a.md",) in files:
            raise error
        return mark(exercise, files, *arguments, **options)

    monkeypatch.setattr(marking, "mark", failing)
    first, second, *_ = run({"in/a.md": RIGHT, "in/b.md": RIGHT}, "grade ols in").stdout.splitlines()
    assert "review" in first and reason in first
    assert "correct" in second


def test_names_and_text_stay_text(run):
    hostile = "<script>alert(1)</script> $\\text{<img src=x>}$ \x1b[2J\n" + WRONG
    files = {"=cmd()<script>\x1b[2J.md": hostile, "@b;=1.md": RIGHT, "<b>.pdf": ""}
    ran = run({"in.zip": files}, "grade ols in.zip -o out --lang fr")
    assert "\x1b" not in ran.output
    assert not any(cell.startswith(("=", "@")) for row in table("out/marks.csv") for cell in row.values())
    pages = [path.read_text(encoding="utf-8") for path in Path("out").rglob("*.html")]
    assert len(pages) == 4
    assert not any(re.search("<script|<img|<b>.pdf", page) for page in pages)
    assert all('lang="fr"' in page for page in pages)


@pytest.mark.parametrize(("text", "score"), [(RIGHT, 10), (GRADIENT + "$$\\alpha = X^T y$$", 7.5), ("a photo", None)])
def test_gradescope(run, text, score):
    run({"submission/a.md": text, "submission/a.pdf": ""}, "grade ols submission -o results --gradescope")
    (file,) = Path("results").iterdir()
    results = json.loads(file.read_text())
    assert (file.name, results.get("score")) == ("results.json", score)
    assert "^{-1}" not in results["output"]
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == [(score, 10) if score else (0, 0)]


def test_the_gradescope_script_brings_a_python_that_is_new_enough():
    (needed,) = re.findall(r'requires-python = ">=3\.(\d+)"', (DOCS.parent / "pyproject.toml").read_text())
    (brought,) = re.findall(r"--python 3\.(\d+)", (DOCS / "grading.md").read_text(encoding="utf-8"))
    assert int(brought) >= int(needed)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("olz in", "the built-in exercises are hat, lda"),
        ("in/a.md in", "not valid TOML"),
        ("ols nowhere", "no such folder or file"),
        ("ols empty", "no submission"),
        ("ols bad.zip", "damaged"),
        ("ols in -o in", "another folder"),
        ("ols in -o bad.zip", "cannot write"),
        ("ols in --worksheet w.csv", "needs -o"),
        ("ols in -o out --worksheet w.csv", "none of its ids"),
        ("ols in -o out --worksheet bad.zip", "neither a Moodle"),
        ("ols in -o out --overrides none.toml", "no such file"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, complaint):
    files = {"in/a.md": RIGHT, "empty/.keep": "", "bad.zip": "text", "w.csv": MOODLE_SHEET}
    (line,) = run(files, f"grade {arguments}", 2).output.splitlines()
    assert complaint in line
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("text", "status", "outcome"), [(RIGHT, 0, "correct"), (WRONG, 1, "mistake"), (GRADIENT, 3, "incomplete")]
)
def test_a_student_checks_against_the_exercise(run, text, status, outcome):
    assert f"Ordinary least squares: {outcome}" in run({"a.md": text}, "check a.md --exercise ols", status).stdout
    (document,) = json.loads(run({}, "check a.md --exercise ols --format json", status).stdout)["documents"]
    assert document["exercise"]["outcome"] == outcome
    assert not any(step["fix"] for step in document["steps"])


def test_the_examples_in_the_docs(run):
    guide, reference = ((DOCS / name).read_text(encoding="utf-8") for name in ("grading.md", "exercises.md"))

    def example(page, language):
        return re.search(rf"(?s)```{language}\n(.*?)```", page)[1]

    command, _, printed = example(guide, "console").partition("\n")
    files = {"shrink.toml": example(guide, "toml"), "solution.md": example(guide, "markdown")}
    assert run(files, command.removeprefix("$ derive ")).stdout == printed
    assert "1 correct" in run({"e.toml": example(reference, "toml"), "a.md": RIGHT}, "grade e.toml a.md").stdout
