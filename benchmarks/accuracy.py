"""Accuracy and stability on eight real data sets.  python -m benchmarks.accuracy [FOLD_SEED]

Values are imputed and standardised in each training fold, and not logged.
"""

import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.common import arrays, scaler, show
from benchmarks.lasso import lasso_for, rank_by_lasso, size_of
from efs.core.network import soften
from efs.data.design import Design
from efs.methods.filter_scores import fisher_ratio
from efs.methods.gated.retraining import retrain
from efs.methods.registry import METHODS, NAMES, PAPER
from efs.methods.rivals.svm import train_svm
from efs.methods.rivals.svm_rfe import rank_by_svm_rfe
from efs.methods.task import NetworkSettings, Ranking, Task, best_first
from efs.study.settings import Settings

SETS = ["golub", "lymphoma", "colon", "srbct", "prostate_spls", "tox171", "glioma", "alzheimer_csf"]
SIZES = (4, 8, 16, 32, 64)
OWN_SIZE = "Tuned lasso, at its own size"
FOLD_SEED = 2026  # the constants were chosen on other folds


def _softened_svm(task: Task) -> Ranking:
    return replace(rank_by_svm_rfe(replace(task, X=soften(task.X))), retrain=_SoftenedSVM)


class _SoftenedSVM:
    def __init__(self, task: Task) -> None:
        self.svm = train_svm(replace(task, X=soften(task.X)))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.svm.predict(soften(X))


def _robust_fisher(task: Task) -> Ranking:
    scores = fisher_ratio(task.X, task.outcome.y, robust=True)
    return Ranking(best_first(scores), scores, retrain)


# The last three take the recommended strategy apart, to show where its lead comes from.
RANKERS = {method.name: method.rank for method in METHODS.values()} | {
    "Tuned lasso, at equal size": rank_by_lasso,
    "Robust Fisher ratio, our network": _robust_fisher,
    "SVM-RFE's ranking, our network": lambda task: replace(rank_by_svm_rfe(task), retrain=retrain),
    "SVM-RFE, softened inputs": _softened_svm,
}


def evaluate(name: str, X, y, rows, test) -> list[dict]:
    scaling = scaler().fit(X[rows])
    task, columns = Task.arranged(
        scaling.transform(X[rows]), Design.of(y[rows]), 0, NetworkSettings()
    )
    X_test = scaling.transform(X[test])
    classes = np.array(task.outcome.names)
    results = []
    for method, rank in RANKERS.items():
        ranking = rank(
            replace(task, settings=Settings().network) if method == NAMES[PAPER] else task
        )
        scores = {}
        for size in SIZES:
            top = ranking.top(size)
            predicted = ranking.retrain(task.columns(top)).predict(X_test[:, columns[top]])
            scores[size] = 100 * balanced_accuracy_score(y[test], classes[predicted])
        results.append(
            {"set": name, "Method": method, "top": set(columns[ranking.top(16)])} | scores
        )
    lasso = lasso_for(task)
    score = 100 * balanced_accuracy_score(y[test], classes[lasso.predict(X_test[:, columns])])
    return [*results, {"set": name, "Method": OWN_SIZE, "Score": score, "Size": size_of(lasso)}]


def overlap(tops: pd.Series) -> float:
    return np.mean([len(a & b) / 16 for a, b in combinations(tops, 2)])


def main(seed: int = FOLD_SEED) -> None:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=seed)
    data = {name: arrays(name) for name in SETS}
    batches = Parallel(n_jobs=-1)(
        delayed(evaluate)(name, X, y, rows, test)
        for name, (X, y) in data.items()
        for rows, test in folds.split(X, y)
    )
    results = pd.DataFrame([row for batch in batches for row in batch])
    lasso = results[results["Method"] == OWN_SIZE].groupby("set", sort=False)
    results = results[results["Method"] != OWN_SIZE].copy()
    results["mean"] = results[list(SIZES)].mean(axis=1)
    by_set = results.groupby(["Method", "set"], sort=False)
    table = by_set["mean"].mean().unstack().loc[list(RANKERS), list(SETS)]
    table.insert(0, "Mean", table.mean(axis=1))
    table.insert(
        1, "Overlap", by_set["top"].agg(overlap).groupby("Method").mean().map("{:.2f}".format)
    )
    show("Balanced accuracy (%) over d = 4 to 64, and top-16 overlap", table.reset_index(), 1)
    by_size = results.groupby("Method", sort=False)[list(SIZES)].mean()
    show("By size, over the eight sets", by_size.reset_index(), 1)
    own = lasso.agg({"Score": "mean", "Size": "median"}).T
    own.insert(0, "Mean", own.mean(axis=1))
    show(f"{OWN_SIZE}: balanced accuracy (%), and median size", own.reset_index(names=""), 1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
