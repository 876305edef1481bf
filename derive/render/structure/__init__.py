"""From a result to all that a report shows, in no format yet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath

from derive.read.document import Document
from derive.render import outline as o
from derive.render.evidence import Outcome, Summary, summarise
from derive.render.language import ReportWords
from derive.render.structure import from_latex, from_markdown
from derive.render.structure.bibliography import Bibliography
from derive.render.structure.numbering import Numbering, Target
from derive.render.structure.pictures import Pictures
from derive.render.structure.pieces import Steps, as_line, as_nodes
from derive.render.structure.setting import Setting
from derive.results import Result

_BYLINE = ("subtitle", "author", "institute", "address", "email", "date")
_SECTION_NUMBER = re.compile(r"\A[\w.]++\u2002")


@dataclass(frozen=True)
class Assignment:
    """The exercise that a document answers, and how far the answer gets."""

    title: str
    statement: Document
    outcome: Outcome


@dataclass(frozen=True)
class Contents:
    """A report from top to bottom. `title_is_heading` says that the title is the document's own first heading."""

    title: o.Line
    byline: tuple[o.Line, ...]
    statement: tuple[o.Node, ...]
    summary: Summary
    body: tuple[o.Node, ...]
    images: tuple[o.Image, ...]
    title_is_heading: bool


def outline(result: Result, words: ReportWords, inserts: Mapping[str, o.Insert] | None = None) -> tuple[o.Node, ...]:
    """The document, with every step of the result in exactly one place.

    A Markdown document can hold these comments, each on a line of its own. The checker ignores them.

    - `<!-- insert: NAME -->` stands for `inserts[NAME]`, a `Figure` or a `Note`, and for nothing if there is none.
    - `<!-- argument -->` and `<!-- end argument -->` enclose reasoning that is shown as not machine-proved.
    """
    return _lay_out(result, words, inserts or {})[0]


def contents(
    result: Result, words: ReportWords, inserts: Mapping[str, o.Insert] | None, assignment: Assignment | None
) -> Contents:
    """The title is that of the assignment, the stated title, a lone opening top heading, or the file's name."""
    nodes, setting = _lay_out(result, words, inserts or {})
    title = (o.Text(assignment.title),) if assignment else setting.title
    top = min((node.level for node in nodes if isinstance(node, o.Title)), default=0)
    tops = [node for node in nodes if isinstance(node, o.Title) and node.level == top]
    opening = next((node for node in nodes if not isinstance(node, o.Code) and not _is_anchors(node)), None)
    is_heading = not title and len(tops) == 1 and top <= 2 and tops[0] is opening and not o.steps_in(tops[0].line)
    if is_heading:
        title, nodes = _unnumbered(tops[0].line), tuple(node for node in nodes if node is not opening)
    cut = title.index(o.LineBreak()) if o.LineBreak() in title and not is_heading else len(title)
    byline = [as_line(title[cut:]), *(setting.byline.get(name, ()) for name in _BYLINE)]
    return Contents(
        title=title[:cut] or (o.Text(PurePath(result.path).name),),
        byline=tuple(filter(None, byline)),
        statement=outline(Result(assignment.statement, ()), words) if assignment else (),
        summary=summarise(result, words, assignment.outcome if assignment else None),
        body=nodes,
        images=tuple(setting.pictures.used),
        title_is_heading=is_heading,
    )


def _unnumbered(line: o.Line) -> o.Line:
    return tuple(
        replace(item, text=_SECTION_NUMBER.sub("", item.text)) if isinstance(item, o.Text) else item for item in line
    )


def _is_anchors(node: o.Node) -> bool:
    return isinstance(node, o.Paragraph) and all(isinstance(item, o.Anchor) for item in node.line)


def _lay_out(result: Result, words: ReportWords, inserts: Mapping[str, o.Insert]) -> tuple[tuple[o.Node, ...], Setting]:
    document = result.document
    pictures, bibliography = Pictures(document), Bibliography(document.project)

    def one_pass(targets: Mapping[str, Target]) -> tuple[tuple[o.Node, ...], Setting]:
        numbering = Numbering(words.names["equation"], targets)
        setting = Setting(document, words.names, Steps(result), numbering, pictures, bibliography)
        nodes = from_latex.outline(setting) if document.syntax == "latex" else from_markdown.outline(setting, inserts)
        return (*nodes, *as_nodes(setting.steps.remaining(nodes))), setting

    nodes, setting = one_pass({})
    if setting.numbering.needs_another_pass:
        pictures.start_again()
        bibliography.start_again()
        nodes, setting = one_pass(setting.numbering.targets)
    return (*nodes, *bibliography.references(words.names["references"])), setting
