"""A fact means the same in training, in a new cohort, in a tidy table and in every view."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from efs.bundle import load_study, save_study
from efs.cli import main
from efs.data.audit import audit
from efs.data.export import to_csv
from efs.data.load import read_dataset
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.tidy import tidy_frame
from efs.errors import InputError
from efs.explore.statistics import feature_statistics
from efs.study.external.reading import read_for
from efs.study.fitting.cohort import Cohort
from efs.study.run import run_study
from efs.study.views.tables import panel_table
from tests.data.files import upload

QUICK = {"folds": 3, "repeats": 1, "methods": []}
FEW = settings(max_examples=15, deadline=None)


def patients(seed, n=60):
    """The first two features carry the outcome."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n)
    values = rng.normal(8, 1, (n, 30))
    values[:, :2] += 2 * risk[:, None]
    times, ends = rng.exponential(600 * np.exp(-1.5 * risk)), rng.exponential(1500, n)
    facts = {
        "sample": [f"s{seed}-{i}" for i in range(n)],
        "sex": rng.choice(["f", "m"], n),
        "os_days": np.ceil(np.minimum(times, ends)),
        "os_status": (times <= ends).astype(int),
        "ill": np.where(risk > 0, "case", "control"),
    }
    return pd.concat([pd.DataFrame(facts), pd.DataFrame(values).add_prefix("G")], axis=1)


def file_of(frame):
    return upload(frame.to_csv(index=False))


def validated(study, frame, **options):
    return study.validate(read_for(study.source, {"data": file_of(frame)}, ReadOptions(**options)))


@pytest.fixture(scope="module")
def survival():
    return run_study(read_dataset(file_of(patients(0)), time="os_days", covariates=["sex"]), QUICK)


CODES = [(1, 0), (2, 1), (1, 2), ("Dead", "Alive"), ("yes", "no"), ("tot", "lebt"), ("D", "C")]


@pytest.mark.slow
@FEW
@given(some.sampled_from(CODES), some.sampled_from(["os_status", "vital_status"]), some.booleans())
def test_a_cohort_scores_the_same_however_its_outcome_is_coded(survival, codes, heading, joined):
    cohort = patients(1)
    expected = validated(survival, cohort).estimate
    died = cohort.pop("os_status") == 1
    cohort.insert(1, heading, np.where(died, *codes))
    if joined:
        days = cohort.pop("os_days")
        cohort.insert(1, "days_to_death", days.where(died))
        cohort.insert(1, "weeks_to_last_follow_up", days.mask(died) / 7)
    try:
        found = validated(survival, cohort)
    except NeedsChoice as question:
        assert question.option == "event_code" and codes[0] not in ("Dead", "yes", "tot")
        found = validated(survival, cohort, event_code=str(codes[0]))
    assert (found.samples, found.estimate) == (60, pytest.approx(expected, abs=1e-3))


def test_a_covariates_unseen_codes_are_asked_about(survival):
    cohort = patients(1)
    expected = validated(survival, cohort).estimate
    cohort["sex"] = cohort["sex"].map({"f": "mujer", "m": "hombre"})
    with pytest.raises(NeedsChoice, match="'sex' has 'hombre' and 'mujer'") as caught:
        validated(survival, cohort)
    answer = caught.value.answered(ReadOptions(), "hombre is m, mujer is f")
    assert validated(survival, cohort, recode=answer.recode).estimate == expected


@pytest.fixture(scope="module", params=[1, 4])
def classes(request):
    return run_study(read_dataset(file_of(patients(0)), label="ill"), QUICK, size=request.param)


@pytest.mark.slow
@FEW
@given(some.integers(1, 6), some.booleans(), some.integers(20, 60), some.booleans())
def test_training_samples_are_no_validation(classes, decimals, renamed, count, among_others):
    cohort = patients(0).round(decimals).iloc[:count]
    if renamed:
        cohort["sample"] = "again " + cohort["sample"]
    if among_others:
        assert validated(classes, pd.concat([cohort, patients(1)])).samples == 60
    else:
        with pytest.raises(InputError, match="trained on these samples"):
            validated(classes, cohort)


def test_training_samples_on_another_scale_are_no_validation(classes):
    cohort = patients(0).assign(sample=range(100, 160))
    cohort.iloc[:, 5:] = 2 ** cohort.iloc[:, 5:]
    with pytest.raises(InputError, match="trained on these samples"):
        classes.validate(read_dataset(file_of(cohort), label="ill"), rescale=True)


