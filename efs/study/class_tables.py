"""How the held-out answers fall among the classes."""

import numpy as np
import pandas as pd
from sklearn import metrics

from efs.study.prediction import Prediction
from efs.study.study import Study
from efs.study.tables import predictions_table

OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look


def confusion_table(study: Study) -> pd.DataFrame:
    """True classes × predicted classes, in samples: one tested three times gives a third each."""
    tested, classes = study.evaluation, study.classes
    counts = np.zeros((len(classes), len(classes)))
    cells = study.design.outcome.groups.y[tested.row], tested.predicted
    np.add.at(counts, cells, 1 / np.bincount(tested.row)[tested.row])
    return pd.DataFrame(counts, index=classes, columns=classes)


def new_confusion_table(prediction: Prediction, classes: list[str]) -> pd.DataFrame:
    """True × predicted classes of new samples, of which at least one has a known class."""
    predicted = prediction.table.iloc[:, 1]  # by position: a class may be called "predicted"
    counts = metrics.confusion_matrix(prediction.labels, predicted, labels=classes)
    return pd.DataFrame(counts, index=classes, columns=classes)


def misclassified_table(study: Study) -> pd.DataFrame:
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


def roc_curve(study: Study, positive: int) -> tuple[np.ndarray, np.ndarray, float]:
    """False and true positive rates, and the area under them, for one class against the rest.

    Each sample counts once, with the mean of its out-of-fold probabilities.
    """
    rows, chance = study.evaluation.by_sample(study.evaluation.probabilities[:, positive])
    is_positive = study.design.outcome.groups.y[rows] == positive
    if not is_positive.any():  # the data's own split may test no sample of a class
        return np.array([]), np.array([]), np.nan
    false_rate, true_rate, _ = metrics.roc_curve(is_positive, chance)
    return false_rate, true_rate, float(metrics.auc(false_rate, true_rate))
