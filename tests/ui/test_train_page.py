import numpy as np
import pytest

from benchmarks.simulated import changed, made_up
from efs.charts.training import training_animation
from efs.data.audit import audit
from efs.data.examples import load_example
from efs.data.synthetic import xor1_dataset
from efs.methods.registry import PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings
from efs.study.fitting.cohort import Cohort
from efs.training.path import sparsity_path
from efs.training.run import TrainingSettings, run_training
from efs.ui.shell.workspace import WORKSPACES
from efs.ui.study.choices import wanted_settings
from efs.ui.train.state import TrainState
from tests.ui.conftest import charts, finish, go_to, workspace_of
from tests.ui.steps import endless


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


@pytest.mark.slow
def test_figure_3_plays_with_other_data_loaded_and_after_an_unlucky_seed(open_page):
    page = open_page("train")
    train(page.number_input(key="train.seed").set_value(1).run())
    assert "This run missed XOR" in page.warning[0].value
    workspace_of(page).load(load_example("colon"))
    finish(page.run().button(key="data.figure3").click().run())
    run = workspace_of(page).results["train"].value
    assert sorted(name[:2] for name in run.kept_names) == ["x1", "x2"] and not page.warning


def view(page, name):
    page.session_state["train.view"] = name
    return finish(page.run())


@pytest.mark.slow
def test_a_slider_retrains_where_that_is_quick_and_else_marks_the_result(open_page):
    page = train(open_page("train"))
    finish(page.select_slider(key="train.lambda1").set_value(0.03).run())
    assert not page.warning and "λ1 = 0.03" in "".join(text.value for text in page.markdown)
    page.number_input(key="train.max_iter").set_value(9000).run()
    assert "settings have changed" in page.warning[0].value
    workspace_of(page).load(load_example("colon"))
    assert "is for XOR1" in page.run().warning[0].value
    assert page.number_input(key="train.size").value == 8


def test_runs_are_kept_recalled_and_laid_over_each_other(open_page):
    page = train(open_page("train", xor1_dataset(300, 100, copies=0, noise=6)))
    first = accuracies(page)
    finish(page.radio(key="strategy").set_value(RECOMMENDED).run())
    layout = charts(page)["pair"]["layout"]
    assert {layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")} == {"x1", "x2"}
    assert view(page, "Runs side by side").dataframe[0].value["Run"].tolist() == [2, 1]
    assert {trace["name"] for trace in charts(page)["runs"]["data"]} == {"Run 1", "Run 2"}
    page.selectbox(key="train.run").set_value(1)
    assert accuracies(view(page, "This run")) == first
    assert page.radio(key="strategy").value == PAPER


def test_the_path_ends_where_single_runs_do():
    data, network = xor1_dataset(300, 100, copies=0, noise=6), NetworkSettings(0.03, hidden_units=5)
    cohort = Cohort.of(data, audit(data))
    path = sparsity_path(cohort, network, 0)
    end = run_training(data, cohort, TrainingSettings(PAPER, network, 2, 0)).trace[-1]
    assert path.validation[at := path.lambda1s.index(0.03)] == end.validation
    assert np.array_equal(path.factors[at], end.factors) and not path.factors[-1].any()


def test_the_recommended_strategys_picture_names_what_it_kept(open_page):
    page = open_page("train", load_example("colon"))
    train(page.radio(key="strategy").set_value(RECOMMENDED).run())
    run = workspace_of(page).results["train"].value
    picture = training_animation(run)
    assert {tag["text"] for tag in picture.stills[-1].layout["annotations"]} == {*run.kept_names}
    others, kept = picture.figure.data[-2:]
    assert min(kept.y) > np.quantile(others.y, 0.75)


def test_a_control_that_mounts_late_has_its_value_as_its_default(open_page):
    page = open_page("train")
    page.number_input(key="train.size").set_value(7).run()
    again = open_page("train", same_browser_as=page)
    defaults = [again.number_input(key=f"train.{n}").proto.default for n in ("size", "max_iter")]
    assert defaults == [7, 300]


@pytest.mark.slow
def test_settings_and_results_outlast_a_page_switch_and_a_reload(open_page):
    page = open_page("train")
    page.number_input(key="train.size").set_value(5)
    before = accuracies(train(page))
    for again in go_to(go_to(page, "data"), "train"), open_page("train", same_browser_as=page):
        assert again.number_input(key="train.size").value == 5
        assert accuracies(again) == before
    assert not open_page("train").metric


@pytest.mark.parametrize(
    ("control", "value", "advice"),
    [("lambda1", 3, "a smaller λ1."), ("hidden_units", 1, "more hidden units.")],
)
def test_a_network_that_learns_nothing_tells_one_story(open_page, control, value, advice):
    page = open_page("train")
    page.select_slider(key="train.lambda1").set_value(0.3)
    page.select_slider(key=f"train.{control}").set_value(value)
    assert train(page).warning[0].value.endswith(f"Try {advice}")
    run = workspace_of(page).results["train"].value
    assert "Every gate closed" in page.warning[0].value and run.trace[-1].open_gates == 0
    assert max(accuracies(page)) < 55 and not run.selection.table[["kept", "score"]].any(axis=None)


@pytest.mark.slow
def test_cancel_leaves_the_earlier_result(open_page):
    page = train(open_page("train"))
    before = accuracies(page)
    workspace_of(page).start("train", endless)
    finish(page.run().button(key="cancel.train").click().run())
    assert "Cancelled" in page.info[0].value
    assert accuracies(page) == before


@pytest.mark.slow
def test_cross_validation_shows_its_grid_and_leaves_its_choice_on_the_sliders(open_page):
    page = open_page("train", xor1_dataset(60, 20, copies=0, noise=1))
    page.select_slider(key="train.lambda1").set_value(0.02).run()
    page.toggle(key="train.tune").set_value(True).run()
    assert np.shape(charts(train(page))["cross-validation"]["data"][0]["z"]) == (2, 4)
    page.toggle(key="train.tune").set_value(False).run()
    chosen = workspace_of(page).state(TrainState).runs[1].grid.choice[0]
    assert page.select_slider(key="train.lambda1").value == chosen != 0.02
    assert wanted_settings(workspace_of(page)).network.lambda1 == 0.02  # it has seen test samples


def test_the_smallest_table_trains(open_page):
    values = np.array([[0], [5], [np.nan], [6], [1], [7]], np.float32)
    page = open_page("train", made_up(values, list("abcdef"), ["only"], np.resize(["a", "b"], 6)))
    assert len(accuracies(train(page))) == 3


def test_data_that_cannot_be_split_get_a_message(open_page):
    dataset = xor1_dataset(20, 20)
    page = open_page("train", changed(dataset, labels=np.array(["a"] * 39 + ["b"])))
    assert not page.exception
    assert "two classes" in page.error[0].value


def test_an_expired_workspace_says_so(open_page):
    page = train(open_page("train"))
    WORKSPACES.close_all()
    assert "were cleared" in page.run().info[0].value
    assert not page.metric
