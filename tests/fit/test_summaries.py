"""Rows that sum up the others are left out and listed. Rows that only look so are data."""

import pytest

ROWS = ["a,1,3", "b,2,4", "c,3,8", "d,4,9", "e,5,10", "f,9,20"]


def table(rows):
    return "\n".join(["name,x,y", *rows]) + "\n"


@pytest.mark.parametrize("options", [(), ("--features", "x")])
@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ([*ROWS, "Sum,24,54", "Mean,4,9"], [8, 9]),
        ([*ROWS, "AVERAGE (n = 6):,4,9", "Std. dev.,2.8,6", "n,6,6"], [8, 9, 10]),
        ([*ROWS, "Min,1,3", "Max,9,20"], [8, 9]),
        ([*ROWS, "Grand Total,,54"], [8]),
        ([*ROWS, "Total for 2024,24,54"], [8]),
        ([*ROWS, ",24,54"], [8]),
        ([*ROWS, "合計,24,54", "平均,4,9"], [8, 9]),
        (["Total,24,54", *ROWS], [2]),
        ([*ROWS[:2], "Subtotal,3,7", *ROWS[2:], "Subtotal,21,47", "Total,24,54"], [4, 9, 10]),
        ([*ROWS[:2], "Mean,1.5,3.5", *ROWS[2:], "Mean,5.25,11.75"], [4, 9]),
    ],
)
def test_a_summary_is_left_out_and_listed(fitted, rows, lines, options):
    record = fitted(table(rows), *options)
    assert record == fitted(table(ROWS), *options) | {"skipped_lines": lines}


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, "Max,2,7"],
        [*ROWS, "Total Recall,2,7"],
        [*ROWS[:3], "Total,2,7", *ROWS[3:]],
        ["average,1,1", *ROWS, "average,4,9"],
        [*ROWS, "centre,4,9"],
    ],
)
def test_a_row_that_only_looks_like_a_summary_is_data(fitted, rows):
    record = fitted(table(rows))
    assert (record["rows"]["used"], record["skipped_lines"]) == (len(rows), [])


def test_a_name_just_above_a_total_is_data(fitted):
    assert fitted(table([*ROWS, "Max,2,7", "Total,26,61"]))["skipped_lines"] == [9]


def test_a_summary_is_no_third_class(fitted):
    record = fitted("y,x\nno,1\nno,2\nyes,5\nyes,6\nMean,3.5\n", "--classify")
    assert (record["classes"], record["skipped_lines"]) == (["no", "yes"], [6])


def test_summaries_of_a_workbook(fitted, workbook):
    rows = [["name", "x", "y"], ["a", 1, 2], ["b", 2, 4], ["c", 6, 12], [], ["Sum", 9, 18], ["Mean", 3, 6]]
    assert fitted(workbook({"A": rows}))["skipped_lines"] == [6, 7]


def test_summaries_that_straddle_two_chunks_of_a_long_table(run):
    result = run(table([*ROWS * 1110, *ROWS[:5], "Sum,1,1", "Mean,4,9"]))
    assert "skipped 2 lines of text or summaries: 6667, 6668" in result.stdout
