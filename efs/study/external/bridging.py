"""Learning another platform's scale once, from a bridging set."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome, Survival
from efs.study.external.agreement import (
    Run,
    against_others,
    against_outcomes,
    direction_question,
    doubt_about,
    run_of,
    run_of_markers,
)
from efs.study.external.alignment import Alignment, Choices, align, matches_in_words
from efs.study.external.predictor import Predictor, Trained, expectations
from efs.study.external.ranges import without_slips
from efs.study.external.rescaling import (
    ENOUGH_TO_RESCALE,
    FEWEST_TO_RESCALE,
    Rescaling,
    steps_in_words,
)
from efs.study.external.truth import truth_for
from efs.study.scoring.bridge import Bridge
from efs.study.scoring.validation import MarkerMatch
from efs.study.source import Source
from efs.wording import counted, listed, sentences

CLEAR_DIRECTION = 0.001  # a p-value, which is strict since the markers were selected


def learn_bridge(predictor: Predictor, dataset: Dataset, drop_absent: bool) -> Bridge:
    """Each marker gets the mean and spread that the study's samples have at the set's outcomes."""
    new, line = _aligned(predictor, dataset, drop_absent)
    kept = _one_for_each_assay(new, line)
    rows, known = _usable_samples(new, line, dataset)
    opposed = _opposed(new, line, dataset, rows, known, kept)
    names = tuple(dataset.features[i] for i in line.preparation.columns[kept[opposed]])
    against = f"In {dataset.name}, values of {listed(names)} run the other way than in the study"
    # A few opposed markers would hide the others' signal, so the score is judged without them.
    judged = kept if opposed.mean() > 0.5 else kept[~opposed]
    caveats = _of_the_direction(_run(new, rows, known, judged), line, dataset)
    if opposed.any() and line.is_assumed:  # the table may be reversed, and the others only lucky
        raise direction_question(f"{against}.")
    if opposed.all() or (opposed.any() and not drop_absent):
        if caveats:
            against += ". The others show nothing, so the outcomes may be mixed up"
        raise _opposition(against, names, dataset, can_refit=not opposed.all())

    said = [*matches_in_words(new.markers, dataset), *line.left_out]
    causes = [against] if opposed.any() else []
    causes += ["Several markers are one assay there"] if len(kept) < len(new.found) else []
    kept = kept[~opposed]
    refitted = new.predictor.refitted(kept) if causes else new.predictor
    said += [
        f"{cause}, so the model was refitted to {counted(len(kept), 'marker')}. The study's "
        "estimate is that of the whole panel."
        for cause in causes
    ]

    values = new.given[np.ix_(rows, kept)]
    mean, spread = _expected(refitted, known)
    own = pd.DataFrame(values, dtype=float)
    if (flat := ~(own.std() > 0).to_numpy()).any():
        constant = listed(dataset.features[i] for i in line.preparation.columns[kept][flat])
        raise InputError(f"{constant} never varies in the bridging samples. Give more of them.")
    slope = np.sign(line.slope[kept]) * spread / own.std().to_numpy()
    intercept = mean - slope * own.mean().to_numpy()
    named = [] if known is None else [dataset.samples[row] for row in rows]
    return Bridge(
        source=_source(predictor.source, line.basis.dataset, named),
        model=refitted.model.reading(line.preparation.take(kept), slope, intercept),
        inputs=new.found[kept],
        slope=slope,
        intercept=intercept,
        values=values[: len(named)],
        adjustments=(
            *(f"From the bridge: {text}" for text in said),
            _in_words(dataset, line, len(rows), known is not None),
        ),
        samples=len(rows),
        warnings=tuple(caveats),
    )


def _aligned(
    predictor: Predictor, dataset: Dataset, drop_absent: bool
) -> tuple[Alignment, Rescaling]:
    choices = Choices(rescale=True, drop_absent=drop_absent)
    new = align(predictor, dataset, choices)
    line = new.rescaling
    assert line
    if line.cycles and not dataset.tables and not line.basis.dataset.recipe.ct:
        # The saved preparation must know, since an undetected value is then a high one.
        as_cycles = replace(dataset, options=replace(dataset.options, ct="yes"))
        new = align(predictor, as_cycles, choices)
        assert new.rescaling
        line = replace(new.rescaling, is_assumed=line.is_assumed)
    return new, line


def _usable_samples(
    new: Alignment, line: Rescaling, dataset: Dataset
) -> tuple[np.ndarray, Outcome | None]:
    """Choose the samples that set the scale, with their outcomes if enough of them have one."""
    usable = np.isin(np.arange(len(new.values)), line.basis.rows) & ~np.isnan(new.values).all(
        axis=1
    )
    truth = truth_for(new.predictor, dataset)
    if truth.problem:
        raise truth.problem
    if len(truth.rows) < FEWEST_TO_RESCALE:
        return np.flatnonzero(usable), None
    truth = truth.among(usable)
    return truth.rows, truth.outcome


def _opposed(
    new: Alignment,
    line: Rescaling,
    dataset: Dataset,
    rows: np.ndarray,
    known: Outcome | None,
    kept: np.ndarray,
) -> np.ndarray:
    """Mark those of the kept markers that run against the study, unless the user restored them."""
    values = new.values[np.ix_(rows, kept)]
    if known is not None and known.varies and new.predictor.is_proven:
        found = against_outcomes(values, _fitted(new.predictor, known)[0][:, kept])
        found &= _has_direction(new.predictor)[kept]
    else:
        found = against_others(values, _on_own_scale(new.predictor).values[:, kept])
    names = [dataset.features[i] for i in line.preparation.columns[kept]]
    return found & ~np.isin(names, dataset.options.restore)


def _has_direction(predictor: Predictor) -> np.ndarray:
    """Mark the markers that clearly went with the outcome in the study, each by itself.

    The direction of a chance marker, or of a pair's member, is luck, and need not recur.
    """
    outcome = _on_own_scale(predictor).design.outcome
    fitted, left = _fitted(predictor, outcome)
    chi_square = len(fitted) * fitted.var(axis=0) / (left + 1e-12)
    return chdtrc(_terms(outcome, outcome).shape[1] - 1, chi_square) < CLEAR_DIRECTION


def _opposition(
    text: str, names: tuple[str, ...], dataset: Dataset, can_refit: bool
) -> NeedsChoice:
    keep = {"They are right, so keep them": {"restore": (*dataset.options.restore, *names)}}
    usage = f'--restore "{",".join(names)}" keeps them'
    if can_refit:
        usage += ", and --drop-absent refits the model without them"
    question = f"{text}. Mend them, or say what to do"
    return NeedsChoice(question, "drop_absent" if can_refit else "restore", keep, usage)


def _run(
    new: Alignment, rows: np.ndarray, known: Outcome | None, markers: np.ndarray
) -> Run | None:
    """Judge the score of these markers, if the study has a signal and the outcomes can show it."""
    if known is None or not known.varies or not new.predictor.is_proven:
        return None
    values = np.full_like(new.values[rows], np.nan)
    values[:, markers] = new.values[np.ix_(rows, markers)]
    run = run_of(new.predictor.model, values, known)
    # Beside covariates, a weight may oppose its marker's own direction, so the markers are judged.
    # The members of a pair have no direction, though, and show only in the score.
    if not new.predictor.covariates or (new.predictor.pairs and run == "forwards"):
        return run
    expected = _fitted(new.predictor, known)[0] / new.predictor.ranges.scale
    return run_of_markers(values[:, markers], expected[:, markers])


def _of_the_direction(run: Run | None, line: Rescaling, dataset: Dataset) -> list[str]:
    """Refuse a table that runs backwards, and ask about one that shows nothing."""
    if run is None and line.is_assumed:
        raise direction_question(doubt_about(dataset))
    if run == "backwards" and line.is_assumed:
        raise direction_question(doubt_about(dataset, run))
    taken = f"a higher value taken to mean {'less' if line.cycles else 'more'}"
    if run == "backwards":
        raise InputError(
            f"The panel's score runs backwards in the outcomes of {dataset.name}, with {taken}. "
            "Check that, and whether the outcomes are coded as the study's were.",
            "ct",
        )
    if run != "unclear":
        return []
    text = f"The panel's score shows nothing in the outcomes of {dataset.name}, with {taken}."
    if dataset.options.ct:
        return [f"{text} So no call is marked ok. A larger bridging set may settle it."]
    question = (
        f"{text} Check the outcomes and the samples' order. To bridge all the same, say whether "
        "the values are Ct or ΔCt"
    )
    raise NeedsChoice(question, "ct", ["yes", "no"])


def _one_for_each_assay(new: Alignment, line: Rescaling) -> np.ndarray:
    """Of two probes for one gene, keep the better ranked."""
    by_rank = np.argsort(new.predictor.places_of_inputs)
    return np.sort(by_rank[~pd.Index(line.preparation.columns[by_rank]).duplicated()])


def _on_own_scale(predictor: Predictor) -> Trained:
    """Give the study's samples without their sites' offsets, and without a mistyped value."""
    trained = predictor.require_samples("Bridging")
    values = without_slips(trained.values)
    values = predictor.model.preparation.adjusted(values, trained.design.sites)
    return trained._replace(values=values)


def _expected(predictor: Predictor, outcome: Outcome | None) -> tuple[np.ndarray, np.ndarray]:
    """Each marker's mean and spread on the study's scale, among samples with these outcomes."""
    if outcome is None:
        frame = pd.DataFrame(_on_own_scale(predictor).values, dtype=float)
        return frame.mean().to_numpy(), frame.std().to_numpy()
    fitted, left = _fitted(predictor, outcome)
    return fitted.mean(axis=0), np.sqrt(fitted.var(axis=0, ddof=1) + left)


def _fitted(predictor: Predictor, outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Give the study's usual markers at each sample's outcome, and the variance around them."""
    trained = _on_own_scale(predictor)
    frame = pd.DataFrame(trained.values, dtype=float)
    ours = trained.design.outcome
    Z = _terms(ours, ours)
    Y = frame.fillna(frame.mean()).to_numpy()
    slopes = np.linalg.lstsq(Z, Y)[0]
    df_residual = np.maximum(frame.count().to_numpy() - Z.shape[1], 1)
    return _terms(outcome, ours) @ slopes, np.square(Y - Z @ slopes).sum(axis=0) / df_residual


