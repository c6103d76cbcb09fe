from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from efs import run_study
from efs.core.cancel import Cancelled, cancellable
from efs.data.audit import audit
from efs.data.design import Design
from efs.data.synthetic import shifted_classes, xor1_dataset
from efs.errors import InputError
from efs.study import tables
from efs.study.cohort import Cohort
from efs.study.evaluation import wilson_interval
from efs.study.findings import STEERED
from efs.study.fold import evaluate_fold
from efs.study.permutation import run_permutations, shuffle_labels
from efs.study.settings import Settings
from efs.study.splits import split

QUICK = {"repeats": 1, "methods": [], "sizes": [1, 2, 4, 8]}
MARKERS = {"g0", "g1", "g2"}


@pytest.fixture(scope="module")
def data():
    return shifted_classes([30, 20], 60, shift=1.8)


@pytest.fixture(scope="module")
def study(data):
    return run_study(data, repeats=2, sizes=[1, 2, 4, 8])


def test_a_clear_signal_gives_a_short_panel_of_true_markers(study):
    assert study.verdict.signal and not study.warnings
    assert set(study.panel_names[:3]) <= MARKERS and study.panel.size <= 4
    assert "A from B" in study.sentence
    assert set(tables.panel_table(study).head(3)["higher_in"]) == {"B"}


def test_the_verdict_and_roc_agree_with_scikit_learn(study):
    tests = tables.predictions_table(study)
    expected = balanced_accuracy_score(tests["class"], tests["predicted"])
    assert study.verdict.balanced_accuracy == pytest.approx(expected)
    samples = tests.groupby(["sample", "class"], as_index=False)["P(B)"].mean()
    area = roc_auc_score(samples["class"], samples["P(B)"])
    assert tables.roc_curve(study, 1)[2] == pytest.approx(area)
    assert tables.confusion_table(study).sum(axis=1).tolist() == pytest.approx([30, 20])


@pytest.mark.parametrize("right", [0, 17, 40])
def test_the_interval_is_wilsons(right):
    expected = stats.binomtest(right, 40).proportion_ci(method="wilson")
    assert wilson_interval(right / 40, 40) == pytest.approx(tuple(expected))


def test_rivals_meet_the_corrected_t_test(study):
    comparison, contest = study.comparison, study.comparison.contests()[0]
    gaps = comparison.scores("efs") - comparison.scores(contest.rival)
    gaps = [
        row[comparison.sizes.index(f.size)] for row, f in zip(gaps, comparison.folds, strict=True)
    ]
    t = stats.ttest_1samp(gaps, 0).statistic * np.sqrt(0.1 / (0.1 + 1 / 4))
    assert contest.p_value == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_test_samples_play_no_part_in_any_choice(data):
    cohort, settings = Cohort.of(data, audit(data)), Settings(sizes=(1, 2, 4))
    rows, test = split(cohort.design, settings)[0]
    values, y = cohort.values.copy(), cohort.design.outcome.y.copy()
    values[test[1:]] *= 50
    y[test] = 1 - y[test]
    honest = evaluate_fold(cohort, (rows, test), settings)
    spoiled = evaluate_fold(
        replace(cohort, values=values, design=Design.of(y)), (rows, test), settings
    )
    assert honest.size == spoiled.size
    np.testing.assert_array_equal(honest.probabilities[0], spoiled.probabilities[0])
    np.testing.assert_equal(honest.rankings, spoiled.rankings)


def test_noise_scores_chance_on_average():
    noise = [shifted_classes([25, 25], 500, shift=0, seed=seed) for seed in range(10)]
    verdicts = [run_study(data, QUICK, size=8).verdict for data in noise]
    assert abs(np.mean([verdict.balanced_accuracy for verdict in verdicts]) - 0.5) < 0.07
    assert sum(verdict.signal for verdict in verdicts) <= 2


def test_neither_threads_nor_column_order_change_the_result(data):
    reversed_data = replace(data, values=data.values[:, ::-1].copy(), features=data.features[::-1])
    one, two = run_study(data, QUICK, threads=1), run_study(reversed_data, QUICK, threads=2)
    assert one.summary() == two.summary()
    np.testing.assert_array_equal(one.out_of_fold.probabilities, two.out_of_fold.probabilities)


