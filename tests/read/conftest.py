import pytest

from derive.read import read_text
from derive.read.document import Boundary, Directive, Formula, Heading


def sketch_block(block):
    """A block as a short string: `$inline$`, `$$display$$`, `!problem`, `# heading`, `<directive>` or prose."""
    if isinstance(block, Formula):
        dollars = "$$" if block.display else "$"
        latex = "".join(token.text for token in block.tokens).replace(" ", "")
        return f"!{block.problem}" if block.problem else f"{dollars}{latex}{dollars}"
    if isinstance(block, Heading):
        return f"{'#' * block.level} {block.text}"
    if isinstance(block, Boundary):
        return ""
    if isinstance(block, Directive):
        return f"<{block.action} {''.join(map(sketch_block, block.blocks))}".rstrip() + ">"
    return block.text


@pytest.fixture
def sketch():
    """The blocks of a document, or of a text, without the white space between them."""

    def blocks(source, syntax="markdown"):
        document = read_text(source, syntax=syntax) if isinstance(source, str) else source
        return [text for block in document.blocks if (text := sketch_block(block).strip())]

    return blocks
