about: LDA by Julia's LinearAlgebra
method: lda
function: reductions.jl:lda
conventions: [transposed]
