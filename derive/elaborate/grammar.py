"""Settles what the parser left open: call or product, the meaning of a prime, and how far an operator reaches."""

from collections.abc import Iterator, Sequence

from derive import messages
from derive.elaborate.dots import without_dots
from derive.elaborate.reading import Reading
from derive.resolve import customs
from derive.resolve.names import (
    CALL,
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    Name,
    bound_variables,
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
from derive.syntax.tree import POSTFIX, Node, bare, bracketed, joined, parts_of, walk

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
        self._own: set[str] = set()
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
        self.has_moments = any(part.text in MOMENTS for part in everything)
        self.differentials = sum(any(map(_is_differential, walk(node))) for node in evidence[:2]) == 2
        self._done: dict[Node, Node] = {}

    def settled(self, node: Node) -> Node:
        """The node with calls for functions only, transposes for the primes that are, and reaches made explicit."""
        if node not in self._done:
            self._own = set(_values(node))
            self._own_primes = any(map(self._shows_transposing_prime, walk(node)))
            self._own_small_t = self._shows_small_t(walk(node))
            self._done[node] = self._visit(node)
        return self._done[node]

    def _visit(self, node: Node) -> Node:
        if not node.args or name_of(node):
            return node
        if _has_small_t(node) and (self.small_t_transposes or self._own_small_t):
            return Node("transpose", (self._visit(node.args[0]),), "t", span=node.span)
        if node.kind == "product" or is_call(innermost(node)):
            factors = [
                part
                for factor in ([node] if node.text or node.kind != "product" else node.args)
                for part in self._factors(factor)
            ]
            factors = self._with_operators(factors)
            product = joined("product", [part for factor in factors for part in _flat(factor)])
            return without_dots(product) if not is_call(product) else product
        if node.kind == "add":
            node = joined("add", self._with_reaches(list(node.args)))
        node = node.with_args(*map(self._visit, node.args))
        match node.kind:
            case "prime":
                return self._primed(node)
            case "derivative":
                return self._operator_applied(node)
            case "call":
                return self._function_applied(node)
            case "sup" if node.args[0].kind == "call" and node.args[0].text == r"\log":
                logarithm, power = node.args
                if logarithm.span.end <= power.span.start and self.reading.opts("reach", "power of a log", 1.5):
                    return logarithm.with_args(node.with_args(logarithm.args[0], power), *logarithm.args[1:])
            case "binary" if node.text == "/" and _is_unbracketed_call(node.args[0]):
                function, divisor = node.args
                if self.reading.opts("reach", latex(node), 1, usually=function.args[0].text == r"\pi"):
                    return function.with_args(node.with_args(function.args[0], divisor), *function.args[1:])
            case "binary" if node.text == "/" and node.args[1].kind == "product" and not is_call(node.args[1]):
                first, *rest = node.args[1].args
                if self.reading.opts(
                    "reach",
                    latex(node),
                    1.5,
                    usually=node.args[0].kind == first.kind == "number"
                    and rest[0].text != r"\sigma"
                    and innermost(rest[0]).text != r"\sigma",
                ):
                    return joined("product", [bracketed(node.with_args(node.args[0], first)), *rest])
        return without_dots(node)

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

    def _with_reaches(self, terms: list[Node]) -> list[Node]:
        """A sum takes in the terms after it that use its index; a sum or a derivative may take in all of them."""
        for at, term in enumerate(terms[:-1]):
            operator = _open_operator(term)
            if operator is None:
                continue
            indices = stems_in(*bound_variables(operator)) if operator.kind == "big" else frozenset()
            plain = {name.stem for name in map(name_of, bound_variables(operator)) if name and not name.indices}
            needed = [end for end in range(at + 1, len(terms)) if _uses_freely(terms[end], plain & indices)]
            is_further = needed or (
                not _open_operator(terms[at + 1]) and self.reading.opts("reach", latex(operator), 2.5)
            )
            if is_further and not needed and operator.kind == "big":
                self.reading.doubt(messages.IF_SUM_REACHES.format(latex(joined("add", terms[at + 1 :]))))
            if is_further:
                end = needed[-1] if needed else len(terms) - 1
                place = 2 if operator.kind == "big" else 0
                body = bracketed(joined("add", [*parts_of("add", operator.args[place]), *terms[at + 1 : end + 1]]))
                wider = operator.with_args(*operator.args[:place], body, *operator.args[place + 1 :])
                return (
                    self._with_reaches([*terms[:at], _with_last(term, operator, wider), *terms[end + 1 :]])
                    if end + 1 < len(terms)
                    else [*terms[:at], _with_last(term, operator, wider)]
                )
        return terms

    def _operator_applied(self, node: Node) -> Node:
        """`\\nabla f(x)^T d` is the gradient of f alone."""
        body, *variables = node.args
        if node.text != r"\nabla" and body.span.start < variables[0].span.start:
            return node  # the body stands in the numerator
        first, *rest = (body,) if is_call(body) else _chained(body)
        core = innermost(first) if not name_of(first) else first
        if not (rest or first is not core) or not (is_call(core) or name_of(core) or core.kind == "group"):
            return node
        is_function = is_call(core) or bool((name := name_of(core)) and name.letter in customs.letters("functions"))
        is_followed = any(part.kind == "derivative" for part in rest)
        is_bracket = first is core and core.kind == "group"
        if not (is_function or is_followed or is_bracket) and not stems_in(*rest).isdisjoint(stems_in(*variables)):
            return node  # in `\nabla_x x^T A x`, the derivative is of the whole
        usually = (
            is_function
            and (node.text == r"\nabla" or is_followed)
            and (first is core or first.kind != "sup" or first.args[1].kind == "neg")
        )
        if not self.reading.opts("reach", latex(node), 1.5, usually=usually or is_followed):
            return node
        is_raised = first is not core and first.kind == "sup" and first.args[1].kind != "neg"
        if not (usually or is_followed) and (is_raised or not stems_in(*rest).isdisjoint(stems_in(*variables))):
            self.reading.doubt(
                messages.IF_OF_FIRST_BRACKET if is_bracket else messages.IF_DERIVATIVE_STOPS.format(latex(core))
            )
        applied = bracketed(node.with_args(core, *variables))
        return joined("product", [applied if first is core else with_innermost(first, applied), *rest])

    def _function_applied(self, node: Node) -> Node:
        """`\\log p(x) q(x)` may be the log of one factor or of both."""
        argument = node.args[0]
        if argument.kind != "product" or is_call(argument) or argument.args[0].kind == "number":
            return node
        if not self.reading.opts("reach", latex(node), 2):
            return node
        return joined("product", [bracketed(node.with_args(argument.args[0], *node.args[1:])), *argument.args[1:]])


def _is_unbracketed_call(node: Node) -> bool:
    """As in `\\cos \\pi / 2`, where what follows may belong to the argument."""
    return node.kind == "call" and node.args[0].kind in ("name", "number", "product", "sub")


def _has_small_t(node: Node) -> bool:
    return node.kind == "sup" and node.args[1].text == "t"


def _flat(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "product" and node.text != CALL else (node,)


def _chained(node: Node) -> tuple[Node, ...]:
    if node.kind == "binary" and node.text in (r"\cdot", r"\times"):
        return (*_chained(node.args[0]), *_chained(node.args[1]))
    return _flat(node)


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


def _values(node: Node) -> Iterator[str]:
    """The keys of the names that stand without a bracket after them, and so are values rather than functions."""
    if name := name_of(node):
        yield name.key
    elif is_call(node):
        yield from _values(node.args[1])
    elif node.kind == "derivative" and name_of(node.args[0]):
        yield from (key for variable in node.args[1:] for key in _values(variable))
    else:
        yield from (key for arg in (node.args[2:] if node.kind == "big" else node.args) for key in _values(arg))


def _open_operator(term: Node) -> Node | None:
    """The sum or derivative sign that a term ends in, unless a bracket has closed its body."""
    while term.kind in ("neg", "product", "binary") and not is_call(term):
        term = term.args[-1]
    if term.kind == "big" and term.text == r"\sum":
        return term if term.args[2].kind != "group" else None
    is_operator = term.kind == "derivative" and (
        term.text == r"\nabla" or term.args[0].span.start > term.args[1].span.start
    )
    return (
        term
        if is_operator and term.args[0].kind != "group" and not is_call(term.args[0]) and not name_of(term.args[0])
        else None
    )


def _with_last(term: Node, old: Node, new: Node) -> Node:
    return new if term is old else term.with_args(*term.args[:-1], _with_last(term.args[-1], old, new))


def _uses_freely(node: Node, indices: frozenset[str] | set[str]) -> bool:
    if not indices or stems_in(node).isdisjoint(indices):
        return False
    if name := name_of(node):
        return name.stem in indices or any(_uses_freely(index, indices) for index in name.indices)
    free = set(indices) - stems_in(*bound_variables(node))
    return any(_uses_freely(arg, free) for arg in node.args)
