about: scikit-learn's StandardScaler and PCA
function: sklearn.py:pca
modules: [sklearn]
conventions: [std-divisor-n, fraction-strict, skips-missing]
