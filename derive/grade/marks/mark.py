"""What marking found in one submission. These are plain values, which pass between processes and are stored."""

from dataclasses import dataclass, replace

from derive.grade.phrases import phrase
from derive.grade.scoring.assessment import GoalMark, Outcome


@dataclass(frozen=True)
class Fault:
    """A wrong step that costs points, in the language of the feedback."""

    kind: str
    reason: str
    line: int
    source: str = ""
    advice: tuple[str, ...] = ()  # the counterexample and the repair, as plain lines


@dataclass(frozen=True)
class Mark:
    """The automatic mark of one submission. `score` is None while it is in review, and `doubts` then say why."""

    outcome: Outcome
    score: float | None
    summary: tuple[str, ...]
    doubts: tuple[str, ...] = ()
    goals: tuple[GoalMark, ...] = ()
    faults: tuple[Fault, ...] = ()
    breakdown: str = ""  # HTML: the points of each goal, and each deduction
    findings: str = ""  # HTML: where a person should look, in a file that may have been misread
    typeset: str = ""  # HTML: the work with its verdicts
    document: str = ""  # the file that was marked
    copies: tuple[str, ...] = ()  # the PDFs of the same name
    unread: tuple[str, ...] = ()  # the other files that may hold work
    work: str = ""  # a digest of the files, to tell when they have changed

    def sent_to_review(self, reason: str, lang: str) -> "Mark":
        """This mark without its score, and with `reason` as its first doubt."""
        doubts = (reason, *self.doubts)
        summary = (phrase("is review", lang), *doubts)
        return replace(self, outcome="review", score=None, summary=summary, doubts=doubts, breakdown="")


def for_review(reason: str, lang: str) -> Mark:
    """The mark of a submission that could not be marked at all."""
    return Mark("review", None, ()).sent_to_review(reason, lang)
