"""Writes the nodes of an outline as HTML."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from html import escape
from types import MappingProxyType
from typing import assert_never

from derive.read.document import Span
from derive.render import outline as o
from derive.render.evidence import Account, account_of, assumption, label_of, line_of
from derive.render.language import SIGNS, ReportWords
from derive.render.maths.mathml import to_characters, to_mathml
from derive.render.maths.rows import terms_of
from derive.results import Result

Locate = Callable[[Span], tuple[int, int]]

_LAST_TERM_AND_STOP = re.compile(r"<math>(?:[^<]++|<(?!/math>))*+</math>\xa0?[.,;:)]+")
_TAGS = MappingProxyType(
    {
        "code": "code",
        "emphasis": "em",
        "strong": "strong",
        "struck": "s",
        "underlined": "u",
        "superscript": "sup",
        "subscript": "sub",
        "absent": "small",
    }
)
_MEDIA_TYPES = MappingProxyType({"png": "image/png", "jpg": "image/jpeg", "svg": "image/svg+xml"})


def badge_html(verdict: o.Tone, label: str) -> str:
    return f'<span class="badge {verdict}"><i aria-hidden=true>{SIGNS[verdict]}</i>{escape(label)}</span>'


def line_html(line: o.Line, locate: Locate | None = None) -> str:
    html = "".join(_inline(item, locate) for item in line)
    # A browser would start a line with the comma that follows a formula.
    return _LAST_TERM_AND_STOP.sub(r"<span class=whole>\g<0></span>", html)


def _span_attribute(span: Span | None, locate: Locate | None) -> str:
    return ' data-span="{} {}"'.format(*locate(span)) if span and locate else ""


def _inline(item: o.Inline, locate: Locate | None) -> str:
    match item:
        case o.Text(text, styles, link):
            html = escape(text)
            for tag in (tag for style, tag in _TAGS.items() if style in styles):
                html = f"<{tag}>{html}</{tag}>"
            if link is None:
                return html
            return f'<a href="{escape(link)}"{"" if link.startswith("#") else " rel=noreferrer"}>{html}</a>'
        case o.Anchor(name):
            return f'<a id="{name}"></a>'
        case o.Picture(image, description, share):
            width = f"{share:.0%}" if share else f"{image.points:.0f}pt" if image.points else "auto"
            return f'<img class=picture alt="{escape(description)}" style="width:{width}" src="{_data_url(image)}">'
        case o.Maths(latex, steps, span):
            html = _terms(terms_of(latex), large=False)
            if attribute := _span_attribute(span, locate):
                html = f"<span{attribute}></span>{html}"
            if not steps or (verdict := o.gravest(steps)) == "given":
                return html
            return f'<span class="judged {verdict}">{html}<sup aria-hidden=true>{SIGNS[verdict]}</sup></span>'
        case o.LineBreak():
            return "<br>"
        case o.Switch():
            return ""
        case _:
            assert_never(item)


def _data_url(image: o.Image) -> str:
    return f"data:{_MEDIA_TYPES[image.extension]};base64,{b64encode(image.content).decode()}"


def readable(line: o.Line) -> str:
    """Plain text, for places that take no markup, such as a window's title."""
    parts = (o.Text(to_characters(item.latex)) if isinstance(item, o.Maths) else item for item in line)
    return o.plain_text(tuple(o.Text(" ") if isinstance(item, o.LineBreak) else item for item in parts))


def _terms(terms: Iterable[o.Segment], *, large: bool) -> str:
    written = []
    for term in terms:
        html = (
            to_mathml(term.latex, large=large) or f"<code class=source>{escape(term.latex.removeprefix('{}'))}</code>"
        )
        written.append(f"<mark>{html}</mark>" if term.faulty else html)
    return "".join(written)


