"""The ratio route beside a tuned lasso, and its cost on real sets.  python -m benchmarks.ratios"""

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.accuracy import FOLD_SEED, SETS
from benchmarks.common import arrays, scaler, show
from benchmarks.final_panel import lasso
from benchmarks.simulated import made_up
from efs import run_study
from efs.data.design import Design
from efs.data.synthetic import ratio_problem
from efs.methods.gated.auto import or_by_ratios, rank_without_ratios
from efs.methods.gated.ratios import has_ratio, screen_ratios
from efs.methods.task import Ranking, Task

SEEDS = range(700, 705)  # these played no part in any choice
SAMPLES = 120
FRESH = 2000
PROBLEMS = [(3.5, 200), (3.5, 2000), (10, 200), (10, 2000)]  # the shared factor, and the features
SIZES = (2, 4, 8, 16, 32)


def simulated(shared: float, n_features: int, seed: int) -> dict[str, float]:
    X, y = ratio_problem(SAMPLES + FRESH, n_features, shared, seed)
    data = made_up(X[:SAMPLES], labels=y[:SAMPLES].astype(str))
    fresh = made_up(X[SAMPLES:], labels=y[SAMPLES:].astype(str))
    study = run_study(data, methods=[], repeats=1, seed=seed, threads=1)
    model = study.panel.model
    calls = model.outputs(fresh.values[:, model.preparation.columns], None).argmax(axis=1)
    of_lasso, size = lasso(data, fresh, seed)
    return {
        "Features": n_features,
        "shared": shared,
        "r": np.corrcoef(X[:, 0], X[:, 1])[0, 1],
        "Estimate": 100 * study.evaluation.estimate,
        "On fresh samples": 100 * balanced_accuracy_score(y[SAMPLES:], calls),
        "Size": study.panel.size,
        "Lasso": 100 * of_lasso,
        "Its size": size,
    }


def real(name: str) -> dict[str, object]:
    """Count the folds in which the screen fires and the route is taken, and what that changes."""
    X, y = arrays(name)
    folds = [*RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=FOLD_SEED).split(X, y)]
    fired = 0
    changes = []
    for rows, held_out in folds:
        scaled = scaler().fit(X[rows]).transform(X)
        everyone = Task(np.ascontiguousarray(scaled, np.float32), Design.of(y))
        task, test = everyone.rows(rows), everyone.rows(held_out)
        if has_ratio(screen_ratios(task)):
            fired += 1
            before = rank_without_ratios(task)
            if (after := or_by_ratios(task, before)) is not before:
                changes.append(_score(after, task, test) - _score(before, task, test))
    change = 100 * sum(changes) / len(folds)
    return {"Set": name, "Fired": fired, "Taken": len(changes), "Change in points": change}


def _score(ranking: Ranking, task: Task, test: Task) -> float:
    tops = map(ranking.top, SIZES)
    return np.mean([test.columns(top).score(ranking.retrain(task.columns(top))) for top in tops])


def main() -> None:
    runs = pd.DataFrame([simulated(*problem, seed) for problem in PROBLEMS for seed in SEEDS])
    means = runs.groupby(["shared", "Features"]).mean().reset_index().drop(columns="shared")
    show(f"Balanced accuracy (%) with one ratio, at {SAMPLES} samples", means)
    show("Real sets, in ten folds, over d = 2 to 32", pd.DataFrame(map(real, SETS)))


if __name__ == "__main__":
    main()
