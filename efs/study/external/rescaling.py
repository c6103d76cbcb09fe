"""Giving each marker the study's mean and spread, within a cohort on another scale."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.data.preparation.fitted import Preparation, fit_preparation
from efs.data.preparation.scaling import Scaling
from efs.data.proposal import as_proposed
from efs.data.reading.parsing.cells import CYCLES
from efs.data.sample import MOST_ASSAYS, TYPICAL_CT, Sample
from efs.errors import Finding, InputError
from efs.study.external.predictor import Predictor
from efs.study.external.references import moving, passed_over
from efs.wording import counted, listed

WITHOUT_WILD = "The scale was learned without"
FEWEST_TO_RESCALE = 10
ENOUGH_TO_RESCALE = 20
TAIL = 0.05  # share of the samples, at either end of a marker, that may be wild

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


class Basis(NamedTuple):
    """The samples from which a cohort's own scale is learned."""

    dataset: Dataset  # of those alone
    rows: np.ndarray  # their places in the cohort
    preparation: Preparation
    wild: list[str]  # the samples that were left out for their values


@dataclass(frozen=True, eq=False)
class Rescaling:
    basis: Basis
    slope: np.ndarray  # a prepared value times this, plus the next, is on the study's scale
    intercept: np.ndarray
    cycles: bool  # a higher value was taken to mean less
    is_assumed: bool  # neither the values nor the user said which way they run

    @property
    def preparation(self) -> Preparation:
        return self.basis.preparation

    @property
    def findings(self) -> list[Finding]:
        dataset = self.basis.dataset
        count = len(dataset.samples)
        text = (
            f"Each marker was taken {steps_in_words(self.preparation, self.cycles, dataset)}, and "
            f"rescaled to the study's mean and spread within {counted(count, 'sample')} of "
            f"{dataset.name}. {RESCALING}"
        )
        findings = [Finding("adjustment", each) for each in (text, *self.left_out)]
        if count < ENOUGH_TO_RESCALE:
            text = f"{count} samples are few to rescale by, so the answers are rough."
            findings.append(Finding("few-to-rescale", text))
        return findings

    @property
    def left_out(self) -> list[str]:
        wild = self.basis.wild
        return [f"{WITHOUT_WILD} {listed(wild)}, for wild values."] if wild else []


def other_scale_advice(
    samples: int, remedy: str = "Check the units and the normalisation"
) -> tuple[str, str | None]:
    """Word the ways out that so many samples have, and name any option."""
    if samples >= FEWEST_TO_RESCALE:
        return f"{remedy}, or rescale within the new cohort.", "rescale"
    more = f"{FEWEST_TO_RESCALE} samples or more"
    return f"{remedy}, or first bridge the study to this scale with {more}.", None


def basis_of(predictor: Predictor, dataset: Dataset, places: np.ndarray) -> Basis:
    """Fit the cohort's own preparation, and again without wild samples or unsteady references."""
    rows = np.flatnonzero((dataset.control_kinds == "") & ~np.isnan(dataset.values).all(axis=1))
    if len(rows) < FEWEST_TO_RESCALE:
        raise InputError(
            f"Learning another scale takes {FEWEST_TO_RESCALE} samples at least, and "
            f"{dataset.name} has {len(rows)}. Give more samples.",
            "rescale",
        )
    columns = places[predictor.model.preparation.columns]
    basis = _fitted(dataset, rows, columns.tolist(), [])
    if not np.isin(columns, basis.preparation.columns).any():
        return basis
    barred = [*columns, *passed_over(predictor, places, basis.preparation)]
    wild = _wild_samples(predictor, basis, columns)
    names = [dataset.samples[row] for row in rows[wild]]
    rows = np.delete(rows, wild)
    if names or len(barred) > len(columns):
        basis = _fitted(dataset, rows, barred, names)
    if unsteady := moving(predictor, basis.dataset, places, basis.preparation):
        return _fitted(dataset, rows, [*barred, *unsteady], names)
    return basis


def _wild_samples(predictor: Predictor, basis: Basis, columns: np.ndarray) -> np.ndarray:
    has = np.isin(columns, basis.preparation.columns)
    own = basis.preparation.take(np.searchsorted(basis.preparation.columns, columns[has]))
    values = own.values_of(basis.dataset.values, np.arange(len(basis.rows)))
    ranges = predictor.ranges
    farthest = np.abs(ranges.scores(np.array([ranges.least, ranges.most]))).max(axis=0)
    return _wild(np.where(own.is_filled(values), np.nan, values), farthest[has])


