"""The teacher's page: what needs a person, what went wrong most often, and every mark."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from statistics import mean, median
from typing import get_args
from urllib.parse import quote

from derive.grade.marks.breakdown import TONES
from derive.grade.marks.register import Register, RegisterRow
from derive.grade.output.feedback import CSS, file_links, footer, outcome_badge, plain
from derive.grade.phrases import number, phrase
from derive.grade.scoring.assessment import Outcome
from derive.render import html
from derive.render.language import words_for

_FIRST_REASONS = 5
_FIRST_NAMES = 12
# Ways of typing the same formula, and what each is reduced to. A line's number is no part of a mistake either.
_SPELLINGS = (
    (
        r"\\(?:math(?:bf|sf|rm|it)|boldsymbol|bm|vec|text(?:rm)?|operatorname|left|right|[bB]igg?[lr]?|cdot)(?![a-z])",
        "",
    ),
    (r"\b(line|ligne)\s\d+", r"\1"),
    (r"\\[,;:! ]|[{}\s]", ""),
    (r"\^(?:\\top|\\intercal|\\prime|t)|'", "^T"),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\[lr]?Vert", r"\\|"),
    (r"\\wide(?=hat|tilde)", r"\\"),
    (r"\\ln", r"\\log"),
)


def class_page(register: Register, *, with_forms: bool = False) -> str:
    """With `with_forms`, the page is for `derive review`, and each mark has a form that posts to `settle`."""
    lang = register.lang
    sections = (
        ("queue", "".join(_queued(register, row, with_forms) for row in register.rows if row.outcome == "review")),
        ("notes", "".join(f"<li>{plain(note)}</li>" for note in register.notes)),
        ("commonest", _mistakes(register)),
        ("shortfalls", _shortfalls(register)),
    )
    body = "".join(f"<h2>{phrase(key, lang)}</h2><ul class=queue>{items}</ul>" for key, items in sections if items)
    how = "" if with_forms else f"<p>{phrase('how to settle', lang)} <code>derive review .</code></p>"
    paper = f"<h2>{phrase('add paper', lang)}</h2>{_form(register, None)}" if with_forms else ""
    return html.page(
        register.exercise.title,
        f"<header><h1>{plain(register.exercise.title)}</h1></header>{_overview(register)}{how}{body}"
        f"<h2>{phrase('all marks', lang)}</h2>{_table(register, with_forms)}{paper}{footer(register)}",
        lang=lang,
        extra_css=CSS,
        has_forms=with_forms,
    )


def _link(row: RegisterRow) -> str:
    return f'<a href="feedback/{quote(row.page)}">{plain(row.sender.name)}</a>'


def _overview(register: Register) -> str:
    lang, counts = register.lang, Counter(row.outcome for row in register.rows if not row.override)
    scores = [row.score for row in register.rows if row.score is not None]
    badges = "".join(
        html.badge(TONES[each], f"{counts[each]} {phrase(each, lang)}") for each in get_args(Outcome) if counts[each]
    )
    if by_hand := len(register.rows) - counts.total():
        badges += html.badge("given", f"{by_hand} {phrase('by hand', lang)}")
    figures = (mean(scores), median(scores), register.exercise.max_score) if scores else ()
    average = f"<p>{phrase('average', lang, *(number(each, lang) for each in figures))}</p>" if scores else ""
    tone = TONES["review" if counts["review"] else "correct"]
    headline = html.badge(tone, phrase("marked", lang, len(scores), len(register.rows)))
    body = f"<p class=headline>{headline}</p><p class=counts>{badges}</p>{average}"
    return f'<section class="overview {tone}">{body}</section>'


def _queued(register: Register, row: RegisterRow, with_forms: bool) -> str:
    lang = register.lang
    parts = " · ".join(f"{phrase('part', lang, at)}, {points}" for at, points in enumerate(_points(row, lang), 1))
    earned = f"<p class=place>{phrase('so far', lang)} {parts}</p>" if parts else ""
    findings = _folded(phrase("findings", lang), row.mark.findings) if row.mark.findings else ""
    settle = _form(register, row) if with_forms else _folded(phrase("to copy", lang), _entry(row))
    return (
        f"<li><b>{_link(row)}</b> <span class=place>{file_links(row)}</span>"
        f"<p>{plain(' '.join(row.mark.doubts))}</p>{earned}{findings}{settle}</li>"
    )


def _points(row: RegisterRow, lang: str) -> list[str]:
    """What each goal has earned, out of its points."""
    return [
        f"{'?' if goal.earned is None else number(goal.earned, lang)}/{number(goal.points, lang)}"
        for goal in row.mark.goals
    ]


def _entry(row: RegisterRow) -> str:
    """The comment is in TOML's triple single quotes, which keep backslashes and apostrophes as they are."""
    work = f"work = '{row.mark.work}'\n" if row.mark.work else ""
    entry = f"[[override]]\nid = {json.dumps(row.sender.id, ensure_ascii=False)}\n{work}score = \ncomment = '''\n'''"
    return f"<pre><code>{escape(entry, quote=False)}</code></pre>"


