"""The outline of a Markdown document or a notebook.

What the reader found is lifted out of the source and replaced by numbered stand-ins, so markdown-it sees only
prose, and can neither lose a formula nor disagree with the checker about where one is.
"""

import re
from collections import deque
from collections.abc import Iterator, Mapping

from derive.read.document import Listing, Part, Span
from derive.read.settings import split_front_matter
from derive.render import outline as o
from derive.render.evidence import line_of
from derive.render.structure.from_markdown.blocks import BlockBuilder
from derive.render.structure.from_markdown.skeleton import Skeleton
from derive.render.structure.pieces import Piece, as_nodes
from derive.render.structure.setting import Setting

OUTPUT_LINES = 30

_FIELD = re.compile(
    r"^(title|subtitle|author|institute|date)s?[ \t]*+[:=][ \t]*+(.*+)((?:\n[ \t-].*+)*+)", re.MULTILINE | re.IGNORECASE
)
# Pelican's fields have no fence, so one of its own must be among them.
_PELICAN = re.compile(r"(?=(?:\w++:.*+\n)*?(?:Slug|Category|Tags):)(?:\w++:[^\n$]*+\n){2,}+(?=\n)")
_LISTED_NAME = re.compile(r"^[ \t]{0,4}(?:- (?:name:|(?!\w+:))|name:)(.++)", re.MULTILINE)
_NOT_TEXT = re.compile(r"`r |^(?:today|now|last-modified)$|\\today")
_COLOURS = re.compile(r"\x1b\[[0-9;]*+m")
_OBJECT = re.compile(r"\[?<[^\n]*>\]?")


def outline(setting: Setting, inserts: Mapping[str, o.Insert]) -> tuple[o.Node, ...]:
    document, skeleton = setting.document, Skeleton(setting)
    ends = [*(part.start - 1 for part in document.parts[1:]), len(document.text)]
    parts, listings = deque(zip(document.parts, ends, strict=True)), deque(document.listings)

    def next_part() -> tuple[o.Node, ...]:
        """The parts are in the order in which the reader opened them, so an included file is always the next."""
        if not parts:
            return ()
        part, end = parts.popleft()
        front_matter = _front_matter(document.text[part.start : end])
        _take_titles(front_matter, setting)
        text = skeleton.text(Span(part.start + len(front_matter), end + 1))
        return BlockBuilder(setting, skeleton, part.start, inserts).read(text)

    def cells_before(part: Part | None) -> Iterator[Piece]:
        while listings and (part is None or listings[0].cell < (part.cell or 0)):
            yield from _listing(listings.popleft(), setting)

    skeleton.include = next_part
    pieces: list[Piece] = []
    while parts:
        pieces += [*cells_before(parts[0][0]), *next_part()]
    return as_nodes([*pieces, *cells_before(None), *skeleton.unplaced()])


def _front_matter(text: str) -> str:
    bare = _PELICAN.match(text)
    return bare[0] if bare else split_front_matter(text)[0]


def _take_titles(front_matter: str, setting: Setting) -> None:
    for name, value, below in _FIELD.findall(front_matter):
        values = _LISTED_NAME.findall(below) if not value else [below if value[0] in "|>" else value]
        text = ", ".join(" ".join(each.split()).strip("\"'[]") for each in values)
        line = () if _NOT_TEXT.search(text) else line_of(text)
        if name.lower() == "title":
            setting.title = setting.title or line
        else:
            setting.byline.setdefault(name.lower(), line)


def _listing(listing: Listing, setting: Setting) -> Iterator[Piece]:
    if listing.source.strip():
        yield o.Code(listing.source.strip("\n"), listing.language)
    for kind, content in listing.outputs:
        if kind == "picture" and (image := setting.pictures.embedded(content)):
            yield from (o.Picture(image, setting.names["figure"]), None)
        elif kind == "text" and content.strip() and not _OBJECT.fullmatch(content.strip()):
            lines = _COLOURS.sub("", content).strip("\n").split("\n")
            yield o.Quote((o.Code("\n".join(lines[:OUTPUT_LINES] + ["…"] * (len(lines) > OUTPUT_LINES))),))
