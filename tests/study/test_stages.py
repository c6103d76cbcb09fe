"""The answer comes first, and no fit is made twice."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from benchmarks.simulated import changed, shifted_classes
from efs import load_study, run_study, save_study
from efs.runtime.parallel import Workers
from efs.study.cache import Fits
from efs.study.fitting.procedure import Procedure
from efs.study.provisional import Provisional
from efs.study.run import carry_out, plan_study
from efs.study.settings import Settings

DATA = shifted_classes([25, 25], 30, shift=1.5)
SMALL = Settings(methods=("efs-paper",), sizes=(2, 4), folds=3, repeats=1)
LARGE = replace(SMALL, methods=("efs-paper", "fisher"), repeats=2)


def same(one, other):
    assert one.summary() == other.summary() and one.settings == other.settings
    assert one.comparison.table().equals(other.comparison.table())
    np.testing.assert_array_equal(one.evaluation.probabilities, other.evaluation.probabilities)


@pytest.fixture
def ranked(monkeypatch):
    """The method of every ranking that is made."""
    methods, rank = [], Procedure.rank
    monkeypatch.setattr(Procedure, "rank", lambda self, m: methods.append(m) or rank(self, m))
    return methods


def planned(data, settings, *earlier):
    plan = plan_study(data, settings)
    return plan, Fits.for_plan(plan, earlier)


def finished(plan, fits, progress=lambda share: None):
    return carry_out(plan, fits, progress, Workers(threads=1))


def test_the_ranking_comes_first_and_each_provisional_study_is_a_true_smaller_one():
    (plan, fits), seen = planned(DATA, LARGE), []
    stages = Provisional(plan, fits)
    verdicts = []

    def report(share):
        seen.append((fits.ranked, stages.newer()))

    study = carry_out(plan, fits, report, Workers(threads=1), verdicts.append)
    assert seen[0][0].features.tolist() == study.panel.ranking.tolist()
    so_far = [*(each for _, each in seen if each), verdicts[0]]
    assert [each.settings.repeats for each in so_far] == [1, 2]
    # The decoys come after the verdict.
    same(so_far[0], replace(run_study(DATA, SMALL, methods=[]), expected_false=None))
    assert so_far[1].summary() == study.summary() | {"expected_false": None}


def test_another_rival_and_repeat_cost_only_themselves_even_from_a_saved_study(ranked):
    save_study(run_study(DATA, SMALL), file := BytesIO())
    ranked.clear()
    study = finished(*planned(DATA, LARGE, Fits.of(load_study(file))))
    assert sorted(ranked) == ["efs"] * 4 + ["efs-paper"] * 3 + ["fisher"] * 6
    same(study, run_study(DATA, LARGE))


def test_a_fit_is_never_reused_where_it_might_differ():
    plan, earlier = planned(DATA, SMALL)
    test = finished(plan, earlier).comparison.folds[0].test

    def kept(data=DATA, **changes):
        fits = planned(data, replace(SMALL, **changes), earlier)[1]
        return [*fits.fold(test).rankings] + ["ranking"] * bool(fits.ranked)

    assert kept(size=2, prevalence=0.1) == ["efs", "efs-paper", "ranking"]
    assert kept(network=replace(SMALL.network, max_iter=9)) == ["efs", "ranking"]
    for changes in {"pinned": ("g9",)}, {"excluded": ("g0",)}, {"model": "linear"}, {"size": 3}:
        assert not kept(**changes)
    assert not kept(seed=1) and not kept(replace(DATA, values=DATA.values + 1))
    assert not kept(changed(DATA, kind="log")) and not kept(changed(DATA, missing="low"))
