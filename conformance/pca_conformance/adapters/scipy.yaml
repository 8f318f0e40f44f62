about: SciPy's stats.zscore, stats.zmap and linalg.svd
function: scipy.py:pca
modules: [scipy]
conventions: [std-divisor-n, constant-nan]
