"""A new cohort's follow-up times, in the study's unit."""

from dataclasses import replace

import numpy as np

from efs.data.facts.units import DAYS
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import Finding
from efs.outcomes import Survival
from efs.study.external.predictor import Predictor

MOST_RATIO = 3  # of two cohorts' median times, before their units are doubted


def in_the_studys_unit(
    outcome: Survival, predictor: Predictor, said: ReadOptions, from_dates: bool
) -> tuple[Survival, list[Finding]]:
    """Convert the times if both units are known, and state or ask what is not."""
    assert isinstance(predictor.outcome, Survival)
    ours = predictor.outcome.unit or said.study_time_unit or ""
    theirs = outcome.unit
    times = outcome.times * (DAYS[theirs] / DAYS[ours]) if ours and theirs else outcome.times
    study = predictor.trained and predictor.trained.design.outcome
    if isinstance(study, Survival) and len(times):
        usual, found = float(np.median(study.times)), float(np.median(times))
        if not usual / MOST_RATIO <= found <= usual * MOST_RATIO:
            here = f"{np.median(outcome.times):,.4g} {theirs}".strip()
            both = f"The median time is {here} here, and was " + f"{usual:,.4g} {ours}".strip()
            both += " in the study."
            if not said.time_unit and not from_dates:
                raise NeedsChoice(
                    f"{both} Say which unit the times have here", "time_unit", [*DAYS]
                )
            if not ours:
                question = f"{both} Say which unit the study's times had"
                raise NeedsChoice(question, "study_time_unit", [*DAYS])
    text = ""
    if not theirs:
        text = f"The times were taken to be in {ours or 'the same unit'}, as the study's were."
    elif not ours:
        text = f"The study's times were taken to be in {theirs}, as these are."
    elif ours != theirs:
        text = f"The times were converted from {theirs} to the study's {ours}."
    remarks = [Finding("time-unit", text)] if text else []
    return replace(outcome, times=times, unit=ours or theirs), remarks
