format: 1
entries:
  - fixture:
      [million-rows-float32, offset-1e12, offset-1e3, offset-1e6, offset-1e9, tall, two-valued]
    causes: [cancellation]
    reason: >-
      On tall data (n ≥ 10p) the default solver forms XᵀX before centering, and loses digits as
      the offset grows: all of them at 1e9. Pass svd_solver='full', or center first.
    versions: ["1.9.1"]
  - fixture: [null-component-wide, null-components]
    causes: [null-component]
    reason: >-
      With whiten=True and more components than the rank, fit_transform and transform give
      different scores. Keep no more than the rank.
    versions: ["1.9.1"]
  - fixture: [units-1e-160, units-1e160]
    causes: [range]
    reason: >-
      Squares overflow or underflow for data in units near 1e±160. Rescale such data first.
    versions: ["1.9.1"]
