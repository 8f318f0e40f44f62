about: R's scale
function: stats.R:run_scale
conventions: [constant-nan, skips-missing]
