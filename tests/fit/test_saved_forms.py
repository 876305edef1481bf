"""One table, as people save it, gives one result."""

import unicodedata

import pytest

ROWS = [
    (1200.5, 0.25, 7),
    (980, -1.5, 3.5),
    (1410.25, 2.75, 9),
    (2050, 0.5, 12.5),
    (760.75, 1.25, 1),
    (1630, -0.75, 8.25),
    (1100, 3, 6),
    (1875.5, 1.75, 13),
]
HEADER = "durée,net_gain,y"
LINES = [",".join(map(str, row)) for row in ROWS]
CLEAN = "\n".join([HEADER, *LINES]) + "\n"
FRENCH = CLEAN.replace(",", ";").replace(".", ",")


def grouped(thousands):
    rows = (f"{a:,.2f};{b};{y}".translate(str.maketrans({",": thousands, ".": ","})) for a, b, y in ROWS)
    return "\n".join([HEADER.replace(",", ";"), *rows])


FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": FRENCH.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": FRENCH,
    "quoted decimal commas": "\n".join('"' + line.replace(";", '","') + '"' for line in FRENCH.splitlines()),
    "thousands points": grouped("."),
    "thousands spaces": grouped("\u202f"),
    "thousands commas": "\n".join([HEADER, *(f'"{a:,}",{b},{y}' for a, b, y in ROWS)]),
    "unicode minus": CLEAN.replace("-", "−"),
    "spaces": CLEAN.replace(",", " , "),
    "header in words": CLEAN.replace(HEADER, "DURÉE,Net Gain,Y"),
    "title": "Results for y, 2024\n\n" + CLEAN,
    "title that is the target": "y,,\n,,\n" + CLEAN,
    "export details": "sep=;\nTarget;y\nRows;8\n" + FRENCH,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "units row": CLEAN.replace(HEADER, HEADER + "\ns,-,kg"),
    "repeated header": "\n".join([HEADER, *LINES[:4], HEADER, *LINES[4:]]),
    "footnote": CLEAN + "Source: made up\n",
    "total row": CLEAN + "Total,7.25,60.25\n",
    "sum and mean rows": CLEAN + "Sum,7.25,60.25\nMean,0.91,7.5\n",
    "summaries and a footnote": FRENCH + ";;\nMoyenne :;0,9;8\nÉcart-type;1,6;4,1\nMax;3;13\n\nSource: made up\n",
    "total without a label": CLEAN + "11007,7.25,60.25\n",
}


def result_of(record):
    return list(record["coefficients"].values()), record["intercept"], record["held_out"], record["rows"]


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(fitted, form):
    clean = result_of(fitted(CLEAN))
    assert clean[3] == {"used": 8, "missing": 0}
    assert result_of(fitted(FORMS[form])) == clean
    assert result_of(fitted(FORMS[form], "--features", "durée, net_gain")) == clean


def test_a_workbook_gives_the_clean_result_from_the_sheet_with_the_target(fitted, workbook):
    rows = [[], [None, "A title"], [], [None, *HEADER.split(",")], *([None, *row] for row in ROWS)]
    record = fitted(workbook({"Blank": [], "Notes": [["read", "me"]], "Data": rows}))
    assert (result_of(record), record["sheet"]) == (result_of(fitted(CLEAN)), "Data")


def test_a_sheet_can_be_chosen(fitted, refused, workbook):
    book = workbook({name: [["x", "y"], [0, 0], [1, slope], [2, 2 * slope]] for name, slope in (("A", 1), ("B", 5))})
    assert fitted(book, "--sheet", "b")["coefficients"] == {"x": 5}
    assert "the sheets are A, B" in refused(book, "--sheet", "C")


def test_a_workbook_message_gives_the_row_that_the_spreadsheet_shows(refused, workbook):
    assert "line 5, column 'x'" in refused(workbook({"A": [[], [], ["x", "y"], [1, 1], ["about 2", 2], [3, 3]]}))


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "NaN", "?", "-", "#DIV/0!", "null"])
def test_missing_values_are_counted(fitted, cell):
    record = fitted(CLEAN + f"1000,{cell},4\n")
    assert record["rows"] == {"used": 8, "missing": 1}
    assert record["missing_by_column"] == {"net_gain": 1}
    assert record["coefficients"] == fitted(CLEAN)["coefficients"]


def test_a_row_missing_every_chosen_column_is_counted(fitted):
    record = fitted(CLEAN + ",2,\nNA,NA,NA\n", "--features", "durée")
    assert (record["rows"], record["skipped_lines"]) == ({"used": 8, "missing": 2}, [])


def test_what_is_left_out_is_reported(fitted):
    rows = (f"{index},row {index},,{line}" for index, line in enumerate(LINES))
    record = fitted("\n".join([f",name,notes,{HEADER}", ",,,s,m,kg", *rows]))
    assert record["skipped_columns"] == {"column 1": "no name", "name": "text", "notes": "empty"}
    assert record["skipped_lines"] == [2]
    assert result_of(record) == result_of(fitted(CLEAN))


@pytest.mark.parametrize(
    ("table", "point", "comma"),
    [
        ("x;y\n1;1.250\n2;2.500\n", 1.25, 1250),
        ("x\ty\n1\t1,250\n2\t2,500\n", 1250, 1.25),
        ("x\ty\n1\t1.250\n2\t2.500\n", 1.25, 1250),
    ],
)
def test_an_ambiguous_number_is_never_guessed(fitted, refused, table, point, comma):
    assert "line 2" in (message := refused(table)) and "--decimal" in message
    assert fitted(table, "--decimal", "point")["coefficients"] == {"x": point}
    assert fitted(table, "--decimal", "comma")["coefficients"] == {"x": comma}


@pytest.mark.parametrize("separator", ["\t", "|", ";", ","])
def test_a_thousands_point_beside_hundreds_is_never_read_as_a_decimal(refused, separator):
    message = refused("x,y\n1,950\n2,1.200\n3,1.450\n".replace(",", separator))
    assert "line 3: '1.200' may have a decimal mark or a thousands separator" in message


@pytest.mark.parametrize("table", ["x,y\n1,1.250\n2,2.500\n", "x\ty\n1\t1.250\n0.5\t0.625\n"])
def test_three_decimals_are_read_where_the_table_shows_its_mark(fitted, table):
    assert fitted(table)["coefficients"] == {"x": 1.25}


@pytest.mark.parametrize("cell", ["1,250", "1.250"])
def test_a_late_ambiguous_number_is_refused_too(refused, cell):
    assert "line 12002" in refused("x;y\n" + "1;2\n3;5\n" * 6000 + f"{cell};4\n")


def test_names_that_differ_only_in_case_stay_apart(fitted):
    assert fitted("Y,y\n1,2\n2,4\n3,6\n")["coefficients"] == {"Y": 2}


def test_numbers_may_name_columns(fitted):
    assert fitted("400,410,y\n1,0,2\n0,1,3\n1,1,5\n0,0,0\n")["coefficients"] == pytest.approx({"400": 2, "410": 3})