def test_replicates_stay_together_and_count_once():
    subjects = shifted_classes([8, 8], 100, shift=0)
    jitter = np.random.default_rng(1).normal(0, 0.3, (64, 100)).astype(np.float32)
    replicated = replace(
        subjects,
        values=subjects.values.repeat(4, axis=0) + jitter,
        samples=[f"R{i}" for i in range(64)],
        labels=subjects.labels.repeat(4),
        sample_annotations=pd.DataFrame({"subject": np.repeat(subjects.samples, 4)}),
    )
    study = run_study(replicated, QUICK)
    assert all(set(np.bincount(fold.test // 4)) <= {0, 4} for fold in study.comparison.folds)
    assert not study.verdict.signal and np.ptp(study.verdict.interval) > 0.35


def test_the_datas_own_split_never_tests_a_subject_that_it_trained_on(data):
    notes = pd.DataFrame({"subject": [0, 0, *range(1, 49)], "split": ["train", "test"] * 25})
    study = run_study(replace(data, sample_annotations=notes), QUICK, splits="own")
    assert study.comparison.folds[0].test.tolist() == list(range(3, 50, 2))


def test_folds_shrink_to_fit_the_smallest_class():
    study = run_study(shifted_classes([4, 4, 3], 30, shift=6), QUICK)
    assert len(study.comparison.folds) == 3 and study.panel.size == 4
    assert any("3 folds were used" in warning for warning in study.warnings)


def test_a_perfect_score_on_six_samples_is_called_a_guess():
    study = run_study(shifted_classes([3, 3], 5, shift=9), QUICK)
    assert any("only 10 ways" in warning for warning in study.warnings)


def test_pinning_and_excluding_are_obeyed_and_flagged(data):
    study = run_study(data, QUICK, size=2, pinned=["g50"], excluded=["g0"])
    assert study.panel_names[0] == "g50" and study.panel_names[1] in {"g1", "g2"}
    assert all(0 not in fold.rankings["efs"] for fold in study.comparison.folds)
    assert STEERED in study.warnings


def test_xor1_on_its_own_split_gives_the_pair_with_its_copies_as_stand_ins():
    study = run_study(xor1_dataset(400, 200), QUICK, splits="own", methods=["fisher"])
    assert sorted(name[:2] for name in study.panel_names) == ["x1", "x2"]
    assert study.comparison.folds[0].test.tolist() == list(range(400, 600))
    assert len(study.panel.pairs) == 1 and study.verdict.balanced_accuracy > 0.93
    for name, stand_ins in zip(study.panel_names, study.panel.stand_ins, strict=True):
        assert {(study.source.features[i][:2], r) for i, r in stand_ins} == {(name[:2], 1)}


def test_progress_brings_the_folds_so_far_and_cancel_stops_the_study(data):
    stop, seen = Event(), []

    def watch(share, comparison):
        seen.append(len(comparison.folds))
        if share > 0.1:
            stop.set()

    with cancellable(stop), pytest.raises(Cancelled):
        run_study(data, QUICK, watch, repeats=5)
    assert seen[-1] == 2 or seen[-1] == 3


def test_the_permutation_test_puts_a_real_signal_above_every_shuffle(data):
    study = run_study(data, QUICK, size=2)
    tested = run_permutations(study, data, 9)
    assert tested.p_value == 0.1 and abs(tested.permuted.mean() - 0.5) < 0.1
    with pytest.raises(InputError, match="own data"):
        run_permutations(study, replace(data, values=data.values + 1), 9)


def test_labels_are_shuffled_within_pairs_and_otherwise_between_subjects():
    y, groups = np.array([0, 1] * 10 + [0] * 10 + [1] * 10), np.repeat(np.arange(20), 2)
    shuffled = shuffle_labels(y, groups, np.random.default_rng(0)).reshape(20, 2)
    assert np.all(shuffled[:10].sum(axis=1) == 1) and 0 < shuffled[:10, 0].sum() < 10
    assert np.all(shuffled[10:, 0] == shuffled[10:, 1]) and 0 < shuffled[10:15, 0].sum() < 5


@pytest.mark.parametrize(
    "bad, named",
    [
        ({"size": 0}, "Features to keep"),
        ({"seed": -1}, "seed"),
        ({"methods": ["magic"]}, "magic"),
        ({"network": {"lambda1": -1}}, "λ1"),
        ({"network": 3}, "lambda1"),
        ({"fold": 3}, "fold"),
        ({"pinned": ["nowhere"]}, "nowhere"),
        ({"pinned": ["g1"], "excluded": ["g1"]}, "both"),
        ({"splits": "own"}, "split"),
    ],
)
def test_a_bad_setting_is_named(data, bad, named):
    with pytest.raises(InputError, match=named):
        run_study(data, bad)
