"""A folder of images as a stack."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.errors import InputError
from pca_conformance.tables import limits
from pca_conformance.tables.libraries import reading
from pca_conformance.tables.table import Table

SUFFIXES = {
    ".bmp",
    ".gif",
    ".jpeg",
    ".jpg",
    ".pbm",
    ".pgm",
    ".png",
    ".pnm",
    ".ppm",
    ".tif",
    ".tiff",
    ".webp",
}


def _pixels(file: Path, count: int) -> tuple[NDArray[Any], bool]:
    """One image in gray, and whether it had color."""
    from PIL import Image

    with reading(str(file), "an image"), warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        with Image.open(file) as image:
            limits.check_fits(f"{file}, with the other images", (count, image.height, image.width))
            if image.mode in ("L", "F") or image.mode.startswith("I"):
                return np.asarray(image), False
            rgb = image.convert("RGB")
            return np.asarray(rgb.convert("L")), bool(np.ptp(np.asarray(rgb), axis=2).any())


def read_images(folder: Path, files: list[Path]) -> Table:
    images = [file for file in files if file.suffix.lower() in SUFFIXES]
    if not images:
        raise InputError(f"{folder}: the folder holds no images, Parquet files or Zarr array")
    first, colored = _pixels(images[0], len(images))
    stack = np.empty((len(images), *first.shape), first.dtype.newbyteorder("="))
    stack[0] = first
    for i, file in enumerate(images[1:], 1):
        pixels, color = _pixels(file, len(images))
        if (pixels.shape, pixels.dtype) != (first.shape, first.dtype):
            found, wanted = (f"{a.shape[1]}×{a.shape[0]} {a.dtype}" for a in (pixels, first))
            raise InputError(f"{file}: {found}, but {images[0]} is {wanted}; all must be alike")
        stack[i] = pixels
        colored |= color
    notices = []
    if colored:
        notices.append(f"{folder}: color is read as gray, 0.299 R + 0.587 G + 0.114 B")
    if others := [file for file in files if file.suffix.lower() not in SUFFIXES]:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        notices.append(f"{folder}: skipped {others[0].name}{more}, not being images")
    return Table(str(folder), stack, notices=tuple(notices))
