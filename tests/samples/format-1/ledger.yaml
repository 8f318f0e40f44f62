format: 1
entries:
  - implementation: sklearn
    fixture: offset-1e9
    causes: [cancellation]
    reason: The default solver squares tall data before it centers it.
    versions: ["1.5.2"]
  - fixture: [units-1e160, units-1e-160]
    case: moments
    reason: Our data is never in such units.
