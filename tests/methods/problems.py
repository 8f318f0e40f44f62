"""Seeded random problems."""

import numpy as np


def _shape(rng):
    size = lambda low, high: int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))  # noqa: E731
    kind = rng.random()
    if kind < 0.03:
        return size(1000, 20_000), size(1, 4)
    if kind < 0.25:
        return size(2, 30), size(5, 300)
    return size(2, 400), size(1, 16)


def _entries(rng, n, p):
    match rng.integers(8):
        case 0:
            return rng.standard_cauchy((n, p))
        case 1:
            return np.exp(3 * rng.standard_normal((n, p)))
        case 2:
            return rng.choice([0.1, 0.7], (n, p), p=[(share := rng.uniform(0.02, 0.5)), 1 - share])
        case 3:
            return rng.integers(0, 4, (n, p)) / 3
        case 4:  # of low rank
            rank = rng.integers(1, min(n, p) + 1)
            return rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p))
        case 5:  # a graded spectrum, with ties
            rank = min(n, p)
            left, right = (np.linalg.qr(rng.standard_normal((m, rank)))[0] for m in (n, p))
            left = np.linalg.qr(left - left.mean(axis=0))[0] if n > rank else left
            return left * 10.0 ** -rng.integers(0, rng.integers(1, 13), rank) @ right.T
    return rng.standard_normal((n, p)) @ (np.eye(p) + rng.standard_normal((p, p)) / np.sqrt(p))


def hard(seed):
    """Data of any shape, scale and offset, with options for it."""
    rng = np.random.default_rng(seed)
    n, p = _shape(rng)
    x = _entries(rng, n, p)
    if rng.random() < 0.2:
        x = np.sort(x, axis=0)
    if rng.random() < 0.15:
        x = x[rng.integers(0, n, n)][:, rng.integers(0, p, p)]
    if rng.random() < 0.15:
        x[:, rng.integers(p)] = 0.1
    if rng.random() < 0.4:
        x = x + 10 ** rng.uniform(0, 12) * rng.uniform(-1, 1, p)
    if rng.random() < 0.25:
        x = x * 10 ** rng.uniform(-6, 6, p)
    if rng.random() < 0.3:
        x = x * 10 ** rng.choice([rng.uniform(-8, 8), rng.uniform(-100, 100)])
    options = {
        "ddof": int(rng.integers(2)),
        "scale": rng.random() < 0.3,
        "whiten": rng.random() < 0.15,
    }
    if (pick := rng.random()) < 0.4:
        options["n_components"] = int(rng.integers(1, min(n - 1, p) + 1))
    elif pick < 0.6:
        options["variance_fraction"] = float(rng.choice([0.5, 0.8, 0.9, 0.99]))
    return x, options


def ordinary(rng):
    """A table as people have them: unequal means and variances, and correlated columns."""
    n, p = int(rng.integers(8, 200)), int(rng.integers(3, 10))
    mixed = rng.standard_normal((n, p)) @ rng.standard_normal((p, p))
    return (
        (mixed + rng.uniform(-10, 10, p))
        * 10 ** rng.uniform(-0.5, 0.5, p)
        * 10 ** rng.uniform(-1, 2)
    )
