"""From an array to one patient's qPCR."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from efs import load_study, read_dataset, run_study, save_study
from efs.biology.genes import approved
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.candidates import read_candidates
from efs.data.examples import EXAMPLES, load_example
from efs.data.options import ReadOptions
from efs.errors import InputError
from tests.bundle.spreadsheet import recalculated

ER = ReadOptions(label="class", ignore=("age", "size", "grade", "node", "time", "event"))


@pytest.fixture(scope="module")
def study():
    data = load_example("breast_vdx", ER)
    candidates = read_candidates(EXAMPLES["breast_nki"].files["symbols"], data)
    return run_study(data, candidates=candidates, size=4, methods=[], repeats=1, model="linear")


@pytest.fixture(scope="module")
def plate(study):
    """The other cohort's patients, as Ct values with an amount of RNA of their own."""
    other = load_example("breast_nki", ER)
    rng = np.random.default_rng(0)
    n = len(other.samples)
    amount = rng.normal(0, 1.5, n)
    table = {"sample": other.samples, "class": other.labels}
    for gene in dict.fromkeys(study.source.symbols[i] for i in study.panel.features):
        level = pd.DataFrame(
            other.values[:, np.array(other.genes) == approved(gene, "human")]
        ).mean(axis=1)
        level = (level - level.mean()).fillna(0) / level.std()
        table[gene] = 26 - 1.5 * level + amount + rng.normal(0, 0.1, n)
    table |= {gene: 18 + amount + rng.normal(0, 0.1, n) for gene in ("GAPDH", "ACTB")}
    return pd.DataFrame(table).round(2)


def read(table, **options):
    return read_dataset(io.BytesIO(table.to_csv(index=False).encode()), **options)


@pytest.fixture(scope="module")
def bridged(study, plate):
    save_study(study.bridged(read(plate[:40], label="class", ct="yes")), file := io.BytesIO())
    return load_study(file)


@pytest.mark.slow
def test_the_candidates_are_genes_that_the_other_cohort_measures(study):
    theirs = {*load_example("breast_nki").genes}
    assert {approved(study.source.symbols[i], "human") for i in study.panel.features} <= theirs - {
        ""
    }


@pytest.mark.slow
def test_one_sample_gets_the_call_that_it_gets_in_a_batch(bridged, plate, tmp_path, capsys):
    def predicted(table):
        table.drop(columns="class").to_csv(tmp_path / "new.csv", index=False)
        assert main(["predict", str(tmp_path / "study.zip"), str(tmp_path / "new.csv")]) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"predicted": str})

    save_study(bridged, tmp_path / "study.zip")
    batch = predicted(plate[40:])
    assert (batch["predicted"] == plate["class"][40:].to_numpy()).mean() > 0.85
    for row in (0, 1, 2):
        pd.testing.assert_series_equal(
            predicted(plate[40 + row :][:1]).iloc[0], batch.iloc[row], check_names=False, atol=1e-5
        )


@pytest.mark.slow
def test_the_calculator_reads_raw_ct(bridged, plate, tmp_path):
    new = plate[40:52]
    expected = bridged.predict(read(new)).table
    sheet = recalculated(study_bytes(bridged), read(new), tmp_path)[: len(new)]
    np.testing.assert_allclose(sheet.iloc[:, 1:3].to_numpy(float), expected.iloc[:, 2:4], atol=2e-4)


def test_a_bridging_set_of_another_mix_gives_the_same_calls(study, bridged, plate):
    rare = plate["class"] == plate["class"].value_counts().idxmin()
    lopsided = pd.concat([plate[rare][:22], plate[~rare][:3]])
    other = study.bridged(read(lopsided, label="class", ct="yes"))
    new = read(plate.drop(columns="class"))
    calls = [each.predict(new).table["predicted"] for each in (bridged, other)]
    assert (calls[0] == calls[1]).mean() > 0.9


def test_samples_whose_outcomes_made_the_bridge_never_validate_it(bridged, plate):
    with pytest.raises(InputError, match="no validation"):
        bridged.validate(read(plate[:40], label="class"))
    assert bridged.validate(read(plate, label="class")).samples == len(plate) - 40


def test_a_validation_shows_the_equation_that_gave_its_answers(study, plate):
    cohort = read(plate, label="class", ct="yes")
    validation = study.validate(cohort, rescale=True)
    terms = validation.equation.table.set_index("term")
    markers = [marker.name for marker in validation.markers]
    z = (validation.values - terms["centre"][markers].to_numpy()) / terms["scale"][
        markers
    ].to_numpy()
    score = terms["weight"]["constant"] + 2 * np.tanh(z / 2) @ terms["weight"][markers].to_numpy()
    positive = study.classes.index(study.diagnosis.positive)
    assert expit(score) == pytest.approx(validation.probabilities[:, positive], abs=1e-4)


def test_a_sample_with_hardly_any_rna_gets_no_call(bridged, plate):
    new = plate[40:42].copy()
    new.iloc[1, 2:] += 10
    checks = bridged.predict(read(pd.concat([new, plate[42:50]]), label="class")).table["check"]
    assert checks[0] == "ok" and "reference genes" in checks[1]
