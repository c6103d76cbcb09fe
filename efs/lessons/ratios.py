"""A ratio: two features that say little alone, and much by their difference."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from efs.charts.pair import scatter_by_class, with_shared_factor
from efs.data.preparation.scaling import Scaling
from efs.data.synthetic import ratio_problem
from efs.lessons.lesson import Cached, Lesson, Slider
from efs.lessons.toy import UNSEEN, as_task
from efs.methods.gated.ratios import retrain_weakly
from efs.methods.gated.retraining import retrain
from efs.methods.task import NetworkSettings
from efs.wording import points

SAMPLES = 120
SHARED = (0, 1, 2, 4, 8, 16)


@dataclass(frozen=True, eq=False)
class RatioRun:
    values: np.ndarray  # the training samples' log levels of A and B
    y: np.ndarray
    # The rest are balanced accuracies on unseen samples.
    alone: float  # of the better feature
    strong_decay: float
    weak_decay: float

    @property
    def sentence(self) -> str:
        return (
            f"On unseen samples, the better of A and B alone scores {points(self.alone)}%. Both "
            f"together score {points(self.strong_decay)}% under the strong weight decay that suits "
            f"gene data, and {points(self.weak_decay)}% under a weak one, which lets a model take "
            "their ratio."
        )


def fit_ratio(shared: int, seed: int) -> RatioRun:
    X, y = ratio_problem(SAMPLES + UNSEEN, 2, shared, seed)
    everyone = as_task(Scaling.of(X[:SAMPLES]).apply(X), y, seed, NetworkSettings())
    task = everyone.rows(np.arange(SAMPLES))
    unseen = everyone.rows(np.arange(SAMPLES, len(y)))
    alone = max(unseen.columns(k).score(retrain(task.columns(k))) for k in np.arange(2)[:, None])
    together = unseen.score(retrain(task)), unseen.score(retrain_weakly(task))
    return RatioRun(X[:SAMPLES], y[:SAMPLES], alone, *together)


def _show(cached: Cached, shared: int, seed: int) -> tuple[go.Figure, str]:
    run = cached(fit_ratio, shared, seed)
    labels = np.where(run.y, "case", "control")
    names = np.array([f"sample {i + 1}" for i in range(SAMPLES)])
    figure = scatter_by_class(run.values, ["A (log level)", "B (log level)"], labels, names)
    return with_shared_factor(figure, run.values) if shared > 1 else figure, run.sentence


LESSON = Lesson(
    "Ratios",
    "Can two poor markers make a good one?",
    "A filter misses both parts of a ratio such as Aβ42/Aβ40, though on a log scale a line parts "
    "the classes. So the recommended strategy screens pairs for ratios.",
    "Dilution moves A and B alike. As it grows, what will A alone score? And both together?",
    Slider(
        "shared",
        "Shared factor",
        SHARED,
        8,
        "The spread of what moves both features alike, as a multiple of each one's own noise.",
    ),
    _show,
    fixed=f"{SAMPLES} samples",
)
