from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import changed, made_up
from efs.charts.training import training_animation
from efs.data.audit import audit
from efs.data.synthetic import xor1_dataset
from efs.methods.registry import PAPER, RECOMMENDED
from efs.methods.task import NetworkSettings
from efs.study.fitting.cohort import Cohort
from efs.training.run import TrainingSettings, run_training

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
