import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

from derive.algebra import terms as t
from derive.algebra.calculus import NOT_POLYNOMIAL, degree
from derive.algebra.facts import closure, strongest
from derive.algebra.sizes import ONE, SCALAR, Unifier, fixed, named

N = named("n")
a, x, A = t.symbol("a", SCALAR), t.symbol("x", (N, ONE)), t.symbol("A", (N, N))
i = t.Index("i", N)
x_i = t.inner(t.basis(i), x)


def test_substitution_does_not_capture_an_index():
    total = t.substituted(t.summed(i, t.mul(a, x_i)), {"a": x_i})
    assert total.indices == {i}
    assert total.index != i


def test_substitution_leaves_a_bound_index_alone():
    moved = t.substituted(t.mul(x_i, t.summed(i, x_i)), {}, {i: t.basis(t.Index("j", N))})
    assert [part.indices for part in moved.args] == [{t.Index("j", N)}, set()]


def test_only_the_root_in_a_norm_cancels_a_square():
    def squared_root(term):
        return t.power(t.power(term, t.HALF), t.number(2))

    assert squared_root(t.inner(x, x)) == t.inner(x, x)
    assert squared_root(a) != a


def test_a_derivative_binds_its_variable():
    bound = t.symbol("x#1", x.shape)
    slope = t.neg(t.gradient(t.inner(bound, t.mul(A, bound)), bound, x))
    assert slope.symbols == {"A", "x"}
    assert slope.has_derivative


def test_degree():
    assert degree(t.inner(x, t.mul(A, x)), frozenset("x")) == 2
    assert degree(t.mul(t.inverse(A), x), frozenset("x")) == 1
    assert degree(t.mul(t.inverse(A), x), frozenset("A")) >= NOT_POLYNOMIAL


def test_facts_imply_others():
    facts = closure(["positive definite"])
    assert {"symmetric", "invertible"} <= facts
    assert strongest(facts) == ["positive definite"]


def test_an_open_size_is_inferred_but_named_sizes_stay_apart():
    unifier = Unifier()
    open_size = unifier.fresh()
    assert unifier.unify(open_size.plus(ONE), N.plus(fixed(3)))
    assert unifier.resolve(open_size) == N.plus(fixed(2))
    assert not unifier.unify(N, named("d"))


def test_a_size_named_by_digits_is_only_that_number():
    assert Unifier().unify(named("40"), fixed(40))
    assert not Unifier().unify(named("40"), fixed(39))


def test_equal_terms_are_one_object_however_they_were_made():
    product = t.mul(A, x)
    assert t.mul(t.symbol("A", (N, N)), x) is product
    assert pickle.loads(pickle.dumps(product)) is product


def test_terms_whose_parts_hash_alike_stay_apart():
    assert hash(-1) == hash(-2)
    assert t.mul(t.number(-1), a) != t.mul(t.number(-2), a)


def test_threads_build_the_same_terms():
    def build(_):
        return [t.add(a, t.symbol(f"shared{at}", SCALAR)) for at in range(2000)]

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(build, range(4))
    assert others == [first] * 3


def test_a_term_that_nobody_holds_is_freed():
    held = weakref.ref(t.add(a, t.symbol("passing", SCALAR)))
    assert held() is None
