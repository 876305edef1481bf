import gc

import pytest

import derive
from derive.garbage import collecting_rarely


@pytest.fixture(autouse=True)
def own_threshold():
    usual = gc.get_threshold()
    gc.set_threshold(900, 11, 12)
    yield
    gc.set_threshold(*usual)


def test_a_check_leaves_the_callers_setting_as_it_was():
    assert derive.check("$(a + b)^2 = a^2 + 2ab + b^2$").counts["proved"] == 1
    assert gc.get_threshold() == (900, 11, 12)


def test_an_inner_block_does_not_end_the_outer_one():
    with collecting_rarely():
        with collecting_rarely():
            pass
        assert gc.get_threshold()[0] > 900
    assert gc.get_threshold()[0] == 900


def test_collection_that_was_turned_off_stays_off():
    gc.set_threshold(0)
    with collecting_rarely():
        assert gc.get_threshold()[0] == 0
