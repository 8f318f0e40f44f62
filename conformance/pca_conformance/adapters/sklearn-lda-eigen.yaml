about: scikit-learn's LinearDiscriminantAnalysis, with the solver eigen
method: lda
function: sklearn_lda.py:eigen
modules: [sklearn]
conventions: [pooled-divisor-n, transposed, uncentered-scores]
