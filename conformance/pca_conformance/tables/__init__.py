"""The one reader of data and results, as people have them."""

from pca_conformance.tables.data import read_data
from pca_conformance.tables.figures import read_figures
from pca_conformance.tables.precision import parse_figures

__all__ = ["parse_figures", "read_data", "read_figures"]
