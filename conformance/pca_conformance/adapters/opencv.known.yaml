format: 1
entries:
  - fixture:
      [new-rows, constant-tenth, offset-1e12, offset-1e3, offset-1e6,
      offset-1e9, tall, two-valued, nist-mavro, nist-michelso, nist-numacc1, nist-numacc2,
      nist-numacc3, nist-numacc4, faces-109x40000]
    causes: [cancellation]
    reason: >-
      meanStdDev sums squares before removing the mean, and loses digits as the offset grows:
      all of them from about 1e7. Center first.
    versions: ["5.1.0"]
  - fixture: [retained-fraction, flat-spectrum, lfw]
    causes: [count]
    reason: >-
      retainedVariance keeps one component too few, and never fewer than two. Count
      the components yourself.
    versions: ["5.1.0"]
  - fixture: [null-component-wide]
    causes: [null-component]
    reason: >-
      On wide data, a component past the rank is normalized rounding error, and its scores are
      large. Keep no more than the rank.
    versions: ["5.1.0"]
  - fixture: [units-1e-100, units-1e-15, units-1e-8]
    causes: [epsilon]
    reason: >-
      The eigensolver stops at a fixed threshold, so data in units of 1e-8 or less is not
      decomposed at all. Rescale it first.
    versions: ["5.1.0"]
  - fixture: [million-rows-float32]
    causes: [cancellation, float32-sum]
    reason: >-
      meanStdDev sums squares before removing the mean, and the PCA sums its mean in float32.
      Convert to float64, and center first.
    versions: ["5.1.0"]
  - fixture: [units-1e-160]
    causes: [epsilon, range]
    reason: >-
      Squares underflow, and the eigensolver stops at a fixed threshold. Rescale such data first.
    versions: ["5.1.0"]
  - fixture: [units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["5.1.0"]
  - fixture: [generated-7x7, generated-68x65]
    causes: [approximate, unexplained]
    reason: >-
      The eigensolver stops at a fixed threshold, so data in units of 1e-4 loses digits, and in
      float32 all of them. Rescale it first.
    versions: ["5.1.0"]
  - fixture: [generated-15x1, generated-33x1, generated-127x1, generated-257x1,
      generated-512x1, generated-2049x1]
    causes: [error]
    reason: >-
      retainedVariance keeps at least two components, and so fails an assertion on one column.
    versions: ["5.1.0"]
