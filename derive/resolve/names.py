"""What a piece of a formula names: a letter with its accents, labels and indices, or a function at its arguments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from derive.resolve import customs
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, POSTFIX, Node, bare, bracketed, once_a_node, parts_of

CONSTANT = r"\mathrm{const}"
EXPECTATION, VARIANCE, COVARIANCE = r"\mathbb{E}", r"\mathrm{Var}", r"\mathrm{Cov}"
MOMENTS = frozenset((EXPECTATION, VARIANCE, COVARIANCE))
CALL = "call"  # the text of a product that is a name and a bracket, and so may be a function at its arguments

_LETTER = re.compile(r"(?:\\(?:hat|tilde|bar|check|dot|ddot|breve)\{)*(\\math\w+\{\w+\}|\\[A-Za-z]+|[A-Za-z])")
_BOLD_MACRO = re.compile(r"\\(?:b[fm]?|m)[A-Z]")
_WORD_LABEL = re.compile(r"[_^]\{[^{}]*\}$")
_ESTIMATE = re.compile(r"\\(?:hat|tilde)\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}(.*)|(.*)\^\*$")


@dataclass(frozen=True)
class Name:
    """`\\hat{x}^{(i)}_{j}` has the stem `\\hat{x}`, the form `^_` and the indices i and j."""

    stem: str
    form: str = ""
    indices: tuple[Node, ...] = ()
    bold: bool = False

    @cached_property
    def letter(self) -> str:
        found = _LETTER.match(self.stem)
        return found[1] if found else self.stem

    @cached_property
    def plain_letter(self) -> str:
        """The X of a macro such as `\\bX`, which is not defined but is named as a bold capital is."""
        return self.letter[-1] if _BOLD_MACRO.fullmatch(self.letter) else self.letter

    @cached_property
    def is_capital(self) -> bool:
        return self.plain_letter.removeprefix(r"\mathcal{").lstrip("\\")[:1].isupper()

    @cached_property
    def text(self) -> str:
        return self.spelt([latex(index) for index in self.indices])

    @cached_property
    def key(self) -> str:
        """The same for all the members of a family, such as x_i, x_1 and x_{t-1}, but not for S_W and S_B."""
        if not self.indices:
            return self.stem
        marks = (
            latex(index) if is_label(index) else r"(\cdot)" if _is_rank(index) else r"\cdot" for index in self.indices
        )
        return self.spelt(list(marks))

    def __hash__(self) -> int:
        return hash((self.stem, self.indices)) if self.indices else hash(self.stem)

    @cached_property
    def family(self) -> str:
        """With a dot for every script, labels included."""
        return self.spelt([r"\cdot"] * len(self.indices))

    def spelt(self, scripts: list[str]) -> str:
        above = [script for script, mark in zip(scripts, self.form, strict=True) if mark == "^"]
        below = [script for script, mark in zip(scripts, self.form, strict=True) if mark == "_"]
        stem = f"{{{self.stem}}}" if (above and "^" in self.stem) or (below and "_" in self.stem) else self.stem
        return stem + f"^{{({','.join(above)})}}" * bool(above) + f"_{{{','.join(below)}}}" * bool(below)

    def covers(self, other: "Name") -> bool:
        """Whether what is said of this name is said of the other: x_i covers x_j and x_1."""
        return (self.stem, self.form) == (other.stem, other.form) and all(
            ours == theirs or (is_index_letter(ours) and not (is_label(theirs) or _is_no_member(theirs)))
            for ours, theirs in zip(self.indices, other.indices, strict=True)
        )


def is_identity(name: Name) -> bool:
    """Whether it is spelt as the identity matrix is."""
    return name.stem == name.letter and name.plain_letter in ("I", r"\mathrm{Id}", r"\mathbb{I}")


def is_index_letter(node: Node) -> bool:
    return node.kind == "name" and node.text in customs.letters("indices")


def has_two_indices(node: Node) -> bool:
    """As `A_{ij}` has."""
    return node.kind == "sub" and len(node.args) == 3 and all(map(is_index_letter, node.args[1:]))


def is_label(index: Node) -> bool:
    """Whether a subscript is a letter that is not customarily an index or a count."""
    return index.kind == "name" and not is_index_letter(index) and index.text not in ("N", "T", "K")


def _is_rank(index: Node) -> bool:
    """The order statistic X_{(1)} is no member of the sample."""
    return index.kind == "group" and len(index.args) == 1 and not index.args[0].args


def _is_no_member(index: Node) -> bool:
    """Nor are x_{1:n} and x_{-i}, which are several."""
    return _is_rank(index) or index.text == ":" or (index.kind == "neg" and index.args[0].kind == "name")


@once_a_node
def name_of(node: Node) -> Name | None:
    """The name that the node is, if it is nothing more than one."""
    if node.kind == "name":
        return _plain_name(node.text, node.font not in ("", r"\mathrm", "?"))
    return _scripted_name(node) if node.kind in ("sub", "sample", "sup") else None


@lru_cache(maxsize=1024)
def _plain_name(stem: str, bold: bool) -> Name:
    return Name(stem, bold=bold)


def _scripted_name(node: Node) -> Name | None:
    base = name_of(node.args[0])
    if base is None:
        return None
    scripts = node.args[1:]
    if node.kind == "sup":
        if scripts[0].kind == "group" and scripts[0].text == "[":
            return _with_scripts(base, "^", scripts[0].args)
        is_word = _is_word(scripts[0]) and base.stem != "e" and len(parts_of("product", scripts[0])) != 2
        return replace(base, stem=f"{base.stem}^{{{_squeezed(scripts[0])}}}") if is_word else None
    if node.kind == "sub" and len(scripts) == 1 and scripts[0].text == r"\times":
        return base  # a size written under a matrix
    return _with_scripts(base, "_" if node.kind == "sub" else "^", scripts)


def _with_scripts(name: Name, mark: str, scripts: tuple[Node, ...]) -> Name:
    stem, indices = name.stem, list(name.indices)
    for script in (part for each in scripts for part in parts_of("list", each)):
        if _is_word(script):
            stem = f"{{{stem}}}" if mark in stem else stem
            stem += f"{mark}{{{_squeezed(script)}}}"
        else:
            indices += index_run(script)
    return Name(stem, name.form + mark * (len(indices) - len(name.indices)), tuple(indices), name.bold)


def index_run(script: Node) -> tuple[Node, ...]:
    """`ij` is two indices."""
    is_run = script.kind == "product" and all(part.kind in ("name", "number") for part in script.args)
    return script.args if is_run else (script,)


def _is_word(script: Node) -> bool:
    """Whether a script is a label such as `old`, `ML` or `\\text{ridge}`."""
    if script.kind in ("words", "unread") or script.text.startswith(r"\mathrm{"):
        return True
    if script.kind == "sub" and all(part.kind == "number" for part in script.args):  # the 1_2 of x_{1_2}
        return True
    if script.kind != "product" or not all(part.kind == "name" and len(part.text) == 1 for part in script.args):
        return False
    word = "".join(part.text for part in script.args)
    return (len(word) > 2 and not set(word) <= set("ijklmnpqrst")) or (word.isupper() and not set(word) <= set("XYZ"))


def _squeezed(script: Node) -> str:
    return re.sub(r"\\(?:mathrm|text)|[{} ]", "", latex(script))


@lru_cache(maxsize=1024)
def without_estimate(stem: str) -> str:
    """`\\hat{w}`, `\\tilde{w}` and `w^*` are all a w."""
    found = _ESTIMATE.match(stem)
    return "".join(found.groups("")) if found else stem


def sought_stem(stem: str) -> str:
    """The unknown that a solution may be named after: w for `\\hat{w}`, `w_{opt}` and `\\hat{w}^{ridge}`."""
    return without_estimate(_WORD_LABEL.sub("", stem))


def other_case(stem: str) -> str:
    command = stem.startswith("\\")
    return stem[:command] + stem[command].swapcase() + stem[command + 1 :]


def is_call(node: Node) -> bool:
    return node.kind == "product" and node.text == CALL


def is_moment(node: Node) -> bool:
    """Whether it is an expectation, a variance or a covariance."""
    return is_call(node) and innermost(node.args[0]).text in MOMENTS


def call(head: Node, *arguments: Node) -> Node:
    return Node("product", (head, Node("group", arguments, "(")), CALL, span=head.span)


def letter(text: str) -> Node:
    return Node("name", text=text)


@once_a_node
def arguments_of(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The arguments of a call: those before a bar or a semicolon, and those after it."""
    items = node.args[1].args
    if len(items) != 1 or items[0].kind != "given":
        return items, ()
    main, given = items[0].args
    if len(main.args) == 1 and main.args[0].kind == "given":
        return main.args[0].args[0].args, (*_listed(main.args[0].args[1]), *_listed(given))
    return tuple(_listed(main)), tuple(_listed(given))


