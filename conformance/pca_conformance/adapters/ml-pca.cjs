// ml-pca, with its defaults.
const { PCA } = require("ml-pca");

const MOMENTS = ["mean", "variance", "std", "z", "new_z"];

exports.versions = { "ml-pca": require("ml-pca/package.json").version };

exports.pca = (x, { n_components, scale, new_rows, quantities }) => {
  if (quantities.every((name) => MOMENTS.includes(name))) {
    return { unsupported: "ml-pca has moments only as part of a PCA" };
  }
  const model = new PCA(x, { scale });
  const { means, stdevs } = model.toJSON();
  const loadings = model.getLoadings();
  const scores = model.predict(x, { nComponents: n_components });
  // invert() takes the scores of all the components, or none.
  const invertible = scores.columns === loadings.rows && quantities.includes("reconstruction");
  return {
    mean: means,
    std: stdevs,
    explained_variance: model.getEigenvalues(),
    explained_variance_ratio: model.getExplainedVariance(),
    components: loadings.to2DArray(),
    scores: scores.to2DArray(),
    new_scores: new_rows && model.predict(new_rows, { nComponents: n_components }).to2DArray(),
    reconstruction: invertible ? model.invert(scores).to2DArray() : null,
  };
};
