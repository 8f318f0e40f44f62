about: R's princomp
function: stats.R:run_princomp
conventions: [cov-divisor-n, std-divisor-n, sdev, transposed, constant-nan]
