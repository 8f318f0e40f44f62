"""Reads NumPy's .npy and .npz files. Nothing is unpickled."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_array
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.sparse import SparseTable, by_rows
from pca_conformance.inputs.stores import Part, Piece, block_rows, split_rows
from pca_conformance.inputs.table import Table

PIECE_BLOCKS = 8
"""One task reads this many blocks."""


@dataclass(frozen=True)
class Npy:
    name: str
    path: Path

    def _mapped(self) -> "np.memmap[Any, Any]":
        """The map is used only for the header, because pages read through it count as memory."""
        with reading(self.name, "a .npy file of numbers"):
            return np.lib.format.open_memmap(self.path, mode="r")

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._mapped().shape)

    def whole(self) -> Table:
        limits.check_fits(self.name, self.shape)
        return from_array(self.name, np.load(self.path, allow_pickle=False))

    def pieces(self) -> list[Piece]:
        n, p = self.shape
        return split_rows(0, n, PIECE_BLOCKS * block_rows(p))

    def read(self, piece: Piece) -> Iterator[Table]:
        header = self._mapped()
        n, p = header.shape
        with reading(self.name, "a .npy file"), self.path.open("rb") as file:

            def read_entries(first: int, count: int) -> Any:
                file.seek(header.offset + first * header.itemsize)
                return np.fromfile(file, header.dtype, count)

            for start, stop, *_ in split_rows(piece.start, piece.stop, block_rows(p)):
                if header.flags.c_contiguous:
                    block = read_entries(start * p, (stop - start) * p).reshape(stop - start, p)
                else:
                    block = np.array(
                        [read_entries(j * n + start, stop - start) for j in range(p)]
                    ).T
                yield from_array(self.name, block)


def read_npy(path: Path) -> list[Part]:
    return [Part("", partial(Npy, str(path), path.resolve()))]


def _check_member_fits(name: str, archive: zipfile.ZipFile, member: str) -> None:
    form: Any = np.lib.format
    with archive.open(member) as file:
        first = form.read_magic(file) == (1, 0)
        header = form.read_array_header_1_0 if first else form.read_array_header_2_0
        limits.check_fits(name, header(file)[0])


def read_npz(path: Path) -> list[Part]:
    def read(member: str) -> Table:
        name = f"{path}:{member.removesuffix('.npy')}"
        with reading(name, "an array of numbers"), zipfile.ZipFile(path) as archive:
            _check_member_fits(name, archive, member)
            with archive.open(member) as file:
                return from_array(name, np.lib.format.read_array(file, allow_pickle=False))

    with reading(str(path), "a .npz file"), zipfile.ZipFile(path) as archive:
        members = archive.namelist()
    if {"format.npy", "shape.npy", "data.npy"} <= set(members):
        return [Part("", partial(_read_sparse, path))]
    return [Part(member.removesuffix(".npy"), partial(read, member)) for member in members]


def _read_sparse(path: Path) -> SparseTable:
    from scipy.sparse import load_npz

    name = str(path)
    with reading(name, "a sparse matrix"), zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            _check_member_fits(name, archive, member)
        return SparseTable(name, by_rows(name, load_npz(path)))
