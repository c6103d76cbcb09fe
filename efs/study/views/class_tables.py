"""How the held-out answers fall among the classes."""

from itertools import compress

import numpy as np
import pandas as pd

from efs.study.results import Results
from efs.study.scoring.held_out import HeldOut, having
from efs.study.views.tables import predictions_table

OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look


def confusion_table(held: HeldOut, predicted: np.ndarray) -> pd.DataFrame:
    """Count the scored samples by true × predicted class. A sample's tests add up to one."""
    truth = held.design.outcome.categories
    counts = np.zeros((truth.n_outputs, truth.n_outputs))
    is_scored = held.by_entry()[0] > 0
    np.add.at(
        counts, (truth.y[held.rows], predicted), is_scored / np.bincount(held.rows)[held.rows]
    )
    return pd.DataFrame(counts, index=truth.names, columns=truth.names)


def study_confusion(study: Results) -> pd.DataFrame:
    return confusion_table(study.held_out, study.calls)


def misclassified_table(study: Results) -> pd.DataFrame:
    """List the samples that were often called wrongly, worst first."""
    tests = predictions_table(study)
    if (has := having(study.design, study.evaluation.table)) is not None:
        tests = tests[tests["sample"].isin(compress(study.source.samples, has))].copy()
    tests["tested"] = tests.groupby("sample")["fold"].transform("size")
    wrong = tests[tests["class"] != tests["predicted"]].groupby("sample")
    table = wrong.agg(
        **{name: (name, "first") for name in ("sample", "class")},
        mistaken_for=("predicted", lambda names: names.mode().iloc[0]),
        wrong=("fold", "size"),
        tested=("tested", "first"),
    )
    share = table["wrong"] / table["tested"]
    worst = share[share >= OFTEN].sort_values(ascending=False, kind="stable")
    return table.loc[worst.index].reset_index(drop=True)


def roc_curve(held: HeldOut, positive: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Give the false and true positive rates of one class against the rest, and their AUC.

    The curves of sites are averaged, as their scores are.
    """
    is_positive = held.design.outcome.categories.y[held.rows] == positive
    scores = held.outputs[held.best, :, positive]
    weights = held.by_entry()[0]
    # The data's own split may test no sample of a class.
    parts = [part for part in held.parts if len(set(is_positive[part])) > 1]
    curves = [rates(is_positive[p], scores[p], weights[p]) for p in parts]
    if not curves:
        return np.array([]), np.array([]), np.nan
    false_rate = np.unique(np.concatenate([x for x, _ in curves])).repeat(2)
    steps = false_rate + np.resize([-1e-12, 1e-12], len(false_rate))
    shares = [weights[part].sum() for part in parts]
    true_rate = np.average([np.interp(steps, *curve) for curve in curves], axis=0, weights=shares)
    return false_rate, true_rate, float(np.trapezoid(true_rate, false_rate))


def rates(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the false and the true positive rate at each threshold, from 0 up to 1."""
    place = 1 + np.unique(-scores, return_inverse=True)[1]
    sums = np.array([np.bincount(place, weights * (is_positive == side)) for side in (0, 1)])
    sums = sums.cumsum(axis=1)
    return sums / sums[:, -1:]
