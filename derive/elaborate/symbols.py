"""The term that a name stands for: a constant, a size, a symbol, a member of a family or an entry of an array."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, SCALAR, Size, named
from derive.algebra.terms import Term
from derive.elaborate.context import Context
from derive.elaborate.indices import entries, index_value, is_value, pick, scripts_of
from derive.elaborate.library import INCREMENT
from derive.elaborate.properties import facts_of
from derive.elaborate.reading import Unreadable
from derive.elaborate.shapes import kind_of, shape_of
from derive.resolve import customs
from derive.resolve.declarations import node_of, size_in
from derive.resolve.hypotheses import Holds, Kind
from derive.resolve.names import (
    CONSTANT,
    Name,
    is_identity,
    is_index_letter,
    is_label,
    letter,
    name_of,
    other_case,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import Node


def named_term(ctx: Context, name: Name, node: Node) -> Term:
    if (value := ctx.bound.get(without_fonts(node))) is not None:
        return value
    if (constant := _constant(ctx, name)) is not None:
        return constant
    if name.text in ctx.usage.sizes and not (
        name.stem in ctx.usage.bare and ctx.scope.is_declared(name) and kind_of(ctx, name) != "scalar"
    ):
        return t.size(named(name.text))
    if not name.indices:
        is_index = name.stem in ctx.usage.subscripts and is_index_letter(node) and not ctx.scope.is_declared(name)
        return index_value(ctx, node) if is_index else _symbol(ctx, name, name.text, [])
    entry = _entry(ctx, name, node)
    if entry is None:
        entry = _mirrored(ctx, name)
    return _member(ctx, name) if entry is None else entry


def _constant(ctx: Context, name: Name) -> Term | None:
    reading, usage, scope = ctx.reading, ctx.usage, ctx.scope
    if name.stem == r"\infty":
        raise Unreadable(messages.NOT_AN_EXPRESSION.format(name.stem))
    if name.stem == CONSTANT:
        reading.leave_open(messages.UNPLACED_CONSTANT)
    if name.stem == r"\mathbb{0}":
        return t.zero(SCALAR)
    if (name.stem == r"\mathbb{1}" and all(map(size_in, name.indices))) or scope.trait(name, "ones"):
        declared = scope.shape(name) if scope.is_declared(name) else None
        return ones(ctx, size_in(name.indices[0]) if name.indices else declared[0].rows if declared else None)
    is_declared = scope.is_declared(name)
    if is_identity(name) and _may_be_sized(ctx, name) and not next(scope.definitions(name.stem), None):
        usually = (
            usage.is_linear
            or name.bold
            or not usage.is_plainly_scalar
            or bool(name.indices and name.indices[0].text in customs.letters("counts"))
        )
        if scope.may_mean(name, "identity") and reading.opts("identity", "", 2, usually=usually):
            return t.eye(_size_below(ctx, name))
    if (
        name.stem == r"\delta"
        and len(name.indices) == 2
        and not is_declared
        and scope.may_mean(name, "delta")
        and reading.opts("delta", "", 2, usually=True)
    ):
        return ctx.equals(*(index_value(ctx, index) for index in name.indices))
    if len(name.indices) == 1 and not is_label(name.indices[0]):
        stated = scope.trait(name, "basis")
        is_usual = name.stem == "e" and usage.is_linear and not is_declared and scope.may_mean(name, "basis")
        if stated or (is_usual and reading.opts("basis", "", 2)):
            reading.assume(messages.IS_BASIS.format(name.text))
            if not stated:
                reading.leave_open(messages.MAY_BE_TIED.format(name.text))
            return pick(ctx, name.indices[0], ctx.range_of("basis" + latex(name.indices[0])), node_of(name))
    if name.indices or is_declared or name.bold:
        return None
    if name.stem == r"\pi":
        has_even = any(part.kind == "number" and part.text in ("2", "4") for part in usage.parts)
        if not (has_even or scope.may_mean(name, "circle")):
            return None
        is_circle = has_even or len(usage.bare) < 3
        is_variable = r"\pi" in ctx.varying or next(scope.definitions(r"\pi"), None) is not None
        return (
            t.PI
            if not is_variable and reading.opts("pi", "", 2, usually=is_circle and not _varies(ctx, name.stem))
            else None
        )
    if (
        name.stem == "e"
        and not usage.is_linear
        and any(part.kind == "sup" and part.args[0].text == "e" and part.args[1].text != "2" for part in usage.parts)
    ):
        return t.apply("exp", t.UNIT)
    is_lone_e = name.stem == "e" and len(usage.bare) == 1 and not usage.is_linear
    if is_lone_e and scope.may_mean(name, "euler") and reading.opts("euler", "", 1):
        return t.apply("exp", t.UNIT)
    return None


def ones(ctx: Context, size: Size | None = None) -> Term:
    """The vectors of ones in a statement have one size, unless that makes shapes clash."""
    return t.ones(
        (size or (ctx.sizes.fresh() if ctx.reading.opts("ones apart", "", 1.5) else ctx.range_of("ones")), ONE)
    )


def _varies(ctx: Context, stem: str) -> bool:
    return any(part.kind == "derivative" and stem in stems_in(*part.args[1:]) for part in ctx.usage.parts)


def _may_be_sized(ctx: Context, name: Name) -> bool:
    """Whether the subscript of an I, if it has one, is a size. Under an event or a running index it is an indicator."""
    if len(name.indices) != 1:
        return not name.indices
    [script] = name.indices
    if size_in(script) is None or script.text in ("i", "j") or script in ctx.bound:
        return False
    stems = stems_in(script)
    if name.bold or (stems and stems <= customs.letters("counts")):
        return True
    return (ctx.usage.is_linear or not stems.isdisjoint(ctx.usage.sizes)) and stems.isdisjoint(
        customs.letters("events")
    )


def _size_below(ctx: Context, name: Name) -> Size:
    size = size_in(name.indices[0]) if name.indices else None
    if size and not ctx.reading.opts("size below", name.text, 2.5):
        return size
    ctx.identities.append(ctx.sizes.fresh())
    return ctx.identities[-1]


def _symbol(ctx: Context, name: Name, text: str, args: Sequence[Term], more_facts: Sequence[Name] = ()) -> Term:
    if ctx.scope.trait(name, "complex"):
        raise Unreadable(messages.IS_COMPLEX.format(name.text))
    label = rf"\mathbf{{{text}}}" if name.bold and name.key in ctx.usage.apart else text
    shape = shape_of(ctx, name, label)
    ctx.variables[label] = name
    return t.symbol(label, shape, facts_of(ctx, name, shape, label, more_facts), args)


def _member(ctx: Context, name: Name) -> Term:
    if (
        (
            all(index.kind == "number" or not is_value(ctx, index) for index in name.indices)
            and name.key not in ctx.usage.varying
        )
        and not any(letter(stem) in ctx.bound for stem in stems_in(*name.indices))
        and all(index.kind not in ("given", "relation") for index in name.indices)
    ):
        return _symbol(ctx, name, name.text, [])
    if name.stem in ctx.usage.bare and ctx.scope.is_declared(Name(name.stem)) and not ctx.scope.is_declared(name):
        ctx.reading.leave_open(messages.MAY_BE_TIED.format(name.text))
    text, values = scripts_of(ctx, name)
    return _symbol(ctx, name, text, values)


def _mirrored(ctx: Context, name: Name) -> Term | None:
    """S_{21} is the transpose of S_{12}, where S is symmetric."""
    scripts = list(name.indices)
    if len(scripts) == 1 and scripts[0].kind == "number" and len(scripts[0].text) == 2:
        scripts = [scripts[0].with_text(digit) for digit in scripts[0].text]
    if len(scripts) != 2 or latex(scripts[0]) <= latex(scripts[1]) or any(map(is_index_letter, scripts)):
        return None
    whole = Name(name.stem)
    stated = "symmetric" in facts.closure(ctx.scope.facts(whole))
    if not (stated or (name.stem in customs.letters("symmetric") and not ctx.scope.is_declared(whole))):
        return None
    swapped = (
        (scripts[1], scripts[0])
        if len(name.indices) == 2
        else (scripts[0].with_text(scripts[1].text + scripts[0].text),)
    )
    other = replace(name, indices=swapped)
    ctx.reading.assume(messages.IS_MIRRORED.format(name.text, other.text))
    return t.transpose(_member(ctx, other))


def _entry(ctx: Context, name: Name, node: Node) -> Term | None:
    """The member as a part of an array that the statement or a declaration also has, if it is one."""
    usage, scope, reading = ctx.usage, ctx.scope, ctx.reading
    if not all(
        index.kind in ("name", "number") and is_value(ctx, index) and index.text != "0" for index in name.indices
    ):
        return None
    is_literal = all(index.kind == "number" for index in name.indices) and name.key not in usage.varying
    held = next(
        (
            (says, each)
            for says, each in scope.said(Holds, name.stem)
            if says.member.stem == name.stem and says.name.stem in usage.bare
        ),
        None,
    )
    for whole in [*([held[0].name] if held else []), Name(name.stem), Name(other_case(name.stem))]:
        whole = usage.forms.get((whole.stem, 0), whole)
        array = ctx.bound.get(letter(whole.stem))
        is_own = whole.stem == name.stem
        if (
            array is None
            and whole.stem not in usage.bare
            and not (is_own and scope.is_declared(whole) and scope.facts(whole))
        ):
            continue
        if (
            whole.text in usage.sizes
            or (array is not None and array.is_scalar)
            or (array is None and kind_of(ctx, whole) == "scalar")
        ):
            continue
        is_stated = held is not None and whole.stem == held[0].name.stem
        if not (is_stated or is_own) and scope.trait(name, "of another array"):
            continue
        is_matrix = array.is_matrix if array is not None else kind_of(ctx, whole) == "matrix"
        count = len(name.indices) + (is_literal and is_matrix and len(name.indices[0].text) == 2)
        is_diagonal = (
            is_matrix
            and count == 1
            and "diagonal" in scope.facts(whole)
            and usage.guess(name, usage.key(name)) in (None, "scalar")
        )
        is_line = is_matrix and count == 1 and not is_diagonal
        if count > 1 + is_matrix or (not is_own and not is_stated and not is_matrix and name.is_capital):
            continue
        kind = usage.guess(name, usage.key(name))
        fits = kind in ("vector", "row") if is_line else kind in (None, "scalar")
        if scope.is_declared(name) and not fits:
            continue
        is_small = (
            is_literal
            and (found := scope.shape(whole)) is not None
            and found[0].rows is not None
            and found[0].rows.constant is not None
        )
        usually = (fits or (is_stated and kind != "matrix")) and (
            not is_literal or is_stated or is_small or _varies(ctx, name.stem) or _varies(ctx, whole.stem)
        )
        if (
            not is_stated
            and not is_own
            and any(says.right.kind == "matrix" for says, _ in scope.definitions(whole.stem))
        ):
            usually = False  # the array is built from the family in some other way
        if not reading.opts("entry", f"{name.stem} {name.key} {whole.stem}", 1.5, usually=usually):
            continue
        array = _symbol(ctx, whole, whole.text, [], [name]) if array is None else array
        if held and is_stated and held[1].origin != "guessed":
            reading.cite(held[1])
        if is_diagonal:
            reading.assume(messages.IS_ON_DIAGONAL.format(name.text, whole.text))
            return entries(ctx, array, name.indices * 2, node)
        if is_line or (is_matrix and not is_own and (name.stem, 1) in usage.forms) or (is_matrix and "^" in name.form):
            way = held[0].way if held and is_stated else reading.choose("lines", whole.stem, ("rows", "columns"), 1)
            if not (held and is_stated and held[1].origin != "guessed"):
                ctx.lines += [Holds(whole, name, "rows" if way == "rows" else "columns")] * (is_line and not is_stated)
                reading.assume((messages.IS_ROW if way == "rows" else messages.IS_COLUMN).format(name.stem, whole.text))
            if (
                way == "columns"
                and not is_stated
                and name.stem in customs.letters("data")
                and scope.trait(whole, "by rows")
            ):
                reading.doubt(messages.TURNS_ROUND.format(whole.text))
            array = array if way == "rows" else t.transpose(array)
        part = entries(ctx, array, name.indices, node)
        if part.is_scalar and usage.key(name) in usage.transposed:
            reading.doubt(messages.ONLY_FOR_NUMBERS)
        return t.transpose(part) if is_line and kind_of(ctx, name) == "row" else part
    return _entry_of_member(ctx, name, node)


def _entry_of_member(ctx: Context, name: Name, node: Node) -> Term | None:
    """x_{ij} as entry j of the vector x_i."""
    member = ctx.usage.forms.get((name.stem, 1))
    if (
        len(name.indices) != 2
        or member is None
        or kind_of(ctx, member) != "vector"
        or ctx.usage.guess(name, ctx.usage.key(name)) not in (None, "scalar", "vector")
    ):
        return None
    way = ctx.reading.choose("entry", f"{name.stem} {name.key}", ("last", "first", "none"), 1.5)
    if way == "none":
        return None
    which, entry = name.indices if way == "last" else name.indices[::-1]
    vector = replace(member, indices=(which,))
    return entries(ctx, named_term(ctx, vector, node_of(vector)), [entry], node)


def opaque(ctx: Context, node: Node, why: str) -> Term:
    """A part that cannot be read, as an unknown. It may help to prove a step, and never to refute one."""
    text = latex(without_fonts(node))
    if any(stem.partition(INCREMENT)[0] in text for stem in ctx.varying):
        raise Unreadable(why)
    ctx.reading.leave_open(why)
    bound = sorted((variable for variable in ctx.bound if (name := name_of(variable)) and name.stem in text), key=latex)
    label = f"{text}#{','.join(map(latex, bound))}"
    if label not in ctx.shapes:
        stems = " ".join(sorted(stems_in(node))) or text
        ctx.shapes[label] = ctx.shape_for(
            cast(
                Kind,
                ctx.reading.choose(
                    "kind", f"{stems} {label}", ("scalar", "vector", "matrix") if ctx.usage.is_linear else ("scalar",)
                ),
            )
        )
    ctx.variables[label] = Name(label)
    return t.symbol(label, ctx.shapes[label], args=[ctx.bound[variable] for variable in bound])
