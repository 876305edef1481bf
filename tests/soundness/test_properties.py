import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.judge.decide import Proved, Refuted, Sampled, decide
from derive.syntax.parser import parse_latex
from derive.syntax.printer import latex
from tests.soundness import laws, writing
from tests.soundness.expressions import Expressions
from tests.soundness.properties import OF_DOCUMENTS, OF_TERMS

# The normal form has no rules for products over an index or for counting. Nor can it know that two roots have values
# only if neither number is negative.
ONLY_TESTED = ("product of roots", "constant out of a product", "triangular number")
RANDOMS = st.randoms(use_true_random=False)
patient = settings(suppress_health_check=list(HealthCheck))


@st.composite
def formulas(draw):
    """The LaTeX of a well-shaped expression."""
    left, right = laws.doubtful_pair(Expressions(draw(RANDOMS), written=True))
    return writing.latex(draw(st.sampled_from((left, right))))


@pytest.mark.parametrize("check", [*OF_TERMS, *OF_DOCUMENTS], ids=lambda check: check.__name__)
@patient
@given(random=RANDOMS)
def test_property(check, random):
    check(random)  # each property makes its own assertions


@patient
@given(formulas())
def test_printing_then_parsing_gives_the_same_tree(text):
    tree = parse_latex(text)
    assert parse_latex(latex(tree)) == tree


class Letters:
    """Stands for `Expressions`, and gives a new symbol each time."""

    count = 0

    def term(self, shape, depth):
        self.count += 1
        return t.symbol(f"P_{self.count}", shape)


@pytest.mark.parametrize("name", laws.TRUE)
def test_each_law_is_proved(name):
    outcome = decide(Claim(*laws.instance(Letters(), laws.TRUE[name])))
    assert isinstance(outcome, Sampled if name in ONLY_TESTED else Proved)


@pytest.mark.parametrize(
    "name", sorted(laws.FALSE.keys() - {"pseudo-inverse of a multiple", "even power", "power of a square"})
)
def test_each_error_is_refuted(name):
    """The three left out fail only at special points: see the tests of the prover."""
    assert isinstance(decide(Claim(*laws.instance(Letters(), laws.FALSE[name]))), Refuted)
