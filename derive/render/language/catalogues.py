"""Loads the catalogue of a language, and looks the checker's messages up in it."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from derive.errors import InputError
from derive.message import Message, filled

LANGUAGES = ("en", "fr")

_UNBREAKABLE = re.compile(r" (?=[:;»])|(?<=«) ")


@cache
def catalogue(lang: str) -> Mapping[str, Any]:
    """The tables of `lang`.toml. Raises InputError unless `lang` is one of `LANGUAGES`."""
    if lang not in LANGUAGES:
        raise InputError(f"there are no reports in {lang!r}: choose {' or '.join(LANGUAGES)}")
    return tomllib.loads((files(__package__) / f"{lang}.toml").read_text(encoding="utf-8"))


def entry(lang: str, table: str, key: str) -> str:
    """One template, with the spaces of French punctuation made unbreakable. Raises KeyError if there is none."""
    return _unbreakable(catalogue(lang)[table][key])


def translated(message: str, lang: str) -> str:
    """A message by its code, or the name of a fact or a rule by its text. What has no translation stays in English."""
    if not isinstance(message, Message):
        return _translation(lang, "phrases", message) or message
    template = _translation(lang, "messages", message.code) or message.template
    return filled(template, (translated(each, lang) for each in message.arguments)) if message.arguments else template


def _translation(lang: str, table: str, key: str) -> str:
    return _unbreakable(catalogue(lang).get(table, {}).get(key, ""))


def _unbreakable(text: str) -> str:
    return _UNBREAKABLE.sub("\N{NO-BREAK SPACE}", text)
