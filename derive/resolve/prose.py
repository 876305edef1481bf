"""What the words of a sentence assert of its symbols.

A property counts only in the predicate of a symbol ("A is symmetric"), or in the noun phrase that ends with it ("the
symmetric matrix A"). It does not count where it is denied, doubted or about to be shown, or belongs to another noun
("A has a symmetric part"). Words about a symbol that are not understood mark it as "described".
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, starmap
from typing import cast

from derive.algebra import facts
from derive.algebra.facts import Fact
from derive.resolve import lexicon, parts, sampling, stance
from derive.resolve.declarations import listed_names
from derive.resolve.glosses import glosses
from derive.resolve.hypotheses import (
    HasTrait,
    Independent,
    Kind,
    Trait,
)
from derive.resolve.names import (
    innermost,
)
from derive.resolve.pairs import between_two
from derive.resolve.phrases import LAWS, TIES, Assertion, Phrase, said_of
from derive.resolve.sentences import MARK, Sentence
from derive.resolve.shaping import shaped
from derive.resolve.spectra import spectra
from derive.syntax.tree import ZERO, Node, bare


def _grammar(entry: str) -> str:
    return lexicon.words("grammar", entry)


def _measure(entry: str) -> str:
    return lexicon.words("measures", entry)


_AND, _ARTICLE, _COPULA = _grammar("conjunction"), _grammar("article"), _grammar("copula")
_ITEM = r"§\d+"
_LIST = rf"{_ITEM}(?:\s*(?:,|{_AND}|,\s*{_AND})\s*{_ITEM})*"
_NAMED_PAIR = (
    rf"{_ITEM} +{_AND} +{_ARTICLE} +\w+ +{_ITEM}(?= +{_grammar('plural')})"  # "the signal S and the noise N are"
)
_SUBJECTS = re.compile(f"{_NAMED_PAIR}|{_LIST}", re.IGNORECASE)
_FILL = rf"(?:\s|{_ARTICLE}|{_COPULA}|given by|equal to|de)*"
_MEASURES = {
    "rows": rf"({_ITEM}|\d+)\s*{_measure('rows')}",
    "columns": rf"({_ITEM}|\d+)\s*{_measure('columns')}",
    "length": rf"({_ITEM})\s*(?:-\s*)?(?={_measure('length')})",
    **{
        entry: rf"{_measure(entry)}\s*({_ITEM})"
        for entry in ("size", "rank", "orthogonal_to", "independent_of", "function_of", *TIES)
    },
    **{entry: rf"{_measure(entry)}{_FILL}({_LIST}|zero|0)" for entry in ("mean", "variance", "deviation")},
    **{entry: rf"{_measure(entry)}[\s(]*({_ITEM})\s*\)?" for entry in LAWS},
    **{entry: f"({_measure(entry)})" for entry in ("white_noise", "unit_variance")},
    "zero_mean": r"(zero[- ](?:mean|expectation)s?|mean-zero|(?:moyenne|espérance) nulle)",
    **{entry: rf"{_measure(entry)}{_FILL}({_ITEM})" for entry in ("as_rows", "as_columns")},
}
_MEASURE = {entry: re.compile(pattern, re.IGNORECASE) for entry, pattern in _MEASURES.items()}
_WORDS = lexicon.Phrasebook("traits", "facts", "nouns")
_TOKEN = re.compile(rf"{_ITEM}|[dl][’']|[\w’'-]+|[;:]|[^\w\s]")
_CLAUSE_START = re.compile(rf"[;:]|{_grammar('clause')}", re.IGNORECASE)
_PART_START = re.compile(
    rf"[;:]|(?<=[,\s]){lexicon.words('cues', 'define')}(?<!ed)|{lexicon.words('cues', 'claim')}", re.IGNORECASE
)
_NEW_SUBJECT = re.compile(rf"(?:\s|{_AND})*(?:the|le|la|les|l[’']|that|its|their)\b", re.IGNORECASE)
_OTHER_THING = re.compile(_grammar("other_thing"), re.IGNORECASE)
_WHOSE = re.compile(rf"{_grammar('whose')} [\w-]+ $", re.IGNORECASE)
_FACT_WORDS = lexicon.Phrasebook("facts")
_POSSESSED = frozenset(
    (
        "positive determinant",
        "orthonormal columns",
        "orthonormal rows",
        "full column rank",
        "full row rank",
        "full rank",
        "unit norm",
        "sums to one",
    )
)
_KIND_OF_NOUN = {"data": "matrix", "integer": "scalar"}  # each of these nouns is a trait too
_OF_NOTATION = (("nouns", "row"), ("measures", "rows"), ("traits", "entrywise"))
_PHRASE_START = re.compile(
    rf".*(?:[,;:(]|{_ITEM}|{_grammar('clause')}|{_COPULA}|{_ARTICLE}|"
    rf"{lexicon.words('cues', 'define')}|{_grammar('preposition')}|{_grammar('other_thing')}|{_AND})",
    re.I | re.S,
)
_BETWEEN_PHRASES = lexicon.any_words(
    *(("grammar", entry) for entry in ("preposition", "possessive", "clause", "conjunction", "copula"))
)
_ARRAY_NOUN = lexicon.any_words(("grammar", "variate"), *(("nouns", noun) for noun in ("row", "vector", "matrix")))
_QUALIFIED = re.compile(
    rf"(?:(?!{_BETWEEN_PHRASES}|{_ARTICLE})[\w’'-]+ +){{1,3}}?"
    rf"(?P<noun>{_ARRAY_NOUN})(?= *(?:[,;:(§]|$|{_BETWEEN_PHRASES}))",
    re.IGNORECASE,
)
_OPENS_NOUN_PHRASE = re.compile(rf"{_COPULA} +(?:(?:§\d+|(?!{_BETWEEN_PHRASES})[\w’'-]+) +){{0,3}}$", re.IGNORECASE)
_PROPERTY_OF = re.compile(rf"(?:{stance.PROPERTIES.pattern.pattern})(?= (?:of|de) *$)", re.IGNORECASE)
_UNIVERSAL = re.compile(rf"{_grammar('universal')}[\w\s-]{{0,24}}$", re.IGNORECASE)
_AS_FUNCTION = re.compile(rf"(?:{_measure('function_of')}|{lexicon.words('topics', 'free of')})\s*$", re.IGNORECASE)
_GOVERNED = re.compile(rf"{_grammar('preposition')}\s*(?:{_ARTICLE}\s*)?(?:[\w-]+\s+){{0,2}}$", re.IGNORECASE)


def assertions(sentence: Sentence) -> Iterator[Assertion]:
    """Everything that the sentence's words say, in order."""
    is_weak = lexicon.mentions(sentence.text, "uncorrelated")
    for says, at in (
        *_predicated(sentence),
        *glosses(sentence),
        *sampling.named_moments(sentence),
        *between_two(sentence),
        *spectra(sentence),
    ):
        stated = sampling.uncorrelated(says) if is_weak and isinstance(says, Independent) else [says]
        yield from (Assertion(each, at) for each in stated)