class BodyWriter:
    """Writes nodes as HTML. Afterwards, `titles` holds the id of every heading written."""

    def __init__(self, result: Result, words: ReportWords, prefix: str = "", locate: Locate | None = None) -> None:
        self._result, self._words, self._prefix, self._locate = result, words, prefix, locate
        self._figures = 0
        self.titles: list[tuple[str, o.Title]] = []

    def nodes(self, nodes: Iterable[o.Node]) -> str:
        return "\n".join(map(self._node, nodes))

    def _node(self, node: o.Node) -> str:
        match node:
            case o.Paragraph(line):
                html, steps = line_html(line, self._locate), o.steps_in(line)
                if all(isinstance(item, o.Anchor) for item in line):
                    return html
                return (
                    self._beside(f"<p{' class=pictures' * o.is_pictures(line)}>{html}</p>", steps)
                    if html.strip() or steps
                    else ""
                )
            case o.Title(level, line):
                anchor, tag = f"{self._prefix}section-{len(self.titles) + 1}", f"h{min(max(level, 2), 6)}"
                self.titles.append((anchor, node))
                return self._beside(
                    f'<{tag} id="{anchor}"{" class=top" * (level == 1)}>{line_html(line)}</{tag}>', o.steps_in(line)
                )
            case o.Display(_, rows):
                return f"<div class=display>{''.join(map(self._row, rows))}</div>"
            case o.Items(start, items, style):
                body = "".join(f"<li>{self.nodes(item)}</li>" for item in items)
                return (
                    f"<ul>{body}</ul>"
                    if start is None
                    else f"<ol start={start}{f' type={style}' * (style != '1')}>{body}</ol>"
                )
            case o.Quote(nodes):
                return f"<blockquote>{self.nodes(nodes)}</blockquote>"
            case o.Reasoning(nodes):
                return f"<div class=argument><p class=label>{self._words.argument}</p>{self.nodes(nodes)}</div>"
            case o.Code(text):
                return f"<pre><code>{escape(text)}</code></pre>"
            case o.Table():
                return self._beside(_table(node), node.steps)
            case o.Caption(line):
                return self._beside(f"<p class=caption>{line_html(line, self._locate)}</p>", o.steps_in(line))
            case o.Box(kind):
                return f'<div class="box box-{kind}">{self.nodes(node.run_in())}</div>'
            case o.Separator():
                return "<hr>"
            case o.Assumed():
                return self._node(assumption(node, self._words))
            case o.Unread(source, steps):
                return self._beside(self._node(o.Code(source)), steps)
            case o.Placed(_, insert):
                return self._figure(insert) if isinstance(insert, o.Figure) else _note(insert)
            case _:
                assert_never(node)

    def _beside(self, html: str, steps: o.Steps) -> str:
        return f'<div class="prose {o.gravest(steps)}">{html}{self._verdicts(steps)}</div>' if steps else html

    def _row(self, row: o.Row) -> str:
        tag = f"<span class=tag>{line_html(line_of(row.tag))}</span>" if row.tag else ""
        return (
            f'<div class="row {o.gravest(row.steps) if row.steps else ""}"{_span_attribute(row.span, self._locate)}>'
            "<div class=formula>"
            f"<span class=left>{_terms(row.left, large=True)}</span>"
            f"<span class=right>{_terms(row.right, large=True)}</span></div>{tag}{self._verdicts(row.steps)}</div>"
        )

    def _verdicts(self, steps: o.Steps) -> str:
        """A badge in the margin, which opens the evidence. Mistakes start open, so that they print."""
        if not steps:
            return ""
        words, verdict = self._words, o.gravest(steps)
        shown = next(each.step for each in steps if o.tone_of(each.step) == verdict)
        label = label_of(shown, words) + (f" +{len(steps) - 1}" if len(steps) > 1 else "")
        accounts = "".join(self._account(account_of(each, self._result, words)) for each in steps)
        return (
            f"<details class=verdicts{' open' if verdict in o.MISTAKES else ''}>"
            f"<summary>{badge_html(verdict, label)}</summary>{accounts}</details>"
        )

    def _account(self, account: Account) -> str:
        entries = "".join(
            f"<dt>{entry.label}</dt><dd>{''.join(f'<span>{line_html(line)}</span>' for line in entry.lines)}</dd>"
            for entry in account.entries
        )
        return (
            f'<div class="evidence {account.tone}" id="{self._prefix}step-{account.number}" '
            f'data-step="{account.number}"><p><b>{self._words.verdicts[account.tone]}</b> '
            f"<span class=place>{escape(account.place)}</span> {line_html(account.reason)}</p>"
            f"{f'<dl>{entries}</dl>' if entries else ''}</div>"
        )

    def _figure(self, figure: o.Figure) -> str:
        self._figures += 1
        caption, label = line_of(figure.caption), f"{self._words.names['figure']} {self._figures}."
        # As an image, a drawing keeps its ids and styles to itself.
        return (
            f'<figure><img alt="{escape(readable(caption))}" '
            f'src="{_data_url(o.Image("svg", figure.svg()))}">'
            f"<figcaption><b>{label}</b> {line_html(caption)}</figcaption></figure>"
        )


def _table(table: o.Table) -> str:
    def cell_html(cell: o.Cell, tag: str) -> str:
        span = f" colspan={cell.columns}" * (cell.columns > 1)
        alignment = f" class=to-{cell.alignment}" * (cell.alignment != "left")
        return f"<{tag}{span}{alignment}>{line_html(cell.line)}</{tag}>"

    rows = (
        "".join(cell_html(cell, "th" if table.has_header and not at else "td") for cell in row)
        for at, row in enumerate(table.rows)
    )
    return f"<div class=table><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></div>"


def _note(note: o.Note) -> str:
    title = badge_html(note.tone, note.title) if note.tone else escape(note.title)
    lines = "".join(f"<li>{line_html(line_of(line))}</li>" for line in note.lines)
    return f"<aside class=note><p class=label>{title}</p><ul>{lines}</ul></aside>"
