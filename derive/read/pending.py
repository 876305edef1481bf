"""The tokens that macro expansion has yet to read, and the ways of taking arguments from them."""

from collections.abc import Iterable

from derive import messages
from derive.read.document import Token

Pending = tuple[Token, int]  # a token, and how many macro calls deep it was produced


class MacroError(Exception):
    """A macro that cannot be defined or expanded. The message becomes the formula's `problem`."""


class TokenQueue:
    """Tokens yet to be read, onto the front of which a macro puts its expansion."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.stack: list[Pending] = [(token, 0) for token in tokens][::-1]
        self.end = 0  # where the last token that was taken ends
        self.looked_at = 0  # how many tokens were searched, which counts towards the limits of expansion

    def take(self) -> Pending:
        if not self.stack:
            raise MacroError(messages.MACRO_LACKS_ARGUMENT)
        pending = self.stack.pop()
        self.end = max(self.end, pending[0].end)
        return pending

    def push(self, pending: list[Pending]) -> None:
        self.looked_at += len(pending)
        self.stack.extend(reversed(pending))

    def comes_next(self, text: str) -> int:
        """How many tokens `text` and any space before it make, or 0 if something else comes next."""
        ahead = [token.text for token, _ in self.stack[:-3:-1]]
        return 1 if ahead[:1] == [text] else 2 if ahead == [" ", text] else 0

    def accept(self, text: str) -> bool:
        """Take `text`, and any space before it, if it comes next."""
        count = self.comes_next(text)
        for _ in range(count):
            self.take()
        return count > 0

    def until(self, closer: str) -> list[Pending]:
        """Everything up to `closer`, which is taken too. One inside braces does not count."""
        taken: list[Pending] = []
        depth = 0
        while (text := (pending := self.take())[0].text) != closer or depth:
            depth += (text == "{") - (text == "}")
            taken.append(pending)
        return taken

    def token(self) -> Pending:
        while (pending := self.take())[0].text == " ":
            pass
        return pending

    def argument(self) -> list[Pending]:
        pending = self.token()
        return self.until("}") if pending[0].text == "{" else [pending]

    def option(self, opener: str = "[", closer: str = "]") -> list[Pending] | None:
        """What stands in the brackets that come next. If none do, or they are never closed, nothing is taken."""
        skipped = self.comes_next(opener)
        if not skipped:
            return None
        if opener == "{":
            return self.argument()
        braces = brackets = 0
        for length, at in enumerate(range(len(self.stack) - skipped - 1, -1, -1)):
            self.looked_at += 1
            text = self.stack[at][0].text
            braces += (text == "{") - (text == "}")
            if braces < 0:
                break
            if not braces and text == closer and not brackets:
                return [self.take() for _ in range(skipped + length + 1)][skipped:-1]
            if not braces:
                brackets += (text == opener) - (text == closer)
        return None


def texts(pending: Iterable[Pending]) -> tuple[str, ...]:
    return tuple(token.text for token, _ in pending)


def spelt(pending: Iterable[Pending]) -> str:
    """The tokens run together, without white space at either end."""
    return "".join(texts(pending)).strip()
