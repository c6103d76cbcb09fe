"""What is said of each new sample beside its answer, or in place of one."""

from collections.abc import Iterator

import numpy as np

from efs.errors import Finding
from efs.study.external.alignment import Alignment
from efs.study.external.ranges import OFF_SCALE, Ranges
from efs.study.external.rescaling import FEWEST_TO_RESCALE
from efs.wording import counted, listed

MANY = 0.1  # share of the markers


def checks_of(
    new: Alignment, ranges: Ranges, samples: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    """For each sample "ok", a doubt, or "no call" and why. `ranges` are of the markers found."""
    names = np.array([m.name for m in new.markers])[new.found]
    far = ranges.far(new.values)
    off_scale = ranges.off_scale(new.values)
    shifted = ranges.shifted(new.values)
    gaps = np.isnan(new.values).sum(axis=1)

    checks = np.full(len(samples), "ok", object)
    checks[gaps > 0] = [f"{counted(count, 'marker')} missing" for count in gaps[gaps > 0]]
    findings = []
    if shifted.mean() >= MANY or off_scale.mean() > 0.5:
        checks[:] = "the cohort's scale differs from the study's"
        text = (
            f"The scales differ: values of {listed(names[shifted | far.any(axis=0)])} lie far from "
            "the training range, or are shifted or spread otherwise. Give the study's units, or "
            "rescale within the new cohort."
        )
        findings.append(Finding("scale", text, "rescale"))
    for row in np.flatnonzero(far.any(axis=1)):
        checks[row] = f"{listed(names[far[row]], 3)} far from the study's range"
    checks[off_scale] = OFF_SCALE
    if off_scale.any():
        text = (
            f"No call is made for {listed(samples[off_scale])}: the markers lie far from the "
            "training range. Check that the units, platform and normalisation are the study's."
        )
        findings.append(Finding("far", text))
    for reason in dict.fromkeys(filter(None, new.unanswered)):
        checks[new.unanswered == reason] = f"no call: {reason}"
        text = f"No answer is given for {listed(samples[new.unanswered == reason])}: {reason}."
        findings.append(Finding("gaps", text))
    return checks, [*findings, *(Finding("gaps", text) for text in _gaps(new, names, samples))]


def _gaps(new: Alignment, names: np.ndarray, samples: np.ndarray) -> Iterator[str]:
    missing = np.isnan(new.values)
    blank = missing.all(axis=1)
    if new.undetected and len(samples) >= FEWEST_TO_RESCALE:
        yield (
            f"No new sample has a value for {listed(new.undetected)}. As in the study, that counts "
            "as not detected; if it was not measured, the answers mean little."
        )
    if gappy := samples[missing.any(axis=1) & ~blank].tolist():
        yield f"Panel values are missing in {listed(gappy)}; the training mean takes their place."
