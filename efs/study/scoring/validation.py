"""A panel's score in another cohort."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from efs.core.network import answers
from efs.data.design import Design
from efs.data.participants import Participants
from efs.errors import Finding
from efs.outcomes.incidence import median_follow_up
from efs.outcomes.survival import Survival
from efs.study.scoring.diagnosis import Diagnosis, as_given, calls, diagnose
from efs.study.scoring.evaluation import Evaluation, evaluate
from efs.study.scoring.forecasts import Forecasts, forecasts_of, of_cohort
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.risk import Risk
from efs.study.scoring.signature_words import signature_in_words
from efs.study.scoring.signatures import SignatureScore
from efs.study.scoring.subgroups import Groups, Subgroups, subgroup_scores
from efs.study.scoring.typical_error import typical_error
from efs.study.scoring.words import (
    added_in_words,
    covariates_auc,
    decimal,
    diagnosis_in_words,
    interval_in_words,
    rounded_gain,
    subgroups_in_words,
)
from efs.study.settings import Settings
from efs.typecheck import to_json
from efs.wording import counted, sentences

Way = Literal["id", "spelling", "symbol", "orthologue", "absent"]
_SUSPECTS = {
    "classes": "check whether the class names, or the values' direction, are reversed",
    "survival": "check whether the event's code, or the values' direction, is reversed",
    "value": "check the outcome's units, and the values' direction",
}


@dataclass(frozen=True)
class MarkerMatch:
    name: str
    symbol: str
    found_as: str  # empty if it is absent
    by: Way


@dataclass(frozen=True)
class Equation:
    words: str
    columns: list[str]
    rows: list[list[str | float | None]]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.columns).fillna(np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The panel's score in another cohort.

    Attributes
    ----------
    estimate : float
        In the study's measure.
    interval : tuple of float
        Its 95% interval.
    warnings : tuple of str
        With every adjustment that was made.
    """

    name: str
    sample_names: list[str]  # of those that were scored
    design: Design
    markers: list[MarkerMatch]
    values: np.ndarray  # samples × the markers found: prepared, but not rescaled
    offsets: np.ndarray | None  # samples × outputs: what the covariates alone predict
    adjustments: tuple[str, ...]
    remarks: tuple[str, ...]  # the other warnings
    other_scale: bool  # the markers were on another scale, and were left so
    evaluation: Evaluation
    diagnosis: Diagnosis | None
    bridged: bool = False  # its values are of the platform that the study was bridged to
    equation: Equation | None = None  # that was validated, if it is not the study's
    risk: Risk | None = None  # the study's, with its AUC here
    prevalence: float | None = None  # that its probabilities are for; None for equal classes
    class_shares: dict[str, float] = field(default_factory=dict)  # the same, for more classes
    as_given: bool = True  # before format 4, they were scored after a shift to the cohort's mix
    participants: Participants | None = None
    groups: Groups = field(default_factory=dict)
    subset: str = ""  # in words, if only some of the cohort's samples were asked about
    signatures: tuple[SignatureScore, ...] = ()

    def __repr__(self) -> str:
        score = self.design.outcome.in_words(self.estimate)
        return f"<Validation in {self.name!r}: {counted(self.samples, 'sample')}, {score}>"

    @property
    def estimate(self) -> float:
        return self.evaluation.estimate

    @property
    def interval(self) -> tuple[float, float]:
        return self.evaluation.interval

    @property
    def auc(self) -> float | None:
        return self.diagnosis.auc.value if self.diagnosis else None

    @property
    def samples(self) -> int:
        return len(self.sample_names)

    @property
    def absent(self) -> list[str]:
        return [marker.name for marker in self.markers if marker.by == "absent"]

    @property
    def warnings(self) -> tuple[str, ...]:
        return *self.remarks, *(Finding("adjustment", text) for text in self.adjustments)

    @property
    def probabilities(self) -> np.ndarray:
        """These are what Predict gave when the validation was made."""
        outputs = self.evaluation.probabilities
        mix = self.prevalence, self.class_shares
        return as_given(outputs, self.design.outcome, self.diagnosis, *mix)

    @cached_property
    def held_out(self) -> HeldOut:
        outputs = self.evaluation.probabilities
        called = calls(outputs, self.design.outcome, self.diagnosis)
        return HeldOut.of_cohort(self.design, outputs, called[None], 0, self.offsets)

    @property
    def sentence(self) -> str:
        return sentences(self.headline, self.details, *self.signature_sentences)

    @property
    def headline(self) -> str:
        caution = "The scales differ and were left so, which may be what this measures."
        return sentences(self.other_scale and caution, self._score_in_words())

    @property
    def details(self) -> str:
        return sentences(
            self._gain_in_words(),
            self.diagnosis and diagnosis_in_words(self.diagnosis),
            self._risk_in_words(),
            *(subgroups_in_words(self.design.outcome, each) for each in self.subgroups),
        )

    @property
    def signature_sentences(self) -> list[str]:
        has_threshold = self.diagnosis and self.diagnosis.threshold is not None
        panel = "the panel without its threshold" if has_threshold else "the panel"
        if self.design.outcome.present().n_outputs < self.design.outcome.n_outputs:
            panel = "the panel among this cohort's classes"
        return [signature_in_words(each, self.design, panel) for each in self.signatures]

    @cached_property
    def subgroups(self) -> tuple[Subgroups, ...]:
        return subgroup_scores(self.held_out, self.groups)

    def _risk_in_words(self) -> str:
        if not self.risk or not isinstance(outcome := self.design.outcome, Survival):
            return ""
        span = outcome.by(self.risk.horizon)
        if not self.risk.auc:
            return f"Its follow-up cannot test the risk {span}."
        alone = covariates_auc(self.risk.covariates_auc)
        return f"For the event {span}, the AUC is {decimal(self.risk.auc)}.{alone}"

    def _score_in_words(self) -> str:
        outcome = self.design.outcome
        found = self.evaluation
        test = self.diagnosis
        panel = "the panel"
        if self.absent:
            used = len(self.markers) - len(self.absent)
            panel = f"a refit to {used:,} of the panel's {len(self.markers):,} markers"
        if self.design.covariates:
            panel += " with the covariates"
        text = (
            f"In {counted(self.samples, 'sample')} of {sentences(self.name, self.subset)}, "
            f"{panel} gave "
            f"{outcome.in_words(found.estimate)} ({interval_in_words(outcome, found.interval)})"
        )
        if self.design.sites is not None:
            text += f" within its {len(self.design.site_rows):,} sites"
        if test and test.threshold is not None:
            text += " at the study's threshold"
        if found.interval[1] < found.chance:
            text += f", which is worse than chance: {_SUSPECTS[outcome.kind]}"
        elif found.interval[0] <= found.chance and not (test and test.auc.low > 0.5):
            text += f", which does not beat chance, {outcome.shown(found.chance)}"
        return f"{text}."

    def _gain_in_words(self) -> str:
        outcome = self.design.outcome
        if not (gain := self.evaluation.over_covariates):
            return ""
        added = outcome.shown(rounded_gain(self.evaluation, gain), unit=False)
        test = added_in_words(outcome, gain)
        return sentences(
            f"The covariates alone gave {outcome.shown(gain.estimate)}: a gain of {added} "
            f"({interval_in_words(outcome, gain.gain_interval)}).",
            test and f"Beside them, {test}.",
        )

    def summary(self) -> dict[str, Any]:
        """Give what `efs validate --json` prints."""
        summary = {
            "verdict": self.sentence,
            "measure": self.evaluation.measure,
            "estimate": self.estimate,
            "interval": list(self.interval),
            "auc": self.auc,
            "samples": self.samples,
            "absent": self.absent,
            "warnings": list(self.warnings),
        }
        if gain := self.evaluation.over_covariates:
            summary["baseline"] = to_json(gain)
        if self.signatures:
            summary["signatures"] = [each.summary() for each in self.signatures]
        return summary | summary_of(self.forecasts, self.risk, self.subgroups, self.held_out)

    def is_like(self, other: "Validation") -> bool:
        """Tell whether both are of one cohort. Two cohorts may share a name, and even ids."""
        if self.sample_names != other.sample_names:
            return False
        same_outcomes = np.array_equal(self.design.outcome.numbers, other.design.outcome.numbers)
        return same_outcomes and np.array_equal(self.values, other.values, equal_nan=True)

    def judged_by(
        self, test: Diagnosis | None, risk: Risk | None, settings: Settings
    ) -> "Validation":
        """Score the cohort again by a study's positive class, threshold and horizon."""
        outputs = self.evaluation.probabilities
        found, own = judge(self.design, outputs, self.offsets, test, settings)
        prevalence = self.prevalence
        if prevalence and own and self.diagnosis and own.positive != self.diagnosis.positive:
            prevalence = round(1 - prevalence, 12)
        return replace(self, evaluation=found, diagnosis=own, prevalence=prevalence).at(risk)

    def at(self, risk: Risk | None) -> "Validation":
        return replace(self, risk=risk and risk.tested_on(self.held_out))

    @cached_property
    def forecasts(self) -> Forecasts | None:
        if self.diagnosis and self.as_given:
            return of_cohort(self.held_out, self.diagnosis, self.prevalence)
        return forecasts_of(self.held_out, self.diagnosis, self.risk, self.prevalence)


