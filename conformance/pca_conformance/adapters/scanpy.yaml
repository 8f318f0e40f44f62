about: Scanpy's pp.scale and pp.pca
function: scanpy.py:pca
modules: [scanpy]
extra: scanpy
conventions: [transposed, "float32:scores"]
