"""What must be true of the verdicts on any document."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import Phase, given, note, seed, settings
from hypothesis import strategies as st

import derive
from tests.properties.documents import RENAMINGS, sections, written

EXAMPLES = 40
documents = st.lists(sections(), min_size=1, max_size=2)


def tally_of(*strategies):
    """Runs a property at once, and gives the count of all that it has returned, which shows that it was not idle."""

    def run(prop):
        tally = Counter()

        @seed(0)
        @settings(max_examples=EXAMPLES, deadline=None, database=None, phases=[Phase.generate, Phase.shrink])
        @given(st.tuples(*strategies))
        def counted(arguments):
            tally.update(prop(*arguments))

        counted()
        return tally

    return run


def judged(document, renaming=None):
    """Each line with its step, which is the last on that line, since a case comes before it."""
    text, lines = written(document, renaming)
    note(text)
    steps = {step.line: step for step in derive.check(text, syntax="markdown").steps}
    assert steps.keys() >= lines.keys()
    return [(line, steps[number]) for number, line in lines.items()]


def passes(step):
    return step.verdict not in ("wrong", "unchecked") and step.follows is None


def test_appending_a_section_changes_no_earlier_verdict():
    @tally_of(documents, sections())
    def verdicts(document, appended):
        before = [(step.verdict, step.follows, step.mistake) for _, step in judged(document)]
        after = [(step.verdict, step.follows, step.mistake) for _, step in judged([*document, appended])]
        assert after[: len(before)] == before
        return [verdict for verdict, _, _ in before]

    assert min(verdicts["proved"], verdicts["wrong"]) >= EXAMPLES / 4


def test_renaming_declared_letters_neither_makes_nor_lifts_an_accusation():
    renamings = st.fixed_dictionaries({old: st.sampled_from((old, *new)) for old, new in RENAMINGS.items()})

    @tally_of(documents, renamings)
    def accused(document, renaming):
        before = [step.verdict == "wrong" for _, step in judged(document)]
        assert [step.verdict == "wrong" for _, step in judged(document, renaming)] == before
        return before

    assert min(accused[True], accused[False]) >= EXAMPLES / 4


def test_a_step_that_holds_does_not_pass_with_a_term_doubled():
    @tally_of(st.lists(sections(), max_size=1), sections(ends_truly=True), st.integers(0, 3))
    def held(earlier, section, at):
        *lines, last = section.lines
        doubled = replace(section, lines=(*lines, replace(last, written=last.truth.doubled(at))))
        (_, true), (_, false) = judged([*earlier, section])[-1], judged([*earlier, doubled])[-1]
        assert true.verdict != "wrong"
        assert not passes(false)
        return [passes(true)]

    assert held[True] >= EXAMPLES * 3 / 4


def test_every_counterexample_meets_every_hypothesis_in_force():
    def exact(grid):
        return np.array([[Fraction(entry) for entry in row] for row in grid])

    @tally_of(documents)
    def met(document):
        tested = []
        for line, step in judged(document):
            values = (
                {name: exact(grid) for name, grid in step.counterexample.values.items()} if step.counterexample else {}
            )
            for hypothesis in line.in_force:
                outcomes = hypothesis.outcomes(values)
                assert all(outcomes), f"line {step.line}: {step.counterexample} breaks {hypothesis.text}"
                tested += [hypothesis.text] * bool(outcomes)
        return tested

    assert met.total() >= EXAMPLES / 2 and len(met) >= 8 and met["$@a > @b$"]
