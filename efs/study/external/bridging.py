"""Learning another platform's scale once, from a bridging set."""

from dataclasses import replace

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.proposal import as_proposed
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome, Survival
from efs.study.external.alignment import Alignment, Choices, align
from efs.study.external.predictor import Predictor, Trained
from efs.study.external.ranges import Ranges
from efs.study.external.rescaling import (
    ENOUGH_TO_RESCALE,
    FEWEST_TO_RESCALE,
    RESCALING,
    steps_in_words,
)
from efs.study.external.truth import truth_for
from efs.study.scoring.bridge import Bridge
from efs.study.source import Source
from efs.wording import counted, listed, sentences


def learn_bridge(predictor: Predictor, dataset: Dataset, drop_absent: bool) -> Bridge:
    """Each marker gets the mean and spread that the study's samples have at the set's outcomes."""
    new = align(predictor, dataset, Choices(rescale=True, drop_absent=drop_absent))
    if (
        new.cycles and not dataset.tables and not dataset.recipe.ct
    ):  # so that the saved preparation knows
        dataset = replace(dataset, options=replace(dataset.options, ct="yes"))
        new = align(predictor, dataset, Choices(rescale=True, drop_absent=drop_absent))
    assert new.preparation and new.slope is not None
    matched = [f"From the bridge: {text}" for text in new.adjustments if RESCALING not in text]
    kept = _one_for_each_assay(new)
    refitted = new.predictor
    if len(kept) < len(new.found):
        refitted = refitted.refitted(kept)
        matched.append(
            f"Several markers are one assay there, so the model was refitted to {len(kept):,}. The "
            "study's estimate is that of the whole panel."
        )
    truth = truth_for(predictor, dataset).among(new.unanswered == "")
    if truth.problem:
        raise truth.problem
    known = truth.outcome if len(truth.rows) >= FEWEST_TO_RESCALE else None
    rows = np.flatnonzero(new.unanswered == "") if known is None else truth.rows
    values = new.given[np.ix_(rows, kept)]
    mean, spread = _expected(refitted, known)
    own = pd.DataFrame(values, dtype=float)
    if (flat := ~(own.std() > 0).to_numpy()).any():
        names = listed(dataset.features[i] for i in new.preparation.columns[kept][flat])
        raise InputError(f"{names} never varies in the bridging samples. Give more of them.")
    slope = np.sign(new.slope[kept]) * spread / own.std().to_numpy()
    intercept = mean - slope * own.mean().to_numpy()
    return Bridge(
        source=_source(predictor.source, dataset, [] if known is None else rows.tolist()),
        model=refitted.model.reading(new.preparation.take(kept), slope, intercept),
        inputs=new.found[kept],
        slope=slope,
        intercept=intercept,
        values=values[: 0 if known is None else None],
        adjustments=(*matched, _in_words(dataset, new, len(rows), known is not None)),
    )


def _one_for_each_assay(new: Alignment) -> np.ndarray:
    """Of two probes for one gene, the better ranked."""
    assert new.preparation
    by_rank = np.argsort(new.predictor.places_of_inputs)
    return np.sort(by_rank[~pd.Index(new.preparation.columns[by_rank]).duplicated()])


def _on_own_scale(predictor: Predictor) -> Trained:
    trained = predictor.require_samples("Bridging")
    values = predictor.model.preparation.adjusted(trained.values, trained.design.sites)
    return trained._replace(values=values)


def _expected(predictor: Predictor, outcome: Outcome | None) -> tuple[np.ndarray, np.ndarray]:
    """Each marker's mean and spread on the study's scale, among samples with these outcomes."""
    trained = _on_own_scale(predictor)
    frame = pd.DataFrame(trained.values, dtype=float)
    if outcome is None:
        return frame.mean().to_numpy(), frame.std().to_numpy()
    ours = trained.design.outcome
    Z = _terms(ours, ours)
    Y = frame.fillna(frame.mean()).to_numpy()
    slopes = np.linalg.lstsq(Z, Y)[0]
    df_residual = np.maximum(frame.count().to_numpy() - Z.shape[1], 1)
    left = np.square(Y - Z @ slopes).sum(axis=0) / df_residual
    fitted = _terms(outcome, ours) @ slopes
    return fitted.mean(axis=0), np.sqrt(fitted.var(axis=0, ddof=1) + left)


def _terms(outcome: Outcome, study: Outcome) -> np.ndarray:
    if isinstance(outcome, Classes):
        return outcome.members
    if isinstance(outcome, Survival):
        assert isinstance(study, Survival)
        is_early = outcome.times <= np.median(study.times[study.events])
        return np.eye(3)[np.where(is_early, outcome.events, 2)]
    return np.column_stack([np.ones(len(outcome)), outcome.y])


def _source(study: Source, dataset: Dataset, rows: list[int]) -> Source:
    """The study's outcome, with the platform's features and preparation."""
    used = (
        as_proposed(replace(dataset, outcome=None)).options_used
        if dataset.layout
        else dataset.options_used
    )
    names = "prepare", "missing", "normalise", "reference", "ct", "species"
    return replace(
        study,
        name=dataset.name,
        options=replace(study.options, **{name: getattr(used, name) for name in names}),
        samples=[dataset.samples[row] for row in rows],
        features=dataset.features,
        descriptions=dataset.descriptions,
        repeated=dataset.repeated,
        symbols=dataset.symbols,
        tables=dataset.tables,
    )


def _in_words(dataset: Dataset, new: Alignment, count: int, by_outcome: bool) -> str:
    assert new.preparation
    mix = "which were taken to have the study's mix of outcomes"
    if by_outcome:
        mix = "allowing for their outcomes, so they cannot validate it"
    rough = f"With under {ENOUGH_TO_RESCALE}, that scale is rough."
    return sentences(
        f"Each marker is taken {steps_in_words(new.preparation, new.cycles, dataset)}, on a scale "
        f"learned from {counted(count, 'sample')} of {dataset.name}, {mix}.",
        count < ENOUGH_TO_RESCALE and rough,
        "The study's estimate is for its own platform: validate on further samples.",
    )


def across(predictor: Predictor, bridge: Bridge) -> Predictor:
    """The study's own predictor, as it reads the other platform."""
    trained = _on_own_scale(predictor)
    values = ((trained.values[:, bridge.inputs] - bridge.intercept) / bridge.slope).astype(
        np.float32
    )
    panel = bridge.model.preparation.columns[np.argsort(predictor.places_of_inputs[bridge.inputs])]
    others = np.setdiff1d(np.arange(len(bridge.source.features)), panel)
    design = replace(trained.design, sites=None, tables=(), missing_tables=None)
    notes = [Finding("adjustment", text) for text in bridge.adjustments]
    source = predictor.source
    return replace(
        predictor,
        source=replace(bridge.source, name=source.name, samples=source.samples),
        model=replace(bridge.model, inverse_temperature=predictor.model.inverse_temperature),
        ranking=np.concatenate([panel, others]),
        ranges=Ranges.of(values, design),
        knows_empty_samples=False,
        warnings=(*predictor.warnings, *notes),
        trained=Trained(values, design, None),
        bridge=bridge,
    )
