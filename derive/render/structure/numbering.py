"""The numbers of sections, theorems, figures and equations, and the references to them."""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise
from typing import NamedTuple

from derive.read.document import Formula, Token
from derive.read.tokens import joined
from derive.render import outline as o
from derive.render.maths.notation import split_tokens
from derive.render.maths.rows import bracketed, outermost

_NUMBERED = re.compile(
    r"\\begin ?\{(?:(?P<rows>(?:fl)?align|alignat|gather|(?:IEEE)?eqnarray)|equation|multline|dmath)\}"
)
_UNNUMBERED = (r"\nonumber", r"\notag")
_REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref")


class Target(NamedTuple):
    """What a label stands for, as in ("Theorem", "2.1")."""

    kind: str
    number: str


def anchor(label: str) -> o.Anchor:
    return o.Anchor(f"ref-{zlib.crc32(label.strip().encode()):08x}")


class Numbering:
    """Counters and labels for one pass. A reference to a later label needs a second, given the first's `targets`."""

    def __init__(self, equation_name: str, targets: Mapping[str, Target]) -> None:
        self._equation_name = equation_name
        self._missed: set[str] = set()
        self.targets = dict(targets)
        self.counts: Counter[str] = Counter()
        self.parents = {"subsection": "section", "subsubsection": "subsection"}  # each restarts with its parent
        self.styles: dict[str, str] = {}
        self.current = Target("", "")  # what a label now stands for

    @property
    def needs_another_pass(self) -> bool:
        return not self._missed.isdisjoint(self.targets)

    def advance(self, counter: str, kind: str) -> str:
        self.counts[counter] += 1
        for other in list(self.counts):
            if counter in self._ancestors(other):
                self.counts[other] = 0
        self.current = Target(kind, self._format_number(counter, 0))
        return self.current.number

    def next_number(self, counter: str) -> str:
        return self._format_number(counter, 1)

    def _format_number(self, counter: str, ahead: int) -> str:
        # A file that starts at a subsection has no section to count.
        ancestors = dropwhile(lambda each: each not in self.counts, reversed(self._ancestors(counter)))
        counts = [(each, self.counts[each]) for each in ancestors]
        counts.append((counter, self.counts[counter] + ahead))
        return ".".join(o.numeral(count, self.styles.get(each, "1")) for each, count in counts)

    def _ancestors(self, counter: str) -> list[str]:
        found = [counter]
        while (parent := self.parents.get(found[-1])) and parent not in found:
            found.append(parent)
        return found[1:]

    def label(self, name: str) -> o.Anchor:
        self.targets[name.strip()] = self.current
        return anchor(name)

    def reference(self, name: str, *, with_kind: bool = False, in_brackets: bool = False) -> o.Text:
        """A link. A label that is not in this document, or that has no number, is shown by its name."""
        target = self.targets.get(name := name.strip())
        if target is None:
            self._missed.add(name)
            return o.Text(f"({name})" if in_brackets else f"[{name}]")
        number = target.number or name
        if in_brackets or (with_kind and target.kind == self._equation_name):
            number = f"({number})"
        return o.Text(f"{target.kind}\xa0{number}".strip() if with_kind else number, link="#" + anchor(name).name)

    def number(self, formula: Formula, *, as_latex: bool, labels: Sequence[str] = ()) -> tuple[Formula, list[o.Anchor]]:
        """The formula with its references filled in and a `\\tag` on each numbered row, and the anchors of its labels.

        A row is numbered if it has a label or, with `as_latex`, if LaTeX would number it. `labels` stand outside it.
        """
        tokens = self._with_references(formula.tokens)
        if not formula.display or formula.problem:
            return replace(formula, tokens=tuple(tokens)), []
        environment = _NUMBERED.match(joined(tokens[:20]))
        last = max((at for at, token in enumerate(tokens) if token.text == r"\end"), default=0) if environment else 0
        edges = [0, last or len(tokens)]
        if environment and environment["rows"]:
            edges[1:1] = [at + 1 for at in outermost(tokens[1:last]) if tokens[at + 1].text == "\\\\"]
        outer, numbered, anchors = self.current, list[Token](), list[o.Anchor]()
        for start, end in pairwise(edges):
            row, names, tag = _without_labels(tokens[start:end])
            names += labels if end == edges[-1] else ()
            is_filled = any(token.text not in (" ", "\\\\") for token in row)
            is_automatic = as_latex and environment and is_filled and not any(each.text in _UNNUMBERED for each in row)
            if tag is not None:
                self.current = Target(self._equation_name, tag)
            elif row and (names or is_automatic):
                row += _tokens_of(rf"\tag{{{self.advance('equation', self._equation_name)}}}", row[-1].end, row[-1].end)
            anchors += map(self.label, names)
            numbered += (token for token in row if token.text not in _UNNUMBERED)
        self.current = outer
        return replace(formula, tokens=(*numbered, *tokens[edges[-1] :])), anchors

    def _with_references(self, tokens: Sequence[Token]) -> list[Token]:
        filled, at = list[Token](), 0
        while at < len(tokens):
            name, after = bracketed(tokens, at + 1) if tokens[at].text in _REFERENCES else ("", at + 1)
            if name:
                text = self.reference(name, in_brackets=tokens[at].text != r"\ref").text
                filled += _tokens_of(rf"\text{{{text}}}", tokens[at].start, tokens[after - 1].end)
            else:
                filled.append(tokens[at])
            at = after
        return filled


def _tokens_of(latex: str, start: int, end: int) -> list[Token]:
    return [Token(text, start, end) for text in split_tokens(latex)]


def _without_labels(tokens: Sequence[Token]) -> tuple[list[Token], list[str], str | None]:
    """The other tokens, the labels, and the author's own tag if there is one."""
    kept, labels, tag, at = list[Token](), list[str](), None, 0
    while at < len(tokens):
        if tokens[at].text == r"\label":
            label, at = bracketed(tokens, at + 1)
            labels.append(label)
            continue
        if tokens[at].text == r"\tag":
            tag = bracketed(tokens, at + 1 + (joined(tokens[at + 1 : at + 2]) == "*"))[0]
        kept.append(tokens[at])
        at += 1
    return kept, labels, tag
