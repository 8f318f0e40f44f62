format: 1
entries:
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["1.9.1"]
  - fixture: [generated-50x3]
    causes: [approximate]
    reason: >-
      It drops components after each batch, and an eigenvalue can then be more than 10% low. Keep
      more components than you need.
    versions: ["1.9.1"]
