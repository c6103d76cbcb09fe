"""Does a panel hold elsewhere?  python -m benchmarks.validation [PART ...]

The parts are cohorts, sites and test.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from benchmarks.common import DATA, show
from benchmarks.problems import SIMULATED, problem
from benchmarks.simulated import with_sites
from efs import read_dataset, run_study
from efs.data.dataset import Dataset

FIRST_SEED = 90_000  # these seeds played no part in any choice
RUNS = 200
RUNS_EACH = 40
MODELS = ("network", "linear")


def breast(name: str) -> Dataset:
    files = (DATA / f"breast_{name}{part}.csv.gz" for part in ("", "_genes"))
    return read_dataset(next(files), symbols=next(files), label="class")


def cohorts() -> None:
    rows = []
    for first, second in ("vdx", "nki"), ("nki", "vdx"):
        for model in MODELS:
            study = run_study(breast(first), methods=[], model=model)
            new = breast(second)
            found = study.validate(new, rescale=True, drop_absent=True)
            size = study.panel.size
            rows.append(
                {
                    "From, to": f"{first}, {second}",
                    "Model": model,
                    "Markers found": f"{size - len(found.absent)} of {size}",
                    "In the study": 100 * study.evaluation.estimate,
                    "Rescaled": 100 * found.estimate,
                    "Interval": "{:.0f} to {:.0f}".format(*100 * np.array(found.interval)),
                    "AUC": f"{found.auc:.3f}",
                }
            )
    show("ER status in a second cohort (%)", pd.DataFrame(rows), 1)


def _no_marker(seed: int) -> dict[str, bool]:
    data = with_sites(seed, sites=3 + seed % 3)
    splits = ["sites"] if seed % 10 else ["sites", "folds"]
    return {
        s: run_study(data, methods=[], splits=s, seed=seed, threads=1).evaluation.signal
        for s in splits
    }


def sites() -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + RUNS)
    found = pd.DataFrame(Parallel(-1)(delayed(_no_marker)(seed) for seed in seeds), dtype=float)
    table = pd.DataFrame({"Runs": found.count(), "Signal (%)": 100 * found.mean()})
    show("Sites without a true marker", table.rename_axis("Splits").reset_index(), 1)
    for splits in ("folds", "sites"):
        data = read_dataset(DATA / "stemcells_4studies.csv.gz")
        print(run_study(data, methods=[], splits=splits).sentence)


def _as_a_test(name: str, model: str, seed: int) -> dict[str, float]:
    data, fresh = problem(name, seed)
    study = run_study(data, methods=[], model=model, seed=seed, threads=1)
    at_90 = study.with_diagnosis(positive="B", specificity=0.9)
    answers = at_90.predict(fresh).table
    is_case = fresh.labels == "B"
    odds = logit(answers[["B"]].clip(1e-9, 1 - 1e-9))
    called = answers["predicted"] == "B"
    return {
        "Problem": name,
        "Model": model,
        "Accuracy": 100 * study.predict(fresh).score,
        "Slope": LogisticRegression().fit(odds, is_case, np.full(len(odds), 1e6)).coef_.item(),
        "Specificity": 100 * (1 - called[~is_case].mean()),
        "Sensitivity": 100 * called[is_case].mean(),
        "Estimated sensitivity": 100 * at_90.diagnosis.sensitivity.value,
    }


def test() -> None:
    names = [name for name, (sizes, _) in SIMULATED.items() if len(sizes) == 2] * RUNS_EACH
    runs = (
        delayed(_as_a_test)(n, m, s) for s, n in enumerate(names, FIRST_SEED + 1000) for m in MODELS
    )
    found = pd.DataFrame(Parallel(-1)(runs))
    groups = pd.concat([found, found.assign(Problem="All")]).groupby(["Model", "Problem"])
    table = groups.mean().assign(**{"Median slope": groups["Slope"].median()})
    show("In fresh samples", table.reset_index())


PARTS = {"cohorts": cohorts, "sites": sites, "test": test}

if __name__ == "__main__":
    from benchmarks.validation import PARTS as parts  # by name, so that workers can import them

    for part in sys.argv[1:] or parts:
        parts[part]()
