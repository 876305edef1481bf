"""A checked document as Markdown for GitHub, which `derive check` reads back with the same verdicts.

All that the report adds stands between `skip` and `resume` directives.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from itertools import cycle, groupby
from textwrap import indent
from types import MappingProxyType
from typing import assert_never

from derive.render import outline as o
from derive.render.evidence import Account, Summary, account_of, assumption, label_of, line_of
from derive.render.language import SIGNS, ReportWords, words_for
from derive.render.maths.notation import SYNONYMS, commands, join_tokens, split_tokens
from derive.render.structure import Assignment, contents
from derive.results import Result

# Entities, where a backslash would open a formula for the checker, or where GitHub would ignore one.
_ESCAPES = MappingProxyType(
    {"\\": "&#92;", "&": "&amp;", "<": "&lt;", "]": "&#93;", "~": "&#126;", "^": "&#94;", "!": "&#33;"}
    | {sign: "\\" + sign for sign in "$*_`|#>"}
)
_SPECIAL = re.compile(r"[\\<~^$*_`|#>]|&(?=#?\w+;)|\](?=[(\[:]|$)|!$")
_OPENS_BLOCK = re.compile(r"^(?:[-+=:]|\d+[.)](?=\s|$))")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MARKERS = MappingProxyType({"struck": "~~", "strong": "**", "emphasis": "*"})
_TAGS = MappingProxyType({"underlined": "ins", "superscript": "sup", "subscript": "sub"})
_RULES = MappingProxyType({"left": "---", "center": ":-:", "right": "--:"})
# What MathJax or KaTeX would act on, rather than typeset.
_ACTIVE = commands(
    "class cssId data href htmlClass htmlData htmlId htmlStyle includegraphics require style unicode url"
)
_IN_TABLES = MappingProxyType({"|": r"\vert", r"\|": r"\Vert"})


def render(
    result: Result,
    *,
    lang: str = "en",
    inserts: Mapping[str, o.Insert] | None = None,
    stem: str = "report",
    assignment: Assignment | None = None,
) -> tuple[str, dict[str, bytes]]:
    """The Markdown, and the figures to save beside it, as `STEM-NAME.svg`."""
    words = words_for(lang)
    report, writer = contents(result, words, inserts, assignment), _Writer(result, words, stem)
    heading = f"# {writer.line(report.title)}"
    added = [*map(writer.line, report.byline), writer.nodes(report.statement), writer.summary(report.summary)]
    top = [heading, writer.aside(*added)] if report.title_is_heading else [writer.aside(heading, *added)]
    text = _paragraphs([*top, writer.nodes(report.body), writer.aside("---", f"<sub>{words.credit}</sub>")])
    return _CONTROL.sub("", text) + "\n", writer.side_files | {image.name: image.content for image in report.images}


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ESCAPES[found[0]], text.replace("\n", " "))


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))


def _latex(latex: str, changes: Mapping[str, str]) -> str:
    tokens = (r"\inert" + token[1:] if token in _ACTIVE else token for token in split_tokens(latex))
    brackets = cycle((r"\(", r"\)"))  # for a formula within `\text`, since the reader drops the dollars of a fence
    return join_tokens(
        next(brackets) if token == "$" else changes.get(token) or SYNONYMS.get(token, token) for token in tokens
    )


def _text(item: o.Text, in_table: bool) -> str:
    core = item.text.strip()
    if not core:
        return " "
    if "code" in item.styles:
        code = " ".join(core.split()).replace("|", "\\|" if in_table else "|")
        written = f"{_ticks(code, 1)}{f' {code} ' if '`' in code else code}{_ticks(code, 1)}"
    else:
        written = _escaped(core)
    for marker in (marker for style, marker in _MARKERS.items() if style in item.styles):
        written = marker + written + marker
    for tag in (tag for style, tag in _TAGS.items() if style in item.styles):
        written = f"<{tag}>{written}</{tag}>"
    if item.link:
        written = f"[{written}]({item.link.replace('(', '%28').replace(')', '%29').replace('$', '%24')})"
    return " " * item.text[0].isspace() + written + " " * item.text[-1].isspace()


def _merge_texts(line: o.Line) -> Iterable[o.Inline]:
    """Without the links within the report, since it has no anchors."""

    def look_of(item: o.Inline) -> tuple[frozenset[o.Style], str | None] | None:
        if not isinstance(item, o.Text):
            return None
        return item.styles, None if (item.link or "").startswith("#") else item.link

    for look, items in groupby(line, look_of):
        run = tuple(items)
        yield from [o.Text(o.plain_text(run), *look)] if look else run


class _Writer:
    def __init__(self, result: Result, words: ReportWords, stem: str) -> None:
        self._result, self._words, self._stem = result, words, stem
        self._figures = 0
        self._author_skips = False
        self.side_files: dict[str, bytes] = {}

    def aside(self, *parts: str) -> str:
        """Hidden from the checker. Within the author's own `skip`, a `resume` of ours would end it early."""
        if self._author_skips:
            return _paragraphs(parts)
        return _paragraphs(["<!-- derive: skip -->", *parts, "<!-- derive: resume -->"])

    def line(self, line: o.Line, *, in_table: bool = False) -> str:
        written = ""
        for item in _merge_texts(line):
            match item:
                case o.Text():
                    written += _text(item, in_table)
                case o.Maths(latex):
                    changes = {"`": "'", "\\`": " ", **(_IN_TABLES if in_table else {})}
                    written += f"$`{_latex(latex, changes)}`$" if latex else ""
                case o.Anchor():
                    pass
                case o.Picture(image, description):
                    written += f"![{_escaped(description.replace('[', '(').replace(']', ')'))}]({image.name})"
                case o.LineBreak():
                    written += "<br>"
                case o.Switch(action):
                    self._author_skips = action == "skip"
                    # A line that opens with a comment is HTML to its end.
                    written += f"<!-- derive: {action} -->" + ("" if written.strip() or in_table else "\n\n")
                case _:
                    assert_never(item)
        starts = (part.strip() for part in written.split("\n\n"))
        return _paragraphs(_OPENS_BLOCK.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", s) for s in starts)

    def summary(self, overview: Summary) -> str:
        words, outcome = self._words, overview.outcome
        findings = [
            f"- {self._verdict(each.tone)}, {_escaped(each.place)}{words.colon} {self.line(each.reason)}"
            for each in (*overview.listed, *overview.folded)
        ]
        listed, folded = findings[: len(overview.listed)], findings[len(overview.listed) :]
        symbols = [f"- {self.line((name, o.Text(words.colon + ' '), *sense))}" for name, sense in overview.symbols]
        key = [f"- {self._verdict(each)}{words.colon} {words.meanings[each]}" for each in o.TONES]
        counts = " · ".join(f"{SIGNS[verdict]} {label}" for verdict, label in overview.counts)
        return _paragraphs(
            [
                f"> **{SIGNS[outcome.tone]} {_escaped(outcome.headline)}**" + (f"<br>{counts}" if counts else ""),
                *(self.line(line_of(remark)) for remark in outcome.remarks),
                "\n".join(listed),
                _details(words.more.format(len(folded)), "\n".join(folded)) if folded else "",
                _details(words.symbols, "\n".join(symbols)) if symbols else "",
                _details(words.key, "\n".join(key)),
            ]
        )

    def nodes(self, nodes: Iterable[o.Node]) -> str:
        return _paragraphs(map(self._node, nodes))

    def _node(self, node: o.Node) -> str:
        match node:
            case o.Caption(line) if any(isinstance(item, o.Maths) and not (item.span or item.steps) for item in line):
                return self.aside(self.line(line))  # it stood where the checker does not read, as in a chunk's options
            case o.Paragraph(line) | o.Caption(line):
                return self._with_verdicts(self.line(line), o.steps_in(line))
            case o.Title(level, line):
                return self._with_verdicts(f"{'#' * level} {self.line(line)}", o.steps_in(line))
            case o.Display(latex):
                body = re.sub(r"(\\\\|\\begin\{align\w*\*?\}) ", "\\1\n", _latex(latex, {}))
                return self._with_verdicts(f"{_ticks(body, 3)}math\n{body}\n{_ticks(body, 3)}", node.steps)
            case o.Items(start, items):
                bullets = ["- " if start is None else f"{start + at}. " for at in range(len(items))]
                bodies = [
                    indent(self.nodes(item), " " * len(bullet)) for bullet, item in zip(bullets, items, strict=True)
                ]
                gap = "\n\n" if any("\n" in body for body in bodies) else "\n"
                return gap.join(bullet + body.lstrip() for bullet, body in zip(bullets, bodies, strict=True))
            case o.Quote(nodes):
                return _quoted(self.nodes(nodes))
            case o.Reasoning(nodes):
                return _quoted(_paragraphs([self.aside(f"**{self._words.argument}**"), self.nodes(nodes)]))
            case o.Code(text, language):
                label = "" if language in ("math", "katex") else language
                return f"{_ticks(text, 3)}{label}\n{text}\n{_ticks(text, 3)}"
            case o.Table():
                return self._with_verdicts(self._table(node), node.steps)
            case o.Box():
                return self._box(node)
            case o.Separator():
                return "***"
            case o.Assumed(line):
                directive = f"<!-- derive: assume {self.line(line).replace('-->', '-- >').replace('--!>', '--! >')} -->"
                shown = self.aside(self.line(assumption(node, self._words).line))
                return self._with_verdicts(_paragraphs([directive, shown]), o.steps_in(line))
            case o.Unread(source, steps):
                # Left open, so that the checker again reports a formula that it cannot read.
                return self._with_verdicts(rf"\({_escaped(source).replace('$', '&#36;')}", steps)
            case o.Placed(name, insert):
                return self.aside(self._figure(name, insert) if isinstance(insert, o.Figure) else self._note(insert))
            case _:
                assert_never(node)

    def _table(self, table: o.Table) -> str:
        """GitHub needs a header, and has no cell that spans columns."""
        rows = [
            [each for cell in row for each in (cell, *[o.Cell(())] * (cell.columns - 1))]
            for row in ([] if table.has_header else [()]) + list(table.rows)
        ]
        rows = [row + [o.Cell(())] * (table.width - len(row)) for row in rows]
        lines = [" | ".join(self.line(cell.line, in_table=True) for cell in row) for row in rows]
        lines.insert(1, " | ".join(_RULES[cell.alignment] for cell in rows[-1]))
        return "\n".join(f"| {line} |" for line in lines)

    def _box(self, box: o.Box) -> str:
        """The class, which a viewer ignores, and the heading make it the same unit for the checker."""
        if box.is_heading:
            nodes = self.nodes((o.Title(6, box.title), *box.nodes))
        elif box.kind == "footnote" or not box.title or o.steps_in(box.title):
            nodes = self.nodes(box.run_in())
        else:  # the checker did not read this title, and a word such as "Definition" could sway it
            nodes = _paragraphs([self.aside(self.line(box.title)), self.nodes(box.nodes)])
        if box.kind in ("aside", "footnote"):
            return _quoted(nodes)
        return _paragraphs([f'<div class="{"theorem" if box.kind == "statement" else box.kind}">', nodes, "</div>"])

    def _verdict(self, verdict: o.Tone) -> str:
        return f"{SIGNS[verdict]} **{self._words.verdicts[verdict]}**"

    def _with_verdicts(self, text: str, steps: o.Steps) -> str:
        """One fold for the steps of a formula or a paragraph, whose title lists their verdicts in order."""
        if not steps:
            return text
        words = self._words
        labels = (f"{SIGNS[o.tone_of(each.step)]} {label_of(each.step, words)}" for each in steps)
        accounts = (self._account(account_of(each, self._result, words)) for each in steps)
        fold = _details(escape(" · ".join(labels)), _paragraphs(accounts), is_open=o.gravest(steps) in o.MISTAKES)
        return _paragraphs([text, self.aside(fold)])

    def _account(self, account: Account) -> str:
        colon = self._words.colon
        heading = f"{self._verdict(account.tone)}, {_escaped(account.place)}{colon} {self.line(account.reason)}"
        entries = (
            f"- {f'*{entry.label}*{colon} ' if entry.label else ''}{' &emsp; '.join(map(self.line, entry.lines))}"
            for entry in account.entries
        )
        return "\n".join([heading, *entries])

    def _figure(self, name: str, figure: o.Figure) -> str:
        self._figures += 1
        file_name, label = o.side_file(self._stem, name, "svg"), f"{self._words.names['figure']} {self._figures}"
        self.side_files[file_name] = figure.svg()
        return f"![{label}]({file_name})\n\n**{label}.** {self.line(line_of(figure.caption))}"

    def _note(self, note: o.Note) -> str:
        title = f"**{SIGNS[note.tone] + ' ' if note.tone else ''}{_escaped(note.title)}**"
        return _quoted("\n".join([title, *(f"- {self.line(line_of(line))}" for line in note.lines)]))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _details(title: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{title}</summary>\n\n{body}\n\n</details>"
