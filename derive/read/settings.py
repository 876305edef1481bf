"""Macros in the settings of sites and books: YAML, TOML, JSON, JavaScript, HTML and Sphinx's conf.py.

Nothing is run or fully parsed. All these languages list macros alike, as names with quoted bodies under a key.
"""

import re
from collections.abc import Iterator

_STRING = r"""(?:String\.raw|[rR])?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.|'')*+'|`[^`]{0,2000}+`)"""
_TABLE_KEY = re.compile(
    r"""(?:[Mm]acros["']?(?:\][ \t]*+[:=]?|[ \t]*+[:=])|^[ \t]*+math:)[ \t]*+(?:(?P<brace>\s*+\{|dict\()|$)""",
    re.MULTILINE,
)
_BRACE_OR_STRING = re.compile(rf"{_STRING}|//[^\n]*+|[{{}}()]")
_ENTRY = re.compile(
    rf"""(?P<comment>(?://|\#)[^\n]*+)
    | (?<![\w\\])(?:r?["'])?\\{{0,2}}(?P<name>[A-Za-z]++|(?<=\\)\d)["']?[ \t]*+[:=]\s*+
      (?:(?:\[|-)\s*+(?P<listed>{_STRING})[\s,-]*+["']?(?P<arity>\d)?["']?[\s,-]*+(?P<default>{_STRING})?
        | (?P<body>{_STRING}|\\[^\n]*+))
    | {_STRING}""",
    re.VERBOSE,
)
_INDENT = re.compile(r"^([ \t]*+)\S", re.MULTILINE)
_SINGLE_BACKSLASH = re.compile(r"""(?<!\\)(?:\\\\)*+\\(?![\\"']|n(?![a-z])|$)""")
_ESCAPE = re.compile(r"""\\([\\"'n])""")
_MATHJAX_PACKAGES = re.compile(r"""\[tex\]/([\w-]++)|\[\+\]["']?\s*+:\s*+\[([^\[\]]{0,300}+)\]|\b(physics)\.js""")
_FILE_NAME = re.compile(
    r"""^[ \t]*+(?:\#|//).*+|(?<![\w./:-])([\w./-]{1,200}\.(?:tex|sty|html|js|txt))(?![\w.])""", re.M
)
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*+\n(?=[\w\"'-]++[ \t]*+[:=]|#)(?:[^\n]*+\n)*?(?:\1|\.\.\.)[ \t]*+$", re.M
)
_LONGEST_TABLE = 100_000


def split_front_matter(markdown: str) -> tuple[str, str]:
    found = _FRONT_MATTER.match(markdown)
    return (found[0], markdown[found.end() :]) if found else ("", markdown)


def as_latex(text: str) -> str:
    """The settings as a LaTeX preamble: any LaTeX that they quote, then their packages and tables of macros."""
    quoted = "\n".join(_unescaped(line) for line in text.split("\n") if "\\" in line or line.strip()[:1] in ("{", "}"))
    packages = (name for found in _MATHJAX_PACKAGES.findall(text) for name in re.findall(r"[\w-]+", " ".join(found)))
    required = "".join(rf"\require{{{name}}}" for name in packages)
    return "\n".join([quoted, required, *(each for table in _tables(text) for each in _definitions(table))])


def named_files(text: str) -> list[str]:
    """The preambles, headers and scripts that the settings mention."""
    return [name for name in dict.fromkeys(_FILE_NAME.findall(text)) if name and not name.endswith(".min.js")]


def _unescaped(text: str) -> str:
    """A text in which every backslash is doubled was written with escapes. Any other is raw."""
    if "\\\\" not in text or _SINGLE_BACKSLASH.search(text):
        return text
    return _ESCAPE.sub(lambda escape: " " if escape[1] == "n" else escape[1], text)


def _tables(text: str) -> Iterator[str]:
    position = 0
    while key := _TABLE_KEY.search(text, position):
        limit = min(key.end() + _LONGEST_TABLE, len(text))
        position = _closing_brace(text, key.end(), limit) if key["brace"] else _block_end(text, key, limit)
        yield text[key.end() : position]


def _closing_brace(text: str, start: int, limit: int) -> int:
    depth = 1
    for found in _BRACE_OR_STRING.finditer(text, start, limit):
        depth += (found[0] in "{(") - (found[0] in "})")
        if not depth:
            return found.start()
    return limit


def _block_end(text: str, key: re.Match[str], limit: int) -> int:
    """A block of YAML ends where the indentation returns, and a table of TOML at the next one."""
    line = text[text.rfind("\n", 0, key.start()) + 1 : key.end()]
    indent = len(line) - len(line.lstrip())
    for found in _INDENT.finditer(text, key.end(), limit):
        if found[0].endswith("[") if line.lstrip().startswith("[") else len(found[1]) <= indent:
            return found.start()
    return limit


def _definitions(table: str) -> Iterator[str]:
    for entry in _ENTRY.finditer(table):
        if entry["name"]:
            body = _content(entry["listed"] or entry["body"])
            arity = entry["arity"] or max(re.findall(r"#([1-9])", body), default="0")
            default = f"[{_content(entry['default'])}]" if entry["default"] and entry["arity"] else ""
            if body.count("{") - body.count(r"\{") == body.count("}") - body.count(r"\}"):
                yield rf"\newcommand{{\{entry['name']}}}[{arity}]{default}{{{body}}}"


def _content(string: str) -> str:
    if string.startswith("\\"):  # YAML needs no quotes
        return string
    quoted = string.removeprefix("String.raw").lstrip("rR")
    return _unescaped(quoted[1:-1]) if quoted == string else quoted[1:-1]
