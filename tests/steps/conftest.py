import pytest

import derive
from derive import messages
from derive.read.document import Formula


class Reraise:
    """Stands in for the message with which the checker reports an exception of its own as `unchecked`."""

    def format(self, *_):
        raise


@pytest.fixture(autouse=True)
def exceptions_are_not_hidden(monkeypatch):
    monkeypatch.setattr(messages, "OUR_FAULT", Reraise())


@pytest.fixture
def judged():
    """The steps of a document that there was something to judge in."""
    return lambda text: [step for step in derive.check(text).steps if step.verdict != "given"]


@pytest.fixture
def verdicts(judged):
    """Their verdicts, as one string."""
    return lambda text: " ".join(step.verdict for step in judged(text))


@pytest.fixture
def assert_not_accused():
    """Fails if a step is wrong, and also if the last formula made no step, as when nothing was read."""

    def check(text):
        result = derive.check(text)
        last = [block.span for block in result.document.blocks if isinstance(block, Formula)][-1]
        assert any(last.start <= step.span.start < last.end for step in result.steps)
        assert [step.source for step in result.steps if step.verdict == "wrong"] == []

    return check
