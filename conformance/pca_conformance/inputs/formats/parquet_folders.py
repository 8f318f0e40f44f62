"""Reads a folder of Parquet files, with the columns that the names of its subfolders hold."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.formats.folders import visible_files
from pca_conformance.inputs.formats.parquet import Parquet
from pca_conformance.inputs.messages import first_and_count
from pca_conformance.inputs.stores import Part

SUFFIXES = (".parquet", ".pq")
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _natural(file: Path) -> list[str]:
    """Dask writes part.2 before part.10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in file.parts]


def _is_part(file: Path) -> bool:
    """As in Spark, a name that starts with `_` is not data, unless it names a partition."""
    private = any(name.startswith("_") and "=" not in name for name in file.parts)
    return file.suffix.lower() in SUFFIXES and not private


def _keys(part: Path) -> dict[str, str]:
    pairs = (folder.split("=", 1) for folder in part.parent.parts if "=" in folder)
    return {unquote(key): unquote(value) for key, value in pairs}


def _partitions(name: str, parts: list[Path]) -> dict[str, Any]:
    """Returns the value in each part of every key in folder names such as `year=2024`."""
    import pyarrow as pa

    found = list(map(_keys, parts))
    for part, keys in zip(parts, found, strict=True):
        if keys.keys() != found[0].keys():
            raise InputError(f"{name}: {part} and {parts[0]} are partitioned by different columns")
    columns = {}
    for key in found[0]:
        texts = pa.array([None if keys[key] == _HIVE_NULL else keys[key] for keys in found])
        try:
            columns[key] = texts.cast("float64")
        except pa.ArrowInvalid:
            columns[key] = texts
    return columns


def has_parts(folder: Path) -> bool:
    return any(_is_part(file.relative_to(folder)) for file in visible_files(folder))


def read_folder(folder: Path) -> list[Part]:
    """Returns the one table that the Parquet files of the folder make up."""
    relative = [file.relative_to(folder) for file in visible_files(folder)]
    parts = sorted(filter(_is_part, relative), key=_natural)
    for log, product in _LOGS.items():
        if any(folder.glob(log)):
            raise InputError(
                f"{folder}: this {product} table may keep deleted rows in its Parquet files; "
                "write its current rows as plain Parquet"
            )
    notices = []
    skipped = [
        str(file)
        for file in relative
        if not _is_part(file) and (file.suffix.lower() in SUFFIXES or file.parts[0][0] != "_")
    ]
    if skipped:
        notices.append(
            f"{folder}: skipped {first_and_count(skipped)}, which the table does not use"
        )
    paths = tuple(folder.resolve() / part for part in parts)
    store = Parquet(str(folder), paths, _partitions(str(folder), parts), tuple(notices))
    return [Part("", lambda: store)]
