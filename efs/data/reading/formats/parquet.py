"""Parquet: a table like any other, stored by columns."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from efs.data.options import ReadOptions
from efs.data.reading.files import OpenFile, damage_reported
from efs.data.reading.limits import check_bytes, check_shape
from efs.data.reading.parsing.grid import Chunk, Grid, make_grid

CELLS_AT_ONCE = 500_000


def read(opened: OpenFile, options: ReadOptions) -> dict[str, Grid] | None:
    if not opened.head.startswith(b"PAR1\x15"):
        return None
    with damage_reported("Parquet"):
        file = pq.ParquetFile(opened.rewound(), arrow_extensions_enabled=False)
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        table = file.read(use_threads=False)
        table.validate(full=True)
        # pandas stores its index last.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        names = table.column_names
        order = [at for at, field in enumerate(table.schema) if not pa.types.is_nested(field.type)]
        table = table.select(sorted(order, key=lambda at: names[at] not in index))
    return {"": make_grid(_chunks(table, opened), options.decimal or "point").transposed()}


def _chunks(table: pa.Table, opened: OpenFile) -> Iterator[Chunk]:
    """Each column, under its heading, as one row."""
    names = ["" if name.startswith("__index_level") else name for name in table.column_names]
    step = max(CELLS_AT_ONCE // (table.num_rows + 1), 1)
    for left in range(0, len(names), step):
        opened.progress(left / len(names))
        columns = range(left, min(left + step, len(names)))
        parts = []
        with damage_reported("Parquet"):
            for at in columns:
                parts += [pa.array([names[at]]), *table.column(at).cast(pa.string()).chunks]
        yield pa.concat_arrays(parts).fill_null(""), np.full(len(columns), table.num_rows + 1)
