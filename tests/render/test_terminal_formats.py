"""The three formats of `derive check`, on results built by hand."""

import json

import pytest

from derive.read import read_text
from derive.read.document import Span
from derive.render.diagnostics import github, json_format, terminal
from derive.render.diagnostics.terminal import Style
from derive.results import Counterexample, CrossCheck, Repair, Result, Step, SymbolInfo


def result_of(text, marked, *, path="a.md", verdict="wrong", reason="it differs", fix=None, **fields):
    document = read_text(text, path=path)
    start = document.text.index(marked)
    span = Span(start, start + len(marked))
    place = document.place(start)
    repair = None if fix is None else Repair(span, fix)
    where = (path, place.cell, place.line, document.place(span.end).line, span, marked)
    step = Step(*where, "link", verdict, reason, fault=span, repair=repair, **fields)
    return Result(document, (step,), (SymbolInfo("a", "a vector of size $n$"),))


def sign_mistake(path="a.md"):
    example = Counterexample({"a": (("1",), ("0",)), "b": (("2",),)}, (("-1",),), (("1", "2"), ("3", "4")))
    reason = "the term $b$ has the wrong sign"
    text = "So\n$$-(a+b) = -a + b$$"
    return result_of(text, "+ b", path=path, reason=reason, mistake="sign", fix="- b", counterexample=example)


def underlined(output):
    """The source line and its underline, without their margin."""
    source, carets = [line.partition("| ")[2] for line in output.splitlines() if "| " in line][:2]
    return source, carets


def test_a_wrong_step_shows_place_text_evidence_and_fix():
    assert terminal.render(sign_mistake(), Style()).splitlines() == [
        "error[sign]: the term `b` has the wrong sign",
        " --> a.md:2:15",
        "  |",
        "2 | $$-(a+b) = -a + b$$",
        "  |               ^^^",
        "  = with: a = [1; 0], b = 2",
        "  = left side: -1",
        "  = right side: [1, 2; 3, 4]",
        "  = fix: write `- b` in place of `+ b`",
        "",
        "a.md: 1 wrong",
    ]


def test_true_steps_are_quiet_unless_verbose():
    checks = (CrossCheck("JAX", True, "to 1e-15"),)
    result = result_of(
        "$a = a$", "= a", verdict="proved", reading="a = a", assumes=("$a$ is real",), rules=("x",), cross_checks=checks
    )
    assert terminal.render(result, Style()) == "a.md: 1 proved"
    verbose = terminal.render(result, Style(verbose=True))
    for line in ("a  a vector of size `n`", "read as: a = a", "assuming: `a` is real", "rules: x", "JAX: agrees"):
        assert line in verbose


def test_a_carried_mistake_is_one_line():
    output = terminal.render(result_of("$a = a$", "= a", verdict="proved", follows=7), Style())
    assert output.splitlines()[:2] == [
        "note[follows]: a.md:1:4: this step is right in itself, but carries the mistake of line 7",
        "",
    ]


def test_an_unchecked_step_keeps_its_hint_and_its_lone_dollars():
    result = result_of("$a = b", "$a", verdict="unchecked", reason="this $ is never closed by $", hint="say $a$")
    for style in (Style(), Style(verbose=True)):
        output = terminal.render(result, style)
        assert " this $ is never closed by $\n" in output and "= help: say `a`" in output


def test_a_long_line_is_windowed_on_the_fault():
    text = f"${'a + ' * 200}FAULT{' + c' * 200}$"
    source, carets = underlined(terminal.render(result_of(text, "FAULT"), Style(width=80)))
    assert source.startswith("...") and source.endswith("...") and len(source) <= 76
    assert source[carets.index("^") : len(carets)] == "FAULT"


def test_a_long_fault_keeps_both_ends():
    fault = f"START{' + a' * 200}END"
    source, carets = underlined(terminal.render(result_of(f"${fault}$", fault), Style(width=80)))
    shown = source[carets.index("^") : len(carets)]
    assert shown.startswith("START") and shown.endswith("END") and "..." in shown and len(source) <= 76


def test_a_tall_fault_keeps_both_ends():
    fault = "\n".join(f"+ x{row}" for row in range(20))
    output = terminal.render(result_of(f"$${fault}$$", fault), Style())
    assert " 1 | $$+ x0" in output and "20 | + x19$$" in output and "x9" not in output


def test_wide_characters_tabs_and_accents_keep_the_underline_aligned():
    _, carets = underlined(terminal.render(result_of("因此\t$x\u0302 = 乙$", "乙"), Style()))
    assert carets == " " * (4 + 4 + 5) + "^^"


def test_colour_is_optional():
    assert "\x1b[31m" in terminal.render(sign_mistake(), Style(colour=True))


@pytest.mark.parametrize("unsafe", ["\x1b", "\x07", "\x9b", "\u202e", "\u2066", "\x7f", "\u2028"])
def test_control_characters_are_never_echoed(unsafe):
    fields = dict.fromkeys(("reason", "hint", "fix", "reading"), f"x{unsafe}")
    result = result_of(f"{unsafe} $a = b{unsafe}c$", f"b{unsafe}c", path=f"{unsafe}.md", **fields)
    for output in (
        terminal.render(result, Style(verbose=True)),
        terminal.render_error(unsafe, unsafe, Style()),
        github.render(result),
        github.render_error(unsafe, unsafe),
        json_format.render(result),
    ):
        assert unsafe not in output and ("\N{REPLACEMENT CHARACTER}" in output or f"\\u{ord(unsafe):04x}" in output)


def test_json():
    entries = [json_format.render(sign_mistake()), json_format.render_error("b.md", "empty")]
    good, bad = json.loads(json_format.combine(entries))["documents"]
    assert bad == {"path": "b.md", "error": "empty", "steps": []}
    assert (good["path"], good["error"]) == ("a.md", None)
    assert good["steps"] == [
        {
            "path": "a.md",
            "line": 2,
            "end_line": 2,
            "cell": None,
            "source": "+ b",
            "role": "link",
            "verdict": "wrong",
            "reason": "the term b has the wrong sign",
            "message": None,
            "hint": None,
            "reading": "",
            "assumes": [],
            "cites": [],
            "rules": [],
            "follows": None,
            "mistake": "sign",
            "fault": {"line": 2, "column": 15, "text": "+ b"},
            "fix": "- b",
            "counterexample": {
                "values": {"a": [["1"], ["0"]], "b": [["2"]]},
                "left": [["-1"]],
                "right": [["1", "2"], ["3", "4"]],
            },
            "cross_checks": [],
        }
    ]


def test_github_escapes_properties_and_messages():
    annotation, _ = github.render(sign_mistake("a,b:100%.md")).splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3A100%25.md,line=2,endLine=2,col=15,endColumn=17,title=derive%3A sign"
        "::the term `b` has the wrong sign%0Awith: a = [1; 0], b = 2%0A"
    )


def test_github_names_the_cell_of_a_notebook():
    text = json.dumps({"cells": [{"cell_type": "markdown", "source": "$a = b$"}]})
    output = github.render(result_of(text, "= b", path="a.ipynb", verdict="slip"))
    assert output.startswith("::warning file=a.ipynb,title=derive%3A slip (cell 1%2C line 1)::")


def test_a_file_name_is_not_a_workflow_command():
    output = github.render(result_of("$a = a$", "= a", path="::stop ##[x].md", verdict="proved"))
    assert not output.startswith("::") and "##[" not in output
