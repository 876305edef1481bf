"""Writes pandoc's syntax tree of a Word document as a transcript."""

import re
from typing import Any

from derive import messages
from derive.read.transcript import TranscriptWriter
from derive.read.word.formulas import as_typed
from derive.read.word.package import DISPLAY, OBJECT, PICTURE, UNREAD

# LaTeX that was typed as text, and the marks that `package` left.
_SPECIAL = re.compile(
    rf"\$\$(?P<display>[^$]+)\$\$|\$(?P<inline>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d)|(?P<mark>[{DISPLAY}{OBJECT}{PICTURE}])"
)
_TYPED_MATHS = re.compile(r"[\^²³ᵀ∇∑∂]|\b\w_|\\[a-z]{2}")
_RELATION = re.compile(r"[=<>]|\\(?:leq|geq|neq|in|propto|approx|equiv|sim|[A-Za-z]*arrow)\b")
_INLINE_HOLDERS = ("Emph", "Strong", "Underline", "SmallCaps", "Span", "Link", "Cite", "Quoted")


class ContentWriter:
    """`formulas` counts those of Word's equation editor that were met."""

    def __init__(self, transcript: TranscriptWriter, *, may_lose_signs: bool) -> None:
        self._out, self._may_lose_signs = transcript, may_lose_signs
        self._text = ""  # not yet written, since typed LaTeX spans several of pandoc's words
        self._is_display = False
        self._notes: list[Any] = []
        self.formulas = 0

    def write(self, blocks: Any) -> None:
        """Footnotes come last, where they break no chain of steps."""
        self._node(blocks)
        for note in self._notes:
            self._node(note)

    def _node(self, node: Any) -> None:
        match node:
            case {"t": "Str", "c": text} | {"t": "Code", "c": [_, text]}:
                self._text += text
            case {"t": "Space" | "SoftBreak" | "LineBreak"}:
                self._text += " "
            case {"t": "Math", "c": [_, latex]}:
                self._formula(latex)
            case {"t": "Note", "c": blocks}:
                self._notes.append(blocks)
            case {"t": "Superscript" | "Subscript" as kind, "c": inner}:
                self._text += "^" if kind == "Superscript" else "_"
                self._node(inner)
            case {"t": kind, "c": inner} if kind in _INLINE_HOLDERS:
                self._node(inner)
            case {"t": "Header", "c": [level, _, inner]}:
                self._end_paragraph()
                self._out.markup("#" * min(level, 6) + " ")
                self._node({"t": "Para", "c": inner})
            case {"t": "OrderedList", "c": [[first, *_], items]}:
                for number, item in enumerate(items, first):
                    self._out.markup(f"{number}. ")
                    self._node(item)
                    self._end_paragraph()
            case {"t": "CodeBlock", "c": [_, text]}:
                self._node({"t": "Para", "c": {"t": "Str", "c": text}})
            case {"c": inner}:  # a paragraph, or a table, list or quotation, whose paragraphs are written in order
                self._node(inner)
                self._end_paragraph()
            case list():
                for each in node:
                    self._node(each)

    def _end_paragraph(self) -> None:
        self._flush()
        self._is_display = False
        self._out.paragraph_break()

    def _formula(self, latex: str) -> None:
        self._flush()
        self.formulas += 1
        problem = None
        if UNREAD in latex:
            problem = messages.WORD_STRUCK_OUT
        elif self._may_lose_signs and ("¿" in latex or (self._is_display and not _RELATION.search(latex))):
            problem = messages.WORD_SIGN_LOST
        if typed := as_typed(latex.replace(UNREAD, "")):
            self._out.formula(typed, display=self._is_display, problem=problem)
        self._is_display = False

    def _flush(self) -> None:
        text, position = self._text, 0
        for found in _SPECIAL.finditer(text):
            self._out.prose(text[position : found.start()])
            position = found.end()
            if found["mark"] == DISPLAY:
                self._is_display = True
            elif found["mark"] == PICTURE:
                self._out.markup("![picture]()")
            elif re.search(f"[{OBJECT}{PICTURE}]", found[0]):
                self._out.unread(messages.WORD_OBJECT)
            else:
                self._out.formula(found["display"] or found["inline"], display=bool(found["display"]))
        self._out.prose(text[position:])
        if "=" in (prose := _SPECIAL.sub("", text)) and _TYPED_MATHS.search(prose):
            self._out.unread(messages.WORD_PLAIN_EQUATION)
        self._text = ""
