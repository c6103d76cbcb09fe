"""Compare, Panel and Predict."""

import io
import json
import threading
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, designed, shifted_classes
from efs import load_study
from efs.data.synthetic import xor1_dataset
from efs.runtime.cancel import check_cancelled
from efs.runtime.parallel import Workers
from efs.study import cache
from efs.study.run import run_study
from efs.study.views.tables import accuracy_table
from efs.study.views.verdict import headline
from efs.ui.shell import environment
from efs.ui.study import state as study_state
from efs.ui.study.choices import StudyChoices, table_choices, wanted_settings
from efs.ui.widgets.text import escape
from tests.studies import (
    FORMULA,
    MARKUP,
    QUICK,
    as_csv,
    awkward_data,
    awkward_study,
    noise_data,
    noise_study,
    zipped,
)
from tests.ui.conftest import charts, finish, go_to, open_tab, workspace_of
from tests.ui.steps import quickly, run, study_of, upload, with_study, words


def open_steering(page):
    page.session_state["panel.steering"] = True
    return page.run()


def test_compare_runs_the_study_that_panel_shows(open_page):
    page = quickly(open_page("compare", awkward_data()))
    assert not charts(page) and "Press Compare" in words(page)
    page.checkbox(key="study.method.svm-rfe").uncheck().run()
    page.checkbox(key="study.method.elastic-net").check().run()
    expected = run_study(awkward_data(), QUICK, methods=["efs-paper", "fisher", "elastic-net"])
    pd.testing.assert_frame_equal(run(page).dataframe[0].value, accuracy_table(expected))
    curves = charts(page)["curves"]["data"]
    assert sum("fill" in trace for trace in curves) == 4
    assert {"Elastic net", "MLPs, all features"} < {trace.get("name") for trace in curves}
    assert escape(headline(expected)) in page.success[0].value
    assert not page.warning

    page.radio(key="splits").set_value("random").run()
    assert "other settings" in page.warning[0].value
    assert escape(headline(expected)) in go_to(page, "panel").success[0].value
    workspace_of(page).load(noise_data())
    assert "not the data now loaded" in words(page.run())


@pytest.mark.slow
def test_the_papers_method_gets_trains_values_but_never_its_tuning(open_page):
    page = open_page("compare", noise_data())
    workspace = workspace_of(page)
    assert "own split" not in str(page.radio(key="splits").options)
    workspace.network = replace(workspace.network, lambda1=0.2, max_iter=50)
    assert wanted_settings(workspace).network == workspace.network
    go_to(page, "train").toggle(key="train.tune").set_value(True).run()
    assert "λ1 = 0.2," in words(go_to(page, "compare"))
    page.toggle(key="tune").set_value(True).run()
    network = wanted_settings(workspace).network
    assert (network.lambda1, network.hidden_units, network.max_iter) == (None, None, 50)


@pytest.fixture
def gate(monkeypatch):
    """Lets a study's fits through one by one: `gate(n)` returns once n more have arrived."""
    permits, arrivals, run_all = threading.Semaphore(0), threading.Semaphore(0), cache.run_all
    noise_study()  # made before the gate is shut

    def one_by_one(fits, cohort, arrived, workers):
        gate.scheduler = workers.scheduler
        for number, fit in enumerate(fits):
            while not permits.acquire(timeout=0.01):
                check_cancelled()
            run_all([fit], cohort, lambda _, result, n=number: arrived(n, result), Workers())
            arrivals.release()

    def gate(count):
        permits.release(count)
        assert all(arrivals.acquire(timeout=60) for _ in range(count))

    gate.open = lambda: permits.release(1000)
    monkeypatch.setattr(cache, "run_all", one_by_one)
    return gate


@pytest.mark.slow
def test_the_answer_comes_in_stages_and_cancel_keeps_them_and_the_earlier_study(
    open_page, gate, monkeypatch
):
    monkeypatch.setattr(environment, "SCHEDULER", "the user's cluster")
    page = with_study(open_page("panel", shifted_classes([25, 25], 30, 2)), noise_study())
    workspace, earlier = workspace_of(page), study_of(page)
    choices, table_choices(workspace).repeats = workspace.state(StudyChoices), 2
    choices.methods, choices.folds, choices.sizes = ["fisher"], 2, [4]

    page.button(key="study.run").click().run()
    gate(1)
    assert "Not tested yet" in words(page.run()) and gate.scheduler == "the user's cluster"
    assert {*page.dataframe[0].value["feature"][:3]} == {"g0", "g1", "g2"}
    gate(1 + 2)
    assert "Provisional, after 1 of 2 rounds" in words(page.run()) and not page.success
    gate(1)
    assert "curves" in charts(go_to(page, "compare"))
    page.button(key="cancel.study").click().run()
    assert "Provisional" in words(finish(page)) and study_of(page).settings.repeats == 1
    assert page.button(key="study.run").label == "Finish the study"

    page.button(key="study.back").click().run()
    assert study_of(page) is earlier
    page.button(key="study.run").click().run()
    gate(1 + 4)  # the study ends with these, as no finished fit is done again
    assert "Provisional" not in words(finish(page))
    assert study_of(page).comparison.methods == ["efs", "fisher"]


