format: 1
entries:
  - fixture: [slow-decay-wide]
    causes: [approximate]
    reason: >-
      pca_lowrank is more than 10% low where the spectrum decays slowly. Raise q or niter, or
      use torch.linalg.svd.
    versions: ["2.13.0+cpu"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["2.13.0+cpu"]
