"""About how long work takes, from the shape of its table.

The rates are one AMD EPYC core's, on tables from 60 × 2,000 to 1,000 × 30,000 and 50,000 × 5, and
mostly within a factor of two. Once work is under way, the time left comes from its own pace.
"""

from collections.abc import Iterable

import numpy as np

from efs.data.dataset import Dataset
from efs.methods.gated.paper import HIDDEN_UNITS_GRID, LAMBDA1_GRID, TUNING_FOLDS
from efs.methods.gated.screen import PAIR_BUDGET
from efs.methods.registry import PAPER, RECOMMENDED
from efs.methods.task import DEFAULT_HIDDEN_UNITS, NetworkSettings
from efs.runtime.parallel import default_threads
from efs.study.settings import Settings
from efs.wording import duration

LONG = 60  # seconds, from which the user is told beforehand

# Seconds for a fold of two classes: always; for each thousand samples; for each million values; for
# each million values among the first 256 features, which the models on the curve read.
_RATES = {
    RECOMMENDED: (0.02, 0.015, 0.04, 0.45),
    PAPER: (0.01, 0.08, 0.14, 1.5),
    "fisher": (0.01, 0.015, 0.03, 0.3),
    "svm-rfe": (0.005, 0.005, 0.04, 1.2),
    "elastic-net": (0.7, 0.2, 0.5, 3),
    "forest": (3, 12, 1.3, 0),
}
_PAIR_RATE = 8e-12  # for each pair, sample and class


def fold_seconds(
    shape: tuple[int, ...], outputs: int, methods: Iterable[str], network: NetworkSettings
) -> float:
    """Estimate how long one fold of these methods takes on one core."""
    n, d = shape
    amounts = [1, n / 1e3, n * d / 1e6, n * min(d, 256) / 1e6]
    seconds = {method: float(np.dot(_RATES[method], amounts)) for method in methods}
    for method in {"svm-rfe", "elastic-net"} & {*seconds}:
        seconds[method] *= max(outputs - 1, 1) ** 1.5
    if RECOMMENDED in seconds and n >= 100:
        seconds[RECOMMENDED] += _PAIR_RATE * min(PAIR_BUDGET, d * d / 2 * n * max(outputs - 1, 1))
    if PAPER in seconds:
        tried = len(LAMBDA1_GRID) if network.lambda1 is None else 1
        tried *= len(HIDDEN_UNITS_GRID) if network.hidden_units is None else 1
        units = (network.hidden_units or DEFAULT_HIDDEN_UNITS) / DEFAULT_HIDDEN_UNITS
        seconds[PAPER] *= max(units, 0.5) * (1 + (tried > 1) * tried * TUNING_FOLDS / 2)
    return sum(seconds.values())


def study_seconds(dataset: Dataset, settings: Settings) -> float:
    design = dataset.design
    folds = {
        "folds": settings.folds * settings.repeats,
        "random": settings.repeats,
        "sites": 0 if design.sites is None else len(design.site_rows),
    }.get(settings.splits, 1)
    shape = dataset.values.shape
    outputs = design.outcome.n_outputs
    return in_parallel(folds * fold_seconds(shape, outputs, settings.methods, settings.network))


def in_parallel(seconds: float) -> float:
    return seconds / default_threads()


def how_long(seconds: float, scheduler: str | None = None) -> str:
    """Say how long the work takes, unless it is short. The size of a cluster is not known."""
    if seconds < LONG:
        return ""
    return f"This takes about {duration(seconds)}{' without the cluster' if scheduler else ''}."
