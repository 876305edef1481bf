import pytest

from derive.elaborate.reading import Choice, Reading, Unreadable
from derive.elaborate.stages import Stage
from derive.resolve.hypotheses import Store
from derive.resolve.scope import Scope


def reading(**taken):
    return Reading(Scope(Store(), 0), {Choice(topic): option for topic, option in taken.items()})


class Work:
    """Asks one choice aloud and one in silence, and fails if the first is taken."""

    runs = 0

    def __call__(self, part):
        self.runs += 1
        part.assume("assumed")
        part.leave_open("gap")
        if part.opts("offered"):
            raise Unreadable("no meaning")
        return part.option(Choice("silent"))


def test_a_choice_that_the_stage_never_asked_for_costs_no_second_run():
    stage, work, first, second = Stage(), Work(), reading(), reading(other="yes")
    stage.run(first, "inputs", work)
    stage.run(second, "inputs", work)
    assert work.runs == 1
    assert (list(second.offers), list(second.assumes), list(second.gaps)) == ([Choice("offered")], ["assumed"], ["gap"])


def test_a_choice_that_was_looked_up_but_not_offered_still_counts():
    stage, work = Stage(), Work()
    assert [stage.run(each, "inputs", work) for each in (reading(), reading(silent="yes"))] == [None, "yes"]


def test_other_inputs_and_other_earlier_notes_each_get_a_run():
    stage, work, noted = Stage(), Work(), reading()
    noted.leave_open("earlier")
    for each, inputs in ((reading(), "one"), (reading(), "other"), (noted, "one")):
        stage.run(each, inputs, work)
    assert work.runs == 3
    assert list(noted.gaps) == ["earlier", "gap"]


def test_a_failure_is_raised_again_with_its_notes():
    stage, work = Stage(), Work()
    for each in (reading(offered="yes"), reading(offered="yes")):
        with pytest.raises(Unreadable, match="no meaning"):
            stage.run(each, "inputs", work)
        assert list(each.assumes) == ["assumed"]
    assert work.runs == 1


def test_what_one_reading_notes_afterwards_does_not_reach_the_next():
    stage, work, first, second = Stage(), Work(), reading(), reading()
    stage.run(first, "inputs", work)
    first.leave_open("its own")
    stage.run(second, "inputs", work)
    assert list(second.gaps) == ["gap"]
