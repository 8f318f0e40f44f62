about: scikit-learn's IncrementalPCA
function: incremental_pca.py:pca
modules: [sklearn]
conventions: [std-divisor-n]
