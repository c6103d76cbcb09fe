"""From a file to a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.options import ReadOptions
from efs.errors import InputError

File = str | PathLike[str] | BinaryIO


def read_dataset(
    data: File,
    labels: File | None = None,
    label: str | None = None,
    *,
    symbols: File | None = None,
    options: ReadOptions | None = None,
) -> Dataset:
    """Read measurements and their classes."""
    options = options or ReadOptions()
    options = replace(options, label=label) if label else options
    dataset = _read(data, options)
    if dataset.labels is None:
        raise InputError("No label column was found. Name it with --label.")
    if symbols is not None:
        table = pd.read_csv(symbols, index_col=0).reindex(dataset.features)
        dataset = replace(dataset, feature_annotations=table.reset_index(drop=True))
    return dataset


def read_samples(data: File, features: Sequence[str] = (), label: str | None = None) -> Dataset:
    """Read samples to predict. Known `features` settle which way round the file is."""
    return _read(data, ReadOptions(label=label))


def _read(data: File, options: ReadOptions) -> Dataset:
    name = Path(data if isinstance(data, str | PathLike) else data.name).name
    frame = pd.read_csv(data, sep="\t" if ".tsv" in name else ",")
    samples = frame.pop("sample") if "sample" in frame else frame.index + 1
    label = options.label or ("diagnosis" if "diagnosis" in frame else "class")
    labels = np.array(frame.pop(label), dtype=str) if label in frame else None
    numbers = frame.drop(columns="subject", errors="ignore").select_dtypes("number")
    values = np.ascontiguousarray(numbers, dtype=np.float32)
    raw = np.nanmin(values) > 0 and np.nanmax(values) > 1000
    return Dataset(
        values=values,
        samples=[str(sample) for sample in samples],
        features=list(numbers.columns),
        labels=labels,
        name=name,
        label_name=label,
        sample_annotations=frame.drop(columns=numbers.columns).astype(str),
        preparation=options.prepare or ("log" if raw else "none"),
        options=options,
        files={"data": name},
    )
