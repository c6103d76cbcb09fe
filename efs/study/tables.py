"""A study's results as tables, for the pages, the report and the downloads alike."""

import numpy as np
import pandas as pd
from sklearn import metrics

from efs.study.study import Study

OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look


def _panel_shares(study: Study) -> np.ndarray:
    """For each of the data set's features, the share of the folds whose panel had it."""
    folds = study.comparison.folds
    chosen = np.concatenate([fold.panel for fold in folds])
    return np.bincount(chosen, minlength=len(study.source.features)) / len(folds)


def ranking_table(study: Study) -> pd.DataFrame:
    ranking, source = study.panel.ranking, study.source
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(ranking) + 1),
            "feature": [source.features[i] for i in ranking],
            "description": [source.descriptions[i] for i in ranking],
            "score": study.panel.scores,
            "chosen_by_folds": _panel_shares(study)[ranking],
        }
    )


def panel_table(study: Study) -> pd.DataFrame:
    """`effect_size` is Cohen's d: the class with the highest mean against the other samples."""
    panel, source = study.panel, study.source
    effects = [_effect(panel.values_of(i), study.comparison.y) for i in panel.features]
    table = ranking_table(study).head(panel.size).drop(columns="score")
    table.insert(3, "higher_in", [source.classes[highest] for highest, _ in effects])
    table.insert(4, "effect_size", [size for _, size in effects])
    table["stand_ins"] = [
        "; ".join(f"{source.features[i]} (r = {r:.2f})" for i, r in found)
        for found in panel.stand_ins
    ]
    return table


def _effect(values: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    values, y = values[~np.isnan(values)].astype(float), y[~np.isnan(values)]
    highest = int(pd.Series(values).groupby(y).mean().idxmax())
    inside, outside = values[y == highest], values[y != highest]
    if not outside.size or len(values) < 3:
        return highest, np.nan
    pooled = (inside.var() * len(inside) + outside.var() * len(outside)) / (len(values) - 2)
    return highest, (inside.mean() - outside.mean()) / pooled**0.5 if pooled else np.inf


def predictions_table(study: Study) -> pd.DataFrame:
    """Every out-of-fold prediction of the folds' panels."""
    tested, classes = study.out_of_fold, np.array(study.source.classes)
    columns = {
        "sample": np.array(study.source.samples)[tested.row],
        "fold": tested.fold + 1,
        "class": classes[study.comparison.y[tested.row]],
        "predicted": classes[tested.predicted],
    }
    chances = {f"P({name})": tested.probabilities[:, k] for k, name in enumerate(classes)}
    return pd.DataFrame(columns | chances)


def confusion_table(study: Study) -> pd.DataFrame:
    """True classes × predicted classes, in samples: one tested three times gives a third each."""
    tested, classes = study.out_of_fold, study.source.classes
    counts = np.zeros((len(classes), len(classes)))
    cells = study.comparison.y[tested.row], tested.predicted
    np.add.at(counts, cells, 1 / np.bincount(tested.row)[tested.row])
    return pd.DataFrame(counts, index=classes, columns=classes)


def misclassified_table(study: Study) -> pd.DataFrame:
    """The samples that were often wrong, worst first."""
    tests = predictions_table(study).assign(row=study.out_of_fold.row)
    tests["tested"] = tests.groupby("row")["fold"].transform("size")
    wrong = tests[tests["class"] != tests["predicted"]].groupby("row")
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
    rows, chance = study.out_of_fold.by_sample(study.out_of_fold.probabilities[:, positive])
    is_positive = study.comparison.y[rows] == positive
    if not is_positive.any():  # the data's own split may test no sample of a class
        return np.array([]), np.array([]), np.nan
    false_rate, true_rate, _ = metrics.roc_curve(is_positive, chance)
    return false_rate, true_rate, float(metrics.auc(false_rate, true_rate))
