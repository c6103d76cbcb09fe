"""Predict asks what it cannot know, and is green only for answers that can be trusted."""

import numpy as np
import pandas as pd

from efs import read_dataset, run_study
from efs.ui.shell.workspace import Result
from efs.ui.study.state import STUDY, current_study
from tests.ui.conftest import drop, finish, workspace_of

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


def test_both_units_of_time_are_asked_for(open_page):
    def followed(seed, factor):
        frame = patients(seed)
        usual = np.where(frame.pop("class") == "ill", 10, 60)
        times = np.random.default_rng(seed).exponential(usual) + 1
        return frame.assign(time=(factor * times).round(1), event=np.resize([1, 1, 1, 0], 60))

    page = given(opened(open_page, followed(0, 1), time="time"), "days.csv", followed(1, 30))
    finish(page.selectbox(key="predict.answer.time_unit").select("days").run())
    finish(page.selectbox(key="predict.answer.study_time_unit").select("months").run())
    assert page.selectbox(key="predict.time_unit").value == "days"
    finish(page.button(key="predict.add").click().run())
    assert current_study(workspace_of(page)).validations[0].design.outcome.unit == "months"
