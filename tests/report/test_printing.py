"""What goes into a paper names its markers and samples, and gives no one away."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import shifted_classes
from efs import read_dataset
from efs.biology.sets import shipped_sets
from efs.bundle import load_study, study_bytes
from efs.charts.theme import plain
from efs.data.taxa import short_name
from efs.errors import InputError
from efs.report.figures import figures_of, for_saving
from efs.report.render import render_report
from efs.report.wording import roc_caption
from efs.study.revising import describing
from efs.study.run import run_study
from efs.study.views import class_tables, tables

QUICK = {"folds": 2, "repeats": 1, "sizes": [1, 2], "methods": []}
SAMPLES = [f"s{i}" for i in range(60)]
Y = np.arange(60) % 2
LINEAGE = "k__Bacteria|p__Firmicutes|c__Clostridia|g__Peptostreptococcus|s__stomatis{}"


def data_of(names, shift=3.0, markers=2, **facts):
    values = np.random.default_rng(1).normal(8, 1, (60, len(names)))
    values[:, :markers] += shift * Y[:, None]
    sheet = pd.DataFrame({"class": np.array(["control", "case"])[Y], **facts}, SAMPLES)
    return read_dataset(pd.DataFrame(values, SAMPLES, names), sheet)


def numbers_by_figure(study):
    saved = for_saving(figures_of(study))
    return {f["name"].split("-", 2)[2]: pd.read_csv(io.StringIO(f["numbers"])) for f in saved}


def test_table_1_has_only_the_facts_that_are_used_or_picked():
    def rows(study):
        return {row[0].partition(":")[0] for row in study.source.participants.table[2:]}

    hiv = ["positive"] + ["negative"] * 59
    data = data_of(
        [*"abcdef"], hiv=hiv, sex=["f", "f", "m"] * 20, smoker=["no"] * 31 + ["yes"] * 29
    )
    study = run_study(data, QUICK, by=["sex"])
    assert rows(study) == {"sex"}
    assert "hiv:" not in render_report(study).partition("<script")[0]
    picked = describing(study, data, ["smoker"])
    assert rows(picked) == {"sex", "smoker"}
    assert picked.source.participants.flow == study.source.participants.flow
    with pytest.raises(InputError, match="cannot describe 'weight'"):
        run_study(data, QUICK, describe=["weight"])


@pytest.mark.parametrize("size", [2, 10])
def test_the_numbers_of_a_figure_name_its_markers_and_samples(size):
    data = data_of([LINEAGE.format(i) for i in range(12)])
    study = run_study(data, QUICK, size=size)
    numbers = numbers_by_figure(study)
    taxa = {f"Peptostreptococcus stomatis{i}" for i in study.panel.features}
    assert {*numbers["forest"]["name"]} == {*numbers["forest"]["y"]} == taxa
    if size == 2:
        boxes = numbers["markers"].set_index(["series", "name"])
        first = boxes.loc["Peptostreptococcus stomatis0"].loc[data.samples]
        assert first["x"].to_numpy() == pytest.approx(data.values[:, 0])
        assert first["y"].tolist() == data.labels.tolist()
    else:
        assert {*numbers["heat-map"]["y"]} == taxa
        assert {name.split()[0] for name in numbers["heat-map"]["x"]} == {*SAMPLES}
    called = tables.predictions_table(study).groupby(["class", "predicted"]).size()
    counts = numbers["confusion"].set_index(["y", "x"])["count"]
    assert counts[counts > 0].to_dict() == called.to_dict()


def test_a_lineage_without_ranks_is_called_by_its_end():
    assert short_name("Bacteria;Firmicutes;Parvimonas;micra") == "Parvimonas micra"
    assert short_name("D_0__Bacteria;D_1__Firmicutes;__") == "Firmicutes"
    assert short_name("P12345;P54321;Q11111") == ""


def test_a_control_character_leaves_a_name_fit_for_svg():
    shown = [plain(f"IL{chr(code)}6") for code in (1, 2, 11, 27, 0xFFFF)]
    assert [ElementTree.fromstring(f"<text>{name}</text>").text for name in shown] == shown
    assert len({*shown}) == len(shown)


@pytest.mark.parametrize("test", [{}, {"specificity": 0.9}])
def test_the_table_the_confusion_matrix_and_the_roc_curve_have_one_sensitivity(test):
    data = data_of([*"abcdefghijklmnop"], 0.9, 4)
    study = run_study(data, QUICK, sizes=[1, 2, 4, 8], repeats=2, positive="case", **test)
    assert study.evaluation.estimate < study.evaluation.uncorrected - 0.01
    found = study.diagnosis
    numbers = numbers_by_figure(study)
    cells = numbers["confusion"].set_index(["y", "x"])["count"] / 30
    stated = [found.sensitivity.value, found.specificity.value]
    assert [cells["case", "case"], cells["control", "control"]] == pytest.approx(stated, abs=1e-3)
    curve = numbers["roc"][:-1]
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(found.auc.value, abs=0.005)
    gap = np.maximum(*np.abs([curve["x"] - (1 - stated[1]), curve["y"] - stated[0]])).min()
    assert gap < 0.02 or "It is off the curve" in roc_caption(study.held_out, found)


def test_a_confusion_matrix_of_three_classes_has_the_reported_balanced_accuracy():
    study = run_study(shifted_classes([20, 15, 25], 40, 1.2), QUICK, sizes=[1, 2, 4, 8, 16])
    assert study.evaluation.estimate < study.evaluation.uncorrected - 0.01
    counts = class_tables.study_confusion(study).counts
    assert counts.sum(axis=1).tolist() == pytest.approx([20, 15, 25])
    recalls = np.diag(counts) / [20, 15, 25]
    assert recalls.mean() == pytest.approx(study.evaluation.estimate, abs=0.002)


def test_the_report_says_what_was_done_and_not_how_to_use_the_program():
    values = np.random.default_rng(0).normal(size=(60, 6)) + 2 * Y[:, None]
    table = pd.DataFrame(values).add_prefix("P").assign(sample=SAMPLES, age=np.arange(60) % 9 + 50)
    study = run_study(read_dataset(table.assign(**{"class": np.array([*"ab"])[Y]})), QUICK)
    assert any("Restore" in each for each in study.warnings)
    text = render_report(study).partition("<script")[0]
    assert "Taken to describe the samples" in text and "Restore" not in text


def test_a_correlation_within_subjects_is_called_so():
    rng = np.random.default_rng(0)
    value = rng.normal(size=60)
    values = rng.normal(size=(60, 6))
    values[:, 0] = value + values[:, 0] / 3 + rng.normal(size=20).repeat(3)
    sheet = pd.DataFrame({"value": value, "subject": np.arange(20).repeat(3)}, SAMPLES)
    data = read_dataset(pd.DataFrame(values, SAMPLES, [*"abcdef"]), sheet, value="value")
    shown = tables.panel_for_reading(run_study(data, QUICK, size=1))
    both = pd.DataFrame({"a": values[:, 0], "y": value})
    within = both - both.groupby(sheet["subject"].to_numpy()).transform("mean")
    assert shown["Within-subject correlation"].tolist() == [f"{within.corr().iloc[0, 1]:.2f}"]


@pytest.mark.slow
def test_a_shifted_gene_set_is_reported_and_kept():
    hallmarks = shipped_sets()[:50]
    shifted = hallmarks[0]
    others = sorted({gene for each in hallmarks[1:4] for gene in each.members} - {*shifted.members})
    study = run_study(data_of([*shifted.members[:20], *others[:100]], 1.5, 20), QUICK, size=2)
    name, size, direction, _ = study.pathways.best[0]
    assert (name, size, direction) == (shifted.name, 20, "up")
    opened = load_study(io.BytesIO(study_bytes(study)))
    assert opened.pathways == study.pathways and "<h2>Pathways</h2>" in render_report(opened)
    assert run_study(data_of([f"x{i}" for i in range(9)]), QUICK).pathways is None
