# MultivariateStats' PCA and StatsBase's ZScoreTransform. Both take observations in columns.
using MultivariateStats, StatsBase

const library_versions = (
    MultivariateStats=pkgversion(MultivariateStats), StatsBase=pkgversion(StatsBase),
)
const MOMENTS = ("mean", "variance", "std", "z", "new_z")

function pca(rows; quantities, n_components, variance_fraction, scale, new_rows)
    X = permutedims(rows)
    Y = isnothing(new_rows) ? nothing : permutedims(new_rows)
    answer = Dict{String,Any}()

    if scale || any(in(MOMENTS), quantities)
        scaler = fit(ZScoreTransform, X; dims=2)
        answer["mean"], answer["std"] = scaler.mean, scaler.scale
        if scale || "z" in quantities || "new_z" in quantities
            # transform writes into an array of its input's type, so integers need float().
            Z = StatsBase.transform(scaler, float(X))
            new_Z = isnothing(Y) ? nothing : StatsBase.transform(scaler, float(Y))
            answer["z"] = Z'
            isnothing(Y) || (answer["new_z"] = new_Z')
            scale && ((X, Y) = (Z, new_Z))
        end
    end
    all(in((MOMENTS..., "covariance")), quantities) && return answer

    # pratio is 0.99 unless it is given, and would then keep fewer components than maxoutdim.
    maxoutdim, pratio = something(n_components, size(X, 1)), something(variance_fraction, 1.0)
    model = fit(PCA, X; maxoutdim, pratio)
    scores = predict(model, X)
    answer["n_components"] = size(model, 2)
    answer["explained_variance"] = principalvars(model)
    answer["explained_variance_ratio"] = principalvars(model) ./ var(model)
    answer["components"] = projection(model)
    answer["scores"] = scores'
    isnothing(Y) || (answer["new_scores"] = predict(model, Y)')
    if "reconstruction" in quantities
        restored = reconstruct(model, scores)
        answer["reconstruction"] = (scale ? StatsBase.reconstruct(scaler, restored) : restored)'
    end
    return answer
end
