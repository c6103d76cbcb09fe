"""MATLAB: the largest matrix holds the values, and vectors of fitting length annotate it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse
from scipy.io.matlab import varmats_from_mat

from efs.data.options import ReadOptions, choose_worksheet
from efs.data.reading.files import OpenFile
from efs.data.reading.formats.hdf5 import array_of, dense, member
from efs.data.reading.formats.isolation import isolated
from efs.data.reading.limits import check_cells, check_shape
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Side, Table
from efs.errors import InputError

Variables = Iterator[tuple[str, np.ndarray]]


def read(opened: OpenFile, options: ReadOptions) -> Table | None:
    if not opened.head.startswith(b"MATLAB ") or opened.head[126:128] not in (b"IM", b"MI"):
        return None
    return isolated(_read, opened, options, "MATLAB")


def _read(opened: OpenFile, options: ReadOptions) -> Table:
    if opened.head.startswith(b"MATLAB 7.3"):
        with h5py.File(opened.rewound(), "r") as file:
            variables = dict(_from_hdf5(file))
    else:
        cells = {}
        for name, part in varmats_from_mat(opened.rewound()):
            if name:
                with suppress(TypeError):  # an object such as a string or a table has no shape
                    cells[part] = math.prod(scipy.io.whosmat(part)[0][1])
        check_cells(sum(cells.values()))
        loaded = (scipy.io.loadmat(part, simplify_cells=True, spmatrix=False) for part in cells)
        variables = dict(variable for struct in loaded for variable in _flattened(struct))
    sizes = {
        name: v.size for name, v in variables.items() if v.ndim == 2 and v.dtype.kind in "biuf"
    }
    if not any(sizes.values()):
        raise InputError(
            "This MATLAB file holds no matrix of numbers. If the data is a MATLAB table, save it "
            "with writetable() and load that."
        )
    name = choose_worksheet(sizes, options.worksheet)
    grid = Grid.of_numbers(variables.pop(name))
    check_shape(*grid.kinds.shape)
    rows = _side(variables, grid.kinds.shape[0], "row")
    columns = _side(variables, grid.kinds.shape[1], "column")
    return Table(grid, rows, columns, format="MATLAB", worksheet=name, worksheets=tuple(sizes))


def _side(variables: dict[str, np.ndarray], length: int, word: str) -> Side:
    """Takes out of `variables` those that have one entry for each row, or each column."""
    side = Side.numbered(np.arange(length), word)
    for name, values in list(variables.items()):
        if values.ndim == 2 and length in values.shape and values.dtype.kind in "biuf":
            values = values if len(values) == length else values.T
            if np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
                values = values.argmax(axis=1) + 1  # targets, one column a class
        if values.shape != (length,):
            continue
        del variables[name]
        note = texts_of(values)
        if values.dtype.kind in "OU" and not side.named and len(set(note)) > 0.8 * length:
            side.names = note
            side.named = True
        else:
            side.add_note(name, note)
    return side


def _flattened(struct: dict[str, Any], prefix: str = "") -> Variables:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif sparse.issparse(value):
            by_column = value.tocsc()
            parts = [by_column.data, by_column.indices, by_column.indptr]
            yield prefix + name, dense(parts, value.shape, by_rows=False)
        elif type(value) is np.ndarray and not name.startswith("__"):
            yield prefix + name, value


def _from_hdf5(group: h5py.Group, prefix: str = "") -> Variables:
    """Version 7.3 stores each array transposed, and text as 16-bit codes."""
    for name in (name for name in group if not name.startswith("#")):
        stored = member(group, name)
        if "MATLAB_sparse" in stored.attrs:
            parts = [array_of(member(stored, part)) for part in ("data", "ir", "jc")]
            shape = int(stored.attrs["MATLAB_sparse"]), len(parts[2]) - 1
            yield prefix + name, dense(parts, shape, by_rows=False)
        elif isinstance(stored, h5py.Group):
            yield from _from_hdf5(stored, f"{prefix}{name}.")
        elif "MATLAB_object_decode" in stored.attrs:
            continue
        elif stored.dtype == h5py.ref_dtype:
            held = [group.file[cell] for cell in array_of(stored).ravel()]
            if all(
                isinstance(cell, h5py.Dataset) and cell.dtype != h5py.ref_dtype for cell in held
            ):
                cells = [_hdf5_values(cell).ravel() for cell in held]
                yield prefix + name, texts_of(cell[0] if len(cell) else "" for cell in cells)
        else:
            yield prefix + name, _hdf5_values(stored).squeeze()


def _hdf5_values(stored: h5py.Dataset) -> np.ndarray:
    values = array_of(stored).T
    if "MATLAB_empty" in stored.attrs:
        return np.array([])
    if stored.attrs.get("MATLAB_class") == b"char":
        return texts_of("".join(map(chr, codes)) for codes in values)
    return values
