format: 1
entries:
  - fixture: [offset-1e6]
    causes: [cancellation]
    reason: >-
      The kernel is computed from products of rows that are not centered, so it loses digits as the
      offset grows. Center the data first: the linear and the RBF kernel do not depend on it.
    versions: ["0.9-33"]
