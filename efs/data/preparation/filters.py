"""What QC pools and blanks say about each feature. They are no samples of the study."""

import numpy as np
import pandas as pd

from efs.data.options import ControlFilter, PreparationKind

MOST_RSD = 0.3
OVER_BLANK = 3
FEWEST: dict[ControlFilter, int] = {"pools": 3, "blanks": 1}
LARGEST_LOG = 40


def floor_by_controls(
    controls: dict[ControlFilter, np.ndarray], kind: PreparationKind
) -> np.ndarray | None:
    """The mean that each feature must reach in the training samples; infinite if too noisy."""
    floors = []
    for which, values in controls.items():
        if len(values) < FEWEST[which]:
            continue
        logged = kind == "none" and not (values > LARGEST_LOG).any()
        frame = pd.DataFrame(values, dtype=float)
        if which == "pools":
            raw = 2**frame if logged else frame
            floors.append(np.where(raw.std() > MOST_RSD * raw.mean().abs(), np.inf, -np.inf))
        else:
            level = frame.mean() + np.log2(OVER_BLANK) if logged else frame.mean() * OVER_BLANK
            floors.append(level.fillna(-np.inf).to_numpy())
    return np.max(floors, axis=0) if floors else None
