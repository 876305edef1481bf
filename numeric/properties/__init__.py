"""What must be true of least squares, ridge and LDA, as Hypothesis properties that any implementation can be given.

    @pytest.mark.parametrize("prop", numeric.properties.RIDGE, ids=str)
    def test_my_ridge(prop):
        prop.check(my_ridge)

A fitting function may return an object with `w` and `b`, the pair (w, b), the vector alpha with b last, or a fitted
scikit-learn estimator. An estimator may also stand in place of the function.
"""

from typing import Any

from numeric.properties._catalogue import (
    ALL,
    CLASSIFIER,
    GRADIENT,
    HAT,
    LDA,
    LEAST_SQUARES,
    LOO,
    RIDGE,
    ROBUST,
    ROBUST_RIDGE,
)
from numeric.properties._runner import DEFAULT_EXAMPLES, Outcome, Property
from numeric.properties.exact import exact_ridge
from numeric.properties.strategies import (
    Problem,
    badly_scaled_problems,
    collinear_problems,
    nearly_singular_problems,
    penalties,
    problems,
    tiny_penalties,
    two_class_problems,
    wide_problems,
)

__all__ = [
    "ALL",
    "CLASSIFIER",
    "GRADIENT",
    "HAT",
    "LDA",
    "LEAST_SQUARES",
    "LOO",
    "RIDGE",
    "ROBUST",
    "ROBUST_RIDGE",
    "Outcome",
    "Problem",
    "Property",
    "badly_scaled_problems",
    "collinear_problems",
    "exact_ridge",
    "nearly_singular_problems",
    "penalties",
    "problems",
    "run",
    "tiny_penalties",
    "two_class_problems",
    "wide_problems",
]


def run(name: str, subject: Any = None, *, examples: int = DEFAULT_EXAMPLES, seed: int = 0) -> Outcome:
    """Run the property of that name on `subject`, or on numeric's own function."""
    by_name = {prop.name: prop for prop in ALL}
    if name not in by_name:
        raise ValueError(f"no property is named {name!r}; the names are {', '.join(by_name)}")
    return by_name[name].run(subject, examples=examples, seed=seed)