def _form(register: Register, row: RegisterRow | None) -> str:
    """Without a row, the form also asks whose mark it is."""
    lang, most = register.lang, number(register.exercise.max_score)
    who = f"<label>{phrase('id', lang)}<input name=id required></label>"
    if row:
        who = f'<input type=hidden name=id value="{escape(row.sender.id)}">'
        who += f'<input type=hidden name=work value="{escape(row.mark.work)}">'
    score = "" if row is None or row.score is None else number(row.score)
    override = row and row.override
    undo = f"<button name=undo value=1 formnovalidate>{phrase('undo', lang)}</button>" if override else ""
    return (
        f"<form class=settle method=post action=settle>{who}<label>{phrase('score', lang)} / {most}"
        f'<input name=score type=number min=0 max={most} step=any required value="{score}"></label>'
        f"<label class=wide>{phrase('comment', lang)}<textarea name=comment rows=1>"
        f"{escape(override.comment) if override else ''}</textarea></label>"
        f"<button>{phrase('save', lang)}</button>{undo}</form>"
    )


def _folded(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>{content}</details>"


def _grouped(pairs: Iterable[tuple[str, RegisterRow]]) -> list[tuple[str, list[RegisterRow]]]:
    """The students under each heading, each once, and the commonest heading first.

    Headings that differ only in spelling are one, which is shown as it was first met.
    """
    groups: dict[str, dict[str, RegisterRow]] = defaultdict(dict)
    headings: dict[str, str] = {}
    for heading, row in pairs:
        groups[headings.setdefault(_respelled(heading), heading)][row.page] = row
    return sorted(((heading, list(rows.values())) for heading, rows in groups.items()), key=lambda each: -len(each[1]))


def _respelled(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _names(rows: Sequence[RegisterRow], lang: str) -> str:
    first, rest = (", ".join(map(_link, each)) for each in (rows[:_FIRST_NAMES], rows[_FIRST_NAMES:]))
    more = _folded(phrase("more", lang, len(rows) - _FIRST_NAMES), rest) if rest else ""
    return f"<span class=place>{len(rows)}</span> {first}{more}"


def _mistakes(register: Register) -> str:
    lang = register.lang
    kinds: Mapping[str, str] = {str(kind): name for kind, name in words_for(lang).mistakes.items()}
    faults = [(fault, row) for row in register.rows for fault in row.mark.faults]
    items = []
    for kind, rows in _grouped((fault.kind, row) for fault, row in faults):
        reasons = _grouped((fault.reason, row) for fault, row in faults if fault.kind == kind)
        listed = [f"<li>{html.sentence(reason)} {_names(each, lang)}</li>" for reason, each in reasons]
        rest = listed[_FIRST_REASONS:]
        more = _folded(phrase("more", lang, len(rest)), f"<ul>{''.join(rest)}</ul>") if rest else ""
        title = kinds.get(kind) or phrase("other mistake", lang)
        items.append(
            f"<li><b>{title[0].upper()}{title[1:]}</b> <span class=place>{len(rows)}</span>"
            f"<ul>{''.join(listed[:_FIRST_REASONS])}</ul>{more}</li>"
        )
    return "".join(items)


def _shortfalls(register: Register) -> str:
    lang = register.lang
    short = (
        (f"{goal.task} {phrase('class ' + goal.stage, lang)}", row)
        for row in register.rows
        for goal in row.mark.goals
        if goal.stage in ("asserted", "begun", "missed") and row.mark.outcome != "review" and not row.override
    )
    return "".join(f"<li>{html.sentence(heading)} {_names(rows, lang)}</li>" for heading, rows in _grouped(short))


def _table(register: Register, with_forms: bool) -> str:
    lang, rows = register.lang, []
    has_parts = any(len(row.mark.goals) > 1 for row in register.rows)
    titles = [phrase("student", lang), phrase("id", lang), phrase("files", lang), phrase("outcome", lang)]
    titles += [*[phrase("parts", lang)] * has_parts, phrase("score", lang)]
    for row in register.rows:
        late = f" <span class=place>{phrase('late', lang)}</span>" * row.sender.is_late
        parts = "" if row.override else f"<span class=parts>{' · '.join(_points(row, lang))}</span>"
        cells = [_link(row), plain(row.sender.id), file_links(row), outcome_badge(row, lang) + late]
        cells += [*[parts] * has_parts, "" if row.score is None else number(row.score, lang)]
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
        if with_forms and row.outcome != "review":
            change = _folded(f"{phrase('change', lang)} {plain(row.sender.name)}", _form(register, row))
            rows.append(f"<tr class=queue><td colspan={len(cells)}>{change}</td></tr>")
    header = "".join(f"<th>{title}</th>" for title in titles)
    return f'<div class=table><table class="marks all"><tr>{header}</tr>{"".join(rows)}</table></div>'
