"""Why a filter misses XOR."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from efs.charts.animation import Animation, Still
from efs.charts.theme import BLUE, GREY, INK, ORANGE, axis, new_figure, translucent
from efs.core.network import Network
from efs.lessons.lesson import NOISE_HELP, Cached, Lesson, Slider
from efs.lessons.toy import XOR_SPREAD, xor_names, xor_tasks
from efs.methods.gated.paper import train
from efs.methods.task import NetworkSettings, Task, best_first
from efs.training.trace import Frame, Recorder, Trace

SAMPLES = 400
NOISE_COUNTS = range(1, 9)
SETTINGS = NetworkSettings(lambda1=0.01, lambda2=3e-3, hidden_units=8, max_iter=200)
SURFACE_AXIS = np.linspace(-1, 1, 25)
_CLASSES = (("opposite signs", BLUE, "circle"), ("same sign", ORANGE, "diamond"))
_POINTS = 120  # of each class
_BINS = {"start": -1, "end": 1, "size": 0.25}
_WIDEST_WIRE = 2.5  # pixels
_HIDDEN_AT = 1.0
_OUTPUT_AT = 1.6  # the inputs are at 0


@dataclass(frozen=True, eq=False)
class XorRun:
    points: np.ndarray  # x1 and x2 of the training samples
    y: np.ndarray
    names: list[str]
    single_accuracy: float  # accuracy of x1 or x2 by itself, whichever is higher
    trace: Trace

    @property
    def widest(self) -> list[str]:
        return [self.names[i] for i in sorted(best_first(self.trace[-1].factors)[:2])]

    @property
    def sentence(self) -> str:
        return (
            f"Judged alone, as a filter judges them, x1 and x2 get at best "
            f"{self.single_accuracy:.0%} of new samples right. The network sees all "
            f"{len(self.names)} features together: it left the gates of "
            f"{' and '.join(self.widest)} widest open, and gets {self.trace[-1].validation:.0%} "
            f"right."
        )


def watch_xor(noise: int, seed: int) -> XorRun:
    task, unseen = xor_tasks(SAMPLES, noise, seed, SETTINGS)
    recorder = Recorder(task, unseen)
    train(task, watch=recorder)
    single = max(_accuracy_alone(task, unseen, column) for column in (0, 1))
    return XorRun(task.X[:, :2] * XOR_SPREAD, task.y, xor_names(noise), single, recorder.finish())


def _accuracy_alone(task: Task, unseen: Task, column: int) -> float:
    only = np.array([column])
    network = train(task.columns(only), gated=False).network
    return unseen.outcome.score(network.predict(unseen.X[:, only]))


def surface(network: Network, n_features: int) -> np.ndarray:
    """The probability of "same sign" over x2 (rows) and x1 (columns), with the noise at zero."""
    x1, x2 = np.meshgrid(SURFACE_AXIS, SURFACE_AXIS)
    X = np.zeros((x1.size, n_features), np.float32)
    X[:, 0] = x1.ravel()
    X[:, 1] = x2.ravel()
    return network.probabilities(X / XOR_SPREAD)[:, 1].reshape(x1.shape)


def xor_animation(run: XorRun) -> Animation:
    changing = [_surface(), *_gates_and_wires(run)]
    figure = new_figure(
        data=[*changing, *_units(run), *_samples(run)],
        height=380,
        barmode="overlay",
        margin={"t": 56},
        legend={"y": 1.08},
        annotations=[
            _heading("Each alone", 0.09),
            _heading("Both together, with the network's answer", 0.455),
            _heading("The network and its gates α²", 0.85),
        ],
        xaxis=axis("x1", (0.28, 0.63), range=(-1, 1), showgrid=False),
        yaxis=axis("x2", range=(-1, 1), showgrid=False),
        xaxis2=axis("x1", (0, 0.18), anchor="y2"),
        yaxis2=axis("Samples", (0.61, 1), anchor="x2"),
        xaxis3=axis("x2", (0, 0.18), anchor="y3"),
        yaxis3=axis("Samples", (0, 0.39), anchor="x3"),
        xaxis4=axis("", (0.65, 1), anchor="y4", range=(-1, 1.75), visible=False),
        yaxis4=axis("", anchor="x4", range=(1, 0), visible=False),
    )
    stills = [_still(run, frame) for frame in run.trace]
    for position, changes in stills[-1].traces.items():
        figure.data[position].update(changes)
    return Animation(figure, stills)


def _heading(text: str, x: float) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
    return {"text": f"<b>{text}</b>", "x": x, "y": 1, "showarrow": False, **place}


def _surface() -> dict[str, Any]:
    return {
        "type": "heatmap",
        "x": SURFACE_AXIS.tolist(),
        "y": SURFACE_AXIS.tolist(),
        "zmin": 0,
        "zmax": 1,
        "zsmooth": "best",
        "colorscale": [(0, BLUE), (0.5, "#BBBBBB"), (1, ORANGE)],
        "opacity": 0.35,
        "showscale": False,
        "hovertemplate": "chance of the same sign: %{z:.0%}<extra></extra>",
    }


def _samples(run: XorRun) -> list[dict[str, Any]]:
    traces: list[dict[str, Any]] = []
    for k, (name, colour, symbol) in enumerate(_CLASSES):
        points = run.points[run.y == k].round(3)
        x1, x2 = points[:_POINTS].T.tolist()
        marker = {"color": colour, "symbol": symbol, "size": 6}
        traces.append({"name": name, "mode": "markers", "x": x1, "y": x2, "marker": marker})
        for column, panel in enumerate("23"):
            traces.append(
                {
                    "type": "histogram",
                    "name": name,
                    "x": points[:, column].tolist(),
                    "xbins": _BINS,
                    "marker": {"color": translucent(colour, 0.5)},
                    "xaxis": f"x{panel}",
                    "yaxis": f"y{panel}",
                    "showlegend": False,
                }
            )
    return traces


def _heights(count: int) -> list[float]:
    return ((np.arange(count) + 0.5) / count).round(3).tolist()


def _in_diagram(**trace: Any) -> dict[str, Any]:
    return {"xaxis": "x4", "yaxis": "y4", "showlegend": False, "hoverinfo": "skip", **trace}


def _wires(x0: float, starts: list[float], x1: float, ends: list[float]) -> dict[str, Any]:
    x = [x0, x1, None] * (len(starts) * len(ends))
    y = [point for start in starts for end in ends for point in (start, end, None)]
    return _in_diagram(mode="lines", x=x, y=y, line={"color": GREY, "width": 0.7})


def _layers(run: XorRun) -> tuple[list[float], list[float], list[float]]:
    network = run.trace[0].network
    assert network is not None
    return _heights(len(run.names)), _heights(len(network.W)), [0.35, 0.65]


def _gates_and_wires(run: XorRun) -> list[dict[str, Any]]:
    inputs, hidden, _ = _layers(run)
    gates = _in_diagram(mode="markers+text", x=[0] * len(inputs), y=inputs)
    wires = [_wires(0, [height], _HIDDEN_AT, hidden) for height in inputs]
    return [*wires, gates | {"textposition": "middle left"}]


def _units(run: XorRun) -> list[dict[str, Any]]:
    _, hidden, outputs = _layers(run)
    marker = {"size": 14, "color": [INK] * len(hidden) + [colour for _, colour, _ in _CLASSES]}
    x = [_HIDDEN_AT] * len(hidden) + [_OUTPUT_AT] * len(outputs)
    return [
        _wires(_HIDDEN_AT, hidden, _OUTPUT_AT, outputs),
        _in_diagram(mode="markers", x=x, y=hidden + outputs, marker=marker),
    ]


def _still(run: XorRun, frame: Frame) -> Still:
    assert frame.network is not None
    openness = np.sqrt(frame.factors / max(frame.factors.max(), 1)).astype(float).round(2)
    wires = [
        {"line": {"color": translucent(GREY, share), "width": _WIDEST_WIRE * share}}
        for share in openness.tolist()
    ]
    gates = {
        "text": [f"{name}: {a:.2f} " for name, a in zip(run.names, frame.factors, strict=True)],
        "marker": {"symbol": "square", "color": INK, "size": (3 + 19 * openness).tolist()},
    }
    changes = [{"z": surface(frame.network, len(run.names)).round(2).tolist()}, *wires, gates]
    caption = f"Step {frame.step} · {frame.validation:.0%} of new samples right"
    return Still(caption, dict(enumerate(changes)))


def _show(cached: Cached, noise: int, seed: int) -> tuple[Animation, str]:
    run = cached(watch_xor, noise, seed)
    return xor_animation(run), run.sentence


LESSON = Lesson(
    "XOR",
    "Why does a filter miss XOR?",
    "The class says whether x1 and x2 have the same sign. A filter, such as the Fisher ratio "
    "or a t-test, sees one histogram at a time, and in each the classes overlap.",
    "Look at the two histograms. Can x1 or x2 tell the classes apart? Will the network keep them?",
    Slider("noise", "Noise features", NOISE_COUNTS, 4, NOISE_HELP),
    _show,
    fixed=f"λ1 = {SETTINGS.lambda1:g}, λ2 = {SETTINGS.lambda2:g}, h = {SETTINGS.hidden_units}",
)
