"""The recommended strategy: the wide route, unless another route proves better."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from efs.core.network import Network
from efs.methods.complements import complementary, in_that_order, without_copies
from efs.methods.folds import (
    MIN_SUBJECTS_FOR_INNER_FOLDS,
    standard_error,
    stratified_folds,
)
from efs.methods.gated.elimination import interaction_order, reciprocal_rank, wide_scores
from efs.methods.gated.ratios import has_ratio, rank_by_ratios, screen_ratios
from efs.methods.gated.retraining import retrain, retrain_flexible
from efs.methods.gated.screen import Screen, pairable, pairs_can_stand_out, screen
from efs.methods.task import Ranking, Task, Watcher, best_first, places
from efs.methods.weighted_sum import fit_weighted_sum

CHECK_FOLDS = 3
CHECK_SIZES = (2, 4, 8)
MAX_PAIRS = 5
# By how many standard errors a route must win. Bends are common in tables that the wide route
# suits, and pairs less so. A wrong turn costs a flexible network much, and a weighted sum little.
BEND_MARGIN = 1.0
PAIR_MARGIN = 0.5
RATIO_MARGIN = 0.0

_WIDE = "Features were ranked without interactions, because "
_INTERACTION = (
    "Features were ranked in combination, because that predicted better in inner folds than "
    "ranking them without interactions."
)
_RATIOS = (
    "Features were ranked with their ratios, because a pair stood out from chance, and that "
    "predicted better in inner folds than ranking them without."
)
_PINNED_RATIO = "Features were ranked with their ratios, because two pinned features form one."


def rank_automatically(task: Task, watch: Watcher | None = None) -> Ranking[Network]:
    return or_by_ratios(task, rank_without_ratios(task, watch))


def rank_without_ratios(task: Task, watch: Watcher | None = None) -> Ranking[Network]:
    if task.design.limiting_group[1] < MIN_SUBJECTS_FOR_INNER_FOLDS:
        reason = (
            f"{task.design.limiting_group[0]} has too few samples to test whether features act "
            f"together."
        )
        return _wide(task, watch, _WIDE + reason)
    in_each_check = task.design.subjects_per_stratum.sum() * (1 - 1 / CHECK_FOLDS)
    found = screen(task, pairs_can_stand_out(in_each_check, task.X.shape[1]))
    if not found.fired and not found.paired.size:
        few = f"{task.design.n_subjects:,} independent samples are too few"
        return _wide(task, watch, f"{_WIDE}{few} to try pairs among {task.X.shape[1]:,} features.")
    if not found.fired:
        reason = "there was no sign of features that act only together."
        ranking = _wide(task, watch, _WIDE + reason)
    elif not _wins(task, partial(_gain, of_all=found), PAIR_MARGIN if found.pairs else BEND_MARGIN):
        reason = "letting features act together did not predict better in inner folds."
        ranking = _wide(task, watch, _WIDE + reason)
    else:
        ranking = _interaction(task, found, _wide(task), watch)
        ranking = replace(ranking, explanation=_INTERACTION)
    return replace(ranking, explanation=ranking.explanation + _untried_pairs(found, task))


def rank_in_combination(task: Task) -> Ranking[Network]:
    """Without the test of whether that is better."""
    in_each_check = task.design.subjects_per_stratum.sum() * (1 - 1 / CHECK_FOLDS)
    found = screen(task, pairs_can_stand_out(in_each_check, task.X.shape[1] // 2))
    return _interaction(task, found, _wide(task)) if found.fired else _wide(task)


def rank_for_weighted_sum(task: Task) -> Ranking[Network]:
    reason = "a weighted sum cannot use features that act only together."
    wide = _wide(task, None, _WIDE + reason)
    return or_by_ratios(task, replace(wide, retrain=fit_weighted_sum))


def rank_without_some_tables(task: Task) -> Ranking[Network]:
    reason = "some samples lack a table, which a more flexible model could take for a signal."
    return or_by_ratios(task, _wide(task, None, _WIDE + reason))


def or_by_ratios(task: Task, ranking: Ranking[Network]) -> Ranking[Network]:
    """Take the ratio route instead, if it beats the route of this ranking in inner folds."""
    is_small = task.design.limiting_group[1] < MIN_SUBJECTS_FOR_INNER_FOLDS
    if is_small or not has_ratio(hits := screen_ratios(task)):
        return ranking
    is_pinned = task.pinned is not None and task.pinned[list(hits[0].pair)].all()
    if is_pinned and ranking.retrain is not retrain_flexible:  # no selection is left to check
        return replace(rank_by_ratios(task, hits, ranking), explanation=_PINNED_RATIO)

    def gain_in(task: Task, rows: np.ndarray, held_out: np.ndarray) -> float:
        fold = task.rows(rows)
        test = task.rows(held_out)
        if not (found := screen_ratios(fold)):
            return 0.0
        if ranking.retrain is retrain_flexible:
            other = rank_in_combination(fold)
        else:
            other = replace(_wide(fold), retrain=ranking.retrain)
        by_ratios = rank_by_ratios(fold, found, other)
        return _accuracy(by_ratios, fold, test) - _accuracy(other, fold, test)

    if not _wins(task, gain_in, RATIO_MARGIN):
        return ranking
    return replace(rank_by_ratios(task, hits, ranking), explanation=_RATIOS)


def _wide(task: Task, watch: Watcher | None = None, explanation: str = "") -> Ranking[Network]:
    scores = wide_scores(task, watch)
    order = complementary(task, best_first(scores))
    return Ranking(order, in_that_order(scores, order), retrain, explanation)


def _interaction(
    task: Task, found: Screen, wide: Ranking, watch: Watcher | None = None
) -> Ranking[Network]:
    best = interaction_order(task, found, watch)
    hits = best_first(found.evidence)[: np.count_nonzero(found.evidence)]
    with_repeats = np.concatenate([best, hits, wide.order])
    order = with_repeats[np.sort(np.unique(with_repeats, return_index=True)[1])]
    order, _ = without_copies(task.X, order)
    pairs = _distinct_pairs(task.X, found.pairs, places(order))
    return Ranking(order, reciprocal_rank(order), retrain_flexible, pairs=pairs)


def _wins(
    task: Task, gain_in: Callable[[Task, np.ndarray, np.ndarray], float], margin: float
) -> bool:
    """Tell whether a route wins in inner folds, selection included."""
    gains: list[float] = []
    for seed in (task.seed, task.seed + 1):
        splits = stratified_folds(task.design, CHECK_FOLDS, seed)
        gains += [gain_in(task, rows, held_out) for rows, held_out in splits]
        # The error of three folds' scores is often tiny by luck; the binomial one is its floor.
        floor = 0.5 / np.sqrt(task.design.n_subjects)
        gain = float(np.mean(gains))
        error = max(standard_error(np.array(gains)), floor)
        bar = margin * error
        if abs(gain - bar) > error / 2:  # a close call gets a second round of folds
            break
    return bool(gain > bar)


def _gain(task: Task, rows: np.ndarray, held_out: np.ndarray, of_all: Screen) -> float:
    try_pairs = of_all.paired.size > 0
    # All columns, unless there are too many to pair, and then to copy for each fold.
    part = task.columns(pairable(task, rows)) if try_pairs else task
    fold = part.rows(rows)
    test = part.rows(held_out)
    # A pair that passed the bar in all the rows may well miss it in two thirds of them.
    found = screen(fold, try_pairs, lenient=bool(of_all.pairs))
    if not found.fired:
        return 0.0
    wide = _wide(fold)
    return _accuracy(_interaction(fold, found, wide), fold, test) - _accuracy(wide, fold, test)


def _accuracy(ranking: Ranking, fold: Task, test: Task) -> float:
    pinned = np.zeros(fold.X.shape[1], bool) if fold.pinned is None else fold.pinned
    tops = map(ranking.pinning(pinned).top, CHECK_SIZES + pinned.sum())
    return float(
        np.mean([test.columns(top).score(ranking.retrain(fold.columns(top))) for top in tops])
    )


def _distinct_pairs(
    X: np.ndarray, pairs: list[tuple[int, int]], place: np.ndarray
) -> tuple[tuple[int, int], ...]:
    """The best-ranked pairs, without those that only repeat a better one through near copies."""
    kept: list[tuple[int, int]] = []
    products: list[np.ndarray] = []
    for i, j in sorted(pairs, key=lambda pair: sorted(place[list(pair)], reverse=True)):
        product = X[:, i] * X[:, j]
        product = product / (np.linalg.norm(product) + 1e-12)
        if len(kept) < MAX_PAIRS and all(abs(product @ other) < 0.9 for other in products):
            kept.append((i, j) if place[i] < place[j] else (j, i))
            products.append(product)
    return tuple(kept)


def _untried_pairs(found: Screen, task: Task) -> str:
    n = task.X.shape[1]
    paired = len(found.paired)
    if paired == n:
        return ""
    if not paired:
        few = f"{task.design.n_subjects:,} independent samples"
        return f" Pairs were not tried: {few} are too few for {n:,} features."
    return (
        f" Not every pair could be tried: only those among the {paired:,} most "
        f"promising of the {n:,} features."
    )
