"""Survival times, values and covariates.  python -m benchmarks.outcomes [PART ...]

The parts are accuracy, pairs, shuffled, coverage, covariates and time.
"""

import sys
import time
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import RidgeCV, enet_path
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from benchmarks.common import DATA, scaler, show
from benchmarks.simulated import changed, made_up, with_outcome
from efs import read_dataset, run_study
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.options import ReadOptions
from efs.methods.filter_scores import filter_scores
from efs.methods.folds import stratified_folds
from efs.methods.registry import METHODS, RECOMMENDED
from efs.methods.task import NetworkSettings, Task, best_first
from efs.outcomes import Survival

SURVIVAL = ["breast_vdx", "breast_nki", "breast_biospear", "lung_beer", "kirc_rppa"]
VALUES = {"riboflavin": False, "liver_alt": True}  # whether to take the log
SIZES = (4, 16, 64)
KINDS = ("value", "survival")
FIRST_SEED = 80_000  # the constants were chosen on other folds
RUNS = 200
COX_RIDGE = 100  # the best of 10, 100 and 1,000 for both rivals


@cache
def load(name: str) -> Dataset:
    roles = (
        {"value": "value", "log_value": VALUES[name]}
        if name in VALUES
        else {"time": "time", "event": "event"}
    )
    return read_dataset(DATA / f"{name}.csv.gz", **roles)


def _univariate_cox(X: np.ndarray, outcome: Survival) -> np.ndarray:
    """Each feature's score test, with the variance from the risk sets."""
    at_risk = (outcome.times >= outcome.times[outcome.events, None]).astype(float)
    at_risk /= at_risk.sum(axis=1, keepdims=True)
    means = at_risk @ X
    return (X[outcome.events] - means).sum(axis=0) ** 2 / (
        (at_risk @ X**2 - means**2).sum(axis=0) + 1e-12
    )


def _at_size(path: np.ndarray, size: int) -> np.ndarray:
    """The largest coefficients where the path first has that many."""
    step = np.argmax([*((path != 0).sum(axis=0)[:-1] >= size), True])
    return best_first(np.abs(path[:, step]))[:size]


def one_fold(data: Dataset, rows: np.ndarray, test: np.ndarray) -> dict[str, float]:
    warnings.simplefilter("ignore")
    scaling = scaler().fit(data.values[rows])
    truth = data.outcome.take(test)
    task, columns = Task.arranged(
        scaling.transform(data.values[rows]), data.design.take(rows), 0, NetworkSettings()
    )
    X = task.X.astype(float)
    unseen = scaling.transform(data.values[test])[:, columns]
    outcome = task.outcome
    if isinstance(outcome, Survival):
        y = Surv.from_arrays(outcome.events, outcome.times)
        model = CoxPHSurvivalAnalysis(COX_RIDGE)
        by_filter = best_first(_univariate_cox(X, outcome))
        path = (
            CoxnetSurvivalAnalysis(l1_ratio=0.5, alpha_min_ratio=0.1, n_alphas=40, tol=1e-5)
            .fit(X, y)
            .coef_
        )
    else:
        y = outcome.y
        model = RidgeCV(np.geomspace(0.1, 1000, 17))
        by_filter = best_first(filter_scores(task))
        path = enet_path(X, (y - y.mean()) / y.std(), l1_ratio=0.5, eps=0.01, alphas=40)[1]

    def score(predicted: np.ndarray) -> float:
        if isinstance(truth, Survival):
            return concordance_index_censored(truth.events, truth.times, predicted)[0]
        return 1 - np.mean((truth.y - predicted) ** 2) / data.outcome.y.var()

    ranking = METHODS[RECOMMENDED].rank(task)
    found = []
    for size in SIZES:
        top = ranking.top(size)
        ours = ranking.retrain(task.columns(top)).predict(unseen[:, top])
        rivals = (
            model.fit(X[:, t], y).predict(unseen[:, t])
            for t in (by_filter[:size], _at_size(path, size))
        )
        found.append([*map(score, (ours, *rivals))])
    return dict(zip(("EFS+MLPs", "Filter", "Elastic net"), np.mean(found, axis=0), strict=True))


def accuracy() -> None:
    for title, names in ("C-index", SURVIVAL), ("R²", VALUES):
        means = {}
        for name in names:
            data = load(name)
            folds = [f for k in range(3) for f in stratified_folds(data.design, 5, FIRST_SEED + k)]
            means[name] = pd.DataFrame(
                Parallel(-1, max_nbytes=None)(delayed(one_fold)(data, *f) for f in folds)
            ).mean()
        table = pd.DataFrame(means)
        table.insert(0, "Mean", table.mean(axis=1))
        show(title, table.rename_axis("Method").reset_index(), 3)


