"""Answers for new samples: those marked ok can be trusted, and every route gives the same."""

import re

import pandas as pd
from scipy.special import expit, logit

from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges.scores import at_prevalence, score, standard_error
from benchmarks.journeys.judges.templates import is_shown_as
from benchmarks.journeys.judges.verdict import shown
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.outputs import Outputs
from benchmarks.journeys.user import Reply

FEWEST_TO_SCORE = 30


def with_truth(table: pd.DataFrame, cohort: Cohort, seen: Outputs) -> pd.DataFrame:
    """Join the true outcomes, in the study's codes, to the answers that were given."""
    both = table.join(cohort.labelled, how="inner").dropna(subset="predicted")
    if "class" in both:
        both["class"] = both["class"].map(seen.cohort.spelling.class_codes)
    if "status" in both:
        both["event"] = both["status"] == "event"
        both["competing"] = both["status"] == "other"
    return both


def judge_printed_score(reply: Reply, cohort: Cohort, seen: Outputs, ledger: Ledger) -> None:
    if "time" in cohort.facts and "It is not clear" in reply.err:  # which code is the event
        return
    both = with_truth(reply.table, cohort, seen)
    true = *shown(seen, score(seen.lab.choices.kind, both)), len(both)
    found = re.search(r": (\S+?)%? on (\S+) labelled samples", reply.err)
    holds = found and all(map(is_shown_as, found.groups(), true))
    ledger.check("predict prints the score of its answers", holds, f"{reply.err} It is {true}.")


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
    own, error = score(choices.kind, both, "site"), standard_error(choices.kind, both)
    if choices.kind != "value":
        best = own + 4 * error
        ledger.check("calls marked ok are not reversed", best > seen.chance, f"at best {best:.2f}")
    if choices.setting != "threshold":
        promised = seen.summary["interval"][0]
        if choices.cohort == "absent":  # a refit is ok with half of the panel's gain
            promised = (promised + seen.chance) / 2
        is_as_good = own + 2 * error >= promised
        rate = Rate(f"calls marked ok are as good as the study says: {choices.cohort}", "at least")
        ledger.count(rate, is_as_good, 0.95)


def judge_lacking(table: pd.DataFrame, ledger: Ledger) -> None:
    name = "a sample that lacks most of its markers gets no call"
    ledger.check(name, table["predicted"].isna().all(), table)


def judge_same(route: str, ours: pd.DataFrame, theirs: pd.DataFrame, ledger: Ledger) -> None:
    """Compare another route's answers with the command's, for the samples that it has."""
    name = f"{route} gives the command's answers"
    is_part = len(ours) < len(theirs) or "calculator" in route  # which takes each sample alone
    theirs = theirs.loc[ours.index]
    # A part of a batch cannot show what is doubted of the whole.
    is_fair = ~(theirs["check"].str.contains("the batch") & is_part)
    if is_part and route == "a sample alone":  # it is a batch too, with a false alarm of its own
        is_alarm = ours["check"].str.contains("the batch") & (theirs["check"] == "ok")
        ledger.count(Rate("a sample loses its ok by being alone", "at most"), is_alarm.any(), 0.02)
        is_fair &= ~is_alarm
    is_ok = [each["check"][is_fair].eq("ok") for each in (ours, theirs)]
    ledger.close(f"{route} marks the same samples ok", *is_ok)
    is_withheld = ~is_fair & theirs["predicted"].isna()
    ours, theirs = ours[~is_withheld], theirs[~is_withheld]
    for column in theirs.columns.drop("check"):
        if column == "predicted" and len(theirs.columns) > 3:
            ledger.equal(name, [*ours[column].fillna("")], [*theirs[column].fillna("")])
        else:
            ledger.close(name, ours[column], theirs[column], 2e-3)


def judge_prevalence(
    moved: pd.DataFrame, table: pd.DataFrame, share: float, seen: Outputs, ledger: Ledger
) -> None:
    """`moved` has the answers for some of the table's samples at the prevalence `share`."""
    table = table.loc[moved.index]
    # Alone, a sample cannot show that its batch is on another scale.
    is_fair = ~(table["predicted"].isna() & table["check"].str.contains("the batch"))
    table, moved = table[is_fair], moved[is_fair]
    positive = seen.summary["test"]["positive"]
    true = at_prevalence(table[positive], seen.summary["probabilities"]["prevalence"], share)
    name = "a prevalence moves the probabilities by Bayes' rule, and no call"
    ledger.close(
        name, *(logit(each.clip(1e-4, 1 - 1e-4)) for each in (moved[positive], true)), 0.01
    )
    ledger.equal(name, *([*each["predicted"].fillna("")] for each in (moved, table)))


def judge_calculator(
    typed: pd.DataFrame, failed: pd.Series, table: pd.DataFrame, ledger: Ledger
) -> None:
    """`failed` marks the samples with a well that failed."""
    name = "the calculator, which sees no batch, never says ok"
    ledger.check(name, not typed["check"].eq("ok").any())
    typed = typed.replace("in range; batch not checked", "ok")
    judge_same("the calculator", typed[~failed], table, ledger)
    judge_same("with a failed well, the calculator", typed[failed], table, ledger)


def judge_raised(route: str, table: pd.DataFrame, ledger: Ledger) -> None:
    name = f"{route} marks no call ok in a few samples with every feature raised"
    ledger.check(name, not table["check"].eq("ok").any(), table)


def judge_reasons(table: pd.DataFrame, cohort: Cohort, seen: Outputs, ledger: Ledger) -> None:
    """Judge the columns that `--explain` adds."""
    lacking = [name for name in seen.panel if name in cohort.values and f"why:{name}" not in table]
    ledger.equal("every marker has its part in a call", {*lacking}, {*seen.opposed})
    table = table.dropna(subset="predicted")
    if test := seen.summary.get("test"):
        name = "the score that is explained is that of the probability"
        ledger.close(name, expit(table["score"]), table[test["positive"]], 1e-3)
    if len(table.columns.intersection(seen.cohort.spelling.class_codes.values())) > 2:
        return  # each sample's score is of its own class
    ordered = table.sort_values(["score", "percentile"])["percentile"]
    ledger.check("a higher score lies higher among the study's", ordered.is_monotonic_increasing)
    if seen.settings.get("model") == "linear":
        rest = table["score"] - table.filter(like="why:").sum(axis=1)
        ledger.close("a weighted sum's parts add up", rest, rest * 0 + rest.median(), 5e-3)
