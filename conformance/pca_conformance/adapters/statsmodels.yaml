about: statsmodels' PCA and DescrStatsW
function: statsmodels.py:pca
modules: [statsmodels]
extra: statsmodels
conventions:
  [standardized, std-divisor-n, cov-divisor-1, unit-scores, cumulative, transposed, constant-nan]
