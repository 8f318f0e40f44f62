about: scikit-learn's LinearDiscriminantAnalysis
method: lda
function: sklearn_lda.py:svd
modules: [sklearn]
conventions: [pooled-divisor-n, transposed]
