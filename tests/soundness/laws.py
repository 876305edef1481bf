"""Textbook identities and textbook errors, each with random terms in place of its letters."""

import inspect

from derive.algebra import terms as t
from derive.algebra.sizes import ONE, SCALAR
from derive.algebra.terms import add, apply, det, inverse, kron, mul, pinv, sub, trace, vec
from derive.algebra.terms import transpose as tr
from tests.soundness.expressions import BY_NAME, D, N, entry

TWO = t.number(2)
THETA, OMEGA = t.symbol(r"\theta", (D, ONE)), t.symbol(r"\Omega", (N, N))
X, Y, MATRIX, Q, R, K, U = (BY_NAME[name] for name in "xyXQRKu")
I_N, I_D = t.eye(N), t.eye(D)
# A parameter's name gives the shape of the term that is drawn for it.
SHAPES = {"ab": SCALAR, "xy": (N, ONE), "vw": (D, ONE), "AB": (N, N), "CE": (D, D), "FG": (N, D), "H": (D, N)}


def gradient(function, variable):
    bound = t.symbol(variable.name + "#1", variable.shape)
    return t.gradient(function(bound), bound, variable)


def square(term):
    return t.power(term, TWO)


def root(term):
    return t.power(term, t.HALF)


def over(size, body, name="p"):
    index = t.Index(name, size)
    return t.summed(index, body(index))


def product(body):
    index = t.Index("p", N)
    return t.product_over(index, body(index))


def unknown(argument):
    return t.symbol("F", SCALAR, args=[argument])


def delta(first, second):
    return t.equals(t.position(first), t.position(second))


def woodbury(A, F, H):
    core = inverse(add(I_D, mul(H, inverse(A), F)))
    return inverse(add(A, mul(F, H))), sub(inverse(A), mul(inverse(A), F, core, H, inverse(A)))


def schur(A, F, H, C):
    return det(t.block([[A, F], [H, C]])), mul(det(A), det(sub(C, mul(H, inverse(A), F))))