def _fitted(dataset: Dataset, rows: np.ndarray, barred: list[int], wild: list[str]) -> Basis:
    """Prepare these rows by themselves. The `barred` columns are not proposed as references."""
    part = dataset.take(rows)
    if part.layout:  # its proposal may have looked at the outcome
        part = as_proposed(replace(part, outcome=None), markers=barred)
    everything = np.arange(len(rows)), np.arange(len(part.features))
    return Basis(part, rows, fit_preparation(part.values, *everything, part.recipes), wild)


def _wild(values: np.ndarray, farthest: np.ndarray) -> np.ndarray:
    """Find the few samples with a value far from the rest, and farther than any of the study's.

    A value is far if it lies beyond the others' range by more than that range. Unlike a rule by
    the median's deviation, this spares the smaller group of a marker with two levels.
    """
    frame = pd.DataFrame(values, dtype=float)
    low = frame.quantile(TAIL, interpolation="higher")
    high = frame.quantile(1 - TAIL, interpolation="lower")
    beyond = (frame - frame.clip(low, high, axis=1)).abs() / (high - low).where(high > low)
    rest = frame.mask(beyond > 1)
    is_farther = ((frame - rest.mean()) / rest.std()).abs() > farthest
    worst = beyond.where(is_farther).max(axis=1)
    return np.sort(worst[worst > 1].nlargest(ceil(2 * TAIL * len(frame))).index.to_numpy())


def rescaling(predictor: Predictor, basis: Basis, given: np.ndarray) -> Rescaling:
    """Find each marker's line to the study's mean and spread. `given` are all samples' values."""
    own, study = basis.preparation, predictor.model.preparation
    if predictor.is_of_differences:
        used = given[basis.rows]
        own = replace(own, scaling=Scaling.of(used[~np.isnan(used).all(axis=1)]))
    cycles, is_assumed = _direction(predictor, basis)
    sign = study.directions * (-1 if cycles else 1)
    if len(list(own.parts())) > 1:
        sign = study.directions * own.directions
    mean, scale = _target(predictor)
    slope = sign * scale / own.scaling.scale
    intercept = mean - slope * own.scaling.mean
    return Rescaling(basis._replace(preparation=own), slope, intercept, cycles, is_assumed)


def _target(predictor: Predictor) -> tuple[np.ndarray, np.ndarray]:
    """Give the study's means and spreads within its sites, unless one slip has inflated them."""
    scaling, ranges = predictor.model.preparation.scaling, predictor.ranges
    scale = np.abs(scaling.scale)
    has_slip = ranges.scale < 0.9 * scale  # otherwise the ranges, which span the sites, are wider
    return np.where(has_slip, ranges.mean, scaling.mean), np.where(has_slip, ranges.scale, scale)


def steps_in_words(own: Preparation, cycles: bool, dataset: Dataset) -> str:
    recipe = own.recipe_of(own.columns[0])
    steps = "as qPCR cycles, where higher means less" if cycles else _STEPS[recipe.kind]
    if recipe.normalise in ("median", "reference"):
        genes = listed(dataset.features[i] for i in recipe.reference) if recipe.reference else ""
        steps += f", normalised by {genes or 'the median'}"
    if recipe.missing == "low":
        steps += ", with missing values as not detected"
    return steps


def is_the_studys_assay(predictor: Predictor, dataset: Dataset) -> bool:
    """Tell whether the table has most of the study's features, and not only its markers."""
    shared = len({*dataset.features} & {*predictor.source.features})
    return shared > max(len(predictor.source.features) / 2, len(predictor.names_to_give))


def _direction(predictor: Predictor, basis: Basis) -> tuple[bool, bool]:
    """Tell whether a higher value means less, and whether that is only assumed."""
    dataset, study = basis.dataset, predictor.model.preparation
    ours = basis.preparation.recipe_of(basis.preparation.columns[0])
    theirs = study.recipe_of(study.columns[0])
    values = dataset.values[:, slice(*ours.span)]
    if dataset.options.ct or ours.ct or ours.kind != "none" or values.shape[1] > MOST_ASSAYS:
        return ours.ct, False
    if not Sample.of(values).looks_like_cycles:
        return theirs.ct and is_the_studys_assay(predictor, dataset), True
    if theirs.ct or (
        theirs.kind == "none" and TYPICAL_CT < np.median(study.scaling.mean) < CYCLES[1]
    ):
        return theirs.ct, not theirs.ct
    question = f"The values in {dataset.name} could be qPCR cycles (Ct), where higher means less"
    raise NeedsChoice(f"{question}. Say whether they are", "ct", ["yes", "no"])
