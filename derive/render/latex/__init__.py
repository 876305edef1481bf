"""A checked document as LaTeX for pdflatex. All that an author wrote goes through `escaping`."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from types import MappingProxyType
from typing import assert_never

from derive.render import outline as o
from derive.render.evidence import Account, Summary, account_of, assumption, label_of, line_of
from derive.render.language import ReportWords, words_for
from derive.render.latex import tables
from derive.render.latex.escaping import escape_text, safe_maths
from derive.render.maths.rows import terms_of
from derive.render.structure import Assignment, contents
from derive.results import Result

MAX_LIST_DEPTH = 4  # LaTeX's own limit

_SIGNS = MappingProxyType(
    {
        "proved": r"$\checkmark$",
        "tested": r"$\approx$",
        "given": r"$\coloneqq$",
        "slip": r"\textbf{!}",
        "wrong": r"$\boldsymbol\times$",
        "unchecked": r"\textbf{?}",
        "carried": r"$\hookrightarrow$",
    }
)
_STYLES = MappingProxyType(
    {
        "code": r"\texttt",
        "emphasis": r"\emph",
        "strong": r"\textbf",
        "underlined": r"\underline",
        "superscript": r"\textsuperscript",
        "subscript": r"\textsubscript",
        "absent": r"\aside",
    }
)
_HEADINGS = (r"\section*", r"\section*", r"\subsection*", r"\subsubsection*")
_PLAIN_ADDRESS = re.compile(r"[A-Za-z0-9:/.?=&%#@_+-]+")


def render(
    result: Result,
    *,
    lang: str = "en",
    inserts: Mapping[str, o.Insert] | None = None,
    stem: str = "report",
    assignment: Assignment | None = None,
) -> tuple[str, dict[str, bytes]]:
    """The LaTeX, and the figures to save beside it, as `STEM-NAME.pdf`."""
    words = words_for(lang)
    report = contents(result, words, inserts, assignment)
    writer = _Writer(result, words, stem)
    pictures = {image.name: image.content for image in report.images if image.extension != "svg"}
    preamble = (files(__name__) / "preamble.tex").read_text(encoding="utf-8")
    parts = [
        preamble,
        r"\begin{document}",
        rf"{{\LARGE\bfseries\raggedright {_line(report.title)}\par}}\medskip",
        *(rf"{{\raggedright {_line(line)}\par}}" for line in report.byline),
        writer.nodes(report.statement, 0),
        writer.summary(report.summary),
        writer.nodes(report.body, 0),
        writer.appendix(report.summary),
        rf"\bigskip\aside{{{words.credit}}}",
        r"\end{document}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n", writer.side_files | pictures


def _verdict(verdict: o.Tone, label: str) -> str:
    return rf"\verdict{{{verdict}}}{{{_SIGNS[verdict]}{'~' + escape_text(label) if label else ''}}}"


def _line(line: o.Line) -> str:
    return "".join(map(_inline, line))


def _inline(item: o.Inline) -> str:
    match item:
        case o.Text(text, styles, link):
            latex = escape_text(text).replace(" :", "~:")
            for command in (command for style, command in _STYLES.items() if style in styles):
                latex = f"{command}{{{latex}}}"
            if link and link.startswith("#"):
                return rf"\hyperlink{{{link[1:]}}}{{{latex}}}"
            if link and _PLAIN_ADDRESS.fullmatch(link):
                return r"\href{" + re.sub("[%#&]", r"\\\g<0>", link) + "}{" + latex + "}"
            return latex
        case o.Maths(latex, steps):
            shown = [each for each in steps if each.step.verdict != "given"]
            marks = "".join(rf"\judged{{{each.number}}}{{{_verdict(o.tone_of(each.step), '')}}}" for each in shown)
            maths = _terms(terms_of(latex))
            return (rf"\({maths}\)" if maths else "") + (rf"\textsuperscript{{{marks}}}" if marks else "")
        case o.Anchor(name):
            return rf"\hypertarget{{{name}}}{{}}"
        case o.Picture():
            return _picture(item)
        case o.LineBreak():
            return r"\leavevmode\newline{}"
        case o.Switch():
            return ""
        case _:
            assert_never(item)


def _picture(picture: o.Picture) -> str:
    if picture.image.extension == "svg":  # pdflatex cannot read it
        return rf"\aside{{[SVG: {escape_text(picture.description)}]}}"
    width = rf"{picture.share:.2f}\linewidth" if picture.share else f"{min(picture.image.points or 300, 1000):.0f}pt"
    return rf"\picturefile{{{width}}}{{{picture.image.name}}}"


def _terms(terms: Iterable[o.Segment]) -> str:
    written: list[str] = []
    for term in terms:
        latex = safe_maths(term.latex)
        if latex is None:
            words = (rf"\texttt{{{escape_text(word)}}}" for word in term.latex.removeprefix("{}").split())
            latex = r"\ \allowbreak".join(words)
        if term.faulty:
            latex = rf"\allowbreak\faulty{{{latex}}}"
        elif written:
            latex = latex.removeprefix("{}")
        written.append(latex + r"\allowbreak" * latex.endswith("quad"))
    return " ".join(written)


class _Writer:
    def __init__(self, result: Result, words: ReportWords, stem: str) -> None:
        self._result, self._words, self._stem = result, words, stem
        self._figures = 0
        self._deferred: list[str] = []
        self.side_files: dict[str, bytes] = {}

    def summary(self, overview: Summary) -> str:
        words, outcome = self._words, overview.outcome
        findings = [
            rf"\hangindent=1.5em\judged{{{each.number}}}{{{_verdict(each.tone, words.verdicts[each.tone])}}} "
            rf"\aside{{{escape_text(each.place)}}} {_line(each.reason)}\par"
            for each in overview.listed
        ]
        lines = [
            r"\medskip\hrule\smallskip",
            rf"{{\large\bfseries{_verdict(outcome.tone, outcome.headline)}}}\par",
            r"{\small\raggedright\setlength{\parskip}{0.3em}",
            *(_line(line_of(remark)) + r"\par" for remark in outcome.remarks),
            r"\quad ".join(_verdict(verdict, label) for verdict, label in overview.counts) + r"\par",
            *findings,
            *[rf"\hyperlink{{evidence}}{{{words.more.format(len(overview.folded))}}}\par"] * bool(overview.folded),
            r"}\medskip\hrule\medskip",
        ]
        return "\n".join(lines)

    def appendix(self, overview: Summary) -> str:
        words = self._words
        symbols = [
            rf"\hangindent=1.5em {_line((name,))}\quad {_line(meaning)}\par" for name, meaning in overview.symbols
        ]
        key = [rf"{_verdict(each, words.verdicts[each])}\quad {words.meanings[each]}\par" for each in o.TONES]
        sections = (
            (rf"\hypertarget{{evidence}}{{{words.evidence}}}", self._deferred),
            (words.symbols, symbols),
            (words.key, key),
        )
        return "\n\n".join(
            "\n".join([rf"\section*{{{title}}}", r"{\small\setlength{\parskip}{0.2em}", *lines, "}"])
            for title, lines in sections
            if lines
        )

    def nodes(self, nodes: Iterable[o.Node], depth: int) -> str:
        return "\n\n".join(filter(None, (self._node(node, depth) for node in nodes)))

    def _node(self, node: o.Node, depth: int) -> str:
        match node:
            case o.Paragraph(line) if o.is_pictures(line):
                return rf"{{\centering {_line(line)}\par}}"
            case o.Paragraph(line):
                return _line(line) + self._evidence(o.steps_in(line))
            case o.Title(level, line):
                return f"{_HEADINGS[min(max(level, 1), 4) - 1]}{{{_line(line)}}}" + self._evidence(o.steps_in(line))
            case o.Display(_, rows):
                lefts = r" \\ ".join("{" + _terms(row.left) + "}" for row in rows if row.left)
                lines = [rf"\begin{{rows}}{{{lefts}}}", *map(self._row, rows), r"\end{rows}"]
                return "\n".join(lines) + self._evidence(node.steps)
            case o.Items(start, items, style):
                labels = (
                    r"\textbullet" if start is None else f"{o.numeral(start + at, style)}." for at in range(len(items))
                )
                return self._list(zip(labels, items, strict=True), depth)
            case o.Quote(nodes):
                return self._list([("", nodes)], depth)
            case o.Reasoning(nodes):
                return (
                    f"\\begin{{argument}}{{{self._words.argument}}}\n{self.nodes(nodes, depth + 1)}\n\\end{{argument}}"
                )
            case o.Code(text):
                lines = [r"\mbox{}" + escape_text(line).replace(" ", "\\ ") + r"\par" for line in text.splitlines()]
                return "\n".join([r"\smallskip{\footnotesize\ttfamily\raggedright\parskip=0pt", *lines, "}"])
            case o.Table():
                return tables.write(node, _line) + self._evidence(node.steps)
            case o.Caption(line):
                return rf"{{\small\centering {_line(line)}\par}}\smallskip" + self._evidence(o.steps_in(line))
            case o.Box(kind):
                size = r"\footnotesize" if kind == "footnote" else ""
                return f"\\smallskip{{{size}\n{self.nodes(node.run_in(), depth)}\n\\par}}\\smallskip"
            case o.Separator():
                return r"\medskip\hrule\medskip"
            case o.Assumed():
                return self._node(assumption(node, self._words), depth)
            case o.Unread(source, steps):
                return self._node(o.Code(source), depth) + self._evidence(steps)
            case o.Placed(name, insert):
                return self._figure(name, insert) if isinstance(insert, o.Figure) else _note(insert)
            case _:
                assert_never(node)

    def _list(self, items: Iterable[tuple[str, tuple[o.Node, ...]]], depth: int) -> str:
        if depth >= MAX_LIST_DEPTH:
            return "\n\n".join(f"{label}\\ {self.nodes(nodes, depth)}" for label, nodes in items)
        lines = [rf"\item[{label}] {self.nodes(nodes, depth + 1)}" for label, nodes in items]
        return "\n".join([r"\begin{itemize}\setlength{\itemsep}{0pt}", *lines, r"\end{itemize}"]) if lines else ""

    def _row(self, row: o.Row) -> str:
        words, verdicts = self._words, []
        for each in row.steps:
            label = _verdict(o.tone_of(each.step), label_of(each.step, words))
            verdicts.append(rf"\judged{{{each.number}}}{{{label}}}")
        tag = rf"\quad\hspace*{{\fill}}\mbox{{{_line(line_of(row.tag))}}}" if row.tag else ""
        return rf"\row{{{_terms(row.left)}}}{{{_terms(row.right)}}}{{{tag}}}" + "{" + r" \\ ".join(verdicts) + "}"

    def _evidence(self, steps: o.Steps) -> str:
        """Mistakes are explained on the spot, and the other steps in the appendix."""
        here: list[str] = []
        for each in steps:
            target = here if each.step.verdict in o.MISTAKES else self._deferred
            target.append(self._account(account_of(each, self._result, self._words)))
        return "".join("\n\n" + account for account in here)

    def _account(self, account: Account) -> str:
        heading = (
            rf"\hypertarget{{step.{account.number}}}{{\aside{{[{account.number}]}}}} "
            rf"{_verdict(account.tone, self._words.verdicts[account.tone])} "
            rf"\aside{{{escape_text(account.place)}}}\quad"
        )
        entries = [rf"\entry{{{entry.label}}} " + r"\qquad ".join(map(_line, entry.lines)) for entry in account.entries]
        return "\n".join([rf"\begin{{evidence}}{{{heading}}}", _line(account.reason), *entries, r"\end{evidence}"])

    def _figure(self, name: str, figure: o.Figure) -> str:
        self._figures += 1
        file_name = o.side_file(self._stem, name, "pdf")
        self.side_files[file_name] = figure.pdf()
        return (
            rf"\medskip\begin{{minipage}}{{\linewidth}}\fitted{{\includegraphics{{{file_name}}}}}"
            rf"\small\textbf{{{self._words.names['figure']} {self._figures}.}} {_line(line_of(figure.caption))}"
            r"\end{minipage}\medskip"
        )


def _note(note: o.Note) -> str:
    title = _verdict(note.tone, note.title) if note.tone else rf"\aside{{{escape_text(note.title)}}}"
    lines = [rf"\item[\textbullet] {_line(line_of(line))}" for line in note.lines]
    start = r"\begin{list}{}{\small\leftmargin=3em\topsep=0.2em\itemsep=0pt\parsep=0pt}"
    return "\n".join([start, rf"\item[]\hspace*{{-1.5em}}{title}\nopagebreak", *lines, r"\end{list}"])
