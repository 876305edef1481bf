"""Checks one draft again and again, each time from just above the first place where it has changed."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TypeVar

from derive.read.document import Document
from derive.resolve.scope import Scope
from derive.resolve.sentences import Event, Sentence, events, with_following
from derive.results import Result
from derive.steps.chains import Walker
from derive.text import shared_length

Forked = TypeVar("Forked")
_FEWEST_STEPS, _SHARE = 8, 16  # between two stops: at least so many steps, and one in so many of those before


@dataclass
class Rechecker:
    """Gives what `check_document` gives. It keeps the state of its last check at a few stops along the way."""

    _text: str = ""
    _events: list[Event] = field(default_factory=list)
    _stops: dict[int, Walker] = field(default_factory=dict)  # by the number of events that each has passed

    def check(self, document: Document, *, until: int | None = None) -> Result:
        """With `until`, it stops before the first sentence that starts, or ends a formula, after that offset."""
        read, count = _events_until(document, until)
        # A sentence is read with an eye on the next, so a stop is good only if that is unchanged too.
        unchanged = max(0, sum(1 for _ in self._unchanged(document.text, read)) - 1)
        self._text, self._events = document.text, read
        self._stops = {at: walker for at, walker in self._stops.items() if at <= unchanged}
        start = max(self._stops, default=0)
        walker = _forked_walker(self._stops[start]) if self._stops else Walker()
        stopped = len(walker.entries)
        for at, (event, following) in enumerate(with_following(read[start:]), start):
            if at >= count:
                break
            if at > start and (
                at == unchanged or len(walker.entries) >= stopped + max(_FEWEST_STEPS, stopped // _SHARE)
            ):
                self._stops[at], stopped = _forked_walker(walker), len(walker.entries)
            walker.read(event, following)
        return walker.analysis(document).result

    def _unchanged(self, text: str, read: list[Event]) -> Iterator[object]:
        """Trees are equal wherever their parts stand, so the text of the formulas is compared as well."""
        same = shared_length(self._text, text)

        def is_same(pair: tuple[Event, Event]) -> bool:
            mentions = pair[1].mentions if isinstance(pair[1], Sentence) else ()
            return pair[0] == pair[1] and all(mention.formula.end <= same for mention in mentions)

        return takewhile(is_same, zip(self._events, read, strict=False))


def _events_until(document: Document, until: int | None) -> tuple[list[Event], int]:
    """The events to check followed by the next, and the count of the former. Formulas further down are not parsed."""
    read: list[Event] = []
    for event in events(document.blocks):
        read.append(event)
        if until is not None and isinstance(event, Sentence):
            ends = (mention.formula.end for mention in event.mentions)
            if max(event.start, *ends, 0) > until:
                return read, len(read) - 1
    return read, len(read)


def _forked_walker(walker: Walker) -> Walker:
    """One that can go on without changing the first. Of the chains, only the open one ever grows."""
    twin = _forked(walker)
    twin.ledger = _forked(walker.ledger)
    twin.resolver = _forked(walker.resolver)
    twin.resolver.store = _forked(walker.resolver.store)
    twin.resolver.remarks = _forked(walker.resolver.remarks)
    twin.resolver.view = Scope(twin.resolver.store, twin.resolver.store.time)
    if walker.open:
        twin.open = _forked(walker.open)
        twin.chains = [twin.open.members if chain is walker.open.members else chain for chain in walker.chains]
    return twin


def _forked(state: Forked) -> Forked:
    """A copy with collections of its own, which hold the same members."""
    twin = copy(state)
    for name, value in vars(state).items():
        if isinstance(value, list | set | dict):
            setattr(twin, name, own := copy(value))
            if isinstance(own, dict):
                own.update({key: list(each) for key, each in own.items() if isinstance(each, list)})
    return twin
