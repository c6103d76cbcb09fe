"""A panel's answer for new samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from efs.data.asking import without_outcome
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.data.facts.covariates import Covariates
from efs.data.facts.subjects import subject_numbers
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Values
from efs.study.external.agreement import direction_question, doubt_about, run_of
from efs.study.external.alignment import Alignment, Choices, align
from efs.study.external.covariates import new_covariates
from efs.study.external.predictor import Predictor
from efs.study.external.rescaling import is_the_studys_assay
from efs.study.external.subjects import subjects_of
from efs.study.external.subset import Subset, subset_for
from efs.study.external.truth import Truth, truth_for
from efs.study.scoring.diagnosis import calls
from efs.study.settings import Proportion
from efs.typecheck import checked
from efs.wording import counted, listed, quoted

OK = "ok"
BORDERLINE = "borderline"
BACKWARDS = "the panel runs backwards in this cohort"


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A study's answers for new samples.

    Attributes
    ----------
    table : pandas.DataFrame
        `sample`, `predicted`, a probability for each class or any `risk` by the horizon, and
        `check`: "ok", "borderline", a doubt, or why there is no call.
    warnings : tuple of str
    """

    table: pd.DataFrame
    warnings: tuple[Finding, ...]
    truth: Truth  # of the samples with an answer
    score: float | None  # on those, in the study's measure
    outputs: np.ndarray  # samples × outputs, with classes taken to be equally common
    covariates: Covariates | None
    alignment: Alignment
    subset: Subset

    def __repr__(self) -> str:
        counts = counted(len(self.table), "sample"), counted(len(self.warnings), "warning")
        return "<Prediction of {}, with {}>".format(*counts)

    @property
    def checks(self) -> pd.Series:
        return self.table.iloc[:, -1]  # by its place, since a class may be called "check"

    @property
    def adjustments(self) -> tuple[str, ...]:
        """Those of the warnings that say what was done."""
        return tuple(text for text in self.warnings if text.code == "adjustment")


def predict(
    predictor: Predictor, dataset: Dataset, choices: Choices, prevalence: float | None
) -> Prediction:
    if checked("The prevalence", prevalence, Proportion | None) and not predictor.diagnosis:
        raise InputError("A prevalence needs a study of two classes.", "prevalence")
    if prevalence:
        settings = replace(predictor.settings, prevalence=prevalence)
        predictor = replace(predictor, settings=settings, prevalence=prevalence)
    samples = np.array(dataset.samples)
    new = align(predictor, dataset, choices)
    new = replace(new, seen=_of_known_subjects(predictor, dataset, choices, new.seen))
    model = new.predictor.model
    subset = subset_for(predictor.source, dataset)
    truth = truth_for(predictor, dataset).among((new.reasons == "") & subset.inside)
    new = _with_direction_checked(new, dataset, truth)

    warnings = [*new.predictor.warnings, *new.findings, *subset.findings]
    covariates = None
    if predictor.covariates:
        covariates, remarks = new_covariates(predictor, dataset)
        warnings += remarks
    if new.seen.any():
        text = (
            f"The panel was trained on {new.seen.sum():,} of these {len(samples):,} samples, or on "
            "their subjects, so a score on them is too high. The study's own estimate is the "
            "honest one."
        )
        warnings.append(Finding("seen", text))

    facts = None if covariates is None else covariates.values
    outputs = model.outputs(new.values, facts, new.sites)
    outputs[new.reasons != ""] = np.nan
    predicted = calls(outputs, predictor.outcome, predictor.diagnosis)
    checks = _checks(new, subset, outputs)
    known = truth.outcome
    if predictor.settings.paired and isinstance(known, Values):
        subjects = subject_numbers(subjects_of(predictor, dataset))[truth.rows]
        known = Design(known, subjects).within_subjects().outcome
        truth = replace(truth, outcome=known)
    if known is not None and predictor.trained is None:
        text = "A model file cannot tell its own training samples, so a score may be too high."
        warnings.append(Finding("seen", text))
    return Prediction(
        table=_table(predictor, dataset, outputs, predicted, checks, facts),
        warnings=(*warnings, *_of_the_truth(truth, predicted)),
        truth=truth,
        score=known.score(predicted[truth.rows]) if known is not None and known.varies else None,
        outputs=outputs,
        covariates=covariates,
        alignment=new,
        subset=subset,
    )


