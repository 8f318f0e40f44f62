about: R's kernlab::kpca
method: kernel-pca
function: kernlab.R:run_kpca
conda: [r-kernlab]
conventions: [cov-divisor-n, scores-root-n]
