about: Octave's zscore, and pca from its statistics package
function: octave_pca.m:octave_pca
conventions: [transposed, percent]
