about: JavaScript's ml-pca
function: ml-pca.cjs:pca
npm: [ml-pca]
conventions: [constant-nan]
