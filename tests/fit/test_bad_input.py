"""Bad input gets one line that names the cause, and exit status 2."""

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.cli import main
from derive.sheets import grids, limits

GOOD = "x,y\n1,2\n2,3\n3,5\n4,4\n"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n", "at least 2 complete rows"),
        ("x,y\n1,\n2,\n3,4\n", "'y' is missing in 2 rows"),
        ("a,b\n1,2\n", "no column 'y'; the columns are a, b"),
        ("1,2\n3,4\n", "needs a header"),
        ("x y\n1 2\n3 4\n", "only one column"),
        ("x,x,y\n1,2,3\n4,5,7\n", "2 columns are named 'x'"),
        ("name,y\na,1\nb,2\n", "no column of numbers"),
        ("x,y\n1,a\n2,b\n", "--classify"),
        (GOOD + "about 5,6\n", "line 6, column 'x': 'about 5'"),
        (GOOD + "2020_01,6\n", "line 6, column 'x'"),
        (GOOD + "inf,6\n", "not a finite number"),
        (GOOD + "1e999,6\n", "not a finite number"),
        (GOOD + "5,1e200\n", "too large"),
        (GOOD + "5,5,6\n", "line 6 has 3 cells"),
        ('x,y,note\n1,2,a\n2,3,b\n3,5,"c\n4,4,d\n', "line 4: a quote is opened"),
        ("a;b;y\n0,5;0.5;1\n1,5;1.5;2\n2,5;2.5;4\n", "--decimal"),
        (bytes(range(256)) * 4, "binary file"),
        (b"PK\x03\x04 cut short", "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "workbook is damaged"),
    ],
)
def test_a_bad_table_is_refused(refused, table, cause):
    assert cause in refused(table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ridge", "-1"], "not negative"),
        (["--ridge", "nan"], "finite"),
        (["--ridge", "some"], "auto or a lambda"),
        (["--holdout", "1"], "--holdout"),
        (["--holdout", "nan"], "--holdout"),
        (["--lda", "--ridge", "1"], "--lda takes no --ridge"),
        (["--features", "y"], "is the target"),
        (["--features", "z"], "no column 'z'"),
        (["--classify"], "has 4: 2, 3, 5, 4"),
        (["--sheet", "A"], "needs a workbook"),
        (["--plot", "fit.exe"], ".png, .svg or .pdf"),
    ],
)
def test_a_bad_option_is_refused(refused, options, cause):
    assert cause in refused(GOOD, *options)


def test_a_file_that_cannot_be_read_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        result = CliRunner().invoke(main, ["fit", str(path), "--target", "y"])
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
        assert str(path) in result.stderr


def test_a_workbook_that_lost_its_middle_is_refused(refused, workbook):
    book = workbook({"A": [["x", "y"], [1, 2], [2, 3]]})
    assert "workbook is damaged" in refused(book[:100] + book[300:])


def test_a_refusal_leaves_no_plot_behind(refused, tmp_path):
    assert "no folder" in refused(GOOD, "--plot", tmp_path / "absent" / "fit.png")
    refused("x,y\n", "--plot", tmp_path / "fit.png")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_limits_are_named(refused, workbook, monkeypatch):
    assert "5,000 columns" in refused(",".join(["y", *(f"x{index}" for index in range(limits.COLUMNS))]) + "\n1\n")
    assert "30,000,000 cells" in refused("y" + ",x" * 999 + "\n1" * 30_000)
    assert "cell XFD1048576" in refused(workbook({"A": [["x", "y"]]}, corner="XFD1048576"))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert "unpacks to over the limit" in refused(workbook({"A": [["x", "y"]]}))
    monkeypatch.setattr(grids, "FILE_BYTES", 10)
    assert "size limit" in refused(GOOD)


def test_terminal_escapes_are_never_echoed(run):
    table = "\x1b[2Jx\u202e,y\n1,\x1b]0;a\x07\n2,b\x9b\n3,b\x9b\n"
    for options in (["--classify"], ["--classify", "--format", "json"], [], ["--features", "\x1b[1m"]):
        output = run(table, *options).output
        assert "\ufffd" in output or "\\u001b" in output
        assert output.replace("\n", "").isprintable()


CELLS = st.sampled_from(["y", "x", "", "1", "2", "-3.5", "1,5", "1.234", "NA", "a", '"', "Total", "1e300", "1e-300"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=3), max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([[], ["--classify"], ["--lda"], ["--ridge", "auto"], ["--format", "json"]]),
)
def test_any_table_is_fitted_or_refused(run, rows, separator, options):
    result = run("\n".join(separator.join(row) for row in [["x", "z", "y"], *rows]), *options)
    assert (result.exit_code, result.stderr.count("\n")) in ((0, 0), (2, 1))
