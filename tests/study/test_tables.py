"""Several tables on the same patients."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import two_tables
from efs import load_study, read_dataset, run_study
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.audit import audit
from efs.errors import InputError
from efs.outcomes.base import Blocks
from tests import SHARED
from tests.bundle.spreadsheet import recalculated

QUICK = {"methods": [], "repeats": 1, "folds": 3, "sizes": [1, 2, 4, 8]}
COHORTS = SHARED / "data"


@pytest.fixture(scope="module")
def both():
    """A panel that takes both tables."""
    data = read_dataset(two_tables(0, rna=1.5, protein=1.5, genes=60))
    return run_study(data, QUICK, size=4, pinned=["rna:gene_1", "protein:protein_1"])


def test_each_table_has_its_own_preparation_and_nobody_is_lost():
    tables = two_tables(0)
    data = read_dataset(tables)
    assert [recipe.kind for recipe in data.recipes] == ["counts", "none"]
    assert len(data.samples) == 120 > len(tables["protein"])
    assert data.features[0] == "rna:gene_1" and data.features[-1] == "protein:protein_30"
    assert [finding.code for finding in audit(data).findings if not finding.is_note] in (
        [],
        ["unusable"],
    )
    by_sample = pd.Series(data.values[:, -1], data.samples).dropna()
    assert by_sample.to_dict() == pytest.approx(tables["protein"]["protein_30"].to_dict())


def test_a_sample_without_a_table_is_unknown_where_a_gap_is_low():
    tables = two_tables(0)
    tables["protein"] = (2 ** (10 + tables["protein"])).mask(tables["protein"] < -0.8)
    data = read_dataset(tables, by_table={"protein": {"prepare": "log", "missing": "low"}})
    study = run_study(data, QUICK, size=1, pinned=["protein:protein_1"])
    lacks = ~np.isin(study.source.samples, tables["protein"].index)
    assert np.isnan(study.panel.training_values).all(axis=1).tolist() == lacks.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_a_strong_small_table_is_enough_and_is_not_dragged_down(kind):
    tables = two_tables(1, kind, rna=0, protein=2, lacking=(0.3, 0.3), n=150)
    study = load_study(io.BytesIO(study_bytes(run_study(read_dataset(tables), QUICK))))
    outcome = tables["rna"].filter(["class", "value", "time", "event"])
    alone = run_study(read_dataset(outcome.join(tables["protein"], how="inner")), QUICK)
    assert "One assay is enough: the panel needs only 'protein'" in study.sentence
    assert study.evaluation.estimate > alone.evaluation.estimate - 0.04
    assert study.summary()["tables"]["rna"] < study.evaluation.chance + 0.1
    new = two_tables(2, kind, rna=0, protein=2)["protein"]
    assert study.predict(read_dataset(new)).table["predicted"].notna().all()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_who_has_a_table_is_no_signal(kind):
    for seed in range(2):
        data = read_dataset(two_tables(seed, kind, 0, 0, 60, lacking=(0.75, 0.1)))
        assert not run_study(data, QUICK).evaluation.signal


def test_a_table_of_one_class_is_set_aside():
    study = run_study(read_dataset(two_tables(0, rna=2, genes=60, lacking=(1, 0))), QUICK)
    assert any("Set aside the table 'protein'" in text for text in study.warnings)
    assert study.evaluation.signal and list(study.summary()["tables"]) == ["rna"]


def test_bar_codes_of_one_sample_match_either_way_round():
    tables = two_tables(0, lacking=(0, 0), n=20)
    tables["rna"].index = [f"TCGA-A1-{i:04}-01A-11R-A084-07" for i in range(20)]
    tables["protein"].index = [f"TCGA.A1.{i:04}.01A.21.A13D.20" for i in range(20)]
    data = read_dataset({"rna": tables["rna"], "protein": tables["protein"][::-1].T})
    assert data.values[:, -1] == pytest.approx(tables["protein"]["protein_30"])


def test_tables_that_disagree_or_share_nobody_are_refused():
    tables = two_tables(0, lacking=(0, 0), n=20)
    swapped = tables["protein"].assign(**{"class": tables["rna"]["class"].to_numpy()[::-1]})
    with pytest.raises(InputError, match="disagree on 'class'"):
        read_dataset(tables | {"protein": swapped})
    with pytest.raises(InputError, match="No sample of 'protein'"):
        read_dataset(tables | {"protein": two_tables(7, n=20)["protein"]})


def test_anndata_is_a_table_and_a_sheet():
    anndata = pytest.importorskip("anndata", reason="it holds pandas back, so .ci/run adds it last")
    tables = two_tables(0, n=20)
    rna = anndata.AnnData(tables["rna"].iloc[:, 1:].astype(float), tables["rna"][["class"]])
    expected = read_dataset(tables)
    assert read_dataset({"rna": rna, "protein": tables["protein"]}).checksum == expected.checksum
    by_sheet = read_dataset(tables["protein"], rna)
    assert by_sheet.labels.tolist() == tables["rna"]["class"][by_sheet.samples].tolist()


@pytest.mark.slow
def test_new_tables_are_known_by_their_features_and_one_may_be_absent(both):
    new = two_tables(5, rna=1.5, protein=1.5, genes=60)
    renamed = read_dataset({"b": new["protein"], "a": new["rna"]})
    assert both.validate(renamed).estimate == both.validate(read_dataset(new)).estimate > 0.8
    with pytest.raises(InputError, match="take the table 'protein'"):
        both.predict(read_dataset(new["rna"]))
    assert "a refit to" in both.validate(read_dataset(new["rna"]), drop_absent=True).sentence


def test_a_marker_that_was_not_detected_is_told_from_a_table_that_is_lacking():
    tables = two_tables(0, rna=0, protein=2)
    tables["protein"] = (2 ** (10 + tables["protein"])).mask(tables["protein"] < 0)
    data = read_dataset(tables, by_table={"protein": {"prepare": "log", "missing": "low"}})
    study = run_study(data, QUICK, size=1, pinned=["protein:protein_1"])
    calls = study.predict(data).table.set_index("sample")["case"]
    assert tables["protein"]["protein_1"].isna().sum() > 10
    measured = tables["protein"].dropna(how="all").index
    assert {*calls.dropna().index} == {*measured} < {*calls.index}


def test_a_genes_rna_is_never_taken_for_its_protein():
    tables = two_tables(0, rna=0, protein=2, genes=60)
    tables["protein"].columns = tables["rna"].columns[1:31]
    study = run_study(read_dataset(tables), QUICK)
    with pytest.raises(InputError, match="take the table 'protein'"):
        study.predict(read_dataset(two_tables(1, genes=60)["rna"]))


@pytest.mark.slow
def test_the_calculator_agrees_for_samples_with_and_without_a_table(both, tmp_path):
    new = read_dataset(two_tables(5, rna=1.5, protein=1.5, genes=60, lacking=(0.4, 0.4)))
    expected = both.predict(new).table[:12]
    assert {"ok"} < {*expected["check"]}
    sheet = recalculated(study_bytes(both), new, tmp_path)[:12]
    np.testing.assert_allclose(sheet.iloc[:, 1:3].to_numpy(float), expected.iloc[:, 2:4], atol=2e-4)


@pytest.mark.slow
def test_the_command_and_its_settings_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, table in two_tables(0, genes=60).items():
        table.to_csv(f"{name}.csv")
    Path("quick.json").write_text(json.dumps(QUICK))
    flags = ["--settings", "quick.json", "--json", "--out", "study.zip"]
    assert main(["run", "rna.csv", "--table", "p=protein.csv", *flags]) == 0
    first = json.loads(capsys.readouterr().out)
    assert list(first["tables"]) == ["rna", "p"]
    ZipFile("study.zip").extract("settings.json")
    assert main(["run", "--settings", "settings.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == first
    assert main(["predict", "study.zip", "--table", "p=protein.csv", "rna.csv"]) == 0


@pytest.mark.slow
@pytest.mark.skipif(not COHORTS.exists(), reason="the TCGA tables may not ship")
def test_tcga_goes_from_three_files_to_a_score_on_two():
    def read(part, names):
        return read_dataset({n: COHORTS / f"tcga_breast_{part}_{n}.csv.gz" for n in names})

    study = run_study(read("train", ["mrna", "mirna", "protein"]), QUICK, size=16)
    assert study.validate(read("test", ["mrna", "mirna"]), drop_absent=True).estimate > 0.8


def test_strangers_with_one_rounded_marker_are_not_taken_for_training_samples(both):
    protein = two_tables(5, rna=1.5, protein=1.5, genes=60)
    new = protein["protein"].round(1).join(protein["rna"]["class"]).rename(index="new_{}".format)
    for columns in (new.columns, ["class", "protein_1", "protein_2"]):
        data = read_dataset(new[columns], label="class")
        assert len(both.validate(data, drop_absent=True).sample_names) == len(new)


@pytest.mark.parametrize("kind", ["classes", "value", "survival"])
def test_a_new_site_counts_once_however_its_samples_are_divided(kind):
    """The answers are right in the large blocks, and reversed in the few who lack a table."""
    outcome = read_dataset(two_tables(0, kind, n=240, genes=5)).outcome
    right = -outcome.times if kind == "survival" else outcome.y
    wrong = {"classes": 1 - right, "value": 2 * right.mean() - right}.get(kind, -right)
    sites = np.arange(240) // 2 % 2
    lacks = np.arange(240) < 24
    scorer = outcome.scorer(
        [np.flatnonzero(sites == site) for site in (0, 1)],
        np.where(lacks, wrong, right)[np.argsort(sites, kind="stable")][None],
        Blocks(2 * sites + lacks, sites),
    )
    assert scorer(None)[0, 0] > (0.4 if kind == "value" else 0.85)


def test_a_sample_whose_partner_lacks_the_table_gets_no_call():
    tables = two_tables(0, rna=0, protein=3, genes=20, lacking=(0, 0))
    classes = tables["rna"]["class"]
    tables["rna"]["subject"] = "P" + classes.groupby(classes).cumcount().astype(str)
    lost = tables["protein"].index[0]
    subjects = tables["rna"]["subject"]
    tables["protein"] = tables["protein"].drop(lost)
    data = read_dataset(tables, group="subject")
    study = run_study(data, QUICK, paired=True, size=1, pinned=["protein:protein_1"])
    checks = study.predict(data).table.set_index("sample")["check"]
    assert checks[subjects == subjects[lost]].str.startswith("no call").tolist() == [True, True]


def test_two_copies_stay_together_although_one_lacks_a_table():
    tables = two_tables(0, lacking=(0, 0))
    original = tables["rna"].index[0]
    tables["rna"].loc["copy"] = tables["rna"].loc[original]
    data = read_dataset(tables)
    subjects = pd.Series(audit(data).design.subjects, data.samples)
    assert subjects["copy"] == subjects[original] and subjects.nunique() == len(subjects) - 1
