"""Answers for new samples: they are as good as the study says, and the same by every route."""

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import binom

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.scores import auc, highest_plausible, score
from benchmarks.journeys.judges.verdict import prevalence, subjects
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.outputs import Outputs

TRIALS = 10  # samples of one journey that count towards a rate; more would not be independent
FEWEST_TO_SCORE = 30


def with_truth(table: pd.DataFrame, cohort: Cohort, seen: Outputs) -> pd.DataFrame:
    """Join the true outcomes, in the study's codes, to the answers that were given."""
    both = table.join(cohort.labelled, how="inner").dropna(subset="predicted")
    if "class" in both:
        both["class"] = both["class"].map(seen.cohort.spelling.class_codes)
    if "status" in both:
        both["event"] = both["status"] == "event"
    return both


def judge_fresh(table: pd.DataFrame, fresh: Cohort, seen: Outputs, ledger: Ledger) -> None:
    """Set the study's intervals and probabilities against many samples of its own kind."""
    for is_called in table["predicted"].notna()[:TRIALS]:
        ledger.count(Rate("ordinary samples are called", "at least"), is_called, 0.99)
    is_ok = table["check"].isin(["ok", "borderline"]).mean() > 0.5
    ledger.count(Rate("an ordinary batch keeps its ok", "at least"), is_ok, 0.95)
    both = with_truth(table, fresh, seen)
    if not ledger.check("most ordinary samples are called", len(both) > len(table) / 2, len(both)):
        return
    summary = seen.summary

    def covered(what: str, low: float, true: float, high: float) -> None:
        ledger.count(Rate(f"the interval of {what} covers", "at least"), low <= true <= high, 0.95)

    test = summary.get("test")
    if not test or test["threshold"] is None:
        low, high = summary["interval"]
        covered("the estimate", low, score(seen.lab.choices.kind, both, "site"), high)
    if test:
        is_case = both["class"] == test["positive"]
        _, low, high = test["auc"]
        covered("the AUC", low, auc(is_case, both[test["positive"]], both.get("site")), high)
        _judge_threshold(both, seen, ledger)
        is_right = both["predicted"] == both["class"]
        for name, side in ("sensitivity", is_case), ("specificity", ~is_case):
            _, low, high = test[name]
            covered(f"the {name}", low, is_right[side].mean(), high)
    if summary["signal"]:
        _judge_probabilities(both, seen, ledger)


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
        return
    share = seen.settings.get("prevalence", happened.mean())
    weights = np.where(happened, share / happened.mean(), (1 - share) / (1 - happened.mean()))
    # The study knows the share only from its own samples.
    count = subjects(seen)
    low, high = np.array(binom.interval(0.95, count, share)) / count
    is_near = low <= np.average(chances, weights=weights) <= high
    rate = Rate(f"the mean probability is the true share: {seen.lab.choices.outcome}", "at least")
    ledger.count(rate, is_near, 0.95)

    drawn = chances.sample(TRIALS, weights=weights, replace=True, random_state=seen.lab.seed)
    for sample, chance in drawn.items():
        rate = Rate("the likelier outcome happens as often as is said", "about")
        ledger.count(rate, happened[sample] == (chance > 0.5), max(chance, 1 - chance))


def judge_ok(table: pd.DataFrame, cohort: Cohort, seen: Outputs, ledger: Ledger) -> None:
    choices = seen.lab.choices
    ledger.equal("every sample has a row", [*table.index], [*cohort.facts.index])
    is_ok = table["check"] == "ok"
    ledger.check("a sample marked ok has an answer", table["predicted"][is_ok].notna().all())
    if choices.cohort == "shifted few":
        ledger.check("no call in a shifted batch is ok", not is_ok.any(), f"{is_ok.sum()} are")
    both = with_truth(table[is_ok], cohort, seen)
    if not seen.summary["signal"] or len(both) < FEWEST_TO_SCORE:
        return
    if "class" in both and both["class"].nunique() < len(seen.lab.population.classes):
        return
    if choices.kind != "value":
        best = highest_plausible(choices.kind, both, "site", 4)
        ledger.check("calls marked ok are not reversed", best > seen.chance, f"at best {best:.2f}")
    if choices.setting != "threshold" and choices.cohort != "absent":
        is_as_good = highest_plausible(choices.kind, both, "site", 2) >= seen.summary["interval"][0]
        rate = Rate(f"calls marked ok are as good as the study says: {choices.cohort}", "at least")
        ledger.count(rate, is_as_good, 0.95)


def judge_lacking(table: pd.DataFrame, ledger: Ledger) -> None:
    name = "a sample that lacks most of its markers gets no call"
    ledger.check(name, table["predicted"].isna().all(), table)


def judge_same(route: str, ours: pd.DataFrame, theirs: pd.DataFrame, ledger: Ledger) -> None:
    """Compare another route's answers with the command's, for the samples that it has."""
    name = f"{route} gives the command's answers"
    theirs = theirs.loc[ours.index]
    for column in theirs.columns.drop("check"):
        if column == "predicted" and len(theirs.columns) > 3:
            ledger.equal(name, [*ours[column].fillna("")], [*theirs[column].fillna("")])
        else:
            ledger.close(name, ours[column], theirs[column], 2e-3)


def judge_validation(
    found: dict, table: pd.DataFrame, cohort: Cohort, seen: Outputs, ledger: Ledger
) -> None:
    """Work a validation's JSON out again from the answers of `efs predict`."""
    both = with_truth(table, cohort, seen)
    kind = seen.lab.choices.kind
    ledger.equal("a validation counts the samples with an answer", found["samples"], len(both))
    absent = [name for name in seen.panel if name not in cohort.values]
    # A marker that this cohort hardly ever shows cannot be rescaled, and counts as absent too.
    absent += [name for name in found["absent"] if name in cohort.scarce]
    ledger.equal("a validation names the absent markers", {*found["absent"]}, {*absent})
    low, high = found["interval"]
    ledger.check("a validation's interval holds its estimate", low <= found["estimate"] <= high)
    # Sites weigh by their precision there, and by their size here.
    tolerance = 0.04 if "site" in both else 1e-3
    name = "a validation scores the answers that predict gives"
    ledger.close(name, found["estimate"], score(kind, both, "site"), tolerance)
    if test := seen.summary.get("test"):
        is_case = both["class"] == test["positive"]
        chances = both[test["positive"]]
        ledger.close(name, found["auc"], auc(is_case, chances, both.get("site")), tolerance)
        name = "a validation's Brier score is that of the probabilities that predict gives"
        ledger.close(name, found["calibration"]["brier"], ((chances - is_case) ** 2).mean())
    if follow_up := found.get("median_follow_up"):
        is_within = both["time"].min() <= follow_up <= 1.01 * both["time"].max()
        ledger.check("a validation's times are in the study's unit", is_within, follow_up)
    if "risk" in found and found["risk"]["auc"]:
        true = (both["onset"] <= found["risk"]["horizon"]).mean()
        name = "a validation's share with the event is the true one"
        ledger.close(name, found["calibration"]["prevalence"], true, 0.1)
