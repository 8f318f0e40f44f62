"""Who answers: functions, estimator classes and programs in any language."""

from pca_conformance.implementations.catalog import Entry, catalogue, setup
from pca_conformance.implementations.inprocess import InProcess
from pca_conformance.implementations.manifest import Manifest
from pca_conformance.implementations.resolving import defaults, resolve

__all__ = ["Entry", "InProcess", "Manifest", "catalogue", "defaults", "resolve", "setup"]
