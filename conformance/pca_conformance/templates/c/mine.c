/* A PCA to be checked: put your own in pca(), then `pca-conformance run mine.yaml`.
 *
 * give() the quantities that you have and leave out the rest. mine.yaml lists the options that
 * pca() honors: remove those that yours lacks. Each request gets a new process, so nothing is
 * freed. */
#include <float.h>
#include <math.h>

#include "serve.h"

static double dot(const double *a, const double *b, size_t length) {
    double sum = 0;
    for (size_t i = 0; i < length; i++) sum += a[i] * b[i];
    return sum;
}

/* y += factor * x */
static void add(double *y, double factor, const double *x, size_t length) {
    for (size_t i = 0; i < length; i++) y[i] += factor * x[i];
}

/* A constant column's mean is its value, so that it centers to exact zeros. */
static Matrix column_means(Matrix x) {
    Matrix mean = zeros(1, x.columns), varies = zeros(1, x.columns);
    EACH(x, i, j) {
        mean.at[j] += AT(x, i, j);
        if (AT(x, i, j) != AT(x, 0, j)) varies.at[j] = 1;
    }
    EACH(mean, i, j) mean.at[j] = varies.at[j] ? mean.at[j] / x.rows : AT(x, 0, j);
    return mean;
}

/* sqrt(squares / divisor), or 1 where that is 0: something to divide by. */
static Matrix spreads(Matrix squares, double divisor) {
    Matrix out = zeros(1, squares.columns);
    EACH(out, i, j) out.at[j] = squares.at[j] > 0 ? sqrt(squares.at[j] / divisor) : 1;
    return out;
}

/* (x - mean) / by, column by column. Either may be NULL. */
static Matrix standardized(Matrix x, const double *mean, const double *by) {
    Matrix out = zeros(x.rows, x.columns);
    EACH(x, i, j) AT(out, i, j) = (AT(x, i, j) - (mean ? mean[j] : 0)) / (by ? by[j] : 1);
    return out;
}

/* a'a / divisor */
static Matrix cross(Matrix a, double divisor) {
    Matrix out = zeros(a.columns, a.columns);
    EACH(a, i, j) add(ROW(out, j), AT(a, i, j), ROW(a, i), a.columns);
    EACH(out, i, j) AT(out, i, j) /= divisor;
    return out;
}

/* a b' */
static Matrix project(Matrix a, Matrix b) {
    Matrix out = zeros(a.rows, b.rows);
    EACH(out, i, j) AT(out, i, j) = dot(ROW(a, i), ROW(b, j), a.columns);
    return out;
}

/* Reflect `row` in the unit vector held in row i of `mirrors`, from column i on. */
static void reflect(double *row, Matrix mirrors, size_t i) {
    const double *v = ROW(mirrors, i) + i;
    size_t length = mirrors.columns - i;
    add(row + i, -2 * dot(row + i, v, length), v, length);
}

/* Householder: a wide matrix's n rows, in an orthonormal basis of n vectors. This avoids the
 * p x p covariance. The reflections are left in `a`. */
static Matrix compress(Matrix a) {
    Matrix small = zeros(a.rows, a.rows);
    for (size_t i = 0; i < a.rows; i++) {
        double *v = ROW(a, i) + i;
        size_t length = a.columns - i;
        double norm = copysign(sqrt(dot(v, v, length)), v[0]);
        memcpy(ROW(small, i), ROW(a, i), i * sizeof(double));
        AT(small, i, i) = -norm;
        v[0] += norm;
        norm = sqrt(dot(v, v, length));
        for (size_t j = 0; j < length; j++) v[j] = norm > 0 ? v[j] / norm : 0;
        for (size_t below = i + 1; below < a.rows; below++) reflect(ROW(a, below), a, i);
    }
    return small;
}

static void rotate(double *a, double *b, size_t length, size_t step, double c, double s) {
    for (size_t i = 0; i < length * step; i += step) {
        double first = a[i];
        a[i] = c * first - s * b[i];
        b[i] = s * first + c * b[i];
    }
}

