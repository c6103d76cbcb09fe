"""CSV that is safe to open in a spreadsheet."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from efs.data.names import escaped


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(escaped).to_numpy())
    return safe.to_csv(index=False, header=list(map(escaped, frame.columns)), lineterminator="\n")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Excel on Windows needs a byte order mark, unless all is ASCII. R is better off without."""
    text = to_csv(frame)
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")
