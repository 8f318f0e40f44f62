# R's own functions, with their defaults. sdev holds square roots, and the loadings are p x k.

MOMENTS <- c("mean", "variance", "std", "z", "new_z")

run_prcomp <- function(x, quantities, n_components = NULL, scale = FALSE, new_rows = NULL) {
  if (all(quantities %in% MOMENTS)) return(list(unsupported = "for moments alone, run r-scale"))
  fit <- prcomp(x, scale. = scale, rank. = n_components)
  list(
    mean = fit$center,
    std = if (scale) fit$scale,
    explained_variance = fit$sdev,
    components = fit$rotation,
    scores = fit$x,
    new_scores = if (!is.null(new_rows)) predict(fit, new_rows)
  )
}

run_princomp <- function(x, quantities, scale = FALSE, new_rows = NULL) {
  if (all(quantities %in% MOMENTS)) return(list(unsupported = "for moments alone, run r-scale"))
  if (nrow(x) < ncol(x)) return(list(unsupported = "princomp needs as many rows as columns"))
  fit <- princomp(x, cor = scale)
  list(
    mean = fit$center,
    std = if (scale) fit$scale,
    explained_variance = fit$sdev,
    components = fit$loadings,
    scores = fit$scores,
    new_scores = if (!is.null(new_rows)) predict(fit, new_rows)
  )
}

run_scale <- function(x, new_rows = NULL) {
  z <- scale(x)
  center <- attr(z, "scaled:center")
  std <- attr(z, "scaled:scale")
  list(mean = center, std = std, z = z, new_z = if (!is.null(new_rows)) scale(new_rows, center, std))
}
