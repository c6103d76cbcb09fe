"""Parquet: a table like any other, stored by columns."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from efs.data.options import DecimalMark, ReadOptions
from efs.data.reading.files import OpenFile, damage_reported
from efs.data.reading.limits import check_bytes, check_shape
from efs.data.reading.parsing.grid import Chunk, Grid, decimal_of, make_grid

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
        for counted in (each for each in index if isinstance(each, dict) and each["name"]):
            ids = range(counted["start"], counted["stop"], counted["step"])
            if len(ids) == table.num_rows:
                table = table.add_column(0, str(counted["name"]), pa.array(ids))
                index.append(str(counted["name"]))
        names = table.column_names
        order = [at for at, field in enumerate(table.schema) if not pa.types.is_nested(field.type)]
        table = table.select(sorted(order, key=lambda at: names[at] not in index))
        texts = [
            column for column in table.columns if column.type in (pa.string(), pa.large_string())
        ]
        stored = [chunk for column in texts for chunk in column[:1000].cast(pa.string()).chunks]
    decimal = decimal_of(pa.concat_arrays([pa.array([""]), *stored]).drop_null(), options.decimal)
    return {"": make_grid(_chunks(table, decimal, opened), decimal).transposed()}


def _as_text(column: pa.ChunkedArray, decimal: DecimalMark) -> list[pa.Array]:
    kind = getattr(column.type, "storage_type", column.type)
    if pa.types.is_fixed_size_binary(kind) or pa.types.is_binary(kind):
        return [pa.array(map(_bytes_as_text, column.cast(kind).to_pylist()), pa.string())]
    texts = column.cast(pa.string())
    if decimal == "comma" and (pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        texts = pc.replace_substring(texts, ".", ",")
    return texts.chunks


def _bytes_as_text(cell: bytes | None) -> str:
    """Old writers store text as bytes. Other bytes, such as a UUID's, are given in hexadecimal."""
    text = (cell or b"").decode(errors="replace")
    return text if text.isprintable() and "\ufffd" not in text else (cell or b"").hex("-", 4)


def _chunks(table: pa.Table, decimal: DecimalMark, opened: OpenFile) -> Iterator[Chunk]:
    """Each column, under its heading, as one row."""
    names = ["" if name.startswith("__index_level") else name for name in table.column_names]
    step = max(CELLS_AT_ONCE // (table.num_rows + 1), 1)
    for left in range(0, len(names), step):
        opened.progress(left / len(names))
        columns = range(left, min(left + step, len(names)))
        parts = []
        with damage_reported("Parquet"):
            for at in columns:
                parts += [pa.array([names[at]]), *_as_text(table.column(at), decimal)]
        yield pa.concat_arrays(parts).fill_null(""), np.full(len(columns), table.num_rows + 1)