def summary_of(
    forecasts: Forecasts | None, risk: Risk | None, subgroups: tuple[Subgroups, ...], held: HeldOut
) -> dict[str, Any]:
    """Give the keys that the summaries of a study and a validation share."""
    summary: dict[str, Any] = {"calibration": forecasts.summary()} if forecasts else {}
    if risk:
        summary["risk"] = {"horizon": risk.horizon, "auc": risk.auc and list(risk.auc)}
        if risk.covariates_auc:
            summary["risk"]["covariates_auc"] = list(risk.covariates_auc)
    if isinstance(outcome := held.design.outcome, Survival):
        summary["median_follow_up"] = median_follow_up(outcome)
    if found := typical_error(held):
        summary["typical_error"] = found.error
    return summary | {"subgroups": [entry for each in subgroups for entry in each.summary()]}


def judge(
    design: Design,
    outputs: np.ndarray,
    offsets: np.ndarray | None,
    test: Diagnosis | None,
    settings: Settings,
) -> tuple[Evaluation, Diagnosis | None]:
    predicted = [calls(outputs, design.outcome, test)]
    if offsets is not None:
        predicted.append(answers(offsets))
    held = HeldOut.of_cohort(design, outputs, np.array(predicted), settings.seed, offsets)
    found = evaluate(held)
    return found, test and diagnose(held, test.positive, settings, found.estimate, test.threshold)
