"""Several runs into one folder, and the teacher's own marks."""

import re
from pathlib import Path

import pytest

from derive.grade.results_folder import ResultsFolder
from derive.web.review import create_app

from .support import ANSWER, GRADIENT, RIGHT, WRONG, scores, snapshot, table, text_of

CLASS = {"in/a.md": RIGHT, "in/b/w.md": WRONG, "in/c.jpg": "a photo"}
MARK = "grade ols in -o out"
EXERCISE = text_of(Path(__file__).parents[2] / "derive/course/exercises/ols.toml")


def test_one_more_file_is_added_to_the_class(run):
    run(CLASS, MARK)
    before = {path: data for path, data in snapshot("out").items() if len(path.parts) > 2}
    ran = run({"late/d.md": ANSWER}, "grade ols late/d.md -o out")
    assert scores() == {"a.md": "10", "b": "7.5", "c.jpg": "", "d.md": "1"}
    assert before.items() <= snapshot("out").items()
    assert "1 submission" in ran.stdout and "earlier runs: 3" in ran.stderr


@pytest.mark.parametrize("source", ["in/b", "in/b/w.md"])
def test_one_student_is_marked_again(run, source):
    run(CLASS, MARK)
    run({"in/b/w.md": RIGHT}, f"grade ols {source} -o out")
    assert scores() == {"a.md": "10", "b": "10", "c.jpg": ""}
    assert text_of("out/work/b/w.md") == RIGHT


def test_a_late_file_joins_the_worksheet(run):
    sheet = "Student,ID,OLS (8)\na,1,\nb,2,\n"
    run({"in/a_1_91_w.md": RIGHT, "w.csv": sheet}, MARK + " --worksheet w.csv")
    run({"b_2_92_w.md": WRONG}, "grade ols b_2_92_w.md -o out")
    assert [row["OLS (8)"] for row in table("out/worksheet.csv")] == ["10", "7.5"]


def test_marks_without_a_record_are_not_written_over(run):
    run(CLASS, MARK)
    Path("out/.derive-marks.json").unlink()
    assert "would lose" in run({}, "grade ols in/a.md -o out", 2).stderr
    assert "holds the marks of" in run({}, "grade ridge in -o out", 2).stderr
    assert "is damaged" in run({"out/.derive-marks.json": "[]"}, MARK, 2).stderr


def test_an_override_stays_with_its_exercise(run):
    run(CLASS, MARK)
    run({}, "review out a.md --score 3")
    before = snapshot("out")
    assert "holds the marks of `Ordinary least squares`" in run({}, "grade ridge in -o out", 2).stderr
    assert "not `Ridge" in run({}, "grade ridge in --overrides out/overrides.toml", 2).stderr
    reworded = {"e.toml": EXERCISE.replace("given = '''", "given = '''Week 2.")}
    assert "another statement" in run(reworded, "grade e.toml in -o out", 2).stderr
    assert snapshot("out") == before
    run({}, "grade e.toml in -o out --replace")
    assert scores()["a.md"] == "3"


def test_marks_under_an_earlier_rubric_return_to_review(run):
    run(CLASS, MARK)
    run({"e.toml": EXERCISE + "\n[rubric]\nmistake = 0.5\n"}, "grade e.toml in/b -o out")
    assert scores() == {"a.md": "", "b": "5", "c.jpg": ""}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"See \nabla J and $X^\top \beta \neq \rho \frac12$"', r"See \nabla J and $X^\top \beta \neq \rho \frac12$"),
        (r'"\nabla J"', r"\nabla J"),
        (r'"Two\nuseful lines"', "Two\nuseful lines"),
    ],
)
def test_latex_in_a_comment_reaches_the_student(run, written, meant):
    run(
        {
            "in/a.md": RIGHT,
            "out/overrides.toml": f"version = 1\n[[override]]\nid = 'a.md'\nscore = 9\ncomment = {written}",
        },
        MARK,
    )
    assert table("out/marks.csv")[0]["comment"] == meant


def test_a_page_shows_the_teachers_mark_alone(run):
    run({"in/a.md": RIGHT, "in/b.md": GRADIENT + r"$$\alpha = \unknown{X}$$"}, MARK)
    assert "could not be checked" in text_of("out/feedback/b.html")
    run({}, "review out a.md --score 8 --comment 'Two days late.'")
    run({}, "review out b.md --score 7")
    assert table("out/marks.csv")[0]["outcome"] == "correct"
    for name, score in (("a", "8 / 10"), ("b", "7 / 10")):
        page = text_of(f"out/feedback/{name}.html").partition("<body>")[2]
        assert score in page
        assert not re.search("incomplete|person must|to be reviewed|could not be checked|10 / 10", page)


