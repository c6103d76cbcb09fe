"""The files in a study.zip that are for people. Loading a study needs none of them."""

import json

from efs.bundle.calculator import LARGEST_PANEL, calculator
from efs.data.export import to_csv
from efs.report.render import render_readme, render_report
from efs.study.study import Study
from efs.study.views import tables


def documents(study: Study) -> dict[str, bytes]:
    read = study.source.options.to_json() | {"files": study.source.files}
    settings = study.settings.to_json() | {"read": read}
    texts = {
        "report.html": render_report(study),
        "README.txt": render_readme(study),
        "panel.csv": to_csv(tables.panel_table(study)),
        "ranking.csv": to_csv(tables.ranking_table(study)),
        "curves.csv": to_csv(tables.curves_table(study)),
        "predictions.csv": to_csv(tables.predictions_table(study)),
        "settings.json": json.dumps(settings, indent=2) + "\n",
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    if study.evaluation.signal and study.panel.size <= LARGEST_PANEL:
        files["calculator.xlsx"] = calculator(study.predictor)
    return files
