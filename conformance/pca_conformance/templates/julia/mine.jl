# A PCA to be checked: put your own in pca(), then `pca-conformance run mine.yaml`.
#
# Return the quantities that you have and leave out the rest. Name only the options that yours
# honors: the cases that need another are then not asked.
using LinearAlgebra, Statistics

function pca(data; n_components=nothing, variance_fraction=nothing, ddof=1, scale=false,
             scale_ddof=1, whiten=false, new_rows=nothing, quantities)
    x = Matrix{Float64}(data)
    n, p = size(x)
    spread(squares, ddof) = squares == 0 ? 1.0 : sqrt(squares / (n - ddof))

    # A constant column's mean is its value, so that it centers to exact zeros.
    center = [minimum(c) == maximum(c) ? c[1] : mean(c) for c in eachcol(x)]'
    squares = sum(abs2, x .- center; dims=1)
    standardize(rows, by) = (rows .- center) ./ by
    answer = Dict{String,Any}(
        "mean" => center,
        "variance" => squares / (n - ddof),
        "std" => sqrt.(squares / (n - ddof)),
        "z" => standardize(x, spread.(squares, ddof)),
    )
    isnothing(new_rows) || (answer["new_z"] = standardize(new_rows, spread.(squares, ddof)))
    string.(quantities) ⊆ keys(answer) && return answer

    divisors = scale ? spread.(squares, scale_ddof) : ones(1, p)
    centered = standardize(x, divisors)
    "covariance" in string.(quantities) && (answer["covariance"] = centered'centered / (n - ddof))
    factors = svd(centered)
    sums = factors.S .^ 2
    ratios = iszero(sums) ? sums : sums / sum(sums)
    k = something(n_components, min(n - 1, p))
    isnothing(variance_fraction) || (k = min(k, count(<(variance_fraction), cumsum(ratios)) + 1))

    components = factors.Vt[1:k, :]
    scores = centered * components'
    units = (whiten ? spread.(sums[1:k], ddof) : ones(k))'
    if !isnothing(new_rows)
        answer["new_scores"] = standardize(new_rows, divisors) * components' ./ units
    end
    answer["n_components"] = k
    answer["explained_variance"] = sums[1:k] / (n - ddof)
    answer["explained_variance_ratio"] = ratios[1:k]
    answer["singular_values"] = factors.S[1:k]
    answer["components"] = components
    answer["scores"] = scores ./ units
    answer["reconstruction"] = scores * components .* divisors .+ center
    return answer
end
