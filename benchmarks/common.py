"""What the benchmarks share. docs/benchmarks.md says where the data sets come from."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.simulated import changed
from efs import read_dataset
from efs.data.dataset import Dataset

DATA = Path(os.environ.get("EFS_BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))


def load(name: str, only_scaled: bool = True) -> Dataset:
    path = DATA / f"{name}.csv.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set EFS_BENCHMARK_DATA to the folder of data sets.")
    dataset = read_dataset(path)
    return changed(dataset, kind="none") if only_scaled else dataset


def arrays(name: str) -> tuple[np.ndarray, np.ndarray]:
    dataset = load(name)
    return dataset.values, np.unique(dataset.labels, return_inverse=True)[1]


def scaler() -> Pipeline:
    return make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())


def show(title: str, table: pd.DataFrame, digits: int = 2) -> None:
    """As Markdown, for the docs."""
    cells = table.map(lambda v: f"{v:.{digits}f}" if isinstance(v, float) else str(v))
    lines = [map(str, table.columns), ["---"] * table.shape[1], *cells.replace("nan", "").values]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
