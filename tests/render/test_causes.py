"""Unchecked steps are summed up by cause, and GitHub gets the mistakes first."""

from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from derive import messages
from derive.read import read_text
from derive.read.document import Span
from derive.render.diagnostics import causes, github, terminal
from derive.render.diagnostics.terminal import Style
from derive.results import Citation, Repair, Result, Step

UNDEFINED = messages.UNDEFINED_FUNCTION.format


def result_of(*reasons, path="a.md"):
    """One unchecked step to a line. A dict gives other fields too."""
    document = read_text("$a = b$\n" * len(reasons), path=path)
    steps = (
        Step(path, None, at + 1, at + 1, Span(8 * at + 3, 8 * at + 6), "= b", "link", "unchecked", "")
        for at in range(len(reasons))
    )
    fields = (each if isinstance(each, dict) else {"reason": each} for each in reasons)
    return Result(document, tuple(replace(step, **each) for step, each in zip(steps, fields, strict=True)))


def test_steps_are_grouped_by_template_with_the_change_that_concerns_most():
    result = result_of(
        messages.UNBALANCED, UNDEFINED("g"), UNDEFINED("f"), UNDEFINED("f"), messages.MAY_BE_TIED.format("f")
    )
    assert terminal.render(result, Style()).splitlines() == [
        "warning[unchecked]: 5 steps of a.md could not be checked",
        "  3  the function `f` or `g` is not defined",
        "       lines 2, 3, 4",
        f"  1  {messages.UNBALANCED}",
        "       line 1",
        f"  1  {messages.MAY_BE_TIED.replace('${}$', '`f`')}",
        "       line 5",
        "  = help: write an equation that defines `f` (this concerns 3 steps)",
        "  = note: --verbose shows each step",
        "",
        "a.md: 5 unchecked",
    ]
    assert terminal.render(result, Style(verbose=True)).count("-->") == 5


def test_a_step_with_a_repair_is_shown_in_full():
    lead = {"reason": "it fails", "repair": Repair(Span(5, 6), "-b"), "hint": "flip the sign"}
    output = terminal.render(result_of(lead, "no idea"), Style())
    assert "--> a.md:1:4" in output and "help: flip the sign" in output
    assert output.count("-->") == 1 and "1 other step of a.md" in output


def test_a_verified_hint_comes_before_a_guess_and_only_it_is_promised():
    result = result_of(UNDEFINED("f"), UNDEFINED("f"), {"reason": "it fails", "hint": "say that $A$ is symmetric"})
    helps = [line for line in terminal.render(result, Style()).splitlines() if "help" in line]
    assert helps == [
        "  = help: say that `A` is symmetric (this makes 1 step hold)",
        "  = help: write an equation that defines `f` (this concerns 2 steps)",
    ]


@pytest.mark.parametrize(
    ("reasons", "title"),
    [
        ([UNDEFINED(name) for name in "abccd"], UNDEFINED("c$, $a$, $b$, $...")),
        ([messages.UNKNOWN_SIGN.format(sign) for sign in "!?"], messages.UNKNOWN_SIGN.format("!` or `?")),
        ([messages.GUESSED_SHAPES.format(each) for each in "ab"], messages.GUESSED_SHAPES.format("...")),
        (["a {} of the reader: $"] * 2, "a {} of the reader: $"),
    ],
)
def test_titles(reasons, title):
    assert [cause.title for cause in causes.causes(result_of(*reasons).steps)] == [title]


def test_places_name_other_files_and_cells_and_stop_at_a_few():
    steps = result_of({"cell": 2}, {"cell": 2}, {"path": "b.tex"}, *"x" * 7).steps
    assert causes.places(steps, "a.md") == "cell 2, lines 1, 2; b.tex, line 3; lines 4, 5, 6, 7, 8 and 2 more"


def test_verbose_shows_the_lines_that_a_verdict_used():
    cites = (Citation("a.md", None, 1), Citation("a.md", None, 4), Citation("b.tex", None, 2))
    result = result_of({"verdict": "proved", "cites": cites})
    assert "= using: lines 1, 4; b.tex, line 2" in terminal.render(result, Style(verbose=True))


def test_github_annotates_mistakes_first_and_only_logs_grouped_steps():
    first = result_of({"verdict": "slip"}, *["::error ##[x]"] * 12)
    second = result_of({"verdict": "wrong"}, path="b.md")
    lines = github.combine(map(github.render, (first, second))).splitlines()
    assert [line.partition(",")[0] for line in lines[:2]] == ["::error file=b.md", "::warning file=a.md"]
    assert all(line.startswith("derive: ") and "##[" not in line for line in lines[2:])
    assert "12 steps of a.md" in lines[2]


def test_the_job_summary_quotes_text_whatever_it_holds_and_keeps_to_the_limit():
    text = "````\n<img src=x>\n# title"
    assert [token.content for token in MarkdownIt().parse(github.job_summary("1 file", [text]))[3:]] == [text + "\n"]
    long = github.job_summary("1 file", ["é" * 2**20])
    assert len(long.encode()) < 2**20 and "left out" in long
