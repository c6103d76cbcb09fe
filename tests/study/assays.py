"""Tables as an instrument would give them."""

import numpy as np
import pandas as pd

from efs.data.load import read_dataset
from tests.data.files import upload

CLASSES = np.repeat(["case", "control"], 20)
GENES = ["ACTB", "GAPDH", *(f"IL{j}" for j in range(18))]


def table(values, names=None, labels=CLASSES, **reading):
    frame = pd.DataFrame(values, columns=names or [f"G{j}" for j in range(values.shape[1])])
    frame.insert(0, "class", labels)
    frame.insert(0, "sample", [f"s{values[0].sum():.4g}-{i}" for i in range(len(frame))])
    return read_dataset(upload(frame.to_csv(index=False)), **reading)


def cycles(seed, marker=0):
    """The cases had four times as much RNA."""
    rng = np.random.default_rng(seed)
    values = np.r_[18, 19, np.linspace(24, 32, 18)] + rng.normal(0, 0.4, (40, 20))
    values[:20, 2] -= marker
    return values + rng.normal(-2 * (CLASSES == "case"), 0.7)[:, None]
