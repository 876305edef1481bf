"""markdown-it, with the extensions of Pandoc, Quarto, bookdown, MyST, MkDocs, Jekyll and Obsidian that notes use."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

# Tags that only lay text out. Any other, or one with a handler, and so anything that could run, is shown as text.
_TAGS = (
    "a|abbr|b|big|blockquote|br|caption|center|cite|code|d-[a-z]++|del|details|div|em|fig(?:ure|caption)|font|hr|i|img"
    "|ins|kbd|li|mark|ol|p|s|section|small|span|strike|strong|sub|summary|sup|tt|u|ul"
)
ATTRIBUTE = r"""(?!on)([\w:-]++)(?:\s*+=\s*+(?:"([^"\ue000]*+)"|'([^'\ue000]*+)'|([^\s"'<>\ue000]++)))?"""
_INLINE = {
    "tag": rf"(?i:</?(?P<name>{_TAGS})(?:[\s,;]*+(?<![\w-]){ATTRIBUTE})*+\s*+/?>)",
    "attributes": r"\{(?::?[ ]?[#.][\w-]|:[ ]?\w++=|(?:width|height|fig-\w++)=|-\})(?:(?<=\})|[^{}\ue000]{0,300}+\})",
    "reference": r"\\@ref\((?P<label>[^()\s]++)\)"
    r"|(?P<bracket>\[)?-?@(?P<quarto>(?i:eq|fig|tbl|sec|thm|lem|cor|prp|def|exm|exr)"
    r"[-:][\w-]*\w)(?(bracket)\])|[{:](?P<role>eq|eqref|ref|numref|prf:ref)[}:]`(?P<target>[^`\n]++)`",
    "citation": r"[{:]cite[:a-z]{0,3}[}:]`(?P<keys>[^`\n]++)`|\{% *+cite ++(?P<liquid>[\w: .-]{1,200}+)%\}",
    "pandoc_citation": r"(?<![\w/])-?@(?P<key>\w(?:[:.-]?\w)*+)",
    "label": r":label:`(?P<name>[^`\n]++)`|(?<![^\n])\((?P<myst>[\w:.-]++)\)=(?![^\n])"
    r"|\(\\?#(?P<bookdown>(?:fig|tab):[\w-]++)\)",
    "note_mark": r"\[\^(?P<label>[^\s\[\]]{1,100}+)\]",
    "inline_note": r"\^\[(?P<note>(?:[^\[\]]|\[[^\[\]]*+\]){1,3000}+)\]",
    "wiki_picture": r"!\[\[(?P<address>[^\[\]|\n]++)[^\[\]\n]*+\]\]",
    "invisible": r"<!--(?s:.*?)-->|\{%[^{}\n]{0,300}%\}|\{\{<[^<>\n]{0,300}>\}\}"
    r"|:(?:width|eqlabel|begin_tab):`[^`\n]*+`|:end_tab:|\{[a-z:-]{2,20}\}(?=`)",
}
# Each block runs from its opening to its closing pattern, and may hold blank lines.
_BLOCKS = {
    "comment": (r"<!--", r"-->"),
    "html_table": (r"(?i:<table\b)", r"(?i:</table>)"),
    "html_code": (r"(?i:<pre\b[^<>]*+>)|\{%-? *highlight\b[^%]*+%\}", r"(?i:</pre>)|\{%-? *endhighlight *-?%\}"),
    "hidden": (r"(?i:<style\b)|\{%-? *comment\b", r"(?i:</style>)|\{%-? *endcomment *-?%\}"),
    "html_heading": (r"(?i:<h[1-6]\b[^<>]*+>)", r"(?i:</h[1-6]>)"),
    "colons": (r":::++", r"(?m:$)"),
}
_BLOCK_REACH = 100_000  # characters, so that many openings with no closing do not take quadratic time
_SECOND_BULLET = re.compile(r"(?<=- )[▶►•] ")  # as in text converted from slides
_EMACS_RULE = re.compile(r"^[ |]*+[-:]++ ?\+[-:+| ]++$", re.MULTILINE)  # under a header, as Pandoc allows
# What the generator of a site fills in, at the start of an address
_SITE_ADDRESS = re.compile(
    r"""(?<=[("])(?:\{\{ *+(?:site\.\w++|'([^'\n]*+)' *+\|[^{}\n]*+) *+\}\}|\{(?:static|filename|attach)\})++"""
)


def parse(text: str) -> list[Token]:
    text = _SITE_ADDRESS.sub(lambda found: found[1] or "", _SECOND_BULLET.sub("", text))
    return parser().parse(_EMACS_RULE.sub(lambda rule: rule[0].replace("+", "|"), text))


@cache
def parser() -> MarkdownIt:
    """The tokens of `_INLINE` carry their match as `meta["match"]`; those of `_BLOCKS`, their text as `content`."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # the builder decides what is live
    markdown.use(footnote_plugin, move_to_end=False, inline=False).use(admon_plugin)
    markdown.disable("footnote_ref")  # it takes quadratic time on unclosed marks; `note_mark` stands in
    for name, (opening, closing) in _BLOCKS.items():
        rule = _block_rule(name, re.compile(opening), re.compile(closing))
        markdown.block.ruler.before("table", name, rule, {"alt": ["paragraph", "reference", "blockquote"]})
    for name, pattern in _INLINE.items():
        markdown.inline.ruler.before("text", name, _inline_rule(name, re.compile(pattern)))
    return markdown


def _block_rule(
    name: str, opening: re.Pattern[str], closing: re.Pattern[str]
) -> Callable[[StateBlock, int, int, bool], bool]:
    def rule(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
        start = state.bMarks[first] + state.tShift[first]
        opened = opening.match(state.src, start)
        closed = opened and closing.search(state.src, opened.end(), min(state.eMarks[limit - 1], start + _BLOCK_REACH))
        if not opened or not closed:
            return False
        last = next(line for line in range(first, limit) if state.eMarks[line] >= closed.end())
        if state.src[closed.end() : state.eMarks[last]].strip():
            return False
        if not silent:
            token = state.push(name, "", 0)
            token.markup, token.content = opened[0], state.src[opened.end() : closed.start()]
            state.line = last + 1
        return True

    return rule


def _inline_rule(name: str, pattern: re.Pattern[str]) -> Callable[[StateInline, bool], bool]:
    def rule(state: StateInline, silent: bool) -> bool:
        found = pattern.match(state.src, state.pos, state.posMax)
        if found:
            if not silent:
                state.push(name, "", 0).meta["match"] = found
            state.pos = found.end()
        return bool(found)

    return rule
