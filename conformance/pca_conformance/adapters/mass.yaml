about: R's MASS::lda
method: lda
function: mass.R:run_lda
conda: [r-kernlab, r-mass]
conventions: [transposed]
