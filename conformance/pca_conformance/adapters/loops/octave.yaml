about: serves a function in an Octave file
toolchain: octave
command: [octave-cli, --quiet, --no-history, "{here}/../serve.m"]
dtypes: [float64, float32, int8, int16, int32, int64, uint8, uint16, uint32, uint64]
order: F
