"""Files laid out as Moodle's and Canvas's source code lays them out."""

import io
import json
import zipfile

import pytest
from pdfminer.high_level import extract_text

from .support import ANSWER, RIGHT, WRONG, scores, table

FILL = "grade ols in.zip -o out --worksheet w.csv"
TEAMS = {"Team A_12_assignsubmission_file/a.md": RIGHT, "Team B_11_assignsubmission_file/a.md": WRONG}
TEAM_SHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 11,student 01,Submitted,Team_A,,10
Participant 12,student 02,Submitted,Team B,,10
Participant 13,student 03,Submitted,Team B,,10
Participant 14,student 04,No submission,Team C,,10
"""


def grades(column="Grade"):
    return [row[column] for row in table("out/worksheet.csv")]


def test_each_member_gets_their_own_teams_mark(run):
    run({"in.zip": TEAMS, "w.csv": TEAM_SHEET}, FILL)
    assert grades() == ["10", "7.5", "7.5", ""]
    assert zipfile.ZipFile("out/feedback.zip").namelist() == [name.replace("a.md", "feedback.html") for name in TEAMS]


def test_a_team_and_one_member_are_overridden_apart(run):
    run({"in.zip": TEAMS, "w.csv": TEAM_SHEET}, FILL)
    run({}, "review out 11 --score 6")
    run({}, "review out 'Participant 13' --score 2")
    assert grades() == ["10", "6", "2", ""]


def test_a_teams_id_is_never_taken_for_a_participants(run):
    sheet = TEAM_SHEET.replace("Group", "Gruppe")
    assert "none of its ids and names" in run({"in.zip": TEAMS, "w.csv": sheet}, FILL, 2).stderr
    ran = run({"w.csv": TEAM_SHEET.replace("Team B", "Renamed")}, FILL)
    assert grades() == ["10", "", "", ""]
    assert "11 handed in work, but is not in the worksheet" in ran.stderr


@pytest.mark.parametrize("folder", ["Participant", "student 02", "Team B-student 02", "02 STUDÉNT"])
def test_a_participant_is_found_under_any_form_of_their_name(run, folder):
    run({"in.zip": {f"{folder}_12_assignsubmission_file/a.md": RIGHT}, "w.csv": TEAM_SHEET}, FILL)
    assert grades() == ["", "10", "", ""]


def test_a_scale_gets_its_labels(run):
    work = {f"s{at}_{at}_assignsubmission_file/a.md": text for at, text in enumerate([RIGHT, WRONG, ANSWER], 1)}
    rows = "".join(f'Participant {at},s{at},,"Poor\n Fair\n Good\n ++"\n' for at in (1, 2, 3))
    ran = run({"in.zip": work, "w.csv": "Identifier,Full name,Grade,Scale\n" + rows}, FILL)
    assert grades() == ["++", "Good", "Poor"]
    assert "Fair ≥ 1.67; Good ≥ 5; ++ ≥ 8.33" in ran.stderr


def test_canvas_names_with_underscores_and_split_columns(run):
    work = {"de_lastudent_LATE_21_901_hw_2_3_a.md": RIGHT, "student_2_22_902_a.md": WRONG}
    sheet = "LastName,FirstName,ID,Section,OLS (8)\nPoints Possible,,,,20\nde_la,student,21,A,\nstudent,_2,22,A,\n"
    run({"in.zip": work, "w.csv": sheet}, FILL)
    assert grades("OLS (8)") == ["20", "20", "15"]


def test_canvas_feedback_opens_under_the_students_own_file_name(run):
    names = ["a_1_91_w.tex", "b_2_92_w.pdf", "c_3_93_w.docx", "d_4_94_w.ipynb", "e_5_text.html", "f_6_96_w.jpg"]
    overrides = "".join(f"[[override]]\nid = {at}\nscore = 5\ncomment = 'Seen & read'\n" for at in range(2, 7))
    files = {"in.zip": dict.fromkeys(names, "x") | {names[0]: WRONG}, "o.toml": "version = 1\n" + overrides}
    ran = run(files, "grade ols in.zip -o out --overrides o.toml")
    archive = zipfile.ZipFile("out/feedback.zip")
    assert archive.namelist() == names[:4]
    text, pdf, word, notebook = map(archive.read, names[:4])
    assert b"7.5 / 10" in text and b"wrong sign" in text and b"<" not in text
    assert "Seen & read" in extract_text(io.BytesIO(pdf))
    assert b"Seen &amp; read" in zipfile.ZipFile(io.BytesIO(word)).read("word/document.xml")
    assert "Seen & read" in json.loads(notebook)["cells"][0]["source"]
    assert ran.stderr.count("Canvas cannot take back feedback") == 2


def test_feedback_in_plain_text_is_wholly_in_its_language(run):
    run({"in.zip": {"a_1_91_w.md": WRONG, "b_2_92_w.md": ""}}, "grade ols in.zip -o out --lang fr")
    text = zipfile.ZipFile("out/feedback.zip").read("a_1_91_w.md").decode()
    labels = [line.partition("\N{NO-BREAK SPACE}:")[0] for line in text.splitlines()[-4:]]
    assert labels == ["avec", "membre de gauche", "membre de droite", "correction"]
    assert table("out/marks.csv")[1]["comment"].endswith("le fichier est vide.")


@pytest.mark.parametrize(
    "names",
    [
        ["hw_2_20451_alice.md", "hw_2_20452_bob.pdf", "hw_2_20453_carol.jpg"],
        ["hw_1_20451_alice.md", "hw_2_20452_bob.md", "hw_2_20453_carol.md"],
        ["alice_2_2024_final.md", "bob_2_2024_final.md"],
    ],
)
def test_names_that_only_look_like_canvas_stay_apart(run, names):
    run({f"in/{name}": RIGHT for name in names}, "grade ols in -o out")
    assert list(scores()) == names


def test_files_joined_by_their_names_alone_are_not_marked_as_one(run):
    work = {"hw_2_20451_alice.md": RIGHT, "hw_2_20452_bob.jpg": "x", "ex_3_20453_carol.md": RIGHT}
    assert "20452_bob.jpg" not in run({"in.zip": work}, "grade ols in.zip -o out").stderr
    assert scores() == {"2": "", "3": "10"}
    assert "Only its name says that bob.jpg" in table("out/marks.csv")[1]["comment"]
    ran = run({"w.csv": "Student,ID,OLS (8)\nhw,2,\nex,3,\n"}, FILL)
    assert scores() == {"2": "10", "3": "10"}
    assert "hw also handed in bob.jpg, which was not read" in ran.stderr


def test_two_moodle_folders_with_one_id_stay_apart(run):
    work = {"a_7_assignsubmission_file/a.md": RIGHT, "b_7_assignsubmission_file/a.md": WRONG}
    run({"in.zip": work}, "grade ols in.zip -o out")
    assert list(scores().values()) == ["10", "7.5"]


def test_every_file_is_accounted_for(run):
    work = {"a.tex": RIGHT, "a.pdf": "x", "b/": "", "c.json": "{}", "d/w.md": RIGHT, "d/more.md": "x = 1"}
    notes = run({"in.zip": work}, "grade ols in.zip -o out").stderr
    assert "a.pdf is taken as a copy of a.tex" in notes
    assert "b is not a submission" in notes and "c.json is not a submission" in notes
    assert "d also handed in more.md" in notes
    assert [row["files"] for row in table("out/marks.csv")] == ["a.pdf; a.tex", "more.md; w.md"]
