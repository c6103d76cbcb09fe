"""What identical features do to a gene list."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from efs.charts.theme import BLUE, GREY, ORANGE, axis, new_figure
from efs.lessons.lesson import Cached, Lesson, Slider
from efs.lessons.toy import SEEDS, as_task
from efs.methods.filter_scores import fisher_ratio
from efs.methods.gated.paper import rank_as_in_paper
from efs.methods.task import NetworkSettings, best_first

SAMPLES = 300
NOISE = 5
COPY_COUNTS = (2, 3, 5, 10, 15, 20)
SETTINGS = NetworkSettings(lambda1=0.1, lambda2=0.3, hidden_units=5, max_iter=600, tol=0)
_WEIGHT_OF_B = 0.6  # gene A has 1


@dataclass(frozen=True, eq=False)
class CopiesRun:
    copies: int  # the first columns; then gene B, then noise
    fisher: np.ndarray
    factors: np.ndarray  # seeds × features: α², or 0 where the gate closed

    @property
    def names(self) -> list[str]:
        copies = [f"A{i + 1}" for i in range(self.copies)]
        return [*copies, "B", *(f"noise {i + 1}" for i in range(NOISE))]

    def kept_copies(self, seed: int) -> list[str]:
        return [self.names[i] for i in np.flatnonzero(self.factors[seed, : self.copies])]

    def sentence(self, seed: int) -> str:
        kept = self.kept_copies(seed)
        ever = {name for each in SEEDS for name in self.kept_copies(each)}
        place_of_b = list(best_first(self.fisher)).index(self.copies) + 1
        b = "and" if self.factors[seed, self.copies] else "but not"
        return (
            f"With seed {seed}, the network kept {len(kept)} of the {self.copies} copies of gene A "
            f"({', '.join(kept)}) {b} gene B; the {len(SEEDS)} seeds chose {len(ever)} different "
            f"copies. The filter scores all copies alike, which pushes B to place {place_of_b}."
        )


def rank_copies(copies: int) -> CopiesRun:
    """The same samples for every seed: only the first weights differ."""
    a, b, *noise = np.random.default_rng(0).standard_normal((2 + NOISE, SAMPLES))
    task = as_task(
        np.column_stack([*[a] * copies, b, *noise]), a + _WEIGHT_OF_B * b > 0, 0, SETTINGS
    )
    factors = [rank_as_in_paper(replace(task, seed=seed)).scores for seed in SEEDS]
    return CopiesRun(copies, fisher_ratio(task.X, task.y), np.array(factors))


def copies_figure(run: CopiesRun, seed: int) -> go.Figure:
    names = np.array(run.names)
    colours = np.array([BLUE] * run.copies + [ORANGE] + [GREY] * NOISE)
    features = {"type": "category", "categoryarray": run.names, "range": (-0.6, len(names) - 0.4)}
    figure = new_figure(
        height=390,
        showlegend=False,
        margin={"t": 16},
        xaxis=axis("Copies of gene A, gene B, and noise", (0, 0.5), anchor="y2", **features),
        yaxis=axis("Factor α²", (0.55, 1)),
        yaxis2=axis("Fisher ratio", (0, 0.45), exponentformat="power"),
        xaxis3=axis("Gates left open by each seed", (0.6, 1), anchor="y3", **features),
        yaxis3=axis("Seed", anchor="x3", dtick=1, range=(len(SEEDS) - 0.5, -0.5)),
    )
    figure.add_bar(name="α²", x=names, y=run.factors[seed], marker_color=colours)
    figure.add_bar(name="FDR", x=names, y=run.fisher, marker_color=colours, yaxis="y2")
    seeds, columns = np.nonzero(run.factors)
    marker = {"color": colours[columns], "symbol": "square", "size": 13, "opacity": 1}
    figure.add_scatter(
        name="open",
        x=names[columns],
        y=seeds,
        mode="markers",
        marker=marker,
        xaxis="x3",
        yaxis="y3",
    )
    row = {"xref": "x3 domain", "yref": "y3", "x0": 0, "x1": 1, "y0": seed - 0.5, "y1": seed + 0.5}
    return figure.add_shape(type="rect", fillcolor=GREY, opacity=0.2, line_width=0, **row)


def _show(cached: Cached, copies: int, seed: int) -> tuple[go.Figure, str]:
    run = cached(rank_copies, copies)
    return copies_figure(run, seed), run.sentence(seed)


LESSON = Lesson(
    "Copies",
    "Which of several identical features is kept?",
    "Genes that rise and fall together can stand in for each other. So a gene that is missing "
    "from a list may matter as much as one that is on it, and two good lists may share little.",
    "The copies are exactly alike. Will the network keep all, one or none? And will the filter?",
    Slider("copies", "Copies of gene A", COPY_COUNTS, 10, "Like several probes for one gene."),
    _show,
    "Another seed draws other first weights. The samples stay the same.",
)
