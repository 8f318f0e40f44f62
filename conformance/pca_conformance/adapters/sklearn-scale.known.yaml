format: 1
entries:
  - fixture: [units-1e-100, units-1e-15, units-1e-160, units-mixed-extreme]
    causes: [epsilon]
    reason: >-
      A std below about 2e-15 is taken for zero, so data in such units is not scaled. Rescale it
      first, or use StandardScaler.
    versions: ["1.9.1"]
  - fixture: [units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["1.9.1"]
