"""The reference against exact arithmetic and LAPACK, on each of its routes."""

import pickle
import tracemalloc
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pca_reference import Summary, moments, pca, standardize, summarize, svd

pytestmark = pytest.mark.filterwarnings("error")

EPS = np.finfo(float).eps
SMALL = [[1, 2, 0], [2, 7, 1], [6, 3, 5], [9, 4, 2], [3, 0, 7]]
# Small, tall and wide shapes take different routes, and so do those with both sides over 200.
SHAPES = [(12, 5), (5, 12), (9000, 6), (300, 40), (16, 9000), (260, 210), (210, 260)]
each_shape = pytest.mark.parametrize("shape", SHAPES, ids=str)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def whole_numbers(shape):
    return np.random.default_rng(1).integers(0, 100, shape).astype(float)


def with_spectrum(shape, values):
    left, right = (np.linalg.qr(normal(side, len(values), seed=side))[0] for side in shape)
    return (left * values) @ right.T


def exact_moments(column):
    entries = [Fraction(value) for value in column.tolist()]
    mean = sum(entries) / len(entries)
    return mean, sum((entry - mean) ** 2 for entry in entries) / (len(entries) - 1)


def assert_decomposes(matrix, values, components):
    """The values are LAPACK's, and the components are orthonormal singular vectors."""
    expected = np.linalg.svd(matrix, compute_uv=False)
    k, bound = len(components), 200 * EPS * expected[0]
    assert_allclose(values, expected[: len(values)], rtol=0, atol=bound)
    assert_allclose(components @ components.T, np.eye(k), rtol=0, atol=300 * EPS)
    scores = matrix @ components.T
    off_diagonal = np.abs(scores.T @ scores - np.diag(values[:k] ** 2))
    assert (off_diagonal <= 3 * bound * np.maximum.outer(values[:k], values[:k]) + bound**2).all()
    assert (components[np.arange(k), np.abs(components).argmax(axis=1)] > 0).all()


def test_a_case_that_can_be_checked_by_hand():
    x = [[3, 1], [-1, 1], [1, 2], [1, 0]]
    assert_array_equal(moments(x).mean, [1, 1])
    assert_array_equal(moments(x, ddof=0).variance, [2, 0.5])
    assert_allclose(standardize(x, ddof=0)[0], [2**0.5, 0])
    model = pca(x)
    assert_allclose(model.explained_variance, [8 / 3, 2 / 3])
    assert_allclose(model.explained_variance_ratio, [0.8, 0.2])
    assert_allclose(model.transform([[4, 6]]), [[3, 5]])
    assert model.total_variance == pytest.approx(10 / 3)
    assert model.scale is None


@pytest.mark.parametrize("shape", [(2, 1), (7, 3), (109, 700), (20000, 2), (3000, 20)], ids=str)
@pytest.mark.parametrize("offset", [0, 1e3, 1e12])
def test_moments_are_right_to_the_last_places(shape, offset):
    x = np.random.default_rng(2).integers(0, 256, shape) / 255 + offset
    for result in moments(x), moments(np.array_split(x, 5)), moments(summarize(x)):
        for j in (0, -1):
            mean, variance = exact_moments(x[:, j])
            assert abs(Fraction(result.mean[j]) - mean) <= np.spacing(float(mean))
            assert abs(Fraction(result.variance[j]) / variance - 1) <= 8 * EPS


def test_moments_survive_a_sample_that_misses_the_mean():
    x = normal(2560, 1)
    x[::11] += 1e9  # Just the rows from which the origin is guessed.
    assert moments(x).variance[0] == pytest.approx(float(exact_moments(x[:, 0])[1]), rel=4 * EPS)


@each_shape
@pytest.mark.parametrize("value", [0.1, 0.0, 1e12 + 0.1, -1e-200, 1e250])
def test_a_constant_column_is_exactly_zero(shape, value):
    x = normal(*shape)
    x[:, 1] = value
    summary = summarize(np.array_split(x, 3))
    for result in moments(x), moments(summary):
        assert (result.mean[1], result.variance[1], result.std[1]) == (value, 0, 0)
    assert not standardize(x)[:, 1].any()
    assert not summary.factor[:, 1].any()
    model = pca(x, scale=True)
    assert model.scale[1] == 1
    assert model.total_variance == pytest.approx(shape[1] - 1)


