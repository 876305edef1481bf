"""The outline of a LaTeX document, from the elements that the reader found in it."""

from derive.read.document import Directive
from derive.read.elements import Element, elements, walk
from derive.render import outline as o
from derive.render.structure.from_latex.builder import Builder
from derive.render.structure.from_latex.vocabulary import DECLARATIONS
from derive.render.structure.pieces import as_nodes
from derive.render.structure.setting import Setting


def outline(setting: Setting) -> tuple[o.Node, ...]:
    """Of a preamble, only the declarations and the directives count."""
    items = elements(setting.document)
    start = next(
        (at for at, item in enumerate(items) if isinstance(item, Element) and item.environment == "document"), 0
    )
    if len(parts := setting.document.parts) > 1 and items and items[start].span.start >= parts[1].start:
        start = 0  # it is that of an included file
    preamble = [
        item
        for item in walk(items[:start])
        if isinstance(item, Directive) or (isinstance(item, Element) and item.name in DECLARATIONS)
    ]
    return as_nodes(Builder(setting).pieces([*preamble, *items[start:]]))
