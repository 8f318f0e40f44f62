about: faiss's PCAMatrix
function: faiss.py:pca
modules: [faiss]
extra: faiss
conventions: [cov-divisor-1, float32]