@each_shape
@pytest.mark.parametrize("options", [{}, {"scale": True, "whiten": True}])
def test_all_constant_data(shape, options):
    x = np.full(shape, 0.1)
    model = pca(x, **options)
    assert not model.explained_variance_ratio.any()
    assert not model.transform(x).any()
    assert_allclose(model.components @ model.components.T, np.eye(model.n_components))
    assert_array_equal(model.inverse_transform(model.transform(x)), x)
    assert pca(x, variance_fraction=0.5).n_components == 1


@each_shape
@pytest.mark.parametrize("decades", [0, 0.8, 3, 12, 20])
def test_graded_and_tied_spectra(shape, decades):
    x = with_spectrum(shape, np.logspace(0, -decades, min(shape)))
    assert_decomposes(x, *svd(x))
    assert_decomposes(x, *svd(x, n_components=3))
    for model in pca(x), pca(x, n_components=3), pca(np.array_split(x, 4)):
        assert_decomposes(x - x.mean(axis=0), model.singular_values, model.components)


@each_shape
def test_null_components_are_orthonormal_and_whiten_to_zero(shape):
    x = normal(shape[0], 2) @ normal(2, shape[1], seed=3)
    x[1] = x[0]
    model = pca(x, n_components=min(shape))
    assert_decomposes(x - x.mean(axis=0), model.singular_values, model.components)
    assert pca(x, variance_fraction=1.0).n_components == 2
    for rows in x, x + 1e6:
        scores = pca(rows, whiten=True).transform(rows)
        assert_allclose(scores[:, :2].std(axis=0, ddof=1), 1)
        assert not scores[:, 2:].any()


@pytest.mark.parametrize("size", [1e3, 1e9, 1e200])
def test_a_column_that_a_sample_of_a_wide_matrix_misses(size):
    x = with_spectrum((16, 9000), np.logspace(0, -2, 16))
    x[:, 1] *= size
    values, components = svd(x)
    assert_decomposes(x / size, values / size, components)


@pytest.mark.parametrize("shape", [(4, 479), (630, 3)], ids=str)
def test_repeated_values_do_not_whiten_into_noise(shape):
    for seed in range(50):
        rng = np.random.default_rng(seed)
        x = np.outer(np.arange(shape[0]) % 2, rng.integers(1, 4, shape[1])) * 0.1
        assert not pca(x, whiten=True).transform(x)[:, 1:].any()


def test_whitening_keeps_a_small_component_beside_a_large_offset():
    x = normal(50, 2) * [1, 1e-9] + [1e12, 0]
    assert_allclose(pca(x, whiten=True).transform(x).std(axis=0, ddof=1), 1)


@each_shape
def test_an_offset_changes_nothing(shape):
    x = whole_numbers(shape)
    shifted = x + 1e12
    assert_allclose(standardize(shifted), standardize(x), rtol=0, atol=20 * EPS)
    plain = pca(x, n_components=2)
    for source in shifted, np.array_split(shifted, 3):
        model = pca(source, n_components=2)
        assert_allclose(model.singular_values, plain.singular_values, rtol=50 * EPS)
        assert_allclose(model.transform(shifted), plain.transform(x), rtol=0, atol=1e-9)


@each_shape
@pytest.mark.parametrize("unit", [2.0**-990, 2.0**-540, 2.0**540, 2.0**980])
def test_extreme_units(shape, unit):
    x = whole_numbers(shape)
    plain = pca(x)
    for source in x * unit, np.array_split(x * unit, 3):
        assert_allclose(moments(source).std / unit, x.std(axis=0, ddof=1), rtol=1e-13)
        assert (moments(source).variance == np.inf).all() == (unit > 1)
        model = pca(source)
        assert_allclose(model.singular_values / unit, plain.singular_values, rtol=1e-12)
        assert_allclose(model.explained_variance_ratio, plain.explained_variance_ratio, rtol=1e-12)
        assert_allclose(model.components, plain.components, rtol=0, atol=1e-10)
    assert_allclose(svd(x * unit)[0] / unit, svd(x)[0], rtol=1e-11)


