"""Another platform's scale, as a study stores it."""

from dataclasses import dataclass

import numpy as np

from efs.study.fitting.model import Model
from efs.study.source import Source


@dataclass(frozen=True, eq=False)
class Bridge:
    # Of the bridging set. It names its samples only if their outcomes were used.
    source: Source
    model: Model  # which reads that platform's columns
    inputs: np.ndarray  # for each of its inputs, the place of the study's own model's
    slope: np.ndarray  # a prepared value times this, plus the next, is on the study's scale
    intercept: np.ndarray
    values: np.ndarray  # those samples × the inputs, prepared
    adjustments: tuple[str, ...]
    samples: int  # from which the scale was learned
    warnings: tuple[str, ...]  # that go with every answer
