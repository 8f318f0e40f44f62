format: 1
entries:
  - fixture: [constant-five, constant-tenth]
    causes: [constant-noise]
    reason: >-
      The rounding error of a constant column, even of 5s, can be standardized to ±1, which adds a
      component of variance 1. Drop constant columns first.
    versions: ["2.13"]
  - fixture: [constant-all]
    causes: [error]
    reason: >-
      reconst divides by each component's standard deviation, and gives NaN if that is 0. Keep no
      more components than the rank.
    versions: ["2.13"]
  - fixture: [null-components, generated-34x31]
    causes: [null-component, unexplained]
    reason: >-
      A component whose singular value is below 1e-15 is multiplied by it, so a null component has
      a length near 0, not 1. Keep no more components than the rank.
    versions: ["2.13"]
  - fixture: [units-1e-100, units-1e-15, units-1e-160, units-mixed-extreme]
    causes: [epsilon]
    reason: >-
      A component whose singular value is below 1e-15 is multiplied by it, and a column whose std
      is below 1e-16 is not standardized. Rescale data in such small units first.
    versions: ["2.13"]
  - fixture: [units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["2.13"]
  - fixture: [generated-8x4, generated-34x31, generated-8193x2]
    causes: [constant-one, unexplained, error]
    reason: >-
      For a constant column, call$ecart.type is 1 or a rounding error, not 0, and reconst can give
      NaN. Drop constant columns first.
    versions: ["2.13"]
