# kernlab::kpca. The sigma of its rbfdot multiplies the squared distance, as gamma does.

library_versions <- list(kernlab = packageDescription("kernlab")$Version)

run_kpca <- function(x, n_components, kernel, gamma, degree, coef0, new_rows = NULL) {
  dot <- switch(kernel,
    linear = kernlab::vanilladot(),
    rbf = kernlab::rbfdot(sigma = gamma),
    poly = kernlab::polydot(degree = degree, scale = gamma, offset = coef0)
  )
  fit <- kernlab::kpca(x, kernel = dot, features = n_components)
  list(
    explained_variance = kernlab::eig(fit),
    scores = kernlab::rotated(fit),
    new_scores = if (!is.null(new_rows)) kernlab::predict(fit, new_rows)
  )
}
