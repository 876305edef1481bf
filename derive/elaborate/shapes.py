"""The kind and the sizes that a symbol has under one reading."""

from typing import cast

from derive import messages
from derive.algebra.sizes import Shape
from derive.elaborate.context import Context
from derive.elaborate.reading import Choice
from derive.resolve import customs
from derive.resolve.hypotheses import HasShape, Holds, Kind
from derive.resolve.names import (
    Name,
    stems_in,
)

RESIZE_ALL = Choice("resize")  # no stated size counts
_OTHER_KINDS: dict[Kind, tuple[Kind, ...]] = {
    "scalar": ("vector", "matrix"),
    "vector": ("scalar", "matrix", "row"),
    "row": ("vector", "scalar"),
    "matrix": ("vector", "scalar", "row"),
}


def kind_of(ctx: Context, name: Name, suffix: str = "") -> Kind:
    """The stated kind, or a guess that the reading may change. A suffix "()" asks for the value of a function."""
    stated = None if suffix else ctx.scope.shape(name)
    usage, reading = ctx.usage, ctx.reading
    if stated and ctx.scope.is_declared(name):
        # What holds for matrices holds for vectors, so it may be read more widely.
        is_loose = stated[0].kind == "vector" and stated[0].rows is None and name.is_capital
        return cast(Kind, reading.choose("kind", f"{name.stem} {name.key}", (stated[0].kind, "matrix")[: 1 + is_loose]))
    key = (name.key if suffix else usage.key(name)) + suffix
    guess = usage.likeliest(name, key)
    if guess != "scalar" and not usage.shows_arrays and not name.is_capital and reading.opts("all scalars", "", 2.5):
        guess = "scalar"
    others = _OTHER_KINDS[guess] if usage.is_linear or guess == "matrix" or name.is_capital else ()
    kind = cast(Kind, reading.choose("kind", f"{name.stem} {key}", [guess, *others]))
    is_forced = reading.option(Choice("forced", f"{name.stem} {key}")) is not None
    if kind == "scalar" != guess and usage.looks_like_array(name, key, is_forced=is_forced):
        reading.doubt(messages.ONLY_FOR_NUMBERS)
    if kind == "row" != guess and key in usage.transposed and (stated or _is_used_as_column(ctx, name)):
        reading.doubt(messages.ONLY_FOR_ROWS.format(name.text))
    if stated and {kind, stated[0].kind} == {"row", "vector"} and ctx.scope.sentences_since(stated[1]) <= 1:
        reading.doubt(messages.TURNS_ROUND.format(name.text))
    if not suffix:
        ctx.guessed[name] = kind
    return kind


def _is_used_as_column(ctx: Context, name: Name) -> bool:
    is_held = any(each.origin != "guessed" for _, each in ctx.scope.said(Holds, name.stem))
    is_design = name.stem in customs.letters("data_matrices") and not name.indices
    return is_held or is_design or ctx.usage.is_always_transposed(name)


def shape_of(ctx: Context, name: Name, label: str) -> Shape:
    if label not in ctx.shapes:
        kind = kind_of(ctx, name)
        rows, columns = ctx.shape_for(kind)
        found = ctx.scope.shape(name)
        stated = found[0] if found and found[0].kind == kind else HasShape(name, kind)
        is_near = ctx.scope.is_declared(name)
        if (
            (stated.rows or stated.columns)
            and kind != "scalar"
            and not ctx.reading.option(RESIZE_ALL)
            and (is_near or not ctx.reading.opts("resize", name.stem, 1.5))
        ):
            rows, columns = stated.rows or rows, stated.columns or columns
        if stated.square:
            ctx.sizes.unify(rows, columns)
        elif (
            kind == "matrix"
            and rows.is_open
            and columns.is_open
            and not ctx.reading.option(RESIZE_ALL)
            and _is_tall(ctx, name, is_near)
        ):
            ctx.sizes.apart.append((rows, columns))
        ctx.shapes[label] = rows, columns
    return ctx.shapes[label]


def _is_tall(ctx: Context, name: Name, is_declared: bool) -> bool:
    """A matrix of observations is not square, and X is taken for one where its Gram matrix is inverted."""
    if ctx.scope.trait(name, "data"):
        return True
    return (
        not is_declared
        and name.stem in customs.letters("data_matrices")
        and any(
            part.kind == "sup"
            and part.args[0].kind == "group"
            and part.args[1].kind == "neg"
            and name.stem in stems_in(part.args[0])
            and part.args[0].args[0].kind == "product"
            and part.args[0].args[0].args[0].kind == "transpose"
            for part in ctx.usage.parts
        )
    )
