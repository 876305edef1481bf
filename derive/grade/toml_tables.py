"""Reads the versioned TOML files that teachers write, and names the entry at fault."""

import difflib
import math
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from derive.errors import InputError
from derive.read.files import with_plain_line_ends

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]|\t(?:op|imes|heta|au|ilde|ext|frac)")


class TomlTable:
    """A table whose entries are read by type. A bad one raises InputError, which starts with `where`: "goal 2: "."""

    def __init__(self, entries: object, where: str = "") -> None:
        if not isinstance(entries, dict):
            raise InputError(f"{where}this must be a table of entries")
        self.entries: Mapping[str, Any] = entries
        self.where = where

    def complaint(self, message: str) -> InputError:
        return InputError(self.where + message)

    def allow(self, keys: Collection[str]) -> None:
        """Raises InputError if the table has any other key."""
        for key in self.entries:
            if key not in keys:
                close = difflib.get_close_matches(key.lower(), keys, 1)
                advice = f"did you mean `{close[0]}`?" if close else f"the entries are {', '.join(keys)}"
                raise self.complaint(f"unknown entry `{key}`; {advice}")

    def _value(self, key: str, default: object) -> object:
        if key not in self.entries and default is None:
            raise self.complaint(f"`{key}` is missing")
        return self.entries.get(key, default)

    def text(self, key: str, default: str | None = None) -> str:
        value = self._value(key, default)
        if not isinstance(value, str) or (default is None and not value.strip()):
            raise self.complaint(f"`{key}` must be text in quotes")
        return value.strip()

    def latex(self, key: str) -> str:
        text = self.text(key)
        if _CONTROL.search(self.entries[key]):  # TOML has eaten the \f of \frac, or the \t of \top
            raise self.complaint(f"`{key}` holds a control character: put LaTeX in 'single quotes', not double ones")
        return text

    def number(self, key: str, default: float | None = None, most: float = math.inf) -> float:
        value = self._value(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= min(most, 1e6):
            raise self.complaint(f"`{key}` must be a number from 0 to {min(most, 1e6):,.10g}")
        return float(value)

    def table(self, key: str) -> "TomlTable":
        return TomlTable(self.entries.get(key, {}), f"{self.where}{key}: ")

    def tables(self, key: str) -> list["TomlTable"]:
        found = self.entries.get(key, [])
        if not isinstance(found, list):
            raise self.complaint(f"write `[[{key}]]`, with two brackets, above each {key}")
        return [TomlTable(entries, f"{key} {number}: ") for number, entries in enumerate(found, 1)]


def versioned(text: str, newest: int) -> TomlTable:
    """The top table of a file. Raises InputError unless it is TOML with a `version` from 1 to `newest`."""
    try:
        table = TomlTable(tomllib.loads(with_plain_line_ends(text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = "; put LaTeX in 'single quotes'" if "'\\'" in str(error) or "hex" in str(error) else ""
        raise InputError(f"this is not valid TOML: {error}{advice}") from None
    version = table.entries.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"the file must start with `version = {newest}`")
    if version > newest:
        raise InputError(f"the file has version {version}, and this release reads up to {newest}: upgrade derive")
    return table
