"""The causes that show only on particular data, under particular options, or in a second call.

Each function takes a random generator and an ordinary table. It returns a `Problem` that has its
cause, or None if the table does not suit it.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from methods import faulty

PCA = ("explained_variance", "components", "scores")
MOMENTS = ("mean", "std", "z")


@dataclass
class Problem:
    x: np.ndarray
    function: object
    names: tuple = PCA
    options: dict = field(default_factory=dict)
    new_rows: np.ndarray | None = None
    needs_code: bool = False
    """Only a second call can show the cause, so the function is run, and nothing is rounded."""
    needs_all_digits: bool = False
    """Four digits do not show the cause."""


def _changed(function, **changes):
    """Returns the function with some of its outputs computed otherwise."""

    def pca(x, n_components=None, whiten=False):
        result = function(x, n_components=n_components, whiten=whiten)
        return result | {name: change(x, result) for name, change in changes.items()}

    return pca


def _is_tall(x):
    return len(x) > 3 * x.shape[1]


def _with_gaps(rng, x):
    x = x.copy()
    x[rng.choice(len(x), 3, replace=False), rng.integers(x.shape[1], size=3)] = np.nan
    return x


def _with_constant(rng, x, value):
    return np.insert(x, rng.integers(x.shape[1]), value, axis=1)


def _plain(id, names=PCA, **options):
    return lambda rng, x: Problem(x, faulty.make(id), names, options)


def image_order(rng, x):
    side = int(np.sqrt(x.shape[1]))
    return Problem(x[:, : side**2], faulty.make("image-order")) if side > 2 else None


def fraction_strict(rng, x):
    """The shares are exactly 1/2, 1/4, 1/8 and 1/8."""
    rows = [np.eye(4)[at] * sign for at in (0, 0, 0, 0, 1, 1, 2, 3) for sign in (1, -1)]
    exact = rng.permutation(rows) * 2.0 ** rng.integers(-3, 4)
    names = ("n_components", "explained_variance_ratio")
    options = {"variance_fraction": 0.5}
    return Problem(exact, faulty.make("fraction-strict"), names, options, needs_code=True)


def count(rng, x):
    shares = np.cumsum(faulty.make()(x, n_components=3)["explained_variance_ratio"])
    if shares[2] - shares[1] < 1e-3:
        return None
    options = {"variance_fraction": float(shares[1:].mean())}
    return Problem(x, faulty.make("count"), ("n_components", "explained_variance"), options)


def constant_nan(rng, x):
    return Problem(_with_constant(rng, x, 3.0), faulty.make("constant-nan"), MOMENTS)


def constant_one(rng, x):
    function = _changed(faulty.make(), std=lambda x, r: np.where(r["std"] > 0, r["std"], 1))
    return Problem(_with_constant(rng, x, 3.0), function, MOMENTS)


def constant_noise(rng, x):
    x = _with_constant(rng, x, rng.uniform(0.1, 10))
    is_noisy = x.std(axis=0)[np.ptp(x, axis=0) == 0].all()
    return Problem(x, faulty.make("constant-noise"), ("z",)) if is_noisy else None


def skips_missing(rng, x):
    return Problem(_with_gaps(rng, x), faulty.make("skips-missing"), PCA[:2])


def fills_missing(rng, x):
    center = [np.nanmean, np.nanmedian, lambda x, axis: 0][rng.integers(3)]

    def pca(x, n_components):
        return faulty.make()(np.where(np.isnan(x), center(x, axis=0), x), n_components)

    return Problem(_with_gaps(rng, x), pca)


def missing(rng, x):
    """It centers on all known entries, and only then drops the rows that have gaps."""

    def pca(x, n_components):
        centered = x - np.nanmean(x, axis=0)
        return faulty.make("uncentered")(centered[~np.isnan(x).any(axis=1)], n_components)

    return Problem(_with_gaps(rng, x), pca, PCA[:2], needs_all_digits=True)


def float32(rng, x):
    return Problem(x, faulty.make("float32"), needs_all_digits=True)


def float32_sum(rng, x):
    long = np.tile(x[:, :3] + 100 * x[:, :3].std(axis=0), (300_000 // len(x), 1))
    return Problem(
        long.astype(np.float32), faulty.make("float32-sum"), MOMENTS[:2], needs_code=True
    )


def precision_loss(rng, x):
    """The covariance matrix of columns in very mixed units loses its smallest eigenvalue."""
    if not _is_tall(x):
        return None
    z = stats.zscore(x[:, :4])
    graded = z * [1e9, 1e6, 1e3, 1] @ np.linalg.qr(rng.standard_normal((4, 4)))[0]

    def pca(x, n_components):
        return {"explained_variance": np.linalg.eigvalsh(np.cov(x.T))[::-1]}

    return Problem(graded, pca, PCA[:1])


def approximate(rng, x):
    if min(x.shape) < 12:
        return None
    noisy = stats.zscore(x) + rng.standard_normal(x.shape)
    return Problem(noisy, faulty.make("approximate"), needs_all_digits=True)


def cancellation(rng, x):
    shifted = x + 10 ** rng.uniform(6.3, 7.3) * x.std(axis=0)
    return Problem(shifted, faulty.make("cancellation"), ("std",), needs_all_digits=True)


def integer_overflow(rng, x):
    pixels = np.rint(255 * (x - x.min(axis=0)) / np.ptp(x, axis=0)).astype(np.uint8)
    return Problem(pixels, faulty.make("integer-overflow"), ("variance", "std"), needs_code=True)


def out_of_range(rng, x):
    return Problem(x * rng.choice([1e-170, 1e160]), faulty.make(), ("std",))


def epsilon(rng, x):
    return Problem(x / x.std(axis=0).max() * 1e-7, faulty.make("epsilon"), ("z",))


def refit(rng, x):
    return Problem(x[5:], faulty.make("refit"), (*PCA, "new_scores"), new_rows=x[:5])


def eigenvector_rows(rng, x):
    if not _is_tall(x):
        return None

    def pca(x, n_components):
        rows = np.linalg.eig(np.cov(x.T))[1][:n_components]
        return {"components": rows, "scores": (x - x.mean(axis=0)) @ rows.T}

    return Problem(x, pca, [("scores",), PCA[1:]][rng.integers(2)])


def inverse_whiten(rng, x):
    function = _changed(
        faulty.make(), reconstruction=lambda x, r: r["scores"] @ r["components"] + r["mean"]
    )
    return Problem(x, function, ("scores", "reconstruction"), {"whiten": True})


def batch_merge(rng, x):
    size = int(rng.choice([4, 8]))
    if len(x) % size < 2:
        return None

    def batches(x):
        return np.split(x, range(size, len(x), size))

    def of_means(x, result):
        return np.mean([each.mean(axis=0) for each in batches(x)], axis=0)

    def within(x, result):
        return sum(len(each) * each.var(axis=0) for each in batches(x)) / (len(x) - 1)

    changes = [{"mean": of_means}, {"variance": within}][rng.integers(2)]
    return Problem(x, _changed(faulty.make(), **changes), ("mean", "variance"))


def other_input(rng, x):
    other = x + x.std(axis=0) * rng.standard_normal(x.shape)
    return Problem(x, lambda _, n_components: faulty.make()(other, n_components), ("scores",))


def tied_vectors(rng, x):
    if not _is_tall(x):
        return None
    left = np.linalg.qr(stats.zscore(x[:, :4]))[0]
    tied = left * [3, 1, 1, 1] @ np.linalg.qr(rng.standard_normal((4, 4)))[0]
    vectors = faulty.make("tied-vectors")(tied, 4)["components"]
    if abs(vectors @ vectors.T - np.eye(4)).max() < 1e-3:
        return None
    options = {"n_components": 4}
    return Problem(tied, faulty.make("tied-vectors"), PCA[:2], options, needs_code=True)


def null_component(rng, x):
    """It whitens by dividing, also where an eigenvalue is zero."""
    if not _is_tall(x):
        return None

    def pca(x, n_components=None, whiten=False):
        result = faulty.make()(x, n_components=n_components or x.shape[1])
        null = result["explained_variance"] < 1e-20 * result["explained_variance"][0]
        return result | {
            "scores": result["scores"] / np.sqrt(np.where(null, 0, result["explained_variance"]))
        }

    options = {"whiten": True, "n_components": 4}
    return Problem(np.c_[x[:, :3], x[:, 0]], pca, options=options, needs_code=True)


def mutates_input(rng, x):
    return Problem(x, faulty.make("mutates-input"), needs_code=True)


def nondeterministic(rng, x):
    """A solver that declares itself approximate draws new random probes for each call."""
    if min(x.shape) < 12:
        return None

    def pca(x, n_components=None):
        centered = x - x.mean(axis=0)
        probes = rng.standard_normal((x.shape[1], (n_components or x.shape[1]) + 4))
        for _ in range(5):
            basis = np.linalg.qr(centered @ probes)[0]
            probes = centered.T @ basis
        squares = np.linalg.svd(probes, compute_uv=False)[:n_components] ** 2
        return {"explained_variance": squares / (len(x) - 1), "conventions": ["approximate=0.2"]}

    return Problem(stats.zscore(x) + rng.standard_normal(x.shape), pca, PCA[:1], needs_code=True)


DRAWS = {
    "std-divisor-n-1": _plain("std-divisor-n-1", MOMENTS, ddof=0),
    "cov-divisor-n-1": _plain("cov-divisor-n-1", ddof=0),
    "unstandardized": _plain("unstandardized", scale=True),
    "unpaired-signs": _plain("unpaired-signs"),
    "image-order": image_order,
    "fraction-strict": fraction_strict,
    "count": count,
    "constant-nan": constant_nan,
    "constant-one": constant_one,
    "constant-noise": constant_noise,
    "skips-missing": skips_missing,
    "fills-missing": fills_missing,
    "missing": missing,
    "float32": float32,
    "float32-sum": float32_sum,
    "precision-loss": precision_loss,
    "approximate": approximate,
    "cancellation": cancellation,
    "integer-overflow": integer_overflow,
    "range": out_of_range,
    "epsilon": epsilon,
    "refit": refit,
    "eigenvector-rows": eigenvector_rows,
    "inverse-whiten": inverse_whiten,
    "batch-merge": batch_merge,
    "other-input": other_input,
    "tied-vectors": tied_vectors,
    "null-component": null_component,
    "mutates-input": mutates_input,
    "nondeterministic": nondeterministic,
}
