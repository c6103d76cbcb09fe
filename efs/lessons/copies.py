"""What identical features do to a gene list."""

from dataclasses import dataclass, replace

import numpy as np

from efs.lessons.toy import SEEDS, as_task
from efs.methods.fisher import fisher_ratio
from efs.methods.paper import rank_as_in_paper
from efs.methods.task import NetworkSettings, best_first

SAMPLES, NOISE = 300, 5
COPY_COUNTS = (2, 3, 5, 10, 15, 20)
SETTINGS = NetworkSettings(lambda1=0.1, lambda2=0.3, hidden_units=5, max_iter=600, tol=0)
_WEIGHT_OF_B = 0.6  # gene A has 1


@dataclass(frozen=True, eq=False)
class CopiesRun:
    copies: int  # the first columns; then gene B, then noise
    fisher: np.ndarray
    factors: np.ndarray  # seeds × features: α², or 0 where the gate closed

    @property
    def names(self) -> list[str]:
        copies = [f"A{i + 1}" for i in range(self.copies)]
        return [*copies, "B", *(f"noise {i + 1}" for i in range(NOISE))]

    def kept_copies(self, seed: int) -> list[str]:
        return [self.names[i] for i in np.flatnonzero(self.factors[seed, : self.copies])]

    def sentence(self, seed: int) -> str:
        kept = self.kept_copies(seed)
        ever = {name for each in SEEDS for name in self.kept_copies(each)}
        place_of_b = list(best_first(self.fisher)).index(self.copies) + 1
        b = "and" if self.factors[seed, self.copies] else "but not"
        return (
            f"With seed {seed}, the network kept {len(kept)} of the {self.copies} copies of gene A "
            f"({', '.join(kept)}) {b} gene B; the {len(SEEDS)} seeds chose {len(ever)} different "
            f"copies. The filter scores all copies alike, which pushes B to place {place_of_b}."
        )


def rank_copies(copies: int) -> CopiesRun:
    """The same samples for every seed: only the first weights differ."""
    a, b, *noise = np.random.default_rng(0).standard_normal((2 + NOISE, SAMPLES))
    task = as_task(
        np.column_stack([*[a] * copies, b, *noise]), a + _WEIGHT_OF_B * b > 0, 0, SETTINGS
    )
    factors = [rank_as_in_paper(replace(task, seed=seed)).scores for seed in SEEDS]
    return CopiesRun(copies, fisher_ratio(task.X, task.y), np.array(factors))