def test_work_on_paper_is_listed(run):
    sheet = "Identifier,Full name,Grade\nParticipant 1,a,\nParticipant 2,b,\n"
    run({"in/a_1_assignsubmission_file/w.md": RIGHT, "w.csv": sheet}, MARK + " --worksheet w.csv")
    run({}, "review out 2 --score 6")
    assert [(row["name"], row["score"]) for row in table("out/marks.csv")] == [("a", "10"), ("b", "6")]
    assert [row["Grade"] for row in table("out/worksheet.csv")] == ["10", "6"]


def test_a_new_scan_returns_to_review(run):
    run(CLASS, MARK)
    run({}, "review out c.jpg --score 6")
    run({}, MARK)
    assert scores()["c.jpg"] == "6"
    run({"in/c.jpg": "another photo"}, MARK)
    assert scores()["c.jpg"] == ""


def test_setting_a_mark_keeps_the_rest_of_the_file(run):
    mine = "version = 1\n# my remark\n[[override]]\nid = 'b'  # appealed\nscore = 9\n"
    run(CLASS | {"out/overrides.toml": mine}, MARK)
    run({}, r"""review out c.jpg --score 4.5 --comment "it's \nabla J" """)
    assert text_of("out/overrides.toml").startswith(mine)
    assert table("out/marks.csv")[2]["comment"] == r"it's \nabla J"
    run({}, "review out b --undo")
    assert scores() == {"a.md": "10", "b": "7.5", "c.jpg": "4.5"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("in a.md --score 1", "holds no marks"),
        ("out a.md --score 11", "from 0 to 10"),
        ("out a.md --score nan", "from 0 to 10"),
        ("out a.md --undo", "no override"),
        ("out a.md", "either --score or --undo"),
    ],
)
def test_a_bad_mark_changes_nothing(run, arguments, complaint):
    run(CLASS, MARK)
    before = snapshot("out")
    assert complaint in run({}, f"review {arguments}", 2).stderr
    assert snapshot("out") == before


def test_the_review_page_settles_a_mark(run):
    run(CLASS | {"in/d.html": "<b>typed</b>"}, MARK)
    client = create_app(ResultsFolder(Path("out")), "key").test_client()
    assert 'href="work/c/c.jpg"' in client.get("/key/").text
    assert client.get("/key/work/c/c.jpg").data == b"a photo"
    assert client.get("/key/work/d/d.html.txt").mimetype == "text/plain"
    form = {"id": "c.jpg", "score": "6.5", "comment": "Good"}
    assert client.post("/settle", data=form).status_code == 404
    assert client.post("/key/settle", data=form, headers={"Origin": "null"}).status_code == 403
    assert client.post("/key/settle", data=form | {"score": ""}).status_code == 400
    assert scores()["c.jpg"] == ""
    assert client.post("/key/settle", data=form).status_code == 303
    assert scores()["c.jpg"] == "6.5"


def test_the_queue_shows_the_parts_already_earned(run):
    part = r"$$H^T = (X (X^T X)^{-1} X^T)^T = X ((X^T X)^{-1})^T X^T = X (X^T X)^{-1} X^T = H$$"
    run({"in/a.md": part + "\n\n![the rest](photo.png)"}, "grade hat in -o out")
    assert re.search(r"Part 1, ([\d.]+)/\1 · Part 2, 0/", text_of("out/class.html"))


def test_one_mistake_in_many_spellings_is_listed_once_and_in_full(run):
    spellings = [WRONG.replace("^T", each) for each in ("^T", r"^\top ", r"^{\mathsf{T}}", "^{T}")]
    run({f"in/s{at}.md": "\n" * at + spellings[at % 4] for at in range(16)}, MARK)
    listed = text_of("out/class.html").partition("Commonest mistakes")[2].partition("All marks")[0]
    assert listed.count("<li>") == 2
    assert listed.count("href=") == 16


def test_settling_gives_the_same_files_as_marking_again(run):
    run({f"in/s{at}_{at}_assignsubmission_file/w.md": text for at, text in enumerate([RIGHT, WRONG, "x"])}, MARK)
    run({"out/overrides.toml": "version = 1\n[[override]]\nid = 0\nscore = 9\n"}, "review out 2 --score 4")
    settled = snapshot("out")
    run({}, MARK)
    assert snapshot("out") == settled
