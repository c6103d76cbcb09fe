"""Each reported figure beside what predictions.csv gives, and why the two may differ."""

from typing import assert_never

import numpy as np
import pandas as pd

from efs.outcomes import Classes, Survival, Values
from efs.study.results import Results
from efs.study.scoring.diagnosis import at_prevalence
from efs.study.scoring.forecasts import Forecasts
from efs.study.scoring.risk import status_at
from efs.study.views.class_tables import rates

BOOTSTRAPPED = (
    "The reported figure is from 1,000 bootstrap draws, each of which made the study's choices "
    "afresh. Those take every size's outputs, which are in arrays/folds."
)
CROSS_FITTED = "Each fifth of the subjects has its own calibration in predictions.csv."


def recomputed(study: Results) -> pd.DataFrame:
    found = study.evaluation
    rows = [(found.measure, found.estimate, found.uncorrected, _recipe(study))]
    if test := study.diagnosis:
        rows += _of_a_test(study, test.positive)
    if (risk := study.risk) and risk.auc and study.forecasts:
        happened, standing = status_at(study.held_out, risk.horizon)
        weights = study.held_out.by_entry()[0] * standing
        chances = risk.of(found.probabilities[:, 0], study.held_out.covariates)
        how = "by `risk`, with `weight` and inverse probabilities of censoring"
        rows.append(
            (
                "auc_at_horizon",
                risk.auc.value,
                _auc(study, happened, chances, weights),
                f"AUC {how}, within each `block`.",
            )
        )
        plain = Forecasts(happened, chances, weights / weights.sum(), study.forecasts.subjects, "")
        rows += _of_forecasts(study.forecasts, plain, how)
    table = pd.DataFrame(rows, columns=["figure", "reported", "from_predictions", "how"])
    differs = (table["reported"] - table["from_predictions"]).abs() > 5e-4
    has_chosen = len(study.held_out.sizes) > 1 or (test and test.threshold is not None)
    why = BOOTSTRAPPED if has_chosen else CROSS_FITTED
    if study.risk and not has_chosen:
        why = "The reported figure calibrates each fifth of the subjects on the others."
    return table.assign(why_they_differ=np.where(differs, why, "")).round(4)


def _recipe(study: Results) -> str:
    has_blocks = study.comparison.blocks is not None
    match outcome := study.design.outcome:
        case Survival():
            within = "`block` and repeat of the folds" if has_blocks else "`fold`"
            return f"Harrell's C of `predicted`, over the pairs within one {within}."
        case Values():
            scale = "On the log10 of `value` and `predicted`: " if outcome.logged else ""
            mean = (
                "the `block`'s, with predictions centred on it"
                if has_blocks
                else "the other folds'"
            )
            formula = "1 − Σ `weight` × error² / Σ `weight` × (value − mean)²"
            return f"{scale}{formula}; the mean is {mean}."
        case Classes():
            return "The share of rows in which `predicted` is `class`, by `weight`."
    assert_never(outcome)


def _of_a_test(study: Results, positive: str) -> list[tuple]:
    assert study.diagnosis and study.forecasts
    test = study.diagnosis
    k = study.classes.index(positive)
    outputs = study.evaluation.probabilities
    weights = study.held_out.by_entry()[0]
    is_case = study.design.outcome.categories.y[study.evaluation.row] == k
    cut = 0.5 if test.threshold is None else test.threshold
    shown = test.threshold_at(study.prevalence)
    right = (outputs[:, k] > cut) == is_case
    rows: list[tuple] = [
        (
            "auc",
            test.auc.value,
            _auc(study, is_case, outputs[:, k], weights),
            f"AUC of `P({positive})` by `weight`, within each `block`.",
        )
    ]
    for name, side in ("sensitivity", is_case), ("specificity", ~is_case):
        share = weights[side] @ right[side] / max(weights[side].sum(), 1e-300)
        how = f"By `weight`, calling those positive whose `P({positive})` is over {shown:.6g}."
        rows.append((name, getattr(test, name).value, share, how))
    prevalence = study.forecasts.share
    weights = weights * np.where(is_case, prevalence, 1 - prevalence)
    chances = at_prevalence(outputs, study.design.outcome, test, prevalence)[:, k]
    plain = Forecasts(is_case, chances, weights / weights.sum(), study.forecasts.subjects, "")
    moved = "`weight`" if study.prevalence else f"`weight` and `P({positive})`"
    how = f"with {moved} moved from a prevalence of 0.5 to {prevalence:.4g}"
    return rows + _of_forecasts(study.forecasts, plain, how)


def _auc(study: Results, is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    parts = [p for p in study.held_out.parts if len(set(is_case[p][weights[p] > 0])) > 1]
    if not parts:
        return np.nan
    curves = (rates(is_case[p], scores[p], weights[p]) for p in parts)
    areas = [np.trapezoid(true_rate, false_rate) for false_rate, true_rate in curves]
    return float(np.average(areas, weights=[weights[p].sum() for p in parts]))


def _of_forecasts(reported: Forecasts, plain: Forecasts, how: str) -> list[tuple]:
    titles = {
        "brier": "Brier score",
        "slope": "Calibration slope",
        "intercept": "Calibration intercept",
    }
    return [
        (name, getattr(reported, name), getattr(plain, name), f"{title}, {how}.")
        for name, title in titles.items()
    ]