def _listed(item: Node) -> list[Node]:
    return [part for arg in item.args for part in _listed(arg)] if item.kind in ("given", "list") else [item]


@once_a_node
def head_name(node: Node) -> Name | None:
    """The name that an equation with this left side could define: `J`, `J(w)`, `w^T`, `\\sigma^2` or `a^l`."""
    node = bare(node)
    if is_call(node):
        main, given = arguments_of(node)
        name = head_name(node.args[0])
        return name if name and name.stem not in MOMENTS and all(map(_is_parameter, main + given)) else None
    if node.kind == "product" and all(part.kind == "name" and part.text.isupper() for part in node.args):
        return None
    if node.kind in ("transpose", "prime") or (node.kind == "sup" and node.args[1].kind in ("number", "name", "add")):
        return name_of(node) or (None if node.args[0].text == "e" else name_of(node.args[0]))
    return name_of(node)


def valued_name(node: Node) -> Name | None:
    """As `head_name`, unless the left side is a function at its arguments."""
    return None if is_call(bare(node)) else head_name(node)


def _is_parameter(node: Node) -> bool:
    return node.kind in ("dots", "relation", "number", "words") or (not is_call(node) and head_name(node) is not None)


@once_a_node
def bound_variables(node: Node) -> list[Node]:
    """The variables that a sum, an integral, a limit or an optimum binds."""
    if node.kind == "integral":
        return [] if node.args[3] == EMPTY else [node.args[3]]
    if node.kind != "big":
        return []
    found: list[Node] = []
    for item in parts_of("list", node.args[0]):
        relations = []
        while item.kind == "relation":
            relations.append(item)
            item = item.args[0]
        if len(relations) > 1 and not any(each.text == ":" for each in relations):  # 1 <= i < j <= n
            found += [each.args[1] for each in relations[1:] if name_of(each.args[1])]
        elif relations and found and (item in found or item.kind != "name"):
            continue  # a condition on a variable that is already bound
        else:
            found += [part for part in index_run(bare(item)) if name_of(part) or part.kind == "prime"]
    return found


