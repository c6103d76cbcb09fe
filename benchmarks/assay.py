"""No signal from depth, controls or replicates.  python -m benchmarks.assay

Each table has no true difference. It goes through the reader, and gets what that proposes.
"""

import io
from collections.abc import Callable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import show
from efs import read_dataset, run_study

RUNS = 200
FIRST_SEED = 70_000  # these seeds played no part in any choice
SAMPLES = 40
FEATURES = 300
Table = tuple[np.ndarray, np.ndarray]
LABELS = np.resize(["A", "B"], SAMPLES)


def levels(rng: np.random.Generator, typical: float, n: int = SAMPLES) -> np.ndarray:
    return typical * rng.lognormal(0, 1.5, FEATURES) * rng.gamma(10, 0.1, (n, FEATURES))


def deeper(rng: np.random.Generator, typical: float) -> np.ndarray:
    """Class A is measured twice as deep."""
    depth = np.where(LABELS == "A", 2, 1) * rng.lognormal(0, 0.2, SAMPLES)
    return levels(rng, typical) * depth[:, None]


def estimated_counts(rng: np.random.Generator) -> Table:
    counts = rng.poisson(deeper(rng, 30))
    return (
        counts * np.where(rng.random(FEATURES) < 0.5, rng.uniform(0.9, 1, counts.shape), 1),
        LABELS,
    )


def filtered_counts(rng: np.random.Generator) -> Table:
    counts = rng.poisson(deeper(rng, 300))
    return counts[:, counts.min(axis=0) >= 10], LABELS


def with_controls(rng: np.random.Generator) -> Table:
    values = levels(rng, 1e5)
    controls = values.mean(axis=0) * rng.lognormal(0, 0.05, (12, FEATURES))
    controls[8:] /= 100
    return np.vstack([values, controls]), np.r_[LABELS, ["QC"] * 8, ["Blank"] * 4]


def replicates(rng: np.random.Generator, n_features: int) -> Table:
    subject = np.repeat(np.arange(20), rng.integers(2, 5, 20))
    values = 3 * rng.normal(size=(20, n_features))[subject]  # so that r is 0.9
    return values + rng.normal(size=values.shape), LABELS[subject]


TABLES: dict[str, Callable[[np.random.Generator], Table]] = {
    "Depth follows the class: counts": lambda rng: (rng.poisson(deeper(rng, 30)), LABELS),
    "The same: estimated counts, with fractions": estimated_counts,
    "The same: filtered counts, without zeros": filtered_counts,
    "The same: intensities": lambda rng: (deeper(rng, 1e5), LABELS),
    "8 QC pools and 4 blanks": with_controls,
    "Unrecorded replicates": lambda rng: replicates(rng, FEATURES),
    "The same, with 30 features": lambda rng: replicates(rng, 30),
}


def has_signal(name: str, seed: int) -> bool:
    values, labels = TABLES[name](np.random.default_rng(seed))
    frame = pd.DataFrame(values).add_prefix("G").assign(**{"class": labels}).add_prefix("S", axis=0)
    dataset = read_dataset(io.BytesIO(frame.to_csv(index_label="sample").encode()))
    return run_study(dataset, methods=[], seed=seed, threads=1).evaluation.signal


if __name__ == "__main__":
    rows = []
    for k, name in enumerate(TABLES):
        seeds = range(FIRST_SEED + k * RUNS, FIRST_SEED + (k + 1) * RUNS)
        found = Parallel(n_jobs=-1)(delayed(has_signal)(name, seed) for seed in seeds)
        rows.append((name, 100 * np.mean(found)))
    show(f"{RUNS} runs each", pd.DataFrame(rows, columns=["Table", "Signal claimed (%)"]), 0)