/* Jacobi: leaves the eigenvalues on the diagonal of `a`, and returns the eigenvectors in rows. */
static Matrix diagonalize(Matrix a) {
    size_t m = a.rows;
    Matrix vectors = zeros(m, m);
    EACH(vectors, i, j) AT(vectors, i, j) = i == j;
    for (int sweep = 0, moved = 1; moved; sweep++) {
        if (sweep == 100) refuse("Jacobi's method did not converge");
        moved = 0;
        EACH(a, i, j) {
            double ii = AT(a, i, i), jj = AT(a, j, j), ij = AT(a, i, j);
            if (j <= i || fabs(ij) <= DBL_EPSILON * sqrt(fabs(ii)) * sqrt(fabs(jj))) continue;
            double theta = (jj - ii) / (2 * ij);
            double t = copysign(1, theta) / (fabs(theta) + hypot(theta, 1)), c = 1 / hypot(t, 1);
            rotate(ROW(a, i), ROW(a, j), m, 1, c, t * c);
            rotate(a.at + i, a.at + j, m, m, c, t * c);
            rotate(ROW(vectors, i), ROW(vectors, j), m, 1, c, t * c);
            AT(a, i, j) = AT(a, j, i) = 0;
            moved = 1;
        }
    }
    return vectors;
}

static void pca(Matrix x, Options options) {
    size_t n = x.rows, p = x.columns;
    double divisor = (double)n - options.ddof;
    EACH(x, i, j) if (!isfinite(AT(x, i, j))) refuse("the data has NaN or infinity");

    Matrix mean = column_means(x), squares = zeros(1, p), variance = zeros(1, p), std = zeros(1, p);
    EACH(x, i, j) squares.at[j] += pow(AT(x, i, j) - mean.at[j], 2);
    EACH(std, i, j) std.at[j] = sqrt(variance.at[j] = squares.at[j] / divisor);
    Matrix spread = spreads(squares, divisor);
    give("mean", mean);
    give("variance", variance);
    give("std", std);
    if (wanted("z")) give("z", standardized(x, mean.at, spread.at));
    if (wanted("new_z")) give("new_z", standardized(options.new_rows, mean.at, spread.at));
    if (all_given()) return;

    double *scale = options.scale ? spreads(squares, (double)n - options.scale_ddof).at : NULL;
    Matrix centered = standardized(x, mean.at, scale);
    if (wanted("covariance")) give("covariance", cross(centered, divisor));
    Matrix mirrors = n < p ? standardized(centered, NULL, NULL) : zeros(0, p);
    Matrix diagonal = cross(n < p ? compress(mirrors) : centered, 1);
    Matrix vectors = diagonalize(diagonal);

    size_t m = vectors.rows, most = options.n_components ? options.n_components : n - 1, k = 0;
    if (most > m) most = m;
    double total = 0, share = 0;
    for (size_t i = 0; i < m; i++) total += AT(diagonal, i, i) = fmax(AT(diagonal, i, i), 0);
    Matrix components = zeros(most, p), sums = zeros(1, most);
    while (k < most && !(options.variance_fraction && share >= options.variance_fraction)) {
        size_t top = 0;
        for (size_t i = 1; i < m; i++)
            if (AT(diagonal, i, i) > AT(diagonal, top, top)) top = i;
        sums.at[k] = AT(diagonal, top, top);
        AT(diagonal, top, top) = -1; /* taken */
        memcpy(ROW(components, k), ROW(vectors, top), m * sizeof(double));
        for (size_t i = mirrors.rows; i-- > 0;) reflect(ROW(components, k), mirrors, i);
        share += sums.at[k++] / total;
    }
    components.rows = sums.columns = k;

    Matrix eigenvalues = zeros(1, k), ratios = zeros(1, k), singular = zeros(1, k);
    EACH(sums, i, j) {
        eigenvalues.at[j] = sums.at[j] / divisor;
        ratios.at[j] = total > 0 ? sums.at[j] / total : 0;
        singular.at[j] = sqrt(sums.at[j]);
    }
    double count = (double)k, *whiten = options.whiten ? spreads(sums, divisor).at : NULL;
    Matrix scores = project(centered, components);
    give("n_components", (Matrix){1, 1, &count});
    give("explained_variance", eigenvalues);
    give("explained_variance_ratio", ratios);
    give("singular_values", singular);
    give("components", components);
    give("scores", standardized(scores, NULL, whiten));
    if (wanted("new_scores")) {
        Matrix fresh = project(standardized(options.new_rows, mean.at, scale), components);
        give("new_scores", standardized(fresh, NULL, whiten));
    }
    if (wanted("reconstruction")) {
        Matrix back = zeros(n, p);
        EACH(scores, i, j) add(ROW(back, i), AT(scores, i, j), ROW(components, j), p);
        EACH(back, i, j) AT(back, i, j) = AT(back, i, j) * (scale ? scale[j] : 1) + mean.at[j];
        give("reconstruction", back);
    }
}
