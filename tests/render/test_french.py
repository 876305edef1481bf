import re
import typing

import pytest

import derive
from derive import messages
from derive.algebra.facts import Fact
from derive.message import listed
from derive.render.language import catalogue, translated
from derive.steps import check_document
from derive.web.texts import examples

TEMPLATES = {name: text for name, text in vars(messages).items() if name.isupper() and isinstance(text, str)}


def test_every_message_of_the_checker_has_a_translation():
    """If this fails, edit derive/render/language/fr.toml."""
    table = catalogue("fr")
    assert set(table["messages"]) == set(TEMPLATES)
    assert set(typing.get_args(Fact)) <= set(table["phrases"])


def test_each_translation_takes_the_arguments_of_its_message():
    french = catalogue("fr")["messages"]
    assert [
        code for code, english in TEMPLATES.items() if english.count("{}") != french.get(code, english).count("{}")
    ] == []


@pytest.mark.parametrize("table", ["page", "plain", "tasks", "marking"])
def test_both_catalogues_have_the_same_entries_with_the_same_slots(table):
    english, french = (
        {key: sorted(re.findall(r"\{\w*\}", text)) for key, text in catalogue(lang)[table].items()}
        for lang in ("en", "fr")
    )
    assert english and french == english


@pytest.mark.parametrize(
    ("english", "french"),
    [
        (messages.HAS_FACT.format("f: a", "symmetric"), "$f: a$\u00a0: symétrique"),
        (
            messages.GUESSED_SHAPES.format(messages.MISSING_TERM.format("{}")),
            "avec les tailles devinées, il manque le terme ${}$",
        ),
        (listed([messages.A_MATRIX, "symmetric", "$= f(a, b)$"]), "une matrice, symétrique, $= f(a, b)$"),
        ("nothing known, costing $5", "nothing known, costing $5"),
    ],
)
def test_the_parts_of_a_message_are_translated_and_its_latex_is_not(english, french):
    assert translated(english, "fr") == french


def test_nothing_said_about_the_examples_stays_in_english():
    said = set()
    for example in examples():
        result = check_document(derive.check(example["text"]).document, autodiff=True, sympy=True)
        said |= {symbol.meaning for symbol in result.symbols if not symbol.meaning.startswith("$")}
        for step in result.steps:
            said |= {step.reason, step.hint, *step.rules, *step.assumes, *(each.detail for each in step.cross_checks)}
    assert {message for message in filter(None, said) if translated(message, "fr") == message} == set()
