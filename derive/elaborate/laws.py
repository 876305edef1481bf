"""Replaces a probability by the density of the distribution that the text has named for its variable.

After `y_i | x_i ~ N(w^T x_i, s)`, the call `p(y_j | x_j, w)` is `N(y_j | w^T x_j, s)`. Its conditions must be those
that the distribution depends on: a posterior has more, and a marginal has fewer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from derive import messages
from derive.elaborate import events
from derive.elaborate.grammar import Grammar
from derive.elaborate.reading import Reading
from derive.elaborate.samples import conditional, is_density
from derive.elaborate.supports import BY_LAW, convention, is_outside, over_supports, support_of
from derive.resolve import customs
from derive.resolve.customs import Distribution
from derive.resolve.declarations import number_in, with_parameters
from derive.resolve.hypotheses import HasLaw, Hypothesis
from derive.resolve.names import (
    Name,
    arguments_of,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    names_in,
    stems_in,
    substituted,
    without_estimate,
    without_fonts,
)
from derive.resolve.scope import Scope
from derive.syntax.printer import latex
from derive.syntax.tree import ONE, Node, bracketed, joined, parts_of, rewrite, walk

Binding = dict[Node, Node]


@dataclass(frozen=True)
class Law:
    distribution: Distribution
    parameters: tuple[Node, ...]
    grounds: tuple[Hypothesis, ...]

    def cite(self, reading: Reading) -> None:
        for hypothesis in self.grounds:
            reading.cite(hypothesis)


def with_laws(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    """The sides with the densities of named distributions, and each sum or integral of one kept to its support."""
    found = {
        part: each
        for side in sides
        for part in walk(side)
        if is_density(part) and (each := _density_for(reading, part))
    }
    heads = {(innermost(part.args[0]).text.lower(), law.grounds) for part, (_, law) in found.items()}
    is_one_letter = len(heads) == len({grounds for _, grounds in heads})  # p(x) and f(x) are two functions
    if found and is_one_letter and reading.opts(*BY_LAW, 0.7):
        reading.leave_open(messages.PROBABILITIES_MAY_BE_TIED)
        named = {}
        for part, (point, law) in found.items():
            law.cite(reading)
            named[part] = conditional(letter(law.distribution.names[0]), [point], law.parameters)
        sides = [rewrite(side, named.get) for side in sides]
    return over_supports(reading, [rewrite(side, partial(_by_cumulative, reading)) for side in sides])


def _density_for(reading: Reading, node: Node) -> tuple[Node, Law] | None:
    """The point of a call such as `p(x | m)`, `f_X(u)` or `P(X = k)`, and the law that it is the density of."""
    head, (main, given) = name_of(node.args[0]), arguments_of(node)
    if head is None or head.stem == "q" or len(main) != 1 or _is_defined(reading.scope, head, node):
        return None
    variable = point = main[0]
    is_event = point.kind == "relation" and point.text == "="
    if is_event:
        variable, point = point.args
    if len(head.indices) == 1 and head.indices[0].text in customs.letters("parameters"):
        given = (*given, *head.indices)
    elif head.indices:
        label = head.indices[0].args[0].args[0] if head.indices[0].kind == "given" else head.indices[0]
        own = name_of(label)
        if len(head.indices) > 1 or own is None or is_event:
            return None
        variable = variable if innermost(variable).text.lower() == own.stem.lower() and not own.indices else label
        if variable is label and not own.is_capital:
            return None
    law = law_of(reading, variable, given)
    if law is None or not (law.distribution.density or law.distribution.gaussian):
        return None
    is_impossible = is_event and head.stem == "P" and not law.distribution.discrete
    is_random = any(name.is_capital and reading.scope.laws(name.stem) for name in names_in(point)) and is_event
    return None if is_impossible or is_random else (point, law)


def _by_cumulative(reading: Reading, node: Node) -> Node | None:
    """`P(X > c)` or `F_X(c)`, where the distribution function of X has a formula."""
    main, given = arguments_of(node) if is_call(node) else ((), ())
    head = name_of(node.args[0]) if len(main) == 1 and not given else None
    if head and head.stem == "F" and len(head.indices) == 1:
        variable, bound, is_below = head.indices[0], main[0], True
    elif (
        head
        and head.text == "P"
        and events.is_inequality(main[0])
        and events.subject_of(main[0]) == name_of(main[0].args[0])
    ):
        (variable, bound), is_below = main[0].args, main[0].text in ("<", r"\le")
    else:
        return None
    law = law_of(reading, variable, ())
    if not (law and law.distribution.cumulative) or is_outside(law.distribution, law.parameters, bound):
        return None
    if any(reading.scope.trait(name, "random") for name in names_in(bound)) or not reading.opts(*BY_LAW, 0.7):
        return None
    meant = convention(reading, law.distribution)
    below = bracketed(with_parameters(meant, meant.cumulative or "", law.parameters, bound))
    value = below if is_below else bracketed(Node("add", (ONE, Node("neg", (below,)))))
    law.cite(reading)
    reading.leave_open(messages.PROBABILITIES_MAY_BE_TIED)
    least, most = support_of(meant, law.parameters)
    reading.assume(messages.BY_CUSTOM.format(" < ".join(map(latex, (least, bound, most)))))
    return value


def _is_defined(scope: Scope, head: Name, node: Node) -> bool:
    """Whether f or pi is some other function here."""
    if head.stem in ("p", "P") or head.indices or arguments_of(node)[1]:
        return False
    return bool(scope.trait(head, "function")) or any(scope.is_near(each) for _, each in scope.definitions(head.stem))


def law_of(reading: Reading, variable: Node, given: Sequence[Node]) -> Law | None:
    """The latest distribution that was named for the variable under these conditions."""
    name, scope = name_of(_root(variable)), reading.scope
    for says, grounds in _stated(scope, name.stem) if name else ():
        binding = _binding(scope, says, variable, given)
        if binding is not None:
            grammar = Grammar(reading, says.parameters)
            parameters = (substituted(grammar.settled(each), binding) for each in says.parameters)
            return Law(customs.DISTRIBUTIONS[says.family], tuple(parameters), grounds)
    return None


def _stated(scope: Scope, stem: str) -> list[tuple[HasLaw, tuple[Hypothesis, ...]]]:
    found = [*((says, (each,)) for says, each in scope.laws(stem)), *_by_noise(scope, stem)]
    return sorted(found, key=lambda pair: -max(each.time for each in pair[1]))


def _by_noise(scope: Scope, stem: str) -> Iterator[tuple[HasLaw, tuple[Hypothesis, ...]]]:
    """A model `y = m + e` with normal noise makes y normal about m."""
    models = (pair for each in {stem, stem.swapcase()} for pair in (*scope.definitions(each), *scope.relations(each)))
    for says, model in models:
        name, terms = name_of(says.left), parts_of("add", says.right)
        if not (name and name.stem.lower() == stem.lower() and says.sign == "=" and scope.is_near(model)):
            continue
        own = name_of(terms[-1])
        if (
            len(terms) < 2
            or own is None
            or own.stem in stems_in(*terms[:-1])
            or model.origin not in ("stated", "written")
        ):
            continue
        for noise, stated in scope.laws(own.stem)[:1]:
            binding = _same_variable(noise.subject, terms[-1])
            if (
                customs.DISTRIBUTIONS[noise.family].gaussian
                and binding is not None
                and number_in(noise.parameters[0]) == 0
            ):
                parameters = (joined("add", terms[:-1]), substituted(noise.parameters[1], binding))
                yield HasLaw(name, says.left, (), noise.family, parameters), (model, stated)


def _root(node: Node) -> Node:
    """The sigma of `\\sigma^2`."""
    return node.args[0] if node.kind == "sup" and node.args[1].text == "2" else node


def _is_one_letter(ours: Name, theirs: Name) -> bool:
    return ours.stem == theirs.stem or (len(ours.stem) == 1 and ours.stem == theirs.stem.swapcase())


def _same_variable(subject: Node, variable: Node) -> Binding | None:
    """The values of the subject's indices under which the variable is the subject, or one draw of it."""
    ours, theirs = name_of(_root(subject)), name_of(_root(variable))
    if not (ours and theirs and _is_one_letter(ours, theirs)) or (subject.kind == "sup") != (variable.kind == "sup"):
        return None
    if not (ours.indices and theirs.indices):
        is_whole_sample = bool(ours.indices) and theirs.bold and not ours.bold
        return {} if all(map(is_index_letter, ours.indices + theirs.indices)) and not is_whole_sample else None
    if not replace(ours, stem=theirs.stem).covers(theirs):
        return None
    return {one: other for one, other in zip(ours.indices, theirs.indices, strict=True) if one != other}


