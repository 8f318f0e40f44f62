"""Sound and faulty LDAs, kernel PCAs and GDAs, with random problems for them."""

from functools import partial

import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.request import Options
from pca_conformance.fixtures import Case, Fixture
from pca_conformance.implementations import InProcess
from pca_conformance.methods import find_method
from pca_conformance.runner.run import run


def _class_means(x, labels):
    """Each row is replaced by the mean of its class."""
    return np.array([x[labels == label].mean(axis=0) for label in labels])


def _by_eigh(within, between, ridge):
    """The generalized symmetric eigenproblem, in the range of the scaled scatter."""
    scatter = within.T @ within + ridge * np.eye(within.shape[1])
    lengths = np.sqrt(scatter.diagonal())
    values, basis = np.linalg.eigh(scatter / np.outer(lengths, lengths))
    basis = basis[:, values > 1e-13 * values[-1]] / lengths[:, None]
    reduced = between @ basis
    values, vectors = scipy.linalg.eigh(reduced.T @ reduced, basis.T @ scatter @ basis)
    return values[::-1], basis @ vectors[:, ::-1]


def _by_svd(within, between, ridge):
    within = np.vstack([within, np.sqrt(ridge) * np.eye(within.shape[1])])
    lengths = np.linalg.norm(within, axis=0)
    _, sigma, vectors = scipy.linalg.svd(within / lengths, lapack_driver="gesvd")
    whitening = (vectors.T / sigma)[:, sigma > 3e-7 * sigma[0]] / lengths[:, None]
    _, sigma, vectors = np.linalg.svd(between @ whitening, full_matrices=False)
    return sigma**2, whitening @ vectors.T


def _discriminate(solver, fault, x, labels, k, new_rows, ridge=0.0):
    n, g, mean = len(x), len(set(labels)), x.mean(axis=0)
    x, new_rows = x - mean, new_rows - mean
    means = between = _class_means(x, labels)
    center = x.mean(axis=0)
    if fault == "equal-class-weights":
        between = means[np.unique(labels, return_index=True)[1]]
        center = between.mean(axis=0)
    weight = np.sqrt(n / len(between))
    values, vectors = solver(x - means, (between - center) * weight, ridge)
    divisors = {"pooled-divisor-n": n, "pooled-divisor-n-1": n - 1, "pooled-divisor-1": 1}
    vectors = vectors[:, :k] * np.sqrt(divisors.get(fault, n - g))
    if fault == "unit-directions":
        vectors /= np.linalg.norm(vectors, axis=0)
    if fault == "total-variance":
        vectors /= (x @ vectors).std(axis=0, ddof=1)
    if fault == "uncentered-scores":
        center = -mean
    return {
        "explained_variance": values[:k],
        "explained_variance_ratio": values[:k] / values.sum(),
        "components": vectors.T,
        "scores": (x - center) @ vectors,
        "new_scores": (new_rows - center) @ vectors,
    }


def lda(x, *, labels, n_components, new_rows, solver=_by_svd, fault=None):
    return _discriminate(solver, fault, x, np.asarray(labels), n_components, new_rows)


def _by_pairs(a, x, kernel, gamma, degree, coef0):
    if kernel == "rbf":
        return np.exp(-gamma * cdist(a, x, "sqeuclidean"))
    return (gamma * np.einsum("ip,jp->ij", a, x) + coef0) ** degree


def _by_products(a, x, kernel, gamma, degree, coef0):
    if kernel == "poly":
        return (gamma * a @ x.T + coef0) ** degree
    a, x = a - x.mean(axis=0), x - x.mean(axis=0)
    return np.exp(-gamma * ((a**2).sum(axis=1)[:, None] + (x**2).sum(axis=1) - 2 * a @ x.T))


def _features(route, fault, x, new_rows, kernel, gamma, degree, coef0):
    """Gives the eigenvalues of the centered kernel, and the scores of both sets of rows."""
    gamma = 0.5 / gamma**2 if (fault, kernel) == ("gamma-sigma", "rbf") else gamma
    if kernel == "linear":
        mean = x.mean(axis=0) * (fault != "uncentered-kernel")
        fitted, new = ((rows - mean) @ (x - mean).T for rows in (x, new_rows))
    else:
        fitted, new = (route(rows, x, kernel, gamma, degree, coef0) for rows in (x, new_rows))
    if fault != "uncentered-kernel":
        centering = np.eye(len(x)) - 1 / len(x)
        fitted, new = centering @ fitted @ centering, (new - fitted.mean(axis=0)) @ centering
    values, vectors = scipy.linalg.eigh(fitted, driver="ev" if route is _by_pairs else "evr")
    values, vectors = values[::-1].clip(0), vectors[:, ::-1]
    roots = np.sqrt(values)
    return values, vectors * roots, new @ vectors / np.where(roots > 0, roots, np.inf)


