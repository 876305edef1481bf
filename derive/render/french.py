"""The checker's messages in French. The translations are data, in `assets/french.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from derive import messages
from derive.render.templates import Templates, filled

_LISTED = re.compile(r"(?:\$[^$]*+\$|[^,$]|,(?! ))++")


def translations() -> dict[str, dict[str, str]]:
    """`messages` by their name in `derive.messages`, and `phrases` by their English text."""
    return tomllib.loads((files("derive.render") / "assets" / "french.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def in_french(message: str) -> str:
    """What has no translation stays in English."""
    english, french = _catalogue()
    if found := english.match(message):
        return filled(french[found.template], (text if is_latex else in_french(text) for text, is_latex in found.parts))
    items = _LISTED.findall(message)
    is_list = len(items) > 1 and ",".join(items) == message
    return ", ".join(in_french(item.strip()) for item in items) if is_list else message


@cache
def _catalogue() -> tuple[Templates, dict[str, str]]:
    """The English templates, and the French of each."""
    table = translations()
    named = {getattr(messages, name): french for name, french in table["messages"].items() if hasattr(messages, name)}
    french = {
        english: re.sub(r" ([:;»])", "\u00a0\\1", french).replace("« ", "«\u00a0")
        for english, french in {**table["phrases"], **named}.items()
        if english.count("{}") == french.count("{}")
    }
    return Templates(french), french