@each_shape
def test_scaling_removes_mixed_units(shape):
    x = whole_numbers(shape)
    mixed = x * 2.0 ** np.resize([-540, 0, 540], shape[1])
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    assert_allclose(standardize(mixed, ddof=0), z, rtol=0, atol=1e-12)
    for source in mixed, np.array_split(mixed, 3):
        model = pca(source, scale=True, scale_ddof=0)
        assert_decomposes(standardize(x, ddof=0), model.singular_values, model.components)


@pytest.mark.parametrize("n", [30, 900])
def test_columns_in_small_units_keep_their_digits(n):
    x = (normal(n, 4) + normal(n, 1, seed=5)) * [1e-30, 1e30, 1e-10, 1e10]
    # With units this far apart, the eigenvalues are the pivots of elimination, to 40 digits.
    rows = np.vectorize(Fraction)(x[:, [1, 3, 2, 0]].astype(object))
    rows -= rows.sum(axis=0) / n
    products, pivots = rows.T @ rows, []
    while products.size:
        pivots.append(float(products[0, 0]))
        products = (products - np.outer(products[0], products[0]) / products[0, 0])[1:, 1:]
    for source in x, np.array_split(x, 3):
        assert_allclose(pca(source).singular_values ** 2, pivots, rtol=1e-13)


@pytest.mark.parametrize("copies", [1, 700])
@pytest.mark.parametrize(
    ("fraction", "count"),
    [(1e-9, 1), (0.5, 1), (0.5 + 1e-12, 2), (0.8, 2), (0.8 + 1e-12, 3), (0.98, 3), (1.0, 4)],
)
def test_the_fraction_is_at_least(copies, fraction, count):
    axes = np.diag(np.sqrt([25, 15, 9, 1])) @ np.linalg.qr(normal(4, 4))[0]
    x = np.tile(np.vstack([axes, -axes]), (copies, 1))
    assert pca(x, variance_fraction=fraction).n_components == count


def test_a_fraction_of_one_keeps_a_share_below_rounding():
    assert pca(normal(20, 2) * [1, 1e-10], variance_fraction=1).n_components == 2


@each_shape
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("whiten", [False, True])
def test_round_trip(shape, scale, whiten):
    x = whole_numbers(shape)
    model = pca(x, ddof=0, scale=scale, whiten=whiten)
    scores = model.transform(x)
    assert model.n_components == min(shape[0] - 1, shape[1])
    assert_allclose(scores.var(axis=0), 1 if whiten else model.explained_variance)
    assert_allclose(model.inverse_transform(scores), x, rtol=0, atol=1e-10)


def test_two_rows_and_one_column():
    model = pca([[1], [4]])
    assert_allclose(model.explained_variance, [4.5])
    assert_array_equal(model.components, [[1]])
    assert_array_equal(moments([[1, 2]], ddof=0).std, [0, 0])


@pytest.mark.parametrize("shape", [(12, 5), (9000, 14), (16, 9000)], ids=str)
@pytest.mark.parametrize(
    "convert",
    [
        lambda x: (x * 2.5).astype(np.uint8),
        lambda x: (x * 600 - 30000).astype(np.int16),
        lambda x: x > 50,
        lambda x: (x / 7 + 1e4).astype(np.float32),
        lambda x: x.astype(">f8"),
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[::-1, ::2],
    ],
    ids=["uint8", "int16", "bool", "float32", "big-endian", "column-major", "strided"],
)
def test_any_dtype_and_layout_is_computed_in_float64_and_left_alone(shape, convert):
    x = convert(whole_numbers(shape))
    x.flags.writeable = False
    plain = np.array(x, dtype=np.float64, order="C")
    assert_allclose(standardize(x), standardize(plain), rtol=0, atol=1e-14)
    assert_allclose(pca(x).transform(x), pca(plain).transform(plain), rtol=0, atol=1e-6)
    assert_allclose(pca(x).singular_values, pca(plain).singular_values, rtol=1e-14)
    assert_allclose(svd(x)[0], svd(plain)[0], rtol=1e-9)
    assert_array_equal(summarize(x).maximum, plain.max(axis=0))


