"""What TRIPOD+AI and REMARK ask of a report, as far as the data can answer."""

import numpy as np

from efs.study.study import Study
from efs.wording import counted, listed, quoted

FOR_THE_AUTHORS = (
    "The data cannot say, so add yourself: the aim and intended use; who was eligible, where and "
    "when; treatments; how specimens were stored and assayed, and whether blind to the outcome; "
    "how the outcome was defined; why this many samples; performance in subgroups; any other "
    "analyses that you tried; ethics, funding, registration and patients' involvement."
)
_LEFT_OUT = ("no-class", "no-outcome", "empty-samples", "not-in-sheet", "controls-left-out")


def checklist(study: Study) -> dict[str, str]:
    design = study.design
    panel = study.panel
    test = study.diagnosis
    group, fewest = design.limiting_group
    size = f"{counted(design.n_subjects, 'subject')}"
    size += "" if design.outcome.kind == "value" else f", {fewest:,} of them with {group}"
    left_out = any(warning.code in _LEFT_OUT for warning in study.warnings)
    gaps = np.isnan(panel.training_values).any(axis=1).sum()
    low = all(block.recipe.missing == "low" for block, _ in panel.model.preparation.parts())
    cut = "None was chosen."
    if test and test.threshold is not None:
        cut = "Chosen on held-out outputs, and afresh in each bootstrap draw."
    elif design.outcome.kind == "survival":
        cut = "Risk groups are cut at the training median, which was not tuned."
    sites = "No site, batch or study was recorded."
    if study.source.site_column:
        done = "Each was left out in turn" if study.sites else "They were not tested apart"
        sites = f"{len(design.site_rows):,} in {quoted(study.source.site_column)}. {done}."
    model = "A weighted sum" if study.settings.model == "linear" else "A neural network"
    return {
        "Data": f"{listed(study.source.files.values() or [study.source.name])}. "
        + ("The warnings name the samples left out." if left_out else "None lacked an outcome."),
        "Sample size": f"{size}; {len(panel.ranking):,} features ranked, {panel.size:,} kept.",
        "Missing values": "They were taken as not detected."
        if low
        else f"{counted(gaps, 'sample')} lacked a marker, which got the training mean.",
        "Known clinical factors": f"Compared with {listed(design.covariates.levels, 50)} alone."
        if design.covariates
        else "None was named, so it is not shown that the panel adds to them.",
        "Model": f"{model}, given in full in study.zip.",
        "Internal validation": f"By {study.account.splits}, selection included.",
        "Cut points": cut,
        "Sites": sites,
        "External validation": f"In {listed(each.name for each in study.validations)}."
        if study.validations
        else "None yet.",
    }
