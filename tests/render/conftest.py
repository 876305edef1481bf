import io
import re
from html import unescape

import pytest
from PIL import Image

from derive.read import read_file, read_text
from derive.render import html
from derive.results import Result


@pytest.fixture
def shown():
    """The lines of text that a reader sees in the report of some source or file, with " | " after a table's cell."""

    def lines(source, syntax="markdown"):
        document = read_text(source, syntax=syntax) if isinstance(source, str) else read_file(source)
        markup = html.typeset(Result(document, ()))
        markup = re.sub(r"</(?:p|h\d|tr|pre|div)>|<br>", "\n", re.sub("</t[dh]>", " | ", markup))
        text = unescape(re.sub("<[^>]*>", "", markup))
        return [" ".join(line.split()).removesuffix(" |") for line in text.split("\n") if line.strip()]

    return lines


@pytest.fixture
def picture():
    """The content of a small picture in one of Pillow's formats."""

    def content(format_name="PNG", colour="red"):
        Image.new("RGB", (40, 20), colour).save(saved := io.BytesIO(), format_name)
        return saved.getvalue()

    return content
