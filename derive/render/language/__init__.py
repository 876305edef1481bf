"""What reports, the live page and the marker say, from one catalogue a language: `en.toml` and `fr.toml`."""

from derive.render.language.catalogues import LANGUAGES, catalogue, entry, translated
from derive.render.language.words import SIGNS, ReportWords, words_for

__all__ = ["LANGUAGES", "SIGNS", "ReportWords", "catalogue", "entry", "translated", "words_for"]
