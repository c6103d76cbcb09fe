"""What each lesson teaches holds on several seeds, not just the one it opens with."""

import numpy as np
import pytest

from efs.data.examples import load_example
from efs.lessons import copies, descent, haystack, leaks, paper_tables, ratios, sparsity, xor
from efs.lessons.paper_tables import LYMPHOMA
from efs.lessons.toy import SEEDS
from efs.methods.registry import NAMES, PAPER, RECOMMENDED
from efs.study.run import run_study

several_seeds = pytest.mark.parametrize("seed", range(3))


@several_seeds
@pytest.mark.parametrize("noise", [1, 4, 8])
def test_a_filter_misses_xor_and_the_network_does_not(noise, seed):
    run = xor.watch_xor(noise, seed)
    assert run.single_accuracy < 0.58
    assert run.widest == ["x1", "x2"]
    assert run.trace[-1].validation > 0.9
    corners = xor.surface(run.trace[-1].network, noise + 2)[np.ix_([4, -5], [4, -5])]
    assert corners.round().tolist() == [[1, 0], [0, 1]]


@several_seeds
def test_sparsity_goes_from_too_little_to_too_much(seed):
    path = sparsity.follow_gates(seed)
    assert path.open_noise(0.0001) > path.open_noise(0.03)
    assert path.ends[0.03].is_open[:2].all()
    assert path.ends[0.03].validation > 0.9
    assert "too much" in path.sentence(3.0)
    assert "too much" not in path.sentence(0.03)


def test_the_prior_is_a_truncated_laplace():
    assert sparsity.prior(0.1, np.array([-1, 0, 100])) == pytest.approx([0, 1, 1 / np.e])


def test_the_network_keeps_one_copy_and_a_filter_all():
    run = copies.rank_copies(10)
    kept = [run.kept_copies(seed) for seed in SEEDS]
    assert sum(len(names) == 1 for names in kept) >= 9
    assert len({names[0] for names in kept}) >= 4
    assert run.factors[:, 10].all()
    assert np.ptp(run.fisher[:10]) < 1e-12
    assert "B to place 11" in run.sentence(0)


@several_seeds
def test_scg_beats_gradient_descent_at_any_learning_rate(seed):
    for rate in descent.LEARNING_RATES[::2]:
        race = descent.race(rate, seed)
        assert race.scg[0] == race.descent[0]
        assert race.scg_steps_to_match * descent.SCG_COST < descent.DESCENT_STEPS / 3


@several_seeds
def test_leaks_make_noise_look_like_signal(seed):
    found = leaks.fool_yourself(2000, seed)
    assert min(found.selected_before.mean(), found.replicates_split.mean()) > 0.82
    assert found.selected_inside.mean() == pytest.approx(0.5, abs=0.1)
    assert found.replicates_together.mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.slow
def test_every_method_loses_the_needle_in_its_turn():
    def finds(noise):
        return [m for seed in range(3) for m in haystack.search_haystack(noise, seed).finders]

    few, some, most = finds(3), finds(100), finds(haystack.NOISE_COUNTS[-1])
    assert few.count(PAPER) >= 2
    assert some.count(RECOMMENDED) == 3
    assert len(some) <= 4
    assert len(most) <= 1


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("seed", range(2))
def test_lymphoma_reruns_at_least_near_the_published_figures(seed):
    comparison = run_study(load_example("lymphoma"), LYMPHOMA.settings(seed, splits=2)).comparison
    table = paper_tables.side_by_side(LYMPHOMA, comparison)
    assert table["Features"].tolist() == [*map(str, LYMPHOMA.sizes[:-1]), "all"]
    assert table[f"{NAMES[PAPER]}, published"][3] == 94.72
    assert table[f"{NAMES[PAPER]}, rerun"].mean() > 90
    assert "(published: 93.2%)" in paper_tables.sentence(LYMPHOMA, comparison)


@pytest.mark.parametrize("seed", range(3))
def test_a_shared_factor_hides_a_ratio_from_all_but_weak_decay(seed):
    plain, hidden = (ratios.fit_ratio(shared, seed) for shared in (0, 16))
    assert plain.alone > 0.78 and plain.strong_decay > 0.87
    assert max(hidden.alone, hidden.strong_decay) < 0.6 and hidden.weak_decay > 0.87
