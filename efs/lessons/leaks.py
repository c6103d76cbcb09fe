"""How to fool yourself: two ways to a high accuracy on pure noise."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, INK, VERMILION, new_figure
from efs.data.design import Design
from efs.lessons.lesson import Cached, Lesson, Slider
from efs.lessons.toy import as_task
from efs.methods.folds import stratified_folds
from efs.methods.gated.retraining import retrain
from efs.methods.rivals.fisher import rank_by_fisher
from efs.methods.task import NetworkSettings, Task

FEATURE_COUNTS = (20, 50, 200, 500, 2000, 5000)
SUBJECTS = 60
REPLICATES = 3
KEPT = 20
FOLDS = 5
TABLES = 4  # of noise, since a single small one scores anywhere from 35% to 65% by luck
_REPLICATE_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class Leaks:
    """Cross-validated balanced accuracy, one figure for each table."""

    features: int
    selected_before: np.ndarray
    selected_inside: np.ndarray
    replicates_split: np.ndarray
    replicates_together: np.ndarray

    @property
    def sentence(self) -> str:
        return (
            f"These {self.features:,} features are pure noise, so the truth is 50%. Choosing the "
            f"best {KEPT} before cross-validation scored {self.selected_before.mean():.0%}; "
            f"choosing inside each fold, {self.selected_inside.mean():.0%}. Splitting a subject's "
            f"replicates across folds scored {self.replicates_split.mean():.0%}; keeping them "
            f"together, {self.replicates_together.mean():.0%}."
        )


def fool_yourself(features: int, seed: int) -> Leaks:
    rng = np.random.default_rng(seed)
    return Leaks(features, *np.transpose([_one_table(features, rng, seed) for _ in range(TABLES)]))


def _one_table(features: int, rng: np.random.Generator, seed: int) -> list[float]:
    X = rng.standard_normal((SUBJECTS, features), np.float32)
    task = as_task(X, np.arange(SUBJECTS) % 2, seed, NetworkSettings())
    subject = np.repeat(np.arange(SUBJECTS), REPLICATES)
    replicated = task.rows(subject)
    replicated.X[:] += _REPLICATE_NOISE * rng.standard_normal(replicated.X.shape, np.float32)
    return [
        _cross_validate(task.columns(rank_by_fisher(task).top(KEPT))),
        _cross_validate(task),
        _cross_validate(replace(replicated, design=Design.of(replicated.y))),
        _cross_validate(replicated),
    ]


def _cross_validate(task: Task) -> float:
    """FDR+MLPs, selecting inside folds that keep each subject on one side."""
    predicted = np.empty_like(task.y)
    for rows, held_out in stratified_folds(task.design, FOLDS, task.seed):
        fold = task.rows(rows)
        top = rank_by_fisher(fold).top(KEPT)
        predicted[held_out] = retrain(fold.columns(top)).predict(task.X[held_out][:, top])
    return task.outcome.score(predicted)


def leaks_figure(leaks: Leaks) -> go.Figure:
    wrong = {
        "Features chosen<br>before the folds": leaks.selected_before,
        "Replicates split<br>across folds": leaks.replicates_split,
    }
    right = {
        "Features chosen<br>inside each fold": leaks.selected_inside,
        "Replicates kept<br>together": leaks.replicates_together,
    }
    figure = new_figure(y_title="Cross-validated accuracy", height=390, barmode="overlay")
    for name, colour, ways in ("Fooled", VERMILION, wrong), ("Honest", BLUE, right):
        figure.add_bar(
            name=name,
            x=list(ways),
            y=[scores.mean() for scores in ways.values()],
            marker_color=colour,
            texttemplate="%{y:.0%}",
            insidetextanchor="start",
            textfont={"size": 20, "color": "white"},
        )
    dots = [(way, score) for way, scores in (wrong | right).items() for score in scores]
    x, y = zip(*dots, strict=True)
    figure.add_scatter(name="One table of noise", x=x, y=y, mode="markers", marker_color=INK)
    truth = {"name": "The truth: 50%", "showlegend": True, "line": {"color": INK, "dash": "dash"}}
    figure.add_shape(type="line", xref="paper", x0=0, x1=1, y0=0.5, y1=0.5, **truth)
    figure.update_xaxes(
        categoryarray=[way for two in zip(wrong, right, strict=True) for way in two]
    )
    return figure.update_yaxes(range=(0, 1.03), tickformat=".0%")


def _show(cached: Cached, features: int, seed: int) -> tuple[go.Figure, str]:
    found = cached(fool_yourself, features, seed)
    return leaks_figure(found), found.sentence


LESSON = Lesson(
    "Fooling yourself",
    "Can pure noise score 90%?",
    "Test samples must play no part in any choice, and neither may their replicates. Compare "
    "and Panel select inside each fold, and keep each subject on one side.",
    "The features are pure noise. What accuracy will each of these four ways report?",
    Slider("features", "Noise features", FEATURE_COUNTS, 2000, "With more, more fit by luck."),
    _show,
)
