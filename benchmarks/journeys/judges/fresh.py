"""What a study promises, set against many fresh samples of its own kind."""

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import binom

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.calls import FEWEST_TO_SCORE, with_truth
from benchmarks.journeys.judges.scores import auc, least_error, regressed, score, standard_error
from benchmarks.journeys.judges.verdict import prevalence, subjects
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.outputs import Outputs

TRUSTED = ("ok", "borderline")
TRIALS = 10  # samples of one journey that count towards a rate; more would not be independent


def judge_fresh(table: pd.DataFrame, fresh: Cohort, seen: Outputs, ledger: Ledger) -> None:
    for is_called in table["predicted"].notna()[:TRIALS]:
        ledger.count(Rate("ordinary samples are called", "at least"), is_called, 0.99)
    has_every_marker = fresh.values[seen.panel].notna().all(axis=1)
    for check in table["check"][has_every_marker][:TRIALS]:
        ledger.count(
            Rate("ordinary samples are ok or borderline", "at least"), check in TRUSTED, 0.95
        )
    both = with_truth(table, fresh, seen)
    if not ledger.check("most ordinary samples are called", len(both) > len(table) / 2, len(both)):
        return
    summary = seen.summary
    test = summary.get("test")
    if not test or test["threshold"] is None:
        true = score(seen.lab.choices.kind, both, "site")
        _covers("the estimate", summary["interval"], true, ledger)
        _judge_parts(both.join(fresh.values), seen, ledger)
    if test:
        is_case = both["class"] == test["positive"]
        true = auc(is_case, both[test["positive"]], both.get("site"))
        _covers("the AUC", test["auc"][1:], true, ledger)
        _judge_threshold(both, seen, ledger)
        is_right = both["predicted"] == both["class"]
        for name, side in ("sensitivity", is_case), ("specificity", ~is_case):
            _covers(f"the {name}", test[name][1:], is_right[side].mean(), ledger)
    if summary["signal"]:
        _judge_probabilities(both, seen, ledger)


def judge_new_site(table: pd.DataFrame, cohort: Cohort, seen: Outputs, ledger: Ledger) -> None:
    both = with_truth(table, cohort, seen)
    choices = seen.lab.choices
    if len(both) >= FEWEST_TO_SCORE and choices.setting != "threshold":
        interval = seen.summary["new_site"]["interval"]
        _covers("the score at a new site", interval, score(choices.kind, both), ledger)


def _covers(what: str, interval: list[float], true: float, ledger: Ledger) -> None:
    low, high = interval
    ledger.count(Rate(f"the interval of {what} covers", "at least"), low <= true <= high, 0.95)


def _judge_parts(both: pd.DataFrame, seen: Outputs, ledger: Ledger) -> None:
    """Judge the scores of the covariates alone and of each table, which have no interval."""
    summary = seen.summary
    kind = seen.lab.choices.kind

    def near(what: str, stated: float, table: pd.DataFrame) -> None:
        true = score(kind, table, "site")
        as_many = table.head(len(seen.analysed))
        error = max(standard_error(kind, as_many, 20), least_error(kind, as_many, true))
        # Three errors of a plain score are about two of one that was cross-validated. The promise
        # is 90%, because `table` only stands in for the models that were scored.
        is_near = abs(stated - true) <= 3 * error
        ledger.count(Rate(f"the score of {what} is near the truth", "at least"), is_near, 0.9)

    if baseline := summary.get("baseline"):
        near("the covariates", baseline["estimate"], regressed(kind, both, ["bmi"]))
    if tables := summary.get("tables"):
        # The second table has one marker at most, so these two are about as good as the panel.
        near("the first table", tables["assay"], both)
        near("all tables", summary["all_tables"], both)
        if "pinned" not in seen.settings:  # a pin rules the other table out
            marker = seen.lab.name_of(seen.lab.population.first_table)
            near("the second table", tables["protein"], regressed(kind, both, ["bmi", marker]))


def _judge_threshold(both: pd.DataFrame, seen: Outputs, ledger: Ledger) -> None:
    positive = seen.summary["test"]["positive"]
    stated = seen.summary["probabilities"]
    ledger.close("the prevalence is the study's", 100 * stated["prevalence"], prevalence(seen))
    beyond = logit(both[positive]) - logit(stated["threshold"])
    agrees = ((both["predicted"] == positive) == (beyond > 0)) | (beyond.abs() < 1e-3)
    ledger.check("calls follow the threshold that is shown", agrees.all(), both[~agrees][:3])
    near, clear = (beyond[both["check"] == check].abs() for check in ("borderline", "ok"))
    name = "the calls nearest to the threshold are borderline"
    ledger.check(name, not (clear < max(near.max(), 0.05) - 1e-3).any(), clear.min())


def _judge_probabilities(both: pd.DataFrame, seen: Outputs, ledger: Ledger) -> None:
    summary = seen.summary
    if "risk" in summary:
        chances = both["risk"]
        happened = both["onset"] <= summary["risk"]["horizon"]
    elif "test" in summary:
        chances = both[summary["test"]["positive"]]
        happened = both["class"] == summary["test"]["positive"]
    else:
        if "class" in both:
            _judge_shares(both, seen, ledger)
        return
    share = seen.settings.get("prevalence", happened.mean())
    weights = np.where(happened, share / happened.mean(), (1 - share) / (1 - happened.mean()))
    # The study knows the share only from its own samples.
    count = subjects(seen)
    low, high = np.array(binom.interval(0.95, count, share)) / count
    is_near = low <= np.average(chances, weights=weights) <= high
    rate = Rate(f"the mean probability is the true share: {seen.lab.choices.outcome}", "at least")
    ledger.count(rate, is_near, 0.95)

    if stated := summary.get("calibration"):
        errors = weights * (chances - happened) ** 2
        # Over two errors, as the folds' models vary too. No study can resolve under one wrong call.
        margin = max(2.5 * errors.std() / np.sqrt(count), 1 / count)
        is_near = abs(stated["brier"] - errors.mean()) <= margin
        rate = Rate(f"the Brier score is near the truth: {seen.lab.choices.outcome}", "at least")
        ledger.count(rate, is_near, 0.95)

    drawn = chances.sample(TRIALS, weights=weights, replace=True, random_state=seen.lab.seed)
    for sample, chance in drawn.items():
        rate = Rate("the likelier outcome happens as often as is said", "about")
        ledger.count(rate, happened[sample] == (chance > 0.5), max(chance, 1 - chance))


def _judge_shares(both: pd.DataFrame, seen: Outputs, ledger: Ledger) -> None:
    """Of three classes, the rarest would be overrated if they were taken to be equally common."""
    shares = both["class"].value_counts(normalize=True)
    count = subjects(seen)
    low, high = np.array(binom.interval(0.95, count, shares.min())) / count
    is_near = low <= both[shares.idxmin()].mean() <= high
    ledger.count(Rate("the mean probability is the true share: several", "at least"), is_near, 0.95)
