"""The checker's messages in French. The translations are data, in `assets/french.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from derive.message import Message, filled


@cache
def translations() -> dict[str, dict[str, str]]:
    """`messages` by their code, and `phrases` by their English text."""
    text = (files("derive.render") / "assets" / "french.toml").read_text(encoding="utf-8")
    return {
        name: {key: re.sub(r" (?=[:;»])|(?<=«) ", "\u00a0", french) for key, french in table.items()}
        for name, table in tomllib.loads(text).items()
    }


def in_french(message: str) -> str:
    """What has no translation stays in English."""
    if not isinstance(message, Message):
        return translations()["phrases"].get(message, message)
    template = translations()["messages"].get(message.code, message.template)
    return filled(template, map(in_french, message.arguments)) if message.arguments else template
