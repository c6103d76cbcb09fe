"""The panel's score beside those of whatever else could explain it."""

import plotly.graph_objects as go

from efs.charts.intervals import scores_against_chance
from efs.charts.theme import BLUE, GREY, INK, plain
from efs.study.scoring.secondary import Performance
from efs.study.scoring.suspects import LEVEL, MISSING
from efs.study.study import Study

_SHORT = {LEVEL: "Overall level", MISSING: "Missing values"}


def explanations_chart(study: Study) -> go.Figure:
    outcome = study.design.outcome
    alone = "with the covariates" if study.design.covariates else "alone"
    panel = "The panel with the covariates" if study.design.covariates else "The panel"
    rows = [(panel, Performance.of(study.evaluation), INK)]
    for each in study.explanations:
        name = plain(" + ".join([*each.facts, *map(_SHORT.__getitem__, each.derived)]), 30)
        both = "allowed for, a panel" if LEVEL in each.derived else "with a panel"
        rows += [(f"{name} {alone}", each.alone, GREY), (f"{name} {both}", each.with_panel, BLUE)]
    return scores_against_chance(
        outcome,
        [(score.estimate, *score.interval) for _, score, _ in rows],
        [f"{label}: {outcome.shown(score.estimate)}" for label, score, _ in rows],
        study.evaluation.chance,
        height=100 + 30 * len(rows),
        covariates_alone=[study.evaluation.covariates_alone] * len(rows),
        marker={"color": [colour for *_, colour in rows], "size": 11, "symbol": "square"},
        hoverinfo="skip",
    )