@pytest.mark.slow
@FEW
@given(some.integers(1, 10**6))
def test_strangers_with_the_same_names_are_all_scored(classes, seed):
    assert validated(classes, patients(seed).assign(sample=patients(0)["sample"])).samples == 60


@pytest.mark.parametrize("ct", ["yes", "no"])
def test_panel_and_explore_agree_on_a_markers_direction(ct):
    dataset = read_dataset(file_of(patients(0)), label="ill", ct=ct)
    study = run_study(dataset, QUICK, size=2)
    explored = feature_statistics(dataset, Cohort.of(dataset, audit(dataset))).table
    more_in = "control" if ct == "yes" else "case"
    assert panel_table(study)["higher_in"].tolist() == [more_in] * 2
    assert explored["higher_in"][:2].tolist() == [more_in] * 2


def maxquant(seed):
    """P0 is seen in the cases only, and a zero is not detected."""
    rng = np.random.default_rng(seed)
    values = rng.lognormal(20, 0.5, (60, 40)).round()
    values[0, 20:] = 0
    names = [f"s{seed}-{i}" for i in range(40)]
    table = pd.DataFrame(values, [f"P{j}" for j in range(60)], names)
    sheet = pd.DataFrame({"sample": names, "class": np.repeat(["case", "control"], 20)})
    export = table.add_prefix("LFQ intensity ").rename_axis("Protein IDs").to_csv(sep="\t")
    return (
        upload(export),
        file_of(sheet),
        pd.concat([sheet, table.T.reset_index(drop=True)], axis=1),
    )


def test_a_zero_means_in_new_samples_what_it_meant_in_the_study():
    save_study(run_study(read_dataset(*maxquant(0)[:2]), QUICK, size=1), file := io.BytesIO())
    study = load_study(file)
    plain = maxquant(1)[2]
    for cohort in plain, plain.replace(0, np.nan), plain[["sample", "class", "P0"]]:
        assert validated(study, cohort).estimate == 1


def test_a_marker_whose_column_is_empty_is_absent(classes):
    cohort = patients(1).assign(**{classes.panel_names[0]: np.nan})
    with pytest.raises(InputError, match="lacks usable values of 1 of"):
        validated(classes, cohort)


def test_a_value_beyond_the_range_is_never_the_mean(classes):
    marker = classes.panel_names[0]
    cohort = (
        patients(1).iloc[[0, 0, 0]].assign(sample=list("abc"), **{marker: ["<LOD", "8", ">ULOQ"]})
    )
    new = read_for(classes.source, {"data": file_of(cohort)}, ReadOptions())
    assert np.all(np.diff(classes.predict(new).table["case"]) > 0)


def with_design(frame):
    return frame.assign(Zentrum=np.resize(list("xyz"), 60), donor=np.arange(60) // 2)


SOURCES = {
    "survival": lambda: (
        [file_of(with_design(patients(0)))],
        {"time": "os_days", "site": "Zentrum", "covariates": ["sex"]},
    ),
    "cycles": lambda: (
        [file_of(patients(0))],
        {"label": "ill", "ct": "yes", "normalise": "median"},
    ),
    "maxquant": lambda: (maxquant(0)[:2], {}),
}


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("name", SOURCES)
def test_the_tidy_table_gives_the_same_study(name):
    files, reading = SOURCES[name]()
    source = read_dataset(*files, **reading)
    tidy = read_dataset(
        upload(to_csv(tidy_frame(source))), covariates=reading.get("covariates", [])
    )
    one, other = (run_study(dataset, QUICK) for dataset in (source, tidy))
    assert tidy.checksum == source.checksum
    assert (one.panel_names, one.evaluation.interval) == (
        other.panel_names,
        other.evaluation.interval,
    )
    assert panel_table(one).equals(panel_table(other))


def test_no_command_overwrites_its_input(tmp_path, capsys):
    data, link = tmp_path / "data.csv", tmp_path / "link.csv"
    data.write_bytes(content := patients(0).to_csv(index=False).encode())
    link.hardlink_to(data)
    for command, option in ("inspect", "--tidy"), ("run", "--out"):
        assert main([command, str(data), "--label", "ill", option, str(link)]) == 2
        assert "one of the inputs" in capsys.readouterr().err
    assert data.read_bytes() == content
