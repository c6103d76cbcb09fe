"""Which reference genes must not normalise a cohort that is rescaled."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from efs.data.dataset import Dataset
from efs.data.options import about_table
from efs.data.preparation.fitted import Preparation
from efs.data.reference import agreement, disagreement
from efs.outcomes import Classes, Outcome, Values
from efs.study.external.predictor import Predictor


def passed_over(predictor: Predictor, places: np.ndarray, own: Preparation) -> list[int]:
    """List those of the cohort's reference genes that the study measured, but did not use."""
    used = places[predictor.model.preparation.reference]
    found = []
    for block in own.blocks:
        if np.isin(genes := block.recipe.reference, used).any():
            found += [gene for gene in genes if gene in places and gene not in used]
    return found


def moving(
    predictor: Predictor, dataset: Dataset, places: np.ndarray, own: Preparation
) -> list[int]:
    """List those that move against the others with the panel's score.

    The score stands for the outcome, which may be unknown, and must play no part in a validation.
    """
    found: list[int] = []
    for number, block in enumerate(own.blocks):
        recipe = block.recipe
        if len(recipe.reference) < 2:
            continue
        names = [*dataset.tables]
        with (
            about_table(names[number], not number, dataset.options)
            if names
            else nullcontext(dataset.options)
        ) as options:
            if options.reference:
                continue
            scored = replace(dataset, outcome=_scores(predictor, dataset, places, own))
            genes = agreement(scored, recipe.reference, logged=recipe.kind == "none")
            if not genes.is_decided:
                bare = replace(dataset, features=dataset.bare_features)
                raise disagreement(bare, genes, "the panel's score")
        found += genes.moving
    return found


def _scores(
    predictor: Predictor, dataset: Dataset, places: np.ndarray, own: Preparation
) -> Outcome:
    study = predictor.model.preparation
    columns = places[study.columns]
    has = np.isin(columns, own.columns)
    own = own.take(np.searchsorted(own.columns, columns[has]))
    X = np.zeros((len(dataset.samples), len(columns)), np.float32)
    X[:, has] = own.apply(dataset.values, np.arange(len(X))) * own.directions
    outputs = predictor.model.network.probabilities(X * study.scaled_directions, None)
    if len(predictor.classes) > 2:
        return Classes(predictor.classes, outputs.argmax(axis=1))
    return Values("score", outputs[:, 0].astype(float))
