format: 1
entries:
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["4.6.1"]
  - fixture: [generated-34x31]
    causes: [constant-noise]
    reason: >-
      With cor = TRUE, the rounding error of a constant column can be standardized, which adds a
      component. Drop constant columns first.
    versions: ["4.6.1"]
