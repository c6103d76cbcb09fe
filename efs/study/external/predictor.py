"""All that a prediction takes from a study. A model file holds this, without the samples."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from efs.data.design import Design
from efs.data.preparation.step import bounds
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome
from efs.study.external.level import Level, levels_of
from efs.study.external.mixes import Mixes
from efs.study.external.ranges import Ranges, without_slips
from efs.study.fingerprint import Fingerprint
from efs.study.fitting.model import Model
from efs.study.results import Results
from efs.study.scoring.bridge import Bridge
from efs.study.scoring.diagnosis import Diagnosis, as_given
from efs.study.scoring.risk import Risk
from efs.study.scoring.validation import MarkerMatch
from efs.study.settings import Settings
from efs.study.source import Source
from efs.wording import counted, listed

MOST_NUMBER_CODES = 5
WIDEST_MARGIN = np.log(3)  # odds of three to one are never borderline
BLANK_BRIDGE = "the panel showed nothing in the bridging set"
WEAK_REFIT = "the markers that are left carry little of the signal"


class Covariate(NamedTuple):
    """What the study saw of one."""

    levels: list[str]  # of a category
    codes: list[str]  # of a number that takes only a few whole values
    least: float
    most: float

    @classmethod
    def of(cls, levels: list[str], block: np.ndarray) -> Self:
        known = np.unique(block[~np.isnan(block)])
        is_coded = not levels and len(known) <= MOST_NUMBER_CODES and not (known % 1).any()
        codes = [f"{code:g}" for code in known] if is_coded else []
        least, most = bounds(block)
        return cls(levels, codes, float(least.min()), float(most.max()))


class Trained(NamedTuple):
    """The samples to which a model was fitted."""

    values: np.ndarray  # samples × the model's inputs
    design: Design
    fingerprint: Fingerprint | None


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    source: Source
    settings: Settings
    outcome: Outcome  # of no sample: only its names and unit
    covariates: dict[str, Covariate]
    model: Model
    ranking: np.ndarray  # the usable features, with the panel first
    ranges: Ranges
    mixes: Mixes
    knows_empty_samples: bool
    diagnosis: Diagnosis | None
    verdict: str
    warnings: tuple[Finding, ...]  # that go with every answer
    trained: Trained | None
    bridge: Bridge | None = None
    risk: Risk | None = None
    prevalence: float | None = None  # that the probabilities are for; None for equal classes
    margin: float = 0  # in log odds: a call that is nearer to the threshold is borderline
    named_sites: tuple[str, ...] = ()  # those whose name means the same site in any cohort
    pairs: tuple[tuple[int, int], ...] = ()  # of markers that act together
    dropped: tuple[MarkerMatch, ...] = ()  # the study's markers that a bridge does without
    levels: tuple[Level, ...] = ()  # of the features outside the panel, for each table
    class_shares: dict[str, float] = field(default_factory=dict)  # none for equal classes

    @classmethod
    def of(cls, study: Results, verdict: str) -> Self:
        panel = study.panel
        design = study.design
        covariates = {}
        if design.covariates:
            for name, block in design.covariates.blocks().items():
                covariates[name] = Covariate.of(design.covariates.levels[name], block)
        ranges, mixes = expectations(panel.model, panel.training_values, design, panel.n_ranked)
        if study.keeps_exact_extremes:
            # Those releases put "<LOD" at the exact lowest value, and their answers must stay.
            values = panel.training_values
            ranges = replace(ranges, least=np.nanmin(values, 0), most=np.nanmax(values, 0))
        predictor = cls(
            source=study.source,
            settings=study.settings,
            outcome=design.outcome.take(np.zeros(0, int)),
            covariates=covariates,
            model=panel.model,
            ranking=panel.ranking,
            ranges=ranges,
            mixes=mixes,
            knows_empty_samples=panel.knows_empty_samples,
            diagnosis=study.diagnosis,
            verdict=verdict,
            warnings=(*_unproven(study), *study.caveats),
            trained=Trained(panel.training_values, design, study.fingerprint),
            risk=study.risk,
            prevalence=study.prevalence,
            margin=_margin(study),
            named_sites=study.named_sites,
            pairs=tuple(panel.pairs),
            class_shares=study.class_shares,
        )
        if not study.fingerprint or predictor.is_of_differences:
            return predictor
        return replace(predictor, levels=levels_of(study.fingerprint, panel.model.preparation))

    def __repr__(self) -> str:
        return f"<Model of {self.source.name!r}: {counted(self.size, 'feature')}>"

    @property
    def size(self) -> int:
        return len(self.model.preparation.columns)

    @property
    def features(self) -> np.ndarray:
        """In the one order of every list of markers."""
        return self.ranking[: self.size]

    @property
    def places_of_inputs(self) -> np.ndarray:
        """For each of the model's inputs, its place among `features`."""
        return pd.Index(self.features).get_indexer(self.model.preparation.columns)

    @property
    def classes(self) -> list[str]:
        return self.outcome.names if isinstance(self.outcome, Classes) else []

    @property
    def is_of_differences(self) -> bool:
        """Whether a sample is set against others of its subject."""
        return bool(self.settings.paired or self.source.options.baseline)

    @property
    def features_to_give(self) -> list[int]:
        """A table of new samples needs the markers, and then any reference genes."""
        return list(dict.fromkeys([*self.features, *self.model.preparation.reference]))

    @property
    def names_to_give(self) -> list[str]:
        """The markers and any reference genes, as a table of new samples must have them."""
        source = self.source
        names = [source.features[i] for i in self.features_to_give]
        return [f"{name}__1" if name in source.repeated else name for name in names]

    @property
    def template(self) -> list[str]:
        """The headings of a table of new samples."""
        subject = ["subject"] if self.is_of_differences else []
        visit = ["visit"] if self.source.options.baseline else []
        return ["sample", *subject, *visit, *self.covariates, *self.names_to_give]

    @property
    def doubts(self) -> list[Finding]:
        """The warning that the study had no signal, if it had none."""
        return [warning for warning in self.warnings if warning.code == "unproven"]

    @property
    def is_proven(self) -> bool:
        return not self.doubts

    @property
    def shortfalls(self) -> list[Finding]:
        """The warnings that this model may fall short of the study's verdict."""
        return [text for text in self.warnings if text.code in ("bridge", "refit", "weak-refit")]

    @property
    def check_of_all(self) -> str:
        """Give any reason why none of this model's calls is "ok"."""
        checks = {"bridge": BLANK_BRIDGE, "weak-refit": WEAK_REFIT}
        return next((checks[text.code] for text in self.warnings if text.code in checks), "")

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """Move the model's outputs to the mix of classes that every answer is for."""
        return as_given(outputs, self.outcome, self.diagnosis, self.prevalence, self.class_shares)

    def refitted(self, kept: np.ndarray) -> "Predictor":
        """To only these of the model's inputs."""
        trained = self.require_samples("Refitting the model")
        model = self.model.refitted(kept, trained.values, trained.design, self.settings.seed)
        values = trained.values[:, kept]
        lost = np.setdiff1d(self.features, model.preparation.columns)
        ranges, mixes = expectations(model, values, trained.design, len(self.ranking))
        refit = replace(
            self,
            model=model,
            ranking=self.ranking[~np.isin(self.ranking, lost)],
            ranges=ranges,
            mixes=mixes.across_bridge(self.bridge.samples) if self.bridge else mixes,
            trained=trained._replace(values=values),
        )
        return refit.set_against(self, lost)

    def set_against(self, whole: "Predictor", lost: Collection[int]) -> "Predictor":
        """Say how much of the whole panel's gain this refit keeps without the `lost` features.

        Both are scored on the samples that chose the markers. That flatters the ones that are
        left, so it can show a loss, but is no estimate.
        """
        if not len(lost) or not self.is_proven:
            return self
        share = float(np.clip(self._gain / max(whole._gain, 1e-12), 0, 1))
        text = (
            f"Without {listed(map(whole.source.label_of, lost))}, this model keeps {share:.0%} of "
            "the panel's signal in the study's own samples, and may keep less in others."
        )
        finding = Finding("refit", text)
        if share < 0.5:
            finding = Finding("weak-refit", f"{text} That is under half, so no call is marked ok.")
        return replace(self, warnings=(*self.warnings, finding))

    @property
    def _gain(self) -> float:
        trained = self.require_samples("Scoring the model")
        return self.model.gain(trained.values, trained.design)

    def require_samples(self, task: str) -> Trained:
        if self.trained is None:
            raise InputError(
                f"{task} takes the study's own samples, which a model file does not hold. Use "
                "the whole study.zip."
            )
        return self.trained


def expectations(
    model: Model, values: np.ndarray, design: Design, candidates: int
) -> tuple[Ranges, Mixes]:
    """Describe the training values, for the checks of single samples and of batches."""
    values = without_slips(values)
    ranges = Ranges.of(values)
    adjusted = model.preparation.adjusted(values, design.sites)
    return ranges, Mixes.of(ranges.scores(adjusted), design, candidates)


def _margin(study: Results) -> float:
    """Give the one-sided 95% error of the log odds, from a logistic intercept's information."""
    if not study.classes:
        return 0
    likeliest = np.sort(study.evaluation.probabilities)[:, -2:]
    information = study.design.n_subjects * likeliest.prod(axis=1).mean()
    return float(min(1.645 / np.sqrt(information + 1e-12), WIDEST_MARGIN))


def _unproven(study: Results) -> list[Finding]:
    if study.evaluation.signal:
        return []
    text = "This study did not beat chance, so do not rely on its answers."
    if other := study.explained_by:
        text = f"This panel cannot be told apart from {other.in_words}, so do not rely on it."
    elif study.design.covariates:
        text = (
            "In the study, this panel added nothing clear to the covariates, so its answers may be "
            "no better than theirs."
        )
    return [Finding("unproven", text)]
