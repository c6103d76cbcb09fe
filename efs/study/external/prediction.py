"""A panel's answer for new samples."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from efs.core.network import answers
from efs.data.dataset import Dataset
from efs.data.facts.covariates import Covariates
from efs.errors import Finding, InputError
from efs.outcomes import Outcome, Values
from efs.study.external.new_facts import new_covariates, new_truth
from efs.study.external.ranges import range_findings
from efs.study.external.transfer import ENOUGH_TO_RESCALE, Transfer, transfer
from efs.study.fitting.panel import refitted
from efs.study.scoring.calibration import at_prevalence, calibrated
from efs.study.scoring.diagnosis import Diagnosis
from efs.study.settings import Proportion
from efs.typecheck import checked
from efs.wording import counted, listed

if TYPE_CHECKING:
    from efs.study.study import Study

_UNPROVEN = (
    "This study did not beat chance, so do not rely on its answers.",
    "This panel added nothing clear to the covariates, so its answers are no better than theirs.",
)


@dataclass(frozen=True, eq=False)
class Prediction:
    table: pd.DataFrame  # sample, predicted, then any classes' probabilities
    warnings: tuple[str, ...]
    labels: np.ndarray | None  # the new file's, with the study's merges
    scored: int  # samples with an answer and a known outcome
    balanced_accuracy: float | None  # on those, if they are of two classes or more
    score: float | None  # in the study's measure, whichever that is
    rows: np.ndarray  # those samples
    truth: Outcome | None  # and their outcomes
    outputs: np.ndarray  # samples × outputs, with classes taken to be equally common
    alone: np.ndarray | None  # what the covariates alone predict
    covariates: Covariates | None
    transfer: Transfer
    adjustments: tuple[str, ...]  # those of the warnings that say what was done


def predict(
    study: Study, dataset: Dataset, rescale: bool, drop_absent: bool, prevalence: float | None
) -> Prediction:
    if checked("The prevalence", prevalence, Proportion | None) and not study.diagnosis:
        raise InputError("A prevalence needs a study of two classes.", "prevalence")
    panel = study.panel
    design = study.design
    samples = np.array(dataset.samples)
    new = transfer(panel, study.source, dataset, rescale, drop_absent)
    adjustments = list(new.adjustments)
    if absent := [marker.name for marker in new.markers if marker.by == "absent"]:
        panel = refitted(panel, design, new.found, study.settings)
        adjustments.append(
            f"The model was refitted on the study's stored values without {listed(absent, 50)}, "
            f"to the {counted(len(new.found), 'marker')} left. The study's estimate, calibration "
            "and any threshold are those of the whole panel."
        )
    warnings: list[str] = [*range_findings(new, panel, design, samples), *adjustments]
    if rescale and len(samples) < ENOUGH_TO_RESCALE:
        warnings.append(f"{len(samples)} samples are few to rescale by, so the answers are rough.")

    X = panel.preparation.scaling.apply(new.values)
    offset = None
    covariates = None
    if panel.baseline and design.covariates:
        covariates, remarks = new_covariates(design.covariates, dataset)
        panel.baseline.adjust(X, covariates.values)
        offset = panel.baseline.offset(covariates.values)
        warnings = warnings + remarks
    outputs = calibrated(panel.model.probabilities(X, offset), panel.power)
    outputs[blank := np.isnan(new.values).all(axis=1)] = np.nan
    if new.seen.any():
        text = (
            f"The panel was trained on {new.seen.sum():,} of these {len(samples):,} samples, so a "
            "score on them is flattering. The study's own estimate is the honest one."
        )
        warnings.append(Finding("seen", text))

    predicted = calls(outputs, study.classes, study.diagnosis)
    rows, truth, labels, remarks = new_truth(
        study.source, design.outcome, dataset, predicted, blank
    )
    score = truth.score(predicted[rows]) if truth is not None and truth.varies else None
    unproven = [] if study.evaluation.signal else [_UNPROVEN[bool(design.covariates)]]
    return Prediction(
        table=_table(study, dataset, outputs, predicted, prevalence),
        warnings=(*unproven, *study.caveats, *warnings, *remarks),
        labels=labels,
        scored=len(rows),
        balanced_accuracy=score if study.classes else None,
        score=score,
        rows=rows,
        truth=truth,
        outputs=outputs,
        alone=None if offset is None else answers(offset),
        covariates=covariates,
        transfer=new,
        adjustments=tuple(adjustments),
    )


def calls(outputs: np.ndarray, classes: list[str], diagnosis: Diagnosis | None) -> np.ndarray:
    """The model's answers, by the study's threshold if it has one."""
    if diagnosis is None or diagnosis.threshold is None:
        return answers(outputs)
    k = classes.index(diagnosis.positive)
    return np.where(outputs[:, k] > diagnosis.threshold, k, 1 - k)


def _table(
    study: Study,
    dataset: Dataset,
    outputs: np.ndarray,
    predicted: np.ndarray,
    prevalence: float | None,
) -> pd.DataFrame:
    outcome = study.design.outcome
    classes = study.classes
    if isinstance(outcome, Values):
        predicted = outcome.as_read(predicted)
    elif classes:
        predicted = np.where(np.isnan(outputs[:, 0]), "", np.array(classes)[predicted])
    if prevalence and study.diagnosis:
        outputs = at_prevalence(outputs, classes.index(study.diagnosis.positive), prevalence)
    table = pd.DataFrame({"sample": dataset.samples, "predicted": predicted})
    return pd.concat([table, pd.DataFrame(outputs[:, : len(classes)], columns=classes)], axis=1)
