# MASS::lda. Its scaling is p x k, and its svd holds the roots of the F statistics.

library_versions <- list(MASS = packageDescription("MASS")$Version)

run_lda <- function(x, labels, new_rows = NULL) {
  fit <- MASS::lda(x, factor(labels))
  list(
    components = fit$scaling,
    singular_values = fit$svd,
    explained_variance_ratio = fit$svd^2 / sum(fit$svd^2),
    scores = predict(fit, x)$x,
    new_scores = if (!is.null(new_rows)) predict(fit, new_rows)$x
  )
}
