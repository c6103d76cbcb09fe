"""The sentences on the covariates alone, follow-up, competing events and a value's error."""

from typing import Any

import numpy as np

from benchmarks.journeys.judges.templates import Judge, Such
from benchmarks.journeys.outputs import Outputs


def _median_follow_up(seen: Outputs) -> Such:
    """Follow the reverse Kaplan–Meier curve down to a half."""
    facts = seen.analysed
    followed = 1.0
    for time, rows in facts.groupby("time"):
        followed *= 1 - (rows["status"] == "censored").sum() / (facts["time"] >= time).sum()
        if followed <= 0.5 + 1e-9:
            break
    stated = seen.summary["median_follow_up"]
    return Such(lambda shown: abs(shown - stated) <= 0.5 and abs(stated - time) < 1e-6)


def _typical_error(seen: Outputs) -> tuple[Any, ...]:
    """The stated error also pays for the choice of size, so it is only near the plain one."""
    table = seen.predictions
    is_logged = "log10_value" in table
    value, predicted = (table["log10_" * is_logged + name] for name in ("value", "predicted"))

    def near(errors: Any) -> Such:
        centred = errors - errors.groupby(table["block"]).transform("mean")
        plain, within = (np.average(e.abs(), weights=table["weight"]) for e in (errors, centred))
        low, high = 0.85 * min(plain, within), 1.2 * max(plain, within)
        return Such(lambda shown: low < (np.log10(shown) if is_logged else shown) < high)

    return near(value - predicted), near(value - value.mean())


def _covariates_auc(seen: Outputs) -> tuple[float, ...]:
    return tuple(seen.summary["test" if "test" in seen.summary else "risk"]["covariates_auc"])


def brier(seen: Outputs) -> tuple[float, Such]:
    """The JSON rounds the prevalence to four places, so the score of no model has more slack."""
    found = seen.summary["calibration"]
    no_model = found["prevalence"] * (1 - found["prevalence"])
    return found["brier"], Such(lambda shown: abs(shown - no_model) < 0.00056)


SENTENCES: dict[str, Judge] = {
    "AUC, panel with covariates: # (# to #)": lambda seen: tuple(seen.summary["test"]["auc"]),
    "AUC…, covariates alone: # (# to #)": _covariates_auc,
    "The covariates alone have an AUC of # (# to #).": _covariates_auc,
    "Brier score, panel with covariates: # (# with no model)": brier,
    "Brier score, covariates alone: #": lambda seen: seen.summary["calibration"][
        "covariates_brier"
    ],
    "The median follow-up was #…, by reverse Kaplan–Meier.": _median_follow_up,
    "{Within a site, t|T}he typical (mean absolute) error in … is {a factor of |}#…, against "
    "{… by the covariates alone and |}# with no model.": _typical_error,
    "@ in … is a competing event: …": lambda seen: seen.cohort.spelling.status_codes["other"],
    "Another # had a competing event, …": lambda seen: (seen.analysed["status"] == "other").sum(),
    "Cumulative incidence curves with 95% bands, …": lambda seen: (
        seen.lab.choices.outcome == "competing"
    ),
    "The risk by #… is the sum over successive periods …": lambda seen: seen.summary["risk"][
        "horizon"
    ],
    # The judge of the equation works the risk out from these numbers.
    "The event's hazard is a = …": lambda seen: seen.lab.choices.outcome == "competing",
    "In turn, A is …": lambda seen: seen.lab.choices.outcome == "competing",
}
