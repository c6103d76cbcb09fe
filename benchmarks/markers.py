"""Short panels, false markers, forecasts and pathways.

python -m benchmarks.markers [short|false|forecast|pathways ...]
"""

import sys
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import train_test_split

from benchmarks.accuracy import FOLD_SEED, SETS
from benchmarks.common import load, show
from benchmarks.simulated import made_up
from efs.biology.sets import shipped_sets
from efs.data.audit import audit
from efs.data.dataset import Dataset
from efs.data.examples import load_example
from efs.data.options import ReadOptions
from efs.explore.statistics import feature_statistics
from efs.methods.complements import complementary
from efs.methods.gated.elimination import wide_scores
from efs.methods.gated.retraining import retrain
from efs.methods.task import best_first
from efs.outcomes import Classes
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.procedure import Procedure
from efs.study.markers.pathways import pathways_of
from efs.study.run import plan_study, run_study
from efs.study.settings import Settings

SIZES = (1, 2, 3, 4, 8, 16)


def _both_orders(name: str) -> list[dict]:
    plan = plan_study(load(name, only_scaled=False), Settings(seed=FOLD_SEED))
    rows = []
    for training, test in plan.splits:
        procedure = Procedure.on(plan.cohort, training, plan.settings)
        task = procedure.task
        unseen = procedure.unseen(test)
        singly = best_first(wide_scores(task))
        for title, order in {
            "As ranked": singly,
            "Re-ordered": complementary(task, singly),
        }.items():
            tops = {size: np.sort(order[:size]) for size in SIZES}
            scores = {
                size: 100 * unseen.columns(top).score(retrain(task.columns(top)))
                for size, top in tops.items()
            }
            rows.append({"Order": title, "set": name} | scores)
    return rows


def short() -> None:
    found = Parallel(n_jobs=-1)(delayed(_both_orders)(name) for name in SETS)
    by_set = pd.DataFrame(chain(*found)).groupby(["Order", "set"]).mean()
    gains = by_set.loc["Re-ordered"] - by_set.loc["As ranked"]
    table = by_set.groupby("Order").mean()
    table.loc["Gain"] = gains.mean()
    table.loc["Its standard error"] = gains.sem()
    show("Balanced accuracy (%) by size", table.reset_index(), 1)


def _planted(name: str, shift: float, size: int, seed: int) -> tuple[float, float, int, int]:
    """Random classes on real values, with five features shifted."""
    real = load(name)
    rng = np.random.default_rng(seed)
    y = rng.permutation(len(real.samples)) % 2
    X = real.values.copy()
    true = rng.choice(X.shape[1], 5, replace=False)
    X[:, true] += np.outer(y, shift * X[:, true].std(axis=0))
    data = made_up(X, real.samples, real.features, np.array(["a", "b"])[y])
    study = run_study(data, methods=[], repeats=1, size=size, sizes=[size], threads=1)
    is_false = ~np.isin(study.panel.features, true)
    is_trusted = study.markers.table()["q"].to_numpy() < 0.1
    return is_false.sum(), study.expected_false, (is_false & is_trusted).sum(), is_trusted.sum()


def false() -> None:
    rows = []
    for name in ("prostate_spls", "tox171", "srbct"):
        for shift, size in (1.0, 4), (1.0, 8), (1.5, 8), (1.5, 16):
            runs = Parallel(n_jobs=-1)(delayed(_planted)(name, shift, size, s) for s in range(10))
            truth, said, wrong, trusted = pd.DataFrame(runs, dtype=float).dropna().mean()
            rows.append((name, shift, size, truth, said, 100 * wrong / trusted))
    columns = ["Set", "Shift (SD)", "Size", "False markers", "Said", "False at q < 0.1 (%)"]
    show("False markers, in studies with a signal", pd.DataFrame(rows, columns=columns), 1)


def _subset(data: Dataset, rows: np.ndarray) -> Dataset:
    samples = [data.samples[row] for row in rows]
    return made_up(data.values[rows], samples, data.features, data.labels[rows])


def _forecast(name: str, seed: int) -> tuple[str, float, float, float]:
    data = load(name)
    every = np.arange(len(data.samples))
    large = train_test_split(every, train_size=100, stratify=data.labels, random_state=seed)[0]
    small = train_test_split(large, train_size=50, stratify=data.labels[large], random_state=0)[0]
    settings = {"methods": [], "size": 8, "sizes": [8], "seed": seed}
    now = run_study(_subset(data, small), settings, learning_curve=True, threads=1)
    later = run_study(_subset(data, large), settings, threads=1)
    said = now.learning.forecast.estimate if now.learning.forecast else np.nan
    return name, now.evaluation.estimate, said, later.evaluation.estimate


def forecast() -> None:
    names = "alzheimer_csf", "tox171"
    runs = Parallel(n_jobs=-1)(delayed(_forecast)(name, s) for name in names for s in range(15))
    table = pd.DataFrame(runs, columns=["Set", "With 50", "Forecast", "With 100"]).dropna()
    show("Balanced accuracy (%)", (100 * table.groupby("Set").mean()).reset_index(), 1)


def _any_pathway(data: Dataset, seed: int | None) -> int:
    if seed is not None:
        data = replace(
            data, outcome=Classes.of(np.random.default_rng(seed).permutation(data.labels))
        )
    found = feature_statistics(data, Cohort.of(data, audit(data)), None)
    return int((pathways_of(found, shipped_sets()).table["q"] < 0.05).sum())


def pathways() -> None:
    by_er = ReadOptions(label="class", ignore=("age", "size", "grade", "node", "time", "event"))
    rows = []
    for name in ("breast_vdx", "breast_nki"):
        data = load_example(name, by_er)
        shuffled = Parallel(n_jobs=-1)(delayed(_any_pathway)(data, seed) for seed in range(100))
        rows.append((name, _any_pathway(data, None), f"{np.mean(np.array(shuffled) > 0):.0%}"))
    columns = ["Set", "Sets found for ER status", "Shuffles that find any"]
    show("Gene sets at q < 0.05", pd.DataFrame(rows, columns=columns))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (short, false, forecast, pathways)}
    for name in sys.argv[1:] or parts:
        parts[name]()