def _predicated(sentence: Sentence) -> Iterator[Assertion]:
    text, position = sentence.text, 0
    nodes = [_subject_node(sentence, at) for at in range(len(sentence.mentions))]
    placed: set[int] = set()  # where the properties start that have been given to a subject
    yield from starmap(Assertion, parts.said_of_parts(sentence, nodes, placed))
    while found := _SUBJECTS.search(text, position):
        everyone = marks = [int(number) for number in MARK.findall(found[0])]
        before, lead = text[: found.start()], text[position : found.start()]
        is_asserted = not stance.is_denied(before)
        own, phrase = Phrase(placed=placed), Phrase(placed=placed)
        _read_phrase(own, before, found.start() - len(_PHRASE_START.sub("", lead)), nodes, 1, is_asserted=is_asserted)
        position = found.end()
        is_prefix = re.match(r"\s*-\s*\w", text[position:]) is not None  # "W-orthogonal"
        if not is_prefix and (not _GOVERNED.search(lead) or lexicon.pattern("cues", "define").search(lead)):
            marks = _sharing_predicate(sentence, marks, text[position:])
            position = _read_phrase(phrase, text, position, nodes, _count(marks, nodes), is_asserted=is_asserted)
        if re.search(rf"{_grammar('general')}[\w\s]*$", lead, re.IGNORECASE):
            own.traits.append("general")
        elif _UNIVERSAL.search(lead):
            own.traits.append("quantified")
        elif _AS_FUNCTION.search(lead):
            own.traits.append("variable")
        if lexicon.mentions(_CLAUSE_START.split(before)[-1], "hold") and "fixed" in phrase.traits:
            phrase.traits.append("held")
        if named := _PROPERTY_OF.search(lead):
            (own.facts if is_asserted else own.denied).append(cast(Fact, stance.PROPERTIES.entry(named)[1]))
        if (own.facts or phrase.facts or phrase.traits) and stance.is_unsure(sentence, found.start(), found.end()):
            own, phrase = (replace(each, facts=[], traits=["described"]) for each in (own, phrase))
        declared = {at for at in marks if len(sentence.mentions[at].chain.members) > 1}
        yield from said_of(own, everyone, nodes)
        yield from said_of(
            phrase, marks, nodes, declared, is_joint=re.search(_AND, found[0]) is not None or not declared
        )
    yield from _described(sentence, nodes, placed)


