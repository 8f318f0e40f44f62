"""Check, compare and explain PCA and z-normalization across languages."""
