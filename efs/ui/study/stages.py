"""A study that is under way, or was stopped: what it has so far."""

from dataclasses import dataclass, field

from efs.data.dataset import Dataset
from efs.runtime.memo import Memo
from efs.study.cache import Fits
from efs.study.external.predictor import Predictor
from efs.study.fitting.panel import Panel, Ranked
from efs.study.scoring.comparison import Comparison
from efs.study.settings import Settings
from efs.study.study import Study
from efs.ui.shell.workspace import Result


@dataclass(eq=False)
class Underway:
    dataset: Dataset
    wanted: Settings
    ranked: Ranked | None = None
    has_folds: bool = False  # the recommended method is finished in all of them
    study: Study | None = None  # of the rounds that are finished
    comparison: Comparison | None = None  # of the folds that all methods have finished
    begun_with: Study | None = None  # to which it only adds repeats or rivals
    memo: Memo = field(default_factory=Memo)

    @property
    def latest(self) -> Study | None:
        return self.study or self.begun_with

    @property
    def doing(self) -> str:
        if not self.ranked:
            return "Ranking the features"
        if self.latest and self.latest.settings.repeats == self.wanted.repeats:
            return "Running the other methods"
        if self.has_folds:
            return "Checking whether chance or something else explains it"
        return "Testing the selection, fold by fold"


@dataclass(frozen=True, eq=False)
class Stopped:
    panel: Panel  # of the study that was left
    error: str | None
    earlier: Result | None


@dataclass
class Stages:
    fits: Fits | None = None  # of the latest run
    underway: Underway | None = None
    stopped: Stopped | None = None
    asked: tuple = ()  # the data and settings of the latest run
    curves: Comparison | None = None  # its own, unless it got to the end
    model: Predictor | None = None  # from a model file, which Predict takes before the study
