about: dask-ml's StandardScaler and PCA
function: dask_ml.py:pca
modules: [dask_ml]
extra: dask-ml
conventions: [std-divisor-n, skips-missing]
