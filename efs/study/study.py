"""The one value of which Compare, Panel, the report and the CLI are views."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np

from efs import __version__
from efs.data.dataset import Dataset
from efs.data.design import Design
from efs.errors import Finding
from efs.study.comparison import Comparison
from efs.study.evaluation import OutOfFold, Verdict, judge
from efs.study.panel import Panel
from efs.study.prediction import Prediction, predict
from efs.study.settings import Settings
from efs.study.source import Source


def installed_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy", "scikit-learn", "scipy")}
    return {"mlp-efs": __version__, "Python": python_version(), **libraries}


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    source: Source
    design: Design
    warnings: tuple[Finding, ...]
    comparison: Comparison
    panel: Panel
    permuted: np.ndarray | None = None  # balanced accuracies with shuffled labels, once asked for
    versions: dict[str, str] = field(default_factory=installed_versions)  # that ran the study

    @cached_property
    def out_of_fold(self) -> OutOfFold:
        folds = self.comparison.folds
        return OutOfFold.of([fold.test for fold in folds], [fold.probabilities for fold in folds])

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.out_of_fold, self.design)

    @property
    def p_value(self) -> float | None:
        """Of the permutation test. The real labels count as one of the shuffles."""
        if self.permuted is None:
            return None
        as_good = np.sum(self.permuted >= self.verdict.balanced_accuracy - 1e-12)
        return float((1 + as_good) / (1 + len(self.permuted)))

    @property
    def classes(self) -> list[str]:
        return self.design.outcome.names

    @property
    def panel_names(self) -> list[str]:
        return [self.source.features[i] for i in self.panel.features]

    @property
    def sentence(self) -> str:
        """The verdict in plain words."""
        verdict = self.verdict
        low, high = verdict.interval
        figures = (
            f"{verdict.balanced_accuracy:.0%} balanced accuracy (95% interval {100 * low:.0f} to "
            f"{100 * high:.0f}); chance is {verdict.chance:.0%}."
        )
        if not verdict.signal:
            return f"Nothing here beats chance: selecting features gave {figures}"
        return f"{self.design.outcome.claim(self.panel.size)} with {figures}"

    def summary(self) -> dict[str, Any]:
        """What `efs run --json` prints."""
        return {
            "verdict": self.sentence,
            "panel": self.panel_names,
            "balanced_accuracy": self.verdict.balanced_accuracy,
            "interval": list(self.verdict.interval),
            "signal": self.verdict.signal,
            "p_value": self.p_value,
            "warnings": list(self.warnings),
        }

    def predict(self, dataset: Dataset) -> Prediction:
        """Classify new samples, whose features are found by name."""
        return predict(self.panel, self.source, self.classes, dataset, self.verdict.signal)
