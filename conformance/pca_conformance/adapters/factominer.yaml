about: R's FactoMineR::PCA
function: factominer.R:run_pca
conda: [r-factominer]
conventions: [cov-divisor-n, std-divisor-n, transposed, percent, fills-missing]