def kernel_pca(
    x, *, n_components, kernel, gamma, degree, coef0, new_rows, route=_by_pairs, fault=None
):
    values, scores, new = _features(route, fault, x, new_rows, kernel, gamma, degree, coef0)
    n, kept = len(x), slice(n_components)
    divisor = {"cov-divisor-n": n, "cov-divisor-1": 1}.get(fault, n - 1)
    factor = np.sqrt(n) if fault == "scores-root-n" else 1
    if fault == "unit-scores":
        factor = 1 / np.sqrt(values[kept])
    return {
        "explained_variance": values[kept] / divisor,
        "explained_variance_ratio": values[kept] / values.sum(),
        "scores": scores[:, kept] * factor,
        "new_scores": new[:, kept] * factor,
    }


def gda(
    x,
    *,
    labels,
    n_components,
    kernel,
    gamma,
    degree,
    coef0,
    regularization,
    new_rows,
    route=_by_pairs,
    solver=_by_svd,
    fault=None,
):
    """An LDA of the kernel PCA's scores, where the reference solves a system in the kernel."""
    ridge = 0.0
    if regularization:
        values, x, new_rows = _features(route, fault, x, new_rows, kernel, gamma, degree, coef0)
        ridge = regularization * values.sum()
    found = _discriminate(solver, fault, x, np.asarray(labels), n_components, new_rows, ridge)
    del found["components"]
    return found


FUNCTIONS = {"lda": lda, "kernel-pca": kernel_pca, "gda": gda}
SOUND = {
    "lda": {"two SVDs": lda, "generalized eigh": partial(lda, solver=_by_eigh)},
    "kernel-pca": {"pairs": kernel_pca, "products": partial(kernel_pca, route=_by_products)},
    "gda": {
        "pairs, two SVDs": gda,
        "products, eigh": partial(gda, route=_by_products, solver=_by_eigh),
    },
}


def random_fixture(method, seed):
    """The classes are unequal. The columns may be offset, in mixed units, collinear, or many."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 15, rng.integers(2, 6))
    sizes[0] += 4
    labels = rng.permutation(np.repeat(range(len(sizes)), sizes))
    n, p = len(labels), int(rng.integers(1, 9) if rng.random() < 0.85 else rng.integers(20, 70))
    centers = rng.normal(size=(len(sizes), p)) * 10 ** rng.uniform(-1, 1)
    x = rng.standard_t(5, (n + 3, p)) + centers[np.r_[labels, 0, 1, 0]]
    if 1 < p < 9 and rng.random() < 0.5:
        x[:, 1] = x[:, 0] + x[:, 1] * rng.choice([0, 1e-2, 1])
    x *= 10 ** (rng.uniform(-1, 1, p) * rng.choice([0, 1, 4]))
    x += x.std(axis=0) * rng.normal(size=p) * rng.choice([0, 3, 1e4])
    options = {"n_components": int(rng.integers(1, min(p, 4) + 1))}
    if method != "lda":
        options |= {
            "kernel": str(rng.choice(["linear", "rbf", "rbf", "poly"])),
            "gamma": float(10 ** rng.uniform(-1.5, 0.5) / x.var(axis=0).sum()),
            "degree": int(rng.integers(1, 5)),
            "coef0": float(rng.choice([0, 1, 2.5])),
        }
    if method == "gda" and rng.random() < 0.5:
        options["regularization"] = float(10 ** rng.uniform(-5, -1))
    data = Dataset(x[:n], x[n:], labels=None if method == "kernel-pca" else labels)
    case = Case("random", Options(**options), tuple(find_method(method).quantities))
    return Fixture(f"seed-{seed}", lambda: data, (case,), builtin=True)


def report(method, functions, fixtures):
    implementations = [InProcess(function, name) for name, function in functions.items()]
    return run(implementations, fixtures, method_name=method)


def sound_report(method, seeds):
    return report(method, SOUND[method], [random_fixture(method, seed) for seed in seeds])
