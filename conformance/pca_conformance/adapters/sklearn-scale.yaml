about: scikit-learn's preprocessing.scale
function: sklearn_scale.py:standardize
modules: [sklearn]
conventions: [std-divisor-n, skips-missing]
