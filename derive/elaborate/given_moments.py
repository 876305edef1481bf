"""The means and variances that a statement may use: those that the document gives, or else the customary ones."""

from collections.abc import Iterator, Sequence

from derive import messages
from derive.elaborate.context import StatedMoment
from derive.elaborate.library import Library
from derive.elaborate.reading import MOMENTS_USED, Reading
from derive.elaborate.rewriting import Rewriter
from derive.resolve.declarations import node_of
from derive.resolve.hypotheses import HasLaw, Relation
from derive.resolve.names import (
    COVARIANCE,
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    Name,
    arguments_of,
    call,
    innermost,
    is_call,
    is_index_letter,
    is_moment,
    letter,
    name_of,
    names_in,
    stems_in,
    without_fonts,
)
from derive.resolve.sampling import squared
from derive.syntax.printer import latex
from derive.syntax.tree import Node, bare, walk

_CUSTOMARY = {r"\mu": EXPECTATION, r"\sigma": VARIANCE, r"\Sigma": VARIANCE}


def moments_for(reading: Reading, library: Library, rewriter: Rewriter, nodes: Sequence[Node]) -> list[StatedMoment]:
    """`nodes` are the two sides, then those of the premises."""
    stated = list(_stated_moments(reading, library, rewriter, nodes))
    return stated or list(_customary_moments(library, nodes[:2]))


def _customary_moments(library: Library, sides: Sequence[Node]) -> Iterator[StatedMoment]:
    """Mu and sigma as those of the one variable that the statement averages, if nothing has been said of them."""
    moments = [part for side in sides for part in walk(side) if is_moment(part)]
    if any(part.args[0].kind == "sub" for part in moments):
        return  # each label may name another law
    subjects = [name for part in moments for name in names_in(part.args[1]) if name.stem not in _CUSTOMARY]
    if len({(name.stem, name.form) for name in subjects}) != 1 or subjects[0].stem not in ("x", "X", "y", "Y"):
        return
    subject = next((name for name in subjects if all(map(is_index_letter, name.indices))), None)
    is_stated_here = any(
        is_moment(bare(side)) and name_of(bare(bare(side).args[1])) and stems_in(other) <= {*_CUSTOMARY}
        for side, other in (sides, sides[::-1])
    )
    if subject is None or is_stated_here or _is_spoken_of(library, subject.stem):
        return
    written = dict.fromkeys(name for side in sides for name in names_in(side) if name.stem in _CUSTOMARY)
    for stem, operator in _CUSTOMARY.items():
        forms = {name.form for name in written if name.stem == stem}
        if forms in ({""}, {subject.form}) and not _is_spoken_of(library, stem):
            bold = any(name.bold for name in written if name.stem == stem)
            value = node_of(Name(stem, *((subject.form, subject.indices) if "" not in forms else ("", ())), bold))
            value = squared(value) if stem == r"\sigma" else value
            custom = f"{latex(call(letter(operator), node_of(subject)))} = {latex(value)}"
            yield StatedMoment(operator, node_of(subject), frozenset(), value, messages.BY_CUSTOM.format(custom))


def _is_spoken_of(library: Library, stem: str) -> bool:
    """Whether it has a value or a law, or is a parameter of another variable's law."""
    scope = library.scope
    laws = (says for kind, each in scope.store.by_stem if kind is HasLaw for says, _ in scope.laws(each))
    is_in_law = any(stem in stems_in(says.subject, *says.parameters) for says in laws)
    is_stated = any(says.sign == "=" and each.origin == "stated" for says, each in scope.relations(stem))
    return bool(library.definitions(stem)) or is_in_law or is_stated


def _stated_moments(
    reading: Reading, library: Library, rewriter: Rewriter, nodes: Sequence[Node]
) -> Iterator[StatedMoment]:
    """The means, variances and mean squares that the document gives for the symbols under an expectation."""
    inside = [part.args[1] for node in nodes for part in walk(node) if is_moment(part)]
    for stem in sorted({name.stem for node in inside for name in names_in(node)}):
        for rule in library.equations(stem):
            says = rule.hypothesis.says
            if (
                not is_call(rule.pattern)
                or innermost(rule.pattern.args[0]).text not in MOMENTS
                or not isinstance(says, Relation)
            ):
                continue
            operator, (main, given) = innermost(rule.pattern.args[0]).text, arguments_of(rule.pattern)
            subject = bare(main[0])
            if operator == EXPECTATION and (root := _squared(subject)):
                operator, subject = "square", root
            name = name_of(subject)
            if (
                len(main) > 1
                or name is None
                or name.stem != stem
                or says.restricted
                or not stems_in(rule.value).isdisjoint(MOMENTS)
            ):
                continue
            condition = frozenset(latex(without_fonts(item)) for item in given)
            value = (
                rewriter.rewritten(rule.value, is_premise=True) if reading.option(MOMENTS_USED) == "yes" else rule.value
            )
            yield StatedMoment(
                VARIANCE if operator == COVARIANCE else operator,
                subject,
                condition,
                value,
                rule.hypothesis,
            )


def _squared(node: Node) -> Node | None:
    """The x of x^2 or x x^T."""
    if node.kind == "sup" and node.args[1].text == "2":
        return node.args[0]
    if (
        node.kind == "product"
        and len(node.args) == 2
        and node.args[1].kind == "transpose"
        and node.args[1].args[0] == node.args[0]
    ):
        return node.args[0]
    return None
