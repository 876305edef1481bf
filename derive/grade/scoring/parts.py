"""Tells which goal a line is for: by the student's labels, such as "(b)", or else by where the results stand."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from derive.grade.formulas.members import Work, WorkMember
from derive.grade.goals.progress import Progress
from derive.read.document import Boundary, Document, Prose

_MARKUP = (
    r"(?:[#*_>\s]|\\(?:noindent|medskip|item)\b\[?|\\(?:(?:sub)*section|paragraph|text(?:bf|it)|emph)\*?\{"
    r"|\\begin\{\w+\}[\[{](?=\w\W))*"
)
_WORD = r"(?:(?:parts?|parties?|questions?|q)\.?\s*)"
_LABEL = re.compile(
    rf"^{_MARKUP}(?:{_WORD}\(?(?P<named>[a-h]|\d)\b\)?|\(?(?P<bare>[a-h]|\d)(?:\)|\.(?!\w)|\}}|\](?=\s)|(?<=# \w)\s*$))"
    r"(?P<more>(?:\s*(?:,|and|et|&)\s*\(?(?:[a-h]|\d)\b\)?)*)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"[^.!?\n]+(?:\n[^.!?\n]+)*")
_GIVES_UP = re.compile(
    r"\b(?:I|we)\b[^.]{0,20}(?:\bnot\b|n['’]t\b|cannot|missed|skip|g[ai]ve up)|sorry|out of time|no (?:idea|time)"
    r"|stuck|to ?do\b|not (?:done|attempted|finished)|left blank"
    r"|\bje n['’e]|pas (?:eu le temps|fait|traité|réussi)|non traité|désolé",
    re.IGNORECASE,
)
_WORDS_UNDER_A_LABEL, _WORDS_ELSEWHERE = 5, 14  # of a sentence that may be an argument
_LONGEST_LEAD = 200  # characters of a line in which a label is looked for


class Parts:
    """Which goals, by position, each line of a submission is work for."""

    def __init__(self, work: Work, tasks: Sequence[str], progress: Sequence[Progress]) -> None:
        self._count = len(tasks)
        self._prose = [block for block in work.result.document.blocks if isinstance(block, Prose)]
        self._labels = _labelled(work.result.document, tasks) if len(tasks) > 1 else []
        self._ends = sorted((found.end.start, at) for at, found in enumerate(progress) if found.end)
        self._heads = [{member.head for member in found.members} for found in progress]
        for _, at in self._ends:  # what a result rests on is work for the first goal that needs it
            needed, taken = (
                work.relied_on(progress[at].members),
                set().union(*(self._heads[goal] for _, goal in self._ends)),
            )
            self._heads[at] |= {link.head for link in work.links if link.index in needed} - taken

    def using(self, member: WorkMember) -> set[int]:
        """The goals whose result or recognised working is in the member's chain."""
        return {at for at, heads in enumerate(self._heads) if member.head in heads}

    def of(self, member: WorkMember) -> set[int]:
        """The goals that it may be work for. Notation before the first label is for none."""
        return (
            (self._labelled_at(member.start) if self._labels else set()) or self.using(member) or self.at(member.start)
        )

    def at(self, place: int) -> set[int]:
        """The goals that text at this place may be for."""
        if self._count == 1:
            return {0}
        if self._labels:
            return self._labelled_at(place)
        earlier = [goal for end, goal in self._ends if end < place]
        following = [goal for end, goal in self._ends if end >= place][:1]
        unfinished = set(range(self._count)) - {goal for _, goal in self._ends}
        return {*following, *(goal for goal in unfinished if not earlier or goal > earlier[-1])} or {*earlier[-1:]}

    def _labelled_at(self, place: int) -> set[int]:
        at = bisect_right(self._labels, place, key=lambda label: label[0])
        return set(self._labels[at - 1][1]) if at else set()

    def has_words(self, goal: int) -> bool:
        """Whether the goal may be argued in prose: its part has a long sentence, and does not say that it gives up."""
        said = (
            (block.span.start + each.start(), each) for block in self._prose for each in _SENTENCE.finditer(block.text)
        )
        own = [each[0] for place, each in said if goal in self.at(place + len(each[0]) // 2)]
        least = _WORDS_UNDER_A_LABEL if self._labels else _WORDS_ELSEWHERE
        return not any(map(_GIVES_UP.search, own)) and any(len(sentence.split()) >= least for sentence in own)

    def is_labelled_as(self, member: WorkMember, goal: int) -> bool:
        """Whether the student has put it under that goal's label, and no other's."""
        return self._labelled_at(member.start) == {goal}

    def paying_part(self, member: WorkMember) -> int:
        """The one goal in which a mistake on this line is paid for."""
        following = [goal for end, goal in self._ends if end >= member.start]
        among = self.of(member) or {*following[:1]} or {0}
        return next((goal for goal in following if goal in among), min(among))


def _labelled(document: Document, tasks: Sequence[str]) -> list[tuple[int, frozenset[int]]]:
    """Where each labelled part starts, and its goals. Empty unless the labels run in order."""
    asked = [next(iter(_labels_in(task)), None) for task in tasks]
    goals = [_number(label) for label in asked if label] if all(asked) else list(range(len(tasks)))
    letters: list[tuple[int, list[int]]] = []
    digits: list[tuple[int, list[int]]] = []
    start = 0
    for line in document.text.split("\n"):
        if labels := _labels_in(line):
            (digits if labels[0].isdigit() else letters).append((start, [_number(label) for label in labels]))
        start += len(line) + 1
    items = [block.span.start for block in document.blocks if isinstance(block, Boundary) and block.kind == "item"]
    listed = [(place, [at]) for at, place in enumerate(items)] if len(items) == len(set(goals)) else []
    for found in (letters, digits if len(digits) > 1 else [], listed):
        numbers = [number for _, each in found for number in each]
        if numbers and numbers == sorted(set(numbers)) and set(numbers) <= set(goals):
            return [(place, frozenset(at for at, goal in enumerate(goals) if goal in each)) for place, each in found]
    return []


def _labels_in(line: str) -> list[str]:
    found = _LABEL.match(line[:_LONGEST_LEAD])
    return [found["named"] or found["bare"], *re.findall(r"\b\w\b", found["more"])] if found else []


def _number(label: str) -> int:
    return int(label) - 1 if label.isdigit() else ord(label.lower()) - ord("a")
