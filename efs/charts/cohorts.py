"""A panel in a second cohort."""

import numpy as np
import plotly.graph_objects as go

from efs.charts.diagnosis import calibration_chart, decision_curve, roc_chart
from efs.charts.outcomes import against_truth, risk_groups
from efs.charts.panel import boxes
from efs.charts.performance import confusion_matrix
from efs.charts.signatures import signatures_chart
from efs.data.names import label
from efs.outcomes import Classes, Survival, Values
from efs.study.external.predictor import Predictor
from efs.study.scoring.validation import MarkerMatch, Validation
from efs.study.views.class_tables import cohort_confusion

MOST_MARKERS = 16


def validation_charts(validation: Validation) -> dict[str, go.Figure]:
    held = validation.held_out
    truth = validation.design.outcome
    test = validation.diagnosis
    found = validation.forecasts
    more = (
        {"calibration": calibration_chart(found), "decision-curve": decision_curve(found)}
        if found
        else {}
    )
    if chart := signatures_chart(validation):
        more["signatures"] = chart
    if isinstance(truth, Survival):
        return {"risk-groups": risk_groups(held)} | more
    if isinstance(truth, Values):
        return {"values": against_truth(held, validation.sample_names)} | more
    positives = [truth.names.index(test.positive)] if test else np.unique(truth.y)[:6].tolist()
    charts = {"roc": roc_chart(held, positives, test)}
    charts["confusion"] = confusion_matrix(cohort_confusion(validation))
    return charts | more


def markers_in_both(
    predictor: Predictor, markers: list[MarkerMatch], values: np.ndarray, samples: list[str]
) -> go.Figure:
    """`values` are those of the markers that were found."""
    found = np.array([marker.by != "absent" for marker in markers])
    training = predictor.require_samples("This picture").values[:, found]
    cohorts = Classes(["Study", "New"], np.repeat([0, 1], [len(training), len(values)]))
    names = [*predictor.source.samples, *samples]
    return _boxes(markers, np.vstack([training, values]), cohorts, names, 4)


def markers_by_outcome(validation: Validation, columns: int) -> go.Figure:
    groups = Classes.of(validation.design.outcome.categories.labels)
    return _boxes(validation.markers, validation.values, groups, validation.sample_names, columns)


def _boxes(
    markers: list[MarkerMatch],
    values: np.ndarray,
    groups: Classes,
    samples: list[str],
    columns: int,
) -> go.Figure:
    titles = [(label(m.name, m.symbol), "") for m in markers if m.by != "absent"][:MOST_MARKERS]
    return boxes(values[:, :MOST_MARKERS], titles, groups, samples, "before any rescaling", columns)