def names_in(node: Node) -> Iterator[Name]:
    """Each name that has a value of its own: not those in subscripts, nor the variables that are bound."""
    return iter(_names(node))


@once_a_node
def _names(node: Node) -> tuple[Name, ...]:
    if name := name_of(node):
        return (name,)
    bound = {each.text for each in map(name_of, bound_variables(node)) if each}
    args = node.args[:1] if node.kind in ("sub", "brace") else node.args
    return tuple(dict.fromkeys(name for arg in args for name in _names(arg) if not bound or name.text not in bound))


def stems_in(*nodes: Node) -> frozenset[str]:
    """Every stem that is written anywhere in the nodes, subscripts included."""
    return _stems(nodes[0]) if len(nodes) == 1 else frozenset().union(*map(_stems, nodes))


@once_a_node
def _stems(node: Node) -> frozenset[str]:
    if name := name_of(node):
        return stems_in(*name.indices) | {name.stem}
    return stems_in(*node.args)


@once_a_node
def free_stems(node: Node) -> frozenset[str]:
    """As `stems_in`, without the letters that are bound."""
    if name_of(node):
        return _stems(node)
    inner = frozenset().union(*map(free_stems, node.args))
    return inner - {variable.text for variable in bound_variables(node) if variable.kind == "name"}


def operand(node: Node) -> Node:
    """The node in brackets, unless it is safe as a factor or under a power without them."""
    return node if node.kind in ("name", "number", "group", "sub", "sample", "matrix") else bracketed(node)


def substituted(node: Node, values: Mapping[Node, Node], *, entries: frozenset[Node] = frozenset()) -> Node:
    """The node with each of the `values` in place of its key. Bound variables are renamed rather than captured.

    `x_i` is taken for an entry of `x`, and so changes with it, only if `x` is among the `entries`.
    """
    arriving = stems_in(*values.values())

    def visit(part: Node, active: Mapping[Node, Node], is_script: bool = False) -> Node:
        value = active.get(without_fonts(part))
        if value is not None:
            return value if is_script else operand(value)
        if not part.args:
            return part
        if bound := [without_fonts(variable) for variable in bound_variables(part)]:
            inner = {key: each for key, each in active.items() if key not in bound}
            taken = arriving | stems_in(part)
            for variable in bound:
                if variable.kind == "name" and variable.text in arriving and inner:
                    fresh = next((text for text in "jklmsrqabcuv" if text not in taken), variable.text + "#")
                    inner[variable], taken = letter(fresh), taken | {fresh}
            return part.with_args(*(visit(arg, inner) for arg in part.args))
        if part.kind in ("sub", "sample") or is_call(part):
            base = part.args[0]
            stays = base.kind == "name" and without_fonts(base) not in entries
            if is_call(part):
                return part.with_args(
                    base if base.kind == "name" and len(part.args[1].args) > 1 else visit(base, active),
                    part.args[1].with_args(*(visit(arg, active, True) for arg in part.args[1].args)),
                )
            scripts = [visit(index, active, True) for script in part.args[1:] for index in _spread(script)]
            return part.with_args(base if stays else visit(base, active), *scripts)
        return part.with_args(*(visit(arg, active) for arg in part.args))

    return visit(node, {without_fonts(key): value for key, value in values.items()}, True) if values else node


def _spread(script: Node) -> tuple[Node, ...]:
    return (script,) if _is_word(script) else index_run(script)


@once_a_node
def without_fonts(node: Node) -> Node:
    """The same for all the ways of typesetting one expression: fonts, kinds of bracket and signs of transposition."""
    text = "(" if node.kind == "group" else "T" if node.kind == "transpose" else node.text
    if node.kind == "derivative":
        text = r"\partial"
    return Node(node.kind, tuple(map(without_fonts, node.args)), text)


def innermost(node: Node) -> Node:
    """What a power, a transpose or a subscript is attached to."""
    while node.kind in POSTFIX:
        node = node.args[0]
    return node


@once_a_node
def size_of(node: Node) -> int:
    return 1 + sum(map(size_of, node.args))
