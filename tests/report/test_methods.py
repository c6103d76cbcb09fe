"""The methods say what was done to these data, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset
from efs.data.signatures import Signature
from efs.report.checklist import checklist
from efs.report.methods import methods_of
from efs.report.wording import estimate_note
from efs.study.run import run_study
from efs.study.scoring.signature_words import signature_in_words

QUICK = {"folds": 2, "repeats": 1, "sizes": [1, 2], "methods": []}
SAMPLES = [f"s{i}" for i in range(60)]
Y = np.arange(60) % 2


def logged(width, prefix="g"):
    values = np.random.default_rng(width).normal(8, 1, (60, width))
    values[:, 0] += 3 * Y
    return pd.DataFrame(values, SAMPLES).add_prefix(prefix).rename_axis("sample")


def sheet(**facts):
    return pd.DataFrame({"class": np.array(["a", "b"])[Y], **facts}, SAMPLES).rename_axis("sample")


def test_rare_taxa_and_control_probes_are_counted_under_their_own_cause():
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=(60, 30)) * (rng.random((60, 30)) < 0.6)
    values[2:, 20:] = 0
    values[:2, 20:] = 1
    shares = pd.DataFrame(values / values.sum(axis=1, keepdims=True), SAMPLES).add_prefix("t")
    text = run_study(read_dataset(shares, sheet()), QUICK).methods_section.methods
    assert "Of the 30 features, we ranked 20 and left out 10 found in fewer than 3 samples." in text
    assert "missing" not in text

    table = logged(12).assign(POS_A=Y + 9.5, NEG_A=Y + 0.5, flat=3.5)[::-1]
    text = run_study(read_dataset(table, sheet()), QUICK, excluded=["g3"]).methods_section.methods
    assert (
        "Of the 15 features, we ranked 11 and left out 2 control probes, 1 with the same value in "
        "every sample and 1 that we excluded."
    ) in text


def test_samples_are_left_out_under_their_own_cause():
    facts = sheet()
    facts.iloc[:4, 0] = ["QC", "QC", "QC", "rare"]
    text = run_study(read_dataset(logged(12), facts), QUICK).methods_section.methods
    assert "We left out 3 QC pools. We left out 1 in a class of one sample." in text


def test_a_site_with_one_class_is_named_as_unscored():
    sites = np.where((Y == 1) & (np.arange(60) < 12), "C", np.where(np.arange(60) < 36, "A", "B"))
    study = run_study(read_dataset(logged(12), sheet(site=sites)), QUICK)
    assert "The score leaves out 6 samples of 'C'," in study.methods_section.methods


def test_pins_are_not_said_to_be_chosen_and_a_duplicate_keeps_its_event():
    table = logged(12)
    table.iloc[3] = table.iloc[1]
    facts = sheet(time=np.arange(60) % 7 + 20.0 - 10 * Y, event=Y).drop(columns="class")
    study = run_study(read_dataset(table, facts, time="time", event="event"), QUICK, pinned=["g5"])
    assert "afresh" not in estimate_note(study) and "pinned" in estimate_note(study)
    assert "with 30 events" in study.methods_section.methods
    items = {item.topic: item for item in checklist(study)}
    assert "30 samples with the event" in items["Sample size"].known
    assert [topic for topic, item in items.items() if "18" in item.remark] == [
        "Model and internal validation"
    ]


def test_the_variables_that_were_tested_as_explanations_are_named():
    facts = sheet(age=np.arange(60) % 11 + 40, smoker=["no", "no", "yes"] * 20, country="UK")
    text = run_study(read_dataset(logged(12), facts), QUICK).methods_section.methods
    assert "we tested 'age' and 'smoker' for association" in text
    study = run_study(read_dataset(logged(12), sheet()), QUICK)
    text = study.methods_section.methods
    assert "No further variable was recorded" in text and "explanation" not in text
    (item,) = (each for each in checklist(study) if each.topic == "Flow and characteristics")
    assert item.open.startswith("Age, sex")


def test_the_species_is_stated_and_so_is_a_list_of_another():
    genes = [
        "Trp53",
        "Cdkn1a",
        "Ifit1",
        "Isg15",
        "Actb",
        "Myc",
        "Egfr",
        "Stat1",
        "Il6",
        "Cd4",
        "Sox2",
        "Esr1",
    ]
    data = read_dataset(logged(12).set_axis(genes, axis=1), sheet())
    lists = Signature("human", ("TP53", "CDKN1A", "MYC")), Signature("own", tuple(genes[:3]))
    study = run_study(data, QUICK, signatures=lists)
    text = study.methods_section.methods
    assert "The species was taken to be mouse." in text and "or else by orthologue" in text
    human, own = (signature_in_words(each, study.design) for each in study.signatures)
    assert "Its human genes were matched to mouse genes." in human and "matched" not in own
    assert (
        "species" not in run_study(read_dataset(logged(12), sheet()), QUICK).methods_section.methods
    )


@pytest.mark.parametrize("splits", ["folds", "sites"])
def test_only_a_site_that_was_trained_on_is_said_to_have_an_offset(splits):
    data = read_dataset(logged(12), sheet(site=np.repeat([*"ABC"], 20)))
    text = run_study(data, QUICK, splits=splits).methods_section.methods
    assert ("got their site's offset" in text) == (splits == "folds")
    assert ("got no offset" in text) == (splits == "sites")


def test_the_model_is_described_as_it_was_fitted():
    study = run_study(read_dataset(logged(12), sheet()), QUICK)
    assert "one hidden layer of 10 tanh units" in study.methods_section.methods
    assert "Wilson EB" in str(methods_of(study))
    many = pd.DataFrame({"class": [f"c{i % 12}" for i in range(60)]}, SAMPLES)
    text = run_study(read_dataset(logged(12), many), QUICK).methods_section.methods
    assert "logistic ridge regression" in text and "hidden" not in text and "tanh" not in text


def test_a_covariate_that_was_shrunk_to_nothing_is_named():
    facts = sheet(age=50 + np.arange(60) // 2, bmi=25 + 3 * Y + np.arange(60) % 7)
    study = run_study(read_dataset(logged(12), facts, covariates=["age", "bmi"]), QUICK)
    text = study.methods_section.methods
    assert "left no weight on 'age'." in text and "missing" not in text