def _binding(scope: Scope, law: HasLaw, variable: Node, given: Sequence[Node]) -> Binding | None:
    """What each symbol of the law stands for in the call; None if the call has other conditions than the law."""
    indices = _same_variable(law.subject, variable)
    if indices is None:
        return None
    stated = dict(map(_variable_and_value, law.given))
    inputs = list(
        dict.fromkeys(map(without_fonts, (*stated, *(part for each in law.parameters for part in _names(each)))))
    )
    is_of_family = bool(law.name.indices) and not (name_of(_root(variable)) or law.name).indices
    if is_of_family and not stems_in(*law.name.indices).isdisjoint(stems_in(*inputs)):
        return None
    binding, open_inputs, others = dict(indices), {substituted(each, indices): each for each in inputs}, []
    for known, value in map(_variable_and_value, given):
        own = open_inputs.pop(without_fonts(known), None)
        if own is None:
            others.append((known, value))
        elif not _bind(binding, own, stated, value):
            return None
    for known, value in others:
        alike = [each for each in open_inputs if _stands_for(each, known, variable)]
        if len(alike) == 1 and _bind(binding, open_inputs.pop(alike[0]), stated, value):
            continue
        if alike or known != value or not _is_harmless(scope, known, inputs, variable):
            return None
    is_marginal = any(_is_random(scope, each, stated) for each in open_inputs.values())
    return None if is_marginal else binding


