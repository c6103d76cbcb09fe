"""New samples as differences within their subjects, where the study's were."""

import numpy as np

from efs.data.dataset import Dataset
from efs.data.differences import Differences
from efs.data.facts.column import Fact
from efs.data.facts.subjects import subject_numbers
from efs.data.facts.visits import is_baseline
from efs.data.options import NeedsChoice
from efs.errors import InputError
from efs.study.external.predictor import Predictor


def subjects_of(predictor: Predictor, dataset: Dataset) -> Fact:
    heading = predictor.source.subject_column
    facts = dataset.facts
    if (
        subject := facts.find(dataset.options.group)
        or facts.find(heading)
        or facts.first("subject")
    ):
        return subject
    raise InputError(
        "This panel compares samples of one subject, so it needs to know whose each is. Add a "
        "column 'subject', or name yours.",
        "group",
    )


def differences_for(predictor: Predictor, dataset: Dataset) -> Differences | None:
    """Their outcomes play no part: a sample is set against its baseline, or its subject's mean."""
    if not predictor.is_of_differences:
        return None
    had = predictor.source.options
    own = dataset.options
    facts = dataset.facts
    rows = np.arange(len(dataset.samples))
    subjects = subject_numbers(subjects_of(predictor, dataset))
    if had.baseline:
        visit = facts.find(own.visit) or facts.find(had.visit) or facts.find("visit")
        if not visit:
            question = (
                "This panel takes each sample's change from baseline. Choose the column of visits"
            )
            raise NeedsChoice(question, "visit", list(facts))
        return Differences.from_baseline(
            rows, subjects, is_baseline(visit, own.baseline or had.baseline)
        )
    partnered = np.flatnonzero(np.bincount(subjects)[subjects] > 1)
    return Differences.from_mean(rows, subjects, rows).take(partnered)


def in_their_places(differences: Differences, values: np.ndarray) -> np.ndarray:
    """A row for every sample, which is empty for one that is no difference."""
    result = np.full_like(values, np.nan)
    if len(differences):
        result[differences.rows[differences.places]] = differences.of(values[differences.rows])
    return result
