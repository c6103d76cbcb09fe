"""Accuracy and stability on eight real data sets.  python -m benchmarks.accuracy [FOLD_SEED]

Values are imputed and standardised in each training fold, and not logged.
"""

import sys
from itertools import combinations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.common import arrays, scaler, show
from efs.core.network import soften
from efs.data.design import Design
from efs.methods.column_order import content_order
from efs.methods.registry import METHODS, NAMES, RECOMMENDED
from efs.methods.task import NetworkSettings, Task
from efs.study.settings import Settings

SETS = ["golub", "lymphoma", "colon", "srbct", "prostate_spls", "tox171", "glioma", "alzheimer_csf"]
SIZES = (4, 8, 16, 32, 64)
FOLD_SEED = 2026  # the constants were chosen on other folds
# The recommended strategy softens outliers; this row shows how much of its lead that explains.
SOFTENED_SVM = "SVM-RFE, softened inputs"


def evaluate(name: str, X, y, rows, test, methods: list[str]) -> list[dict]:
    scaling = scaler().fit(X[rows])
    X_fit, X_test = scaling.transform(X[rows]), scaling.transform(X[test])
    columns = content_order(X_fit)
    results = []
    for key in methods:
        prepare, method = (soften, "svm-rfe") if key == SOFTENED_SVM else (np.asarray, key)
        settings = NetworkSettings() if key == RECOMMENDED else Settings().network
        task = Task(prepare(X_fit.take(columns, axis=1)), Design.of(y[rows]), 0, settings)
        ranking, scores = METHODS[method].rank(task), {}
        for size in SIZES:
            top = ranking.top(size)
            predicted = ranking.retrain(task.columns(top)).predict(prepare(X_test[:, columns[top]]))
            scores[size] = 100 * balanced_accuracy_score(y[test], predicted)
        top16 = set(columns[ranking.top(16)])
        results.append({"set": name, "Method": NAMES.get(key, key), "top": top16} | scores)
    return results


def overlap(tops: pd.Series) -> float:
    return np.mean([len(a & b) / 16 for a, b in combinations(tops, 2)])


def main(seed: int = FOLD_SEED, methods: tuple[str, ...] = (*METHODS, SOFTENED_SVM)) -> None:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=seed)
    data = {name: arrays(name) for name in SETS}
    batches = Parallel(n_jobs=-1)(
        delayed(evaluate)(name, X, y, rows, test, list(methods))
        for name, (X, y) in data.items()
        for rows, test in folds.split(X, y)
    )
    results = pd.DataFrame([row for batch in batches for row in batch])
    results["mean"] = results[list(SIZES)].mean(axis=1)
    by_set = results.groupby(["Method", "set"], sort=False)
    table = by_set["mean"].mean().unstack(sort=False)
    table.insert(0, "Mean", table.mean(axis=1))
    table.insert(
        1, "Overlap", by_set["top"].agg(overlap).groupby("Method").mean().map("{:.2f}".format)
    )
    show("Balanced accuracy (%) over d = 4 to 64, and top-16 overlap", table.reset_index(), 1)
    by_size = results.groupby("Method", sort=False)[list(SIZES)].mean()
    show("By size, over the eight sets", by_size.reset_index(), 1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
