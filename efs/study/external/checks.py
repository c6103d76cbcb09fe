"""What is said of each new sample beside its answer, or in place of one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.subjects import subject_numbers
from efs.errors import Finding
from efs.study.external.mixes import Misfit
from efs.study.external.predictor import Predictor
from efs.study.external.ranges import OFF_SCALE
from efs.study.external.rescaling import FEWEST_TO_RESCALE, other_scale_advice
from efs.wording import counted, listed

OTHER_SCALE = "the batch is on another scale than the study"
MANY = 0.1  # share of the samples; fewer are failures of their own, and not of the scale
STRAY = 5  # median deviations from a batch's median
SHIFTED = "the batch differs from the study's samples"


class Checks(NamedTuple):
    reasons: np.ndarray  # for each sample, why it gets no call; or ""
    doubts: np.ndarray  # for each sample, why a call is not "ok"; or ""
    findings: list[Finding]


def check(
    predictor: Predictor,
    dataset: Dataset,
    values: np.ndarray,
    sites: np.ndarray | None,
    unanswered: np.ndarray,
    is_rescaled: bool,
) -> Checks:
    """Check each sample, and then the batch. `unanswered` says why a sample has no values."""
    samples = np.array(dataset.samples)
    names = np.array(predictor.source.features)[predictor.model.preparation.columns]
    far = predictor.ranges.far(values)
    off_scale = predictor.ranges.off_scale(values)
    gaps = np.isnan(values).sum(axis=1)
    measured = unanswered == ""
    advice, option = ("", None) if is_rescaled else other_scale_advice(measured.sum())

    reasons = unanswered.copy()
    reasons[off_scale] = OFF_SCALE
    doubts = np.full(len(samples), "", object)
    doubts[gaps > 0] = [f"{counted(count, 'marker')} missing" for count in gaps[gaps > 0]]
    findings = []
    if off_scale.sum() > measured.sum() / 2:
        misfit = Misfit(
            np.where(far.any(), far.any(axis=0), True), measured.sum() >= FEWEST_TO_RESCALE
        )
    else:
        adjusted = predictor.model.preparation.adjusted(values, sites)
        misfit = _misfit(predictor, dataset, adjusted, far | off_scale[:, None], measured)
    is_withheld = misfit.is_gross and not is_rescaled
    if is_withheld:
        reasons[measured & ~off_scale] = OTHER_SCALE
        text = (
            f"The scales differ: values of {listed(names[misfit.markers])} lie far from the "
            f"training range, or are spread quite otherwise, so no call is made. {advice}"
        )
        findings.append(Finding("scale", text, option))
    elif misfit.markers.any() and (reasons == "").any():
        doubts[:] = SHIFTED
        text = (
            f"The scales differ: values of {listed(names[misfit.markers])} lie where no mix of the "
            f"study's outcomes would put them, so the calls may be wrong. {advice}"
        )
        findings.append(Finding("scale", text.strip(), option))
    for row in np.flatnonzero(far.any(axis=1)):
        doubts[row] = f"{listed(names[far[row]], 3)} far from the study's range"
    if off_scale.any() and not is_withheld:
        is_common = bool(advice) and off_scale.mean() > MANY
        text = (
            f"No call is made for {listed(samples[off_scale])}: the markers lie far from the "
            f"training range. {advice if is_common else 'Check those values.'}"
        )
        findings.append(Finding("far", text, option if is_common else None))
    return Checks(reasons, doubts, [*findings, *_of_gaps(samples, unanswered, gaps > 0)])


def _misfit(
    predictor: Predictor, dataset: Dataset, values: np.ndarray, far: np.ndarray, rows: np.ndarray
) -> Misfit:
    """A value that is far from both the study and the batch counts only against its own sample."""
    if not rows.any():
        return Misfit(np.zeros(values.shape[1], bool), False)
    scores = pd.DataFrame(predictor.ranges.scores(values[rows]))
    is_stray = far[rows] & (far[rows].mean(axis=0) <= 0.5)
    if len(scores) >= FEWEST_TO_RESCALE:
        deviations = (scores - scores.median()).abs()
        is_stray &= (deviations > STRAY * deviations.median()).to_numpy()
    facts = dataset.facts
    subject = facts.first("subject") or facts.find(predictor.source.subject_column)
    subjects = len({*subject_numbers(subject)[rows]}) if subject else rows.sum()
    return predictor.mixes.misfit(scores.mask(is_stray).to_numpy(), rows.sum() / subjects)


def _of_gaps(samples: np.ndarray, unanswered: np.ndarray, lacks: np.ndarray) -> Iterator[Finding]:
    for reason in dict.fromkeys(filter(None, unanswered)):
        text = f"No answer is given for {listed(samples[unanswered == reason])}: {reason}."
        yield Finding("gaps", text)
    if gappy := samples[lacks & (unanswered == "")].tolist():
        text = f"Panel values are missing in {listed(gappy)}; the training mean takes their place."
        yield Finding("gaps", text)