@pytest.mark.parametrize("order", ["forward", "backward", "tree"])
def test_summaries_merge_in_any_order(order):
    x = whole_numbers((600, 5))
    x[:, 4] = x[:, 0] * 1e9 + x[:, 4] % 2
    blocks = np.split(x + 1e12, [1, 2, 2, 50, *range(500, 600)])
    parts = [pickle.loads(pickle.dumps(summarize(block))) for block in blocks if len(block)]
    summary = {
        "forward": lambda: reduce(Summary.merge, parts),
        "backward": lambda: reduce(lambda done, part: part.merge(done), parts[::-1]),
        "tree": lambda: summarize(iter(blocks)),
    }[order]()
    assert summary.n == 600
    assert len(summary.factor) <= 10
    assert_allclose(summary.mean, x.mean(axis=0) + 1e12, rtol=EPS)
    assert_array_equal(summary.minimum, x.min(axis=0) + 1e12)
    assert_allclose(moments(summary).std, moments(x).std, rtol=20 * EPS)
    model = pca(summary)
    assert_decomposes(x - x.mean(axis=0), model.singular_values, model.components)


@pytest.mark.parametrize("shape", [(400_000, 20), (80, 100_000)], ids=str)
def test_a_mapped_file_is_not_copied(tmp_path, shape):
    np.save(tmp_path / "x.npy", normal(*shape).astype(np.float32))
    x = np.load(tmp_path / "x.npy", mmap_mode="r")
    tracemalloc.start()
    try:
        result, model = moments(x), pca(x, n_components=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < x.nbytes / 2
    assert model.total_variance == pytest.approx(result.variance.sum())


@pytest.mark.parametrize("shape", [(9, 4), (9000, 4), (9, 9000)], ids=str)
@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e308])
def test_a_bad_entry_is_named(shape, value):
    x = normal(*shape)
    model = pca(x)
    x[7, 2] = value
    calls = [moments, standardize, pca, svd, summarize]
    calls += [lambda x: moments(np.split(x, [5])), lambda x: pca(iter(np.split(x, [5])))]
    for call in calls if np.isfinite(value) else [*calls, model.transform]:
        with pytest.raises(ValueError, match=r"row 7, column 2 \(counting from 0\) is"):
            call(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: moments([1, 2, 3]), r"2-D.*\(3,\)"),
        (lambda: pca(np.ones((2, 2, 2))), r"2-D.*\(2, 2, 2\)"),
        (lambda: moments(np.ones((0, 3))), "no rows"),
        (lambda: svd(np.ones((0, 3))), "no rows"),
        (lambda: summarize(iter([])), "no rows"),
        (lambda: moments([["a"], ["b"]]), "real numbers"),
        (lambda: moments([[1j], [2]]), "complex"),
        (lambda: moments(np.ma.masked_equal(SMALL, 5)), "row 2, column 2 .* masked"),
        (lambda: standardize(np.ma.masked_equal(SMALL, 5)), "row 2, column 2 .* masked"),
        (lambda: moments([np.ones((2, 2)), np.ones((2, 3))]), "expected 2 columns"),
        (lambda: summarize(SMALL).merge(summarize([[1]])), "3 columns with 1"),
        (lambda: moments([[1, 2]]), r"ddof .* shape \(1, 2\), got 1"),
        (lambda: standardize(SMALL, ddof=-1), "ddof .* got -1"),
        (lambda: pca([[1, 2]], ddof=0), "at least 2 rows"),
        (lambda: pca(SMALL, scale=True, scale_ddof=5), "scale_ddof .* got 5"),
        (lambda: pca(SMALL, n_components=4), "from 1 to 3"),
        (lambda: pca(SMALL, n_components=0.9), "n_components .* got 0.9"),
        (lambda: pca(SMALL, n_components=True), "n_components .* got True"),
        (lambda: pca(SMALL, variance_fraction=90), "variance_fraction .* got 90"),
        (lambda: pca(SMALL, variance_fraction=np.nan), "variance_fraction .* got nan"),
        (lambda: pca(SMALL, n_components=1, variance_fraction=0.5), "not both"),
        (lambda: pca(SMALL, whiten="no"), "whiten .* got 'no'"),
        (lambda: pca(SMALL).transform([[1, 2]]), "expected 3 columns"),
        (lambda: pca(SMALL, n_components=2).inverse_transform(SMALL), "expected 2 columns"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
