format: 1
entries:
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["1.9.1"]
