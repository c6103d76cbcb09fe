"""A panel in a second cohort."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.simulated import changed, shifted_classes
from efs import load_study, run_study, save_study
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from tests.studies import as_csv, members_of
from tests.study import outcomes
from tests.study.external.new_samples import QUICK, as_counts, with_columns

IDS = ["1007_s_at", "ENSG00000141510.4", "Hla-A", *(f"p{i}" for i in range(37))]
SYMBOLS = pd.DataFrame({"symbol": [f"GENE{i}" for i in range(40)]})


def cohort(seed):
    data = shifted_classes([30, 30], 40, shift=1.6, seed=seed)
    return replace(data, features=IDS, feature_annotations=SYMBOLS, name=f"cohort {seed}")


@pytest.fixture(scope="module")
def study():
    return run_study(cohort(0), QUICK)


def test_the_figures_agree_with_scikit_learn(study):
    found, table = study.validate(new := cohort(1)), study.predict(new).table
    assert found.estimate == pytest.approx(balanced_accuracy_score(new.labels, table["predicted"]))
    assert found.auc == pytest.approx(roc_auc_score(new.labels, table["B"]))
    assert found.samples == 60 and not found.warnings


def test_markers_are_found_under_other_spellings_and_by_symbol(study):
    new, expected = cohort(1), study.predict(cohort(1)).table
    spelled = ["X1007_s_at", "ENSG00000141510", "HLA.A", *IDS[3:]]
    others = {
        "spelling": replace(new, features=spelled, feature_annotations=pd.DataFrame()),
        "symbol": replace(new, features=[f"probe{i}" for i in range(40)]),
    }
    for way, other in others.items():
        assert {marker.by for marker in study.validate(other).markers} == {way}
        assert study.predict(other).table.equals(expected)
    by_name = replace(new, features=[*SYMBOLS["symbol"]], feature_annotations=pd.DataFrame())
    assert study.predict(by_name).table.equals(expected)


def test_of_two_probes_for_a_gene_the_more_variable_is_taken(study):
    new = replace(cohort(1), features=[f"probe{i}" for i in range(40)])
    new.values[:, 9] *= 0.1
    new = replace(new, feature_annotations=SYMBOLS.replace("GENE9", "GENE2").replace("GENE0", "_"))
    found = study.validate(new, drop_absent=True)
    assert [marker.found_as for marker in found.markers if marker.symbol == "GENE2"] == ["probe2"]
    assert found.absent == [IDS[0]]


def test_another_scale_is_named_and_rescaling_ignores_the_outcomes(study):
    new = replace(cohort(1), values=cohort(1).values / 5 - 8)
    with pytest.raises(InputError, match=r"far from the study's scale.*--rescale"):
        study.validate(new)
    shifted = replace(cohort(1), values=cohort(1).values - 1.5)
    assert study.validate(shifted).sentence.startswith("The scales differ")
    rescaled = study.validate(new, rescale=True)
    assert rescaled.estimate == pytest.approx(study.validate(cohort(1)).estimate, abs=0.05)
    assert "same mix" in rescaled.adjustments[0]
    said = ReadOptions(ct="no")
    with_outcomes, without = (
        study.predict(replace(with_columns(each, [0, 1])), rescale=True, drop_absent=True).table
        for each in (
            changed(new, feature_annotations=pd.DataFrame(), labels=labels, options=said)
            for labels in (new.labels, None)
        )
    )
    assert with_outcomes.equals(without)


def test_one_shifted_marker_is_named_but_another_mix_of_classes_is_not(study):
    (new := cohort(1)).values[:, 2] -= 2.5
    assert study.validate(new).warnings[0].startswith("The scales differ: values of 'Hla-A' lie")
    assert not study.validate(
        replace(shifted_classes([3, 57], 40, 1.6, seed=2), features=IDS)
    ).other_scale


def test_renamed_classes_are_named_and_a_reversal_is_suspected(study):
    new = changed(cohort(1), labels=cohort(1).labels[::-1], options=ReadOptions(classes={"0": "B"}))
    found = study.validate(new)
    assert "'0' as 'B'" in found.adjustments[0] and "reversed" in found.sentence


def test_a_panel_from_counts_meets_qpcr_of_just_its_markers():
    study = run_study(as_counts(shifted_classes([30, 30], 40, 2)), QUICK)
    new = with_columns(shifted_classes([30, 30], 40, 2, seed=1), [0, 1, 2])
    new = replace(new, values=27 - new.values)
    with pytest.raises(InputError, match="whole profile"):
        study.validate(new)
    with pytest.raises(NeedsChoice, match="qPCR"):
        study.validate(new, rescale=True)
    assert (
        study.validate(changed(new, options=ReadOptions(ct="yes"), ct=True), rescale=True).auc
        > 0.95
    )


def test_a_subjects_other_samples_and_the_studys_own_are_no_evidence(study):
    new, rows = cohort(1), np.arange(60).repeat(3)
    thrice = changed(
        new,
        values=new.values[rows],
        samples=[f"n{i}" for i in range(180)],
        labels=new.labels[rows],
        facts=pd.DataFrame({"patient": rows.astype(str)}),
    )
    assert study.validate(thrice).interval == pytest.approx(study.validate(new).interval, abs=0.02)
    with pytest.raises(InputError, match="no validation"):
        study.validate(cohort(0))


@pytest.mark.slow
@pytest.mark.parametrize("kind", outcomes.KINDS)
def test_a_validation_joins_the_study_and_its_report(kind):
    study = outcomes.study_of(kind, ("age", "sex"))
    new = replace(outcomes.cohort(kind, seed=1), name="second")
    found = study.validate(new, rescale=True)
    assert found.estimate == pytest.approx(study.predict(new, rescale=True).score)
    content = study_bytes(study.with_validation(study.validate(new)).with_validation(found))
    [again] = load_study(io.BytesIO(content)).validations
    assert again.summary() == found.summary() and found.summary()["baseline"]["gain"] > 0
    assert "was rescaled to its training mean" in members_of(content)["report.html"].decode()


@pytest.mark.slow
def test_efs_validate_takes_a_sample_sheet(study, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_study(study, "study.zip")
    table = pd.read_csv(io.BytesIO(as_csv(cohort(1)))).drop(columns=IDS[0])
    table[["sample", "class"]][::-1].to_csv("sheet.csv", index=False)
    table.drop(columns="class").set_index("sample").T.to_csv("new.csv")
    command = ["validate", "study.zip", "new.csv", "--labels", "sheet.csv", "--json"]
    assert main(command) == 2 and "--drop-absent" in capsys.readouterr().err
    assert main([*command, "--drop-absent", "--out", "more.zip"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["samples"], found["absent"]) == (60, IDS[:1]) and found["estimate"] > 0.8
    assert load_study("more.zip").validations[0].summary() == found
