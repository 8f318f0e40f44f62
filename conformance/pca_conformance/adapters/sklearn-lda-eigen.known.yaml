format: 1
entries:
  - fixture: [collinear]
    causes: [error]
    reason: >-
      This solver needs a pooled covariance that is not singular, and raises LinAlgError for
      collinear columns. Use the solver svd.
    versions: ["1.9.1"]
