"""How the held-out answers fall among the classes."""

import numpy as np
import pandas as pd
from sklearn import metrics

from efs.outcomes import Classes
from efs.study.results import Results
from efs.study.scoring.evaluation import pooled_count, wilson_interval
from efs.study.scoring.held_out import HeldOut
from efs.study.views.tables import predictions_table

SUBJECTS_IN_A_GROUP = 15
OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look


def confusion_table(truth: Classes, rows: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    """True classes × predicted classes, in samples: one tested three times gives a third each."""
    counts = np.zeros((truth.n_outputs, truth.n_outputs))
    np.add.at(counts, (truth.y[rows], predicted), 1 / np.bincount(rows)[rows])
    return pd.DataFrame(counts, index=truth.names, columns=truth.names)


def study_confusion(study: Results) -> pd.DataFrame:
    found = study.evaluation
    return confusion_table(study.design.outcome.categories, found.row, found.predicted)


def misclassified_table(study: Results) -> pd.DataFrame:
    """The samples that were often wrong, worst first."""
    tests = predictions_table(study)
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
    """False and true positive rates, and the area under them, for one class against the rest.

    The curves of sites are averaged, as their scores are.
    """
    is_positive = held.design.outcome.categories.y[held.rows] == positive
    scores = held.outputs[held.chosen()[0], :, positive]
    weights = held.by_entry()[0]
    curves = [
        metrics.roc_curve(is_positive[part], scores[part], sample_weight=weights[part])[:2]
        for part in held.parts
        if len(set(is_positive[part])) > 1  # the data's own split may test no sample of a class
    ]
    if not curves:
        return np.array([]), np.array([]), np.nan
    false_rate = np.unique(np.concatenate([x for x, _ in curves])).repeat(2)
    steps = false_rate + np.resize([-1e-12, 1e-12], len(false_rate))
    true_rate = np.mean([np.interp(steps, *curve) for curve in curves], axis=0)
    return false_rate, true_rate, float(metrics.auc(false_rate, true_rate))


def calibration_table(held: HeldOut, probabilities: np.ndarray, positive: str) -> pd.DataFrame:
    """Groups of samples by their probability, with the two classes weighed equally."""
    k = held.design.outcome.categories.names.index(positive)
    weights = held.by_entry()[0]
    is_positive = held.design.outcome.categories.y[held.rows] == k
    chance = probabilities[:, k]
    weights = weights / np.bincount(is_positive, weights)[1 * is_positive] / 2
    order = np.argsort(chance)
    subjects = pooled_count(held.tested.subjects_per_stratum)
    count = np.clip(subjects // SUBJECTS_IN_A_GROUP, 3, 10)
    group = (np.cumsum(weights[order]) * (count - 1e-6)).astype(int)
    rows = []
    for members in (order[group == each] for each in np.unique(group)):
        predicted, seen = (
            np.average(v[members], weights=weights[members]) for v in (chance, is_positive)
        )
        rows.append((predicted, seen, *wilson_interval(min(seen, 1), subjects / count)))
    return pd.DataFrame(rows, columns=["predicted", "seen", "low", "high"])
