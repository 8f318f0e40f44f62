about: R's MASS::lda
method: lda
function: mass.R:run_lda
conventions: [transposed]
