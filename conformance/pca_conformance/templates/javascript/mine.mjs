// A PCA to be checked: put your own in pca(), then `pca-conformance run mine.yaml`.
//
// Matrices are arrays of rows. Return the quantities that you have and leave out the rest. Unpack
// only the options that yours honors: the cases that need another are then not asked.
export function pca(
  data,
  { n_components, variance_fraction, ddof, scale, scale_ddof, whiten, new_rows, quantities },
) {
  const wanted = (name) => quantities.includes(name);
  const x = data.map((row) => new Float64Array(row)); // Many times faster than plain arrays.
  const [n, p] = [x.length, x[0].length];
  if (!x.every((row) => row.every(Number.isFinite))) throw Error("the data has NaN or infinity");

  // A constant column's mean is its value, so that it centers to exact zeros.
  const mean = x[0].map((first, j) =>
    x.every((row) => row[j] === first) ? first : x.reduce((sum, row) => sum + row[j], 0) / n,
  );
  const squares = mean.map((center, j) => x.reduce((sum, row) => sum + (row[j] - center) ** 2, 0));
  const spreads = (sums, lost) => sums.map((sum) => Math.sqrt(sum / (n - lost)) || 1);
  const standardize = (rows, by) => rows.map((row) => mean.map((m, j) => (row[j] - m) / by[j]));
  const variance = squares.map((sum) => sum / (n - ddof));
  const answer = { mean, variance, std: variance.map(Math.sqrt) };
  if (wanted("z")) answer.z = standardize(x, spreads(squares, ddof));
  if (wanted("new_z")) answer.new_z = standardize(new_rows, spreads(squares, ddof));
  if (quantities.every((name) => name in answer)) return answer;

  const divisors = scale ? spreads(squares, scale_ddof) : squares.map(() => 1);
  const centered = standardize(x, divisors);
  if (wanted("covariance")) answer.covariance = cross(centered, n - ddof);
  const { small, expand } = n < p ? compress(centered) : { small: centered, expand: (v) => v };
  const pairs = diagonalize(cross(small, 1)).sort((a, b) => b.value - a.value);
  const total = pairs.reduce((sum, pair) => sum + pair.value, 0);

  const most = Math.min(n_components ?? n - 1, pairs.length);
  let k = 0;
  for (let share = 0; k < most && !(variance_fraction && share >= variance_fraction); k++) {
    share += pairs[k].value / total;
  }
  const sums = pairs.slice(0, k).map((pair) => pair.value);
  const components = pairs.slice(0, k).map((pair) => expand(pair.vector));
  const project = (rows) => rows.map((row) => components.map((vector) => dot(row, vector)));
  const units = whiten ? spreads(sums, ddof) : sums.map(() => 1);
  const inUnits = (rows) => rows.map((row) => row.map((score, j) => score / units[j]));
  const scores = project(centered);
  if (wanted("new_scores")) answer.new_scores = inUnits(project(standardize(new_rows, divisors)));
  if (wanted("reconstruction")) {
    answer.reconstruction = scores.map((row) => {
      const back = new Float64Array(p);
      row.forEach((score, j) => add(back, score, components[j]));
      return back.map((v, j) => v * divisors[j] + mean[j]);
    });
  }
  return {
    ...answer,
    n_components: k,
    explained_variance: sums.map((sum) => sum / (n - ddof)),
    explained_variance_ratio: sums.map((sum) => sum / (total || 1)),
    singular_values: sums.map(Math.sqrt),
    components,
    scores: inUnits(scores),
  };
}

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

// y += factor * x
function add(y, factor, x) {
  for (let i = 0; i < y.length; i++) y[i] += factor * x[i];
}

// a'a / divisor
function cross(a, divisor) {
  const out = Array.from(a[0], () => new Float64Array(a[0].length));
  for (const row of a) row.forEach((value, j) => add(out[j], value, row));
  return out.map((row) => row.map((sum) => sum / divisor));
}

// Householder: a wide matrix's n rows in an orthonormal basis of n vectors, and the way back from
// that basis. This avoids the p×p covariance.
function compress(wide) {
  const reflect = (row, mirror) => add(row, -2 * dot(row, mirror), mirror);
  const mirrors = [];
  const small = wide.map((original, i) => {
    const row = original.slice();
    for (const mirror of mirrors) reflect(row, mirror);
    const v = row.slice().fill(0, 0, i);
    v[i] += (v[i] < 0 ? -1 : 1) * Math.sqrt(dot(v, v));
    const norm = Math.sqrt(dot(v, v)) || Infinity;
    mirrors.push(v.map((entry) => entry / norm));
    reflect(row, mirrors[i]);
    return row.slice(0, wide.length);
  });
  const expand = (vector) => {
    const row = new Float64Array(wide[0].length);
    row.set(vector);
    for (let i = mirrors.length - 1; i >= 0; i--) reflect(row, mirrors[i]);
    return row;
  };
  return { small, expand };
}

// Jacobi: the eigenvalues and eigenvectors of a symmetric matrix, which is overwritten.
function diagonalize(a) {
  const vectors = a.map((row, i) => row.map((_, j) => Number(i === j)));
  for (let sweep = 0, moved = true; moved; sweep++) {
    if (sweep === 100) throw Error("Jacobi's method did not converge");
    moved = false;
    for (let i = 0; i < a.length; i++) {
      for (let j = i + 1; j < a.length; j++) {
        const size = Math.sqrt(Math.abs(a[i][i])) * Math.sqrt(Math.abs(a[j][j]));
        if (Math.abs(a[i][j]) <= Number.EPSILON * size) continue;
        const theta = (a[j][j] - a[i][i]) / (2 * a[i][j]);
        const t = (theta < 0 ? -1 : 1) / (Math.abs(theta) + Math.hypot(theta, 1));
        const c = 1 / Math.hypot(t, 1);
        const rotate = (u, at, v, to) => {
          const first = u[at];
          u[at] = c * (first - t * v[to]);
          v[to] = c * (t * first + v[to]);
        };
        for (const m of [a, vectors]) for (let k = 0; k < a.length; k++) rotate(m[i], k, m[j], k);
        for (const row of a) rotate(row, i, row, j);
        a[i][j] = a[j][i] = 0;
        moved = true;
      }
    }
  }
  return vectors.map((vector, i) => ({ value: Math.max(a[i][i], 0), vector }));
}
