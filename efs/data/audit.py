"""What in a data set would ruin the result, and what is done about it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Audit:
    findings: tuple[str, ...]
    rows: np.ndarray  # the samples to analyse
    columns: np.ndarray  # the features to analyse
    groups: np.ndarray  # a subject code for every row of the data set
    group_name: str | None


def audit(dataset: Dataset) -> Audit:
    _, codes, sizes = np.unique(dataset.labels, return_inverse=True, return_counts=True)
    values = dataset.values
    columns = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))
    name = "subject" if dataset.options.group is None else dataset.options.group
    grouped = name in dataset.sample_annotations
    groups = pd.factorize(dataset.sample_annotations[name])[0] if grouped else np.arange(len(codes))
    return Audit((), np.flatnonzero(sizes[codes] > 1), columns, groups, name if grouped else None)
