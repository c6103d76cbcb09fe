"""The report, as one HTML file that needs no network."""

from functools import cache
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from plotly.offline import get_plotlyjs

from efs.charts import cohorts, comparison, diagnosis, outcomes, panel, performance
from efs.charts.markers import marker_forest
from efs.report import checklist, methods, wording
from efs.study.external.equation import equation, equation_table
from efs.study.study import Study
from efs.study.views import class_tables, tables
from efs.study.views.effects import chance_in_words

MAX_BOXED_FEATURES = 18
BOXES_AT_ONCE = 6
BOX_COLUMNS = 3
ROC_CURVES_AT_ONCE = 6  # fewer than there are colours
MAX_MISCLASSIFIED = 30


def render_report(study: Study) -> str:
    signal = study.evaluation.signal
    return _render(
        "report.html",
        study,
        methods=methods.methods_paragraph(study),
        panel=tables.panel_for_reading(study),
        chance=chance_in_words(study),
        accuracies=tables.accuracy_table(study),
        misclassified=class_tables.misclassified_table(study).to_dict("records")
        if study.classes
        else [],
        tables=tables,
        equation=(equation(study.predictor), equation_table(study.predictor))
        if signal and study.settings.model == "linear"
        else None,
        checklist=checklist.checklist(study),
        for_the_authors=checklist.FOR_THE_AUTHORS,
        validations=[(each, cohorts.validation_charts(each)) for each in study.validations],
        outcome=study.design.outcome,
        max_misclassified=MAX_MISCLASSIFIED,
        max_boxed=MAX_BOXED_FEATURES,
        charts=_performance_charts(study) | (_panel_charts(study) if signal else {}),
        plotly=get_plotlyjs(),
    )


def render_readme(study: Study) -> str:
    return _render("README.txt", study)


def _panel_charts(study: Study) -> dict[str, Any]:
    starts = range(0, min(study.panel.size, MAX_BOXED_FEATURES), BOXES_AT_ONCE)
    parts = [slice(start, start + BOXES_AT_ONCE) for start in starts]
    return {
        "by_class": [panel.features_by_class(study, part, BOX_COLUMNS) for part in parts],
        "forest": marker_forest(study),
        "heat_map": panel.heat_map(study),
        "pairs": {pair: panel.pair_plot(study, pair) for pair in study.panel.pairs},
    }


def _performance_charts(study: Study) -> dict[str, Any]:
    own = _class_charts(study) if study.classes else {"held_out": outcomes.held_out_chart(study)}
    return own | {
        "curves": comparison.study_curves(study),
        "sites": study.sites and diagnosis.forest_plot(study),
        "permutations": study.permuted is not None and performance.permutation_histogram(study),
    }


def _class_charts(study: Study) -> dict[str, Any]:
    held = study.held_out
    test = study.diagnosis
    classes = [study.classes.index(test.positive)] if test else list(range(len(study.classes)))
    parts = (
        classes[i : i + ROC_CURVES_AT_ONCE] for i in range(0, len(classes), ROC_CURVES_AT_ONCE)
    )
    return {
        "roc": [diagnosis.roc_chart(held, part, test) for part in parts],
        "confusion": performance.confusion_matrix(class_tables.study_confusion(study)),
        "calibration": test
        and diagnosis.calibration_chart(held, study.evaluation.probabilities, test.positive),
    }


def _render(template: str, study: Study, **values: Any) -> str:
    shared = {"study": study, "say": wording, "command": methods.rerun_command(study)}
    return _environment().get_template(template).render(shared | values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("efs.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["figure_json"] = go.Figure.to_json
    return environment
