"""Giving each marker the study's mean and spread, within a cohort on another scale."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.data.preparation.fitted import Preparation, fit_preparation
from efs.data.proposal import as_proposed
from efs.data.reading.parsing.cells import CYCLES
from efs.data.sample import TYPICAL_CT, Sample
from efs.errors import InputError
from efs.wording import counted, listed

FEWEST_TO_RESCALE = 10
ENOUGH_TO_RESCALE = 20

RESCALING = (
    "That assumes that the cohort has much the same mix of outcomes as the study had, and some "
    f"{ENOUGH_TO_RESCALE} samples or more. If it has not, rescaling does harm."
)
_STEPS = {
    "counts": "as log counts per million",
    "log": "after a log",
    "proportions": "as log proportions",
    "none": "as given",
}


def own_preparation(dataset: Dataset) -> Preparation:
    rows = np.flatnonzero((dataset.control_kinds == "") & ~np.isnan(dataset.values).all(axis=1))
    if len(rows) < FEWEST_TO_RESCALE:
        raise InputError(
            f"Rescaling takes {FEWEST_TO_RESCALE} samples at least, and {dataset.name} has "
            f"{len(rows)}. Give more samples, or values in the study's units.",
            "rescale",
        )
    if dataset.layout:  # its proposal may have looked at the outcome
        dataset = as_proposed(replace(dataset, outcome=None))
    return fit_preparation(dataset.values, rows, np.arange(len(dataset.features)), dataset.recipes)


def rescaled(
    own: Preparation, study: Preparation, dataset: Dataset
) -> tuple[np.ndarray, np.ndarray, bool, str]:
    """A slope and an intercept for each marker, whether it is in qPCR cycles, and what was done."""
    cycles = _are_cycles(own, study, dataset)
    sign = 1 if cycles is None else study.directions * (-1 if cycles else 1)
    if len(list(own.parts())) > 1:
        sign = study.directions * own.directions
    slope = sign * np.abs(study.scaling.scale) / own.scaling.scale
    said = (
        f"Each marker was taken {steps_in_words(own, bool(cycles), dataset)}, and rescaled "
        "to the study's "
        f"mean and spread within the {counted(len(dataset.samples), 'sample')} of {dataset.name}. "
        f"{RESCALING}"
    )
    return slope, study.scaling.mean - slope * own.scaling.mean, bool(cycles), said


def steps_in_words(own: Preparation, cycles: bool, dataset: Dataset) -> str:
    recipe = own.recipe_of(own.columns[0])
    steps = "as qPCR cycles, where higher means less" if cycles else _STEPS[recipe.kind]
    if recipe.normalise in ("median", "reference"):
        genes = listed(dataset.features[i] for i in recipe.reference) if recipe.reference else ""
        steps += f", normalised by {genes or 'the median'}"
    if recipe.missing == "low":
        steps += ", with missing values as not detected"
    return steps


def _are_cycles(own: Preparation, study: Preparation, dataset: Dataset) -> bool | None:
    """None if they are on the study's kind of scale, whichever that is."""
    ours = own.recipe_of(own.columns[0])
    theirs = study.recipe_of(study.columns[0])
    if dataset.options.ct or ours.ct:
        return ours.ct
    if ours.kind != "none" or not Sample.of(dataset.values[:, slice(*ours.span)]).looks_like_cycles:
        return False
    if theirs.ct or (
        theirs.kind == "none" and TYPICAL_CT < np.median(study.scaling.mean) < CYCLES[1]
    ):
        return None
    # Markers that are plentiful in the study take few cycles.
    levels = pd.DataFrame({"own": own.scaling.mean, "study": study.scaling.mean})
    r = np.clip(levels.corr().iloc[0, 1], -0.9999, 0.9999)
    df_residual = len(levels) - 2
    if df_residual > 0 and stdtr(df_residual, -abs(r) * np.sqrt(df_residual / (1 - r * r))) < 0.01:
        return bool(r < 0) != theirs.ct
    question = f"The values in {dataset.name} could be qPCR cycles (Ct), where higher means less"
    raise NeedsChoice(f"{question}. Say whether they are", "ct", ["yes", "no"])
