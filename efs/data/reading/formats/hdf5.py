"""What the two formats built on HDF5 share."""

import math

import h5py
import numpy as np
from scipy import sparse

from efs.data.reading.limits import check_bytes, check_cells, check_shape
from efs.errors import InputError

OUTSIDE = "This file points to data in other files. Save it as one self-contained file."


def member(group: h5py.Group, name: str) -> h5py.Group | h5py.Dataset:
    """Never follows a link, which could lead to any file on this computer."""
    for part in name.split("/"):
        if not isinstance(group.get(part, getlink=True), h5py.HardLink | None):
            raise InputError(OUTSIDE)
        group = group[part]
    return group


def array_of(stored: h5py.Dataset) -> np.ndarray:
    if stored.external or stored.is_virtual:
        raise InputError(OUTSIDE)
    check_cells(math.prod(stored.shape))
    check_bytes(stored.nbytes)
    return np.asarray(stored[()])


def dense(parts: list[np.ndarray], shape: tuple[int, int], by_rows: bool) -> np.ndarray:
    """A compressed sparse matrix from its values, indices and pointers."""
    check_shape(*shape)
    matrix = (sparse.csr_array if by_rows else sparse.csc_array)(tuple(parts), shape=shape)
    matrix.check_format(full_check=True)  # scipy trusts the indices from here on
    return matrix.astype(np.float32).toarray()
