format: 1
entries:
  - fixture:
      [wide, offset-1e3, offset-1e6, tall, two-valued, faces-109x40000, nist-mavro, nist-michelso,
      nist-numacc1, nist-numacc2, nist-numacc3, nist-numacc4, offset-1e9, offset-1e12]
    causes: [cancellation]
    reason: >-
      pp.scale sums squares before removing the mean, and loses digits as the offset grows: all of
      them at 1e9. Center first.
    versions: ["1.11.5"]
  - fixture: [constant-all, constant-five, constant-tenth]
    reason: >-
      For a constant column, pp.scale stores a std of 1, or the root of a rounding error such as
      1e-8. If every column is constant, pp.pca raises ArpackError. Drop constant columns first.
    versions: ["1.11.5"]
  - fixture: [million-rows-float32]
    causes: [float32-sum]
    reason: >-
      pp.pca sums tall float32 data in float32: for a million values near 10,000, an eigenvalue of
      1 comes out as 34,194. Convert to float64 first.
    versions: ["1.11.5"]
  - fixture: [generated-300x257]
    causes: [constant-nan, error]
    reason: >-
      pp.scale can give a constant column a negative variance, and so NaN. Drop constant columns
      first.
    versions: ["1.11.5"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["1.11.5"]
