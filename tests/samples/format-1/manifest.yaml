format: 1
about: A port in C.
language: c
version: "2.1"
build: [cc, -O2, -o, port, port.c, -lm]
command: [./port]
mode: one-shot
keywords: [n_components, ddof]
conventions: [transposed, std-divisor-n]
