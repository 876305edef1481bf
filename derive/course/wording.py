"""The course's text, and the words of its captions and boxes, in each language."""

import tomllib
from importlib.resources import files
from typing import Any

from derive.errors import InputError
from derive.render.language import LANGUAGES

Wording = dict[str, Any]


def _read(lang: str, extension: str) -> str:
    if lang not in LANGUAGES:
        raise InputError(f"the course exists in {' and '.join(LANGUAGES)}, and not in {lang}")
    return (files("derive.course") / "text" / f"{lang}.{extension}").read_text(encoding="utf-8")


def text_of(lang: str) -> str:
    return _read(lang, "md")


def wording_for(lang: str) -> Wording:
    return tomllib.loads(_read(lang, "toml"))
