"""The panel's score beside those of published signatures and of random lists."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.intervals import scores_against_chance
from efs.charts.theme import BLUE, GREY, INK, plain
from efs.study.results import Results
from efs.study.scoring.validation import Validation


def signatures_chart(found: Results | Validation) -> go.Figure | None:
    """There is no chart unless some signature has a score."""
    scores, design = found.signatures, found.design
    rows: list[tuple[str, tuple[float, ...], str]] = []
    for each in scores:
        if each.own:
            rows.append((plain(each.name, 30), (each.own.estimate, *each.own.interval), BLUE))
        if each.random:
            spread = tuple(np.quantile(each.random, [0.5, 0.025, 0.975]))
            rows.append((f"Random lists of {len(each.features):,}", spread, GREY))
    if not rows:
        return None
    panel = scores[0].panel
    rows.insert(0, ("The panel", (panel.estimate, *panel.interval), INK))
    beside = " + covariates" if design.covariates else ""
    return scores_against_chance(
        design.outcome,
        [score for _, score, _ in rows],
        [f"{label}{beside}: {design.outcome.shown(score[0])}" for label, score, _ in rows],
        panel.chance,
        height=100 + 30 * len(rows),
        covariates_alone=[found.evaluation.covariates_alone] * len(rows),
        marker={"color": [colour for *_, colour in rows], "size": 11, "symbol": "square"},
        hoverinfo="skip",
    )
