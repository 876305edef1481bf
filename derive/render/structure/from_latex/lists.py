"""The items of `itemize`, `enumerate` and their like."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from derive.read.elements import Element, Item
from derive.render import outline as o
from derive.render.structure.from_latex.vocabulary import COUNTER_STYLES, ITEMS
from derive.render.structure.numbering import Numbering, Target
from derive.render.structure.pieces import Piece, as_line, as_nodes, styled

_STYLE = re.compile(rf"({'|'.join(map(re.escape, COUNTER_STYLES))})\b|^\W*+([1aAiI])\W*+$")


def style_of(options: str, depth: int) -> str:
    """The first numeral of a numbered list, within `depth` others."""
    found = _STYLE.search(options)
    return (found[2] or COUNTER_STYLES[found[1]]) if found else "1aiA"[depth % 4]


def items(
    body: Sequence[Item], style: str | None, numbering: Numbering, build: Callable[[Sequence[Item]], Iterable[Piece]]
) -> Iterator[Piece]:
    """A list with bullets if `style` is None. One whose items have the author's own labels is set as paragraphs."""
    starts = [
        at
        for at, item in enumerate(body)
        if isinstance(item, Element) and item.name in ITEMS and not item.heading and item.meaning is None
    ]
    yield from build(body[: starts[0]] if starts else body)
    built: list[tuple[o.Line, str, list[Piece]]] = []
    count = 0
    for start, end in zip(starts, [*starts[1:], len(body)], strict=False):
        item = body[start]
        assert isinstance(item, Element)
        given = [each for argument in item.arguments for each in argument.content]
        label = as_line(build(given)) if item.name == r"\item" else ()
        count += not label
        if style and not label:
            numbering.current = Target("", o.numeral(count, style))
        usual = f"{o.numeral(count, style)}." if style else "•"
        built.append((label, usual, list(build([*([] if item.name == r"\item" else given), *body[start + 1 : end]]))))
    if any(label for label, _, _ in built):
        for label, usual, pieces in built:
            title = as_line(styled(label, "strong")) or (o.Text(usual),)
            yield from (None, *o.Box("item", title, as_nodes(pieces)).run_in())
    elif built:
        yield o.Items(1 if style else None, tuple(as_nodes(pieces) for _, _, pieces in built), style or "1")
