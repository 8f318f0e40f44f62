format: 1
entries:
  - fixture: [constant-tenth]
    causes: [constant-noise]
    reason: >-
      ZScoreTransform standardizes a constant column such as 0.1 to about ±1, not 0. Drop constant
      columns first.
    versions: ["0.10.5"]
  - fixture: [million-rows-float32]
    causes: [float32-sum]
    reason: >-
      Float32 observations in columns are summed one by one: the mean of a million values near
      10,000 comes out as 10,131. Convert to Float64 first.
    versions: ["0.10.5"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["0.10.5"]
