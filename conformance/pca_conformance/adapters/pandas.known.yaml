format: 1
entries:
  - fixture: [constant-tenth]
    causes: [constant-noise]
    reason: >-
      A constant column such as 0.1 is standardized to about ±1, not 0. Drop constant columns
      first.
    versions: ["3.1.2"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["3.1.2"]