TRUE = {
    "distribution": lambda F, v, w: (mul(F, add(v, w)), add(mul(F, v), mul(F, w))),
    "association": lambda A, F, C: (mul(mul(A, F), C), mul(A, mul(F, C))),
    "transposed product": lambda A, F: (tr(mul(A, F)), mul(tr(F), tr(A))),
    "transposed scalar": lambda x, F, w: (mul(tr(x), F, w), mul(tr(w), tr(F), x)),
    "squared norm": lambda x, y: (
        t.inner(sub(x, y), sub(x, y)),
        add(t.inner(x, x), t.neg(mul(TWO, t.inner(x, y))), t.inner(y, y)),
    ),
    "cyclic trace": lambda F, H: (trace(mul(F, H)), trace(mul(H, F))),
    "trace of an outer product": lambda A, x: (mul(tr(x), A, x), trace(mul(A, x, tr(x)))),
    "inverse of a product": lambda A, B: (inverse(mul(A, B)), mul(inverse(B), inverse(A))),
    "inverse of a multiple": lambda a, A, B: (inverse(add(mul(a, A), mul(a, B))), t.divide(inverse(add(A, B)), a)),
    "difference of inverses": lambda A, B: (sub(inverse(A), inverse(B)), mul(inverse(A), sub(B, A), inverse(B))),
    "push-through": lambda a, F, H: (
        mul(inverse(add(mul(F, H), mul(a, I_N))), F),
        mul(F, inverse(add(mul(H, F), mul(a, I_D)))),
    ),
    "Woodbury": woodbury,
    "determinant of a product": lambda A, B: (det(mul(A, B)), mul(det(A), det(tr(B)))),
    "determinant of a multiple": lambda a, A: (det(mul(a, A)), mul(t.power(a, t.size(N)), det(A))),
    "Sylvester": lambda F, H: (det(add(I_N, mul(F, H))), det(add(I_D, mul(H, F)))),
    "determinant lemma": lambda A, x, y: (
        det(add(A, mul(x, tr(y)))),
        mul(det(A), add(t.UNIT, mul(tr(y), inverse(A), x))),
    ),
    "Schur": schur,
    "block product": lambda A, F, x, v: (mul(t.block([[A, F]]), t.block([[x], [v]])), add(mul(A, x), mul(F, v))),
    "mixed product": lambda F, H, v, x: (mul(kron(F, H), kron(v, x)), kron(mul(F, v), mul(H, x))),
    "mixed square product": lambda A, B, C, E: (mul(kron(A, C), kron(B, E)), kron(mul(A, B), mul(C, E))),
    "transposed Kronecker product": lambda F, C: (tr(kron(F, C)), kron(tr(F), tr(C))),
    "inverse Kronecker product": lambda A, C: (inverse(kron(A, C)), kron(inverse(A), inverse(C))),
    "trace of a Kronecker product": lambda A, C: (trace(kron(A, C)), mul(trace(A), trace(C))),
    "vec of a product": lambda A, F, C: (vec(mul(A, F, C)), mul(kron(tr(C), A), vec(F))),
    "inner product of vecs": lambda F, G: (mul(tr(vec(F)), vec(G)), trace(mul(tr(F), G))),
    "Penrose": lambda F: (mul(F, pinv(F), F), F),
    "normal equations": lambda F: (mul(tr(F), F, pinv(F)), tr(F)),
    "orthogonality": lambda x, y: (t.inner(mul(Q, x), mul(Q, y)), t.inner(x, y)),
    "idempotence": lambda v: (mul(R, R, v), mul(R, v)),
    "skew form": lambda v, a: (add(mul(tr(v), K, v), a), a),
    "unit vector": lambda v: (mul(v, tr(U), U), v),
    "inner product by entries": lambda a: (over(N, lambda p: mul(a, entry(X, p), entry(Y, p))), mul(a, tr(X), Y)),
    "Frobenius norm by entries": lambda: (
        over(N, lambda p: over(D, lambda q: square(entry(MATRIX, p, q)), "q")),
        t.inner(MATRIX, MATRIX),
    ),
    "entrywise product": lambda x, y, A: (
        t.hadamard(x, add(y, mul(A, y))),
        add(t.hadamard(y, x), t.hadamard(x, mul(A, y))),
    ),
    "common denominator": lambda a, b: (add(inverse(a), inverse(b)), t.divide(add(a, b), mul(a, b))),
    "root of a square": lambda a: (root(square(a)), apply("abs", a)),
    "product of roots": lambda a, b: (mul(root(a), root(b)), root(mul(a, b))),
    "sum of logs": lambda a, b: (add(apply("log", a), apply("log", b)), apply("log", mul(a, b))),
    "product of exps": lambda a, b: (mul(apply("exp", a), apply("exp", b)), apply("exp", add(a, b))),
    "constant out of a product": lambda a: (
        product(lambda p: mul(a, entry(X, p))),
        mul(t.power(a, t.size(N)), product(lambda p: entry(X, p))),
    ),
    "equal arguments": lambda a, b: (unknown(mul(a, add(a, b))), unknown(add(square(a), mul(b, a)))),
    "sifting": lambda a: (
        over(N, lambda p: over(N, lambda q: mul(a, delta(p, q), entry(X, p), entry(Y, q)), "q")),
        mul(a, tr(X), Y),
    ),
    "triangular number": lambda a: (
        over(N, lambda p: mul(a, t.position(p))),
        mul(t.HALF, a, t.size(N), add(t.size(N), t.UNIT)),
    ),
    "mirrored sigmoid": lambda a: (apply("sigmoid", t.neg(a)), sub(t.UNIT, apply("sigmoid", a))),
    "gradient of a form": lambda C: (gradient(lambda z: mul(tr(z), C, z), THETA), mul(add(C, tr(C)), THETA)),
    "gradient of least squares": lambda F, y: (
        gradient(lambda z: t.inner(sub(mul(F, z), y), sub(mul(F, z), y)), THETA),
        mul(TWO, tr(F), sub(mul(F, THETA), y)),
    ),
    "gradient of a trace": lambda A, B: (gradient(lambda Z: trace(mul(A, Z, B)), OMEGA), mul(tr(A), tr(B))),
    "gradient of a determinant": lambda a: (
        gradient(lambda Z: mul(a, det(Z)), OMEGA),
        mul(a, det(OMEGA), tr(inverse(OMEGA))),
    ),
}

