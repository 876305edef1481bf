"""A student's feedback: the mark, the reason for each deduction, and the work with its evidence."""

from html import escape
from urllib.parse import quote

from derive.grade.marks.breakdown import TONES
from derive.grade.marks.register import Register, RegisterRow
from derive.grade.phrases import number, phrase
from derive.render import html
from derive.render.language import words_for
from derive.text import printable, unmarked

CSS = """
.derive .marks { width: 100%; margin: 0.6em 0; }
.derive .marks td { vertical-align: baseline; overflow-wrap: anywhere; }
.derive .marks :is(td, th):last-child { text-align: right; white-space: nowrap; }
.derive .marks .badge { white-space: nowrap; }
.derive .score { float: right; font: 650 1em var(--sans); }
.derive .comment { white-space: pre-line; }
.derive .queue > li { margin-bottom: 0.8em; overflow-wrap: anywhere; }
.derive .queue summary { color: var(--faint); font: 0.85em var(--sans); cursor: pointer; }
.derive .queue p { margin: 0.25em 0; }
.derive .marks.all td { overflow-wrap: break-word; }
.derive .marks .parts { white-space: nowrap; }
.derive .settle { display: flex; flex-wrap: wrap; gap: 0.5em; align-items: end; margin: 0.5em 0; text-align: left; }
.derive .settle label { display: grid; color: var(--faint); font: 0.8em var(--sans); }
.derive .settle .wide { flex: 1 1 16em; }
.derive .settle :is(input, textarea, button) { padding: 0.3em 0.5em; font: 0.9rem var(--sans); }
.derive .settle input { width: 7em; }
.derive .finding { margin: 1em 0; }
.derive .finding img { display: block; max-width: 100%; margin: 0.3em 0; border: 1px solid var(--faint); }
"""


def plain(text: str) -> str:
    """Untrusted text, such as a name, as HTML."""
    return escape(printable(text))


def outcome_badge(row: RegisterRow, lang: str) -> str:
    """The outcome as HTML, or "marked by hand" for an override that names none."""
    if row.override and not row.override.outcome:
        return html.badge("given", phrase("by hand", lang))
    return html.badge(TONES[row.outcome], phrase(row.outcome, lang))


def file_links(row: RegisterRow, start: str = "") -> str:
    """Links to the copies of the student's own files. `start` leads from the page to the results' folder."""
    links = (f'<a href="{start}{quote(copy)}">{plain(name)}</a>' for name, copy in row.files.items())
    return ", ".join(links) or plain(row.path)


def page(register: Register, row: RegisterRow) -> str:
    exercise, lang, mark = register.exercise, register.lang, row.mark
    tone = "given" if row.override else TONES[row.outcome]
    work = f"<h2>{phrase('the work', lang)}</h2>{mark.typeset}" if mark.typeset else ""
    if row.override:
        lines = f"<p>{phrase('by teacher', lang)}</p><p class=comment>{html.sentence(row.override.comment)}</p>"
        is_shown = mark.typeset and not mark.findings  # what may be our misreading is for the teacher alone
        evidence = f"<h2>{phrase('automatic', lang)}</h2>{mark.typeset}" if is_shown else ""
    else:
        lines = f"<p>{html.sentence(mark.summary[0])}</p>" + "".join(f"<p>{plain(each)}</p>" for each in mark.doubts)
        lines += f"<p>{file_links(row, '../')}</p>" if row.outcome == "review" else ""
        evidence = mark.breakdown + mark.findings + work
    body = (
        f"<header><h1>{plain(exercise.title)}</h1><p>{plain(row.sender.name)}</p></header>"
        f'<section class="overview {tone}"><p class=headline><span class=score>{_score(register, row)}</span>'
        f"{outcome_badge(row, lang)}</p>{lines}</section>{evidence}{footer(register)}"
    )
    return html.page(f"{exercise.title}: {printable(row.sender.name)}", body, lang=lang, extra_css=CSS)


def text_lines(register: Register, row: RegisterRow) -> list[str]:
    """The feedback as plain text, for where a page cannot be sent."""
    lang, words = register.lang, words_for(register.lang)
    lines = [register.exercise.title, row.sender.name, _score(register, row), ""]
    if row.override:
        lines += [phrase("by teacher", lang), *row.override.comment.splitlines()]
    else:
        lines += map(unmarked, row.mark.summary)
        for fault in row.mark.faults:
            lines += ["", f"{words.line.format(fault.line)}{words.colon} {fault.source}", unmarked(fault.reason)]
            lines += fault.advice
    return [printable(line) for each in lines for line in each.split("\n")]


def _score(register: Register, row: RegisterRow) -> str:
    lang = register.lang
    return "" if row.score is None else f"{number(row.score, lang)} / {number(register.exercise.max_score, lang)}"


def footer(register: Register) -> str:
    record = phrase("record", register.lang, register.version, register.exercise.digest)
    return f"<footer>{words_for(register.lang).credit} {record}</footer>"
