"""A needle in a haystack: how much noise each method bears before it loses XOR."""

from dataclasses import dataclass

import numpy as np

from efs.data.synthetic import xor_problem
from efs.lessons.toy import XOR_SPREAD, as_task
from efs.methods.table import METHODS, NAMES, PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings, places

SAMPLES = 90
NOISE_COUNTS = (3, 10, 30, 100, 300, 1000, 3000)
SEARCHERS = (RECOMMENDED, PAPER, "fisher", "svm-rfe")
_PAPER_SETTINGS = NetworkSettings(lambda1=0.03, hidden_units=10)


@dataclass(frozen=True)
class Search:
    noise: int
    needed: dict[str, int]  # method → how far down its ranking one must go to have x1 and x2

    @property
    def finders(self) -> list[str]:
        return [method for method, needed in self.needed.items() if needed == 2]

    @property
    def sentence(self) -> str:
        found = [NAMES[method] for method in self.finders]
        lost = [f"{NAMES[key]} to place {n:,}" for key, n in self.needed.items() if n > 2]
        text = (
            f"Among {self.noise:,} noise features, with {SAMPLES} samples, "
            f"{' and '.join(found) or 'no method'} ranked x1 and x2 first."
        )
        return text + f" To have both, you must read {', '.join(lost)}." * bool(lost)


def search_haystack(noise: int, seed: int) -> Search:
    """More noise adds columns to the same samples."""
    needle, y = xor_problem(SAMPLES, copies=0, noise=0, seed=seed)
    rng = np.random.default_rng([seed, 1])
    X = np.hstack([needle, rng.uniform(-1, 1, (noise, SAMPLES)).T]) / XOR_SPREAD
    shuffled = rng.permutation(X.shape[1])  # so that no tie falls in favour of the first columns
    needed = {}
    for method in SEARCHERS:
        settings = _PAPER_SETTINGS if method == PAPER else NetworkSettings()
        ranking = METHODS[method].rank(as_task(X[:, shuffled], y > 0, seed, settings))
        needed[method] = int(places(shuffled[ranking.order])[:2].max()) + 1
    return Search(noise, needed)