def _with_direction_checked(new: Alignment, dataset: Dataset, truth: Truth) -> Alignment:
    """Ask which way rescaled values run, unless the values, the user or the outcomes show it."""
    if not new.rescaling:
        return new
    run = run_of(new.predictor.model, new.values[truth.rows], truth.outcome)
    is_open = run == "unclear" and not is_the_studys_assay(new.predictor, dataset)
    is_backwards = run == "backwards" and new.predictor.is_proven
    if new.rescaling.is_assumed and (is_open or is_backwards):
        raise direction_question(doubt_about(dataset, run))
    if not is_backwards:
        return new
    text = (
        f"The panel's score runs backwards in the outcomes of {dataset.name}. Check the values' "
        "direction, and whether the outcomes are coded as the study's were."
    )
    findings = [Finding("backwards", text, "ct"), *new.findings]
    return replace(new, doubts=np.full_like(new.doubts, BACKWARDS), findings=findings)


def _checks(new: Alignment, subset: Subset, outputs: np.ndarray) -> np.ndarray:
    """Word each sample's check. Of several faults the gravest is given, which is set last."""
    checks = np.full(len(outputs), OK, object)
    checks[_are_borderline(new.predictor, outputs)] = BORDERLINE
    if check := new.predictor.check_of_all:
        checks[:] = check
    checks[~subset.inside] = "not of the subset that was studied"
    checks = np.where(new.doubts == "", checks, new.doubts)
    return np.where(new.reasons == "", checks, "no call: " + new.reasons)


def _are_borderline(predictor: Predictor, outputs: np.ndarray) -> np.ndarray:
    if not predictor.classes:
        return np.zeros(len(outputs), bool)
    if test := predictor.diagnosis:
        chances = outputs[:, predictor.classes.index(test.positive)]
        return np.abs(logit(chances) - logit(test.threshold_at(None))) < predictor.margin
    second, first = np.sort(outputs)[:, -2:].T
    return first < second * np.exp(predictor.margin)


def _of_known_subjects(
    predictor: Predictor, dataset: Dataset, choices: Choices, seen: np.ndarray
) -> np.ndarray:
    """Mark the samples whose subject gave a training sample, be that outside the user's subset."""
    whole = dataset
    if dataset.everyone and dataset.left_out:
        everyone = without_outcome(dataset.everyone, replace(dataset.options, only=(), drop=()))
        whole = everyone.with_facts_named(predictor.source.headings)
    subject = whole.facts.first("subject") or whole.facts.find(predictor.source.subject_column)
    if not subject:
        return seen
    if whole is not dataset:
        seen = align(predictor, whole, choices).seen
    subjects = subject_numbers(subject)
    return np.isin(subjects, subjects[seen])[np.isin(whole.samples, dataset.samples)]


def _of_the_truth(truth: Truth, predicted: np.ndarray) -> Iterator[Finding]:
    yield from truth.remarks
    if problem := truth.problem:
        yield Finding("no-score", f"No score is given. {problem.message}", problem.option)
    if not isinstance(known := truth.outcome, Classes):
        return
    present = known.present().names
    if len(present) == 1:
        right = np.sum(known.y == predicted[truth.rows])
        text = (
            f"There is no balanced accuracy, as all {len(known):,} samples with a known class are "
            f"{quoted(present[0])}. Of them, {right:,} were called so."
        )
        yield Finding("no-score", text)
    elif absent := [name for name in known.names if name not in present]:
        text = f"No sample is of class {listed(absent, last='or')}; the score is of the rest."
        yield Finding("no-score", text)


def _table(
    predictor: Predictor,
    dataset: Dataset,
    outputs: np.ndarray,
    predicted: np.ndarray,
    checks: np.ndarray,
    covariates: np.ndarray | None,
) -> pd.DataFrame:
    outcome = predictor.outcome
    classes = predictor.classes
    predicted = outcome.as_read(predicted)
    if classes:
        predicted = np.where(np.isnan(outputs[:, 0]), "", predicted)
    outputs = predictor.probabilities(outputs)
    table = pd.DataFrame({"sample": dataset.samples, "predicted": predicted})
    chances = pd.DataFrame(outputs[:, : len(classes)], columns=classes)
    if predictor.risk:
        table["risk"] = predictor.risk.of(predicted, covariates)
    return pd.concat([table, chances, pd.DataFrame({"check": checks})], axis=1)
