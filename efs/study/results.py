"""What a study found. Its views and new cohorts read this; `Study` adds the public methods."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from platform import python_version
from typing import Any, Self

import numpy as np
import pandas as pd

from efs import __version__
from efs.data.audit import Audit
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import Finding
from efs.outcomes import Classes, Values
from efs.study.fingerprint import Fingerprint
from efs.study.fitting.model import calibrated
from efs.study.fitting.panel import Panel
from efs.study.markers.pathways import PathwaySummary
from efs.study.markers.table import Markers
from efs.study.scoring.bridge import Bridge
from efs.study.scoring.comparison import Comparison
from efs.study.scoring.diagnosis import Diagnosis, calls, diagnose, positive_class
from efs.study.scoring.evaluation import SIGNIFICANCE, Evaluation
from efs.study.scoring.explanations import Explanation
from efs.study.scoring.forecasts import Forecasts, forecasts_of
from efs.study.scoring.held_out import Candidate, HeldOut
from efs.study.scoring.learning import LearningCurve
from efs.study.scoring.permutation import DEFAULT_PERMUTATIONS
from efs.study.scoring.risk import Risk, fit_risk, horizon_for
from efs.study.scoring.secondary import Performance, SecondaryAnalysis
from efs.study.scoring.signatures import SignatureScore
from efs.study.scoring.subgroups import SiteScore, Subgroups
from efs.study.scoring.suspects import LEVEL
from efs.study.scoring.validation import Validation
from efs.study.settings import Proportion, Settings
from efs.study.source import Source

# Read once, since under Wine a look-up from a job's thread sometimes finds no such package.
_LIBRARIES = {name: version(name) for name in ("numba", "numpy", "scikit-learn", "scipy")}


def installed_versions() -> dict[str, str]:
    return {"mlp-efs": __version__, "Python": python_version(), **_LIBRARIES}


@dataclass(frozen=True)
class MethodsSection:
    """What was done, in words. It is recorded, since a later release may work differently."""

    splits: str
    methods: str


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    settings: Settings
    source: Source
    design: Design
    comparison: Comparison
    evaluation: Evaluation
    panel: Panel
    markers: Markers  # of the panel's features
    warnings: tuple[Finding, ...] = ()
    methods_section: MethodsSection = field(default_factory=lambda: MethodsSection("", ""))
    permuted: np.ndarray | None = None  # the estimates with shuffled labels
    versions: dict[str, str] = field(default_factory=installed_versions)  # that ran the study
    diagnosis: Diagnosis | None = None
    sites: tuple[SiteScore, ...] = ()
    validations: tuple[Validation, ...] = ()
    fingerprint: Fingerprint | None = None  # older studies have none
    secondary: dict[SecondaryAnalysis, Performance] = field(default_factory=dict)
    expected_false: float | None = None  # of the panel's markers, by decoys
    learning: LearningCurve | None = None
    bridge: Bridge | None = None
    risk: Risk | None = None
    pathways: PathwaySummary | None = None
    subgroups: tuple[Subgroups, ...] = ()
    tables: dict[str, Performance] = field(default_factory=dict)  # each alone; "" is all together
    # Each class's share of the samples. Studies before format 4 take classes to be equally common.
    class_shares: dict[str, Proportion] = field(default_factory=dict)
    named_sites: tuple[str, ...] = ()  # those with proper names; none before format 4
    explanations: tuple[Explanation, ...] = ()  # other than the panel, that were tried
    signatures: tuple[SignatureScore, ...] = ()
    is_finished: bool = True  # but for any rivals; the secondary analyses come after the verdict

    @property
    def explained_by(self) -> Explanation | None:
        """The study has no signal because of this, though its panel beats chance."""
        return next((each for each in self.explanations if each.takes_the_signal), None)

    @property
    def prevalence(self) -> float | None:
        """Every probability of two classes is for this share of the positive one."""
        if not self.diagnosis:
            return None
        return self.settings.prevalence or self.class_shares.get(self.diagnosis.positive)

    @property
    def keeps_exact_extremes(self) -> bool:
        """Releases before 3.0.0 worked out fills and ranges from the exact lowest value."""
        return self.versions.get("mlp-efs", "").startswith(("1.", "2."))

    @property
    def p_value(self) -> float | None:
        """Give the permutation test's p. The real labels count as one of the shuffles."""
        if self.permuted is None:
            return None
        as_good = np.sum(self.permuted >= self.evaluation.statistic - 1e-12)
        return float((1 + as_good) / (1 + len(self.permuted)))

    @property
    def fewest_shuffles(self) -> int:
        """A test that decides the signal is never replaced by a weaker one."""
        return DEFAULT_PERMUTATIONS if self.evaluation.rule == "permutations" else 1

    def with_test(self, permuted: np.ndarray) -> Self:
        study = replace(self, permuted=permuted)
        if self.evaluation.rule != "permutations":
            return study
        # Folds of few samples score below chance on noise, so beating the shuffles is not enough.
        above = self.evaluation.estimate > self.evaluation.chance and self.evaluation.statistic > 0
        signal = above and (study.p_value or 1) < SIGNIFICANCE and not self.explained_by
        return replace(study, evaluation=replace(self.evaluation, signal=signal))

    def with_diagnosis(self, **changes: Any) -> Self:
        """Change the positive class, threshold, prevalence or horizon. Nothing is retrained."""
        settings = replace(self.settings, **changes)
        positive = positive_class(self.design.outcome, settings)
        horizon = horizon_for(self.design.outcome, settings.horizon)
        is_other_class = self.diagnosis and positive != self.diagnosis.positive
        if is_other_class and settings.prevalence and "prevalence" not in changes:
            settings = replace(settings, prevalence=round(1 - settings.prevalence, 12))
        held = self.held_out
        if (
            not (positive or horizon)
            or not held.tested.outcome.weights_in(held.tested_blocks).any()
        ):
            return self
        test = None
        if positive:
            test = diagnose(held, positive, settings, self.evaluation.estimate)
        if test and (cut := test.threshold) is not None:
            chances = calibrated(np.array([cut, 1 - cut]), self.panel.model.inverse_temperature)
            test = replace(test, threshold=float(chances[0]))
        risk = fit_risk(held, horizon) if horizon else None
        validations = tuple(each.judged_by(test, risk, settings) for each in self.validations)
        return replace(self, settings=settings, diagnosis=test, risk=risk, validations=validations)

    @cached_property
    def forecasts(self) -> Forecasts | None:
        return forecasts_of(self.held_out, self.diagnosis, self.risk, self.prevalence)

    @property
    def identity(self) -> tuple:
        """Two studies with equal identities are of the same data, prepared and grouped alike."""
        return self.source.identity(self.design)

    def is_of(self, dataset: Dataset, audited: Audit) -> bool:
        """Tell whether these are the study's data, to be prepared and grouped in the same way."""
        source = self.source
        is_old = self.evaluation.rule == "first release"
        dataset = self._with_own_logs(dataset)
        if source.checksum != (dataset.checksum_of_format_1 if is_old else dataset.checksum):
            return False
        if source.options.species and source.table_species != dataset.table_species:
            return False
        subjects = audited.design.subjects[pd.Index(dataset.samples).get_indexer(source.samples)]
        return dataset.options_used.for_analysis == source.options.for_analysis and np.array_equal(
            pd.factorize(subjects)[0], pd.factorize(self.design.subjects)[0]
        )

    def _with_own_logs(self, dataset: Dataset) -> Dataset:
        """Processors differ in a log's last bit, which would change the same file's checksum."""
        ours, theirs = self.design.outcome, dataset.outcome
        if not (isinstance(ours, Values) and isinstance(theirs, Values) and theirs.logged):
            return dataset
        own = pd.Series(ours.y, self.source.samples).reindex(dataset.samples).to_numpy()
        y = np.where(np.abs(own - theirs.y) < 1e-14, own, theirs.y)
        if np.array_equal(y, theirs.y):  # a copy would be hashed afresh at every click
            return dataset
        return replace(dataset, outcome=replace(theirs, y=y))

    @property
    def caveats(self) -> list[Finding]:
        """These warnings go wherever the verdict goes."""
        codes = ["leak-in-panel", "sites-as-subjects", "by-eye", "provisional", "rival-wins"]
        if self.evaluation.signal:
            codes += ["explained", "telling-gaps", "batch", "try-sites"]  # the last is of old ones
            if not any(LEVEL in each.derived for each in self.explanations):
                codes.append("depth")
        return [warning for warning in self.warnings if warning.code in codes]

    @property
    def calls(self) -> np.ndarray:
        """Call each held-out entry at the study's threshold."""
        held = self.held_out
        outputs = calibrated(held.outputs[held.best], self.panel.model.inverse_temperature)
        return calls(outputs, self.design.outcome, self.diagnosis)

    @property
    def classes(self) -> list[str]:
        outcome = self.design.outcome
        return outcome.names if isinstance(outcome, Classes) else []

    @property
    def panel_names(self) -> list[str]:
        return [self.source.features[i] for i in self.panel.features]

    @cached_property
    def held_out(self) -> HeldOut:
        found = self.evaluation
        folds = self.comparison.folds
        seed = self.settings.seed
        if found.candidates:
            chosen = Candidate(found.table, found.sizes[0])
            blocks = self.comparison.blocks
            return HeldOut.of(folds, self.design, [*found.candidates], seed, blocks, chosen)
        outputs = found.probabilities[None]
        tests = [fold.test for fold in folds]
        return HeldOut(self.design, tests, [self.panel.size], outputs, found.predicted[None], seed)
