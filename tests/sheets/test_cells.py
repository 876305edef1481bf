import pytest

from derive.sheets.cells import lone_number


@pytest.mark.parametrize(
    ("cell", "value"),
    [("20", 20), (" 7,5 ", 7.5), ("7.500", 7.5), ("7,500", 7.5), ("1,000.00", 1000), ("1 000,5", 1000.5), ("-2", -2)],
)
def test_a_lone_number_takes_either_decimal_mark(cell, value):
    assert lone_number(cell) == value


@pytest.mark.parametrize("cell", ["", "-", "nan", "true", "1_0", "A+", "1.2.3"])
def test_other_text_is_no_number(cell):
    assert lone_number(cell) is None
