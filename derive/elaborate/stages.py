"""Keeps the result of one stage of elaboration, for the later readings that do not differ at that stage."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from derive.algebra.terms import IllShaped
from derive.elaborate.reading import Clash, Reading, Unreadable

Made = TypeVar("Made")


class Stage(Generic[Made]):
    """Most readings of a statement differ in one choice, and most choices concern one stage."""

    def __init__(self) -> None:
        self._runs: dict[Hashable, list[tuple[Reading, Made | Exception]]] = {}

    def run(self, reading: Reading, inputs: Hashable, work: Callable[[Reading], Made]) -> Made:
        """What `work` returns or raises. What it notes in the reading that it is given is added to `reading`.

        Its result must depend only on `inputs` and on that reading, whose choices it must ask for through its methods.
        """
        runs = self._runs.setdefault((inputs, tuple(reading.cited), tuple(reading.gaps), reading.slip), [])
        run = next((each for each in runs if each[0].would_choose_as(reading)), None)
        if run is None:
            runs.append(run := _run(reading, work))
        part, made = run
        reading.take_in(part)
        if isinstance(made, Exception):
            raise made
        return made


def _run(reading: Reading, work: Callable[[Reading], Made]) -> tuple[Reading, Made | Exception]:
    part = reading.continued()
    try:
        return part, work(part)
    except (Clash, Unreadable, IllShaped) as error:
        return part, error.with_traceback(None)
