about: scikit-learn's KernelPCA
method: kernel-pca
function: sklearn_kernel_pca.py:kernel_pca
modules: [sklearn]
conventions: [cov-divisor-1]
