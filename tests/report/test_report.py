import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, made_up, shifted_classes
from efs.charts.comparison import accuracy_curves
from efs.charts.panel import heat_map
from efs.methods.task import NetworkSettings
from efs.outcomes import Classes
from efs.report import wording
from efs.report.methods import methods_of
from efs.report.render import render_report
from efs.study.fitting.fold import Fold
from efs.study.run import run_study
from efs.study.scoring.comparison import Comparison
from efs.study.views import class_tables, tables
from efs.study.views.methods_section import paper_values
from efs.study.views.verdict import correction, rival_tests
from tests.studies import (
    FORMULA,
    MARKUP,
    QUICK,
    awkward_data,
    awkward_study,
    noise_data,
    noise_study,
)


class Report(HTMLParser):
    def __init__(self, study):
        super().__init__()
        self.text, self.tags, self.figures = "", set(), []
        self.feed(render_report(study))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.text += text if self.cdata_elem is None else ""
        if text.startswith('[{"caption"'):
            self.figures = [json.loads(each["figure"]) for each in json.loads(text)]


def methods_paragraph(study):
    return str(methods_of(study))


def test_the_report_has_the_answer_with_names_as_text():
    study = awkward_study()
    report = Report(study)
    for words in (study.sentence, study.panel.explanation[1:], "echo (r = 0."):
        assert words in report.text
    assert f"study of {MARKUP}.csv" in report.text and FORMULA in report.text
    assert not report.tags & {"b", "link", "img"}
    kinds = {trace["type"] for figure in report.figures for trace in figure["data"]}
    assert kinds == {"box", "heatmap", "histogram", "scatter"}
    assert MARKUP not in json.dumps(report.figures)


def test_without_a_signal_no_feature_is_named():
    report = Report(noise_study())
    assert "Nothing here beats chance" in report.text
    assert "gene-" not in report.text + json.dumps(report.figures)


@pytest.mark.slow
def test_methods_follow_the_settings():
    study = awkward_study()
    text = methods_paragraph(study)
    for words in (
        "36 samples",
        "stratified 3-fold cross-validation,",
        "set at 2 features",
        "3 shuffles",
        "feature selection [1]",
        "1. Bo L",
    ):
        assert words in text
    assert not any(word in text for word in ("log2", "subject", "pinned", "λ1"))
    with_own_network = run_study(awkward_data(), QUICK, size=2, network={"lambda1": 0.05})
    assert "λ1 = 0.05, λ2 = 0.00001, h = 10" in methods_paragraph(with_own_network)
    assert "EFS+MLPs (paper)" in json.dumps(Report(with_own_network).figures)
    assert "recommended" not in json.dumps(Report(study).figures)
    assert "EFS+MLPs (paper)" not in json.dumps(Report(study).figures)
    text = methods_paragraph(run_study(awkward_data(), QUICK, methods=[], seed=7, excluded=["g1"]))
    for words in ("best of 1, 2 and 4", "seed was 7", "excluded 'g1'", "run once", "Tsamardinos"):
        assert words in text
    assert "λ1 and h chosen in" in paper_values(NetworkSettings())


def test_one_study_has_one_set_of_figures():
    study = run_study(shifted_classes([23, 17], 80, 1.3), repeats=2, sizes=[1, 2, 4, 8, 16])
    size, report = study.panel.size, Report(study)
    estimate, *_, curve = map(
        int, re.findall(r"(?<=[ (])\d+(?=%)", f"{study.sentence} {correction(study)}")
    )
    assert estimate == round(100 * study.summary()["balanced_accuracy"]) < curve
    shown = tables.accuracy_table(study).set_index("Features").loc[size]
    saved = tables.curves_table(study).query("features == @size").set_index("method")
    assert shown["EFS+MLPs (recommended)"] == curve
    for name in "EFS+MLPs (paper)", "Fisher ratio", "SVM-RFE":
        assert round(100 * saved.loc[name, "balanced_accuracy"]) == shown[name]
    assert f"panel's {estimate}%: Fisher ratio, {shown['Fisher ratio']:.0f}%" in report.text
    best = [fold.rankings["efs"][:size] for fold in study.comparison.folds]
    shares = [np.mean([feature in each for each in best]) for feature in study.panel.features]
    assert tables.panel_table(study)["chosen_by_folds"].tolist() == pytest.approx(shares)


