"""What λ1 does."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from efs.charts.gates import CLOSED, FACTOR_TITLE, ROLES, drawn_factors
from efs.charts.theme import BLUE, INK, VERMILION, axis, new_figure, translucent
from efs.lessons.lesson import Cached, Lesson, Slider
from efs.lessons.toy import xor_names, xor_tasks
from efs.methods.gated.paper import has_collapsed, train
from efs.methods.task import NetworkSettings
from efs.training.trace import Frame, Recorder

SAMPLES = 300
NOISE = 8
NAMES = xor_names(NOISE)
LAMBDA1S = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
SETTINGS = NetworkSettings(lambda2=1e-3, hidden_units=10)
_PRIOR_AXIS = np.concatenate([[-40, -1e-9], np.linspace(0, 200, 200)])


@dataclass(frozen=True, eq=False)
class Path:
    ends: dict[float, Frame]  # λ1 → where its run ended
    collapsed: dict[float, bool]

    def open_noise(self, lambda1: float) -> int:
        return int(self.ends[lambda1].is_open[2:].sum())

    def sentence(self, lambda1: float) -> str:
        end = self.ends[lambda1]
        noise = self.open_noise(lambda1)
        right = f"{end.validation:.0%} of new samples right"
        if self.collapsed[lambda1]:
            return f"λ1 = {lambda1:g} is too much: the network ignores the data, and gets {right}."
        return (
            f"At λ1 = {lambda1:g}, the gates of {end.open_gates - noise} of the 2 relevant "
            f"features and {noise} of the {NOISE} noise features stayed open. The network gets "
            f"{end.training:.0%} of its training samples and {right}."
        )


def follow_gates(seed: int) -> Path:
    """One run for each λ1, all from the same first weights."""
    task, unseen = xor_tasks(SAMPLES, NOISE, seed, SETTINGS)
    path = Path({}, {})
    for lambda1 in LAMBDA1S:
        fit = train(replace(task, settings=replace(SETTINGS, lambda1=lambda1)))
        recorder = Recorder(task, unseen)
        recorder(len(fit.curve), fit.curve[-1], fit.network)
        path.ends[lambda1] = recorder.finish()[-1]
        path.collapsed[lambda1] = has_collapsed(fit.network, task.X)
    return path


def prior(lambda1: float, factors: np.ndarray) -> np.ndarray:
    """Equation 3, the truncated Laplace prior of one α², as a share of its peak."""
    return np.where(factors >= 0, np.exp(-lambda1 / len(NAMES) * np.abs(factors)), 0)


def sparsity_figure(path: Path, lambda1: float) -> go.Figure:
    factors = np.array([drawn_factors(path.ends[each].factors) for each in LAMBDA1S])
    figure = new_figure(
        height=390,
        xaxis=axis(FACTOR_TITLE, (0, 0.27)),
        yaxis=axis("Prior belief, as a share of its peak", range=(0, 1.05)),
        xaxis2=axis("Sparsity λ1", (0.39, 1), anchor="y3", type="log", tickvals=LAMBDA1S),
        yaxis2=axis(
            FACTOR_TITLE,
            (0.38, 1),
            anchor="x2",
            type="log",
            tickvals=[CLOSED, 0.01, 1, 100],
            ticktext=["closed", "0.01", "1", "100"],
        ),
        yaxis3=axis("Accuracy", (0, 0.3), anchor="x2", range=(0.42, 1.04), tickformat=".0%"),
    )
    figure.update_layout(xaxis2_ticktext=[f"{each:g}" for each in LAMBDA1S])
    figure.add_scatter(
        name="Laplace prior",
        x=_PRIOR_AXIS,
        y=prior(lambda1, _PRIOR_AXIS),
        line_color=INK,
        fill="tozeroy",
        fillcolor=translucent(BLUE, 0.15),
    )
    for column, name in enumerate(NAMES):
        role, colour = ROLES["relevant" if column < 2 else "noise"]
        figure.add_scatter(
            name=role,
            x=LAMBDA1S,
            y=factors[:, column],
            xaxis="x2",
            yaxis="y2",
            mode="lines",
            line={"color": colour, "width": 3 if column < 2 else 1},
            legendgroup=role,
            showlegend=column in (0, 2),
            hovertemplate=f"{name}: α² %{{y:.3g}}<extra></extra>",
        )
    accuracy = [path.ends[each].validation for each in LAMBDA1S]
    figure.add_scatter(
        name="New samples", x=LAMBDA1S, y=accuracy, xaxis="x2", yaxis="y3", line_color=VERMILION
    )
    line = {"color": INK, "dash": "dash"}
    return figure.add_shape(
        type="line", xref="x2", yref="paper", x0=lambda1, x1=lambda1, y0=0, y1=1, line=line
    )


def _show(cached: Cached, lambda1: float, seed: int) -> tuple[go.Figure, str]:
    path = cached(follow_gates, seed)
    return sparsity_figure(path, lambda1), path.sentence(lambda1)


LESSON = Lesson(
    "Sparsity",
    "What does λ1 do?",
    "λ1 is the belief, before any data, that gates should be closed (the prior). Too little "
    "leaves noise in; too much closes the gates before the network has found their use.",
    "As λ1 grows, which gates close first? And does the accuracy fall gently, or all at once?",
    Slider("lambda1", "Sparsity λ1", LAMBDA1S, 0.03, "The price of keeping a gate open."),
    _show,
    fixed=f"λ2 = {SETTINGS.lambda2:g}, h = {SETTINGS.hidden_units}",
)
