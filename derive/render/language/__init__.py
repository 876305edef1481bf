"""What reports and the live page say, from one catalogue a language: `en.toml` and `fr.toml`."""

from derive.render.language.catalogues import LANGUAGES, catalogue, translated
from derive.render.language.words import SIGNS, ReportWords, words_for

__all__ = ["LANGUAGES", "SIGNS", "ReportWords", "catalogue", "translated", "words_for"]
