"""Puts what an exercise gives before a student's work, in that student's letters and sizes."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from derive.algebra.facts import SQUARE
from derive.algebra.sizes import ONE, Size, named
from derive.grade.formulas.members import WorkMember
from derive.grade.formulas.notation import Notation
from derive.grade.formulas.sizes import size_values
from derive.read import read_text
from derive.read.document import Formula, Prose, Span, Token
from derive.steps.terms import Declaration

OUTSIDE = Span(-1, -1)  # before the student's first character, so that no line of theirs moves
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s|$)|(?=\n\n)")
_ORDERS = frozenset(("<", ">", r"\le", r"\leq", r"\ge", r"\geq"))
_COUNTS = "nNmM"  # the usual letters for the number of examples
_ACCENTS = frozenset((r"\hat", r"\widehat"))
_SPARE_SIZES = "qmNMKD"
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")


@dataclass(frozen=True)
class GivenSentence:
    blocks: tuple[Prose | Formula, ...]
    names: frozenset[str]
    defines: frozenset[str]
    bounds_sizes: bool


@dataclass(frozen=True)
class Dialect:
    """The student's name for each given symbol that has another, and their sizes beside the given ones."""

    letters: Mapping[str, str] = field(default_factory=dict)
    sizes: tuple[tuple[Size, Size], ...] = ()


@dataclass(frozen=True)
class Givens:
    """An exercise's `given`, by sentence, so that those which clash with a student's notation can be left out."""

    sentences: tuple[GivenSentence, ...]
    declarations: Mapping[str, Declaration]
    subjects: frozenset[str]  # the symbols of which something is stated
    sizes: frozenset[str]

    @property
    def defined(self) -> frozenset[str]:
        return frozenset().union(*(sentence.defines for sentence in self.sentences))


def read_givens(text: str) -> Givens:
    document = read_text(text, syntax="markdown")
    written = [block for block in document.blocks if isinstance(block, Prose | Formula)]
    whole, sentences = Notation(written), []
    for blocks in _sentences(written):
        own = Notation(blocks)
        texts = {token.text for block in blocks if isinstance(block, Formula) for token in block.tokens}
        bounds_sizes = bool(texts & _ORDERS and texts & whole.sizes) and own.names <= whole.sizes
        sentences.append(GivenSentence(blocks, own.names, frozenset(own.definitions), bounds_sizes))
    return Givens(tuple(sentences), whole.declarations, frozenset([*whole.declarations, *whole.facts]), whole.sizes)


def _sentences(blocks: Iterable[Prose | Formula]) -> Iterator[tuple[Prose | Formula, ...]]:
    sentence: list[Prose | Formula] = []
    for block in blocks:
        if isinstance(block, Formula):
            tokens = tuple(Token(token.text, *OUTSIDE) for token in block.tokens)
            pieces: list[Prose | Formula] = [replace(block, tokens=tokens, span=OUTSIDE)]
        else:
            pieces = [Prose(text, OUTSIDE) for text in _SENTENCE_END.split(block.text)]
        for at, piece in enumerate(pieces):
            sentence.append(piece)
            if at < len(pieces) - 1 or (isinstance(piece, Formula) and piece.display):
                yield (*sentence, Prose(". ", OUTSIDE))
                sentence = []
    yield (*sentence, Prose(".\n\n", OUTSIDE))


def may_differ(givens: Givens, notation: Notation) -> bool:
    """Whether a given symbol goes unused or is used for something else, or a sum may name a size."""
    return notation.has_sums or bool(givens.subjects - notation.names or _reused(givens, notation, {}))


def restated(givens: Givens, notation: Notation) -> dict[str, WorkMember]:
    """The student's own definitions of names that the exercise defines."""
    return {name: value for name, value in notation.definitions.items() if name in givens.defined}


def prelude(
    givens: Givens, notation: Notation, dialect: Dialect, restating: Collection[str], *, squaring: bool
) -> list[Prose | Formula]:
    """The givens in the student's letters and sizes, as blocks to put before their work.

    `restating` has the given names that the student defines for themselves. With `squaring`, a matrix that the student
    calls square or invertible is so from the start.
    """
    letters = dialect.letters
    pairs = [pair for ours, theirs in _declared(givens, notation, letters).values() for pair in _sizes(ours, theirs)]
    pairs += dialect.sizes
    pairs += [
        (size, each.rows)
        for each in squared(givens, notation, letters).values()
        for size in (each.rows, each.columns)
        if squaring and size and each.rows
    ]
    merged = len({theirs for _, theirs in pairs}) < len({ours for ours, _ in pairs})
    sizes = size_values([*pairs, *_counts(givens, notation, pairs)], strict=False) or {}
    spelling = {name: f"({size})" if len(size.terms) > 1 else str(size) for name, size in sizes.items()} | dict(letters)
    spelling = _freed_sizes(givens, notation) | {old: new for old, new in spelling.items() if old != new}
    taken = _reused(givens, notation, letters) | (set(letters.values()) - set(letters))
    return [
        _respelt(block, spelling) if isinstance(block, Formula) else block
        for sentence in givens.sentences
        if not (sentence.names & taken or sentence.defines & set(restating) or (merged and sentence.bounds_sizes))
        for block in sentence.blocks
    ]


