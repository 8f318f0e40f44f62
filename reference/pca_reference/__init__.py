"""This package computes z-scores, PCA, kernel PCA, LDA and GDA with NumPy alone."""

from pca_reference.discriminant import LDA, lda
from pca_reference.fast.merging import Summary
from pca_reference.kernels import KernelModel, gda, kernel_pca
from pca_reference.model import PCA, Moments, moments, noise_level, pca, standardize, summarize, svd

__all__ = [
    "LDA",
    "PCA",
    "KernelModel",
    "Moments",
    "Summary",
    "gda",
    "kernel_pca",
    "lda",
    "moments",
    "noise_level",
    "pca",
    "standardize",
    "summarize",
    "svd",
]
