"""Answers for new samples: those marked ok can be trusted, and every route gives the same."""

import re

import pandas as pd
from scipy.special import logit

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
    if choices.setting != "threshold" and choices.cohort != "absent":
        is_as_good = own + 2 * error >= seen.summary["interval"][0]
        rate = Rate(f"calls marked ok are as good as the study says: {choices.cohort}", "at least")
        ledger.count(rate, is_as_good, 0.95)


def judge_lacking(table: pd.DataFrame, ledger: Ledger) -> None:
    name = "a sample that lacks most of its markers gets no call"
    ledger.check(name, table["predicted"].isna().all(), table)


def judge_same(route: str, ours: pd.DataFrame, theirs: pd.DataFrame, ledger: Ledger) -> None:
    """Compare another route's answers with the command's, for the samples that it has."""
    name = f"{route} gives the command's answers"
    is_part = len(ours) < len(theirs)
    theirs = theirs.loc[ours.index]
    # A part of a batch cannot show what is doubted of the whole.
    is_fair = ~(theirs["check"].str.contains("the batch") & is_part)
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
    positive = seen.summary["test"]["positive"]
    true = at_prevalence(table[positive], seen.summary["probabilities"]["prevalence"], share)
    name = "a prevalence moves the probabilities by Bayes' rule, and no call"
    ledger.close(
        name, *(logit(each.clip(1e-4, 1 - 1e-4)) for each in (moved[positive], true)), 0.01
    )
    ledger.equal(name, *([*each["predicted"].fillna("")] for each in (moved, table)))