def stopped_after_one_round(page, gate):
    workspace = workspace_of(page)
    choices, table_choices(workspace).repeats = workspace.state(StudyChoices), 2
    choices.methods, choices.folds, choices.sizes = ["fisher"], 2, [4]
    page.button(key="study.run").click().run()
    gate(2 + 2)
    return finish(page.run().button(key="cancel.study").click().run())


def test_after_cancel_a_new_site_is_not_yet_estimated(open_page, gate):
    data = designed("classes", 0, 1.5, sites=4, n_features=20)
    page = stopped_after_one_round(open_page("panel", data), gate)
    for said in words(page), load_study(io.BytesIO(zipped(study_of(page)))).sentence:
        assert "not yet estimated" in said and "too few" not in said


@pytest.mark.slow
def test_a_stopped_study_says_so_wherever_it_goes_and_can_be_finished(open_page, gate):
    data = shifted_classes([25, 25], 30, 2)
    page = stopped_after_one_round(open_page("panel", data), gate)
    assert "Provisional" in words(go_to(page, "predict"))
    saved = zipped(study_of(page))
    assert b"Provisional, after 1 of 2" in ZipFile(io.BytesIO(saved)).read("report.html")

    other = upload(open_page("panel", data), "Saved study", "study.zip", saved)
    wanted = wanted_settings(workspace_of(other))
    assert "Provisional" in words(other) and wanted.repeats > 1 and "fisher" in wanted.methods
    assert other.button(key="study.run").label == "Finish the study"
    assert "other settings" not in words(other)
    other.button(key="study.run").click().run()
    gate(1)
    assert "Provisional, after 1 of 3" in words(other.run()) and "Not tested" not in words(other)
    gate.open()
    assert "Provisional" not in words(finish(other)) and study_of(other).settings == wanted


@pytest.mark.slow
@pytest.mark.parametrize("name", ["panel", "compare"])
def test_a_running_study_is_not_taken_for_one_of_data_loaded_since(open_page, gate, name):
    page = open_page(name, data := shifted_classes([25, 25], 30, 2))
    page.button(key="study.run").click().run()
    gate(1)
    assert "not the data now loaded" not in words(page.run())
    for since in noise_data(), changed(data, labels=data.labels[::-1]):
        workspace_of(page).load(since)
        assert f"This study is of **{escape(data.name)}**" in page.run().warning[0].value
    workspace_of(page).cancel(study_state.STUDY)


def test_long_work_is_announced(open_page):
    page = open_page("panel", noise_data())
    assert "This takes about" not in words(page)
    workspace_of(page).state(StudyChoices).methods = ["forest"]
    table_choices(workspace_of(page)).repeats = 100
    assert "This takes about" in words(page.run())


@pytest.mark.slow
def test_one_click_on_panel_names_and_plots_a_pair(open_page):
    page = quickly(open_page("panel", xor1_dataset(100, 50, copies=0, noise=3)))
    workspace_of(page).state(StudyChoices).methods = ["efs"]
    assert set(run(page).dataframe[0].value["feature"]) == {"x1", "x2"}
    assert page.dataframe[0].value["acts_with"].tolist() in (["x1", "x2"], ["x2", "x1"])
    assert "in combination" in words(open_tab(page, "Other methods"))
    open_tab(page, "Pairs")
    assert [trace["name"] for trace in charts(page)["pair"]["data"]] == [
        "opposite signs",
        "same sign",
    ]