def test_methods_follow_what_the_data_allowed():
    subjects = pd.DataFrame({"subject": [f"{i % 2}-{i // 6}" for i in range(20)]})
    data = changed(noise_data(), facts=subjects, kind="log")
    text = methods_paragraph(run_study(data, methods=[], repeats=2, size=1))
    for words in (
        "4-fold cross-validation, run twice",
        "8 subjects",
        "a permutation test gave",
        "log2",
    ):
        assert words in text
    assert "t-test" not in text


def test_a_single_split_claims_no_test_and_draws_no_band():
    split = pd.DataFrame({"split": ["train"] * 24 + ["test"] * 12})
    data = changed(awkward_data(), facts=split)
    study = run_study(data, QUICK, splits="own", methods=["fisher"], size=2)
    assert study.methods_section.splits == "the data's own split (24 training, 12 test)"
    assert rival_tests(study)[0].startswith("Not tested against Fisher ratio")
    assert "Nadeau" not in Report(study).text
    assert len(accuracy_curves(study.comparison).data) == 2


def test_a_loss_is_called_a_loss():
    y = np.array([0, 1] * 6)
    folds = [
        Fold(test, {}, {"efs": 0 * y[None, test], "svm-rfe": y[None, test]})
        for test in np.arange(12).reshape(3, 4)
    ]
    study = replace(
        noise_study(),
        comparison=Comparison(Classes.of(y), [1], folds),
        evaluation=replace(noise_study().evaluation, estimate=0.5, sizes=[1] * 3),
    )
    assert rival_tests(study) == [
        "Worse than SVM-RFE: it scored 100%, and the panel 50% (p < 0.001)."
    ]
    assert "50%, behind its best rival here, SVM-RFE" in wording.standing(study.comparison)


def test_tables_agree_with_the_data():
    study, data = awkward_study(), awkward_data()
    row = tables.panel_table(study).set_index("feature").loc[FORMULA]
    inside, outside = (data.values[(data.labels == FORMULA) == side, 1] for side in (True, False))
    pooled = np.sqrt((11 * inside.var(ddof=1) + 23 * outside.var(ddof=1)) / 34)
    assert row["higher_in"] == FORMULA
    assert row["effect_size"] == pytest.approx((inside.mean() - outside.mean()) / pooled, rel=1e-4)
    assert class_tables.misclassified_table(study).iloc[0].tolist()[:3] == [MARKUP, MARKUP, "plain"]
    assert class_tables.study_confusion(study).counts.sum(axis=1).tolist() == pytest.approx(
        [12] * 3
    )
    shared = tables.shared_table(study, 2).set_index("feature")
    assert shared.loc[FORMULA, "SVM-RFE"] == 1
    assert shared["Fisher ratio"].sum() <= 2 + 1e-9


def test_a_large_panel_of_many_classes_stays_readable():
    rng, y = np.random.default_rng(0), np.arange(40) % 10
    X = (rng.normal(size=(40, 50)) + 5 * (y[:, None] == np.arange(50) % 10)).astype(np.float32)
    names = [str(i) for i in range(50)]
    data = made_up(X, names[:40], names, y.astype(str))
    study = run_study(data, folds=2, repeats=1, sizes=[48], methods=[])
    assert {*heat_map(study).layout.yaxis.ticktext} == {*study.panel_names}
    report = Report(study)
    assert "the first 12 of 48" in report.text
    assert json.dumps(report.figures).count(": AUC") == 10