def _terms(outcome: Outcome, study: Outcome) -> np.ndarray:
    if isinstance(outcome, Classes):
        return outcome.members
    if isinstance(outcome, Survival):
        assert isinstance(study, Survival)
        is_early = outcome.times <= np.median(study.times[study.events])
        return np.eye(3)[np.where(is_early, outcome.events, 2)]
    return np.column_stack([np.ones(len(outcome)), outcome.y])


def _source(study: Source, dataset: Dataset, samples: list[str]) -> Source:
    """The study's outcome, with the platform's features and preparation."""
    used = dataset.options_used
    names = "prepare", "missing", "normalise", "reference", "ct", "species"
    return replace(
        study,
        name=dataset.name,
        options=replace(study.options, **{name: getattr(used, name) for name in names}),
        samples=samples,
        features=dataset.features,
        descriptions=dataset.descriptions,
        repeated=dataset.repeated,
        symbols=dataset.symbols,
        tables=dataset.tables,
    )


def _in_words(dataset: Dataset, line: Rescaling, count: int, by_outcome: bool) -> str:
    mix = "which were taken to have the study's mix of outcomes"
    if by_outcome:
        mix = "allowing for their outcomes, so they cannot validate it"
    rough = f"With under {ENOUGH_TO_RESCALE}, that scale is rough."
    return sentences(
        f"Each marker is taken {steps_in_words(line.preparation, line.cycles, dataset)}, on a "
        f"scale learned from {counted(count, 'sample')} of {dataset.name}, {mix}.",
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
    ranges, mixes = expectations(bridge.model, values, design, len(predictor.ranking))
    notes = [Finding("adjustment", text) for text in bridge.adjustments]
    notes += [Finding("bridge", text) for text in bridge.warnings]
    source = predictor.source
    inputs = predictor.model.preparation.columns
    new = dict(zip(inputs[bridge.inputs], bridge.model.preparation.columns.tolist(), strict=True))
    lost = [i for i in inputs if i not in new]
    bridged = replace(
        predictor,
        pairs=tuple((new[i], new[j]) for i, j in predictor.pairs if i in new and j in new),
        dropped=tuple(
            MarkerMatch(source.features[i], source.symbols[i], "", "absent") for i in lost
        ),
        source=replace(bridge.source, name=source.name, samples=source.samples),
        model=replace(bridge.model, inverse_temperature=predictor.model.inverse_temperature),
        ranking=np.concatenate([panel, others]),
        ranges=ranges,
        mixes=mixes.across_bridge(bridge.samples),
        levels=(),
        knows_empty_samples=False,
        warnings=(*predictor.warnings, *notes),
        trained=Trained(values, design, None),
        bridge=bridge,
    )
    return bridged.set_against(predictor, lost)
