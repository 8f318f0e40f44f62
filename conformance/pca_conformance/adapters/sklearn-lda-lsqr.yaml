about: scikit-learn's LinearDiscriminantAnalysis, with the solver lsqr
method: lda
function: sklearn_lda.py:lsqr
modules: [sklearn]
conventions: [pooled-divisor-n]