def _variable_and_value(item: Node) -> tuple[Node, Node]:
    if item.kind == "relation" and item.text == "=":
        return without_fonts(item.args[0]), item.args[1]
    return without_fonts(_root(item)), _root(item)


def _names(node: Node) -> Iterator[Node]:
    if name_of(node):
        yield node
    else:
        yield from (
            part
            for arg in (node.args[1:] if is_call(node) and node.args[0].kind == "sub" else node.args)
            for part in _names(arg)
        )


def _bind(binding: Binding, own: Node, stated: Binding, value: Node) -> bool:
    """The law of `x | y = k` holds at any value of k, and that of `x | y = 1` at 1 alone."""
    key = without_fonts(stated.get(own, own))
    if name_of(key) is None:
        return key == without_fonts(value)
    binding[key] = binding[own] = value
    return True


def _stands_for(own: Node, known: Node, variable: Node) -> bool:
    """Whether a condition is the law's symbol in the other case, with a hat, or at the index of the variable."""
    ours, theirs, point = name_of(own), name_of(known), name_of(_root(variable))
    if not (ours and theirs and point):
        return False
    is_same = _is_one_letter(ours, replace(theirs, stem=without_estimate(theirs.stem)))
    return is_same and (ours.indices == theirs.indices or (not ours.indices and theirs.indices == point.indices))


def _is_harmless(scope: Scope, known: Node, inputs: Sequence[Node], variable: Node) -> bool:
    """Whether a further condition tells nothing new: the parameters are made from it, or it names them all."""
    name, point = name_of(known), name_of(_root(variable))
    if name is None or point is None or _is_one_letter(name, point):
        return False
    stems = stems_in(*inputs)
    if name.stem in stems:
        return (
            name.letter in customs.letters("parameters")
            and all(each.kind == "number" for each in name.indices)
            and not any(each.text == name.stem for each in inputs)
        )
    if name.text in (r"\theta", r"\Theta") and not scope.laws(name.stem):
        return all(point.stem not in stems_in(says.right) for says, _ in scope.definitions(name.stem))
    sources = (says.right for stem in stems for says, each in scope.definitions(stem) if scope.is_near(each))
    return name.indices in ((), point.indices) and name.stem in stems_in(*sources)


def _is_random(scope: Scope, node: Node, stated: Binding) -> bool:
    """Whether a density that leaves this symbol out of its conditions has been averaged over it."""
    name = name_of(node)
    if name is None:
        return True
    is_condition = node in stated and (stated[node] != node or name.letter not in customs.letters("parameters"))
    return (
        is_condition
        or bool(scope.trait(name, "random"))
        or any(law.name.covers(name) for law, _ in scope.laws(name.stem))
    )
