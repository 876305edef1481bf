"""What the glyphs of TeX's fonts stand for, by their PostScript names, and the part that each plays in a formula."""

import re
import unicodedata
from contextlib import suppress

from pdfminer.encodingdb import name2unicode

from derive.read.pdf.atoms import Role

# Names that Adobe's list lacks, or gives another meaning.
_NAMES = dict(
    re.findall(
        r"(\w+)=(\S)",
        """
        epsilon1=ϵ phi=ϕ phi1=φ theta1=ϑ pi1=ϖ rho1=ϱ sigma1=ς mu=μ Delta=Δ Omega=Ω lscript=ℓ star=⋆ dotlessj=ȷ
        bardbl=‖ latticetop=⊤ intercal=⊺ nabla=∇ prime=′ periodcentered=⋅ openbullet=∘ circledot=⊙ circledivide=⊘
        angbracketleft=⟨ angbracketright=⟩ angleleft=⟨ angleright=⟩ floorleft=⌊ floorright=⌋ ceilingleft=⌈
        ceilingright=⌉ follows=≻ followsequal=⪰ precedesequal=⪯ followsorcurly=≽ lessmuch=≪ greatermuch=≫ owner=∋
        similarequal=≃ lessorequalslant=⩽ greaterorequalslant=⩾ defines=≜ colonequal=≔ mapsto=↦ mapstochar=↦
        nequal=≠ nelement=∉
        negationslash=\u0338 square=□ squaresolid=■ check=✓ triangle=△ coproduct=∐ contintegral=∮ backslash=∖
        vector=\u20d7 circumflex=\u0302 hat=\u0302 tilde=\u0303 macron=\u0304 dotaccent=\u0307 dieresis=\u0308
        acute=\u0301 grave=\u0300 caron=\u030c breve=\u0306 ring=\u030a cedilla=\u0327
        vextendsingle=⏐ vextenddouble=║ radicalbt=⎷ radicalvertex=⎷ radicaltp=⎷ braceex=⎪
        parenlefttp=⎛ parenleftex=⎜ parenleftbt=⎝ parenrighttp=⎞ parenrightex=⎟ parenrightbt=⎠
        bracketlefttp=⎡ bracketleftex=⎢ bracketleftbt=⎣ bracketrighttp=⎤ bracketrightex=⎥ bracketrightbt=⎦
        bracelefttp=⎧ braceleftmid=⎨ braceleftbt=⎩ bracerighttp=⎫ bracerightmid=⎬ bracerightbt=⎭
        bracehtipupleft=╰ bracehtipupright=╯ bracehtipdownleft=╭ bracehtipdownright=╮
        """,
    )
)
_LOOKALIKES = str.maketrans("∣∥∶", "|‖:")
_SIZED = re.compile(r"(\w+?)(?:[bB]igg?|text|display|wide(?:r|st)?)")
# The Cork encoding, which LaTeX calls T1, where it differs from Latin-1. A bitmap font has nothing but these codes.
_CORK = (
    dict(enumerate("\u0300\u0301\u0302\u0303\u0308\u030b\u030a\u030c\u0306\u0304\u0307\u0327\u0328‚‹›“”„«»–—"))
    | dict(enumerate("ıȷﬀﬁﬂﬃﬄ", 25))
    | {39: "’", 96: "‘", 127: "-", 136: "•", 215: "Œ", 247: "œ", 255: "ß"}
)
_CHARACTERS: dict[Role, str] = {
    "relation": "=<>≤≥⩽⩾≠≈≃≅≡∝∼≔≜≐≻≺⪰⪯≽≼≪≫∈∉∋⊂⊃⊆⊇⊥→←↔↦⟶⟵⇒⇐⇔⟹⟸⟺∴∵",
    "binary": "+−±∓×⋅·÷∗⋆∘⊙⊗⊕⊘∪∩∧∨∖",
    "open": "([{⟨⌊⌈",
    "close": ")]}⟩⌋⌉",
    "bar": "|‖",
    "punctuation": ",.;:",
    "operator": "∑∏∐∫∮∬⋃⋂",
    "root": "√",
    "piece": "⏐║⎷⎪⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎫⎬⎭╰╯╭╮",
    "brace": "⏟⏞",
}
_ROLES = {character: role for role, characters in _CHARACTERS.items() for character in characters}


def named(name: str) -> str:
    """The text of the glyph of this name, in any of its sizes; empty if it is unknown."""
    sized = _SIZED.fullmatch(name)
    for each in (name, sized[1] if sized else name):
        with suppress(KeyError, ValueError):
            return _NAMES.get(each) or name2unicode(each)
    return ""


def unified(text: str) -> str:
    """One character for those that look alike. Whether a bar is a relation shows in the space around it."""
    return unicodedata.normalize("NFC", text).translate(_LOOKALIKES)


def in_bitmap_font(code: int) -> str:
    return _CORK.get(code) or (chr(code) if 32 < code < 127 or 191 < code < 256 else "")


def role_of(text: str) -> Role:
    if text in _ROLES:
        return _ROLES[text]
    if len(text) == 1 and unicodedata.combining(text) and text != "\u0338":
        return "accent"
    return "digit" if text.isdigit() else "letter" if text.isalpha() else "other"
