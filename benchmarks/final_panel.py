"""The one-click panel against the truth and a lasso.  python -m benchmarks.final_panel"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.common import show
from benchmarks.lasso import size_of, tuned_lasso
from benchmarks.problems import CASES, SIMULATED, problem
from efs import run_study
from efs.data.dataset import Dataset
from efs.data.preparation.fitted import fit_preparation


def lasso(data: Dataset, fresh: Dataset, seed: int) -> tuple[float, int]:
    """With our preparation, and the penalty of least deviance in five folds."""
    rows, columns = map(np.arange, data.values.shape)
    preparation = fit_preparation(data.values, rows, columns, data.recipes, data.design)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    model = tuned_lasso(preparation.apply(data.values, rows), data.labels, folds)
    predicted = model.predict(preparation.apply(fresh.values, np.arange(len(fresh.values))))
    return balanced_accuracy_score(fresh.labels, predicted), size_of(model)


def measure(name: str, seed: int) -> dict[str, float]:
    data, fresh = problem(name, seed)
    study = run_study(data, methods=[], seed=seed, threads=1)
    truth = study.predict(fresh).score
    (low, high) = study.evaluation.interval
    return {
        "Truth": truth,
        "Size": study.panel.size,
        **dict(zip(("Lasso", "Lasso's size"), lasso(data, fresh, seed), strict=True)),
        "Estimate": study.evaluation.estimate,
        "Covered": low <= truth <= high,
        "Truth below": truth < low,
        "Truth above": truth > high,
        "Width": high - low,
        "Signal": study.evaluation.signal,
    }


def main() -> None:
    results = Parallel(n_jobs=-1)(delayed(measure)(name, seed) for seed, name in CASES)
    runs = pd.DataFrame(results, index=[name for _, name in CASES], dtype=float)
    sizes = ["Size", "Lasso's size"]
    runs[runs.columns.difference(sizes)] *= 100
    simulated = runs.index.isin(SIMULATED)
    parts = dict(list(runs.groupby(level=0, sort=False)))
    parts |= {"Simulated": runs[simulated], "Real": runs[~simulated], "All": runs}
    how = dict.fromkeys(runs, "mean") | dict.fromkeys(sizes, "median")
    table = pd.DataFrame({name: part.agg(how) for name, part in parts.items()}).T
    table = table.astype(dict.fromkeys(sizes, int)).rename_axis("Problem")
    panels = ["Truth", "Size", "Lasso", "Lasso's size"]
    show("Final panels: % balanced accuracy, and median size", table[panels].reset_index(), 1)
    show("The verdict (%)", table.drop(columns=panels[1:]).reset_index(), 1)
    gaps = runs["Truth"] - runs["Lasso"]
    print(f"\nLead over the lasso: {gaps.mean():.2f} points, standard error {gaps.sem():.2f}")


if __name__ == "__main__":
    main()
