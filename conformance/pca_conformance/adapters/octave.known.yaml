format: 1
entries:
  - fixture: [constant-tenth]
    causes: [constant-noise]
    reason: >-
      A constant column such as 0.1 is standardized to about ±1, not 0. Drop constant columns
      first.
    versions: ["7.3.0"]
  - fixture: [missing]
    causes: [missing]
    reason: >-
      pca takes the mean before it drops the rows with NaN, so the result is the PCA of no data.
      Drop those rows first.
    versions: ["7.3.0"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["7.3.0"]
  - fixture: [million-rows-float32]
    causes: [float32-sum]
    reason: >-
      Tall single-precision data is summed in single precision, and most digits of the mean are
      lost. Convert to double first.
    versions: ["7.3.0"]
  - fixture: [constant-all]
    causes: [constant-nan]
    reason: pca stops with an index error when every column is constant.
    versions: ["7.3.0"]
  - fixture: [generated-138x129, generated-5x31, generated-5x50, generated-4x255]
    causes: [error]
    reason: >-
      pca stops with an index error if NumComponents is above the rank that it finds, and with an
      error in chol on some data with more columns than rows.
    versions: ["7.3.0"]
