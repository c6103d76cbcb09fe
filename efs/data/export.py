"""CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from efs.data.dataset import Dataset

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(_as_text).to_numpy())
    return safe.to_csv(index=False, header=list(map(_as_text, frame.columns)), lineterminator="\n")


def unescaped(text: str) -> str:
    """The name as it was before `to_csv` wrote it."""
    return text[1:] if text.startswith("'") and _as_text(text[1:]) == text else text


def tidy_frame(dataset: Dataset) -> pd.DataFrame:
    """The values as read: `sample`, `class`, then the features."""
    frame = pd.DataFrame(dataset.values, columns=dataset.features, copy=False)
    if dataset.labels is not None:
        frame.insert(0, "class", dataset.labels, allow_duplicates=True)
    frame.insert(0, "sample", dataset.samples, allow_duplicates=True)
    return frame


def _as_text(cell: Any) -> Any:
    if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
