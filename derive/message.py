"""A sentence that remembers its code and its arguments, so that it can be grouped, and said in another language.

    >>> said = Message("WRONG_SIGN", "the term ${}$ has the wrong sign").format("x")
    >>> said, said.code, said.arguments
    ('the term $x$ has the wrong sign', 'WRONG_SIGN', ('x',))

It is its own English text, so whatever wants a string can take it. Any other string operation gives a plain string.
"""

from collections.abc import Iterable, Mapping
from typing import Self, SupportsIndex


class Message(str):
    """`template` has a `{}` for each of the `arguments`, which are LaTeX, plain words, or messages in their turn."""

    __slots__ = ("arguments", "code", "template")
    code: str
    template: str
    arguments: tuple[str, ...]

    def __new__(cls, code: str, template: str, arguments: tuple[str, ...] = ()) -> Self:
        self = super().__new__(cls, filled(template, arguments) if arguments else template)
        self.code, self.template, self.arguments = code, template, arguments
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, tuple[str, ...]]]:
        return type(self), (self.code, self.template, self.arguments)

    def __str__(self) -> str:
        return self  # so that `str(error)` keeps the code of the message that was raised

    def format(self, *arguments: object) -> "Message":  # type: ignore[override]
        """As with `str.format`, spare arguments are dropped."""
        return Message(self.code, self.template, tuple(map(str, arguments[: self.template.count("{}")])))

    def replace(self, old: str, new: str, count: SupportsIndex = -1, /) -> str:
        """If `old` is a message, the result is one too: `new` takes its place here, or among the arguments."""
        if not isinstance(old, Message):
            return super().replace(old, new, count)
        return new if self == old else self.format(*(each.replace(old, new) for each in self.arguments))


def filled(template: str, texts: Iterable[str]) -> str:
    """Put a text in each `{}`. Unlike `str.format`, this leaves the braces of LaTeX alone."""
    return "".join(fixed + text for fixed, text in zip(template.split("{}"), [*texts, ""], strict=True))


def listed(items: Iterable[str]) -> Message:
    """The items with commas between them."""
    arguments = tuple(items)
    return Message("LIST", ", ".join(["{}"] * len(arguments)), arguments)


def codes_of(texts: Iterable[str]) -> frozenset[str]:
    """The codes of those that are messages."""
    return frozenset(text.code for text in texts if isinstance(text, Message))


def coded(namespace: Mapping[str, object]) -> dict[str, Message]:
    """Each string constant of a module, as a message whose code is the constant's name."""
    return {name: Message(name, text) for name, text in namespace.items() if name.isupper() and isinstance(text, str)}