FALSE = {
    "commutation": lambda A, B: (mul(A, B), mul(B, A)),
    "unreversed transpose": lambda A, B: (tr(mul(A, B)), mul(tr(A), tr(B))),
    "unreversed inverse": lambda A, B: (inverse(mul(A, B)), mul(inverse(A), inverse(B))),
    "shuffled trace": lambda A, B, x, y: (trace(mul(A, B, x, tr(y))), trace(mul(B, A, x, tr(y)))),
    "additive determinant": lambda A, B: (det(add(A, B)), add(det(A), det(B))),
    "Sylvester without its power": lambda a, F, H: (det(add(mul(a, I_N), mul(F, H))), det(add(mul(a, I_D), mul(H, F)))),
    "commuted Kronecker product": lambda A, C: (kron(A, C), kron(C, A)),
    "vec without its transpose": lambda A, F, C: (vec(mul(A, F, C)), mul(kron(C, A), vec(F))),
    "left pseudo-inverse": lambda A: (mul(pinv(A), A), I_N),
    "pseudo-inverse of a product": lambda A, B: (pinv(mul(A, B)), mul(pinv(B), pinv(A))),
    "pseudo-inverse of a multiple": lambda a, F: (mul(a, F, pinv(mul(a, F)), F), F),
    "root of a square without its sign": lambda a: (root(square(a)), a),
    "root of a product": lambda a, b: (root(mul(square(a), b)), mul(a, root(b))),
    "power of a square": lambda a, b: (t.power(square(a), b), t.power(a, mul(TWO, b))),
    "even power": lambda a, b: (apply("abs", t.power(a, mul(TWO, b))), t.power(a, mul(TWO, b))),
    "additive absolute value": lambda a, b: (apply("abs", add(a, b)), add(apply("abs", a), apply("abs", b))),
    "halved log": lambda a: (apply("exp", mul(t.HALF, apply("log", square(a)))), a),
    "sum of products": lambda a: (
        over(N, lambda p: mul(a, entry(X, p), entry(Y, p))),
        mul(a, over(N, lambda p: entry(X, p)), over(N, lambda p: entry(Y, p))),
    ),
    "additive unknown function": lambda a, b: (unknown(add(a, b)), add(unknown(a), unknown(b))),
    "constant out of a product once": lambda a: (
        product(lambda p: mul(a, entry(X, p))),
        mul(a, product(lambda p: entry(X, p))),
    ),
    "form taken for symmetric": lambda C: (gradient(lambda z: mul(tr(z), C, z), THETA), mul(TWO, C, THETA)),
}


UNWRITTEN = {
    "constant out of a product",
    "constant out of a product once",
    "equal arguments",
    "additive unknown function",
    "sifting",
    "triangular number",
}


def instance(expressions, law, depth=None):
    names = inspect.signature(law).parameters
    shapes = [next(shape for letters, shape in SHAPES.items() if name in letters) for name in names]
    return law(*(expressions.term(shape, depth) for shape in shapes))


def _in_context(expressions, laws):
    usable = [law for name, law in laws.items() if not (expressions.written and name in UNWRITTEN)]
    left, right = instance(expressions, expressions.random.choice(usable))
    around = expressions.context(left.shape)
    return around(left), around(right)


def true_pair(expressions):
    """Two terms that are equal wherever both have a value."""
    return _in_context(expressions, TRUE)


def doubtful_pair(expressions):
    """Two terms that mostly differ. Only evaluation can say whether these do."""
    if not expressions.random.randrange(3):
        return _in_context(expressions, FALSE)
    left, right = true_pair(expressions)
    return left, expressions.mutated(right)
