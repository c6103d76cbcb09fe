"""The one value of which Compare, Panel, the report and the CLI are views."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from platform import python_version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from efs import __version__
from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import Finding
from efs.outcomes import Classes
from efs.study.external.prediction import Prediction, predict
from efs.study.external.validation import Validation, validate
from efs.study.fitting.panel import Panel
from efs.study.scoring.calibration import calibrated
from efs.study.scoring.comparison import SIGNIFICANCE, Comparison
from efs.study.scoring.diagnosis import Diagnosis, diagnose, positive_class
from efs.study.scoring.evaluation import Evaluation
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.sites import SiteScore
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.views.verdict import verdict
from efs.typecheck import to_json


def installed_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy", "scikit-learn", "scipy")}
    return {"mlp-efs": __version__, "Python": python_version(), **libraries}


class Account(NamedTuple):
    """What was done, in words. It is recorded, since a later release may work differently."""

    splits: str = ""
    methods: str = ""


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    source: Source
    design: Design
    comparison: Comparison
    evaluation: Evaluation
    panel: Panel
    warnings: tuple[Finding, ...] = ()
    account: Account = field(default_factory=Account)
    permuted: np.ndarray | None = None  # the estimates with shuffled labels
    versions: dict[str, str] = field(default_factory=installed_versions)  # that ran the study
    diagnosis: Diagnosis | None = None
    sites: tuple[SiteScore, ...] = ()
    validations: tuple[Validation, ...] = ()

    @property
    def verdict(self) -> Evaluation:
        """The first release's name for it."""
        return self.evaluation

    @property
    def p_value(self) -> float | None:
        """Of the permutation test. The real labels count as one of the shuffles."""
        if self.permuted is None:
            return None
        as_good = np.sum(self.permuted >= self.evaluation.statistic - 1e-12)
        return float((1 + as_good) / (1 + len(self.permuted)))

    def with_test(self, permuted: np.ndarray) -> "Study":
        study = replace(self, permuted=permuted)
        if self.evaluation.rule != "permutations":
            return study
        # Folds of few samples score below chance on noise, so beating the shuffles is not enough.
        above = self.evaluation.estimate > self.evaluation.chance and self.evaluation.statistic > 0
        signal = above and (study.p_value or 1) < SIGNIFICANCE
        return replace(study, evaluation=replace(self.evaluation, signal=signal))

    def is_of(self, dataset: Dataset, audited: Audit) -> bool:
        """Whether this is the study's data, to be prepared and grouped in the same way."""
        source = self.source
        old = self.evaluation.rule == "first release"
        if source.checksum != (dataset.checksum_of_format_1 if old else dataset.checksum):
            return False
        subjects = audited.subjects[pd.Index(dataset.samples).get_indexer(source.samples)]
        return (
            dataset.options_used.for_analysis == source.options.for_analysis
            and len(audited.rows) == len(source.samples)
            and np.array_equal(pd.factorize(subjects)[0], pd.factorize(self.design.subjects)[0])
        )

    @property
    def caveats(self) -> list[Finding]:
        """The warnings that go wherever the verdict goes."""
        codes = ["leak-in-panel", "sites-as-subjects", "by-eye", "provisional"]
        codes += ["depth", "try-sites"] * self.evaluation.signal
        return [warning for warning in self.warnings if warning.code in codes]

    @property
    def classes(self) -> list[str]:
        outcome = self.design.outcome
        return outcome.names if isinstance(outcome, Classes) else []

    @property
    def panel_names(self) -> list[str]:
        return [self.source.features[i] for i in self.panel.features]

    @property
    def names_to_give(self) -> list[str]:
        """The panel's names, as a table of new samples must have them."""
        return [name + "__1" * (name in self.source.repeated) for name in self.panel_names]

    @property
    def sentence(self) -> str:
        """The verdict in plain words."""
        return " ".join([*verdict(self), *self.caveats])

    def summary(self) -> dict[str, Any]:
        """What `efs run --json` prints."""
        gain = self.evaluation.baseline
        test = self.diagnosis
        more = {
            "baseline": gain and to_json(gain),
            "sites": {site.name: site.score for site in self.sites},
            "test": test and to_json(test),
        }
        return {
            "verdict": self.sentence,
            "panel": self.panel_names,
            "outcome": self.design.outcome.kind,
            "measure": self.evaluation.measure,
            "estimate": self.evaluation.estimate,
            "balanced_accuracy": self.evaluation.balanced_accuracy,
            "interval": list(self.evaluation.interval),
            "auc": test.auc.value if test else None,
            "signal": self.evaluation.signal,
            "p_value": self.p_value,
            "warnings": list(self.warnings),
        } | {key: value for key, value in more.items() if value}

    def predict(
        self,
        dataset: Dataset,
        *,
        rescale: bool = False,
        drop_absent: bool = False,
        prevalence: float | None = None,
    ) -> Prediction:
        """Predict new samples, whose features are found by id or by symbol.

        `rescale` standardises each marker within the new cohort, and `drop_absent` refits the
        model without those that it lacks. `prevalence` shifts the probabilities, not the calls.
        """
        return predict(self, dataset, rescale, drop_absent, prevalence)

    def validate(
        self, dataset: Dataset, *, rescale: bool = False, drop_absent: bool = False
    ) -> Validation:
        """Score the panel in another cohort. `with_validation` joins the result to the study."""
        return validate(self, dataset, predict(self, dataset, rescale, drop_absent, None))

    def with_validation(self, validation: Validation) -> "Study":
        """In place of any earlier one of that name."""
        others = self.without_validation(validation.name).validations
        return replace(self, validations=(*others, validation))

    def without_validation(self, name: str | None) -> "Study":
        return replace(self, validations=tuple(v for v in self.validations if v.name != name))

    @cached_property
    def held_out(self) -> HeldOut:
        found = self.evaluation
        folds = self.comparison.folds
        seed = self.settings.seed
        if found.candidates:
            return HeldOut.of(folds, self.design, [*found.candidates], seed, self.comparison.apart)
        outputs = found.probabilities[None]
        tests = [fold.test for fold in folds]
        return HeldOut(self.design, tests, [self.panel.size], outputs, found.predicted[None], seed)

    def as_test(self, **changes: Any) -> "Study":
        """With another positive class, threshold or prevalence. Nothing is trained again."""
        settings = replace(self.settings, **changes)
        positive = positive_class(self.design.outcome, settings)
        if positive is None or not all(design.outcome.varies for design in self.held_out.designs):
            return self
        found = diagnose(self.held_out, positive, settings, self.evaluation.estimate)
        if (cut := found.threshold) is not None:
            chance = calibrated(np.array([cut, 1 - cut]), self.panel.power)[0]
            found = replace(found, threshold=float(chance))
        study = replace(self, settings=settings, diagnosis=found)
        return replace(study, validations=tuple(v.judged_as(study) for v in self.validations))
