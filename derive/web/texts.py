"""The page's own words, its examples and the translations of the exercises, by language."""

from collections.abc import Mapping
from importlib.resources import files

from derive.render.language import catalogue


def page_words(lang: str) -> dict[str, str]:
    return dict(catalogue(lang)["page"])


def translated_exercises(lang: str) -> Mapping[str, Mapping[str, str]]:
    """The `title` and the `given` of each built-in exercise. Empty for English, in which they are written."""
    return dict(catalogue(lang).get("exercises", {}))


def examples(lang: str = "en") -> list[dict[str, str]]:
    folder = files("derive") / "course" / "examples" / lang
    texts = {file.name.removesuffix(".md"): file.read_text(encoding="utf-8") for file in folder.iterdir()}
    return [
        {"name": name, "title": text.partition("\n")[0].lstrip("# "), "text": text}
        for name, text in sorted(texts.items())
    ]
