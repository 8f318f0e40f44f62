% A PCA to be checked: put your own in this function, then `pca-conformance run mine.yaml`.
%
% It is written in what Octave and MATLAB share, and Octave runs it. Return the quantities that you
% have and leave out the rest. Name only the options that yours honors: the cases that need another
% are then not asked. An option that a case leaves out is [].
function answer = mine(x, n_components, variance_fraction, ddof, scale, scale_ddof, whiten, ...
                       new_rows, quantities)
  x = double(x);
  new_rows = double(new_rows);
  [n, p] = size(x);
  spread = @(squares, ddof) sqrt(squares / (n - ddof)) + (squares == 0);

  % A constant column's mean is its value, so that it centers to exact zeros.
  center = mean(x, 1);
  constant = all(x == x(1, :), 1);
  center(constant) = x(1, constant);
  squares = sum((x - center) .^ 2, 1);
  answer.mean = center;
  answer.variance = squares / (n - ddof);
  answer.std = sqrt(answer.variance);
  answer.z = (x - center) ./ spread(squares, ddof);
  if ~isempty(new_rows), answer.new_z = (new_rows - center) ./ spread(squares, ddof); end
  if all(isfield(answer, quantities)), return, end

  divisors = 1;
  if scale, divisors = spread(squares, scale_ddof); end
  centered = (x - center) ./ divisors;
  if ismember('covariance', quantities), answer.covariance = centered' * centered / (n - ddof); end
  if n < p
    [vectors, singular, ~] = svd(centered', 'econ');  % Much faster than on the wide matrix.
  else
    [~, singular, vectors] = svd(centered, 'econ');
  end
  singular = diag(singular)';
  ratios = singular .^ 2 / (sum(singular .^ 2) + ~any(singular));
  k = min(n - 1, p);
  if ~isempty(n_components), k = n_components; end
  if ~isempty(variance_fraction), k = min(k, sum(cumsum(ratios) < variance_fraction) + 1); end

  components = vectors(:, 1:k)';
  scores = centered * components';
  units = 1;
  if whiten, units = spread(singular(1:k) .^ 2, ddof); end
  if ~isempty(new_rows)
    answer.new_scores = ((new_rows - center) ./ divisors) * components' ./ units;
  end
  answer.n_components = k;
  answer.explained_variance = singular(1:k) .^ 2 / (n - ddof);
  answer.explained_variance_ratio = ratios(1:k);
  answer.singular_values = singular(1:k);
  answer.components = components;
  answer.scores = scores ./ units;
  answer.reconstruction = (scores * components) .* divisors + center;
end
