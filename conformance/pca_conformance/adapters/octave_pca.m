% Octave's zscore, and pca from its statistics package, with their defaults.
function answer = octave_pca(x, n_components, scale, quantities)
  [answer.z, answer.mean, answer.std] = zscore(x);
  if all(ismember(quantities, {'mean', 'variance', 'std', 'z', 'new_z', 'covariance'}))
    return
  end
  if ~exist('pca', 'file')
    if isempty(pkg('list', 'statistics'))
      answer.note = ['only zscore ran, since pca needs the statistics package: ', ...
                     'apt install octave-statistics, or pkg install -forge statistics in Octave'];
      return
    end
    pkg('load', 'statistics');
  end

  if n_components >= rows(x)
    answer.unsupported = 'pca gives at most n - 1 components';
    return
  end
  if scale, x = answer.z; end
  if isinteger(x)
    answer.note = 'only zscore ran, since pca takes no integers';
    return
  end
  % pca is documented to drop the rows that have NaN; zscore does not.
  if any(isnan(x(:))), answer.conventions = {'skips-missing'}; end
  options = {};
  if ~isempty(n_components), options = {'NumComponents', n_components}; end
  [coeff, score, latent, ~, explained] = pca(x, options{:});
  answer.components = coeff;
  answer.scores = score;
  answer.explained_variance = latent;
  answer.explained_variance_ratio = explained;
end
