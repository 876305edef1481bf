import json
import pickle
import re

import derive
from derive import messages
from derive.message import Message, coded
from derive.render.diagnostics import json_format


def test_every_constant_is_a_message_whose_code_is_its_name():
    constants = coded(vars(messages))
    assert {name: getattr(getattr(messages, name), "code", None) for name in constants} == {n: n for n in constants}


def test_no_template_relies_on_more_of_str_format_than_empty_braces():
    assert [code for code, text in coded(vars(messages)).items() if re.search(r"\{[{:!\d]", text)] == []


def test_a_message_keeps_its_code_through_an_exception_and_another_process():
    said = messages.GUESSED_SHAPES.format(messages.DOES_NOT_FOLLOW.format(3))
    back = pickle.loads(pickle.dumps(str(ValueError(said))))
    assert back == "with the shapes that were guessed, this does not follow from line 3"
    assert (back.code, back.arguments[0].code, back.arguments[0].arguments) == (
        "GUESSED_SHAPES",
        "DOES_NOT_FOLLOW",
        ("3",),
    )


def test_one_message_takes_the_place_of_another_among_the_arguments():
    said = messages.BECAUSE.format(messages.NOT_A_CONSEQUENCE, messages.WRONG_SIGN.format("x"))
    changed = said.replace(messages.NOT_A_CONSEQUENCE, messages.DOES_NOT_FOLLOW.format(2))
    assert changed == "this does not follow from line 2: the term $x$ has the wrong sign"
    assert [each.code for each in changed.arguments] == ["DOES_NOT_FOLLOW", "WRONG_SIGN"]
    assert not isinstance(said.replace("$", "`"), Message)


def test_json_carries_the_code_and_the_arguments():
    result = derive.check("Let $a, b$ be real numbers.\n$$(a - b)^2 = a^2 + 2ab + b^2$$\n\n$$ a = b")
    wrong, unclosed = (step["message"] for step in json.loads(json_format.render(result))["steps"][-2:])
    assert (wrong["code"], len(wrong["arguments"])) == ("WRONG_SIGN", 1)
    assert unclosed == {"code": "UNCLOSED", "arguments": ["$$", "$$"]}
