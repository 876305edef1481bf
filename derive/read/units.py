"""Which environments, divs and directives are theorems, exercises, proofs and the like, told by their names."""

import re

from derive.read.document import UnitKind

_NAMES: tuple[tuple[UnitKind, str], ...] = (
    (
        "statement",
        "theorem|th[eé]or[eè]me?|teorema|satz|thm|theo|th|lemm[ae]?|lem|proposition|propo?|prp|corollary|corollaire"
        "|coro?|claim|conjecture|cnj|fact|result|property|propri[eé]t[eé]|observation|remark|remarque|rem|rmk|rmq"
        "|assumption|hypothesis|axiom|criterion|定理|引理|推论|命题",
    ),
    ("definition", "d[eé]finition|defin?|defn|def|dfn|notation|定义"),
    ("example", "examples?|exemples?|ejemplo|beispiel|exmp|exm|eg|例题?"),
    (
        "exercise",
        "exercise|exercice|ejercicio|aufgabe|exerc?|exo|exr|ex|problem|probl[eè]me|prob|homeworkproblem|question"
        "|task|习题|练习",
    ),
    (
        "solution",
        "solution|solutions|soln?|answer|ans|corrig[eé]|correction|r[eé]ponse|l[oö]sung|solutionor[a-z]+|解答?",
    ),
    ("proof", "proof|prf|pf|preuve|d[eé]monstration|demo|beweis|证明"),
    ("frame", "frame|slide"),
)
_KINDS = tuple(
    (kind, re.compile(rf"(?:my|sub)?(?:{names})-?(?:box|block|env)?\*?", re.IGNORECASE)) for kind, names in _NAMES
)
_WORD = re.compile(r"[^\W\d_]++")
_CLASS_OR_LABEL = re.compile(r"(?<![^\s{])(?:\.([\w-]++)|#([a-z]++)-)")

NUMBERED_LIST = re.compile(r"(?:enumerate|compactenum|inparaenum|asparaenum|questions|(?:sub)*parts|tasks|ol)\*?")
OTHER_LIST = re.compile(r"(?:itemize|description|compactitem|list|ul)\*?")


def kind_named(name: str) -> UnitKind | None:
    return next((kind for kind, pattern in _KINDS if pattern.fullmatch(name)), None)


def kind_titled(title: str) -> UnitKind | None:
    """The kind that a title such as "Worked example" names."""
    return next(filter(None, map(kind_named, _WORD.findall(title))), None)


def kind_of_div(attributes: str) -> UnitKind | None:
    """The kind given by Pandoc's attributes: a class, `{.theorem}`, or Quarto's label, `{#thm-name}`."""
    names = (name or label for name, label in _CLASS_OR_LABEL.findall(attributes))
    return next(filter(None, map(kind_named, names)), None)
