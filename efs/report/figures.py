"""A study's figures with their captions, for the report and for a paper alike."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any, NamedTuple

import plotly.graph_objects as go

from efs.charts import cohorts, comparison, diagnosis, outcomes, panel, performance
from efs.charts.assays import table_scores_chart
from efs.charts.explanations import explanations_chart
from efs.charts.learning import learning_chart
from efs.charts.markers import marker_forest
from efs.charts.numbers import numbers_of
from efs.charts.signatures import signatures_chart
from efs.data.export import csv_bytes
from efs.methods.registry import NAMES, RECOMMENDED
from efs.report import wording as say
from efs.study.study import Study
from efs.study.views import class_tables
from efs.study.views.methods_section import rivals_reported
from efs.study.views.route import pair_caption
from efs.study.views.samples import forecast_in_words
from efs.study.views.verdict import correction
from efs.wording import sentences

SAVING = (files("efs.report") / "templates" / "saving.js").read_text(encoding="utf-8")
MOST_BOXED = 8
PRINTED_HEIGHT = 300  # pixels, so that three rows of figures fit on a page
CURVES_AT_ONCE = 6  # fewer than there are colours


class Figure(NamedTuple):
    section: str
    name: str  # of its files
    chart: go.Figure
    caption: str
    is_wide: bool = False  # across both of a journal's columns


def figures_of(study: Study) -> list[Figure]:
    """The first is the one picture of the result."""
    figures = [*_of_performance(study), *(_of_markers(study) if study.evaluation.signal else ())]
    if chart := signatures_chart(study):
        figures.append(Figure("signatures", "signatures", chart, say.SIGNATURES, True))
    for number, each in enumerate(study.validations, 1):
        section = f"validation-{number}"
        what = say.what_predicts(each.held_out, study.source.units)
        captions = {
            "roc": say.roc_caption(each.held_out, each.diagnosis) if study.classes else "",
            "confusion": say.confusion_caption(each.held_out, each.diagnosis),
            "risk-groups": sentences(say.risk_groups_note(each.held_out), what),
            "values": sentences("Predicted against measured values; the line is equality.", what),
        }
        captions |= say.validation_captions(each)
        for name, chart in cohorts.validation_charts(each).items():
            caption = f"In {each.name}. {captions[name]}"
            is_wide = name in ("risk-groups", "signatures") or (
                name == "confusion" and len(study.classes) > 4
            )
            figures.append(Figure(section, f"{section}-{name}", chart, caption, is_wide))
    shown = with_reported_rivals(study)
    bands = say.BANDS if study.comparison.folds[1:] else ""
    caption = sentences(
        "Held-out score against the number of features kept.",
        say.method_names(study.design.outcome),
        study.design.covariates and "Each method's curve is with the covariates.",
        bands,
        correction(study),
    )
    curves = comparison.study_curves(shown).update_layout(height=PRINTED_HEIGHT)
    curves.update_traces(name="EFS+MLPs (the panel)", selector={"name": NAMES[RECOMMENDED]})
    for figure in figures[1:]:
        if not figure.is_wide:
            figure.chart.update_layout(height=PRINTED_HEIGHT)
    return [*figures, Figure("rivals", "curves", curves, caption, True)]


def with_reported_rivals(study: Study) -> Study:
    methods = [RECOMMENDED, *rivals_reported(study)]
    folds = [fold.only(methods) for fold in study.comparison.folds]
    return replace(
        study,
        settings=replace(study.settings, methods=tuple(methods)),
        comparison=replace(study.comparison, folds=folds),
    )


def _of_performance(study: Study) -> Iterator[Figure]:
    def figure(name: str, chart: go.Figure, caption: str, is_wide: bool = False) -> Figure:
        return Figure("performance", name, chart, caption, is_wide)

    test = study.diagnosis
    if study.classes:
        classes = [study.classes.index(test.positive)] if test else [*range(len(study.classes))]
        for start in range(0, len(classes), CURVES_AT_ONCE):
            chart = diagnosis.roc_chart(study.held_out, classes[start:][:CURVES_AT_ONCE], test)
            yield figure(
                f"roc-{start}" if start else "roc", chart, say.roc_caption(study.held_out, test)
            )
        chart = performance.confusion_matrix(class_tables.study_confusion(study))
        yield figure(
            "confusion", chart, say.confusion_caption(study.held_out, test), len(study.classes) > 4
        )
    else:
        name = "kaplan-meier" if study.design.outcome.kind == "survival" else "predictions"
        yield figure(
            name, outcomes.held_out_chart(study), say.held_out_note(study), name != "predictions"
        )
    if study.explanations:
        yield figure("explanations", explanations_chart(study), say.EXPLANATIONS, True)
    if study.evaluation.signal and (found := study.forecasts):
        captions = say.forecast_captions(found, study.settings.prevalence, bool(study.risk))
        yield figure("calibration", diagnosis.calibration_chart(found), captions["calibration"])
        yield figure("decision-curve", diagnosis.decision_curve(found), captions["decision-curve"])
    if study.tables:
        yield figure("tables", table_scores_chart(study), say.tables_note(study), True)
    if study.sites:
        yield figure("sites", diagnosis.forest_plot(study), say.sites_caption(study), True)
    if study.permuted is not None:
        yield figure(
            "permutations", performance.permutation_histogram(study), say.permutation(study)
        )
    if study.learning:
        yield figure(
            "learning-curve", learning_chart(study), f"Learning curve. {forecast_in_words(study)}"
        )


def _of_markers(study: Study) -> Iterator[Figure]:
    yield Figure(
        "markers",
        "forest",
        marker_forest(study, panel.LONGEST_NAME),
        say.forest_caption(study),
        True,
    )
    if study.panel.size > MOST_BOXED:
        most = panel.MAX_NAMED_ROWS
        which = f"The first {most} markers" if study.panel.size > most else "The markers"
        caption = f"{which} in each sample, each as a z-score. {say.IN_SAMPLE}"
        yield Figure("markers", "heat-map", panel.heat_map(study, most), caption, True)
    elif study.classes:
        chart = panel.features_by_class(study, slice(MOST_BOXED), 4)
        yield Figure("markers", "markers", chart, f"Each marker by class. {say.IN_SAMPLE}", True)
    for number, pair in enumerate(study.panel.pairs, 1):
        caption = pair_caption(study, pair)
        yield Figure("markers", f"pair-{number}", panel.pair_plot(study, pair), caption)


def for_saving(figures: list[Figure]) -> list[dict[str, Any]]:
    """As saving.js takes them."""
    return [
        {
            "name": f"figure-{number:02}-{each.name}",
            "figure": each.chart.to_json(validate=False),
            "caption": f"Figure {number}. {each.caption}",
            "numbers": csv_bytes(numbers_of(each.chart)).decode(),
            "wide": each.is_wide,
        }
        for number, each in enumerate(figures, 1)
    ]