@pytest.mark.slow
def test_a_saved_study_needs_its_data_only_to_refit(open_page):
    page = with_study(open_page("panel"), awkward_study())
    assert set(page.dataframe[0].value["feature"]) == {MARKUP, FORMULA}
    tabs = {"Each feature": "features-by-class", "Heat map": "heat-map"}
    tabs |= {"Permutation test": "permutations", "ROC and confusion": "confusion"}
    for tab, name in tabs.items():
        assert {"forest", name} <= set(charts(open_tab(page, tab)))
    next(box for box in page.selectbox if box.label == "Against the rest").select("plain").run()
    assert charts(page)["roc"]["data"][0]["name"].startswith("plain: AUC")
    assert "Refitting this study needs the original data" in words(open_steering(page))
    assert "curves" in charts(go_to(page, "compare"))

    workspace_of(page).load(awkward_data())
    assert not go_to(page, "panel").warning
    open_steering(page).multiselect[0].select("g3")
    page.multiselect[1].select(FORMULA)
    assert "optimistic" in open_steering(page).warning[-1].value
    page.button(key="study.refit").click()
    study = study_of(finish(open_steering(page)))
    assert study.panel_names[0] == "g3" and FORMULA not in study.panel_names
    assert study.settings == replace(awkward_study().settings, pinned=["g3"], excluded=[FORMULA])
    assert "were pinned or excluded" in words(page)


@pytest.mark.slow
def test_noise_gets_no_panel_and_a_permutation_test(open_page):
    page = with_study(open_page("panel", noise_data()), noise_study())
    assert "Nothing here beats chance" in page.warning[0].value and not page.success
    open_tab(page, "Permutation test").number_input(key="shuffles").set_value(19)
    page.button(key="panel.permute").click()
    open_tab(finish(open_tab(page, "Permutation test")), "Permutation test")
    assert len(charts(page)["permutations"]["data"][0]["x"]) == 19
    assert f"p = {study_of(page).p_value:.2g}" in words(page)
    for name in ("panel", "compare", "predict"):
        shown = words(go_to(page, name)) + json.dumps(charts(page))
        assert "gene-" not in shown + "".join(table.value.to_csv() for table in page.dataframe)


def test_presets_belong_to_the_examples_and_not_to_their_names(open_page):
    data = xor1_dataset(20, 20)
    own, example, other = (
        wanted_settings(workspace_of(open_page("panel", each)))
        for each in (replace(data, example=None), replace(data, name="mine"), noise_data())
    )
    assert own == other and (example.repeats, example.network.lambda1) == (1, 0.1)


@pytest.mark.slow
def test_size_and_exclusions_outlast_a_merge_and_are_never_dropped_unsaid(open_page):
    page = quickly(open_page("panel", data := awkward_data()))
    open_steering(page).number_input(key="size").set_value(1)
    page.multiselect(key="excluded").select(FORMULA)
    workspace = workspace_of(open_steering(page))
    workspace.load(changed(data, labels=np.where(data.labels == FORMULA, FORMULA, "rest")))
    study = study_of(run(page.run()))
    assert study.panel.size == 1 and FORMULA not in study.panel_names
    assert "Set by you: 1 as the size" in words(page)

    workspace.load(replace(data, features=[MARKUP, "other", *data.features[2:]]))
    assert "not in these data" in words(page.run())
    workspace.load(noise_data())
    assert (
        "do not apply to the loaded" in words(page.run())
        and wanted_settings(workspace).size is None
    )
    workspace.load(data)
    assert wanted_settings(workspace).excluded == (FORMULA,)


@pytest.mark.slow
@pytest.mark.parametrize("finished", [True, False])
def test_a_permutation_test_is_kept_while_the_procedure_is_the_same(
    open_page, monkeypatch, finished
):
    release = threading.Event()

    def slowly(study, *_):
        release.wait(60)
        return study.with_test(np.full(19, 0.5))

    monkeypatch.setattr(study_state, "run_permutations", slowly)
    page = with_study(open_page("panel", noise_data()), noise_study())
    open_tab(page, "Permutation test").button(key="panel.permute").click()
    open_tab(page, "Permutation test")
    if finished:
        release.set()
        finish(page)
    go_to(page, "compare").checkbox(key="study.method.fisher").uncheck().run()
    page.button(key="study.run").click().run()
    release.set()
    study = study_of(finish(page))
    assert study.settings.methods == ("efs",) and len(study.permuted) == 19

    page.number_input(key="seed").set_value(1).run()
    assert study_of(run(page)).permuted is None
    assert "does not hold for this study" in words(
        open_tab(go_to(page, "panel"), "Permutation test")
    )


