"""Scoring a prediction against the new cohort's outcomes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from efs.data.audit.batch import confounding
from efs.data.audit.controls import check_samples_kept
from efs.data.audit.subjects import design_for
from efs.data.dataset import Dataset, with_facts
from efs.data.design import Design
from efs.data.facts.facts import Facts, Role
from efs.data.facts.losses import refuse_uneven_loss
from efs.data.facts.subjects import subject_numbers
from efs.data.options import ReadOptions
from efs.data.participants import participants_of
from efs.data.signatures import Signature
from efs.errors import Finding, InputError
from efs.outcomes import Survival
from efs.study.external.alignment import LONE, NO_CHANGE, Alignment
from efs.study.external.checks import OTHER_SCALE
from efs.study.external.equation import equation, equation_table
from efs.study.external.prediction import Prediction
from efs.study.external.predictor import Predictor
from efs.study.external.ranges import OFF_SCALE
from efs.study.external.rescaling import other_scale_advice
from efs.study.external.signatures import signatures_in_cohort
from efs.study.external.subjects import subjects_of
from efs.study.external.truth import Truth, truth_for
from efs.study.scoring.evaluation import FEW_SUBJECTS
from efs.study.scoring.subgroups import groups_of
from efs.study.scoring.validation import Equation, Validation, judge
from efs.study.source import facts_to_describe
from efs.wording import counted, listed, quoted, sentences

MOST_OFF_SCALE = 0.25  # share of the samples; the rest would be no fair sample of the cohort


def validate(
    predictor: Predictor,
    dataset: Dataset,
    prediction: Prediction,
    by: tuple[str, ...] = (),
    signatures: Sequence[Signature] = (),
) -> Validation:
    predictor.require_samples("A validation")
    new = prediction.alignment
    left_out = check_samples_kept(dataset)
    if np.mean(np.isin(new.reasons, [OFF_SCALE, OTHER_SCALE])) > MOST_OFF_SCALE:
        advice, option = other_scale_advice(len(dataset.samples))
        raise InputError(
            f"Many samples of {dataset.name} lie far from the study's scale, and get no call, so "
            f"there is no score. {'' if new.rescaling else advice}".strip(),
            None if new.rescaling else option,
        )
    truth = prediction.truth.among(~new.seen & ~left_out.rows)
    if truth.outcome is None or not truth.outcome.varies:
        raise _refusal(predictor, dataset, prediction)
    everyone = truth_for(predictor, dataset).among(prediction.subset.inside)
    _refuse_unanswered_outcomes(predictor, everyone, prediction)

    rows = truth.rows
    scored = replace(dataset.take(rows), outcome=truth.outcome)
    scored = with_facts(scored, scored.facts)  # some subjects show only beside the outcome
    varies = np.flatnonzero(np.fmax.reduce(scored.values) > np.fmin.reduce(scored.values))
    design, column, _ = design_for(scored, np.arange(len(rows)), varies)
    design = replace(design, covariates=prediction.covariates and prediction.covariates.take(rows))
    if predictor.is_of_differences:
        design = replace(design, subjects=subject_numbers(subjects_of(predictor, scored)))
    design = replace(design, tables=(), missing_tables=_lacking_tables(new, rows), test_mask=None)
    if design.is_confounded:
        raise confounding(dataset)
    offsets = predictor.model.offset(design.covariates.values if design.covariates else None)
    evaluation, diagnosis = judge(
        design, prediction.outputs[rows], offsets, predictor.diagnosis, predictor.settings
    )

    remarks = [text for text in prediction.warnings if text.code not in ("adjustment", "seen")]
    remarks += [*dataset.warnings, *left_out.findings, *_of_the_cohort(design, new.seen, column)]
    remarks += _of_competing_events(predictor, design)
    known = everyone.rows
    outside = Counter(filter(None, prediction.subset.causes))
    losses = {
        **outside,
        "without a known outcome": len(dataset.samples) - outside.total() - len(known),
        "with no call": len(known) - len(prediction.truth.rows),
        "that the panel was trained on": new.seen[prediction.truth.rows].sum(),
    }
    by_checks = len(dataset.samples) - sum(losses.values()) - len(rows)
    losses["controls, failed or synthetic samples"] = by_checks
    validation = Validation(
        name=dataset.name,
        sample_names=[dataset.samples[row] for row in rows],
        design=design,
        markers=[*new.markers, *new.predictor.dropped],
        values=new.given[rows],
        offsets=offsets,
        adjustments=(*map(str, prediction.adjustments), *_translations(dataset.options)),
        remarks=tuple(dict.fromkeys(remarks)),
        other_scale=any(text.code == "scale" for text in prediction.warnings),
        evaluation=evaluation,
        diagnosis=diagnosis,
        prevalence=predictor.prevalence,
        class_shares=predictor.class_shares,
        bridged=predictor.bridge is not None,
        equation=_equation(new),
        groups=groups_of(scored, np.arange(len(rows)), by),
        subset=prediction.subset.in_words,
        signatures=signatures_in_cohort(predictor, dataset, prediction, rows, design, signatures),
        participants=participants_of(
            design,
            _notes(predictor, dataset).take(rows),
            dataset.left_out | losses,
            [*by, *facts_to_describe(predictor.source.options, predictor.settings)],
        ),
    )
    return validation.at(predictor.risk)


def _notes(predictor: Predictor, dataset: Dataset) -> Facts:
    """Without the outcome's columns, which have no role in new samples."""
    had = predictor.source
    wanted = [had.label_name, *had.options.outcome_headings, *dataset.options.outcome_headings]
    found = filter(None, map(dataset.facts.find, wanted))
    roles: dict[str, Role] = {fact.heading: "outcome" for fact in found}
    return replace(dataset.facts, roles=dataset.facts.roles | roles)


