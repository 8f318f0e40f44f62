about: R's prcomp
function: stats.R:run_prcomp
conventions: [sdev, transposed, constant-nan]
