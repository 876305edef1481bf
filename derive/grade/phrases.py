"""The marker's sentences and numbers, in the language of the feedback."""

from derive.render.language import entry


def phrase(key: str, lang: str, *values: object) -> str:
    """An entry of the catalogue's `marking` table, with `values` in its slots. LaTeX stands between dollars."""
    return entry(lang, "marking", key).format(*values)


def number(value: float, lang: str = "en") -> str:
    """A score to at most two decimals, with the decimal mark of the language."""
    return f"{round(value, 2):.10g}".replace(".", "," if lang == "fr" else ".")
