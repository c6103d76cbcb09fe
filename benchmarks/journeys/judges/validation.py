"""A validation's JSON, CSV and section of the report, worked out again from `efs predict`."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.journeys.claims import Ledger
from benchmarks.journeys.judges import clinical, signatures, verdict
from benchmarks.journeys.judges.calls import with_truth
from benchmarks.journeys.judges.report import judge_sentence
from benchmarks.journeys.judges.scores import auc, least_error, score, standard_error
from benchmarks.journeys.judges.table1 import judge_cells
from benchmarks.journeys.judges.templates import Judge, Such, number_of
from benchmarks.journeys.lab.cohorts import Cohort
from benchmarks.journeys.lab.spelling import DAYS_A_MONTH
from benchmarks.journeys.outputs import Outputs, sentences_of


@dataclass(frozen=True)
class Validated(Outputs):
    """A validation's own outputs. Its `cohort` is the samples with an outcome and an answer."""

    study: Outputs
    given: Cohort
    answers: pd.DataFrame  # those of `efs predict`, beside the truth

    @classmethod
    def of(
        cls, study: Outputs, given: Cohort, summary: dict[str, Any], table: pd.DataFrame
    ) -> "Validated":
        answers = with_truth(table, given, study)
        facts = given.facts.loc[answers.index]
        if given.spelling.abroad and "time" in facts:  # it was written in whole days
            facts["time"] = answers["time"] = (facts["time"] * DAYS_A_MONTH).round() / DAYS_A_MONTH
        cohort = replace(given, facts=facts, spelling=study.cohort.spelling)
        return cls(
            study.lab, cohort, {}, study.settings, summary, study.path, study, given, answers
        )

    @cached_property
    def html(self) -> str:
        return self.study.html.split("<h2>External validation")[1].split("<h2>")[0]

    @property
    def chance(self) -> float:
        if self.lab.choices.kind != "classes":
            return self.study.chance
        site = self.answers.get("site", pd.Series("", self.answers.index))
        classes = self.answers["class"].groupby(site).transform("nunique")  # a site may lack one
        return np.average(1 / classes, weights=_weights(self.answers))

    @property
    def test(self) -> dict[str, Any] | None:
        return self.study.summary.get("test")


def judge_validation(seen: Validated, ledger: Ledger) -> None:
    for judge in (_json, _interval, _csv, _section):
        judge(seen, ledger)


def _json(seen: Validated, ledger: Ledger) -> None:
    found = seen.summary
    both = seen.answers
    ledger.equal("a validation counts the samples with an answer", found["samples"], len(both))
    absent = [name for name in seen.study.panel if name not in seen.given.values]
    absent += seen.study.opposed
    # A marker that this cohort hardly ever shows cannot be rescaled, and counts as absent too.
    absent += [name for name in found["absent"] if name in seen.given.scarce]
    ledger.equal("a validation names the absent markers", {*found["absent"]}, {*absent})
    name = "a validation scores the answers that predict gives"
    ledger.close(name, found["estimate"], _score(seen.lab.choices.kind, both, "site"))
    if seen.test:
        is_case = both["class"] == seen.test["positive"]
        chances = both[seen.test["positive"]]
        ledger.close(name, found["auc"], auc(is_case, chances, both.get("site"), _weights(both)))
        name = "a validation's Brier score is that of the probabilities that predict gives"
        ledger.close(name, found["calibration"]["brier"], ((chances - is_case) ** 2).mean())
    if follow_up := found.get("median_follow_up"):
        is_within = both["time"].min() <= follow_up <= 1.01 * both["time"].max()
        ledger.check("a validation's times are in the study's unit", is_within, follow_up)
    if "risk" in found and found["risk"]["auc"]:
        true = (both["onset"] <= found["risk"]["horizon"]).mean()
        name = "a validation's share with the event is the true one"
        ledger.close(name, found["calibration"]["prevalence"], true, 0.1)


def _score(kind: str, answers: pd.DataFrame, within: str) -> float:
    if kind != "classes":
        return score(kind, answers, within)
    return np.average(answers["predicted"] == answers["class"], weights=_weights(answers))


def _weights(answers: pd.DataFrame) -> pd.Series:
    """Classes count alike within a site, and sites by their precision."""
    site = answers.get("site", pd.Series("", answers.index))
    alike = 1 / answers.groupby([site, "class"])["class"].transform("size")
    classes = answers["class"].groupby(site).transform("nunique")
    return alike * (classes > 1) * classes / (alike**2).groupby(site).transform("sum")


def _interval(seen: Validated, ledger: Ledger) -> None:
    low, high = seen.summary["interval"]
    ledger.check(
        "a validation's interval holds its estimate", low <= seen.summary["estimate"] <= high
    )
    kind = seen.lab.choices.kind
    stated = (high - low) / (2 * 1.96)
    draws = 400 if kind == "value" else 80  # R² has a long tail
    own = standard_error(kind, seen.answers, draws, _score)
    most = 1.6 * max(own, least_error(kind, seen.answers, seen.summary["estimate"]))
    # A spread as small as one sample's weight is only the floor, or the wobble of the draws' mean.
    least = 0.65 * own if own > 2 / len(seen.answers) else 0
    name = "a validation's interval is about as wide as a bootstrap's"
    ledger.check(name, least <= stated < most, f"it is {stated / own:.2f} times as wide")


