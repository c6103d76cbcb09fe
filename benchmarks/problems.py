"""Studies of about 60 samples whose truth is known."""

from functools import cache

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks.common import load
from benchmarks.simulated import changed, shifted_classes
from efs.data.dataset import Dataset

# Class sizes and the shift of each class's five markers, among 500 features.
SIMULATED = {
    f"{' + '.join(map(str, sizes))}, shift {shift}": (sizes, shift)
    for sizes, shift in [
        ((30, 30), 0.6),
        ((30, 30), 1.0),
        ((30, 30), 1.5),
        ((40, 20), 1.2),
        ((20, 20, 20), 1.5),
    ]
}
REAL = ("alzheimer_csf", "tox171", "prostate_spls", "lymphoma")  # those with 30 or more to spare
FIRST_SEED = 50_000  # these seeds played no part in any choice
RUNS_EACH = 30
CUT = 64
CASES = list(
    enumerate((name for name in (*SIMULATED, *REAL) for _ in range(RUNS_EACH)), FIRST_SEED)
)


@cache
def _real(name: str) -> Dataset:
    return load(name, only_scaled=False)


def problem(name: str, seed: int) -> tuple[Dataset, Dataset]:
    """Samples for the study, and others that give the truth."""
    if name in SIMULATED:
        sizes, shift = SIMULATED[name]
        fresh = shifted_classes([3000] * len(sizes), 500, shift, markers=5, seed=10**6 + seed)
        return shifted_classes(sizes, 500, shift, markers=5, seed=seed), fresh
    data = _real(name)
    samples = np.array(data.samples)
    every = np.arange(len(data.samples))
    study, rest = (
        changed(
            data,
            values=data.values[rows],
            samples=samples[rows].tolist(),
            labels=data.labels[rows],
            facts=data.facts.frame.iloc[rows],
        )
        for rows in train_test_split(every, train_size=CUT, stratify=data.labels, random_state=seed)
    )
    return study, rest
