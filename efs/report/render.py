"""The report, as one HTML file that needs no network."""

import re
from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from plotly.offline import get_plotlyjs

from efs import __version__
from efs.data.design import question_of
from efs.errors import without_advice
from efs.report import checklist, figures, methods, wording
from efs.report.call import Call
from efs.study.external.equation import equation, equation_table
from efs.study.scoring.signature_words import signature_in_words
from efs.study.study import Study
from efs.study.views import class_tables, clinical, tables
from efs.study.views.effects import chance_in_words
from efs.study.views.route import idle_in_words, ratios_in_words, route_in_words
from efs.study.views.samples import cohort_in_words
from efs.study.views.verdict import rival_tests
from efs.wording import sentences

FIRST_MARKERS = 12  # on the first page
_BREAKABLE = re.compile(r"[^\w.,;()%]|\w{30}")


def render_report(study: Study) -> str:
    drawn = figures.figures_of(study)
    has_equation = study.evaluation.signal and study.settings.model == "linear"
    return _render(
        "report.html",
        study,
        question=question_of(study.design, study.source.options),
        panel=tables.panel_for_reading(study),
        first=FIRST_MARKERS,
        chance=sentences(chance_in_words(study), idle_in_words(study)),
        route=sentences(ratios_in_words(study), route_in_words(study)),
        cohort=cohort_in_words(study),
        figures=list(enumerate(drawn, 1)),
        saved=figures.for_saving(drawn),
        misclassified=class_tables.misclassified_table(study)["sample"] if study.classes else [],
        equation=has_equation and (equation(study.predictor), equation_table(study.predictor)),
        rivals=figures.with_reported_rivals(study),
        methods=methods.methods_of(study),
        checklist=checklist.checklist(study),
        tables=tables,
        clinical=clinical,
        rival_tests=rival_tests,
        signatures=[signature_in_words(each, study.design) for each in study.signatures],
        plotly=get_plotlyjs(),
        saving=figures.SAVING,
    )


def render_readme(study: Study) -> str:
    return _render("README.txt", study)


def render_call(call: Call) -> str:
    drawn = [figure.to_json(validate=False) for figure, _ in call.figures.values()]
    template = _environment().get_template("call.html")
    made = {"today": date.today().isoformat(), "version": __version__}
    return template.render(made, call=call, figures=drawn, plotly=get_plotlyjs())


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
    environment.tests["breakable"] = _BREAKABLE.search
    environment.filters["without_advice"] = without_advice
    return environment