@pytest.mark.slow
def test_a_refused_file_is_read_again_for_the_next_study(open_page):
    page = with_study(open_page("predict", awkward_data()), awkward_study())
    new = as_csv(awkward_data(1)).replace(f"class,{MARKUP},".encode(), b"class,other,")
    assert "lacks 1" in upload(page, "New samples", "new.csv", new).warning[0].value
    table_choices(workspace_of(page)).excluded = [MARKUP]
    run(go_to(page, "panel"))
    assert not finish(go_to(page, "predict")).error and len(page.dataframe[0].value) == 36


def test_a_bad_zip_changes_nothing(open_page):
    page = with_study(open_page("panel"), noise_study())
    earlier = study_of(page)
    box = page.file_uploader[0].set_value(("cut.zip", zipped(earlier)[:999], "application/zip"))
    assert "cut.zip: This study file is damaged" in box.run().error[0].value
    assert study_of(page) is earlier


def test_predict(open_page):
    page = open_page("predict")
    assert "needs a study" in words(page)
    new = awkward_data(seed=1)
    upload(with_study(page, awkward_study()), "New samples", "new.csv", as_csv(new))
    table = page.dataframe[0].value
    assert table["predicted"].tolist() == ["plain", *new.labels[1:]]
    assert np.allclose(table.iloc[:, 3:-1].sum(axis=1), 1)
    assert "In 35 samples of new.csv, the panel gave 100%" in page.success[0].value  # one is known
    assert not study_of(page).validations
    page.button(key="predict.add").click().run()

    upload(page, "New samples", "none.csv", b"sample,g0,g1\ns1,1,2\ns2,2,3\n")
    assert "none.csv lacks 2 of the panel's 2 features" in page.error[0].value
    pd.testing.assert_frame_equal(page.dataframe[0].value, table)

    upload(page, "New samples", "few.csv", f"sample,{MARKUP},g1\ns1,7,2\ns2,0,3\n".encode())
    assert "lacks 1 of" in page.warning[0].value and not page.dataframe
    finish(page.checkbox(key="drop_absent").check().run())
    assert page.dataframe[0].value["predicted"][0] == MARKUP and "refitted" in words(page)

    workspace_of(page).load(changed(new, values=1000 * new.values, labels=None))
    finish(page.button(key="predict.loaded").click().run())
    assert "far from the training range" in words(page) and not page.success
    finish(page.checkbox(key="rescale").check().run())
    assert page.dataframe[0].value["predicted"].equals(table["predicted"])
    assert [validation.name for validation in study_of(page).validations] == ["new.csv"]

    assert "still shown" not in finish(with_study(page, noise_study())).error[0].value


@pytest.mark.slow
def test_a_validation_outlasts_more_repeats_and_comes_back_with_its_panel(open_page):
    page = quickly(open_page("panel", awkward_data()))
    table_choices(workspace_of(page)).size = 2
    new = as_csv(awkward_data(1)).replace(f"class,{MARKUP},".encode(), b"class,other,")
    upload(go_to(run(page), "predict"), "New samples", "new.csv", new)
    finish(page.checkbox(key="drop_absent").check().run()).button(key="predict.add").click().run()
    finish(page.checkbox(key="drop_absent").uncheck().run())
    (validation,) = study_of(page).validations
    table_choices(workspace_of(page)).repeats = 2
    (again,) = study_of(run(go_to(page, "panel"))).validations
    assert again.estimate == validation.estimate
    for size in (4, 2):
        table_choices(workspace_of(page)).size = size
        assert len(study_of(run(go_to(page, "panel"))).validations) == (size == 2)
        assert ("was of the earlier study" in words(page)) == (size == 4)


@pytest.mark.slow
def test_predict_can_be_told_the_label(open_page):
    page = with_study(open_page("predict"), awkward_study())
    new = pd.read_csv(io.BytesIO(as_csv(awkward_data(1)))).rename(columns={"class": "truth"})
    upload(
        page, "New samples", "new.csv", new.assign(guess=new["truth"]).to_csv(index=False).encode()
    )
    assert "the panel gave" not in words(page)
    for label, errors, scores in (("truht", 1, 0), ("truth", 0, 1)):
        next(box for box in page.text_input if box.label == "Label").set_value(label)
        finish(page.button(key="predict.again").click().run())
        assert (len(page.error), "the panel gave" in words(page)) == (errors, scores)


@pytest.mark.parametrize("name", ["compare", "panel", "predict"])
def test_names_stay_text(open_page, name):
    page = with_study(open_page(name), awkward_study())
    if name == "predict":
        upload(page, "New samples", "<b>*x*<b>.csv", as_csv(awkward_data()))
    assert escape(MARKUP) in words(page)
    assert "<b>*x*" not in words(page) and MARKUP not in json.dumps(charts(page))