def _equation(new: Alignment) -> Equation | None:
    """Of a weighted sum that was not applied as the study has it."""
    is_changed = new.rescaling or len(new.found) < len(new.markers)
    if new.model.kind not in ("linear", "ratios") or not is_changed:
        return None
    table = equation_table(new.predictor, new.model)
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return Equation(equation(new.predictor, new.model), list(table.columns), rows)


def _lacking_tables(new: Alignment, rows: np.ndarray) -> np.ndarray | None:
    """Say, as `Design.missing_tables` does, which of the panel's own tables each sample lacks."""
    parts = new.predictor.model.preparation.parts()
    lacks = np.column_stack([np.isnan(new.values[np.ix_(rows, at)]).all(axis=1) for _, at in parts])
    return lacks @ 2 ** np.arange(lacks.shape[1]) if lacks.shape[1] > 1 and lacks.any() else None


def _refuse_unanswered_outcomes(
    predictor: Predictor, everyone: Truth, prediction: Prediction
) -> None:
    assert everyone.outcome is not None
    lost = ~np.isin(everyone.rows, prediction.truth.rows)
    if predictor.is_of_differences:  # a baseline has no answer of its own
        lost &= ~np.isin(prediction.alignment.reasons[everyone.rows], [LONE, NO_CHANGE])
    cause = "get no call, as their markers are missing or far from the study's scale"
    refuse_uneven_loss(everyone.outcome.states, lost, cause, "Check their values.")


def _of_the_cohort(
    design: Design, seen: np.ndarray, subject_column: str | None
) -> Iterator[Finding]:
    if seen.any():
        count = counted(seen.sum(), "sample")
        text = f"Left out {count} that the panel was trained on, or whose subjects it was."
        yield Finding("seen", text)
    if subject_column:
        count = counted(design.n_subjects, "subject")
        text = f"By {subject_column}, the samples come from {count}, which the intervals count."
        yield Finding("repeated-subjects", text)
    if design.n_subjects < FEW_SUBJECTS:
        text = f"With only {design.n_subjects} subjects, the interval is rough."
        yield Finding("few-subjects", text)


def _of_competing_events(predictor: Predictor, design: Design) -> Iterator[Finding]:
    if not predictor.risk or not isinstance(outcome := design.outcome, Survival):
        return
    if predictor.risk.competing and outcome.competing is None:
        text = (
            "The study's risk allows for competing events, and this cohort marks none. If it "
            "counts them as censored, the risk will seem too low."
        )
        yield Finding("no-competing", text, "competing")


def _translations(options: ReadOptions) -> Iterator[str]:
    said = {"The cohort's classes were": options.classes}
    said |= {f"The cohort's {quoted(h)} was": dict(codes) for h, codes in options.recode.items()}
    for what, meanings in said.items():
        if pairs := [f"{quoted(old)} as {quoted(new)}" for old, new in meanings.items() if new]:
            yield f"{what} read so: {', '.join(pairs)}."


def _refusal(predictor: Predictor, dataset: Dataset, prediction: Prediction) -> InputError:
    truth = prediction.truth
    if truth.problem:
        return copy(truth.problem)
    if prediction.subset.problem:
        return copy(prediction.subset.problem)
    if prediction.score is not None:
        return InputError(
            f"The panel was trained on these samples of {dataset.name}, or on their subjects, so "
            "they are no validation. Give another cohort."
        )
    options = predictor.source.options
    wanted = f"at least two of the classes {listed(predictor.classes)}"
    option = "label"
    if not predictor.classes:
        wanted = listed(options.outcome_headings)
        option = "value" if options.value else "time"
    text = sentences(
        f"A validation needs the samples' outcomes, and {dataset.name} does not give {wanted}.",
        *(text for text in prediction.warnings if text.code == "no-score"),
    )
    if truth.labels is None:
        return InputError(f"{text} Name the column, or add a sample sheet.", option)
    if {*truth.labels} - {*predictor.classes, ""}:
        return InputError(
            f"{text} If those are the study's classes under other names, say so.", "recode"
        )
    return InputError(text)
