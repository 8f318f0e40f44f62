about: Kernel PCA by Julia's LinearAlgebra
method: kernel-pca
function: reductions.jl:kernel_pca
