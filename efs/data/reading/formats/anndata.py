"""AnnData (.h5ad): the matrix X or a layer, with `obs` about samples and `var` about features."""

import h5py
import numpy as np

from efs.data.options import ReadOptions, choose_worksheet
from efs.data.reading.files import OpenFile
from efs.data.reading.formats.hdf5 import array_of, dense, member
from efs.data.reading.formats.isolation import isolated
from efs.data.reading.limits import check_shape
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Notes, Side, Table
from efs.errors import InputError


def read(opened: OpenFile, options: ReadOptions) -> Table | None:
    if not opened.head.startswith(b"\x89HDF"):
        return None
    return isolated(_read, opened, options, "AnnData")


def _read(opened: OpenFile, options: ReadOptions) -> Table:
    with h5py.File(opened.rewound(), "r") as file:
        if "obs" not in file or "var" not in file:
            raise InputError("This HDF5 file is not AnnData. Save it as .h5ad, CSV or Parquet.")
        layers = {"X": (file, "X")} if "X" in file else {}
        if "layers" in file:
            layers |= {name: (member(file, "layers"), name) for name in member(file, "layers")}
        if not layers:
            raise InputError("This AnnData file has no matrix of values: X is empty.")
        layer = choose_worksheet(dict.fromkeys(layers, 0), options.worksheet)
        grid = Grid.of_numbers(_matrix(member(*layers[layer])))
        rows = _side(file, "obs", grid.kinds.shape[0])
        columns = _side(file, "var", grid.kinds.shape[1])
    return Table(
        grid,
        rows,
        columns,
        format="AnnData",
        worksheet=layer,
        worksheets=tuple(layers),
        samples_in="rows",
        only_values=True,
    )


def _matrix(stored: h5py.Group | h5py.Dataset) -> np.ndarray:
    if isinstance(stored, h5py.Dataset):
        check_shape(*stored.shape)
        return array_of(stored)
    about = stored.attrs
    rows, columns = about.get("shape", about.get("h5sparse_shape"))
    by_rows = "csr" in str(about.get("encoding-type", about.get("h5sparse_format")))
    parts = [array_of(member(stored, name)) for name in ("data", "indices", "indptr")]
    return dense(parts, (int(rows), int(columns)), by_rows)


def _side(file: h5py.File, which: str, length: int) -> Side:
    notes: Notes
    frame = member(file, which)
    if isinstance(frame, h5py.Dataset):  # before anndata 0.7: one array of records
        records = array_of(frame)
        about = member(file, "uns") if "uns" in file else ()
        notes = {name: texts_of(records[name]) for name in records.dtype.names or ()}
        for name in (name for name in notes if f"{name}_categories" in about):
            categories = texts_of(array_of(member(file, f"uns/{name}_categories")).ravel())
            notes[name] = np.append(categories, "")[records[name]]
        names = notes.pop(next(iter(notes)))
    else:
        index, *order = texts_of([frame.attrs["_index"], *frame.attrs["column-order"]])
        names = _column(frame, index)
        notes = {name: _column(frame, name) for name in order}
    if any(len(note) != length for note in (names, *notes.values())):
        raise ValueError("the annotations do not fit the matrix")
    return Side(np.arange(length), names, notes)


def _column(frame: h5py.Group, name: str) -> np.ndarray:
    stored = member(frame, name)
    if isinstance(stored, h5py.Dataset):
        if "categories" not in stored.attrs:
            return texts_of(array_of(stored))
        codes = array_of(stored)
        categories = _column(member(frame, "__categories"), name)  # 0.7
    elif "codes" in stored:
        codes = array_of(member(stored, "codes"))
        categories = _column(stored, "categories")
    else:
        return np.where(array_of(member(stored, "mask")), "", _column(stored, "values"))
    return np.append(categories, "")[codes]  # the code -1 is a missing value
