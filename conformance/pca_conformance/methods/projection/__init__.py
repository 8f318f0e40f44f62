"""What LDA, kernel PCA and GDA share: each projects rows on the eigenvectors of some problem."""