def _csv(seen: Validated, ledger: Ledger) -> None:
    table = seen.csv("validation-1.csv").set_index("sample")
    answers = seen.answers
    name = "validation-1.csv has predict's answers"
    if not ledger.equal(name, sorted(table.index), sorted(answers.index)):
        return
    for heading, cells in table.loc[answers.index].drop(columns=["weight", "block"]).items():
        if heading.startswith("P("):
            true = answers[heading[2:-1]]
            ledger.close("validation-1.csv has predict's probabilities", cells, true)
        elif seen.lab.choices.kind == "classes":
            ledger.equal(name, [*cells], [*answers[heading]])
        else:
            ledger.close(name, cells, answers[heading])


def _section(seen: Validated, ledger: Ledger) -> None:
    stated = sentences_of(seen.summary["verdict"])
    lacking = [each for each in stated if each not in seen.report]
    ledger.check("the report has the validation's verdict", not lacking, lacking)
    for sentence in dict.fromkeys(seen.report):
        if not judge_sentence("a validation's report", sentence, SENTENCES, seen, ledger):
            is_missed = sentence in stated and re.search(r"\d", sentence)
            ledger.check(
                "every number in a validation's verdict has a judge", not is_missed, sentence
            )

    given = seen.given
    steps = [len(given.labelled) - len(given.facts), len(seen.answers) - len(given.labelled)]
    flow = [*map(number_of, re.findall(r"<li[^>]*><strong>(.*?)<", seen.html))]
    true = [len(given.facts), *filter(None, steps), len(seen.answers)]
    ledger.equal("a validation's flow counts its samples", flow, true)
    judge_cells("a validation's Table 1", seen, ledger)


def _headline(seen: Validated) -> tuple[Any, ...]:
    size = len(seen.study.panel)
    used = size - len(seen.summary["absent"])
    panel = "the panel" if used == size else f"a refit to {used} of the panel's {size} markers"
    if seen.lab.choices.design == "covariates":
        panel += " with the covariates"

    def is_fair(rest: str) -> bool:
        low, high = seen.summary["interval"]
        chance = seen.chance
        return ("worse than" in rest) == (high < chance) and (
            "not beat" not in rest or low <= chance
        )

    return len(seen.answers), panel, *verdict.figure(seen), Such(is_fair)


def _within_ends(true: float, slack: float) -> tuple[Such, ...]:
    """Say what a figure and the ends of its interval must satisfy."""
    return (
        Such(lambda figure: abs(figure - true) <= slack),
        Such(lambda low: low <= true + slack),
        Such(lambda high: high >= true - slack),
    )


def _auc(seen: Validated) -> tuple[Such, ...]:
    return _within_ends(seen.summary["auc"], 0.0051)


def _covariates_auc(seen: Validated) -> tuple[Any, ...]:
    """The lab's one covariate ranks the samples as any model of it does, one way or the other."""
    if not seen.test:
        return tuple(seen.summary["risk"]["covariates_auc"])
    area = auc(seen.answers["class"] == seen.test["positive"], seen.answers["bmi"])
    return _within_ends(area if seen.study.positive == "case" else 1 - area, 0.0051)


def _recall(seen: Validated, of_cases: bool) -> tuple[Such, ...]:
    answers = seen.answers
    counts = (answers["class"] == seen.test["positive"]) == of_cases
    true = np.average(answers["predicted"] == answers["class"], weights=counts * _weights(answers))
    return _within_ends(100 * true, 0.51)


SENTENCES: dict[str, Judge] = {
    f"In # samples of …, * gave {verdict.FIGURE}*": _headline,
    "The covariates alone gave #{%|}: a gain of # (95% interval # to #).": verdict.gain,
    "For @, the AUC is # (# to #), with sensitivity #% (# to #) and specificity #% (# to #).": (
        lambda seen: (
            seen.test["positive"],
            *_auc(seen),
            *_recall(seen, True),
            *_recall(seen, False),
        )
    ),
    "For the event {within|by time} #…, the AUC is # (# to #).": lambda seen: (
        seen.study.summary["risk"]["horizon"],
        *seen.summary["risk"]["auc"],
    ),
    "AUC{, panel with covariates|}: # (# to #)": _auc,
    "AUC…, covariates alone: # (# to #)": _covariates_auc,
    "The covariates alone have an AUC of # (# to #).": _covariates_auc,
    "Sensitivity: #% (# to #)": lambda seen: _recall(seen, True),
    "Specificity: #% (# to #)": lambda seen: _recall(seen, False),
    **signatures.SENTENCES,
    # These are made from a validation's JSON as they are from a study's.
    **{
        template: judge
        for template, judge in (clinical.SENTENCES | verdict.SENTENCES).items()
        if template.startswith(
            ("Beside them", "By @", "AUC for the event", "Brier", "Calibration", "The median")
        )
    },
}
