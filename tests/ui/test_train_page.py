from dataclasses import replace

import numpy as np

from efs.data.dataset import Dataset
from efs.data.examples import load_example
from efs.data.synthetic import xor1_dataset
from efs.methods.registry import RECOMMENDED
from efs.ui.shell.workspace import WORKSPACES
from tests.ui.conftest import charts, finish, go_to, workspace_of
from tests.ui.test_jobs import endless


def train(page):
    return finish(page.button(key="train").click().run())


def accuracies(page):
    return [float(metric.value.rstrip("%")) for metric in page.metric]


def test_one_click_gives_figure_3_and_a_searchable_ranking(open_page):
    page = train(open_page("train"))
    bars = [trace for trace in charts(page)["training"]["data"] if trace["type"] == "bar"]
    assert [len(trace["x"]) for trace in bars] == [2, 18, 20] * 2
    gated, retrained, fisher = accuracies(page)
    assert min(gated, retrained) > 95
    assert fisher < 60
    assert page.dataframe[0].value["kept"].tolist() == [True] * 2 + [False] * 38
    page.text_input(key="train.search").input("NOISE 2").run()
    assert set(page.dataframe[0].value["feature"]) == {"noise 2", "noise 20"}
    assert page.text_input(key="train.search").input("(").run().dataframe[0].value.empty


def test_a_result_is_marked_when_settings_or_data_change(open_page):
    page = train(open_page("train"))
    page.select_slider(key="train.lambda1").set_value(0.03).run()
    assert "settings have changed" in page.warning[0].value
    assert not page.select_slider(key="train.lambda1").set_value(0.1).run().warning
    workspace_of(page).load(load_example("colon"))
    assert "is for XOR1" in page.run().warning[0].value
    assert page.number_input(key="train.size").value == 8


def test_settings_and_results_outlast_a_page_switch_and_a_reload(open_page):
    page = open_page("train")
    page.number_input(key="train.size").set_value(5)
    before = accuracies(train(page))
    for again in go_to(go_to(page, "data"), "train"), open_page("train", same_browser_as=page):
        assert again.number_input(key="train.size").value == 5
        assert accuracies(again) == before
    assert not open_page("train").metric


def test_closed_gates_are_reported_with_the_way_out(open_page):
    page = open_page("train")
    page.select_slider(key="train.lambda1").set_value(3)
    assert "smaller λ1" in train(page).warning[0].value


def test_cancel_leaves_the_earlier_result(open_page):
    page = train(open_page("train"))
    before = accuracies(page)
    workspace_of(page).start("train.efs-paper", endless)
    finish(page.run().button(key="cancel.train.efs-paper").click().run())
    assert "Cancelled" in page.info[0].value
    assert accuracies(page) == before


def test_the_recommended_strategy_plots_its_pair_and_is_set_beside_the_papers(open_page):
    page = train(open_page("train", xor1_dataset(300, 100, copies=0, noise=6)))
    page.radio(key="strategy").set_value(RECOMMENDED).run()
    layout = charts(train(page))["pair"]["layout"]
    assert {layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")} == {"x1", "x2"}
    assert len(page.dataframe[1].value) == 2


def test_cross_validation_shows_its_grid_and_gives_the_sliders_back(open_page):
    page = open_page("train", xor1_dataset(60, 20, copies=0, noise=1))
    page.select_slider(key="train.lambda1").set_value(0.02).run()
    page.toggle(key="train.tune").set_value(True).run()
    assert np.shape(charts(train(page))["cross-validation"]["data"][0]["z"]) == (2, 4)
    page.toggle(key="train.tune").set_value(False).run()
    assert page.select_slider(key="train.lambda1").value == 0.02


def test_the_smallest_table_trains(open_page):
    values = np.array([[0], [5], [np.nan], [6], [1], [7]], np.float32)
    page = open_page("train", Dataset(values, list("abcdef"), ["only"], np.resize(["a", "b"], 6)))
    assert len(accuracies(train(page))) == 3


def test_data_that_cannot_be_split_get_a_message(open_page):
    dataset = xor1_dataset(20, 20)
    page = open_page("train", replace(dataset, labels=np.array(["a"] * 39 + ["b"])))
    assert not page.exception
    assert "two classes" in page.error[0].value


def test_an_expired_workspace_says_so(open_page):
    page = train(open_page("train"))
    WORKSPACES.close_all()
    assert "were cleared" in page.run().info[0].value
    assert not page.metric
