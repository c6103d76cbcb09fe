"""The answer comes first, and no fit is made twice."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from efs import load_study, run_study, save_study
from efs.data.synthetic import shifted_classes
from efs.study.fitting.fits import Fits
from efs.study.fitting.procedure import Procedure
from efs.study.run import Run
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


def test_the_ranking_comes_first_and_each_provisional_study_is_a_true_smaller_one():
    run, seen = Run(DATA, LARGE), []
    study = run.finish(lambda *_: seen.append((run.fits.ranked, run.news())), threads=1)
    assert seen[0][0].features.tolist() == study.panel.ranking.tolist()
    news = {place: so_far for place, (_, so_far) in enumerate(seen) if so_far}
    assert list(news) == [3, 6] and len(seen) == 13
    same(news[3], run_study(DATA, SMALL, methods=[]))
    assert news[6].summary() == study.summary()


def test_another_rival_and_repeat_cost_only_themselves_even_from_a_saved_study(ranked):
    save_study(run_study(DATA, SMALL), file := BytesIO())
    ranked.clear()
    study = Run(DATA, LARGE, [Fits.of(load_study(file))]).finish()
    assert sorted(ranked) == ["efs"] * 4 + ["efs-paper"] * 3 + ["fisher"] * 6
    same(study, run_study(DATA, LARGE))


def test_a_fit_is_never_reused_where_it_might_differ():
    (run := Run(DATA, SMALL)).finish()

    def kept(data=DATA, **changes):
        fits = Run(data, replace(SMALL, **changes), [run.fits]).fits
        return [*fits.fold(test).rankings] + ["ranking"] * bool(fits.ranked)

    test = run.finish().comparison.folds[0].test
    assert kept(size=2, prevalence=0.1) == ["efs", "efs-paper", "ranking"]
    assert kept(network=replace(SMALL.network, max_iter=9)) == ["efs", "ranking"]
    for changes in {"pinned": ("g9",)}, {"excluded": ("g0",)}, {"model": "linear"}, {"size": 3}:
        assert not kept(**changes)
    assert not kept(seed=1) and not kept(replace(DATA, values=DATA.values + 1))
    assert not kept(replace(DATA, preparation="log")) and not kept(replace(DATA, missing="low"))
