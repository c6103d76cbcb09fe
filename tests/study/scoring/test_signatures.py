"""A published signature is scored on the panel's own tests, in a study and in a validation."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from efs import load_study, read_dataset, run_study
from efs.bundle import study_bytes
from efs.cli import main
from efs.data.signatures import Signature
from efs.report.render import render_report
from efs.study.scoring import signatures
from efs.study.scoring.signature_words import signature_in_words

QUICK = {"methods": [], "repeats": 1, "sizes": [2, 4], "model": "linear"}
N = 100
NAMES = ("P0", "P1", "P2", "P3", "GONE")
WEIGHTS = np.array([1, 1, -1, -1])
TRUE = Signature("true", NAMES, (1, 1, -1, -1, 1))
BACKWARDS = Signature("backwards", NAMES, (-1, -1, 1, 1, 1))
UNWEIGHTED = Signature("names", NAMES)
NOISE = Signature("noise", ("P20", "P21", "P22", "P23"))


@pytest.fixture(scope="module", autouse=True)
def few_lists():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(signatures, "RANDOM_LISTS", 10)
        yield


def table(seed, kind="classes"):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 40))
    hidden = X[:, :4] @ WEIGHTS + 0.5 * rng.normal(size=N)
    ids = pd.Index([f"c{seed}s{i}" for i in range(N)], name="sample")
    facts = {
        "classes": {"class": np.where(hidden > 0, "case", "control")},
        "value": {"level": 50 + hidden},
        "survival": {"time": rng.exponential(np.exp(-hidden / 2)), "event": rng.random(N) < 0.8},
    }[kind]
    return pd.DataFrame(25 + X, ids).add_prefix("P").assign(**facts)


def read(frame, **options):
    return read_dataset(io.BytesIO(frame.to_csv().encode()), **options)


@pytest.fixture(scope="module")
def study(few_lists):
    return run_study(read(table(0)), QUICK, signatures=[TRUE, BACKWARDS, UNWEIGHTED, NOISE])


def test_a_true_list_holds_and_a_list_of_noise_loses(study):
    true, backwards, names, noise = study.signatures
    sums = (table(0).iloc[:, :4] - 25) @ WEIGHTS
    right = ((sums > 0) == (table(0)["class"] == "case")).groupby(table(0)["class"]).mean().mean()
    assert true.own.estimate == pytest.approx(right, abs=0.04)
    assert names.own.estimate == pytest.approx(right, abs=0.06)
    assert backwards.own.estimate == pytest.approx(1 - right, abs=0.05)
    assert true.p_value > 0.05 > noise.p_value
    assert true.as_good == 0 < noise.as_good
    said = [signature_in_words(each, study.design) for each in study.signatures]
    assert "its own weights on 4 of its 5 markers" in said[0]
    assert said[0].endswith("Absent from these data: 'GONE'.")
    assert "taken to mean 'case'" in said[1]
    assert "worse than chance" in said[1]
    assert "does better" not in said[1]
    assert "the panel does better" in said[3]


@pytest.mark.slow
def test_the_scores_are_saved_and_reported(study):
    validation = study.validate(read(table(1)))
    assert [each.own.estimate > 0.8 for each in validation.signatures] == [1, 0, 1, 0]
    assert validation.signatures[0].panel.estimate == validation.estimate
    opened = load_study(io.BytesIO(study_bytes(study.with_validation(validation))))
    assert (opened.signatures, opened.settings) == (study.signatures, study.settings)
    assert opened.validations[0].signatures == validation.signatures
    assert opened.summary()["signatures"][0]["absent"] == ["GONE"]
    report = render_report(opened)
    for part in "Against published signatures", "validation-1-signatures", "Venet D":
        assert part in report


def test_fixed_weights_give_the_c_index_of_their_sum_in_a_validation():
    options = {"time": "time", "event": "event"}
    study = run_study(read(table(0, "survival"), **options), QUICK)
    assert "signatures" not in study.summary()
    cohort = table(1, "survival")
    lacking = Signature("lacking", ("GONE",))
    score, none = study.validate(read(cohort, **options), signatures=[TRUE, lacking]).signatures
    X = cohort.iloc[:, :4]
    risk = ((X - X.mean()) / X.std()).to_numpy() @ WEIGHTS
    time, event = cohort["time"].to_numpy(), cohort["event"].to_numpy()
    pairs = event[:, None] & (time[:, None] < time)
    assert score.own.estimate == pytest.approx((risk[:, None] > risk)[pairs].mean(), abs=1e-3)
    assert none.summary()["estimate"] is None


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_cohort_too_small_to_fit_a_list_still_validates_the_panel(count):
    options = {"time": "time", "event": "event"}
    study = run_study(read(table(0, "survival"), **options), QUICK)
    few_new = pd.concat([table(0, "survival"), table(1, "survival")[:count].assign(event=True)])
    validation = study.validate(read(few_new, **options), signatures=[UNWEIGHTED])
    assert len(validation.sample_names) == count
    assert ("too few subjects to fit it" in validation.sentence) == (count == 2)


def test_a_higher_ct_is_less_of_the_gene():
    cycles = table(0, "value")
    cycles.iloc[:, :40] = 50 - cycles.iloc[:, :40]
    dataset = read(cycles, value="level", ct="yes")
    assert run_study(dataset, QUICK, signatures=[TRUE]).signatures[0].own.estimate > 0.8


@pytest.mark.slow
def test_a_list_stands_beside_the_covariates_as_the_panel_does():
    frames = [table(seed).assign(age=np.arange(N) % 37 + 30) for seed in (0, 1)]
    study = run_study(read(frames[0], covariates=["age"]), QUICK, signatures=[TRUE, NOISE])
    for each in study, study.validate(read(frames[1])):
        true, noise = each.signatures
        assert true.own.estimate > 0.85 > 0.65 > noise.own.estimate
        assert "both with the covariates" in signature_in_words(true, each.design)


def test_a_class_that_a_cohort_lacks_is_no_handicap_to_the_panel():
    frames = [table(seed, "value") for seed in (0, 1)]
    for frame in frames:
        frame["class"] = pd.qcut(frame.pop("level"), 3, labels=["a", "b", "c"]).astype(str)
    study = run_study(read(frames[0]), QUICK, pinned=NAMES[:4], size=4)
    validation = study.validate(read(frames[1][frames[1]["class"] != "a"]), signatures=[TRUE])
    (score,) = validation.signatures
    assert score.panel.estimate > validation.estimate
    assert score.p_value > 0.05
    assert "the panel among this cohort's classes" in validation.sentence


def test_the_command_scores_a_list_and_makes_it_the_panel(tmp_path, capsys):
    data, names, settings = (tmp_path / name for name in ("a.csv", "old.txt", "settings.json"))
    table(0).to_csv(data)
    names.write_text("P0 up\nP30 down\nGONE up")
    settings.write_text(json.dumps(QUICK | {"signatures": ["old.txt"]}))
    main(["run", str(data), "--settings", str(settings), "--panel", str(names), "--json"])
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert sorted(found["panel"]) == ["P0", "P30"]
    assert [(each["name"], each["absent"]) for each in found["signatures"]] == [("old", ["GONE"])]
    assert "not in the panel: 'GONE'" in printed.err
