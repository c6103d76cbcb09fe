"""The files in a study.zip that are for people. Loading a study needs none of them."""

import json

from efs.bundle.calculator import LARGEST_PANEL, calculator
from efs.data.export import csv_bytes
from efs.report.render import render_readme, render_report
from efs.study.study import Study
from efs.study.views import tables
from efs.study.views.recomputing import recomputed


def documents(study: Study) -> dict[str, bytes]:
    read = study.source.options.to_json() | {"files": study.source.files}
    settings = study.settings.to_json() | {"read": read}
    texts = {
        "report.html": render_report(study),
        "README.txt": render_readme(study),
        "settings.json": json.dumps(settings, indent=2) + "\n",
    }
    frames = {
        "panel.csv": tables.panel_table(study),
        "ranking.csv": tables.ranking_table(study),
        "curves.csv": tables.curves_table(study),
        "predictions.csv": tables.predictions_table(study),
        "figures.csv": recomputed(study),
        "table1.csv": tables.participants_table(study.source.participants, study.design),
    }
    for number, each in enumerate(study.validations, 1):
        frames[f"validation-{number}.csv"] = tables.validation_table(each, study.classes)
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {name: csv_bytes(frame) for name, frame in frames.items()}
    if study.evaluation.signal and study.panel.size <= LARGEST_PANEL:
        files["calculator.xlsx"] = calculator(study.predictor)
    return files
