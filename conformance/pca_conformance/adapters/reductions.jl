# LDA and kernel PCA as a user of Julia's Statistics and LinearAlgebra writes them.

using LinearAlgebra
using Statistics

function lda(X::Matrix{Float64}; labels, n_components, new_rows)
    classes, μ = unique(labels), mean(X; dims=1)
    means = Dict(class => mean(X[labels .== class, :]; dims=1) for class in classes)
    M = reduce(vcat, (means[class] for class in labels))
    W, B = Symmetric((X - M)' * (X - M)), Symmetric((M .- μ)' * (M .- μ))
    if rank(cor(X - M)) < size(X, 2)
        return (; unsupported="eigen(B, W) needs a W that is not singular")
    end
    λ, V = eigen(B, W; sortby=-)
    V = V[:, 1:n_components] * sqrt(size(X, 1) - length(classes))
    new_scores = isnothing(new_rows) ? nothing : (new_rows .- μ) * V
    return (; explained_variance=λ[1:n_components], components=V, scores=(X .- μ) * V, new_scores)
end

function kernel_pca(X::Matrix{Float64}; n_components, kernel, gamma, degree, coef0, new_rows)
    μ = vec(mean(X; dims=1))
    k = if kernel == "rbf"
        (a, b) -> exp(-gamma * sum(abs2, a - b))
    elseif kernel == "poly"
        (a, b) -> (gamma * dot(a, b) + coef0)^degree
    else
        (a, b) -> dot(a - μ, b - μ)
    end
    matrix(Y) = [k(a, b) for a in eachrow(Y), b in eachrow(X)]
    K = matrix(X)
    centered(L) = L .- mean(K; dims=1) .- mean(L; dims=2) .+ mean(K)
    λ, U = eigen(Symmetric(centered(K)); sortby=-)
    λ, U = max.(λ[1:n_components], 0), U[:, 1:n_components]
    new_scores = isnothing(new_rows) ? nothing : centered(matrix(new_rows)) * U ./ sqrt.(λ')
    return (; explained_variance=λ / (size(X, 1) - 1), scores=U .* sqrt.(λ'), new_scores)
end
