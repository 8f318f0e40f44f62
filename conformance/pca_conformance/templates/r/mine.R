# A PCA to be checked: put your own in pca(), then `pca-conformance run mine.yaml`.
#
# Return the quantities that you have and leave out the rest. Name only the options that yours
# honors: the cases that need another are then not asked.
pca <- function(x, n_components = NULL, variance_fraction = NULL, ddof = 1, scale = FALSE,
                scale_ddof = 1, whiten = FALSE, new_rows = NULL, quantities) {
  n <- nrow(x)
  spread <- function(squares, ddof) ifelse(squares == 0, 1, sqrt(squares / (n - ddof)))

  # A constant column's mean is its value, so that it centers to exact zeros.
  center <- ifelse(rowSums(t(x) != x[1, ]) == 0, as.double(x[1, ]), colMeans(x))
  standardize <- function(rows, by) t((t(rows) - center) / by)
  squares <- colSums(standardize(x, 1)^2)
  answer <- list(mean = center, variance = squares / (n - ddof), std = sqrt(squares / (n - ddof)))
  answer$z <- standardize(x, spread(squares, ddof))
  if (!is.null(new_rows)) answer$new_z <- standardize(new_rows, spread(squares, ddof))
  if (all(quantities %in% names(answer))) return(answer)

  divisors <- if (scale) spread(squares, scale_ddof) else 1
  centered <- standardize(x, divisors)
  if ("covariance" %in% quantities) answer$covariance <- crossprod(centered) / (n - ddof)
  factors <- svd(centered, nu = 0)
  sums <- factors$d^2
  ratios <- if (sum(sums) > 0) sums / sum(sums) else sums
  k <- if (is.null(n_components)) min(n - 1, ncol(x)) else n_components
  if (!is.null(variance_fraction)) k <- min(k, sum(cumsum(ratios) < variance_fraction) + 1)

  components <- t(factors$v[, 1:k, drop = FALSE])
  scores <- tcrossprod(centered, components)
  units <- if (whiten) spread(sums[1:k], ddof) else 1
  if (!is.null(new_rows)) {
    answer$new_scores <- t(t(tcrossprod(standardize(new_rows, divisors), components)) / units)
  }
  c(answer, list(
    n_components = k,
    explained_variance = sums[1:k] / (n - ddof),
    explained_variance_ratio = ratios[1:k],
    singular_values = factors$d[1:k],
    components = components,
    scores = t(t(scores) / units),
    reconstruction = t(t(scores %*% components) * divisors + center)
  ))
}
