"""The evidence for a mark, as HTML. It is made where the work is checked, since only there is the work at hand."""

from base64 import b64encode
from html import escape

from derive.grade.misreading import place_of, suspicion, unverified
from derive.grade.phrases import number, phrase
from derive.grade.scoring.assessment import Assessment
from derive.read.transcript import Transcript
from derive.render import html
from derive.render.language import translated, words_for
from derive.results import Verdict

_MOST_FINDINGS = 20
TONES: dict[str, Verdict] = {
    "correct": "proved",
    "reached": "proved",
    "mistake": "wrong",
    "carried": "slip",
    "incomplete": "slip",
    "answer-only": "slip",
    "asserted": "slip",
    "begun": "slip",
    "missed": "wrong",
    "review": "unchecked",
    "thin": "unchecked",
    "unrecognised": "unchecked",
}


def breakdown(found: Assessment, lang: str) -> str:
    """A table of the marks of each part, each followed by its deductions with links to their steps."""
    words, is_scored = words_for(lang), found.score is not None
    rows = []
    for at, goal in enumerate(found.goals):
        earned = f"{number(goal.earned or 0, lang)} / {number(goal.points, lang)}" if is_scored else ""
        rows.append(
            (html.badge(TONES[goal.stage], ""), f"{html.sentence(goal.task)} {html.sentence(goal.remark)}", earned)
        )
        for deduction in (each for each in found.deductions if each.goal == at):
            step = found.result.steps[deduction.step]
            link = f'<a href="#step-{deduction.step + 1}">{words.line.format(step.line)}</a>{words.colon} '
            cost = f" ({phrase('costs', lang, number(deduction.cost, lang))})" if is_scored and deduction.cost else ""
            rows.append((html.badge("wrong", ""), link + html.sentence(translated(step.reason, lang)) + cost, ""))
    table = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table class=marks>{table}</table>"


def findings(found: Assessment, document: Transcript, data: bytes, lang: str) -> str:
    """The first steps that were not verified, each with our reading of it and, from a PDF, a picture of its place.

    `data` is the file that `document` was read from. The result is never empty.
    """
    steps, words = unverified(found), words_for(lang)
    shown = {step.span: document.region(step.span) for step in steps[:_MOST_FINDINGS]}
    pictures = {}
    if any(shown.values()):
        from derive.read.pdf.pictures import pictures_of  # PDFium is slow to import

        pictures = pictures_of(data, [region for region in shown.values() if region])
    items = [f"<p>{phrase('all hold', lang)}</p>"] * (not steps)
    for step in steps[:_MOST_FINDINGS]:
        place, region = place_of(step.span, document, lang), shown[step.span]
        png = b64encode(pictures[region]).decode() if region in pictures else ""
        picture = f'<img alt="{escape(place)}" src="data:image/png;base64,{png}">' if png else ""
        reading = (
            f"<p>{phrase('read as', lang)}{words.colon} {html.sentence(f'${step.reading}$')}</p>"
            if step.reading
            else ""
        )
        items.append(
            f"<div class=finding><p>{html.badge(step.verdict, suspicion(step, lang))} <span class=place>{place}</span>"
            f"</p>{picture}{reading}<p>{html.sentence(translated(step.reason, lang))}</p></div>"
        )
    items += [f"<p>{phrase('more', lang, len(steps) - _MOST_FINDINGS)}</p>"] * (len(steps) > _MOST_FINDINGS)
    return "".join(items)
