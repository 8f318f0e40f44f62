# Check it with: pca-conformance run mine.yaml
function: mine.R:pca
# What it does differently on purpose, such as std-divisor-n or transposed.
conventions: []
