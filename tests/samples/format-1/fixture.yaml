format: 1
name: cement
about: Two mixes of cement, small enough to check by hand.
source: The first two rows of Hald's data.
data: [[7, 26, 6, 60], [1, 29, 15, 52]]
cases:
  - options: {ddof: 1}
    expect: {mean: [4.0, 27.5, 10.5, 56.0], variance: {0: 18}}
  - name: population
    options: {ddof: 0}
    check: [moments]
    published: {std: [3.0, 1.5, 4.5, 4.0]}
