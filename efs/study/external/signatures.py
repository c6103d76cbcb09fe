"""Published signatures in a validation, on the samples that the panel was scored on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from efs.core.network import answers
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.signatures import Signature
from efs.methods.folds import Split, stratified_folds
from efs.outcomes import Classes
from efs.runtime.parallel import one_blas_thread
from efs.study.external.prediction import Prediction
from efs.study.external.predictor import Predictor
from efs.study.external.subjects import differences_for
from efs.study.fitting.cohort import Cohort
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.signatures import SignatureScore, SignatureScorer
from efs.study.settings import Settings


def signatures_in_cohort(
    predictor: Predictor,
    dataset: Dataset,
    prediction: Prediction,
    rows: np.ndarray,
    design: Design,
    more: Sequence[Signature],
) -> tuple[SignatureScore, ...]:
    """Score the study's signatures and any `more` on these rows, which have this design.

    A study keeps no values but its panel's, so what a list needs fitted is fitted in folds of the
    cohort. Like a list's calls, the panel's have no threshold, and only the cohort's classes.
    """
    names = {each.name for each in more}
    signatures = [*(s for s in predictor.settings.signatures if s.name not in names), *more]
    if not signatures:
        return ()
    if _runs_backwards(predictor, dataset, prediction):
        signatures = [replace(s, weights=tuple(w and -w for w in s.weights)) for s in signatures]
    if differences := differences_for(predictor, dataset):
        named = pd.Index(differences.rows[differences.places])
        differences = differences.take(named.get_indexer(rows))
    own = replace(design, outcome=design.outcome.present())
    columns = np.arange(len(dataset.features))
    cohort = Cohort(dataset.values, rows, columns, dataset.recipes, own, differences)
    outputs = prediction.outputs[rows]
    if isinstance(design.outcome, Classes):
        outputs = outputs * design.outcome.members.any(axis=0)
    settings = predictor.settings
    held = HeldOut.of_cohort(design, outputs, answers(outputs)[None], settings.seed)
    positive = predictor.diagnosis.positive if predictor.diagnosis else None
    scorer = SignatureScorer(dataset, cohort, _folds(own, settings.seed), held, settings, positive)
    with one_blas_thread():
        return scorer.scores(signatures)


def _runs_backwards(predictor: Predictor, dataset: Dataset, prediction: Prediction) -> bool:
    """Tell whether the prediction and the reader disagree on whether these are Ct values."""
    if len(dataset.recipes) > 1:
        return False
    line = prediction.alignment.rescaling
    cycles = line.cycles if line else (predictor.model.preparation.directions < 0).all()
    return bool(cycles) != dataset.recipes[0].ct


def _folds(design: Design, seed: int) -> list[Split]:
    """Give no folds unless they test every sample, and leave enough to learn from."""
    if design.limiting_group[1] < 2:
        return []
    splits = stratified_folds(design, Settings().folds, seed)
    tests_all = sum(len(test) for _, test in splits) == len(design)
    can_learn = all(design.take(rows).can_be_learned_from for rows, _ in splits)
    return splits if tests_all and can_learn else []
