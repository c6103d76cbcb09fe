from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, made_up
from efs.charts.training import training_animation
from efs.data.audit import audit
from efs.data.synthetic import xor1_dataset
from efs.methods.gated.paper import GridSearch
from efs.methods.registry import PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings
from efs.outcomes import Values
from efs.study.fitting.cohort import Cohort
from efs.training.run import TrainingSettings, _lost_to_filter, run_training

SETTINGS = NetworkSettings(0.1, hidden_units=10)


def train(dataset, method=PAPER, settings=SETTINGS, size=2, seed=0, **more):
    request = TrainingSettings.of(method, settings, size, seed)
    return run_training(dataset, Cohort.of(dataset, audit(dataset)), request, **more)


def genes(samples=40, features=300):
    """Only gene 7 differs between the classes."""
    values = np.random.default_rng(0).standard_normal((samples, features), np.float32)
    values[::2, 7] += 4
    names = [f"gene {i}" for i in range(features)]
    return made_up(values, list(map(str, range(samples))), names, np.resize(["a", "b"], samples))


@pytest.mark.parametrize("method", [PAPER, RECOMMENDED])
def test_xor1_keeps_one_x1_and_one_x2_where_the_filter_fails(method):
    run = train(xor1_dataset(), method)
    assert sorted(name[:2] for name in run.selection.table["feature"][:2]) == ["x1", "x2"]
    assert run.selection.accuracy[method] > 0.95
    assert run.selection.accuracy["fisher"] < 0.6
    assert sorted(run.rows[1]) == list(range(1000, 2000))


def test_validation_samples_play_no_part_in_the_ranking():
    split = pd.DataFrame({"split": ["train"] * 28 + ["test"] * 12})
    dataset = changed(genes(), facts=split)
    run = train(dataset)
    spoiled = dataset.values.copy()
    spoiled[run.rows[1]] = 100 * spoiled[run.rows[1][::-1]]
    again = train(replace(dataset, values=spoiled))
    pd.testing.assert_frame_equal(run.selection.table, again.selection.table)
    assert run.selection.table["feature"][0] == "gene 7"


def test_an_unsound_split_of_the_data_gives_way_to_a_random_one():
    one_class_tested = pd.DataFrame({"split": ["test", "train"] * 20})
    run = train(changed(genes(), facts=one_class_tested))
    assert not run.own_split


def test_a_trace_is_short_and_runs_from_open_gates_to_the_last_step():
    settings = replace(SETTINGS, max_iter=5001, tol=0)
    trace = train(genes(features=20), settings=settings).trace
    assert len(trace) < 100
    assert (trace[0].step, trace[0].open_gates, trace[-1].step) == (0, 20, 5001)


def test_the_picture_of_thousands_of_genes_is_thinned_but_has_those_kept():
    run = train(genes(features=12_000), RECOMMENDED, size=5)
    others, kept = training_animation(run).figure.data[-2:]
    assert set(kept.hovertext) == set(run.selection.table["feature"][:5])
    assert len(others.x) < 500
    assert run.trace[0].inputs > 100 * run.trace[-1].inputs


def test_progress_never_goes_back_and_each_partial_run_can_be_drawn():
    reports = []
    settings = NetworkSettings(hidden_units=3, max_iter=12)
    run = train(genes(features=20), settings=settings, progress=lambda *r: reports.append(r))
    shares = [share for share, _, _ in reports]
    assert shares == sorted(shares)
    assert f"λ1 = {run.grid.choice[0]:g}" in run.selection.explanation
    first = next(partial for _, _, partial in reports if partial)
    assert len(training_animation(first).stills) == 1
    assert first.id == run.id


def test_cross_validation_for_a_value_reaches_the_lambda1_that_closes_gates():
    data = genes(60, 200)
    y = data.values[:, 7] + np.random.default_rng(1).normal(0, 0.5, 60)
    run = train(
        replace(data, outcome=Values("y", y)), settings=NetworkSettings(None, hidden_units=5)
    )
    assert run.grid.choice[0] > 0.3 and run.trace[-1].open_gates < 20
    assert run.kept_names[0] == "gene 7"


def test_cross_validation_passes_over_a_network_that_learned_nothing():
    scores = np.array([[[0.7], [0.6], [0.5]], [[0.4], [0.5], [0.5]]])
    assert GridSearch((1, 3, 10), (5,), scores, np.c_[[False, False, True]]).choice == (3, 5)


@pytest.mark.parametrize("size", [1, 8])
def test_the_recommended_run_says_whether_its_picture_and_ranking_agree(size):
    run = train(genes(), RECOMMENDED, size=size)
    heights = {
        column: height
        for trace in training_animation(run).figure.data[-2:]
        for column, height in zip(trace.customdata, trace.y, strict=True)
    }
    agree = [heights[i] for i in run.selection.kept] == sorted(heights.values())[::-1][:size]
    assert agree == (size == 1) == ("as the picture shows" in run.selection.explanation)
    assert agree or "survives more rounds than" in run.selection.explanation


def test_a_run_that_clearly_loses_to_the_filter_says_so():
    run = train(genes())
    assert _lost_to_filter(run, {PAPER: 0.85, "fisher": 0.9}) == ""
    assert "score 50%, and the filter's 90%" in _lost_to_filter(run, {PAPER: 0.5, "fisher": 0.9})
