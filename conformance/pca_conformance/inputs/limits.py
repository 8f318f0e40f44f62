"""These limit how much is read. The size of a matrix counts eight bytes a cell."""

from math import prod

from pca_conformance.core.errors import InputError

MB = 2**20
STREAM_BYTES = 256 * MB
"""A tall matrix larger than this is read in blocks."""
STREAM_COLUMNS = 2000
"""A stream's partial results are p×p: 32 MB each at this width."""
BLOCK_BYTES = 16 * MB
MEMORY_BYTES = 2048 * MB
TEXT_BYTES = 256 * MB
WORKBOOK_CELLS = 10_000_000
CONSOLE_BYTES = 2 * MB
"""Larger text is read as one plain table, and not as console output."""
BATCH_CHARACTERS = MB // 4
"""This much of a text is parsed at a time."""


def is_streamed(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[1] <= STREAM_COLUMNS and 8 * prod(shape) > STREAM_BYTES


def check_fits(name: str, shape: tuple[int, ...]) -> None:
    """Refuse a matrix that is too large to hold, before it is read."""
    if 8 * prod(shape) > MEMORY_BYTES:
        raise InputError(
            f"{name}: {'×'.join(map(str, shape))} is past the limit of {MEMORY_BYTES // MB} MB in "
            f"memory, as float64. Larger data must be a .npy, Parquet or Zarr matrix of at most "
            f"{STREAM_COLUMNS} columns"
        )
