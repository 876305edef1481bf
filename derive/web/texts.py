"""The page's own words, its examples and the translations of the exercises, by language."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _catalogue(lang: str) -> dict[str, Any]:
    return tomllib.loads((files("derive.web") / "text" / f"{lang}.toml").read_text(encoding="utf-8"))


def page_words(lang: str) -> dict[str, str]:
    return dict(_catalogue(lang)["page"])


def translated_exercises(lang: str) -> Mapping[str, Mapping[str, str]]:
    """The `title` and the `given` of each built-in exercise. Empty for English, in which they are written."""
    return dict(_catalogue(lang).get("exercises", {}))


def examples(lang: str = "en") -> list[dict[str, str]]:
    folder = files("derive") / "course" / "examples" / lang
    texts = {file.name.removesuffix(".md"): file.read_text(encoding="utf-8") for file in folder.iterdir()}
    return [
        {"name": name, "title": text.partition("\n")[0].lstrip("# "), "text": text}
        for name, text in sorted(texts.items())
    ]
