"""The methods that can be checked. Each has a folder, whose `method.py` defines `METHOD`."""

from importlib import import_module

from pca_conformance.core.documents import suggestion
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import Method

METHODS = ("pca", "lda", "kernel-pca", "gda")


def find_method(name: str) -> Method:
    folder = str(name).replace("-", "_")
    if folder.replace("_", "-") not in METHODS:
        raise InputError(f"unknown method {name!r}{suggestion(str(name), list(METHODS))}")
    method: Method = import_module(f"{__name__}.{folder}.method").METHOD
    return method
