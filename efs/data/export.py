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
