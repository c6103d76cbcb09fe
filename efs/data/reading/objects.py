"""Tables that are in memory already: a DataFrame, or an AnnData object."""

import io
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from efs.data.options import ReadOptions, choose_worksheet
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import Side, Table
from efs.data.vocabulary import SAMPLE_ID
from efs.errors import InputError


def is_anndata(source: Any) -> bool:
    return all(hasattr(source, name) for name in ("obs", "var", "layers"))


def as_file(source: Any) -> Any:
    """A DataFrame goes through the reader as its CSV would. AnnData gives its `obs`."""
    frame = source.obs if is_anndata(source) else source
    if isinstance(frame, pd.Series):
        frame = frame.to_frame(frame.name or "class")
    if not isinstance(frame, pd.DataFrame):
        return source
    # Row numbers that were left over from sorting or filtering are no ids.
    is_numbered = frame.index.name is None and frame.index.dtype.kind == "i"
    has_ids = any(column in SAMPLE_ID for column in map(str, frame.columns[:20]))
    frame.to_csv(file := io.BytesIO(), index=not (is_numbered and has_ids))
    return file


def table_of_anndata(source: Any, options: ReadOptions) -> Table:
    layers = ({} if source.X is None else {"X": source.X}) | dict(source.layers)
    if not layers:
        raise InputError("This AnnData object has no matrix of values: X is empty.")
    layer = choose_worksheet(dict.fromkeys(layers, 0), options.worksheet)
    matrix = layers[layer]
    grid = Grid.of_numbers(matrix.toarray() if issparse(matrix) else np.array(matrix))
    return Table(
        grid, _side(source.obs), _side(source.var), "AnnData", samples_in="rows", only_values=True
    )


def _side(frame: pd.DataFrame) -> Side:
    known = frame.astype(object).where(frame.notna(), "")
    notes = {str(heading): texts_of(column) for heading, column in known.items()}
    return Side(np.arange(len(frame)), texts_of(frame.index), notes)
