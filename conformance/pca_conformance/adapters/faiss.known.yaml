format: 1
entries:
  - fixture:
      [five-by-three, retained-fraction, wide, square, two-rows, constant-all, constant-five,
      slow-decay, slow-decay-wide, ties, ties-all, ties-near-1e-12, ties-near-1e-6,
      images-column-major, images-row-major]
    causes: [inverse-mean, unexplained]
    reason: >-
      With fewer components than columns, reverse_transform restores only the part of the mean
      that lies along them. Compute scores @ components + mean yourself.
    versions: ["1.16.1"]
  - fixture: [million-rows-float32, offset-1e3, offset-1e6, tall]
    causes: [cancellation]
    reason: >-
      Squares are summed in float32 before the mean is removed, so eigenvalues are wrong or
      negative from an offset of about 1e3. Center first.
    versions: ["1.16.1"]
  - fixture: [million-rows, million-rows-repeated, two-valued]
    reason: >-
      train uses a sample of 1,000 rows for each column, and its eigenvalues are the sums of
      squares of that sample. Raise max_points_per_d.
    versions: ["1.16.1"]
  - fixture: [null-component-wide]
    reason: >-
      On wide data, a component past the rank is normalized rounding error, and its scores are
      large. reverse_transform also loses part of the mean. Keep no more than the rank.
    versions: ["1.16.1"]
  - fixture: generated-*
    causes: [unexplained, null-component]
    reason: >-
      train samples 1,000 rows for each column, reverse_transform loses part of the mean, and
      squares are summed in float32. On generated data, these often show without a named cause.
    versions: ["1.16.1"]
