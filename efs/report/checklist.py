"""What TRIPOD+AI (2024) and REMARK ask of a report, by their numbers and in our own words."""

from typing import NamedTuple

import numpy as np

from efs.outcomes import Classes, Survival
from efs.study.study import Study
from efs.wording import counted, listed, quoted, sentences


class Item(NamedTuple):
    tripod: str
    remark: str
    topic: str
    known: str = ""
    open: str = ""  # what the authors must add


def checklist(study: Study) -> list[Item]:
    design = study.design
    files = listed(study.source.files.values() or [study.source.name])
    covariates = design.covariates and listed(design.covariates.levels, 50)
    subgroups = listed(each.column for each in study.subgroups)
    cohorts = listed(each.name for each in study.validations)
    lacks_unit = isinstance(design.outcome, Survival) and not design.outcome.unit
    is_described = design.covariates or study.settings.describe
    return [
        Item("1–4", "1", "Title, abstract and aim", "", "The intended use, and any hypothesis."),
        Item(
            "5, 6",
            "2, 3, 6",
            "Source of the data",
            f"{files}.",
            "Setting, dates, eligibility and treatments.",
        ),
        Item(
            "7, 12b",
            "4, 5",
            "Assay and preparation",
            "See Methods.",
            "Specimens, assay, and any blinding.",
        ),
        Item(
            "8",
            "7",
            "Outcome",
            f"{listed(study.source.options.outcome_headings or [study.source.label_name])}.",
            f"How it was defined and assessed{', and the unit of time' * lacks_unit}.",
        ),
        Item(
            "9",
            "8",
            "Candidate predictors",
            f"{len(study.panel.ranking):,} features ranked.",
            "When they were measured.",
        ),
        Item("10, 21", "9", "Sample size", _size(study), "Why that many."),
        Item("11", "10", "Missing values", sentences(_gaps(study), _covariates_gaps(study))),
        Item(
            "12a, 12c, 12e",
            "10, 18",
            "Model and internal validation",
            f"By {study.methods_section.splits}, selection included.",
            "Any other analyses that were tried.",
        ),
        Item("12d, 23b", "", "Sites", _sites(study)),
        Item(
            "13",
            "",
            "Class imbalance",
            "Classes weighted equally, then calibrated." if study.classes else "Does not apply.",
        ),
        Item(
            "14",
            "",
            "Fairness",
            subgroups and f"The first page has the scores by {subgroups}.",
            "" if subgroups else "Performance in subgroups.",
        ),
        Item("15", "11", "Output and cut points", _cut(study)),
        Item(
            "17–19",
            "",
            "Ethics and open science",
            "settings.json repeats the study.",
            "Approval, funding, conflicts, protocol, sharing, and patients' involvement.",
        ),
        Item(
            "20a, 20b",
            "12, 13",
            "Flow and characteristics",
            "Table 1 has only the variables that were used or picked.",
            "Any that it lacks." if is_described else "Age, sex and other characteristics.",
        ),
        Item(
            "22, 12g",
            "",
            "The model in full",
            "In study.zip, and as a calculator."
            if study.evaluation.signal
            else "There is none to use.",
        ),
        Item(
            "23a",
            "15",
            "Performance, and each marker's effect",
            "See the first page and the figures.",
        ),
        Item(
            "",
            "14, 16, 17",
            "Beside known factors",
            f"Adjusted for {covariates}; see the multivariable table."
            if covariates
            else "None was named.",
            "How the markers relate to them." if covariates else "Whether the panel adds to them.",
        ),
        Item(
            "12f, 16, 20c, 24",
            "",
            "External validation",
            f"In {cohorts}, with any adjustments listed there." if cohorts else "None yet.",
            "How the cohorts differ." if cohorts else "",
        ),
        Item("25–27", "19, 20", "Discussion", "", "Meaning, limits, use in practice, next steps."),
    ]


def _size(study: Study) -> str:
    design = study.design
    outcome = design.outcome
    text = counted(len(design), "sample")
    if design.n_subjects < len(design):
        text += f" from {counted(design.n_subjects, 'subject')}"
    if isinstance(outcome, Survival):
        return f"{text}; {counted(outcome.events.sum(), 'sample')} with the event."
    if isinstance(outcome, Classes):
        group, fewest = outcome.limiting_group()
        return f"{text}; {counted(fewest, 'sample')} in {group}."
    return f"{text}."


def _gaps(study: Study) -> str:
    panel = study.panel
    if all(block.recipe.missing == "low" for block, _ in panel.model.preparation.parts()):
        return "Taken as not detected."
    if gaps := np.isnan(panel.training_values).any(axis=1).sum():
        return f"{counted(gaps, 'sample')} lacked a marker, which got the training mean."
    return "No marker had any."


def _covariates_gaps(study: Study) -> str:
    covariates = study.design.covariates
    if covariates and (gaps := np.isnan(covariates.values).any(axis=1).sum()):
        return f"{counted(gaps, 'sample')} lacked a covariate, which got its mean."
    return ""


def _sites(study: Study) -> str:
    if not (column := study.source.site_column):
        return "None was recorded."
    done = "each left out in turn" if study.sites else "allowed for"
    if not study.comparison.blocks:
        done = "not tested apart"
    return f"{len(study.design.site_rows):,} in {quoted(column)}, {done}."


def _cut(study: Study) -> str:
    if study.diagnosis and study.diagnosis.threshold is not None:
        return "A probability. Its threshold was chosen afresh in each bootstrap draw."
    if study.diagnosis:
        return "A probability, cut at the prevalence. That threshold was not tuned."
    if study.classes:
        return "A probability for each class. Calls weigh the classes alike."
    if study.design.outcome.kind == "survival":
        return "A risk. Groups were cut at the median, which was not tuned."
    return "A value; nothing was cut."
