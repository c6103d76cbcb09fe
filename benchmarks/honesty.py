"""Is the verdict honest?  python -m benchmarks.honesty

Each run is a default study, without the rivals, which play no part in the verdict.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import load, show
from efs import run_study
from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP
from efs.data.synthetic import shifted_classes
from efs.study.evaluation import Verdict

SHUFFLES = 200
# Class sizes and the shift of each class's five markers, among 500 features.
SIMULATIONS = [
    ((30, 30), 0.6),
    ((30, 30), 1.0),
    ((30, 30), 1.5),
    ((40, 20), 1.2),
    ((20, 20, 20), 1.5),
]
RUNS_EACH = 40
FIRST_SEED = 20_000  # the interval's upper end was set on other seeds


def shuffled(dataset: Dataset, seed: int) -> Verdict:
    labels = np.random.default_rng(seed).permutation(dataset.labels)
    return run_study(replace(dataset, labels=labels), methods=[], seed=seed, threads=1).verdict


def coverage(class_sizes: tuple[int, ...], shift: float, seed: int) -> dict[str, float]:
    data = shifted_classes(class_sizes, 500, shift, markers=5, seed=seed)
    fresh = shifted_classes([3000] * len(class_sizes), 500, shift, markers=5, seed=10**6 + seed)
    study = run_study(data, methods=[], seed=seed, threads=1)
    truth, (low, high) = study.predict(fresh).balanced_accuracy, study.verdict.interval
    return {
        "Estimate": study.verdict.balanced_accuracy,
        "Truth": truth,
        "Covered": low <= truth <= high,
        "Truth below": truth < low,
        "Width": high - low,
    }


def in_words(verdict: Verdict) -> str:
    low, high = verdict.interval
    signal = "signal" if verdict.signal else "no signal"
    return f"{verdict.balanced_accuracy:.1%} ({100 * low:.0f} to {100 * high:.0f}), {signal}"


def show_real_data() -> None:
    rows = [
        (name, in_words(run_study(load(name, only_scaled=False), methods=[]).verdict))
        for name in ("golub", "colon", "srbct")
    ]
    mice = load("mice_protein", only_scaled=False)
    by_row = replace(mice, options=replace(mice.options, group=NO_GROUP))
    rows += [
        ("mice_protein, by mouse (the default)", in_words(run_study(mice, methods=[]).verdict)),
        ("mice_protein, by row, d = 16", in_words(run_study(by_row, methods=[], size=16).verdict)),
    ]
    show("Real labels", pd.DataFrame(rows, columns=["Data", "Verdict"]))


def show_shuffled() -> None:
    colon = load("colon", only_scaled=False)
    verdicts = Parallel(n_jobs=-1)(delayed(shuffled)(colon, seed) for seed in range(SHUFFLES))
    row = {
        "Mean balanced accuracy": 100 * np.mean([v.balanced_accuracy for v in verdicts]),
        "Signal claimed": 100 * np.mean([v.signal for v in verdicts]),
    }
    show(f"colon with shuffled labels, {SHUFFLES} runs (%)", pd.DataFrame([row]), 1)


def show_coverage() -> None:
    cases = [case for case in SIMULATIONS for _ in range(RUNS_EACH)]
    seeded = enumerate(cases, FIRST_SEED)
    results = Parallel(n_jobs=-1)(delayed(coverage)(*case, seed) for seed, case in seeded)
    runs = 100 * pd.DataFrame(results, index=[f"{sizes}, {shift}" for sizes, shift in cases])
    table = runs.groupby(level=0, sort=False).mean()
    table.loc["All"] = runs.mean()
    title = f"Coverage at 60 samples (%); the widest interval is {runs['Width'].max():.1f} points"
    show(title, table.rename_axis("Classes, shift").reset_index(), 1)


if __name__ == "__main__":
    show_coverage()
    show_shuffled()
    show_real_data()
