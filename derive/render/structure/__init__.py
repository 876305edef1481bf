"""From a result to all that a report shows, in no format yet."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from derive.read.document import Document
from derive.render import outline as o
from derive.render.evidence import Outcome, Summary, line_of, summarise
from derive.render.structure import from_latex, from_markdown
from derive.render.words import Words
from derive.results import Result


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
    statement: tuple[o.Node, ...]
    summary: Summary
    body: tuple[o.Node, ...]
    title_is_heading: bool = False


def outline(result: Result, words: Words, inserts: Mapping[str, o.Insert] | None = None) -> tuple[o.Node, ...]:
    """The document, with every step of the result in exactly one place.

    A Markdown document can hold these comments, each on a line of its own. The checker ignores them.

    - `<!-- insert: NAME -->` stands for `inserts[NAME]`, a `Figure` or a `Note`, and for nothing if there is none.
    - `<!-- argument -->` and `<!-- end argument -->` enclose reasoning that is shown as not machine-proved.
    """
    if result.document.syntax == "latex":
        return from_latex.outline_latex(result)
    return from_markdown.outline_markdown(result, inserts or {}, words.image)


def contents(
    result: Result, words: Words, inserts: Mapping[str, o.Insert] | None, assignment: Assignment | None
) -> Contents:
    """The title is that of the assignment, a lone opening top heading, the stated title, or the file's name."""
    document, nodes = result.document, outline(result, words, inserts)
    if assignment:
        statement = outline(Result(assignment.statement, ()), words)
        return Contents((o.Text(assignment.title),), statement, summarise(result, words, assignment.outcome), nodes)
    summary = summarise(result, words)
    tops = [node for node in nodes if isinstance(node, o.Title) and node.level == 1]
    if len(tops) == 1 and tops[0] is nodes[0] and not o.steps_in(tops[0].line):
        return Contents(tops[0].line, (), summary, nodes[1:], title_is_heading=True)
    stated = (from_latex if document.syntax == "latex" else from_markdown).stated_title(document.text)
    return Contents(line_of(stated) if stated else (o.Text(PurePath(document.path).name),), (), summary, nodes)
