from random import Random

import pytest

from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.sizes import ONE, named
from derive.judge import drawing

LONG = 5000  # a square matrix of this side would not be drawn in an hour


def drawn(fact, rows, columns, seed=0):
    shape = tuple(ONE if size == 1 else named("n") for size in (rows, columns))
    return drawing.Drawer(Random(seed), drawing.GENERIC)(t.symbol("x", shape, closure([fact])), rows, columns)


@pytest.mark.parametrize("rows", [2, 3, LONG])
def test_a_unit_vector_of_any_length_is_drawn_exactly(rows):
    assert sum(entry**2 for entry in drawn("unit norm", rows, 1).entries()) == 1


def test_a_long_centred_vector_sums_to_zero():
    entries = drawn("centred", LONG, 1).entries()
    assert sum(entries) == 0
    assert any(entries)


def test_unit_vectors_fall_in_every_quadrant():
    signs = {tuple(entry > 0 for entry in drawn("unit norm", 2, 1, seed).entries()) for seed in range(40)}
    assert len(signs) == 4