def _count(marks: list[int], nodes: list[Node | None]) -> int:
    return sum(max(1, len(listed_names(node))) if (node := nodes[at]) else 1 for at in marks)


def _described(sentence: Sentence, nodes: list[Node | None], placed: set[int]) -> Iterator[Assertion]:
    """The symbols of each part of the sentence that has an unknown word, or a property that found no subject."""
    starts = [0, *(found.start() for found in _PART_START.finditer(sentence.text)), len(sentence.text)]
    for start, end in pairwise(starts):
        part = sentence.text[start:end]
        is_placed = placed.issuperset(properties_in(sentence.text, start, end))
        marks = list(map(int, MARK.findall(part)))
        spells_a_sign = any((node := nodes[at]) and node.kind in ("prime", "transpose") for at in marks)
        if is_placed and lexicon.is_understood(part) and (spells_a_sign or not lexicon.mentions(part, "says more")):
            continue
        for at in marks:
            chain, node = sentence.mentions[at].chain, nodes[at]
            is_about = len(chain.members) == 1 or chain.members[1].sign != "="
            yield from (
                Assertion(HasTrait(name, "described"), at) for name in (listed_names(node) if node and is_about else ())
            )


def properties_in(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """Where the words start that give a symbol a property."""
    text = lexicon.pattern("topics", "either sign").sub(lambda found: " " * len(found[0]), text[:end])
    return [found.start() for found in _FACT_WORDS.pattern.finditer(text, start)]


def is_telling(text: str) -> bool:
    """Whether words that have no symbol for their subject still give something a property."""
    return bool(properties_in(text)) or lexicon.mentions(text, "says more")


def speaks_of_all(text: str) -> bool:
    """Whether it gives a property to a whole kind of symbol, as "all matrices are symmetric" does."""
    found = lexicon.pattern("topics", "blanket").search(text)
    rest = MARK.split(text[found.end() :])[0] if found else ""
    return is_telling(rest) or any(lexicon.pattern(*entry).search(rest) for entry in _OF_NOTATION)


def _subject_node(sentence: Sentence, at: int) -> Node | None:
    """What a formula stands for in a sentence: itself, or the first side of its relation."""
    first = sentence.mentions[at].chain.members[0]
    return shaped(first.node) if first.node and not first.sign else None


def _sharing_predicate(sentence: Sentence, marks: list[int], rest: str) -> list[int]:
    """In "let A and B be symmetric" all share the predicate; in "... and B is symmetric", only the last."""
    is_singular = re.match(r"\s*(?:is|has|est|a|denotes|of|de|with|avec)\b", rest, re.IGNORECASE)
    return marks[-1:] if is_singular or any(sentence.mentions[at].display for at in marks) else marks


def _read_phrase(
    phrase: Phrase, text: str, position: int, nodes: list[Node | None], count: int, *, is_asserted: bool
) -> int:
    """Reads words into the phrase for as long as they are about its `count` subjects, and returns where they stop."""
    pending: list[tuple[str, str, int]] = []  # adjectives that wait to see which noun they belong to
    opening = position
    is_possessed = False  # after "has" or "with", an adjective is of the thing possessed

    def keep() -> None:
        for table, entry, start in pending:
            if table == "facts" and (not is_possessed or entry in _POSSESSED):
                (phrase.facts if is_asserted else phrase.denied).extend(cast(list[Fact], entry.split(", ")))
                phrase.placed.add(start)
            elif table == "traits" and is_asserted and not (is_possessed and (entry == "fixed" or not phrase.measures)):
                phrase.traits.extend(cast(list[Trait], entry.split(", ")))
        pending.clear()

    while token := _TOKEN.search(text, position):
        start, word = token.start(), token[0]
        if _OTHER_THING.match(text, start) or (
            text[opening:start].strip(" ,") == "" and _is("conjunction", text, start)
        ):
            break  # in "constants a and random variables x", the adjective is of what follows
        if measure := _measure_at(text, start):
            if measure[0] == "white_noise" and is_possessed:
                break
            if measure[0] == "variance":  # "constant variance"
                pending[:] = [each for each in pending if each[1] != "fixed"]
            keep()
            values = [nodes[int(number)] for number in MARK.findall(measure[1][1])[:count]]
            values = values or [Node("number", text=measure[1][1]) if measure[1][1].isdigit() else ZERO]
            phrase.measures += [(measure[0], [value for value in values if value])] * is_asserted
            phrase.placed.update(range(start, measure[1].end()))
            marks = list(MARK.finditer(text, *measure[1].span(1)))
            position = marks[count - 1].end() if len(marks) > count else measure[1].end()
            continue
        if glue := lexicon.pattern("grammar", "glue").match(text, start):
            known = _WORDS.pattern.match(text, start)
            if known is None or known.end() <= glue.end():
                position = glue.end()
                continue
        if word[0] == "§":
            node = nodes[int(word[1:])]
            if node and bare(node).text == r"\times":
                phrase.sizes = node
            elif node and innermost(node).text == r"\mathbb{R}":
                phrase.space = node
            elif node and sampling.is_law(node) and is_asserted:
                phrase.measures.append(("law", [node]))
            else:
                break
        elif known := _WORDS.pattern.match(text, start):
            table, entry = _WORDS.entry(known)
            if table != "nouns":
                pending.append((table, entry, start))
            elif not is_possessed and (is_asserted or entry != "square"):
                _add_noun(phrase, entry)
                keep()
            position = known.end()
            continue
        elif word in ";:" or _is("clause", text, start):
            break
        elif _is("unasserted", text, start) or _is("alternative", text, start):
            if _is("alternative", text, start):
                pending.clear()
                if (following := _WORDS.pattern.match(text, token.end() + 1)) and _WORDS.entry(following)[0] == "nouns":
                    phrase.kind = None  # "vectors or matrices"
                    return following.end()
            keep()
            is_asserted = False
        elif word == ")" and text[opening:start].lstrip().startswith("("):
            keep()
        elif _is("general", text, start):
            phrase.traits.append("general")
        elif word == "," or _is("conjunction", text, start):
            if _NEW_SUBJECT.match(text, token.end()):
                break
            keep()
        elif _is("possessive", text, start) or _is("copula", text, start):
            keep()
            is_possessed = _is("possessive", text, start) or (
                is_possessed and _WHOSE.search(text, opening, start) is not None
            )
        elif _is("entries", text, start):
            is_possessed = False
            pending[:] = [each for each in pending if each[1] in facts.ENTRYWISE or each[1] == "complex"]
        elif word[0].isalpha() and not _is("article", text, start) and not _is("harmless", text, start):
            following = _TOKEN.search(text, token.end())
            is_link = _is("preposition", text, start) or lexicon.pattern("cues", "define").match(text, start)
            if not is_link and phrase.kind is None:  # the adjectives so far may be of a noun that is not known
                pending.clear()
                if is_asserted and not is_possessed and (noun := _head_noun(text, opening, start, count)):
                    position = noun
                    continue
            if not (
                is_link
                and following
                and (
                    _measure_at(text, following.start())
                    or (following[0][0] == "§" and phrase.kind)
                    or _FACT_WORDS.pattern.match(text, following.start())
                )
            ):
                break
        position = token.end()
    keep()
    return position


def _head_noun(text: str, opening: int, start: int, count: int) -> int | None:
    """Where the known noun starts that unknown words only qualify, as in "is the state transition matrix"."""
    found = _QUALIFIED.match(text, start)
    if found is None or not _OPENS_NOUN_PHRASE.search(text, opening, start):
        return None
    return found.start("noun") if count > 1 or not found["noun"].endswith("s") else None


def _is(entry: str, text: str, start: int) -> bool:
    return lexicon.pattern("grammar", entry).match(text, start) is not None


def _measure_at(text: str, start: int) -> tuple[str, re.Match[str]] | None:
    return next(((entry, found) for entry, each in _MEASURE.items() if (found := each.match(text, start))), None)


def _add_noun(phrase: Phrase, entry: str) -> None:
    if entry == "square":
        phrase.square = True
    elif phrase.kind is None:  # "a vector of numbers" is a vector
        phrase.kind = cast(Kind, _KIND_OF_NOUN.get(entry, entry))
        phrase.traits += [cast(Trait, entry)] * (entry in _KIND_OF_NOUN)
