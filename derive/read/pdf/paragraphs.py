"""Writes the lines of a PDF as headings, paragraphs and displayed formulas."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from derive import messages
from derive.read.pdf.atoms import THIN_SPACE, WIDE_SPACE, UnreadableError
from derive.read.pdf.formula import as_text, row_latex, spelling
from derive.read.pdf.lines import TextLine, lines_of
from derive.read.pdf.pages import Gap, Page
from derive.read.pdf.prose import ORNAMENTS, Stretch, stretches_of
from derive.read.pdf.rows import Item
from derive.read.transcript import TranscriptWriter

_ITEM = re.compile(r"\s*(?:\d{1,2}\.|\(?[a-z]\)|\(?[ivx]+\)|•)(?:\s|$)")
_INDENT_OF_A_DISPLAY = 3.5  # ems; paragraphs and lists are indented less


@dataclass
class _Row:
    """A printed line, with the following ones into which its last formula runs on."""

    line: TextLine
    stretches: list[Stretch]
    is_display: bool = False
    run_on: list["_Row"] = field(default_factory=list)
    problem: str = ""

    @property
    def has_words(self) -> bool:
        return any(
            item.base.role in ("letter", "digit") for each in self.stretches if not each.is_maths for item in each.items
        )

    @property
    def maths(self) -> list[Item]:
        return [item for row in (self, *self.run_on) for each in row.stretches if each.is_maths for item in each.items]

    @property
    def ends_open(self) -> bool:
        """Whether it ends with a sign, so that its formula goes on in the next line."""
        return self.stretches[-1].is_maths and self.stretches[-1].items[-1].base.is_sign


def write_pages(pages: Sequence[Page], out: TranscriptWriter) -> None:
    rows = _join_broken_rows(list(_rows(_without_running_heads([lines_of(page) for page in pages]))))
    sizes = Counter(round(item.base.size, 1) for row in rows for item in row.line.items if item.base.is_text)
    body = max(sizes, key=sizes.__getitem__, default=10)
    margin = max((row.line.right for row in rows), default=0)
    for page in pages:
        on_page = [row for row in rows if row.line.page is page]
        for before, row in zip([None, *on_page], on_page, strict=False):
            is_heading = _is_heading(row, body)
            if before and (is_heading or _is_heading(before, body) or _starts_paragraph(before, row, margin)):
                out.paragraph_break()
            lines = [each.line for each in (row, *row.run_on) if each.line.page is page]
            out.start_region(page.number, page.height - row.line.top, page.height - min(each.bottom for each in lines))
            out.markup("## " * is_heading)
            (_write_display if row.is_display else _write_prose)(row, out)
            out.line_break()
        for gap in _merge_gaps(page.gaps):
            out.start_region(page.number, page.height - gap.top, page.height - gap.bottom)
            out.unread(gap.problem)


def _without_running_heads(pages: list[list[TextLine]]) -> list[TextLine]:
    """A line of words that opens or closes several pages would come between the lines of a derivation."""

    def key(line: TextLine) -> tuple[str, int]:
        return re.sub(r"\d", "", spelling(line.items)), round(line.items[0].base.axis)

    ends = [
        end
        for lines in pages
        if len(lines) > 1
        for end, (upper, lower) in ((lines[0], lines[:2]), (lines[-1], lines[-2:]))
        if upper.bottom - lower.top > 1.6 * end.size and not end.has_symbols
    ]
    counts = Counter(map(key, ends))
    heads = {id(end) for end in ends if counts[key(end)] > 1}
    return [line for lines in pages for line in lines if id(line) not in heads]


def _rows(lines: Sequence[TextLine]) -> Iterator[_Row]:
    letters = (item.base for line in lines for item in line.items if item.base.role == "letter")
    has_italic_variables = not any(
        each.style == "maths" and (each.text.isascii() or each.text >= "𝐀") for each in letters
    )
    margin, row = min((line.left for line in lines), default=0), None
    for line in lines:
        is_in_paragraph = bool(row and not row.is_display and _is_next_line(row.line, line))
        begun = row.stretches[-1].items if row and row.ends_open else ()
        row = _Row(line, stretches_of(line.items, has_italic_variables=has_italic_variables, begun=begun))
        is_set_off = (
            line.left - margin > _INDENT_OF_A_DISPLAY * line.size and line.right < line.page.width - margin - line.size
        )
        row.is_display = (
            row.stretches[0].is_maths and not is_in_paragraph and (is_set_off or not row.has_words or _has_remark(row))
        )
        yield row


def _is_next_line(above: TextLine, line: TextLine) -> bool:
    """Whether `line` goes on with the paragraph of `above`: a display would be further in."""
    return line.left < above.left + 0.1 * line.size and above.bottom - line.top < 0.7 * line.size


def _has_remark(row: _Row) -> bool:
    """A formula, a wide space, and then words."""
    first, second = row.stretches[:2]
    return first.items[-1].space_before(second.items[0]) > WIDE_SPACE + 0.2


def _join_broken_rows(rows: list[_Row]) -> list[_Row]:
    """Join each formula that is broken over lines, and the halves of each hyphenated word."""
    for row, following in reversed(list(pairwise(rows))):
        if row.ends_open and following.stretches[0].is_maths and not following.is_display:
            row.is_display = False
    joined: list[_Row] = []
    for row in rows:
        last = [joined[-1], *joined[-1].run_on][-1] if joined else None
        if last and _runs_on(last, row):
            joined[-1].run_on.append(row)
        else:
            joined.append(row)
    _doubt_fragments(joined)
    return joined


def _doubt_fragments(rows: list[_Row]) -> None:
    """A displayed line with no relation may be a factor of the line above, or may stand alone."""
    for last, row, following in zip(rows, rows[1:], [*rows[2:], None], strict=False):
        is_head = following and following.is_display and following.maths[0].base.role == "relation"
        is_bare = row.is_display and not any(item.base.role == "relation" for item in row.maths)
        if is_bare and last.is_display and not is_head and not _is_closed(last):
            row.problem = last.problem = messages.PDF_UNCLEAR_BREAK


def _is_closed(row: _Row) -> bool:
    return [row, *row.run_on][-1].line.items[-1].base.role == "punctuation"


def _runs_on(last: _Row, row: _Row) -> bool:
    if not row.stretches[0].is_maths:
        is_broken = (
            len(last.line.items) > 1
            and last.line.items[-1].base.text == "-"
            and last.line.items[-2].base.role == "letter"
        )
        return is_broken and not last.is_display and row.line.items[0].base.text.islower()
    first, *rest = row.stretches[0].items
    if last.ends_open:
        return True
    if not (last.is_display and row.is_display) or first.base.role != "binary" or _is_closed(last):
        return False
    is_negation = first.base.text == "−" and bool(rest) and first.space_before(rest[0]) < THIN_SPACE
    return not (is_negation and any(item.base.role == "relation" for item in rest))


def _is_heading(row: _Row, body: float) -> bool:
    words = [item.base for each in row.stretches if not each.is_maths for item in each.items]
    is_prominent = bool(words) and all(each.size > 1.1 * body or each.style == "bold" for each in words)
    return is_prominent and row.has_words and not any(item.base.role == "relation" for item in row.maths)


def _starts_paragraph(before: _Row, row: _Row, margin: float) -> bool:
    if row.is_display:
        return False
    above = [before, *before.run_on][-1].line
    is_item = not row.stretches[0].is_maths and bool(_ITEM.match(_words(row.stretches[0].items)))
    is_short = above.right < margin - 2 * above.size and above.items[-1].base.role == "punctuation"
    is_apart = above.bottom - row.line.top > 0.7 * row.line.size
    return (is_item and (is_short or is_apart)) or (not before.is_display and (is_short or is_apart))


def _words(items: Sequence[Item]) -> str:
    spaced = (" " * (one.space_before(other) > 0.15) + spelling([other]) for one, other in pairwise(items))
    return spelling(items[:1]) + "".join(spaced)


def _pieces(row: _Row) -> list[tuple[bool, str, str]]:
    """Whether each piece is a formula, its LaTeX or its words with the spaces around them, and any problem."""
    pieces: list[tuple[bool, str, str]] = []
    for each in (row, *row.run_on):
        for before, stretch, after in zip(
            [None, *each.stretches], each.stretches, [*each.stretches[1:], None], strict=False
        ):
            text, problem = _latex(stretch) if stretch.is_maths else (_words(stretch.items), "")
            space = before.items[-1].space_before(stretch.items[0]) if before else 0
            if not stretch.is_maths:
                text = (
                    " " * (space > 0.15)
                    + text
                    + " " * bool(after and stretch.items[-1].space_before(after.items[0]) > 0.15)
                )
            if row.is_display and space > WIDE_SPACE:
                pieces.append((True, r"\quad", ""))
            if before is None and pieces and pieces[-1][0] == stretch.is_maths:
                _, start, earlier = pieces.pop()
                text, problem = (
                    _join_halves(start, text) if stretch.is_maths else start.removesuffix("-") + text,
                    earlier or problem,
                )
            pieces.append((stretch.is_maths, text, problem))
    return pieces


def _join_halves(start: str, rest: str) -> str:
    """Some authors repeat the sign at which a formula is broken. A repeated minus could be meant twice, so it stays."""
    sign = start.rpartition(" ")[2]
    return f"{start} {rest.removeprefix(sign) if sign in ('=', '+') else rest}"


def _latex(stretch: Stretch) -> tuple[str, str]:
    try:
        return row_latex(stretch.items), ""
    except UnreadableError as error:
        return r"\ldots", str(error)


def _write_display(row: _Row, out: TranscriptWriter) -> None:
    pieces = _pieces(row)
    latex = " ".join(text if is_maths else _within_formula(text) for is_maths, text, _ in pieces)
    out.formula(latex, display=True, problem=next((problem for _, _, problem in pieces if problem), row.problem))


def _within_formula(words: str) -> str:
    """Without a tick, or the square that ends a proof."""
    words = re.sub(f"[{ORNAMENTS}]", "", words)
    return words if re.fullmatch(r"[\s,.;]*", words) else as_text(words)


def _write_prose(row: _Row, out: TranscriptWriter) -> None:
    for is_maths, text, problem in _pieces(row):
        if is_maths:
            out.formula(text, problem=problem)
        else:
            out.prose(text)


def _merge_gaps(gaps: Sequence[Gap]) -> list[Gap]:
    """One gap for each cause, since a drawing has many strokes."""
    merged: dict[str, Gap] = {}
    for gap in gaps:
        known = merged.get(gap.problem, gap)
        merged[gap.problem] = Gap(gap.problem, min(gap.bottom, known.bottom), max(gap.top, known.top))
    return list(merged.values())
