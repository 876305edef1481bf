"""What a document declares and defines for itself, found without judging any of it."""

from collections.abc import Sequence

from derive.grade.formulas.members import EQUALS, WorkMember, linked, names_in
from derive.read.document import Block
from derive.steps import terms
from derive.syntax.tree import walk


class Notation:
    """The names, declarations, facts, sizes and definitions in some blocks."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        chains, self.scope = terms.outline(blocks)
        self.members = [member for chain in chains for member in linked(chain)]
        self.declarations = {terms.symbol_name(name): each for name, each in terms.declarations_of(self.scope).items()}
        self.facts = {terms.symbol_name(name): each for name, each in terms.facts_of(self.scope).items()}
        nodes = [*(member.node for member in self.members if member.node), *terms.lone_expressions(blocks)]
        self.names = names_in(*nodes).union(self.declarations, self.facts)
        sums = [part for node in nodes for part in walk(node) if part.text == r"\sum"]
        self.has_sums = bool(sums)
        sides = (side for each in self.declarations.values() for side in (each.rows, each.columns) if side)
        self.sizes = names_in(*(each.args[1] for each in sums)).union(*(side.names for side in sides))
        self.definitions: dict[str, WorkMember] = {}  # the first value that each name is given
        for member in self.members:
            if (name := _defined_by(member)) is not None:
                self.definitions.setdefault(name, member)

    def introduces(self, name: str) -> bool:
        """Whether the name has a definition that is its first use. After `n / x`, `n = x s` is only an equation."""
        value = self.definitions.get(name)
        return value is not None and not any(
            name in each.names for each in self.members if each.start < value.head.start
        )


def _defined_by(value: WorkMember) -> str | None:
    left = value.before
    if left is None or left.node is None or left.before or left.sign or value.node is None or value.sign not in EQUALS:
        return None
    head = terms.head_of(left.node)
    if head is None or left.has("transpose", "prime") or terms.is_probability(left.node):
        return None
    return None if terms.symbol_name(head) in value.names else terms.symbol_name(head)
