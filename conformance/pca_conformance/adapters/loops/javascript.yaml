about: serves a function in a JavaScript file
toolchain: node
command: [node, "{here}/../serve.js"]
dtypes: [float64, float32, int8, int16, int32, int64, uint8, uint16, uint32, uint64]
order: any