def _each(title: str, measure, runs: int, kinds: tuple[str, ...] = KINDS) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + runs)
    found = {
        kind: pd.DataFrame(Parallel(-1)(delayed(measure)(kind, seed) for seed in seeds)).mean()
        for kind in kinds
    }
    show(
        f"{title}: {runs} runs (%)",
        (100 * pd.DataFrame(found)).T.rename_axis("Outcome").reset_index(),
        1,
    )


def _study(data: Dataset, seed: int):
    return run_study(data, methods=[], seed=seed, threads=1)


def _pair(kind: str, seed: int) -> dict[str, bool]:
    X = np.random.default_rng(seed).standard_normal((400, 1000), np.float32)
    data = with_outcome(X, X[:, 0] * X[:, 1], kind, seed)
    task, columns = Task.arranged(
        X.copy(), Design(data.outcome, np.arange(400)), seed, NetworkSettings()
    )
    return {"Found": {*columns[METHODS[RECOMMENDED].rank(task).top(2)]} == {0, 1}}


def _shuffled(kind: str, seed: int) -> dict[str, bool]:
    """Real outcomes and features, 300 of the latter."""
    data = load("riboflavin" if kind == "value" else "lung_beer")
    rng = np.random.default_rng(seed)
    some = np.sort(rng.choice(len(data.features), 300, replace=False))
    outcome = data.outcome.take(rng.permutation(len(data.samples)))
    data = made_up(
        data.values[:, some], data.samples, [data.features[i] for i in some], None, outcome=outcome
    )
    return {"Signal": _study(data, seed).evaluation.signal}


def _covered(kind: str, seed: int) -> dict[str, float]:
    X = np.random.default_rng(seed).standard_normal((3100, 200), np.float32)
    effect = X[:, :4].sum(axis=1) * (0.25, 0.5, 0.75)[seed % 3]
    study = _study(with_outcome(X[:100], effect[:100], kind, seed), seed)
    truth = study.predict(with_outcome(X[100:], effect[100:], kind, seed + 10**6)).score
    low, high = study.evaluation.interval
    return {
        "Estimate": study.evaluation.estimate,
        "Truth": truth,
        "Truth below": truth < low,
        "Truth above": truth > high,
    }


def _beside_age(kind: str, seed: int) -> dict[str, bool]:
    """Half of 100 features follow age, with r of 0.7; the first of those may be a true marker."""
    rng = np.random.default_rng(seed)
    age = rng.standard_normal(120)
    own = rng.standard_normal((120, 100))
    X = (own + np.outer(age, np.arange(100) < 50)).astype(np.float32)
    studies = []
    for effect in (age, age + own[:, 0])[: 1 + (seed % 4 == 0)]:
        data = with_outcome(X, effect, kind, seed)
        notes = data.facts.frame.assign(age=(60 + 10 * age).astype(str))
        studies.append(
            _study(
                changed(
                    data,
                    facts=notes,
                    options=replace(data.options, covariates=("age",)),
                ),
                seed,
            )
        )
    first = {"A true marker is first": studies[1].panel.ranking[0] == 0} if studies[1:] else {}
    return {"Gain claimed": studies[0].evaluation.signal} | first


def timing() -> None:
    data = load("breast_biospear")
    as_classes = changed(data, labels=data.outcome.events.astype(str), options=ReadOptions())
    seconds = []
    for each in (data, as_classes):
        run_study(each, methods=[], repeats=1, folds=2, sizes=[1])  # loads the compiled code
        start = time.perf_counter()
        run_study(each)
        seconds.append(time.perf_counter() - start)
    print(
        f"\nSurvival {seconds[0]:.0f} s, classes {seconds[1]:.0f} s: {seconds[0] / seconds[1]:.2f}×"
    )


PARTS = {
    "accuracy": accuracy,
    "pairs": lambda: _each("A product of two features", _pair, 10),
    "shuffled": lambda: _each("Shuffled outcomes", _shuffled, RUNS),
    "coverage": lambda: _each("Simulated studies", _covered, RUNS),
    "covariates": lambda: _each(
        "Features that follow age", _beside_age, RUNS // 2, ("classes", *KINDS)
    ),
    "time": timing,
}

if __name__ == "__main__":
    from benchmarks.outcomes import PARTS as parts  # by name, so that workers can import them

    for part in sys.argv[1:] or parts:
        parts[part]()
