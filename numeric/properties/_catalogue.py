"""The properties, grouped by the function that they are given."""

from hypothesis import strategies as st

from numeric.classification import classifier, lda
from numeric.costs import gradient
from numeric.hat import hat_matrix
from numeric.loo import ridge_loo
from numeric.properties import _claims as claims
from numeric.properties._runner import Property
from numeric.properties.strategies import (
    badly_scaled_problems,
    collinear_problems,
    nearly_singular_problems,
    penalties,
    problems,
    tiny_penalties,
    two_class_problems,
    wide_problems,
)
from numeric.regression import least_squares, ridge

_ANY_LAMBDA = st.just(0.0) | penalties()
_PLAIN = problems()
_PENALISED = problems(penalties())
_SINGULAR = collinear_problems() | wide_problems()
_ANY_RANK = (_PENALISED | collinear_problems(penalties()) | wide_problems(penalties())).filter(lambda p: len(p.y) > 1)
_CLASSES = two_class_problems()

# fit(X, y)
LEAST_SQUARES = (
    Property(
        "residuals-orthogonal",
        "The residuals are orthogonal to every column, and to the column of ones.",
        least_squares,
        _PLAIN,
        claims.residuals_orthogonal,
    ),
    Property(
        "least-squares-exact",
        "Least squares agrees with an exact rational solve.",
        least_squares,
        _PLAIN,
        claims.least_squares_is_exact,
    ),
)

# fit(X, y), beyond what the normal equations can do
ROBUST = (
    Property(
        "minimum-norm",
        "Among several solutions, least squares returns the w of least norm.",
        least_squares,
        _SINGULAR,
        claims.least_squares_is_exact,
    ),
    Property(
        "any-units",
        "Huge offsets and very different column scales cost no digits.",
        least_squares,
        badly_scaled_problems(),
        claims.exact_in_any_units,
    ),
    Property(
        "stable-cost",
        "On nearly singular data, the cost is no worse than that of a backward-stable solver.",
        least_squares,
        nearly_singular_problems(),
        claims.least_squares_is_stable,
    ),
)

# fit(X, y, lam), beyond what the normal equations can do
ROBUST_RIDGE = (
    Property(
        "ridge-stable-cost",
        "On nearly singular data and for tiny lambdas, the cost is no worse than that of a backward-stable solver.",
        ridge,
        nearly_singular_problems(tiny_penalties()),
        claims.ridge_is_stable,
    ),
)

# fit(X, y, lam)
RIDGE = (
    Property(
        "gradient-vanishes",
        "The gradients of J and J' vanish at the solution.",
        ridge,
        problems(_ANY_LAMBDA),
        claims.gradient_vanishes,
    ),
    Property("ridge-at-zero", "Ridge at lambda = 0 is least squares.", ridge, _PLAIN, claims.ridge_is_exact),
    Property("ridge-shrinks", "The norm of w falls as lambda grows.", ridge, _PENALISED, claims.norm_falls),
    Property("ridge-shift", "Shifting y moves only b.", ridge, _PENALISED, claims.shift_moves_bias),
    Property(
        "ridge-wide",
        "The ridge solution exists when n < d + 1.",
        ridge,
        wide_problems(penalties()),
        claims.ridge_is_exact,
    ),
    Property("ridge-exact", "Ridge agrees with an exact rational solve.", ridge, _PENALISED, claims.ridge_is_exact),
)

# gradient(alpha, X, y, lam)
GRADIENT = (
    Property(
        "gradient-autodiff",
        "The analytic gradients of J and J' equal JAX's.",
        gradient,
        problems(_ANY_LAMBDA, shape=(5, 2)),
        claims.gradient_matches_autodiff,
    ),
)

# errors(X, y, lams)
LOO = (
    Property(
        "leave-one-out",
        "The leave-one-out error equals that of refitting without each row.",
        ridge_loo,
        _ANY_RANK,
        claims.loo_is_refitting,
    ),
)

# hat_matrix(X)
HAT = (
    Property("hat-idempotent", "H H = H.", hat_matrix, _PLAIN, claims.hat_idempotent),
    Property("hat-symmetric", "H is symmetric.", hat_matrix, _PLAIN, claims.hat_symmetric),
    Property("hat-trace", "The trace of H is the rank.", hat_matrix, _PLAIN | _SINGULAR, claims.hat_trace),
    Property("hat-fit", "H y is the least-squares fit.", hat_matrix, _PLAIN, claims.hat_gives_fit),
)

# fit(X, labels), with labels -1 and +1
CLASSIFIER = (
    Property(
        "lda-direction",
        "The least-squares w is LDA's times 2 p+ p- / (1 + p+ p- D), which is positive.",
        classifier,
        _CLASSES,
        claims.lda_direction,
    ),
    Property(
        "lda-threshold",
        "The thresholds of least squares and LDA agree exactly when the classes are the same size.",
        classifier,
        _CLASSES,
        claims.lda_threshold,
    ),
)
LDA = (Property("lda-bayes", "LDA is the Bayes rule with the pooled scatter.", lda, _CLASSES, claims.lda_is_bayes),)

ALL = (*LEAST_SQUARES, *ROBUST, *RIDGE, *ROBUST_RIDGE, *GRADIENT, *LOO, *HAT, *CLASSIFIER, *LDA)
