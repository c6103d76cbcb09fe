"""A needle in a haystack: how much noise each method bears before it loses XOR."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import GREY, SYMBOLS, new_figure
from efs.data.synthetic import xor_problem
from efs.lessons.lesson import NOISE_HELP, Cached, Lesson, Slider
from efs.lessons.toy import XOR_SPREAD, as_task
from efs.methods.registry import COLOURS, METHODS, NAMES, PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings, places
from efs.wording import sentences

SAMPLES = 70
NOISE_COUNTS = (3, 10, 30, 100, 300, 1000, 3000)
SEARCHERS = (RECOMMENDED, PAPER, "fisher", "svm-rfe")
_PAPER_SETTINGS = NetworkSettings(lambda1=0.03, hidden_units=10)
_PLACES = (10, 30, 100, 300, 1000, 3000)


@dataclass(frozen=True)
class Haystack:
    noise: int
    needed: dict[str, int]  # method → how far down its ranking one must go to have x1 and x2

    @property
    def finders(self) -> list[str]:
        return [method for method, needed in self.needed.items() if needed == 2]

    @property
    def sentence(self) -> str:
        found = [NAMES[method] for method in self.finders]
        lost = [f"{NAMES[key]} to place {n:,}" for key, n in self.needed.items() if n > 2]
        text = (
            f"Among {self.noise:,} noise features, with {SAMPLES} samples, "
            f"{' and '.join(found) or 'no method'} ranked x1 and x2 first."
        )
        return sentences(text, lost and f"To have both, you must read {', '.join(lost)}.")


def search_haystack(noise: int, seed: int) -> Haystack:
    """More noise adds columns to the same samples."""
    needle, y = xor_problem(SAMPLES, copies=0, noise=0, seed=seed)
    rng = np.random.default_rng([seed, 1])
    X = np.hstack([needle, rng.uniform(-1, 1, (noise, SAMPLES)).T]) / XOR_SPREAD
    shuffled = rng.permutation(X.shape[1])  # so that no tie falls in favour of the first columns
    needed = {}
    for method in SEARCHERS:
        settings = _PAPER_SETTINGS if method == PAPER else NetworkSettings()
        ranking = METHODS[method].rank(as_task(X[:, shuffled], y > 0, seed, settings))
        needed[method] = int(places(shuffled[ranking.order])[:2].max()) + 1
    return Haystack(noise, needed)


def haystack_figure(searches: list[Haystack]) -> go.Figure:
    figure = new_figure("Noise features", "Features to keep, to have both x1 and x2", height=390)
    counts = np.array(NOISE_COUNTS)
    guess = 2 * (counts + 3) / 3  # the mean of the later of two places drawn at random
    line = {"color": GREY, "dash": "dot"}
    figure.add_scatter(name="A random ranking", x=counts, y=guess, mode="lines", line=line)
    for k, method in reversed(list(enumerate(SEARCHERS))):
        figure.add_scatter(
            name=NAMES[method],
            x=[search.noise for search in searches],
            y=[search.needed[method] for search in searches],
            mode="lines+markers",
            line_color=COLOURS[method],
            marker={"symbol": SYMBOLS[k], "size": 14 if k else 9},
            legendrank=k + 1,
        )
    figure.update_xaxes(type="log", tickvals=NOISE_COUNTS)
    return figure.update_yaxes(
        type="log", tickvals=[2, *_PLACES], ticktext=["2: found", *map(str, _PLACES)]
    )


def _show(cached: Cached, most: int, seed: int) -> tuple[go.Figure, str]:
    searches = [cached(search_haystack, noise, seed) for noise in NOISE_COUNTS if noise <= most]
    return haystack_figure(searches), searches[-1].sentence


LESSON = Lesson(
    "Haystack",
    "How much noise does it take to hide XOR?",
    "Every method loses the needle in the end: among enough noise, some pair looks as good by "
    "luck. More samples put that point off.",
    f"With {SAMPLES} samples, among how many noise features can each method still find x1 and x2?",
    Slider("noise", "Noise features", NOISE_COUNTS, 100, NOISE_HELP),
    _show,
)
