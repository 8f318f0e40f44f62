"""LDA, kernel PCA and GDA in ball arithmetic, from their definitions."""

from typing import Any

import numpy as np
from flint import acb_mat, arb, arb_mat, ctx, fmpq, fmpq_mat

from oracle.certify import BITS, spread, table
from oracle.exact import rational
from oracle.spectrum import null_vector
from pca_conformance.core.request import Options
from pca_conformance.fixtures import Fixture
from pca_conformance.methods import find_method


def certify(fixture: Fixture, method: str) -> dict[str, dict[str, Any]]:
    """Case name → quantity → {index: value}. The sign of each component is arbitrary."""
    data, certified = fixture.load(), {}
    x, new = (_exact(rows) for rows in (data.values, data.new_rows))
    with ctx.workprec(BITS):
        for case in fixture.cases:
            options = find_method(method).complete(case.options, data)
            if method == "kernel-pca":
                found = _kernel_pca(x, new, options)
            elif options.regularization:
                found = _gda(x, new, data.labels, options)
            else:
                found = _lda(x, new, data.labels, options)
            certified[case.name] = _tables(*found, with_components=method == "lda")
    return certified


def _exact(rows: Any) -> fmpq_mat:
    return fmpq_mat([[rational(value) for value in row] for row in np.asarray(rows)])


def _averaging(groups: Any) -> fmpq_mat:
    """Each row of the result takes the mean of the rows in its own group."""
    return fmpq_mat([[fmpq(int(a == b), int(sum(groups == a))) for b in groups] for a in groups])


def _mean_of(rows: int, n: int) -> fmpq_mat:
    return fmpq_mat(rows, n, [fmpq(1, n)] * (rows * n))


def _contrasts(labels: Any) -> arb_mat:
    """For centered rows X, the scatter between the classes is XᵀEEᵀX."""
    classes, sizes = np.unique(labels, return_counts=True)
    roots = [arb(int(size)).sqrt() for size in sizes]
    return arb_mat([[int(a == c) / r for c, r in zip(classes, roots, strict=True)] for a in labels])


def _leading(symmetric: arb_mat, k: int) -> tuple[list[arb], arb_mat]:
    """Returns the k largest eigenvalues, and their unit vectors over √λ as columns."""
    estimates, vectors = acb_mat(symmetric).eig(right=True, algorithm="approx")
    values, columns, n = [], [], symmetric.nrows()
    for c in sorted(range(n), key=lambda c: estimates[c].real.mid(), reverse=True)[:k]:
        # A symmetric matrix has an eigenvalue within ‖Av − μv‖/‖v‖ of μ, for any v and μ.
        guess, v = estimates[c].real.mid(), arb_mat([[vectors[i, c].real.mid()] for i in range(n)])
        residual = sum((abs(entry) for entry in (symmetric * v - v * guess).entries()), arb(0))
        radius = residual / (v.transpose() * v)[0, 0].sqrt()
        values.append(value := arb(guess, radius.upper()))
        vector = null_vector(symmetric, value)
        length = (sum((v * v for v in vector), arb(0)) * value).sqrt()
        columns.append([v / length for v in vector])
    return values, arb_mat(columns).transpose()


def _trace(matrix: arb_mat) -> arb:
    return sum((matrix[i, i] for i in range(matrix.nrows())), arb(0))


def _lda(x: fmpq_mat, new: fmpq_mat, labels: Any, options: Options) -> tuple[Any, ...]:
    n, p = x.nrows(), x.ncols()
    within = x - _averaging(labels) * x
    scatter = within.transpose() * within
    # With D the diagonal of W, the directions lie in the range of D⁻¹W. A basis of it is exact.
    echelon, rank = scatter.rref()
    pivots = [next(j for j in range(p) if echelon[i, j] != 0) for i in range(rank)]
    basis = fmpq_mat([[scatter[i, j] / (scatter[i, i] or 1) for j in pivots] for i in range(p)])
    inverse = basis * (basis.transpose() * scatter * basis).inv() * basis.transpose()
    centered, new = (arb_mat(rows - _mean_of(rows.nrows(), n) * x) for rows in (x, new))
    between = centered.transpose() * _contrasts(labels)
    small = between.transpose() * (solved := arb_mat(inverse) * between)
    values, mixes = _leading(small, options.n_components)
    vectors = solved * mixes * arb(n - len(set(labels))).sqrt()
    return values, 1, _trace(small), centered * vectors, new * vectors, vectors


def _centered_kernels(x: fmpq_mat, new: fmpq_mat, options: Options) -> tuple[arb_mat, arb_mat]:
    gamma, n = rational(options.gamma), x.nrows()

    def kernel(a: list[fmpq], b: list[fmpq]) -> arb:
        if options.kernel == "rbf":
            return arb(-gamma * sum((u - v) ** 2 for u, v in zip(a, b, strict=True))).exp()
        product = sum(u * v for u, v in zip(a, b, strict=True))
        if options.kernel == "poly":
            product = (gamma * product + rational(options.coef0)) ** options.degree
        return arb(product)

    fitted, other = (
        arb_mat([[kernel(a, b) for b in x.table()] for a in r.table()]) for r in (x, new)
    )
    shifted = (each - arb_mat(_mean_of(each.nrows(), n)) * fitted for each in (fitted, other))
    return tuple(each - each * arb_mat(_mean_of(n, n)) for each in shifted)


def _kernel_pca(x: fmpq_mat, new: fmpq_mat, options: Options) -> tuple[Any, ...]:
    fitted, other = _centered_kernels(x, new, options)
    values, weights = _leading(fitted, options.n_components)
    return values, x.nrows() - 1, _trace(fitted), fitted * weights, other * weights, None


def _gda(x: fmpq_mat, new: fmpq_mat, labels: Any, options: Options) -> tuple[Any, ...]:
    (fitted, other), between = _centered_kernels(x, new, options), _contrasts(labels)
    system = fitted - arb_mat(_averaging(labels)) * fitted
    for i in range(x.nrows()):
        system[i, i] += _trace(fitted) * rational(options.regularization)
    small = between.transpose() * fitted * (solved := system.solve(between))
    values, mixes = _leading(small, options.n_components)
    weights = solved * mixes * arb(x.nrows() - len(set(labels))).sqrt()
    return values, 1, _trace(small), fitted * weights, other * weights, None


def _tables(
    values: list[arb],
    divisor: int,
    total: arb,
    scores: arb_mat,
    new_scores: arb_mat,
    vectors: arb_mat | None,
    *,
    with_components: bool,
) -> dict[str, Any]:
    kept = range(len(values))
    tables = {
        "explained_variance": table(lambda c: values[c] / divisor, kept),
        "explained_variance_ratio": table(lambda c: values[c] / total, kept),
        "scores": table(lambda i, c: scores[i, c], spread(scores.nrows(), 4), kept),
        "new_scores": table(lambda i, c: new_scores[i, c], range(new_scores.nrows()), kept),
    }
    if with_components:
        tables["components"] = table(lambda c, j: vectors[j, c], kept, spread(vectors.nrows(), 5))
    return tables
