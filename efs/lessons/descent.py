"""Why SCG: a race against gradient descent, on the same objective from the same start."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, ORANGE, new_figure
from efs.core.network import Network
from efs.core.objective import gradient, value
from efs.core.training import Penalty, Trainer, pose
from efs.lessons.lesson import Cached, Lesson, Slider
from efs.lessons.toy import xor_tasks
from efs.methods.task import NetworkSettings, Task
from efs.wording import counted

SAMPLES = 400
NOISE = 8
HIDDEN_UNITS = 10
LEARNING_RATES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
DESCENT_STEPS = 1500
_RATE_HELP = "How far gradient descent moves at each step. Too small crawls; too large overshoots."
SCG_COST = 1.5  # an SCG step takes three products with the data, a descent step two


@dataclass(frozen=True, eq=False)
class Race:
    rate: float
    scg: np.ndarray  # the objective at the start and after each step
    descent: np.ndarray

    @property
    def scg_steps_to_match(self) -> int | None:
        """To get as low as gradient descent ever got."""
        matched = np.flatnonzero(self.scg <= self.descent.min())
        return int(matched[0]) if matched.size else None

    @property
    def sentence(self) -> str:
        descent = (
            f"With a learning rate of {self.rate:g}, gradient descent got the objective no lower "
            f"than {self.descent.min():.3g} in {DESCENT_STEPS:,} steps."
        )
        steps = self.scg_steps_to_match
        if steps is None:
            return f"{descent} SCG did worse this time: it settled at {self.scg[-1]:.3g}."
        return (
            f"{descent} SCG, which has no learning rate to choose, was there after "
            f"{counted(steps, 'step')}, and went on to {self.scg[-1]:.3g}."
        )


def race(rate: float, seed: int) -> Race:
    task, _ = xor_tasks(SAMPLES, NOISE, seed, NetworkSettings())
    n = task.X.shape[1]
    start = Network.random((n, HIDDEN_UNITS, 2), seed)
    penalty = Penalty.of_paper(lambda1=0.03, lambda2=1e-5, n=n, h=HIDDEN_UNITS)
    trainer = Trainer(task.X, task.outcome.loss(balanced=False), start, penalty)
    first = trainer.objective
    scg = [first, *trainer.run(int(DESCENT_STEPS / SCG_COST)).curve]
    return Race(rate, np.array(scg), _descend(task, start, penalty, rate))


def _descend(task: Task, start: Network, penalty: Penalty, rate: float) -> np.ndarray:
    problem, work = pose(task.X, task.outcome.loss(balanced=False), start, penalty)
    theta = start.theta
    slope = np.empty_like(start.theta)
    curve: list[float] = []
    while len(curve) <= DESCENT_STEPS and np.isfinite(objective := value(problem, theta, work)):
        curve.append(objective)
        gradient(problem, theta, work, slope)
        theta -= np.float32(rate) * slope
    return np.array(curve)


def race_figure(race: Race) -> go.Figure:
    work = f"Work, in steps of gradient descent (a step of SCG counts as {SCG_COST:g})"
    figure = new_figure(work, "Objective (lower is better)", height=390, yaxis_type="log")
    descent = f"Gradient descent, learning rate {race.rate:g}"
    figure.add_scatter(name=descent, y=race.descent, line_color=ORANGE)
    return figure.add_scatter(
        name="Scaled conjugate gradient (SCG)",
        x=SCG_COST * np.arange(len(race.scg)),
        y=race.scg,
        line={"color": BLUE, "width": 3},
    ).update_yaxes(dtick="D2", minorloglabels="complete")


def _show(cached: Cached, rate: float, seed: int) -> tuple[go.Figure, str]:
    run = cached(race, rate, seed)
    return race_figure(run), run.sentence


LESSON = Lesson(
    "SCG",
    "Why train with scaled conjugate gradient?",
    "Both start from the same weights on XOR. Gradient descent knows only the slope; SCG also "
    "measures how the slope bends, and from that works out how far to step.",
    "Both get the same amount of work. Which gets lower, and by how much?",
    Slider("rate", "Learning rate of gradient descent", LEARNING_RATES, 1.0, _RATE_HELP),
    _show,
)
