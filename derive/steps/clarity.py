"""How much of the text before a step was followed. The less was, the more evidence an accusation needs.

| The text is  | Sentences not understood | Steps `unchecked` |
|--------------|--------------------------|-------------------|
| understood   | at most 1                | at most 2         |
| in between   | at most 4                | at most 5         |
| wordy        | more, or another script  | more              |
"""

from derive.resolve.names import Name, names_in
from derive.steps.attempts import Attempt
from derive.steps.links import Link

RECENT = 12  # sentences
_FEW_OBSCURE, _MOST_OBSCURE = 1, 4  # sentences
_FEW_UNCHECKED, _MOST_UNCHECKED = 2, 5  # steps


def is_understood(link: Link) -> bool:
    is_followed = link.unchecked_before <= _FEW_UNCHECKED and not _is_foreign(link)
    return is_followed and link.scope.obscure_since(0) <= _FEW_OBSCURE


def is_wordy(link: Link) -> bool:
    return link.scope.obscure_since(0) > _MOST_OBSCURE or _is_lost(link)


def is_in_plain_words(link: Link, failure: Attempt) -> bool:
    """Whether nearly all the prose was understood, from where its symbols were declared or defined down to the step."""
    is_terse = link.scope.obscure_since(0) <= RECENT  # in a long text, more is taken as read from earlier pages
    return not _is_foreign(link) and _obscure_near(link, failure) <= (_MOST_OBSCURE if is_terse else _FEW_OBSCURE)


def leaves_nothing_unsaid(link: Link, failure: Attempt) -> bool:
    """Whether the text is not wordy, or is so only by prose that stands before all that the step rests on."""
    return not (_is_lost(link) or (is_wordy(link) and _obscure_near(link, failure)))


def is_followed(link: Link, failure: Attempt) -> bool:
    """Whether nothing was left unsaid, and every step before was judged, but for the one that it is drawn from."""
    return link.unchecked_before <= bool(failure.statement.premises) and leaves_nothing_unsaid(link, failure)


def is_self_contained(link: Link, failure: Attempt) -> bool:
    """Whether the text is not wordy, and all its words were understood from the first that the step rests on."""
    return not is_wordy(link) and not link.scope.obscure_since(_first_ground(link, failure))


def _is_lost(link: Link) -> bool:
    return link.unchecked_before > _MOST_UNCHECKED or _is_foreign(link)


def _is_foreign(link: Link) -> bool:
    return link.scope.convention("other script") is not None


def _obscure_near(link: Link, failure: Attempt) -> int:
    lately = [0, *link.scope.store.sentences[-RECENT:]][-RECENT:][0]
    return link.scope.obscure_since(min(lately, _first_ground(link, failure)))


def _first_ground(link: Link, failure: Attempt) -> int:
    """When the first sentence began that declares one of its symbols, or that it cites."""
    scope, statement = link.scope, link.statement
    names = [*names_in(statement.left), *names_in(statement.right)]
    shapes = (scope.shape(name) or scope.shape(Name(name.stem)) for name in names)
    times = [each.sentence for each in (*failure.reading.cited, *(shape[1] for shape in shapes if shape))]
    return min([*times, scope.time])
