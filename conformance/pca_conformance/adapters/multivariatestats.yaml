about: Julia's MultivariateStats.jl, and ZScoreTransform from StatsBase.jl
function: multivariatestats.jl:pca
julia_packages: [MultivariateStats, StatsBase]
conventions: [transposed, constant-nan]
