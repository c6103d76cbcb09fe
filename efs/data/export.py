"""CSV that is safe to open in a spreadsheet."""

from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from efs.data.dataset import Dataset
from efs.data.names import escaped, made_unique
from efs.outcomes import Survival


def to_csv(frame: pd.DataFrame) -> str:
    """The frame without its index. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(escaped).to_numpy())
    return safe.to_csv(index=False, header=list(map(escaped, frame.columns)), lineterminator="\n")


def tidy_frame(dataset: Dataset, most: tuple[int, int] | None = None) -> pd.DataFrame:
    """The values as read: `sample`, the outcome, then the features; at `most` so many of each."""
    rows, columns = map(slice, most or dataset.values.shape)
    first: dict[str, Any] = {"sample": dataset.samples}
    if isinstance(outcome := dataset.outcome, Survival):
        first |= {"time": outcome.times, "event": outcome.events.astype(int)}
    elif outcome is not None:
        first["value"] = outcome.as_read(outcome.y)
    elif dataset.labels is not None:
        first["class"] = dataset.labels
    taken = [*dict.fromkeys([*first, "class"])]
    names = made_unique([*taken, *dataset.features[columns]])[len(taken) :]
    frame = pd.DataFrame(dataset.values[rows, columns], columns=names, copy=False)
    for name, column in reversed(first.items()):
        frame.insert(0, name, column[rows])
    return frame


def template() -> pd.DataFrame:
    """The simplest layout, with made-up values."""
    columns = {
        "sample": [f"sample {number}" for number in range(1, 7)],
        "class": ["tumour"] * 3 + ["normal"] * 3,
        "GENE1": [8.1, 7.6, 8.4, 5.2, 5.9, 5.5],
        "GENE2": [3.3, 4.1, 3.8, 3.9, 3.2, 4.4],
        "GENE3": [6.0, None, 6.7, 7.1, 6.4, 6.9],
    }
    return pd.DataFrame(columns)
