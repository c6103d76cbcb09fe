"""Predict asks what it cannot know, and is green only for answers that can be trusted."""

import threading

import numpy as np
import pandas as pd
import pytest

from efs import read_dataset, run_study
from efs.study.scoring import signatures
from efs.ui.shell.workspace import Result
from efs.ui.study import state
from efs.ui.study.state import STUDY, current_study
from tests.ui.conftest import charts, drop, finish, workspace_of

QUICK = {"folds": 3, "repeats": 1, "methods": [], "size": 2, "model": "linear"}


def patients(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(8, 1, (60, 6))
    values[:30, :2] += 2
    facts = {"sample": [f"c{seed}-{i}" for i in range(60)], "class": np.repeat(["ill", "well"], 30)}
    return pd.DataFrame(facts).join(pd.DataFrame(values).add_prefix("G"))


def opened(open_page, frame, **reading):
    page = open_page("predict")
    study = run_study(read_dataset(frame, **reading), QUICK)
    workspace_of(page).results[STUDY] = Result(study, None, None)
    return page.run()


def given(page, name, frame):
    return finish(drop(page, (name, frame.to_csv(index=False).encode())))


@pytest.mark.slow
def test_a_reversed_table_is_asked_about_then_bridged_and_validated(open_page):
    def on_the_bench(seed):
        return patients(seed).iloc[:, :4].pipe(lambda f: f.assign(G0=3 - f["G0"], G1=3 - f["G1"]))

    page = given(opened(open_page, patients(0)), "bridge.csv", on_the_bench(1))
    assert not page.success and "No sample" in page.warning[0].value
    finish(page.checkbox(key="rescale").check().run())
    assert "runs backwards" in page.warning[0].value
    finish(page.selectbox(key="predict.answer.ct").select("yes").run())
    finish(page.button(key="predict.bridge").click().run())
    finish(given(page, "later.csv", on_the_bench(2)).button(key="predict.add").click().run())
    study = current_study(workspace_of(page))
    assert page.success and study.bridge and study.validations[0].estimate > 0.8


@pytest.mark.slow
def test_both_units_of_time_are_asked_for(open_page):
    def followed(seed, factor):
        frame = patients(seed)
        usual = np.where(frame.pop("class") == "ill", 10, 60)
        times = np.random.default_rng(seed).exponential(usual) + 1
        return frame.assign(time=(factor * times).round(1), event=np.resize([1, 1, 1, 0], 60))

    page = given(opened(open_page, followed(0, 1), time="time"), "days.csv", followed(1, 30))
    assert "Say which unit the times have" in page.warning[-1].value
    finish(page.selectbox(key="predict.answer.time_unit").select("days").run())
    finish(page.selectbox(key="predict.answer.study_time_unit").select("months").run())
    assert page.selectbox(key="predict.time_unit").value == "days"
    finish(page.button(key="predict.add").click().run())
    assert current_study(workspace_of(page)).validations[0].design.outcome.unit == "months"


def test_removing_a_table_brings_back_the_one_that_it_replaced(open_page):
    page = given(opened(open_page, patients(0)), "first.csv", patients(1))
    assert "second.csv" in given(page, "second.csv", patients(2)).success[0].value
    finish(page.button(key="predict.remove.2").click().run())
    assert "first.csv" in page.success[0].value


@pytest.mark.slow
def test_a_signature_is_scored_in_a_validation_and_saved_with_it(open_page, monkeypatch):
    monkeypatch.setattr(signatures, "RANDOM_LISTS", 3)
    page = given(opened(open_page, patients(0)), "cohort.csv", patients(1))
    finish(page.button(key="predict.add").click().run())
    page.text_area(key="signature.pasted").set_value("G0 up\nG5 down")
    finish(next(each for each in page.button if each.label == "Score it").click().run())
    finish(page.button(key="predict.add").click().run())
    (validation,) = current_study(workspace_of(page)).validations
    assert [each.features for each in validation.signatures] == [("G0", "G5")]
    finish(page.button(key="predict.signature.0").click().run())
    assert not any("Pasted list" in each.value for each in page.markdown)


def test_a_prevalence_that_is_typed_while_the_study_is_refitted_is_kept(open_page, monkeypatch):
    def resized_later(*arguments):
        assert is_typed.wait(60)
        return resized(*arguments)

    is_typed, resized = threading.Event(), state.resized
    monkeypatch.setattr(state, "resized", resized_later)
    page = open_page("predict", data := read_dataset(patients(0)))
    workspace = workspace_of(page)
    workspace.results[STUDY] = Result(study := run_study(data, QUICK), data, None)
    state.start_resizing(workspace, study, 1)
    state.change_test(workspace, study, prevalence=0.05)
    is_typed.set()
    study = current_study(workspace_of(finish(page)))
    assert (study.panel.size, study.prevalence) == (1, 0.05)


def test_a_withdrawn_panel_is_never_green_and_gets_no_calibration(open_page):
    def following_age(seed):
        rng = np.random.default_rng(seed)
        frame = patients(seed)
        frame.insert(2, "age", (np.repeat([68, 48], 30) + rng.normal(0, 8, 60)).round())
        frame[["G0", "G1"]] = frame[["age"]].to_numpy() / 8 + rng.normal(0, 0.5, (60, 2))
        return frame

    page = opened(open_page, following_age(0))
    assert "do not rely" in page.warning[0].value
    finish(drop(page, ("new.csv", following_age(1).to_csv(index=False).encode())))
    assert not page.success
    assert all(words in page.warning[0].value for words in ("the panel gave", "do not rely"))
    assert "new-roc" in charts(page) and "new-calibration" not in charts(page)
