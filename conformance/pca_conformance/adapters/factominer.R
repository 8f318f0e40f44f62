# FactoMineR's PCA. It standardizes unless it is told not to, so scale.unit is always given.

if (!requireNamespace("FactoMineR", quietly = TRUE)) {
  stop('it needs the R package FactoMineR; run install.packages("FactoMineR") in this R')
}
library_versions <- list(FactoMineR = packageDescription("FactoMineR")$Version)

MOMENTS <- c("mean", "variance", "std", "z", "new_z")

run_pca <- function(x, quantities, n_components = min(dim(x)), scale = FALSE, new_rows = NULL) {
  if (all(quantities %in% MOMENTS)) {
    return(list(unsupported = "FactoMineR has moments only as part of a PCA"))
  }
  # predict finds the variables by their names, which a data frame has.
  fit <- FactoMineR::PCA(as.data.frame(x), scale.unit = scale, ncp = n_components, graph = FALSE)
  list(
    mean = fit$call$centre,
    std = if (scale) fit$call$ecart.type,
    explained_variance = fit$eig[, "eigenvalue"],
    explained_variance_ratio = fit$eig[, "percentage of variance"],
    components = fit$svd$V,
    scores = fit$ind$coord,
    new_scores = if (!is.null(new_rows)) predict(fit, as.data.frame(new_rows))$coord,
    reconstruction = if ("reconstruction" %in% quantities) FactoMineR::reconst(fit)
  )
}
