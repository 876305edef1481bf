"""A checked document as HTML.

`render` is the whole report, and `fragment` the view in Jupyter. To build another page, put `summary`, `typeset`,
`typeset_document`, `sentence` and `badge` together with your own markup, and hand that to `page`. Each returns
HTML in which the author's text is already escaped.
"""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from importlib.resources import files

from derive.read.document import Document
from derive.render.evidence import Account, Outcome, Summary, line_of, summarise
from derive.render.html.body import BodyWriter, Locate, badge_html, line_html, readable
from derive.render.language import ReportWords, words_for
from derive.render.outline import TONES, Insert, Line, Maths, Text, Title, Tone
from derive.render.structure import Assignment, contents, outline
from derive.results import Result

SECTIONS_WORTH_LISTING = 5


def render(
    result: Result,
    *,
    lang: str = "en",
    inserts: Mapping[str, Insert] | None = None,
    assignment: Assignment | None = None,
) -> str:
    """One self-contained file. See `derive.render.structure.outline` for `inserts`."""
    words = words_for(lang)
    report, writer = contents(result, words, inserts, assignment), BodyWriter(result, words)
    statement = f"<section class=statement>{writer.nodes(report.statement)}</section>" if report.statement else ""
    body = writer.nodes(report.body)
    byline = "".join(f"<p class=byline>{line_html(line)}</p>" for line in report.byline)
    return page(
        readable(report.title),
        f"<header><h1>{line_html(report.title)}</h1>{byline}</header>"
        f"{statement}{_overview(report.summary, words, '')}"
        f"{_navigation(writer.titles, words.contents)}<article>{body}</article><footer>{words.credit}</footer>",
        lang=lang,
    )


def fragment(result: Result) -> str:
    """For a page that is not ours: every style applies inside one element, and ids differ between documents."""
    prefix = "d" + hashlib.sha256(result.document.text.encode(errors="replace")).hexdigest()[:8] + "-"
    body = summary(result, prefix=prefix) + typeset(result, prefix=prefix)
    return f'<style>{stylesheet()}</style><div class="derive embedded">{body}</div>'


def page(
    title: str,
    body: str,
    *,
    lang: str = "en",
    stylesheet_url: str | None = None,
    extra_css: str = "",
    has_forms: bool = False,
) -> str:
    """A whole page around `body`, which must be trusted HTML; `title` is plain text. It can run no script.

    The styles and the font (170 kB) are embedded. For many pages, save `stylesheet()` once beside them and pass its
    relative address as `stylesheet_url`. `extra_css` is trusted, and may use the colours that `report.css` names.
    """
    css = extra_css if stylesheet_url else stylesheet() + extra_css
    digest = b64encode(hashlib.sha256(css.encode()).digest()).decode()
    shared = " 'self' file:" if stylesheet_url else ""
    # math-core aligns the cells of a matrix by style attributes.
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'{shared}; style-src-attr 'unsafe-inline'; "
        f"font-src data:; img-src data:; base-uri 'none'; form-action '{'self' if has_forms else 'none'}'"
    )
    link = f'<link rel="stylesheet" href="{escape(stylesheet_url)}">\n' if stylesheet_url else ""
    return (
        f'<!doctype html>\n<html lang="{escape(lang)}" class="derive-page">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title>\n<link rel="icon" href="data:,">\n{link}<style>{css}</style>\n</head>\n'
        f'<body>\n<main class="derive">\n{body}\n</main>\n</body>\n</html>\n'
    )


@cache
def stylesheet() -> str:
    """All the CSS, with the maths font inside it."""
    assets = files(__name__)
    font = b64encode((assets / "stix-two-math.woff2").read_bytes()).decode()
    css = (assets / "report.css").read_text(encoding="utf-8")
    return css.replace("url(stix-two-math.woff2)", f"url(data:font/woff2;base64,{font})")


def typeset(result: Result, *, lang: str = "en", prefix: str = "", locate: Locate | None = None) -> str:
    """The document with its verdicts. The evidence for `result.steps[i]` has the id `{prefix}step-{i + 1}`.

    With `locate`, each formula and row has a `data-span` attribute: the two numbers that it gives for its source.
    """
    words = words_for(lang)
    return f"<article>{BodyWriter(result, words, prefix, locate).nodes(outline(result, words))}</article>"


def typeset_document(document: Document, *, lang: str = "en", prefix: str = "") -> str:
    """A document that was not checked, such as the statement of an exercise."""
    return typeset(Result(document, ()), lang=lang, prefix=prefix)


def sentence(text: str) -> str:
    """Untrusted text in which LaTeX stands between dollars. `language.translated` puts a step's reason in French."""
    return line_html(line_of(text))


def badge(verdict: Tone, label: str) -> str:
    """Plain text under the sign and the colour of a verdict."""
    return badge_html(verdict, label)


def summary(result: Result, *, lang: str = "en", prefix: str = "", outcome: Outcome | None = None) -> str:
    """The outcome, the counts, and a link to each finding in `typeset` with the same `prefix`."""
    words = words_for(lang)
    return _overview(summarise(result, words, outcome), words, prefix)


def _overview(overview: Summary, words: ReportWords, prefix: str) -> str:
    outcome = overview.outcome
    remarks = "".join(f"<p class=remark>{sentence(remark)}</p>" for remark in outcome.remarks)
    counts = "".join(badge(tone, label) for tone, label in overview.counts)
    findings = _findings(overview.listed, words, prefix)
    if rest := overview.folded:
        findings += (
            f"<details class=more><summary>{words.more.format(len(rest))}</summary>"
            f"{_findings(rest, words, prefix)}</details>"
        )
    key = "".join(f"<dt>{badge(each, words.verdicts[each])}</dt><dd>{words.meanings[each]}</dd>" for each in TONES)
    symbols = "".join(f"<dt>{line_html((name,))}</dt><dd>{line_html(sense)}</dd>" for name, sense in overview.symbols)
    notes = "".join(
        f"<details class={name}><summary>{title}</summary><dl>{entries}</dl></details>"
        for name, title, entries in (("symbols", words.symbols, symbols), ("key", words.key, key))
        if entries
    )
    return (
        f'<section class="overview {outcome.tone}" aria-label="{words.summary}">'
        f"<p class=headline>{badge(outcome.tone, outcome.headline)}</p>{remarks}<p class=counts>{counts}</p>"
        f"{findings}<div class=asides>{notes}</div></section>\n"
    )


def _findings(findings: Sequence[Account], words: ReportWords, prefix: str) -> str:
    items = "".join(
        f'<li><a href="#{prefix}step-{each.number}" data-step="{each.number}">'
        f"{badge(each.tone, words.verdicts[each.tone])}<span class=place>{escape(each.place)}</span>"
        f"<span>{line_html(each.reason)}</span></a></li>"
        for each in findings
    )
    return f"<ul class=findings>{items}</ul>" if items else ""


def _unlinked(line: Line) -> Line:
    """Without links, anchors, pictures and verdicts."""
    return tuple(
        Maths(item.latex) if isinstance(item, Maths) else Text(item.text, item.styles)
        for item in line
        if isinstance(item, Maths | Text)
    )


def _navigation(titles: list[tuple[str, Title]], label: str) -> str:
    top = min((title.level for _, title in titles), default=0)
    links = [
        f'<li><a href="#{at}">{line_html(_unlinked(title.line))}</a></li>' for at, title in titles if title.level == top
    ]
    if len(links) < SECTIONS_WORTH_LISTING:
        return ""
    return f'<nav aria-label="{label}"><b>{label}</b><ul>{"".join(links)}</ul></nav>\n'
