"""Sums up unchecked steps: by the cause of each, and by the changes to the document that concern the most of them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from derive import messages
from derive.message import Message, filled
from derive.results import Step

_MOST_NAMES = 3
_LONGEST_NAME = 30
_MOST_CHANGES = 3
_MOST_PLACES = 8

# What removes a cause. A slot takes the first thing that the cause names.
_DEFINE = "write an equation that defines ${}$"
_DECLARE = r"state the shapes, as in $X \in \mathbb{R}^{n \times d}$"
_REMEDIES: Mapping[str, str] = MappingProxyType(
    {
        messages.UNDEFINED_FUNCTION: _DEFINE,
        messages.NOT_A_FUNCTION_OF: _DEFINE,
        messages.MAY_BE_TIED: _DEFINE,
        messages.UNKNOWN_VALUES: "say which values ${}$ takes",
        messages.UNPLACED_SIZE: "say what ${}$ is the size of",
        messages.GUESSED_SHAPES: _DECLARE,
        messages.SHAPES_UNKNOWN: _DECLARE,
        messages.NO_VARIABLE: r"write the variable of each derivative, as in $\nabla_w$",
        messages.GUESSED_RANDOM: "say which symbols are random",
        messages.MAY_BE_CONDITION: 'introduce each assumption with "suppose" or "assume"',
        messages.REDEFINED: 'introduce each new definition of ${}$ with "let" or "define"',
    }
)


@dataclass(frozen=True)
class Cause:
    """Steps whose reasons come from one template. In `title`, LaTeX stands between dollars."""

    title: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Change:
    """One thing for the author to write. Unless it `is_verified`, the steps may then meet a further obstacle."""

    text: str
    steps: int
    is_verified: bool


def is_grouped(step: Step) -> bool:
    """Whether the step is unchecked, with no repair to show."""
    return step.verdict == "unchecked" and step.repair is None


def causes(steps: Iterable[Step]) -> list[Cause]:
    """The commonest first."""
    groups: dict[str, list[Step]] = {}
    for step in steps:
        groups.setdefault(_reason(step).template, []).append(step)
    return [Cause(_title(group), tuple(group)) for group in sorted(groups.values(), key=len, reverse=True)]


def changes(steps: Iterable[Step]) -> list[Change]:
    """The few that concern the most steps. One that is not verified must concern several."""
    counts = Counter((text, bool(step.hint)) for step in steps if (text := step.hint or _remedy(step)))
    found = [Change(text, count, verified) for (text, verified), count in counts.items() if verified or count > 1]
    return sorted(found, key=lambda change: (not change.is_verified, -change.steps))[:_MOST_CHANGES]


def places(steps: Iterable[Step], path: str) -> str:
    """The first few lines of some steps of the document at `path`."""
    lines = list(dict.fromkeys((step.path, step.cell, step.line) for step in steps))
    more = f" and {len(lines) - _MOST_PLACES} more" if len(lines) > _MOST_PLACES else ""
    return listed_lines(lines[:_MOST_PLACES], path) + more


def listed_lines(lines: Iterable[tuple[str, int | None, int]], path: str) -> str:
    """Files, cells and lines, as in "lines 3, 8; part.tex, line 2". The file at `path` is not named."""
    by_part: dict[str, list[str]] = {}
    for file, cell, line in lines:
        part = (f"{file}, " if file != path else "") + ("" if cell is None else f"cell {cell}, ")
        by_part.setdefault(part, []).append(str(line))
    return "; ".join(f"{part}line{'s' * (len(numbers) > 1)} {', '.join(numbers)}" for part, numbers in by_part.items())


def _reason(step: Step) -> Message:
    """A reason that has no code is its own template."""
    return step.reason if isinstance(step.reason, Message) else Message("", step.reason)


def _remedy(step: Step) -> str | None:
    reason = _reason(step)
    remedy = _REMEDIES.get(reason.template)
    return remedy.replace("{}", reason.arguments[0]) if remedy and reason.arguments else remedy


def _title(steps: Sequence[Step]) -> str:
    if len({step.reason for step in steps}) == 1:
        return steps[0].reason
    reasons = [_reason(step) for step in steps]
    template = reasons[0].template
    slots = list(zip(*(reason.arguments for reason in reasons), strict=True))
    quote = "$" if "${}$" in template else "`" if "`{}`" in template else ""
    return filled(template, (_slot(arguments, quote if len(slots) == 1 else "") for arguments in slots))


def _slot(arguments: Sequence[str], quote: str) -> str:
    """What the reasons have in one slot: the commonest names if it is between `quote`s, or else dots."""
    texts = [text for text, _ in Counter(arguments).most_common()]
    if len(texts) == 1:
        return texts[0]
    names = [text for text in texts if quote and len(text) <= _LONGEST_NAME][:_MOST_NAMES]
    if len(names) < len(texts):
        return f"{quote}, {quote}".join([*names, "..."])
    return f"{quote}, {quote}".join(names[:-1]) + f"{quote} or {quote}{names[-1]}"
