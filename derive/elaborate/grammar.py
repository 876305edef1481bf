"""Settles what the parser left open: call or product, the meaning of a prime, and how far an operator reaches."""

from collections.abc import Sequence

from derive import messages
from derive.elaborate import reaches
from derive.elaborate.dots import without_dots
from derive.elaborate.reading import Choice, Offer, Reading
from derive.resolve import customs
from derive.resolve.names import (
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    Name,
    call,
    innermost,
    is_call,
    letter,
    name_of,
    names_in,
    stems_in,
)
from derive.resolve.shaping import with_innermost
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, POSTFIX, Node, bare, bracketed, joined, once_a_node, parts_of, walk

TOPICS = frozenset(("call", "prime", "reach", "differential"))  # the choices that this stage makes
DIFFERENTIAL = r"\mathrm{d}"
_UPRIGHT = ("", r"\mathrm", "?")  # the fonts that a differential may have


class Grammar:
    """`evidence` is the statement and the lines beside it, which show how the author uses each letter."""

    def __init__(self, reading: Reading, evidence: Sequence[Node]) -> None:
        self.reading, self.scope = reading, reading.scope
        self.values = {key for node in evidence for key in _values(node)}
        everything = [part for node in evidence for part in walk(node)]
        self.applied = {
            name.key
            for part in everything
            if is_call(part) and _is_plain_argument(part) and (name := name_of(part.args[0]))
        }
        self.spells_transpose = any(part.kind == "transpose" for part in everything)
        self._has_spelt = self.spells_transpose or bool(self.scope.convention("spelt transposes"))
        self.is_linear = self._own_primes = self._own_small_t = False
        self._own: frozenset[str] = frozenset()
        self._arguments = {
            item
            for part in everything
            if is_call(part)
            for item in part.args[1].args
            if item.kind == "prime" and name_of(item.args[0]) and innermost(part.args[0]).text not in MOMENTS
        }
        self.primes_transpose = any(map(self._shows_transposing_prime, everything))
        self.is_linear = self.spells_transpose or self.primes_transpose
        self.has_capitals = any(name.is_capital for node in evidence[:2] for name in names_in(node))
        primed = [part.args[0] for part in everything if part.kind == "prime"]
        self.primes_differentiate = (  # as in (uv)' = u'v + uv'
            not self.has_capitals
            and any(each.kind == "group" for each in primed)
            and any(map(name_of, primed))
            and not any(part.font or is_call(part) for part in everything)
        )
        self.small_t_transposes = self._shows_small_t(everything)
        self._has_plain_t = any(part.kind == "name" and part.text == "T" for part in everything)
        self._raised = {part.args[0] for part in everything if part.kind == "sup" and stems_in(part.args[1])}
        self.has_moments = any(part.text in MOMENTS for part in everything)
        self.differentials = sum(any(map(_is_differential, walk(node))) for node in evidence[:2]) == 2
        self._done: dict[Node, Node] = {}
        self.offers: dict[Node, dict[Choice, Offer]] = {}  # of each node that was settled

    def settled(self, node: Node) -> Node:
        """The node with calls for functions only, transposes for the primes that are, and reaches made explicit."""
        if node not in self._done:
            self._own = _values(node)
            self._own_primes = any(map(self._shows_transposing_prime, walk(node)))
            self._own_small_t = self._shows_small_t(walk(node))
            self.reading.offers = self.offers[node] = {}
            self._done[node] = self._visit(node)
        return self._done[node]

    def _visit(self, node: Node) -> Node:
        if not node.args or name_of(node):
            return node
        if _has_small_t(node) and (self.small_t_transposes or self._own_small_t):
            return Node("transpose", (self._visit(node.args[0]),), "t", span=node.span)
        if node.kind == "product" or is_call(innermost(node)):
            written = [node] if node.text or node.kind != "product" else self._with_points(node.args)
            factors = [part for factor in written for part in self._factors(factor)]
            factors = self._with_operators(factors)
            product = joined("product", [part for factor in factors for part in reaches.factors_of(factor)])
            return without_dots(product) if not is_call(product) else product
        if node.kind == "add":
            node = joined("add", reaches.with_reaches(self.reading, list(node.args)))
        node = node.with_args(*map(self._visit, node.args))
        match node.kind:
            case "prime":
                return self._primed(node)
            case "transpose" if node.text == "T" and self._is_raised_to_t(node.args[0]):
                return Node("sup", (node.args[0], letter("T")), span=node.span)
            case "derivative":
                return reaches.operator_applied(self.reading, node)
            case "call":
                return reaches.function_applied(self.reading, node)
            case "sup" if node.args[0].kind == "call" and node.args[0].text == r"\log":
                return reaches.power_of_log(self.reading, node)
            case "binary" if node.text == "/":
                node = reaches.slashed(self.reading, node)
        return without_dots(node)

    def _with_points(self, factors: Sequence[Node]) -> list[Node]:
        """Joins a derivative such as df/dx to the bracket after it, where that is the point at which it is taken."""
        joint: list[Node] = []
        for factor in factors:
            bracket = innermost(factor)
            if (
                joint
                and bracket.kind == "group"
                and bracket.text == "("
                and (found := self._at_point(joint[-1], bracket))
            ):
                joint[-1] = found if factor is bracket else with_innermost(factor, bracketed(found))
            else:
                joint.append(factor)
        return joint

    def _at_point(self, derivative: Node, bracket: Node) -> Node | None:
        function = name_of(derivative.args[0]) if derivative.kind == "derivative" else None
        if function is None or derivative.text == r"\nabla":
            return None
        body, variables = derivative.args[0], [_without_transpose(each) for each in derivative.args[1:]]
        definitions = [says.left for says, _ in self.scope.definitions(function.stem)]
        is_function = any(map(is_call, definitions)) or function.key in self.applied
        is_function |= not definitions and function.letter in ("f", "g", "F", r"\ell")
        is_plain = _is_plain_argument(call(body, *bracket.args))
        is_alike = all(any(_is_value_of(item, each) for item in bracket.args) for each in variables)
        if not (is_function or (is_plain and (is_alike or bracket.args[0].kind == "number"))):
            return None
        usually = len(bracket.args) > 1 or (is_plain and (is_alike or is_function))
        if not self.reading.opts("call", f"{function.key}:at a point", 1.5, usually=usually):
            if usually and is_alike:
                self.reading.doubt(messages.IF_A_FACTOR.format(latex(bracket)))
            return None
        is_applied = is_function or not definitions
        span = joined("product", [derivative, bracket]).span
        if len(bracket.args) > 1 or len(set(variables)) > 1:
            if set(variables) <= set(bracket.args) and is_applied:
                return derivative.with_args(call(body, *bracket.args), *derivative.args[1:])
            return Node("unread", text=latex(derivative) + latex(bracket), span=span)
        whole = derivative.with_args(call(body, variables[0]) if is_applied else body, *derivative.args[1:])
        point = Node("relation", (variables[0], bracket.args[0]), "=", span=bracket.span)
        if not name_of(variables[0]) or (variables[0].kind == "sub" and bracket.args[0].kind == "name"):
            return derivative.with_args(call(body, *bracket.args), *derivative.args[1:])  # by an entry of the point
        return whole if bracket.args[0] == variables[0] else Node("evaluated", (whole, point, EMPTY), span=span)

    def _factors(self, factor: Node) -> list[Node]:
        """One factor, or two where a name and a bracket are a product."""
        pair = innermost(factor)
        if not is_call(pair):
            return [self._visit(factor)]
        head, group = pair.args
        if self._is_function(head, pair):
            if innermost(head).text == "V":
                head = with_innermost(head, letter(VARIANCE)) if self.has_moments or group.text == "[" else head
            applied = pair.with_args(head, group.with_args(*map(self._visit, group.args)))
            return [self._around(factor, applied)]
        if innermost(head).text == EXPECTATION:
            head = with_innermost(head, innermost(head).with_text("E"))
        return [self._visit(head), self._visit(with_innermost(factor, group))]

    def _around(self, factor: Node, applied: Node) -> Node:
        if factor.kind not in POSTFIX:
            return applied
        inner = factor.with_args(self._around(factor.args[0], applied), *map(self._visit, factor.args[1:]))
        return Node("transpose", inner.args, "T", span=inner.span) if inner.kind == "prime" else inner

    def _is_function(self, head: Node, pair: Node) -> bool:
        base = head
        while base.kind in ("prime", "sup") and not name_of(base):
            base = base.args[0]
        name, items = name_of(base), pair.args[1].args
        if name is None or len(items) != 1 or items[0].kind in ("given", "relation", "words", "unread"):
            if name is None:
                return items[0].kind == "relation"
            return not (name and pair.args[1].text in ("[ ", "[;"))
        if name.stem in (r"\partial", r"\mathbb{1}"):
            return False
        if name.stem in MOMENTS:
            return not (name.stem == EXPECTATION and base.font != r"\mathrm" and self.scope.is_declared(Name("E")))
        is_declared = self.scope.is_declared(name)
        definitions = [says.left for says, _ in self.scope.definitions(name.stem)]
        is_bare = name.key in self.values or name.key in self._own
        is_value = (
            is_declared or is_bare or any((found := name_of(left)) and found.covers(name) for left in definitions)
        )
        is_defined = any(map(is_call, definitions)) or any(
            self.scope.trait(name, trait) for trait in ("function", "sigmoid")
        )
        is_customary = not is_declared and (
            name.letter in customs.letters("functions") or name.stem.startswith(r"\mathrm")
        )
        is_plain = _is_plain_argument(pair)
        if head.kind == "prime" and self._is_array(base) and not is_defined and not (is_customary and not is_bare):
            return False
        if head.kind == "sup" and base is not head:
            usually = (
                (is_defined or is_customary or is_plain)
                and not is_value
                and name.letter not in customs.letters("scalars")
            )
        elif is_defined or name.key in self.applied:
            usually = (
                is_plain
                or not is_value
                or (is_defined and not is_declared and name.letter not in customs.letters("scalars"))
            )
            usually = usually and not (is_declared and self._is_array(base))
        else:
            is_activation = name.stem in customs.letters("activations") | customs.letters("probabilities")
            usually = not is_value and (
                is_customary or is_plain or is_activation or (name.stem == "V" and self.has_moments)
            )
        if (
            usually
            and not is_value
            and (is_defined or is_customary or name.key in self.applied)
            and name.letter not in customs.letters("scalars")
        ):
            return True
        if is_declared and not usually and not is_plain:
            return False
        is_called = self.reading.opts("call", f"{name.key}:{usually}", 1.5, usually=usually)
        if usually and not is_called and is_plain and items[0].kind != "number" and not is_value:
            self.reading.doubt(messages.IF_A_FACTOR.format(name.text))
        if is_called and not usually and is_bare and self._is_array(base):
            self.reading.doubt(messages.UNDEFINED_FUNCTION.format(name.text))
        return is_called

    def _is_array(self, node: Node) -> bool:
        """Whether it is plainly no scalar."""
        node = bare(node)
        name = name_of(node)
        if name is None:
            return node.kind == "matrix" or any(
                map(self._is_array, node.args[:1] if node.kind in POSTFIX else node.args)
            )
        shape = self.scope.shape(name)
        if shape and not (name.bold and shape[1].origin == "guessed"):
            return shape[0].kind != "scalar"
        return name.bold or (name.is_capital and (self.is_linear or self._own_primes))

    def _is_raised_to_t(self, base: Node) -> bool:
        """Whether a raised T is an exponent: T is a number too, and the base shows itself to be a scalar."""
        if not (self._has_plain_t or self.scope.is_declared(Name("T")) or self.scope.facts(Name("T"))):
            return False
        names = list(names_in(base))
        if self._is_array(base) or any(part.kind == "transpose" for part in walk(base)):
            return False
        is_stated = all(
            self.scope.is_stated(name) or (self.scope.facts(name) and not name.is_capital) for name in names
        )
        has_number = any(part.kind == "number" for part in parts_of("add", bare(base)))
        return is_stated or has_number or base in self._raised

    def _shows_small_t(self, parts: Sequence[Node]) -> bool:
        """Whether a raised t transposes, as it does on an array where t is nothing else."""
        raised = [part for part in parts if _has_small_t(part)]
        if not raised or self.spells_transpose or sum(part.text == "t" for part in parts) > len(raised):
            return False
        return any(
            self._is_array(part.args[0]) or any(name.is_capital for name in names_in(part.args[0])) for part in raised
        )

    def _shows_transposing_prime(self, node: Node) -> bool:
        if node in self._arguments:
            return False  # the x' of k(x, x') is another point
        if node.kind == "prime":
            base = node.args[0]
            name = name_of(base)
            if name is None:
                return base.kind in ("matrix", "number") or (
                    base.kind in ("group", "sup") and any(each.is_capital or each.bold for each in names_in(base))
                )
            shape = self.scope.shape(name)
            is_array = shape[0].kind != "scalar" if shape and shape[1].origin != "guessed" else name.bold
            return is_array and not self._has_spelt
        if node.kind != "product" or self.spells_transpose:
            return False
        if is_call(node):
            name = name_of(node.args[0].args[0]) if node.args[0].kind == "prime" else None
            return bool(
                name
                and name.is_capital
                and name.letter not in customs.letters("functions")
                and not _is_plain_argument(node)
            )
        for first, second in zip(node.args, node.args[1:], strict=False):
            for primed, other in ((first, second), (second, first)):
                name = name_of(primed.args[0]) if primed.kind == "prime" and primed not in self._arguments else None
                if name and (
                    name.is_capital
                    or other == primed.args[0]
                    or (primed is first and second.kind != "prime" and not self._has_spelt)
                ):
                    return True
        return False

    def _primed(self, node: Node) -> Node:
        base = node.args[0]
        name = name_of(base)
        if self.primes_differentiate and self.reading.opts("prime", "slope", 1.5, usually=True):
            return call(letter(DIFFERENTIAL), bare(base))
        usually = (
            self.primes_transpose
            or self._own_primes
            or (name is None and not self.spells_transpose and self._is_array(base))
        )
        if self.reading.opts("prime", str(usually), 1.5, usually=usually):
            if name and not (usually or self._is_array(base) or name.is_capital):
                self.reading.doubt(messages.UNCLEAR_PRIME.format(latex(node)))
            return Node("transpose", (base,), "T", span=node.span)
        if usually and self.has_capitals:
            self.reading.doubt(messages.ONLY_FOR_NUMBERS)
        if name is None:
            return node
        return with_innermost(base, innermost(base).with_text(innermost(base).text + "'"))

    def _with_operators(self, factors: list[Node]) -> list[Node]:
        """Applies the letters that act on what follows them: a differential, a difference, and `\\partial_x`."""
        for at, factor in enumerate(factors[:-1]):
            name, rest = name_of(factor), factors[at + 1 :]
            if name and name.stem == r"\partial" and len(name.indices) == 1:
                body = joined("product", self._with_operators(rest))
                return [*factors[:at], Node("derivative", (body, name.indices[0]), r"\partial", span=factor.span)]
            is_differential = factor.text == "d" and self.differentials and factor.font in _UPRIGHT
            if is_differential and not self.reading.opts("differential", usually=True):
                is_differential = False
                if self.has_capitals:
                    self.reading.doubt(messages.ONLY_FOR_NUMBERS)
            if is_differential or (factor.text == r"\Delta" and name_of(innermost(rest[0]))):
                head = letter(DIFFERENTIAL) if is_differential else factor
                operand = (
                    rest[0].args[0]
                    if rest[0].kind == "transpose" or (rest[0].kind == "sup" and not is_differential)
                    else rest[0]
                )
                applied = call(head, bare(operand))
                applied = applied if operand is rest[0] else rest[0].with_args(applied, *rest[0].args[1:])
                return [*factors[:at], *self._with_operators([applied, *rest[1:]])]
        return factors


