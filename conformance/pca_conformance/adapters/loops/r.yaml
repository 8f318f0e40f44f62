about: serves a function in an R file
toolchain: r
command: [Rscript, "{here}/../serve.R"]
dtypes: [float64, float32, int8, uint8, int16, uint16]
order: F