def _counts(givens: Givens, notation: Notation, pairs: list[tuple[Size, Size]]) -> list[tuple[Size, Size]]:
    """Pairs of a given size and the student's. With nothing else to go by, a sum up to N is over the n examples."""
    placed = {name for _, size in pairs for name in size.names} | givens.sizes
    ours = (name for name in _COUNTS if name in givens.sizes - notation.sizes)
    theirs = (name for name in _COUNTS if name in notation.sizes - placed)
    return [(named(old), named(new)) for old, new in zip(ours, theirs, strict=False)]


def _freed_sizes(givens: Givens, notation: Notation) -> dict[str, str]:
    """Other letters for the sizes whose own the student has used for something else, as in `d = a - b`."""
    arrays = {name for name, declared in notation.declarations.items() if declared.kind != "scalar"}
    clashing = sorted(givens.sizes & (arrays | set(filter(notation.introduces, givens.sizes))) - notation.sizes)
    used = notation.names.union(*(sentence.names for sentence in givens.sentences))
    return dict(zip(clashing, (letter for letter in _SPARE_SIZES if letter not in used), strict=False))


def _declared(
    givens: Givens, notation: Notation, letters: Mapping[str, str]
) -> dict[str, tuple[Declaration, Declaration]]:
    """Each symbol that both declare."""
    theirs = {name: notation.declarations.get(letters.get(name, name)) for name in givens.declarations}
    return {name: (givens.declarations[name], each) for name, each in theirs.items() if each}


def squared(givens: Givens, notation: Notation, letters: Mapping[str, str]) -> dict[str, Declaration]:
    """The given oblong matrices that the student takes to be square, without stating their sizes; by their letter."""
    found = {}
    for name, ours in givens.declarations.items():
        own = letters.get(name, name)
        theirs, facts = notation.declarations.get(own), notation.facts.get(own, frozenset())
        is_square = facts & SQUARE or (theirs and theirs.square)
        if ours.kind == "matrix" and ours.rows != ours.columns and is_square and not (theirs and theirs.rows):
            found[own] = ours
    return found


def _is_flipped(ours: Declaration, theirs: Declaration) -> bool:
    """Whether the student has the examples in columns, where the exercise has them in rows."""
    rows, columns = (str(size).lower() for size in (theirs.rows, theirs.columns))
    return ours.kind == theirs.kind == "matrix" and columns == str(ours.rows).lower() != rows


def _sizes(ours: Declaration, theirs: Declaration) -> list[tuple[Size, Size]]:
    stated = (theirs.columns, theirs.rows) if _is_flipped(ours, theirs) else (theirs.rows, theirs.columns)
    pairs = zip((ours.rows, ours.columns), stated, strict=True)
    return [(old, new) for old, new in pairs if old and new and old != ONE and ours.kind == theirs.kind]


def _reused(givens: Givens, notation: Notation, letters: Mapping[str, str]) -> set[str]:
    both = _declared(givens, notation, letters)
    return {name for name, (ours, theirs) in both.items() if ours.kind != theirs.kind or _is_flipped(ours, theirs)}


def _respelt(formula: Formula, spelling: Mapping[str, str]) -> Formula:
    changes = sorted(((_TOKEN.findall(old), _TOKEN.findall(new)) for old, new in spelling.items()), reverse=True)
    texts, at, tokens = [token.text for token in formula.tokens], 0, list[str]()
    while at < len(texts):
        old, new = next(((old, new) for old, new in changes if texts[at : at + len(old)] == old), ([texts[at]],) * 2)
        if texts[at + len(old) : at + len(old) + 2] == ["_", "0"] or _ACCENTS & {*texts[max(at - 2, 0) : at]}:
            new = old  # the true value and the estimate are other symbols than the variable
        is_script = texts[at - 1 : at] in (["^"], ["_"]) and len(new) > 1
        tokens += ["{", *new, "}"] if is_script else new
        at += len(old)
    return replace(formula, tokens=tuple(Token(text, *OUTSIDE) for text in tokens))
