"""Generalized discriminant analysis: an LDA in the feature space of a kernel."""
