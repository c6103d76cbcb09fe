"""Is the verdict honest?  python -m benchmarks.honesty

Each run is a default study, without the rivals, which play no part in the verdict.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import load, show
from benchmarks.simulated import changed, made_up
from efs import run_study
from efs.data.dataset import Dataset
from efs.data.options import NO_GROUP
from efs.study.scoring.evaluation import Evaluation

SHUFFLES = 200
# Subjects in each class. Under 20 in all, or under 40 in doubt, a permutation test decides.
SMALL = [(3, 3), (5, 5), (8, 8), (8, 8, 8), (4, 40), (12, 12)]
SMALL_FEATURES = 100
FIRST_SEED = 60_000  # these seeds played no part in any choice


def shuffled(dataset: Dataset, seed: int) -> Evaluation:
    labels = np.random.default_rng(seed).permutation(dataset.labels)
    return run_study(changed(dataset, labels=labels), methods=[], seed=seed, threads=1).evaluation


def cut_from(colon: Dataset, sizes: tuple[int, ...], seed: int) -> Dataset:
    """Some of its samples and genes, with made-up classes of these sizes."""
    rng = np.random.default_rng([seed, 1])
    labels = np.repeat([*"ABC"][: len(sizes)], sizes)
    values = rng.choice(rng.choice(colon.values, len(labels), False), SMALL_FEATURES, False, axis=1)
    samples = colon.samples[: len(labels)]
    features = colon.features[:SMALL_FEATURES]
    return made_up(np.ascontiguousarray(values), samples, features, labels, kind="log")


def in_words(verdict: Evaluation) -> str:
    low, high = verdict.interval
    signal = "signal" if verdict.signal else "no signal"
    return f"{verdict.estimate:.1%} ({100 * low:.0f} to {100 * high:.0f}), {signal}"


def show_real_data() -> None:
    rows = [
        (name, in_words(run_study(load(name, only_scaled=False), methods=[]).evaluation))
        for name in ("golub", "colon", "srbct")
    ]
    mice = load("mice_protein", only_scaled=False)
    by_row = changed(mice, options=replace(mice.options, group=NO_GROUP))
    rows += [
        ("mice_protein, by mouse (the default)", in_words(run_study(mice, methods=[]).evaluation)),
        (
            "mice_protein, by row, d = 16",
            in_words(run_study(by_row, methods=[], size=16).evaluation),
        ),
    ]
    show("Real labels", pd.DataFrame(rows, columns=["Data", "Verdict"]))


def show_shuffled() -> None:
    colon = load("colon", only_scaled=False)
    rows = []
    for k, sizes in enumerate([None, *SMALL]):
        seeds = range(FIRST_SEED + k * SHUFFLES, FIRST_SEED + (k + 1) * SHUFFLES)
        runs = (delayed(shuffled)(cut_from(colon, sizes, s) if sizes else colon, s) for s in seeds)
        found = Parallel(n_jobs=-1)(runs)
        figures = [(e.rule == "permutations", e.estimate, e.chance, e.signal) for e in found]
        means = 100 * np.mean(figures, axis=0)
        rows.append((" + ".join(map(str, sizes or (40, 22))), *means))
        print(rows[-1], file=sys.stderr, flush=True)
    columns = ["Samples", "Decided by permutations", "Mean estimate", "Chance", "Signal claimed"]
    show(f"Shuffled labels, {SHUFFLES} runs each (%)", pd.DataFrame(rows, columns=columns), 1)


if __name__ == "__main__":
    show_real_data()
    show_shuffled()
