"""False signals and power by design, and the real sets with sites, pairs and taxa beside a lasso.

python -m benchmarks.designs [--runs N] [--only simulated|real]
"""

import argparse
import sys
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import DATA, show
from benchmarks.lasso import lasso_for, size_of
from benchmarks.simulated import designed
from efs.data.dataset import Dataset
from efs.data.load import read_dataset
from efs.runtime.parallel import Workers, results_of
from efs.study.fitting.fold import evaluate_fold
from efs.study.fitting.procedure import Procedure
from efs.study.run import plan_study, run_study
from efs.study.scoring.evaluation import evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.settings import Settings
from efs.study.views.class_tables import roc_curve

DESIGNS: dict[str, dict[str, Any]] = {
    "2 sites": {"sites": 2},
    "4 sites": {"sites": 4},
    "50 sites of 4": {"sites": 50, "subjects": 200},
    "pairs": {"subjects": 50, "samples_each": 2, "paired": True},
    "sites with pairs": {"subjects": 50, "samples_each": 2, "paired": True, "sites": 2},
    "replicates": {"subjects": 50, "samples_each": 3},
    "age as a covariate": {"with_age": True},
    "age, 250 samples": {"with_age": True, "subjects": 250},
    "sites with age": {"with_age": True, "sites": 3},
}
REAL = {
    "alzheimer_4sites": {},
    "stemcells_4studies": {},
    "crc_5studies": {},
    "crc_zeller_siamcat": {},
    "kostic_pairs": {},
    "headneck_pairs": {},
    "vac18": {},
}


def simulated(runs: int) -> None:
    rows = []
    for (name, design), kind in product(DESIGNS.items(), ("classes", "value", "survival")):
        if kind == "survival" and design.get("paired"):
            continue
        signals = {
            effect: [signal_of(designed(kind, seed, effect, **design)) for seed in range(count)]
            for effect, count in ((0, runs), (0.7, runs // 5))
        }
        rows.append((name, kind, *(f"{np.mean(each):.0%}" for each in signals.values())))
        print(*rows[-1], sep="\t", file=sys.stderr)
    show(
        "Signals claimed",
        pd.DataFrame(rows, columns=["Design", "Outcome", "False signals", "True ones found"]),
    )


def signal_of(dataset: Dataset) -> bool:
    """The verdict's folds alone: the figures beside it decide nothing."""
    plan = plan_study(dataset, Settings(methods=()))
    fit = partial(evaluate_fold, settings=plan.settings, sizes=plan.sizes)
    fits = [partial(fit, split=each) for each in plan.splits]
    folds = results_of(fits, plan.cohort, lambda _: None, Workers())
    design = plan.cohort.design
    return evaluate(HeldOut.of(folds, design, plan.sizes.candidates, 0, design.blocks)).signal


def lasso(dataset: Dataset, settings: Settings) -> tuple[float, float, float]:
    """On the same folds and prepared values, with its penalty chosen in inner folds."""
    plan = plan_study(dataset, settings)
    design = plan.cohort.design
    outputs = []
    sizes = []
    for rows, test in plan.splits:
        prepared = Procedure.on(plan.cohort, rows, settings)
        best = lasso_for(prepared.task)
        outputs.append(best.predict_proba(prepared.unseen(test).X)[:, prepared.output_order])
        sizes.append(size_of(best))
    stacked = np.vstack(outputs)[None]
    tests = [test for _, test in plan.splits]
    held = HeldOut(design, tests, [1], stacked, stacked.argmax(axis=2), 0, design.blocks)
    auc = roc_curve(held, 1)[2] if design.outcome.n_outputs == 2 else np.nan
    return held.scores(None)[0, 0], auc, float(np.median(sizes))


def real() -> None:
    rows = []
    for name, reading in REAL.items():
        dataset = read_dataset(DATA / f"{name}.csv.gz", **reading)
        for paired in (False, True) if dataset.design.is_paired else (False,):
            settings = Settings(methods=(), paired=paired)
            study = run_study(dataset, settings)
            new_site = study.secondary.get("new_site")
            rows.append(
                (
                    f"{name}, within subjects" if paired else name,
                    study.evaluation.estimate,
                    study.diagnosis.auc.value if study.diagnosis else np.nan,
                    study.panel.size,
                    new_site.estimate if new_site else np.nan,
                    *lasso(dataset, settings),
                )
            )
            print(*rows[-1], sep="\t", file=sys.stderr)
    ours = ["Balanced accuracy", "AUC", "Size", "At a new site"]
    show(
        "Real sets",
        pd.DataFrame(rows, columns=["Set", *ours, "Lasso", "Its AUC", "Its size"]).round(2),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", choices=["simulated", "real"])
    arguments = parser.parse_args()
    if arguments.only != "real":
        simulated(arguments.runs)
    if arguments.only != "simulated":
        real()
