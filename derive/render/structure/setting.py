"""What one pass over a document keeps track of, in either syntax."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from derive.read.document import Document, Formula
from derive.render import outline as o
from derive.render.structure.bibliography import Bibliography
from derive.render.structure.numbering import Numbering, anchor
from derive.render.structure.pictures import Pictures
from derive.render.structure.pieces import Piece, Steps, absent, as_nodes, styled

LONGEST_NAME = 80  # of a picture that is not shown

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SHARE = re.compile(
    r"\bwidth\s*+[=:]\s*+[\"']?(?:(?P<percent>\d{1,3})%|(?P<share>\d?\.?\d*+)\s*+\\(?:text|line|column)width)"
)


@dataclass
class Setting:
    """`names` are those of the parts of a document, in the language of the report."""

    document: Document
    names: Mapping[str, str]
    steps: Steps
    numbering: Numbering
    pictures: Pictures
    bibliography: Bibliography
    title: o.Line = ()
    byline: dict[str, o.Line] = field(default_factory=dict)  # by LaTeX's names, such as "author"

    def formula(self, formula: Formula, labels: Sequence[str] = ()) -> Iterator[Piece]:
        numbered, anchors = self.numbering.number(formula, as_latex=self.document.syntax == "latex", labels=labels)
        yield from anchors
        yield self.steps.formula(numbered)

    def picture(
        self, address: str, offset: int, *, description: str = "", options: str = "", folders: Sequence[str] = ()
    ) -> o.Inline:
        """The picture, at the width that `options` give in LaTeX or as a percentage, or words in its place."""
        name = "" if address.startswith("data:") else address.rpartition("/")[2].partition("?")[0]
        if image := self.pictures.find(address, offset, folders):
            found = _SHARE.search(options)
            share = found and (
                int(found["percent"]) / 100 if found["percent"] else float("0" + (found["share"] or "1"))
            )
            return o.Picture(image, description or name, min(share, 1) if share else None)
        label = ": ".join(filter(None, [self.names["picture not shown"], (description or name)[:LONGEST_NAME]]))
        return absent(label, web_link(address))

    def caption(self, kind: str, line: o.Line) -> o.Caption:
        """`kind` is "figure", "table" or "algorithm"."""
        number = self.numbering.advance(kind, self.names[kind])
        return o.Caption((o.Text(f"{self.names[kind]}\xa0{number}. ", frozenset({"strong"})), *line))

    def citation(self, keys: str, before: o.Line = (), after: o.Line = ()) -> Iterator[Piece]:
        """Each of the comma-separated keys is looked for in the document's own list, then in the project's files."""
        yield from (o.Text("["), *before, o.Text(" " * bool(before)))
        for at, key in enumerate(map(str.strip, keys.split(","))):
            listed = self.numbering.reference(f"cite {key}")
            yield from (o.Text(", " * (at > 0)), listed if listed.link else self.bibliography.cite(key) or o.Text(key))
        yield from (o.Text(", " * bool(after)), *after, o.Text("]"))

    def footnote_mark(self, number: int) -> o.Text:
        return o.Text(str(number), frozenset({"superscript"}), "#" + anchor(f"footnote {number}").name)

    def footnote(self, number: int, pieces: Sequence[Piece]) -> o.Box:
        mark = (anchor(f"footnote {number}"), o.Text(str(number), frozenset({"superscript"})))
        return o.Box("footnote", mark, as_nodes(pieces))


def web_link(address: str) -> str | None:
    """The address, if a report may link to it."""
    return address if _WEB_ADDRESS.match(address) else None


def statement_title(name: str, number: str, note: o.Line, *, is_proof: bool = False) -> list[Piece]:
    """As in "**Theorem 2** (Gauss)**.**"."""
    style: o.Style = "emphasis" if is_proof else "strong"
    if is_proof and note:
        return list(styled([*note, o.Text(".")], style))
    head, stop = styled([o.Text(f"{name}\xa0{number}".strip()), o.Text(".")], style)
    return [head, o.Text(" ("), *note, o.Text(")"), stop] if note else [head, stop]
