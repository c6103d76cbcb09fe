"""The one value of which Compare, Panel, the report and the command are views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np

from efs.data.dataset import Dataset
from efs.data.signatures import Signature
from efs.study.external.alignment import Choices
from efs.study.external.bridging import across, learn_bridge
from efs.study.external.prediction import Prediction, predict
from efs.study.external.predictor import Predictor
from efs.study.external.reading import as_new_samples
from efs.study.external.validating import validate
from efs.study.fitting.model import calibrated
from efs.study.fitting.procedure import TOGETHER
from efs.study.results import Results
from efs.study.scoring.validation import Validation, summary_of
from efs.study.views.effects import evidence
from efs.study.views.verdict import verdict
from efs.typecheck import checked, to_json
from efs.wording import counted


def _finite(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None


@dataclass(frozen=True, eq=False, repr=False)
class Study(Results):
    """A panel with its honest estimate, from `run_study` or `load_study`."""

    def __repr__(self) -> str:
        score = self.design.outcome.in_words(self.evaluation.estimate)
        signal = "a signal" if self.evaluation.signal else "no signal"
        size = counted(self.panel.size, "feature")
        return f"<Study of {self.source.name!r}: {size}, {score}, {signal}>"

    @property
    def sentence(self) -> str:
        """Give the verdict in plain words."""
        return verdict(self)

    @cached_property
    def own_predictor(self) -> Predictor:
        """This predictor reads the platform that the study was trained on."""
        return Predictor.of(self, self.sentence)

    @cached_property
    def predictor(self) -> Predictor:
        return across(self.own_predictor, self.bridge) if self.bridge else self.own_predictor

    def bridged(self, dataset: Dataset, *, drop_absent: bool = False) -> "Study":
        """Make a study that reads another platform's values, one sample at a time.

        Parameters
        ----------
        dataset : Dataset
            Ten or more samples on that platform. With outcomes, their mix need not be the study's.
        drop_absent : bool
            Refit the model without the markers that the platform lacks.
        """
        dataset = as_new_samples(self.source, dataset)
        return replace(self, bridge=learn_bridge(self.own_predictor, dataset, drop_absent))

    def summary(self) -> dict[str, Any]:
        """Give what `efs run --json` prints; docs/library.md lists the keys."""
        found = self.evaluation
        summary = {
            "verdict": self.sentence,
            "panel": self.panel_names,
            "outcome": self.design.outcome.kind,
            "measure": found.measure,
            "estimate": found.estimate,
            "balanced_accuracy": found.balanced_accuracy,
            "interval": list(found.interval),
            "auc": self.diagnosis.auc.value if self.diagnosis else None,
            "signal": found.signal,
            "p_value": self.p_value,
            "warnings": list(self.warnings),
        }
        summary["markers"] = [
            {
                "feature": name,
                "symbol": self.source.symbols[i],
                "effect": _finite(row.effect),
                "q": _finite(row.q),
            }
            for name, i, row in zip(
                self.panel_names, self.panel.features, evidence(self).itertuples(), strict=True
            )
        ]
        summary["expected_false"] = self.expected_false
        summary["other_explanations"] = [each.summary() for each in self.explanations]
        if self.signatures:
            summary["signatures"] = [each.summary() for each in self.signatures]
        if curve := self.learning:
            summary["learning_curve"] = [point._asdict() for point in curve.points]
            summary["forecast"] = curve.forecast._asdict() if curve.forecast else None
        if found.over_covariates:
            summary["baseline"] = to_json(found.over_covariates)
        if self.tables:
            summary["tables"] = {name: each.estimate for name, each in self.tables.items() if name}
            summary["all_tables"] = self.tables[TOGETHER].estimate
        if self.sites:
            summary["sites"] = {site.name: site.score for site in self.sites}
        for analysis, score in self.secondary.items():
            summary[analysis] = {"estimate": score.estimate, "interval": list(score.interval)}
        own = {"estimate": found.estimate, "interval": list(found.interval)}
        if self.settings.by_sites:
            summary["new_site"] = own
        if self.settings.paired:
            summary["within_subjects"] = own
        if test := self.diagnosis:
            summary["test"] = to_json(test)
            summary["probabilities"] = {
                "prevalence": self.prevalence or 0.5,
                "threshold": test.threshold_at(self.prevalence),
            }
        return summary | summary_of(self.forecasts, self.risk, self.subgroups, self.held_out)

    def predict(
        self,
        dataset: Dataset,
        *,
        rescale: bool = False,
        drop_absent: bool = False,
        prevalence: float | None = None,
        same_sites: bool = False,
    ) -> Prediction:
        """Predict new samples, whose features are found by id or by symbol.

        Parameters
        ----------
        dataset : Dataset
            From `read_dataset`. It needs no outcome.
        rescale : bool
            Standardise each marker within the new cohort, which is on another scale.
        drop_absent : bool
            Refit the model without the markers that the cohort lacks.
        prevalence : float, optional
            The positive class's share, if not the study's. It shifts probabilities, not calls.
        same_sites : bool
            The samples' sites are the study's, where they have the same names.

        Returns
        -------
        Prediction
            With a `table` and `warnings`.
        """
        dataset = as_new_samples(self.source, dataset)
        choices = Choices(rescale, drop_absent, same_sites)
        return predict(self.predictor, dataset, choices, prevalence)

    def validate(
        self,
        dataset: Dataset,
        *,
        rescale: bool = False,
        drop_absent: bool = False,
        same_sites: bool = False,
        by: Sequence[str] = (),
        signatures: Sequence[Signature] = (),
    ) -> Validation:
        """Score the panel in another cohort.

        Parameters
        ----------
        dataset : Dataset
            The cohort, with its outcomes.
        rescale, drop_absent, same_sites : bool
            As for `predict`.
        by : list of str
            Columns within whose subgroups the panel is scored too.
        signatures : list
            From `read_signature`. They are scored beside the panel, as the study's own are.

        Returns
        -------
        Validation
            `with_validation` joins it to the study.
        """
        dataset = as_new_samples(self.source, dataset)
        choices = Choices(rescale, drop_absent, same_sites)
        prediction = predict(self.predictor, dataset, choices, None)
        by = checked("by", by, tuple[str, ...])
        signatures = checked("signatures", signatures, tuple[Signature, ...])
        return validate(self.predictor, dataset, prediction, tuple(by), signatures)

    def with_validation(self, validation: Validation) -> "Study":
        """Add this validation to the study, in place of any earlier one of the same cohort.

        Parameters
        ----------
        validation : Validation
            From `validate`. If another cohort has its name, it gets a number after that.
        """
        validation = validation.at(self.risk)
        others = [each for each in self.validations if not each.is_like(validation)]
        names = chain([validation.name], (f"{validation.name} ({k})" for k in count(2)))
        name = next(name for name in names if all(name != each.name for each in others))
        return replace(self, validations=(*others, replace(validation, name=name)))

    def with_validations_of(self, other: "Study") -> "Study":
        """Take over the validations of a study with the same model, and recalibrate them."""
        ours = self.panel.model.inverse_temperature
        theirs = other.panel.model.inverse_temperature
        validations = []
        for each in other.validations:
            outputs = calibrated(each.evaluation.probabilities, ours and ours / (theirs or 1))
            evaluation = replace(each.evaluation, probabilities=outputs)
            validations.append(replace(each, evaluation=evaluation))
        return replace(self, validations=tuple(validations), bridge=other.bridge).with_diagnosis()

    def has_model_of(self, other: "Study") -> bool:
        ours = self.panel.model
        theirs = other.panel.model
        return (
            self.identity == other.identity
            and np.array_equal(ours.preparation.columns, theirs.preparation.columns)
            and np.array_equal(ours.network.W, theirs.network.W)
        )

    def without_validation(self, name: str | None) -> "Study":
        return replace(self, validations=tuple(v for v in self.validations if v.name != name))
