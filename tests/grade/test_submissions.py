"""Folders and archives, which are not to be trusted."""

import io
import zipfile

import pytest

from derive.errors import InputError
from derive.grade import builtin_exercises
from derive.grade.intake import limits
from derive.grade.intake.submissions import collect
from derive.grade.marks.marking import mark

GRADIENT = rb"$$\nabla J = X^T X \alpha - X^T y = 0$$"
ANSWER = rb"$$\alpha = (X^T X)^{-1} X^T y$$"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def from_zip(tmp_path):
    def submissions(files, **options):
        (tmp_path / "class.zip").write_bytes(zipped(files, **options))
        return collect(tmp_path / "class.zip").submissions

    return submissions


def marked(submission):
    return mark(builtin_exercises()["ols"], submission.files(), "en", with_evidence=False)


@pytest.mark.parametrize(
    ("names", "senders"),
    [
        (["student 01_71_assignsubmission_file/a.md"], [("moodle", "71", "student 01")]),
        (["student 01_71_assignsubmission_file_/a.md"], [("moodle", "71", "student 01")]),
        (["Participant_71_assignsubmission_file_a_b.md"], [("moodle", "71", "Participant")]),
        (["s_7_assignsubmission_file/a.md", "s_7_assignsubmission_onlinetext/t.html"], [("moodle", "7", "s")]),
        (["student01_LATE_5_901_hw_2.md", "student01_LATE_5_902_m.sty"], [("canvas", "5", "student01")]),
        (["LATE_anon_aB3x9_901_a.md", "s_6_text.html"], [("canvas", "aB3x9", "anon"), ("canvas", "6", "s")]),
        (["hw_2_01_a.md", "hw_2_02_a.md"], [("", "hw_2_01_a.md", "hw_2_01_a"), ("", "hw_2_02_a.md", "hw_2_02_a")]),
        (["all/s10/a.md", "all/s2/a.md", "__MACOSX/x", "all/.DS_Store"], [("", "s2", "s2"), ("", "s10", "s10")]),
        (["doe_jane_5_901_a.md", "s_6_902_a.md"], [("canvas", "5", "doe_jane"), ("canvas", "6", "s")]),
        (["Default group_assignsubmission_file/a.md"], [("moodle", "Default group", "Default group")]),
        (["a.md", "a.jpg", "b.tar.gz"], [("", "a.jpg", "a"), ("", "a.md", "a"), ("", "b.tar.gz", "b.tar")]),
        (["a.tex", "a.pdf", "a.log", "b.pdf"], [("", "a.tex", "a"), ("", "b.pdf", "b")]),
    ],
)
def test_who_handed_in_what(from_zip, names, senders):
    assert [each.sender[:3] for each in from_zip(dict.fromkeys(names, "x"))] == senders


def test_a_submissions_own_files_are_included(from_zip):
    main = rb"\documentclass{article}\begin{document}\input{parts/one}" + ANSWER + rb"\end{document}"
    inner = zipped({"main.tex": main, "parts/one.tex": GRADIENT, "main.pdf": "%PDF", "README.md": "$x$"})
    (submission,) = from_zip({"s_7_assignsubmission_file/work.zip": inner})
    assert marked(submission).outcome == "correct"


@pytest.mark.parametrize("include", ["../b/one", "{folder}/b/one", "link"])
def test_another_students_files_are_not(tmp_path, include):
    for name in "ab":
        (tmp_path / name).mkdir()
    (tmp_path / "b" / "one.tex").write_bytes(GRADIENT)
    (tmp_path / "a" / "macros.sty").write_bytes(b"%")
    (tmp_path / "a" / "main.tex").write_bytes(rb"\input{%b}" % include.format(folder=tmp_path).encode() + ANSWER)
    if include == "link":
        (tmp_path / "a" / "link.tex").symlink_to(tmp_path / "b" / "one.tex")
        with pytest.raises(InputError, match="is a link"):
            collect(tmp_path).submissions[0].files()
    else:
        assert marked(collect(tmp_path).submissions[0]).outcome == "review"


def test_paths_cannot_lead_out(from_zip):
    inner = zipped({"../../up.tex": GRADIENT, "/root.sty": "%", "..\\back.sty": "%"})
    (submission,) = from_zip({"a.zip": inner})
    assert set(submission.files()) == {("up.tex",), ("root.sty",), ("back.sty",)}


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"a.md": b" " * (limits.SUBMISSION_BYTES + 1)}, "size limit of 20 MB"),
        ({"a.zip": zipped({f"{at}.md": b" " * 8_000_000 for at in range(3)})}, "size limit of 20 MB"),
        ({"a.zip": zipped({f"{at}.md": "x" for at in range(501)})}, "limit of 500 files"),
        ({"a.zip": b"not a zip"}, "damaged"),
        ({"a.zip": zipped({"a.md": "x"}, zipfile.ZIP_BZIP2)}, "method that is not read"),
        ({"a.zip": zipped({"b.zip": zipped({"a.md": ANSWER})})}, "only Markdown, LaTeX, notebooks"),
        ({"a.jpg": b"x"}, "this is a.jpg"),
        ({"a.md": b""}, "empty"),
        ({"a.md": b"$x$ " * 2001}, "limit of 2,000 formulas"),
        ({"a.md": b"word " * 50_000}, "limit of 200,000 characters"),
        ({"a.zip": zipped({"one.md": GRADIENT, "two.md": ANSWER})}, "which file to mark: one.md, two.md"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_marked_says_why(from_zip, files, complaint):
    (submission,) = from_zip(files)
    with pytest.raises(InputError, match=complaint):
        marked(submission)


def test_the_rest_may_be_in_a_scan(from_zip):
    (submission,) = from_zip({"a.zip": zipped({"one.md": GRADIENT, "page2.jpg": "x"})})
    assert marked(submission).outcome == "review"
