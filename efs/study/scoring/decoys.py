"""How many of a panel's markers chance alone would have chosen."""

from dataclasses import replace
from functools import partial

import numpy as np

from efs.methods.filter_scores import filter_scores
from efs.methods.gated.auto import rank_in_combination
from efs.methods.task import Task, best_first
from efs.runtime.batches import batches, take_columns
from efs.runtime.cancel import Progress
from efs.runtime.parallel import Workers, results_of
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.panel import Panel
from efs.study.fitting.procedure import Procedure
from efs.study.scoring.permutation import donors
from efs.study.settings import Settings

DECOY_DRAWS = 5
OWN_EVIDENCE = 0.1  # a marker with a higher q counts as there by chance, and others in part


def expected_false(
    cohort: Cohort, settings: Settings, panel: Panel, progress: Progress, workers: Workers
) -> float:
    """Count the decoys that would enter the panel, on average.

    Decoys are the features again, with whole subjects shuffled, which keeps their correlations.
    """
    # A ratio has passed the bar for all pairs, and the filter would take its members for noise.
    ratios = panel.pairs if panel.model.kind == "ratios" else []
    settled = [*{*cohort.pinned}.union(*ratios)]
    chosen = panel.size - len(settled)
    if chosen <= 0:
        return 0.0
    usable = panel.ranking
    held = np.any([cohort.recipes[k].holds(usable) for k in cohort.tables_of(panel.features)], 0)
    procedure = Procedure.on(cohort, cohort.everyone, settings).among(usable[held])
    task = procedure.task
    free = np.flatnonzero(~np.isin(procedure.preparation.columns, settled))
    count = _in_combination
    if panel.model.kind != "interactions":
        count = partial(_by_filter, scores=filter_scores(task, robust=True)[free])
    draws = [partial(count, free=free, size=chosen, draw=draw) for draw in range(DECOY_DRAWS)]
    counts = results_of(draws, task, progress, Workers(None, workers.threads))
    return float(np.minimum(counts, chosen).mean())


def _shuffle(task: Task, draw: int) -> np.ndarray:
    design = task.design
    sides = design.blocks.codes if design.blocks else np.zeros(len(design), int)
    return donors(design, sides, np.random.default_rng([task.seed, draw, 1]))


def _by_filter(task: Task, free: np.ndarray, size: int, draw: int, scores: np.ndarray) -> int:
    """Count the decoys that the filter ranks among the panel's features.

    The whole ranking would count too few: it favours real features that cancel a marker's noise.
    The two halves go through the filter apart, so that the matrix is never doubled.
    """
    rows = _shuffle(task, draw)
    parts = (replace(task, X=task.X[rows, part]) for part in batches(*task.X.shape[::-1]))
    of_decoys = np.concatenate([filter_scores(part, robust=True) for part in parts])[free]
    return _ahead(best_first(np.concatenate([scores, of_decoys])) >= len(free), size)


def _in_combination(task: Task, free: np.ndarray, size: int, draw: int) -> int:
    X = take_columns(task.X, free)
    both = replace(task, X=np.hstack([X, X[_shuffle(task, draw)]]))
    return _ahead(rank_in_combination(both).order >= len(free), size)


def _ahead(is_decoy: np.ndarray, size: int) -> int:
    """Count the decoys that outrank the last of the best `size` real features."""
    return int(np.sum(is_decoy & (np.cumsum(~is_decoy) < size)))