def _without_transpose(node: Node) -> Node:
    return node.args[0] if node.kind in ("transpose", "prime") else node


def _is_value_of(point: Node, variable: Node) -> bool:
    """As x, x_0 and x^* are of x, but not x_j of x_i."""
    ours, theirs = name_of(point), name_of(variable)
    if ours is None or theirs is None or ours.letter != theirs.letter:
        return False
    return ours == theirs or not (ours.indices and theirs.indices)


def _has_small_t(node: Node) -> bool:
    return node.kind == "sup" and node.args[1].text == "t"


def _is_plain_argument(pair: Node) -> bool:
    """One name or number in brackets, which nobody writes for a product."""
    items = pair.args[1].args
    return len(items) != 1 or name_of(items[0]) is not None or (items[0].kind == "number" and pair.args[1].text == "(")


def _is_differential(node: Node) -> bool:
    return node.kind == "product" and any(
        (first.text, first.kind) == ("d", "name")
        and innermost(second).text != "d"
        and (second.kind == "group" or name_of(innermost(second)))
        for first, second in zip(node.args, node.args[1:], strict=False)
    )


@once_a_node
def _values(node: Node) -> frozenset[str]:
    """The keys of the names that stand without a bracket after them, and so are values rather than functions."""
    if name := name_of(node):
        return frozenset([name.key])
    has_head = is_call(node) or (node.kind == "derivative" and name_of(node.args[0]))
    return frozenset().union(*map(_values, node.args[1 if has_head else 2 if node.kind == "big" else 0 :]))
