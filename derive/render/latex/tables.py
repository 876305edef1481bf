"""A table as LaTeX: at its natural width if it is small, and otherwise wrapped to the text and broken over pages."""

from collections.abc import Callable, Sequence

from derive.render import outline as o

SMALL_ROWS = 30
SMALL_CHARACTERS = 90  # in a row
WRAPPED_COLUMNS = 12  # more would be too narrow to wrap, so such a table is shrunk

_RAGGED = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}


def write(table: o.Table, write_line: Callable[[o.Line], str]) -> str:
    needs = _characters_needed(table)
    is_small = len(table.rows) <= SMALL_ROWS and sum(needs) <= SMALL_CHARACTERS
    shares = None if is_small or table.width > WRAPPED_COLUMNS else [need / sum(needs) for need in needs]
    rows = [_row(row, shares, write_line) for row in table.rows]
    rows[1:1] = [r"\hline"] * table.has_header
    body = "\n".join([f"{{{'l' * table.width}}}", r"\hline", *rows, r"\hline"])
    if shares is None:
        return f"\\fitted{{\\small\\begin{{tabular}}{body}\n\\end{{tabular}}}}"
    return f"{{\\small\\begin{{longtable}}{body}\n\\end{{longtable}}}}"


def _characters_needed(table: o.Table) -> list[int]:
    """For each column, within bounds, so that a long cell does not squeeze the other columns."""
    needs = [8] * table.width
    for row in table.rows:
        column = 0
        for cell in row:
            needs[column] = max(needs[column], min(len(o.plain_text(cell.line)) // cell.columns, SMALL_CHARACTERS))
            column += cell.columns
    return needs


def _row(row: Sequence[o.Cell], shares: list[float] | None, write_line: Callable[[o.Line], str]) -> str:
    cells, column = [], 0
    for cell in row:
        layout, line = cell.alignment[0], cell.line
        if shares:
            width = rf"\dimexpr{sum(shares[column : column + cell.columns]):.3f}\linewidth-2\tabcolsep"
            layout = rf">{{{_RAGGED[cell.alignment]}\arraybackslash}}p{{{width}}}"
        else:
            line = tuple(o.Text(" ") if isinstance(item, o.LineBreak) else item for item in line)
        cells.append(rf"\multicolumn{{{cell.columns}}}{{{layout}}}{{{write_line(line)}}}")
        column += cell.columns
    return " & ".join(cells) + r" \\"
