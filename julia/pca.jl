const Fields = Dict{String,Any}
const MOMENTS = ("mean", "variance", "std", "z", "new_z")
const DECOMPOSITION = (
    "n_components", "explained_variance", "explained_variance_ratio", "singular_values",
    "components", "scores", "new_scores", "reconstruction",
)

"The quantities wanted, as a Julia user would compute them. Rows are observations."
function pca(X::Matrix, new_rows, options::Fields, wanted::Vector{String})
    ddof::Int, scale_ddof::Int, scale::Bool = options["ddof"], options["scale_ddof"], options["scale"]
    if ddof > 1 || (scale && scale_ddof > 1)
        return Fields("unsupported" => "`corrected` gives the divisors n and n−1 only")
    end
    corrected = ddof == 1
    result = Fields()

    μ = result["mean"] = mean(X; dims=1)
    "variance" in wanted && (result["variance"] = var(X; dims=1, corrected))
    if any(in(wanted), ("std", "z", "new_z"))
        σ = result["std"] = std(X; dims=1, corrected)
        "z" in wanted && (result["z"] = (X .- μ) ./ σ)
        isnothing(new_rows) || (result["new_z"] = (new_rows .- μ) ./ σ)
    end
    all(in(MOMENTS), wanted) && return result

    σ = scale ? std(X; dims=1, corrected=scale_ddof == 1) : one.(μ)
    Y = (X .- μ) ./ σ
    "covariance" in wanted && (result["covariance"] = cov(scale ? Y : X; corrected))
    any(in(wanted), DECOMPOSITION) || return result

    n, p = size(X)
    if n > p
        E = eigen(Symmetric(cov(scale ? Y : X; corrected)))
        λ, V = max.(reverse(E.values), 0), reverse(E.vectors; dims=2)
        s = sqrt.(λ .* (n - ddof))
    else
        F = svd(permutedims(Y))  # LAPACK is several times as fast on a tall matrix
        s, V = F.S, F.U
        λ = s .^ 2 ./ (n - ddof)
    end
    ratio = λ ./ sum(λ)
    k::Int = get(options, "n_components", min(n - 1, p))
    if haskey(options, "variance_fraction")
        fraction::Float64 = options["variance_fraction"]
        k = min(k, something(findfirst(>=(fraction), cumsum(ratio)), k))
    end
    W = V[:, 1:k]
    spread = permutedims(options["whiten"]::Bool ? sqrt.(λ[1:k]) : one.(λ[1:k]))

    result["n_components"] = k
    result["explained_variance"] = λ[1:k]
    result["explained_variance_ratio"] = ratio[1:k]
    result["singular_values"] = s[1:k]
    "components" in wanted && (result["components"] = permutedims(W))
    isnothing(new_rows) || (result["new_scores"] = ((new_rows .- μ) ./ σ) * W ./ spread)
    if "scores" in wanted || "reconstruction" in wanted
        scores = result["scores"] = Y * W ./ spread
        "reconstruction" in wanted && (result["reconstruction"] = ((scores .* spread) * W') .* σ .+ μ)
    end
    return result
end
