"""The one value of which Compare, Panel, the report and the command are views."""

from dataclasses import dataclass, replace
from typing import Any

from efs.data.dataset import Dataset
from efs.study.external.prediction import Prediction, predict
from efs.study.external.transfer import Choices
from efs.study.external.validating import validate
from efs.study.results import Results
from efs.study.scoring.validation import Validation
from efs.study.views.verdict import verdict
from efs.typecheck import to_json
from efs.wording import counted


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
        """The verdict in plain words."""
        return verdict(self)

    def summary(self) -> dict[str, Any]:
        """What `efs run --json` prints; docs/library.md lists the keys."""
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
        if found.baseline:
            summary["baseline"] = to_json(found.baseline)
        if self.sites:
            summary["sites"] = {site.name: site.score for site in self.sites}
        for question, aside in self.asides.items():
            summary[question] = {"estimate": aside.estimate, "interval": list(aside.interval)}
        own = {"estimate": found.estimate, "interval": list(found.interval)}
        if self.settings.by_sites:
            summary["new_site"] = own
        if self.settings.paired:
            summary["within_subjects"] = own
        if self.diagnosis:
            summary["test"] = to_json(self.diagnosis)
        return summary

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
            The positive class's share. It shifts the probabilities, and not the calls.
        same_sites : bool
            The samples' sites are the study's, where they have the same names.

        Returns
        -------
        Prediction
            With a `table` and `warnings`.
        """
        return predict(self, dataset, Choices(rescale, drop_absent, same_sites), prevalence)

    def validate(
        self,
        dataset: Dataset,
        *,
        rescale: bool = False,
        drop_absent: bool = False,
        same_sites: bool = False,
    ) -> Validation:
        """Score the panel in another cohort.

        Parameters
        ----------
        dataset : Dataset
            The cohort, with its outcomes.
        rescale, drop_absent, same_sites : bool
            As for `predict`.

        Returns
        -------
        Validation
            `with_validation` joins it to the study.
        """
        choices = Choices(rescale, drop_absent, same_sites)
        return validate(self, dataset, predict(self, dataset, choices, None))

    def with_validation(self, validation: Validation) -> "Study":
        """A study that holds this validation, in place of any earlier one of that name.

        Parameters
        ----------
        validation : Validation
            From `validate`.
        """
        others = self.without_validation(validation.name).validations
        return replace(self, validations=(*others, validation))

    def without_validation(self, name: str | None) -> "Study":
        return replace(self, validations=tuple(v for v in self.validations if v.name != name))
