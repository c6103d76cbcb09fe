"""Studying some of the samples, and scoring within subgroups."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from efs import load_study, read_dataset, run_study
from efs.bundle import model_bytes, study_bytes
from efs.errors import InputError

QUICK = {"methods": [], "repeats": 1, "sizes": [1, 2]}


def trial(seed=0, patients=80):
    """The marker shows at week 4, and only in the drug's arm."""
    rng = np.random.default_rng(seed)
    subject = np.arange(patients).repeat(2)
    facts = pd.DataFrame(
        {
            "subject": [f"P{seed}-{k}" for k in subject],
            "visit": ["baseline", "week 4"] * patients,
            "arm": np.array(["drug, high", "placebo"])[subject // 2 % 2],
            "age": 40 + subject % 37,
            "class": np.array(["failure", "response"])[subject % 2],
        },
        pd.Index([f"S{seed}-{k}" for k in range(2 * patients)], name="sample"),
    )
    values = pd.DataFrame(rng.normal(size=(len(facts), 20)), facts.index).add_prefix("g")
    shows = (facts["visit"] == "week 4") & (facts["arm"] != "placebo")
    values["g3"] += 5 * (shows & (facts["class"] == "response"))
    return facts.join(values.round(3))


@pytest.fixture(scope="module")
def treated():
    return run_study(read_dataset(trial(), only=["visit=week 4", "arm=drug, high"]), QUICK)


@pytest.mark.parametrize(
    ("only", "query"),
    [
        (["Visit = Baseline"], "visit == 'baseline'"),
        (["arm!=placebo", "age>=60"], "arm != 'placebo' and age >= 60"),
        (["arm=placebo,drug, high", "age<50.5"], "age < 50.5"),
        (["age=40,41"], "age <= 41"),
    ],
)
def test_a_subset_is_what_a_smaller_file_would_give(only, query):
    asked = read_dataset(trial(), only=only)
    assert asked.samples == trial().query(query).index.tolist()
    np.testing.assert_array_equal(asked.values, read_dataset(trial().query(query)).values)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"only": ["visit=week 8"]}, "has no 'week 8'. It has 'baseline' and 'week 4'"),
        ({"only": ["stage=I"]}, "no column 'stage'"),
        ({"only": ["arm>2"]}, "holds no numbers"),
        ({"only": ["age>200"]}, "No sample is left where age is over 200"),
        ({"only": ["baseline"]}, "is no condition"),
        ({"drop": ["S99"]}, "no sample 'S99'"),
    ],
)
def test_a_subset_that_cannot_be_taken_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(trial(), **options)


def test_the_flow_counts_each_exclusion_and_the_model_file_names_no_sample():
    table = trial().astype({"age": object})
    table.loc["S0-0", "age"] = ""
    study = run_study(read_dataset(table, only=["age>=41"], drop=["S0-4", "S0-1"]), QUICK)
    assert dict(study.source.participants.flow) == {
        "In the files": 160,
        "whose age is not known": 1,
        "outside the subset where age is 41 or more": 5,
        "that were dropped by name": 1,
        "Analysed": 153,
    }
    with io.BytesIO(model_bytes(study)) as file:
        assert b"S0-4" not in ZipFile(file).read("study.json")


def test_a_validation_is_asked_the_same_unless_the_user_asks_anew(treated):
    assert treated.summary()["verdict"].startswith("In the samples where visit is week 4 and")
    same = treated.validate(read_dataset(trial(1)))
    other = treated.validate(read_dataset(trial(1), only=["arm=placebo"]))
    assert (same.samples, other.samples) == (40, 40)
    assert same.estimate > 0.9 > 0.7 > other.estimate
    checks = treated.predict(read_dataset(trial(1))).table["check"]
    assert (len(checks), checks.isin(["ok", "borderline"]).sum()) == (160, 40)


def test_the_same_subjects_at_another_visit_are_no_validation(treated):
    with pytest.raises(InputError, match="or on their subjects"):
        treated.validate(read_dataset(trial(), only=["visit=baseline"]))
    assert treated.validate(read_dataset(trial(), only=["arm=placebo"])).samples == 40


def test_pooled_visits_are_each_scored_and_the_scores_are_kept():
    study = run_study(read_dataset(trial(), only=["arm!=placebo"]), QUICK, size=1, by=["age"])
    found = {each["level"]: each for each in study.summary()["subgroups"]}
    assert found["baseline"]["estimate"] < 0.6 < 0.9 < found["week 4"]["estimate"]
    assert found["baseline"]["p_value"] < 0.01 < found["over 56"]["p_value"]
    assert load_study(io.BytesIO(study_bytes(study, False))).summary() == study.summary()


def test_a_validations_subgroups_are_scored_as_scikit_learn_would(treated):
    new = read_dataset(trial(2), only=["arm=placebo,drug, high"])
    validation = treated.validate(new, by=["arm"])
    table = treated.predict(new).table.join(trial(2), on="sample").query("visit == 'week 4'")
    for each in validation.summary()["subgroups"]:
        own = table[table["arm"] == each["level"]]
        assert each["estimate"] == pytest.approx(
            balanced_accuracy_score(own["class"], own["predicted"])
        )
    assert validation.summary()["subgroups"][0]["p_value"] < 0.01
    kept = load_study(io.BytesIO(study_bytes(treated.with_validation(validation), False)))
    assert kept.validations[0].summary() == validation.summary()
