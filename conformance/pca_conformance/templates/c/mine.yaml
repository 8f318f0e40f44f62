# Check it with: pca-conformance run mine.yaml
language: c
build: [cc, -O2, -o, mine, mine.c, -lm]
command: [./mine]
mode: one-shot
keywords: [n_components, variance_fraction, ddof, scale, scale_ddof, whiten, new_rows]
# What it does differently on purpose, such as std-divisor-n or transposed.
conventions: []
