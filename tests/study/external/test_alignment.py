"""A call that is marked ok has passed every check, on the study's scale or across a bridge."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from efs import load_study, read_dataset, run_study
from efs.bundle import load_study_or_model, model_bytes, study_bytes
from efs.cli import main
from efs.data.facts.sites import proper_names
from efs.data.options import NeedsChoice, ReadOptions
from efs.errors import InputError
from efs.report.call import explain_call
from efs.report.render import render_call
from efs.study.external.alignment import Choices
from efs.study.external.contributions import contributions
from efs.study.external.prediction import predict
from efs.study.external.reading import read_for

QUICK = {"folds": 3, "repeats": 1, "methods": [], "size": 4, "model": "linear"}
MARKERS = ["G0", "G1", "G2", "G3"]
OFFSETS = {"Leeds": 1.5, "York": -1.5, "Hull": 0}


def patients(seed, n=120, share=0.25, prefix=None):
    """Two markers rise in the cases and two fall, and all four share some of their noise."""
    rng = np.random.default_rng(seed)
    is_case = np.arange(n) < round(n * share)
    values = rng.normal(8, 1, (n, 10))
    values[:, :4] += np.outer(1.6 * is_case + rng.normal(0, 0.6, n), [1, 1, -1, -1])
    facts = {
        "sample": [f"{prefix or f'c{seed}-'}{i}" for i in range(n)],
        "class": np.where(is_case, "case", "control"),
    }
    return pd.DataFrame(facts).join(pd.DataFrame(values).add_prefix("G").round(3))


def on_the_bench(frame, sign=-1):
    """Give the markers alone on another scale, which runs the other way as ΔCt does."""
    return frame[["sample", "class"]].join(sign * 0.8 * frame[MARKERS] + 3)


def as_cycles(frame):
    genes = np.random.default_rng(0).normal(18, 0.1, (len(frame), 2))
    return (
        frame[["sample", "class"]]
        .join(35 - frame[MARKERS])
        .assign(ACTB=genes[:, 0], GAPDH=genes[:, 1])
    )


def file_of(frame):
    return io.BytesIO(frame.to_csv(index=False).encode())


def new(study, frame, known=True, **options):
    frame = frame if known else frame.drop(columns="class")
    return read_for(study.source, {"data": file_of(frame)}, ReadOptions(**options))


def answers(study, frame, **choices):
    return study.predict(new(study, frame, known=False), **choices).table


def reopened(study):
    return load_study(io.BytesIO(study_bytes(study, for_people=False)))


@pytest.fixture(scope="module")
def study():
    return reopened(run_study(read_dataset(file_of(patients(0))), QUICK, pinned=MARKERS))


@pytest.mark.slow
def test_probabilities_are_for_the_studys_share_and_a_validation_scores_them(study):
    assert answers(study, patients(1, 2000))["case"].mean() == pytest.approx(0.25, abs=0.03)
    rare = patients(2, 1000, share=0.05)
    table = answers(study, rare)
    validation = study.validate(new(study, rare))
    found = validation.summary()["calibration"]
    brier = ((table["case"] - (rare["class"] == "case")) ** 2).mean()
    assert found["brier"] == pytest.approx(brier, abs=1e-4)
    assert found["intercept"] == pytest.approx(logit(0.05) - logit(0.25), abs=0.5)
    threshold = study.summary()["probabilities"]["threshold"]
    assert (table["predicted"] == "case").equals(table["case"] > threshold)
    later = study.with_validation(validation).with_diagnosis(prevalence=0.6)
    assert reopened(later).validations[0].summary() == validation.summary()
    flipped = later.with_diagnosis(positive="control").validations[0]
    assert flipped.forecasts.brier == pytest.approx(brier, abs=1e-4)


@pytest.mark.slow
def test_probabilities_of_three_classes_are_for_the_studys_shares():
    def cohort(seed, n):
        frame = patients(seed, n, share=0.3)
        frame.loc[: n // 10 - 1, "class"] = "rare"
        frame.loc[: n // 10 - 1, "G0"] += 1
        return frame

    study = reopened(run_study(read_dataset(file_of(cohort(0, 200))), QUICK, pinned=MARKERS))
    later = new(study, cohort(1, 2000))
    chances = study.predict(later).table[["rare", "case", "control"]]
    assert chances.mean().tolist() == pytest.approx([0.1, 0.2, 0.7], abs=0.03)
    model = load_study_or_model(io.BytesIO(model_bytes(study)))
    np.testing.assert_allclose(predict(model, later, Choices(), None).table[[*chances]], chances)
    saved = reopened(study.with_validation(study.validate(later))).validations[0]
    assert saved.probabilities.mean(axis=0) == pytest.approx(
        chances[study.classes].mean(), abs=0.01
    )


def test_a_model_file_gives_the_studys_probabilities_and_checks(study):
    model = load_study_or_model(io.BytesIO(model_bytes(study)))
    for shift in (0, 2):
        batch = patients(1, 40)
        batch[MARKERS] += shift
        found = predict(model, new(study, batch, known=False), Choices(), None)
        pd.testing.assert_frame_equal(found.table, answers(study, batch), atol=1e-5)


def test_ordinary_samples_are_called_and_only_the_closest_calls_are_borderline(study):
    cohort = patients(1, 2000)
    table = answers(study, cohort)
    assert table["check"].isin(["ok", "borderline"]).mean() > 0.99
    is_right = (table["predicted"] == cohort["class"]).groupby(table["check"]).mean()
    assert is_right["borderline"] < 0.75 < is_right["ok"]
    assert 0.02 < (table["check"] == "borderline").mean() < 0.2


@pytest.mark.parametrize("n", [3, 9, 200])
def test_any_mix_of_outcomes_is_ok_but_a_shifted_batch_is_not(study, n):
    for share in (0, 0.5, 1):
        assert (answers(study, patients(3, n, share))["check"] == "ok").any()
    batch = patients(3, n, 0)
    batch[MARKERS] += 1.8  # each marker alone stays near one of the classes
    table = answers(study, batch)
    assert (table["predicted"] != "").mean() > 0.9 and not (table["check"] == "ok").any()


@pytest.mark.parametrize("factor", [3, 1 / 3])
def test_threefold_spreads_get_no_call_until_they_are_rescaled(study, factor):
    batch = patients(4, 60)
    batch[MARKERS] = (batch[MARKERS] - batch[MARKERS].mean()) * factor + batch[MARKERS].mean()
    assert (answers(study, batch)["predicted"] == "").all()
    assert (answers(study, batch, rescale=True)["predicted"] == batch["class"]).mean() > 0.8


def test_a_sample_has_the_same_answer_alone_and_none_without_most_markers(study):
    batch = patients(5, 30).astype(object)
    batch.loc[0, "G0"] = ""
    batch.loc[1, "G1"] = ">ULOQ"
    batch.loc[2, "G2"] = "<LOD"
    batch.loc[3, MARKERS[:3]] = ""
    batch.loc[4, "G1"] = 15
    together = answers(study, batch)
    assert together["check"][3] == "no call: most markers are missing"
    alone = pd.concat([answers(study, batch[row : row + 1]) for row in range(4)], ignore_index=True)
    pd.testing.assert_frame_equal(alone.iloc[:, :4], together.iloc[:4, :4], atol=1e-5)


def test_a_bridge_that_runs_backwards_is_refused_and_an_unclear_one_is_asked_about(study):
    bench, later = on_the_bench(patients(6, 40)), on_the_bench(patients(7, 200))
    with pytest.raises(NeedsChoice, match=r"runs backwards.*--ct"):
        study.bridged(new(study, bench))
    with pytest.raises(InputError, match="runs backwards"):
        study.bridged(new(study, bench, ct="no"))
    with pytest.raises(NeedsChoice, match="Nothing shows which way"):
        study.bridged(new(study, bench, known=False))
    with pytest.raises(NeedsChoice, match="Nothing shows which way"):
        answers(study, bench, rescale=True)
    at_home = answers(study, patients(7, 200))["predicted"]
    shuffled = bench.assign(**{"class": np.resize(["case", "control"], 40)})
    with pytest.raises(NeedsChoice, match="shows nothing"):
        study.bridged(new(study, shuffled))
    insisted = reopened(study.bridged(new(study, shuffled, ct="yes")))
    assert any("shows nothing" in text and not text.is_note for text in insisted.predictor.warnings)
    assert not answers(insisted, later)["check"].isin(["ok", "borderline"]).any()
    for bridging in new(study, bench, ct="yes"), new(study, bench, known=False, ct="yes"):
        table = answers(study.bridged(bridging), later)
        assert (table["predicted"] == at_home).mean() > 0.9 and table["check"].eq("ok").mean() > 0.5
    assert study.bridged(new(study, on_the_bench(patients(6, 40), sign=1))).bridge


def test_a_table_whose_markers_are_all_opposed_is_asked_about_though_its_score_is_not():
    """A marker that rises with the outcome can have a negative weight beside a covariate."""

    def cohort(seed, n):
        frame = patients(seed, n, share=0.5)
        noise = np.random.default_rng(seed).normal(size=n)
        bmi = 27 + 3 * (frame["class"] == "case") + 2 * noise
        return frame.assign(bmi=bmi, G0=(bmi + noise + 0.1 * frame["G9"]) / 3)

    data = read_dataset(file_of(cohort(0, 120)), covariates=["bmi"])
    study = run_study(data, QUICK | {"size": 1}, pinned=["G0"])
    bench = cohort(6, 60)[["sample", "class", "bmi", "G0"]].assign(G0=lambda frame: -frame["G0"])
    with pytest.raises(NeedsChoice, match=r"runs backwards.*--ct"):
        study.bridged(new(study, bench))


def test_a_pair_beside_a_covariate_shows_in_a_bridge():
    def cohort(seed, n):
        rng = np.random.default_rng(seed)
        frame = patients(seed, n, share=0.5)
        is_case = frame["class"] == "case"
        side = rng.choice([-1, 1], n)
        frame[MARKERS] = rng.normal(8, 0.4, (n, 4))
        frame[["G0", "G1"]] += np.column_stack([side, np.where(is_case, side, -side)])
        return frame.assign(bmi=rng.normal(27 + is_case, 3))

    data = read_dataset(file_of(cohort(0, 120)), covariates=["bmi"])
    study = run_study(data, QUICK | {"size": 2, "model": "network"})
    bench = cohort(6, 60)[["sample", "class", "bmi", "G0", "G1"]]
    assert not study.bridged(new(study, bench, ct="no")).bridge.warnings


@pytest.mark.parametrize("known", [True, False])
def test_a_mistyped_cell_of_the_study_does_not_stretch_a_bridge(known):
    frame = patients(0)
    frame.loc[5, "G2"] *= 20
    study = run_study(read_dataset(file_of(frame), prepare="none"), QUICK, pinned=MARKERS)
    bridged = study.bridged(new(study, on_the_bench(patients(6, 200)), known, ct="yes"))
    assert np.abs(bridged.bridge.slope) == pytest.approx(1 / 0.8, rel=0.25)
    assert answers(bridged, on_the_bench(patients(7)))["check"].eq("ok").mean() > 0.7


@pytest.mark.parametrize("drop_absent", [False, True])
def test_an_opposed_marker_is_not_left_out_while_the_tables_direction_is_a_guess(
    study, drop_absent
):
    bench = on_the_bench(patients(6, 60), sign=1).assign(G2=lambda frame: -frame["G2"])
    with pytest.raises(NeedsChoice, match=r"'G2' run the other way.*higher value means less"):
        study.bridged(new(study, bench), drop_absent=drop_absent)
    assert study.bridged(new(study, bench, ct="no"), drop_absent=True).predictor.size == 3


@pytest.mark.parametrize("known", [True, False])
def test_one_reversed_marker_is_named_and_can_be_kept_or_left_out(study, known):
    bench = as_cycles(patients(6, 60))
    bench["G2"] = 55 - bench["G2"]
    with pytest.raises(NeedsChoice, match="values of 'G2' run the other way"):
        study.bridged(new(study, bench, known))
    assert study.bridged(new(study, bench, known), drop_absent=True).predictor.size == 3
    assert study.bridged(new(study, bench, known, restore=("G2",))).predictor.size == 4


def test_a_marker_that_had_no_direction_in_the_study_cannot_run_the_other_way():
    frame = patients(0)
    frame["G9"] += 0.2 * (frame["class"] == "case") - frame.groupby("class")["G9"].transform("mean")
    study = run_study(read_dataset(file_of(frame)), QUICK | {"size": 5}, pinned=["G9"])
    later = patients(6, 60)
    bench = as_cycles(later).assign(G9=35 - later["G9"] + 1.5 * (later["class"] == "case"))
    assert study.bridged(new(study, bench)).predictor.size == 5


@pytest.mark.parametrize("cell", [0, 234.4])
@pytest.mark.parametrize("n", [12, 40])
def test_one_wild_ct_changes_neither_the_reading_nor_the_scale(study, cell, n):
    bench, later = as_cycles(patients(6, n)), as_cycles(patients(7, 100))
    spoilt = bench.copy()
    spoilt.loc[5, "G0"] = cell
    found, expected = (
        answers(study.bridged(new(study, each, known=False)), later)
        for each in (spoilt, bench.drop(index=5))
    )
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)


@pytest.mark.parametrize("known", [True, False])
def test_a_reference_gene_that_moves_with_the_outcome_does_not_normalise(study, known):
    def bench(moves_by):
        frame = as_cycles(patients(6, 60))
        noise = np.random.default_rng(1).normal(0, 0.1, 60)
        return frame.assign(PGK1=20 + noise - moves_by * (frame["class"] == "case"))

    def references(frame):
        found = study.predict(new(study, frame, known), rescale=True).alignment
        return {found.dataset.features[column] for column in found.references}

    assert references(bench(0)) == {"ACTB", "GAPDH", "PGK1"}
    assert references(bench(2)) == {"ACTB", "GAPDH"}
    with pytest.raises(NeedsChoice, match=r"'ACTB' and 'PGK1' disagree"):
        references(bench(2).drop(columns="GAPDH"))


def test_a_reference_gene_that_the_study_passed_over_does_not_normalise():
    data = read_dataset(file_of(as_cycles(patients(0))), reference=["ACTB"])
    study = run_study(data, QUICK, pinned=MARKERS)
    found = study.predict(new(study, as_cycles(patients(6, 60))), rescale=True).alignment
    assert [found.dataset.features[column] for column in found.references] == ["ACTB"]


def test_a_call_across_a_bridge_opens_on_its_answer_and_shows_a_high_ct_as_little(study):
    bench = as_cycles(patients(6, 40))
    bench.loc[5, "G0"] = 0
    bridged = study.bridged(new(study, bench))
    patient = as_cycles(patients(7, 1)).assign(G0="Undetermined", G2=24.5)
    found = bridged.predict(new(bridged, patient, known=False))
    levels = contributions(found).levels.iloc[0]
    assert levels["G0"] < -1.5 and levels["G2"] > 1.5
    call = explain_call(found, bridged, 0)
    assert call.answer.startswith("'c7-0' is called") and "c6-5" not in render_call(call)
    assert all(each in call.measured for each in ("G0 = not detected", "G2 = 24.5", "ACTB = 18"))


def test_one_bad_sample_spoils_neither_a_rescaling_nor_the_others_checks(study):
    cohort = patients(8, 40)
    cohort.loc[20, MARKERS] *= 1000
    for rescale in (False, True):
        found = answers(study, cohort, rescale=rescale)
        assert found["check"][20].startswith("no call")
        expected = answers(study, cohort.drop(index=20), rescale=rescale)
        pd.testing.assert_frame_equal(found.drop(index=20).reset_index(drop=True), expected)


def test_the_studys_samples_on_another_platform_are_no_validation_but_namesakes_are(study):
    again = as_cycles(patients(0))[::4]
    again[MARKERS] += np.random.default_rng(0).normal(0, 0.7, (30, 4))
    with pytest.raises(InputError, match="trained on"):
        study.validate(new(study, again), rescale=True)
    for seed in range(1, 6):
        strangers = as_cycles(patients(seed, prefix="c0-"))
        assert study.validate(new(study, strangers), rescale=True).samples == 120


@pytest.mark.parametrize(
    ("names", "proper"),
    [
        ("Leeds|St James's|Site A", "Leeds|St James's"),
        ("1|2|batch 3|B4|2021-03-01", ""),
        ("batch one|Batch II|plate_B|siteC|old|Monday", ""),
        ("Olink A|Olink B", ""),
    ],
)
def test_only_a_proper_name_means_the_same_site(names, proper):
    assert "|".join(proper_names(np.array(names.split("|")))) == proper


@pytest.mark.parametrize("names", [list(OFFSETS), ["batch 1", "batch 2", "batch 3"]])
def test_a_named_site_gets_its_offset_and_a_numbered_one_is_offered_it(names):
    def cohort(seed):
        frame = patients(seed).assign(site=np.resize(names, 120))
        frame["G0"] += np.resize([*OFFSETS.values()], 120)
        return frame

    study = reopened(run_study(read_dataset(file_of(cohort(0))), QUICK, pinned=MARKERS))
    found = study.predict(new(study, cohort(1)))
    is_named = names[0] == "Leeds"
    assert found.table.equals(answers(study, cohort(1), same_sites=True)) == is_named
    [note] = found.warnings
    assert "got its offset" in note if is_named else note.option == "same_sites"


def followed(seed, heading, factor=1):
    rng = np.random.default_rng(seed)
    frame = patients(seed, 80)
    times = factor * rng.exponential(np.where(frame.pop("class") == "case", 10, 40)).round(1) + 1
    return frame.assign(**{heading: times, "event": 1 * (rng.random(80) < 0.8)})


def test_times_that_differ_threefold_are_asked_about_and_others_are_stated():
    study = run_study(read_dataset(file_of(followed(0, "time")), time="time"), QUICK)
    same = study.validate(new(study, followed(1, "time")))
    assert "taken to be in the same unit" in " ".join(same.warnings)
    days = followed(1, "time", 30.4375)
    with pytest.raises(NeedsChoice, match="with --time-unit"):
        study.validate(new(study, days))
    with pytest.raises(NeedsChoice, match="with --study-time-unit"):
        study.validate(new(study, days, time_unit="days"))
    found = study.validate(new(study, days, time_unit="days", study_time_unit="months"))
    assert found.design.outcome.times == pytest.approx(same.design.outcome.times, abs=1)


def test_a_message_offers_only_what_its_command_can_do(study, tmp_path, capsys, monkeypatch):
    def said(*words, frame):
        frame.to_csv("new.csv", index=False)
        main([*words, "new.csv"])
        return capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.zip").write_bytes(study_bytes(study, for_people=False))
    (tmp_path / "model.zip").write_bytes(model_bytes(study))
    few = on_the_bench(patients(1, 6))
    assert "--" not in said("bridge", "study.zip", "--out", "b.zip", frame=few)
    assert "rescale" not in said("predict", "study.zip", frame=few)
    assert "--rescale" in said("predict", "study.zip", frame=on_the_bench(patients(1, 12)))
    lacking = patients(1).drop(columns="G0")
    assert "--drop-absent" in said("predict", "study.zip", frame=lacking)
    assert "--drop-absent" not in said("predict", "model.zip", frame=lacking)


def test_a_mistyped_cell_in_the_study_spoils_neither_its_checks_nor_a_rescaling():
    frame = patients(0)
    frame.loc[5, "G0"] *= 10
    frame.loc[9, "G2"] *= 10
    study = run_study(read_dataset(file_of(frame)), QUICK, pinned=MARKERS)
    later = patients(1, n=400)
    plain = answers(study, later)
    assert plain["check"].isin(["ok", "borderline"]).mean() > 0.98
    bench = new(study, on_the_bench(later, sign=1), known=False, ct="no")
    rescaled = study.predict(bench, rescale=True).table
    assert (rescaled["case"] - plain["case"]).abs().mean() < 0.04
