"""The frames of one training run, for Train and the lessons to draw and replay."""

from dataclasses import dataclass

import numpy as np

from efs.core.network import Network
from efs.methods.gated.paper import gates_of, is_open
from efs.methods.task import Task

# Gates move most at the start, so each frame is this many times later than the one before.
_SPACING = 1.08
_WIDE_SPACING = 1.25
_WIDE = 10_000  # features from which a frame costs more than the steps between frames
_SMALL_NETWORK = 2_000  # input weights


@dataclass(frozen=True, eq=False)
class Frame:
    step: int
    objective: float
    factors: np.ndarray  # α² of every column
    inputs: int  # how many columns the network still reads
    training: float  # the outcome's measure
    validation: float
    network: Network | None  # kept only if it is small

    @property
    def is_open(self) -> np.ndarray:
        return is_open(self.factors)

    @property
    def open_gates(self) -> int:
        return int(self.is_open.sum())


Trace = tuple[Frame, ...]


def rounds_survived(trace: Trace) -> np.ndarray:
    """Frames × features: how many rounds of elimination each feature has survived."""
    is_cut = np.diff([0, *(frame.inputs for frame in trace)]) != 0
    return np.cumsum(np.array([frame.factors > 0 for frame in trace]) * is_cut[:, None], axis=0)


class Recorder:
    """A `Watcher` whose frames grow in number only with the logarithm of the steps and features."""

    def __init__(self, task: Task, validation: Task) -> None:
        self._task = task
        self._validation = validation
        self._spacing = _WIDE_SPACING if task.X.shape[1] > _WIDE else _SPACING
        self._unrecorded: tuple[int, float, Network] | None = None
        self.trace: Trace = ()

    def __call__(self, step: int, objective: float, network: Network) -> None:
        self._unrecorded = step, objective, network
        if (
            not self.trace
            or step >= self.trace[-1].step * self._spacing
            or len(network.features) != self.trace[-1].inputs
        ):
            self.finish()

    def finish(self) -> Trace:
        """The trace, ending with the latest step."""
        if self._unrecorded:
            self.trace += (self._frame(*self._unrecorded),)
            self._unrecorded = None
        return self.trace

    def _frame(self, step: int, objective: float, network: Network) -> Frame:
        return Frame(
            step,
            objective,
            factors=gates_of(network, self._task.X),
            inputs=len(network.features),
            training=self._task.score(network),
            validation=self._validation.score(network),
            network=network if network.W.size <= _SMALL_NETWORK else None,
        )
