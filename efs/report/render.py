"""The report, as one HTML file that needs no network."""

from functools import cache
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from plotly.offline import get_plotlyjs

from efs.charts import comparison, outcomes, panel, performance
from efs.report import methods, wording
from efs.study import class_tables, tables
from efs.study.study import Study

MAX_BOXED_FEATURES = 18
BOXES_AT_ONCE, BOX_COLUMNS = 6, 3
ROC_CURVES_AT_ONCE = 6  # fewer than there are colours
MAX_MISCLASSIFIED = 30


def render_report(study: Study) -> str:
    signal = study.evaluation.signal
    return _render(
        "report.html",
        study,
        methods=methods.methods_paragraph(study),
        panel=tables.panel_table(study).to_dict("records"),
        accuracies=tables.accuracy_table(study),
        misclassified=class_tables.misclassified_table(study).to_dict("records")
        if study.classes
        else [],
        participants=tables.participants_table(study).to_numpy(),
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
        "heat_map": panel.heat_map(study),
        "pairs": {pair: panel.pair_plot(study, pair) for pair in study.panel.pairs},
    }


def _performance_charts(study: Study) -> dict[str, Any]:
    own = _class_charts(study) if study.classes else {"held_out": outcomes.held_out_chart(study)}
    return own | {
        "curves": comparison.study_curves(study),
        "permutations": study.permuted is not None and performance.permutation_histogram(study),
    }


def _class_charts(study: Study) -> dict[str, Any]:
    classes = list(range(len(study.classes)))
    classes = classes[1:] if len(classes) == 2 else classes  # the two curves mirror each other
    starts = range(0, len(classes), ROC_CURVES_AT_ONCE)
    return {
        "roc": [performance.roc_chart(study, classes[i : i + ROC_CURVES_AT_ONCE]) for i in starts],
        "confusion": performance.confusion_matrix(class_tables.confusion_table(study)),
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
